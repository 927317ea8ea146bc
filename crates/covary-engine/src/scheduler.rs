//! Shares the cores among all the work of a command.
//!
//! A step holds a core while it runs, and never waits for another step. The threads that hand out steps hold none.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use covary_worker::{STACK_BYTES, parallel};

/// Which steps get a core first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Usual,
    /// They take only the cores that would stand idle.
    Filler,
}

thread_local! {
    /// Of the steps that this thread hands out.
    static PRIORITY: Cell<Priority> = const { Cell::new(Priority::Usual) };
}

pub struct Scheduler {
    jobs: usize,
    cores: Mutex<Cores>,
    changed: Condvar,
}

#[derive(Default)]
struct Cores {
    taken: usize,
    /// Who waits for one, in the order of their turns.
    queue: BTreeSet<(Priority, u64)>,
    tickets: u64,
}

struct Core<'a>(&'a Scheduler);

impl Drop for Core<'_> {
    fn drop(&mut self) {
        lock(&self.0.cores).taken -= 1;
        self.0.changed.notify_all();
    }
}

/// A panic elsewhere ends the command, so what it leaves behind does no harm.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Scheduler {
    pub fn new(jobs: usize) -> Self {
        Self { jobs: jobs.max(1), cores: Mutex::default(), changed: Condvar::new() }
    }

    /// Whoever gives up a core that it `held` is in the queue by then, so no lesser step slips in between two of its own.
    fn take(&self, priority: Priority, held: Option<Core>) -> Core<'_> {
        let mut cores = lock(&self.cores);
        if let Some(core) = held {
            std::mem::forget(core);
            cores.taken -= 1;
            self.changed.notify_all();
        }
        cores.tickets += 1;
        let turn = (priority, cores.tickets);
        cores.queue.insert(turn);
        let must_wait = |cores: &mut Cores| cores.taken == self.jobs || cores.queue.first() != Some(&turn);
        let mut cores = self.changed.wait_while(cores, must_wait).unwrap_or_else(PoisonError::into_inner);
        cores.queue.remove(&turn);
        cores.taken += 1;
        self.changed.notify_all();
        Core(self)
    }

    /// One step.
    pub fn alone<R>(&self, work: impl FnOnce() -> R) -> R {
        let _core = self.take(PRIORITY.get(), None);
        work()
    }

    /// A step for each item, with the results in their order.
    pub fn map<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        self.map_with(items, usize::MAX, || (), |(), item| work(item))
    }

    /// The same on at most `most` threads, each of which has a `state`.
    pub fn map_with<T: Sync, S, R: Send>(
        &self,
        items: &[T],
        most: usize,
        state: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, &T) -> R + Sync,
    ) -> Vec<R> {
        let priority = PRIORITY.get();
        parallel(
            items,
            self.jobs.min(most),
            || (None, state()),
            |(core, state), item| {
                *core = Some(self.take(priority, core.take()));
                work(state, item)
            },
        )
    }

    /// Lets two lines of work hand out steps side by side. The first stays on this thread.
    pub fn both<A, B: Send>(
        &self,
        first: impl FnOnce() -> A,
        priority: Priority,
        second: impl Fn() -> B + Sync,
    ) -> (A, B) {
        let beside = || {
            PRIORITY.set(priority);
            second()
        };
        std::thread::scope(|scope| {
            let spawn =
                || std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, beside).ok();
            let thread = (self.jobs > 1).then(spawn).flatten();
            let own = first();
            (
                own,
                thread.map_or_else(&second, |thread| {
                    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
                }),
            )
        })
    }

    /// Does the `goals` and all that they need, each once, and what serves an earlier goal first. `needs` is asked
    /// again when the steps that it named are done, so it may name more in the light of their results.
    pub fn run<S: Copy + Ord + Send>(
        &self,
        goals: &[S],
        needs: impl Fn(S) -> Vec<S> + Sync,
        work: impl Fn(S) + Sync,
    ) {
        let mut plan = Plan::new();
        goals.iter().enumerate().for_each(|(rank, goal)| plan.want(*goal, rank, &needs));
        let threads = vec![(); self.jobs.min(plan.ranks.len())];
        let plan = Mutex::new(plan);
        let changed = Condvar::new();
        let priority = PRIORITY.get();
        let next = |core: &mut Option<Core>| {
            let must_wait = |plan: &mut Plan<S>| plan.ready.is_empty() && plan.running > 0;
            let plan = lock(&plan);
            core.take_if(|_| plan.ready.is_empty());
            let mut plan = changed.wait_while(plan, must_wait).unwrap_or_else(PoisonError::into_inner);
            let (_, step) = plan.ready.pop_first()?;
            plan.running += 1;
            Some(step)
        };
        let drain = |(): &mut (), (): &()| {
            let mut core = None;
            while let Some(step) = next(&mut core) {
                core = Some(self.take(priority, core));
                let result = catch_unwind(AssertUnwindSafe(|| {
                    work(step);
                    lock(&plan).finish(step, &needs);
                }));
                lock(&plan).running -= 1;
                changed.notify_all();
                result.unwrap_or_else(|panic| resume_unwind(panic));
            }
        };
        parallel(&threads, self.jobs, || (), drain);
        assert!(lock(&plan).lacking.is_empty(), "some steps need each other");
    }
}

struct Plan<S> {
    /// For each step that is wanted, the place of the first goal that it serves.
    ranks: BTreeMap<S, usize>,
    /// For each that waits, how many of its needs are not done.
    lacking: BTreeMap<S, usize>,
    dependents: BTreeMap<S, Vec<S>>,
    ready: BTreeSet<(usize, S)>,
    running: usize,
    done: BTreeSet<S>,
}

impl<S: Copy + Ord> Plan<S> {
    fn new() -> Self {
        Self {
            ranks: BTreeMap::new(),
            lacking: BTreeMap::new(),
            dependents: BTreeMap::new(),
            ready: BTreeSet::new(),
            running: 0,
            done: BTreeSet::new(),
        }
    }

    fn want(&mut self, step: S, rank: usize, needs: &impl Fn(S) -> Vec<S>) {
        let known = self.ranks.get(&step).copied();
        if known.is_none() {
            self.ranks.insert(step, rank);
            self.consider(step, needs);
        }
    }

    fn consider(&mut self, step: S, needs: &impl Fn(S) -> Vec<S>) {
        let rank = self.ranks[&step];
        let open: BTreeSet<S> = needs(step).into_iter().filter(|need| !self.done.contains(need)).collect();
        if open.is_empty() {
            self.ready.insert((rank, step));
            return;
        }
        self.lacking.insert(step, open.len());
        for need in open {
            self.dependents.entry(need).or_default().push(step);
            self.want(need, rank, needs);
        }
    }

    fn finish(&mut self, step: S, needs: &impl Fn(S) -> Vec<S>) {
        self.done.insert(step);
        for dependent in self.dependents.remove(&step).unwrap_or_default() {
            match self.lacking.remove(&dependent) {
                Some(count @ 2..) => _ = self.lacking.insert(dependent, count - 1),
                _ => self.consider(dependent, needs),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use covary_core::random::Rng;

    use super::*;

    #[test]
    fn each_step_runs_once_and_after_its_needs() {
        for seed in 0..200 {
            let mut rng = Rng::new(seed);
            let mut needs_of = |step: usize| (0..rng.below(4).min(step)).map(|_| rng.below(step)).collect();
            let needs: Vec<Vec<usize>> = (0..30).map(&mut needs_of).collect();
            let order = Mutex::new(Vec::new());
            let scheduler = Scheduler::new(1 + seed as usize % 4);
            scheduler.run(&[29, 17, 29], |step| needs[step].clone(), |step| lock(&order).push(step));
            let order = order.into_inner().unwrap();
            assert!(order.contains(&29) && order.contains(&17));
            for (place, step) in order.iter().enumerate() {
                assert!(!order[..place].contains(step), "seed {seed}");
                assert!(needs[*step].iter().all(|need| order[..place].contains(need)), "seed {seed}");
            }
        }
    }

    #[test]
    fn a_result_may_add_needs_and_earlier_goals_go_first() {
        let order = Mutex::new(String::new());
        let needs = |step| match step {
            'z' if lock(&order).contains('y') => vec!['y', 'x'],
            'z' => vec!['y'],
            _ => vec![],
        };
        Scheduler::new(1).run(&['z', 'a'], needs, |step| lock(&order).push(step));
        assert_eq!(*lock(&order), "yxza");
    }

    #[test]
    fn a_step_does_not_wait_for_those_that_it_does_not_need() {
        let meeting = Barrier::new(2);
        let needs = |step| if step == 'c' { vec!['b'] } else { vec![] };
        let met = AtomicUsize::new(0);
        Scheduler::new(2).run(&['a', 'c'], needs, |step| {
            if step != 'b' {
                meeting.wait();
                met.fetch_add(1, Ordering::SeqCst);
            }
        });
        assert_eq!(met.into_inner(), 2);
    }

    #[test]
    fn two_lines_of_work_share_the_cores() {
        let scheduler = Scheduler::new(3);
        let busy = AtomicUsize::new(0);
        let items: Vec<usize> = (0..200).collect();
        let count = || {
            let most_busy = scheduler.map(&items, |_| {
                let now = busy.fetch_add(1, Ordering::SeqCst) + 1;
                std::thread::yield_now();
                busy.fetch_sub(1, Ordering::SeqCst);
                now
            });
            most_busy.into_iter().max()
        };
        let (first, second) = scheduler.both(count, Priority::Filler, count);
        assert!(first.max(second) <= Some(3) && first.min(second) >= Some(1));
    }

    #[test]
    fn a_filler_gets_no_core_between_the_steps_of_a_usual_line() {
        let scheduler = Scheduler::new(1);
        let order = Mutex::new(String::new());
        std::thread::scope(|scope| {
            scheduler.map(&Vec::from_iter(0..100), |item| {
                if *item == 0 {
                    scope.spawn(|| {
                        PRIORITY.set(Priority::Filler);
                        scheduler.alone(|| lock(&order).push('f'));
                    });
                    while lock(&scheduler.cores).queue.is_empty() {
                        std::thread::yield_now();
                    }
                }
                lock(&order).push('u');
                std::thread::sleep(std::time::Duration::from_micros(50));
            });
        });
        assert_eq!(*lock(&order), "u".repeat(100) + "f");
    }

    #[test]
    #[should_panic(expected = "a bug")]
    fn a_panic_leaves_nobody_waiting() {
        let needs = |step: usize| Vec::from_iter(step.checked_sub(1));
        Scheduler::new(3).run(&[5], needs, |step| assert!(step != 2, "a bug"));
    }
}
