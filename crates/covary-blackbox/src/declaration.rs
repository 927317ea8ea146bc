//! Reads `[[target]]` and `[[transform]]`.

use std::ops::Range;
use std::path::PathBuf;

use covary_core::catalog::Tolerance;
use covary_core::names::is_name;
use covary_files::toml::{Field, Read};
use covary_language::TIMEOUTS;

use crate::data::{Column, Layout};
use crate::endpoint::Route;
use crate::wrapping::Wrapping;

const ROUTES: [&str; 3] = ["command", "url", "function"];
const KEYS: [&str; 20] = [
    "name",
    "command",
    "url",
    "function",
    "per_call",
    "headers",
    "timeout",
    "retries",
    "idempotent",
    "rate",
    "jobs",
    "max_calls",
    "request",
    "answer",
    "inputs",
    "columns",
    "decimal",
    "delimiter",
    "repeats",
    "tolerance",
];
/// A transformation has only the first keys.
const TRANSFORM_KEYS: usize = 14;

#[derive(Clone)]
pub struct Declaration {
    pub name: String,
    pub line: usize,
    pub is_transformation: bool,
    /// A function's interpreter is filled in when it is needed.
    pub route: Route,
    pub per_call: bool,
    pub timeout: Option<f64>,
    pub retries: u32,
    pub idempotent: bool,
    pub rate: Option<f64>,
    pub jobs: Option<usize>,
    pub max_calls: Option<u64>,
    pub wrapping: Wrapping,
    pub inputs: Option<String>,
    pub layout: Layout,
    pub repeats: usize,
    pub tolerance: Option<Tolerance>,
}

impl Declaration {
    /// Adds the tables of `list` to those that are `known`.
    pub fn read_all(list: &Field, known: &mut Vec<Self>) -> Read<()> {
        list.tables()?.into_iter().try_for_each(|(span, fields)| {
            let new = Self::read(list, span, &fields, known)?;
            known.push(new);
            Ok(())
        })
    }

    fn read(list: &Field, span: Range<usize>, fields: &[Field], known: &[Self]) -> Read<Self> {
        let is_transformation = list.key == "transform";
        let keys = &KEYS[..if is_transformation { TRANSFORM_KEYS } else { KEYS.len() }];
        if let Some(unknown) = fields.iter().find(|field| !keys.contains(&field.key)) {
            return Err(unknown.unknown_key(keys));
        }
        let find = |key: &str| fields.iter().find(|field| field.key == key);
        let lacks =
            |what: &str| list.source.problem(format!("this {} has no {what}", list.key), span.clone());
        let named = find("name").ok_or_else(|| lacks("`name`"))?;
        let name = named.text()?.to_owned();
        if !is_name(&name) || ["case", "other", "seed", "builtin"].contains(&name.as_str()) {
            return Err(named.error(format!(
                "a law cannot call `{name}`; a name is letters, digits and `_`, and no word that laws reserve"
            )));
        } else if known.iter().any(|other| other.name == name) {
            return Err(named.error(format!("`{name}` is declared twice")));
        }
        let route = match ROUTES.into_iter().filter_map(find).collect::<Vec<_>>()[..] {
            [] => return Err(lacks("`command`, `url` or `function`").into()),
            [only] => route(only, find("headers"))?,
            [first, second, ..] => {
                return Err(
                    second.key_error(format!("give `{}` or `{}`, and not both", first.key, second.key), None)
                );
            }
        };
        let is_url = matches!(route, Route::Url { .. });
        let misplaced = if is_url { &["per_call"][..] } else { &["headers", "retries"] };
        if let Some(field) = misplaced.iter().find_map(|key| find(key)) {
            let home = if is_url { "a `command` or a `function`" } else { "a `url`" };
            return Err(field.key_error(format!("`{}` is only for {home}", field.key), None));
        }
        let whole = |key: &str, range| find(key).map(|field| field.whole(range)).transpose();
        let within = |key: &str, range: std::ops::RangeInclusive<f64>| {
            let check = |field: &Field| {
                Some(field.amount()?).filter(|amount| range.contains(amount)).ok_or_else(|| {
                    field.error(format!("`{key}` must be from {} to {}", range.start(), range.end()))
                })
            };
            find(key).map(check).transpose()
        };
        Ok(Self {
            name,
            line: named.line(),
            is_transformation,
            route,
            per_call: find("per_call").map_or(Ok(false), Field::flag)?,
            timeout: within("timeout", TIMEOUTS)?,
            retries: whole("retries", 0..=10)?.unwrap_or(2) as u32,
            idempotent: find("idempotent").map_or(Ok(false), Field::flag)?,
            rate: within("rate", 0.001..=1e6)?,
            jobs: whole("jobs", 1..=256)?.map(|jobs| jobs as usize),
            max_calls: whole("max_calls", 0..=i64::MAX as u64)?,
            wrapping: Wrapping {
                request: find("request").map(Field::value),
                answer: find("answer").map(|field| field.text().map(str::to_owned)).transpose()?,
            },
            inputs: find("inputs").map(|field| field.text().map(str::to_owned)).transpose()?,
            layout: Layout {
                delimiter: find("delimiter").map(|field| parsed(field, delimiter)).transpose()?,
                decimal: find("decimal").map(|field| parsed(field, decimal)).transpose()?,
                columns: find("columns")
                    .map_or(Ok(vec![]), |field| field.table()?.iter().map(column).collect())?,
            },
            repeats: whole("repeats", 1..=100)?.unwrap_or(1) as usize,
            tolerance: find("tolerance").map(Field::tolerance).transpose()?,
        })
    }
}

fn route(field: &Field, headers: Option<&Field>) -> Read<Route> {
    match field.key {
        "command" => {
            let words = field.texts()?;
            if words.first().is_none_or(|program| program.is_empty())
                || (field.item.is_str() && words[0].contains(' '))
            {
                let help = "no shell reads it, so write it as command = [\"python3\", \"screen.py\"]";
                return Err(field
                    .error("`command` must list a program and its arguments")
                    .help(Some(help.into()))
                    .into());
            }
            Ok(Route::Command(words.into_iter().map(str::to_owned).collect()))
        }
        "url" => {
            let header = |field: &Field| Ok((field.key.to_owned(), field.text()?.to_owned()));
            let headers =
                headers.map_or(Ok(vec![]), |field| field.table()?.iter().map(header).collect::<Read<_>>())?;
            Ok(Route::Url { url: field.text()?.trim().into(), headers })
        }
        _ => match field.text()?.split_once(':') {
            Some((module, name)) if !module.is_empty() && !name.is_empty() => {
                Ok(Route::Function { path: field.text()?.into(), python: PathBuf::new() })
            }
            _ => Err(field.error("`function` must be written as \"package.module:name\"")),
        },
    }
}

fn parsed<T>(field: &Field, parse: fn(&str) -> Result<T, &'static str>) -> Read<T> {
    parse(field.text()?).map_err(|why| field.error(why))
}

pub fn decimal(text: &str) -> Result<char, &'static str> {
    text.parse().ok().filter(|mark| matches!(mark, '.' | ',')).ok_or("the decimal mark is `.` or `,`")
}

pub fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        [mark] if !matches!(mark, b'"' | b'\n' | b'\r') && !mark.is_ascii_alphanumeric() => Ok(*mark),
        _ => Err("a delimiter is one sign, such as `;`, or `tab`"),
    }
}

fn column(field: &Field) -> Read<(String, Column)> {
    let kind = match field.text()? {
        "text" | "str" => Column::Text,
        "number" | "int" | "float" => Column::Number,
        "bool" => Column::Flag,
        "json" => Column::Json,
        "any" => Column::Mixed,
        _ => return Err(field.error("a column is \"text\", \"number\", \"bool\", \"json\" or \"any\"")),
    };
    Ok((field.key.to_owned(), kind))
}
