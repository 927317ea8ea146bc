//! Runs commands on any program. Each command is a short list of steps, which share one scheduler, the workers of one
//! session, and one cache. All that a command has to say goes out as events.

mod adequacy;
mod cache;
mod call_graph;
mod collector;
mod commands;
mod counterexamples;
mod deadlines;
mod diff;
mod discovery;
mod doubted;
mod examples;
mod export;
mod footprint;
mod gates;
mod git;
mod inspection;
mod model;
mod mutants;
mod mutation;
mod open;
mod options;
mod patterns;
mod pool;
mod profiles;
mod project;
mod relations;
pub mod results;
mod scheduler;
mod session;
mod sharding;
mod staleness;
mod study;
mod trials;

pub use adequacy::score_matrix;
pub use collector::{Collector, CommandResult, Heading};
pub use commands::{Command, execute};
pub use doubted::withhold_doubted;
pub use gates::{EarlierResult, apply_gates, on_mutants};
pub use model::{lineage_name, take_keys};
pub use open::{language_of, learn_secrets, locate};
pub use options::{
    AdequacyOptions, Ignoring, ModelOptions, MutationOptions, Options, ShardNumber, TryOptions, criterion,
    operator, part, share,
};
pub use staleness::changed_files;
