//! Calls and values as the protocol writes them. `docs/architecture.md` describes the format.

#[cfg(test)]
mod fuzz;

use std::fmt::Write;
use std::sync::Arc;

use covary_core::runner::Trace;
use covary_core::value::{
    Call, Callee, Grid, Object, Outcome, Raised, SeqKind, Snapshot, Step, Text, Value, Want,
};
use num_bigint::BigInt;
use serde_json::{Map, Value as Json};

pub fn write_list<T>(
    out: &mut String,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut String, T),
) {
    out.push('[');
    for (place, item) in items.into_iter().enumerate() {
        if place > 0 {
            out.push(',');
        }
        write(out, item);
    }
    out.push(']');
}

fn write_text(out: &mut String, text: &str) {
    if text.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
        out.extend(["\"", text, "\""]);
    } else {
        out.push_str(&Json::from(text).to_string());
    }
}

pub fn write_call(out: &mut String, call: &Call) {
    let (kind, name) = match &call.callee {
        Callee::Function(path) | Callee::Helper(path) | Callee::Data(path) | Callee::Scene(path) => {
            ("f", &**path)
        }
        Callee::Method(name) => ("m", &**name),
        Callee::Attribute(name) => ("a", &**name),
        Callee::Operator(op) => ("o", op.name()),
        Callee::Constant(path) => ("c", &**path),
        Callee::Put(name) => ("p", &**name),
        Callee::Grid(grid) => ("n", grid.name()),
        Callee::Lambda(text) => ("l", &**text),
        Callee::Restore(class) => ("r", &**class),
        Callee::Echo => ("e", ""),
    };
    out.extend(["[\"", kind, "\","]);
    write_text(out, name);
    out.push(',');
    write_list(out, &call.args, write_value);
    if !call.keywords.is_empty() || call.want != Want::Result {
        out.push(',');
        write_list(out, &call.keywords, |out, (name, value)| {
            write_list(out, [&Value::Str(name.clone()), value], write_value)
        });
        out.push(',');
        match &call.want {
            Want::Result => out.push_str("null"),
            Want::Argument(place, _) => out.push_str(&place.to_string()),
            Want::Keyword(name) => write_text(out, name),
        }
    }
    out.push(']');
}

/// For a request that only one language's worker knows.
pub fn encode_call(call: &Call) -> Json {
    let mut text = String::new();
    write_call(&mut text, call);
    serde_json::from_str(&text).unwrap_or_default()
}

fn write_value(out: &mut String, value: &Value) {
    let tagged = |out: &mut String, tag: &str, body: &dyn Fn(&mut String)| {
        out.extend(["{\"", tag, "\":"]);
        body(out);
        out.push('}');
    };
    match value {
        Value::None => out.push_str("null"),
        Value::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Value::Int(n) => match value.as_i64() {
            Some(small) => write!(out, "{small}").unwrap_or_default(),
            None => tagged(out, "i", &|out| write_text(out, &n.to_str_radix(16))),
        },
        Value::Float(x) if x.is_finite() => write!(out, "{x:?}").unwrap_or_default(),
        Value::Float(x) => tagged(out, "f", &|out| write_text(out, &x.to_string())),
        Value::Str(text) => write_text(out, text),
        Value::Bytes(bytes) => tagged(out, "b", &|out| {
            write_text(out, &bytes.iter().map(|byte| char::from(*byte)).collect::<String>())
        }),
        Value::Seq(SeqKind::List, items) => write_list(out, items.iter(), write_value),
        Value::Seq(kind, items) => tagged(out, if *kind == SeqKind::Set { "s" } else { "t" }, &|out| {
            write_list(out, items.iter(), write_value)
        }),
        Value::Dict(entries) => tagged(out, "d", &|out| {
            write_list(out, entries.iter(), |out, (key, value)| write_list(out, [key, value], write_value))
        }),
        Value::Object(object) => tagged(out, "o", &|out| write_object(out, object)),
    }
}

fn write_object(out: &mut String, object: &Object) {
    write_call(out, &object.recipe);
    if !object.path.is_empty() {
        out.push_str(",\"path\":");
        write_list(out, &object.path, |out, step| {
            let (kind, key) = match step {
                Step::Index(place) => ("index", Value::int(*place)),
                Step::Key(key) => ("key", key.clone()),
                Step::Field(name) => ("field", Value::Str(name.clone())),
            };
            write_list(out, [&Value::str(kind), &key], write_value);
        });
    } else if let Some(digest) = object.state.as_ref().and_then(|state| state.digest) {
        write!(out, ",\"digest\":{digest}").unwrap_or_default();
    }
}

/// Reads one answer to `call`. `None` means that it breaks the protocol.
pub fn decode_answer(json: &Json, call: &Arc<Call>) -> Option<(Outcome, Trace)> {
    let Some(traced) = json.get("traced") else {
        return Some((decode_outcome(json, call)?, Trace::default()));
    };
    let trace = Trace {
        lines: numbers(&json["lines"]),
        sites: numbers(&json["sites"]),
        units: numbers(&json["units"]),
        steps: json.get("steps")?.as_u64()?,
        library_calls: json["library"].as_u64().unwrap_or(0),
        is_lazy: json["lazy"] == true,
        distances: serde_json::from_value(json["distances"].clone()).unwrap_or_default(),
    };
    Some((decode_outcome(traced, call)?, trace))
}

pub fn numbers<T: TryFrom<u64>>(list: &Json) -> Vec<T> {
    list.as_array().into_iter().flatten().filter_map(|number| T::try_from(number.as_u64()?).ok()).collect()
}

fn decode_outcome(json: &Json, call: &Arc<Call>) -> Option<Outcome> {
    match json.get("fault") {
        Some(_) => decode_fault(json),
        None => Decoder { origin: Some(call), path: vec![] }.value(json).map(Outcome::Returned),
    }
}

pub fn decode_fault(json: &Json) -> Option<Outcome> {
    let message: Text = json.get("message").and_then(Json::as_str).unwrap_or_default().into();
    Some(match json.get("fault")?.as_str()? {
        "raised" => Outcome::Raised(Raised {
            classes: json
                .get("classes")?
                .as_array()?
                .iter()
                .filter_map(Json::as_str)
                .map(Text::from)
                .collect(),
            message,
            site: json.get("site").and_then(|site| serde_json::from_value(site.clone()).ok()),
        }),
        "hung" => Outcome::Hung,
        "budget" => Outcome::OverBudget,
        "died" => Outcome::Died(message),
        "effect" => Outcome::Effect(message),
        "unbuildable" => Outcome::Unbuildable(message),
        "unsupported" => Outcome::Unsupported(message),
        "unavailable" => Outcome::Unavailable(message),
        _ => return None,
    })
}

/// Reads a value in which every object carries its own recipe.
pub fn decode_literal(json: &Json) -> Option<Value> {
    Decoder { origin: None, path: vec![] }.value(json)
}

/// An object without a recipe of its own is known by the call that gave it and its place in the result.
struct Decoder<'a> {
    origin: Option<&'a Arc<Call>>,
    path: Vec<Step>,
}

impl Decoder<'_> {
    fn at(&mut self, step: Step, json: &Json) -> Option<Value> {
        self.path.push(step);
        let value = self.value(json);
        self.path.pop();
        value
    }

    fn items(&mut self, json: &Json) -> Option<Arc<[Value]>> {
        json.as_array()?.iter().enumerate().map(|(place, item)| self.at(Step::Index(place), item)).collect()
    }

    fn value(&mut self, json: &Json) -> Option<Value> {
        Some(match json {
            Json::Null => Value::None,
            Json::Bool(flag) => Value::Bool(*flag),
            Json::Number(number) => number.as_i64().map_or(Value::Float(number.as_f64()?), Value::int),
            Json::String(text) => Value::str(text),
            Json::Array(_) => Value::Seq(SeqKind::List, self.items(json)?),
            Json::Object(map) => match map.iter().next().map(|(tag, body)| (tag.as_str(), body))? {
                ("t", body) => Value::Seq(SeqKind::Tuple, self.items(body)?),
                ("s", body) => Value::Seq(SeqKind::Set, self.items(body)?),
                ("v", body) => match (body.get(0)?.as_str()?, body.get(1)?) {
                    (class, Json::String(name)) => Value::variant(class, name),
                    (class, args) => covary_core::space::data(&class.into(), self.items(args)?.to_vec()),
                },
                ("i", body) => Value::Int(BigInt::parse_bytes(body.as_str()?.as_bytes(), 16)?),
                ("f", body) => Value::Float(body.as_str()?.parse().ok()?),
                ("b", body) => Value::Bytes(
                    body.as_str()?.chars().map(|letter| u8::try_from(letter).ok()).collect::<Option<_>>()?,
                ),
                ("d", body) => {
                    let entry = |(place, pair): (usize, &Json)| {
                        let key = self.at(Step::Index(place), pair.get(0)?)?;
                        Some((key.clone(), self.at(Step::Key(key), pair.get(1)?)?))
                    };
                    Value::Dict(body.as_array()?.iter().enumerate().map(entry).collect::<Option<_>>()?)
                }
                _ => self.object(map)?,
            },
        })
    }

    fn object(&mut self, map: &Map<String, Json>) -> Option<Value> {
        let pairs = |key: &str| map.get(key).and_then(Json::as_array).into_iter().flatten();
        let mut fields = Vec::new();
        for pair in pairs("fields") {
            let name: Text = pair.get(0)?.as_str()?.into();
            fields.push((name.clone(), self.at(Step::Field(name), pair.get(1)?)?));
        }
        let items = match map.get("items") {
            Some(items) => Some(self.value(items)?),
            None => None,
        };
        let class: Text = map.get("class")?.as_str()?.into();
        let (recipe, path) = match (map.get("recipe"), map.get("keywords")) {
            // A grid's recipe holds its items, which are not sent twice.
            (_, Some(own)) => {
                let callee = Callee::Grid(Grid::named(&class)?);
                (Arc::new(Call::with(callee, vec![items.clone()?], keywords(own)?, Want::Result)), vec![])
            }
            (Some(recipe), _) => (Arc::new(literal_call(recipe)?), vec![]),
            _ => (self.origin?.clone(), self.path.clone()),
        };
        let state = Snapshot {
            fields,
            items,
            number: map.get("number").and_then(decode_literal).and_then(|number| number.as_f64()),
            too_large: map.contains_key("large"),
            own_equality: map.contains_key("eq"),
            digest: map.get("digest").and_then(Json::as_i64),
            opaque: map.get("opaque").and_then(Json::as_str).map(Text::from),
        };
        Some(Value::Object(Arc::new(Object { class, recipe, path, state: self.origin.map(|_| state) })))
    }
}

fn keywords(pairs: &Json) -> Option<Vec<(Text, Value)>> {
    let pair = |pair: &Json| Some((pair.get(0)?.as_str()?.into(), decode_literal(pair.get(1)?)?));
    pairs.as_array().into_iter().flatten().map(pair).collect()
}

fn literal_call(json: &Json) -> Option<Call> {
    let name = json.get(1)?.as_str()?.into();
    let callee = match json.get(0)?.as_str()? {
        "c" => Callee::Constant(name),
        "l" => Callee::Lambda(name),
        "m" => Callee::Method(name),
        "r" => Callee::Restore(name),
        _ => Callee::Function(name),
    };
    let args = json[2].as_array().into_iter().flatten().map(decode_literal).collect::<Option<_>>()?;
    let want = if json[4] == 0 { Want::Argument(0, None) } else { Want::Result };
    Some(Call::with(callee, args, keywords(&json[3])?, want))
}
