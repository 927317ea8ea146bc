//! A judge's reply.

use covary_core::document::Origin;
use covary_core::document::model::{Assessment, Decision, Rubric};
use serde_json::Value as Json;

use super::fields::{field, is_nothing, members, prose};
use super::proposal::Written;
use super::salvage::{CUT, values};

const MAX_LISTED: usize = 64;
const MAX_MERGED: usize = 3;
const TOP_SCORE: f64 = 2.0;

#[derive(Clone, Debug)]
pub struct Ruling {
    pub assessments: Vec<Assessment>,
    pub contradictions: Vec<String>,
    pub redundancies: Vec<String>,
    pub decision: Decision,
    pub rationale: String,
    pub source: Option<Origin>,
    /// Labels, which may not be anyone's.
    pub keep: Vec<String>,
    pub intended: Vec<String>,
    pub scores: Vec<(String, Rubric)>,
    pub merged: Vec<Written>,
}

/// `None` unless the reply holds one of the three decisions.
pub fn ruling(reply: &str) -> Option<Ruling> {
    values(reply).iter().flat_map(members).rev().find_map(read)
}

fn read(object: &Json) -> Option<Ruling> {
    let said = prose(field(object, &["decision"])).to_uppercase().replace([' ', '-'], "_");
    let decision = [Decision::KeepBest, Decision::Merge, Decision::DiscardAll]
        .into_iter()
        .find(|one| one.name() == said)?;
    if !object[CUT].is_null() && ["merged", "scores"].iter().all(|name| field(object, &[name]).is_null()) {
        // It was cut off before it had said what to keep.
        return None;
    }
    let list = |names: &[&str]| members(field(object, names)).iter().take(MAX_LISTED);
    let texts = |names: &[&str]| list(names).map(prose).filter(|text| !is_nothing(text)).collect::<Vec<_>>();
    let labels = |name: &str| {
        texts(&[name]).iter().flat_map(|text| text.split([',', ' '])).map(str::to_owned).collect()
    };
    let assessment = |source: Origin| {
        let listed = list(&["assessments"])
            .find(|entry| Origin::context(&prose(field(entry, &["source", "context"]))) == Some(source));
        let keyed = field(field(object, &["assessments"]), &[&source.name().to_lowercase()]);
        let assessment = prose(listed.map_or(keyed, |entry| field(entry, &["assessment"])));
        (!assessment.is_empty()).then_some(Assessment { source, assessment })
    };
    let rubric = |entry: &Json| {
        let rubric = Rubric {
            validity: score(field(entry, &["validity"]))?,
            testability: score(field(entry, &["testability"]))?,
            domain_specificity: score(field(entry, &["specificity", "domainspecificity"]))?,
        };
        Some((prose(field(entry, &["id"])), rubric))
    };
    Some(Ruling {
        assessments: Origin::CONTEXTS.into_iter().filter_map(assessment).collect(),
        contradictions: texts(&["contradictions"]),
        redundancies: texts(&["redundancies"]),
        decision,
        rationale: prose(field(object, &["rationale"])),
        source: Origin::context(&prose(field(object, &["source", "winningsource"]))),
        keep: labels("keep"),
        intended: labels("intended"),
        scores: list(&["scores"]).filter_map(rubric).collect(),
        merged: list(&["merged"]).filter_map(Written::read).take(MAX_MERGED).collect(),
    })
}

/// The mean of four criteria, or one mark for them all. A mark off the scale voids the score.
fn score(marks: &Json) -> Option<f64> {
    let marks =
        members(marks).iter().map(|mark| mark.as_f64().filter(|mark| (0.0..=TOP_SCORE).contains(mark)));
    let marks = marks.collect::<Option<Vec<f64>>>().filter(|marks| matches!(marks.len(), 1 | 4))?;
    Some(marks.iter().sum::<f64>() / marks.len() as f64)
}
