//! Finds what has changed in the text, and which targets may reach it, going by the names in their source.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::pairing::Pairing;
use crate::catalog::{Catalog, Literals, Target, TargetId};
use crate::law::parse_value;
use crate::names::{identifiers, last_part};
use crate::value::Value;

/// Of the changed lines of one table, so many give their constants as inputs.
const MOST_LINES_READ: usize = 100;

type Names = BTreeSet<String>;

/// A line that is neither blank, a comment nor documentation, with its number.
type Line<'a> = (u32, &'a str);

pub struct Version<'a> {
    pub catalog: &'a Catalog,
    /// The lines of each source file.
    texts: BTreeMap<&'a str, Vec<&'a str>>,
    comment: &'a str,
}

/// One stretch of changed lines.
#[derive(Default)]
pub struct Change {
    pub file: String,
    /// The target of the new version that it lies in, if it lies in any.
    pub target: Option<TargetId>,
    /// In the new version. Where lines were only taken out, the one after them.
    pub lines: Vec<u32>,
    /// What it defines or alters, for one outside of the targets.
    names: Names,
    /// Those on its lines, in both versions.
    pub literals: Literals,
}

pub struct Changes {
    pub all: Vec<Change>,
    /// By the targets that use it, those of the new version and the statements between them.
    users: HashMap<String, BTreeSet<User>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum User {
    Target(TargetId),
    /// A statement outside of the targets that defines this name.
    Name(String),
}

fn is_written(target: &Target) -> bool {
    !target.file.is_empty() && !target.implicit
}

impl<'a> Version<'a> {
    /// `comment` is how a line of comment starts.
    pub fn new(catalog: &'a Catalog, texts: &'a BTreeMap<String, String>, comment: &'a str) -> Self {
        let texts = texts.iter().map(|(file, text)| (file.as_str(), text.lines().collect())).collect();
        Self { catalog, texts, comment }
    }

    /// With the decorators or attributes above it.
    fn span(&self, target: &Target) -> std::ops::RangeInclusive<u32> {
        let lines = self.texts.get(&*target.file).map_or(&[][..], Vec::as_slice);
        let above = lines.iter().take(target.line.saturating_sub(1) as usize).rev();
        let is_attached =
            |line: &&&str| ["@", "#[", "["].iter().any(|sign| line.trim_start().starts_with(sign));
        target.line - above.take_while(is_attached).count() as u32..=target.end_line
    }

    fn lines(&self, file: &str, numbers: impl Iterator<Item = u32>, docs: &[&str]) -> Vec<Line<'a>> {
        let documented = BTreeSet::from_iter(docs.iter().flat_map(|doc| doc.lines()).map(str::trim));
        let says_something = |line: &str| {
            let bare = line.trim().trim_start_matches("r\"").trim_matches(['"', '\'']).trim();
            !line.trim().is_empty()
                && !line.trim_start().starts_with(self.comment)
                && !documented.contains(bare)
        };
        let texts = self.texts.get(file).map_or(&[][..], Vec::as_slice);
        let lines = numbers
            .filter_map(|number| Some((number, texts.get((number as usize).checked_sub(1)?)?.trim_end())));
        lines.filter(|(_, line)| says_something(line)).collect()
    }

    fn body(&self, target: &Target) -> Vec<Line<'a>> {
        self.lines(&target.file, self.span(target), &[&target.doc])
    }

    /// By file, the lines that lie in no target.
    fn outside(&self) -> BTreeMap<&'a str, Vec<Line<'a>>> {
        let mut inside = HashMap::<&str, BTreeSet<u32>>::new();
        for target in self.catalog.targets.iter().filter(|own| is_written(own)) {
            inside.entry(&target.file).or_default().extend(self.span(target));
        }
        let mut docs = HashMap::<&str, Vec<&str>>::new();
        for module in self.catalog.modules.values() {
            docs.entry(&module.file).or_default().push(&module.doc);
        }
        for class in self.catalog.classes.values() {
            let file = self.catalog.modules.get(&class.module).map_or("", |own| &own.file);
            docs.entry(file).or_default().push(&class.doc);
        }
        let of = |(file, lines): (&&'a str, &Vec<&str>)| {
            let is_outside = |number: &u32| inside.get(file).is_none_or(|own| !own.contains(number));
            (
                *file,
                self.lines(
                    file,
                    (1..=lines.len() as u32).filter(is_outside),
                    docs.get(file).map_or(&[], Vec::as_slice),
                ),
            )
        };
        self.texts.iter().map(of).collect()
    }
}

/// The places of the old lines and of the new in each stretch that differs.
fn stretches(old: &[Line], new: &[Line]) -> Vec<[std::ops::Range<usize>; 2]> {
    let texts = [old, new].map(|lines| Vec::from_iter(lines.iter().map(|(_, text)| *text)));
    let edits = capture_diff_slices(Algorithm::Myers, &texts[0], &texts[1]);
    edits
        .iter()
        .filter(|own| own.tag() != DiffTag::Equal)
        .map(|own| [own.old_range(), own.new_range()])
        .collect()
}

/// Lines that lie in no target, as statements: one ends where its brackets are closed, or with the line before a target.
fn statements<'l, 'a>(lines: &'l [Line<'a>]) -> Vec<&'l [Line<'a>]> {
    let mut all = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (place, (_, text)) in lines.iter().enumerate() {
        // The braces of a class or a module hold statements of their own.
        let is_header = depth == 0 && text.ends_with('{') && !text.contains('=');
        let count = |signs: [char; 3]| text.matches(signs).count() as isize;
        depth = if is_header { 0 } else { (depth + count(['(', '[', '{']) - count([')', ']', '}'])).max(0) };
        let margin = |line: &str| line.len() - line.trim_start().len();
        // Brackets inside texts may never close, so a new assignment at the same margin ends it too.
        let is_followed = lines.get(place + 1).is_none_or(|(_, next)| {
            margin(next) <= margin(lines[start].1)
                && next.trim_start().starts_with(char::is_alphabetic)
                && next.contains(" = ")
        });
        if (depth == 0 && !text.ends_with(['\\', '='])) || is_followed {
            all.push(&lines[start..=place]);
            (start, depth) = (place + 1, 0);
        }
    }
    all
}

/// What stands before its `=`, unless that is a keyword argument's.
fn assigned<'a>(statement: &[Line<'a>]) -> Option<Vec<&'a str>> {
    let (before, _) = statement[0].1.split_once('=')?;
    if before.matches('(').count() > before.matches(')').count() {
        return None;
    }
    let declared =
        before.split([':', '[']).next().filter(|own| own.contains(char::is_alphabetic)).unwrap_or(before);
    let words = Vec::from_iter(identifiers(declared));
    Some(if declared.contains([',', '.']) { words } else { Vec::from_iter(words.last().copied()) })
}

/// What it assigns to, or else all its words: it is an import, a declaration, or a call that fills some table.
fn defined<'a>(statement: &[Line<'a>]) -> Vec<&'a str> {
    assigned(statement).unwrap_or_else(|| statement.iter().flat_map(|(_, text)| identifiers(text)).collect())
}

/// The names whose values rest on what the statement mentions: those that it assigns to, or a table whose method it calls.
fn fed<'a>(statement: &[Line<'a>]) -> Vec<&'a str> {
    let table = || {
        let (table, _method) = statement[0].1.split_once('(')?.0.trim().rsplit_once('.')?;
        identifiers(table).last().filter(|_| !table.contains(' '))
    };
    assigned(statement).unwrap_or_else(|| Vec::from_iter(table()))
}

fn literals_on<'a>(lines: impl Iterator<Item = &'a Line<'a>>, catalog: &Catalog) -> Literals {
    static LITERAL: std::sync::LazyLock<regex_lite::Regex> = std::sync::LazyLock::new(|| {
        regex_lite::Regex::new(r#"'[^']*'|"[^"]*"|\b\d[\d_]*(?:\.\d+)?(?:e-?\d+)?"#)
            .expect("the pattern is fixed and valid")
    });
    let found = lines.flat_map(|(_, text)| LITERAL.find_iter(text)).take(200);
    let values = found.filter_map(|own| parse_value(own.as_str(), "", catalog).ok());
    // Code often changes the case of its input before it looks that up.
    Literals::default().after(
        values.flat_map(|own| {
            own.as_str().map(|text| Value::str(text.to_lowercase())).into_iter().chain([own])
        }),
    )
}

impl Changes {
    /// `data` holds the names of the other files that differ, which code may read.
    pub fn between(old: &Version, new: &Version, pairing: &Pairing, data: &[String]) -> Self {
        let mut changes = Self { all: vec![], users: HashMap::new() };
        let reads_data = |(_, text): &&Line| data.iter().any(|name| text.contains(name.as_str()));
        let outside = new.outside();
        for (id, target) in new.catalog.targets.iter().enumerate().filter(|(_, own)| is_written(own)) {
            let now = new.body(target);
            let before =
                pairing.old_of.get(&id).map(|own| old.body(&old.catalog.targets[*own])).unwrap_or_default();
            let call = format!("{}(", target.name());
            let loading = outside.get(&*target.file).into_iter().flatten();
            let calls = Vec::from_iter(loading.filter(|(_, text)| !target.public && text.starts_with(&call)));
            let inside = |lines, literals: Literals| {
                let file = target.file.clone();
                if calls.is_empty() {
                    return Change { file, target: Some(id), lines, literals, ..Change::default() };
                }
                // It runs as its file loads, and what it changes are the tables that it fills.
                let mentioned = target.mentions.iter().flat_map(|name| identifiers(name));
                let names =
                    mentioned.filter(|name| is_projects(name, new.catalog)).map(str::to_owned).collect();
                let literals = literals_on(calls.iter().copied(), new.catalog).and(&literals);
                Change { file, target: None, lines, names, literals }
            };
            for [gone, come] in stretches(&before, &now) {
                let literals = literals_on(before[gone].iter().chain(&now[come.clone()]), new.catalog);
                let come = if come.is_empty() {
                    come.start.min(now.len().saturating_sub(1))..now.len().min(come.start + 1)
                } else {
                    come
                };
                changes.all.push(inside(now[come].iter().map(|(number, _)| *number).collect(), literals));
            }
            changes.all.extend(
                now.iter().filter(reads_data).map(|(number, _)| inside(vec![*number], Literals::default())),
            );
            changes.note_user(User::Target(id), now.iter());
        }
        let mut earlier = old.outside();
        for (file, now) in outside {
            changes.add_outside(file, &earlier.remove(file).unwrap_or_default(), &now, new.catalog, data);
            for statement in statements(&now) {
                for name in fed(statement) {
                    changes.note_user(User::Name(name.into()), statement.iter());
                }
            }
        }
        // What called a target that is gone now calls something else.
        let kept = BTreeSet::from_iter(pairing.old_of.values().copied());
        let gone =
            old.catalog.targets.iter().enumerate().filter(|(id, own)| is_written(own) && !kept.contains(id));
        changes
            .all
            .extend(gone.map(|(_, own)| Change { names: [own.name().into()].into(), ..Change::default() }));
        changes
    }

    fn note_user<'a>(&mut self, user: User, lines: impl Iterator<Item = &'a Line<'a>>) {
        for name in BTreeSet::from_iter(lines.flat_map(|(_, text)| identifiers(text))) {
            self.users.entry(name.into()).or_default().insert(user.clone());
        }
    }

    fn add_outside(&mut self, file: &str, before: &[Line], now: &[Line], catalog: &Catalog, data: &[String]) {
        let reading = now
            .iter()
            .enumerate()
            .filter(|(_, (_, text))| data.iter().any(|name| text.contains(name.as_str())));
        let mut altered = [before, now].map(|lines| Altered::new(lines, file, catalog));
        // A table may differ in thousands of places, and they all concern the same targets.
        let mut places = BTreeMap::new();
        for [gone, come] in
            stretches(before, now).into_iter().chain(reading.map(|(place, _)| [0..0, place..place + 1]))
        {
            let names = &altered[0].names(gone.clone()) | &altered[1].names(come.clone());
            let place = *places.entry(names.clone()).or_insert(self.all.len());
            if place == self.all.len() {
                self.all.push(Change { file: file.into(), names, ..Change::default() });
            }
            let change = &mut self.all[place];
            if change.lines.len() < MOST_LINES_READ {
                let literals = literals_on(before[gone].iter().chain(&now[come.clone()]), catalog);
                change.literals = std::mem::take(&mut change.literals).and(&literals);
            }
            change.lines.extend(now[come].iter().map(|(number, _)| *number));
        }
    }

    /// The targets that may reach a change, each with the number of steps between them.
    pub fn reaching(&self, change: &Change, catalog: &Catalog) -> BTreeMap<TargetId, usize> {
        let mut found = BTreeMap::new();
        let mut seen = BTreeSet::new();
        let mut front = Vec::from_iter(
            change.target.map(User::Target).into_iter().chain(change.names.iter().cloned().map(User::Name)),
        );
        // What stands in a class's body, or its bases, bears on its members.
        let is_member = |own: &Target| {
            own.file == change.file
                && own.class.as_ref().is_some_and(|class| change.names.contains(last_part(class)))
        };
        front.extend(
            (0..catalog.targets.len()).filter(|id| is_member(&catalog.targets[*id])).map(User::Target),
        );
        for distance in 0.. {
            front.retain(|own| seen.insert(own.clone()));
            if front.is_empty() {
                break;
            }
            let mut next = BTreeSet::new();
            for user in front {
                let name = match &user {
                    User::Name(name) => name.as_str(),
                    User::Target(id) => {
                        found.insert(*id, distance);
                        let own = &catalog.targets[*id];
                        // An operator is used without its name, and a visitor's method by a name that is put together.
                        let is_unnamed = own.name().starts_with("__")
                            || self.users.get(own.name()).is_none_or(|all| all.len() <= 1);
                        own.class.as_deref().filter(|_| is_unnamed).map_or(own.name(), last_part)
                    }
                };
                next.extend(
                    self.users.get(name).into_iter().flatten().filter(|own| !seen.contains(own)).cloned(),
                );
                if let User::Target(id) = user
                    && let Some(class) = &catalog.targets[id].class
                    && name == last_part(class)
                {
                    next.extend(catalog.members(class).into_iter().map(User::Target));
                }
            }
            front = Vec::from_iter(next);
        }
        found
    }
}

/// What each statement outside of the targets defines or alters, worked out when it is first asked for.
struct Altered<'a> {
    /// Each with the place of its first line.
    statements: Vec<(usize, &'a [Line<'a>], Option<Names>)>,
    file: &'a str,
    catalog: &'a Catalog,
}

impl<'a> Altered<'a> {
    fn new(lines: &'a [Line<'a>], file: &'a str, catalog: &'a Catalog) -> Self {
        let placed = statements(lines)
            .into_iter()
            .scan(0, |next, own| Some((std::mem::replace(next, *next + own.len()), own, None)));
        Self { statements: placed.collect(), file, catalog }
    }

    /// Of the statements that have a line at these places.
    fn names(&mut self, places: std::ops::Range<usize>) -> Names {
        let (file, catalog) = (self.file, self.catalog);
        let of = |statement: &[Line]| {
            let own = BTreeSet::from_iter(defined(statement));
            // A call at the top of a file changes the constants that its function touches.
            let is_call = !statement[0].1.contains("import ") && statement[0].1.contains('(');
            let called = catalog
                .targets
                .iter()
                .filter(|target| is_call && target.file == file && own.contains(target.name()));
            let touched = called.flat_map(|target| &target.mentions).flat_map(|name| identifiers(name));
            touched
                .chain(own.iter().copied())
                .filter(|name| is_projects(name, catalog))
                .map(str::to_owned)
                .collect()
        };
        let first = self.statements.partition_point(|(start, own, _)| start + own.len() <= places.start);
        let touched = self.statements[first..]
            .iter_mut()
            .take_while(|(start, ..)| !places.is_empty() && *start < places.end);
        touched.flat_map(|(_, own, names)| names.get_or_insert_with(|| of(own)).clone()).collect()
    }
}

/// As opposed to a keyword, a type, or a function of the language.
fn is_projects(name: &str, catalog: &Catalog) -> bool {
    let has_field = |own: &String| identifiers(own).any(|word| word == name) && name.chars().count() > 1;
    name.starts_with(char::is_uppercase)
        || catalog.modules.values().any(|own| own.constants.contains(name) || own.imports.contains_key(name))
        || catalog.targets.iter().any(|own| is_written(own) && own.name() == name)
        || catalog.classes.values().any(|own| {
            own.fields.iter().any(|field| field == name) || own.declared_fields.iter().any(has_field)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_feeds_its_own_name_and_none_of_its_words() {
        let table = [
            ("pub const WIDTHS: &[(char, Kind)] = &[\n    ('a', Narrow),\n];", vec!["WIDTHS"]),
            ("pub(crate) static LIMIT: usize = BASE * 2;", vec!["LIMIT"]),
            ("(LOW, HIGH) = bounds(BASE)", vec!["LOW", "HIGH"]),
            ("UNITS.update(\n    mile=MILE,\n)", vec!["UNITS"]),
            ("UNITS.update(mile=MILE, yard=YARD)", vec!["UNITS"]),
            ("register(name=NAME)", vec![]),
            ("from units.imperial import (\n    MILE,\n)", vec![]),
        ];
        for (text, expected) in table {
            let lines = Vec::from_iter((1..).zip(text.lines()));
            assert_eq!(Vec::from_iter(statements(&lines).into_iter().flat_map(fed)), expected, "{text}");
        }
    }
}
