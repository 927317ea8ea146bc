//! What the shape of an expression says about it.

use std::ops::Range;

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Attribute, BinOp, Block, Expr, Lit, Macro, Path, Stmt, UnOp};

/// How tightly operators bind.
pub const COMPARISON: u8 = 4;
pub const CAST: u8 = 11;
pub const PREFIX: u8 = 12;
pub const POSTFIX: u8 = 13;

pub const PANICS: [&str; 4] = ["panic", "unreachable", "todo", "unimplemented"];

pub fn attributes(expr: &Expr) -> &[Attribute] {
    macro_rules! of {
        ($($kind:ident)*) => { match expr { $(Expr::$kind(own) => &own.attrs,)* _ => &[] } };
    }
    of!(Array Assign Async Await Binary Block Break Call Cast Closure Const Continue Field ForLoop If Index Let Lit Loop
        Macro Match MethodCall Paren Path Range RawAddr Reference Repeat Return Struct Try Tuple Unary Unsafe While)
}

/// As `Spanned` would give, which prints the whole expression to find out.
pub fn range(expr: &Expr) -> Range<usize> {
    start(expr)..end(expr)
}

fn start(expr: &Expr) -> usize {
    let first: Span = match expr {
        _ if !attributes(expr).is_empty() => expr.span(),
        Expr::Assign(own) => return start(&own.left),
        Expr::Binary(own) => return start(&own.left),
        Expr::Call(own) => return start(&own.func),
        Expr::Cast(own) => return start(&own.expr),
        Expr::Field(own) => return start(&own.base),
        Expr::Index(own) => return start(&own.expr),
        Expr::MethodCall(own) => return start(&own.receiver),
        Expr::Try(own) => return start(&own.expr),
        Expr::Block(own) if own.label.is_none() => own.block.brace_token.span.open(),
        Expr::ForLoop(own) if own.label.is_none() => own.for_token.span,
        Expr::Loop(own) if own.label.is_none() => own.loop_token.span,
        Expr::While(own) if own.label.is_none() => own.while_token.span,
        Expr::If(own) => own.if_token.span,
        Expr::Match(own) => own.match_token.span,
        Expr::Paren(own) => own.paren_token.span.open(),
        Expr::Lit(own) => own.lit.span(),
        _ => expr.span(),
    };
    first.byte_range().start
}

fn end(expr: &Expr) -> usize {
    let last: Span = match expr {
        Expr::Assign(own) => return end(&own.right),
        Expr::Binary(own) => return end(&own.right),
        Expr::Closure(own) => return end(&own.body),
        Expr::If(syn::ExprIf { else_branch: Some((_, other)), .. }) => return end(other),
        Expr::If(syn::ExprIf { then_branch: block, .. })
        | Expr::Block(syn::ExprBlock { block, .. })
        | Expr::ForLoop(syn::ExprForLoop { body: block, .. })
        | Expr::Loop(syn::ExprLoop { body: block, .. })
        | Expr::While(syn::ExprWhile { body: block, .. }) => block.brace_token.span.close(),
        Expr::Call(own) => own.paren_token.span.close(),
        Expr::MethodCall(own) => own.paren_token.span.close(),
        Expr::Paren(own) => own.paren_token.span.close(),
        Expr::Index(own) => own.bracket_token.span.close(),
        Expr::Match(own) => own.brace_token.span.close(),
        Expr::Try(own) => own.question_token.span,
        Expr::Lit(own) => own.lit.span(),
        _ => expr.span(),
    };
    last.byte_range().end
}

pub fn statement_range(statement: &Stmt) -> Range<usize> {
    match statement {
        Stmt::Expr(Expr::Verbatim(nothing), Some(semi)) if nothing.is_empty() => semi.span.byte_range(),
        Stmt::Expr(expr, Some(semi)) => start(expr)..semi.span.byte_range().end,
        Stmt::Expr(expr, None) => range(expr),
        Stmt::Local(own) if own.attrs.is_empty() => {
            own.let_token.span.byte_range().start..own.semi_token.span.byte_range().end
        }
        _ => statement.span().byte_range(),
    }
}

/// The block's statements, without its braces and inner attributes.
pub fn inside(block: &Block) -> Range<usize> {
    let close = block.brace_token.span.close().byte_range().start;
    let edges = block.stmts.first().zip(block.stmts.last());
    edges.map_or(close..close, |(first, last)| statement_range(first).start..statement_range(last).end)
}

pub fn symbol<'a>(text: &'a str, op: &BinOp) -> &'a str {
    &text[op.span().byte_range()]
}

pub fn strength(symbol: &str) -> u8 {
    match symbol {
        "||" => 2,
        "&&" => 3,
        "==" | "!=" | "<" | "<=" | ">" | ">=" => COMPARISON,
        "|" => 5,
        "^" => 6,
        "&" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => 0,
    }
}

pub fn binding(text: &str, expr: &Expr) -> u8 {
    match expr {
        Expr::Binary(own) => strength(symbol(text, &own.op)),
        Expr::Cast(_) => CAST,
        Expr::Unary(_) | Expr::Reference(_) => PREFIX,
        Expr::Assign(_) | Expr::Range(_) | Expr::Closure(_) | Expr::Return(_) | Expr::Break(_) => 0,
        _ => POSTFIX,
    }
}

pub fn bare(expr: &Expr) -> &Expr {
    if let Expr::Paren(own) = expr { bare(&own.expr) } else { expr }
}

pub fn last_word(path: &Path) -> String {
    path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

/// The name of the function or method, if it is a call.
pub fn callee(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Call(own) => {
            Some(if let Expr::Path(name) = &*own.func { last_word(&name.path) } else { String::new() })
        }
        Expr::MethodCall(own) => Some(own.method.to_string()),
        Expr::Try(own) => callee(&own.expr),
        Expr::Await(own) => callee(&own.base),
        _ => None,
    }
}

pub fn is_place(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Unary(own) => matches!(own.op, UnOp::Deref(_)),
        other => matches!(other, Expr::Path(_) | Expr::Field(_) | Expr::Index(_)),
    }
}

/// Whether it is a `let`, or a chain with one.
pub fn has_let(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(own) => matches!(own.op, BinOp::And(_)) && (has_let(&own.right) || has_let(&own.left)),
        _ => matches!(expr, Expr::Let(_)),
    }
}

/// Whether the compiler may know its value. `is_known` says so of a variable.
pub fn is_constant(expr: &Expr, is_known: &dyn Fn(&str) -> bool) -> bool {
    let inner = |expr: &Expr| is_constant(expr, is_known);
    match bare(expr) {
        Expr::Lit(_) => true,
        Expr::Path(own) => Some(last_word(&own.path))
            .is_some_and(|name| name.starts_with(char::is_uppercase) || is_known(&name)),
        Expr::Unary(own) => inner(&own.expr),
        Expr::Cast(own) => inner(&own.expr),
        Expr::Reference(own) => inner(&own.expr),
        Expr::Repeat(own) => inner(&own.expr),
        Expr::Field(own) => inner(&own.base),
        Expr::Index(own) => inner(&own.expr) && inner(&own.index),
        Expr::Binary(own) => inner(&own.right) && inner(&own.left),
        Expr::Array(own) => own.elems.iter().all(inner),
        Expr::Tuple(own) => own.elems.iter().all(inner),
        Expr::Range(own) => own.start.iter().chain(&own.end).all(|edge| inner(edge)),
        Expr::Struct(own) => own.fields.iter().all(|field| inner(&field.expr)),
        Expr::Call(own) => inner(&own.func) && own.args.iter().all(inner),
        _ => false,
    }
}

/// The value of a whole number that is written out.
pub fn whole(expr: &Expr) -> Option<u128> {
    if let Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) = bare(expr) {
        number.base10_parse().ok()
    } else {
        None
    }
}

pub fn is_panic(call: &Macro) -> bool {
    PANICS.contains(&last_word(&call.path).as_str())
}

/// Whether it ends by making an error, or by panicking.
pub fn fails(expr: &Expr) -> bool {
    match expr {
        Expr::Return(own) => own.expr.as_deref().is_some_and(fails),
        Expr::Block(own) => block_fails(&own.block),
        Expr::Macro(own) => is_panic(&own.mac),
        _ => callee(expr).is_some_and(|name| name == "Err"),
    }
}

pub fn block_fails(block: &Block) -> bool {
    match block.stmts.last() {
        Some(Stmt::Expr(expr, _)) => fails(expr),
        Some(Stmt::Macro(own)) => is_panic(&own.mac),
        _ => false,
    }
}
