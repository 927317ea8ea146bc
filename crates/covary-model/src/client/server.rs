//! One OpenAI-compatible server: sending, waiting, trying again, and saying what is wrong.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use covary_core::names::{count, did_you_mean};
use covary_http::{Proxy, agent_config};
use serde_json::Value as Json;
use ureq::http::{HeaderMap, Uri};

use super::complaint::{Cause, Complaint};
use super::dialect::Dialect;
use super::message::{Reply, Request, STARVED};

const MAX_BODY_BYTES: u64 = 4 << 20;
const CONNECT_TIME: Duration = Duration::from_secs(20);
/// Tries for one request. One that timed out counts double.
const MAX_TRIES: u32 = 4;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// Tries while the server says when to come back, and the longest wait that is sat out.
const MAX_TRIES_IF_ASKED: u32 = 8;
const MAX_WAIT: Duration = Duration::from_secs(300);
const NOTABLE_WAIT: Duration = Duration::from_secs(10);
const MODELS_LISTED: usize = 8;
/// A shorter key is a placeholder, and hiding it would garble ordinary words.
pub const MIN_SECRET: usize = 8;

/// Why no more is sent.
#[derive(Clone, Debug)]
pub struct Stop {
    pub message: String,
    pub help: Option<String>,
    /// Whether the user gave something wrong, as opposed to the server failing.
    pub is_usage: bool,
}

pub(super) enum Failure {
    Stop(Stop),
    /// The server will not take this request.
    Refused(String),
    /// It may take it another time.
    Unanswered(String),
    /// The cap is reached, or another request has met a [`Stop`].
    NotSent,
}

pub struct Server {
    agent: ureq::Agent,
    /// What stands before `/chat/completions`, and after it.
    base: String,
    query: String,
    /// The URL without credentials.
    shown: String,
    proxy: Option<Proxy>,
    /// The flags for its URL and its model, and the variable for its key.
    names: [&'static str; 3],
    key: Option<String>,
    timeout: Duration,
    dialect: Mutex<Dialect>,
    quiet_until: Mutex<Instant>,
    has_answered: AtomicBool,
    /// By cause, the failed tries that were followed by another.
    retried: Mutex<BTreeMap<String, usize>>,
}

impl Server {
    pub fn new(
        url: &str,
        key: Option<String>,
        timeout: Duration,
        names: [&'static str; 3],
    ) -> Result<Self, Stop> {
        let usage = |message: String, help: &str| Stop { message, help: Some(help.into()), is_usage: true };
        let (base, query) = url.trim().split_at(url.trim().find('?').unwrap_or(url.trim().len()));
        let base = base.trim_end_matches('/').trim_end_matches("/chat/completions");
        let uri = url.trim().parse::<Uri>().and(base.parse::<Uri>()).ok();
        let Some((uri, scheme @ ("http" | "https"), host)) = uri
            .as_ref()
            .and_then(|uri| Some((uri, uri.scheme_str()?, uri.host().filter(|host| !host.is_empty())?)))
        else {
            let message = format!("{} is not an http:// or https:// URL", names[0]);
            return Err(usage(message, "a local Ollama is at http://localhost:11434/v1"));
        };
        let key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        if key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            let message = format!("the key in {} has a space or a character outside ASCII", names[2]);
            return Err(usage(message, "set it to the key alone, without `Bearer`"));
        }
        let proxy = Proxy::from_env(uri).map_err(|error| Stop {
            message: error.to_string(),
            help: None,
            is_usage: true,
        })?;
        let config =
            agent_config(proxy.as_ref()).timeout_connect(Some(CONNECT_TIME)).timeout_global(Some(timeout));
        let port = uri.port_u16().map(|port| format!(":{port}")).unwrap_or_default();
        Ok(Self {
            agent: config.build().into(),
            base: base.into(),
            query: query.into(),
            shown: format!("{scheme}://{host}{port}{}", uri.path().trim_end_matches('/')),
            proxy,
            names,
            key,
            timeout,
            dialect: Mutex::default(),
            quiet_until: Mutex::new(Instant::now()),
            has_answered: AtomicBool::new(false),
            retried: Mutex::default(),
        })
    }

    pub(super) fn has_answered(&self) -> bool {
        self.has_answered.load(Ordering::Relaxed)
    }

    pub(super) fn retried(&self) -> BTreeMap<String, usize> {
        lock(&self.retried).clone()
    }

    /// `may_send` is asked before each try, and `notify` is told of long waits.
    pub(super) fn send(
        &self,
        request: &Request,
        may_send: &dyn Fn() -> bool,
        notify: &dyn Fn(&str),
    ) -> Result<Reply, Failure> {
        let usual = *lock(&self.dialect);
        let mut dialect = usual;
        let mut tries = 0;
        let mut first_refusal = None;
        loop {
            while let Some(rest) = { lock(&self.quiet_until).checked_duration_since(Instant::now()) } {
                std::thread::sleep(rest);
            }
            if !may_send() {
                return Err(Failure::NotSent);
            }
            let response = self.post(&dialect.body(request));
            let label = match &response {
                Ok((status, ..)) => format!("HTTP {status}"),
                Err(ureq::Error::Timeout(_)) => "time-out".into(),
                Err(_) => "failed connection".into(),
            };
            let (why, asked) = match response {
                Err(error) => {
                    tries += u32::from(matches!(error, ureq::Error::Timeout(_)));
                    (self.transport_trouble(error)?, None)
                }
                Ok((status, headers, body)) => {
                    let json: Json = serde_json::from_str(&body).unwrap_or_default();
                    if let Some(reply) = Reply::read(&json).filter(|_| status == 200) {
                        if reply.is_starved {
                            let roomier = dialect.roomier().filter(|_| request.reply_tokens.is_none());
                            dialect = roomier.ok_or_else(|| Failure::Refused(STARVED.into()))?;
                            continue;
                        }
                        self.has_answered.store(true, Ordering::Relaxed);
                        if dialect != usual {
                            *lock(&self.dialect) = dialect;
                        }
                        return Ok(reply);
                    }
                    let Complaint { cause, text } = match (status, json.get("error").or(json.get("choices")))
                    {
                        (200..300, None) if !self.has_answered() => {
                            Complaint { cause: Cause::Url, text: "its answer is no chat completion".into() }
                        }
                        (200..300, _) if json["error"].is_null() => {
                            Complaint { cause: Cause::Passing, text: "its answer holds no reply".into() }
                        }
                        _ => Complaint::read(status, &body, &request.model),
                    };
                    match cause {
                        Cause::Passing => (text, retry_after(&headers)),
                        Cause::TooLong => {
                            let advice = "lower --context-tokens, or give the model a larger window";
                            return Err(Failure::Refused(format!(
                                "it is too long for the model ({text}); {advice}"
                            )));
                        }
                        Cause::Request => {
                            let named = dialect.without(&text);
                            // Once a form has worked, a refusal that names nothing is about this request alone.
                            let guess = || dialect.plainer().filter(|_| !self.has_answered());
                            let first = if named.is_some() {
                                &text
                            } else {
                                first_refusal.get_or_insert(text.clone())
                            };
                            dialect = named.or_else(guess).ok_or_else(|| {
                                Failure::Refused(format!("the server refused it ({first})"))
                            })?;
                            continue;
                        }
                        _ => return Err(Failure::Stop(self.stop(cause, &text, &request.model))),
                    }
                }
            };
            tries += 1;
            if let Some(wait) = asked.filter(|wait| *wait > MAX_WAIT) {
                let message = format!("{} asks to wait {} seconds ({why})", self.shown, wait.as_secs());
                return Err(Failure::Stop(Stop { message, help: Some(RESUME.into()), is_usage: false }));
            }
            if tries >= if asked.is_some() { MAX_TRIES_IF_ASKED } else { MAX_TRIES } {
                return Err(Failure::Unanswered(why));
            }
            *lock(&self.retried).entry(label).or_default() += 1;
            match asked {
                Some(wait) => {
                    if wait >= NOTABLE_WAIT {
                        notify(&format!("waiting {} seconds, as {} asks", wait.as_secs(), self.shown));
                    }
                    let mut until = lock(&self.quiet_until);
                    *until = (*until).max(Instant::now() + wait);
                }
                None => std::thread::sleep(FIRST_BACKOFF * (1 << (tries - 1))),
            }
        }
    }

    fn post(&self, body: &Json) -> Result<(u16, HeaderMap, String), ureq::Error> {
        let url = format!("{}/chat/completions{}", self.base, self.query);
        let mut response =
            self.signed(self.agent.post(url)).content_type("application/json").send(body.to_string())?;
        let bytes = response.body_mut().with_config().limit(MAX_BODY_BYTES).read_to_vec()?;
        Ok((response.status().as_u16(), response.headers().clone(), self.hidden(&bytes)))
    }

    fn signed<B>(&self, request: ureq::RequestBuilder<B>) -> ureq::RequestBuilder<B> {
        match &self.key {
            Some(key) => request.header("Authorization", format!("Bearer {key}")),
            None => request,
        }
    }

    /// Servers echo the key, and whatever they say may be shown or saved.
    fn hidden(&self, body: &[u8]) -> String {
        let text = String::from_utf8_lossy(body).into_owned();
        let forms = self
            .key
            .iter()
            .filter(|key| key.len() >= MIN_SECRET)
            .flat_map(|key| [key.clone(), key.replace('/', "\\/")]);
        forms.fold(text, |text, key| text.replace(&key, "[key]"))
    }

    /// What went wrong, if another try may help.
    fn transport_trouble(&self, error: ureq::Error) -> Result<String, Failure> {
        use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        match error {
            ureq::Error::Timeout(
                ureq::Timeout::Global | ureq::Timeout::RecvResponse | ureq::Timeout::RecvBody,
            ) => Ok(format!(
                "no reply within {}; --model-timeout allows more",
                count(self.timeout.as_secs() as usize, "second")
            )),
            ureq::Error::BodyExceedsLimit(_) => Err(Failure::Refused(format!(
                "the reply is larger than the limit of {} MiB",
                MAX_BODY_BYTES >> 20
            ))),
            ureq::Error::Io(error)
                if matches!(
                    error.kind(),
                    BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof
                ) =>
            {
                Ok(format!("the connection was lost: {error}"))
            }
            error if self.has_answered() => Ok(format!("the server cannot be reached: {error}")),
            error => Err(Failure::Stop(Stop {
                message: format!(
                    "cannot reach the URL {}{}: {}",
                    self.shown,
                    Proxy::mention(self.proxy.as_ref()),
                    error.to_string().trim_start_matches("io: ")
                ),
                help: Some(format!("check {}, and that the server is running", self.names[0])),
                is_usage: true,
            })),
        }
    }

    fn stop(&self, cause: Cause, text: &str, model: &str) -> Stop {
        let server = &self.shown;
        let [url_flag, model_flag, variable] = self.names;
        let (message, help) = match cause {
            Cause::Key if self.key.is_some() => {
                (format!("{server} refused the key ({text})"), format!("check {variable}"))
            }
            Cause::Key => (format!("{server} wants a key ({text})"), format!("set {variable}")),
            Cause::Model => {
                let models = self.models();
                let listed = || {
                    let some = models.iter().take(MODELS_LISTED).cloned().collect::<Vec<_>>().join(", ");
                    (!some.is_empty()).then(|| {
                        format!(
                            "it has {some}{}",
                            if models.len() > MODELS_LISTED { " and more" } else { "" }
                        )
                    })
                };
                let hint = did_you_mean(model, models.iter().map(String::as_str)).or_else(listed);
                let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
                (format!("{server} has no model `{model}` ({text})"), format!("check {model_flag}{hint}"))
            }
            Cause::Quota => (format!("the account at {server} is out of credit ({text})"), RESUME.into()),
            _ => (
                format!("the URL {server} is not that of an OpenAI-compatible API ({text})"),
                format!("check {url_flag}{}", if server.ends_with("/v1") { "" } else { "; most end in /v1" }),
            ),
        };
        Stop { message, help: Some(help), is_usage: cause != Cause::Quota }
    }

    /// As far as the server will say.
    fn models(&self) -> Vec<String> {
        let request = self.signed(self.agent.get(format!("{}/models{}", self.base, self.query)));
        let body = request
            .config()
            .timeout_global(Some(CONNECT_TIME))
            .build()
            .call()
            .and_then(|mut response| response.body_mut().read_to_vec());
        let list: Json = serde_json::from_str(&self.hidden(&body.unwrap_or_default())).unwrap_or_default();
        list["data"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|model| Some(model["id"].as_str()?.to_owned()))
            .collect()
    }
}

pub(super) const RESUME: &str = "the replies so far are kept, and the same command goes on from them";

/// What the locks here guard is whole at every moment.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `Retry-After` is in seconds, or a date. Some servers also give it in milliseconds.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let span =
        |name: &str, unit: f64| Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok();
    let until_date = || {
        let date = httpdate::parse_http_date(header("retry-after")?).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    };
    span("retry-after-ms", 1e-3).or(span("retry-after", 1.0)).or_else(until_date)
}
