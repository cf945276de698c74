//! The canonical form of ordinary URLs, without a full parse.
//!
//! Each function gives exactly what `canonical` would, or `None` to leave the URL to it: ports, user
//! info, IP addresses, IDNs, backslashes, and dot segments other than leading ones.

use super::canonical::{Canonical, is_label_byte, push_escape, push_escaped};

/// Bytes that stand for themselves in a path, a query and a fragment alike.
static PLAIN: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte] = (byte as u8).is_ascii_alphanumeric()
            || matches!(byte as u8, b'-' | b'_' | b'~' | b'!' | b'$' | b'&' | b'('..=b',')
            || matches!(byte as u8, b'/' | b':' | b';' | b'=' | b'@');
        byte += 1;
    }
    table
};

static IN_HOST: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte] = is_label_byte(byte as u8) || byte as u8 == b'.';
        byte += 1;
    }
    table
};

pub(super) fn absolute(address: &str, out: &mut Canonical) -> Option<()> {
    from_host(after_scheme(address).unwrap_or(address), out)
}

pub(super) fn relative(href: &str, base: Option<&Canonical>, out: &mut Canonical) -> Option<()> {
    if let Some(rest) = after_scheme(href) {
        return from_host(rest, out);
    }
    let base = base?;
    if let Some(rest) = href.strip_prefix("//") {
        return from_host(rest, out);
    }
    if !keeps_host(href) {
        return None;
    }
    let (kept, rest, part) = match href.as_bytes().first() {
        None | Some(b'#') => (base.query_end, href, Part::Query),
        Some(b'?') => (base.path_end, href, Part::Path),
        Some(b'/') => (base.path_start, href, Part::Path),
        Some(_) => {
            let (slash, rest) = climb(base, href)?;
            (slash + 1, rest, Part::Path)
        }
    };
    out.text.clear();
    out.text.push_str(&base.text[..kept]);
    (out.is_ip, out.host_end) = (base.is_ip, base.host_end);
    (out.path_start, out.path_end) = (base.path_start, base.path_end);
    push_tail(rest, part, out)
}

/// Whether a link is certain to be valid, and on the host of its base.
pub(super) fn keeps_host(href: &str) -> bool {
    // A browser skips tabs and line ends, and reads a backslash as a slash.
    let is_unclear = |byte: u8| byte <= b' ' || byte == b'\\';
    match href.as_bytes() {
        [b'/', second, ..] => *second != b'/' && !is_unclear(*second),
        bytes => {
            let ends_step = |&&byte: &&u8| matches!(byte, b'/' | b'?' | b'#' | b':') || is_unclear(byte);
            matches!(bytes.iter().find(ends_step), None | Some(b'/' | b'?' | b'#'))
        }
    }
}

pub(super) fn has_other_scheme(href: &str) -> bool {
    ["javascript:", "mailto:", "tel:", "data:"].iter().any(|scheme| href.starts_with(scheme))
}

pub(super) fn after_scheme(address: &str) -> Option<&str> {
    address.strip_prefix("https://").or_else(|| address.strip_prefix("http://"))
}

/// Splits off a host name that is already canonical and has no port.
pub(super) fn split_host(text: &str) -> Option<(&str, &str)> {
    let bytes = text.as_bytes();
    // Two dots make an empty label, and two hyphens may be punycode, which has to be validated.
    let (mut end, mut last_label, mut previous, mut doubled) = (0, 0, b'.', false);
    for &byte in bytes.iter().take_while(|&&byte| IN_HOST[usize::from(byte)]) {
        end += 1;
        doubled |= (byte == previous) & (byte <= b'.');
        last_label = if byte == b'.' { end } else { last_label };
        previous = byte;
    }
    // A last label that starts with a digit may make the host an IP address.
    let is_name = last_label < end && !bytes[last_label].is_ascii_digit() && !doubled;
    (is_name && matches!(bytes.get(end), None | Some(b'/' | b'?' | b'#'))).then(|| text.split_at(end))
}

fn from_host(text: &str, out: &mut Canonical) -> Option<()> {
    let (host, rest) = split_host(text)?;
    out.text.clear();
    out.text.push_str(host);
    (out.is_ip, out.host_end, out.path_start) = (false, host.len(), host.len());
    if !rest.starts_with('/') {
        out.text.push('/');
    }
    push_tail(rest, Part::Path, out)
}

/// Applies leading `./` and `../` steps, and returns the slash of the base that the rest follows.
fn climb<'a>(base: &Canonical, mut href: &'a str) -> Option<(usize, &'a str)> {
    let mut slash = base.last_slash();
    loop {
        if let Some(rest) = href.strip_prefix("./") {
            href = rest;
        } else if let Some(rest) = href.strip_prefix("../") {
            // The `url` crate takes a step such as `c:` for a drive, and does not climb past it.
            if base.text[..slash].ends_with([':', '|']) {
                return None;
            }
            href = rest;
            slash = base.text[..slash].rfind('/').unwrap_or(slash);
        } else {
            return Some((slash, href));
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Path,
    Query,
    Fragment,
}

/// Appends the rest of a URL to `out`, whose text so far ends within `part`.
fn push_tail(tail: &str, mut part: Part, out: &mut Canonical) -> Option<()> {
    let bytes = tail.as_bytes();
    let mut at = 0;
    loop {
        let plain = bytes[at..].iter().take_while(|&&byte| PLAIN[usize::from(byte)]).count();
        if plain > 0 {
            out.text.push_str(&tail[at..at + plain]);
        }
        at += plain + 1;
        let Some(&byte) = bytes.get(at - 1) else { break };
        let after = &bytes[at..];
        let starts_step = part == Part::Path && out.text.ends_with('/');
        match byte {
            b'.' if starts_step && !after.first().is_some_and(u8::is_ascii_alphanumeric) => return None,
            b'%' if starts_step && matches!(after, [b'2', b'e' | b'E', ..]) => return None,
            b'%' => at += push_escape(after, &mut out.text),
            b'?' if part == Part::Path => {
                out.path_end = out.text.len();
                out.text.push('?');
                part = Part::Query;
            }
            b'#' if part != Part::Fragment => {
                end_query(part, out);
                out.text.push('#');
                part = Part::Fragment;
            }
            b'.' | b'?' | b'#' => out.text.push(byte.into()),
            b'[' | b']' if part != Part::Path => out.text.push(byte.into()),
            b' ' | 0x80.. => push_escaped(byte, &mut out.text),
            _ => return None,
        }
    }
    if part != Part::Fragment {
        end_query(part, out);
    } else if out.text.len() == out.query_end + 1 {
        out.text.pop();
    }
    Some(())
}

fn end_query(part: Part, out: &mut Canonical) {
    if part == Part::Path {
        out.path_end = out.text.len();
    } else if out.text.len() == out.path_end + 1 {
        out.text.pop();
    }
    out.query_end = out.text.len();
}
