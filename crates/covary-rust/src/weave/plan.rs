//! Numbers the project's sites, mutants and probes.

use covary_core::names::short_id;

use super::pragmas::marked;
use crate::body::Body;
use crate::body::PRAGMA;
use crate::scan::Source;
use crate::unit_tests::UnitTests;

/// Why the mutants of code that only the compiler runs are left out.
const COMPILE_TIME: &str = "compile_time";

#[derive(Default)]
pub struct Plan {
    /// By file.
    pub functions: Vec<Vec<usize>>,
    pub shares: Vec<Share>,
    pub sites: usize,
    pub skeleton: String,
}

/// One function's numbers.
pub struct Share {
    pub first_mutant: usize,
    pub first_probe: usize,
    /// A site with no mutants, at which a switch far from its sites asks which mutant is on.
    pub spare_site: usize,
    /// By change: its site, or why it is left out.
    pub sites: Vec<Result<usize, &'static str>>,
}

impl Plan {
    pub fn of(source: &Source) -> Self {
        let mut plan = Self { functions: vec![vec![]; source.files.len()], ..Self::default() };
        source
            .functions
            .iter()
            .enumerate()
            .for_each(|(place, function)| plan.functions[function.file].push(place));
        let mut outside = Vec::new();
        let mut marks = Vec::new();
        for (file, places) in source.files.iter().zip(&plan.functions) {
            let bodies: Vec<&Body> = places.iter().map(|place| &source.functions[*place].body).collect();
            marks.push(marked(&file.text, &bodies));
            let mut text = String::new();
            let mut cursor = 0;
            for block in places.iter().map(|place| &source.functions[*place].block) {
                text.extend([&file.text[cursor.min(block.start)..block.start], "{}"]);
                cursor = block.end;
            }
            outside.extend([file.name.clone(), UnitTests::of(&(text + &file.text[cursor..])).rest]);
        }
        plan.skeleton = short_id(&Vec::from_iter(outside.iter().map(String::as_str)));
        let mut first_mutant = 0;
        let mut first_probe = 0;
        for function in &source.functions {
            let spare_site = plan.sites;
            let mut last = None;
            let sites = function.body.changes.iter().map(|change| {
                let is_marked = marks[function.file].iter().any(|mark| mark.contains(&change.range.start));
                if let Some(reason) = function
                    .is_compile_time
                    .then_some(COMPILE_TIME)
                    .or(change.muted)
                    .or(is_marked.then_some(PRAGMA))
                {
                    return Err(reason);
                }
                plan.sites += usize::from(last.replace(change.node) != Some(change.node));
                Ok(plan.sites)
            });
            let sites = sites.collect();
            plan.shares.push(Share { first_mutant, first_probe, spare_site, sites });
            plan.sites += 1;
            first_mutant += function.body.changes.len();
            first_probe += function.body.probes.len();
        }
        plan
    }

    pub fn mutant(&self, function: usize, change: usize) -> u32 {
        (self.shares[function].first_mutant + change) as u32
    }
}

/// Where each line of a text ends.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(place, _)| place).collect())
    }

    pub fn at(&self, place: usize) -> u32 {
        self.0.partition_point(|end| *end < place) as u32 + 1
    }
}
