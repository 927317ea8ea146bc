//! API keys. They leave the environment at once, so that no test or target that Covary runs can read or record them.

use std::sync::OnceLock;

use covary_http::same_origin;
use covary_model::{MIN_SECRET, Server};

use crate::options::ModelOptions;

/// The generator's, and the judge's.
const VARIABLES: [&str; 2] = ["COVARY_API_KEY", "COVARY_JUDGE_API_KEY"];

static KEYS: OnceLock<[Option<String>; 2]> = OnceLock::new();

/// # Safety
/// No other thread may be running.
pub unsafe fn take_keys() {
    KEYS.get_or_init(|| VARIABLES.map(|name| Some(std::env::var_os(name)?.to_string_lossy().into_owned())));
    for key in KEYS.get().into_iter().flatten().flatten().filter(|key| key.len() >= MIN_SECRET) {
        covary_guard::secrets::add("key", key);
    }
    // SAFETY: the caller vouches that nothing reads the environment meanwhile.
    VARIABLES.iter().for_each(|name| unsafe { std::env::remove_var(name) });
}

/// The generator's server and the judge's, if the options name any.
pub fn servers(options: &ModelOptions) -> Result<Option<[Server; 2]>, covary_model::Stop> {
    let Some(url) = &options.model_url else { return Ok(None) };
    let [key, judge_key] = KEYS.get().cloned().unwrap_or_default();
    let timeout = std::time::Duration::from_secs(options.model_timeout);
    let judge_url = options.judge_url.as_ref().unwrap_or(url);
    let shares_key = judge_key.is_none() && same_origin(url, judge_url);
    let judge_key = if shares_key { key.clone() } else { judge_key };
    let judge_names = [
        if options.judge_url.is_some() { "--judge-url" } else { "--model-url" },
        if options.judge_model.is_some() { "--judge-model" } else { "--model" },
        VARIABLES[usize::from(!shares_key)],
    ];
    Ok(Some([
        Server::new(url, key, timeout, ["--model-url", "--model", VARIABLES[0]])?,
        Server::new(judge_url, judge_key, timeout, judge_names)?,
    ]))
}
