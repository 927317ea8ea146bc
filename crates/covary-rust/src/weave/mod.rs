//! Puts probes or mutants into the source, and takes out again what the compiler refuses.

mod blame;
mod inventory;
mod plan;
mod pragmas;
mod render;
mod rollback;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use covary_core::adequacy::Probe;
use covary_core::mutation::{Fate, Inventory, Status};
use plan::{Lines, Plan};
use render::Loom;
pub use rollback::Refusals;

use crate::body::shortened;
use crate::cargo::{Failed, Texts};
use crate::scan::Source;

/// Code that is added beside the user's, and can be withdrawn piece by piece.
pub trait Additions {
    /// For this file: where each piece goes, its number, and its text. No place lies inside a function.
    fn pieces(&self, file: usize) -> Vec<(usize, usize, String)>;
    /// It says whether that changes anything.
    fn withdraw(&mut self, piece: usize, why: &str) -> bool;
}

pub type Compile<'a> = &'a mut dyn FnMut(&Texts) -> Result<(), Failed>;

/// By number. A probe's `target` is the place of its function in the source.
pub fn probes(source: &Source) -> Vec<Probe> {
    let lines: Vec<Lines> = source.files.iter().map(|file| Lines::of(&file.text)).collect();
    let mut all = Vec::new();
    for (place, function) in source.functions.iter().enumerate() {
        let text = &source.files[function.file].text;
        all.extend(function.body.probes.iter().map(|(range, outcome)| Probe {
            target: Some(place),
            line: lines[function.file].at(range.start),
            text: shortened(&text[range.clone()]),
            outcome: outcome.clone(),
        }));
    }
    all
}

/// Compiles until it succeeds. It gives the functions that had to go without probes.
pub fn with_probes(
    source: &Source,
    additions: &mut dyn Additions,
    refusals: &mut Refusals,
    compile: Compile,
) -> Result<Vec<usize>, String> {
    let loom = Loom { source, plan: Plan::of(source), mutated: None };
    let decisions = refusals.settle(&loom, additions, compile)?;
    Ok((0..decisions.len()).filter(|place| decisions[*place].bare.is_some()).collect())
}

#[derive(Default)]
pub struct Mutants {
    /// Its units are the source's functions, in order.
    pub inventory: Inventory,
    /// For each of the inventory's mutants, the number that switches it on. It does not depend on what is wanted.
    pub numbers: Vec<u32>,
    /// The files that have a wanted mutant. All of their mutants are compiled.
    pub files: BTreeSet<usize>,
}

/// Compiles until it succeeds. It gives, by number, the mutants that are not in the build, and why.
pub fn with_mutants(
    source: &Source,
    files: &BTreeSet<usize>,
    additions: &mut dyn Additions,
    refusals: &mut Refusals,
    compile: Compile,
) -> Result<BTreeMap<u32, Fate>, String> {
    let loom = Loom { source, plan: Plan::of(source), mutated: Some(files) };
    let mut absent = BTreeMap::new();
    for (place, decided) in refusals.settle(&loom, additions, compile)?.iter().enumerate() {
        let bare = decided.bare.as_ref().map(|why| Fate::because(Status::Error, why));
        for change in loom.offered(place) {
            let fate = decided.fates.get(&change).or(bare.as_ref());
            absent.extend(fate.map(|fate| (loom.plan.mutant(place, change), fate.clone())));
        }
    }
    Ok(absent)
}
