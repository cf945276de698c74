//! Writes a table in any format, and lines of text on all threads.

use std::io::{BufWriter, Write};
use std::sync::mpsc;

use arrow_array::RecordBatch;

use super::batches::for_each_row;
use super::table::RowReader;
use super::{Cell, Columns, Format, Kind, LineWriter, Table, network, parquet};
use crate::common::{Error, Result};

const WRITE_SIZE: usize = 64 << 10;

/// How many batches a thread may have ready as lines while it waits for its turn.
const MOST_BATCHES_AHEAD: usize = 64;

impl Table {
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
