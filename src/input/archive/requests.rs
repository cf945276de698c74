//! Tells each response the method of its request, which is a record of its own before or after it.
//!
//! The framer does this, since a chunk may end between the two. Nearly all requests are GETs, and cost one comparison.

use std::collections::VecDeque;

use memchr::memmem;

use super::{Frame, headers};

/// A crawler with many connections may write this many other records between a request and its response.
const FARTHEST: usize = 16;
const METHODS: [&str; 8] = ["HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE", "TRACE", "CONNECT"];
/// A WAT record names the method of its request within this many bytes.
const WAT_START: usize = 4 << 10;

/// What ties a record to the other one of its exchange.
struct Ties {
    record_type: Vec<u8>,
    url: Vec<u8>,
    id: Vec<u8>,
    concurrent_to: Vec<u8>,
}

impl Ties {
    fn of(chunk: &[u8], frame: &Frame) -> Ties {
        let names = ["WARC-Type", "WARC-Target-URI", "WARC-Record-ID", "WARC-Concurrent-To"];
        let values = match wat_start(chunk, frame) {
            Some(json) => {
                let inner = &json[memmem::find(json, b"\"WARC-Header-Metadata\"").unwrap_or(0)..];
                names.map(|name| member(inner, name).unwrap_or_default())
            }
            None => headers::find(&chunk[frame.header.clone()], names),
        };
        let [record_type, url, id, concurrent_to] = values.map(<[u8]>::to_vec);
        Ties { record_type: record_type.to_ascii_lowercase(), url, id, concurrent_to }
    }

    fn is_answer(&self) -> bool {
        self.record_type == b"response" || self.record_type == b"revisit"
    }

    /// Whether one of the two names the other. `None` if neither names any.
    fn is_tied_to(&self, other: &Ties) -> Option<bool> {
        let names = |one: &Ties, other: &Ties| !one.id.is_empty() && one.id == other.concurrent_to;
        (!self.concurrent_to.is_empty() || !other.concurrent_to.is_empty())
            .then(|| names(self, other) || names(other, self))
    }
}

fn wat_start<'a>(chunk: &'a [u8], frame: &Frame) -> Option<&'a [u8]> {
    let block = &chunk[frame.block.clone()];
    block.starts_with(b"{\"").then(|| &block[..block.len().min(WAT_START)])
}

/// The text of the first member of this name, in JSON as WAT files spell it.
fn member<'a>(json: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let start = format!("\"{name}\":\"");
    let rest = &json[memmem::find(json, start.as_bytes())? + start.len()..];
    Some(&rest[..memchr::memchr(b'"', rest)?])
}

/// The method of a record that is a request other than a GET.
fn other_method(chunk: &[u8], frame: &Frame, in_wat: &memmem::Finder<'_>) -> Option<&'static str> {
    let (text, end) = match wat_start(chunk, frame) {
        Some(json) => (&json[in_wat.find(json)? + in_wat.needle().len()..], b'"'),
        None => (&chunk[frame.block.clone()], b' '),
    };
    METHODS
        .into_iter()
        .find(|method| text.strip_prefix(method.as_bytes()).is_some_and(|rest| rest.first() == Some(&end)))
}

pub(super) struct Requests {
    /// Those other than GETs whose response may still come, with how many records have come since.
    waiting: VecDeque<(Ties, &'static str, usize)>,
    in_wat: memmem::Finder<'static>,
}

impl Default for Requests {
    fn default() -> Requests {
        Requests { waiting: VecDeque::new(), in_wat: memmem::Finder::new(b"\"Method\":\"") }
    }
}

impl Requests {
    /// Takes in the last of the frames.
    pub fn see(&mut self, chunk: &[u8], frames: &mut [Frame]) {
        let Some((last, earlier)) = frames.split_last_mut() else { return };
        let method = other_method(chunk, last, &self.in_wat);
        if method.is_none() && self.waiting.is_empty() {
            return;
        }
        let own = Ties::of(chunk, last);
        let Some(method) = method.filter(|_| own.record_type == b"request") else {
            let is_asked = |(request, _, since): &(Ties, _, usize)| {
                own.is_answer() && request.is_tied_to(&own).unwrap_or(*since == 0 && request.url == own.url)
            };
            let asked = self.waiting.iter().position(is_asked).and_then(|at| self.waiting.remove(at));
            last.method = asked.map_or("", |(_, method, _)| method);
            self.waiting.iter_mut().for_each(|(.., since)| *since += 1);
            self.waiting.retain(|&(.., since)| since < FARTHEST);
            return;
        };
        // Without ids, a response is that of the request before it, unless the file starts its exchanges with responses.
        let starts_with_answer = |frames: &[Frame]| {
            let same_url = frames.iter().rev().take(FARTHEST).map(|frame| Ties::of(chunk, frame));
            let same_url = same_url.take_while(|ties| ties.url == own.url);
            same_url.filter(|ties| ties.is_answer() || ties.record_type == b"request").count() % 2 == 1
        };
        let is_answered = |(distance, frame): &(usize, &Frame)| {
            let other = Ties::of(chunk, frame);
            other.is_answer()
                && own.is_tied_to(&other).unwrap_or_else(|| *distance == 0 && starts_with_answer(earlier))
        };
        match earlier.iter().rev().take(FARTHEST).enumerate().find(is_answered).map(|(distance, _)| distance)
        {
            Some(distance) => earlier[earlier.len() - 1 - distance].method = method,
            None if self.waiting.len() < FARTHEST => self.waiting.push_back((own, method, 0)),
            None => {}
        }
    }

    /// Whether the record that starts with these bytes may be a request other than a GET, for a response before it.
    pub fn may_come_next(&self, bytes: &[u8]) -> bool {
        let Some(start) = headers::block_length(bytes) else { return false };
        let frame = Frame { header: 0..start, block: start..bytes.len(), ..Frame::default() };
        other_method(bytes, &frame, &self.in_wat).is_some()
    }
}
