//! Lends values to a target that the tests never called, from its neighbours.

use std::collections::BTreeMap;

use crate::catalog::name_hints::are_inverse;
use crate::catalog::{Catalog, Input, TargetId};
use crate::profiling::Profiles;
use crate::value::Value;

const MAX_BORROWED: usize = 8;

/// For each parameter, what its own incomplete calls passed, and else what was passed under the same name
/// elsewhere in the module.
pub fn from_calls(
    catalog: &Catalog,
    id: TargetId,
    recorded: &BTreeMap<TargetId, Vec<Input>>,
) -> Vec<Vec<Value>> {
    let target = &catalog.targets[id];
    let neighbours = || {
        [id].into_iter().chain(
            catalog.modules.get(&target.module).into_iter().flat_map(|module| module.targets.iter().copied()),
        )
    };
    let passed_as = |name: &str| {
        let columns = neighbours()
            .filter_map(|other| Some((recorded.get(&other)?, catalog.targets[other].param(name)?)));
        distinct(columns.flat_map(|(calls, param)| {
            calls.iter().take(MAX_BORROWED / 2).filter_map(move |call| call[param].clone())
        }))
    };
    let lends = |place: usize, name: &str| name.len() > 1 && (place > 0 || !target.has_receiver());
    target
        .params
        .iter()
        .enumerate()
        .map(|(place, param)| if lends(place, &param.name) { passed_as(&param.name) } else { vec![] })
        .collect()
}

/// Results of the module's other targets, for the first parameter: what `encode` returns is what `decode` takes.
/// With `inverses_only`, they come only from targets whose names say so.
pub fn from_results(catalog: &Catalog, id: TargetId, profiles: &Profiles, inverses_only: bool) -> Vec<Value> {
    let target = &catalog.targets[id];
    let mut others: Vec<TargetId> =
        catalog.modules.get(&target.module).map(|module| module.targets.clone()).unwrap_or_default();
    others.retain(|other| *other != id && profiles.contains_key(other));
    let inverse = |other: &TargetId| are_inverse(target, &catalog.targets[*other]);
    if inverses_only || others.iter().any(inverse) {
        others.retain(inverse);
    }
    others.sort_by_key(|other| catalog.targets[*other].line.abs_diff(target.line));
    let is_data =
        |value: &&Value| value.size() > 2 && !value.contains(|part| matches!(part, Value::Object(_)));
    let each = MAX_BORROWED.div_ceil(others.len().clamp(1, 4));
    distinct(
        others.iter().flat_map(|other| profiles[other].outputs.iter().filter(is_data).take(each).cloned()),
    )
}

fn distinct(values: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut kept = Vec::new();
    for value in values {
        if kept.len() < MAX_BORROWED && !kept.contains(&value) {
            kept.push(value);
        }
    }
    kept
}
