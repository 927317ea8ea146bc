//! Finds the tests and laws that a change may have weakened or removed, and the code that they reached.

use std::collections::{BTreeSet, HashSet};

use covary_core::mutation::{Block, Mentions, Reach, blocks};
use covary_core::names::identifiers;
use covary_files::{RELATIONS_FOLDER, SETTINGS_FILE};
use covary_language::TestLayout;

const TEST_FOLDERS: [&str; 5] = ["test", "tests", "testdata", "snapshots", "__snapshots__"];
/// How those of Covary's settings start that say which tests run.
const OWN_SETTINGS: [&str; 3] = ["test_args", "tests ", "tests="];
const IMPORTS: [&str; 3] = ["import ", "from ", "use "];

/// A file's text in the earlier revision and now. It is empty where there is no such file.
pub struct Edit {
    pub file: String,
    pub before: String,
    pub after: String,
}

/// What tells tests from other code.
pub struct Conventions(pub &'static TestLayout);

impl Conventions {
    /// For a language whose tests Covary does not read.
    pub const NONE: TestLayout = TestLayout {
        extension: "/",
        settings: &[],
        is_test_section: |_| false,
        is_test_setting: |_| false,
        is_test_file: |_| false,
        is_collected: |_| false,
        always_loaded: &[],
        is_switch: |_| false,
        separator: "/",
    };

    pub fn may_matter(&self, file: &str) -> bool {
        self.is_code(file) || self.is_test_file(file) || is_law_file(file) || self.is_settings(file)
    }

    /// `texts` are the project's files of code as they are now, by name.
    pub fn lost_reach(&self, edits: &[Edit], texts: &[(String, String)]) -> Reach {
        let everything = Reach { is_open: true, ..Reach::default() };
        if edits.iter().any(|edit| self.changes_any_test(edit)) {
            return everything;
        }
        let mut mentions = Mentions::default();
        texts.iter().for_each(|(file, text)| mentions.add(file, text));
        let code = || edits.iter().filter(|edit| self.is_code(&edit.file));
        // The earlier texts get names that no mutant's file has.
        code().for_each(|edit| mentions.add(&format!("\0/{}", edit.file), &edit.before));
        let is_source =
            |(file, block): &(&str, &Block)| !self.is_test_code(file, block) && !block.name.is_empty();
        let source: HashSet<&str> =
            mentions.blocks().filter(is_source).map(|(_, block)| &*block.name).collect();

        let now: Vec<(&str, Block)> = code()
            .flat_map(|edit| blocks(&edit.after).into_iter().map(|block| (&*edit.file, block)))
            .collect();
        let mut words: BTreeSet<String> = BTreeSet::new();
        for edit in edits {
            for seeds in self.lost_words(edit, &now, &mentions) {
                let reach = mentions.reach(seeds.iter().map(String::as_str));
                // A test that names none of the source reaches it in some other way.
                if !reach.names.iter().any(|name| source.contains(name.as_str())) {
                    return everything;
                }
                words.extend(seeds);
            }
        }
        mentions.reach(words.iter().map(String::as_str))
    }

    /// For each test or file of laws that the edit weakens, the names that it mentioned.
    fn lost_words(&self, edit: &Edit, now: &[(&str, Block)], mentions: &Mentions) -> Vec<BTreeSet<String>> {
        let owned = |words: &mut dyn Iterator<Item = &str>| words.map(str::to_owned).collect::<BTreeSet<_>>();
        if is_law_file(&edit.file) {
            let added = edit.after.strip_prefix(&edit.before);
            let is_kept =
                edit.before.is_empty() || added.is_some_and(|added| added.trim_start().starts_with('['));
            return Vec::from_iter((!is_kept).then(|| owned(&mut identifiers(&edit.before))));
        }
        let mut lost = Vec::new();
        for block in blocks(if self.is_code(&edit.file) { &edit.before } else { "" }) {
            let checks = self.checking_lines(&edit.file, &block);
            let is_successor = |(file, other): &&(&str, Block)| {
                // A test may move, as long as it is still found.
                let is_found = *file == edit.file || (self.is_collected(file) && !block.name.is_empty());
                other.name == block.name && other.within == block.within && is_found
            };
            let mut successors = now.iter().filter(is_successor);
            if checks.is_empty()
                || successors.any(|(file, other)| keeps(&checks, &self.checking_lines(file, other)))
            {
                continue;
            }
            let mut words = owned(&mut checks.iter().flat_map(|line| identifiers(line)));
            if self.is_test_code(&edit.file, &block) {
                words.extend(self.users(&edit.file, &block, mentions));
            }
            lost.push(words);
        }
        lost
    }

    /// The names of the tests that lie in this block of test code, or that use it.
    fn users(&self, file: &str, block: &Block, mentions: &Mentions) -> BTreeSet<String> {
        let tests: Vec<_> =
            mentions.blocks().filter(|(file, block)| self.is_test_code(file, block)).collect();
        let is_inside = |(other_file, other): &&(&str, &Block)| {
            other_file.trim_start_matches("\0/") == file
                && (block.name.is_empty() || other.within.contains(&block.name))
        };
        let mut names: BTreeSet<String> =
            tests.iter().filter(is_inside).map(|(_, other)| other.name.clone()).collect();
        let mut pending: Vec<String> = block.aliases.iter().chain([&block.name]).cloned().collect();
        while let Some(name) = pending.pop() {
            let uses_it =
                |other: &Block| other.within.contains(&name) || other.words().any(|word| word == name);
            let users = tests.iter().filter(|(_, other)| !other.name.is_empty() && uses_it(other));
            pending
                .extend(users.map(|(_, other)| other.name.clone()).filter(|user| names.insert(user.clone())));
        }
        names
    }

    /// The lines of test code but for its imports, or the examples in the documentation of other code.
    fn checking_lines<'a>(&self, file: &str, block: &'a Block) -> Vec<&'a str> {
        let lines = block.lines.iter().map(|(_, line)| line.as_str());
        if self.is_test_code(file, block) {
            let is_plain = |line: &&str| IMPORTS.iter().any(|start| line.starts_with(start));
            // What is left of a file is imports that go on over lines, documentation and a call of the runner.
            let is_test =
                |line: &&str| !block.name.is_empty() || line.contains("assert") || line.contains("!(");
            return lines.filter(|line| !is_plain(line)).filter(is_test).collect();
        }
        let mut is_inside = false;
        let is_example = |line: &&str| {
            let is_fence = line.starts_with("//") && line.contains("```");
            is_inside = line.starts_with(">>>")
                || (is_inside != is_fence && !line.starts_with(['"', '\'']) && !line.ends_with("\"\"\""));
            is_inside || is_fence
        };
        lines.filter(is_example).collect()
    }

    /// Whether the edit may change which tests run, or what they expect, with no trace in their own code.
    fn changes_any_test(&self, edit: &Edit) -> bool {
        if self.is_settings(&edit.file) {
            self.test_settings(&edit.before) != self.test_settings(&edit.after)
        } else if self.is_code(&edit.file) {
            let may_switch = !edit.before.is_empty() || self.0.always_loaded.contains(&base_name(&edit.file));
            self.is_test_file(&edit.file)
                && may_switch
                && self.switches(&edit.before) != self.switches(&edit.after)
        } else {
            !is_law_file(&edit.file) && !edit.before.is_empty()
        }
    }

    fn switches<'a>(&self, text: &'a str) -> Vec<&'a str> {
        text.lines().filter(|line| (self.0.is_switch)(line)).collect()
    }

    /// The sections about tests, and the single settings.
    fn test_settings<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let mut is_inside = false;
        let is_wanted = |line: &&str| {
            if line.starts_with('[') {
                is_inside = (self.0.is_test_section)(line);
            }
            let is_own = OWN_SETTINGS.iter().any(|key| line.starts_with(key));
            !line.is_empty() && (is_inside || is_own || (self.0.is_test_setting)(line))
        };
        text.lines().map(str::trim_end).filter(is_wanted).collect()
    }

    fn is_settings(&self, file: &str) -> bool {
        base_name(file) == SETTINGS_FILE || self.0.settings.contains(&base_name(file))
    }

    fn is_code(&self, file: &str) -> bool {
        file.ends_with(self.0.extension)
    }

    fn is_collected(&self, file: &str) -> bool {
        (self.0.is_collected)(base_name(file))
    }

    fn is_test_file(&self, file: &str) -> bool {
        (self.0.is_test_file)(base_name(file)) || file.split('/').any(|folder| TEST_FOLDERS.contains(&folder))
    }

    fn is_test_code(&self, file: &str, block: &Block) -> bool {
        block.is_marked_test || self.is_test_file(file)
    }
}

/// Whether every line is still there, in order, and whatever is new only checks more.
fn keeps(before: &[&str], after: &[&str]) -> bool {
    let mut rest = before.iter().peekable();
    let checks_more = |line: &str| line.starts_with("assert") || line.starts_with("self.assert");
    after.iter().all(|line| rest.next_if_eq(&line).is_some() || checks_more(line)) && rest.next().is_none()
}

fn base_name(file: &str) -> &str {
    file.rsplit('/').next().unwrap_or(file)
}

fn is_law_file(file: &str) -> bool {
    file.starts_with(RELATIONS_FOLDER) && file.ends_with(".toml")
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "def a(): pass\ndef b(): pass\ndef c(): pass\n";
    const TESTS: &str = "from m import a, b\ndef check(x):\n  assert x\ndef test_a():\n  assert a() == 1\n\
                         class TestB:\n  def test_b(self):\n    check(b())\n";

    fn lost(source: (&str, &str), edits: &[(&str, &str, &str)]) -> Vec<u32> {
        let edits: Vec<Edit> = edits
            .iter()
            .map(|(file, before, after)| Edit {
                file: file.to_string(),
                before: before.to_string(),
                after: after.to_string(),
            })
            .collect();
        let mut texts: Vec<_> = edits.iter().map(|edit| (edit.file.clone(), edit.after.clone())).collect();
        texts.push((source.0.into(), source.1.into()));
        let layout =
            if source.0.ends_with(".rs") { &covary_rust::Rust::TESTS } else { &covary_python::Python::TESTS };
        let reach = Conventions(layout).lost_reach(&edits, &texts);
        (1..=3).filter(|line| reach.covers(source.0, *line)).collect()
    }

    #[test]
    fn python_tests() {
        let table: [(&str, &str, &[u32]); 9] = [
            ("assert a() == 1", "a()", &[1]),
            ("def test_a", "@pytest.mark.skip\ndef test_a", &[1]),
            ("def test_a", "def old_a", &[1]),
            ("  assert x\n", "  pass\n", &[2]),
            ("class TestB", "@unittest.skip\nclass TestB", &[2]),
            ("def check", "pytestmark = pytest.mark.skip\ndef check", &[1, 2, 3]),
            ("== 1\n", "== 1\n  assert a() > 0\n", &[]),
            ("import a, b\n", "import a, b, c\n# Note.\ndef test_c():\n  c()\n", &[]),
            (TESTS, "", &[1, 2]),
        ];
        for (old, new, expected) in table {
            let edit = ("test_m.py", TESTS, &*TESTS.replace(old, new));
            assert_eq!(lost(("m.py", SOURCE), &[edit]), expected, "{new}");
        }
    }

    #[test]
    fn a_test_may_move_only_to_where_it_is_found() {
        let moved_to = |file| lost(("m.py", SOURCE), &[("tests/test_m.py", TESTS, ""), (file, "", TESTS)]);
        assert!(moved_to("tests/test_new.py").is_empty());
        assert_eq!(moved_to("tests/old.py"), [1, 2]);
    }

    #[test]
    fn settings_data_and_laws() {
        let after = |file, before, after| lost(("m.py", SOURCE), &[(file, before, after)]);
        assert_eq!(after("pytest.ini", "[pytest]\n", "[pytest]\naddopts = -k a\n"), [1, 2, 3]);
        assert!(after("pyproject.toml", "[project]\nversion = 1\n", "[project]\nversion = 2\n").is_empty());
        assert_eq!(after("tests/cases.json", "[1, 2]", "[1]"), [1, 2, 3]);
        let law = "[[relation]]\nlaw = 'c(x) == c(-x)'\n";
        assert_eq!(after("covary-relations/m.toml", law, ""), [3]);
        assert!(after("covary-relations/m.toml", law, &law.repeat(2)).is_empty());
    }

    #[test]
    fn rust_tests_and_examples() {
        let before = "/// ```\n/// assert!(b());\n/// ```\nfn z() {}\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn one() {\n    assert!(a());\n  }\n}";
        let after = |old, new| {
            lost(
                ("src/m.rs", "fn a() {}\nfn b() {}\nfn c() {}"),
                &[("src/lib.rs", before, &before.replace(old, new))],
            )
        };
        assert_eq!(after("  #[test]\n", "  #[test]\n  #[ignore]\n"), [1]);
        assert_eq!(after("assert!(b())", "b()"), [2]);
        assert!(after("fn z() {}", "fn z() { 1 }").is_empty());
    }
}
