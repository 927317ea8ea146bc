//! Decides, from the errors in one function, which of its mutants move and which go.
//!
//! A mutant whose switch holds the whole body has a copy of the function to itself, so an error there is its own.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::mutation::{Fate, Operator, Status};
use serde::{Deserialize, Serialize};

use crate::body::{Body, WHOLE};
use crate::cargo::Diagnostic;

/// The bytes that copies of one body may add in a round.
const MAX_COPIES: usize = 60_000;
/// Errors of names and types, which in a mutant's arm owe nothing to the switch.
const CERTAIN: [&str; 9] = ["E0277", "E0308", "E0368", "E0369", "E0425", "E0433", "E0599", "E0600", "E0614"];
/// Errors that depend on which paths lead to the code.
const OF_FLOW: [&str; 9] = ["E0381", "E0382", "E0384", "E0499", "E0502", "E0503", "E0505", "E0506", "E0597"];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Decisions {
    /// By change: which of its hosts it has, if not the first.
    levels: BTreeMap<usize, usize>,
    pub fates: BTreeMap<usize, Fate>,
    /// Why nothing at all is put into the function.
    pub bare: Option<String>,
    #[serde(skip)]
    search: Option<Search>,
}

/// Changes are let back in group by group, and a group that fails is halved.
#[derive(Clone)]
struct Search {
    tried: Vec<usize>,
    waiting: Vec<Vec<usize>>,
}

/// One error, with the changes that its spans point to.
pub struct Charge<'a> {
    pub error: &'a Diagnostic,
    /// The one in whose arm it lies.
    pub arm: Option<usize>,
    /// Whether it also points outside that arm, as it does when the arm and the original differ in type.
    pub leaves_arm: bool,
    pub near: Vec<usize>,
}

fn has_code(error: &Diagnostic, codes: &[&str]) -> bool {
    error.code.as_deref().is_some_and(|code| codes.contains(&code))
}

pub fn is_of_flow(error: &Diagnostic) -> bool {
    has_code(error, &OF_FLOW)
}

fn alters_flow(body: &Body, change: usize) -> bool {
    let change = &body.changes[change];
    matches!(change.operator, Operator::StatementDeletion | Operator::VoidCallRemoval)
        || matches!(change.replacement.trim(), "&&" | "||")
}

fn unwoven(error: &Diagnostic) -> String {
    format!("it cannot be compiled beside the original: {}", error.message)
}

impl Decisions {
    pub fn is_woven(&self, change: usize) -> bool {
        let waits = |search: &Search| search.waiting.iter().any(|group| group.contains(&change));
        !self.fates.contains_key(&change) && !self.search.as_ref().is_some_and(waits)
    }

    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.levels.is_empty() && self.fates.is_empty() && self.bare.is_none()
    }

    pub fn host(&self, body: &Body, change: usize) -> usize {
        body.hosts(change)
            .get(self.levels.get(&change).copied().unwrap_or_default())
            .copied()
            .unwrap_or(WHOLE)
    }

    /// `offered` are the changes that are meant to be in the build.
    pub fn learn(&mut self, body: &Body, offered: Vec<usize>, charges: &[Charge]) {
        let woven: Vec<usize> = offered.into_iter().filter(|change| self.is_woven(*change)).collect();
        let strays: Vec<&Charge> = charges.iter().filter(|charge| charge.arm.is_none()).collect();
        let mut moved = BTreeSet::new();
        match (self.search.take(), strays.first()) {
            // Errors of types hide those of borrowing, so the round says nothing of the group.
            (search, None) if !charges.is_empty() => self.search = search,
            (Some(search), stray) => self.narrow(body, search, stray.map(|charge| charge.error)),
            (None, Some(_)) => moved = self.suspect(body, &woven, &strays),
            (None, None) => {}
        }
        for Charge { error, arm, leaves_arm, .. } in charges {
            let Some(change) = arm.filter(|change| !self.fates.contains_key(change) && moved.insert(*change))
            else {
                continue;
            };
            let is_whole = self.host(body, change) == WHOLE;
            let is_clash = *leaves_arm && error.message.contains("incompatible types")
                || body.is_unique
                    && (has_code(error, &["E0119", "E0308", "E0428", "E0592"]) || error.code.is_none());
            if !is_clash && (is_whole || has_code(error, &CERTAIN)) {
                self.fates.insert(change, Fate::because(Status::Unviable, &error.message));
            } else {
                self.hoist(body, change, error, !body.is_unique);
            }
        }
    }

    /// Acts on errors outside the arms, and gives the changes that it moved.
    fn suspect(&mut self, body: &Body, woven: &[usize], strays: &[&Charge]) -> BTreeSet<usize> {
        let mut suspects = BTreeMap::new();
        for Charge { error, near, .. } in strays {
            let flowing = woven
                .iter()
                .filter(|change| (is_of_flow(error) || near.is_empty()) && alters_flow(body, **change));
            suspects.extend(near.iter().chain(flowing).map(|change| (*change, *error)));
        }
        suspects.retain(|change, _| self.host(body, *change) != WHOLE);
        if suspects.is_empty() {
            suspects.extend(
                woven
                    .iter()
                    .filter(|change| self.host(body, **change) != WHOLE)
                    .map(|change| (*change, strays[0].error)),
            );
        }
        if woven.is_empty() {
            self.bare = Some(unwoven(strays[0].error));
        } else if !suspects.is_empty() && !body.is_unique && suspects.len() * body.range.len() <= MAX_COPIES {
            suspects.iter().for_each(|(change, error)| self.hoist(body, *change, error, true));
            return suspects.into_keys().collect();
        } else {
            let (likely, others): (Vec<usize>, Vec<usize>) =
                woven.iter().partition(|change| suspects.contains_key(change));
            let (first, second) = likely.split_at(likely.len() / 2);
            let mut waiting: Vec<Vec<usize>> =
                [second, first].into_iter().filter(|group| !group.is_empty()).map(Vec::from).collect();
            let tried = if waiting.is_empty() { vec![] } else { others.clone() };
            waiting.extend(waiting.is_empty().then_some(others));
            self.search = Some(Search { tried, waiting });
        }
        woven.iter().copied().collect()
    }

    fn narrow(&mut self, body: &Body, Search { mut tried, mut waiting }: Search, error: Option<&Diagnostic>) {
        match (error, &tried[..]) {
            (None, _) => match waiting.pop() {
                Some(group) => tried = group,
                None => return,
            },
            (Some(error), []) => return self.bare = Some(unwoven(error)),
            (Some(error), &[change]) => {
                if body.is_unique && alters_flow(body, change) {
                    self.fates.insert(change, Fate::because(Status::Unviable, &error.message));
                } else {
                    self.hoist(body, change, error, alters_flow(body, change));
                }
                if self.fates.contains_key(&change) {
                    tried.clear();
                }
            }
            (Some(_), _) => waiting.push(tried.split_off(tried.len() / 2)),
        }
        if !(waiting.is_empty() && tried.is_empty()) {
            self.search = Some(Search { tried, waiting });
        }
    }

    fn hoist(&mut self, body: &Body, change: usize, error: &Diagnostic, to_whole: bool) {
        let hosts = body.hosts(change);
        let level = self.levels.entry(change).or_default();
        let whole = hosts.iter().position(|host| *host == WHOLE).filter(|_| to_whole);
        *level = whole.unwrap_or_default().max(*level + 1);
        if *level >= hosts.len() {
            self.fates.insert(change, Fate::because(Status::Error, unwoven(error)));
        }
    }
}
