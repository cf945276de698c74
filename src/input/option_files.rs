//! The small files that options name, such as `--sites` and `@FILE`.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::common::{Error, Result, decode_text, entries, is_prefix, is_separator};

/// Reads them relative to a folder: a pipeline's own, or the current one.
#[derive(Clone, Debug, Default)]
pub(crate) struct OptionFiles {
    folder: PathBuf,
    /// The text of each file that has been read, by the name that its option gives. A store keeps these.
    pub texts: BTreeMap<String, String>,
}

impl OptionFiles {
    pub fn beside(file: &Path) -> OptionFiles {
        OptionFiles { folder: file.parent().unwrap_or(Path::new("")).to_owned(), texts: BTreeMap::new() }
    }

    pub fn saved(texts: BTreeMap<String, String>) -> OptionFiles {
        OptionFiles { folder: PathBuf::new(), texts }
    }

    pub fn path(&self, name: &Path) -> PathBuf {
        self.folder.join(name)
    }

    /// Tells one set of files from another.
    pub fn hash(&self) -> u64 {
        let pieces = self.texts.iter().flat_map(|(name, text)| [name, text]);
        pieces.fold(0, |hash, piece| xxhash_rust::xxh3::xxh3_64_with_seed(piece.as_bytes(), hash))
    }

    /// About how much memory the files take as texts, as tables to look addresses up in, and while those are made.
    pub fn memory(&self) -> usize {
        self.texts.values().map(|text| 3 * text.len() + 110 * text.lines().count()).sum()
    }

    pub fn read(&mut self, name: &Path) -> Result<String> {
        let key = name.display().to_string();
        if !self.texts.contains_key(&key) {
            self.texts.insert(key.clone(), read_text(&self.path(name))?);
        }
        Ok(self.texts[&key].clone())
    }
}

/// Of a workbook, the sheet that holds URLs. That, or a Parquet file, comes with tabs between its cells.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).map_err(Error::io(path))?;
    let table = match bytes.first_chunk() {
        Some(b"PK\x03\x04") => super::container::read_sheet(path)?,
        Some(b"PAR1") => {
            let (file, mut text) = (std::fs::File::open(path), Vec::new());
            let read = file
                .and_then(super::container::parquet_as_text)
                .and_then(|mut rows| rows.read_to_end(&mut text));
            Some(read.map(|_| text).map_err(Error::io(path))?)
        }
        _ => None,
    };
    decode_text(&table.unwrap_or(bytes), &path.display().to_string())
}

/// The address on each line of a list that has one, so that titles and a header are passed over.
pub(crate) fn read_addresses(path: &Path) -> Result<Vec<String>> {
    let (text, mut addresses) = (read_text(path)?, Vec::new());
    for (number, line) in entries(&text) {
        // An address can hold a comma, but not in its host.
        let ends_cell = |(at, mark): &(usize, char)| {
            mark.is_whitespace()
                || *mark == '"'
                || (is_separator(*mark) && !line[..*at].replace("//", "").contains('/'))
        };
        let cell = &line[..line.char_indices().find(ends_cell).map_or(line.len(), |(at, _)| at)];
        if is_prefix(cell) {
            addresses.push(cell.to_owned());
        } else if !addresses.is_empty() {
            return Err(Error::content(path.display(), format!("line {number}: {cell:?} is no address")));
        }
    }
    if addresses.is_empty() {
        Err(Error::content(path.display(), "no line starts with an address"))
    } else {
        Ok(addresses)
    }
}
