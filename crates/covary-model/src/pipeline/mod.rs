//! From contexts to admitted laws: generation, the gate, one repair, the debate, and the gate again.

mod case;
mod conclusion;
mod idea;
mod rounds;

pub use conclusion::{Conclusion, Known};
pub use rounds::{Examiner, Pipeline};
