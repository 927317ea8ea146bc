//! Statistics that stay valid when the trials stop as soon as the answer is clear.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The chance that an interval misses the true rate is split between all early looks together, and the last one.
const RISK_EARLY: f64 = 0.01;
const RISK_AT_END: f64 = 0.04;
/// No more trials than this are ever suggested.
const MAX_NEEDED: usize = 1 << 24;
/// The shares of its wealth that each of several bettors stakes on every trial.
const STAKES: [f64; 5] = [0.05, 0.15, 0.35, 0.6, 0.9];

/// A share of the trials, and an interval that holds the true share at least 95 times in 100.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rate {
    pub observed: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// What has been seen may be the reason to stop. The interval is a confidence sequence, from Jeffreys's prior.
    Early,
    /// The number of trials was fixed beforehand. The interval is Clopper and Pearson's.
    AtEnd,
    /// Every input that there is has been tried.
    Census,
}

impl Rate {
    pub fn of(hits: usize, trials: usize, look: Look) -> Self {
        let observed = hits as f64 / trials.max(1) as f64;
        Self { observed, low: lowest(hits, trials, look), high: 1.0 - lowest(trials - hits, trials, look) }
    }

    /// About how many trials would put the interval on one side of `limit`, if the rate stayed as it is.
    pub fn trials_to_settle(self, limit: f64, so_far: usize) -> Option<usize> {
        let settles = |trials: &usize| {
            let rate = Self::of((self.observed * *trials as f64).round() as usize, *trials, Look::AtEnd);
            rate.high <= limit || rate.low > limit
        };
        std::iter::successors(Some(so_far + 1), |trials| Some(trials + 1 + trials / 50))
            .take_while(|trials| *trials <= MAX_NEEDED)
            .find(settles)
    }
}

/// The least rate that so many hits leave plausible.
fn lowest(hits: usize, trials: usize, look: Look) -> f64 {
    let (k, n) = (hits as f64, trials as f64);
    let ln_chance = |p: f64| k * p.ln() + (n - k) * (-p).ln_1p();
    let is_plausible = |p: f64| match look {
        Look::Early => ln_beta(k + 0.5, n - k + 0.5) - ln_beta(0.5, 0.5) - ln_chance(p) < -RISK_EARLY.ln(),
        Look::AtEnd => {
            let first = (ln_chance(p) - ln_beta(k + 1.0, n - k + 1.0)).exp() / (n + 1.0);
            let next = |term: &mut f64, more: usize| {
                let own = *term;
                *term *= (trials - more) as f64 / (more + 1) as f64 * p / (1.0 - p);
                (own > first * 1e-12).then_some(own)
            };
            (hits..=trials).scan(first, next).sum::<f64>() > RISK_AT_END / 2.0
        }
        Look::Census => false,
    };
    let (mut low, mut high) = (0.0, k / n.max(1.0));
    for _ in 0..if hits == 0 || look == Look::Census { 0 } else { 40 } {
        let middle = (low + high) / 2.0;
        *(if is_plausible(middle) { &mut high } else { &mut low }) = middle;
    }
    high
}

fn ln_beta(a: f64, b: f64) -> f64 {
    ln_gamma(a) + ln_gamma(b) - ln_gamma(a + b)
}

/// By Stirling's series, which is exact enough from 10 on.
fn ln_gamma(x: f64) -> f64 {
    if x < 10.0 {
        return ln_gamma(x + 1.0) - x.ln();
    }
    (x - 0.5) * x.ln() - x + std::f64::consts::TAU.sqrt().ln() + 1.0 / (12.0 * x) - 1.0 / (360.0 * x.powi(3))
}

/// What betting that these numbers are above zero has made of one unit. None may be under -1. If their mean is not above
/// zero, the chance that it ever reaches `w` is at most `1 / w`, however often one looks.
pub fn winnings(outcomes: impl Iterator<Item = f64> + Clone) -> f64 {
    let wealth = |stake: &f64| outcomes.clone().map(|x| (stake * x).ln_1p()).sum::<f64>().min(100.0).exp();
    STAKES.iter().map(wealth).sum::<f64>() / STAKES.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_have_their_known_values() {
        let none = Rate::of(0, 200, Look::AtEnd);
        assert_eq!(none.low, 0.0);
        assert!((none.high - (1.0 - 0.02f64.powf(1.0 / 200.0))).abs() < 1e-9);
        // One hit in ten is as rare as 2% where 1 - (1 - p)^10 is.
        assert!((Rate::of(1, 10, Look::AtEnd).low - (1.0 - 0.98f64.powf(0.1))).abs() < 1e-9);
        let (early, last) = (Rate::of(30, 100, Look::Early), Rate::of(30, 100, Look::AtEnd));
        assert!(early.low < last.low && last.low < 0.3 && 0.3 < last.high && last.high < early.high);
        assert_eq!(Rate::of(1, 4, Look::Census), Rate { observed: 0.25, low: 0.25, high: 0.25 });
        assert_eq!(Rate::of(0, 0, Look::AtEnd), Rate { observed: 0.0, low: 0.0, high: 1.0 });
    }

    #[test]
    fn a_rate_near_its_limit_needs_more_trials() {
        let needed = |hits| Rate::of(hits, 100, Look::AtEnd).trials_to_settle(0.02, 100);
        assert!((194..200).contains(&needed(0).unwrap()));
        assert!(needed(1) > needed(0) && needed(2).is_none());
    }
}
