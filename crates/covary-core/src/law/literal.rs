//! Reads values and example calls from text, without running anything.

use num_bigint::BigInt;

use super::compile::LawError;
use super::expr::Expr;
use super::parse::parse;
use super::resolve::{Namespace, Resolver};
use crate::catalog::{Catalog, Input, Target};
use crate::value::grid::{DTYPE, rows_of};
use crate::value::{CONSTANT, Call, Callee, Grid, Op, SPREAD, SeqKind, Text, Value, Want};

/// An integer literal in any base, with or without underscores.
pub fn integer(text: &str) -> Option<BigInt> {
    let text = text.replace('_', "").to_lowercase();
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find_map(|(prefix, base)| Some((text.strip_prefix(prefix)?, base)));
    let (digits, base) = prefixed.unwrap_or((&text, 10));
    BigInt::parse_bytes(digits.as_bytes(), base)
}

/// Literals, and calls on literals, which become objects that no worker has built yet.
pub fn parse_value<'a>(
    text: &str,
    names: impl Into<Namespace<'a>>,
    catalog: &Catalog,
) -> Result<Value, LawError> {
    value(&resolved(text, names.into(), catalog)?, catalog).ok_or_else(|| not_literal(text))
}

/// The arguments of `text`, which must be a call of `target` on literals.
pub fn parse_call<'a>(
    text: &str,
    names: impl Into<Namespace<'a>>,
    target: &Target,
    catalog: &Catalog,
) -> Result<Input, LawError> {
    let call = call(&resolved(text, names.into(), catalog)?, catalog).ok_or_else(|| not_literal(text))?;
    if call.callee != target.callee() {
        return Err(LawError::new(
            format!("an example here must be a call of `{}`", target.name()),
            0..text.len(),
        ));
    }
    let mut input = target.input_of(&call);
    // The text does not always show what a function returns, but a receiver is of the target's class.
    if let (Some(Some(Value::Object(receiver))), Some(class)) = (input.first(), &target.class)
        && target.has_receiver()
        && catalog.class(&receiver.class).is_none()
    {
        input[0] = Some(Value::object(class.clone(), Call::clone(&receiver.recipe)));
    }
    Ok(input)
}

fn resolved(text: &str, names: Namespace, catalog: &Catalog) -> Result<Expr, LawError> {
    let mut resolver = Resolver::of_value(catalog, names);
    let tree = resolver.resolve(&parse(text)?)?;
    match resolver.variables.first() {
        Some(stray) => Err(LawError::new(format!("unknown name `{}`", stray.name), stray.span.clone())),
        None => Ok(tree),
    }
}

fn not_literal(text: &str) -> LawError {
    LawError::new("expected literals, or constructor calls on literals", 0..text.len())
}

fn values(nodes: &[Expr], catalog: &Catalog) -> Option<Vec<Value>> {
    nodes.iter().map(|node| value(node, catalog)).collect()
}

fn call(node: &Expr, catalog: &Catalog) -> Option<Call> {
    Some(match node {
        Expr::Call(callee, arguments) => {
            let mut keywords: Vec<(Text, Value)> = Vec::new();
            for (name, node) in &arguments.keywords {
                match value(node, catalog)? {
                    Value::Dict(entries) if &**name == SPREAD => {
                        for (key, value) in entries.iter() {
                            keywords.push((key.as_str()?.into(), value.clone()));
                        }
                    }
                    other => keywords.push((name.clone(), other)),
                }
            }
            Call::with(callee.clone(), values(&arguments.positional, catalog)?, keywords, Want::Result)
        }
        Expr::Operator(op, parts) => Call::new(Callee::Operator(*op), values(parts, catalog)?),
        Expr::Attribute(owner, name, _) => {
            Call::new(Callee::Attribute(name.clone()), vec![value(owner, catalog)?])
        }
        Expr::After(inner, None) => call(inner, catalog)?.wanting(Want::Argument(0, None)),
        _ => return None,
    })
}

fn value(node: &Expr, catalog: &Catalog) -> Option<Value> {
    match node {
        Expr::Literal(value) => Some(value.clone()),
        Expr::Seq(kind, parts) => Some(Value::seq(*kind, values(parts, catalog)?)),
        Expr::Dict(entries) => Some(Value::dict(
            entries
                .iter()
                .map(|(k, v)| value(k, catalog).zip(value(v, catalog)))
                .collect::<Option<Vec<_>>>()?,
        )),
        Expr::Builtin(builtin, args) => match (builtin.name, &values(args, catalog)?[..]) {
            ("set", []) => Some(Value::seq(SeqKind::Set, [])),
            ("array", [items]) => Some(Value::array(items.clone())),
            _ => None,
        },
        _ => made_by(call(node, catalog)?, catalog),
    }
}

/// The value that a call makes, as it would be read from the text of that call.
pub fn made_by(call: Call, catalog: &Catalog) -> Option<Value> {
    Some(match (&call.callee, &call.args[..]) {
        (Callee::Operator(Op::Float), [Value::Str(text)]) => Value::Float(text.parse().ok()?),
        (Callee::Grid(grid), [data]) => {
            let rows = if *grid == Grid::Frame { rows_of(data) } else { None };
            match rows.as_ref().unwrap_or(data) {
                Value::Seq(_, rows) => grid.holding(Value::list(rows.iter().cloned()), call.keywords.clone()),
                _ => Value::object(
                    grid.name(),
                    Call::with(function_of(*grid, catalog)?, call.args, call.keywords, call.want),
                ),
            }
        }
        (Callee::Method(name), [Value::Object(frame), dtypes @ Value::Dict(_)])
            if &**name == "astype" && frame.recipe.callee == Callee::Grid(Grid::Frame) =>
        {
            let keywords = frame.recipe.keywords.iter().cloned().chain([(DTYPE.into(), dtypes.clone())]);
            Grid::Frame.holding(frame.items()?.clone(), keywords.collect())
        }
        _ => match catalog.alias_for(&call).filter(|_| call.want == Want::Result) {
            Some(alias) => Value::object(
                alias.path.clone(),
                Call::with(alias.callee(), call.args, call.keywords, call.want),
            ),
            None => Value::object(likely_class(&call, catalog)?, call),
        },
    })
}

fn function_of(grid: Grid, catalog: &Catalog) -> Option<Callee> {
    catalog.grids.iter().find(|(own, _)| *own == grid).map(|(_, path)| Callee::Function((*path).into()))
}

fn likely_class(call: &Call, catalog: &Catalog) -> Option<Text> {
    let maker = if let Callee::Function(path) = &call.callee {
        catalog.function(path)
    } else {
        catalog.target_of(call)
    };
    let maker = maker.map(|id| &catalog.targets[id]);
    if let Some(class) =
        maker.filter(|_| call.want == Want::Result).and_then(|own| own.makes.clone().or(own.gives.clone()))
    {
        return Some(class);
    }
    match (&call.callee, call.args.first()) {
        (Callee::Function(path) | Callee::Data(path) | Callee::Scene(path), _) => {
            let class = catalog.function(path).and_then(|id| catalog.targets[id].class.clone());
            class.or(catalog.has_libraries.then(|| path.clone()))
        }
        (Callee::Restore(class), _) => Some(class.clone()),
        (Callee::Lambda(_), _) => Some(CONSTANT.into()),
        (Callee::Constant(path), _) => {
            let class = catalog.class(path.rsplit_once('.')?.0);
            let is_member = catalog.function(path).is_none() && catalog.class(path).is_none();
            Some(class.filter(|_| is_member).map_or(CONSTANT.into(), |class| class.path.clone()))
        }
        (_, Some(Value::Object(receiver))) => Some(receiver.class.clone()),
        _ => None,
    }
}

/// The value of a tree that has been parsed but not resolved.
pub(super) fn constant(node: &Expr, names: Namespace, catalog: &Catalog) -> Option<Value> {
    value(&Resolver::of_value(catalog, names).resolve(node).ok()?, catalog)
}
