//! Gives each revisit of a deduplicated crawl the links of its original.
//!
//! Revisits are gathered while the input is read. Only if there are any is it read again, for the captures that they
//! look for. Both go to the part of the `key` that they share, and there `join` brings them together.

mod join;
mod key;
mod mappers;

use std::sync::Arc;

pub(super) use join::resolve;
use mappers::{KeyMapper, OriginalMapper, RevisitMapper};
use timely::dataflow::ProbeHandle;

use super::CaptureChange;
use super::read::{CaptureInput, CaptureStream, MapOperator, Mapper, OwnFiles};
use super::relations::Copies;
use super::runtime::{Round, Worker};
use crate::capture::{Capture, Extra, Kinds};
use crate::common::Result;
use crate::input::{Origin, Source};
use crate::relation::{Encode, Relation, Schema, Untyped, Writer};

/// The files of a store that a change must look into, beside those whose captures arrive or leave.
#[derive(Default)]
pub(crate) struct StoredFiles {
    /// Those with revisits that count both before and after.
    pub revisiting: Vec<Source>,
    /// All that are stored, counted or not: those that stay, those that are new, and those that go.
    pub staying: Vec<Source>,
    pub added: Vec<Source>,
    pub removed: Vec<Source>,
}

/// Originals and revisits by their key, with the originals of each key first.
pub(super) enum Lookups {}

#[derive(Clone, Copy)]
pub(super) struct Lookup<'a> {
    key: u128,
    is_revisit: bool,
    /// Packed, and for a revisit followed by the index of its file.
    capture: &'a [u8],
    /// 1 if it arrives, -1 if it leaves, and 0 if it is there both before and after.
    change: i8,
}

impl Encode for Lookup<'_> {
    fn encode(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.key.to_be_bytes());
        out.push(self.is_revisit.into());
        out.extend_from_slice(self.capture);
        out.push(self.change.cast_unsigned());
    }
}

impl Schema for Lookups {
    type Key<'a> = Lookup<'a>;
    type Value = Copies;

    fn decode(bytes: &[u8]) -> Lookup<'_> {
        let (key, rest) = bytes.split_first_chunk().unwrap_or((&[0; 16], &[0; 2]));
        let (key, last) = (u128::from_be_bytes(*key), rest.len() - 1);
        Lookup { key, is_revisit: rest[0] == 1, capture: &rest[1..last], change: rest[last].cast_signed() }
    }
}

/// Gathers the revisits of a change.
pub(super) struct Revisits<'w>(MapOperator<'w, RevisitMapper>);

impl<'w> Revisits<'w> {
    pub fn new(worker: &'w Worker, kinds: Kinds) -> Revisits<'w> {
        Revisits(MapOperator::new(worker, RevisitMapper { kinds, only: None, bytes: Vec::new() }, 1, 4))
    }

    pub fn connect(&self, captures: &CaptureStream<'_>, probe: &ProbeHandle<Round>) {
        self.0.connect(captures, probe);
    }

    /// The revisits of this worker's parts with their originals, or `None` if no worker has a revisit.
    pub fn find_originals(self, change: &CaptureChange<'_>) -> Result<Option<Relation<Lookups>>> {
        let (worker, kinds) = (self.0.worker(), self.0.mapper().kinds);
        if let Some(store) = change.in_store.filter(|store| !store.revisiting.is_empty()) {
            // A stored revisit changes only if a capture with its key comes or goes.
            let keys = MapOperator::new(worker, KeyMapper, 1, 4);
            feed(&keys, &[(&store.added, 1), (&store.removed, 1)], change, Kinds::default())?;
            let keys = keys.take_outputs().swap_remove(0).into_relation(worker, Copies)?;
            self.0.mapper().only = Some(wanted(worker, &keys)?);
            feed(&self.0, &[(&store.revisiting, 0)], change, kinds)?;
        }
        let revisits = self.0.take_outputs().swap_remove(0).into_relation::<Lookups>(worker, Copies)?;
        if worker.all(revisits.is_empty())?.into_iter().all(|is_empty| is_empty) {
            return Ok(None);
        } else if !kinds.has(Extra::Originals) {
            return Ok(Some(revisits));
        }
        let mapper = OriginalMapper {
            kinds,
            wanted: wanted(worker, &revisits)?,
            original: Capture::default(),
            bytes: Vec::new(),
        };
        let originals = MapOperator::new(worker, mapper, 1, 1);
        match change.in_store {
            Some(store) => feed(
                &originals,
                &[(&store.staying, 0), (&store.added, 1), (&store.removed, -1)],
                change,
                kinds,
            ),
            None => feed(&originals, &[(&holders_of_originals(change.arriving), 1)], change, kinds),
        }?;
        Ok(Some(revisits.plus(&originals.take_outputs().swap_remove(0).into_relation(worker, Copies)?)))
    }
}

/// The inputs that can be read again, with all the files of a store in place of those that it counts.
fn holders_of_originals(inputs: &[Source]) -> Vec<Source> {
    let loose = inputs.iter().filter(|source| {
        source.store.is_none() && !source.is_pipe() && !matches!(source.origin, Origin::Skipped)
    });
    loose.cloned().chain(files_of_stores(inputs)).collect()
}

/// All the files of the stores among the inputs, counted or not.
pub(crate) fn files_of_stores(inputs: &[Source]) -> Vec<Source> {
    let mut stores = Vec::from_iter(inputs.iter().filter_map(|source| source.store.as_ref()));
    stores.dedup_by(|one, other| Arc::ptr_eq(one, other));
    stores.into_iter().flat_map(|files| files.iter()).cloned().collect()
}

/// Reads files into an operator, each list with the change in its captures.
fn feed(
    operator: &MapOperator<'_, impl Mapper>,
    lists: &[(&Vec<Source>, i64)],
    change: &CaptureChange<'_>,
    kinds: Kinds,
) -> Result<()> {
    let worker = operator.worker();
    let opened = lists
        .iter()
        .map(|(sources, _)| OwnFiles::open(worker, sources, change.checkpoint))
        .collect::<Result<Vec<_>>>()?;
    let mut input = CaptureInput::new(worker, |captures, probe| operator.connect(&captures, probe));
    for (files, &(_, copies)) in opened.iter().zip(lists) {
        files.feed(&mut input, (change.options, kinds), copies)?;
    }
    input.finish()
}

fn start_of(key: u128) -> u64 {
    (key >> 64) as u64
}

/// The start of every key that any worker has, in order.
fn wanted(worker: &Worker, lookups: &Relation<Lookups>) -> Result<Arc<Vec<u64>>> {
    let (mut own, mut last) = (Writer::<Untyped>::new(&worker.workspace), None);
    lookups.for_each(|Lookup { key, .. }, _| match last.replace(start_of(key)) == Some(start_of(key)) {
        true => Ok(()),
        false => own.push(&start_of(key).to_be_bytes(), [1, 0]),
    })?;
    let all = worker.share(&own.finish()?)?;
    worker.once(|| {
        let mut starts = Vec::with_capacity(all.entries() as usize);
        all.for_each(|start, _| {
            starts.extend(start.try_into().map(u64::from_be_bytes));
            Ok(())
        })?;
        Ok(starts)
    })
}
