//! Finds the compiled files that no plain `mod` line leads to, and asks the compiler which module each one is.
//!
//! Such a file is declared in a macro, or included. Covary expands no macros. It builds the project once with a marker
//! in each of these files, which looks up an environment variable that is named after `module_path!()`. The compiler
//! lists that name in its dep-info.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use covary_core::document::Problem;
use covary_core::names::short_id;
use serde::{Deserialize, Serialize};

use crate::cargo::{Failed, Mirror, Texts, Workspace};
use crate::scan::{Contents, Placement, Source, unread};

const MARKER: &str = "COVARY_MODULE_OF";

/// What the compiler said of the hidden files.
#[derive(Default, Serialize, Deserialize)]
pub struct HiddenFiles {
    /// Relative to the project.
    pub names: BTreeSet<String>,
    pub placements: Vec<Placement>,
    /// One for each that holds code and has no placement.
    pub problems: Vec<Problem>,
    /// Stands for all that the answer rests on. It is `None` if the compiler gave no answer.
    key: Option<String>,
}

/// The files of the mirror's last build that may hold functions, and that the scan did not come to by itself.
pub fn hidden_names(
    folder: &Path,
    workspace: &Workspace,
    mirror: &Mirror,
    source: &Source,
) -> Result<BTreeSet<String>, String> {
    let mut names = BTreeSet::new();
    for krate in &workspace.crates {
        for path in mirror.dep_info(krate)?.files {
            let is_own = path.starts_with(folder) || path.starts_with(&krate.folder);
            if is_own
                && !source.followed.contains(&path)
                && Contents::of(&path, krate.edition) != Contents::Data
            {
                names.insert(path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().into_owned());
            }
        }
    }
    Ok(names)
}

impl HiddenFiles {
    /// Gives the source with these files in it too. It builds in `mirror` if there are any.
    pub fn locate(
        folder: &Path,
        workspace: &Workspace,
        mut mirror: Mirror,
        names: BTreeSet<String>,
    ) -> (Self, Source) {
        let mut hidden = Self { names, ..Self::default() };
        let answer = hidden.ask_compiler(folder, workspace, &mut mirror);
        let source = Source::scan(folder, &workspace.crates, &hidden.placements);
        match answer {
            Ok(()) => hidden.key = Some(hidden.key_now(folder, workspace, &source)),
            Err(why) => {
                let why = format!("the compiler did not say which module it is: {why}");
                hidden.problems = hidden.names.iter().map(|name| unread(name, &why)).collect();
            }
        }
        (hidden, source)
    }

    /// `source` was scanned with these placements.
    pub fn is_current(&self, folder: &Path, workspace: &Workspace, source: &Source) -> bool {
        self.names.is_empty() || self.key == Some(self.key_now(folder, workspace, source))
    }

    fn key_now(&self, folder: &Path, workspace: &Workspace, source: &Source) -> String {
        let unscanned = self.names.iter().filter(|name| source.files.iter().all(|file| file.name != **name));
        let texts: String = unscanned.flat_map(|name| fs::read_to_string(folder.join(name))).collect();
        let cfg: Vec<_> = workspace.crates.iter().map(|krate| (&krate.name, &krate.cfg)).collect();
        short_id(&[
            &workspace.toolchain,
            &workspace.surroundings,
            &format!("{cfg:?}"),
            &source.outline(),
            &texts,
        ])
    }

    fn ask_compiler(
        &mut self,
        folder: &Path,
        workspace: &Workspace,
        mirror: &mut Mirror,
    ) -> Result<(), String> {
        let mut texts = Texts::new();
        let mut marked = Vec::new();
        for name in &self.names {
            let path = folder.join(name);
            let Ok(text) = fs::read_to_string(&path) else { continue };
            let is_expression = workspace
                .crates
                .iter()
                .any(|krate| Contents::of(&path, krate.edition) == Contents::Expression);
            texts.insert(path, with_marker(&text, marked.len(), is_expression));
            marked.push((name, is_expression));
        }
        if texts.is_empty() {
            return Ok(());
        }
        mirror.build(&texts).map_err(reason)?;
        let records =
            workspace.crates.iter().map(|krate| mirror.dep_info(krate)).collect::<Result<Vec<_>, _>>()?;
        for (number, (name, is_expression)) in marked.into_iter().enumerate() {
            let prefix = format!("{MARKER} {number} ");
            let found = records.iter().enumerate().find_map(|(krate, record)| {
                let module =
                    record.variables.iter().filter_map(|variable| variable.strip_prefix(&prefix)).min()?;
                let steps = module.split("::").skip(1).map(String::from).collect();
                Some(Placement { file: name.clone(), krate, steps })
            });
            match found {
                Some(_) if is_expression => {
                    self.problems.push(unread(name, "`include!` makes it part of an expression"));
                }
                Some(placement) => self.placements.push(placement),
                // It is read as text, or its own `#![cfg]` switches it off.
                None => {}
            }
        }
        Ok(())
    }
}

fn with_marker(text: &str, number: usize, is_expression: bool) -> String {
    let variable = format!("concat!(\"{MARKER} {number} \", module_path!())");
    let marker = format!("const _: () = {{ let _ = option_env!({variable}); }};");
    if is_expression {
        format!("{{ {marker} {}\n}}", text.trim_start_matches('\u{feff}'))
    } else {
        format!("{text}\n{marker}")
    }
}

fn reason(failure: Failed) -> String {
    match failure {
        Failed::Errors(errors) => errors.into_iter().next().unwrap_or_default().message,
        Failed::Other(why) => why,
    }
}
