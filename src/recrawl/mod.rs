//! `--recrawl latest`: which captures start or stop being the newest of their page.

mod history;

use foldhash::HashMap;
pub(crate) use history::History;
use history::{Entry, UNDATED};

use crate::Result;
use crate::analysis::Rules;
use crate::capture::{Capture, Role};
use crate::dataflow::{self, BEFORE, Id, NOW};
use crate::runs::{Counts, Merge, Run};
use crate::workspace::Workspace;

/// The memory that a capture takes in the dataflow, besides its bytes.
const CAPTURE_SIZE: usize = 256;

/// What decides the newest capture for one analysis: its date filters and its periods.
pub(crate) struct Judge<'a> {
    pub rules: &'a Rules,
    pub reads_links: bool,
}

/// How the copies of a capture change: those that count, and those that a newer capture replaces.
pub(crate) struct Verdict<'a> {
    pub capture: &'a Capture,
    pub counted: i64,
    pub superseded: i64,
}

/// Gives `take` each judge's verdicts, with the judge's index. Only pages that change are looked up in `old`.
pub(crate) fn settle<S: Send>(
    old: &[Run],
    changes: &[Run],
    judges: &[Judge<'_>],
    states: &mut [S],
    workspace: &Workspace,
    take: impl Fn(&mut S, usize, Verdict<'_>) -> Result<()> + Sync,
) -> Result<()> {
    let batch_size = (workspace.working_for_each() / 4).min(4 << 20);
    workspace.share(states, (0..=u8::MAX).filter(|_| !changes.is_empty()), |state, part| {
        let (mut old, mut changes, mut batch) = (Merge::new(old), Merge::new(changes), Batch::default());
        let mut run = |batch: Batch| {
            let mut judges = judges.iter().enumerate();
            judges.try_for_each(|(index, judge)| batch.run(judge, |verdict| take(state, index, verdict)))
        };
        let mut page = Vec::new();
        changes.within(&[part])?;
        while let Some((key, [change, _])) = changes.next()? {
            if page.is_empty() || !key.starts_with(&page) {
                if batch.keys.len() + batch.entries.len() * CAPTURE_SIZE >= batch_size {
                    run(std::mem::take(&mut batch))?;
                }
                Entry::new(key).page.clone_into(&mut page);
                old.within(&page)?;
                while let Some((key, [copies, _])) = old.next()? {
                    batch.push(key, [copies, 0]);
                }
            }
            batch.push(key, [0, change]);
        }
        if batch.entries.is_empty() { Ok(()) } else { run(batch) }
    })
}

/// The whole history of some pages.
#[derive(Default)]
struct Batch {
    keys: Vec<u8>,
    /// Where each key is, its copies before the update, and their change.
    entries: Vec<(std::ops::Range<usize>, Counts)>,
}

impl Batch {
    fn push(&mut self, key: &[u8], counts: Counts) {
        self.entries.push((self.keys.len()..self.keys.len() + key.len(), counts));
        self.keys.extend_from_slice(key);
    }

    fn run(&self, judge: &Judge<'_>, mut take: impl FnMut(Verdict<'_>) -> Result<()>) -> Result<()> {
        let (mut pages, mut ids, mut period) = (HashMap::default(), HashMap::default(), String::new());
        let mut updates = Vec::new();
        // Each capture, the change in its copies, and the change in those that count.
        let mut captures: Vec<(Entry<'_>, i64, i64)> = Vec::new();
        for (key, [copies, change]) in
            self.entries.iter().map(|(at, counts)| (&self.keys[at.clone()], *counts))
        {
            let entry = Entry::new(key);
            let id = *ids.entry(key).or_insert_with(|| {
                captures.push((entry, 0, 0));
                captures.len() as Id - 1
            });
            captures[id as usize].1 += change;
            let time = Some(entry.time).filter(|&time| time != UNDATED);
            // A URL list says nothing of links. What the rules reject is passed on, to be tallied.
            if (judge.reads_links && entry.role == Role::Listed)
                || !entry.has_valid_page()
                || judge.rules.check_date(time, &mut period).is_err()
            {
                captures[id as usize].2 += change;
                continue;
            }
            let next = pages.len() as Id;
            let page = *pages.entry((entry.page, period.clone())).or_insert(next);
            let both = [(BEFORE, copies), (NOW, change)].into_iter().filter(|&(_, amount)| amount != 0);
            updates.extend(both.map(|(when, amount)| ((page, (entry.time, id)), when, amount)));
        }
        for (id, change) in dataflow::run(|scope| dataflow::newest(dataflow::feed(scope, updates))) {
            captures[id as usize].2 += change;
        }
        let mut capture = Capture::default();
        for (entry, change, counted) in captures {
            if counted != 0 {
                entry.decode(&mut capture);
            }
            let superseded = if entry.role == Role::Response { 0 } else { change - counted };
            take(Verdict { capture: &capture, counted, superseded })?;
        }
        Ok(())
    }
}
