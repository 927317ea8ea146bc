//! A request to a model, and its reply.

use covary_core::names::stable_hash;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::dialect::Dialect;

const ID_PREFIX: &str = "covary-";
pub const STARVED: &str = "the model spent all of its reply on reasoning; --reply-tokens allows more";
const HASH_DIGITS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Generator,
    Judge,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub role: Role,
    /// A lower-case word for what it asks, and what that is about. Neither is sent.
    pub kind: String,
    pub about: String,
    pub model: String,
    pub system: String,
    pub user: String,
    /// The JSON Schema of the reply. Its `title` names it.
    pub schema: Json,
    pub seed: u64,
    /// The user's limit, if there is one.
    pub reply_tokens: Option<u32>,
}

impl Request {
    /// The same for the same question to the same model, however a server needs it put.
    pub fn id(&self) -> String {
        let hash = stable_hash(&[&Dialect::default().body(self).to_string()]).to_hex();
        format!("{ID_PREFIX}{}-{}", self.kind, &hash[..HASH_DIGITS])
    }
}

/// Whether `text` has the form of [`Request::id`], and so is also safe as a file's name.
pub fn is_id(text: &str) -> bool {
    text.strip_prefix(ID_PREFIX).and_then(|rest| rest.split_once('-')).is_some_and(|(kind, hash)| {
        (1..=16).contains(&kind.len())
            && hash.len() == HASH_DIGITS
            && kind.bytes().chain(hash.bytes()).all(|byte| byte.is_ascii_alphanumeric())
    })
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    /// Whether the limit on its tokens cut it short.
    pub truncated: bool,
    /// Whether that was because the model spent them on reasoning. Such a reply is never kept.
    #[serde(skip)]
    pub is_starved: bool,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}

impl Reply {
    /// `None` if `body` is no chat completion.
    pub(super) fn read(body: &Json) -> Option<Self> {
        let choice = &body["choices"][0];
        let message = choice.get("message").filter(|message| message.is_object())?;
        let text = match &message["content"] {
            Json::String(text) => text.clone(),
            Json::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            whole @ Json::Object(_) => whole.to_string(),
            _ => message["refusal"].as_str().unwrap_or_default().to_owned(),
        };
        let tokens = |name: &str| body["usage"][name].as_u64().unwrap_or(0).min(u32::MAX.into());
        let truncated = choice["finish_reason"] == "length";
        let has_reasoned = text.trim().is_empty()
            || text.contains("<think>")
            || ["reasoning", "reasoning_content"]
                .iter()
                .any(|name| message[name].as_str().is_some_and(|own| !own.is_empty()))
            || body["usage"]["completion_tokens_details"]["reasoning_tokens"].as_u64() > Some(0);
        Some(Self {
            text,
            truncated,
            is_starved: truncated && has_reasoned,
            prompt_tokens: tokens("prompt_tokens"),
            completion_tokens: tokens("completion_tokens"),
        })
    }
}
