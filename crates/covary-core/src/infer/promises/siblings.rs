//! Two ways to ask one thing give one answer.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::row::{Case, Promise, proposed, written};
use crate::catalog::{Container, Fit, Type};
use crate::document::Grounds::{Docs, Name, Sibling};
use crate::infer::law_builder::LawBuilder;
use crate::infer::pairs::{gives, siblings};
use crate::law::parse_value;
use crate::names::words;
use crate::value::Value;
use crate::value::print::{atom, expr};

const BULK_WORDS: [&str; 6] = ["all", "many", "batch", "bulk", "each", "list"];
const CHECKING_WORDS: [&str; 5] = ["is", "valid", "validate", "check", "verify"];
const PRODUCING_WORDS: [&str; 8] =
    ["make", "create", "generate", "build", "format", "encode", "normalize", "to"];

static DEFAULT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i)\bdefaults?(?: value)?(?: to| is|:| =|=)\s*`*(-?\d+(?:\.\d+)?|True|False|'[^']*'|"[^"]*")`*(?:[.,;)]\s|[.)]?\s*$)"#)
        .expect("the pattern is fixed and valid")
});

fn without(name: &str, dropped: &[&str]) -> Vec<String> {
    words(name).into_iter().filter(|word| !dropped.contains(&word.as_str())).collect()
}

/// `{one}` is the call for one member, where this target is named as the one for many.
fn singles(builder: &LawBuilder) -> Vec<Case> {
    let name = builder.target.name();
    let is_single = |other: &str| {
        name.strip_suffix('s') == Some(other) || (name != other && without(name, &BULK_WORDS) == words(other))
    };
    let takes_list =
        matches!(builder.views(0).first(), Some(Type::Seq(..))) && matches!(builder.returns(), Type::Seq(..));
    let all = if takes_list { siblings(builder) } else { vec![] };
    let calls = all
        .iter()
        .filter(|other| is_single(other.target.name()))
        .filter_map(|other| other.call(builder, &["{m}".into()]));
    calls.map(|call| Case::of([("{one}", call)])).collect()
}

/// The same, where it takes a number or an array of them.
fn scalars(builder: &LawBuilder) -> Vec<Case> {
    let views = builder.views(0);
    let is_flat = |ty: &&Type| matches!(ty, Type::Seq(Container::Array(_) | Container::List, item, _) if item.is_number());
    let many = views.iter().find(is_flat).filter(|_| views.iter().any(Type::is_number));
    let many = many.filter(|_| builder.returns().alternatives().iter().any(|ty| matches!(ty, Type::Seq(..))));
    Vec::from_iter(
        many.map(|ty| Case::of([("{one}", builder.call(&[(0, "{m}".into())]))]).given(builder.name(0), ty)),
    )
}

/// `{checked}` is the verdict on the result, by a checker of the thing that this target is named as making.
fn checkers(builder: &LawBuilder) -> Vec<Case> {
    let thing = without(builder.target.name(), &PRODUCING_WORDS);
    let checks = |other: &&crate::infer::pairs::Sibling| {
        let name = other.target.name();
        without(name, &CHECKING_WORDS) == thing
            && words(name) != thing
            // An object may have been invalid to begin with.
            && !other.target.has_receiver()
            && other.required.len() == 1
            && other.profile.returns == Type::Bool
            && gives(builder, builder.profile, other.ty(0))
    };
    let all = siblings(builder);
    let calls = all.iter().filter(checks).filter_map(|other| other.call(builder, &[builder.result(&[])]));
    calls.map(|call| Case::of([("{checked}", atom(&call))])).collect()
}

/// What the docs say of one parameter: from the line that starts with its name to the next that is no deeper.
fn entry(doc: &str, param: &str) -> String {
    let depth = |line: &str| line.len() - line.trim_start().len();
    let starts = |line: &&str| {
        let head =
            line.trim_start().trim_start_matches(":param ").split([':', '(']).next().unwrap_or_default();
        line.contains(':')
            && head.split_whitespace().last() == Some(param)
            && head.split_whitespace().count() <= 2
    };
    let mut lines = doc.lines().skip_while(|line| !starts(line));
    let Some(first) = lines.next() else { return String::new() };
    lines
        .take_while(|line| depth(line) > depth(first))
        .fold(first.into(), |text, line| format!("{text} {}", line.trim()))
}

/// `{explicit}` passes what the docs give as an option's default, where the signature has something else.
fn defaults(builder: &LawBuilder) -> Vec<Case> {
    let target = builder.target;
    let case = |param: usize| {
        let spec = &target.params[param];
        let text = entry(&target.doc, &spec.name);
        let value =
            parse_value(DEFAULT.captures(&text)?.get(1)?.as_str(), &target.module, builder.world.catalog)
                .ok()?;
        let differs = spec.default.as_ref()?.as_key() != value.as_key();
        differs.then(|| Case::of([("{explicit}", atom(&builder.result(&[(param, expr(&value))])))]))
    };
    (1..target.params.len()).filter_map(case).collect()
}

/// For each option that is `None` unless given: calls with a telling value, and with the empty one of that type.
fn empties(builder: &LawBuilder) -> Vec<Case> {
    let target = builder.target;
    let mut cases = Vec::new();
    for param in (1..target.params.len()).filter(|param| target.params[*param].default == Some(Value::None)) {
        let call = |value: &Value| atom(&builder.result(&[(param, expr(value))]));
        for (full, empty) in [(Value::int(7), Value::int(0)), (Value::str("qz"), Value::str(""))] {
            let mut types = [builder.ty(param)].into_iter().chain(&target.params[param].described);
            if types.any(|ty| *ty != Type::Unknown && ty.admits(&empty, Fit::Drawn, builder.world.catalog)) {
                cases.push(Case::of([
                    ("{full}", expr(&full)),
                    ("{on full}", call(&full)),
                    ("{empty}", expr(&empty)),
                    ("{on empty}", call(&empty)),
                ]));
            }
        }
    }
    cases
}

/// `{spoiled}` is the call with something after the text that no format has.
fn spoiled(builder: &LawBuilder) -> Vec<Case> {
    vec![Case::of([("{spoiled}", atom(&builder.result(&[(0, format!("{} + '§?'", builder.name(0)))])))])]
}

/// The call on the class's `default()` and on its `new()`, where neither takes an argument.
fn fresh_ones(builder: &LawBuilder) -> Vec<Case> {
    let catalog = builder.world.catalog;
    let on = |name: &str| {
        let maker = &catalog.targets[catalog.member(builder.target.class.as_ref()?, name)?];
        let made = maker.params.is_empty().then(|| format!("{}()", builder.path(&maker.path)))?;
        Some(atom(&builder.result(&[(0, made)])))
    };
    let both =
        on("default").zip(on("new")).filter(|_| !builder.returns().mentions(&|ty| ty.class().is_some()));
    Vec::from_iter(both.map(|(default, new)| Case::of([("{on default}", default), ("{on new}", new)])))
}

#[rustfmt::skip]
pub static TABLE: &[Promise] = &[
    written(Sibling, "one call for many is a call for each", "[{one} for {m} in {a}] == list({call})", |t| !t.target.has_receiver())
        .for_each(singles).tentative(),
    proposed(Sibling, "one step for many is a step for each", ("bulk", "bulk"), |t| t.is_named(&["add", "append", "push", "insert"]))
        .tentative(),
    written(Sibling, "an array gives what its members do", "[{one} for {m} in {a}] == list({call})", |t| !t.target.has_receiver())
        .for_each(scalars).tentative(),
    written(Sibling, "its checker accepts what it makes", "{checked} == True", |t| t.is_named(&PRODUCING_WORDS))
        .for_each(checkers).tentative(),
    written(Name, "it does not pass over junk at the end", "not ($accepts({spoiled}) and {spoiled} == {call} and {call} != None)", |t| t.parses())
        .for_each(spoiled).unsaved(),
    written(Sibling, "the default answers as a new one does", "{on default} == {on new}", |t| t.target.has_receiver() && !t.target.mutates)
        .for_each(fresh_ones).unsaved().marked("default"),
    written(Docs, "an option's default is the documented one", "{explicit} == {call}", |_| true).for_each(defaults).unsaved(),
    written(Sibling, "an option that is zero or empty counts as given", "({empty} in $values({on empty})) == True",
        |t| t.returns().alternatives().iter().all(|ty| matches!(ty, Type::Record(_) | Type::Dict(..))))
        .when("{full} in $values({on full}) and {full} not in $values({call})").for_each(empties).unsaved(),
];
