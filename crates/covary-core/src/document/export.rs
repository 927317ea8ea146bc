//! What `export` reports.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Export {
    /// The files that were written.
    pub files: Vec<String>,
    pub relations: Vec<ExportedRelation>,
    /// The ids of the mutants that the exported groups kill or crash.
    pub detected: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ExportedRelation {
    pub id: String,
    pub name: String,
    pub target: String,
    /// The name of its test, unless it was left out.
    pub test: Option<String>,
    /// How many inputs its test tries.
    pub groups: usize,
    /// Why it was left out.
    pub reason: Option<String>,
}
