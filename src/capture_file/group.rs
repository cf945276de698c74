//! Decodes the columns of a row group into captures.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::Type;
use parquet::column::page::PageReader;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{BoolType, DataType, Int32Type, Int64Type};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescPtr;

use super::texts::Texts;
use crate::capture::{Capture, Form, Kinds, Link, LinkKind, Role};

pub(super) fn start_of(column: &ColumnChunkMetaData) -> i64 {
    column.dictionary_page_offset().unwrap_or(column.data_page_offset())
}

pub(super) struct Group<'a> {
    pub metadata: &'a RowGroupMetaData,
    /// Where `bytes` start in the file.
    pub start: i64,
    pub bytes: Bytes,
    pub captures: usize,
}

fn faulty(path: &str) -> ParquetError {
    ParquetError::General(format!("the column {path} is missing or faulty"))
}

impl Group<'_> {
    fn pages(&self, path: &str, kind: Type) -> Result<(ColumnDescPtr, SerializedPageReader<Bytes>)> {
        let is_sound = |column: &&ColumnChunkMetaData| {
            let inside = 0..=self.bytes.len() as i64;
            let (start, size) = (start_of(column).wrapping_sub(self.start), column.compressed_size());
            column.column_type() == kind && inside.contains(&start) && inside.contains(&size)
        };
        let column = self.find(path).filter(is_sound).ok_or_else(|| faulty(path))?;
        let moved = (column.clone().into_builder())
            .set_data_page_offset(column.data_page_offset().wrapping_sub(self.start))
            .set_dictionary_page_offset(column.dictionary_page_offset().map(|offset| offset - self.start))
            .build()?;
        let pages = SerializedPageReader::new(Arc::new(self.bytes.clone()), &moved, self.captures, None)?;
        Ok((column.column_descr_ptr(), pages))
    }

    fn find(&self, path: &str) -> Option<&ColumnChunkMetaData> {
        let is_named = |column: &&ColumnChunkMetaData| path.split('.').eq(column.column_path().parts());
        self.metadata.columns().iter().find(is_named)
    }

    fn decode<T: DataType>(
        &self,
        column: ColumnDescPtr,
        pages: impl PageReader + 'static,
    ) -> Result<Column<T>> {
        let (mut defined, mut repeated, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let mut reader = ColumnReaderImpl::<T>::new(Arc::clone(&column), Box::new(pages));
        let (rows, ..) =
            reader.read_records(usize::MAX, Some(&mut defined), Some(&mut repeated), &mut values)?;
        if rows != self.captures {
            return Err(faulty(&column.path().string()));
        }
        Ok(Column { defined, repeated, values, level: 0, value: 0 })
    }

    fn column<T: DataType>(&self, path: &str) -> Result<Column<T>> {
        let (column, pages) = self.pages(path, T::get_physical_type())?;
        self.decode(column, pages)
    }

    fn text_column(&self, path: &str) -> Result<TextColumn> {
        let (column, pages) = self.pages(path, Type::BYTE_ARRAY)?;
        let level_blocks = usize::from(column.max_rep_level() > 0) + usize::from(column.max_def_level() > 0);
        let (texts, pages) = Texts::take(pages, level_blocks)?;
        Ok(TextColumn { texts, numbers: self.decode(column, pages)? })
    }
}

struct Column<T: DataType> {
    defined: Vec<i16>,
    repeated: Vec<i16>,
    values: Vec<T::T>,
    level: usize,
    value: usize,
}

impl<T: DataType> Column<T> {
    /// `None` for a null.
    #[inline]
    fn next(&mut self) -> Option<&T::T> {
        self.level += 1;
        if self.defined.get(self.level - 1) == Some(&0) {
            return None;
        }
        self.value += 1;
        self.values.get(self.value - 1)
    }

    /// The places in `values` of the next list.
    fn next_list(&mut self) -> Option<Range<usize>> {
        let length = 1 + self.repeated.get(self.level + 1..)?.iter().take_while(|&&level| level == 1).count();
        let start = self.value;
        self.value += if *self.defined.get(self.level)? == 0 { 0 } else { length };
        self.level += length;
        Some(start..self.value)
    }
}

struct TextColumn {
    texts: Texts,
    numbers: Column<Int32Type>,
}

impl TextColumn {
    /// Empty for a null, and `None` for a fault.
    #[inline]
    fn next(&mut self) -> Option<&str> {
        self.numbers.next().map_or(Some(""), |&number| self.texts.get(number))
    }
}

pub(super) struct Columns {
    texts: [TextColumn; 7],
    kind: Column<Int32Type>,
    /// What each number in `kind` stands for.
    kinds: Vec<Option<LinkKind>>,
    time: Column<Int64Type>,
    status: Column<Int32Type>,
    nofollow: Column<BoolType>,
    weight: Column<Int64Type>,
    scores: Option<TextColumn>,
}

impl Columns {
    pub fn new(group: &Group<'_>, kinds: Kinds) -> Result<Columns> {
        let needs_scores = kinds.has_text() && group.find("scores").is_some();
        let paths = ["url", "role", "granularity", "digest", "ip", "base", "links.list.element.href"];
        let [a, b, c, d, e, f, g] = paths.map(|path| group.text_column(path));
        let TextColumn { texts: names, numbers: kind } = group.text_column("links.list.element.kind")?;
        let named = |name| LinkKind::ALL.into_iter().find(|known| known.name() == name);
        Ok(Columns {
            texts: [a?, b?, c?, d?, e?, f?, g?],
            kind,
            kinds: (0..).map_while(|number| names.get(number)).map(named).collect(),
            time: group.column("time")?,
            status: group.column("status")?,
            nofollow: group.column("links.list.element.nofollow")?,
            weight: group.column("links.list.element.weight")?,
            scores: needs_scores.then(|| group.text_column("scores")).transpose()?,
        })
    }

    /// `None` for a value that is unknown.
    pub fn next(&mut self, kinds: Kinds, capture: &mut Capture) -> Option<()> {
        let [url, role, granularity, digest, ip, base, href] = &mut self.texts;
        let role = role.next()?;
        capture.reset(url.next()?, Role::ALL.into_iter().find(|known| known.name() == role)?);
        capture.is_host = granularity.next()? == "host";
        capture.time = self.time.next().copied();
        capture.status = self.status.next().map(|&status| status as u16);
        capture.digest.push_str(digest.next()?);
        capture.ip.push_str(ip.next()?);
        capture.base.push_str(base.next()?);
        if let Some(scores) = &mut self.scores {
            capture.text.push_str(scores.next()?);
            capture.form = if capture.text.is_empty() { Form::Absent } else { Form::Scores };
        }
        for at in self.nofollow.next_list()? {
            let kind = (*self.kinds.get(*self.kind.values.get(at)? as usize)?)?;
            if capture.wants(kinds, kind) {
                let (href, nofollow) =
                    (href.texts.get(*href.numbers.values.get(at)?)?, *self.nofollow.values.get(at)?);
                capture.push(Link {
                    href,
                    kind,
                    nofollow,
                    weight: self.weight.values.get(at)?.cast_unsigned(),
                });
            }
        }
        Some(())
    }
}
