//! What the user names as input, and the files that it stands for.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::error::refuse;
use crate::{Error, Result};

/// What to read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Input {
    /// Files, folders, or `-` for standard input.
    pub paths: Vec<PathBuf>,
    /// How to read them.
    pub options: InputOptions,
}

impl Input {
    /// These paths, each taken for what its first bytes show.
    pub fn new(paths: impl IntoIterator<Item: Into<PathBuf>>) -> Input {
        Input { paths: paths.into_iter().map(Into::into).collect(), options: InputOptions::default() }
    }

    pub(crate) fn sources(&self) -> Result<Vec<Source>> {
        if self.paths.is_empty() {
            refuse!("no input is given");
        }
        if self.paths.iter().filter(|path| is_stdin(path)).count() > 1 {
            refuse!("standard input can be read only once");
        }
        let mut sources = Vec::new();
        for path in &self.paths {
            if is_stdin(path) {
                sources.push(Source { path: path.clone(), size: 0, in_folder: false });
            } else if path.to_string_lossy().contains("://") {
                let problem =
                    "addresses are not fetched: download the file, or pipe it in and name - as input";
                return Err(Error::content(path.display(), problem));
            } else {
                walk(path, &mut sources)?;
            }
        }
        Ok(sources)
    }
}

/// Overrides for what is otherwise told from a file's content.
#[derive(Clone, Debug, Default, PartialEq, Eq, clap::Args, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Input")]
#[non_exhaustive]
pub struct InputOptions {
    /// Take every file for this, whatever its first bytes show
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub input_format: Option<InputFormat>,
    /// A link table's column of linking URLs: its name, or its number from 1
    #[arg(long, value_name = "COLUMN")]
    pub source_column: Option<String>,
    /// A link table's column of linked URLs
    #[arg(long, value_name = "COLUMN")]
    pub target_column: Option<String>,
    /// Read a table as a URL list, from this column
    #[arg(long, value_name = "COLUMN")]
    pub url_column: Option<String>,
    /// A link table's column of link counts, which matter with --count all
    #[arg(long, value_name = "COLUMN")]
    pub weight_column: Option<String>,
}

/// A kind of input file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum InputFormat {
    /// WARC records, WAT's among them
    #[value(alias = "wat")]
    Warc,
    /// One URL on each line
    Urls,
    /// A table with tabs
    Tsv,
    /// A table with commas or semicolons
    Csv,
}

/// One file to read.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub path: PathBuf,
    pub size: u64,
    /// A folder may hold notes and checksums beside its crawl files; these are reported and skipped.
    pub in_folder: bool,
}

impl Source {
    pub fn name(&self) -> String {
        if is_stdin(&self.path) { "standard input".to_owned() } else { self.path.display().to_string() }
    }

    pub fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(if is_stdin(&self.path) { Box::new(io::stdin()) } else { Box::new(File::open(&self.path)?) })
    }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn walk(root: &Path, sources: &mut Vec<Source>) -> Result<()> {
    let metadata = root.metadata().map_err(Error::io(root))?;
    if !metadata.is_dir() {
        sources.push(Source { path: root.to_owned(), size: metadata.len(), in_folder: false });
        return Ok(());
    }
    let before = sources.len();
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || entry.file_name().as_encoded_bytes()[0] != b'.';
    let entries = walkdir::WalkDir::new(root).follow_links(true).sort_by_file_name();
    for entry in entries.into_iter().filter_entry(is_visible) {
        let entry = entry.map_err(|error| Error::io(root)(io::Error::other(error)))?;
        if entry.file_type().is_file() {
            let size = entry.path().metadata().map_err(Error::io(entry.path()))?.len();
            sources.push(Source { path: entry.into_path(), size, in_folder: true });
        }
    }
    if sources.len() == before {
        return Err(Error::content(root.display(), "this folder holds no files"));
    }
    Ok(())
}
