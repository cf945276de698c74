//! Spreads a heavy part over all workers, as when one site has half of the links.
//!
//! Its records go by their fingerprints, so duplicates still meet. Each sender decides for itself when a part is heavy.
//! Once any has, the part's owner in the end spreads what it has got too, so the result does not depend on who did.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::parts::{Batch, Packer, Part, Parts, exchange_by_part, merge_duplicates};
use super::{Feed, Worker};
use crate::common::Result;

/// About how many bytes wait in batches that are still being filled, most of them for light parts.
const UNSEEN: usize = if cfg!(test) { 200 } else { 8 << 20 };

/// Stands between a worker's packers and the exchange.
pub(crate) struct Spreader {
    workers: usize,
    memory: usize,
    /// The bytes so far of each output: in each part, and in all.
    sent: Vec<(Vec<usize>, usize)>,
    /// Records that are to be spread, by the output that they will arrive in, and their part.
    held: BTreeMap<(usize, Part), Vec<u8>>,
    bytes_held: usize,
}

impl Spreader {
    /// What it spreads of an output arrives in another, whose number is greater by `outputs`.
    pub fn new(worker: &Worker, outputs: usize) -> Spreader {
        Spreader {
            workers: worker.peers,
            memory: (worker.workspace.working_for_each() / 16).min(worker.peers << 17),
            sent: vec![(vec![0; worker.parts], UNSEEN); outputs],
            held: BTreeMap::new(),
            bytes_held: 0,
        }
    }

    /// A part is heavy while it has over half of what each worker would get if all got the same.
    pub fn pass(&mut self, batch: Batch, ready: &mut Vec<Batch>) -> Result<()> {
        let (parts, all) = &mut self.sent[batch.output];
        let own = &mut parts[batch.part.0 as usize];
        (*own, *all) = (*own + batch.bytes.len(), *all + batch.bytes.len());
        if *own * 2 * self.workers <= *all {
            ready.push(batch);
        } else {
            self.hold(
                (batch.output + self.sent.len(), batch.part),
                batch.bytes.load(&mut Vec::new())?,
                ready,
            );
        }
        Ok(())
    }

    fn hold(&mut self, place: (usize, Part), records: &[u8], ready: &mut Vec<Batch>) {
        self.held.entry(place).or_default().extend_from_slice(records);
        self.bytes_held += records.len();
        if self.bytes_held >= self.memory {
            self.flush(ready);
        }
    }

    /// Duplicates are merged first, since many copies of one record would all go to one worker.
    pub fn flush(&mut self, ready: &mut Vec<Batch>) {
        self.bytes_held = 0;
        for ((output, part), records) in std::mem::take(&mut self.held) {
            let mut packer = Packer::new(output, self.workers, 2 * self.memory);
            merge_duplicates(&records, |record| {
                packer.push(Part((record.fingerprint as u64 % self.workers as u64) as u32), record);
            });
            packer.flush();
            ready.extend(packer.full.into_iter().map(|batch| Batch {
                part,
                receiver: batch.part.0,
                ..batch
            }));
        }
    }
}

/// Moves what is left of the heavy parts from their owners into `spread`. Returns `None` if no part is heavy.
pub(crate) fn complete(worker: &Worker, own: &mut Parts, spread: Parts) -> Result<Option<Parts>> {
    let heavy = BTreeSet::from_iter(worker.all(spread.numbers())?.concat());
    if heavy.is_empty() {
        return Ok(None);
    }
    let outputs = Rc::new(RefCell::new(vec![spread]));
    let mut feed = Feed::new(worker, |batches, probe| exchange_by_part(worker, batches, probe, &outputs));
    let (mut spreader, mut ready, mut buffer) = (Spreader::new(worker, 0), Vec::new(), Vec::new());
    let mut send = |ready: &mut Vec<Batch>| {
        ready
            .drain(..)
            .map(|batch| (batch.bytes.len(), batch))
            .try_for_each(|(size, batch)| feed.send(batch, size))
    };
    for part in heavy {
        for records in own.remove(part).batches {
            spreader.hold((0, part), records.load(&mut buffer)?, &mut ready);
            send(&mut ready)?;
        }
    }
    spreader.flush(&mut ready);
    send(&mut ready)?;
    feed.finish()?;
    Ok(outputs.take().pop())
}
