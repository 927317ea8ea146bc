//! What the result document says about the work of language models.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::document::{CandidateEntry, Document, Origin, is_false};

/// What a candidate from a model has beyond any other.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Proposed {
    /// The model's own words.
    pub input_transformation: String,
    pub output_relation: String,
    pub target_class: String,
    pub target_method: String,
    pub source: String,
    pub rationale: String,
    /// Present if no law of it could be run, so that it is a specification and nothing more.
    #[serde(default, skip_serializing_if = "is_false")]
    pub unconfirmed: bool,
    /// The judge's opinion, which nothing has checked.
    pub rubric: Option<Rubric>,
    pub lineage: Lineage,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Lineage {
    /// The target that the model was asked about. The law may belong to another that it calls.
    pub proposed_for: String,
    /// What the debate on that target calls it, such as `A1-2`.
    pub label: String,
    /// The ids of the candidates that it repairs or merges.
    pub parents: Vec<String>,
    /// For a repair, the law that went back to the model, and why.
    pub sent_back: Option<SentBack>,
    /// The id of the saved relation that makes its claim.
    pub relation: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SentBack {
    pub law: String,
    pub why: String,
}

/// What a language model made of a suspect beside the docs. Nothing has checked it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Opinion {
    pub model: String,
    /// Whether it holds that the code is meant to behave so. Such suspects rank last.
    pub intended: bool,
    pub reason: String,
}

/// Each is the mean of four criteria, from 0 to 2.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rubric {
    pub validity: f64,
    pub testability: f64,
    pub domain_specificity: f64,
}

impl Rubric {
    pub fn mean(self) -> f64 {
        (self.validity + self.testability + self.domain_specificity) / 3.0
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ModelReport {
    pub generator: String,
    pub judge: String,
    /// One for each context, on first replies, and then one for the refined set.
    pub measures: Vec<Measures>,
    /// The 10th percentiles that criteria C2 and C3 ask for, in characters.
    pub least_transformation: Option<f64>,
    pub least_relation: Option<f64>,
    pub debate_measures: DebateMeasures,
    pub debates: Vec<Debate>,
    pub usage: Usage,
    /// Targets whose candidates still wait for a reply. Their verdicts so far are reported, but none of their laws is saved yet.
    pub unfinished: Vec<String>,
    /// Replies that were of no use.
    pub bad_replies: Vec<BadReply>,
}

/// Shares are from 0 to 1. They and the lengths are null for an empty set.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Measures {
    /// `a0`, `a1`, `a2`, `a3` or `refined`.
    pub set: String,
    pub relations: usize,
    pub repositories: usize,
    pub classes: usize,
    pub methods: usize,
    pub structural_validity: Option<f64>,
    /// The shares that meet C1 to C6.
    pub criteria: Option<[f64; 6]>,
    pub exact_duplicate_rate: Option<f64>,
    pub near_duplicate_rate: Option<f64>,
    pub unique_rate: Option<f64>,
    pub transformation_length: Option<Lengths>,
    pub relation_length: Option<Lengths>,
    /// The mean over the candidates that the judge scored.
    pub rubric: Option<Rubric>,
    /// The share whose law compiled and got a true or false answer on some input.
    pub ran: Option<f64>,
    /// The share that execution confirmed, whatever the debate made of them.
    pub admitted: Option<f64>,
    pub admitted_after_repair: Option<f64>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Lengths {
    pub mean: f64,
    pub median: f64,
}

/// On the debates that reached a decision.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct DebateMeasures {
    pub debates: usize,
    pub with_contradictions: Option<f64>,
    pub with_redundancies: Option<f64>,
    pub with_neither: Option<f64>,
    pub decisions: Decisions,
    pub winning_sources: Sources,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Decisions {
    pub keep_best: usize,
    pub merge: usize,
    pub discard_all: usize,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Sources {
    pub a0: usize,
    pub a1: usize,
    pub a2: usize,
    #[serde(default)]
    pub a3: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Decision {
    KeepBest,
    Merge,
    DiscardAll,
}

impl Decision {
    pub fn name(self) -> &'static str {
        match self {
            Self::KeepBest => "KEEP_BEST",
            Self::Merge => "MERGE",
            Self::DiscardAll => "DISCARD_ALL",
        }
    }
}

/// A judge's ruling on one target's candidates. It names them by their labels.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Debate {
    pub target: String,
    pub assessments: Vec<Assessment>,
    pub contradictions: Vec<String>,
    pub redundancies: Vec<String>,
    pub decision: Decision,
    pub rationale: String,
    /// The winning context.
    pub source: Option<Origin>,
    pub kept: Vec<String>,
    /// The refuted laws that it holds to be intended.
    pub intended: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Assessment {
    pub source: Origin,
    pub assessment: String,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Usage {
    /// Sent by this command, with every retry.
    pub requests: usize,
    /// Replies that it had already, from an earlier command or a batch.
    pub cached: usize,
    /// Requests that still lack a reply.
    pub pending: usize,
    /// For the replies that this command received or loaded, as the server counted them.
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct BadReply {
    /// The target, or the class or project that was to be summarised.
    pub about: String,
    /// `summary`, a context, `repair`, `debate` or `triage`.
    pub request: String,
    pub reason: String,
}

impl CandidateEntry {
    /// For one from a model, the id of the saved relation that makes its claim.
    pub fn relation(&self) -> Option<&String> {
        self.proposed.as_ref()?.lineage.relation.as_ref()
    }
}

impl Document {
    /// Only what a model had to do with the candidate or relation `id`: the candidates that are it, those that they
    /// come from, and the debates on them.
    pub fn lineage(&self, id: &str) -> Self {
        let all = || {
            self.candidates
                .iter()
                .flatten()
                .filter_map(|entry| Some((entry, &entry.proposed.as_ref()?.lineage)))
        };
        let mut line: Vec<(&CandidateEntry, &Lineage)> = all()
            .filter(|(entry, lineage)| entry.claim.id == id || lineage.relation.as_deref() == Some(id))
            .collect();
        let mut next = 0;
        while let Some(&(_, lineage)) = line.get(next) {
            let is_new =
                |entry: &CandidateEntry| line.iter().all(|(known, _)| known.claim.id != entry.claim.id);
            let parents: Vec<_> = all()
                .filter(|(entry, _)| lineage.parents.contains(&entry.claim.id) && is_new(entry))
                .collect();
            line.extend(parents);
            next += 1;
        }
        let is_on_them =
            |debate: &&Debate| line.iter().any(|(_, lineage)| lineage.proposed_for == debate.target);
        let model = self.model.as_ref().filter(|_| !line.is_empty()).map(|model| ModelReport {
            generator: model.generator.clone(),
            judge: model.judge.clone(),
            debates: model.debates.iter().filter(is_on_them).cloned().collect(),
            ..ModelReport::default()
        });
        let candidates = Some(line.into_iter().map(|(entry, _)| entry.clone()).collect());
        Self {
            version: self.version,
            command: self.command.clone(),
            seed: self.seed,
            candidates,
            model,
            ..Self::default()
        }
    }
}
