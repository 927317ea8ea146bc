//! What a shard leaves for `report`.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Finding;

/// Which part of a command's work a result holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// From 1.
    pub index: usize,
    pub count: usize,
    /// For `report` alone. It may change between releases.
    #[schemars(skip)]
    pub internal: Internal,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Internal {
    /// Digests of what all the shards of one run have in common, by name.
    pub common: BTreeMap<String, String>,
    pub exit: u8,
    /// The gates that only the whole result can be put to.
    pub fail_on_undetermined: bool,
    pub require_both_kinds: bool,
    /// By id, the places of its targets or its mutants among all.
    pub places: BTreeMap<String, usize>,
    /// The ids of the mutants that exist, and that a narrowed run did not ask for.
    pub untried: BTreeSet<String>,
    pub suspects: Vec<Finding>,
    pub pieces: Vec<Piece>,
    /// By target, the description of its inputs, as only its own shard knows it in full.
    pub inputs: BTreeMap<String, String>,
}

/// Text that discovery adds to a relation file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Piece {
    /// The target whose discovery it comes from.
    pub from: String,
    pub module: String,
    pub text: String,
    /// The id of the relation that it is, or of the target whose inputs it describes.
    pub relation: Option<String>,
    pub inputs: Option<String>,
    /// The line of the file that it starts on.
    pub line: usize,
}
