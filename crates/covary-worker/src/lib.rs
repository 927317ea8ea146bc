//! Worker processes: starting them under their guard, talking to them, and surviving their deaths.
//! It knows the protocol and no language.

mod parallel;
mod snapshots;
mod suite;
mod test_run;
mod wire;
mod worker;

pub use parallel::parallel;
pub use suite::{SuiteProcess, describe_ending, ran_out_of_cpu};
pub use test_run::{Allowance, TestRun};
pub use wire::{decode_literal, encode_call};
pub use worker::{Launch, Limits, Task, Worker};
