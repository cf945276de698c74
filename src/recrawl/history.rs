//! The captures of each page, as the keys of runs. docs/store-format.md has the layout.

use xxhash_rust::xxh3::xxh3_64;

use crate::capture::{Capture, Kinds, Link, LinkKind, Role};
use crate::runs::{Run, Sorter, varint};
use crate::segment::Base;
use crate::time::Time;
use crate::workspace::Workspace;
use crate::{Level, Result, Segmenter, Segments};

/// Stands for the time of an undated capture, which is the oldest.
pub(super) const UNDATED: Time = Time::MIN;

/// One worker's change to the history.
pub(crate) struct History<'a> {
    kinds: Kinds,
    /// Pages are told apart before any folding.
    plain: Segmenter,
    page: Segments,
    sorter: Sorter<'a>,
}

impl<'a> History<'a> {
    pub fn new(kinds: Kinds, workspace: &'a Workspace) -> History<'a> {
        History { kinds, plain: Segmenter::default(), page: Segments::default(), sorter: workspace.sorter() }
    }

    pub fn push(&mut self, capture: &Capture, sign: i64) -> Result<()> {
        let is_valid = self.plain.cut_into(&capture.url, None, &mut self.page).is_ok();
        let page = if is_valid { self.page.get(Level::Page) } else { "" };
        if !self.says_anything(capture, page) {
            return Ok(());
        }
        self.sorter.push([sign, 0], |key| {
            key.push(xxh3_64(if is_valid { page } else { &capture.url }.as_bytes()) as u8);
            key.extend_from_slice(page.as_bytes());
            if !is_valid {
                // Each rejected address is a page of its own, so that they are not all held at once.
                key.extend_from_slice(format!(" {:x}", xxh3_64(capture.url.as_bytes())).as_bytes());
            }
            key.push(0);
            encode(capture, self.kinds, key);
        })
    }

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

    pub fn gather(workers: impl Iterator<Item = History<'a>>) -> Result<Vec<Run>> {
        let runs: Result<Vec<Vec<Run>>> = workers.map(|history| history.sorter.finish()).collect();
        Ok(runs?.into_iter().flatten().collect())
    }
}

fn encode(capture: &Capture, kinds: Kinds, key: &mut Vec<u8>) {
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

/// An entry of the history.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    /// The start of the key, which all captures of the page share.
    pub page: &'a [u8],
    pub time: Time,
    pub role: Role,
    is_host: bool,
    rest: &'a [u8],
}

impl<'a> Entry<'a> {
    pub fn new(key: &'a [u8]) -> Entry<'a> {
        let (page, mut rest) = key.split_at(memchr::memchr(0, &key[1..]).map_or(key.len(), |end| end + 2));
        let time = varint::take_signed(&mut rest);
        let role = varint::take(&mut rest) as usize;
        Entry { page, time, role: Role::ALL[role & 7], is_host: role > 7, rest }
    }

    pub fn has_valid_page(&self) -> bool {
        self.page[1] != b' '
    }

    pub fn decode(mut self, capture: &mut Capture) {
        let take_text = |bytes: &mut &'a [u8]| {
            let length = varint::take(bytes) as usize;
            str::from_utf8(varint::take_bytes(bytes, length)).unwrap_or_default()
        };
        capture.reset(take_text(&mut self.rest), self.role);
        capture.is_host = self.is_host;
        capture.time = Some(self.time).filter(|&time| time != UNDATED);
        capture.base.push_str(take_text(&mut self.rest));
        while let Some(&flags) = self.rest.split_off_first() {
            let (kind, weight) = (LinkKind::ALL[usize::from(flags >> 1)], varint::take(&mut self.rest));
            capture.push(Link { href: take_text(&mut self.rest), kind, nofollow: flags & 1 == 1, weight });
        }
    }
}
