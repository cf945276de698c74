//! What the newest capture of each page says of it: its status, where it redirects to, and its canonical address.

use std::fmt;
use std::hash::BuildHasher;
use std::str::FromStr;

use crate::common::{NameTable, Room, Spool, byte_block, choices, words};

/// A longer chain is taken for a loop, as browsers take it.
const MOST_HOPS: usize = 20;

choices! {
    /// What a link's address is to be replaced by.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
    #[serde(rename_all = "kebab-case")]
    #[non_exhaustive]
    pub enum Follow {
        /// The end of its chain of redirects
        Redirects,
        /// The address in its own site that the page names as canonical
        Canonical,
    }
}

/// The status of a link's target: `404`, `4xx`, or `none` for one that was never captured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetStatus {
    /// Zero stands for none.
    lowest: u16,
    highest: u16,
}

impl TargetStatus {
    pub(crate) fn holds(self, status: u16) -> bool {
        (self.lowest..=self.highest).contains(&status)
    }
}

impl FromStr for TargetStatus {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<TargetStatus, Self::Err> {
        let text = text.trim().to_lowercase();
        match (text.strip_suffix("xx").map(str::parse::<u16>), text.parse()) {
            _ if text == "none" => Ok(TargetStatus { lowest: 0, highest: 0 }),
            (Some(Ok(class @ 1..=9)), _) => {
                Ok(TargetStatus { lowest: 100 * class, highest: 100 * class + 99 })
            }
            (_, Ok(status @ 100..=999)) => Ok(TargetStatus { lowest: status, highest: status }),
            _ => Err("expected a status such as 404, a class such as 4xx, or none"),
        }
    }
}

impl fmt::Display for TargetStatus {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lowest {
            0 => out.write_str("none"),
            status if status == self.highest => write!(out, "{status}"),
            status => write!(out, "{}xx", status / 100),
        }
    }
}

impl serde::Serialize for TargetStatus {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

words!(TargetStatus);

/// What one capture says of a page. Pages are named behind their period and a tab, if there is one.
#[derive(Clone, Copy, Default)]
pub(crate) struct PageState<'a> {
    pub page: &'a [u8],
    pub status: u16,
    /// Each is empty if there is none.
    pub redirect: &'a [u8],
    pub canonical: &'a [u8],
}

impl<'a> PageState<'a> {
    /// The bytes that it takes in [`PageStates`].
    pub fn size(self) -> usize {
        self.page.len() + self.redirect.len() + self.canonical.len() + 5
    }

    fn read(bytes: &'a [u8]) -> PageState<'a> {
        let (status, mut rest) = bytes.split_first_chunk().unwrap_or((&[0; 2], &[]));
        let [page, redirect, canonical] = [(); 3].map(|()| {
            let (name, after) = rest.split_at(byte_block::find(rest, 0, [0]).unwrap_or(0));
            rest = &after[1..];
            name
        });
        PageState { page, status: u16::from_le_bytes(*status), redirect, canonical }
    }
}

/// The states that matter to some rules, back to back, since there may be tens of millions.
#[derive(Debug)]
pub(crate) struct PageStates {
    /// For each, its status and then its three names, each with a zero byte after it.
    bytes: Vec<u8>,
    starts: hashbrown::HashTable<usize>,
    hasher: foldhash::fast::RandomState,
    _room: Room,
}

/// What a link's target comes to.
#[derive(Default)]
pub(super) struct Destination<'a> {
    /// The page, if it is another.
    pub page: Option<&'a str>,
    /// Zero if it was never captured.
    pub status: u16,
    pub is_in_loop: bool,
}

fn without_period(name: &[u8]) -> &str {
    str::from_utf8(name).unwrap_or_default().rsplit('\t').next().unwrap_or_default()
}

impl PageStates {
    /// The memory for this many states, whose [sizes](PageState::size) add up to `bytes`.
    pub fn memory(states: usize, bytes: usize) -> usize {
        bytes + (states * 8 / 7).next_power_of_two() * (size_of::<usize>() + 1)
    }

    /// The spool then holds that much less in memory.
    pub fn with_room(states: usize, bytes: usize, spool: &Spool) -> PageStates {
        PageStates {
            _room: spool.hold_back(PageStates::memory(states, bytes)),
            bytes: Vec::with_capacity(bytes),
            starts: hashbrown::HashTable::with_capacity(states),
            hasher: Default::default(),
        }
    }

    /// Its page must be new.
    pub fn insert(&mut self, state: PageState<'_>) {
        let PageStates { bytes, starts, hasher, .. } = self;
        let hash_at = |&start: &usize| hasher.hash_one(PageState::read(&bytes[start..]).page);
        starts.insert_unique(hasher.hash_one(state.page), bytes.len(), hash_at);
        bytes.extend(state.status.to_le_bytes());
        for name in [state.page, state.redirect, state.canonical] {
            bytes.extend(name.iter().chain(&[0]));
        }
    }

    fn all(&self) -> impl Iterator<Item = PageState<'_>> {
        let mut rest = &self.bytes[..];
        std::iter::from_fn(move || {
            (!rest.is_empty()).then(|| PageState::read(rest)).inspect(|state| rest = &rest[state.size()..])
        })
    }

    fn find(&self, page: &[u8]) -> Option<PageState<'_>> {
        let mut states = self
            .starts
            .iter_hash(self.hasher.hash_one(page))
            .map(|&start| PageState::read(&self.bytes[start..]));
        states.find(|state| state.page == page)
    }

    /// A page that was never captured has a state that says nothing.
    fn of<'a>(&'a self, page: &'a [u8]) -> PageState<'a> {
        self.find(page).unwrap_or(PageState { page, ..PageState::default() })
    }

    /// The end of a page's redirects, unless they loop.
    fn end_of_chain<'a>(&'a self, start: PageState<'a>) -> Option<PageState<'a>> {
        let is_end = |state: &PageState<'_>| state.redirect.is_empty();
        let chain =
            std::iter::successors(Some(start), |state| (!is_end(state)).then(|| self.of(state.redirect)));
        chain.take(MOST_HOPS + 1).find(is_end)
    }

    /// Where a page's canonical address ends, if it names one.
    fn end_of_canonical<'a>(&'a self, state: PageState<'a>) -> Option<PageState<'a>> {
        (!state.canonical.is_empty()).then(|| self.end_of_chain(self.of(state.canonical)))?
    }

    /// The page that takes the place of this one as a source.
    pub(super) fn canonical(&self, page: &[u8]) -> Option<&str> {
        self.end_of_canonical(self.find(page)?).map(|end| without_period(end.page))
    }

    pub(super) fn destination(&self, page: &[u8]) -> Destination<'_> {
        let Some(start) = self.find(page) else { return Destination::default() };
        let end = self.end_of_chain(start);
        let last = end.unwrap_or(start);
        let last = self.end_of_canonical(last).unwrap_or(last);
        Destination {
            page: (last.page != page).then(|| without_period(last.page)),
            status: last.status,
            is_in_loop: end.is_none(),
        }
    }

    /// The pages, without their periods, that a link or a capture treats otherwise than under `earlier`.
    pub fn moved_since(&self, earlier: &PageStates, wanted: &[TargetStatus]) -> NameTable {
        let mut moved = NameTable::default();
        for PageState { page, .. } in
            self.all().chain(earlier.all().filter(|state| self.find(state.page).is_none()))
        {
            let [now, before] = [self, earlier].map(|states| {
                let destination = states.destination(page);
                (
                    destination.is_among(wanted),
                    destination.page,
                    destination.is_in_loop,
                    states.canonical(page),
                )
            });
            if now != before {
                moved.id(without_period(page).as_bytes());
            }
        }
        moved
    }
}

impl Destination<'_> {
    /// Whether `--target-status` keeps a link to it.
    pub fn is_among(&self, wanted: &[TargetStatus]) -> bool {
        wanted.is_empty() || wanted.iter().any(|wanted| wanted.holds(self.status))
    }
}
