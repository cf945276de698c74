//! The explorer's own temporary folder, which only its user can read.
//!
//! It is locked while its explorer runs, so one that is not locked was left by a kill, and the next explorer removes it.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::common::private;

const PREFIX: &str = "linkfold-explorer-";
const LOCK: &str = "lock";

pub(super) struct Scratch {
    folder: PathBuf,
    _lock: File,
}

impl Scratch {
    pub fn new(temp: &Path) -> io::Result<Scratch> {
        remove_leftovers(temp);
        let folder = temp.join([PREFIX, &private::token()?].concat());
        private::create_folder(&folder)?;
        // It gets its name only once it is held.
        let draft = folder.join("lock.new");
        let lock = private::create_file(&draft)?;
        lock.lock().and_then(|()| std::fs::rename(draft, folder.join(LOCK)))?;
        Ok(Scratch { folder, _lock: lock })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.folder);
    }
}

fn remove_leftovers(temp: &Path) {
    for entry in temp.read_dir().into_iter().flatten().flatten() {
        let is_own = entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_dir());
        let lock = entry.path().join(LOCK);
        if is_own && lock.is_file() && File::open(lock).is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = std::fs::remove_dir_all(entry.path());
        }
    }
}
