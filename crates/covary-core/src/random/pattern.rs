//! Regular expressions, used both to test text and to make text that matches.

use std::sync::OnceLock;

use regex_syntax::hir::{Class, Hir, HirKind};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Rng;

/// Made text is cut short here, however much the pattern asks for.
const MAX_BYTES: usize = 20_000;

#[derive(Debug)]
pub struct Pattern {
    text: String,
    tree: Hir,
    matcher: OnceLock<Option<regex_lite::Regex>>,
}

impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::for_generation(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Pattern {
    pub fn new(text: &str) -> Result<Self, String> {
        let pattern = Self::for_generation(text)?;
        regex_lite::Regex::new(text).map_err(|error| error.to_string())?;
        Ok(pattern)
    }

    /// Skips the check that the pattern can also be matched.
    pub fn for_generation(text: &str) -> Result<Self, String> {
        // Classes such as `\d` stay within ASCII, as they do when matching.
        let ascii = regex_syntax::ParserBuilder::new()
            .unicode(false)
            .utf8(false)
            .build()
            .parse(text)
            .ok()
            .filter(|_| text.is_ascii());
        let tree = ascii.map_or_else(|| regex_syntax::parse(text).map_err(|error| error.to_string()), Ok);
        let tree = tree
            .map_err(|why| why.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned())?;
        Ok(Self { text: text.into(), tree, matcher: OnceLock::new() })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the whole of `text` matches.
    pub fn matches(&self, text: &str) -> bool {
        let matcher =
            self.matcher.get_or_init(|| regex_lite::Regex::new(&format!("^(?:{})$", self.text)).ok());
        matcher.as_ref().is_some_and(|matcher| matcher.is_match(text))
    }

    pub fn sample(&self, rng: &mut Rng) -> String {
        let mut out = String::new();
        write(&self.tree, rng, &mut out, &mut MAX_BYTES.clone());
        out
    }
}

fn write(node: &Hir, rng: &mut Rng, out: &mut String, fuel: &mut usize) {
    if *fuel == 0 {
        return;
    }
    *fuel -= 1;
    match node.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => out.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Unicode(class)) => out.extend(member(
            class.ranges().iter().map(|range| (range.start() as u32, range.end() as u32)),
            rng,
        )),
        HirKind::Class(Class::Bytes(class)) => out.extend(member(
            class.ranges().iter().map(|range| (range.start().into(), range.end().into())),
            rng,
        )),
        HirKind::Capture(group) => write(&group.sub, rng, out, fuel),
        HirKind::Concat(parts) => parts.iter().for_each(|part| write(part, rng, out, fuel)),
        HirKind::Alternation(options) => write(&options[rng.below(options.len())], rng, out, fuel),
        HirKind::Repetition(repeat) => {
            let spare =
                repeat.max.map_or(if rng.percent(85) { 2 } else { 8 }, |max| (max - repeat.min).min(40));
            let times = (repeat.min as usize + rng.below(spare as usize + 1)).min(*fuel);
            (0..times).for_each(|_| write(&repeat.sub, rng, out, fuel));
        }
    }
}

/// Prefers lower-case letters and digits, then anything printable.
fn member(ranges: impl Iterator<Item = (u32, u32)> + Clone, rng: &mut Rng) -> Option<char> {
    let within = |low: char, high: char| -> Vec<(u32, u32)> {
        ranges
            .clone()
            .map(|(start, end)| (start.max(low as u32), end.min(high as u32)))
            .filter(|(start, end)| start <= end)
            .collect()
    };
    let plain = if rng.percent(90) { [within('a', 'z'), within('0', '9')].concat() } else { vec![] };
    let options =
        [plain, within(' ', '~'), within('\0', char::MAX)].into_iter().find(|options| !options.is_empty())?;
    let (start, end) = *rng.pick(&options)?;
    char::from_u32(start + rng.below((end - start + 1) as usize) as u32).or(char::from_u32(start))
}
