//! The captures of each page, brought together in one part so that the newest can be told.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use super::read::{MapOperator, Mapper};
use super::relations::Copies;
use super::runtime::Worker;
use super::runtime::parts::{Packer, Part, Record};
use crate::capture::{Capture, Kinds, Link, LinkKind, Role};
use crate::common::{Result, Time, varint};
use crate::method::Rules;
use crate::relation::{Encode, Relation, Schema};
use crate::segment::{Base, Level, Segmenter, Segments};

/// Stands for the time of an undated capture, which is the oldest.
const UNDATED: Time = Time::MIN;

/// Every capture that says what its page links to, with its links.
pub(crate) enum History {}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PageCapture<'a> {
    /// The part, the page and a zero byte, which the keys of all the page's captures start with.
    pub page: &'a [u8],
    capture: &'a [u8],
}

impl Encode for PageCapture<'_> {
    fn encode(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.page);
        out.extend_from_slice(self.capture);
    }
}

impl Schema for History {
    type Key<'a> = PageCapture<'a>;
    type Value = Copies;

    fn decode(key: &[u8]) -> PageCapture<'_> {
        let (page, capture) = key.split_at(memchr::memchr(0, &key[1..]).map_or(key.len(), |end| end + 2));
        PageCapture { page, capture }
    }
}

impl PageCapture<'_> {
    pub fn time(self) -> Option<Time> {
        Some(varint::take_signed(&mut &*self.capture)).filter(|&time| time != UNDATED)
    }

    pub fn role(self) -> Role {
        let mut rest = self.capture;
        varint::take_signed(&mut rest);
        Role::ALL[usize::from(rest[0] & 7)]
    }

    pub fn has_valid_page(self) -> bool {
        self.page[1] != b' '
    }

    pub fn read_into(self, capture: &mut Capture) {
        let take_text = |bytes: &mut &'_ [u8]| {
            let length = varint::take(bytes) as usize;
            String::from_utf8_lossy(varint::take_bytes(bytes, length)).into_owned()
        };
        let mut rest = self.capture;
        varint::take_signed(&mut rest);
        let is_host = varint::take(&mut rest) > 7;
        capture.reset(&take_text(&mut rest), self.role());
        (capture.is_host, capture.time, capture.base) = (is_host, self.time(), take_text(&mut rest));
        while let Some(&flags) = rest.split_off_first() {
            let (kind, weight) = (LinkKind::ALL[usize::from(flags >> 1)], varint::take(&mut rest));
            let length = varint::take(&mut rest) as usize;
            let href = str::from_utf8(varint::take_bytes(&mut rest, length)).unwrap_or_default();
            capture.push(Link { href, kind, nofollow: flags & 1 == 1, weight });
        }
    }
}

fn write_capture(capture: &Capture, kinds: Kinds, key: &mut Vec<u8>) {
    let push_text = |key: &mut Vec<u8>, text: &str| {
        varint::push(key, text.len() as u64);
        key.extend_from_slice(text.as_bytes());
    };
    varint::push_signed(key, capture.time.unwrap_or(UNDATED));
    key.push(capture.role as u8 | u8::from(capture.is_host) << 3);
    push_text(key, &capture.url);
    push_text(key, &capture.base);
    for link in capture.links().filter(|link| capture.wants(kinds, link.kind)) {
        key.push((link.kind as u8) << 1 | u8::from(link.nofollow));
        varint::push(key, link.weight);
        push_text(key, link.href);
    }
}

pub(super) type Operator<'w> = MapOperator<'w, Historian>;

/// The operator that makes the change in the history, if any of these rules need one. Each comes with whether its
/// count reads links.
pub(super) fn operator<'w, 'r>(
    worker: &'w Worker,
    rules: impl Iterator<Item = (&'r Rules, bool)> + Clone,
) -> Option<Operator<'w>> {
    let is_needed =
        |&kind: &LinkKind| rules.clone().any(|(rules, reads_links)| rules.needs(kind, reads_links));
    let kinds = LinkKind::ALL.into_iter().filter(is_needed).collect();
    let historian =
        Historian { kinds, plain: Segmenter::default(), page: Segments::default(), key: Vec::new() };
    rules
        .clone()
        .any(|(rules, _)| rules.keeps_only_latest())
        .then(|| MapOperator::new(worker, historian, 1, 2))
}

impl Operator<'_> {
    /// The change in the history of the pages in this worker's parts.
    pub fn into_relation(self) -> Result<Relation<History>> {
        self.take_outputs().swap_remove(0).into_relation(self.worker(), Copies)
    }
}

/// Maps a capture to its key in the history.
pub(super) struct Historian {
    kinds: Kinds,
    /// Pages are told apart before any folding.
    plain: Segmenter,
    page: Segments,
    key: Vec<u8>,
}

impl Historian {
    /// Whether a capture shows what a page links to, or that it links to nothing any more.
    fn says_anything(&self, capture: &Capture, page: &str) -> bool {
        let leads_elsewhere = |link: Link<'_>| {
            let mut target = Segments::default();
            let cut = self.plain.cut_into(link.href, Some(&Base::new(&capture.url, "")), &mut target);
            cut.is_ok() && target.get(Level::Page) != page
        };
        match (capture.role, capture.status) {
            (Role::Page | Role::Listed | Role::LinkRows, _) => true,
            (Role::Response, Some(200..300 | 404 | 410)) => true,
            (Role::Response, Some(300..400)) => capture.links().any(leads_elsewhere),
            _ => false,
        }
    }
}

impl Mapper for Historian {
    fn map(
        &mut self,
        capture: &Capture,
        links: Range<usize>,
        copies: i64,
        outputs: &mut [Packer],
    ) -> Result<()> {
        let is_valid = self.plain.cut_into(&capture.url, None, &mut self.page).is_ok();
        // Each rejected address is a page of its own, so that they are not all held at once.
        let rejected = || format!(" {:x}", xxh3_64(capture.url.as_bytes()));
        let page = if is_valid { self.page.get(Level::Page) } else { &rejected() };
        if links.start == 0 && self.says_anything(capture, page) {
            let part = Part::of(page.as_bytes(), outputs[0].parts());
            self.key.clear();
            self.key.push(part.byte());
            self.key.extend(page.bytes().chain([0]));
            write_capture(capture, self.kinds, &mut self.key);
            outputs[0].push(part, Record::of_key(&self.key, copies));
        }
        Ok(())
    }
}
