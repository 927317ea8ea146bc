//! The parts of the result document that are about mutants.

use std::collections::BTreeMap;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::document::is_false;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Operator {
    ConditionalBoundary,
    Negation,
    ArithmeticReplacement,
    ConstantReplacement,
    ReturnValue,
    StatementDeletion,
    VoidCallRemoval,
    UnaryInsertion,
    ScalarVariableReplacement,
    Regex,
}

impl Operator {
    pub const ALL: [Self; 10] = [
        Self::ConditionalBoundary,
        Self::Negation,
        Self::ArithmeticReplacement,
        Self::ConstantReplacement,
        Self::ReturnValue,
        Self::StatementDeletion,
        Self::VoidCallRemoval,
        Self::UnaryInsertion,
        Self::ScalarVariableReplacement,
        Self::Regex,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::ConditionalBoundary => "conditional_boundary",
            Self::Negation => "negation",
            Self::ArithmeticReplacement => "arithmetic_replacement",
            Self::ConstantReplacement => "constant_replacement",
            Self::ReturnValue => "return_value",
            Self::StatementDeletion => "statement_deletion",
            Self::VoidCallRemoval => "void_call_removal",
            Self::UnaryInsertion => "unary_insertion",
            Self::ScalarVariableReplacement => "scalar_variable_replacement",
            Self::Regex => "regex",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Killed,
    Crashed,
    Timeout,
    Survived,
    NoCoverage,
    /// Only tests that were set aside reach it, or may.
    SetAside,
    Unviable,
    Equivalent,
    Error,
    /// The budget ended first.
    Pending,
}

impl Status {
    pub const ALL: [Self; 10] = [
        Self::Killed,
        Self::Crashed,
        Self::Timeout,
        Self::Survived,
        Self::NoCoverage,
        Self::SetAside,
        Self::Unviable,
        Self::Equivalent,
        Self::Error,
        Self::Pending,
    ];

    pub fn is_detected(self) -> bool {
        matches!(self, Self::Killed | Self::Crashed | Self::Timeout)
    }

    pub fn is_missed(self) -> bool {
        matches!(self, Self::Survived | Self::NoCoverage)
    }

    /// Whether it could be either detected or missed, for all that is known.
    pub fn is_unjudged(self) -> bool {
        matches!(self, Self::SetAside | Self::Error | Self::Pending)
    }
}

/// The detail that a failing assertion is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Brittleness {
    Message,
    LogLine,
    CallCount,
}

/// What the tests, or the relations, made of a mutant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fate {
    pub status: Status,
    /// The name of the test, or the id of the relation, that detected it.
    pub by: Option<String>,
    /// How it was detected, or why it has its status. The wording may change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Present if the kill rests on a detail that a sound change may alter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub brittle: Option<Brittleness>,
    /// Present if a relation killed it by losing its evidence, and none gave a wrong answer.
    #[serde(default, skip_serializing_if = "is_false")]
    pub lost_evidence: bool,
    /// Present if the clock had a say in the result.
    #[serde(default, skip_serializing_if = "is_false")]
    pub by_clock: bool,
    /// Present if it survived, but a test that could not run to its end might have killed it.
    #[serde(default, skip_serializing_if = "is_false")]
    pub in_doubt: bool,
}

impl Fate {
    pub fn new(status: Status) -> Self {
        Self {
            status,
            by: None,
            reason: None,
            brittle: None,
            lost_evidence: false,
            by_clock: false,
            in_doubt: false,
        }
    }

    pub fn because(status: Status, reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..Self::new(status) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Diagnosis {
    AssertionGap,
    Boundary,
    Constant,
    ErrorPath,
    NeverReached,
}

impl Diagnosis {
    pub const ALL: [Self; 5] =
        [Self::AssertionGap, Self::Boundary, Self::Constant, Self::ErrorPath, Self::NeverReached];
}

/// The smallest input found on which a mutant differs from the original.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DistinguishingInput {
    /// The target that takes the input. It may be a caller of the mutated code.
    pub target: String,
    /// By parameter name.
    pub inputs: Map<String, Json>,
    /// What the call does on each. The wording may change.
    pub original: String,
    pub mutant: String,
    /// Statements, with their imports, that were seen to pass on the original and to fail on the mutant. For C#, it is
    /// an expression as laws have them.
    pub assertion: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct MutantEntry {
    pub id: String,
    pub file: String,
    pub line: u32,
    /// Putting `replacement` in place of bytes `start..end` of the file as stored gives the mutant.
    pub start: usize,
    pub end: usize,
    pub replacement: String,
    pub operator: Operator,
    pub module: String,
    /// The outermost function that it lies in, if any.
    pub target: Option<String>,
    /// Whether it takes no part in choosing relations.
    pub held_out: bool,
    /// The lines before and after, each led by `-` or `+`. Very long ones are cut.
    pub diff: String,
    pub tests: Option<Fate>,
    pub relations: Option<Fate>,
    /// Why the tests miss it, or the relations if no tests were run.
    pub diagnosis: Option<Diagnosis>,
    pub distinguishing_input: Option<DistinguishingInput>,
    /// Present if only a quick search has found no such input. `covary explain` then searches further.
    #[serde(default, skip_serializing_if = "is_false")]
    pub searched_briefly: bool,
    /// The id of a suspect whose value its assertion might pin. It then has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suspect: Option<String>,
    /// Present if the code runs while the tests are being imported.
    #[serde(default, skip_serializing_if = "is_false")]
    pub at_import: bool,
}

impl MutantEntry {
    /// One that has no id and no verdicts yet.
    pub fn new(
        file: &str,
        line: u32,
        bytes: Range<usize>,
        replacement: &str,
        operator: Operator,
        diff: String,
    ) -> Self {
        Self {
            id: String::new(),
            file: file.into(),
            line,
            start: bytes.start,
            end: bytes.end,
            replacement: replacement.into(),
            operator,
            module: String::new(),
            target: None,
            held_out: false,
            diff,
            tests: None,
            relations: None,
            diagnosis: None,
            distinguishing_input: None,
            searched_briefly: false,
            suspect: None,
            at_import: false,
        }
    }
}

/// Mutants by status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Score {
    /// From 0 to 1: killed, crashed and timeout, over those and survived and no_coverage. Null if there are none,
    /// or any is pending.
    pub score: Option<f64>,
    pub killed: usize,
    pub crashed: usize,
    pub timeout: usize,
    pub survived: usize,
    pub no_coverage: usize,
    #[serde(default)]
    pub set_aside: usize,
    pub unviable: usize,
    pub equivalent: usize,
    pub error: usize,
    #[serde(default)]
    pub pending: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Scores {
    /// Over all mutants.
    pub tests: Option<Score>,
    /// Over the held-out mutants.
    pub relations: Option<Score>,
    /// Over the held-out mutants, counting those that either detects.
    pub both: Option<Score>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct UnusableTest {
    pub test: String,
    pub reason: String,
    /// Present if Covary's guard stopped something that it did. `reason` names the flag that would allow that.
    #[serde(default, skip_serializing_if = "is_false")]
    pub by_guard: bool,
}

/// A module whose score is lower than in the baseline.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ModuleDrop {
    pub module: String,
    /// `tests` or `relations`.
    pub by: String,
    pub before: f64,
    pub after: f64,
    /// The ids of the mutants that are missed now and were not before.
    pub newly_missed: Vec<String>,
}

/// What a mutation analysis covered, and what it came to.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Mutation {
    pub operators: Vec<Operator>,
    pub scores: Scores,
    /// How many mutants were not made, by reason.
    pub left_out: BTreeMap<String, usize>,
    /// Files that are compiled but could not be read, and so have no mutants. `problems` says why.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread_files: Vec<String>,
    /// Present if the mutants are a sample: how many there are in all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sampled_from: Option<usize>,
    /// Present if only some of a module's mutants may have been tried.
    #[serde(default, skip_serializing_if = "is_false")]
    pub narrowed: bool,
    /// Tests that are red, flaky or stopped by the guard, which kill nothing; and those that need the suite's own order,
    /// which run only with the whole suite.
    pub unusable_tests: Vec<UnusableTest>,
    /// Present if a baseline was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drops: Option<Vec<ModuleDrop>>,
    /// What could not be compared with the baseline, and why.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_compared: Vec<String>,
    /// How many of the tests' verdicts came from the cache. A result is the same whether or not any did.
    #[serde(skip)]
    pub reused: usize,
    /// The score that was asked for, from 0 to 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fail_under: Option<f64>,
}
