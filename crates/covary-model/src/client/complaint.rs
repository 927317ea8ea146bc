//! Makes out what a server's error means. Each words it in its own way.

use serde_json::Value as Json;

const MAX_SHOWN: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Url,
    Key,
    Model,
    Quota,
    /// The prompt and the reply do not fit the model's window.
    TooLong,
    /// Something else about the request.
    Request,
    /// The same request may work later.
    Passing,
}

#[derive(Debug)]
pub struct Complaint {
    pub cause: Cause,
    /// The server's words.
    pub text: String,
}

impl Complaint {
    pub fn read(status: u16, body: &str, model: &str) -> Self {
        let json: Json = serde_json::from_str(body).unwrap_or_default();
        // Some wrap the error in a list, and some report one under the status 200.
        let json = json.get(0).unwrap_or(&json);
        let error = json.get("error").filter(|error| !error.is_null()).unwrap_or(json);
        let inner =
            error["code"].as_u64().and_then(|code| u16::try_from(code).ok()).filter(|code| *code >= 400);
        let status = inner.filter(|_| status == 200).unwrap_or(status);
        let said = match (error.as_str().or(error["message"].as_str()), error.get("detail")) {
            (Some(message), _) => message.to_owned(),
            (None, Some(detail)) => detail.as_str().map_or_else(|| detail.to_string(), str::to_owned),
            (None, None) if body.trim_start().starts_with('<') => "a web page".into(),
            (None, None) => body.to_owned(),
        };
        let all = format!("{said} {} {} {}", error["code"], error["type"], error["param"]).to_lowercase();
        let has = |signs: &[&str]| signs.iter().any(|sign| all.contains(sign));
        let is_about_model =
            has(&["model_not_found", "invalid model", "invalid_model", "unknown model", "valid model"])
                || (has(&["model"]) && has(&["not found", "not exist", "no such"]));
        let cause = match status {
            200 | 400..500 if is_about_model => Cause::Model,
            401 | 403 => Cause::Key,
            200 | 400 if has(&["api key", "api_key"]) => Cause::Key,
            404 if all.contains(&format!("'{}'", model.to_lowercase())) || has(&["model"]) => Cause::Model,
            300..400 | 404 | 405 | 407 | 410 => Cause::Url,
            402 => Cause::Quota,
            429 if has(&["insufficient_quota"]) => Cause::Quota,
            408 | 409 | 425 | 429 => Cause::Passing,
            413 => Cause::TooLong,
            _ if has(&["context length", "context_length", "context size", "context window", "too long"]) => {
                Cause::TooLong
            }
            501 if has(&["unsupported method"]) => Cause::Url,
            200 | 500 | 501
                if has(&["response_format", "schema", "grammar", "unsupported param", "system role"]) =>
            {
                Cause::Request
            }
            200 | 500.. => Cause::Passing,
            _ => Cause::Request,
        };
        let param = error["param"].as_str().filter(|param| !said.contains(param));
        let said = param.map_or(said.clone(), |param| format!("{param}: {said}"));
        let said: String =
            said.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_SHOWN).collect();
        Self { cause, text: format!("HTTP {status}{}{said}", if said.is_empty() { "" } else { ": " }) }
    }
}
