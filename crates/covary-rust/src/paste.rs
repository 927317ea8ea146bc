//! Writes calls, and assertions on them, as Rust.

use covary_core::mutation::Difference;
use covary_core::names::last_part;
use covary_core::value::print::fill;
use covary_core::value::{Call, Callee, Op, Outcome, Value, Want};

use crate::project::Project;
use crate::scan::{Function, TypeItem};
use crate::shape::{Shape, bracketed};

/// The `Debug` and `Display` texts of a result, where it has them.
pub type Texts = [Option<String>; 2];

/// Return types whose `Debug` text is a literal that they can be compared with.
const LITERAL: [&str; 17] = [
    "bool", "char", "String", "f32", "f64", "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32",
    "i64", "i128", "isize",
];

impl Project {
    /// A statement that passes on the original and fails on the mutant, given what each showed.
    pub fn assertion(&self, difference: &Difference, original: &Texts, mutant: &Texts) -> Option<String> {
        let call = self.spell(&difference.call)?;
        let function = self.function(&difference.call)?;
        let differing = |place: usize| original[place].as_ref().filter(|_| original[place] != mutant[place]);
        let is_literal = function
            .returned
            .as_ref()
            .is_some_and(|(name, is_wrapped)| !is_wrapped && LITERAL.contains(&name.as_str()));
        Some(match (&difference.original, &difference.call.want, differing(0), differing(1)) {
            (Outcome::Raised(error), ..) if error.classes.iter().any(|class| &**class == "Panic") => {
                let has_returned = difference.mutant.value().is_some() || mutant.iter().any(Option::is_some);
                has_returned.then(|| format!("assert!(std::panic::catch_unwind(|| {call}).is_err());"))?
            }
            (Outcome::Returned(Value::Bool(flag)), Want::Result, Some(_), _) if is_literal => {
                format!("assert!({}{call});", if *flag { "" } else { "!" })
            }
            (Outcome::Returned(value), Want::Result, Some(text), _)
                if is_literal && value.as_f64().is_none_or(f64::is_finite) =>
            {
                format!("assert_eq!({call}, {text});")
            }
            (.., Some(text)) if call.ends_with(".to_string()") => format!("assert_eq!({call}, {text:?});"),
            (.., Some(text)) => format!("assert_eq!({}.to_string(), {text:?});", bracketed(&call)),
            (_, _, Some(text), _) => format!("assert_eq!(format!(\"{{:?}}\", {call}), {text:?});"),
            (Outcome::Returned(value), Want::Argument(place, _), ..)
                if !value.contains(|part| matches!(part, Value::Object(_))) =>
            {
                let (_, owned) = self.shapes(&function.key(&self.source))?.get(*place)?.unwrapped();
                format!("assert_eq!({call}, {});", owned.spell(value, false, &|_| None)?)
            }
            _ => return None,
        })
    }

    pub(crate) fn function(&self, call: &Call) -> Option<&Function> {
        self.source.functions.get(self.catalog.target_of(call)?)
    }

    fn shapes(&self, key: &str) -> Option<&[Shape]> {
        self.callable.get(key)?.as_deref().ok()
    }

    /// Through the crate's name if it is exported, and otherwise as the crate's own tests would write it.
    fn path(&self, exported: Option<&String>, module: usize, name: &str) -> String {
        let inside = self.source.modules[module].path.split('.').skip(1);
        exported.cloned().unwrap_or_else(|| {
            ["crate"].into_iter().chain(inside).chain([name]).collect::<Vec<_>>().join("::")
        })
    }

    fn type_path(&self, own: &TypeItem) -> String {
        self.path(own.exported.as_ref(), own.module, &own.name)
    }

    pub(crate) fn object(&self, value: &Value) -> Option<String> {
        let Value::Object(object) = value else { return None };
        let is_wrapped = object.recipe.want == Want::Result
            && self.function(&object.recipe).is_some_and(|own| matches!(own.returned, Some((_, true))));
        let text = self.spell(&object.recipe).filter(|_| object.path.is_empty())?;
        Some(if is_wrapped { format!("{text}.unwrap()") } else { text })
    }

    /// `None` if an argument is a part of another call's result.
    pub fn spell(&self, call: &Call) -> Option<String> {
        self.spell_as(call, call)
    }

    /// `call` has the callee of `like`, and may have holes for arguments.
    pub(crate) fn spell_as(&self, like: &Call, call: &Call) -> Option<String> {
        let Some(function) = self.function(like) else { return self.literal(call) };
        let shapes = self.shapes(&function.key(&self.source))?;
        let is_generic = function.exported_trait.is_some()
            || function.call.contains(">(")
            || function.signature.contains("impl ");
        let input = self.catalog.targets[self.catalog.target_of(like)?].input_of(call);
        // Through its trait's path, a method needs no import.
        let through = function.exported_trait.as_ref().filter(|_| function.has_receiver);
        let is_method = function.has_receiver && function.operator.is_none() && through.is_none();
        let mut args = Vec::new();
        let mut kept = None;
        for (place, (shape, value)) in shapes.iter().zip(&input).enumerate() {
            if let Some(closures) = &function.params[place].closures {
                args.push(closures.wrapping.replace("{}", value.as_ref()?.as_str()?));
                continue;
            }
            let spell =
                |shape: &Shape| shape.spell(value.as_ref()?, is_generic, &|object| self.object(object));
            // A method borrows its receiver by itself.
            let (template, owned) = Some(shape.unwrapped())
                .filter(|(template, _)| template.starts_with('&'))
                .unwrap_or(("{}", shape.clone()));
            let template = if place == 0 && is_method && template.starts_with('&') { "{}" } else { template };
            if matches!(call.want, Want::Argument(wanted, _) if wanted == place) {
                kept = Some(spell(&owned)?);
                args.push(fill(template, &[("{}", "it")]));
            } else {
                args.push(fill(template, &[("{}", &spell(&owned)?)]));
            }
        }
        let class = function.class.map(|class| self.type_path(&self.source.types[class]));
        let interface =
            function.owner.as_ref().map(|owner| owner.interface.as_ref().map_or("", |(name, _)| name));
        let text = match (function.operator, class, interface, &args[..]) {
            (Some(Op::Str), .., [own]) => format!("{}.to_string()", bracketed(own.trim_start_matches('&'))),
            (Some(Op::Repr), .., [own]) => format!("format!(\"{{:?}}\", {own})"),
            (Some(Op::Hash), .., [own]) => {
                format!(
                    "std::hash::BuildHasher::hash_one(&std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default(), {own})"
                )
            }
            (Some(Op::Invert), .., [own]) => format!("!{own}"),
            (Some(Op::Index), .., [own, key]) => format!("&{}[{key}]", own.trim_start_matches('&')),
            (Some(op), ..) => op.spell(&args),
            _ if through.is_some() => format!("{}::{}({})", through?, function.name, args.join(", ")),
            (_, Some(class), Some("FromStr"), [text]) => format!("{text}.parse::<{class}>()"),
            (.., [own, rest @ ..]) if is_method => {
                format!("{}.{}({})", bracketed(own), function.name, rest.join(", "))
            }
            (_, Some(class), ..) => format!("{class}::{}({})", function.name, args.join(", ")),
            (_, None, Some(_), _) => {
                format!("{}::{}({})", function.owner.as_ref()?.name, function.name, args.join(", "))
            }
            _ => format!(
                "{}({})",
                self.path(function.exported.as_ref(), function.module, &function.name),
                args.join(", ")
            ),
        };
        Some(kept.map_or(text.clone(), |value| format!("{{ let mut it = {value}; let _ = {text}; it }}")))
    }

    /// A struct, a variant or a time.
    fn literal(&self, call: &Call) -> Option<String> {
        let (Callee::Function(path) | Callee::Constant(path)) = &call.callee else { return None };
        let input = self
            .catalog
            .function(path)
            .map(|id| &self.catalog.targets[id])
            .map(|maker| maker.with_defaults(&maker.input_of(call)))
            .unwrap_or_default();
        if let [Some(Value::Int(secs)), Some(Value::Int(nanos))] = &input[..]
            && path.starts_with("std.")
        {
            let span = format!("std::time::Duration::new({secs}, {nanos})");
            return Some(if last_part(path) == "Duration" {
                span
            } else {
                format!("std::time::UNIX_EPOCH + {span}")
            });
        }
        let (own, variant) = self
            .source
            .types
            .iter()
            .find_map(|own| Some((own, own.literals().find(|(other, _)| **other == **path)?.1)))?;
        let values = self
            .shapes(path)?
            .iter()
            .zip(&input)
            .map(|(shape, value)| shape.spell(value.as_ref()?, false, &|object| self.object(object)));
        let values: Vec<String> = values.collect::<Option<_>>()?;
        let name = [self.type_path(own)]
            .into_iter()
            .chain(own.is_enum.then(|| variant.name.clone()))
            .collect::<Vec<_>>()
            .join("::");
        let named =
            variant.fields.iter().zip(&values).map(|(field, value)| format!("{}: {value}", field.member));
        Some(match variant.fields.first() {
            None => name,
            Some(first) if first.member == "0" => format!("{name}({})", values.join(", ")),
            Some(_) => format!("{name} {{ {} }}", named.collect::<Vec<_>>().join(", ")),
        })
    }
}
