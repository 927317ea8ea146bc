//! Writing values and calls in the law language.

use std::fmt::Write;

use crate::names::{is_name, last_part};
use crate::value::grid::DTYPE;
use crate::value::{Call, Callee, Grid, Object, Op, SPREAD, SeqKind, Step, Value, Want};

/// A longer result shows only so many of its rows.
const SHOWN_ROWS: usize = 8;

/// Writes values. The closure says how a dotted path is spelled where the text will be read.
pub struct Printer<'a>(pub &'a dyn Fn(&str) -> String);

impl Printer<'_> {
    /// Text that evaluates to the value.
    pub fn expr(&self, value: &Value) -> String {
        data(value, &|object| self.recipe(object))
    }

    /// Text that shows what the value holds. Unlike [`Printer::expr`], it may not evaluate.
    pub fn shown(&self, value: &Value) -> String {
        data(value, &|object| {
            let class = last_part(&object.class);
            match &object.state {
                Some(state) if state.opaque.is_some() => {
                    format!("<{}>", state.opaque.as_deref().unwrap_or(class))
                }
                Some(_) if let Some((grid, rows)) = Grid::named(&object.class).zip(object.items()) => {
                    self.grid(grid, object, rows.members().unwrap_or_default())
                }
                Some(state) if matches!(object.recipe.want, Want::Argument(0, _)) && is_scene(object) => {
                    let changes =
                        state.fields.iter().map(|(path, part)| format!("{path} = {}", self.shown(part)));
                    let changes = changes.collect::<Vec<_>>().join(", ");
                    format!("<{}>", if changes.is_empty() { "no change" } else { &changes })
                }
                Some(state) if state.digest.is_some() || !object.path.is_empty() => {
                    let fields =
                        state.fields.iter().map(|(name, value)| match name.trim_start_matches('_') {
                            place if place.parse::<usize>().is_ok() => self.shown(value),
                            name => format!("{name}={}", self.shown(value)),
                        });
                    // The fields of a named tuple are its items.
                    let is_repeated = |items: &Value| {
                        items.members().is_some_and(|own| {
                            !own.is_empty()
                                && own.len() <= state.fields.len()
                                && own
                                    .iter()
                                    .zip(&state.fields)
                                    .all(|(item, (_, field))| item.content() == field.content())
                        })
                    };
                    let items = state.items.iter().filter(|items| !is_repeated(items));
                    let parts: Vec<_> = items.map(|items| self.shown(items)).chain(fields).collect();
                    format!("{class}({})", parts.join(", "))
                }
                _ => self.recipe(object),
            }
        })
    }

    fn grid(&self, grid: Grid, object: &Object, rows: &[Value]) -> String {
        let first = self.expr(&grid.refilled(object, rows[..rows.len().min(SHOWN_ROWS)].to_vec()));
        if rows.len() > SHOWN_ROWS { format!("<{} rows, the first {first}>", rows.len()) } else { first }
    }

    pub fn call(&self, call: &Call) -> String {
        let call = &*call.as_written();
        let args: Vec<_> = call.args.iter().map(|arg| self.expr(arg)).collect();
        let keywords: Vec<_> =
            call.keywords.iter().map(|(name, value)| (name.to_string(), self.expr(value))).collect();
        let text = spell_call(&call.callee, &args, &keywords, self.0);
        match &call.want {
            Want::Result => text,
            Want::Argument(_, None) => format!("after({text})"),
            Want::Argument(_, Some(name)) | Want::Keyword(name) => format!("after({text}, {})", quote(name)),
        }
    }

    fn recipe(&self, object: &Object) -> String {
        object.path.iter().fold(self.call(&object.recipe), |text, step| match step {
            Step::Index(place) => format!("list({text})[{place}]"),
            Step::Key(key) => Op::Index.spell(&[text, self.expr(key)]),
            Step::Field(name) => format!("{}.{name}", atom(&text)),
        })
    }
}

fn is_scene(object: &Object) -> bool {
    object.path.is_empty() && object.recipe.args.first().is_some_and(crate::value::is_scene)
}

/// Writes a value with every path in full.
pub fn expr(value: &Value) -> String {
    Printer(&str::to_owned).expr(value)
}

/// Writes plain data, leaving objects to the caller.
pub fn data(value: &Value, object: &dyn Fn(&Object) -> String) -> String {
    let join = |items: &[Value]| items.iter().map(|item| data(item, object)).collect::<Vec<_>>().join(", ");
    match value {
        Value::None => "None".into(),
        Value::Bool(flag) => if *flag { "True" } else { "False" }.into(),
        Value::Int(n) => n.to_string(),
        Value::Float(x) if x.is_finite() => float(*x),
        Value::Float(x) => format!("float('{}')", float(*x)),
        Value::Str(text) => quote(text),
        Value::Bytes(bytes) => format!("b'{}'", bytes.escape_ascii()),
        Value::Seq(SeqKind::List, items) => format!("[{}]", join(items)),
        Value::Seq(SeqKind::Tuple, items) => {
            format!("({}{})", join(items), if items.len() == 1 { "," } else { "" })
        }
        Value::Seq(SeqKind::Set, items) if items.is_empty() => "set()".into(),
        Value::Seq(SeqKind::Set, items) => format!("{{{}}}", join(items)),
        Value::Dict(entries) => {
            let entries: Vec<_> =
                entries.iter().map(|(k, v)| format!("{}: {}", data(k, object), data(v, object))).collect();
            format!("{{{}}}", entries.join(", "))
        }
        Value::Object(inner) => object(inner),
    }
}

/// Law text for a call whose arguments are already text.
pub fn spell_call(
    callee: &Callee,
    args: &[String],
    keywords: &[(String, String)],
    name: &dyn Fn(&str) -> String,
) -> String {
    let list = |skip: usize| {
        args.iter().skip(skip).cloned().chain(keywords.iter().map(keyword)).collect::<Vec<_>>().join(", ")
    };
    let first = || args.first().map_or("", String::as_str);
    match callee {
        Callee::Function(path) | Callee::Helper(path) | Callee::Data(path) | Callee::Scene(path) => {
            format!("{}({})", name(path), list(0))
        }
        Callee::Method(method) if **method == *super::CALL && first().ends_with(')') => {
            format!("{}({})", atom(first()), list(1))
        }
        Callee::Method(method) => format!("{}.{method}({})", atom(first()), list(1)),
        Callee::Attribute(field) => format!("{}.{field}", atom(first())),
        Callee::Operator(op) => op.spell(args),
        Callee::Constant(path) => name(path),
        Callee::Put(field) => format!("put({}, {}, {})", first(), quote(field), list(1)),
        Callee::Grid(grid) => spell_grid(*grid, grid.name(), args, keywords),
        Callee::Lambda(text) => text.to_string(),
        Callee::Restore(class) => format!("restored({}, {})", name(class), list(0)),
        Callee::Echo => first().into(),
    }
}

/// `function` is what makes the grid where the text will be read.
pub fn spell_grid(grid: Grid, function: &str, args: &[String], keywords: &[(String, String)]) -> String {
    // A frame's constructor takes one dtype for all its columns.
    let (dtypes, others): (Vec<_>, Vec<_>) = keywords
        .iter()
        .partition(|(name, text)| grid == Grid::Frame && name == DTYPE && text.starts_with('{'));
    let all: Vec<String> = args.iter().cloned().chain(others.into_iter().map(keyword)).collect();
    dtypes
        .iter()
        .fold(format!("{function}({})", all.join(", ")), |text, (_, own)| format!("{text}.astype({own})"))
}

fn keyword((name, value): &(String, String)) -> String {
    if name == SPREAD {
        format!("**{}", atom(value))
    } else if is_name(name) {
        format!("{name}={value}")
    } else {
        format!("**{{{}: {value}}}", quote(name))
    }
}

/// The shortest text that reads back as `x`.
pub fn float(x: f64) -> String {
    let text = format!("{x:?}").to_lowercase();
    match text.split_once('e') {
        Some((digits, power)) => {
            let (sign, power) = power.strip_prefix('-').map_or(('+', power), |rest| ('-', rest));
            format!("{digits}e{sign}{power:0>2}")
        }
        None => text,
    }
}

/// A string literal. Whatever would not show on a terminal, or would act on one, is escaped.
pub fn quote(text: &str) -> String {
    let mark = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let mut out = String::from(mark);
    for letter in text.chars() {
        match letter {
            '\\' | '\n' | '\r' | '\t' => out.extend(letter.escape_default()),
            '\'' | '"' if letter == mark => out.extend(['\\', mark]),
            ' '..='~' => out.push(letter),
            _ if letter.escape_debug().len() == 1 => out.push(letter),
            '\0'..='\u{ff}' => drop(write!(out, "\\x{:02x}", letter as u32)),
            '\u{100}'..='\u{ffff}' => drop(write!(out, "\\u{:04x}", letter as u32)),
            _ => drop(write!(out, "\\U{:08x}", letter as u32)),
        }
    }
    out.push(mark);
    out
}

/// The characters of `text` that stand outside all brackets and quotes, with their places.
fn top_level(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0;
    let mut open_quote = None;
    let mut escaped = false;
    text.char_indices().filter(move |&(_, letter)| {
        match (open_quote, letter) {
            (Some(_), _) if escaped => escaped = false,
            (Some(_), '\\') => escaped = true,
            (Some(mark), _) => open_quote = Some(mark).filter(|mark| *mark != letter),
            (None, '\'' | '"') => open_quote = Some(letter),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth -= 1,
            (None, _) => return depth == 0,
        }
        false
    })
}

/// `text`, in brackets unless it already binds as tightly as a name.
pub fn atom(text: &str) -> String {
    let loose = text.starts_with(['-', '+', '~']) || top_level(text).any(|(_, letter)| letter == ' ');
    if loose { format!("({text})") } else { text.to_owned() }
}

/// A comparison without the brackets that its sides do not need.
pub fn without_outer_brackets(law: &str) -> String {
    let words = |text: &str| -> Vec<(usize, usize)> {
        let spaces: Vec<usize> =
            top_level(text).filter(|(_, letter)| *letter == ' ').map(|(at, _)| at).collect();
        [0].into_iter()
            .chain(spaces.iter().map(|at| at + 1))
            .zip(spaces.iter().copied().chain([text.len()]))
            .collect()
    };
    let is_comparison = |word: &str| ["==", "!=", "<", "<=", ">", ">="].contains(&word);
    let bare = |side: &str| {
        let inner = side
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'))
            .filter(|_| top_level(side).next().is_none() && !side.contains(")(") && !side.contains(")["));
        let binds_loosely = |inner: &str| {
            let loose = |word: &str| {
                is_comparison(word) || word.ends_with(',') || ["and", "or", "not", "in", "if"].contains(&word)
            };
            words(inner).iter().any(|(from, to)| loose(&inner[*from..*to]))
        };
        inner.filter(|inner| !binds_loosely(inner)).unwrap_or(side).to_owned()
    };
    match words(law)
        .into_iter()
        .find(|(from, to)| is_comparison(&law[*from..*to]))
        .filter(|(from, to)| *from > 0 && *to < law.len())
    {
        Some((from, to)) => format!("{} {} {}", bare(&law[..from - 1]), &law[from..to], bare(&law[to + 1..])),
        None => law.to_owned(),
    }
}

/// Replaces the holes in `template`. What is put in is never searched for further holes.
pub fn fill(template: &str, holes: &[(&str, &str)]) -> String {
    let mut out = String::new();
    let mut rest = template;
    while let Some(letter) = rest.chars().next() {
        let (used, text) = match holes.iter().find(|(hole, _)| rest.starts_with(hole)) {
            Some((hole, text)) => (hole.len(), *text),
            None => (letter.len_utf8(), &rest[..letter.len_utf8()]),
        };
        out.push_str(text);
        rest = &rest[used..];
    }
    out
}

/// One word for a POSIX shell.
pub fn shell_word(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || "-_./".contains(letter));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
