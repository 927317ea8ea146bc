//! Types as relation files write them: `list[int | float]`, `str(max_len=40)`, `Literal['a', 'b']`.

use super::compile::LawError;
use super::expr::{Expr, Span};
use super::parse::parse;
use crate::catalog::{Bounds, Catalog, Container, Length, Symbol, Type};
use crate::names::did_you_mean;
use crate::random::Pattern;
use crate::value::print::{Printer, quote};
use crate::value::{Op, SeqKind, Value};

const NAMES: [&str; 13] = [
    "int", "float", "bool", "str", "bytes", "None", "list", "tuple", "set", "array", "dict", "Literal",
    "Optional",
];

pub fn parse_type(text: &str, module: &str, catalog: &Catalog) -> Result<Type, LawError> {
    Reader { module, catalog, whole: 0..text.len() }.read(&parse(text)?)
}

struct Reader<'a> {
    module: &'a str,
    catalog: &'a Catalog,
    whole: Span,
}

impl Reader<'_> {
    fn invalid(&self) -> LawError {
        LawError::new("this is not a type", self.whole.clone())
            .help(Some("types look like int, list[float], dict[str, int] or str | None".into()))
    }

    fn read(&self, node: &Expr) -> Result<Type, LawError> {
        match node {
            Expr::Literal(Value::None) => Ok(Type::None),
            Expr::Operator(Op::BitOr, parts) => Ok(Type::union(self.all(parts)?)),
            Expr::Operator(Op::Index, parts) => match &parts[1] {
                Expr::Seq(SeqKind::Tuple, args) => self.generic(&parts[0], args),
                arg => self.generic(&parts[0], std::slice::from_ref(arg)),
            },
            Expr::Dict(fields) => {
                let fields = fields.iter().map(|(name, ty)| match name {
                    Expr::Literal(Value::Str(name)) => Ok((name.clone(), self.read(ty)?)),
                    _ => Err(self.invalid()),
                });
                Ok(Type::Record(fields.collect::<Result<_, _>>()?))
            }
            Expr::Apply(base, arguments) if arguments.positional.is_empty() => {
                arguments.keywords.iter().try_fold(self.read(base)?, |ty, (key, value)| {
                    let Expr::Literal(value) = value else { return Err(self.invalid()) };
                    ty.narrowed(key, value)
                        .map_err(|error| LawError { span: arguments.span.clone(), ..error })
                })
            }
            _ => self.named(node),
        }
    }

    fn all(&self, nodes: &[Expr]) -> Result<Vec<Type>, LawError> {
        nodes.iter().map(|node| self.read(node)).collect()
    }

    fn named(&self, node: &Expr) -> Result<Type, LawError> {
        let (name, span) = node.dotted().ok_or_else(|| self.invalid())?;
        Ok(match (name.as_str(), self.catalog.resolve(self.module, &name)) {
            ("int", _) => Type::INT,
            ("float", _) => Type::FLOAT,
            ("bool", _) => Type::Bool,
            ("str", _) => Type::STR,
            ("bytes", _) => Type::BYTES,
            ("array", _) => Type::seq(Container::Array, Type::FLOAT),
            ("list" | "tuple" | "set" | "dict", _) => {
                let example =
                    if name == "dict" { "dict[str, int]".to_owned() } else { format!("{name}[int]") };
                return Err(LawError::new(format!("say what the {name} holds, as in {example}"), span));
            }
            (_, Some(Symbol::Class(class))) => Type::Object(class),
            _ => {
                let in_scope = self.catalog.names_in(self.module);
                let classes = in_scope
                    .iter()
                    .map(String::as_str)
                    .filter(|name| matches!(self.catalog.resolve(self.module, name), Some(Symbol::Class(_))));
                return Err(LawError::new(format!("unknown type `{name}`"), span)
                    .help(did_you_mean(&name, NAMES.into_iter().chain(classes))));
            }
        })
    }

    fn generic(&self, base: &Expr, args: &[Expr]) -> Result<Type, LawError> {
        let (name, span) = base.dotted().ok_or_else(|| self.invalid())?;
        Ok(match (name.to_lowercase().as_str(), args) {
            ("list", [item]) => Type::list(self.read(item)?),
            ("set", [item]) => Type::seq(Container::Set, self.read(item)?),
            ("array", [item]) => Type::seq(Container::Array, self.read(item)?),
            ("tuple", [item, Expr::Name(dots, _)]) if dots == "..." => {
                Type::seq(Container::Tuple, self.read(item)?)
            }
            ("tuple", parts) => Type::Tuple(self.all(parts)?),
            ("dict", [key, value]) => Type::dict(self.read(key)?, self.read(value)?),
            ("optional", [inner]) => Type::union([self.read(inner)?, Type::None]),
            ("literal", values) => Type::Choice(
                values
                    .iter()
                    .map(|node| {
                        super::literal::constant(node, self.module, self.catalog)
                            .ok_or_else(|| self.invalid())
                    })
                    .collect::<Result<_, _>>()?,
            ),
            _ if NAMES.contains(&name.as_str()) => return Err(self.invalid()),
            _ => {
                return Err(
                    LawError::new(format!("unknown type `{name}`"), span).help(did_you_mean(&name, NAMES))
                );
            }
        })
    }
}

impl Type {
    pub const NARROWINGS: [&str; 5] = ["min", "max", "min_len", "max_len", "pattern"];

    /// This type under one of [`Type::NARROWINGS`]. Bounds reach the numbers inside a collection.
    pub fn narrowed(&self, key: &str, value: &Value) -> Result<Type, LawError> {
        let fail = |message: String| Err(LawError::new(message, 0..0));
        match key {
            "min" | "max" => {
                let Some(bound) = value.as_f64().filter(|x| x.is_finite()) else {
                    return fail(format!("`{key}` must be a finite number"));
                };
                let bounds =
                    if key == "min" { Bounds::from(bound) } else { Bounds { min: None, max: Some(bound) } };
                let empty = |ty: &Type| match ty {
                    Type::Int(own) | Type::Float(own) => {
                        let Bounds { min, max } = own.within(bounds);
                        min.zip(max).is_some_and(|(min, max)| {
                            min > max || (matches!(ty, Type::Int(_)) && min.ceil() > max)
                        })
                    }
                    _ => false,
                };
                if self.mentions(&empty) {
                    return fail("no number lies between `min` and `max`".into());
                }
                if !self.mentions(&Type::is_number) {
                    return fail(format!("`{key}` applies to numbers; for a length write `{key}_len`"));
                }
                Ok(self.bounded(bounds))
            }
            "min_len" | "max_len" => {
                let Some(len) = value
                    .as_i64()
                    .and_then(|len| usize::try_from(len).ok())
                    .filter(|len| key == "max_len" || *len <= 100_000)
                else {
                    return fail(format!("`{key}` must be a whole number from 0 to 100000"));
                };
                let mut members = self.alternatives().to_vec();
                let mut lengths = members.iter_mut().filter_map(Type::length_mut).peekable();
                if lengths.peek().is_none() {
                    return fail(format!("`{key}` applies to text and collections"));
                }
                for length in lengths {
                    *length = if key == "min_len" {
                        Length { min: len, ..*length }
                    } else {
                        Length { max: Some(len), ..*length }
                    };
                    if length.max.is_some_and(|max| max < length.min) {
                        return fail("`min_len` is above `max_len`".into());
                    }
                }
                Ok(Type::union(members))
            }
            "pattern" => match value.as_str().map(Pattern::new) {
                _ if !self.mentions(&|ty| matches!(ty, Type::Str(..))) => {
                    fail("`pattern` applies to text".into())
                }
                Some(Ok(pattern)) => {
                    let pattern = std::sync::Arc::new(pattern);
                    Ok(self.map_leaves(&|leaf| {
                        if let Type::Str(len, _) = leaf {
                            Type::Str(*len, Some(pattern.clone()))
                        } else {
                            leaf.clone()
                        }
                    }))
                }
                Some(Err(why)) => fail(format!("the pattern is not a regular expression: {why}")),
                None => fail("`pattern` must be text".into()),
            },
            _ => {
                Err(LawError::new(format!("unknown key `{key}`"), 0..0)
                    .help(did_you_mean(key, Self::NARROWINGS)))
            }
        }
    }

    pub fn length_mut(&mut self) -> Option<&mut Length> {
        match self {
            Type::Str(len, _) | Type::Bytes(len) | Type::Seq(_, _, len) | Type::Dict(_, _, len) => Some(len),
            _ => None,
        }
    }

    /// The type without its own narrowings, and those narrowings.
    pub fn split_narrowings(&self) -> (Type, Vec<(&'static str, Value)>) {
        let mut base = self.clone();
        let mut found = Vec::new();
        let unbounded = self.map_leaves(&|leaf| match leaf {
            Type::Int(_) => Type::INT,
            Type::Float(_) => Type::FLOAT,
            other => other.clone(),
        });
        // Bounds are written once if they describe every number in the type.
        let shared = std::cell::Cell::new(Bounds::ANY);
        let describes_all = |ty: &Type| matches!(ty, Type::Int(own) | Type::Float(own) if { shared.set(*own); unbounded.bounded(*own) == *self });
        if self.mentions(&describes_all) {
            let whole = !self.mentions(&|ty| matches!(ty, Type::Float(_)));
            let number =
                |x: f64| if whole && x.abs() < 9e18 { Value::int(x as i64) } else { Value::Float(x) };
            let Bounds { min, max } = shared.get();
            found.extend(
                min.map(|min| ("min", number(min))).into_iter().chain(max.map(|max| ("max", number(max)))),
            );
            base = unbounded.clone();
        }
        if let Some(Length { min, max }) = base.length_mut().map(std::mem::take) {
            found.extend(
                (min > 0)
                    .then(|| ("min_len", Value::int(min)))
                    .into_iter()
                    .chain(max.map(|max| ("max_len", Value::int(max)))),
            );
        }
        if let Type::Str(_, pattern) = &mut base {
            found.extend(pattern.take().map(|pattern| ("pattern", Value::str(pattern.text()))));
        }
        (base, found)
    }
}

/// Text that [`parse_type`] reads back. `name` spells a class's path.
pub fn write_type(ty: &Type, name: &dyn Fn(&str) -> String) -> String {
    let write = |ty: &Type| write_type(ty, name);
    let join = |types: &[Type], separator: &str| types.iter().map(write).collect::<Vec<_>>().join(separator);
    let printer = Printer(name);
    let (base, narrowings) = ty.split_narrowings();
    let text = match &base {
        Type::Unknown => "?".into(),
        Type::Foreign(what) => what.to_string(),
        Type::None => "None".into(),
        Type::Bool => "bool".into(),
        Type::Int(_) => "int".into(),
        Type::Float(_) => "float".into(),
        Type::Str(..) => "str".into(),
        Type::Bytes(_) => "bytes".into(),
        Type::Seq(Container::Tuple, item, _) => format!("tuple[{}, ...]", write(item)),
        Type::Seq(container, item, _) => format!("{}[{}]", container.name(), write(item)),
        Type::Tuple(parts) if parts.is_empty() => "tuple[()]".into(),
        Type::Tuple(parts) => format!("tuple[{}]", join(parts, ", ")),
        Type::Dict(key, value, _) => format!("dict[{}, {}]", write(key), write(value)),
        Type::Record(fields) => format!(
            "{{{}}}",
            fields
                .iter()
                .map(|(key, ty)| format!("{}: {}", quote(key), write(ty)))
                .collect::<Vec<_>>()
                .join(", ")
        ),
        Type::Choice(values) => {
            let lone_tuple = matches!(values[..], [Value::Seq(SeqKind::Tuple, _)]);
            format!(
                "Literal[{}{}]",
                values.iter().map(|value| printer.expr(value)).collect::<Vec<_>>().join(", "),
                if lone_tuple { "," } else { "" }
            )
        }
        Type::Object(class) => name(class),
        Type::Union(members) => join(members, " | "),
    };
    let narrowings: Vec<_> =
        narrowings.iter().map(|(key, value)| format!("{key}={}", printer.expr(value))).collect();
    if narrowings.is_empty() {
        text
    } else {
        format!("{}({})", crate::value::print::atom(&text), narrowings.join(", "))
    }
}
