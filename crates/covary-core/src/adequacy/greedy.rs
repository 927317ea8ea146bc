//! Builds a small suite: always the input that adds most for each of its groups, and then without what later ones
//! made needless.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::matrix::{Matrix, Meter};
use crate::document::adequacy::ROUNDING;

/// Adds groups until the meter has `goal` points or can gain no more, and gives the row of each. `weight` bends
/// the choice of rows.
///
/// An input's later groups never add less than its earlier ones, so it is always taken to the full. What an input
/// offers only falls as others are taken, so an old offer need be checked only once it is the best.
pub(super) fn grow(meter: &mut Meter, goal: usize, weight: impl Fn(usize) -> f64) -> Vec<usize> {
    // Positive floats are ordered as their bits are.
    let merit = |meter: &Meter, row: usize| {
        let (gain, cost) = meter.offer(row);
        (gain > 0).then(|| ((weight(row) * gain as f64 / cost as f64).to_bits(), cost, Reverse(row)))
    };
    let mut offers: BinaryHeap<_> = (0..meter.used.len()).filter_map(|row| merit(meter, row)).collect();
    let mut order = Vec::new();
    while let Some(offer @ (_, cost, Reverse(row))) = offers.pop().filter(|_| meter.points < goal) {
        match merit(meter, row) {
            Some(now) if now == offer => {
                for _ in 0..cost {
                    if meter.points < goal {
                        meter.add(row);
                        order.push(row);
                    }
                }
            }
            now => offers.extend(now),
        }
    }
    order
}

/// How many groups each row has in a suite that reaches `goal`, or else the highest score there is. It builds on
/// the suite `start`, which it keeps.
pub fn smallest_suite(matrix: &Matrix, k: usize, goal: Option<f64>, start: &[usize]) -> Vec<usize> {
    lightest_suite(matrix, k, goal, start, |_| 1.0)
}

/// The same, where a row is preferred by its `weight`.
pub fn lightest_suite(
    matrix: &Matrix,
    k: usize,
    goal: Option<f64>,
    start: &[usize],
    weight: impl Fn(usize) -> f64,
) -> Vec<usize> {
    let mut meter = Meter::new(matrix, k);
    start.iter().enumerate().for_each(|(row, groups)| (0..*groups).for_each(|_| meter.add(row)));
    let goal = goal.map_or(usize::MAX, |goal| {
        ((goal - ROUNDING) * matrix.requirements as f64 * k as f64).ceil() as usize
    });
    let order = grow(&mut meter, goal, weight);

    // How many rows give each requirement each of its points.
    let mut givers: FxHashMap<(u32, usize), usize> = FxHashMap::default();
    let points = |row: usize, level: usize| {
        matrix.rows[row].satisfies.iter().map(move |requirement| (*requirement, level))
    };
    for (row, groups) in meter.used.iter().enumerate() {
        (1..=k.min(*groups))
            .flat_map(|level| points(row, level))
            .for_each(|point| *givers.entry(point).or_default() += 1);
    }
    let mut spare = meter.points.saturating_sub(goal);
    let mut used = meter.used;
    for row in order.into_iter().rev() {
        let loss = points(row, used[row]).filter(|point| givers[point] == 1).count();
        if loss <= spare {
            points(row, used[row]).for_each(|point| *givers.entry(point).or_default() -= 1);
            (spare, used[row]) = (spare - loss, used[row] - 1);
        }
    }
    used
}

/// Which relations the groups of a suite are to have, as a row and a place among its `relations`: those that the
/// suite has used least so far.
pub fn spread<R: Eq + std::hash::Hash>(
    suite: &[usize],
    relations: impl Fn(usize) -> Vec<R>,
) -> Vec<(usize, usize)> {
    let mut uses = FxHashMap::<R, usize>::default();
    let mut groups = Vec::new();
    for (row, wanted) in suite.iter().enumerate().filter(|(_, wanted)| **wanted > 0) {
        let mut own: Vec<(usize, R)> = relations(row).into_iter().enumerate().collect();
        own.sort_by_key(|(_, relation)| uses.get(relation).copied());
        for (place, relation) in own.into_iter().take(*wanted) {
            *uses.entry(relation).or_default() += 1;
            groups.push((row, place));
        }
    }
    groups
}
