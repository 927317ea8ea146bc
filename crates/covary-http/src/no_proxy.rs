//! Matches a host against `no_proxy` by curl's rules, which know no ports and no patterns.

use std::net::IpAddr;

pub fn covers(list: &str, host: &str) -> bool {
    if list == "*" {
        return true;
    }
    let mut entries = list.split([',', ' ', '\t']).filter(|entry| !entry.is_empty());
    match host.trim_matches(['[', ']']).parse() {
        Ok(address) => entries.any(|entry| is_in_network(address, entry)),
        Err(_) => entries.any(|entry| is_in_domain(host, entry)),
    }
}

fn is_in_domain(host: &str, domain: &str) -> bool {
    let dotted = |name: &str| format!(".{}", name.trim_matches('.').to_ascii_lowercase());
    dotted(host).ends_with(&dotted(domain))
}

/// `network` is an address, with or without the length of a prefix. To curl, `/0` is the same as none.
fn is_in_network(address: IpAddr, network: &str) -> bool {
    let (start, prefix) = network.split_once('/').unwrap_or((network, "0"));
    let (shared_bits, all_bits) = match (address, start.parse()) {
        (IpAddr::V4(own), Ok(IpAddr::V4(start))) => ((own.to_bits() ^ start.to_bits()).leading_zeros(), 32),
        (IpAddr::V6(own), Ok(IpAddr::V6(start))) => ((own.to_bits() ^ start.to_bits()).leading_zeros(), 128),
        _ => return false,
    };
    prefix.parse().is_ok_and(|bits: u32| shared_bits >= if bits == 0 { all_bits } else { bits })
}
