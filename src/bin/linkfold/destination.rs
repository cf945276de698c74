//! Where a result goes. A file is replaced only by a whole result.

use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use linkfold::{Error, Format, Result};
use tempfile::NamedTempFile;

use crate::arguments::Output;
use crate::signals;

/// Extensions that promise a format which is not written here.
const OTHER_EXTENSIONS: &[&str] = &["gz", "htm", "html", "ods", "pdf", "xls", "xml", "zip", "zst"];

pub enum Destination {
    Stdout,
    /// Written beside its path and renamed onto it.
    File(PathBuf),
    /// A pipe or a device, which must not be replaced.
    Stream(PathBuf),
}

impl Output {
    /// The folder that is named in place of a file, if one is.
    pub fn folder_of_shares(&self) -> Result<Option<&Path>> {
        let is_folder =
            |path: &&Path| path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        match self.output.as_deref().filter(is_folder) {
            Some(folder) if self.format != Some(Format::Parquet) => {
                let problem = "this is a directory: name a file, or give --format parquet";
                Err(file_error(folder, io::Error::new(ErrorKind::IsADirectory, problem)))
            }
            folder => Ok(folder),
        }
    }

    pub fn open(&self, inputs: &[PathBuf]) -> Result<(Destination, Format)> {
        let Some(path) = self.output.as_deref().filter(|path| *path != Path::new("-")) else {
            let default = if Destination::Stdout.is_terminal() { Format::Table } else { Format::Tsv };
            if default == Format::Table && self.format.is_some_and(Format::is_binary) {
                return Err(Error::Usage("this format is no text: name a file with -o".to_owned()));
            }
            return Ok((Destination::Stdout, self.format.unwrap_or(default)));
        };
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if self.format.is_none() && OTHER_EXTENSIONS.contains(&extension.as_str()) {
            return Err(Error::Usage(format!(
                "linkfold does not write .{extension}: use .tsv, .csv, .xlsx or another format that --help lists"
            )));
        }
        Ok((Destination::file(path, inputs)?, self.format.or(Format::of_path(path)).unwrap_or(Format::Tsv)))
    }
}

impl Destination {
    /// Fails now if the file cannot be written, and not after a long count.
    pub fn file(path: &Path, inputs: &[PathBuf]) -> Result<Destination> {
        if path.is_dir() {
            return Err(file_error(path, ErrorKind::IsADirectory.into()));
        }
        if path.exists() && !path.is_file() {
            return Ok(Destination::Stream(path.to_owned()));
        }
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        // Reports and summaries are skipped in a folder, but an earlier result would be read as a list.
        let is_readable =
            real.exists() && !real.extension().is_some_and(|end| end == "html" || end == "json");
        for input in inputs.iter().filter_map(|input| input.canonicalize().ok()) {
            let problem = match real.strip_prefix(input) {
                Ok(inside) if inside == Path::new("") => "is an input, and would be overwritten",
                Ok(_) if is_readable => {
                    "is in a folder of inputs, and would be counted: delete it, or write elsewhere"
                }
                _ => continue,
            };
            return Err(Error::Usage(format!("{} {problem}", path.display())));
        }
        draft(&real).map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                file_error(path, io::Error::new(error.kind(), "its folder does not exist"))
            }
            kind => file_error(path, kind.into()),
        })?;
        Ok(Destination::File(real))
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self, Destination::Stdout) && io::stdout().is_terminal()
    }

    /// A reader that stops early, as `head` does, is no failure.
    pub fn write(self, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
        let (path, written) = match &self {
            Destination::Stdout => (Path::new("standard output"), write(&mut io::stdout())),
            Destination::Stream(path) => {
                (&**path, File::create(path).map_err(Error::Output).and_then(|mut file| write(&mut file)))
            }
            Destination::File(path) => (&**path, replace(path, write)),
        };
        match written {
            Err(Error::Output(error)) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            Err(Error::Output(error)) => Err(file_error(path, error)),
            other => other,
        }
    }

    pub fn write_text(self, text: &str) -> Result<()> {
        self.write(|out| out.write_all(text.as_bytes()).map_err(Error::Output))
    }
}

fn replace(path: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
    let mut draft = draft(path).map_err(Error::Output)?;
    write(draft.as_file_mut())?;
    if let Ok(earlier) = fs::metadata(path) {
        draft.as_file().set_permissions(earlier.permissions()).map_err(Error::Output)?;
    }
    draft.persist(path).map(drop).map_err(|failure| Error::Output(failure.error))
}

/// Hidden, so that it is not taken for input, and with the permissions of any new file.
fn draft(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    tempfile::Builder::new().prefix(".linkfold-").make_in(folder, signals::create_draft)
}

pub fn file_error(path: &Path, error: io::Error) -> Error {
    Error::Output(io::Error::new(error.kind(), format!("{}: {error}", path.display())))
}
