//! Decides whether code under `#[cfg]` is compiled.

use std::collections::BTreeSet;

use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Lit, Meta, MetaList, Token};

/// What is set, as `unix` or `feature="std"`. `test` never is.
pub struct Cfg<'a>(pub &'a BTreeSet<String>);

impl Cfg<'_> {
    pub fn allows(&self, attributes: &[Attribute]) -> bool {
        self.in_force(attributes).iter().all(|meta| match meta {
            Meta::List(list) if list.path.is_ident("cfg") => match list.tokens.to_string().as_str() {
                "false" => false,
                _ => arguments(list).iter().all(|test| self.holds(test)),
            },
            _ => true,
        })
    }

    /// The attributes, with each `cfg_attr` replaced by what it stands for.
    pub fn in_force(&self, attributes: &[Attribute]) -> Vec<Meta> {
        attributes.iter().flat_map(|attribute| self.expand(&attribute.meta)).collect()
    }

    fn expand(&self, meta: &Meta) -> Vec<Meta> {
        match meta {
            Meta::List(list) if list.path.is_ident("cfg_attr") => match arguments(list).split_first() {
                Some((test, rest)) if self.holds(test) => {
                    rest.iter().flat_map(|meta| self.expand(meta)).collect()
                }
                _ => vec![],
            },
            _ => vec![meta.clone()],
        }
    }

    fn holds(&self, test: &Meta) -> bool {
        let name = test.path().get_ident().map(ToString::to_string).unwrap_or_default();
        match (test, name.as_str()) {
            (Meta::List(list), "all") => arguments(list).iter().all(|test| self.holds(test)),
            (Meta::List(list), "any") => arguments(list).iter().any(|test| self.holds(test)),
            (Meta::List(list), "not") => !arguments(list).iter().any(|test| self.holds(test)),
            (Meta::NameValue(_), _) => {
                self.0.contains(&format!("{name}={:?}", text_of(test).unwrap_or_default()))
            }
            _ => self.0.contains(&name),
        }
    }
}

fn arguments(list: &MetaList) -> Vec<Meta> {
    list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).into_iter().flatten().collect()
}

/// The text in `name = "text"`.
pub fn text_of(meta: &Meta) -> Option<String> {
    match &meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}
