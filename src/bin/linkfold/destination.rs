//! Where a result goes. A file is replaced only by a whole result.

use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use linkfold::{Error, Format, Result};
use tempfile::NamedTempFile;

use crate::arguments::Output;
use crate::signals;

/// Extensions that promise a format which is not written here.
const OTHER_EXTENSIONS: &[&str] = &[
    "7z", "accdb", "arrow", "avro", "bz2", "db", "db3", "ddb", "doc", "docx", "dot", "dta", "duckdb",
    "feather", "gdf", "gml", "gv", "gz", "h5", "htm", "html", "ipc", "jpeg", "jpg", "mdb", "numbers", "ods",
    "orc", "pdf", "pickle", "pkl", "png", "rdata", "rds", "sav", "sql", "sqlite", "sqlite3", "svg", "tar",
    "xls", "xlsb", "xlsm", "xml", "xz", "yaml", "yml", "zip", "zst",
];

/// The flags that name a file to write.
const OUTPUT_FLAGS: [&str; 3] = ["output", "summary", "pairs"];

/// Refuses to write a file that another flag names, since a result or the user's own table would be lost.
pub fn require_own_files(flags: &ArgMatches) -> Result<()> {
    let named = flags.ids().map(clap::Id::as_str).filter(|&flag| flag != "paths").filter_map(|flag| {
        let path = flags.try_get_one::<PathBuf>(flag).ok()??;
        let is_file = path.is_file() || !(path.exists() || path == Path::new("-"));
        is_file.then_some((flag, path.canonicalize().or_else(|_| std::path::absolute(path)).ok()?, path))
    });
    let named = Vec::from_iter(named);
    for (output, real, path) in named.iter().filter(|(flag, ..)| OUTPUT_FLAGS.contains(flag)) {
        if let Some((flag, ..)) = named.iter().find(|(flag, other, _)| flag != output && other == real) {
            let (path, flag) = (path.display(), flag.replace('_', "-"));
            return Err(Error::Usage(format!(
                "{path} is also the file of --{flag}, and would be overwritten"
            )));
        }
    }
    Ok(())
}

fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Refuses a name that promises another format than HTML.
pub fn require_html(path: &Path) -> Result<()> {
    let extension = extension_of(path);
    let is_other = OTHER_EXTENSIONS.contains(&extension.as_str()) || Format::of_path(path).is_some();
    match is_other && !extension.starts_with("htm") {
        true => Err(Error::Usage(format!(
            "the report is HTML, and no .{extension}: name a file such as report.html"
        ))),
        false => Ok(()),
    }
}

fn names_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

/// The file descriptor that a path such as /dev/stdout leads to. What that is open on is not the path's to replace.
fn descriptor_behind(path: &Path) -> Option<u32> {
    let mut path = std::path::absolute(path).ok()?;
    // Linux follows no more links than this.
    for _ in 0..40 {
        let folder = path.parent()?.canonicalize().ok()?;
        if folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev")) {
            return path.file_name()?.to_str()?.parse().ok();
        }
        path = folder.join(path.read_link().ok()?);
    }
    None
}

pub enum Destination {
    Stdout,
    /// Written beside its path and renamed onto it.
    File(PathBuf),
    /// A pipe, a device or an open file, which must not be replaced.
    Stream(PathBuf),
}

impl Output {
    /// The folder that is named in place of a file, if one is.
    pub fn folder_of_shares(&self) -> Result<Option<&Path>> {
        match self.output.as_deref().filter(|path| names_folder(path)) {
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
        let extension = extension_of(path);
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
        if names_folder(path) {
            return Err(file_error(
                path,
                io::Error::new(ErrorKind::IsADirectory, "this is a directory: name a file"),
            ));
        }
        match descriptor_behind(path) {
            Some(1) => return Ok(Destination::Stdout),
            None if path.is_file() || !path.exists() => {}
            _ => return Ok(Destination::Stream(path.to_owned())),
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
            Destination::Stdout if self.is_terminal() => {
                (Path::new("standard output"), write(&mut Harmless(Vec::new())))
            }
            Destination::Stdout => (Path::new("standard output"), write(&mut io::stdout())),
            Destination::Stream(path) => {
                let file = File::options().append(true).open(path);
                (&**path, file.map_err(Error::Output).and_then(|mut file| write(&mut file)))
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

/// A terminal, to which no format sends a character that would act on it.
struct Harmless(Vec<u8>);

impl Write for Harmless {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.extend_from_slice(bytes);
        // A write may end within a character.
        let whole = match str::from_utf8(&self.0) {
            Err(error) if error.error_len().is_none() => error.valid_up_to(),
            _ => self.0.len(),
        };
        let text = String::from_utf8_lossy(&self.0[..whole]);
        io::stdout()
            .write_all(Vec::from_iter(text.split('\t').map(linkfold::harmless)).join("\t").as_bytes())?;
        self.0.drain(..whole);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

/// The result is on disk before it has its name, and has that durably before a checkpoint is deleted.
fn replace(path: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
    let mut draft = draft(path).map_err(Error::Output)?;
    write(draft.as_file_mut())?;
    if let Ok(earlier) = fs::metadata(path) {
        draft.as_file().set_permissions(earlier.permissions()).map_err(Error::Output)?;
    }
    draft.as_file().sync_all().map_err(Error::Output)?;
    draft.persist(path).map_err(|failure| Error::Output(failure.error))?;
    // A folder may be writable and not readable, and Windows opens none.
    File::open(folder_of(path)).map_or(Ok(()), |folder| folder.sync_all()).map_err(Error::Output)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// Hidden, so that it is not taken for input, and with the permissions of any new file.
fn draft(path: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(".linkfold-").make_in(folder_of(path), signals::create_draft)
}

pub fn file_error(path: &Path, error: io::Error) -> Error {
    Error::Output(io::Error::new(error.kind(), format!("{}: {error}", path.display())))
}
