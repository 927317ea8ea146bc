//! Finds out which crates are meant, and how they are compiled.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cargo_metadata::{DependencyKind, Package, Target};
use covary_core::names::short_id;
use covary_guard::Permissions;

use super::config::Config;
use super::listing::FileListing;
use super::metadata::{Node, folder_of, is_library, metadata};
use super::mirror::{Setup, WRAPPER};
use super::runtime::Rustc;
use super::tool::{self, at, tidy};
use super::tree::Layout;
use super::{Choice, Crate, Failed, Mirror, Texts, Workspace};

const PLAIN: &str = "plain";
const LISTENER: &str = r#"#!/bin/sh
case "$*" in *--print=cfg*) printf '%s\0' "$@" >"$0.call" ;; esac
exec "$@"
"#;

impl Workspace {
    /// The project's folder has a `Cargo.toml`. Copies and builds go in `cache`.
    pub fn open(permissions: &Permissions, cache: &Path, choice: &Choice) -> Result<Self, String> {
        let folder = permissions.private.project();
        let folder = folder.canonicalize().map_err(at(folder))?;
        let cache = fs::create_dir_all(cache).and_then(|()| cache.canonicalize()).map_err(at(cache))?;
        let rustc = Rustc::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()), &folder)?;
        fs::create_dir_all(cache.join("tmp")).map_err(at(&cache))?;
        let metadata = metadata(&folder)?;
        let mut setup = Setup {
            layout: Layout {
                root: metadata.workspace_root.into(),
                skipped: vec![cache.clone(), metadata.target_directory.into()],
            },
            config: Arc::new(Config::of(&folder)),
            choice: choice.clone(),
            permissions: permissions.clone(),
            packages: metadata.packages,
            rust_files: vec![],
            runtime: PathBuf::new(),
            key: String::new(),
            failing: Arc::default(),
            folder,
            cache,
            rustc,
        };
        let nodes = resolve(&mut setup)?;
        let crates = crates(&setup, &nodes)?;
        let declared = setup
            .packages
            .iter()
            .flat_map(|package| &package.dependencies)
            .filter_map(|dependency| Some(dependency.path.clone()?.into()));
        let others: Vec<PathBuf> =
            nodes.iter().filter_map(|node| node.folder.clone()).chain(declared).collect();
        let listing = FileListing::of(&setup.layout, setup.packages.iter().map(folder_of).collect(), &others);
        let surroundings = listing.fingerprint();
        let rust_files = listing.rust_files;
        setup.rust_files.clone_from(&rust_files);
        let mut workspace =
            Self { crates, toolchain: setup.key.clone(), surroundings, rust_files, setup: Arc::new(setup) };
        let scripted = workspace.scripted_cfg()?;
        for about in &mut workspace.crates {
            about.cfg.extend(scripted.get(&about.package).into_iter().flatten().cloned());
        }
        Ok(workspace)
    }

    /// The packages that did not compile in the latest build.
    pub fn failing(&self) -> BTreeSet<String> {
        self.setup.failing.lock().map(|names| names.clone()).unwrap_or_default()
    }

    pub fn has_test_target(&self) -> bool {
        self.setup.packages.iter().flat_map(|package| &package.targets).any(Target::is_test)
    }

    /// Mirrors of different flavours share their dependencies' builds, and nothing else.
    pub fn mirror(&self, flavour: &str) -> Result<Mirror, String> {
        Mirror::new(self.setup.clone(), self.crates.clone(), flavour)
    }

    /// What the build scripts set, by package.
    fn scripted_cfg(&self) -> Result<BTreeMap<String, Vec<String>>, String> {
        let has_script = |package: &&Package| package.targets.iter().any(|target| target.is_custom_build());
        let packages: Vec<&Package> = self.setup.packages.iter().filter(has_script).collect();
        if packages.is_empty() {
            return Ok(BTreeMap::new());
        }
        let is_in_crate = |file: &Path| {
            self.crates.iter().any(|about| {
                about.root.parent().is_some_and(|source| source != about.folder && file.starts_with(source))
            })
        };
        let scripts =
            packages.iter().flat_map(|package| &package.targets).filter(|target| target.is_custom_build());
        let files = self.rust_files.iter().filter(|file| !is_in_crate(file));
        let sources: String = files
            .map(PathBuf::as_path)
            .chain(scripts.map(|target| target.src_path.as_std_path()))
            .flat_map(fs::read_to_string)
            .collect();
        let key = short_id(&[&self.toolchain, &self.surroundings, &sources]);
        let path = self.setup.cache.join("cfg.json");
        let saved = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<(String, _)>(&bytes).ok());
        if let Some((_, cfg)) = saved.filter(|(other, _)| *other == key) {
            return Ok(cfg);
        }
        let mut mirror = self.mirror(PLAIN)?;
        let outcome = mirror.build(&Texts::new());
        if let Err(Failed::Other(why)) = outcome {
            return Err(why);
        }
        let of = |package: &&Package| {
            let manifest = mirror.tree.copy_of(package.manifest_path.as_ref());
            let cfg = mirror.built.scripts_of(&manifest).flat_map(|script| &script.cfgs);
            let spelled = |cfg: &String| {
                cfg.split_once('=')
                    .map_or(cfg.clone(), |(name, value)| format!("{}={}", name.trim(), value.trim()))
            };
            (package.name.to_string(), cfg.map(spelled).collect())
        };
        let cfg = packages.iter().map(of).collect();
        if let (Ok(()), Ok(bytes)) = (outcome, serde_json::to_vec(&(&key, &cfg))) {
            tool::write(&path, &bytes, 0o644).map_err(at(&path))?;
        }
        Ok(cfg)
    }
}

/// Has cargo resolve the choice in a mirror, where it may write a lock file, and completes `setup` from that.
fn resolve(setup: &mut Setup) -> Result<Vec<Node>, String> {
    let mut mirror = Mirror::new(Arc::new(setup.clone()), vec![], PLAIN)?;
    mirror.tree.update(&Texts::new())?;
    let listener = mirror.tools().join("rustc");
    let mut command = mirror.cargo("tree");
    tool::script(&listener, LISTENER)?;
    command.args(Node::ARGUMENTS).env("CARGO_CACHE_RUSTC_INFO", "0");
    let as_original = |why: String| {
        why.replace(&*mirror.tree.root().to_string_lossy(), &setup.layout.root.to_string_lossy())
    };
    let mut nodes: Vec<Node> = tool::run_unguarded(command)?
        .checked()
        .map_err(as_original)?
        .lines()
        .filter_map(Node::parse)
        .collect();
    for folder in nodes.iter_mut().filter_map(|node| node.folder.as_mut()) {
        *folder = mirror.tree.original_of(folder).unwrap_or(folder.clone());
    }
    let read = |path: &Path| fs::read_to_string(path).unwrap_or_default();
    setup.rustc = setup.rustc.clone().called_by(&read(&listener.with_extension("call")))?;
    setup.runtime = setup.rustc.runtime(&setup.cache)?;
    let manifests = setup.packages.iter().map(|package| package.manifest_path.clone().into());
    let files = manifests.chain(["Cargo.toml", "Cargo.lock"].map(|name| mirror.tree.root().join(name)));
    let mut profile: Vec<_> = std::env::vars_os()
        .filter(|(name, _)| name.to_string_lossy().starts_with("CARGO_PROFILE_"))
        .collect();
    profile.sort();
    setup.key = short_id(&[
        &format!("{:?}", (setup.runtime.file_name(), &setup.rustc.flags, &setup.choice, profile)),
        &format!("{:?}", setup.folder.strip_prefix(&setup.layout.root)),
        &files.map(|path| read(&path)).collect::<String>(),
        &setup.config.text(),
        WRAPPER,
    ]);
    let is_member = |node: &Node| setup.packages.iter().any(|package| is(node, package));
    if let Some(node) = nodes.iter().find(|node| node.is_chosen && !is_member(node)) {
        return Err(format!("{} is a dependency, not a member of this workspace", node.name));
    }
    setup.packages.retain(|package| nodes.iter().any(|node| node.is_chosen && is(node, package)));
    Ok(nodes)
}

fn is(node: &Node, package: &Package) -> bool {
    node.folder.as_deref() == Some(folder_of(package))
}

fn serves_compiler(package: &Package, all: &[Package]) -> bool {
    let uses = all.iter().flat_map(|user| user.dependencies.iter().map(move |dependency| (user, dependency)));
    let mut uses = uses
        .filter(|(_, dependency)| dependency.name == *package.name && dependency.path.is_some())
        .peekable();
    uses.peek().is_some()
        && uses.all(|(user, dependency)| match dependency.kind {
            DependencyKind::Normal => user.targets.iter().any(Target::is_proc_macro),
            kind => kind == DependencyKind::Build,
        })
}

fn crates(setup: &Setup, nodes: &[Node]) -> Result<Vec<Crate>, String> {
    let mut command = setup.rustc.command();
    let checks = setup.config.has_debug_assertions(&setup.layout.root.join("Cargo.toml"));
    command.args(["--print=cfg", &format!("-Cdebug-assertions={checks}")]).args(&setup.rustc.flags);
    let common = tool::run_unguarded(command)?.checked()?;
    let mut crates = Vec::new();
    for package in &setup.packages {
        let node = nodes.iter().find(|node| node.is_chosen && is(node, package));
        let features = node.map_or(&[][..], |node| &node.features);
        let is_on = |feature: &String| match feature.split_once('/') {
            Some((name, feature)) => {
                nodes.iter().any(|node| node.name == name && node.features.iter().any(|on| on == feature))
            }
            None => features.contains(feature),
        };
        let is_built = |target: &&Target| {
            is_library(target) || (target.is_bin() && target.required_features.iter().all(is_on))
        };
        let ordinary =
            package.dependencies.iter().filter(|dependency| dependency.kind == DependencyKind::Normal);
        crates.extend(package.targets.iter().filter(is_built).map(|target| {
            let cfg = common.lines().chain(target.is_proc_macro().then_some("proc_macro")).map(String::from);
            Crate {
                package: package.name.to_string(),
                description: package.description.clone().unwrap_or_default(),
                dependencies: ordinary.clone().map(|dependency| dependency.name.clone()).collect(),
                name: target.name.replace('-', "_"),
                folder: folder_of(package).into(),
                root: tidy(target.src_path.as_ref()),
                is_program: target.is_bin(),
                is_linkable: !target.is_proc_macro(),
                is_compile_time: target.is_proc_macro()
                    || (!target.is_bin() && serves_compiler(package, &setup.packages)),
                edition: target.edition.as_str().parse().unwrap_or(2024),
                cfg: cfg.chain(features.iter().map(|feature| format!("feature=\"{feature}\""))).collect(),
            }
        }));
    }
    crates.sort_by_key(|about| about.is_program);
    Ok(crates)
}
