//! What the result document says about adequacy.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::document::is_false;

/// Scores that differ by less than this are equal.
pub(crate) const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Criterion {
    Statement,
    Branch,
    IChoice,
    IChoicePair,
    IoCtf,
    /// Whatever the requirements in a matrix file stand for.
    Matrix,
}

impl Criterion {
    pub const ALL: [Self; 5] = [Self::Statement, Self::Branch, Self::IChoice, Self::IChoicePair, Self::IoCtf];
    pub(crate) const OF_CATEGORIES: [Self; 3] = [Self::IChoice, Self::IChoicePair, Self::IoCtf];

    pub fn name(self) -> &'static str {
        match self {
            Self::Statement => "statement",
            Self::Branch => "branch",
            Self::IChoice => "i-choice",
            Self::IChoicePair => "i-choice-pair",
            Self::IoCtf => "io-ctf",
            Self::Matrix => "matrix",
        }
    }

    pub fn needs_source(self) -> bool {
        matches!(self, Self::Statement | Self::Branch)
    }

    pub fn default_k(self) -> usize {
        if self == Self::IoCtf { 2 } else { 3 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AdequacyEntry {
    pub criterion: Criterion,
    pub k: usize,
    /// From 0 to 1. It is 1 where there is no requirement.
    pub score: f64,
    /// How many there are.
    pub requirements: usize,
    /// Those that no source input satisfies with `k` relations.
    pub unmet: Vec<Gap>,
    /// The share that some source input satisfies at all: the score at k = 1.
    pub coverage: f64,
    /// The score if the inputs that `unmet` suggests were added.
    pub score_with_found_inputs: f64,
    /// How it was decided what is a requirement.
    pub feasibility: String,
    /// Choices, or combinations of them, that are no requirements because the target refused every input made for them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<String>,
    /// The fewest groups found that keep the score, or reach the one asked for.
    pub groups: usize,
    /// Those that have requirements.
    pub targets: Vec<TargetAdequacy>,
    /// Pairs of relations that count once where they meet.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overlaps: Vec<Overlap>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub distinct_outputs: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fail_under: Option<f64>,
    /// Present if the clock had a say in the result.
    #[serde(default, skip_serializing_if = "is_false")]
    pub by_clock: bool,
}

impl AdequacyEntry {
    /// Takes in the same criterion's entry for other targets.
    pub fn absorb(&mut self, other: Self) {
        let all = self.requirements + other.requirements;
        let share = if all == 0 { 0.0 } else { other.requirements as f64 / all as f64 };
        let blend = |own: &mut f64, theirs: f64| *own += share * (theirs - *own);
        blend(&mut self.score, other.score);
        blend(&mut self.coverage, other.coverage);
        blend(&mut self.score_with_found_inputs, other.score_with_found_inputs);
        self.requirements = all;
        self.groups += other.groups;
        self.by_clock = self.by_clock || other.by_clock;
        self.unmet.extend(other.unmet);
        self.refused.extend(other.refused);
        self.targets.extend(other.targets);
        self.overlaps.extend(other.overlaps);
    }

    pub fn is_under_threshold(&self) -> bool {
        self.fail_under.is_some_and(|least| self.score < least - ROUNDING)
    }
}

/// By their ids. With `distinct_outputs`, the two may only relate their outputs alike.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Overlap {
    pub relation: String,
    pub implies: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TargetAdequacy {
    pub target: String,
    pub score: f64,
    pub requirements: usize,
    pub unmet: usize,
    /// Its own relations that hold, with those that imply one another counted once.
    pub relations: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Gap {
    /// Its name in a matrix file, or else a description.
    pub requirement: String,
    pub target: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The most relations that one source input which satisfies it is used with, and that input.
    pub relations: usize,
    pub source_input: Option<String>,
    /// Null for a matrix file.
    pub cause: Option<Cause>,
    /// The same for a reader. Its wording may change.
    pub advice: Option<String>,
    /// A call that the search found, on which more relations hold.
    pub found_input: Option<String>,
}

/// Why a requirement is unmet, from the most pressing to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// An input that gets there violates a relation, or makes the target crash.
    Fails,
    /// The search found an input that would do better.
    MissingInput,
    NoRelation,
    TooFewRelations,
    /// The target has more relations, but they discard the inputs that get there.
    RelationsDoNotApply,
    NotFound,
    /// The inputs that get there are refused, and so make no trial.
    Refused,
}

/// The fewest groups found that serve every criterion of the command together.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SuiteEntry {
    /// The score that was asked for. Without one, the suite keeps the scores as they are.
    pub reach: Option<f64>,
    /// How many groups it was chosen from.
    pub out_of: usize,
    pub groups: Vec<GroupEntry>,
}

/// One source input with its follow-ups under one relation.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GroupEntry {
    /// An input's id in a matrix file, or else the source call.
    pub input: String,
    pub relation: String,
    /// The values of the law's variables.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub inputs: Map<String, Json>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Study {
    /// The ids of the mutants that the suites are judged by.
    pub mutants: Vec<String>,
    /// Whether those took no part in choosing the relations.
    pub held_out: bool,
    /// Mutants left out because they hang or could not be run.
    pub left_out: usize,
    /// The groups that suites are drawn from, and the share of the mutants that all of them together kill.
    pub groups: usize,
    pub ceiling: f64,
    pub series: Vec<Series>,
    /// SVG files, relative to the project.
    pub plots: Vec<String>,
}

/// The suites for one criterion and one k.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Series {
    pub criterion: Criterion,
    /// `1` to `4`, or `all`.
    pub k: String,
    /// One for each tenth of adequacy that suites reached.
    pub intervals: Vec<Level>,
    /// Suites that are as adequate as any can be.
    pub complete: Level,
    /// For each mutant, the share of the complete suites that kill it, and of their random twins.
    pub detection_rates: Vec<f64>,
    pub random_detection_rates: Vec<f64>,
    /// Spearman's, over the suites of all intervals and their twins: of effectiveness with adequacy, with the number
    /// of groups, and with adequacy at a given number of groups. Null where something does not vary.
    pub correlation: Option<Estimate>,
    pub size_correlation: Option<Estimate>,
    pub partial_correlation: Option<Estimate>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Level {
    /// The suites' adequacy is above the first and up to the second, or equals both.
    pub from: f64,
    pub to: f64,
    pub suites: usize,
    /// Means over the suites.
    pub adequacy: f64,
    pub groups: f64,
    pub effectiveness: Estimate,
    /// The same for a random suite beside each, with as many groups.
    pub random_adequacy: f64,
    pub random_effectiveness: Estimate,
    pub difference: Estimate,
    /// Vargha and Delaney's A12: the chance that a suite kills more than a random one, with ties counting half.
    pub effect_size: f64,
}

/// With its 95% bootstrap interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}
