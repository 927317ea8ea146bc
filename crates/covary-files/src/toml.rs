//! Reads TOML so that every complaint points at a line.

use std::ops::Range;

use covary_core::catalog::Tolerance;
use covary_core::document::Problem;
use covary_core::law::LawError;
use covary_core::names::did_you_mean;
use covary_core::value::Value;
use toml_edit::{Document, Item, TableLike};

pub type Read<T> = Result<T, Box<Problem>>;

/// A file being read.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

/// A value, and the key that it stands under.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub source: Source<'a>,
    pub key: &'a str,
    pub item: &'a Item,
    key_span: (usize, usize),
}

impl<'a> Source<'a> {
    pub fn parse(self) -> Read<Document<&'a str>> {
        Document::parse(self.text).map_err(|error| {
            let problem = self.problem(
                format!("this is not valid TOML: {}", error.message()),
                error.span().unwrap_or_default(),
            );
            let curly = problem.excerpt.as_ref().is_some_and(|(line, _)| line.contains(['“', '”', '‘', '’']));
            Box::new(problem.help(curly.then(|| "use straight quotes".into())))
        })
    }

    pub fn problem(self, message: impl Into<String>, span: Range<usize>) -> Problem {
        Problem::new(self.name, message).at(self.text, span)
    }

    pub fn fields(self, table: &'a dyn TableLike) -> Vec<Field<'a>> {
        let field = |(key, item)| {
            let span = table.key(key).and_then(|key| key.span()).unwrap_or_default();
            Field { source: self, key, item, key_span: (span.start, span.end) }
        };
        table.iter().map(field).collect()
    }
}

impl<'a> Field<'a> {
    pub fn span(&self) -> Range<usize> {
        self.item.span().filter(|_| self.item.is_value()).unwrap_or(self.key_span.0..self.key_span.1)
    }

    pub fn line(&self) -> usize {
        1 + self.source.text.as_bytes()[..self.span().start].iter().filter(|byte| **byte == b'\n').count()
    }

    pub fn error(&self, message: impl Into<String>) -> Box<Problem> {
        self.source.problem(message, self.span()).into()
    }

    pub fn key_error(&self, message: impl Into<String>, help: Option<String>) -> Box<Problem> {
        self.source.problem(message, self.key_span.0..self.key_span.1).help(help).into()
    }

    pub fn unknown_key(&self, known: &[&str]) -> Box<Problem> {
        let help = did_you_mean(self.key, known.iter().copied())
            .unwrap_or_else(|| format!("the keys here are {}", known.join(", ")));
        self.key_error(format!("unknown key `{}`", self.key), Some(help))
    }

    /// An error inside this field's text, or inside one of the texts in it.
    pub fn law_error(&self, text: &str, error: LawError) -> Box<Problem> {
        let whole = self.span();
        // Where escapes make the text differ from how it is written, the whole value is blamed.
        let start = self
            .source
            .text
            .get(whole.clone())
            .and_then(|written| written.find(text))
            .filter(|_| error.span != (0..0))
            .map(|at| whole.start + at);
        let span = start.map_or(whole, |start| start + error.span.start..start + error.span.end);
        self.source.problem(error.message, span).help(error.help).into()
    }

    fn expected<T>(&self, what: &str, found: Option<T>) -> Read<T> {
        found.ok_or_else(|| self.error(format!("`{}` must be {what}", self.key)))
    }

    pub fn text(&self) -> Read<&'a str> {
        self.expected("text in quotes", self.item.as_str())
    }

    /// One text, or a list of them.
    pub fn texts(&self) -> Read<Vec<&'a str>> {
        let listed = || self.item.as_array()?.iter().map(|value| value.as_str()).collect();
        self.expected("a list of texts in quotes", self.item.as_str().map(|text| vec![text]).or_else(listed))
    }

    pub fn strings(&self) -> Read<Vec<String>> {
        Ok(self.texts()?.into_iter().map(str::to_owned).collect())
    }

    pub fn flag(&self) -> Read<bool> {
        self.expected("true or false", self.item.as_bool())
    }

    pub fn whole(&self, range: std::ops::RangeInclusive<u64>) -> Read<u64> {
        let found = self
            .item
            .as_integer()
            .and_then(|number| u64::try_from(number).ok())
            .filter(|number| range.contains(number));
        self.expected(&format!("a whole number from {} to {}", range.start(), range.end()), found)
    }

    /// A finite number that is not negative.
    pub fn amount(&self) -> Read<f64> {
        let found = self.item.as_float().or(self.item.as_integer().map(|number| number as f64));
        self.expected("a number that is not negative", found.filter(|x| x.is_finite() && *x >= 0.0))
    }

    /// A bare number is the absolute bound.
    pub fn tolerance(&self) -> Read<Tolerance> {
        if let Ok(amount) = self.amount() {
            return Ok(Tolerance { absolute: Some(amount), ..Tolerance::DEFAULT });
        }
        self.table()?.iter().try_fold(Tolerance::DEFAULT, |tolerance, part| match part.key {
            "relative" => Ok(Tolerance { relative: part.amount()?, ..tolerance }),
            "absolute" => Ok(Tolerance { absolute: Some(part.amount()?), ..tolerance }),
            _ => Err(part.unknown_key(&["relative", "absolute"])),
        })
    }

    /// As JSON would hold it. A date is text.
    pub fn value(&self) -> Value {
        self.item.clone().into_value().map_or(Value::None, |value| plain(&value))
    }

    pub fn table(&self) -> Read<Vec<Field<'a>>> {
        self.expected("a table", self.item.as_table_like().map(|table| self.source.fields(table)))
    }

    /// The tables of `[[key]]`, each with its place.
    pub fn tables(&self) -> Read<Vec<(Range<usize>, Vec<Field<'a>>)>> {
        let describe = |span: Option<Range<usize>>, table: &'a dyn TableLike| {
            (span.unwrap_or_default(), self.source.fields(table))
        };
        let headed = self
            .item
            .as_array_of_tables()
            .map(|tables| tables.iter().map(|table| describe(table.span(), table)).collect());
        let inline = || {
            self.item
                .as_array()?
                .iter()
                .map(|value| Some(describe(value.span(), value.as_inline_table()?)))
                .collect()
        };
        self.expected(&format!("written as [[{}]], with two brackets", self.key), headed.or_else(inline))
    }
}

fn plain(value: &toml_edit::Value) -> Value {
    use toml_edit::Value as Toml;
    match value {
        Toml::String(text) => Value::str(text.value()),
        Toml::Integer(number) => Value::int(*number.value()),
        Toml::Float(x) => Value::Float(*x.value()),
        Toml::Boolean(flag) => Value::Bool(*flag.value()),
        Toml::Datetime(date) => Value::str(date.value().to_string()),
        Toml::Array(items) => Value::list(items.iter().map(plain)),
        Toml::InlineTable(table) => {
            Value::dict(table.iter().map(|(key, part)| (Value::str(key), plain(part))))
        }
    }
}
