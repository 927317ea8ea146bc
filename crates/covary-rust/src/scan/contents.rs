//! Tells what a file that the compiler has read could be, since the compiler's list has data beside code.

use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Expr, Item, Stmt};

use super::modules::{MAX_BYTES, parse};

#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    /// Items that may hold functions or types, or Rust that the scanner cannot read.
    Items,
    /// An expression that computes something.
    Expression,
    /// Constants, a table, or no Rust at all.
    Data,
}

impl Contents {
    pub fn of(path: &Path, edition: u32) -> Self {
        let by_name = if path.extension().is_some_and(|end| end == "rs") { Self::Items } else { Self::Data };
        if path.metadata().is_ok_and(|about| about.len() > MAX_BYTES) {
            return by_name;
        }
        let Ok(text) = std::fs::read_to_string(path) else { return Self::Data };
        if let Ok(file) = parse(&text, edition) {
            let is_data = |item: &Item| matches!(item, Item::Const(_) | Item::Static(_) | Item::Type(_));
            return if file.items.iter().all(is_data) { Self::Data } else { Self::Items };
        }
        let body = text.trim_start_matches('\u{feff}');
        let Ok(function) = parse(&format!("fn f() {{ ({body}\n) }}"), edition) else { return by_name };
        let mut logic = Logic::default();
        logic.visit_file(&function);
        if logic.is_found { Self::Expression } else { Self::Data }
    }
}

#[derive(Default)]
struct Logic {
    is_found: bool,
}

impl Visit<'_> for Logic {
    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::Binary(_)
            | Expr::Closure(_)
            | Expr::ForLoop(_)
            | Expr::If(_)
            | Expr::Loop(_)
            | Expr::Match(_)
            | Expr::MethodCall(_)
            | Expr::While(_) => self.is_found = true,
            _ => visit::visit_expr(self, expression),
        }
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Local(_) | Stmt::Expr(_, Some(_)) => self.is_found = true,
            _ => visit::visit_stmt(self, statement),
        }
    }
}
