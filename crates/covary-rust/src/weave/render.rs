//! Writes one function's probes, or its mutants and their switches.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::blame::Decisions;
use super::plan::Plan;
use crate::body::{Body, Mark, Shape, contains};
use crate::scan::Source;
use crate::splice::{Insert, Label, one_line, splice};

pub struct Loom<'a> {
    pub source: &'a Source,
    pub plan: Plan,
    /// The files that get mutants, or `None` for probes.
    pub mutated: Option<&'a BTreeSet<usize>>,
}

impl Loom<'_> {
    /// The function's changes that are meant to be in the build.
    pub fn offered(&self, function: usize) -> impl Iterator<Item = usize> {
        let is_mutated =
            self.mutated.is_some_and(|files| files.contains(&self.source.functions[function].file));
        let sites = &self.plan.shares[function].sites;
        (0..sites.len()).filter(move |change| is_mutated && sites[*change].is_ok())
    }

    pub fn inserts(&self, function: usize, decided: &Decisions) -> Vec<Insert> {
        let own = &self.source.functions[function];
        if own.is_compile_time && own.obstacle.is_some() {
            return vec![];
        }
        let body = &own.body;
        let share = &self.plan.shares[function];
        let mut all = vec![Insert::around(body.range.clone(), "", "").labelled(Label::Function(function))];
        if self.mutated.is_none() {
            all.extend(body.probing.iter().map(|(probe, insert)| {
                let [open, close] = [&insert.open, &insert.close]
                    .map(|text| text.replace('#', &(share.first_probe + probe).to_string()));
                Insert { open, close, ..insert.clone() }
            }));
            return all;
        }
        all.extend(hooks(body, function, |_| true));
        let mut by_host: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for change in self.offered(function).filter(|change| decided.is_woven(*change)) {
            by_host.entry(decided.host(body, change)).or_default().push(change);
        }
        let mut markers = BTreeMap::new();
        for (host, changes) in by_host {
            let mut asked = BTreeSet::new();
            for change in &changes {
                let mark = &body.changes[*change].mark;
                let site = share.sites[*change].unwrap_or_default();
                if contains(&mark.range, &body.nodes[host].range) {
                    asked.insert(site);
                } else {
                    markers.insert(site, marker(mark, site));
                }
            }
            asked.extend(asked.is_empty().then_some(share.spare_site));
            all.push(self.switch(function, host, changes, &asked));
        }
        all.extend(markers.into_values());
        all
    }

    /// The original's arm comes first, so that it decides the type.
    fn switch(&self, function: usize, host: usize, changes: Vec<usize>, sites: &BTreeSet<usize>) -> Insert {
        let node = &self.source.functions[function].body.nodes[host];
        let asked: Vec<String> = sites.iter().map(|site| format!("__covary::at({site})")).collect();
        let mut others = String::new();
        let mut next = 0;
        for number in changes.iter().map(|change| self.plan.mutant(function, *change)) {
            others.extend((next < number).then(|| format!("{next}..={} | ", number - 1)));
            next = number + 1;
        }
        let (before, open, close, after) =
            if node.shape == Some(Shape::Expression) { ("(", "(", ")", ")") } else { (" ", "{ ", " }", " ") };
        let start = format!("{before}match {} {{ {others}{next}.. => {open}", asked.join(" & "));
        let mut insert = Insert::around(node.range.clone(), start, close);
        for change in &changes {
            insert.close.push_str(&format!(", {} => ", self.plan.mutant(function, *change)));
            let start = insert.close.len();
            insert.close.extend([open, &self.arm(function, host, *change), close]);
            insert.parts.push((start..insert.close.len(), Label::Arm(function, *change)));
        }
        insert.close.extend([" }", after]);
        insert.labelled(Label::Switch(changes))
    }

    fn arm(&self, function: usize, host: usize, change: usize) -> String {
        let own = &self.source.functions[function];
        let node = &own.body.nodes[host];
        let change = &own.body.changes[change];
        if node.shape == Some(Shape::Exit) {
            return format!("return {};", change.replacement);
        }
        let is_inside = |range: &Range<usize>, place: usize| range.start < place && place < range.end;
        let mut inserts: Vec<Insert> = hooks(&own.body, function, |place| {
            is_inside(&node.range, place) && !is_inside(&change.range, place)
        })
        .collect();
        inserts.push(Insert::instead(change.range.clone(), &change.replacement));
        one_line(splice(&self.source.files[own.file].text, node.range.clone(), &inserts).0)
    }
}

fn hooks(body: &Body, unit: usize, is_kept: impl Fn(usize) -> bool + Copy) -> impl Iterator<Item = Insert> {
    let entries = body.entries.iter().filter(move |place| is_kept(**place));
    let turns = body.turns.iter().filter(move |place| is_kept(**place));
    let entries = entries.map(move |place| Insert::at(*place, format!("__covary::enter({unit}); ")));
    entries.chain(turns.map(|place| Insert::at(*place, "__covary::turn(); ")))
}

fn marker(Mark { range, shape }: &Mark, site: usize) -> Insert {
    let call = format!("__covary::at({site}); ");
    match shape {
        Some(Shape::Expression) => Insert::around(range.clone(), format!("({{ {call}("), ") })"),
        Some(_) => Insert::around(range.clone(), format!("{{ {call}"), " }"),
        None => Insert::at(range.start, call),
    }
}
