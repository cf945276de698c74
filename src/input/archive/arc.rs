//! The line that starts an ARC record: `URL IP date type length`, with five more fields before the length in version 2.

use std::net::IpAddr;

use super::headers;

/// A longer line is taken for a record's start only if the record before it leads there.
pub(super) const USUAL_LINE: usize = 4 << 10;
const SCHEMES: [&[u8]; 6] = [b"http://", b"https://", b"ftp://", b"dns:", b"whois:", b"filedesc:"];

pub(super) struct Header<'a> {
    pub url: &'a [u8],
    pub ip: &'a [u8],
    pub date: &'a [u8],
    pub content_type: &'a [u8],
    pub length: u64,
}

impl Header<'_> {
    /// URLs and types may hold spaces, so the fields are found from the IP address and the date between them.
    pub fn parse(line: &[u8]) -> Option<Header<'_>> {
        let fields: Vec<&[u8]> = line.trim_ascii_end().split(|&byte| byte == b' ').collect();
        let (length, fields) = fields.split_last()?;
        let length =
            headers::number(length).filter(|_| fields.first().is_some_and(|url| url.contains(&b':')))?;
        let is_ip = |at: usize| headers::number::<IpAddr>(fields[at]).is_some();
        let is_date = |at: usize| fields[at].len() >= 8 && fields[at].iter().all(u8::is_ascii_digit);
        let find = |test: &dyn Fn(usize) -> bool| (1..fields.len().saturating_sub(1)).find(|&at| test(at));
        let at =
            find(&|at| is_ip(at) && is_date(at + 1)).or_else(|| find(&|at| is_ip(at) || is_date(at + 1)))?;
        let url_end = fields[..at].iter().map(|field| field.len() + 1).sum::<usize>() - 1;
        let content_type = fields.get(at + 2).copied().unwrap_or_default();
        Some(Header { url: &line[..url_end], ip: fields[at], date: fields[at + 1], content_type, length })
    }

    /// Old crawlers wrote dates with fewer digits than 14, and some with more.
    pub fn whole_date_fields(&self) -> &[u8] {
        &self.date[..self.date.len().min(14) & !1]
    }
}

pub(super) fn starts_record(bytes: &[u8]) -> bool {
    let line_end = memchr::memchr(b'\n', &bytes[..bytes.len().min(USUAL_LINE)]);
    line_end.is_some_and(|end| Header::parse(&bytes[..end]).is_some())
}

/// Whether these bytes, which may break off, start as a record does.
pub(super) fn has_scheme(bytes: &[u8]) -> bool {
    SCHEMES.iter().any(|scheme| bytes.starts_with(scheme) || scheme.starts_with(bytes))
}

pub(super) fn find_record(bytes: &[u8]) -> Option<usize> {
    let starts = memchr::memchr_iter(b'\n', bytes).map(|end| end + 1);
    [0].into_iter().chain(starts).find(|&at| has_scheme(&bytes[at..]) && starts_record(&bytes[at..]))
}

/// Quirk of files that were checked out as text: the HTTP head has lost its carriage returns, and nothing else.
pub(super) fn lacks_only_carriage_returns(block: &[u8], length: u64) -> bool {
    let Some((head, body)) = headers::block_length(block).map(|end| block.split_at(end)) else {
        return false;
    };
    let [declared] = headers::find(head, ["Content-Length"]);
    let returns = memchr::memchr_iter(b'\n', head).count();
    !head.contains(&b'\r')
        && headers::number::<usize>(declared).is_some_and(|declared| {
            declared <= body.len() && (head.len() + returns + declared) as u64 == length
        })
}
