//! ZIP files: a WACZ, a workbook, or a folder of inputs, which may be WACZs in turn.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use positioned_io::{ReadAt, SizeCursor, Slice};
use zip::{CompressionMethod, ZipArchive};

use crate::common::{Error, Result, Workspace, some_of};
use crate::input::collection::{self, Member, Open};
use crate::input::report::{FileReport, Position};
use crate::input::stream::{Stream, peek};
use crate::input::{LARGEST_RECORD, MOST_EXPANSION};

pub(crate) const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
/// A workbook's strings are held in memory.
const LARGEST_STRINGS: u64 = 1 << 30;
/// Real ones shrink to a tenth or so. Past [`LARGEST_RECORD`], more than this many times is refused.
const MOST_STRING_EXPANSION: u64 = 100;
/// A ZIP file of WACZs of WACZs has two levels within it.
const DEEPEST: usize = 3;

pub(crate) enum Zip {
    Files(Entries),
    Workbook,
    /// With the name of the entry whose checksum fails.
    DamagedWorkbook(String),
    /// Of a word processor or the like.
    Document,
}

/// Some bytes of a file.
#[derive(Clone)]
struct ZipRange {
    file: Arc<File>,
    start: u64,
    size: u64,
}

impl ReadAt for ZipRange {
    fn read_at(&self, at: u64, out: &mut [u8]) -> io::Result<usize> {
        Slice::new(&*self.file, self.start, Some(self.size)).read_at(at.min(self.size), out)
    }
}

impl positioned_io::Size for ZipRange {
    fn size(&self) -> io::Result<Option<u64>> {
        Ok(Some(self.size))
    }
}

impl ZipRange {
    /// The name in the header of the entry that starts here.
    fn name_in_header(&self, start: u64) -> Option<Vec<u8>> {
        let mut header = [0; 30];
        self.read_exact_at(start, &mut header).ok()?;
        let mut name = vec![0; u16::from_le_bytes([header[26], header[27]]).into()];
        self.read_exact_at(start + 30, &mut name).ok().map(|()| name)
    }

    fn whole(file: File) -> io::Result<ZipRange> {
        Ok(ZipRange { size: file.metadata()?.len(), start: 0, file: Arc::new(file) })
    }
}

#[derive(Clone)]
struct ZipEntry {
    name: String,
    packed: ZipRange,
    size: u64,
    checksum: u32,
    method: Option<CompressionMethod>,
    /// The WACZ whose archive it is, by its name within the file.
    wacz: Option<String>,
    /// Whether the directory and the entry's own header give it different names.
    is_misnamed: bool,
}

pub(crate) struct Entries {
    /// Whether the file is a WACZ or, once it is being read, whether the entry is in one.
    pub is_wacz: bool,
    left: std::vec::IntoIter<ZipEntry>,
    /// The entry that is being read.
    pub name: String,
    is_corrupt: Arc<AtomicBool>,
}

impl Zip {
    pub fn open(file: &File) -> std::result::Result<Zip, String> {
        Zip::within(&file.try_clone().and_then(ZipRange::whole).map_err(|error| error.to_string())?)
    }

    fn within(part: &ZipRange) -> std::result::Result<Zip, String> {
        let faulty =
            |error: zip::result::ZipError| format!("this ZIP file is cut short or damaged ({error})");
        let mut archive = ZipArchive::new(BufReader::new(SizeCursor::new(part.clone()))).map_err(faulty)?;
        let mut entries = Vec::new();
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index).map_err(faulty)?;
            let start = part.start + entry.data_start().unwrap_or_default().min(part.size);
            let (listed, own) =
                (entry.name().map_err(faulty)?.into_owned(), part.name_in_header(entry.header_start()));
            let slashed = |name: &[u8]| {
                Vec::from_iter(name.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }))
            };
            // Only a name in ASCII is sure to be spelled alike in both.
            let own = own.filter(|own| {
                (own.is_ascii() || listed.is_ascii()) && slashed(own) != slashed(entry.name_raw())
            });
            let is_misnamed = own.is_some();
            // Either may be the damaged one, so the one that makes it an archive of a WACZ is believed.
            let own = own
                .and_then(|own| String::from_utf8(own).ok())
                .filter(|own| own.starts_with("archive/") || own == "datapackage.json");
            entries.push(ZipEntry {
                name: own.unwrap_or(listed),
                is_misnamed,
                packed: ZipRange { start, size: entry.compressed_size(), ..part.clone() },
                size: entry.size(),
                checksum: entry.crc32(),
                method: (!entry.encrypted()).then(|| entry.compression()),
                wacz: None,
            });
        }
        if entries.iter().map(|entry| u128::from(entry.packed.size)).sum::<u128>() > part.size.into() {
            return Err("the entries of this ZIP file overlap, or lie outside it".to_owned());
        }
        let find = |name: &str| entries.iter().find(|entry| entry.name.eq_ignore_ascii_case(name));
        let most = |strings: &ZipEntry| {
            (MOST_STRING_EXPANSION * strings.packed.size).clamp(LARGEST_RECORD as u64, LARGEST_STRINGS)
        };
        if find("xl/sharedStrings.xml").is_some_and(|strings| strings.size > most(strings)) {
            return Err(
                "this workbook has over 1 GiB of text, or 100 times its size: save it as CSV".to_owned()
            );
        } else if find("xl/workbook.xml").is_some() {
            for entry in entries.iter().filter(|entry| {
                entry.name.ends_with(".xml") || entry.name.ends_with(".rels") || entry.is_misnamed
            }) {
                if entry.is_misnamed || !entry.is_sound_xml()? {
                    return Ok(Zip::DamagedWorkbook(entry.name.clone()));
                }
            }
            return Ok(Zip::Workbook);
        } else if ["[Content_Types].xml", "META-INF/manifest.xml"]
            .into_iter()
            .any(|name| find(name).is_some())
        {
            return Ok(Zip::Document);
        }
        let is_archive = |entry: &ZipEntry| entry.name.starts_with("archive/") || entry.is_named_wacz();
        let is_wacz = find("datapackage.json").is_some() && entries.iter().any(is_archive);
        let is_hidden = |name: &str| {
            name.split('/').any(|step| step == "__MACOSX" || (step.starts_with('.') && step != "."))
        };
        entries.retain(|entry| {
            let is_wanted =
                !entry.name.ends_with('/') && !is_hidden(&entry.name) && (!is_wacz || is_archive(entry));
            is_wanted || (entry.is_misnamed && !is_wacz)
        });
        entries.iter_mut().for_each(|entry| entry.wacz = is_wacz.then(String::new));
        let left = entries.into_iter();
        Ok(Zip::Files(Entries { is_wacz, left, name: String::new(), is_corrupt: Arc::default() }))
    }

    /// `None` if the file is no WACZ. Each is opened anew, so that a folder of many keeps none open.
    pub(in crate::input) fn archives_of_wacz(path: &Path) -> Option<Vec<(String, Open<'_>)>> {
        let whole = ZipRange::whole(File::open(path).ok()?).ok()?;
        let mut start = [0; 4];
        whole.read_exact_at(0, &mut start).ok().filter(|()| start == ZIP_MAGIC)?;
        let Ok(Zip::Files(entries @ Entries { is_wacz: true, .. })) = Zip::within(&whole) else {
            return None;
        };
        let mut found = Vec::new();
        for entry in entries.left {
            match entry.is_stored().then(|| entry.archives_in(&entry.packed)) {
                Some(Ok(Some(inner))) => found.extend(inner),
                _ => found.push(entry),
            }
        }
        let reopened = |ZipEntry { name, packed: ZipRange { start, size, .. }, method, .. }| {
            let open = move || inflate(ZipRange { file: Arc::new(File::open(path)?), start, size }, method);
            (name, Box::new(open) as Open<'_>)
        };
        Some(found.into_iter().map(reopened).collect())
    }
}

fn inflate(packed: ZipRange, method: Option<CompressionMethod>) -> io::Result<Stream> {
    let packed = SizeCursor::new(packed);
    match method {
        Some(CompressionMethod::STORE) => Ok(Box::new(packed)),
        Some(CompressionMethod::DEFLATE) => {
            Ok(Box::new(DeflateDecoder::new(BufReader::with_capacity(64 << 10, packed))))
        }
        _ => Err(io::Error::other("encrypted, or packed by another method than deflate: unpack it first")),
    }
}

impl ZipEntry {
    fn is_named_wacz(&self) -> bool {
        self.name.to_ascii_lowercase().ends_with(".wacz")
    }

    fn is_stored(&self) -> bool {
        self.method == Some(CompressionMethod::STORE)
    }

    fn open(&self) -> io::Result<Stream> {
        let named = |error| io::Error::other(format!("{} is {error}", self.name));
        inflate(self.packed.clone(), self.method).map_err(named)
    }

    /// Whether it has its size and its checksum. A workbook's reader stops before it would find out, and holds each value whole.
    fn is_sound_xml(&self) -> std::result::Result<bool, String> {
        let mut plain =
            CrcReader::new(self.open().map_err(|error| error.to_string())?.take(self.size.saturating_add(1)));
        let (mut piece, mut size, mut since_tag) = (vec![0; 64 << 10], 0, 0);
        while let Ok(length @ 1..) = plain.read(&mut piece) {
            size += length as u64;
            since_tag = if piece[..length].contains(&b'<') { 0 } else { since_tag + length };
            if since_tag > LARGEST_RECORD {
                return Err("a value in this workbook is longer than 64 MiB".to_owned());
            }
        }
        Ok(size == self.size && plain.crc().sum() == self.checksum)
    }

    fn is_zip(&self) -> bool {
        self.open().and_then(peek).is_ok_and(|(start, _)| start == ZIP_MAGIC)
    }

    /// `None` if this entry, whose plain bytes are given, is no WACZ.
    fn archives_in(&self, plain: &ZipRange) -> std::result::Result<Option<Vec<ZipEntry>>, String> {
        let Some(Zip::Files(entries @ Entries { is_wacz: true, .. })) =
            self.is_zip().then(|| Zip::within(plain)).transpose()?
        else {
            return Ok(None);
        };
        let wacz = self.wacz.clone().filter(|outer| !outer.is_empty()).or(Some(self.name.clone()));
        let inside = |entry: ZipEntry| ZipEntry {
            name: format!("{}/{}", self.name, entry.name),
            wacz: wacz.clone(),
            ..entry
        };
        Ok(Some(entries.left.map(inside).collect()))
    }
}

/// Opens the WACZs within a ZIP file.
struct Unpacker<'a> {
    name: &'a str,
    workspace: &'a Workspace,
    /// Holds those that are deflated, since a ZIP file is read out of order.
    copies: Option<Arc<File>>,
    /// How many more bytes may be copied.
    room: u64,
}

impl Unpacker<'_> {
    fn unpack(&mut self, entry: ZipEntry, depth: usize, found: &mut Vec<ZipEntry>) -> Result<()> {
        self.workspace.progress.check()?;
        let name = format!("{} ({})", self.name, entry.name);
        let inner = match entry.is_zip() {
            false => None,
            true if depth == DEEPEST => return Err(Error::content(name, "WACZs are nested over 3 deep")),
            true => {
                let plain = if entry.is_stored() { entry.packed.clone() } else { self.copy(&entry, &name)? };
                entry.archives_in(&plain).map_err(|problem| Error::content(name, problem))?
            }
        };
        match inner {
            Some(inner) => inner.into_iter().try_for_each(|entry| self.unpack(entry, depth + 1, found))?,
            None => found.push(entry),
        }
        Ok(())
    }

    fn copy(&mut self, entry: &ZipEntry, name: &str) -> Result<ZipRange> {
        let too_large = || Error::content(name, "the WACZs inflate to over 2,000 times the file's size");
        self.room = self.room.checked_sub(entry.size).ok_or_else(too_large)?;
        let file = self.copies.take().map_or_else(|| self.workspace.temporary_file().map(Arc::new), Ok)?;
        self.copies = Some(Arc::clone(&file));
        let copy = || {
            let start = (&*file).seek(SeekFrom::End(0))?;
            io::copy(&mut entry.open()?.take(entry.size), &mut &*file).map(|size| (start, size))
        };
        let (start, size) = copy().map_err(|error| match error.raw_os_error() {
            Some(_) => self.workspace.temporary_failure(error),
            None => Error::content(name, "this entry is corrupt"),
        })?;
        Ok(ZipRange { file, start, size })
    }
}

impl Entries {
    /// Puts the archives of each WACZ in its place, and passes over what a collection holds twice.
    pub fn prepare(&mut self, name: &str, workspace: &Workspace, report: &mut FileReport) -> Result<()> {
        let packed_size: u64 = self.left.as_slice().iter().map(|entry| entry.packed.size).sum();
        let room = packed_size.saturating_mul(MOST_EXPANSION as u64);
        let (mut unpacker, mut entries) = (Unpacker { name, workspace, copies: None, room }, Vec::new());
        self.left.try_for_each(|entry| unpacker.unpack(entry, 0, &mut entries))?;
        for entry in entries.iter().filter(|entry| entry.is_misnamed) {
            let position = Position { offset: entry.packed.start, ..Position::default() };
            report.damaged(position, format!("the directory has another name for the entry {}", entry.name));
        }
        let files: Vec<&[ZipEntry]> =
            entries.chunk_by(|one, next| one.wacz.is_some() && one.wacz == next.wacz).collect();
        let members: Vec<Member<'_>> = files.iter().map(|entries| member(entries)).collect();
        let findings = collection::survey(&members, &workspace.progress)?;
        for redundancy in std::collections::BTreeSet::from_iter(findings.iter().flatten()) {
            let found = members.iter().zip(&findings).filter(|(_, found)| **found == Some(*redundancy));
            let names = some_of(found.map(|(member, _)| member.path.as_str()));
            report.warnings.extend(names.map(|names| format!("{names}: {}", redundancy.words())));
        }
        let kept = files
            .iter()
            .zip(&findings)
            .filter(|(_, found)| !found.is_some_and(|found| found.is_passed_over()));
        self.left = kept.flat_map(|(entries, _)| entries.to_vec()).collect::<Vec<_>>().into_iter();
        Ok(())
    }

    pub fn next_stream(&mut self) -> io::Result<Option<Stream>> {
        let Some(entry) = self.left.next() else { return Ok(None) };
        let plain = entry.open()?;
        (self.name, self.is_wacz) = (entry.name, entry.wacz.is_some());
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

/// One entry, or the archives of one WACZ.
fn member(entries: &[ZipEntry]) -> Member<'_> {
    let ZipEntry { name, wacz, .. } = &entries[0];
    let streams = entries.iter().map(|entry| (entry.name.clone(), Box::new(|| entry.open()) as Open<'_>));
    Member {
        path: wacz.as_ref().unwrap_or(name).clone(),
        is_wacz: wacz.is_some(),
        streams: streams.collect(),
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
