//! Scans the files that no plain `mod` line leads to, as the modules that the compiler says they are.

use std::path::Path;

use serde::{Deserialize, Serialize};
use syn::Visibility;

use super::modules::Walker;
use super::{Link, Module, Use, law_name};

#[derive(Clone, Serialize, Deserialize)]
pub struct Placement {
    /// Relative to the project.
    pub file: String,
    /// The place of its crate.
    pub krate: usize,
    /// The module's path after `crate::`, in Rust. An included file has that of the module which includes it.
    pub steps: Vec<String>,
}

impl Placement {
    fn is_named_after_module(&self) -> bool {
        let stem = Path::new(&self.file).file_stem().unwrap_or_default();
        stem == "mod" || self.steps.last().is_some_and(|name| stem == name.trim_start_matches("r#"))
    }
}

impl Walker<'_> {
    /// `krate` is the place of this walker's crate.
    pub(super) fn place_all(&mut self, krate: usize, placements: &[Placement]) {
        let mut own: Vec<&Placement> =
            placements.iter().filter(|placement| placement.krate == krate).collect();
        if own.is_empty() {
            return;
        }
        // A module comes before its children, and before the files that it includes.
        own.sort_by_key(|placement| (placement.steps.len(), !placement.is_named_after_module()));
        for placement in own {
            self.place(placement);
        }
        self.import_from_placed(krate);
    }

    fn place(&mut self, placement: &Placement) -> Option<()> {
        let modules = &self.source.modules;
        let root = modules.iter().find(|module| module.is_root && module.krate == placement.krate)?;
        let path_of = |steps: &[String]| {
            steps.iter().fold(root.path.clone(), |path, step| format!("{path}.{}", law_name(step)))
        };
        let (depth, parent) = (0..=placement.steps.len()).rev().find_map(|depth| {
            let path = path_of(&placement.steps[..depth]);
            Some((depth, modules.iter().position(|module| module.path == path)?))
        })?;
        let steps = placement.steps[depth..].to_vec();
        let declarations: Vec<_> =
            steps.iter().map(|step| self.macros.declaration(&modules[parent].path, step)).collect();
        let module = Module {
            path: path_of(&placement.steps),
            krate: placement.krate,
            is_pub: declarations.iter().all(|declaration| declaration.is_pub),
            link: Some(Link { parent, steps }),
            ..Module::default()
        };
        if matches!(declarations[..], [only] if only.is_flattened) {
            self.source.modules[parent].uses.push(Use {
                name: None,
                path: module.path.clone(),
                is_pub: true,
            });
        }
        self.file(&self.folder.join(&placement.file), module, true).map(drop)
    }

    /// Completes the imports that lead into a placed module. Others in a macro may be in a branch that is switched off.
    fn import_from_placed(&mut self, krate: usize) {
        let is_placed = |module: &&Module| module.link.as_ref().is_some_and(|link| !link.steps.is_empty());
        let placed: Vec<String> =
            self.source.modules.iter().filter(is_placed).map(|module| module.path.clone()).collect();
        for place in 0..self.source.modules.len() {
            let module = &self.source.modules[place];
            if module.krate != krate {
                continue;
            }
            let plain_imports = module.uses.len();
            for import in self.macros.imports(&module.path) {
                self.uses(place, &import.tree, vec![], matches!(import.vis, Visibility::Public(_)), &[]);
            }
            let Module { path: home, uses, .. } = &mut self.source.modules[place];
            for import in uses.iter_mut() {
                let relative = format!("{home}.{}", import.path);
                if placed.iter().any(|module| module.len() > home.len() && is_within(&relative, module)) {
                    import.path = relative;
                }
            }
            let mut in_macros = uses.split_off(plain_imports);
            in_macros.retain(|import| placed.iter().any(|module| is_within(&import.path, module)));
            uses.extend(in_macros);
        }
    }
}

fn is_within(path: &str, module: &str) -> bool {
    path.strip_prefix(module).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
