//! Gets replies to requests: from the cache, from an OpenAI-compatible server, or by way of batch files.

pub mod batch;
mod complaint;
mod dialect;
mod exchange;
mod message;
mod server;

pub use dialect::Dialect;
pub use exchange::{Exchange, Host};
pub use message::{Reply, Request, Role};
pub use server::{MIN_SECRET, Server, Stop};

/// The kinds of request that go to the judge: the debate, the repair of what it merged, and the reading of suspects.
pub const JUDGE_KINDS: [&str; 3] = ["debate", "remerge", "triage"];
