//! Sends revisits, and the captures that they may look for, to the part of their key.

use std::ops::Range;
use std::sync::Arc;

use super::key::{self, Key};
use super::lookups::{Lookup, Presence, pack_revisit};
use crate::capture::{Capture, Kinds, packed};
use crate::common::Result;
use crate::dataflow::mapping::Mapper;
use crate::dataflow::runtime::parts::{Packer, Part, Record};
use crate::relation::Encode;

/// The first halves of the hashes of some keys, in order.
pub(super) type KeyStarts = Arc<Vec<u64>>;

pub(super) fn start_of(key: Key) -> u64 {
    (key.hash >> 64) as u64
}

fn is_among(starts: &KeyStarts, key: Key) -> bool {
    starts.binary_search(&start_of(key)).is_ok()
}

fn push(lookup: Lookup<'_>, output: &mut Packer) {
    let mut name = Vec::with_capacity(lookup.capture.len() + 32);
    lookup.encode(&mut name);
    output.push(Part::of(&lookup.key.hash.to_le_bytes(), output.parts()), Record::of_key(&name, 1));
}

fn push_key(key: Key, output: &mut Packer) {
    push(
        Lookup { key: Key { time: 0, ..key }, is_revisit: false, capture: &[], presence: Presence::Both },
        output,
    );
}

/// Gives each revisit under one of its keys. A second output, if there is one, gets all its keys alone.
pub(super) struct RevisitMapper {
    pub kinds: Kinds,
    /// How many of its keys have been tried.
    pub tried: usize,
    /// Set if only the revisits matter that have one of these keys.
    pub only: Option<KeyStarts>,
    /// Whether only the others do.
    pub is_inverted: bool,
    /// How many of the revisits that it has met may go by time, whether or not they mattered.
    pub met_by_time: u64,
}

impl RevisitMapper {
    pub fn new(kinds: Kinds, tried: usize) -> RevisitMapper {
        RevisitMapper { kinds, tried, only: None, is_inverted: false, met_by_time: 0 }
    }
}

impl Mapper for RevisitMapper {
    const TAKES_REVISITS: bool = true;

    fn tallies(&mut self) -> Vec<&mut u64> {
        vec![&mut self.met_by_time]
    }

    fn map(
        &mut self,
        capture: &Capture,
        links: Range<usize>,
        change: i64,
        outputs: &mut [Packer],
    ) -> Result<()> {
        let keys = key::sought_by(capture);
        self.met_by_time += u64::from(keys.iter().any(|key| key.is_by_time()));
        let matters = |only: &KeyStarts| keys.iter().any(|&key| is_among(only, key)) != self.is_inverted;
        if links.start == 0 && self.only.as_ref().is_none_or(matters) {
            let capture = &pack_revisit(capture, self.kinds, keys.len() > self.tried + 1);
            let presence = Presence::of_change(change);
            push(Lookup { key: keys[self.tried], is_revisit: true, capture, presence }, &mut outputs[0]);
            outputs[1..].iter_mut().for_each(|output| keys.iter().for_each(|&key| push_key(key, output)));
        }
        Ok(())
    }
}

/// Gives only the keys of originals.
pub(super) struct KeyMapper;

impl Mapper for KeyMapper {
    fn map(&mut self, capture: &Capture, _: Range<usize>, _: i64, outputs: &mut [Packer]) -> Result<()> {
        key::of_original(capture).into_iter().for_each(|key| push_key(key, &mut outputs[0]));
        Ok(())
    }
}

pub(super) struct OriginalMapper {
    pub kinds: Kinds,
    /// The keys that revisits look for.
    pub wanted: KeyStarts,
    pub original: Capture,
}

impl Mapper for OriginalMapper {
    fn map(
        &mut self,
        capture: &Capture,
        links: Range<usize>,
        change: i64,
        outputs: &mut [Packer],
    ) -> Result<()> {
        let mut keys = if links.start == 0 { key::of_original(capture) } else { Vec::new() };
        keys.retain(|&key| is_among(&self.wanted, key));
        if keys.is_empty() {
            return Ok(());
        }
        // Only what a revisit takes over is kept, so that equal originals merge.
        let (original, mut bytes) = (&mut self.original, Vec::new());
        original.reset("", capture.role);
        original.copy_links(capture);
        original.text.clone_from(&capture.text);
        original.header_canonical.clone_from(&capture.header_canonical);
        original.method.clone_from(&capture.method);
        original.is_nofollow = capture.is_nofollow;
        (original.status, original.form, original.size) = (capture.status, capture.form, capture.size);
        packed::pack(original, self.kinds, &mut bytes);
        for key in keys {
            let presence = Presence::of_change(change);
            push(Lookup { key, is_revisit: false, capture: &bytes, presence }, &mut outputs[0]);
        }
        Ok(())
    }
}
