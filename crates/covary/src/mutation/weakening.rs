//! Finds the tests and laws that a change may have weakened or removed, and the code that they reached.

use std::collections::{BTreeSet, HashSet};

use covary_core::mutation::{Block, Mentions, Reach, blocks, identifiers};

use crate::relations::FOLDER;

const SETTINGS: [&str; 9] = [
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".pytest.toml",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
    "Cargo.toml",
    "covary.toml",
];
const TEST_FOLDERS: [&str; 5] = ["test", "tests", "testdata", "snapshots", "__snapshots__"];
/// A name or a line with one of these can switch off tests that do not mention it.
const SWITCHES: [&str; 8] = [
    "pytestmark",
    "collect_ignore",
    "def pytest_",
    "autouse",
    "__test__",
    "load_tests",
    "SkipTest",
    "#![cfg",
];
const IMPORTS: [&str; 3] = ["import ", "from ", "use "];

/// A file's text in the earlier revision and now. It is empty where there is no such file.
pub struct Edit {
    pub file: String,
    pub before: String,
    pub after: String,
}

impl Edit {
    pub fn may_matter(file: &str) -> bool {
        is_code(file) || is_test_file(file) || is_law_file(file) || SETTINGS.contains(&base_name(file))
    }
}

/// `texts` are the project's files of code as they are now, by name.
pub fn lost_reach(edits: &[Edit], texts: &[(String, String)]) -> Reach {
    let everything = Reach { is_open: true, ..Reach::default() };
    if edits.iter().any(changes_any_test) {
        return everything;
    }
    let mut mentions = Mentions::default();
    texts.iter().for_each(|(file, text)| mentions.add(file, text));
    let code = || edits.iter().filter(|edit| is_code(&edit.file));
    // The earlier texts get names that no mutant's file has.
    code().for_each(|edit| mentions.add(&format!("\0/{}", edit.file), &edit.before));
    let is_source = |(file, block): &(&str, &Block)| !is_test_code(file, block) && !block.name.is_empty();
    let source: HashSet<&str> = mentions.blocks().filter(is_source).map(|(_, block)| &*block.name).collect();

    let now: Vec<(&str, Block)> =
        code().flat_map(|edit| blocks(&edit.after).into_iter().map(|block| (&*edit.file, block))).collect();
    let mut words: BTreeSet<String> = BTreeSet::new();
    for edit in edits {
        for seeds in lost_words(edit, &now, &mentions) {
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
fn lost_words(edit: &Edit, now: &[(&str, Block)], mentions: &Mentions) -> Vec<BTreeSet<String>> {
    let owned = |words: &mut dyn Iterator<Item = &str>| words.map(str::to_owned).collect::<BTreeSet<_>>();
    if is_law_file(&edit.file) {
        let added = edit.after.strip_prefix(&edit.before);
        let is_kept =
            edit.before.is_empty() || added.is_some_and(|added| added.trim_start().starts_with('['));
        return Vec::from_iter((!is_kept).then(|| owned(&mut identifiers(&edit.before))));
    }
    let mut lost = Vec::new();
    for block in blocks(if is_code(&edit.file) { &edit.before } else { "" }) {
        let checks = checking_lines(&edit.file, &block);
        let is_successor = |(file, other): &&(&str, Block)| {
            // A test may move, as long as it is still found.
            let is_found = *file == edit.file || (is_collected(file) && !block.name.is_empty());
            other.name == block.name && other.within == block.within && is_found
        };
        let mut successors = now.iter().filter(is_successor);
        if checks.is_empty() || successors.any(|(file, other)| keeps(&checks, &checking_lines(file, other))) {
            continue;
        }
        let mut words = owned(&mut checks.iter().flat_map(|line| identifiers(line)));
        if is_test_code(&edit.file, &block) {
            words.extend(users(&edit.file, &block, mentions));
        }
        lost.push(words);
    }
    lost
}

/// The names of the tests that lie in this block of test code, or that use it.
fn users(file: &str, block: &Block, mentions: &Mentions) -> BTreeSet<String> {
    let tests: Vec<_> = mentions.blocks().filter(|(file, block)| is_test_code(file, block)).collect();
    let is_inside = |(other_file, other): &&(&str, &Block)| {
        other_file.trim_start_matches("\0/") == file
            && (block.name.is_empty() || other.within.contains(&block.name))
    };
    let mut names: BTreeSet<String> =
        tests.iter().filter(is_inside).map(|(_, other)| other.name.clone()).collect();
    let mut pending: Vec<String> = block.aliases.iter().chain([&block.name]).cloned().collect();
    while let Some(name) = pending.pop() {
        let uses_it = |other: &Block| other.within.contains(&name) || other.words().any(|word| word == name);
        let users = tests.iter().filter(|(_, other)| !other.name.is_empty() && uses_it(other));
        pending.extend(users.map(|(_, other)| other.name.clone()).filter(|user| names.insert(user.clone())));
    }
    names
}

/// The lines of test code but for its imports, or the examples in the documentation of other code.
fn checking_lines<'a>(file: &str, block: &'a Block) -> Vec<&'a str> {
    let lines = block.lines.iter().map(|(_, line)| line.as_str());
    if is_test_code(file, block) {
        let is_plain = |line: &&str| IMPORTS.iter().any(|start| line.starts_with(start));
        // What is left of a file is imports that go on over lines, documentation and a call of the runner.
        let is_test = |line: &&str| !block.name.is_empty() || line.contains("assert") || line.contains("!(");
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

/// Whether every line is still there, in order, and whatever is new only checks more.
fn keeps(before: &[&str], after: &[&str]) -> bool {
    let mut rest = before.iter().peekable();
    let checks_more = |line: &str| line.starts_with("assert") || line.starts_with("self.assert");
    after.iter().all(|line| rest.next_if_eq(&line).is_some() || checks_more(line)) && rest.next().is_none()
}

/// Whether the edit may change which tests run, or what they expect, with no trace in their own code.
fn changes_any_test(edit: &Edit) -> bool {
    let differ = |pick: fn(&str) -> Vec<&str>| pick(&edit.before) != pick(&edit.after);
    if SETTINGS.contains(&base_name(&edit.file)) {
        differ(test_settings)
    } else if is_code(&edit.file) {
        let may_switch = !edit.before.is_empty() || base_name(&edit.file) == "conftest.py";
        is_test_file(&edit.file) && may_switch && differ(switches)
    } else {
        !is_law_file(&edit.file) && !edit.before.is_empty()
    }
}

fn switches(text: &str) -> Vec<&str> {
    let skips_file = |line: &str| line.starts_with("pytest.") && line.contains("skip");
    text.lines().filter(|line| skips_file(line) || SWITCHES.iter().any(|sign| line.contains(sign))).collect()
}

/// The sections about tests, and the single settings.
fn test_settings(text: &str) -> Vec<&str> {
    let mut is_inside = false;
    let is_wanted = |line: &&str| {
        if line.starts_with('[') {
            is_inside = line.contains("pytest") || line.starts_with("[[test]]");
        }
        !line.is_empty()
            && (is_inside
                || ["test ", "test=", "test_args", "tests ", "doctest", "autotests"]
                    .iter()
                    .any(|key| line.starts_with(key)))
    };
    text.lines().map(str::trim_end).filter(is_wanted).collect()
}

fn base_name(file: &str) -> &str {
    file.rsplit('/').next().unwrap_or(file)
}

fn is_code(file: &str) -> bool {
    file.ends_with(".py") || file.ends_with(".rs")
}

fn is_law_file(file: &str) -> bool {
    file.starts_with(FOLDER) && file.ends_with(".toml")
}

fn is_collected(file: &str) -> bool {
    let name = base_name(file);
    name.starts_with("test") || name.ends_with("_test.py") || name == "conftest.py" || name.ends_with(".rs")
}

fn is_test_file(file: &str) -> bool {
    let name = base_name(file);
    let is_named = name.starts_with("test_") || name.ends_with("_test.py");
    (is_named && is_code(file))
        || ["conftest.py", "test.py", "tests.py", "test.rs", "tests.rs"].contains(&name)
        || file.split('/').any(|folder| TEST_FOLDERS.contains(&folder))
}

fn is_test_code(file: &str, block: &Block) -> bool {
    block.is_marked_test || is_test_file(file)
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
        let reach = lost_reach(&edits, &texts);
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
