//! Picks the few examples that a relation file keeps.

use std::collections::BTreeSet;

use super::prober::{Prober, Sample};
use crate::catalog::Input;
use crate::law::parse_call;
use crate::value::print::Printer;

const MAX_EXAMPLES: usize = 8;
/// Examples beyond those that add coverage are kept up to this number, for their variety.
const ENOUGH: usize = 4;
const MAX_TEXT: usize = 160;
/// Where accepted inputs are hard to come by, the first few examples may be this long.
const MAX_SCARCE_TEXT: usize = 2400;
const LONG_EXAMPLES: usize = 2;

/// Recorded calls come before generated ones. A generated one is kept if it alone reaches some line, or if
/// `scarce` says that accepted inputs are hard to come by.
pub fn choose(prober: &Prober, recorded: &[Sample], generated: &[Sample], scarce: bool) -> Vec<Input> {
    let target = prober.target;
    let catalog = prober.world.catalog;
    let name = |path: &str| catalog.name_in(&target.module, path);
    // What is kept is what the file will say, so that `check` sees the very same domain.
    let as_saved = |sample: &Sample, longest: usize| {
        let text = Printer(&name).call(&target.call(&target.without_defaults(&sample.input)));
        parse_call(&text, &target.module, target, catalog)
            .ok()
            .filter(|_| text.len() <= longest && sample.returned() && !sample.is_heavy())
    };
    let (mut chosen, mut covered): (Vec<Input>, BTreeSet<u32>) = Default::default();
    let mut keep = |sample: &Sample, limit: usize| {
        let longest = if scarce && chosen.len() < LONG_EXAMPLES { MAX_SCARCE_TEXT } else { MAX_TEXT };
        let input = as_saved(sample, longest).filter(|input| chosen.len() < limit && !chosen.contains(input));
        input.map(|input| chosen.push(input)).is_some()
    };
    if target.params.is_empty() {
        return vec![];
    }
    let mut by_size: Vec<&Sample> = generated.iter().collect();
    by_size.sort_by_key(|sample| sample.input.iter().flatten().map(|value| value.size()).sum::<usize>());
    recorded.iter().for_each(|sample| {
        covered.extend(if !covered.is_superset(&lines(sample)) && keep(sample, MAX_EXAMPLES) {
            lines(sample)
        } else {
            BTreeSet::new()
        })
    });
    // A line that generated inputs reach often needs no example.
    let is_rare = |line: &u32| {
        generated.iter().filter(|sample| sample.trace.lines.contains(line)).count() * 25 < generated.len()
    };
    for sample in by_size {
        if sample.trace.lines.iter().any(|line| !covered.contains(line) && is_rare(line))
            && keep(sample, MAX_EXAMPLES)
        {
            covered.extend(lines(sample));
        }
    }
    let spread = recorded.iter().step_by(recorded.len().div_ceil(ENOUGH).max(1));
    for sample in spread.chain(generated.iter().filter(|_| scarce)) {
        keep(sample, if scarce { MAX_EXAMPLES } else { ENOUGH });
    }
    chosen
}

fn lines(sample: &Sample) -> BTreeSet<u32> {
    sample.trace.lines.iter().copied().collect()
}
