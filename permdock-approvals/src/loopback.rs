//! Tells whether a URL's host is this machine.

use std::net::IpAddr;

/// Whether `host` is `localhost` or a loopback address. An IPv6 address may be in its brackets.
///
/// No name is resolved, so any other name counts as remote, wherever it points.
pub fn is_loopback(host: &str) -> bool {
    let host = host.trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}
