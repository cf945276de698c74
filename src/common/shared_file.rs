//! A file that several threads append to and read at once.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use positioned_io::{RandomAccessFile, ReadAt, Size, WriteAt};
use xxhash_rust::xxh3::xxh3_64;

use crate::common::{Error, Result};

#[derive(Debug)]
pub(crate) struct SharedFile {
    file: RandomAccessFile,
    name: String,
    end: AtomicU64,
}

/// Some bytes of a file, and their XXH3-64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Extent {
    pub offset: u64,
    pub length: u64,
    pub checksum: u64,
}

impl SharedFile {
    pub fn new(file: io::Result<File>, name: String) -> Result<Arc<SharedFile>> {
        match file.and_then(RandomAccessFile::try_new) {
            Ok(file) => Ok(Arc::new(SharedFile { file, name, end: AtomicU64::new(0) })),
            Err(source) => Err(Error::Io { file: name, source }),
        }
    }

    /// A file that a manifest names, so that its absence is damage.
    pub fn stored(path: &Path) -> Result<Arc<SharedFile>> {
        match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Err(Error::corrupt(path.display(), "it is missing"))
            }
            file => SharedFile::new(file, path.display().to_string()),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn size(&self) -> Result<u64> {
        self.file.size().map(Option::unwrap_or_default).map_err(|error| self.failure(error))
    }

    pub fn append(&self, bytes: &[u8]) -> Result<Extent> {
        let length = bytes.len() as u64;
        let offset = self.end.fetch_add(length, Relaxed);
        (&self.file).write_all_at(offset, bytes).map_err(|error| self.failure(error))?;
        Ok(Extent { offset, length, checksum: xxh3_64(bytes) })
    }

    pub fn read(&self, extent: Extent, out: &mut Vec<u8>) -> Result<()> {
        out.resize(extent.length as usize, 0);
        match self.file.read_exact_at(extent.offset, out) {
            Ok(()) if xxh3_64(out) == extent.checksum => Ok(()),
            Err(error) if error.kind() != ErrorKind::UnexpectedEof => Err(self.failure(error)),
            _ => Err(self.damage(format!("the checksum fails at offset {}", extent.offset))),
        }
    }

    /// Reads bytes whose checksum is not known.
    pub fn read_at(&self, offset: u64, length: u64) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length as usize];
        self.file.read_exact_at(offset, &mut bytes).map(|()| bytes).map_err(|error| self.failure(error))
    }

    pub fn damage(&self, problem: impl ToString) -> Error {
        Error::corrupt(&self.name, problem.to_string())
    }

    fn failure(&self, source: io::Error) -> Error {
        Error::Io { file: self.name.clone(), source }
    }
}

/// Makes a folder's entries durable. Windows cannot open a folder, and journals them itself.
pub(crate) fn sync_folder(path: &Path) -> Result<()> {
    if cfg!(unix) {
        File::open(path).and_then(|folder| folder.sync_all()).map_err(Error::io(path))
    } else {
        Ok(())
    }
}
