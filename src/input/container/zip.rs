//! ZIP files: a WACZ, a workbook, or a folder of inputs.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use positioned_io::{Cursor, Slice};
use zip::{CompressionMethod, ZipArchive};

use crate::input::report::{FileReport, Position};
use crate::input::source::Stream;

/// A workbook's strings are held in memory.
const LARGEST_STRINGS: u64 = 1 << 30;

pub(crate) enum Zip {
    Files(Entries),
    Workbook,
    /// Of a word processor or the like.
    Document,
}

struct Entry {
    name: String,
    start: u64,
    packed_size: u64,
    size: u64,
    checksum: u32,
    method: Option<CompressionMethod>,
}

pub(crate) struct Entries {
    file: File,
    pub is_wacz: bool,
    left: std::vec::IntoIter<Entry>,
    /// The entry that is being read.
    pub name: String,
    is_corrupt: Arc<AtomicBool>,
}

impl Zip {
    pub fn open(file: &File) -> Result<Zip, String> {
        let faulty =
            |error: zip::result::ZipError| format!("this ZIP file is cut short or damaged ({error})");
        let mut archive = ZipArchive::new(BufReader::new(file)).map_err(faulty)?;
        let mut entries = Vec::new();
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index).map_err(faulty)?;
            entries.push(Entry {
                name: entry.name().map_err(faulty)?.into_owned(),
                start: entry.data_start().unwrap_or_default(),
                packed_size: entry.compressed_size(),
                size: entry.size(),
                checksum: entry.crc32(),
                method: (!entry.encrypted()).then(|| entry.compression()),
            });
        }
        let file_size = file.metadata().map_err(|error| error.to_string())?.len();
        if entries.iter().map(|entry| u128::from(entry.packed_size)).sum::<u128>() > file_size.into() {
            return Err("the entries of this ZIP file overlap, or lie outside it".to_owned());
        }
        let find = |name: &str| entries.iter().find(|entry| entry.name.eq_ignore_ascii_case(name));
        if find("xl/sharedStrings.xml").is_some_and(|strings| strings.size > LARGEST_STRINGS) {
            return Err("this workbook has over 1 GiB of text: save it as CSV".to_owned());
        } else if find("xl/workbook.xml").is_some() {
            return Ok(Zip::Workbook);
        } else if ["[Content_Types].xml", "META-INF/manifest.xml"]
            .into_iter()
            .any(|name| find(name).is_some())
        {
            return Ok(Zip::Document);
        }
        let is_wacz = find("datapackage.json").is_some()
            && entries.iter().any(|entry| entry.name.starts_with("archive/"));
        let is_hidden = |name: &str| {
            name.split('/').any(|step| step == "__MACOSX" || (step.starts_with('.') && step != "."))
        };
        entries.retain(|entry| {
            !entry.name.ends_with('/')
                && !is_hidden(&entry.name)
                && (!is_wacz || entry.name.starts_with("archive/"))
        });
        let (file, left) = (file.try_clone().map_err(|error| error.to_string())?, entries.into_iter());
        Ok(Zip::Files(Entries { file, is_wacz, left, name: String::new(), is_corrupt: Arc::default() }))
    }
}

impl Entries {
    pub fn next_stream(&mut self) -> io::Result<Option<Stream>> {
        let Some(entry) = self.left.next() else { return Ok(None) };
        let packed = Cursor::new(Slice::new(self.file.try_clone()?, entry.start, Some(entry.packed_size)));
        let plain: Stream = match entry.method {
            Some(CompressionMethod::STORE) => Box::new(packed),
            Some(CompressionMethod::DEFLATE) => {
                Box::new(DeflateDecoder::new(BufReader::with_capacity(64 << 10, packed)))
            }
            _ => {
                let problem = format!(
                    "{} is encrypted, or packed by another method than deflate: unpack it first",
                    entry.name
                );
                return Err(io::Error::other(problem));
            }
        };
        self.name = entry.name;
        let is_corrupt = Arc::clone(&self.is_corrupt);
        Ok(Some(Box::new(Checked { plain: CrcReader::new(plain), checksum: entry.checksum, is_corrupt })))
    }

    pub fn report_damage(&self, report: &mut FileReport) {
        if self.is_corrupt.swap(false, Relaxed) {
            report
                .damaged(Position::default(), "this entry is corrupt, and what was read of it may be wrong");
        }
    }
}

/// Ends at a fault, and notes it, so that the other entries are still read.
struct Checked {
    plain: CrcReader<Stream>,
    checksum: u32,
    is_corrupt: Arc<AtomicBool>,
}

impl Read for Checked {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = match self.plain.read(out) {
            Err(error) if error.raw_os_error().is_none() => 0,
            read => read?,
        };
        if length == 0 && !out.is_empty() && self.plain.crc().sum() != self.checksum {
            self.is_corrupt.store(true, Relaxed);
        }
        Ok(length)
    }
}
