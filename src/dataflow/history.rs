//! The captures of each page, brought together in one part so that the newest can be told.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use super::mapping::{MapOperator, Mapper};
use super::relations::Copies;
use super::runtime::Worker;
use super::runtime::parts::{Packer, Part, Record};
use crate::capture::packed::{self, Header};
use crate::capture::{Capture, Kinds, Role};
use crate::common::Result;
use crate::relation::{Encode, Relation, Schema};
use crate::segment::{Level, Segmenter, Segments};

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

impl<'a> PageCapture<'a> {
    pub fn header(self) -> Header<'a> {
        Header::of(self.capture)
    }

    pub fn has_valid_page(self) -> bool {
        self.page[1] != b' '
    }

    pub fn read_into(self, capture: &mut Capture) {
        packed::unpack(self.capture, capture);
    }
}

/// Sets `key` to what the keys of a page's captures start with, and returns the page's part.
pub(super) fn start_key(page: &str, parts: usize, key: &mut Vec<u8>) -> Part {
    let part = Part::of(page.as_bytes(), parts);
    key.clear();
    key.push(part.byte());
    key.extend(page.bytes().chain([0]));
    part
}

pub(super) type Operator<'w> = MapOperator<'w, HistoryMapper>;

/// The operator that makes the change in the history, which keeps these kinds of link and no text.
pub(super) fn operator(worker: &Worker, kinds: Kinds) -> Operator<'_> {
    let mapper = HistoryMapper {
        kinds: kinds.without_text(),
        plain: Segmenter::as_written(),
        page: Segments::default(),
        key: Vec::new(),
    };
    MapOperator::new(worker, mapper, 1, 2)
}

impl Operator<'_> {
    /// The change in the history of the pages in this worker's parts.
    pub fn into_relation(self) -> Result<Relation<History>> {
        self.take_outputs().swap_remove(0).into_relation(self.worker(), Copies)
    }
}

/// Maps a capture to its key in the history.
pub(super) struct HistoryMapper {
    kinds: Kinds,
    /// Pages are told apart before any folding.
    plain: Segmenter,
    page: Segments,
    key: Vec<u8>,
}

impl Mapper for HistoryMapper {
    fn map(
        &mut self,
        capture: &Capture,
        links: Range<usize>,
        copies: i64,
        outputs: &mut [Packer],
    ) -> Result<()> {
        let is_valid = self.plain.cut_page(&capture.url, &mut self.page).is_ok();
        // Each rejected address is a page of its own, so that they are not all held at once.
        let rejected = || format!(" {:x}", xxh3_64(capture.url.as_bytes()));
        let page = if is_valid { self.page.get(Level::Page) } else { &rejected() };
        // A revisit without its original is kept so that it can be tallied.
        if links.start == 0
            && (matches!(capture.role, Role::Listed | Role::Revisit) || capture.settles_links())
        {
            let part = start_key(page, outputs[0].parts(), &mut self.key);
            packed::pack(capture, self.kinds, &mut self.key);
            outputs[0].push(part, Record::of_key(&self.key, copies));
        }
        Ok(())
    }
}
