//! From what the user names as input to the files that it stands for.

use std::io;
use std::path::Path;

use crate::error::refuse;
use crate::input::{Origin, Source};
use crate::store::is_store;
use crate::{Error, Input, Recrawl, Result, Store};

pub(crate) struct Sources {
    pub files: Vec<Source>,
    /// The choice of the first store among the inputs.
    pub recrawl: Recrawl,
    /// While these are open, no writer deletes their files.
    _stores: Vec<Store>,
}

impl Sources {
    pub fn find(input: &Input) -> Result<Sources> {
        let is_stdin = |path: &Path| path == Path::new("-");
        if input.paths.is_empty() {
            refuse!("no input is given");
        }
        if input.paths.iter().filter(|path| is_stdin(path)).count() > 1 {
            refuse!("standard input can be read only once");
        }
        let (mut files, mut stores) = (Vec::new(), Vec::new());
        for path in &input.paths {
            if is_stdin(path) {
                files.push(Source::new("standard input".to_owned(), 0, Origin::Stdin));
            } else if path.to_string_lossy().contains("://") {
                let problem =
                    "addresses are not fetched: download the file, or pipe it in and name - as input";
                return Err(Error::content(path.display(), problem));
            } else if is_store(path) {
                let store = Store::open(path)?;
                files.extend(store.counted_sources());
                stores.push(store);
            } else {
                let before = files.len();
                walk(path, &mut files, false)?;
                if files.len() == before {
                    return Err(Error::content(path.display(), "this folder holds no files"));
                }
            }
        }
        Ok(Sources {
            files,
            recrawl: stores.first().map(Store::recrawl).unwrap_or_default(),
            _stores: stores,
        })
    }
}

/// Adds a file, or the visible files under a folder. In one that `is_changing`, files may vanish meanwhile.
pub(crate) fn walk(root: &Path, files: &mut Vec<Source>, is_changing: bool) -> Result<()> {
    let metadata = root.metadata().map_err(Error::io(root))?;
    if !metadata.is_dir() {
        files.push(Source::file(root.to_owned(), metadata.len()));
        return Ok(());
    }
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || entry.file_name().as_encoded_bytes()[0] != b'.';
    let entries = walkdir::WalkDir::new(root).follow_links(true).sort_by_file_name();
    let mut entries = entries.into_iter().filter_entry(is_visible);
    while let Some(entry) = entries.next() {
        let (metadata, entry) = match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
            Err(_) if is_changing => continue,
            found => found.map_err(|error| Error::io(root)(io::Error::other(error)))?,
        };
        if metadata.is_file() {
            let size = metadata.len();
            files.push(Source { in_folder: true, ..Source::file(entry.into_path(), size) });
        } else if is_store(entry.path()) {
            // It most likely holds the dumps that lie beside it, which would count twice.
            files.push(Source::new(format!("{} (a store)", entry.path().display()), 0, Origin::Skipped));
            entries.skip_current_dir();
        }
    }
    Ok(())
}
