//! Example inputs: the literals that tests, examples and doctests pass to functions. Nothing is run to find them.

use std::collections::BTreeMap;

use covary_core::catalog::{Catalog, Fit, Input, TargetId, Type};
use covary_core::value::{Call, Callee, Value};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, Lit, Token, UnOp};

use crate::body::literal;
use crate::scan::Source;

const MAX_CALLS: usize = 120;
const MAX_TEXT: usize = 200;
const MAX_DEPTH: usize = 100;

type Arguments = Vec<Option<Value>>;

#[derive(Default)]
struct Found {
    /// By the name that is called.
    calls: BTreeMap<String, Vec<Arguments>>,
    /// Every text, in order.
    texts: Vec<Value>,
}

/// `files` are names and texts. An input may lack some of its arguments.
pub fn seeds(
    source: &Source,
    catalog: &Catalog,
    files: &[(String, String)],
) -> BTreeMap<TargetId, Vec<Input>> {
    let read = |(name, text): &'_ (String, String)| {
        let mut found = Found::default();
        found.read(text.trim_start_matches('\u{feff}').parse().unwrap_or_default(), 0);
        found.read_examples(text);
        (name.clone(), found)
    };
    let found: Vec<(String, Found)> = files.iter().map(read).collect();
    let mut all = BTreeMap::new();
    for (id, (function, target)) in source.functions.iter().zip(&catalog.targets).enumerate() {
        let is_near = |(name, _): &&(String, Found)| *name == target.file;
        let is_test = |(name, _): &&(String, Found)| source.files.iter().all(|file| file.name != *name);
        let near =
            || found.iter().filter(is_near).chain(found.iter().filter(is_test)).map(|(_, found)| found);
        let names =
            [function.name.as_str()].into_iter().chain((function.name == "from_str").then_some("parse"));
        let mut calls: Vec<Arguments> = names
            .flat_map(|name| found.iter().filter_map(move |(_, own)| own.calls.get(name)))
            .flatten()
            .cloned()
            .collect();
        // A parser's tests often go through a helper or a table.
        if matches!(&target.params[..], [only] if only.ty == Type::STR)
            && matches!(function.returned, Some((_, true)))
        {
            calls.extend(near().flat_map(|own| &own.texts).map(|text| vec![Some(text.clone())]));
        }
        let mut inputs: Vec<Input> = Vec::new();
        for mut call in calls {
            if call.len() == target.params.len() + 1 && call[0].is_none() {
                call.remove(0);
            }
            let fitted = call
                .into_iter()
                .zip(0..)
                .map(|(value, place)| fitted(value?, &target.params.get(place)?.ty, catalog));
            let input: Input = fitted.collect();
            let is_useful = input.len() == target.params.len() && input.iter().any(Option::is_some);
            inputs
                .extend((is_useful && inputs.len() < MAX_CALLS && !inputs.contains(&input)).then_some(input));
        }
        all.extend((!inputs.is_empty()).then_some((id, inputs)));
    }
    all
}

fn fitted(value: Value, ty: &Type, catalog: &Catalog) -> Option<Value> {
    let byte = |item: &Value| u8::try_from(item.as_i64()?).ok();
    let value = match (ty, &value) {
        (Type::Bytes(_), Value::Seq(_, items)) => {
            Value::Bytes(items.iter().map(byte).collect::<Option<_>>()?)
        }
        (Type::Bytes(_), Value::Str(text)) => Value::Bytes(text.as_bytes().into()),
        _ => value,
    };
    (value.size() <= MAX_TEXT && ty.admits(&value, Fit::Drawn, catalog)).then_some(value)
}

impl Found {
    fn read(&mut self, tokens: TokenStream, depth: usize) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        for (place, token) in tokens.iter().enumerate() {
            let before = |steps: usize| place.checked_sub(steps).map(|place| &tokens[place]);
            let is_method = matches!(before(1), Some(TokenTree::Punct(sign)) if sign.as_char() == '.');
            let receiver = || {
                if let Some(TokenTree::Literal(own)) = before(2) {
                    literal(&Lit::new(own.clone()))
                } else {
                    None
                }
            };
            match (token, tokens.get(place + 1)) {
                (TokenTree::Group(_), _) if matches!(before(1), Some(TokenTree::Punct(sign)) if sign.as_char() == '#') =>
                    {}
                (TokenTree::Group(group), _) if depth < MAX_DEPTH => self.read(group.stream(), depth + 1),
                (TokenTree::Literal(own), _) => self.texts.extend(
                    literal(&Lit::new(own.clone()))
                        .filter(|text| text.as_str().is_some_and(|text| text.len() > 1)),
                ),
                (TokenTree::Ident(name), _) if is_method && name == "parse" => {
                    self.calls.entry("parse".into()).or_default().push(vec![receiver()])
                }
                (TokenTree::Ident(name), Some(TokenTree::Group(group)))
                    if group.delimiter() == Delimiter::Parenthesis =>
                {
                    let mut values: Arguments = expressions(group.stream()).iter().map(value).collect();
                    values.splice(0..0, is_method.then(receiver));
                    if values.iter().any(Option::is_some) {
                        self.calls.entry(name.to_string()).or_default().push(values);
                    }
                }
                _ => {}
            }
        }
    }

    /// The code blocks in its doc comments.
    fn read_examples(&mut self, text: &str) {
        let lines = text.lines().filter_map(|line| {
            line.trim_start().strip_prefix("///").or(line.trim_start().strip_prefix("//!"))
        });
        let lines: Vec<&str> = lines.map(|line| line.trim().strip_prefix("# ").unwrap_or(line)).collect();
        for block in lines.split(|line| line.trim_start().starts_with("```")).skip(1).step_by(2) {
            self.read(block.join("\n").parse().unwrap_or_default(), 0);
        }
    }
}

fn expressions(tokens: TokenStream) -> Vec<Expr> {
    // Parsing a long argument again at each level of its nesting would be slow, and it is no literal worth having.
    let is_short = tokens.to_string().len() <= 4 * MAX_TEXT;
    is_short
        .then(|| Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens).ok())
        .flatten()
        .into_iter()
        .flatten()
        .collect()
}

fn value(expression: &Expr) -> Option<Value> {
    let all = |items: &mut dyn Iterator<Item = &Expr>| items.map(value).collect::<Option<Vec<_>>>();
    match expression {
        Expr::Lit(own) => literal(&own.lit),
        Expr::Reference(syn::ExprReference { expr, .. }) | Expr::Paren(syn::ExprParen { expr, .. }) => {
            value(expr)
        }
        Expr::Unary(own) if matches!(own.op, UnOp::Neg(_)) => match value(&own.expr)? {
            Value::Int(number) => Some(Value::Int(-number)),
            other => other.as_f64().map(|x| Value::Float(-x)),
        },
        Expr::Array(own) => all(&mut own.elems.iter()).map(Value::list),
        Expr::Tuple(own) => all(&mut own.elems.iter()).map(Value::tuple),
        Expr::Macro(own) if own.mac.path.is_ident("vec") => {
            all(&mut expressions(own.mac.tokens.clone()).iter()).map(Value::list)
        }
        Expr::Path(own) if own.path.is_ident("None") => Some(Value::None),
        Expr::MethodCall(own)
            if ["to_string", "to_owned", "into", "to_vec", "as_bytes"]
                .iter()
                .any(|name| own.method == name) =>
        {
            value(&own.receiver)
        }
        Expr::Call(own) => {
            let Expr::Path(function) = &*own.func else { return None };
            let path: Vec<String> =
                function.path.segments.iter().map(|step| step.ident.to_string()).collect();
            let mut args = all(&mut own.args.iter())?;
            match path.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                ["Some" | "Ok"] | ["String", "from"] => args.pop(),
                [.., "Duration", "new" | "from_secs"] => Some(Value::object(
                    "std.Duration",
                    Call::new(Callee::Function("std.Duration".into()), args),
                )),
                _ => None,
            }
        }
        _ => None,
    }
}
