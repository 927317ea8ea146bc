//! One program of a project, with what a command knows about it: the settings, and which targets are in play.

use std::path::Path;

use covary_core::catalog::{Catalog, Inputs, Target, TargetId};
use covary_core::check::{Budget, CHECK_TRIALS};
use covary_core::gate::FEWEST_TRIALS;
use covary_files::Store;
use covary_files::decode::{UTF_8, decode};
use covary_language::{Context, Events, Program, Settings};

use crate::options::Options;
use crate::patterns::Patterns;

/// Given inputs cost more to try, so they get the trials of `check`, and as many again.
const GIVEN_GATE_TRIALS: usize = 2 * CHECK_TRIALS;

/// What is known of a program from the way in which it was found.
pub struct Standing {
    /// What its targets are called.
    pub noun: String,
    /// Of its source files. A program whose targets are declared has none.
    pub extension: Option<&'static str>,
    /// False if the command also works on another program of the same project.
    pub is_alone: bool,
    /// Whether the project's settings declare any targets.
    pub has_declared: bool,
}

pub struct Project<'a> {
    pub context: &'a Context,
    pub folder: &'a Path,
    pub settings: &'a Settings,
    pub store: &'a Store,
    pub events: &'a Events,
    pub options: &'a Options,
    pub program: &'a dyn Program,
    pub standing: &'a Standing,
    only: Patterns,
    exclude: Patterns,
    allow: Patterns,
}

impl<'a> Project<'a> {
    pub fn new(
        context: &'a Context,
        options: &'a Options,
        program: &'a dyn Program,
        standing: &'a Standing,
    ) -> Self {
        let Context { folder, settings, store, events, .. } = context;
        Self {
            context,
            folder,
            settings,
            store,
            events,
            options,
            program,
            standing,
            only: Patterns::new(&settings.only),
            exclude: Patterns::new(&settings.exclude),
            allow: Patterns::new(&settings.allow),
        }
    }

    pub fn catalog(&self) -> &'a Catalog {
        self.program.catalog()
    }

    pub fn target(&self, id: TargetId) -> &'a Target {
        &self.catalog().targets[id]
    }

    pub fn has_source(&self) -> bool {
        self.standing.extension.is_some()
    }

    pub fn is_narrowed(&self) -> bool {
        self.context.file.is_some() || !self.settings.only.is_empty()
    }

    pub fn is_excluded(&self, target: &Target) -> bool {
        self.excludes(&target.id, &target.file)
    }

    pub fn is_selected(&self, target: &Target) -> bool {
        self.selects(&target.id, &target.file)
    }

    /// `path` is the dotted path of some code in `file`.
    pub fn excludes(&self, path: &str, file: &str) -> bool {
        let is_named = self.context.file.as_deref() == Some(file);
        let is_private =
            || self.has_source() && self.context.permissions.private.has(&self.folder.join(file));
        self.exclude.any_matches(path, file) || (!is_named && is_private())
    }

    pub fn selects(&self, path: &str, file: &str) -> bool {
        let is_named = self.settings.only.is_empty() || self.only.any_matches(path, file);
        is_named && self.context.file.as_ref().is_none_or(|own| own == file) && !self.excludes(path, file)
    }

    /// Private targets get relations only in a simulation, or when `--only` gives their own name.
    pub fn wants_relations(&self, target: &Target) -> bool {
        let names_it = |pattern: &String| format!(".{}", target.id).ends_with(&format!(".{pattern}"));
        target.public || self.catalog().simulated || self.settings.only.iter().any(names_it)
    }

    pub fn is_confined(&self, target: &Target) -> bool {
        !self.settings.unconfined && !self.allow.any_matches(&target.id, &target.file)
    }

    pub fn selected(&self) -> Vec<TargetId> {
        let targets = &self.catalog().targets;
        (0..targets.len()).filter(|id| !targets[*id].implicit && self.is_selected(&targets[*id])).collect()
    }

    pub fn gate_budget(&self, id: TargetId) -> Budget {
        let asked = self.settings.trials;
        let trials = match self.target(id).policy.inputs {
            Inputs::Given => asked.unwrap_or(GIVEN_GATE_TRIALS),
            _ => asked.unwrap_or(0).max(FEWEST_TRIALS),
        };
        Budget { seed: self.settings.seed, trials }
    }

    pub fn has_tests(&self) -> bool {
        !self.settings.no_tests && self.program.tests().may_exist
    }

    /// The names and the texts of its source, its tests and their helpers, where Covary runs the tests.
    pub fn texts(&self) -> Vec<(String, String)> {
        let with_text = |name: String| {
            let bytes = std::fs::read(self.folder.join(&name)).ok()?;
            Some((name, decode(&bytes, UTF_8).text))
        };
        self.program.tests().files.into_iter().filter_map(with_text).collect()
    }
}
