//! Keeps another site's page from acting with a visitor's cookies.

use permdock_core::Problem;

use super::exchange::Exchange;
use super::problems::forbidden;

/// Browsers say where a request comes from, and a page cannot change that. A request with neither
/// header is not from a browser, so it carries no ambient credentials.
pub(super) fn is_same_origin(exchange: &impl Exchange) -> bool {
    match (exchange.header("sec-fetch-site"), exchange.header("origin")) {
        (Some(site), _) => site == b"same-origin" || site == b"none",
        (None, Some(origin)) => {
            let host = exchange.header("host").or(exchange.authority().map(str::as_bytes));
            let origin = origin.strip_prefix(b"https://").or(origin.strip_prefix(b"http://"));
            origin.zip(host).is_some_and(|(origin, host)| origin.eq_ignore_ascii_case(host))
        }
        (None, None) => true,
    }
}

pub(super) fn refuse_cross_site(
    exchange: &impl Exchange,
    trusted_origins: &[String],
    doing: &str,
) -> Result<(), Box<Problem>> {
    let origin = exchange.header("origin");
    if is_same_origin(exchange)
        || trusted_origins.iter().any(|trusted| Some(trusted.as_bytes()) == origin)
    {
        return Ok(());
    }
    Err(forbidden(&format!("A page on another site cannot {doing}; use this site's own page.")))
}
