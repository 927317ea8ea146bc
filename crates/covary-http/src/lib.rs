//! How Covary reaches a URL, whether a black box or a model is behind it.

mod no_proxy;
mod proxy;

use ureq::config::ConfigBuilder;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

pub use proxy::{Proxy, ProxyError};

/// The settings that every client starts from.
pub fn agent_config(proxy: Option<&Proxy>) -> ConfigBuilder<AgentScope> {
    #[expect(deprecated, reason = "the provider with post-quantum key exchange takes minutes to build")]
    let provider = rustls::crypto::ring::default_provider().into();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider);
    ureq::Agent::config_builder()
        .http_status_as_error(false)
        // Keys, source and records go only where the user said.
        .max_redirects(0)
        .proxy(proxy.map(|proxy| proxy.server.clone()))
        .user_agent(concat!("covary/", env!("CARGO_PKG_VERSION")))
        .tls_config(tls.build())
}

/// Whether both are URLs with the same scheme, host and port.
pub fn same_origin(first: &str, second: &str) -> bool {
    origin(first).is_some_and(|own| Some(own) == origin(second))
}

fn origin(url: &str) -> Option<(String, String, u16)> {
    let uri: Uri = url.trim().parse().ok()?;
    let scheme = uri.scheme_str()?;
    let usual_port = if scheme == "https" { 443 } else { 80 };
    Some((scheme.to_owned(), uri.host()?.to_ascii_lowercase(), uri.port_u16().unwrap_or(usual_port)))
}
