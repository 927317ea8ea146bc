//! Lists the project's mutants for the core.

use std::collections::HashMap;
use std::sync::Arc;

use covary_core::catalog::Literals;
use covary_core::mutation::{Mutant, MutantEntry, MutantIds, Place, Unit, diff, held_out};
use covary_core::value::Value;

use super::Mutants;
use super::plan::{Lines, Plan};
use crate::body::Body;
use crate::scan::{Function, Source};

/// Constants of one line that the search for an input leans on.
const MAX_NEAR: usize = 12;
/// Callers are followed this far.
const MAX_STEPS: usize = 4;

impl Mutants {
    pub fn find(source: &Source, wanted: &dyn Fn(&Place) -> bool) -> Self {
        let plan = Plan::of(source);
        let mut all = Self::default();
        let mut ids = MutantIds::default();
        let lines: Vec<Lines> = source.files.iter().map(|file| Lines::of(&file.text)).collect();
        let callers = Callers::of(source);
        for (unit, (function, share)) in source.functions.iter().zip(&plan.shares).enumerate() {
            let Function { id: path, name, body, .. } = function;
            all.inventory.units.push(Unit {
                key: path.clone(),
                path: path.clone(),
                name: name.clone(),
                digest: body.digest.clone(),
            });
            let file = &source.files[function.file];
            let lines = &lines[function.file];
            let module = &source.modules[function.module].path;
            let anchors: Vec<String> = body.anchors.iter().map(|anchor| format!("{path}:{anchor}")).collect();
            let live = body.changes.iter().zip(&share.sites).filter(|(_, site)| site.is_ok());
            let held_out = held_out(live.map(|(change, _)| ((), &anchors[change.anchor])));
            let near = near(body, lines);
            let mut readers = None;
            let mut order: Vec<usize> = (0..body.changes.len()).collect();
            order.sort_by_key(|place| body.changes[*place].range.start);
            for number in order {
                let change = &body.changes[number];
                let site = share.sites[number];
                let range = change.range.clone();
                let anchor = &anchors[change.anchor];
                let line = lines.at(change.range.start);
                let id =
                    ids.next(module, anchor, change.operator, &file.text[range.clone()], &change.replacement);
                let held_out = held_out.contains(anchor);
                let place = Place {
                    id: &id,
                    file: &file.name,
                    path,
                    lines: line..=lines.at(range.end),
                    operator: change.operator,
                    held_out,
                    is_noise: site.is_err(),
                };
                match (wanted(&place), site) {
                    (false, _) => {}
                    (true, Err(reason)) => *all.inventory.left_out.entry(reason.into()).or_default() += 1,
                    (true, Ok(site)) => {
                        let diff = diff(&file.text, range.clone(), &change.replacement);
                        let entry = MutantEntry::new(
                            &file.name,
                            line,
                            range,
                            &change.replacement,
                            change.operator,
                            diff,
                        );
                        all.inventory.mutants.push(Mutant {
                            entry: MutantEntry {
                                id,
                                module: module.clone(),
                                target: Some(path.clone()),
                                held_out,
                                ..entry
                            },
                            site,
                            unit: Some(unit),
                            readers: Arc::clone(readers.get_or_insert_with(|| callers.reaching(unit))),
                            near: near.get(&line).cloned().unwrap_or_default(),
                            gap: change.gap,
                            proof: change.proof,
                        });
                        all.numbers.push(plan.mutant(unit, number));
                        all.files.insert(function.file);
                    }
                }
            }
        }
        all.inventory.sites = plan.sites;
        all.inventory.skeleton = plan.skeleton;
        all
    }
}

fn near(body: &Body, lines: &Lines) -> HashMap<u32, Arc<Literals>> {
    let mut by_line: HashMap<u32, Literals> = HashMap::new();
    for (place, value) in &body.constants {
        let literals = by_line.entry(lines.at(*place)).or_default();
        match value {
            _ if literals.texts.len() + literals.numbers.len() >= MAX_NEAR => {}
            Value::Str(text) => literals.texts.push(text.clone()),
            Value::Bool(_) | Value::Bytes(_) => {}
            number => literals.numbers.push(number.clone()),
        }
    }
    by_line.into_iter().map(|(line, literals)| (line, Arc::new(literals))).collect()
}

/// Who calls whom, going by names alone.
struct Callers {
    /// Each function's name, as a place in `by_name`.
    names: Vec<usize>,
    by_name: Vec<Vec<usize>>,
}

impl Callers {
    fn of(source: &Source) -> Self {
        let places: HashMap<&str, usize> =
            source.functions.iter().map(|function| function.name.as_str()).zip(0..).collect();
        let mut by_name = vec![vec![]; source.functions.len()];
        for (caller, function) in source.functions.iter().enumerate() {
            let called =
                function.facts.callees.iter().filter_map(|name| places.get(name.trim_start_matches("r#")));
            called.for_each(|name| by_name[*name].push(caller));
        }
        Self {
            names: source.functions.iter().map(|function| places[function.name.as_str()]).collect(),
            by_name,
        }
    }

    /// Nearest first.
    fn reaching(&self, unit: usize) -> Arc<[usize]> {
        let mut is_found = vec![false; self.names.len()];
        let mut is_asked = vec![false; self.names.len()];
        let mut found = vec![unit];
        let mut done = 0;
        is_found[unit] = true;
        for _ in 0..MAX_STEPS {
            for place in std::mem::replace(&mut done, found.len())..done {
                let name = self.names[found[place]];
                if !std::mem::replace(&mut is_asked[name], true) {
                    found.extend(
                        self.by_name[name]
                            .iter()
                            .filter(|caller| !std::mem::replace(&mut is_found[**caller], true)),
                    );
                }
            }
        }
        found[1..].into()
    }
}
