//! Joins revisits with the originals of their key, and makes the capture that each stands for.

use std::cmp::Reverse;

use super::{Lookup, Lookups};
use crate::capture::packed::{self, Header};
use crate::capture::{Capture, Role};
use crate::common::{NameTable, Result, Time, varint};
use crate::dataflow::relations::Copies;
use crate::dataflow::runtime::Worker;
use crate::dataflow::runtime::local::{self, BEFORE, Collection, Delta, Id, NOW};
use crate::relation::Relation;

/// The memory that a capture takes in differential, besides its bytes.
const CAPTURE_SIZE: usize = 512;

/// A revisit, with its own time and the time that it names.
type Revisit = (Id, (Option<Time>, Option<Time>));
/// An original, with its time. One that is known by its digest has none, and suits any revisit.
type Original = (Id, Option<Time>);

/// Each revisit with its original, if it has one: the one that it names, or else the newest that is not later.
fn originals_of<'s>(
    revisits: Collection<'s, (Id, Revisit)>,
    originals: Collection<'s, (Id, Original)>,
) -> Collection<'s, (Id, Option<Id>)> {
    let candidates =
        revisits.clone().join_map(originals, |_, &(revisit, (own, named)), &(original, time)| {
            // A date in a reference often lacks the fraction of its second.
            let is_named = named.zip(time).is_some_and(|(named, time)| named / 1_000_000 == time / 1_000_000);
            (
                revisit,
                (is_named || time <= own || own.is_none()).then_some((is_named, time, Reverse(original))),
            )
        });
    let alone = revisits.map(|(_, (revisit, _))| (revisit, None));
    candidates.filter(|(_, rank)| rank.is_some()).concat(alone).reduce(|_, ranked, best| {
        let (copies, (rank, _)) = (ranked[0].1, ranked[ranked.len() - 1]);
        best.push((rank.map(|(.., Reverse(original))| original), copies));
    })
}

/// Gives `take` each capture that a revisit starts or stops standing for, with the change in its copies.
pub(in crate::dataflow) fn resolve(
    worker: &Worker,
    lookups: &Relation<Lookups>,
    mut take: impl FnMut(&mut Capture, i64) -> Result<()>,
) -> Result<()> {
    let most_bytes = (worker.workspace.working_for_each() / 4).min(8 << 20);
    // The originals of the current key wait here, since its revisits may fill several batches.
    let (mut batch, mut key, mut originals) = (Batch::default(), None, Vec::new());
    let mut has_originals = false;
    lookups.for_each(|lookup, Copies(copies)| {
        if key.replace(lookup.key) != Some(lookup.key) {
            originals.clear();
            has_originals = false;
        }
        if !lookup.is_revisit {
            // Of those without a time, the first that is there wins. So one for each kind of change is enough.
            let is_timeless = |bytes: &[u8]| Header::of(bytes).time.is_none();
            let has_like = || {
                originals.iter().any(|(bytes, change, _): &(Vec<u8>, i8, i64)| {
                    *change == lookup.change && is_timeless(bytes)
                })
            };
            if !(is_timeless(lookup.capture) && has_like()) {
                originals.push((lookup.capture.to_vec(), lookup.change, copies));
            }
            return Ok(());
        }
        if !std::mem::replace(&mut has_originals, true) {
            batch.keys += 1;
            for (capture, change, copies) in &originals {
                batch.push(Lookup { is_revisit: false, capture, change: *change, ..lookup }, *copies);
            }
        }
        batch.push(lookup, copies);
        if batch.bytes >= most_bytes {
            worker.poll()?;
            std::mem::take(&mut batch).run(&mut take)?;
            has_originals = false;
        }
        Ok(())
    })?;
    batch.run(&mut take)
}

/// Some revisits, and all the originals of their keys.
#[derive(Default)]
struct Batch {
    keys: Id,
    captures: NameTable,
    revisits: Vec<Delta<(Id, Revisit)>>,
    originals: Vec<Delta<(Id, Original)>>,
    bytes: usize,
}

impl Batch {
    fn push(&mut self, lookup: Lookup<'_>, copies: i64) {
        let header = Header::of(lookup.capture);
        // Captures come in the order of their bytes, so the ids of a key's originals rise as those do.
        let is_repeat = self
            .captures
            .len()
            .checked_sub(1)
            .is_some_and(|last| self.captures.name(last as Id) == lookup.capture)
            && self.originals.last().is_some_and(|((key, _), ..)| *key == self.keys && !lookup.is_revisit);
        let id = if is_repeat { self.captures.len() as Id - 1 } else { self.captures.push(lookup.capture) };
        let deltas =
            [(BEFORE, if lookup.change <= 0 { copies } else { 0 }), (NOW, copies * i64::from(lookup.change))];
        for (epoch, copies) in deltas.into_iter().filter(|&(_, copies)| copies != 0) {
            match lookup.is_revisit {
                true => self.revisits.push((
                    (self.keys, (id, (header.time, header.refers_to_time))),
                    epoch,
                    copies,
                )),
                false => self.originals.push(((self.keys, (id, header.time)), epoch, copies)),
            }
        }
        self.bytes += lookup.capture.len() + CAPTURE_SIZE;
    }

    fn run(self, take: &mut impl FnMut(&mut Capture, i64) -> Result<()>) -> Result<()> {
        let Batch { captures, revisits, originals, .. } = self;
        let changes = local::run(|scope| {
            originals_of(local::collection(scope, revisits), local::collection(scope, originals))
        });
        let (mut capture, mut original) = (Capture::default(), Capture::default());
        for ((revisit, found), copies) in changes {
            let mut file = packed::unpack(captures.name(revisit), &mut capture);
            capture.file = varint::take(&mut file) as usize;
            found.inspect(|&found| _ = packed::unpack(captures.name(found), &mut original));
            stand_for(&mut capture, found.and(Some(&original)));
            take(&mut capture, copies)?;
        }
        Ok(())
    }
}

/// Makes of a revisit what a crawl in full would have held. It stays a revisit if it may be a page, and lacks its links.
fn stand_for(revisit: &mut Capture, original: Option<&Capture>) {
    let is_success = |status| matches!(status, None | Some(200..300));
    let own = revisit.status.filter(|&status| status != 304);
    revisit.from_revisit = true;
    match original.filter(|original| own.is_none() || is_success(original.status)) {
        _ if !is_success(own) => revisit.role = Role::Response,
        Some(original) => {
            revisit.copy_links(original);
            revisit.text.clone_from(&original.text);
            (revisit.role, revisit.status) = (original.role, own.or(original.status));
            (revisit.form, revisit.size) = (original.form, original.size);
        }
        None if revisit.media_type.is_empty() || revisit.media_type.contains("html") => {}
        None => (revisit.role, revisit.status) = (Role::Response, own.or(Some(200))),
    }
}
