//! What a page or its headers tell robots and browsers to do: not to follow its links, or to go elsewhere.

use super::{Link, LinkKind};

/// A later refresh is a reload or a session's timeout, and no redirect.
const MOST_SECONDS: f64 = 10.0;
/// The rules for robots that have a value. Any other word before a colon is the name of one robot.
const RULES_WITH_VALUES: [&str; 4] =
    ["max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"];

pub(crate) fn has_token(list: &[u8], token: &str) -> bool {
    let mut tokens = list.split(|byte| byte.is_ascii_whitespace() || *byte == b',');
    list.len() >= token.len() && tokens.any(|listed| listed.eq_ignore_ascii_case(token.as_bytes()))
}

/// Whether a link's `rel` withholds its page's endorsement.
#[inline]
pub(crate) fn is_nofollow(rel: &[u8]) -> bool {
    !rel.is_empty() && ["nofollow", "sponsored", "ugc"].iter().any(|token| has_token(rel, token))
}

/// Whether a robots `<meta>` or an `X-Robots-Tag` tells all robots not to follow the page's links.
pub(crate) fn forbids_following(rules: &[u8]) -> bool {
    for rule in rules.split(|byte| b",;".contains(byte)) {
        let Some(colon) = memchr::memchr(b':', rule) else {
            if has_token(rule, "nofollow") || has_token(rule, "none") {
                return true;
            }
            continue;
        };
        let name = rule[..colon].trim_ascii();
        let is_robot = name.iter().all(|byte| byte.is_ascii_alphabetic() || b"-_".contains(byte));
        if is_robot && !RULES_WITH_VALUES.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes())) {
            return false;
        }
    }
    false
}

/// The link in a refresh such as `0; url='/next'`.
pub(crate) fn refresh(content: &str) -> Option<Link<'_>> {
    let content = content.trim_start();
    let after_delay =
        content.trim_start_matches(|character: char| character.is_ascii_digit() || character == '.');
    let rest = after_delay.trim_start_matches([';', ',', ' ', '\t', '\n', '\r']);
    let named = rest.split_once('=').filter(|(name, _)| name.trim().eq_ignore_ascii_case("url"));
    let url = named.map_or(rest, |(_, url)| url.trim_start());
    let url = match url.chars().next()? {
        quote @ ('"' | '\'') => url[1..].split(quote).next()?,
        _ => url,
    };
    // Browsers ignore the fraction of a second.
    let seconds = content[..content.len() - after_delay.len()].split('.').next()?;
    let stays = seconds.parse().is_ok_and(|seconds: f64| seconds > MOST_SECONDS);
    let is_valid = after_delay.len() < content.len() && rest.len() < after_delay.len();
    is_valid.then_some(Link { stays, ..Link::new(url, LinkKind::Redirect) })
}
