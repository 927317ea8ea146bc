//! Mutation analysis for any language: what a mutant is, how tests and relations judge it, and the scores.

mod assertion;
mod choice;
mod comparison;
mod contrast;
mod distinguish;
mod inventory;
mod judge;
mod kills;
mod original_calls;
mod outline;
mod reach;
mod replay;
mod score;
mod sequels;
mod suite;

pub use crate::document::mutation::{
    Brittleness, Diagnosis, DistinguishingInput, Fate, ModuleDrop, MutantEntry, Mutation, Operator, Score,
    Scores, Status, UnusableTest,
};
pub use choice::{IDENTITY, MutantIds, Place, diff, held_out};
pub use comparison::{Comparison, compare};
pub(crate) use contrast::{Contrast, Noticed};
pub use distinguish::{Depth, Difference, Seeker};
pub use inventory::{Inventory, Mutant, Unit};
pub use judge::{Exposure, Failure, FailureKind, Job, Judgement, Ran, TestJudge, TestRunner};
pub use kills::Groups;
pub use original_calls::MutantRunner;
pub use outline::{Block, blocks};
pub use reach::{Mentions, Reach};
pub use replay::Replay;
pub use score::{Judge, Threshold};
pub use suite::{Observation, Observer, Suite, Test};
