//! Why a suspect's law was expected, and how a project's suspects are merged and ranked.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::model::Opinion;
use super::{CandidateEntry, CandidateStatus};

/// The kinds of evidence that a law was meant to hold, the strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Grounds {
    InternalError,
    Docs,
    Protocol,
    Inverse,
    Name,
    LeakedError,
    Builtin,
    Purity,
    Spatial,
    Crash,
    Endless,
    Sibling,
    Hint,
    Model,
    Pattern,
}

impl Grounds {
    /// How much a plain failure of such a law tells, from 0 to 1, and the reason in a sentence.
    fn about(self) -> (f64, &'static str) {
        match self {
            Self::InternalError => (1.0, "no input should lead to this error"),
            Self::Docs => (0.95, "its docs state this law"),
            Self::Protocol => (0.9, "the language expects this of a class with these methods"),
            Self::Inverse => (0.9, "names or docs say that one of these undoes the other"),
            Self::Name => (0.9, "its name all but states this law"),
            Self::LeakedError => {
                (0.8, "it has errors of its own for bad input, and callers will not catch this one")
            }
            Self::Builtin => (0.8, "its class is declared a collection, and the built-in one keeps this law"),
            Self::Purity => (0.75, "callers expect a query or an operator to change nothing"),
            Self::Spatial => (0.75, "users expect this of whatever is placed, moved or measured"),
            Self::Crash => {
                (0.75, "nothing raises this error on purpose, and inputs much like this one are accepted")
            }
            Self::Endless => (0.75, "no input as small as this should keep it busy for long"),
            Self::Sibling => (0.7, "their names say that these are two ways to do one thing"),
            Self::Hint => (0.6, "its return hint rules this result out"),
            Self::Model => (0.7, "a language model expected this"),
            Self::Pattern => (0.45, "nothing promises this law, but it holds on nearly every other input"),
        }
    }
}

/// Why a candidate is rejected that would be a suspect if the one with this id were not.
pub fn same_fault_as(id: &str) -> String {
    format!("it shows the same fault as the suspect {id}")
}

/// A candidate before the suspects are ranked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub entry: CandidateEntry,
    /// For a suspect: how plain its failure is, and what it shares with others that show the same fault.
    pub suspicion: Option<(f64, String)>,
    /// Further such marks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<String>,
}

impl Finding {
    pub fn new(entry: CandidateEntry) -> Self {
        Self { entry, suspicion: None, marks: vec![] }
    }

    /// Makes a suspect of it. `plainness` is 1 unless something about the input or the failure speaks against a fault.
    pub fn suspect(&mut self, grounds: Grounds, plainness: f64, mark: String) {
        self.entry.status = CandidateStatus::Suspect;
        self.entry.evidence = Some(grounds);
        self.entry.claim.reason = Some(grounds.about().1.into());
        self.suspicion = Some((plainness, mark));
    }

    pub fn note(&mut self, opinion: Opinion) {
        let verdict = if opinion.intended { "this is intended" } else { "this is a fault" };
        let reason = self.entry.claim.reason.get_or_insert_default();
        reason.push_str(&format!(". In a language model's opinion, {verdict}: {}", opinion.reason));
        self.entry.opinion = Some(opinion);
    }

    fn score(&self) -> f64 {
        let strength = self.entry.evidence.unwrap_or(Grounds::Pattern).about().0;
        self.suspicion.as_ref().map_or(0.0, |(plainness, _)| strength * plainness)
    }
}

/// Puts the suspects first, ranked and one for each fault, and keeps the order of the rest.
pub fn rank_suspects(findings: Vec<Finding>) -> Vec<CandidateEntry> {
    let (mut suspects, rest): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|own| own.suspicion.is_some());
    suspects.sort_by(|a, b| b.score().total_cmp(&a.score()));
    let mut faults: Vec<(f64, CandidateEntry)> = Vec::new();
    let mut repeats = Vec::new();
    let mut marked: BTreeMap<String, usize> = BTreeMap::new();
    for finding in suspects {
        let score = finding.score();
        let Finding { mut entry, suspicion, mut marks } = finding;
        marks.extend(suspicion.map(|(_, mark)| mark));
        let place = marks.iter().find_map(|mark| marked.get(mark)).copied().unwrap_or(faults.len());
        marks.into_iter().for_each(|mark| _ = marked.entry(mark).or_insert(place));
        match faults.get(place) {
            Some((_, first)) => {
                entry.status = CandidateStatus::Rejected;
                entry.evidence = None;
                entry.claim.reason = Some(same_fault_as(&first.claim.id));
                repeats.push(entry);
            }
            None => faults.push((score, entry)),
        }
    }
    // One function, or one law across many, should not fill the top of the list.
    let mut seen: BTreeMap<String, i32> = BTreeMap::new();
    for (score, entry) in &mut faults {
        for (key, fade) in [(&entry.claim.target, 0.85f64), (&entry.claim.name, 0.95)] {
            let earlier = seen.entry(key.clone()).or_default();
            *score *= fade.powi(*earlier);
            *earlier += 1;
        }
    }
    faults.sort_by(|a, b| b.0.total_cmp(&a.0));
    faults.sort_by_key(|(_, entry)| entry.opinion.as_ref().is_some_and(|own| own.intended));
    let ranked =
        faults.into_iter().zip(1..).map(|((_, entry), rank)| CandidateEntry { rank: Some(rank), ..entry });
    ranked.chain(repeats).chain(rest.into_iter().map(|own| own.entry)).collect()
}
