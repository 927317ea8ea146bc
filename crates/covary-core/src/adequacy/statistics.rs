//! The statistics of the study.

use crate::document::adequacy::Estimate;
use crate::random::Rng;

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}

/// A statistic of `units`, with the middle 95% of its values over samples of them drawn with replacement.
pub fn bootstrap<T>(
    units: &[T],
    resamples: usize,
    rng: &mut Rng,
    statistic: impl Fn(&[&T]) -> Option<f64>,
) -> Option<Estimate> {
    let value = statistic(&units.iter().collect::<Vec<_>>())?;
    let resample = |_| statistic(&units.iter().map(|_| &units[rng.below(units.len())]).collect::<Vec<_>>());
    let mut values: Vec<f64> = (0..resamples).filter_map(resample).collect();
    values.sort_by(f64::total_cmp);
    let tail = values.len() / 40;
    Some(Estimate { value, low: *values.get(tail)?, high: values[values.len() - 1 - tail] })
}

/// Vargha and Delaney's A12.
pub fn effect_size(first: &[f64], second: &[f64]) -> f64 {
    mean(first.iter().flat_map(|a| second.iter().map(move |b| f64::from(a > b) + 0.5 * f64::from(a == b))))
}

/// Ties share the mean of their places.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_unstable_by(|a, b| values[*a].total_cmp(&values[*b]));
    let mut ranks = vec![0.0; values.len()];
    let mut before = 0;
    for tied in order.chunk_by(|a, b| values[*a] == values[*b]) {
        tied.iter().for_each(|place| ranks[*place] = before as f64 + (tied.len() + 1) as f64 / 2.0);
        before += tied.len();
    }
    ranks
}

/// Pearson's, which on ranks is Spearman's.
pub fn correlation(x: &[f64], y: &[f64]) -> Option<f64> {
    let x_mean = mean(x.iter().copied());
    let y_mean = mean(y.iter().copied());
    let sum = |term: &dyn Fn(f64, f64) -> f64| {
        x.iter().zip(y).map(|(x, y)| term(x - x_mean, y - y_mean)).sum::<f64>()
    };
    let spread = (sum(&|x, _| x * x) * sum(&|_, y| y * y)).sqrt();
    (spread > 0.0).then(|| (sum(&|x, y| x * y) / spread).clamp(-1.0, 1.0))
}

/// Of `x` with `y`, once what `z` explains of each is taken out.
pub fn partial_correlation(x: &[f64], y: &[f64], z: &[f64]) -> Option<f64> {
    let xy = correlation(x, y)?;
    let xz = correlation(x, z).unwrap_or(0.0);
    let yz = correlation(y, z).unwrap_or(0.0);
    let rest = ((1.0 - xz * xz) * (1.0 - yz * yz)).sqrt();
    (rest > 1e-6).then(|| ((xy - xz * yz) / rest).clamp(-1.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_statistic_has_the_value_worked_out_by_hand() {
        assert_eq!(ranks(&[30.0, 10.0, 30.0, 20.0]), [3.5, 1.0, 3.5, 2.0]);
        // Of the six pairs, the first wins four and ties one.
        assert_eq!(effect_size(&[1.0, 3.0], &[0.0, 1.0, 2.0]), 0.75);
        // 1 - 6 * 4 / (5 * 24), and so on.
        let x = [1.0, 2.0, 3.0, 4.0, 5.0];
        let y = [2.0, 1.0, 4.0, 3.0, 5.0];
        let z = [1.0, 2.0, 3.0, 5.0, 4.0];
        assert_eq!(
            [correlation(&x, &y), correlation(&x, &z), correlation(&y, &z)],
            [Some(0.8), Some(0.9), Some(0.6)]
        );
        assert!((partial_correlation(&x, &y, &z).unwrap() - 0.26 / (0.19f64 * 0.64).sqrt()).abs() < 1e-12);
        assert_eq!((correlation(&x, &[1.0; 5]), partial_correlation(&x, &y, &x)), (None, None));
    }

    #[test]
    fn opposite_constant_and_empty_samples_have_their_values() {
        let up = [0.0, 1.0];
        let down = [1.0, 0.0];
        let flat = [3.0, 3.0];
        assert_eq!((mean([]), correlation(&up, &down)), (0.0, Some(-1.0)));
        assert_eq!(partial_correlation(&up, &down, &flat), Some(-1.0));
        assert_eq!(partial_correlation(&[1e-6, 0.0], &[1e-6, 0.0], &[1e-6, 1.0]), None);
    }

    #[test]
    fn an_interval_leaves_out_a_fortieth_at_each_end() {
        let calls = std::cell::Cell::new(0.0);
        let estimate =
            bootstrap(&[()], 80, &mut Rng::new(1), |_| Some(calls.replace(calls.get() + 1.0))).unwrap();
        assert_eq!((estimate.value, estimate.low, estimate.high), (0.0, 3.0, 78.0));
    }

    #[test]
    fn a_bootstrap_interval_is_about_four_standard_errors_wide() {
        let coins: Vec<f64> = (0..400).map(|number| f64::from(number % 2)).collect();
        let estimate =
            bootstrap(&coins, 1000, &mut Rng::new(1), |sample| Some(mean(sample.iter().map(|x| **x))))
                .unwrap();
        assert!(
            estimate.value == 0.5
                && (estimate.low - 0.451).abs() < 0.01
                && (estimate.high - 0.549).abs() < 0.01,
            "{estimate:?}"
        );
    }
}
