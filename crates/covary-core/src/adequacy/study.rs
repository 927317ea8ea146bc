//! Does adequacy predict the detection of faults, beyond the size of a suite? Suites are built for each level of it,
//! each beside a random one of the same size, and all are judged from one table of which group kills which mutant.

use std::collections::BTreeSet;

use super::criterion_coverage::CriterionCoverage;
use super::greedy::{grow, smallest_suite};
use super::matrix::{Matrix, Meter};
use super::statistics::{bootstrap, correlation, effect_size, mean, partial_correlation, ranks};
use crate::document::adequacy::{Criterion, Estimate, Level, ROUNDING, Series};
use crate::random::Rng;

const SUITES: usize = 100;
const INTERVALS: usize = 10;
/// A growing suite may step over an interval, so it can take more runs than suites: up to this many rows in all.
const MAX_ROWS_RUN: usize = 2_000_000;
const RESAMPLES: (usize, usize) = (1000, 200);
/// Groups whose inputs are taken at random.
const SAMPLED: usize = 7000;
/// An input's merit is scaled by a random factor from this to 1, or every suite would be the same.
const LEAST_WEIGHT: f64 = 0.5;

pub struct Kills {
    /// For each input of the pool and each of its groups, the numbers of the mutants that it kills.
    pub by_group: Vec<Vec<Vec<u32>>>,
    pub mutants: usize,
    /// How many of the inputs are the fair sample.
    pub sampled: usize,
}

/// The rows that suites are drawn from, and how many of them, at the front, are a fair sample of all. The rest are
/// rare inputs that the highest scores need. Random suites must not gain from those.
pub fn study_pool(coverages: &[CriterionCoverage], seed: u64) -> (Vec<usize>, usize) {
    let all = coverages.first().map_or(&[][..], |coverage| &coverage.matrix.rows);
    let mut groups = 0;
    let has_room = |row: &usize| {
        groups += all[*row].relations;
        groups <= SAMPLED
    };
    let shuffled = Rng::new(seed).fork_named("pool").shuffled((0..all.len()).collect());
    let sample: BTreeSet<usize> = shuffled.into_iter().take_while(has_room).collect();
    let mut needed = BTreeSet::new();
    for CriterionCoverage { matrix, .. } in coverages {
        let suite = smallest_suite(matrix, most_relations(matrix), None, &[]);
        needed.extend((0..suite.len()).filter(|row| suite[*row] > 0 && !sample.contains(row)));
    }
    (sample.iter().copied().chain(needed).collect(), sample.len())
}

fn most_relations(matrix: &Matrix) -> usize {
    matrix.rows.iter().map(|row| row.relations).max().unwrap_or(0).max(1)
}

/// A suite and its random twin.
#[derive(Clone, Copy)]
struct Pair {
    groups: usize,
    adequacy: [f64; 2],
    effectiveness: [f64; 2],
}

/// One suite as it grows: its adequacy and the mutants that it has killed, after each group.
struct Growth {
    steps: Vec<(f64, usize)>,
    killed: Vec<bool>,
}

impl Growth {
    fn of(groups: impl Iterator<Item = (usize, usize)>, matrix: &Matrix, k: usize, kills: &Kills) -> Self {
        let mut meter = Meter::new(matrix, k);
        let mut killed = vec![false; kills.mutants];
        let mut count = 0;
        let step = |(row, group): (usize, usize)| {
            meter.add(row);
            count += kills.by_group[row][group]
                .iter()
                .filter(|mutant| !std::mem::replace(&mut killed[**mutant as usize], true))
                .count();
            (meter.score(), count)
        };
        Self { steps: groups.map(step).collect(), killed }
    }
}

/// The series for one k, or for all relations. The rows of `matrix` are those of `kills`. It is `None` if no input
/// meets a requirement.
pub fn conduct(
    criterion: Criterion,
    matrix: &Matrix,
    k: Option<usize>,
    kills: &Kills,
    seed: u64,
) -> Option<Series> {
    let label = k.map_or("all".into(), |k| k.to_string());
    let k = k.unwrap_or(most_relations(matrix));
    let mut rng = Rng::new(seed).fork_named(criterion.name()).fork_named(&label);
    let groups_of = |rows: std::ops::Range<usize>| -> Vec<(usize, usize)> {
        rows.flat_map(|row| (0..kills.by_group[row].len()).map(move |group| (row, group))).collect()
    };
    let sample = groups_of(0..kills.sampled);
    let rare = groups_of(kills.sampled..matrix.rows.len());
    let mutants = kills.mutants;
    let mut intervals: Vec<Vec<Pair>> = vec![vec![]; INTERVALS];
    let mut complete: Vec<Pair> = vec![];
    let mut runs: Vec<Vec<Pair>> = vec![];
    let mut detected = [vec![0usize; mutants], vec![0; mutants]];
    for _ in 0..(MAX_ROWS_RUN / matrix.rows.len().max(SUITES)).max(SUITES) {
        if complete.len() == SUITES && intervals.iter().all(|pairs| [0, SUITES].contains(&pairs.len())) {
            break;
        }
        let weights: Vec<f64> =
            matrix.rows.iter().map(|_| LEAST_WEIGHT + (1.0 - LEAST_WEIGHT) * rng.unit()).collect();
        let order = grow(&mut Meter::new(matrix, k), usize::MAX, |row| weights[row]);
        let built: Vec<_> = order
            .chunk_by(|a, b| a == b)
            .flat_map(|same| {
                let groups = rng.shuffled((0..kills.by_group[same[0]].len()).collect());
                same.iter().copied().zip(groups)
            })
            .collect();
        let random = [&sample, &rare]
            .into_iter()
            .flat_map(|groups| rng.shuffled(groups.clone()))
            .take(built.len())
            .collect();
        let both = [built, random].map(|groups: Vec<_>| Growth::of(groups.into_iter(), matrix, k, kills));
        let pair = |at: usize| Pair {
            groups: at + 1,
            adequacy: both.each_ref().map(|growth| growth.steps[at].0),
            effectiveness: both.each_ref().map(|growth| growth.steps[at].1 as f64 / mutants as f64),
        };
        let steps = &both[0].steps;
        let last = order.len().checked_sub(1)?;
        // A suite ends with a group that raised its adequacy.
        let ends: Vec<usize> = (0..=last)
            .filter(|at| at.checked_sub(1).is_none_or(|before| steps[before].0 < steps[*at].0))
            .collect();
        let interval =
            |at: &usize| (((steps[*at].0 - ROUNDING) * INTERVALS as f64) as usize).min(INTERVALS - 1);
        let mut run = Vec::new();
        for within in ends.chunk_by(|a, b| interval(a) == interval(b)) {
            let pairs = &mut intervals[interval(&within[0])];
            if pairs.len() < SUITES {
                pairs.push(pair(within[rng.below(within.len())]));
                run.extend(pairs.last());
            }
        }
        if complete.len() < SUITES {
            complete.push(pair(last));
            for (counts, growth) in detected.iter_mut().zip(&both) {
                counts
                    .iter_mut()
                    .zip(&growth.killed)
                    .for_each(|(count, killed)| *count += usize::from(*killed));
            }
        }
        runs.extend(Some(run).filter(|run| !run.is_empty()));
    }

    // The suites of one run are parts of one another, so runs are resampled and not suites.
    let mut correlate = |statistic: fn([Vec<f64>; 3]) -> Option<f64>| {
        bootstrap(&runs, RESAMPLES.1, &mut rng, |runs| {
            let suites = || {
                runs.iter().copied().flatten().flat_map(|pair| {
                    [0, 1].map(|side| [pair.adequacy[side], pair.effectiveness[side], pair.groups as f64])
                })
            };
            statistic([0, 1, 2].map(|column| ranks(&suites().map(|suite| suite[column]).collect::<Vec<_>>())))
        })
    };
    let correlations = [
        correlate(|[adequacy, kills, _]| correlation(&adequacy, &kills)),
        correlate(|[_, kills, size]| correlation(&size, &kills)),
        correlate(|[adequacy, kills, size]| partial_correlation(&adequacy, &kills, &size)),
    ];
    let bound = |place: usize| place as f64 / INTERVALS as f64;
    let [detection_rates, random_detection_rates] =
        detected.map(|counts| counts.into_iter().map(|count| count as f64 / SUITES as f64).collect());
    Some(Series {
        criterion,
        k: label,
        intervals: intervals
            .iter()
            .enumerate()
            .filter_map(|(place, pairs)| level(pairs, bound(place), bound(place + 1), &mut rng))
            .collect(),
        complete: level(&complete, complete[0].adequacy[0], complete[0].adequacy[0], &mut rng)?,
        detection_rates,
        random_detection_rates,
        correlation: correlations[0],
        size_correlation: correlations[1],
        partial_correlation: correlations[2],
    })
}

fn level(pairs: &[Pair], from: f64, to: f64, rng: &mut Rng) -> Option<Level> {
    pairs.first()?;
    let mut estimate = |value: fn(&Pair) -> f64| -> Option<Estimate> {
        bootstrap(pairs, RESAMPLES.0, rng, |sample| Some(mean(sample.iter().map(|pair| value(pair)))))
    };
    let [built, random] =
        [0, 1].map(|side| pairs.iter().map(|pair| pair.effectiveness[side]).collect::<Vec<_>>());
    Some(Level {
        from,
        to,
        suites: pairs.len(),
        adequacy: mean(pairs.iter().map(|pair| pair.adequacy[0])),
        groups: mean(pairs.iter().map(|pair| pair.groups as f64)),
        effectiveness: estimate(|pair| pair.effectiveness[0])?,
        random_adequacy: mean(pairs.iter().map(|pair| pair.adequacy[1])),
        random_effectiveness: estimate(|pair| pair.effectiveness[1])?,
        difference: estimate(|pair| pair.effectiveness[0] - pair.effectiveness[1])?,
        effect_size: effect_size(&built, &random),
    })
}
