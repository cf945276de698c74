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
    "docx", "dot", "gml", "gv", "gz", "htm", "html", "ods", "pdf", "png", "svg", "xls", "xml", "zip", "zst",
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
