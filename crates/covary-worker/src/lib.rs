//! Worker processes: starting them under their guard, talking to them, and surviving their deaths.
//! It knows the protocol and no language.

mod caller;
mod parallel;
mod process;
mod protocol;
mod snapshots;
mod suite;
mod test_run;
mod wire;
mod worker;

pub use caller::{Build, Caller, Limits, Purpose, Task};
pub use parallel::{STACK_BYTES, parallel};
pub use process::{Launch, inherited_variables};
pub use protocol::{Request, WorkerError};
pub use suite::{SuiteProcess, describe_ending, ran_out_of_cpu};
pub use test_run::{Allowance, TestRun};
pub use wire::{decode_literal, encode_call};
