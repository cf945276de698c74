//! Runs each part through `dataflow::fold`, with dense ids in place of its rows' names.

use differential_dataflow::consolidation::consolidate_updates;
use foldhash::HashMap;

use super::parts::{Part, Waiting, item_bytes, unpack};
use crate::dataflow::{self, BEFORE, Id, Item, NOW, Update};
use crate::runs::{Merge, Run};
use crate::workspace::Workspace;
use crate::{Error, Result};

/// The memory that a record takes on its way through the dataflow, at most.
const RECORD_SIZE: usize = 240;

/// A part that is still too large after this many splits is many copies of few links.
const MOST_SPLITS: usize = 3;

pub(super) struct Folder<'a> {
    pub drop_duplicates: bool,
    /// In a store, the copies of each item from before the update.
    pub old_items: Option<&'a [Run]>,
    pub workspace: &'a Workspace,
}

/// Takes a row whose count changes, and by how much.
type Take<'a> = &'a mut dyn FnMut(&[u8], i64) -> Result<()>;

impl Folder<'_> {
    /// The change in the rows, keyed by part and name, and that in the items if they are stored.
    pub fn runs(&self, parts: Vec<Part>) -> Result<(Run, Run)> {
        let runs = self.workspace.map(numbered(parts), |(number, part)| {
            let (mut rows, mut key) = (self.workspace.run_writer(), vec![number]);
            let items = self.part(number, part, true, &mut |name, change| {
                key.truncate(1);
                key.extend_from_slice(name);
                rows.push(&key, [0, change])
            })?;
            Ok((rows.finish()?, items))
        })?;
        let (rows, items): (Vec<Run>, Vec<Run>) = runs.into_iter().unzip();
        Ok((Run::concat(rows), Run::concat(items)))
    }

    /// Gives each changed row to `take` once, and returns the change in the items if they are stored.
    pub fn part(&self, number: u8, part: Part, in_order: bool, take: Take<'_>) -> Result<Run> {
        if self.fits(&part) {
            return self.whole(number, part, in_order, take);
        }
        // Rows add up over any split of their items.
        let mut sorter = self.workspace.sorter();
        let items = self
            .split(number, part, 0, &mut |name, change| sorter.push([change, 0], |key| key.extend(name)))?;
        let runs = sorter.finish()?;
        let mut rows = Merge::new(&runs);
        while let Some((name, [change, _])) = rows.next()? {
            take(name, change)?;
        }
        Ok(items)
    }

    fn fits(&self, part: &Part) -> bool {
        part.size(RECORD_SIZE) <= self.workspace.working_for_each()
    }

    /// Deals a part again, by the byte at `depth` of its items.
    fn split(&self, number: u8, part: Part, depth: usize, take: Take<'_>) -> Result<Run> {
        let spool = self.workspace.spool.clone();
        let (mut waiting, mut buffer) = (Waiting::new(spool, self.workspace.working_for_each()), Vec::new());
        for (chunk, _) in part.chunks {
            for record in unpack(chunk.load(&mut buffer)?) {
                waiting.push(item_bytes(record.item)[depth].into(), record);
                waiting.tidy()?;
            }
        }
        let mut items = Vec::new();
        for (_, piece) in numbered(Waiting::gather([waiting])?) {
            items.push(match self.fits(&piece) || depth + 1 == MOST_SPLITS {
                true => self.whole(number, piece, true, take)?,
                false => self.split(number, piece, depth + 1, take)?,
            });
        }
        Ok(Run::concat(items))
    }

    fn whole(&self, number: u8, part: Part, in_order: bool, take: Take<'_>) -> Result<Run> {
        let mut updates = Vec::with_capacity(part.records());
        let bytes = part.load()?;
        let mut ids: HashMap<&[u8], Id> = HashMap::default();
        let mut names: Vec<&[u8]> = Vec::new();
        let mut last: (&[u8], Id) = (&[], 0);
        for record in unpack(&bytes) {
            if !std::ptr::eq(record.row, last.0) {
                let id = *ids.entry(record.row).or_insert_with(|| {
                    names.push(record.row);
                    names.len() as Id - 1
                });
                last = (record.row, id);
            }
            updates.push(((last.1, record.item), NOW, record.copies));
        }
        drop(ids);
        let items = match self.old_items.filter(|_| self.drop_duplicates) {
            Some(old) => self.add_old_copies(number, old, &mut updates)?,
            None => Run::default(),
        };
        let mut rows =
            dataflow::run(|scope| dataflow::fold(dataflow::feed(scope, updates), self.drop_duplicates));
        if in_order {
            rows.sort_unstable_by_key(|&(id, _)| names[id as usize]);
        }
        rows.into_iter().try_for_each(|(id, change)| take(names[id as usize], change))?;
        Ok(items)
    }

    /// Looks up only the items that change, and returns their changes.
    fn add_old_copies(&self, number: u8, old: &[Run], updates: &mut Vec<Update<(Id, Item)>>) -> Result<Run> {
        consolidate_updates(updates);
        updates.sort_unstable_by_key(|&((_, item), ..)| item);
        let (mut old, mut changes) = (Merge::new(old), self.workspace.run_writer());
        let mut key = [number; 17];
        for index in 0..updates.len() {
            let (link @ (_, item), _, change) = updates[index];
            key[1..].copy_from_slice(&item_bytes(item));
            let [copies, _] = old.get(&key)?;
            if copies + change < 0 {
                return Err(Error::corrupt(
                    "the store",
                    "its counts lack a link that it holds; `track` recounts",
                ));
            }
            updates.extend((copies != 0).then_some((link, BEFORE, copies)));
            changes.push(&key, [change, 0])?;
        }
        changes.finish()
    }
}

/// The parts that hold anything, with their numbers.
pub(super) fn numbered(parts: Vec<Part>) -> impl Iterator<Item = (u8, Part)> + Send {
    (0..=u8::MAX).zip(parts).filter(|(_, part)| !part.chunks.is_empty())
}
