//! Discovery with a language model: what the pipeline needs of a project, its workers and its files.

mod batches;
mod consultation;
mod examiner;
mod facts;
mod inputs;
mod keys;
mod replies;

pub use consultation::{Consultation, lineage_name, with_consultation};
pub use examiner::GateExaminer;
pub use keys::take_keys;
