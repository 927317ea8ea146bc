//! Builds a copy of the project, and links programs against it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};

use cargo_metadata::{CompilerMessage, DependencyKind, Package};
use covary_guard::{Permissions, Policy, Role};

use super::config::Config;
use super::messages::{Messages, diagnostic, without_kind};
use super::metadata::is_library;
use super::runtime::Rustc;
use super::tool::{self, Output, at, tidy};
use super::tree::{Layout, Tree};
use super::{Choice, Crate, Failed, Texts};

pub const WRAPPER: &str = include_str!("wrapper.sh");

/// What all of a workspace's mirrors have in common.
#[derive(Clone)]
pub(crate) struct Setup {
    pub folder: PathBuf,
    pub cache: PathBuf,
    pub layout: Layout,
    pub choice: Choice,
    pub permissions: Permissions,
    pub config: Arc<Config>,
    pub rustc: Rustc,
    pub runtime: PathBuf,
    pub packages: Vec<Package>,
    pub rust_files: Vec<PathBuf>,
    /// As [`super::Workspace::toolchain`].
    pub key: String,
    pub failing: Arc<Mutex<BTreeSet<String>>>,
}

/// A copy of the project, whose crates can use the runtime as `__covary`. It is this process's alone while it lasts.
pub struct Mirror {
    pub(crate) setup: Arc<Setup>,
    pub(crate) home: PathBuf,
    pub(crate) tree: Tree,
    pub(crate) lock: Arc<File>,
    pub(super) built: Messages,
    crates: Vec<Crate>,
}

impl Mirror {
    pub(super) fn new(setup: Arc<Setup>, crates: Vec<Crate>, flavour: &str) -> Result<Self, String> {
        let home = setup.cache.join("mirrors").join(flavour);
        let lock = Arc::new(tool::lock(&home)?);
        let tree = Tree::new(setup.layout.clone(), &home);
        Ok(Self { setup, home, tree, lock, built: Messages::default(), crates })
    }

    /// The wrapper's folder. Cargo hashes its path into the names of the members' outputs, which keeps flavours apart.
    pub(crate) fn tools(&self) -> PathBuf {
        self.home.join("tools").join(&self.setup.key)
    }

    /// It starts in the user's folder, so that their settings and their toolchain apply, and apply once.
    pub(crate) fn cargo(&self, verb: &str) -> Command {
        let setup = &self.setup;
        let choice = &self.setup.choice;
        let mut command = Command::new("cargo");
        command.current_dir(&setup.folder).args([verb, "--color=never", "--manifest-path"]);
        command.arg(self.tree.copy_of(&setup.folder).join("Cargo.toml"));
        command.args(choice.packages.iter().map(|package| format!("--package={package}")));
        command.args(choice.features.iter().map(|feature| format!("--features={feature}")));
        command.args(choice.all_features.then_some("--all-features"));
        command.args(choice.no_default_features.then_some("--no-default-features"));
        command.args(setup.config.names_a_target().then(|| format!("--target={}", setup.rustc.host)));
        // Finished programs have no hash in their names, so only the intermediate files can be shared.
        command
            .env("CARGO_TARGET_DIR", self.home.join("target"))
            .env("CARGO_BUILD_BUILD_DIR", setup.cache.join("build"));
        command
            .env("RUSTC_WORKSPACE_WRAPPER", self.tools().join("rustc"))
            .env("COVARY_RUNTIME", &setup.runtime);
        // A caching wrapper would write elsewhere, or have a server compile outside the guard.
        command.env("RUSTC_WRAPPER", "").env("TMPDIR", setup.cache.join("tmp"));
        command.env_remove("CARGO_BUILD_TARGET").env_remove("COVARY_FLAGS").env("CARGO_INCREMENTAL", "0");
        command.envs([
            ("CARGO_PROFILE_DEV_PANIC", "unwind"),
            ("CARGO_PROFILE_TEST_DEBUG", "false"),
            ("CARGO_PROFILE_TEST_LTO", "off"),
        ]);
        command
    }

    /// For build scripts and procedural macros. They may write in the cache, and not through its links.
    pub(crate) fn policy(&self) -> Policy {
        let mut policy = Policy::new(Role::Build, &self.setup.permissions, &self.setup.cache);
        policy.copy = Some(self.tree.copy_and_original());
        policy
    }

    /// Downloads what only the tests depend on, which a guarded build cannot. If this fails, that build says why.
    pub(crate) fn fetch_for_tests(&self) {
        if self
            .setup
            .packages
            .iter()
            .flat_map(|package| &package.dependencies)
            .any(|own| own.kind == DependencyKind::Development)
        {
            let mut command = self.cargo("tree");
            command.arg("--edges=normal,build,dev");
            let _ = tool::run_unguarded(command);
        }
    }

    /// A build with the profile of tests, which goes on after an error.
    pub(crate) fn compile(
        &self,
        prepare: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<(Output, Messages), String> {
        tool::script(&self.tools().join("rustc"), WRAPPER)?;
        let mut command = self.cargo("build");
        prepare(command.args(["--offline", "--profile=test", "--keep-going", "--message-format=json"]));
        let output = tool::run(command, self.policy())?;
        let messages = Messages::parse(&output.out);
        Ok((output, messages))
    }

    /// Builds `crates` with these texts, and the user's own in every other file.
    pub fn build(&mut self, texts: &Texts) -> Result<(), Failed> {
        self.tree.update(texts).map_err(Failed::Other)?;
        let output;
        (output, self.built) =
            self.compile(|command| command.env("COVARY_LINKABLE", "1")).map_err(Failed::Other)?;
        let errors = || self.built.errors.iter().map(|error| &error.message);
        let owner = |error: &CompilerMessage| {
            let root = self.tree.original_of(error.target.src_path.as_ref())?;
            Some(self.crates.iter().find(|own| own.root == tidy(&root))?.package.clone())
        };
        if let Ok(mut failing) = self.setup.failing.lock() {
            *failing = self.built.errors.iter().filter_map(owner).collect();
        }
        if output.is_success {
            return Ok(());
        } else if errors().all(|error| error.spans.is_empty()) {
            let rendered = errors().find_map(|error| error.rendered.clone());
            return Err(Failed::Other(rendered.unwrap_or_else(|| output.reason())));
        }
        let original = |copy: &Path| {
            let path = self.tree.original_of(copy)?;
            let named = |path: &Path| texts.keys().find(|file| tidy(file) == path).cloned();
            Some(named(&path).or_else(|| named(&path.canonicalize().ok()?)).unwrap_or(path))
        };
        Err(Failed::Errors(errors().map(|error| diagnostic(error, original)).collect()))
    }

    fn library(&self, about: &Crate) -> Result<PathBuf, String> {
        let manifest = self.tree.copy_of(&about.folder).join("Cargo.toml");
        let own = self
            .built
            .artifacts
            .iter()
            .filter(|artifact| !about.is_program && artifact.manifest_path == manifest);
        let libraries = own
            .flat_map(|artifact| &artifact.filenames)
            .filter(|file| file.extension().is_some_and(|end| end == "rlib"));
        // One that a build script uses is built twice, and the one that was asked for has no hash in its name.
        if let Some(library) = libraries.min_by_key(|file| file.file_name().map(|name| name.len())) {
            return Ok(library.into());
        }
        let kind = if about.is_program { "bin" } else { "lib" };
        let library = self.tools().join(format!("lib{}-{kind}-{}.rlib", about.name, about.package));
        let why = || {
            fs::read_to_string(library.with_extension("rlib.log")).unwrap_or("it has not been built".into())
        };
        if library.exists() {
            Ok(library)
        } else {
            self.setup
                .failing
                .lock()
                .iter_mut()
                .for_each(|failing| _ = failing.insert(about.package.clone()));
            Err(format!("cannot link {}: {}", about.name, why().trim()))
        }
    }

    /// The folders that hold the compiled dependencies.
    pub(crate) fn search_path(&self, built: &Messages) -> BTreeSet<PathBuf> {
        let libraries = built.artifacts.iter().filter(|artifact| is_library(&artifact.target));
        let folders =
            libraries.flat_map(|artifact| &artifact.filenames).filter_map(|file| file.as_std_path().parent());
        folders
            .map(|folder| if folder.ends_with("debug") { folder.join("deps") } else { folder.into() })
            .chain(self.shared_deps())
            .collect()
    }

    fn shared_deps(&self) -> [PathBuf; 2] {
        ["", &self.setup.rustc.host]
            .map(|target| self.setup.cache.join("build").join(target).join("debug/deps"))
    }

    /// Compiles `main` to a program at `out`. It sees `__covary`, and each linkable crate of the last build as
    /// `crate_N`, by its place in `crates`.
    pub fn link(&self, main: &str, out: &Path) -> Result<(), String> {
        let name = |place: usize, about: &Crate| about.is_linkable.then(|| format!("crate_{place}"));
        self.link_with(main, out, &["--edition=2021", "--cap-lints=allow"], name)?.checked().map(drop)
    }

    /// The same for code that sees the libraries as an integration test does. It gives the errors, if there are any.
    pub fn link_test(&self, main: &str, out: &Path) -> Result<Option<String>, String> {
        let edition =
            format!("--edition={}", self.crates.iter().map(|own| own.edition).min().unwrap_or(2021));
        let name = |_, about: &Crate| (about.is_linkable && !about.is_program).then(|| about.name.clone());
        let output = self.link_with(main, out, &[&edition, "--error-format=short"], name)?;
        Ok((!output.is_success).then_some(output.err))
    }

    fn link_with(
        &self,
        main: &str,
        out: &Path,
        options: &[&str],
        name: impl Fn(usize, &Crate) -> Option<String>,
    ) -> Result<Output, String> {
        let out = std::path::absolute(out).map_err(at(out))?;
        let folder = out.parent().unwrap_or(&out);
        let draft =
            fs::create_dir_all(folder).and_then(|()| tempfile::tempdir_in(folder)).map_err(at(folder))?;
        let source = draft.path().join("main.rs");
        let program = draft.path().join("main");
        fs::write(&source, main).map_err(at(&source))?;
        let mut command = self.setup.rustc.command();
        command.args(options).arg("--crate-name=covary_worker");
        command.args(fs::read_to_string(self.tools().join("linker")).map(|linker| format!("-C{linker}")));
        command.args(&self.setup.rustc.flags).args([
            "-Cprefer-dynamic=no",
            "-Cpanic=unwind",
            "-Cstrip=debuginfo",
        ]);
        command.arg(format!("--extern=__covary={}", self.setup.runtime.display()));
        for (name, about) in
            self.crates.iter().enumerate().filter_map(|(place, about)| Some((name(place, about)?, about)))
        {
            command.arg(format!("--extern={name}={}", self.library(about)?.display()));
        }
        command.args(
            self.search_path(&self.built).iter().map(|folder| format!("-Ldependency={}", folder.display())),
        );
        for path in
            self.built.scripts.iter().flat_map(|script| &script.linked_paths).map(|path| path.as_str())
        {
            let folder = without_kind(path);
            command.args(["-L", path, "-Clink-arg=-Xlinker", "-Clink-arg=-rpath", "-Clink-arg=-Xlinker"]);
            command.arg(format!("-Clink-arg={folder}"));
        }
        command.arg(&source).arg("-o").arg(&program);
        command.env("TMPDIR", draft.path());
        let mut policy = self.policy();
        policy.own.push(draft.path().into());
        let output = tool::run(command, policy)?;
        if output.is_success {
            fs::rename(&program, &out).map_err(at(&out))?;
        }
        Ok(output)
    }
}
