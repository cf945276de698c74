//! Joins revisits with the originals of their key, and makes the capture that each stands for.
//!
//! Both are in order of time, so one pass finds each revisit's newest original, however many captures a URL has.

use super::key::Key;
use super::lookups::{Lookup, Lookups, Presence, unpack_revisit};
use crate::capture::packed::{self, Header};
use crate::capture::{Capture, Link, Role};
use crate::common::Result;
use crate::dataflow::relations::Copies;
use crate::dataflow::runtime::Worker;
use crate::relation::{Relation, Sorter};

/// The best original so far.
#[derive(Default)]
struct Candidate {
    key: Option<Key>,
    packed: Vec<u8>,
}

impl Candidate {
    /// Of those with one key the first stays, which is a page if any is.
    fn offer(&mut self, original: Lookup<'_>) {
        if self.key.replace(original.key) != Some(original.key) {
            original.capture.clone_into(&mut self.packed);
        }
    }

    /// A revisit that says it succeeded cannot take the links of an error page, which were never read.
    fn for_revisit(&self, revisit: Lookup<'_>) -> Option<&[u8]> {
        self.key.filter(|key| key.hash == revisit.key.hash)?;
        let says_success = matches!(Header::of(revisit.capture).status, Some(200..300));
        (!says_success || is_success(Header::of(&self.packed).status)).then_some(&self.packed)
    }
}

/// A revisit, with its packed original before a change and after it.
struct Joined<'a> {
    revisit: Lookup<'a>,
    copies: i64,
    before: Option<&'a [u8]>,
    after: Option<&'a [u8]>,
}

fn join(
    worker: &Worker,
    lookups: &Relation<Lookups>,
    mut visit: impl FnMut(Joined<'_>) -> Result<()>,
) -> Result<()> {
    let (mut before, mut after) = (Candidate::default(), Candidate::default());
    lookups.for_each(|lookup, Copies(copies)| {
        worker.check()?;
        if lookup.is_revisit {
            let (before, after) = (before.for_revisit(lookup), after.for_revisit(lookup));
            return visit(Joined { revisit: lookup, copies, before, after });
        }
        if lookup.presence.is_before() {
            before.offer(lookup);
        }
        if lookup.presence.is_after() {
            after.offer(lookup);
        }
        Ok(())
    })
}

/// Gives `retry` each revisit that finds no original and has another key, with its presence. Returns the others.
pub(super) fn settle(
    worker: &Worker,
    lookups: &Relation<Lookups>,
    mut retry: impl FnMut(&mut Capture, Presence) -> Result<()>,
) -> Result<Relation<Lookups>> {
    let (mut settled, mut capture) = (Sorter::new(&worker.workspace), Capture::default());
    join(worker, lookups, |Joined { revisit, copies, before, after }| {
        let (is_before, is_after) = (revisit.presence.is_before(), revisit.presence.is_after());
        let has_more_keys = unpack_revisit(revisit.capture, &mut capture);
        let (lacks_before, lacks_after) =
            (has_more_keys && before.is_none(), has_more_keys && after.is_none());
        if let Some(presence) = Presence::of(is_before && lacks_before, is_after && lacks_after) {
            (0..copies).try_for_each(|_| retry(&mut capture.clone(), presence))?;
        }
        let presence = Presence::of(is_before && !lacks_before, is_after && !lacks_after);
        presence.map_or(Ok(()), |presence| settled.push(Lookup { presence, ..revisit }, Copies(copies)))
    })?;
    settled.finish()
}

/// Gives `take` each capture that a revisit starts or stops standing for, with the change in its copies.
pub(in crate::dataflow) fn resolve(
    worker: &Worker,
    lookups: &Relation<Lookups>,
    mut take: impl FnMut(&mut Capture, i64) -> Result<()>,
) -> Result<()> {
    let (mut capture, mut original) = (Capture::default(), Capture::default());
    join(worker, lookups, |Joined { revisit, copies, before, after }| {
        if revisit.presence == Presence::Both && before == after {
            return Ok(());
        }
        let changes =
            [(revisit.presence.is_before(), before, -copies), (revisit.presence.is_after(), after, copies)];
        for (_, found, copies) in changes.into_iter().filter(|&(is_there, ..)| is_there) {
            unpack_revisit(revisit.capture, &mut capture);
            found.inspect(|found| _ = packed::unpack(found, &mut original));
            stand_for(&mut capture, found.and(Some(&original)));
            take(&mut capture, copies)?;
        }
        Ok(())
    })
}

/// Gives `take` each page that a revisit stands for by its original's name or digest, with its presence.
pub(super) fn for_each_page(
    worker: &Worker,
    lookups: &Relation<Lookups>,
    mut take: impl FnMut(&mut Capture, Presence) -> Result<()>,
) -> Result<()> {
    let (mut capture, mut original) = (Capture::default(), Capture::default());
    join(worker, lookups, |Joined { revisit, before, after, .. }| {
        let found = [
            (Presence::Before, before.filter(|_| revisit.presence.is_before())),
            (Presence::After, after.filter(|_| revisit.presence.is_after())),
        ];
        for (presence, found) in found.into_iter().filter(|_| !revisit.key.is_by_time()) {
            let Some(found) = found else { continue };
            unpack_revisit(revisit.capture, &mut capture);
            packed::unpack(found, &mut original);
            stand_for(&mut capture, Some(&original));
            capture.digest.clear();
            take(&mut capture, presence)?;
        }
        Ok(())
    })
}

fn is_success(status: Option<u16>) -> bool {
    matches!(status, None | Some(200..300))
}

/// Makes of a revisit what a crawl in full would have held. It stays a revisit if it may be a page, and lacks its links.
fn stand_for(revisit: &mut Capture, original: Option<&Capture>) {
    let own = revisit.status.filter(|&status| status != 304);
    revisit.from_revisit = true;
    match original {
        _ if revisit.asks_for_no_body() => revisit.role = Role::Response,
        _ if !is_success(own) => {
            revisit.role = Role::Response;
            let lacks_location = matches!(own, Some(300..400)) && revisit.links().len() == 0;
            original
                .filter(|original| lacks_location && original.status == own)
                .inspect(|&one| revisit.copy_links(one));
        }
        Some(original) => {
            take_links(revisit, original);
            if own.is_none() && revisit.header_canonical.is_empty() {
                revisit.header_canonical.clone_from(&original.header_canonical);
            }
            revisit.is_nofollow |= own.is_none() && original.is_nofollow;
            revisit.text.clone_from(&original.text);
            (revisit.role, revisit.status) = (original.role, own.or(original.status));
            (revisit.form, revisit.size) = (original.form, original.size);
        }
        None if revisit.media_type.is_empty() || revisit.media_type.contains("html") => {}
        None => (revisit.role, revisit.status) = (Role::Response, own.or(Some(200))),
    }
}

/// Puts the original's links before the one that its own `Refresh` header may have given it.
fn take_links(revisit: &mut Capture, original: &Capture) {
    let own = revisit.links().next().filter(|&own| original.links().last() != Some(own));
    let own = own.map(|link| (link.href.to_owned(), link.kind, link.stays));
    revisit.copy_links(original);
    if let Some((href, kind, stays)) = own {
        revisit.push(Link { stays, ..Link::new(&href, kind) });
    }
}
