//! Relations and summaries as a model writes them.

use serde_json::Value as Json;

use super::fields::{field, is_nothing, members, prose, text};
use super::salvage::{CUT, values};

/// Relations taken from one reply, and variables from one relation.
const MAX_PROPOSALS: usize = 10;
const MAX_GIVEN: usize = 16;
const MAX_SUMMARY: usize = 4000;
const TRANSFORMATION: [&str; 2] = ["inputtransformation", "transformation"];
const RELATION: [&str; 2] = ["outputrelation", "expectedrelation"];

/// A law that may or may not compile.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Draft {
    pub law: String,
    pub given: Vec<(String, String)>,
    pub when: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Written {
    pub id: String,
    pub name: String,
    pub input_transformation: String,
    pub output_relation: String,
    pub target_class: String,
    pub target_method: String,
    pub source: String,
    pub rationale: String,
    pub draft: Draft,
    /// In a repair: the law was right, and the code is wrong.
    pub intended: bool,
    /// In a merge: the labels of what it merges.
    pub from: Vec<String>,
}

impl Written {
    pub(super) fn read(object: &Json) -> Option<Self> {
        let get = |names: &[&str]| prose(field(object, names));
        let code =
            |value: &Json| text(value).trim_matches('`').trim().trim_start_matches("assert ").to_owned();
        let given = match field(object, &["given"]) {
            Json::Object(types) => {
                types.iter().map(|(name, ty)| (name.trim().to_owned(), code(ty))).collect()
            }
            list => members(list)
                .iter()
                .filter_map(|entry| match entry.as_str() {
                    Some(both) => {
                        both.split_once(':').map(|(name, ty)| (name.trim().to_owned(), ty.trim().to_owned()))
                    }
                    None => Some((text(field(entry, &["name"])), code(field(entry, &["type"])))),
                })
                .collect::<Vec<_>>(),
        };
        let when = Some(code(field(object, &["when"])))
            .filter(|when| !is_nothing(when) && !when.eq_ignore_ascii_case("true"));
        // What was cut off may have been the law's conditions.
        let is_whole =
            object[CUT].is_null() || ["given", "when"].iter().all(|name| !field(object, &[name]).is_null());
        let written = Self {
            id: get(&["id"]),
            name: get(&["name"]),
            input_transformation: get(&TRANSFORMATION),
            output_relation: get(&RELATION),
            target_class: get(&["targetclass"]),
            target_method: get(&["targetmethod"]),
            source: get(&["source"]),
            rationale: get(&["rationale"]),
            draft: Draft {
                law: if is_whole { code(field(object, &["law"])) } else { String::new() },
                given: given.into_iter().take(MAX_GIVEN).collect(),
                when,
            },
            intended: field(object, &["intended"]) == true,
            from: members(field(object, &["from"])).iter().take(3 * MAX_PROPOSALS).map(prose).collect(),
        };
        let says_something = [&written.input_transformation, &written.output_relation, &written.draft.law]
            .iter()
            .any(|part| !part.is_empty());
        (says_something || written.intended).then_some(written)
    }
}

/// `None` if the reply holds neither a relation nor an empty list of them.
pub fn proposals(reply: &str) -> Option<Vec<Written>> {
    fn gather(value: &Json, found: &mut Vec<Written>) {
        match (Written::read(value), value) {
            (Some(written), _) => found.push(written),
            (None, Json::Array(items)) => items.iter().for_each(|item| gather(item, found)),
            (None, Json::Object(fields)) => fields.values().for_each(|item| gather(item, found)),
            _ => {}
        }
    }
    let values = values(reply);
    let mut found = Vec::new();
    values.iter().for_each(|value| gather(value, &mut found));
    found.truncate(MAX_PROPOSALS);
    let declines = |value: &Json| {
        [value, field(value, &["relations"])].iter().any(|list| list.as_array().is_some_and(Vec::is_empty))
    };
    (!found.is_empty() || values.iter().any(declines)).then_some(found)
}

/// The calls that it proposes.
pub fn inputs(reply: &str) -> Vec<String> {
    let values = values(reply);
    let calls = values.iter().flat_map(|own| members(field(own, &["inputs"]))).filter_map(Json::as_str);
    calls.take(2 * MAX_PROPOSALS).map(|call| call.trim_matches(['`', ' ']).to_owned()).collect()
}

/// Prose is summary enough, and so is one that was cut off.
pub fn summary(reply: &str) -> Option<String> {
    let stated = values(reply)
        .iter()
        .map(|value| text(field(value, &["summary"])))
        .find(|summary| !summary.is_empty());
    let plain = || {
        let answer = reply.rsplit("</think>").next().filter(|answer| !answer.contains("<think>"))?.trim();
        let cut_off =
            answer.split_once("\"summary\"").map(|(_, rest)| rest.trim_start_matches([':', ' ', '"', '}']));
        cut_off
            .or(Some(answer).filter(|answer| !answer.starts_with(['{', '['])))
            .map(|text| text.replace("\\n", "\n"))
    };
    stated
        .or_else(plain)
        .filter(|summary| !summary.is_empty())
        .map(|summary| summary.chars().take(MAX_SUMMARY).collect())
}
