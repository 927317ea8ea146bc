//! Builds each kind of request. Instructions go in the system message, and all that comes from a repository or a
//! model goes in fences in the user's.

use std::sync::LazyLock;

use covary_core::document::Origin;
use covary_core::law::builtin_names;
use covary_core::value::print::fill;
use serde_json::{Value as Json, json};

use crate::client::{JUDGE_KINDS, Request, Role};
use crate::context::{tokens, within};

const RELATIONS_ASKED: usize = 3;
/// In A3, which also asks for inputs.
const PROMISES_ASKED: usize = 5;
const INPUTS_ASKED: usize = 10;
/// What a prompt may take beyond its context. With the default context that is 4,096 tokens, past which Ollama cuts a
/// prompt in silence.
const ROOM_FOR_THE_REST: usize = 2696;
/// For the headings and the fences.
const FRAME: usize = 60;
/// The texts about candidates are cut to each of these lengths in turn, until the prompt fits.
const CUTS: [usize; 6] = [usize::MAX, 400, 200, 100, 50, 20];

/// Servers turn such text into the tokens that end a turn, even inside a message.
static CONTROL_TOKEN: LazyLock<regex_lite::Regex> = LazyLock::new(|| {
    regex_lite::Regex::new(
        r"(<)([|｜]|/?s>|(?:start|end)_of_turn>|/?think>)|(\[)(/?(?:INST|SYSTEM_PROMPT)\])",
    )
    .expect("the pattern is fixed and valid")
});

fn instructions(template: &str, has_scenes: bool) -> String {
    let builtins = builtin_names().collect::<Vec<_>>().join(" ");
    let scenes = if has_scenes { include_str!("../prompts/scenes.md") } else { "" };
    let laws = fill(include_str!("../prompts/laws.md"), &[("{{builtins}}", &builtins)]) + scenes;
    fill(template, &[("{{laws}}", &laws), ("{{data}}", include_str!("../prompts/data.md"))])
        .trim_end()
        .to_owned()
}

/// In a fence that is longer than any inside it.
fn fenced(heading: &str, data: &str) -> String {
    let longest = data.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest + 1).max(3));
    format!("{heading}\n{fence}\n{}\n{fence}", CONTROL_TOKEN.replace_all(data, "${1}${3} ${2}${4}"))
}

/// Strict modes want every field required, and no other allowed.
fn object(fields: &[(&str, Json)]) -> Json {
    let properties: serde_json::Map<_, _> =
        fields.iter().map(|(name, schema)| (name.to_string(), schema.clone())).collect();
    let required: Vec<_> = properties.keys().collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn titled(title: &str, fields: &[(&str, Json)]) -> Json {
    let mut schema = object(fields);
    schema["title"] = json!(title);
    schema
}

fn text() -> Json {
    json!({ "type": "string" })
}

fn choice(options: &[&str]) -> Json {
    json!({ "type": "string", "enum": options })
}

fn list(items: Json, most: usize) -> Json {
    json!({ "type": "array", "items": items, "maxItems": most })
}

/// A relation: its `first` field, its texts, its law, and its `last` fields.
fn relation(first: (&str, Json), texts: &[&str], last: &[(&str, Json)]) -> Json {
    let names = ["name", "input_transformation", "output_relation"].iter().chain(texts).chain(&["law"]);
    let given = list(object(&[("name", text()), ("type", text())]), 8);
    let fields = [first]
        .into_iter()
        .chain(names.map(|name| (*name, text())))
        .chain([("given", given), ("when", text())]);
    object(&fields.chain(last.iter().cloned()).collect::<Vec<_>>())
}

pub struct Plan {
    pub generator: String,
    pub judge: String,
    /// Whether the model must be told how laws speak of scenes.
    pub has_scenes: bool,
    pub contexts: Vec<Origin>,
    pub context_tokens: usize,
    /// Nothing, if it may grow for a model that needs room to reason.
    pub reply_tokens: Option<u32>,
    pub seed: u64,
}

impl Plan {
    /// A request about some code and some entries, each of which is a line. No entry is ever left out.
    fn with_entries(&self, template: &str, shown: &str, heading: &str, entries: &[Json]) -> String {
        let room = (self.context_tokens + ROOM_FOR_THE_REST)
            .saturating_sub(tokens(&instructions(template, self.has_scenes)) + FRAME);
        let mut forms =
            CUTS.into_iter().map(|most| lines(&Vec::from_iter(entries.iter().map(|own| clipped(own, most)))));
        let listed = forms.clone().find(|text| tokens(text) + tokens(shown).min(room / 3) <= room);
        let listed = listed.or(forms.next_back()).unwrap_or_default();
        let shown = within(shown, room.saturating_sub(tokens(&listed)));
        format!("{}\n\n{}", fenced("The method:", shown), fenced(heading, &listed))
    }

    pub(crate) fn triage(&self, about: &str, definition: &str, suspects: &[Json]) -> Request {
        let template = include_str!("../prompts/triage.md");
        let item = object(&[("id", text()), ("reason", text()), ("intended", json!({ "type": "boolean" }))]);
        let schema = titled("opinions", &[("opinions", list(item, suspects.len()))]);
        self.request(
            "triage",
            about,
            template,
            self.with_entries(template, definition, "The suspects:", suspects),
            schema,
        )
    }

    fn request(&self, kind: &str, about: &str, template: &str, user: String, schema: Json) -> Request {
        let is_for_judge = JUDGE_KINDS.contains(&kind);
        Request {
            role: if is_for_judge { Role::Judge } else { Role::Generator },
            kind: kind.into(),
            about: about.into(),
            model: if is_for_judge { &self.judge } else { &self.generator }.clone(),
            system: instructions(template, self.has_scenes),
            user: covary_guard::secrets::hide(&user).into_owned(),
            schema,
            seed: self.seed,
            reply_tokens: self.reply_tokens,
        }
    }

    pub(crate) fn summary(&self, about: &str, is_repository: bool, material: &str) -> Request {
        let template = match is_repository {
            true => include_str!("../prompts/summarise-repository.md"),
            false => include_str!("../prompts/summarise-class.md"),
        };
        let schema = titled("summary", &[("summary", text())]);
        // One summary serves every seed.
        Request { seed: 0, ..self.request("summary", about, template, fenced("Material:", material), schema) }
    }

    pub(crate) fn proposal(&self, about: &str, context: Origin, shown: &str) -> Request {
        let shown = within(shown, self.context_tokens + ROOM_FOR_THE_REST / 4);
        let user = fenced(&format!("Propose relations for this method. Context {}:", context.name()), shown);
        if context == Origin::A3 {
            let relations = list(relation(("id", text()), &[], &[]), PROMISES_ASKED);
            let schema =
                titled("relations", &[("relations", relations), ("inputs", list(text(), INPUTS_ASKED))]);
            return self.request("a3", about, include_str!("../prompts/examine.md"), user, schema);
        }
        let item = relation(("id", text()), &["target_class", "target_method", "source", "rationale"], &[]);
        let schema = titled("relations", &[("relations", list(item, RELATIONS_ASKED))]);
        self.request(
            &context.name().to_lowercase(),
            about,
            include_str!("../prompts/propose.md"),
            user,
            schema,
        )
    }

    /// `failed` has one line for each relation.
    pub(crate) fn repair(&self, about: &str, origin: Origin, shown: &str, failed: &[Json]) -> Request {
        let item = relation(("id", text()), &[], &[("intended", json!({ "type": "boolean" }))]);
        let template = include_str!("../prompts/repair.md");
        let user = self.with_entries(template, shown, "The relations to correct:", failed);
        let schema = titled("repairs", &[("relations", list(item, failed.len()))]);
        let kind = if origin == Origin::Merged { JUDGE_KINDS[1] } else { "repair" };
        self.request(kind, about, template, user, schema)
    }

    pub(crate) fn debate(&self, about: &str, definition: &str, candidates: &[Json]) -> Request {
        let labels: Vec<&str> = candidates.iter().filter_map(|candidate| candidate["id"].as_str()).collect();
        let some_labels = || list(choice(&labels), labels.len());
        let mut sources = Vec::from_iter(self.contexts.iter().map(|own| own.name()));
        let assessments =
            list(object(&[("source", choice(&sources)), ("assessment", text())]), sources.len());
        sources.push("none");
        let marks = || json!({ "type": "array", "items": { "type": "integer", "enum": [0, 1, 2] }, "minItems": 4, "maxItems": 4 });
        let score = object(&[
            ("id", text()),
            ("validity", marks()),
            ("testability", marks()),
            ("specificity", marks()),
        ]);
        // The scores come last, so that a reply which is cut short still has its decision.
        let fields = [
            ("assessments", assessments),
            ("contradictions", list(text(), labels.len())),
            ("redundancies", list(text(), labels.len())),
            ("intended", some_labels()),
            ("rationale", text()),
            ("decision", choice(&["KEEP_BEST", "MERGE", "DISCARD_ALL"])),
            ("source", choice(&sources)),
            ("keep", some_labels()),
            ("merged", list(relation(("from", some_labels()), &["rationale"], &[]), 2)),
            ("scores", list(score, labels.len() + 2)),
        ];
        let template = include_str!("../prompts/debate.md");
        let user = self.with_entries(template, definition, "The candidates:", candidates);
        self.request(JUDGE_KINDS[0], about, template, user, titled("debate", &fields))
    }
}

/// With no text in it of more than `most` characters.
fn clipped(value: &Json, most: usize) -> Json {
    match value {
        Json::String(text) if text.chars().count() > most => {
            json!(text.chars().take(most).chain(['…']).collect::<String>())
        }
        Json::Array(items) => items.iter().map(|own| clipped(own, most)).collect(),
        Json::Object(fields) => fields.iter().map(|(name, own)| (name.clone(), clipped(own, most))).collect(),
        other => other.clone(),
    }
}

fn lines(values: &[Json]) -> String {
    values.iter().map(Json::to_string).collect::<Vec<_>>().join("\n")
}
