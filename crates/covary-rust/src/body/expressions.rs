//! Walks expressions, and works out where a switch would change what the original does.

use syn::visit::{self, Visit};
use syn::{Expr, ExprClosure};

use super::Shape;
use super::defaults::{defaults, is_unit};
use super::syntax::{
    CAST, POSTFIX, PREFIX, attributes, bare, callee, fails, has_let, is_constant, is_place, range,
};
use super::walk::{At, CONST, Care, Role, TOO_DEEP, Walker};

const MAX_DEPTH: usize = 60;
/// A borrowed constant is repeated for each of its mutants. One with more tokens than this is a table.
const MAX_TABLE: usize = 130;
/// Methods of the standard library whose results do nothing that matters when they are dropped.
const INERT: &str = "abs as_bytes as_ref as_slice as_str bytes ceil char_indices chars count enumerate first floor get \
    is_empty iter last len max min pow rev round sqrt to_string trim trim_end trim_start";

impl Walker<'_> {
    pub fn expr(&mut self, expr: &Expr, at: At) {
        if !self.cfg.allows(attributes(expr)) {
            return;
        }
        self.nested(|this| {
            let is_borrowed = matches!(at.role, Role::Read | Role::Matched | Role::Receiver | Role::Borrowed);
            let is_promoted =
                is_borrowed && at.role != Role::Read && !is_place(expr) && is_constant(expr, &|_| false);
            if is_promoted {
                // It lasts for ever only while it is a constant.
                this.within.is_sealed = true;
                if this.words_in(&range(expr)).count() > MAX_TABLE {
                    this.mute(CONST);
                }
            } else if is_borrowed && !is_place(expr) && (at.role == Role::Borrowed || may_need_drop(expr)) {
                this.temporary();
            }
            this.within.depth += usize::from(!at.is_else);
            if this.within.depth > MAX_DEPTH {
                this.mute(TOO_DEEP);
            }
            this.open(range(expr), this.can_switch(expr, at).then_some(Shape::Expression), at.is_scope);
            this.within.is_error_path |= !matches!(expr, Expr::Block(_)) && fails(expr);
            this.parts(expr, at);
        });
    }

    fn can_switch(&self, expr: &Expr, at: At) -> bool {
        let is_copied = match at.role {
            Role::Value | Role::Read | Role::Cast => true,
            Role::Matched => !self.has_ref,
            _ => false,
        };
        match bare(expr) {
            _ if at.is_else
                || at.role == Role::Assigned
                || has_let(expr)
                || self.text[range(expr)].starts_with(['#', '/']) =>
            {
                false
            }
            Expr::Block(_) | Expr::Closure(_) | Expr::Async(_) => false,
            Expr::Path(_) => is_copied && self.number(expr).is_some(),
            Expr::Binary(_) => true,
            _ if at.role == Role::Cast => false,
            // A test is a `bool`, and so is copied.
            _ => !is_place(expr) || at.is_scope && at.role == Role::Value,
        }
    }

    fn parts(&mut self, expr: &Expr, at: At) {
        let receiver = At::role(Role::Receiver, POSTFIX);
        match expr {
            Expr::Lit(own) => self.constant(&own.lit, own.lit.span().byte_range(), at),
            Expr::Path(_) => self.vary(expr, range(expr), at),
            Expr::Unary(own) => self.unary(own, range(expr), at),
            Expr::Binary(own) => self.binary(own, at),
            Expr::Paren(own) => self.expr(&own.expr, At { binds: 0, is_scope: false, ..at }),
            Expr::Cast(own) => self
                .expr(&own.expr, At { care: at.care, is_folded: at.is_folded, ..At::role(Role::Cast, CAST) }),
            Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::RawAddr(syn::ExprRawAddr { expr, .. }) => {
                self.expr(expr, At::role(Role::Borrowed, PREFIX))
            }
            Expr::Field(own) => self.expr(&own.base, receiver),
            Expr::Index(own) => {
                self.expr(&own.expr, receiver);
                self.expr(
                    &own.index,
                    At {
                        care: if self.is_known(&own.index) { Care::NotMore } else { Care::None },
                        ..At::default()
                    },
                );
            }
            Expr::MethodCall(own) => {
                self.expr(&own.receiver, receiver);
                self.within.is_error_path |=
                    ["expect", "map_err", "ok_or", "ok_or_else"].iter().any(|name| own.method == name);
                own.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            Expr::Assign(own) => {
                self.expr(&own.left, At::role(Role::Assigned, 0));
                self.visit_expr(&own.right);
            }
            Expr::Array(_) | Expr::Tuple(_) | Expr::Struct(_) | Expr::Call(_)
                if at.role == Role::Assigned => {}
            Expr::Repeat(own) => self.visit_expr(&own.expr),
            Expr::Let(own) => {
                self.expr(&own.expr, At::role(Role::Matched, 4));
                self.declare(&own.pat, None, None);
            }
            Expr::Return(syn::ExprReturn { expr: Some(value), .. }) => {
                self.results(value);
                self.visit_expr(value);
            }
            Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
                self.within.is_sealed |= at.role == Role::Cast;
                self.block(block, At { is_scope: at.is_scope, ..at.branch() }, false);
            }
            Expr::Const(own) => {
                self.mute(CONST);
                self.silence();
                self.block(&own.block, At::scope(), false);
            }
            Expr::Async(own) => self.returning(vec![], |this| this.block(&own.block, At::scope(), false)),
            Expr::Closure(own) => self.closure(own),
            Expr::If(own) => self.choice(own, range(expr), at),
            Expr::Match(own) => self.arms(own, at),
            Expr::While(own) => self.repeat_while(own, range(expr)),
            Expr::ForLoop(own) => self.repeat_for(own, range(expr)),
            Expr::Loop(own) => self.repeat(&own.body),
            Expr::Macro(own) => self.call(&own.mac),
            _ => visit::visit_expr(self, expr),
        }
    }

    fn closure(&mut self, own: &ExprClosure) {
        self.scoped(|this| {
            own.inputs.iter().for_each(|input| this.declare(input, None, None));
            if !matches!(*own.body, Expr::Block(_)) {
                this.mark(range(&own.body), Some(Shape::Expression));
            }
            let is_unit = matches!(own.output, syn::ReturnType::Type(..)) && is_unit(&own.output);
            this.returning(defaults(&own.output), |this| this.expr(&own.body, At { is_unit, ..At::scope() }));
        });
    }

    pub fn returning(&mut self, defaults: Vec<String>, work: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.defaults, defaults);
        work(self);
        self.defaults = outer;
    }
}

fn may_need_drop(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(_)
        | Expr::Binary(_)
        | Expr::Unary(_)
        | Expr::Cast(_)
        | Expr::Range(_)
        | Expr::Reference(_) => false,
        other => callee(other).is_none_or(|name| !INERT.split(' ').any(|known| known == name)),
    }
}

impl Visit<'_> for Walker<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.expr(expr, At::default());
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        if field.colon_token.is_some() && self.cfg.allows(&field.attrs) {
            self.visit_expr(&field.expr);
        }
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}
    fn visit_block(&mut self, _: &syn::Block) {}
    fn visit_path(&mut self, _: &syn::Path) {}
    fn visit_type(&mut self, _: &syn::Type) {}
}
