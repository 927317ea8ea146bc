//! Which code a test may reach, going by the names that it mentions. It is for tests that cannot be run.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::outline::{Block, blocks};

/// Code that has one of these may run code that it does not name.
const INDIRECT: [&str; 9] = [
    "subprocess.",
    "runpy.",
    "import_module(",
    "globals()",
    " eval(",
    " exec(",
    "call_command(",
    "CARGO_BIN_EXE",
    "cargo_bin",
];

/// Definitions of one name are not told apart.
#[derive(Default)]
pub struct Mentions {
    /// With their files.
    blocks: Vec<(String, Block)>,
    by_name: HashMap<String, Vec<usize>>,
    /// What each name was imported from, where that is another.
    originals: HashMap<String, Vec<String>>,
}

#[derive(Default)]
pub struct Reach {
    pub names: HashSet<String>,
    /// By file.
    pub lines: HashMap<String, BTreeSet<u32>>,
    /// Whether it may reach any other code as well.
    pub is_open: bool,
}

impl Mentions {
    pub fn add(&mut self, file: &str, text: &str) {
        for block in blocks(text) {
            let words: Vec<&str> = block.words().collect();
            for renaming in words.windows(3).filter(|words| block.name.is_empty() && words[1] == "as") {
                self.originals.entry(renaming[2].into()).or_default().push(renaming[0].into());
            }
            for name in block.aliases.iter().chain([&block.name]).filter(|name| !name.is_empty()) {
                self.by_name.entry(name.clone()).or_default().push(self.blocks.len());
            }
            self.blocks.push((file.into(), block));
        }
    }

    pub fn blocks(&self) -> impl Iterator<Item = (&str, &Block)> {
        self.blocks.iter().map(|(file, block)| (file.as_str(), block))
    }

    /// The file and the name of each definition that may run one with these names.
    pub fn leading_to<'a>(&'a self, names: impl IntoIterator<Item = &'a str>) -> HashSet<(&'a str, &'a str)> {
        let mut users: HashMap<&str, Vec<(&str, &str)>> = HashMap::new();
        for (file, block) in self.blocks().filter(|(_, block)| !block.name.is_empty()) {
            let own = block.aliases.iter().chain(Some(&block.name).filter(|_| !block.is_implicit()));
            for word in
                block.code_words().collect::<HashSet<_>>().into_iter().filter(|word| *word != block.name)
            {
                users.entry(word).or_default().extend(own.clone().map(|name| (file, name.as_str())));
            }
        }
        for (name, originals) in &self.originals {
            originals.iter().for_each(|original| users.entry(original).or_default().push(("", name)));
        }
        let mut found = HashSet::new();
        let mut pending = Vec::from_iter(names);
        while let Some(name) = pending.pop() {
            for user in users.remove(name).into_iter().flatten() {
                found.insert(user);
                pending.push(user.1);
            }
        }
        found
    }

    /// What code with these words may run.
    pub fn reach<'a>(&'a self, words: impl IntoIterator<Item = &'a str>) -> Reach {
        let mut reach = Reach::default();
        let mut pending = Vec::from_iter(words);
        while let Some(word) = pending.pop() {
            if !reach.names.insert(word.into()) {
                continue;
            }
            pending.extend(self.originals.get(word).into_iter().flatten().map(String::as_str));
            for (file, block) in
                self.by_name.get(word).into_iter().flatten().map(|place| &self.blocks[*place])
            {
                reach
                    .lines
                    .entry(file.clone())
                    .or_default()
                    .extend(block.lines.iter().map(|(number, _)| number));
                reach.is_open |= block.lines.iter().any(|(_, line)| is_indirect(line));
                pending.extend(block.words());
            }
        }
        reach
    }
}

impl Reach {
    pub fn covers(&self, file: &str, line: u32) -> bool {
        self.is_open || self.lines.get(file).is_some_and(|lines| lines.contains(&line))
    }
}

fn is_indirect(line: &str) -> bool {
    let computes_name = |(_, rest): (&str, &str)| {
        let name = rest.split_once(',').map_or("", |(_, name)| name.trim_start());
        !name.starts_with(['"', '\'']) || name.contains(['+', '%'])
    };
    INDIRECT.iter().any(|sign| line.contains(sign)) || line.split_once("getattr(").is_some_and(computes_name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decorated_function_is_still_run_by_its_name() {
        let mut mentions = Mentions::default();
        mentions.add("t.py", "@functools.cache\ndef a(): b()\n@mock.patch('x')\ndef test_a(): a()");
        assert!(mentions.leading_to(["b"]).contains(&("t.py", "test_a")));
    }

    #[test]
    fn a_docstring_leads_nowhere() {
        let mut mentions = Mentions::default();
        mentions
            .add("m.py", "def a():\n  \"\"\"The\n  first.\n  \"\"\"\ndef b():\n  \"\"\"So.\"\"\"\n  first()");
        assert_eq!(mentions.leading_to(["first"]), [("m.py", "b")].into());
    }

    #[test]
    fn names_are_followed_through_calls_tables_constructors_and_imports() {
        let mut mentions = Mentions::default();
        let source = "def a(): return TABLE\nTABLE = [b]\ndef b(): pass\nclass C:\n  def __len__(s): pass\n  def m(s): pass\n\
                      def d(x): return getattr(x, 'do_' + x.kind)";
        mentions.add("m.py", source);
        mentions.add("t.py", "from m import a as first, d\ndef test_one(): first(C())\ndef test_two(): d(1)");
        let reach = mentions.reach(["test_one"]);
        assert_eq!(Vec::from_iter((1..=7).filter(|line| reach.covers("m.py", *line))), [1, 2, 3, 4, 5]);
        assert!(mentions.reach(["test_two"]).covers("m.py", 6));
        let tests =
            |name| ["test_one", "test_two"].map(|test| mentions.leading_to([name]).contains(&("t.py", test)));
        assert_eq!(
            [tests("b"), tests("C"), tests("d"), tests("m")],
            [[true, false], [true, false], [false, true], [false, false]]
        );
    }
}
