//! Drops duplicates at X-Y, and counts the links that remain in each row, one part at a time.

use differential_dataflow::consolidation::consolidate_updates;
use differential_dataflow::operators::ThresholdTotal;

use super::rank::Ranker;
use super::relations::{Copies, Item, Items, LinkCount, Relations, RowKey, Rows};
use super::runtime::local::{self, BEFORE, Collection, Delta, Id, NOW};
use super::runtime::parts::{FEWEST_PARTS, Packer, Part, PartRecords, Parts};
use super::runtime::{Worker, arrange, spread};
use super::{Goal, reduce};
use crate::common::{Error, NameTable, Result};
use crate::method::Method;
use crate::relation::{Relation, Sorter, Writer};

/// The memory that a record takes on its way through differential, at most.
const RECORD_SIZE: usize = 240;
/// A part that is still too large after this many splits is many copies of few links.
const MOST_SPLITS: usize = 3;

/// A link cut to X-Y: the id of its row, and the two halves of its fingerprint.
pub(super) type CutLink = (Id, (u64, u64));

/// Each link once, if it has any copies. Differential's own `distinct` would take a negative count for a link.
pub(super) fn distinct(links: Collection<'_, CutLink>) -> Collection<'_, CutLink> {
    arrange(links).threshold_total(|_, &copies| i64::from(copies > 0))
}

/// How many links each row stands for, as its multiplicity.
pub(super) fn links_of_rows(links: Collection<'_, CutLink>, drops_duplicates: bool) -> Collection<'_, Id> {
    let remaining = if drops_duplicates { distinct(links) } else { links };
    reduce::sum(local::map(remaining, |(row, _)| row))
}

/// The change in the rows and, for a store, in the items. With a ranker, the rows go there and not into the change.
pub(super) fn rows(
    worker: &Worker,
    mut links: Parts,
    spread: Option<Parts>,
    method: &Method,
    stored: &Relations,
    goal: Goal,
    mut ranker: Option<&mut Ranker>,
) -> Result<Relations> {
    let mut step = DistinctStep::new(worker, method.drops_duplicates());
    step.example_cells = method.example_cells();
    step.stored_items = (goal == Goal::Store && method.drops_duplicates()).then_some(&stored.items);
    let mut rows = Writer::<Rows>::new(&worker.workspace);
    let in_order = ranker.is_none();
    let take: Take<'_> = &mut |row, count| match &mut ranker {
        Some(ranker) => ranker.push_row(row.cells, count.0),
        None => rows.push(row, count),
    };
    let heavy = spread.map(|spread| spread::complete(worker, &mut links, spread)).transpose()?.flatten();
    for (part, records) in links {
        step.part(part, records, in_order, take)?;
    }
    if let Some(heavy) = heavy {
        // Each worker counts its share of a heavy part, and the part's owner adds up the rows of all.
        let count = |(part, records)| Ok((worker.owner_of(part), step.pieces(part, records)?));
        let pieces = heavy.into_iter().map(count).collect::<Result<Vec<_>>>()?;
        step.add_up(&worker.send_relations(pieces.iter().map(|(owner, rows)| (*owner, rows)))?, take)?;
    }
    Ok(Relations { items: step.items.finish()?, rows: rows.finish()?, ..Relations::default() })
}

/// The copies of each name in these parts, with no duplicates dropped.
pub(super) fn copies_of_names(worker: &Worker, records: Parts) -> Result<Relation<Rows>> {
    let (mut step, mut rows) = (DistinctStep::new(worker, false), Writer::<Rows>::new(&worker.workspace));
    for (part, records) in records {
        step.part(part, records, true, &mut |row, count| rows.push(row, count))?;
    }
    rows.finish()
}

/// Takes a row whose count changes, and by how much.
type Take<'a> = &'a mut dyn FnMut(RowKey<'_>, LinkCount) -> Result<()>;

struct DistinctStep<'a> {
    worker: &'a Worker,
    drops_duplicates: bool,
    /// How many of a name's last cells are an example, and no part of the row. Each row keeps its first one, bytewise.
    example_cells: usize,
    /// In a store, the copies of each link from before the update.
    stored_items: Option<&'a Relation<Items>>,
    /// The change in those.
    items: Writer<Items>,
}

impl<'a> DistinctStep<'a> {
    fn new(worker: &'a Worker, drops_duplicates: bool) -> DistinctStep<'a> {
        DistinctStep {
            worker,
            drops_duplicates,
            example_cells: 0,
            stored_items: None,
            items: Writer::new(&worker.workspace),
        }
    }

    /// Gives each changed row to `take` once.
    fn part(&mut self, part: Part, records: PartRecords, in_order: bool, take: Take<'_>) -> Result<()> {
        if self.fits(&records) {
            return self.run(part, records, in_order, take);
        }
        let pieces = self.pieces(part, records)?;
        self.add_up(&pieces, take)
    }

    /// A row's count adds up over any split of its links, but each piece may have found another example for it.
    fn pieces(&mut self, part: Part, records: PartRecords) -> Result<Relation<Rows>> {
        let mut pieces = Sorter::<Rows>::new(&self.worker.workspace);
        let take: Take<'_> = &mut |row, count| pieces.push(row, count);
        if self.fits(&records) {
            self.run(part, records, true, take)
        } else {
            self.split(part, records, 0, take)
        }?;
        pieces.finish()
    }

    fn add_up(&self, pieces: &Relation<Rows>, take: Take<'_>) -> Result<()> {
        let (mut part, mut cells, mut sum) = (0, Vec::new(), 0);
        pieces.for_each(|row, LinkCount(count)| {
            if !cells.is_empty() && self.without_example(&cells) != self.without_example(row.cells) {
                take(RowKey { part, cells: &cells }, LinkCount(std::mem::take(&mut sum)))?;
                cells.clear();
            }
            if cells.is_empty() {
                part = row.part;
                cells.extend_from_slice(row.cells);
            }
            sum += count;
            Ok(())
        })?;
        if cells.is_empty() { Ok(()) } else { take(RowKey { part, cells: &cells }, LinkCount(sum)) }
    }

    fn fits(&self, records: &PartRecords) -> bool {
        records.size(RECORD_SIZE) <= self.worker.workspace.working_for_each()
    }

    fn without_example<'n>(&self, name: &'n [u8]) -> &'n [u8] {
        let tab =
            self.example_cells.checked_sub(1).and_then(|last| memchr::memrchr_iter(b'\t', name).nth(last));
        &name[..tab.unwrap_or(name.len())]
    }

    /// Splits a part by the byte at `depth` of its fingerprints, and runs the pieces in their order.
    fn split(&mut self, part: Part, records: PartRecords, depth: usize, take: Take<'_>) -> Result<()> {
        let (workspace, memory) = (&self.worker.workspace, self.worker.workspace.working_for_each());
        let (mut packer, mut pieces) =
            (Packer::new(0, FEWEST_PARTS, memory), Parts::new(&workspace.spool, memory));
        records.for_each(|record| {
            packer.push(Part(record.fingerprint.to_be_bytes()[depth].into()), record);
            pieces.take_from(&mut packer)
        })?;
        packer.flush();
        pieces.take_from(&mut packer)?;
        pieces.into_iter().try_for_each(|(_, piece)| match self.fits(&piece) || depth + 1 == MOST_SPLITS {
            true => self.run(part, piece, true, take),
            false => self.split(part, piece, depth + 1, take),
        })
    }

    /// Runs records through differential, with dense ids in place of their rows' names.
    fn run(&mut self, part: Part, records: PartRecords, in_order: bool, take: Take<'_>) -> Result<()> {
        self.worker.poll()?;
        let (mut links, mut names, mut last) = (Vec::with_capacity(records.records), NameTable::default(), 0);
        let mut examples: Vec<Box<[u8]>> = Vec::new();
        records.for_each_change_of_name(|record, is_new_name| {
            if is_new_name {
                last = names.id(self.without_example(record.name));
                match examples.get_mut(last as usize) {
                    Some(first) if *record.name < **first => *first = record.name.into(),
                    None if self.example_cells > 0 => examples.push(record.name.into()),
                    _ => {}
                }
            }
            links.push((
                (last, ((record.fingerprint >> 64) as u64, record.fingerprint as u64)),
                NOW,
                record.copies,
            ));
        })?;
        if let Some(stored) = self.stored_items {
            self.add_stored_copies(part, stored, &mut links)?;
        }
        let mut rows =
            local::run(|scope| links_of_rows(local::collection(scope, links), self.drops_duplicates));
        let name = |id: Id| examples.get(id as usize).map_or_else(|| names.name(id), Box::as_ref);
        if in_order {
            rows.sort_by_cached_key(|&(id, _)| name(id));
        }
        rows.into_iter().try_for_each(|(id, change)| {
            take(RowKey { part: part.byte(), cells: name(id) }, LinkCount(change))
        })
    }

    /// Looks up only the links whose copies change, and notes their change.
    fn add_stored_copies(
        &mut self,
        part: Part,
        stored: &Relation<Items>,
        links: &mut Vec<Delta<CutLink>>,
    ) -> Result<()> {
        consolidate_updates(links);
        links.sort_unstable_by_key(|&((_, fingerprint), ..)| fingerprint);
        let mut stored = stored.reader();
        for at in 0..links.len() {
            let (link @ (_, (high, low)), _, change) = links[at];
            let item = Item { part: part.byte(), fingerprint: u128::from(high) << 64 | u128::from(low) };
            let Copies(copies) = stored.get(item)?;
            if copies + change < 0 {
                return Err(Error::corrupt(
                    "the store",
                    "its counts lack a link that it holds; `track` recounts",
                ));
            }
            links.extend((copies != 0).then_some((link, BEFORE, copies)));
            self.items.push(item, Copies(change))?;
        }
        Ok(())
    }
}
