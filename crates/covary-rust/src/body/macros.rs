//! The arguments of those macros that are known to take expressions.

use proc_macro2::TokenStream;
use syn::parse::ParseStream;
use syn::{Expr, Macro, Token};

use super::syntax::{PANICS, last_word};
use super::walk::{At, LOGGING, Role, Walker};

const LOGGERS: [&str; 10] =
    ["trace", "debug", "info", "warn", "error", "log", "event", "eprint", "eprintln", "dbg"];

pub fn is_logging(call: &Macro) -> bool {
    LOGGERS.contains(&last_word(&call.path).as_str())
}

/// Whether it is called for its effect alone, and if so whether that is a check.
pub fn effect(call: &Macro) -> Option<bool> {
    match last_word(&call.path).trim_start_matches("debug_") {
        "assert" | "assert_eq" | "assert_ne" => Some(true),
        "print" | "println" => Some(false),
        _ => is_logging(call).then_some(false),
    }
}

impl Walker<'_> {
    pub fn call(&mut self, call: &Macro) {
        let name = last_word(&call.path);
        let name = name.trim_start_matches("debug_");
        let (format, role) = match name {
            _ if is_logging(call) => (None, Role::Read),
            _ if PANICS.contains(&name) => (Some(0), Role::Read),
            "format" | "print" | "println" => (Some(0), Role::Read),
            "write" | "writeln" | "assert" => (Some(1), Role::Read),
            "assert_eq" | "assert_ne" => (Some(2), Role::Read),
            "vec" | "try" | "r#try" => (None, Role::Value),
            "matches" => (None, Role::Matched),
            _ => return self.temporary(),
        };
        let Ok(arguments) = call.parse_body_with(|input: ParseStream| arguments(input, name == "matches"))
        else {
            return;
        };
        self.nested(|this| {
            this.within.is_error_path |= effect(call) == Some(true) || PANICS.contains(&name);
            if is_logging(call) {
                this.mute(LOGGING);
            }
            // These quote their arguments' text.
            if is_logging(call) || name == "assert" && arguments.len() == 1 {
                this.silence();
            }
            for (place, argument) in arguments.iter().enumerate().filter(|(place, _)| Some(*place) != format)
            {
                match argument {
                    Expr::Assign(named) => this.expr(&named.right, At::role(role, 0)),
                    _ if place == 0 && name.starts_with("write") => {
                        this.expr(argument, At::role(Role::Borrowed, 0))
                    }
                    _ if place == 0 && name == "assert" => this.expr(argument, At::scope()),
                    _ => this.expr(argument, At::role(role, 0)),
                }
            }
        });
    }
}

fn arguments(input: ParseStream, only_first: bool) -> syn::Result<Vec<Expr>> {
    let mut all = Vec::new();
    while !input.is_empty() {
        all.push(input.parse()?);
        if only_first {
            input.parse::<TokenStream>()?;
        } else if input.parse::<Option<Token![;]>>()?.is_none() && !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(all)
}
