//! Keeps other sites away from the explorer, and crawled text from acting in its page.

use axum::http::{HeaderMap, HeaderValue, header};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// Whether a request names this server, and comes from its own page or from none.
///
/// A page elsewhere can point a name of its own at 127.0.0.1, but it cannot hide that name from `Host`.
pub(super) fn admits(headers: &HeaderMap, port: u16, is_page: bool) -> bool {
    let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or("?"));
    let names_this = |host: &&str| {
        let (name, given) = host.split_once(':').unwrap_or((host, "80"));
        (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && given.parse() == Ok(port)
    };
    let Some(host) = text("host").filter(names_this) else { return false };
    // A link from elsewhere may open the page, which holds no data.
    let is_opened = is_page && text("sec-fetch-mode") == Some("navigate");
    text("origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
        && (is_opened || matches!(text("sec-fetch-site"), None | Some("same-origin" | "none")))
}

pub(super) fn protect(headers: &mut HeaderMap) {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-cache"),
        (header::HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    ] {
        headers.insert(name, HeaderValue::from_static(value));
    }
}
