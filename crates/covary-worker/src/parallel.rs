//! Spreads independent jobs over threads.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Laws and values are walked recursively, to depths that are bounded but generous.
pub const STACK_BYTES: usize = 64 << 20;

/// Applies `work` to each item, with one `state` for each of up to `jobs` threads. Results are in the order of
/// the items, whichever thread made them.
pub fn parallel<T: Sync, S, R: Send>(
    items: &[T],
    jobs: usize,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let drain = || {
        let mut state = state();
        let places = std::iter::from_fn(|| {
            Some(next.fetch_add(1, Ordering::Relaxed)).filter(|place| *place < items.len())
        });
        places.map(|place| (place, work(&mut state, &items[place]))).collect::<Vec<_>>()
    };
    let mut results = std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, drain).ok();
        let helpers: Vec<_> = (1..jobs.min(items.len())).filter_map(spawn).collect();
        let mut results = drain();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}
