//! Types as relation files write them: `list[int | float]`, `str(max_len=40)`, `Literal['a', 'b']`.

use super::compile::LawError;
use super::expr::{Expr, Span};
use super::parse::parse;
use super::resolve::Namespace;
use crate::catalog::{Catalog, Container, Dtype, Symbol, Type};
use crate::names::did_you_mean;
use crate::value::print::{Printer, quote};
use crate::value::{Grid, Op, SeqKind, Value};

const NAMES: [&str; 18] = [
    "int",
    "float",
    "bool",
    "str",
    "bytes",
    "None",
    "list",
    "tuple",
    "set",
    "array",
    "dict",
    "Literal",
    "Optional",
    "json",
    "Series",
    "DataFrame",
    "Like",
    "NotRequired",
];

pub fn parse_type<'a>(
    text: &str,
    names: impl Into<Namespace<'a>>,
    catalog: &Catalog,
) -> Result<Type, LawError> {
    Reader { names: names.into(), catalog, whole: 0..text.len(), is_hint: false }.read(&parse(text)?)
}

/// The same for a type that a language reports. There `Any` is unknown, and a class that the catalog lacks is foreign.
pub fn parse_hint(text: &str, catalog: &Catalog) -> Result<Type, LawError> {
    Reader { names: "".into(), catalog, whole: 0..text.len(), is_hint: true }.read(&parse(text)?)
}

struct Reader<'a> {
    names: Namespace<'a>,
    catalog: &'a Catalog,
    whole: Span,
    is_hint: bool,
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
                    // A hint may have a limit that no relation file could state, such as a pattern that looks ahead.
                    ty.narrowed(key, value, self.catalog)
                        .or_else(|error| if self.is_hint { Ok(ty) } else { Err(error) })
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
        Ok(match (name.as_str(), self.names.resolve(&name, self.catalog)) {
            ("int", _) => Type::INT,
            ("float", _) => Type::FLOAT,
            ("bool", _) => Type::Bool,
            ("str", _) => Type::STR,
            ("bytes", _) => Type::BYTES,
            ("array", _) => Type::seq(Container::ARRAY, Type::FLOAT),
            ("list" | "tuple" | "set" | "dict", _) => {
                let example =
                    if name == "dict" { "dict[str, int]".to_owned() } else { format!("{name}[int]") };
                return Err(LawError::new(format!("say what the {name} holds, as in {example}"), span));
            }
            (_, Some(Symbol::Class(class))) => Type::Object(class),
            ("Any", _) if self.is_hint => Type::Unknown,
            _ if self.is_hint && name.contains('.') => Type::Foreign(name.into()),
            ("json", _) => Type::Json,
            _ if self.grid(&name) == Some(Grid::Array) => Type::seq(Container::ARRAY, Type::FLOAT),
            _ if self.grid(&name) == Some(Grid::Series) => Type::seq(Container::Series, Type::FLOAT),
            _ if self.grid(&name) == Some(Grid::Frame) => {
                let message =
                    "say which columns the frame has, as in DataFrame[{'price': float, 'item': str}]";
                return Err(LawError::new(message, span));
            }
            _ => {
                let in_scope = self.catalog.names_in(self.names.module);
                let classes = in_scope
                    .iter()
                    .map(String::as_str)
                    .filter(|name| matches!(self.names.resolve(name, self.catalog), Some(Symbol::Class(_))));
                return Err(LawError::new(format!("unknown type `{name}`"), span)
                    .help(did_you_mean(&name, NAMES.into_iter().chain(classes))));
            }
        })
    }

    fn grid(&self, name: &str) -> Option<Grid> {
        let path = self.names.imported(name).unwrap_or(name.into());
        let known = self.catalog.grids.iter().find(|(grid, own)| grid.name() == name || **own == path);
        known.map(|(grid, _)| *grid)
    }

    fn array(&self, item: &Expr) -> Result<Type, LawError> {
        let dtype = item.dotted().and_then(|(name, _)| Dtype::named(&name)).unwrap_or_default();
        Ok(match dtype.members().map_or_else(|| self.read(item), Ok)? {
            row @ Type::Seq(container @ Container::Array(_), ..) => Type::seq(container, row),
            members => Type::seq(Container::Array(dtype), members),
        })
    }

    fn values(&self, nodes: &[Expr]) -> Result<Vec<Value>, LawError> {
        nodes
            .iter()
            .map(|node| {
                super::literal::constant(node, self.names, self.catalog).ok_or_else(|| self.invalid())
            })
            .collect()
    }

    fn generic(&self, base: &Expr, args: &[Expr]) -> Result<Type, LawError> {
        let (name, span) = base.dotted().ok_or_else(|| self.invalid())?;
        Ok(match (name.to_lowercase().as_str(), args) {
            ("list", [item]) => Type::list(self.read(item)?),
            ("set", [item]) => Type::seq(Container::Set, self.read(item)?),
            ("array", [item]) => self.array(item)?,
            (_, [item]) if self.grid(&name) == Some(Grid::Series) => {
                Type::seq(Container::Series, self.read(item)?)
            }
            (_, [item]) if self.grid(&name) == Some(Grid::Frame) => match self.read(item)? {
                Type::Record(columns) => Type::frame(columns),
                Type::Unknown => Type::seq(Container::Frame, Type::Unknown),
                _ => return Err(self.invalid()),
            },
            ("notrequired", [inner]) => Type::union([self.read(inner)?, Type::Missing]),
            ("like", values) => Type::Like(self.values(values)?),
            ("tuple", [item, Expr::Name(dots, _)]) if dots == "..." => {
                Type::seq(Container::Tuple, self.read(item)?)
            }
            ("tuple", parts) => Type::Tuple(self.all(parts)?),
            ("dict", [key, value]) => Type::dict(self.read(key)?, self.read(value)?),
            ("optional", [inner]) => Type::union([self.read(inner)?, Type::None]),
            ("literal", values) => Type::Choice(self.values(values)?),
            _ if NAMES.contains(&name.as_str()) => return Err(self.invalid()),
            _ => {
                return Err(
                    LawError::new(format!("unknown type `{name}`"), span).help(did_you_mean(&name, NAMES))
                );
            }
        })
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
        Type::Seq(Container::Array(dtype), item, _)
            if item.is_number()
                && let Some(name) = dtype.name() =>
        {
            format!("array[{name}]")
        }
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
        Type::Json => "json".into(),
        Type::Missing => "NotRequired[None]".into(),
        Type::Union(members) if base.may_be_missing() => {
            format!(
                "NotRequired[{}]",
                write(&Type::union(members.iter().filter(|own| **own != Type::Missing).cloned()))
            )
        }
        Type::Choice(values) | Type::Like(values) => {
            let lone_tuple = matches!(values[..], [Value::Seq(SeqKind::Tuple, _)]);
            format!(
                "{}[{}{}]",
                if matches!(base, Type::Like(_)) { "Like" } else { "Literal" },
                values.iter().map(|value| printer.expr(value)).collect::<Vec<_>>().join(", "),
                if lone_tuple { "," } else { "" }
            )
        }
        Type::Object(class) | Type::Decimal(class, ..) => name(class),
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
