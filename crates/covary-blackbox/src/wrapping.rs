//! `request` and `answer`: what is sent for a record, and the part of the reply that laws read.

use covary_core::names::did_you_mean;
use covary_core::value::place::{Place, places};
use covary_core::value::{Outcome, Value};
use covary_files::json;

/// Characters of a reply that a message shows.
const MAX_SHOWN: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Wrapping {
    pub request: Option<Value>,
    pub answer: Option<String>,
}

enum Piece<'a> {
    Text(&'a str),
    Field(&'a str),
}

/// Only braces round a name are special, so that a prompt can show JSON. Doubled, they stand for themselves.
fn pieces(template: &str) -> Vec<Piece<'_>> {
    let is_name = |name: &str| {
        name.starts_with(|letter: char| letter.is_alphanumeric() || letter == '_')
            && name.chars().all(|letter| letter.is_alphanumeric() || "_-. ".contains(letter))
    };
    let mut all = Vec::new();
    let mut start = 0;
    for (open, _) in template.match_indices('{') {
        let Some((name, rest)) = template[open + 1..].split_once('}').filter(|(name, _)| is_name(name))
        else {
            continue;
        };
        let end = template.len() - rest.len();
        if template[start..open].ends_with('{') && rest.starts_with('}') {
            all.extend([Piece::Text(&template[start..open - 1]), Piece::Text(&template[open..end])]);
            start = end + 1;
        } else {
            all.extend([Piece::Text(&template[start..open]), Piece::Field(name)]);
            start = end;
        }
    }
    all.push(Piece::Text(&template[start..]));
    all.retain(|piece| !matches!(piece, Piece::Text("")));
    all
}

/// Whatever a template calls it, an input that has no fields is itself.
fn field<'a>(input: &'a Value, name: &str) -> Option<&'a Value> {
    let by_key = Place(vec![Value::str(name)]).get(input);
    let is_whole = name == "case" || !matches!(input, Value::Dict(_));
    by_key.or_else(|| Place::parse(name).get(input)).or(is_whole.then_some(input))
}

/// The error names a field that the input lacks.
fn filled(template: &Value, input: &Value) -> Result<Value, String> {
    let read = |name: &str| field(input, name).ok_or_else(|| name.to_owned());
    Ok(match template {
        Value::Str(text) => match &pieces(text)[..] {
            [Piece::Field(name)] => read(name)?.clone(),
            several => {
                let spell = |piece: &Piece| match piece {
                    Piece::Text(text) => Ok(text.to_string()),
                    Piece::Field(name) => read(name).map(|part| match part {
                        Value::Str(text) => text.to_string(),
                        Value::None => String::new(),
                        other => json::text(other),
                    }),
                };
                Value::str(several.iter().map(spell).collect::<Result<String, _>>()?)
            }
        },
        Value::Seq(_, items) => {
            Value::list(items.iter().map(|item| filled(item, input)).collect::<Result<Vec<_>, _>>()?)
        }
        Value::Dict(entries) => {
            let entry = |(key, part): &(Value, Value)| Ok((key.clone(), filled(part, input)?));
            Value::dict(entries.iter().map(entry).collect::<Result<Vec<_>, String>>()?)
        }
        other => other.clone(),
    })
}

impl Wrapping {
    /// The arguments as they are sent, or why they cannot be.
    pub fn request(&self, args: &[Value]) -> Result<Vec<Value>, String> {
        let Some(template) = &self.request else { return Ok(args.to_vec()) };
        let input = if let [only] = args { only.clone() } else { Value::list(args.iter().cloned()) };
        filled(template, &input)
            .map(|request| vec![request])
            .map_err(|name| format!("its `request` needs the field `{name}`"))
    }

    pub fn answer(&self, outcome: Outcome) -> Outcome {
        let (Some(path), Some(reply)) = (&self.answer, outcome.value()) else { return outcome };
        Place::parse(path).get(reply).cloned().map(Outcome::Returned).unwrap_or_else(|| {
            let shown = String::from_iter(json::text(reply).chars().take(MAX_SHOWN));
            Outcome::Unavailable(format!("the reply has no `{path}`: {shown}").into())
        })
    }

    /// The fields that reach the target, unless all do.
    pub fn fields(&self) -> Option<Vec<String>> {
        let mut names = Vec::new();
        self.request.as_ref()?.walk(&mut |part| {
            for piece in part.as_str().map(pieces).unwrap_or_default() {
                names.extend(if let Piece::Field(name) = piece { Some(name.to_owned()) } else { None });
            }
        });
        Some(names).filter(|names| !names.iter().any(|name| name == "case"))
    }

    /// What is wrong with the request for these records, and what might be meant.
    pub fn fault(&self, records: &[Value]) -> Option<(String, Option<String>)> {
        let names = self.fields()?;
        let known = Vec::from_iter(places(records).iter().map(Place::path));
        if names.is_empty() {
            let help = known.first().map(|name| format!("write one in braces, as in \"{{{name}}}\""));
            return Some(("`request` names no field, so every record would be sent alike".into(), help));
        }
        let name = names.iter().find(|name| records.iter().all(|record| field(record, name).is_none()))?;
        let help = did_you_mean(name, known.iter().map(String::as_str));
        let literal = format!("to send the braces themselves, write {{{{{name}}}}}");
        Some((format!("`request` names the field `{name}`, which no record has"), help.or(Some(literal))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_fill_values_and_never_json_text() {
        let parse = |text: &str| json::parse(text.as_bytes()).ok().unwrap();
        let record = parse(r#"{"text": "a \"b\" {n}", "n": 2, "user": {"full name": "Bo"}, "none": null}"#);
        let fill = |template: &str| filled(&parse(template), &record).map(|request| json::text(&request));
        assert_eq!(fill(r#"["{n}", "{n}!{none}", "<{text}>"]"#).unwrap(), r#"[2,"2!","<a \"b\" {n}>"]"#);
        assert_eq!(fill(r#""{\"to\": {user.full name}} {{n}} {}""#).unwrap(), r#""{\"to\": Bo} {n} {}""#);
        assert_eq!(fill(r#"{"k": "{txt}"}"#).unwrap_err(), "txt");
        assert_eq!(filled(&parse(r#"["{text}"]"#), &Value::str("x")).unwrap(), parse(r#"["x"]"#));
    }
}
