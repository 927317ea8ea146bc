//! Keeps recorded text that may be a secret from becoming an input, which would be varied past recognition.

use std::collections::{BTreeMap, BTreeSet};

use aho_corasick::AhoCorasick;
use covary_core::catalog::{Input, TargetId};
use covary_core::names::last_part;
use covary_core::value::{Call, Callee, Object, Value};
use covary_guard::secrets;
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, walk_expr};
use ruff_python_ast::{BytesLiteral, Expr, StringLiteral};

use crate::files::{Files, MAX_SOURCE_BYTES};

const MAX_DEPTH: usize = 150;

/// Replaces each recorded text that does not stand in the project's own files with a harmless one of its type.
pub fn drop_secrets(recorded: &mut BTreeMap<TargetId, Vec<Input>>, files: &Files) {
    let mut texts: BTreeSet<Vec<u8>> = BTreeSet::new();
    let arguments = recorded.values().flatten().flatten().flatten();
    arguments.for_each(|value| walk_texts(value, &mut |text| _ = texts.insert(text.to_vec())));
    texts.remove(&b""[..]);
    let texts: Vec<Vec<u8>> = texts.into_iter().collect();
    let mut found = vec![false; texts.len()];
    if let Some(searcher) = AhoCorasick::new(&texts).ok().filter(|_| !texts.is_empty()) {
        let mut search = |haystack: &[u8]| {
            searcher.find_overlapping_iter(haystack).for_each(|hit| found[hit.pattern()] = true)
        };
        for path in files.all().filter(|path| {
            files.folder.join(path).metadata().is_ok_and(|about| about.len() <= MAX_SOURCE_BYTES)
        }) {
            search(&std::fs::read(files.folder.join(path)).unwrap_or_default());
            // Escapes make a literal's value differ from how it is written.
            let source = if path.ends_with(".py") {
                files.read(path).ok().filter(|text| text.contains('\\') || !text.is_ascii())
            } else {
                None
            };
            if let Some(parsed) = source.and_then(|text| ruff_python_parser::parse_module(&text).ok()) {
                Literals { each: &mut search, depth: 0 }.visit_body(&parsed.syntax().body);
            }
        }
    }
    let is_secret =
        |(text, found): &(&Vec<u8>, bool)| !found || secrets::are_in(&String::from_utf8_lossy(text));
    let secret: BTreeSet<&[u8]> =
        texts.iter().zip(found).filter(is_secret).map(|(text, _)| &text[..]).collect();
    for argument in recorded.values_mut().flatten().flatten() {
        let mut tainted = false;
        argument.iter().for_each(|value| walk_texts(value, &mut |text| tainted |= secret.contains(text)));
        if tainted {
            *argument = argument.take().and_then(|value| blanked(&value, &secret));
        }
        // A number can be one too.
        argument.take_if(|value| secrets::are_in(&covary_core::value::print::expr(value)));
    }
}

/// For a user who has asked for recorded text to be kept.
pub fn allow_texts(recorded: &BTreeMap<TargetId, Vec<Input>>) {
    for value in recorded.values().flatten().flatten().flatten() {
        walk_texts(value, &mut |text| secrets::allow(&String::from_utf8_lossy(text)));
    }
}

/// Whether an argument of an object's recipe is a library's own spelling of a number, a moment, a zone or a dtype.
fn is_machinery(object: &Object, place: usize) -> bool {
    let recipe = &object.recipe;
    let keyword = place.checked_sub(recipe.args.len()).map(|at| &*recipe.keywords[at].0);
    let is_of_library = matches!(recipe.callee, Callee::Grid(_)) || object.class.starts_with("pandas.");
    let spells = ["Decimal", "ZoneInfo", "Timestamp", "Timedelta", "Period", "datetime64"]
        .contains(&last_part(&object.class));
    spells
        || (is_of_library && keyword.is_some_and(|name| ["dtype", "freq", "unit", "closed"].contains(&name)))
}

/// Visits every text in a value that may have come from outside the project.
fn walk_texts(value: &Value, visit: &mut dyn FnMut(&[u8])) {
    match value {
        Value::Str(text) => visit(text.as_bytes()),
        Value::Bytes(bytes) => visit(bytes),
        Value::Seq(_, items) => items.iter().for_each(|item| walk_texts(item, visit)),
        Value::Dict(entries) => {
            entries.iter().flat_map(|(key, value)| [key, value]).for_each(|part| walk_texts(part, visit))
        }
        Value::Object(object) => {
            let own = object.recipe.values().enumerate().filter(|(place, _)| !is_machinery(object, *place));
            own.for_each(|(_, part)| match (&object.recipe.callee, part) {
                (Callee::Restore(_), Value::Dict(fields)) => {
                    fields.iter().for_each(|(_, field)| walk_texts(field, visit))
                }
                _ => walk_texts(part, visit),
            })
        }
        _ => {}
    }
}

/// A stand-in that still shows the parameter's type.
fn blanked(value: &Value, secret: &BTreeSet<&[u8]>) -> Option<Value> {
    let each = |value: &Value| blanked(value, secret);
    Some(match value {
        Value::Str(text) if secret.contains(text.as_bytes()) => Value::str("text"),
        Value::Bytes(bytes) if secret.contains(&bytes[..]) => Value::Bytes(b"text"[..].into()),
        Value::Seq(kind, items) => Value::seq(*kind, items.iter().map(each).collect::<Option<Vec<_>>>()?),
        Value::Dict(entries) => Value::dict(
            entries.iter().map(|(key, value)| each(key).zip(each(value))).collect::<Option<Vec<_>>>()?,
        ),
        Value::Object(object) if &*object.class == "uuid.UUID" => {
            Value::object(object.class.clone(), object.recipe.replacing(0, Value::str("1".repeat(32))))
        }
        Value::Object(object) => {
            let mut recipe = Call::clone(&object.recipe);
            for (place, part) in
                object.recipe.values().enumerate().filter(|(place, _)| !is_machinery(object, *place))
            {
                recipe = recipe.replacing(place, each(part)?);
            }
            Value::object(object.class.clone(), recipe)
        }
        _ => value.clone(),
    })
}

struct Literals<'a> {
    each: &'a mut dyn FnMut(&[u8]),
    depth: usize,
}

impl<'a> SourceOrderVisitor<'a> for Literals<'_> {
    fn visit_expr(&mut self, node: &'a Expr) {
        if self.depth < MAX_DEPTH {
            self.depth += 1;
            walk_expr(self, node);
            self.depth -= 1;
        }
    }

    fn visit_string_literal(&mut self, literal: &'a StringLiteral) {
        (self.each)(literal.as_bytes());
    }

    fn visit_bytes_literal(&mut self, literal: &'a BytesLiteral) {
        (self.each)(literal.as_slice());
    }
}
