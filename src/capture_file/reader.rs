//! Reads a file of captures, a row group at a time and on any thread.

use std::sync::Arc;

use bytes::Bytes;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, Int32Type, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::metadata::{
    ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData,
};
use parquet::file::serialized_reader::SerializedPageReader;
use xxhash_rust::xxh3::xxh3_64;

use super::{MAGIC, MAKER, Notes};
use crate::capture::{Capture, Form, Kinds, Link, LinkKind, Role};
use crate::input::FileReport;
use crate::runs::{Extent, SharedFile};
use crate::{Error, Result};

/// The footer's length, and the magic bytes again.
const TRAILER: u64 = 8;

pub(crate) struct CaptureReader {
    file: Arc<SharedFile>,
    size: u64,
    metadata: ParquetMetaData,
    notes: Notes,
    /// XXH3-64 of the footer, which holds the checksums of all the rest.
    pub checksum: u64,
}

impl CaptureReader {
    /// `None` for a Parquet file that holds something else.
    pub fn open(file: Arc<SharedFile>, checksum: Option<u64>) -> Result<Option<CaptureReader>> {
        let size = file.size()?;
        let cut = || file.damage("it does not end as a Parquet file does, and may be cut short");
        let footer_end = size.checked_sub(TRAILER).ok_or_else(cut)?;
        let trailer = file.read_at(footer_end, TRAILER)?;
        let length = u64::from(u32::from_le_bytes(std::array::from_fn(|at| trailer[at])));
        if !trailer.ends_with(MAGIC) || length > footer_end || file.read_at(0, 4)? != MAGIC {
            return Err(cut());
        }
        let footer = file.read_at(footer_end - length, length)?;
        if checksum.is_some_and(|checksum| checksum != xxh3_64(&footer)) {
            return Err(file.damage("the checksum of its footer fails"));
        }
        let metadata = ParquetMetaDataReader::decode_metadata(&footer).map_err(|error| file.damage(error))?;
        let about = metadata.file_metadata();
        // Other programs copy the notes into files that they do not describe.
        let is_own = about.created_by().is_some_and(|maker| maker.starts_with(MAKER));
        let notes = about.key_value_metadata().into_iter().flatten().find(|entry| entry.key == MAKER);
        let Some(notes) = notes.and_then(|entry| entry.value.as_ref()).filter(|_| is_own) else {
            return Ok(None);
        };
        let notes: Notes = serde_json::from_str(notes).map_err(|error| file.damage(error))?;
        if notes.groups.len() != metadata.num_row_groups() {
            return Err(file.damage("its footer lacks a row group"));
        }
        Ok(Some(CaptureReader { file, size, metadata, notes, checksum: xxh3_64(&footer) }))
    }

    pub fn groups(&self) -> usize {
        self.notes.groups.len()
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// What was found in the dumps that the captures came from.
    pub fn inputs(&self) -> &[FileReport] {
        &self.notes.inputs
    }

    /// Reads every row group, which checks it.
    pub fn check(&self) -> Result<()> {
        (0..self.groups()).try_for_each(|index| self.load(index).map(drop))
    }

    fn load(&self, index: usize) -> Result<Group<'_>> {
        let metadata = self.metadata.row_group(index);
        let start = metadata.columns().first().map_or(0, start_of);
        let length =
            metadata.columns().iter().map(ColumnChunkMetaData::compressed_size).fold(0, i64::wrapping_add);
        let (offset, length) = (start.cast_unsigned(), length.cast_unsigned());
        if offset.saturating_add(length) > self.size {
            return Err(self.file.damage("a row group lies outside the file"));
        }
        let (note, mut bytes) = (self.notes.groups[index], Vec::new());
        self.file.read(Extent { offset, length, checksum: note.checksum }, &mut bytes)?;
        Ok(Group { metadata, start, bytes: bytes.into(), captures: note.captures })
    }

    /// Gives each capture of a row group to `accept`, with its links of `kinds`. Returns the bytes read.
    pub fn read(
        &self,
        index: usize,
        kinds: Kinds,
        capture: &mut Capture,
        mut accept: impl FnMut(&Capture) -> Result<()>,
    ) -> Result<u64> {
        let group = self.load(index)?;
        let mut columns = Columns::new(&group, kinds).map_err(|error| self.file.damage(error))?;
        for _ in 0..group.captures {
            columns.next(kinds, capture).ok_or_else(|| self.unknown_value())?;
            accept(capture)?;
        }
        Ok(group.bytes.len() as u64)
    }

    fn unknown_value(&self) -> Error {
        Error::content(
            self.file.name(),
            "it holds a value that is unknown here; a newer linkfold may have made it",
        )
    }
}

fn start_of(column: &ColumnChunkMetaData) -> i64 {
    column.dictionary_page_offset().unwrap_or(column.data_page_offset())
}

struct Group<'a> {
    metadata: &'a RowGroupMetaData,
    /// Where `bytes` start in the file.
    start: i64,
    bytes: Bytes,
    captures: usize,
}

impl Group<'_> {
    fn column<T: DataType>(&self, path: &str) -> parquet::errors::Result<Column<T>> {
        let is_sound = |column: &&ColumnChunkMetaData| {
            let inside = 0..=self.bytes.len() as i64;
            let (start, size) = (start_of(column).wrapping_sub(self.start), column.compressed_size());
            column.column_type() == T::get_physical_type()
                && inside.contains(&start)
                && inside.contains(&size)
        };
        let found = self.metadata.columns().iter().find(|column| column.column_path().string() == path);
        let faulty = || ParquetError::General(format!("the column {path} is missing or faulty"));
        let column = found.filter(is_sound).ok_or_else(faulty)?;
        let moved = (column.clone().into_builder())
            .set_data_page_offset(column.data_page_offset().wrapping_sub(self.start))
            .set_dictionary_page_offset(column.dictionary_page_offset().map(|offset| offset - self.start))
            .build()?;
        let pages = SerializedPageReader::new(Arc::new(self.bytes.clone()), &moved, self.captures, None)?;
        let (mut defined, mut repeated, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let mut reader = ColumnReaderImpl::<T>::new(column.column_descr_ptr(), Box::new(pages));
        let (rows, ..) =
            reader.read_records(usize::MAX, Some(&mut defined), Some(&mut repeated), &mut values)?;
        if rows != self.captures {
            return Err(faulty());
        }
        Ok(Column { defined, repeated, values, level: 0, value: 0 })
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
    /// `None` for a null, or for an empty list.
    #[inline]
    fn next(&mut self) -> Option<&T::T> {
        self.level += 1;
        if self.defined.get(self.level - 1) == Some(&0) {
            return None;
        }
        self.value += 1;
        self.values.get(self.value - 1)
    }

    fn list_goes_on(&self) -> bool {
        self.repeated.get(self.level) == Some(&1)
    }
}

struct Columns {
    texts: [Column<ByteArrayType>; 8],
    time: Column<Int64Type>,
    status: Column<Int32Type>,
    nofollow: Column<BoolType>,
    weight: Column<Int64Type>,
    scores: Option<Column<ByteArrayType>>,
}

impl Columns {
    fn new(group: &Group<'_>, kinds: Kinds) -> parquet::errors::Result<Columns> {
        let has_scores =
            group.metadata.columns().iter().any(|column| column.column_path().string() == "scores");
        let (href, kind) = ("links.list.element.href", "links.list.element.kind");
        let [a, b, c, d, e, f, g, h] =
            ["url", "role", "granularity", "digest", "ip", "base", href, kind].map(|path| group.column(path));
        Ok(Columns {
            texts: [a?, b?, c?, d?, e?, f?, g?, h?],
            time: group.column("time")?,
            status: group.column("status")?,
            nofollow: group.column("links.list.element.nofollow")?,
            weight: group.column("links.list.element.weight")?,
            scores: (has_scores && kinds.has_text()).then(|| group.column("scores")).transpose()?,
        })
    }

    fn next(&mut self, kinds: Kinds, capture: &mut Capture) -> Option<()> {
        fn text(value: Option<&ByteArray>) -> Option<&str> {
            value.map_or(Some(""), |value| str::from_utf8(value.data()).ok())
        }
        let [url, role, granularity, digest, ip, base, href, kind] = &mut self.texts;
        let role = role.next()?.data();
        capture
            .reset(text(url.next())?, Role::ALL.into_iter().find(|known| known.name().as_bytes() == role)?);
        capture.is_host = granularity.next()?.data() == b"host";
        capture.time = self.time.next().copied();
        capture.status = self.status.next().map(|&status| status as u16);
        capture.digest.push_str(text(digest.next())?);
        capture.ip.push_str(text(ip.next())?);
        capture.base.push_str(text(base.next())?);
        if let Some(scores) = self.scores.as_mut().and_then(Column::next) {
            capture.text.push_str(text(Some(scores))?);
            capture.form = Form::Scores;
        }
        loop {
            if let (Some(href), Some(kind), Some(&nofollow), Some(&weight)) =
                (href.next(), kind.next(), self.nofollow.next(), self.weight.next())
            {
                let kind = LinkKind::ALL.into_iter().find(|known| known.name().as_bytes() == kind.data())?;
                if capture.wants(kinds, kind) {
                    capture.push(Link {
                        href: text(Some(href))?,
                        kind,
                        nofollow,
                        weight: weight.cast_unsigned(),
                    });
                }
            }
            if !href.list_goes_on() {
                return Some(());
            }
        }
    }
}
