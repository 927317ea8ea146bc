//! Requests and results in the OpenAI Batch format, one JSON object on each line.

use serde_json::{Value as Json, json};

use super::complaint::{Cause, Complaint};
use super::dialect::Dialect;
use super::exchange::Exchange;
use super::message::{Reply, STARVED, is_id};

/// What batch services take in one file.
const MAX_REQUESTS: usize = 50_000;

#[derive(Default)]
pub struct Results {
    pub replies: Vec<(String, Reply)>,
    /// Requests that the service did not answer.
    pub failed: Vec<Failed>,
    /// Lines that are no result, by number.
    pub faults: Vec<(usize, String)>,
}

pub struct Failed {
    pub line: usize,
    pub id: String,
    pub why: String,
    /// Nothing, for a reply that was spent on reasoning.
    cause: Option<Cause>,
}

impl Failed {
    /// The form for the next batch, if another may do better than this one.
    pub fn adapt(&self, dialect: Dialect) -> Option<Dialect> {
        match self.cause {
            None => dialect.roomier(),
            Some(cause) => dialect.without(&self.why).filter(|_| cause == Cause::Request),
        }
    }

    pub fn is_starved(&self) -> bool {
        self.cause.is_none()
    }

    /// Whether the same request is sure to fail again.
    pub fn is_lasting(&self) -> bool {
        matches!(self.cause, None | Some(Cause::Request | Cause::TooLong | Cause::Model | Cause::Url))
    }
}

/// The lines of the next batch. `dialect` gives the form for a model.
pub fn write(exchange: &Exchange, dialect: impl Fn(&str) -> Dialect) -> Vec<String> {
    let lines = exchange.next_batch().take(MAX_REQUESTS).map(|request| {
        let body = dialect(&request.model).body(request);
        json!({ "custom_id": request.id(), "method": "POST", "url": "/v1/chat/completions", "body": body })
    });
    lines.map(|line| format!("{line}\n")).collect()
}

/// Whether a file that starts so holds Covary's requests or their results.
fn is_batch(start: &str) -> bool {
    start.split_once("\"custom_id\"").and_then(|(_, rest)| rest.split('"').nth(1)).is_some_and(is_id)
}

pub fn holds_requests(start: &str) -> bool {
    start.lines().next().is_some_and(|first| is_batch(first) && first.contains("\"method\""))
}

/// Whether the request with this id is for the judge.
pub fn is_for_judge(id: &str) -> bool {
    id.split('-').nth(1).is_some_and(|kind| super::JUDGE_KINDS.contains(&kind))
}

pub fn read(text: &str) -> Results {
    let mut results = Results::default();
    // A file that was pretty-printed, or saved as one list, holds the same results.
    let as_stream =
        || serde_json::Deserializer::from_str(text).into_iter::<Json>().collect::<Result<Vec<_>, _>>().ok();
    let is_spread =
        text.trim_start().starts_with('[') || text.trim_start().lines().next().map(str::trim) == Some("{");
    if let Some(values) = is_spread.then(as_stream).flatten() {
        let entries = values
            .iter()
            .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        let mut lines = text.lines().enumerate().filter(|(_, line)| line.contains("\"custom_id\""));
        entries.for_each(|entry| results.add(lines.next().map_or(1, |(at, _)| at + 1), entry));
        return results;
    }
    // Files that were joined may have a byte-order mark on a later line.
    for (at, line) in text
        .lines()
        .map(|line| line.trim_start_matches('\u{feff}').trim())
        .enumerate()
        .filter(|(_, line)| !line.is_empty())
    {
        match serde_json::from_str(line) {
            Ok(entry) => results.add(at + 1, &entry),
            Err(error) => {
                let why = error.to_string().replace(" at line 1 column", " at column");
                results.faults.push((at + 1, format!("this line is not JSON: {why}")))
            }
        }
    }
    results
}

impl Results {
    fn add(&mut self, line: usize, entry: &Json) {
        let mut fault = |why: &str| self.faults.push((line, why.into()));
        let id = match entry["custom_id"].as_str() {
            Some(id) if is_id(id) => id.to_owned(),
            Some(_) => return fault("this `custom_id` is not one that Covary wrote"),
            None if let Some(said) = entry["error"]["message"].as_str().or(entry["message"].as_str()) => {
                return fault(&format!("the service refused the batch: {said}"));
            }
            None => return fault("this result has no `custom_id`"),
        };
        let response = &entry["response"];
        let body = response.get("body").unwrap_or(response);
        let status =
            response["status_code"].as_u64().and_then(|status| u16::try_from(status).ok()).unwrap_or(200);
        let error = match Reply::read(body) {
            Some(reply) if reply.is_starved => {
                return self.failed.push(Failed { line, id, why: STARVED.into(), cause: None });
            }
            Some(reply) if status == 200 => return self.replies.push((id, reply)),
            _ if !entry["error"].is_null() => entry,
            _ if status != 200 || !body["error"].is_null() => body,
            _ if entry["body"]["messages"].is_array() => {
                return fault("this is a request; --batch-in takes the results");
            }
            _ => return fault("this result has no `response.body.choices[0].message`"),
        };
        let Complaint { cause, text } = Complaint::read(status, &error.to_string(), "");
        let why = if status == 200 {
            text.split_once(": ").map_or(&*text, |(_, said)| said).to_owned()
        } else {
            text
        };
        self.failed.push(Failed { line, id, why, cause: Some(cause) });
    }
}
