//! What a project's settings for pytest say about which tests to run.

use crate::files::{Files, TEST_SETTINGS};

const SELECTING: [&str; 7] =
    ["testpaths", "norecursedirs", "--ignore", "--deselect", " -m", " -k", "python_files"];
const SELECTING_IN_CONFTEST: [&str; 3] =
    ["collect_ignore", "pytest_ignore_collect", "pytest_collection_modifyitems"];

/// The lines under a heading that names pytest.
fn pytest_section(text: &str) -> String {
    let mut is_inside = false;
    let mut is_wanted = |line: &&str| {
        if line.starts_with('[') {
            is_inside = line.contains("pytest");
        }
        is_inside
    };
    text.lines()
        .filter(|line| is_wanted(line))
        .map(|line| line.replace(['"', '\'', '='], " ") + "\n")
        .collect()
}

impl Files {
    fn conftests(&self) -> impl Iterator<Item = &str> {
        self.others.iter().map(String::as_str).filter(|path| path.rsplit('/').next() == Some("conftest.py"))
    }

    fn pytest_settings(&self) -> impl Iterator<Item = (&'static str, String)> {
        let sections =
            TEST_SETTINGS.into_iter().filter_map(|name| Some((name, pytest_section(&self.read(name).ok()?))));
        sections.filter(|(_, section)| !section.is_empty())
    }

    /// Whether the project has anything that only pytest would heed.
    pub(crate) fn is_set_up_for_pytest(&self) -> bool {
        self.conftests().next().is_some() || self.pytest_settings().next().is_some()
    }

    /// A file in which the user keeps pytest from running some tests.
    pub(crate) fn selecting_file(&self) -> Option<&str> {
        let has_any = |text: &str, signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
        let settings = self.pytest_settings().find(|(_, section)| has_any(section, &SELECTING));
        let selects = |path: &&str| self.read(path).is_ok_and(|text| has_any(&text, &SELECTING_IN_CONFTEST));
        settings.map(|(name, _)| name).or_else(|| self.conftests().find(selects))
    }
}
