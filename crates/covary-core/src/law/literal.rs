//! Reads values and example calls from text, without running anything.

use num_bigint::BigInt;

use super::compile::LawError;
use super::expr::Expr;
use super::parse::parse;
use super::resolve::Resolver;
use crate::catalog::{Catalog, Input, Target};
use crate::value::{Call, Callee, Op, SeqKind, Text, Value, Want};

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
pub fn parse_value(text: &str, module: &str, catalog: &Catalog) -> Result<Value, LawError> {
    value(&resolved(text, module, catalog)?, catalog).ok_or_else(|| not_literal(text))
}

/// The arguments of `text`, which must be a call of `target` on literals.
pub fn parse_call(text: &str, module: &str, target: &Target, catalog: &Catalog) -> Result<Input, LawError> {
    let call = call(&resolved(text, module, catalog)?, catalog).ok_or_else(|| not_literal(text))?;
    if call.callee != target.callee() {
        return Err(LawError::new(
            format!("an example here must be a call of `{}`", target.name()),
            0..text.len(),
        ));
    }
    Ok(target.input_of(&call))
}

fn resolved(text: &str, module: &str, catalog: &Catalog) -> Result<Expr, LawError> {
    let mut resolver = Resolver::new(catalog, module, &[]);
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
            let keywords =
                arguments.keywords.iter().map(|(name, node)| Some((name.clone(), value(node, catalog)?)));
            Call::with(
                callee.clone(),
                values(&arguments.positional, catalog)?,
                keywords.collect::<Option<_>>()?,
                Want::Result,
            )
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
        _ => {
            let call = call(node, catalog)?;
            if let (Callee::Operator(Op::Float), [Value::Str(text)]) = (&call.callee, &call.args[..]) {
                return text.parse().ok().map(Value::Float);
            }
            Some(Value::object(likely_class(&call, catalog)?, call))
        }
    }
}

fn likely_class(call: &Call, catalog: &Catalog) -> Option<Text> {
    let maker = if let Callee::Function(path) = &call.callee {
        catalog.function(path)
    } else {
        catalog.target_of(call)
    };
    if let Some(class) =
        maker.filter(|_| call.want == Want::Result).and_then(|id| catalog.targets[id].makes.clone())
    {
        return Some(class);
    }
    match (&call.callee, call.args.first()) {
        (Callee::Function(path) | Callee::Data(path) | Callee::Scene(path), _) => {
            catalog.targets[catalog.function(path)?].class.clone()
        }
        (Callee::Constant(path), _) => Some(
            catalog
                .class(path.rsplit_once('.')?.0)
                .map_or(crate::value::CONSTANT.into(), |class| class.path.clone()),
        ),
        (_, Some(Value::Object(receiver))) => Some(receiver.class.clone()),
        _ => None,
    }
}

/// The value of a tree that has been parsed but not resolved.
pub(super) fn constant(node: &Expr, module: &str, catalog: &Catalog) -> Option<Value> {
    value(&Resolver::new(catalog, module, &[]).resolve(node).ok()?, catalog)
}
