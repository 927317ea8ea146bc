//! What marks a project as one of Django's.

use std::path::{Path, PathBuf};

use crate::files::{Files, TEST_SETTINGS};

const VARIABLE: &str = "DJANGO_SETTINGS_MODULE";

pub struct Django {
    /// The dotted name of its settings, and the folder that they are imported from.
    pub settings: String,
    pub root: PathBuf,
}

/// The dotted name that follows the first of `signs` in some text.
fn named_after(text: &str, signs: &[&str]) -> Option<String> {
    let is_part = |letter: char| letter.is_alphanumeric() || "_.".contains(letter);
    signs.iter().flat_map(|sign| text.split(sign).skip(1)).find_map(|rest| {
        let rest = rest.trim_start_matches(|letter| " \t\r\n\"',=:]".contains(letter));
        let name = &rest[..rest.find(|letter| !is_part(letter)).unwrap_or(rest.len())];
        name.contains(char::is_lowercase).then(|| name.to_owned())
    })
}

impl Files {
    /// Settings that are meant for tests come before those of `manage.py`.
    pub fn django(&self) -> Option<Django> {
        let scripts =
            self.others.iter().map(String::as_str).filter(|path| Path::new(path).ends_with("manage.py"));
        let script = scripts.min_by_key(|path| path.matches('/').count());
        let root =
            self.folder.join(script.and_then(|path| Path::new(path).parent()).unwrap_or(Path::new("")));
        let written = TEST_SETTINGS.into_iter().chain(script);
        let written =
            written.filter_map(|path| named_after(&self.read(path).ok()?, &[VARIABLE, "--settings", "--ds"]));
        let is_there = |name: &String| {
            let stem = format!("/{}", name.replace('.', "/"));
            self.all().any(|path| {
                [".py", "/__init__.py"]
                    .iter()
                    .any(|end| format!("/{path}").ends_with(&format!("{stem}{end}")))
            })
        };
        let settings = std::env::var(VARIABLE).into_iter().chain(written).find(is_there)?;
        Some(Django { settings, root })
    }
}

impl Django {
    /// A mutant of the settings could point the tests at a real database.
    pub fn is_settings(&self, module: &str) -> bool {
        module == self.settings || module.split('.').any(|part| part == "settings")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_settings_are_found_however_they_are_named() {
        let table = [
            ("os.environ.setdefault(\"DJANGO_SETTINGS_MODULE\", \"site.settings\")", Some("site.settings")),
            ("os.environ['DJANGO_SETTINGS_MODULE'] = 'conf'", Some("conf")),
            ("[pytest]\nDJANGO_SETTINGS_MODULE = tests.settings\n", Some("tests.settings")),
            ("commands = python -m django test --settings=tests.settings {posargs}", Some("tests.settings")),
            ("passenv = DJANGO_SETTINGS_MODULE PATH", None),
        ];
        for (text, expected) in table {
            assert_eq!(named_after(text, &[VARIABLE, "--settings"]).as_deref(), expected, "{text}");
        }
    }
}
