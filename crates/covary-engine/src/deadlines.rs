//! Shares a command's budget of time between its kinds of work. What one leaves unused goes to the next.
//!
//! The budget decides only which steps are begun, and never what a step finds. Saved relations are always checked.

use std::time::{Duration, Instant};

use covary_language::{Error, TimeBudget};

use crate::project::Project;

/// What `run` takes if it has no budget and no gate.
const COFFEE_BREAK: Duration = Duration::from_secs(300);

#[derive(Clone, Copy)]
pub enum Work {
    Discovery,
    Adequacy,
    Mutants,
    Assertions,
}

/// For each kind of work, the share of the budget after which none is begun.
type Shares = [f64; 4];

const OF_RUN: Shares = [0.55, 0.7, 0.9, 1.0];
const OF_ONE_JOB: Shares = [1.0; 4];

#[derive(Clone, Copy, Default)]
pub struct Deadlines(Option<(Instant, Duration, Shares)>);

impl Deadlines {
    /// For `discover` and `mutate`.
    pub fn of_one_job(project: &Project) -> Self {
        Self::new(project, TimeBudget::Unlimited, OF_ONE_JOB)
    }

    /// Declared targets have caps of their own, and no cache to go on from.
    pub fn of_run(project: &Project, is_gated: bool) -> Self {
        let usual = if is_gated || !project.has_source() {
            TimeBudget::Unlimited
        } else {
            TimeBudget::Of(COFFEE_BREAK)
        };
        Self::new(project, usual, OF_RUN)
    }

    fn new(project: &Project, usual: TimeBudget, shares: Shares) -> Self {
        match project.settings.budget.unwrap_or(usual) {
            // A model's rounds are replayed from their start, so each command has to get as far as the last.
            TimeBudget::Of(time) if project.options.model.model.is_none() => {
                Self(Some((project.context.started, time, shares)))
            }
            _ => Self(None),
        }
    }

    pub fn are_set(self) -> bool {
        self.0.is_some()
    }

    pub fn is_late_for(self, work: Work) -> bool {
        self.0.is_some_and(|(start, time, shares)| {
            start.elapsed().as_secs_f64() > time.as_secs_f64() * shares[work as usize]
        })
    }
}

pub fn too_late(for_what: &str) -> Error {
    Error::inconclusive(
        format!("the budget ended before {for_what}"),
        Some("run it again to go on, or give a larger --budget"),
    )
}
