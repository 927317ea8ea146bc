//! The form in which a server takes a request. It starts with everything, and gives up what is refused.

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::message::Request;

const TEMPERATURE: f64 = 0.3;
/// The limit on a reply, and those for a model that has spent the one before on reasoning.
const REPLY_TOKENS: [u32; 3] = [1024, 16_384, 65_536];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dialect {
    format: Format,
    limit: Limit,
    no_temperature: bool,
    no_seed: bool,
    no_system: bool,
    /// A place among the limits on a reply.
    #[serde(default)]
    room: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Format {
    #[default]
    Schema,
    AnyJson,
    Text,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Limit {
    #[default]
    MaxTokens,
    MaxCompletionTokens,
    None,
}

impl Dialect {
    pub(super) fn body(self, request: &Request) -> Json {
        let message = |role: &str, content: &str| json!({ "role": role, "content": content });
        let messages = match self.no_system {
            true => vec![message("user", &format!("{}\n\n{}", request.system, request.user))],
            false => vec![message("system", &request.system), message("user", &request.user)],
        };
        let mut body = json!({ "model": request.model, "messages": messages });
        if !self.no_temperature {
            body["temperature"] = json!(TEMPERATURE);
        }
        if !self.no_seed {
            // Some servers keep it in 32 bits.
            body["seed"] = json!(request.seed % i32::MAX as u64);
        }
        let limit = request.reply_tokens.or(REPLY_TOKENS.get(self.room).copied());
        match self.limit {
            Limit::MaxTokens => body["max_tokens"] = json!(limit),
            Limit::MaxCompletionTokens => body["max_completion_tokens"] = json!(limit),
            Limit::None => {}
        }
        match self.format {
            Format::Schema => {
                let named =
                    json!({ "name": request.schema["title"], "strict": true, "schema": request.schema });
                body["response_format"] = json!({ "type": "json_schema", "json_schema": named });
            }
            Format::AnyJson => body["response_format"] = json!({ "type": "json_object" }),
            Format::Text => {}
        }
        body
    }

    /// This without what a server's `complaint` names, if it names anything that is still sent.
    pub(super) fn without(self, complaint: &str) -> Option<Self> {
        let complaint = complaint.to_lowercase();
        let names = |signs: &[&str]| signs.iter().any(|sign| complaint.contains(sign));
        // A batch repeats a complaint on every line, and only the first may count.
        let is_met = self.format == Format::AnyJson && names(&["schema"]) && !names(&["json_object"]);
        let plainer = self.with_plainer_format().filter(|_| !is_met);
        Some(match self.limit {
            Limit::MaxTokens if names(&["max_tokens"]) => Self { limit: Limit::MaxCompletionTokens, ..self },
            Limit::MaxCompletionTokens if names(&["max_completion_tokens"]) && !names(&["max_tokens"]) => {
                Self { limit: Limit::None, ..self }
            }
            _ if !self.no_temperature && names(&["temperature"]) => Self { no_temperature: true, ..self },
            _ if !self.no_seed && names(&["seed"]) => Self { no_seed: true, ..self },
            _ if names(&[
                "response_format",
                "schema",
                "json_object",
                "json mode",
                "grammar",
                "structured",
            ]) =>
            {
                plainer?
            }
            _ if !self.no_system && names(&["system", "developer instruction", "roles must alternate"]) => {
                Self { no_system: true, ..self }
            }
            _ => return None,
        })
    }

    pub(super) fn roomier(self) -> Option<Self> {
        Some(Self { room: self.room + 1, ..self }).filter(|own| own.room < REPLY_TOKENS.len())
    }

    /// The next thing to try where a server does not say what it minds.
    pub(super) fn plainer(self) -> Option<Self> {
        let bare = Self { no_temperature: true, no_seed: true, no_system: true, ..self };
        self.with_plainer_format().or(Some(bare).filter(|bare| *bare != self))
    }

    fn with_plainer_format(self) -> Option<Self> {
        match self.format {
            Format::Schema => Some(Self { format: Format::AnyJson, ..self }),
            Format::AnyJson => Some(Self { format: Format::Text, ..self }),
            Format::Text => None,
        }
    }
}
