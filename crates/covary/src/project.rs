//! The project that a command was pointed at: its settings, its source, and which targets are in play.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use covary_core::catalog::Catalog;
use covary_core::document::Document;
use covary_core::names::{did_you_mean, glob_matches, last_part};
use covary_core::target::{Target, TargetId};
use covary_guard::{Permissions, PrivateFiles, secrets};

use crate::blackbox::Boxes;
use crate::cli::Options;
use crate::exit::Failure;
use crate::language::{Code, Language};
use crate::relations;
use crate::settings::{FILE, Settings};
use crate::store::Store;

pub struct Project {
    pub folder: PathBuf,
    /// The one source file that PATH named, if it named a file.
    pub file: Option<String>,
    pub options: Options,
    pub settings: Settings,
    pub permissions: Arc<Permissions>,
    pub store: Store,
    pub code: Code,
    /// False if the command is also run on other code of the same folder.
    pub is_alone: bool,
}

/// What a command can work on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Any,
    Source,
    /// All the records of a black box.
    Records,
}

/// The project's folder, and the source file within it if `path` is one.
pub fn locate(path: &Path) -> Result<(PathBuf, Option<String>), Failure> {
    let full = path
        .canonicalize()
        .map_err(|error| Failure::usage(format!("cannot open `{}`: {error}", path.display()), None))?;
    if full.is_dir() {
        return Ok((full, None));
    }
    let Some(language) = Language::of_file(&full) else {
        return Err(Failure::usage(
            format!("`{}` is neither a folder nor a Python, C# or Rust file", path.display()),
            None,
        ));
    };
    let folder = language.project_root(&full);
    let file = full.strip_prefix(&folder).unwrap_or(&full).to_string_lossy().into_owned();
    Ok((folder, Some(file)))
}

/// From now on, the values of the project's private files count as secrets too.
pub fn learn_secrets(private: &Arc<PrivateFiles>, store: &Store) {
    let vocabulary = || serde_json::json!(schemars::schema_for!(Document)).to_string();
    secrets::open_project(private, &store.path("private-files"), vocabulary);
    // A black box may read these, and no guard sees it.
    let entries = private.project().read_dir().into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(".env")) {
        secrets::add_file(&entry.path());
    }
}

impl Project {
    /// Its source, its black boxes, or both, in that order. Where black boxes are declared, the source takes part
    /// only if there is a sign that it should.
    pub fn open(options: Options, scope: Scope) -> Result<Vec<Self>, Failure> {
        let (folder, file) = locate(&options.path)?;
        let settings = Settings::load(&folder, &options)?;
        let permissions = Arc::new(settings.permissions(&folder));
        learn_secrets(&permissions.private, &Store::new(&folder));
        let has_boxes = settings.has_black_boxes() && file.is_none() && scope != Scope::Source;
        let mut codes = Vec::new();
        let store = || Store::new(&folder);
        if scope == Scope::Records && !has_boxes {
            let help = "declare a [[target]] with `inputs` in covary.toml, and name its folder".to_owned();
            return Err(Failure::usage("there is no black box whose records could be augmented", Some(help)));
        }
        if has_boxes
            && options.shard.is_some()
            && (settings.only.is_empty()
                || settings.declared.iter().any(|own| settings.only.contains(&own.name)))
        {
            let help = "name the source with --only, and give the black boxes a run of their own".to_owned();
            return Err(Failure::usage(
                "--shard splits only source, and this project has black boxes",
                Some(help),
            ));
        }
        let has_boxes = has_boxes && options.shard.is_none();
        let names_box = |pattern: &String| settings.declared.iter().any(|own| own.name == *pattern);
        let is_boxes_only =
            scope == Scope::Records || (!settings.only.is_empty() && settings.only.iter().all(names_box));
        if !has_boxes || (!is_boxes_only && (settings.language.is_some() || relations::any_module(&folder))) {
            let code = Code::scan(file.as_deref(), &settings, &permissions, &store())?;
            // A compiler takes private files too.
            let named = file.as_ref().map(|file| folder.join(file));
            let is_private =
                |path: &&PathBuf| Some(*path) != named.as_ref() && permissions.private.may_hold_secrets(path);
            code.files().iter().filter(is_private).for_each(|path| secrets::add_file(path));
            codes.push(code);
        }
        if has_boxes {
            let any =
                |patterns: &[String], name: &str| patterns.iter().any(|pattern| matches(pattern, name, FILE));
            let wanted = |name: &str| {
                (settings.only.is_empty() || any(&settings.only, name)) && !any(&settings.exclude, name)
            };
            codes.push(Code::Boxes(Boxes::load(&folder, &settings, scope == Scope::Records, wanted).into()));
        }
        check_patterns(&settings, &codes)?;
        let is_alone = codes.len() == 1;
        let project = |code| {
            let options = options.clone();
            let settings = settings.clone();
            Self {
                folder: folder.clone(),
                file: file.clone(),
                options,
                settings,
                permissions: permissions.clone(),
                store: store(),
                code,
                is_alone,
            }
        };
        let mut projects: Vec<Self> = codes.into_iter().map(project).collect();
        if projects.iter().any(|project| !project.selected().is_empty()) && !is_alone {
            projects.retain(|project| !project.selected().is_empty());
        }
        Ok(projects)
    }

    pub fn catalog(&self) -> &Catalog {
        self.code.catalog()
    }

    pub fn is_narrowed(&self) -> bool {
        self.file.is_some() || !self.settings.only.is_empty()
    }

    pub fn is_excluded(&self, target: &Target) -> bool {
        self.excludes(&target.id, &target.file)
    }

    pub fn is_selected(&self, target: &Target) -> bool {
        self.selects(&target.id, &target.file)
    }

    /// `path` is the dotted path of some code in `file`.
    pub fn excludes(&self, path: &str, file: &str) -> bool {
        let is_private =
            || self.file.as_deref() != Some(file) && self.permissions.private.has(&self.folder.join(file));
        self.settings.exclude.iter().any(|pattern| matches(pattern, path, file)) || is_private()
    }

    pub fn selects(&self, path: &str, file: &str) -> bool {
        let named = self.settings.only.is_empty()
            || self.settings.only.iter().any(|pattern| matches(pattern, path, file));
        named && self.file.as_ref().is_none_or(|own| own == file) && !self.excludes(path, file)
    }

    /// Private targets get relations only in a scene, or when `--only` gives their own name.
    pub fn wants_relations(&self, target: &Target) -> bool {
        target.public
            || self.catalog().simulated
            || self
                .settings
                .only
                .iter()
                .any(|pattern| format!(".{}", target.id).ends_with(&format!(".{pattern}")))
    }

    pub fn is_confined(&self, target: &Target) -> bool {
        !self.settings.unconfined
            && !self.settings.allow.iter().any(|pattern| matches(pattern, &target.id, &target.file))
    }

    pub fn selected(&self) -> Vec<TargetId> {
        let targets = &self.catalog().targets;
        (0..targets.len()).filter(|id| !targets[*id].implicit && self.is_selected(&targets[*id])).collect()
    }
}

fn check_patterns(settings: &Settings, codes: &[Code]) -> Result<(), Failure> {
    let targets = || codes.iter().flat_map(|code| &code.catalog().targets);
    let matched = |pattern: &&String| {
        let mut modules = codes.iter().flat_map(|code| &code.catalog().modules);
        targets().any(|target| matches(pattern, &target.id, &target.file))
            || modules.any(|(name, module)| matches(pattern, name, &module.file))
            || codes.iter().flat_map(Code::problems).any(|problem| problem.file == **pattern)
    };
    let Some(pattern) = settings.only.iter().chain(&settings.allow).find(|pattern| !matched(pattern)) else {
        return Ok(());
    };
    let known = targets()
        .filter(|target| !target.implicit)
        .flat_map(|target| [target.id.as_str(), last_part(&target.id), &target.file, &target.module]);
    Err(Failure::usage(format!("no target matches `{pattern}`"), did_you_mean(pattern, known)))
}

/// A pattern matches whole parts of a target's dotted id, or its file, or a folder above that.
fn matches(pattern: &str, id: &str, file: &str) -> bool {
    let path = pattern.trim_start_matches("./").trim_end_matches('/');
    if pattern.contains(['*', '?']) {
        let tails = id.match_indices('.').map(|(dot, _)| &id[dot + 1..]);
        return tails.chain([id, file]).any(|text| glob_matches(path, text));
    }
    let id = format!(".{id}.");
    let names_file =
        file == path || file.ends_with(&format!("/{path}")) || file.starts_with(&format!("{path}/"));
    !file.is_empty() && (id.contains(&format!(".{pattern}.")) || names_file)
}
