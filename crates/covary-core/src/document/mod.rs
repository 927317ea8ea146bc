//! The result document: what `--json` prints, `.covary/` keeps, and every report reads.

pub mod adequacy;
pub mod diff;
pub mod export;
pub mod model;
pub mod mutation;
pub mod records;
pub mod shard;
mod suspects;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use self::adequacy::{AdequacyEntry, Study, SuiteEntry};
use self::diff::{Comparison, DifferenceEntry};
use self::export::Export;
use self::model::{ModelReport, Opinion, Proposed};
use self::mutation::{MutantEntry, Mutation};
use self::records::{Affected, Augmentation, FamilyEntry, FieldEntry};
use self::shard::Shard;
pub use self::suspects::{Finding, Grounds, rank_suspects, same_fault_as};
use crate::law::{LawKind, Verdict};
use crate::rates::Rate;

pub const VERSION: u32 = 1;
/// How the reason starts for a target that was left out because it tried something forbidden.
pub const HAS_EFFECTS: &str = "it has effects";

/// The result of one Covary command. It holds the sections that the command produced.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Document {
    pub version: u32,
    pub command: String,
    pub seed: u64,
    /// Present if the code ran against a stand-in for its engine, and not in the engine itself.
    #[serde(default, skip_serializing_if = "is_false")]
    pub simulated: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub targets: Option<Vec<TargetEntry>>,
    /// Suspects come first, the most telling first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub candidates: Option<Vec<CandidateEntry>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub relations: Option<Vec<RelationEntry>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelReport>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mutants: Option<Vec<MutantEntry>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mutation: Option<Mutation>,
    /// From `diff`, with new crashes first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub differences: Option<Vec<DifferenceEntry>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    /// One for each criterion.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adequacy: Option<Vec<AdequacyEntry>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suite: Option<SuiteEntry>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub study: Option<Study>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub families: Option<Vec<FamilyEntry>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub augmentation: Option<Augmentation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub export: Option<Export>,
    /// Present if this is one part of a result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Present if the budget ended first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pending: Option<Pending>,
    /// For each black box and transformation, the calls that were made of it, repeats and retries included.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub calls: BTreeMap<String, u64>,
    /// A digest of each source and test file, by its name, as the command found it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sources: BTreeMap<String, String>,
    /// From `explain`: those of the files that have changed or gone since.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<String>,
    /// Files that could not be read or understood.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Problem>,
}

/// The work that was not begun within the budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Pending {
    /// Those that discovery did not reach. They have no entry in `targets`.
    pub targets: usize,
    /// Targets whose adequacy was not measured. There are no scores without them.
    pub adequacy: usize,
    /// Those that lack the verdict of the tests or of the relations.
    pub mutants: usize,
    /// Missed mutants for which the search for an assertion was not finished.
    pub assertions: usize,
}

impl Pending {
    pub fn add_to(self, total: &mut Option<Self>) {
        if self != Self::default() {
            let total = total.get_or_insert_default();
            total.targets += self.targets;
            total.adequacy += self.adequacy;
            total.mutants += self.mutants;
            total.assertions += self.assertions;
        }
    }
}

impl Document {
    pub fn has_results(&self) -> bool {
        self.targets.is_some()
            || self.relations.is_some()
            || self.mutants.is_some()
            || self.adequacy.is_some()
            || self.families.is_some()
            || self.differences.is_some()
            || self.export.is_some()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct TargetEntry {
    pub id: String,
    pub file: String,
    pub line: u32,
    pub language: String,
    pub public: bool,
    /// Whether a call of it returned.
    pub callable: bool,
    /// Why it cannot be called, or why discovery left it without a relation.
    pub reason: Option<String>,
    /// Lines for a relation file that would let it be called. What stands in angle brackets is for the user to write.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// Present if it can be called, but some inputs reach code that cannot run: what that needs. They make no trial.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub needs: Option<String>,
    /// Statements in its body, and how many the source inputs of its admitted relations reach. From `scan`, how many the
    /// inputs that it tried reach.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub statements: Option<Reach>,
    /// For a black box, what discovery found each field of its input to do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldEntry>,
    /// Present if the clock had a say in the result.
    #[serde(default, skip_serializing_if = "is_false")]
    pub by_clock: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Reach {
    pub total: usize,
    pub reached: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Inferred,
    User,
    A0,
    A1,
    A2,
    A3,
    Merged,
}

impl Origin {
    /// What a model can be shown of a target.
    pub const CONTEXTS: [Self; 4] = [Self::A0, Self::A1, Self::A2, Self::A3];

    pub fn name(self) -> &'static str {
        match self {
            Self::Inferred => "inferred",
            Self::User => "user",
            Self::A0 => "A0",
            Self::A1 => "A1",
            Self::A2 => "A2",
            Self::A3 => "A3",
            Self::Merged => "merged",
        }
    }

    pub fn context(name: &str) -> Option<Self> {
        Self::CONTEXTS.into_iter().find(|context| context.name().eq_ignore_ascii_case(name.trim()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CandidateStatus {
    Suspect,
    Admitted,
    Redundant,
    Rejected,
    Vacuous,
    Undetermined,
    Untranslated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RelationStatus {
    Held,
    Violated,
    Known,
    Undetermined,
}

/// What a law claims, and the evidence on it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    pub id: String,
    pub name: String,
    pub target: String,
    pub law: String,
    #[serde(default, rename = "let", skip_serializing_if = "Map::is_empty")]
    pub lets: Map<String, Json>,
    /// The types that the relation itself gives its variables.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub given: Map<String, Json>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
    /// Null only for a candidate that is `untranslated`.
    pub kind: Option<LawKind>,
    pub trials: Counts,
    pub discarded: usize,
    pub counterexample: Option<Counterexample>,
    /// Where both sides are numbers, those of some consistent trials: the source, and then the follow-up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<[f64; 2]>,
    /// The share of its trials that may violate it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_rate: Option<f64>,
    /// The share that did, if it has `max_rate` or its target is noisy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rate: Option<Rate>,
    /// For a noisy target, the same where the follow-up repeats the source call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise: Option<Rate>,
    /// What tells its violations from its other trials best comes first, and within that the worst group.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub affected: Vec<Affected>,
    /// Why it has its status, where the counts do not say.
    pub reason: Option<String>,
    /// Lines for a relation file that would give it trials. What stands in angle brackets is for the user to write.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// Present if the clock had a say in the result.
    #[serde(default, skip_serializing_if = "is_false")]
    pub by_clock: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CandidateEntry {
    #[serde(flatten)]
    pub claim: Claim,
    pub origin: Origin,
    pub status: CandidateStatus,
    /// For a suspect, why its law was expected. Its `reason` says that in a sentence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Grounds>,
    /// For a suspect, its place among the project's suspects, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rank: Option<usize>,
    /// For a suspect that a language model has read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opinion: Option<Opinion>,
    #[serde(flatten)]
    pub proposed: Option<Proposed>,
}

impl CandidateEntry {
    pub fn new(claim: Claim, origin: Origin, status: CandidateStatus) -> Self {
        Self { claim, origin, status, evidence: None, rank: None, opinion: None, proposed: None }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RelationEntry {
    #[serde(flatten)]
    pub claim: Claim,
    pub status: RelationStatus,
    /// The relation file, and the line of the law in it.
    pub file: String,
    pub line: usize,
    /// For a violation, a command that runs the relation again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<String>,
    /// How many inputs were tried before its trials: its last counterexample, and its groups in the saved suite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replayed: Option<usize>,
}

/// Trials by verdict.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Counts {
    pub consistent: usize,
    pub false_invariance: usize,
    pub false_sensitivity: usize,
    pub wrong_direction: usize,
    pub wrong_value: usize,
    pub crashed: usize,
    pub undetermined: usize,
}

impl Counts {
    pub fn by_verdict(&self) -> [(Verdict, usize); 7] {
        [
            (Verdict::Consistent, self.consistent),
            (Verdict::FalseInvariance, self.false_invariance),
            (Verdict::FalseSensitivity, self.false_sensitivity),
            (Verdict::WrongDirection, self.wrong_direction),
            (Verdict::WrongValue, self.wrong_value),
            (Verdict::Crashed, self.crashed),
            (Verdict::Undetermined, self.undetermined),
        ]
    }

    pub fn add(&mut self, verdict: Verdict) {
        *match verdict {
            Verdict::Consistent => &mut self.consistent,
            Verdict::FalseInvariance => &mut self.false_invariance,
            Verdict::FalseSensitivity => &mut self.false_sensitivity,
            Verdict::WrongDirection => &mut self.wrong_direction,
            Verdict::WrongValue => &mut self.wrong_value,
            Verdict::Crashed => &mut self.crashed,
            Verdict::Undetermined => &mut self.undetermined,
        } += 1;
    }

    pub fn violations(&self) -> usize {
        self.total() - self.consistent - self.undetermined
    }

    pub fn total(&self) -> usize {
        self.by_verdict().iter().map(|(_, count)| count).sum()
    }
}

/// Values are plain JSON where that is exact, and otherwise `{"expr": "..."}` in the law language.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Counterexample {
    pub verdict: Verdict,
    /// By variable name.
    pub inputs: Map<String, Json>,
    /// The right side of the law: what was expected. Null if it has no value.
    pub source: Json,
    /// The left side of the law: what was observed. Null if it has no value.
    pub follow_up: Json,
    /// The same for a reader. Its wording may change.
    pub lines: Vec<Line>,
    /// Code in the target's language that makes the calls.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paste: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Line {
    pub label: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    pub file: String,
    pub line: Option<usize>,
    /// In characters, from 1.
    pub column: Option<usize>,
    pub message: String,
    pub help: Option<String>,
    /// The end of what a black box wrote to its stderr.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
    /// The line in question, and how many characters from `column` are at fault.
    #[serde(skip)]
    pub excerpt: Option<(String, usize)>,
    /// Whether it makes the command exit with 2. A source file that does not parse does not.
    pub fatal: bool,
}

impl Problem {
    pub fn new(file: &str, message: impl Into<String>) -> Self {
        Self { file: file.into(), message: message.into(), fatal: true, ..Self::default() }
    }

    /// One that fails no command.
    pub fn warning(file: &str, message: impl Into<String>) -> Self {
        Self { fatal: false, ..Self::new(file, message) }
    }

    /// Points at these bytes of `text`.
    pub fn at(self, text: &str, span: std::ops::Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line = text[line_start..].lines().next().unwrap_or_default();
        let end = text.floor_char_boundary(span.end.min(line_start + line.len())).max(start);
        Self {
            line: Some(1 + text[..start].matches('\n').count()),
            column: Some(1 + text[line_start..start].chars().count()),
            excerpt: Some((line.to_owned(), text[start..end].chars().count())),
            ..self
        }
    }

    pub fn help(self, help: Option<String>) -> Self {
        Self { help, ..self }
    }
}

pub(crate) fn is_false(flag: &bool) -> bool {
    !flag
}

/// Something to act on, as it comes to light. The result may yet say more of it.
#[derive(Clone, Debug)]
pub enum Found<'a> {
    Violation(&'a RelationEntry),
    Suspect(&'a CandidateEntry),
    Survivor(&'a MutantEntry),
}
