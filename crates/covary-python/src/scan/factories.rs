//! Finds the class that each function returns, and picks the few that will make that class's objects.

use std::collections::BTreeMap;

use covary_core::catalog::{Catalog, Kind, Symbol, Target, Type};
use covary_core::names::{is_name, last_part};
use covary_core::value::{Op, Text};

/// For one class: functions that make an object from other things, and methods that make one from another.
const MAX_FACTORIES: usize = 3;
const MAX_DERIVERS: usize = 2;
/// A function that returns what another does is followed so far.
const MAX_HOPS: usize = 3;
const COMBINING: [Op; 5] = [Op::BitOr, Op::Add, Op::Sub, Op::BitAnd, Op::Mul];
const GROWING: [&str; 8] = ["add", "append", "set", "insert", "put", "push", "union", "cons"];

/// `targets` are those of one module, each with the names that it returns. Their hints have had their say.
pub fn mark(targets: &mut [(Target, Vec<String>)], catalog: &Catalog) {
    for _ in 0..MAX_HOPS {
        let known: BTreeMap<Text, Text> =
            targets.iter().filter_map(|(own, _)| Some((own.path.clone(), own.gives.clone()?))).collect();
        for (target, returns) in targets.iter_mut().filter(|(own, _)| own.gives.is_none()) {
            let class_of = |name: &String| match name.strip_suffix("()") {
                Some(called) => class_made_by(called, target, &known, catalog),
                None => assembled(name, target),
            };
            let mut classes = returns.iter().map(class_of);
            target.gives =
                classes.next().flatten().filter(|first| classes.all(|other| other.as_ref() == Some(first)));
        }
    }
    let mut counts = BTreeMap::<(Text, bool), usize>::new();
    for (target, _) in targets {
        let Some(class) = target.gives.clone().filter(|class| may_make(target, class, catalog)) else {
            continue;
        };
        let count = counts.entry((class.clone(), target.has_receiver())).or_default();
        *count += 1;
        target.makes =
            (*count <= if target.has_receiver() { MAX_DERIVERS } else { MAX_FACTORIES }).then_some(class);
    }
}

/// A static or class method that makes an object of its class, and returns a local variable, is taken to return that object.
fn assembled(name: &str, target: &Target) -> Option<Text> {
    let class = target.class.as_ref().filter(|_| target.kind == Kind::Function)?;
    let makes_one = target.callees.iter().any(|own| own == "cls" || own == last_part(class));
    (makes_one && is_name(name) && target.param(name).is_none()).then(|| class.clone())
}

fn class_made_by(
    name: &str,
    target: &Target,
    known: &BTreeMap<Text, Text>,
    catalog: &Catalog,
) -> Option<Text> {
    let member = name.strip_prefix("cls.").or(name.strip_prefix("self.")).zip(target.class.as_ref());
    match (name, member) {
        ("cls" | "self.__class__", _) => target.class.clone(),
        (_, Some((member, class))) => known.get(&*format!("{class}.{member}")).cloned(),
        _ => match catalog.resolve(&target.module, name) {
            Some(Symbol::Class(class)) => catalog.owns(&class).then_some(class),
            _ => known.get(&*format!("{}.{name}", target.module)).cloned(),
        },
    }
}

fn may_make(target: &Target, class: &Text, catalog: &Catalog) -> bool {
    let is_own = target.class.as_ref() == Some(class);
    let is_home =
        catalog.class(class).is_some_and(|own| own.module == target.module && own.variants.is_empty());
    let takes_one =
        target.params.iter().any(|param| param.ty.mentions(&|ty| *ty == Type::Object(class.clone())));
    target.public
        && is_home
        && target.obstacle.is_none()
        && match target.kind {
            Kind::Function => !takes_one && (is_own || target.class.is_none()),
            Kind::Operator(op) => is_own && COMBINING.contains(&op),
            Kind::Method => is_own && !target.mutates && GROWING.contains(&target.name()),
            _ => false,
        }
}
