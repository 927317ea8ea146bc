//! Type hints: as written, and as the core's types.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use covary_core::catalog::{Catalog, Container, Fit, Length, Param, Passing, Symbol, Type, type_of};
use covary_core::names::last_part;
use covary_core::random::Pattern;
use covary_core::value::Value;
use ruff_python_ast::{self as ast, Expr, Operator};

use super::assemble::{ancestry, derives_from};
use super::literals::{constant, dotted};
use super::outline::Outline;

/// Hints and aliases are followed this deep. A recursive alias ends in an unknown type.
const MAX_DEPTH: usize = 7;
const MAX_NESTING: usize = 40;

#[derive(Clone, Debug, Default)]
pub enum Hint {
    #[default]
    Absent,
    None,
    /// A dotted name, with its subscripts.
    Name(String, Vec<Hint>),
    Union(Vec<Hint>),
    Literal(Vec<Value>),
    Ellipsis,
    /// What a call returns, as in `conint(gt=0)`.
    Computed,
}

impl Hint {
    pub fn read(node: &Expr) -> Self {
        Self::read_at(node, 0)
    }

    fn read_at(node: &Expr, depth: usize) -> Self {
        let read = |node: &Expr| Self::read_at(node, depth + 1);
        match node {
            _ if depth > MAX_NESTING => Self::Absent,
            Expr::NoneLiteral(_) => Self::None,
            Expr::EllipsisLiteral(_) => Self::Ellipsis,
            Expr::Call(_) => Self::Computed,
            Expr::StringLiteral(text) => ruff_python_parser::parse_expression(text.value.to_str().trim())
                .map_or(Self::Absent, |parsed| read(&parsed.syntax().body)),
            Expr::BinOp(union) if union.op == Operator::BitOr => {
                Self::Union(vec![read(&union.left), read(&union.right)])
            }
            Expr::Subscript(generic) => {
                let args = generic
                    .slice
                    .as_tuple_expr()
                    .map_or(std::slice::from_ref(&*generic.slice), |tuple| &tuple.elts);
                match dotted(&generic.value) {
                    Some(name) if last_part(&name) == "Literal" => {
                        args.iter().map(constant).collect::<Option<_>>().map_or(Self::Computed, Self::Literal)
                    }
                    Some(name) => Self::Name(name, args.iter().map(read).collect()),
                    None => Self::Absent,
                }
            }
            _ => dotted(node).map_or(Self::Absent, |name| Self::Name(name, vec![])),
        }
    }

    /// What `Name = value` would mean if `Name` were used as a hint.
    pub fn of_alias(value: &Expr) -> Option<Self> {
        let Expr::Call(call) = value else {
            return Some(Self::read(value))
                .filter(|hint| matches!(hint, Self::Name(..) | Self::Union(_) | Self::Literal(_)));
        };
        let bounds = call
            .arguments
            .args
            .iter()
            .skip(1)
            .chain(call.arguments.find_keyword("bound").map(|bound| &bound.value));
        ["TypeVar", "NewType"]
            .contains(&last_part(&dotted(&call.func)?))
            .then(|| Self::Union(bounds.map(Self::read).collect()))
    }

    /// The hint with a function's own type parameters replaced by their bounds.
    pub fn with_bounds(self, params: Option<&ast::TypeParams>) -> Self {
        let all = |hints: Vec<Hint>| hints.into_iter().map(|hint| hint.with_bounds(params)).collect();
        match self {
            Self::Name(name, args) => match params
                .into_iter()
                .flat_map(|params| params.iter())
                .find(|param| param.name().as_str() == name)
            {
                Some(param) => param
                    .as_type_var()
                    .and_then(|variable| variable.bound.as_deref())
                    .map_or(Self::Absent, Self::read),
                None => Self::Name(name, all(args)),
            },
            Self::Union(members) => Self::Union(all(members)),
            other => other,
        }
    }

    pub fn is_named(&self, wanted: &str) -> bool {
        matches!(self, Self::Name(name, _) if last_part(name) == wanted)
    }
}

/// Gives hints their meaning, across the modules of a project.
pub struct Hints<'a> {
    /// A catalog that has the modules and the classes.
    pub names: &'a Catalog,
    pub outlines: &'a BTreeMap<String, Outline>,
    /// Set by a hint that only the interpreter can give its full meaning.
    pub is_unsure: Cell<bool>,
}

/// Gives a parameter the type of one argument. `usual` is what to draw from, where that is less than all.
pub fn set_type(param: &mut Param, whole: Type, usual: Option<Type>, catalog: &Catalog) {
    let complete = |ty: Type| {
        // `x: int = None` allows None, whatever the hint says.
        let misfit = param.default.as_ref().filter(|default| !ty.admits(default, Fit::Argument, catalog));
        let ty = Type::union([ty].into_iter().chain(misfit.map(|default| type_of([default]))));
        match param.passing {
            Passing::Variadic => Type::list(ty),
            Passing::Keywords => Type::dict(Type::STR, ty),
            _ => ty,
        }
    };
    let mut usual = complete(usual.unwrap_or(whole.clone()));
    if let (Type::Dict(key, _, len), Passing::Keywords) = (&mut usual, param.passing) {
        (**key, *len) =
            (Type::Str(Length::ANY, Pattern::new("[k-q]{2}").ok().map(Arc::new)), Length::new(0, 4));
    }
    param.ty = any_grid(&complete(whole));
    param.usual = (usual != param.ty).then_some(usual);
}

/// Python's hints hold an array to no number of axes, and seldom to a kind of member.
fn any_grid(ty: &Type) -> Type {
    match ty {
        Type::Seq(container, ..) if ty.is_grid() => {
            Type::seq(if ty.is_array() { Container::ARRAY } else { *container }, Type::Unknown)
        }
        Type::Seq(container, item, len) => Type::Seq(*container, any_grid(item).into(), *len),
        Type::Dict(key, item, len) => Type::Dict(key.clone(), any_grid(item).into(), *len),
        Type::Tuple(parts) => Type::Tuple(parts.iter().map(any_grid).collect()),
        Type::Union(parts) => Type::union(parts.iter().map(any_grid)),
        _ => ty.clone(),
    }
}

impl Hints<'_> {
    /// `class` is the one that `Self` stands for.
    pub fn resolve(&self, hint: &Hint, module: &str, class: Option<&str>) -> Type {
        self.resolve_at(hint, module, class, 0)
    }

    fn resolve_at(&self, hint: &Hint, module: &str, class: Option<&str>, depth: usize) -> Type {
        let inner = |hint: &Hint| self.resolve_at(hint, module, class, depth + 1);
        let (name, args) = match hint {
            _ if depth > MAX_DEPTH => return self.unsure(Type::Unknown),
            Hint::Computed => return self.unsure(Type::Unknown),
            Hint::Absent | Hint::Ellipsis => return Type::Unknown,
            Hint::None => return Type::None,
            Hint::Literal(values) => return Type::Choice(values.clone()),
            Hint::Union(members) => {
                return Type::union(
                    members.iter().map(|member| self.resolve_at(member, module, class, depth)),
                );
            }
            Hint::Name(name, args) => (name, args),
        };
        let path = self.origin(module, name);
        let (home, local) = path.rsplit_once('.').unwrap_or((module, &path));
        if let Some(alias) = self.outlines.get(home).and_then(|outline| outline.aliases.get(local)) {
            // An alias that mentions itself twice would double the work at each level.
            return self.resolve_at(alias, home, class, depth + 2);
        }
        let nested = class.and_then(|class| self.names.resolve(class, name));
        if let Some(Symbol::Class(found)) = self
            .names
            .resolve("", &path)
            .filter(|_| path.contains('.') || path == "complex")
            .or(nested)
            .or_else(|| {
                self.names
                    .resolve(module, name)
                    .filter(|own| path == *name || matches!(own, Symbol::Class(class) if self.is_own(class)))
            })
        {
            return self.class_type(&found, depth);
        }
        let arg = |place: usize| args.get(place).map_or(Type::Unknown, inner);
        let number = || Type::union([Type::INT, Type::FLOAT]);
        match (last_part(&path), &args[..]) {
            (
                "int" | "SupportsInt" | "SupportsIndex" | "Integral" | "int64" | "int32" | "integer" | "int_",
                _,
            ) => Type::INT,
            ("float" | "float64" | "float32" | "floating", _) => Type::FLOAT,
            ("Number" | "Real" | "SupportsFloat", _) => number(),
            ("bool", _) => Type::Bool,
            ("str" | "Text" | "AnyStr" | "LiteralString", _) => Type::STR,
            ("bytes" | "ByteString" | "bytearray" | "Buffer", _) => Type::BYTES,
            ("Any" | "object" | "Hashable" | "Sized", _) => Type::Unknown,
            ("Self", _) => class.map_or(Type::Unknown, |class| Type::Object(class.into())),
            ("Optional", _) => Type::union([arg(0), Type::None]),
            ("Union", _) => Type::union(args.iter().map(inner)),
            ("Annotated", _) => self.unsure(arg(0)),
            ("Final" | "Required" | "NotRequired" | "InitVar", _) => arg(0),
            (
                "list" | "List" | "Sequence" | "MutableSequence" | "Iterable" | "Collection" | "Container"
                | "Reversible" | "Iterator",
                _,
            ) => Type::list(arg(0)),
            ("set" | "Set" | "frozenset" | "FrozenSet" | "AbstractSet" | "MutableSet", _) => {
                Type::seq(Container::Set, arg(0))
            }
            ("tuple" | "Tuple", [] | [_, Hint::Ellipsis]) => Type::seq(Container::Tuple, arg(0)),
            ("tuple" | "Tuple", parts) => Type::Tuple(parts.iter().map(inner).collect()),
            ("dict" | "Dict" | "Mapping" | "MutableMapping" | "OrderedDict", _) => Type::dict(arg(0), arg(1)),
            ("ndarray" | "NDArray" | "ArrayLike", _) => {
                let ty =
                    Type::seq(Container::ARRAY, if arg(0) == Type::INT { Type::INT } else { Type::FLOAT });
                if args.is_empty() { ty } else { self.unsure(ty) }
            }
            ("Series", _) if path.starts_with("pandas.") => Type::seq(Container::Series, Type::FLOAT),
            ("DataFrame", _) if path.starts_with("pandas.") => Type::seq(Container::Frame, Type::Unknown),
            ("Callable", _) => self.unsure(crate::library::function_type()),
            ("type" | "Type", _) => self.unsure(Type::Foreign("a class".into())),
            // A lone capital that is defined nowhere is a type parameter of the class.
            (other, _) if other.len() <= 2 => Type::Unknown,
            _ => self.unsure(Type::Foreign(path.as_str().into())),
        }
    }

    fn unsure(&self, ty: Type) -> Type {
        self.is_unsure.set(true);
        ty
    }

    fn is_own(&self, class: &str) -> bool {
        class.match_indices('.').any(|(dot, _)| self.outlines.contains_key(&class[..dot]))
    }

    /// The dotted path that `name` has where it is defined.
    fn origin(&self, module: &str, name: &str) -> String {
        let (head, tail) = name.split_at(name.find('.').unwrap_or(name.len()));
        let import = |module: &str, name: &str| self.names.modules.get(module)?.imports.get(name).cloned();
        let mut path = import(module, head).map_or(name.to_owned(), |origin| format!("{origin}{tail}"));
        for _ in 0..MAX_DEPTH {
            let Some(further) = path.rsplit_once('.').and_then(|(home, name)| import(home, name)) else {
                break;
            };
            path = further;
        }
        path
    }

    fn class_type(&self, path: &str, depth: usize) -> Type {
        let home = path.rmatch_indices('.').find_map(|(dot, _)| {
            Some((
                &path[..dot],
                self.outlines
                    .get(&path[..dot])?
                    .classes
                    .iter()
                    .find(|class| class.name == path[dot + 1..])?,
            ))
        });
        let Some((module, class)) = home else { return Type::Object(path.into()) };
        let derives = |name: &str| class.bases.iter().any(|base| last_part(base) == name);
        let is_record = derives_from(&ancestry(module, class, self.names, self.outlines), &["TypedDict"]);
        self.is_unsure.set(self.is_unsure.get() || is_record || derives("Protocol"));
        match () {
            () if is_record => Type::Record(
                class
                    .fields
                    .iter()
                    .map(|field| {
                        (field.name.as_str().into(), self.resolve_at(&field.hint, module, None, depth + 2))
                    })
                    .collect(),
            ),
            () if derives("Protocol") => Type::Unknown,
            () => Type::Object(path.into()),
        }
    }
}
