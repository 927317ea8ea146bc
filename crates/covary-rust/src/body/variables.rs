//! The variables in scope, and the mutants of those that are numbers.

use std::ops::Range;

use covary_core::mutation::Operator;
use syn::visit::Visit;
use syn::{Expr, Lit, Pat, Type};

use super::syntax::{POSTFIX, PREFIX, bare, callee, is_constant};
use super::walk::{At, Role, Walker};

const NUMBERS: [&str; 14] =
    ["i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize", "f32", "f64"];
/// Calls whose result has whatever type its later use asks for.
const OPEN: [&str; 8] = ["collect", "into", "try_into", "parse", "sum", "product", "default", "unzip"];

#[derive(Default)]
pub struct Variable {
    pub name: String,
    pub number: Option<&'static str>,
    /// It was declared without a value.
    pub is_unset: bool,
    /// The compiler's lints know its value.
    pub is_known: bool,
    /// Its type may rest on any one use of it.
    pub is_open: bool,
}

fn number_named(name: &str) -> Option<&'static str> {
    NUMBERS.into_iter().find(|known| *known == name)
}

pub fn number_type(ty: &Type) -> Option<&'static str> {
    if let Type::Path(own) = ty { number_named(&own.path.get_ident()?.to_string()) } else { None }
}

impl Walker<'_> {
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().rfind(|variable| variable.name == name)
    }

    pub fn named(&self, expr: &Expr) -> Option<&Variable> {
        if let Expr::Path(own) = bare(expr) {
            self.variable(&own.path.get_ident()?.to_string())
        } else {
            None
        }
    }

    pub fn is_known(&self, expr: &Expr) -> bool {
        is_constant(expr, &|name| self.variable(name).is_some_and(|variable| variable.is_known))
    }

    /// The expression's type, where the source shows it to be a number's.
    pub fn number(&self, expr: &Expr) -> Option<&'static str> {
        match bare(expr) {
            Expr::Cast(own) => number_type(&own.ty),
            Expr::Lit(syn::ExprLit { lit: lit @ (Lit::Int(_) | Lit::Float(_)), .. }) => {
                number_named(lit.suffix())
            }
            other => self.named(other)?.number,
        }
    }

    pub fn declare(&mut self, pattern: &Pat, ty: Option<&Type>, value: Option<&Expr>) {
        match pattern {
            Pat::Type(own) => self.declare(&own.pat, Some(&own.ty), value),
            Pat::Ident(own) if own.by_ref.is_none() && own.subpat.is_none() => {
                let is_open = |value: &Expr| match value {
                    Expr::MethodCall(call) if call.turbofish.is_some() => false,
                    _ => callee(value).is_some_and(|name| OPEN.contains(&name.as_str())),
                };
                self.variables.push(Variable {
                    name: own.ident.to_string(),
                    number: ty.map_or_else(|| self.number(value?), number_type),
                    is_unset: false,
                    is_known: own.mutability.is_none() && value.is_some_and(|value| self.is_known(value)),
                    is_open: ty.is_none() && value.is_some_and(is_open),
                })
            }
            _ => Bindings(&mut self.variables).visit_pat(pattern),
        }
    }

    pub fn vary(&mut self, expr: &Expr, range: Range<usize>, at: At) {
        let Some(Variable { name, number: Some(ty), is_known, .. }) = self.named(expr) else { return };
        if matches!(at.role, Role::Borrowed | Role::Assigned) || at.is_folded {
            return;
        }
        let is_alike = |other: &&Variable| {
            let is_visible = || self.variable(&other.name).is_some_and(|found| std::ptr::eq(found, *other));
            other.number == Some(ty)
                && other.name != *name
                && !other.is_unset
                && !other.is_known
                && is_visible()
        };
        let other = self.variables.iter().rfind(is_alike).map(|other| other.name.clone());
        if !ty.starts_with('u') && at.binds != PREFIX && !is_known {
            let negated = if at.binds == POSTFIX { format!("(-{name})") } else { format!("-{name}") };
            self.offer(Operator::UnaryInsertion, range.clone(), &negated, None);
        }
        if let Some(other) = other {
            self.offer(Operator::ScalarVariableReplacement, range, &other, None);
        }
    }
}

struct Bindings<'a>(&'a mut Vec<Variable>);

impl Visit<'_> for Bindings<'_> {
    fn visit_pat_ident(&mut self, own: &syn::PatIdent) {
        self.0.push(Variable { name: own.ident.to_string(), ..Variable::default() });
        syn::visit::visit_pat_ident(self, own);
    }
}
