//! Files, folders and tokens that no other user of the machine can get at.

use std::fs::{DirBuilder, File};
use std::io;
use std::path::{Path, PathBuf};

/// Makes it, and any that are missing above it. One that exists stays as it is.
pub(crate) fn create_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

pub(crate) fn create_file(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create_new(true).open(path)
}

/// 128 random bits, in hexadecimal.
pub(crate) fn token() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(data_encoding::HEXLOWER.encode(&bytes))
}

/// The user's own folder for what linkfold can make again.
pub(crate) fn cache() -> io::Result<PathBuf> {
    let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let caches = chosen.or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let folder = caches.ok_or_else(|| io::Error::other("the user has no home folder"))?.join("linkfold");
    create_folder(&folder).map(|()| folder)
}
