//! The relation in which revisits meet their originals.

use super::key::Key;
use crate::capture::packed::{self, push_text, take_text};
use crate::capture::{Capture, Kinds};
use crate::common::varint;
use crate::dataflow::relations::Copies;
use crate::relation::{Encode, Schema};

/// Originals and revisits by their key. Each revisit comes after every original that may be its own.
pub(in crate::dataflow) enum Lookups {}

#[derive(Clone, Copy)]
pub(in crate::dataflow) struct Lookup<'a> {
    pub(super) key: Key,
    pub(super) is_revisit: bool,
    /// From [`packed::pack`] or [`pack_revisit`].
    pub(super) capture: &'a [u8],
    pub(super) presence: Presence,
}

/// When a capture is there, over a change to a store. In a count from nothing, all are there only after it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Presence {
    Before = -1,
    Both = 0,
    After = 1,
}

impl Presence {
    pub fn of_change(copies: i64) -> Presence {
        match copies {
            ..0 => Presence::Before,
            0 => Presence::Both,
            1.. => Presence::After,
        }
    }

    pub fn of(is_before: bool, is_after: bool) -> Option<Presence> {
        (is_before || is_after).then(|| Presence::of_change(i64::from(is_after) - i64::from(is_before)))
    }

    pub fn is_before(self) -> bool {
        self != Presence::After
    }

    pub fn is_after(self) -> bool {
        self != Presence::Before
    }
}

impl Encode for Lookup<'_> {
    fn encode(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.key.hash.to_be_bytes());
        out.extend_from_slice(&self.key.time.to_be_bytes());
        out.push(self.is_revisit.into());
        out.extend_from_slice(self.capture);
        out.push(self.presence as u8);
    }
}

impl Schema for Lookups {
    type Key<'a> = Lookup<'a>;
    type Value = Copies;

    fn decode(bytes: &[u8]) -> Lookup<'_> {
        let (hash, rest) = bytes.split_first_chunk().unwrap_or((&[0; 16], &[]));
        let (time, rest) = rest.split_first_chunk().unwrap_or((&[0; 8], &[0; 2]));
        let (key, last) =
            (Key { hash: u128::from_be_bytes(*hash), time: u64::from_be_bytes(*time) }, rest.len() - 1);
        let presence = Presence::of_change(rest[last].cast_signed().into());
        Lookup { key, is_revisit: rest[0] == 1, capture: &rest[1..last], presence }
    }
}

/// A revisit with its file and, if it `has_more_keys`, all that those are made of.
pub(super) fn pack_revisit(revisit: &Capture, kinds: Kinds, has_more_keys: bool) -> Vec<u8> {
    let mut bytes = Vec::new();
    packed::pack(revisit, kinds, &mut bytes);
    varint::push(&mut bytes, revisit.file as u64);
    for text in
        [&revisit.digest, &revisit.refers_to, &revisit.refers_to_id].into_iter().filter(|_| has_more_keys)
    {
        push_text(&mut bytes, text);
    }
    bytes
}

/// Returns whether it has more keys.
pub(super) fn unpack_revisit(bytes: &[u8], revisit: &mut Capture) -> bool {
    let mut rest = packed::unpack(bytes, revisit);
    revisit.file = varint::take(&mut rest) as usize;
    let has_more_keys = !rest.is_empty();
    for text in [&mut revisit.digest, &mut revisit.refers_to, &mut revisit.refers_to_id] {
        text.push_str(take_text(&mut rest));
    }
    has_more_keys
}
