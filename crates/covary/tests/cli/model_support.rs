use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::{Value as Json, json};

use crate::support::{Project, Ran};

pub const COST: &str = r#"
def cost(n: int) -> int:
    """Three for each piece, and five for the box."""
    if n < 0:
        raise ValueError(n)
    return 3 * n + 5
"#;
/// Laws of `cost` that inference does not write.
pub const STEP: &str = "cost(n + 7) == cost(n) + 21";
pub const DOUBLE: &str = "cost(2 * n) == 2 * cost(n) - 5";
pub const BOTH: &str = "cost(2 * n + 7) == 2 * cost(n) + 16";
pub const FALSE: &str = "cost(n + 7) == cost(n) + 20";

#[derive(Clone, Debug)]
pub struct Asked {
    /// How many came before it.
    pub number: usize,
    pub path: String,
    pub key: Option<String>,
    pub body: Json,
    pub at: Instant,
}

impl Asked {
    pub fn of(body: &Json) -> Self {
        Self { number: 0, path: String::new(), key: None, body: body.clone(), at: Instant::now() }
    }

    pub fn user(&self) -> &str {
        self.body["messages"]
            .as_array()
            .and_then(|messages| messages.last()?["content"].as_str())
            .unwrap_or_default()
    }

    /// `summary`, a context, `repair`, `debate` or `triage`.
    pub fn kind(&self) -> &'static str {
        let signs = [
            ("Context A0:", "A0"),
            ("Context A1:", "A1"),
            ("Context A2:", "A2"),
            ("Context A3:", "A3"),
            ("The suspects:", "triage"),
            ("to correct:", "repair"),
            ("The candidates:", "debate"),
        ];
        signs.iter().find(|(sign, _)| self.user().contains(sign)).map_or("summary", |(_, kind)| kind)
    }
}

pub struct Answer {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

pub fn completion(text: &str, finish: &str) -> Json {
    json!({
        "choices": [{ "message": { "role": "assistant", "content": text }, "finish_reason": finish }],
        "usage": { "prompt_tokens": 100, "completion_tokens": 10 },
    })
}

impl Answer {
    pub fn raw(status: u16, body: impl ToString) -> Self {
        Self { status, headers: vec![], body: body.to_string() }
    }

    pub fn text(text: impl ToString) -> Self {
        Self::raw(200, completion(&text.to_string(), "stop"))
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::raw(status, json!({ "error": { "message": message } }))
    }

    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }
}

/// A server on loopback that answers by a script.
pub struct Model {
    server: Arc<tiny_http::Server>,
    log: Arc<Mutex<Vec<Asked>>>,
    pub url: String,
}

impl Model {
    pub fn start(script: impl Fn(&Asked) -> Answer + Send + Sync + 'static) -> Self {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let model = Self {
            url: format!("http://{}/v1", server.server_addr()),
            server: server.clone(),
            log: Arc::default(),
        };
        let (log, script) = (model.log.clone(), Arc::new(script));
        let serve = move |mut request: tiny_http::Request| {
            let body = serde_json::from_reader(request.as_reader()).unwrap_or_default();
            let key = request
                .headers()
                .iter()
                .find(|header| header.field.equiv("Authorization"))
                .map(|header| header.value.to_string());
            let mut log = log.lock().unwrap();
            let asked = Asked { number: log.len(), path: request.url().into(), key, ..Asked::of(&body) };
            log.push(asked.clone());
            let script = script.clone();
            std::thread::spawn(move || {
                let Answer { status, headers, body } = script(&asked);
                let mut response = tiny_http::Response::from_string(body).with_status_code(status);
                headers.iter().for_each(|(name, value)| {
                    response.add_header(tiny_http::Header::from_bytes(*name, &**value).unwrap())
                });
                // A client that timed out has left.
                let _ = request.respond(response);
            });
        };
        std::thread::spawn(move || server.incoming_requests().for_each(serve));
        model
    }

    /// One that answers each kind of request with the same text.
    pub fn saying(replies: &[(&'static str, Json)]) -> Self {
        let replies = replies.to_vec();
        Self::start(move |asked| Answer::text(reply(&replies, asked)))
    }

    pub fn log(&self) -> Vec<Asked> {
        self.log.lock().unwrap().clone()
    }

    pub fn asked(&self, kind: &str) -> Vec<Asked> {
        self.log().into_iter().filter(|asked| asked.kind() == kind).collect()
    }

    pub fn line(&self, flags: &str) -> String {
        let contexts = if flags.contains("--context ") { "" } else { "--context a0,a1,a2" };
        format!("discover --trials 1000 --model small --model-url {} {contexts} {flags}", self.url)
    }

    pub fn discover(&self, project: &Project, flags: &str) -> Ran {
        project.run(&self.line(&format!("--json {flags}")))
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

pub fn reply(replies: &[(&str, Json)], asked: &Asked) -> String {
    match replies.iter().find(|(kind, _)| *kind == asked.kind()) {
        Some((_, Json::String(text))) => text.clone(),
        Some((_, other)) => other.to_string(),
        None if asked.kind() == "summary" => json!({ "summary": "It prices things." }).to_string(),
        None => json!({ "relations": [] }).to_string(),
    }
}

pub fn cost() -> Project {
    Project::new(&[("m.py", COST)])
}

pub fn relation(law: &str) -> Json {
    json!({
        "id": "MR1", "name": format!("about {law}"), "input_transformation": "buy more", "output_relation": "it costs more",
        "target_class": "m", "target_method": "cost", "source": "A0", "rationale": "pieces are not free",
        "law": law, "given": [], "when": "",
    })
}

pub fn relations(laws: &[&str]) -> Json {
    json!({ "relations": laws.iter().map(|law| relation(law)).collect::<Vec<_>>() })
}

/// `base` with the fields of `changes`.
pub fn with(mut base: Json, changes: Json) -> Json {
    base.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    base
}

pub fn ruling(decision: &str, fields: Json) -> Json {
    with(json!({ "decision": decision, "rationale": "so I rule", "source": "A2" }), fields)
}

impl Ran {
    pub fn proposed(&self) -> Vec<&Json> {
        self.section("candidates").iter().filter(|entry| entry["origin"] != "inferred").collect()
    }

    #[track_caller]
    pub fn labelled(&self, label: &str) -> &Json {
        let all = self.proposed();
        all.iter()
            .find(|entry| entry["lineage"]["label"] == label)
            .unwrap_or_else(|| panic!("no {label} in {all:#?}"))
    }

    /// The label and the status of each candidate from a model.
    pub fn statuses(&self) -> String {
        let text = |entry: &&Json| {
            format!("{} {}", entry["lineage"]["label"].as_str().unwrap(), entry["status"].as_str().unwrap())
        };
        let mut all: Vec<String> = self.proposed().iter().map(text).collect();
        all.sort();
        all.join(", ")
    }
}

impl Project {
    /// Which of these laws its relation file holds.
    pub fn saved<'a>(&self, laws: &[&'a str]) -> Vec<&'a str> {
        let text = self.read("covary-relations/m.toml");
        laws.iter().copied().filter(|law| text.contains(&format!("\"{law}\""))).collect()
    }
}
