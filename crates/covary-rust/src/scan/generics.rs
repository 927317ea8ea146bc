//! Chooses a concrete type for each type parameter, going by its bounds. The compiler has the last word.

use std::collections::BTreeMap;

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{
    GenericArgument, GenericParam, Generics, Item, ItemImpl, ItemTrait, PathArguments, Type, TypeParam,
    TypeParamBound, WherePredicate,
};

use crate::cfg::Cfg;

const NUMBER: &str = "i64";
const TEXT: &str = "__covary::String";
const BYTES: &str = "__covary::Vec<u8>";
const HASHER: &str = "__covary::RandomState";
const LENGTH: &str = "3";

/// By a parameter's name.
#[derive(Clone, Default)]
pub struct Concrete(BTreeMap<String, String>);

impl Concrete {
    /// These, and for the traits among a module's items, the types that implement them there. The module's own types
    /// get `home` before them.
    pub fn among(&self, items: &[Item], home: &str, cfg: &Cfg) -> Self {
        let traits =
            items.iter().filter_map(|item| if let Item::Trait(own) = item { Some(own) } else { None });
        let found = traits.filter_map(|own| {
            let ty = &implementations(own, items, cfg).next()?.self_ty;
            let is_it = |item: &Item| match item {
                Item::Struct(syn::ItemStruct { ident, .. }) | Item::Enum(syn::ItemEnum { ident, .. }) => {
                    matches!(&**ty, Type::Path(own) if own.path.segments[0].ident == *ident)
                }
                _ => false,
            };
            let home = if items.iter().any(is_it) { home } else { "" };
            Some((format!("impl {}", own.ident), format!("{home}{}", Self::default().spell(ty))))
        });
        Self(self.0.clone().into_iter().chain(found).collect())
    }

    /// These, and the choices for `generics`.
    pub fn with(&self, generics: &Generics) -> Self {
        self.with_arguments("", &[], generics)
    }

    /// The same where some of them, by `names`, are the arguments of a type. Those get what was agreed on for that type,
    /// since only one instance of it can be made.
    pub fn with_arguments(&self, ty: &str, names: &[String], generics: &Generics) -> Self {
        let mut all = self.clone();
        for param in &generics.params {
            match param {
                GenericParam::Type(param) => all.0.insert(param.ident.to_string(), NUMBER.into()),
                GenericParam::Const(param) => all.0.insert(param.ident.to_string(), LENGTH.into()),
                GenericParam::Lifetime(_) => None,
            };
        }
        // One choice may be made of others.
        for param in generics.type_params().chain(generics.type_params()) {
            let place = names.iter().position(|name| param.ident == name);
            let agreed = place.and_then(|place| self.0.get(&argument_key(ty, place)).cloned());
            if let Some(choice) = agreed.or_else(|| all.suggestion(param, generics)) {
                all.0.insert(param.ident.to_string(), choice);
            }
        }
        all
    }

    /// What a parameter's bounds or its default suggest.
    pub fn suggestion(&self, param: &TypeParam, generics: &Generics) -> Option<String> {
        let usual = |ty: &Type| {
            if last_name(ty).is_some_and(|name| name == "RandomState") {
                HASHER.into()
            } else {
                self.spell(ty)
            }
        };
        self.choose(bounds_of(&param.ident, generics).into_iter()).or(param.default.as_ref().map(usual))
    }

    /// Each argument of each generic type is what most speaks for.
    pub fn agreed(votes: &BTreeMap<(String, usize), BTreeMap<String, usize>>) -> Self {
        let winner = |((ty, place), counts): (&(String, usize), &BTreeMap<String, usize>)| {
            Some((argument_key(ty, *place), counts.iter().max_by_key(|(_, count)| **count)?.0.clone()))
        };
        Self(votes.iter().filter_map(winner).collect())
    }

    pub fn knowing(mut self, name: &str, ty: String) -> Self {
        self.0.insert(name.into(), ty);
        self
    }

    /// `None` if the bounds suggest nothing in particular.
    fn choose<'a>(&self, bounds: impl Iterator<Item = &'a TypeParamBound>) -> Option<String> {
        let traits = bounds.filter_map(|bound| {
            if let TypeParamBound::Trait(own) = bound { own.path.segments.last() } else { None }
        });
        traits.into_iter().find_map(|bound| {
            let argument = match &bound.arguments {
                PathArguments::AngleBracketed(list) => list.args.iter().find_map(|argument| match argument {
                    GenericArgument::Type(ty) | GenericArgument::AssocType(syn::AssocType { ty, .. }) => {
                        Some(ty)
                    }
                    _ => None,
                }),
                _ => None,
            };
            let item = argument.map_or(NUMBER.into(), |ty| self.spell(ty));
            Some(match (bound.ident.to_string().as_str(), argument) {
                ("AsRef" | "Borrow" | "AsMut", Some(Type::Slice(slice))) => {
                    format!("__covary::Vec<{}>", self.spell(&slice.elem))
                }
                ("AsRef" | "Borrow", Some(ty))
                    if matches!(last_name(ty).as_deref(), Some("str" | "Path" | "OsStr")) =>
                {
                    TEXT.into()
                }
                ("Into" | "TryInto" | "AsRef" | "Borrow", Some(_)) => item,
                ("IntoIterator" | "FromIterator" | "Extend", _) => format!("__covary::Vec<{item}>"),
                ("Iterator" | "ExactSizeIterator" | "DoubleEndedIterator", _) => {
                    format!("__covary::IntoIter<{item}>")
                }
                ("RangeBounds", _) => format!("__covary::Range<{item}>"),
                ("Read" | "BufRead", _) => "&'static [u8]".into(),
                ("Write", _) => BYTES.into(),
                ("Float" | "FloatCore" | "Real", _) => "f64".into(),
                ("Unsigned", _) => "u64".into(),
                ("BuildHasher", _) => HASHER.into(),
                ("Fn" | "FnMut" | "FnOnce", _) => "fn()".into(),
                (name, _) => return self.0.get(&format!("impl {name}")).cloned(),
            })
        })
    }

    /// The type with every parameter and every `impl Trait` made concrete, and every lifetime `'static`.
    pub fn spell(&self, ty: &Type) -> String {
        match ty {
            Type::ImplTrait(own) => self.choose(own.bounds.iter()).unwrap_or(NUMBER.into()),
            Type::Reference(own) => {
                format!("&'static {}{}", own.mutability.map_or("", |_| "mut "), self.spell(&own.elem))
            }
            Type::Slice(own) => format!("[{}]", self.spell(&own.elem)),
            Type::Paren(own) => self.spell(&own.elem),
            _ => self.substitute(ty.to_token_stream()),
        }
    }

    pub fn substitute(&self, tokens: TokenStream) -> String {
        let mut text = String::new();
        for token in tokens {
            match token {
                TokenTree::Ident(_) if text.ends_with('\'') => text.push_str("static "),
                TokenTree::Ident(name) => {
                    text.extend([self.0.get(&name.to_string()).unwrap_or(&name.to_string()), " "])
                }
                TokenTree::Group(group) => {
                    let (open, close) = match group.delimiter() {
                        Delimiter::Parenthesis => ("(", ")"),
                        Delimiter::Bracket => ("[", "]"),
                        Delimiter::Brace => ("{", "}"),
                        Delimiter::None => ("", ""),
                    };
                    text.extend([open, &self.substitute(group.stream()), close]);
                }
                TokenTree::Punct(sign) if sign.spacing() == Spacing::Joint => text.push(sign.as_char()),
                other => text.push_str(&format!("{other} ")),
            }
        }
        text
    }

    /// `<A, B>`, or nothing. `is_inferred` says which are left to the compiler.
    pub fn arguments(
        &self,
        generics: &Generics,
        lifetimes: bool,
        is_inferred: impl Fn(&str) -> bool,
    ) -> String {
        let argument = |param: &GenericParam| match param {
            GenericParam::Lifetime(_) => lifetimes.then_some("'static"),
            GenericParam::Type(syn::TypeParam { ident, .. })
            | GenericParam::Const(syn::ConstParam { ident, .. }) => {
                let name = ident.to_string();
                if is_inferred(&name) { Some("_") } else { self.0.get(&name).map(String::as_str) }
            }
        };
        let all: Vec<&str> = generics.params.iter().filter_map(argument).collect();
        if all.is_empty() { String::new() } else { format!("<{}>", all.join(", ")) }
    }
}

fn argument_key(ty: &str, place: usize) -> String {
    format!("argument {place} of {ty}")
}

/// Those beside the parameter, and those in the `where` clause.
pub fn bounds_of<'a>(name: &syn::Ident, generics: &'a Generics) -> Vec<&'a TypeParamBound> {
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let further = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(own) if last_name(&own.bounded_ty).is_some_and(|last| name == &last) => {
            Some(&own.bounds)
        }
        _ => None,
    });
    generics
        .type_params()
        .filter(|own| own.ident == *name)
        .map(|own| &own.bounds)
        .chain(further)
        .flatten()
        .collect()
}

/// `a`, `b` and `Name` in `&a::b::Name<T>`, and then `T`, or an empty name for an argument that is more than a name.
pub fn path_and_arguments(ty: &Type) -> (Vec<String>, Vec<String>) {
    match ty {
        Type::Reference(own) => path_and_arguments(&own.elem),
        Type::Path(own) => {
            let name = |argument: &GenericArgument| match argument {
                GenericArgument::Lifetime(_) => None,
                GenericArgument::Type(Type::Path(own)) => {
                    Some(own.path.get_ident().map(ToString::to_string).unwrap_or_default())
                }
                _ => Some(String::new()),
            };
            let arguments = match own.path.segments.last().map(|last| &last.arguments) {
                Some(PathArguments::AngleBracketed(list)) => list.args.iter().filter_map(name).collect(),
                _ => vec![],
            };
            (own.path.segments.iter().map(|step| step.ident.to_string()).collect(), arguments)
        }
        _ => Default::default(),
    }
}

/// Those among `items` that are for one type alone.
pub fn implementations<'a>(
    of: &'a ItemTrait,
    items: &'a [Item],
    cfg: &'a Cfg,
) -> impl Iterator<Item = &'a ItemImpl> {
    let all = items.iter().filter_map(|item| if let Item::Impl(own) = item { Some(own) } else { None });
    all.filter(|own| {
        own.trait_.as_ref().is_some_and(|(_, path, _)| path.is_ident(&of.ident))
            && own.generics.type_params().next().is_none()
            && cfg.allows(&own.attrs)
    })
}

/// `Name` in `&a::Name<T>`.
pub fn last_name(ty: &Type) -> Option<String> {
    match ty {
        Type::Path(own) => own.path.segments.last().map(|last| last.ident.to_string()),
        Type::Reference(own) => last_name(&own.elem),
        _ => None,
    }
}

/// `T` in `Name<T, ...>`.
pub fn first_argument(segment: &syn::PathSegment) -> Option<&Type> {
    let PathArguments::AngleBracketed(list) = &segment.arguments else { return None };
    list.args
        .iter()
        .find_map(|argument| if let GenericArgument::Type(ty) = argument { Some(ty) } else { None })
}
