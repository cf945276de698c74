//! `--recrawl latest`: which captures start or stop being the newest of their page.

use foldhash::HashMap;

use super::history::History;
use super::relations::Copies;
use super::runtime::Worker;
use super::runtime::local::{self, BEFORE, Collection, Epoch, Id, NOW};
use crate::capture::{Capture, Role};
use crate::common::{NameTable, Result, Time};
use crate::method::Rules;
use crate::relation::{Encode, Relation, Schema};

/// The memory that a capture takes in differential, besides its bytes.
const CAPTURE_SIZE: usize = 256;

/// The answer to a POST or a range counts only while its page has no whole one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
struct Recency {
    is_whole_get: bool,
    time: Option<Time>,
}

/// Of each page's captures, those that share the newest time.
fn newest(captures: Collection<'_, (Id, (Recency, Id))>) -> Collection<'_, Id> {
    let kept = captures.reduce(|_page, captures, kept| {
        let present = captures.iter().rev().filter(|(_, copies)| *copies > 0);
        let latest = present.clone().next().map(|((time, _), _)| *time);
        let tied = present.take_while(|((time, _), _)| Some(*time) == latest);
        kept.extend(tied.map(|&(&(_, capture), copies)| (capture, copies)));
    });
    kept.map(|(_, capture)| capture)
}

/// Gives `take` each capture whose counted copies change under these rules. Returns
/// the change in the number of captures that a newer one replaces.
///
/// Only the pages that change are looked up in `stored`.
pub(super) fn changes(
    worker: &Worker,
    stored: &Relation<History>,
    change: &Relation<History>,
    rules: &Rules,
    reads_links: bool,
    mut take: impl FnMut(&mut Capture, i64) -> Result<()>,
) -> Result<i64> {
    let most_bytes = (worker.workspace.working_for_each() / 4).min(4 << 20);
    let (mut stored, mut pages, mut page, mut superseded) =
        (stored.reader(), Pages::default(), Vec::new(), 0);
    change.for_each(|capture, Copies(change)| {
        if capture.page != page {
            if pages.bytes >= most_bytes {
                worker.poll()?;
                superseded += std::mem::take(&mut pages).run(rules, reads_links, &mut take)?;
            }
            capture.page.clone_into(&mut page);
            stored.within(capture.page)?.for_each(|capture, Copies(copies)| {
                pages.push(capture, BEFORE, copies);
                Ok(())
            })?;
        }
        pages.push(capture, NOW, change);
        Ok(())
    })?;
    Ok(superseded + pages.run(rules, reads_links, &mut take)?)
}

/// The whole history of some pages.
#[derive(Default)]
struct Pages {
    key: Vec<u8>,
    captures: NameTable,
    deltas: Vec<(Id, Epoch, i64)>,
    bytes: usize,
}

impl Pages {
    fn push(&mut self, capture: impl Encode, epoch: Epoch, copies: i64) {
        self.key.clear();
        capture.encode(&mut self.key);
        self.deltas.push((self.captures.id(&self.key), epoch, copies));
        self.bytes += self.key.len() + CAPTURE_SIZE;
    }

    fn run(
        self,
        rules: &Rules,
        reads_links: bool,
        take: &mut impl FnMut(&mut Capture, i64) -> Result<()>,
    ) -> Result<i64> {
        let (mut pages, mut period, mut deltas) = (HashMap::default(), String::new(), Vec::new());
        // For each capture, the change in its copies, and the change in those that count.
        let (mut arrived, mut counted) = (vec![0; self.captures.len()], vec![0; self.captures.len()]);
        for &(id, epoch, copies) in &self.deltas {
            let (capture, change) =
                (History::decode(self.captures.name(id)), if epoch == NOW { copies } else { 0 });
            let header = capture.header();
            arrived[id as usize] += change;
            // A URL list says nothing of links. What the rules reject is passed on, to be tallied.
            if (reads_links && header.role == Role::Listed)
                || (header.is_host && rules.keeps_all_of_hosts)
                || rules.check_revisit(header.from_revisit, header.role).is_err()
                || !capture.has_valid_page()
                || rules.check_period(header.crawl, header.time, &mut period).is_err()
            {
                counted[id as usize] += change;
                continue;
            }
            let next = pages.len() as Id;
            let page = *pages.entry((capture.page, period.clone())).or_insert(next);
            let recency =
                Recency { is_whole_get: header.is_whole_get, time: header.exported.or(header.time) };
            deltas.push(((page, (recency, id)), epoch, copies));
        }
        for (id, change) in local::run(|scope| newest(local::collection(scope, deltas))) {
            counted[id as usize] += change;
        }
        let (mut capture, mut superseded) = (Capture::default(), 0);
        for (id, (arrived, counted)) in (0..).zip(arrived.into_iter().zip(counted)) {
            let stored = History::decode(self.captures.name(id));
            superseded += if stored.header().role == Role::Response { 0 } else { arrived - counted };
            if counted != 0 {
                stored.read_into(&mut capture);
                take(&mut capture, counted)?;
            }
        }
        Ok(superseded)
    }
}
