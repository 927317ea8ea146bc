//! Laws about lists, sets and dictionaries.

use super::law_builder::{Change, Effect, LawBuilder, effect, same};
use super::motion::Motion;
use crate::catalog::name_hints::ignores_order;
use crate::catalog::{Container, Type};
use crate::value::print::atom;

pub fn propose(builder: &LawBuilder) {
    let mut lists = Vec::new();
    for (param, name, view) in builder.each_view() {
        match &view {
            Type::Seq(container, item, _) => {
                if *container != Container::Set {
                    order(builder, &[(param, view.clone())], name);
                    if !lists.iter().any(|(other, _)| *other == param) {
                        lists.push((param, view.clone()));
                    }
                }
                if container.grid().is_none() {
                    growth(builder, param, name, &view, *container, item);
                }
                members(builder, param, name, &view, item);
            }
            Type::Dict(key, item, _) => dictionary(builder, param, name, &view, key, item),
            _ => {}
        }
    }
    let is_tied = |(_, view): &(usize, Type)| matches!(view, Type::Seq(_, _, len) if len.name == Some('n'));
    let tied: Vec<_> = lists.iter().filter(|own| is_tied(own)).cloned().collect();
    let together = if tied.len() > 1 { &tied[..] } else { lists.get(..2).unwrap_or_default() };
    if !together.is_empty() {
        let names: Vec<_> = together.iter().map(|(param, _)| builder.name(*param)).collect();
        let label = format!("{} together", names.join(" and "));
        order(builder, together, &label);
        let repeat = |change: Change, (param, view): &(usize, Type)| {
            builder.narrow(change.edit(*param, twice(builder.name(*param), view)), *param, view)
        };
        builder.cross(
            together
                .iter()
                .fold(Change::new(format!("repeat:{label}"), format!("repeating {label}"), 62), repeat),
            &|ty| repeated(builder, ty),
        );
    }
}

/// Law text for the members of `text`, and then the same again.
pub fn twice(text: &str, ty: &Type) -> String {
    match ty {
        Type::Seq(container, ..) if container.grid().is_some() => {
            format!("{}{}(2 * $list({text}))", if ty.is_array() { "$" } else { "" }, container.name())
        }
        _ => format!("{text} + {text}"),
    }
}

pub fn is_sequence(ty: &Type) -> bool {
    ty.alternatives().iter().all(|ty| matches!(ty, Type::Seq(container, ..) if *container != Container::Set))
}

fn list_count(builder: &LawBuilder) -> usize {
    builder.params().filter(|param| builder.views(*param).iter().any(is_sequence)).count()
}

fn order(builder: &LawBuilder, group: &[(usize, Type)], label: &str) {
    let change = |kind: &str, verb: &str, worth: i32, function: &str| {
        let start = match group {
            [(param, view)] => builder.change(kind, *param, view, format!("{verb} {label}"), worth, ""),
            _ => Change::new(format!("{kind}:{label}"), format!("{verb} {label}"), worth),
        };
        group.iter().fold(start, |change, (param, view)| {
            builder.narrow(
                change.edit(*param, format!("${function}({})", builder.name(*param))),
                *param,
                view,
            )
        })
    };
    let lists = list_count(builder);
    // Records that tie may rightly come out in the order they went in.
    let has_records = group
        .iter()
        .any(|(_, view)| !view.parts().iter().all(|item| builder.is_quantity(item) || **item == Type::STR));
    // One of two parallel lists is not expected to be free in its order.
    let is_tied = |(_, view): &(usize, Type)| matches!(view, Type::Seq(_, _, len) if len.name.is_some());
    let is_whole = lists == group.len() && (lists == 1 || group.iter().all(is_tied));
    // Nor is one that is worked through in order, as a list of results or of steps is.
    let keeps_order = has_records || is_sequence(&builder.returns());
    let suspect_weight = if is_whole && !keeps_order { 1.0 } else { 0.3 };
    builder.cross(
        change("reorder", "reordering", 86, "shuffled")
            .suspect_weight(suspect_weight)
            .keeps_content()
            .promised(lists == 1 && ignores_order(builder.target) && !has_records),
        &|ty| {
            let mut all = vec![same()];
            if is_sequence(ty) {
                all.push(effect("reordered", "{l} == $shuffled({r})", "reorders {it} in the same way", -4));
                all.push(effect(
                    "members",
                    "$same_items({l}, {r})",
                    "changes at most the order of {it}",
                    -10,
                ));
            } else if *ty == Type::STR {
                all.push(effect("members", "$same_items({l}, {r})", "only rearranges {it}", -34));
            }
            all
        },
    );
    let reverse = change("reverse", "reversing", 68, "reversed")
        .implied_by(format!("reorder:{label}"), "same")
        .implied_by(format!("reorder:{label}"), "reordered");
    builder.cross(reverse.suspect_weight(0.3 * suspect_weight).keeps_content(), &|ty| {
        let mut all = vec![same()];
        all.extend(is_sequence(ty).then(|| effect("reversed", "{l} == $reversed({r})", "reverses {it}", 2)));
        all.extend(builder.follows("negated", Motion::Negate, ty, "negates {it}", 0));
        all
    });
}

pub fn repeated(builder: &LawBuilder, ty: &Type) -> Vec<Effect> {
    let mut all = vec![same()];
    all.extend(
        builder.follows("doubled", Motion::Scale("2"), ty, "doubles {it}", -2).filter(|_| !is_sequence(ty)),
    );
    all
}

/// How the results of two parts make up that of the whole. `{o}` is the other part's result.
pub fn combinations(builder: &LawBuilder, ty: &Type, other: &str) -> Vec<Effect> {
    let mut all = Vec::new();
    let mut add = |key, law: &str, phrase: &str, bonus| {
        all.push(effect(key, law.replace("{o}", &atom(other)), phrase, bonus))
    };
    if builder.is_quantity(ty) {
        add("sum", "{l} == {o} + {r}", "adds up their results", 0);
        add("product", "{l} == {o} * {r}", "multiplies their results", 0);
        add("max", "{l} == $max({o}, {r})", "gives the larger of their results", 0);
        add("min", "{l} == $min({o}, {r})", "gives the smaller of their results", 0);
        add("down", "{l} <= $max({o}, {r})", "never exceeds the larger of their results", -18);
        add("down", "{l} <= {o} + {r}", "never exceeds the sum of their results", -26);
    } else if *ty == Type::Bool {
        add("all", "{l} == ({o} and {r})", "is true only if both are", 0);
        add("any", "{l} == ({o} or {r})", "is true if either is", 0);
    } else if matches!(ty, Type::Seq(Container::Set, ..)) {
        add("union", "{l} == {o} | {r}", "unites their results", 0);
    } else if is_sequence(ty) || matches!(ty, Type::Str(..) | Type::Bytes(_)) {
        add("joined", "{l} == {o} + {r}", "joins their results", 0);
    }
    all
}

fn growth(builder: &LawBuilder, param: usize, name: &str, view: &Type, container: Container, item: &Type) {
    let more = builder.fresh("more");
    let extra = builder.fresh("item");
    let d = builder.fresh("d");
    // One of two parallel lists is not expected to be free in its length.
    let suspect_weight = if list_count(builder) > 1 { 0.1 } else { 0.4 };
    let joiner = if container == Container::Set { "|" } else { "+" };
    let with = |member: &str| match container {
        Container::Set => format!("{name} | {{{member}}}"),
        Container::Tuple => format!("{name} + ({member},)"),
        _ => format!("{name} + [{member}]"),
    };
    let joined = |change: Change| {
        ["sum", "product", "max", "min", "all", "any", "joined", "union"]
            .into_iter()
            .fold(change, |change, effect| change.implied_by(format!("join:{name}"), effect))
    };

    let join = builder
        .change(
            "join",
            param,
            view,
            format!("joining two collections as {name}"),
            78,
            format!("{more} {joiner} {name}"),
        )
        .given(&more, view);
    builder.cross(join.suspect_weight(suspect_weight), &|ty| {
        if *ty == builder.returns() {
            combinations(builder, ty, &builder.result(&[(param, more.clone())]))
        } else {
            vec![]
        }
    });

    let add = builder
        .change("add", param, view, format!("adding a member to {name}"), 62, with(&extra))
        .given(&extra, item);
    builder.cross(joined(add).suspect_weight(suspect_weight), &|ty| {
        let mut all = builder.orders(ty);
        all.extend(
            builder
                .follows("counted", Motion::Shift("1"), ty, "adds one to {it}", 6)
                .filter(|_| ty.is_number()),
        );
        all.extend(
            is_sequence(ty).then(|| effect("prefix", "$startswith({l}, {r})", "only extends {it}", 2)),
        );
        all
    });
    if container == Container::Set {
        return;
    }
    let repeat = builder
        .change("repeat", param, view, format!("repeating {name}"), 64, format!("{name} + {name}"))
        .implied_by(format!("unique:{name}"), "same");
    builder.cross(joined(repeat).suspect_weight(suspect_weight), &|ty| repeated(builder, ty));
    builder.cross(
        builder
            .change(
                "unique",
                param,
                view,
                format!("dropping repeats from {name}"),
                66,
                format!("$unique({name})"),
            )
            .suspect_weight(0.1),
        &|_| vec![same()],
    );
    if builder.is_quantity(item) {
        builder.cross(
            joined(builder.change("neutral", param, view, format!("adding a zero to {name}"), 52, with("0"))),
            &|_| vec![same()],
        );
        let top = builder.change(
            "add top",
            param,
            view,
            format!("adding a new largest member to {name}"),
            56,
            with(&format!("$max({name}) + {d}")),
        );
        builder.cross(
            joined(top)
                .when(format!("$len({name}) > 0"))
                .given(&d, &builder.amount(item, true))
                .implied_by(format!("add:{name}"), "up"),
            &|ty| builder.orders(ty),
        );
        if builder.is_quantity(&builder.returns()) {
            let own = builder
                .change(
                    "add result",
                    param,
                    view,
                    format!("adding the result to {name}"),
                    63,
                    with(&builder.result(&[])),
                )
                .suspect_weight(0.2);
            builder.cross(joined(own), &|_| vec![same()]);
        }
    }
}

fn members(builder: &LawBuilder, param: usize, name: &str, view: &Type, item: &Type) {
    let d = builder.fresh("d");
    let x = builder.fresh("x");
    if builder.is_quantity(item) && !matches!(view, Type::Seq(Container::Set, ..)) {
        let raise = builder.change(
            "raise",
            param,
            view,
            format!("raising one member of {name}"),
            70,
            format!("$put({name}, 0, {name}[0] + {d})"),
        );
        builder.cross(
            raise
                .given(&d, &builder.amount(item, true))
                .when(format!("$len({name}) > 0"))
                .suspect_weight(0.5),
            &|ty| builder.orders(ty),
        );
    }
    if matches!(view, Type::Seq(Container::List, ..)) && *item == Type::STR {
        let upper = |list: &str| format!("[$upper({x}) for {x} in {list}]");
        builder.cross(
            builder
                .change("case", param, view, format!("upper-casing the members of {name}"), 52, upper(name))
                .suspect_weight(0.2),
            &|ty| match ty {
                Type::Str(..) => vec![
                    same(),
                    effect("cased", "$casefold({l}) == $casefold({r})", "changes only the case of {it}", -4),
                ],
                Type::Seq(_, inner, _) if **inner == Type::STR => {
                    vec![same(), effect("upper", format!("{{l}} == {}", upper("{r}")), "upper-cases {it}", 0)]
                }
                _ => vec![same()],
            },
        );
    }
    if matches!(item, Type::Seq(..)) {
        builder.cross(
            builder
                .change(
                    "transpose",
                    param,
                    view,
                    format!("transposing {name}"),
                    70,
                    format!("$transpose({name})"),
                )
                .suspect_weight(0.2),
            &|ty| {
                [same()]
                    .into_iter()
                    .chain(
                        is_sequence(ty)
                            .then(|| effect("transposed", "{l} == $transpose({r})", "transposes {it}", 0)),
                    )
                    .collect()
            },
        );
    }
}

fn dictionary(builder: &LawBuilder, param: usize, name: &str, view: &Type, key: &Type, item: &Type) {
    let reorder = builder.change(
        "reorder",
        param,
        view,
        format!("reordering the entries of {name}"),
        66,
        format!("$shuffled({name})"),
    );
    builder.cross(reorder.suspect_weight(0.7).keeps_content(), &|ty| {
        [same()]
            .into_iter()
            .chain(
                is_sequence(ty).then(|| {
                    effect("members", "$same_items({l}, {r})", "changes at most the order of {it}", -8)
                }),
            )
            .collect()
    });
    let k = builder.fresh("key");
    let v = builder.fresh("item");
    let add = builder.change(
        "add",
        param,
        view,
        format!("adding an entry to {name}"),
        60,
        format!("{name} | {{{k}: {v}}}"),
    );
    builder.cross(
        add.given(&k, key).given(&v, item).when(format!("{k} not in {name}")).suspect_weight(0.3),
        &|ty| {
            let added = builder
                .follows("added", Motion::Shift(&v), ty, "adds its value to {it}", 10)
                .filter(|_| ty.is_number() && item.is_number());
            builder.orders(ty).into_iter().chain(added).collect()
        },
    );
}
