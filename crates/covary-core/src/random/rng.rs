//! Random numbers with a stream that never changes, so that a seed means the same in every release.

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

#[derive(Clone)]
pub struct Rng(SplitMix64);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(seed))
    }

    /// An independent stream for `label`. This one does not advance.
    pub fn fork(&self, label: u64) -> Self {
        Self::new(self.clone().bits() ^ Self::new(label).bits().rotate_left(17))
    }

    pub fn fork_named(&self, label: &str) -> Self {
        label.bytes().fold(self.fork(u64::MAX), |rng, byte| rng.fork(byte.into()))
    }

    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// In `0..bound`, or 0 if that is empty.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.bits()) * bound as u128) >> 64) as usize
    }

    /// In `low..=high`.
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        low + self.below((high - low + 1) as usize) as i64
    }

    /// In `0.0..1.0`.
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    /// Picks from a list that is never empty.
    pub fn one_of<T: Copy, const N: usize>(&mut self, items: [T; N]) -> T {
        items[self.below(N)]
    }

    pub fn shuffled<T>(&mut self, mut items: Vec<T>) -> Vec<T> {
        (1..items.len()).rev().for_each(|place| items.swap(place, self.below(place + 1)));
        items
    }

    /// Favours the front of the list.
    pub fn pick_early<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        let reach = 1 + self.below(items.len());
        if self.percent(50) { self.pick(items) } else { items.get(self.below(reach)) }
    }
}
