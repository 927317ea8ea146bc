//! Walks functions and blocks, removing statements and replacing results.

use std::ops::Range;

use covary_core::mutation::Operator;
use quote::ToTokens;
use syn::{Attribute, Block, Expr, FnArg, ImplItem, Item, Local, Macro, Pat, Signature, Stmt};

use super::Shape;
use super::defaults::{defaults, is_unit};
use super::macros::{effect, is_logging};
use super::syntax::{
    attributes, callee, fails, inside, is_panic, last_word, range, statement_range, strength, symbol,
};
use super::walk::{At, CONST, Care, LOGGING, PRAGMA, Role, Walker};

const NOTHING_FOLLOWS: &str = "nothing follows the statement that was removed";

impl Walker<'_> {
    pub fn function(&mut self, attributes: &[Attribute], signature: &Signature, block: &Block) {
        let outer = std::mem::take(&mut self.variables);
        self.nested(|this| {
            let is_skip = |own: &Attribute| {
                !own.path().is_ident("doc") && own.to_token_stream().to_string().contains("mutants :: skip")
            };
            if attributes.iter().any(is_skip) {
                this.mute(PRAGMA);
            }
            if signature.constness.is_some() {
                this.mute(CONST);
                this.silence();
            }
            this.body.entries.extend((!this.within.is_silent).then(|| inside(block).start));
            for input in &signature.inputs {
                match input {
                    FnArg::Typed(own) if this.cfg.allows(&own.attrs) => {
                        this.declare(&own.pat, Some(&own.ty), None)
                    }
                    _ => {}
                }
            }
            let at = At { is_unit: is_unit(&signature.output), ends_function: true, ..At::scope() };
            this.returning(defaults(&signature.output), |this| this.block(block, at, true));
        });
        self.variables = outer;
    }

    pub fn block(&mut self, block: &Block, at: At, is_function: bool) {
        let compiled: Vec<&Stmt> =
            block.stmts.iter().filter(|statement| self.cfg.allows(statement_attributes(statement))).collect();
        // Before the edition of 2024, the tail's temporaries outlive the block's variables.
        let has_variables = compiled.iter().any(|statement| matches!(statement, Stmt::Local(_)));
        self.scoped(|this| {
            this.open(inside(block), Some(Shape::Statements), at.is_scope);
            for (place, statement) in compiled.iter().enumerate() {
                let is_last = place + 1 == compiled.len();
                let is_tail = is_last
                    && matches!(
                        statement,
                        Stmt::Expr(_, None) | Stmt::Macro(syn::StmtMacro { semi_token: None, .. })
                    );
                let at = if is_last { at.branch() } else { At { is_unit: true, ..At::scope() } };
                let at = At {
                    is_scope: !is_tail
                        || this.body.nodes[this.within.node.unwrap_or_default()].is_scope && !has_variables,
                    ..at
                };
                this.nested(|this| this.statement(statement, at, is_tail, is_function));
            }
        });
    }

    fn statement(&mut self, statement: &Stmt, at: At, is_tail: bool, is_function: bool) {
        let bytes = statement_range(statement);
        self.anchor(&bytes);
        match statement {
            Stmt::Item(item) => return self.item(item),
            Stmt::Expr(Expr::Verbatim(_), _) => return,
            _ => self.probe_statement(&bytes),
        }
        self.mark(bytes.clone(), None);
        match statement {
            Stmt::Local(own) => self.local(own, bytes),
            Stmt::Expr(expr, _) => {
                if is_tail && is_function {
                    self.nested(|this| {
                        this.open(bytes.start..bytes.start, Some(Shape::Exit), true);
                        this.results(expr);
                    });
                }
                self.open(bytes.clone(), Some(Shape::Statements), at.is_scope);
                self.removal(expr, bytes, "", at, is_tail);
                self.expr(expr, At { is_scope: false, ..at });
            }
            Stmt::Macro(own) => {
                self.open(bytes.clone(), Some(Shape::Statements), at.is_scope);
                self.macro_removal(&own.mac, bytes, "", at);
                self.call(&own.mac);
            }
            Stmt::Item(_) => {}
        }
    }

    fn local(&mut self, own: &Local, bytes: Range<usize>) {
        let known = self.variables.len();
        if let Some(init) = &own.init {
            let (pattern, is_signed) = match &own.pat {
                Pat::Type(typed) => (
                    &*typed.pat,
                    super::variables::number_type(&typed.ty).is_some_and(|ty| !ty.starts_with('u')),
                ),
                other => (other, false),
            };
            let (role, care) = match pattern {
                Pat::Ident(name) if name.by_ref.is_none() => {
                    let is_known = name.mutability.is_none() && self.is_known(&init.expr);
                    (Role::Value, if is_known { self.care_for(&name.ident) } else { Care::None })
                }
                _ => (Role::Matched, Care::None),
            };
            self.expr(&init.expr, At { role, care, is_signed, ..At::scope() });
            if let Some((_, other)) = &init.diverge {
                self.let_else(other, bytes);
            }
        }
        self.declare(&own.pat, None, own.init.as_ref().map(|init| &*init.expr));
        self.variables[known..].iter_mut().for_each(|variable| variable.is_unset = own.init.is_none());
    }

    /// The lints follow a constant through a variable.
    fn care_for(&self, name: &syn::Ident) -> Care {
        let divides = |words: &[(usize, &str)]| match [words[0].1, words[1].1, words[2].1] {
            ["/" | "%", "=" | "(", word] | [_, "/" | "%", word] => name == word,
            _ => false,
        };
        if self.words.windows(3).any(divides) { Care::NotZero } else { Care::None }
    }

    fn item(&mut self, item: &Item) {
        match item {
            Item::Fn(own) => self.function(&own.attrs, &own.sig, &own.block),
            Item::Impl(own) => {
                for item in &own.items {
                    match item {
                        ImplItem::Fn(own) if self.cfg.allows(&own.attrs) => {
                            self.function(&own.attrs, &own.sig, &own.block)
                        }
                        _ => {}
                    }
                }
            }
            Item::Const(syn::ItemConst { expr, .. }) | Item::Static(syn::ItemStatic { expr, .. }) => {
                self.mute(CONST);
                self.silence();
                self.expr(expr, At::scope());
            }
            _ => {}
        }
    }

    pub fn results(&mut self, value: &Expr) {
        let bytes = range(value);
        let is_needed =
            self.words_in(&bytes).any(|word| self.variable(word).is_some_and(|variable| variable.is_open));
        // A literal has mutants of its own.
        if is_needed
            || !attributes(value).is_empty()
            || matches!(value, Expr::Lit(_) | Expr::Return(_))
            || matches!(value, Expr::Macro(own) if is_panic(&own.mac))
        {
            return;
        }
        let old: String = self.words_in(&bytes).collect();
        self.nested(|this| {
            this.within.is_error_path |= fails(value);
            for other in this.defaults.clone().iter().filter(|other| other.replace(' ', "") != old) {
                this.offer(Operator::ReturnValue, bytes.clone(), other, None);
            }
        });
    }

    /// `nothing` is what takes its place.
    pub fn removal(&mut self, expr: &Expr, bytes: Range<usize>, nothing: &str, at: At, is_tail: bool) {
        let ends = |is_last: bool| is_last.then_some(NOTHING_FOLLOWS);
        let is_unset = |target: &Expr| match target {
            Expr::Tuple(own) => {
                own.elems.iter().any(|part| self.named(part).is_some_and(|variable| variable.is_unset))
            }
            _ => self.named(target).is_some_and(|variable| variable.is_unset),
        };
        let is_written = |expr: &Expr| matches!(expr, Expr::Macro(own) if matches!(last_word(&own.mac.path).as_str(), "write" | "writeln"));
        let (operator, proof) = match expr {
            Expr::Macro(own) => return self.macro_removal(&own.mac, bytes, nothing, at),
            Expr::Assign(own) if !is_unset(&own.left) => (Operator::StatementDeletion, None),
            Expr::Binary(own) if strength(symbol(self.text, &own.op)) == 0 => {
                (Operator::StatementDeletion, None)
            }
            // The block has another type, which it may owe to this never returning.
            _ if !at.is_unit
                && (is_tail || callee(expr).is_none_or(|name| matches!(name.as_str(), "exit" | "abort"))) =>
            {
                return;
            }
            Expr::Return(own) if own.expr.is_none() => (Operator::StatementDeletion, ends(at.ends_function)),
            Expr::Return(_) if fails(expr) => (Operator::StatementDeletion, None),
            Expr::Continue(own) => (Operator::StatementDeletion, ends(at.ends_loop && own.label.is_none())),
            Expr::Break(own) if own.expr.is_none() => (Operator::StatementDeletion, None),
            Expr::Try(own) if is_written(&own.expr) => (Operator::VoidCallRemoval, None),
            _ if callee(expr).is_some() => (Operator::VoidCallRemoval, None),
            _ => return,
        };
        self.nested(|this| {
            this.within.is_error_path |= fails(expr);
            this.offer(operator, bytes, nothing, proof);
        });
    }

    fn macro_removal(&mut self, call: &Macro, bytes: Range<usize>, nothing: &str, at: At) {
        let is_check = if is_panic(call) { at.is_unit.then_some(true) } else { effect(call) };
        let Some(is_check) = is_check else { return };
        self.nested(|this| {
            if is_logging(call) {
                this.mute(LOGGING);
            }
            this.within.is_error_path |= is_check;
            this.offer(
                if is_check { Operator::StatementDeletion } else { Operator::VoidCallRemoval },
                bytes,
                nothing,
                None,
            );
        });
    }
}

fn statement_attributes(statement: &Stmt) -> &[Attribute] {
    match statement {
        Stmt::Local(own) => &own.attrs,
        Stmt::Macro(own) => &own.attrs,
        // Those of an operation are kept with its first operand.
        Stmt::Expr(expr, _) => {
            let first = std::iter::successors(Some(expr), |expr| match expr {
                Expr::Assign(own) => Some(&*own.left),
                Expr::Binary(own) => Some(&*own.left),
                Expr::Cast(own) => Some(&*own.expr),
                _ => None,
            });
            first.map(attributes).find(|found| !found.is_empty()).unwrap_or_default()
        }
        Stmt::Item(Item::Fn(own)) => &own.attrs,
        Stmt::Item(Item::Impl(own)) => &own.attrs,
        Stmt::Item(Item::Const(own)) => &own.attrs,
        Stmt::Item(Item::Static(own)) => &own.attrs,
        Stmt::Item(_) => &[],
    }
}
