//! Chooses the proxy for a URL from the environment, as curl does.

use std::fmt;

use ureq::http::Uri;

use crate::no_proxy;

#[derive(Clone, Debug)]
pub struct Proxy {
    pub(crate) server: ureq::Proxy,
    variable: &'static str,
}

/// A proxy that applies and cannot be used. It names the variable and not the value, which may hold a password.
#[derive(Debug, PartialEq, Eq)]
pub enum ProxyError {
    Invalid(&'static str),
    Unsupported(&'static str),
}

impl Proxy {
    /// `None` if the connection is to be direct.
    pub fn from_env(url: &Uri) -> Result<Option<Self>, ProxyError> {
        Self::choose(url, |name| Some(std::env::var_os(name)?.to_string_lossy().into_owned()))
    }

    /// The same, with `variable` for the environment.
    pub fn choose(url: &Uri, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Self>, ProxyError> {
        let first_set = |names: &[&'static str]| {
            names.iter().find_map(|&name| Some((name, variable(name).filter(|value| !value.is_empty())?)))
        };
        let host = url.host().unwrap_or_default();
        if first_set(&["no_proxy", "NO_PROXY"]).is_some_and(|(_, list)| no_proxy::covers(&list, host)) {
            return Ok(None);
        }
        let names: &[_] = match url.scheme_str() {
            Some("https") => &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
            // `HTTP_PROXY` is left out, since under CGI a request's `Proxy` header sets it.
            _ => &["http_proxy", "all_proxy", "ALL_PROXY"],
        };
        first_set(names).map(|(name, value)| Self::parse(name, &value)).transpose()
    }

    fn parse(variable: &'static str, value: &str) -> Result<Self, ProxyError> {
        let (scheme, rest) = value.split_once("://").unwrap_or(("http", value));
        let scheme = scheme.to_ascii_lowercase();
        let usual_port = match scheme.as_str() {
            "http" => 1080,
            "https" => 443,
            _ => return Err(ProxyError::Unsupported(variable)),
        };
        let uri: Uri = format!("{scheme}://{rest}").parse().map_err(|_| ProxyError::Invalid(variable))?;
        let authority = uri.authority().filter(|own| !own.host().is_empty());
        let address = match authority {
            Some(own) if own.port().is_some() => own.to_string(),
            Some(own) if own.as_str().ends_with(own.host()) => format!("{own}:{usual_port}"),
            _ => return Err(ProxyError::Invalid(variable)),
        };
        let server = ureq::Proxy::new(&format!("{scheme}://{address}"));
        Ok(Self { server: server.map_err(|_| ProxyError::Invalid(variable))?, variable })
    }

    /// What a message adds to a URL that could not be reached.
    pub fn mention(proxy: Option<&Self>) -> String {
        proxy.map(|proxy| format!(" through {proxy}")).unwrap_or_default()
    }
}

impl fmt::Display for Proxy {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "the proxy {}:{} from {}", self.server.host(), self.server.port(), self.variable)
    }
}

impl fmt::Display for ProxyError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (variable, why) = match self {
            Self::Invalid(variable) => (variable, "it is not a valid URL"),
            Self::Unsupported(variable) => (variable, "only http:// and https:// proxies are supported"),
        };
        write!(out, "cannot honour the proxy in {variable}: {why}; change it, or add the host to no_proxy")
    }
}

impl std::error::Error for ProxyError {}
