//! From contexts to admitted laws: generation, the gate, one repair, the debate, the gate again, and the triage.

mod case;
mod conclusion;
mod idea;
mod rounds;
mod triage;

pub use conclusion::{Conclusion, Known};
pub use rounds::{Examiner, Pipeline};
