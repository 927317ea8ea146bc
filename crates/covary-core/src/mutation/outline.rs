//! Cuts source into its definitions by their indentation, which needs no parser and so works on any revision.

use crate::names::identifiers;

const FUNCTIONS: [&str; 2] = ["def", "fn"];
const CONTAINERS: [&str; 7] = ["class", "impl", "mod", "trait", "struct", "enum", "macro_rules"];
const CONSTANTS: [&str; 2] = ["const", "static"];
const MODIFIERS: [&str; 7] = ["pub", "crate", "super", "async", "unsafe", "extern", "C"];
/// Lines that start so belong to the definition after them.
const PREAMBLES: [&str; 3] = ["@", "#[", "///"];
/// Lines that start so go on with a definition, though they are not indented.
const CONTINUATIONS: [&str; 5] = [")", "]", "}", "{", "where"];
/// Methods that start so are run for their class, without being named.
const IMPLICIT: [&str; 7] = ["__", "setUp", "tearDown", "setup", "teardown", "asyncSetUp", "asyncTearDown"];

const TRIPLE_QUOTE: &str = "\"\"\"";

/// A function, a constant, or what a class or a file has beside those.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// It is empty for the rest of a file.
    pub name: String,
    /// The names of the blocks round it.
    pub within: Vec<String>,
    /// Other names through which it is run: a constructor's class, or the `app` of `@app.route`.
    pub aliases: Vec<String>,
    /// Numbered from 1 and trimmed, without blank ones and comments.
    pub lines: Vec<(u32, String)>,
    /// Whether an attribute marks it, or a block round it, as only for tests.
    pub is_marked_test: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Leaf,
    Container,
    /// Of a trait. Operators and other libraries call its functions.
    Implementation,
}

struct Open {
    block: usize,
    indent: usize,
    kind: Kind,
}

/// The first is the rest of the file.
pub fn blocks(text: &str) -> Vec<Block> {
    let mut blocks = vec![Block::default()];
    let mut open: Vec<Open> = Vec::new();
    let mut preamble: Vec<(u32, String)> = Vec::new();
    let mut preamble_indent = 0;
    for (whole, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
        let line = whole.trim();
        let indent = whole.len() - whole.trim_start().len();
        if line.is_empty() || line.starts_with("# ") || line.starts_with("// ") {
            continue;
        }
        let goes_on = starts_with_any(line, &CONTINUATIONS);
        open.retain(|outer| outer.indent < indent || (outer.indent == indent && goes_on));
        let outer = open.last().map_or(0, |outer| outer.block);
        let outer_kind = open.last().map_or(Kind::Container, |outer| outer.kind);
        if outer_kind == Kind::Leaf {
            blocks[outer].lines.push((number, line.into()));
            continue;
        }
        let is_in_preamble = !preamble.is_empty() && (indent > preamble_indent || goes_on);
        if preamble.is_empty() {
            preamble_indent = indent;
        }
        preamble.push((number, line.into()));
        if is_in_preamble || starts_with_any(line, &PREAMBLES) {
            continue;
        }
        match definition(line, open.is_empty()) {
            Some((name, kind)) => {
                open.push(Open { block: blocks.len(), indent, kind });
                blocks.push(Block::new(name, std::mem::take(&mut preamble), &blocks[outer], outer_kind));
            }
            None => blocks[outer].lines.append(&mut preamble),
        }
    }
    blocks
}

impl Block {
    /// `lines` are its preamble and its first line.
    fn new(name: &str, lines: Vec<(u32, String)>, outer: &Self, outer_kind: Kind) -> Self {
        let texts = || lines.iter().map(|(_, line)| line.as_str());
        let registries =
            texts().filter_map(|line| line.strip_prefix('@')?.split('(').next()?.split_once('.'));
        let mut aliases: Vec<String> =
            registries.map(|(object, _)| object.to_owned()).filter(|object| object != "pytest").collect();
        let is_automatic = texts().any(|line| line.contains("autouse"));
        if outer_kind == Kind::Implementation || is_automatic || starts_with_any(name, &IMPLICIT) {
            aliases.push(outer.name.clone());
        }
        let marks_test = |line: &str| {
            line.starts_with("#[")
                && !line.contains("not(")
                && identifiers(line).any(|word| word.ends_with("test"))
        };
        Self {
            name: name.into(),
            within: outer.within.iter().chain([&outer.name]).filter(|own| !own.is_empty()).cloned().collect(),
            aliases,
            is_marked_test: outer.is_marked_test || texts().any(marks_test),
            lines,
        }
    }

    /// Whether it is run only for its class.
    pub fn is_implicit(&self) -> bool {
        starts_with_any(&self.name, &IMPLICIT)
    }

    /// Its words, apart from those of its docstrings.
    pub fn code_words(&self) -> impl Iterator<Item = &str> {
        let mut is_inside = false;
        let is_code = move |line: &&str| {
            let is_doc = is_inside || line.starts_with(TRIPLE_QUOTE);
            is_inside ^= line.matches(TRIPLE_QUOTE).count() % 2 == 1;
            !is_doc || line.contains('{')
        };
        self.lines.iter().map(|(_, line)| line.as_str()).filter(is_code).flat_map(identifiers)
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().flat_map(|(_, line)| identifiers(line))
    }
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

fn definition(line: &str, is_at_top: bool) -> Option<(&str, Kind)> {
    let mut words = identifiers(line).skip_while(|word| MODIFIERS.contains(word));
    let first = words.next()?;
    let second = words.next();
    if first == "impl" {
        let header = line.split(['{']).next()?.split(" where").next()?;
        let (kind, own) = match header.rsplit_once(" for ") {
            Some((_, own)) => (Kind::Implementation, own),
            None => (Kind::Container, header),
        };
        let is_type = |word: &&str| word.len() > 1 && word.starts_with(char::is_uppercase);
        return Some((identifiers(own).find(is_type).unwrap_or(first), kind));
    }
    match second {
        Some("fn") if first == "const" => Some((words.next()?, Kind::Leaf)),
        Some(name) if FUNCTIONS.contains(&first) || CONSTANTS.contains(&first) => Some((name, Kind::Leaf)),
        Some(name) if CONTAINERS.contains(&first) => Some((name, Kind::Container)),
        _ => {
            let rest = line.strip_prefix(first)?.trim_start();
            let is_assignment = rest.starts_with('=') || (rest.starts_with(':') && rest.contains('='));
            (is_at_top && is_assignment).then_some((first, Kind::Leaf))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(text: &str) -> Vec<String> {
        let describe = |block: &Block| {
            let lines: Vec<u32> = block.lines.iter().map(|(number, _)| *number).collect();
            let mark = if block.is_marked_test { " test" } else { "" };
            format!("{} {:?} {lines:?}{mark}", block.name, block.aliases)
        };
        blocks(text).iter().map(describe).collect()
    }

    #[test]
    fn python() {
        let text = "import x\nRATES = {\n  1: f,\n}\n@app.get(\n  '/')\ndef home(\n  a,\n):\n  def inner(): pass\n\
                    class A:\n  n = 1\n  def __init__(self): pass\n\n  # so\n  def m(self): pass\nmain()";
        let expected = [
            " [] [1, 17]",
            "RATES [] [2, 3, 4]",
            r#"home ["app"] [5, 6, 7, 8, 9, 10]"#,
            "A [] [11, 12]",
            r#"__init__ ["A"] [13]"#,
            "m [] [16]",
        ];
        assert_eq!(summary(text), expected);
    }

    #[test]
    fn rust() {
        let text = "/// Adds.\npub(crate) const fn add() {\n}\nimpl<T> Display for Pair<T> {\n  fn fmt() {}\n}\n\
                    #[cfg(test)]\nmod tests {\n  fn helper() {}\n}";
        let expected = [
            " [] []",
            "add [] [1, 2, 3]",
            "Pair [] [4, 6]",
            r#"fmt ["Pair"] [5]"#,
            "tests [] [7, 8, 10] test",
            "helper [] [9] test",
        ];
        assert_eq!(summary(text), expected);
    }
}
