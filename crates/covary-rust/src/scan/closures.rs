//! Simple closures for a parameter that takes one. To a law, a closure is its text.

use syn::{
    GenericArgument, Generics, ParenthesizedGenericArguments, PathArguments, ReturnType, Type, TypeParamBound,
};

use super::generics::{Concrete, bounds_of};

const INTEGERS: [&str; 12] =
    ["u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize"];
const NAMES: [&str; 4] = ["a", "b", "c", "d"];

#[derive(Clone)]
pub struct Closures {
    /// Such as `|a, b|`.
    head: String,
    bodies: Vec<String>,
    /// What is put round one to pass it, in place of the braces.
    pub wrapping: String,
    /// The type parameter that it stands for.
    pub parameter: Option<String>,
}

/// An argument of a closure: how to name its value through any references, and that value's type.
struct Argument {
    name: &'static str,
    value: String,
    ty: String,
}

impl Closures {
    /// Nothing, if the type is not that of a closure.
    pub fn of(ty: &Type, generics: &Generics, concrete: &Concrete) -> Option<Self> {
        let inside = |inner: &Type, wrapping: &str| {
            let own = Self::of(inner, generics, concrete)?;
            Some(Self { wrapping: wrapping.replace("{}", &own.wrapping), ..own })
        };
        let (bounds, parameter): (Vec<&TypeParamBound>, _) = match ty {
            Type::Reference(own) => {
                return inside(&own.elem, if own.mutability.is_some() { "&mut {}" } else { "&{}" });
            }
            Type::Paren(own) => return inside(&own.elem, "{}"),
            Type::ImplTrait(own) => (own.bounds.iter().collect(), None),
            Type::TraitObject(own) => (own.bounds.iter().collect(), None),
            Type::Path(own) => match (own.path.get_ident(), own.path.segments.last()) {
                (Some(name), _) => (bounds_of(name, generics), Some(name.to_string())),
                (_, Some(syn::PathSegment { ident, arguments: PathArguments::AngleBracketed(list) }))
                    if ident == "Box" =>
                {
                    let Some(GenericArgument::Type(inner)) = list.args.first() else { return None };
                    return inside(inner, "Box::new({})");
                }
                _ => return None,
            },
            _ => return None,
        };
        let signature =
            bounds.into_iter().find_map(signature).filter(|own| own.inputs.len() <= NAMES.len())?;
        let plain = |ty: &Type| {
            concrete
                .spell(ty)
                .replace("'static", "")
                .replace("mut ", "")
                .replace(' ', "")
                .replace("__covary::", "")
        };
        let argument = |(ty, name): (&Type, &'static str)| {
            let text = plain(ty);
            let ty = text.trim_start_matches('&');
            Argument { name, value: "*".repeat(text.len() - ty.len()) + name, ty: ty.into() }
        };
        let arguments = Vec::from_iter(signature.inputs.iter().zip(NAMES).map(argument));
        let result = if let ReturnType::Type(_, ty) = &signature.output { plain(ty) } else { "()".into() };
        let head = format!("|{}|", NAMES[..arguments.len()].join(", "));
        Some(Self { head, bodies: bodies(&arguments, &result), wrapping: "{}".into(), parameter })
    }

    pub fn texts(&self) -> Vec<String> {
        self.bodies.iter().map(|body| format!("{} {body}", self.head)).collect()
    }

    /// One closure that does as any of them, by the text in `variable`.
    pub fn chooser(&self, variable: &str) -> String {
        let arms =
            self.texts().into_iter().zip(&self.bodies).map(|(text, body)| format!("{text:?} => {body}, "));
        let closure = format!(
            "move {} match {variable} {{ {}_ => {} }}",
            self.head,
            String::from_iter(arms),
            self.bodies[0]
        );
        self.wrapping.replace("Box::", "__covary::Box::").replace("{}", &closure)
    }
}

fn signature(bound: &TypeParamBound) -> Option<&ParenthesizedGenericArguments> {
    let TypeParamBound::Trait(own) = bound else { return None };
    if let PathArguments::Parenthesized(signature) = &own.path.segments.last()?.arguments {
        Some(signature)
    } else {
        None
    }
}

fn bodies(arguments: &[Argument], result: &str) -> Vec<String> {
    // Where keys and values alternate, the second key is halfway along.
    let pair = arguments
        .first()
        .zip(arguments.get(arguments.len() / 2))
        .filter(|(a, b)| a.name != b.name && a.ty == b.ty);
    let number = arguments.iter().find_map(|own| match own.ty.as_str() {
        ty if INTEGERS.contains(&ty) => Some((own.value.clone(), ty)),
        "char" => Some((format!("({} as u32)", own.value), "u32")),
        "str" | "String" => Some((format!("{}.len()", own.name), "usize")),
        _ => None,
    });
    let fixed = |all: &[&str]| Vec::from_iter(all.iter().map(|text| text.to_string()));
    match (result, pair, number) {
        ("()", ..) => fixed(&["()"]),
        ("bool", _, number) => number
            .map(|(value, _)| format!("{value} % 2 == 0"))
            .into_iter()
            .chain(fixed(&["true", "false"]))
            .collect(),
        (_, Some((a, b)), _) if result.ends_with("Ordering") => {
            [(a, b), (b, a)].map(|(x, y)| format!("{}.partial_cmp(&{}).unwrap()", x.name, y.name)).into()
        }
        (_, _, Some((value, _))) if result.ends_with("Ordering") => vec![format!("({value}).cmp(&2)")],
        (_, _, Some((value, ty))) if INTEGERS.contains(&result) => {
            let value = if ty == result { value } else { format!("({value} as {result})") };
            vec![format!("{value} / 2"), format!("{value} % 3"), "1".into()]
        }
        _ if INTEGERS.contains(&result) => fixed(&["0", "1"]),
        _ => {
            let same = arguments.iter().find(|own| own.ty == result);
            vec![same.map_or("Default::default()".into(), |own| format!("{}.clone()", own.name))]
        }
    }
}
