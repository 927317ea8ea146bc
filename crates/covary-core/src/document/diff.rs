//! What the result document says about two versions of a program.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A call that does one thing in the base and another now.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct DifferenceEntry {
    pub id: String,
    pub target: String,
    /// The first changed line that the call reaches, or else the target's.
    pub file: String,
    pub line: u32,
    pub kind: DifferenceKind,
    /// As a law would write it.
    pub call: String,
    /// Code in the target's language that makes the call.
    pub paste: String,
    /// What it gave in each version: a value, an error, or the state that it left.
    pub before: String,
    pub after: String,
    /// Other targets that differ for the same cause.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<String>,
}

/// In the order in which they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DifferenceKind {
    /// It returned, and now raises, hangs or dies.
    NewCrash,
    Result,
    /// It leaves an argument or its receiver otherwise.
    State,
    /// It raised, and now returns or raises something else.
    Error,
}

/// The evidence behind the differences, or behind there being none.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Comparison {
    /// As it was named.
    pub base: String,
    /// The targets that were called in both versions, and the calls that both answered.
    pub compared: Vec<String>,
    pub calls: usize,
    pub not_compared: Vec<NotCompared>,
    /// Statements on changed lines, and those that no compared call reached.
    pub changed_statements: usize,
    pub unreached: Vec<Unreached>,
    /// Further public targets that may reach a change, and were left out since nearer ones were compared.
    pub distant: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct NotCompared {
    /// A target, or a file.
    pub target: String,
    pub file: String,
    pub line: u32,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Unreached {
    pub file: String,
    pub line: u32,
    pub text: String,
}

impl Comparison {
    /// Whether no difference would mean that some changed code was not judged at all.
    pub fn is_inconclusive(&self) -> bool {
        !self.not_compared.is_empty()
            || (self.changed_statements > 0 && self.unreached.len() == self.changed_statements)
    }
}
