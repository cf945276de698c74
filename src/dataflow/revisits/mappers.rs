//! Sends revisits, and the captures that they may look for, to the part of their key.

use std::ops::Range;
use std::sync::Arc;

use super::{Lookup, key, start_of};
use crate::capture::{Capture, Kinds, Role, packed};
use crate::common::{Result, Time, varint};
use crate::dataflow::read::Mapper;
use crate::dataflow::runtime::parts::{Packer, Part, Record};
use crate::relation::Encode;

fn push(lookup: Lookup<'_>, output: &mut Packer) {
    let mut name = Vec::with_capacity(lookup.capture.len() + 32);
    lookup.encode(&mut name);
    output.push(Part::of(&lookup.key.to_le_bytes(), output.parts()), Record::of_key(&name, 1));
}

/// The keys under which a capture is an original, each with the time that matters under it.
fn keys_of(capture: &Capture) -> impl Iterator<Item = (u128, Option<Time>)> {
    let is_original = matches!(capture.role, Role::Page | Role::Response | Role::Unread);
    let is_success = is_original && matches!(capture.status, None | Some(200..300));
    let by_digest = key::of_digest(&capture.digest).filter(|_| is_original).map(|key| (key, None));
    by_digest.into_iter().chain(is_success.then(|| (key::of_url(&capture.url), capture.time)))
}

pub(super) struct RevisitMapper {
    pub kinds: Kinds,
    /// The starts of the only keys that matter, in order, if not all do.
    pub only: Option<Arc<Vec<u64>>>,
    pub bytes: Vec<u8>,
}

impl Mapper for RevisitMapper {
    const TAKES_REVISITS: bool = true;

    fn map(
        &mut self,
        capture: &Capture,
        links: Range<usize>,
        change: i64,
        outputs: &mut [Packer],
    ) -> Result<()> {
        let key = key::sought_by(capture);
        if links.start == 0
            && self.only.as_ref().is_none_or(|only| only.binary_search(&start_of(key)).is_ok())
        {
            self.bytes.clear();
            packed::pack(capture, self.kinds, &mut self.bytes);
            varint::push(&mut self.bytes, capture.file as u64);
            push(
                Lookup { key, is_revisit: true, capture: &self.bytes, change: change as i8 },
                &mut outputs[0],
            );
        }
        Ok(())
    }
}

/// Gives only the keys of originals.
pub(super) struct KeyMapper;

impl Mapper for KeyMapper {
    fn map(&mut self, capture: &Capture, _: Range<usize>, _: i64, outputs: &mut [Packer]) -> Result<()> {
        for (key, _) in keys_of(capture) {
            push(Lookup { key, is_revisit: false, capture: &[], change: 0 }, &mut outputs[0]);
        }
        Ok(())
    }
}

pub(super) struct OriginalMapper {
    pub kinds: Kinds,
    /// The starts of the keys that revisits look for, in order.
    pub wanted: Arc<Vec<u64>>,
    pub original: Capture,
    pub bytes: Vec<u8>,
}

impl Mapper for OriginalMapper {
    fn map(
        &mut self,
        capture: &Capture,
        links: Range<usize>,
        change: i64,
        outputs: &mut [Packer],
    ) -> Result<()> {
        if links.start > 0 {
            return Ok(());
        }
        for (key, time) in
            keys_of(capture).filter(|&(key, _)| self.wanted.binary_search(&start_of(key)).is_ok())
        {
            // Only what a revisit takes over is kept, so that equal originals merge.
            let original = &mut self.original;
            original.reset("", capture.role);
            original.copy_links(capture);
            original.text.clone_from(&capture.text);
            (original.time, original.status, original.form, original.size) =
                (time, capture.status, capture.form, capture.size);
            self.bytes.clear();
            packed::pack(original, self.kinds, &mut self.bytes);
            push(
                Lookup { key, is_revisit: false, capture: &self.bytes, change: change as i8 },
                &mut outputs[0],
            );
        }
        Ok(())
    }
}
