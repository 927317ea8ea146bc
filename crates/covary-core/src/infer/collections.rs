//! Laws about lists, sets and dictionaries.

use super::form::{Change, Effect, Form, effect, same};
use super::kinship::ignores_order;
use super::motion::Motion;
use crate::print::atom;
use crate::ty::{Container, Type};

pub fn propose(form: &Form) {
    let mut lists = Vec::new();
    for (param, name, view) in form.each_view() {
        match &view {
            Type::Seq(container, item, _) => {
                if *container != Container::Set {
                    order(form, &[(param, view.clone())], name);
                    if !lists.iter().any(|(other, _)| *other == param) {
                        lists.push((param, view.clone()));
                    }
                }
                if *container != Container::Array {
                    growth(form, param, name, &view, *container, item);
                }
                members(form, param, name, &view, item);
            }
            Type::Dict(key, item, _) => dictionary(form, param, name, &view, key, item),
            _ => {}
        }
    }
    if let [(first, _), (second, _), ..] = lists[..] {
        let label = format!("{} and {} together", form.name(first), form.name(second));
        order(form, &lists[..2], &label);
        let repeat = |change: Change, (param, view): &(usize, Type)| {
            form.narrow(change.edit(*param, format!("{0} + {0}", form.name(*param))), *param, view)
        };
        form.cross(
            lists[..2]
                .iter()
                .fold(Change::new(format!("repeat:{label}"), format!("repeating {label}"), 62), repeat),
            &|ty| repeated(form, ty),
        );
    }
}

fn is_sequence(ty: &Type) -> bool {
    ty.alternatives()
        .iter()
        .all(|ty| matches!(ty, Type::Seq(Container::List | Container::Tuple | Container::Array, ..)))
}

fn list_count(form: &Form) -> usize {
    form.params().filter(|param| form.views(*param).iter().any(is_sequence)).count()
}

fn order(form: &Form, group: &[(usize, Type)], label: &str) {
    let change = |kind: &str, verb: &str, worth: i32, function: &str| {
        let start = match group {
            [(param, view)] => form.change(kind, *param, view, format!("{verb} {label}"), worth, ""),
            _ => Change::new(format!("{kind}:{label}"), format!("{verb} {label}"), worth),
        };
        group.iter().fold(start, |change, (param, view)| {
            form.narrow(change.edit(*param, format!("${function}({})", form.name(*param))), *param, view)
        })
    };
    let lists = list_count(form);
    // Records that tie may rightly come out in the order they went in.
    let has_records = group
        .iter()
        .any(|(_, view)| !view.parts().iter().all(|item| form.is_quantity(item) || **item == Type::STR));
    // One of two parallel lists is not expected to be free in its order.
    let doubt = if lists > group.len() { 0.3 } else { 1.0 };
    form.cross(
        change("reorder", "reordering", 86, "shuffled")
            .doubt(doubt)
            .keeps_content()
            .promised(lists == 1 && ignores_order(form.target) && !has_records),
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
    form.cross(reverse.doubt(0.3 * doubt).keeps_content(), &|ty| {
        let mut all = vec![same()];
        all.extend(is_sequence(ty).then(|| effect("reversed", "{l} == $reversed({r})", "reverses {it}", 2)));
        all.extend(form.follows("negated", Motion::Negate, ty, "negates {it}", 0));
        all
    });
}

fn repeated(form: &Form, ty: &Type) -> Vec<Effect> {
    let mut all = vec![same()];
    all.extend(
        form.follows("doubled", Motion::Scale("2"), ty, "doubles {it}", -2).filter(|_| !is_sequence(ty)),
    );
    all
}

/// How the results of two parts make up that of the whole. `{o}` is the other part's result.
pub fn combinations(form: &Form, ty: &Type, other: &str) -> Vec<Effect> {
    let mut all = Vec::new();
    let mut add = |key, law: &str, phrase: &str, bonus| {
        all.push(effect(key, law.replace("{o}", &atom(other)), phrase, bonus))
    };
    if form.is_quantity(ty) {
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

fn growth(form: &Form, param: usize, name: &str, view: &Type, container: Container, item: &Type) {
    let (more, extra, d) = (form.fresh("more"), form.fresh("item"), form.fresh("d"));
    // One of two parallel lists is not expected to be free in its length.
    let doubt = if list_count(form) > 1 { 0.1 } else { 0.4 };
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

    let join = form
        .change(
            "join",
            param,
            view,
            format!("joining two collections as {name}"),
            78,
            format!("{more} {joiner} {name}"),
        )
        .given(&more, view);
    form.cross(join.doubt(doubt), &|ty| {
        if *ty == form.returns() {
            combinations(form, ty, &form.result(&[(param, more.clone())]))
        } else {
            vec![]
        }
    });

    let add = form
        .change("add", param, view, format!("adding a member to {name}"), 62, with(&extra))
        .given(&extra, item);
    form.cross(joined(add).doubt(doubt), &|ty| {
        let mut all = form.orders(ty);
        all.extend(
            form.follows("counted", Motion::Shift("1"), ty, "adds one to {it}", 6).filter(|_| ty.is_number()),
        );
        all.extend(
            is_sequence(ty).then(|| effect("prefix", "$startswith({l}, {r})", "only extends {it}", 2)),
        );
        all
    });
    if container == Container::Set {
        return;
    }
    let repeat = form
        .change("repeat", param, view, format!("repeating {name}"), 64, format!("{name} + {name}"))
        .implied_by(format!("unique:{name}"), "same");
    form.cross(joined(repeat).doubt(doubt), &|ty| repeated(form, ty));
    form.cross(
        form.change(
            "unique",
            param,
            view,
            format!("dropping repeats from {name}"),
            66,
            format!("$unique({name})"),
        )
        .doubt(0.1),
        &|_| vec![same()],
    );
    if form.is_quantity(item) {
        form.cross(
            joined(form.change("neutral", param, view, format!("adding a zero to {name}"), 52, with("0"))),
            &|_| vec![same()],
        );
        let top = form.change(
            "add top",
            param,
            view,
            format!("adding a new largest member to {name}"),
            56,
            with(&format!("$max({name}) + {d}")),
        );
        form.cross(
            joined(top)
                .when(format!("$len({name}) > 0"))
                .given(&d, &form.amount(item, true))
                .implied_by(format!("add:{name}"), "up"),
            &|ty| form.orders(ty),
        );
        if form.is_quantity(&form.returns()) {
            let own = form
                .change(
                    "add result",
                    param,
                    view,
                    format!("adding the result to {name}"),
                    63,
                    with(&form.result(&[])),
                )
                .doubt(0.2);
            form.cross(joined(own), &|_| vec![same()]);
        }
    }
}

fn members(form: &Form, param: usize, name: &str, view: &Type, item: &Type) {
    let (d, x) = (form.fresh("d"), form.fresh("x"));
    if form.is_quantity(item) && !matches!(view, Type::Seq(Container::Set, ..)) {
        let raise = form.change(
            "raise",
            param,
            view,
            format!("raising one member of {name}"),
            70,
            format!("$put({name}, 0, {name}[0] + {d})"),
        );
        form.cross(
            raise.given(&d, &form.amount(item, true)).when(format!("$len({name}) > 0")).doubt(0.5),
            &|ty| form.orders(ty),
        );
    }
    if matches!(view, Type::Seq(Container::List, ..)) && *item == Type::STR {
        let upper = |list: &str| format!("[$upper({x}) for {x} in {list}]");
        form.cross(
            form.change("case", param, view, format!("upper-casing the members of {name}"), 52, upper(name))
                .doubt(0.2),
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
        form.cross(
            form.change(
                "transpose",
                param,
                view,
                format!("transposing {name}"),
                70,
                format!("$transpose({name})"),
            )
            .doubt(0.2),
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

fn dictionary(form: &Form, param: usize, name: &str, view: &Type, key: &Type, item: &Type) {
    let reorder = form.change(
        "reorder",
        param,
        view,
        format!("reordering the entries of {name}"),
        66,
        format!("$shuffled({name})"),
    );
    form.cross(reorder.doubt(0.7).keeps_content(), &|ty| {
        [same()]
            .into_iter()
            .chain(
                is_sequence(ty).then(|| {
                    effect("members", "$same_items({l}, {r})", "changes at most the order of {it}", -8)
                }),
            )
            .collect()
    });
    let (k, v) = (form.fresh("key"), form.fresh("item"));
    let add = form.change(
        "add",
        param,
        view,
        format!("adding an entry to {name}"),
        60,
        format!("{name} | {{{k}: {v}}}"),
    );
    form.cross(add.given(&k, key).given(&v, item).when(format!("{k} not in {name}")).doubt(0.3), &|ty| {
        let added = form
            .follows("added", Motion::Shift(&v), ty, "adds its value to {it}", 10)
            .filter(|_| ty.is_number() && item.is_number());
        form.orders(ty).into_iter().chain(added).collect()
    });
}
