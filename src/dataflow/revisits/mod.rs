//! Gives each revisit of a deduplicated crawl the links of its original.
//!
//! Revisits are gathered while the input is read. Only if there are any is it read again, for the captures that they
//! look for. Both go to the part of the `key` that they share, and there `join` brings them together. A revisit
//! that finds nothing there moves on to its next key.

mod join;
mod key;
mod lookups;
mod mappers;

use std::sync::Arc;

pub(super) use join::resolve;
use lookups::Lookups;
use mappers::{KeyMapper, KeyStarts, OriginalMapper, RevisitMapper, start_of};
use timely::dataflow::ProbeHandle;

use super::checkpoint::Checkpoint;
use super::mapping::{CaptureInput, CaptureStream, MapOperator, Mapper, OwnFiles};
use super::relations::Copies;
use super::runtime::{Round, Worker};
use crate::capture::{Capture, Extra, Kinds};
use crate::common::Result;
use crate::input::{InputOptions, Origin, Source};
use crate::relation::{Relation, Untyped, Writer};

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

/// Where the originals of a change's revisits are looked for.
pub(super) struct Searched<'a> {
    pub arriving: &'a [Source],
    pub options: &'a InputOptions,
    pub in_store: Option<&'a StoredFiles>,
    pub checkpoint: Option<&'a Checkpoint>,
}

/// Gathers the revisits of a change.
pub(super) struct Revisits<'w>(MapOperator<'w, RevisitMapper>);

impl<'w> Revisits<'w> {
    pub fn new(worker: &'w Worker, kinds: Kinds) -> Revisits<'w> {
        Revisits(MapOperator::new(worker, RevisitMapper::new(kinds, 0), 2, 4))
    }

    pub fn connect(&self, captures: &CaptureStream<'_>, probe: &ProbeHandle<Round>) {
        self.0.connect(captures, probe);
    }

    /// The revisits of this worker's parts with their originals, or `None` if no worker has a revisit.
    pub fn find_originals(self, change: &Searched<'_>) -> Result<Option<Relation<Lookups>>> {
        let (worker, kinds) = (self.0.worker(), self.0.mapper().kinds);
        if let Some(store) = change.in_store.filter(|store| !store.revisiting.is_empty()) {
            // A stored revisit changes only if a capture with its key comes or goes.
            let keys = MapOperator::new(worker, KeyMapper, 1, 4);
            feed(&keys, &[(&store.added, 1), (&store.removed, 1)], change, Kinds::default())?;
            let keys = keys.take_outputs().swap_remove(0).into_relation(worker, Copies)?;
            self.0.mapper().only = Some(wanted(worker, &keys)?);
            feed(&self.0, &[(&store.revisiting, 0)], change, kinds)?;
            // Unless some go by time, since the newest earlier page may be any other revisit.
            if self.any_go_by_time()? {
                self.0.mapper().is_inverted = true;
                feed(&self.0, &[(&store.revisiting, 0)], change, kinds)?;
            }
        }
        let mut outputs = self.0.take_outputs();
        let revisits = outputs.remove(0).into_relation::<Lookups>(worker, Copies)?;
        if is_empty_everywhere(worker, &revisits)? {
            return Ok(None);
        } else if !kinds.has(Extra::Originals) {
            return Ok(Some(revisits));
        }
        let wanted = wanted(worker, &outputs.remove(0).into_relation(worker, Copies)?)?;
        let new_operator = || {
            let mapper = OriginalMapper { kinds, wanted: Arc::clone(&wanted), original: Capture::default() };
            MapOperator::new(worker, mapper, 1, 1)
        };
        let originals = new_operator();
        match change.in_store {
            Some(store) => feed(
                &originals,
                &[(&store.staying, 0), (&store.added, 1), (&store.removed, -1)],
                change,
                kinds,
            ),
            None => feed(&originals, &[(&holders_of_originals(change.arriving), 1)], change, kinds),
        }?;
        let originals = originals.take_outputs().swap_remove(0).into_relation(worker, Copies)?;
        let found = at_their_keys(worker, revisits.clone(), &originals, kinds)?.plus(&originals);
        if !self.any_go_by_time()? {
            return Ok(Some(found));
        }
        // A revisit that has found its original is a page, which a later 304 may repeat.
        let of_originals = new_operator();
        let mut input = CaptureInput::new(worker, |captures, probe| of_originals.connect(&captures, probe));
        join::for_each_page(worker, &found, |page, presence| input.push(page, presence as i64))?;
        input.finish()?;
        let originals =
            originals.plus(&of_originals.take_outputs().swap_remove(0).into_relation(worker, Copies)?);
        Ok(Some(at_their_keys(worker, revisits, &originals, kinds)?.plus(&originals)))
    }

    fn any_go_by_time(&self) -> Result<bool> {
        let own = self.0.mapper().met_by_time;
        Ok(self.0.worker().all(own)?.into_iter().any(|met| met > 0))
    }
}

/// Moves each revisit to the first of its keys that has an original, or else to its last.
fn at_their_keys(
    worker: &Worker,
    mut searching: Relation<Lookups>,
    originals: &Relation<Lookups>,
    kinds: Kinds,
) -> Result<Relation<Lookups>> {
    let (mut settled, mut tried) = (Relation::default(), 0);
    while !is_empty_everywhere(worker, &searching)? {
        tried += 1;
        let next = MapOperator::new(worker, RevisitMapper::new(kinds, tried), 1, 4);
        let mut input = CaptureInput::new(worker, |captures, probe| next.connect(&captures, probe));
        let retry = |revisit: &mut Capture, presence| input.push(revisit, presence as i64);
        settled = settled.plus(&join::settle(worker, &searching.plus(originals), retry)?);
        input.finish()?;
        searching = next.take_outputs().swap_remove(0).into_relation(worker, Copies)?;
    }
    Ok(settled)
}

fn is_empty_everywhere(worker: &Worker, relation: &Relation<Lookups>) -> Result<bool> {
    Ok(worker.all(relation.is_empty())?.into_iter().all(|is_empty| is_empty))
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
    change: &Searched<'_>,
    kinds: Kinds,
) -> Result<()> {
    let worker = operator.worker();
    let opened = lists
        .iter()
        .map(|(sources, _)| OwnFiles::open(worker, sources, change.checkpoint))
        .collect::<Result<Vec<_>>>()?;
    let mut input = CaptureInput::new(worker, |captures, probe| operator.connect(&captures, probe));
    for (files, &(_, copies)) in opened.iter().zip(lists) {
        files.feed(&mut input, change.options, kinds, copies)?;
    }
    input.finish()
}

/// The start of every key that any worker has, in order.
fn wanted(worker: &Worker, lookups: &Relation<Lookups>) -> Result<KeyStarts> {
    let (mut own, mut last) = (Writer::<Untyped>::new(&worker.workspace), None);
    lookups.for_each(|lookups::Lookup { key, .. }, _| {
        match last.replace(start_of(key)) == Some(start_of(key)) {
            true => Ok(()),
            false => own.push(&start_of(key).to_be_bytes(), [1, 0]),
        }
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
