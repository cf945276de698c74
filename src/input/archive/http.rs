//! The head of an HTTP response, as a browser reads it.

use super::{headers, media};
use crate::capture::directives;

#[derive(Default)]
pub(super) struct Head<'a> {
    /// `None` if the response has no head, or a garbled one.
    pub status: Option<u16>,
    /// Empty if the server gives no valid type.
    pub content_type: &'a [u8],
    pub location: &'a [u8],
    pub refresh: &'a [u8],
    /// The canonical address in a `Link` header.
    pub canonical: &'a [u8],
    pub forbids_sniffing: bool,
    /// Whether an `X-Robots-Tag` says nofollow.
    pub forbids_following: bool,
    /// Whether its `Content-Length` promises a body.
    pub promises_body: bool,
    /// The content codings and then the transfer codings, which is the order in which they were applied.
    pub codings: Vec<&'a [u8]>,
}

impl<'a> Head<'a> {
    /// The final head, and the body. `None` if the block does not start with a head.
    pub fn split(block: &'a [u8]) -> Option<(Head<'a>, &'a [u8])> {
        let mut rest = block.trim_ascii_start();
        rest.get(..4).filter(|protocol| protocol.eq_ignore_ascii_case(b"HTTP"))?;
        loop {
            let (head, body) = rest.split_at(headers::block_length(rest).unwrap_or(rest.len()));
            match status(head) {
                Some(100..200) if status(body).is_some() => rest = body.trim_ascii_start(),
                Some(status) => return Some((Head::read(status, head), body)),
                None => return Some((Head::default(), &[])),
            }
        }
    }

    fn read(status: u16, lines: &'a [u8]) -> Head<'a> {
        let (mut head, mut transfer) = (Head { status: Some(status), ..Head::default() }, Vec::new());
        for (name, value) in headers::fields(lines) {
            let is = |wanted: &str| name.eq_ignore_ascii_case(wanted.as_bytes());
            if is("Content-Type") {
                list(value).for_each(|later| head.content_type = media::prevailing(head.content_type, later));
            } else if is("Content-Encoding") {
                head.codings.extend(list(value));
            } else if is("Transfer-Encoding") {
                transfer.extend(list(value));
            } else if is("Location") && head.location.is_empty() {
                head.location = value;
            } else if is("Refresh") && head.refresh.is_empty() {
                head.refresh = value;
            } else if is("Link") && head.canonical.is_empty() {
                head.canonical = canonical_in(value);
            } else if is("X-Robots-Tag") {
                head.forbids_following |= directives::forbids_following(value);
            } else if is("Content-Length") {
                head.promises_body = headers::number(value).is_some_and(|length: u64| length > 0);
            } else if is("X-Content-Type-Options") {
                head.forbids_sniffing |= list(value).any(|option| option.eq_ignore_ascii_case(b"nosniff"));
            }
        }
        head.codings.extend(transfer);
        head.codings.retain(|coding| !coding.eq_ignore_ascii_case(b"identity"));
        head
    }
}

/// The address in `<address>; rel="canonical"`, among the other links of a header. Empty if there is none.
pub(super) fn canonical_in(header: &[u8]) -> &[u8] {
    let is_canonical = |parameter: &[u8]| {
        let mut words = parameter.split(|byte| b"=\"', \t".contains(byte)).filter(|word| !word.is_empty());
        words.next().is_some_and(|name| name.eq_ignore_ascii_case(b"rel"))
            && words.any(|word| word.eq_ignore_ascii_case(b"canonical"))
    };
    let mut links = header
        .split(|&byte| byte == b'<')
        .skip(1)
        .filter_map(|link| link.split_at_checked(memchr::memchr(b'>', link)?));
    links
        .find(|(_, parameters)| parameters.split(|&byte| byte == b';').any(is_canonical))
        .map_or(&[], |(address, _)| address)
}

/// As [`coding::decode`], with the codings that `head` declares.
#[cfg(feature = "crawler")]
pub(crate) fn decode_body<'a>(
    head: &[u8],
    body: &'a [u8],
    breaks_off: &mut bool,
) -> Option<std::borrow::Cow<'a, [u8]>> {
    super::coding::decode(&Head::split(head)?.0.codings, body, breaks_off)
}

/// The members of a field that commas outside quotes separate.
fn list(value: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut is_quoted = false;
    let members = value.split(move |&byte| {
        is_quoted ^= byte == b'"';
        byte == b',' && !is_quoted
    });
    members.map(<[u8]>::trim_ascii).filter(|member| !member.is_empty())
}

fn status(head: &[u8]) -> Option<u16> {
    let mut words = head.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    words.next()?.get(..4).filter(|protocol| protocol.eq_ignore_ascii_case(b"HTTP"))?;
    headers::number(words.next()?.get(..3)?)
}

impl Head<'_> {
    pub(super) fn declared(&self) -> media::Declared<'_> {
        let is_coded = self.codings.iter().any(|coding| !coding.eq_ignore_ascii_case(b"chunked"));
        media::Declared { content_type: self.content_type, is_coded, forbids_sniffing: self.forbids_sniffing }
    }
}
