//! A result: ranked rows, which may be more than fit in memory.

use std::io::{BufWriter, Write};
use std::sync::mpsc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;

use super::batches::for_each_row;
use super::{
    BatchBuilder, Cell, Columns, Format, Kind, LineWriter, NodeColumns, RankedRows, RowCount, RowOptions,
    RowView, Sort, network, parquet,
};
use crate::common::{Error, Result, Workspace};
use crate::relation::{Reader, Relation};

const WRITE_SIZE: usize = 64 << 10;
/// How many batches a thread may have ready as lines while it waits for its turn.
const MOST_BATCHES_AHEAD: usize = 64;

/// A result. The rows of a count are ordered by count, falling, then by their keys, bytewise,
/// unless [`RowOptions::sort`] names another column.
///
/// It can be read any number of times, as Arrow [`batches`](Table::batches) or as [`rows`](Table::rows) of text.
#[derive(Debug)]
pub struct Table {
    pub(crate) columns: Columns,
    rows: Relation<RankedRows>,
    top: usize,
    min_count: u64,
    only_total: bool,
    total: u128,
    /// Before `--top` and `--min-count`.
    pub(crate) all_rows: u64,
    /// Whether it holds every row that has a count, even those that are not shown.
    pub(crate) is_complete: bool,
    /// What the network formats say of each node, besides its name.
    pub(crate) node_columns: Option<NodeColumns>,
    /// For the threads, the memory and the temporary files of its writers.
    pub(crate) workspace: Workspace,
}

/// One row of a [`Table`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// One for each of the table's columns, as in TSV.
    pub cells: Vec<String>,
    /// The cell of the column `count` as a number, if there is one.
    pub count: u64,
}

impl From<RowView<'_>> for Row {
    fn from(row: RowView<'_>) -> Row {
        Row { cells: row.cells().map(|cell| cell.to_string()).collect(), count: row.count }
    }
}

/// Reads a table's rows up to the first that is not to be shown.
pub(crate) struct RowReader<'a> {
    rows: Reader<'a, RankedRows>,
    kinds: &'a [Kind],
    left: usize,
    min_count: u64,
}

impl RowReader<'_> {
    #[inline]
    pub fn next(&mut self) -> Result<Option<RowView<'_>>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        let row = self.rows.next()?.filter(|(_, RowCount(count))| *count >= self.min_count);
        Ok(row.map(|(row, RowCount(count))| RowView { count, cells: row.cells, kinds: self.kinds }))
    }
}

impl Table {
    pub(crate) fn new(
        columns: Columns,
        rows: Relation<RankedRows>,
        options: &RowOptions,
        (all_rows, total): (u64, u128),
        workspace: &Workspace,
    ) -> Result<Table> {
        let (top, min_count) = (options.top.unwrap_or(usize::MAX), options.min_count.unwrap_or(0));
        let is_complete = options.for_matrix || (top as u64 >= all_rows && min_count <= 1);
        let (only_total, workspace) = (options.total, workspace.clone());
        let rows = match &options.sort {
            Some(sort) => sort.apply(&rows, &columns, min_count, &workspace)?,
            None => rows,
        };
        let mut table = Table {
            columns,
            rows,
            top,
            min_count,
            only_total,
            total,
            all_rows,
            is_complete,
            node_columns: None,
            workspace,
        };
        if options.top.is_some() || options.for_matrix {
            let (mut rows, mut total) = (table.reader(), 0);
            while let Some(row) = rows.next()? {
                total += u128::from(row.count);
            }
            table.total = total;
        }
        Ok(table)
    }

    /// A table that shows all its rows, in another order if one is given.
    pub(crate) fn sorted(self, sort: Option<&Sort>) -> Result<Table> {
        let options = RowOptions { sort: sort.cloned(), ..RowOptions::default() };
        Table::new(self.columns, self.rows, &options, (self.all_rows, self.total), &self.workspace)
    }

    /// The names of the columns.
    pub fn columns(&self) -> &[&str] {
        &self.columns.names
    }

    /// The columns with their types: `Utf8`, `Int64` or `Float64`. A number is null where it has no value.
    pub fn schema(&self) -> SchemaRef {
        self.columns.schema()
    }

    /// The sum of the rows' counts.
    pub fn total(&self) -> u128 {
        self.total
    }

    /// The rows in order, as Arrow record batches. There are none if only the total was asked for.
    pub fn batches(&self) -> impl Iterator<Item = Result<RecordBatch>> {
        self.batches_of(RowReader { left: if self.only_total { 0 } else { self.top }, ..self.reader() })
    }

    /// The rows in order, as text. There are none if only the total was asked for.
    pub fn rows(&self) -> Result<impl Iterator<Item = Result<Row>>> {
        let mut rows = RowReader { left: if self.only_total { 0 } else { self.top }, ..self.reader() };
        Ok(std::iter::from_fn(move || rows.next().map(|row| row.map(Row::from)).transpose()))
    }

    pub(crate) fn reader(&self) -> RowReader<'_> {
        RowReader {
            rows: self.rows.reader(),
            kinds: &self.columns.kinds,
            left: self.top,
            min_count: self.min_count,
        }
    }

    pub(crate) fn for_each(&self, mut visit: impl FnMut(RowView<'_>) -> Result<()>) -> Result<()> {
        let mut rows = self.reader();
        while let Some(row) = rows.next()? {
            visit(row)?;
        }
        Ok(())
    }

    /// The rows that are shown, and then any that were cut but kept.
    pub(super) fn held_batches(&self) -> impl Iterator<Item = Result<RecordBatch>> {
        self.batches_of(RowReader { left: usize::MAX, min_count: 0, ..self.reader() })
    }

    fn batches_of<'a>(&self, mut rows: RowReader<'a>) -> impl Iterator<Item = Result<RecordBatch>> + use<'a> {
        let mut builder = BatchBuilder::new(&self.columns);
        let mut next = move || {
            while !builder.is_full()
                && let Some(row) = rows.next()?
            {
                builder.push(row.cells);
            }
            builder.finish()
        };
        std::iter::from_fn(move || next().transpose())
    }

    /// Writes the header and the rows or, if that was asked for, the total alone.
    pub fn write(&self, format: Format, out: impl Write) -> Result<()> {
        format.check(&self.columns, self.only_total)?;
        self.node_columns.as_ref().map_or(Ok(()), |_| format.check_node_columns())?;
        if self.only_total && format.is_binary() {
            let (columns, total) =
                (Columns::new(None, &[]).with(Kind::Whole, &["total"]), self.total.try_into().ok());
            return Table::of(columns, [vec![Cell::Whole(total)]], &self.workspace)?.write(format, out);
        }
        let out = &mut BufWriter::with_capacity(WRITE_SIZE, out);
        match format {
            _ if self.only_total => writeln!(out, "{}", self.total).map_err(Error::Output),
            _ if format.has_lines() => self.write_lines(format, out),
            Format::Parquet => parquet::write(self.schema(), self.batches(), out),
            #[cfg(feature = "spreadsheets")]
            Format::Xlsx => super::workbook::write(self, out),
            _ => network::write(self, format, out),
        }?;
        out.flush().map_err(Error::Output)
    }

    fn write_lines(&self, format: Format, out: &mut impl Write) -> Result<()> {
        let (mut writer, mut header) = (LineWriter::new(format, &self.columns), Vec::new());
        if format == Format::Table {
            for_each_row(self.batches(), &self.columns, |cells| {
                writer.fit(cells);
                Ok(())
            })?;
        }
        writer.header(&mut header);
        out.write_all(&header).map_err(Error::Output)?;
        let lines = |batch: RecordBatch| {
            let mut bytes = Vec::with_capacity(4 * WRITE_SIZE);
            writer.rows(&batch, &mut bytes);
            bytes
        };
        let ranges = self.rows.ranges();
        if ranges.len() < 2 || (self.top as u64) < self.all_rows {
            return self.batches().try_for_each(|batch| out.write_all(&lines(batch?)).map_err(Error::Output));
        }
        // The threads take the ranges in turn, and each ends a range with `None`.
        let (threads, ranges, lines) = (self.workspace.workers.min(ranges.len()), &ranges, &lines);
        let ahead = (self.workspace.working_for_each() / (16 * WRITE_SIZE)).clamp(1, MOST_BATCHES_AHEAD);
        std::thread::scope(|scope| {
            let start = |thread: usize| {
                let (sender, receiver) = mpsc::sync_channel(ahead);
                scope.spawn(move || {
                    ranges.iter().skip(thread).step_by(threads).try_for_each(|range| {
                        let rows = range.reader().map_err(|error| drop(sender.send(Some(Err(error)))))?;
                        let batches = self.batches_of(RowReader { rows, ..self.reader() });
                        let mut pieces = batches.map(|batch| Some(batch.map(lines))).chain([None]);
                        pieces.try_for_each(|piece| sender.send(piece).map_err(drop))
                    })
                });
                receiver
            };
            let receivers = Vec::from_iter((0..threads).map(start));
            let mut pieces = receivers
                .iter()
                .cycle()
                .take(ranges.len())
                .flat_map(|receiver| receiver.iter().map_while(|piece| piece));
            pieces.try_for_each(|piece| out.write_all(&piece?).map_err(Error::Output))
        })
    }
}
