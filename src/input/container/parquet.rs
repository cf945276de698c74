//! A Parquet file as tab-separated text. Past a sample, only the columns that are read are decoded.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use arrow_array::RecordBatch;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Encoding;
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;

use super::parquet_cells::{cell, makes_cells};
use super::{decode_footer, read_footer, with_text_views};
use crate::common::{Counter, Error, Result, SharedFile, lock};
use crate::input::report::{FileReport, Position};
use crate::input::stream::Stream;
use crate::input::swelling::Allowance;
use crate::input::table::{LONGEST_ROW, push_cell};
use crate::input::{LARGEST_RECORD, MOST_EXPANSION};

const SAMPLE_ROWS: usize = 400;
/// The sample leaves a longer cell out, so that a column of whole pages does not crowd out the rows.
const LONGEST_SAMPLED: usize = 16 << 10;
const ROWS_IN_BATCH: usize = 1024;

pub(in crate::input) struct ParquetTable {
    file: File,
    metadata: ArrowReaderMetadata,
    /// The indexes of the fields that make cells. They are the table's columns.
    fields: Vec<usize>,
    allowance: Allowance,
}

/// The header and the first rows.
pub(in crate::input) struct Sample {
    pub text: Vec<u8>,
    /// The columns that could not be decoded, and are empty here.
    pub damaged: Vec<usize>,
}

/// The `parquet` crate panics on some damaged files.
fn guarded<T>(read: impl FnOnce() -> parquet::errors::Result<T>) -> parquet::errors::Result<T> {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(ParquetError::General("it is damaged".to_owned())))
}

/// Whether its pages, or the views of its values, would take far more memory than the file has bytes.
fn swells(chunk: &ColumnChunkMetaData, rows: i64) -> bool {
    let size = chunk.uncompressed_size().max(chunk.num_values().saturating_sub(rows).saturating_mul(16));
    size > LARGEST_RECORD as i64 && size / MOST_EXPANSION as i64 > chunk.compressed_size()
}

impl ParquetTable {
    pub fn open(file: File, allowance: Allowance) -> Result<ParquetTable> {
        let footer = read_footer(&*SharedFile::new(file.try_clone(), allowance.name.clone())?)?;
        let unreadable = |why: String| {
            Error::content(&allowance.name, format!("this Parquet file cannot be read ({why})"))
        };
        let metadata = guarded(|| with_text_views(decode_footer(&footer)?))
            .map_err(|error| unreadable(error.to_string()))?;
        let all = metadata.schema().fields();
        let fields = Vec::from_iter((0..all.len()).filter(|&at| makes_cells(all[at].data_type())));
        let rows =
            metadata.metadata().row_groups().iter().map(|group| i128::from(group.num_rows())).sum::<i128>();
        if fields.is_empty() {
            return Err(unreadable("it has only nested columns".to_owned()));
        } else if rows != metadata.metadata().file_metadata().num_rows().into() {
            return Err(unreadable("its row groups do not add up to its rows".to_owned()));
        }
        Ok(ParquetTable { file, metadata, fields, allowance })
    }

    pub fn name_of(&self, column: usize) -> &str {
        self.metadata.schema().field(self.fields[column]).name()
    }

    fn header(&self) -> Vec<u8> {
        let mut header = Vec::new();
        for column in 0..self.fields.len() {
            push_cell(&mut header, self.name_of(column));
            header.push(if column + 1 < self.fields.len() { b'\t' } else { b'\n' });
        }
        header
    }

    fn reader(
        &self,
        group: usize,
        columns: &[usize],
        rows: usize,
    ) -> parquet::errors::Result<ParquetRecordBatchReader> {
        let (schema, chunks) = (self.metadata.parquet_schema(), self.metadata.metadata().row_group(group));
        let mask = ProjectionMask::roots(schema, columns.iter().map(|&column| self.fields[column]));
        let chosen =
            || (0..schema.num_columns()).filter(|&at| mask.leaf_included(at)).map(|at| chunks.column(at));
        if chosen().any(|chunk| swells(chunk, chunks.num_rows())) {
            return Err(ParquetError::General("a column swells to over 2,000 times its size".to_owned()));
        }
        // In this encoding each value is a copy of the start of the one before, however long that is.
        let copies =
            |chunk: &ColumnChunkMetaData| chunk.encodings().any(|one| one == Encoding::DELTA_BYTE_ARRAY);
        let rows = if chosen().any(copies) { rows.min(16) } else { rows };
        let builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(self.file.try_clone()?, self.metadata.clone());
        builder.with_projection(mask).with_row_groups(vec![group]).with_batch_size(rows).build()
    }

    fn sample_of(&self, column: usize) -> parquet::errors::Result<Vec<String>> {
        let mut cells = Vec::new();
        for group in 0..self.metadata.metadata().num_row_groups() {
            for batch in self.reader(group, &[column], SAMPLE_ROWS)? {
                let batch = batch?;
                let sampled =
                    |row| cell(batch.column(0), row, LONGEST_SAMPLED).unwrap_or_default().into_owned();
                cells.extend((0..batch.num_rows()).map(sampled));
                if cells.len() >= SAMPLE_ROWS {
                    return Ok(cells);
                }
            }
        }
        Ok(cells)
    }

    pub fn sample(&self) -> Sample {
        let columns =
            Vec::from_iter((0..self.fields.len()).map(|column| guarded(|| self.sample_of(column)).ok()));
        let mut text = self.header();
        for row in 0..columns.iter().flatten().map(Vec::len).max().unwrap_or(0).min(SAMPLE_ROWS) {
            for cells in &columns {
                push_cell(
                    &mut text,
                    cells.as_ref().and_then(|cells| cells.get(row)).map_or("", String::as_str),
                );
                text.push(b'\t');
            }
            text.pop();
            text.push(b'\n');
            if text.len() > LONGEST_ROW {
                break;
            }
        }
        Sample { text, damaged: (0..columns.len()).filter(|&column| columns[column].is_none()).collect() }
    }

    /// The header and all rows, in which the columns that are not `used` are empty. What is left out goes to `faults`.
    pub fn into_text(self, is_used: impl Fn(usize) -> bool, faults: &Arc<Mutex<FileReport>>) -> Stream {
        let (used, text) =
            ((0..self.fields.len()).filter(|&column| is_used(column)).collect(), Cursor::new(self.header()));
        Box::new(RowLines {
            table: self,
            used,
            group: 0,
            reader: None,
            pending: None,
            text,
            made: 0,
            faults: Arc::clone(faults),
        })
    }
}

struct RowLines {
    table: ParquetTable,
    used: Vec<usize>,
    group: usize,
    /// Of that row group, with the rows that it has still to give.
    reader: Option<(ParquetRecordBatchReader, i64)>,
    pending: Option<Pending>,
    text: Cursor<Vec<u8>>,
    made: u64,
    faults: Arc<Mutex<FileReport>>,
}

/// The rows of a batch that are not yet text.
struct Pending {
    batch: RecordBatch,
    row: usize,
}

impl RowLines {
    /// `None` at the end of the row group.
    fn next_batch(&mut self) -> parquet::errors::Result<Option<RecordBatch>> {
        let rows = self.table.metadata.metadata().row_group(self.group).num_rows();
        let open =
            || Ok::<_, ParquetError>((self.table.reader(self.group, &self.used, ROWS_IN_BATCH)?, rows));
        let (mut reader, left) = self.reader.take().map_or_else(open, Ok)?;
        match reader.next().transpose()? {
            Some(batch) => {
                self.reader = Some((reader, left - batch.num_rows() as i64));
                Ok(Some(batch))
            }
            None if left == 0 => Ok(None),
            None => {
                Err(ParquetError::General("it has another number of rows than the footer says".to_owned()))
            }
        }
    }

    fn next_pending(&mut self) -> Option<Pending> {
        while self.group < self.table.metadata.metadata().num_row_groups() {
            match guarded(|| self.next_batch()) {
                Ok(Some(batch)) => return Some(Pending { batch, row: 0 }),
                Ok(None) => {}
                Err(error) => {
                    let chunk = self.table.metadata.metadata().row_group(self.group).column(0);
                    let offset =
                        chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset()).cast_unsigned();
                    let problem = format!("the rest of row group {} is not read ({error})", self.group + 1);
                    lock(&self.faults).damaged(Position { offset, ..Position::default() }, problem);
                }
            }
            (self.group, self.reader) = (self.group + 1, None);
        }
        None
    }

    fn push_row(&mut self, batch: &RecordBatch, row: usize) {
        let text = self.text.get_mut();
        let (start, mut tabs) = (text.len(), 0);
        for (values, &column) in batch.columns().iter().zip(&self.used) {
            text.extend((std::mem::replace(&mut tabs, column)..column).map(|_| b'\t'));
            let Some(cell) = cell(values, row, LONGEST_ROW.saturating_sub(text.len() - start)) else {
                text.truncate(start);
                return lock(&self.faults).tally.add(Counter::Oversized, 1);
            };
            push_cell(text, &cell);
        }
        text.push(b'\n');
    }
}

impl Read for RowLines {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.text.position() == self.text.get_ref().len() as u64 {
            self.text.set_position(0);
            self.text.get_mut().clear();
            while self.text.get_ref().len() < out.len()
                && let Some(Pending { batch, mut row }) = self.pending.take().or_else(|| self.next_pending())
            {
                while row < batch.num_rows() && self.text.get_ref().len() < out.len() {
                    self.push_row(&batch, row);
                    // A row that is left out takes time too.
                    (row, self.made) = (row + 1, self.made + 1);
                }
                self.pending = (row < batch.num_rows()).then_some(Pending { batch, row });
                self.table.allowance.check(self.made).map_err(io::Error::other)?;
            }
            self.made += self.text.get_ref().len() as u64;
        }
        self.text.read(out)
    }
}
