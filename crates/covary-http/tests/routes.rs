//! Which way a request would go. Nothing here connects.

use covary_http::{Proxy, ProxyError, same_origin};

fn route(url: &str, variables: &[(&str, &str)]) -> Result<String, ProxyError> {
    let variable = |name: &str| variables.iter().find(|(own, _)| *own == name).map(|own| own.1.to_owned());
    let proxy = Proxy::choose(&url.parse().unwrap(), variable)?;
    Ok(proxy.map_or("direct".into(), |proxy| proxy.to_string().replace("the proxy ", "")))
}

#[test]
fn the_scheme_chooses_the_variable() {
    let check = |scheme: &str, variables: &[(&str, &str)], expected: &str| {
        assert_eq!(route(&format!("{scheme}://api.test/v1"), variables).unwrap(), expected);
    };
    check("http", &[("HTTP_PROXY", "a:1"), ("https_proxy", "b:2")], "direct");
    check("https", &[("http_proxy", "a:1")], "direct");
    check("http", &[("ALL_PROXY", "a:1"), ("http_proxy", "b:2")], "b:2 from http_proxy");
    check("https", &[("HTTPS_PROXY", "a:1"), ("https_proxy", "b:2")], "b:2 from https_proxy");
    check(
        "https",
        &[("HTTPS_PROXY", "a:1"), ("https_proxy", ""), ("all_proxy", "c")],
        "a:1 from HTTPS_PROXY",
    );
    check("http", &[("ALL_PROXY", "a:1"), ("all_proxy", "http://me:pw@b/")], "b:1080 from all_proxy");
    check("https", &[("ALL_PROXY", "HTTPS://a")], "a:443 from ALL_PROXY");
    check("http", &[("http_proxy", "a:1"), ("NO_PROXY", "*"), ("no_proxy", "x")], "a:1 from http_proxy");
}

#[test]
fn no_proxy_lists_domains_and_networks() {
    for (list, host, is_direct) in [
        ("*", "api.test", true),
        ("other.test, API.test", "api.test:8000", true),
        ("other.test api.test", "eu.api.test", true),
        (".api.test", "api.test.", true),
        ("api.test", "myapi.test", false),
        ("*.test", "api.test", false),
        ("a.test,*", "api.test", false),
        ("api.test:80", "api.test:80", false),
        ("localhost", "127.0.0.1", false),
        ("0.0.1", "127.0.0.1", false),
        ("127.0.0.1", "127.0.0.1", true),
        ("127.0.0.0/30", "127.0.0.3", true),
        ("127.0.0.0/30", "127.0.0.4", false),
        ("127.0.0.1/33", "127.0.0.1", false),
        ("::1", "[::1]:8000", true),
        ("::/64", "[::1]", true),
        ("::/64", "127.0.0.1", false),
    ] {
        let found = route(&format!("http://{host}/"), &[("http_proxy", "p:1"), ("NO_PROXY", list)]).unwrap();
        assert_eq!(found == "direct", is_direct, "{host} in {list}");
    }
}

#[test]
fn a_proxy_that_cannot_be_used_is_an_error_only_where_it_applies() {
    let socks = ("ALL_PROXY", "socks5h://p:1");
    assert_eq!(route("https://api.test", &[socks]), Err(ProxyError::Unsupported("ALL_PROXY")));
    assert_eq!(route("https://api.test", &[socks, ("no_proxy", "test")]).unwrap(), "direct");
    for value in ["http://", "http://p:port", "p:99999", "a b"] {
        assert_eq!(
            route("http://api.test", &[("http_proxy", value)]),
            Err(ProxyError::Invalid("http_proxy"))
        );
    }
}

#[test]
fn an_origin_is_a_scheme_a_host_and_a_port() {
    assert!(same_origin("https://api.test/v1", "https://API.test:443/judge?x=1"));
    for other in
        ["http://api.test", "https://api.test:8443", "https://eu.api.test", "https://api.test@b.test"]
    {
        assert!(!same_origin("https://api.test/v1", other), "{other}");
    }
}
