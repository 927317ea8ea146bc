//! A service that answers a POST.

use std::io::Cursor;
use std::time::{Duration, SystemTime};

use covary_core::value::{Outcome, Value};
use covary_files::json;
use covary_http::{Proxy, agent_config};
use ureq::SendBody;
use ureq::http::header::{AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, RETRY_AFTER};
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Uri};

use super::answer::{MAX_ANSWER_BYTES, TOO_LARGE, Verdict, raised, trim};
use super::credentials::{basic, excerpt, header_value, note_query};
use super::meter::Meter;
use super::write_request;

const FIRST_BACKOFF: Duration = Duration::from_millis(200);
const MAX_WAIT: Duration = Duration::from_secs(60);
/// Servers close idle connections after as little as two seconds, and a request that crosses the close is lost.
const MAX_IDLE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct Retries {
    pub most: u32,
    /// Whether a request that may have taken effect can be sent again.
    pub idempotent: bool,
}

/// A failure that another try may not meet.
struct Setback {
    cause: String,
    may_have_taken_effect: bool,
}

pub struct Service {
    agent: ureq::Agent,
    uri: Uri,
    /// The URL without credentials and query.
    shown: String,
    proxy: Option<Proxy>,
    headers: HeaderMap,
    timeout: Duration,
    retries: Retries,
}

impl Service {
    pub fn new(
        url: &str,
        written: &[(String, String)],
        timeout: Duration,
        retries: Retries,
        jobs: usize,
    ) -> Result<Self, String> {
        let invalid = "the URL is not a valid http:// or https:// URL";
        let uri: Uri = url.trim().parse().map_err(|_| invalid)?;
        let (Some(scheme @ ("http" | "https")), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
            return Err(invalid.into());
        };
        let (credentials, address) = authority.as_str().rsplit_once('@').unwrap_or(("", authority.as_str()));
        let host = authority.host();
        if host.is_empty() || address != host && authority.port().is_none() {
            return Err(invalid.into());
        }
        let shown = format!("{scheme}://{address}{}", uri.path());
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();

        let mut headers = HeaderMap::new();
        note_query(uri.query().unwrap_or_default());
        for (name, template) in written {
            // A whole header may have been given as the name.
            let start = name.split([':', ' ', '=']).next().unwrap_or_default();
            let key = HeaderName::try_from(name)
                .map_err(|_| format!("the name of the header that starts with `{start}` is not valid"))?;
            let value = header_value(name, template).map_err(|why| format!("the header {name} {why}"))?;
            let value = HeaderValue::try_from(value.trim()).ok().filter(|value| value.to_str().is_ok());
            headers
                .append(key, value.ok_or(format!("the header {name} has a character that is not allowed"))?);
        }
        headers.remove(CONTENT_LENGTH);
        headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static("application/json"));
        if !credentials.is_empty() {
            let basic = HeaderValue::try_from(basic(credentials)).map_err(|_| invalid)?;
            headers.entry(AUTHORIZATION).or_insert(basic);
        }

        let proxy = Proxy::from_env(&uri).map_err(|error| error.to_string())?;
        let config = agent_config(proxy.as_ref())
            .max_idle_connections(jobs)
            .max_idle_connections_per_host(jobs)
            .max_idle_age(MAX_IDLE)
            .timeout_global(Some(timeout));
        let uri = format!("{shown}{query}").parse().map_err(|_| invalid)?;
        Ok(Self { agent: config.build().into(), uri, shown, proxy, headers, timeout, retries })
    }

    /// The first try is reserved.
    pub fn call(&self, args: &[Value], meter: &Meter) -> Outcome {
        let mut body = Vec::new();
        write_request(args, &mut body);
        let mut backoff = Duration::ZERO;
        let mut retries_left = self.retries.most;
        loop {
            if let Err(refusal) = meter.admit(backoff) {
                return refusal;
            }
            let (verdict, setback) = self.try_once(&body, meter);
            let Some(setback) = setback.filter(|_| retries_left > 0) else {
                return meter.record(verdict);
            };
            if setback.may_have_taken_effect && !self.retries.idempotent {
                meter.note_withheld_retry();
                return meter.record(verdict);
            }
            meter.note_retry(&setback.cause);
            if meter.reserve(1) == 0 {
                return Outcome::Skipped;
            }
            backoff = (2 * backoff).clamp(FIRST_BACKOFF, MAX_WAIT);
            retries_left -= 1;
        }
    }

    fn try_once(&self, body: &[u8], meter: &Meter) -> (Verdict, Option<Setback>) {
        let mut reader = Cursor::new(body);
        let response = self.post(&mut reader, meter);
        // The body is read only once there is a connection to send it on.
        let was_sent = reader.position() > 0;
        let setback = |cause: &str| Some(Setback { cause: cause.into(), may_have_taken_effect: was_sent });
        match response {
            Ok((status, answer)) => {
                let setback = may_pass(status).then(|| Setback {
                    cause: format!("HTTP {status}"),
                    may_have_taken_effect: status >= 500,
                });
                (self.judge(status, trim(&answer), meter), setback)
            }
            Err(ureq::Error::BodyExceedsLimit(_)) => (Verdict::garbage(TOO_LARGE.into()), None),
            Err(ureq::Error::Timeout(_)) if was_sent => {
                (Verdict::stall(self.timeout, ""), setback("time-out"))
            }
            Err(error) => {
                let why = excerpt(error.to_string().trim_start_matches("io: ").as_bytes());
                let what = if was_sent { "lost the connection to" } else { "cannot reach" };
                let message = format!("{what} {}{}: {why}", self.shown, Proxy::mention(self.proxy.as_ref()));
                (Verdict::Silent(unavailable(message)), setback("failed connection"))
            }
        }
    }

    fn post(&self, body: &mut Cursor<&[u8]>, meter: &Meter) -> Result<(u16, Vec<u8>), ureq::Error> {
        let request = self.agent.post(&self.uri).header(CONTENT_LENGTH, body.get_ref().len());
        let mut response = self
            .headers
            .iter()
            .fold(request, |request, (name, value)| request.header(name, value))
            .send(SendBody::from_reader(body))?;
        let status = response.status().as_u16();
        if let Some(wait) = retry_after(response.headers()).filter(|_| may_pass(status)) {
            meter.pause(wait.min(MAX_WAIT));
        }
        let answer = response.body_mut().with_config().limit(MAX_ANSWER_BYTES as u64 + 1).read_to_vec();
        // An error's status stands even if its body is lost.
        Ok((status, if response.status().is_success() { answer? } else { answer.unwrap_or_default() }))
    }

    fn judge(&self, status: u16, body: &[u8], meter: &Meter) -> Verdict {
        let said = || excerpt(body);
        let refusal = || {
            let note = if status / 100 == 3 { ", and redirects are not followed" } else { "" };
            let colon = if body.is_empty() { "" } else { ": " };
            format!("{} answered with HTTP {status}{note}{colon}{}", self.shown, said())
        };
        match status {
            200..300 if body.is_empty() => Verdict::Broken(unavailable(format!(
                "{} gave no answer: HTTP {status} with an empty body",
                self.shown
            ))),
            200..300 => match json::parse(body) {
                Ok(value) => Verdict::Answered(Outcome::Returned(value)),
                Err(invalid) => {
                    Verdict::garbage(format!("the answer is not JSON ({}): `{}`", invalid.why, said()))
                }
            },
            // These are about the account, whatever the record.
            401 | 402 | 407 => Verdict::Hopeless(refusal()),
            300..=399 | 403..=405 if !meter.has_answered() => Verdict::Hopeless(refusal()),
            ..=399 | 403..=405 | 408 | 429 | 502..=504 => Verdict::Silent(unavailable(refusal())),
            _ => Verdict::Answered(raised(
                &[&format!("HTTP{status}"), &format!("HTTP{}xx", status / 100)],
                said(),
            )),
        }
    }
}

fn unavailable(why: String) -> Outcome {
    Outcome::Unavailable(why.into())
}

/// Whether another try may get a different status.
fn may_pass(status: u16) -> bool {
    matches!(status, 408 | 429 | 500..600)
}

/// `Retry-After` is in seconds, or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok(),
    }
}
