//! Plain values of a declared type, for a function to return.

use syn::{GenericArgument, PathArguments, ReturnType, Type};

use super::variables::number_type;

const COLLECTIONS: [&str; 7] =
    ["HashMap", "HashSet", "BTreeMap", "BTreeSet", "VecDeque", "PathBuf", "Duration"];

pub fn defaults(output: &ReturnType) -> Vec<String> {
    match output {
        ReturnType::Type(_, ty) if !is_unit(output) => values(ty),
        _ => vec![],
    }
}

pub fn is_unit(output: &ReturnType) -> bool {
    match output {
        ReturnType::Type(_, ty) => matches!(&**ty, Type::Tuple(own) if own.elems.is_empty()),
        ReturnType::Default => true,
    }
}

fn values(ty: &Type) -> Vec<String> {
    let these = |values: &[&str]| values.iter().map(|&value| value.into()).collect();
    let first = |ty: &Type| values(ty).into_iter().next();
    let is_str = |ty: &Type| matches!(ty, Type::Path(own) if own.path.is_ident("str"));
    match (ty, number_type(ty)) {
        (_, Some("f32" | "f64")) => these(&["0.0", "1.0"]),
        (_, Some(_)) => these(&["0", "1"]),
        (Type::Reference(own), _) if own.mutability.is_none() && is_str(&own.elem) => these(&["\"\""]),
        (Type::Reference(own), _) if own.mutability.is_none() && matches!(*own.elem, Type::Slice(_)) => {
            these(&["&[]"])
        }
        (Type::Tuple(own), _) if own.elems.len() != 1 => {
            let parts: Option<Vec<String>> = own.elems.iter().map(first).collect();
            parts.map(|parts| format!("({})", parts.join(", "))).into_iter().collect()
        }
        (Type::Path(own), _) if own.qself.is_none() => {
            let Some(last) = own.path.segments.last() else { return vec![] };
            let names: Vec<String> =
                own.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
            let argument = match &last.arguments {
                PathArguments::AngleBracketed(list) => list.args.iter().find_map(|argument| {
                    if let GenericArgument::Type(ty) = argument { Some(ty) } else { None }
                }),
                _ => None,
            };
            match (last.ident.to_string().as_str(), argument) {
                ("bool", _) => these(&["false", "true"]),
                ("char", _) => these(&["'x'"]),
                ("String" | "Vec", _) => vec![format!("{}::new()", names.join("::"))],
                ("Ordering", _) => vec![format!("{}::Equal", names.join("::"))],
                ("Option", Some(_)) => these(&["None"]),
                ("Result", Some(ty)) => first(ty).map(|value| format!("Ok({value})")).into_iter().collect(),
                ("Result", None) if names[0] != "Self" => these(&["Ok(())"]),
                ("Cow", Some(ty)) if is_str(ty) => these(&["\"\".into()"]),
                (name, _) if COLLECTIONS.contains(&name) => these(&["Default::default()"]),
                _ => vec![],
            }
        }
        _ => vec![],
    }
}
