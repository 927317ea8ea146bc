//! What the result document says about black boxes and their data.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::document::Counts;
use crate::law::LawKind;

/// What one field of the input does to one part of the answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FieldEntry {
    pub field: String,
    /// Null for the whole answer. It may be a test, such as `verdict == 'approve'`.
    pub part: Option<String>,
    pub effect: Effect,
    /// For a field that is no number: the value that has the effect, as a law would write it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// No trial moved the answer.
    Ignored,
    /// Raising the field raised the part in some trials, and lowered it in none.
    Raises,
    Lowers,
    /// The same for the members of a list.
    AddsTo,
    TakesFrom,
    Reorders,
    /// It moves the part, in no one direction.
    Moves,
    /// There were too few trials to say.
    Unknown,
}

/// Recorded responses of one name and expectation, or the instances that one relation made.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct FamilyEntry {
    pub name: String,
    /// For `audit`: `invariant`, `increase` or `decrease`. If its rows differ, it is `directional`, or with
    /// invariants among them, `mixed`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expect: Option<String>,
    pub trials: Counts,
    /// For `audit`: the file of responses, as it was named.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The first lines of the file that violate it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<usize>,
    #[serde(flatten)]
    pub harvest: Option<Harvest>,
}

/// What `augment` made of one relation.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Harvest {
    pub relation: String,
    pub kind: LawKind,
    pub admitted: usize,
    pub rejected: usize,
    /// Instances that equal a record of the data set or an earlier instance. The oracle is not asked about them.
    pub duplicates: usize,
    /// Records that made no trial, as where `when` is false.
    pub discarded: usize,
    /// Admitted, out of admitted, rejected and duplicates. Null if there are none.
    #[serde(rename = "yield")]
    pub share: Option<f64>,
    /// Distinct pairs of a parent and an observed outcome, among the admitted.
    pub diversity: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Augmentation {
    pub target: String,
    pub records: usize,
    /// How many of them an earlier run had done.
    pub resumed: usize,
    /// The files of admitted and of rejected instances. Null if the run stopped early, and so wrote neither.
    pub out: Option<String>,
    pub rejected: Option<String>,
    /// Present if some relation is `assumed`: the file of the instances that break one, and how many it has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unconfirmed: Option<(String, usize)>,
    /// Distinct triples of a parent, a family and an observed outcome, among the admitted.
    pub diversity: usize,
}

/// The trials of a relation that have one thing in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Affected {
    /// A variable of the law, a field of the record, or what a field was or became.
    pub by: String,
    /// As a law would write it, or a range.
    pub value: String,
    pub trials: usize,
    pub violations: usize,
}
