use covary_core::adequacy::{Criterion, Kills, Matrix, Row, conduct, smallest_suite};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn matrix(requirements: usize, rows: &[(&[u32], usize)]) -> Matrix {
    let rows = rows
        .iter()
        .map(|(satisfies, relations)| Row { satisfies: satisfies.to_vec(), relations: *relations });
    Matrix { requirements, rows: rows.collect() }
}

fn with_groups(matrix: &Matrix, suite: &[usize]) -> Matrix {
    let rows = matrix.rows.iter().zip(suite).map(|(row, groups)| Row { relations: *groups, ..row.clone() });
    Matrix { rows: rows.collect(), ..*matrix }
}

fn row() -> impl Strategy<Value = Row> {
    (prop::collection::btree_set(0..8u32, 0..5), 0..6usize)
        .prop_map(|(satisfies, relations)| Row { satisfies: Vec::from_iter(satisfies), relations })
}

fn any_matrix() -> impl Strategy<Value = Matrix> {
    (8..12usize, prop::collection::vec(row(), 0..10))
        .prop_map(|(requirements, rows)| Matrix { requirements, rows })
}

#[test]
fn relations_on_different_inputs_do_not_add_up() {
    let matrix = matrix(4, &[(&[0, 1], 3), (&[0, 2], 1)]);
    assert_eq!([1, 2, 3].map(|k| matrix.score(k)), [3.0 / 4.0, 5.0 / 8.0, 7.0 / 12.0]);
    assert_eq!(self::matrix(1, &[(&[0], 1), (&[0], 1), (&[0], 1)]).score(3), 1.0 / 3.0);
}

#[test]
fn a_wide_input_that_later_ones_make_needless_is_dropped() {
    let matrix = matrix(6, &[(&[0, 1, 3, 4], 1), (&[0, 1, 2], 1), (&[3, 4, 5], 1)]);
    assert_eq!(smallest_suite(&matrix, 1, None, &[]), [0, 1, 1]);
    assert_eq!(smallest_suite(&matrix, 1, Some(0.6), &[]), [1, 0, 0]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_score_is_a_share_that_never_rises_with_k(matrix in any_matrix(), k in 1..7usize) {
        prop_assert!((0.0..=1.0).contains(&matrix.score(k)));
        prop_assert!(matrix.score(k + 1) <= matrix.score(k));
    }

    #[test]
    fn the_score_never_falls_when_an_input_or_a_relation_is_added(matrix in any_matrix(), new in row(), place in 0..10usize, k in 1..7usize) {
        let mut grown = matrix.clone();
        grown.rows.push(new);
        let with_input = grown.score(k);
        let count = grown.rows.len();
        grown.rows[place % count].relations += 1;
        prop_assert!(matrix.score(k) <= with_input && with_input <= grown.score(k));
    }

    #[test]
    fn with_one_relation_everywhere_the_score_at_one_is_plain_coverage(matrix in any_matrix()) {
        let covered: std::collections::BTreeSet<_> = matrix.rows.iter().flat_map(|row| &row.satisfies).collect();
        prop_assert_eq!(with_groups(&matrix, &[1; 10]).score(1), covered.len() as f64 / matrix.requirements as f64);
    }

    #[test]
    fn a_suite_reaches_its_goal_and_can_spare_no_group(matrix in any_matrix(), k in 1..5usize, goal in prop::option::of(0.0..1.0)) {
        let (suite, needed) = (smallest_suite(&matrix, k, goal, &[]), matrix.score(k).min(goal.unwrap_or(1.0)));
        prop_assert!(with_groups(&matrix, &suite).score(k) >= needed - 1e-9);
        for row in (0..suite.len()).filter(|row| suite[*row] > 0) {
            let mut fewer = suite.clone();
            fewer[row] -= 1;
            prop_assert!(suite[row] <= matrix.rows[row].relations && with_groups(&matrix, &fewer).score(k) < needed);
        }
    }
}

/// Ten requirements: one that a hundred inputs satisfy, and nine that one input each does.
fn skewed() -> Matrix {
    let rows = (0..109u32).map(|input| Row { satisfies: vec![input.saturating_sub(99)], relations: 2 });
    Matrix { requirements: 10, rows: rows.collect() }
}

#[test]
fn the_study_finds_an_effect_where_each_requirement_hides_a_fault() {
    let by_group = skewed().rows.iter().map(|row| vec![row.satisfies.clone(); 2]).collect();
    let kills = Kills { by_group, mutants: 10, sampled: 109 };
    let series = conduct(Criterion::Branch, &skewed(), Some(1), &kills, 0).unwrap();
    let levels: Vec<_> = series
        .intervals
        .iter()
        .map(|level| (level.suites, level.groups, (10.0 * level.effectiveness.value).round()))
        .collect();
    assert_eq!(
        levels,
        (1..=10).map(|tenths| (100, f64::from(tenths), f64::from(tenths))).collect::<Vec<_>>()
    );
    // Ten of the 218 groups miss both of a rare input's with the chance (208 * 207) / (218 * 217).
    let (random, expected) =
        (series.complete.random_effectiveness, (1.0 + 9.0 * (1.0 - 208.0 * 207.0 / (218.0 * 217.0))) / 10.0);
    assert!(random.low < expected && expected < random.high, "{random:?}");
    assert!(
        series.complete.effect_size == 1.0
            && series.detection_rates == [1.0; 10]
            && series.partial_correlation.unwrap().low > 0.99
    );
    assert_eq!(conduct(Criterion::Branch, &skewed(), None, &kills, 0).unwrap().complete.groups, 20.0);
}

#[test]
fn the_study_finds_none_where_every_group_kills_a_mutant_of_its_own() {
    let by_group = (0..109).map(|input| vec![vec![2 * input], vec![2 * input + 1]]).collect();
    let kills = Kills { by_group, mutants: 218, sampled: 109 };
    let series = conduct(Criterion::Branch, &skewed(), Some(2), &kills, 0).unwrap();
    assert!(series.intervals.iter().all(|level| level.difference.value == 0.0 && level.effect_size == 0.5));
    assert!(
        series.correlation.unwrap().value > 0.3
            && series.size_correlation.unwrap().value > 0.999
            && series.partial_correlation.is_none()
    );
}
