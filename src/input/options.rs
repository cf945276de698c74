//! What the user names as input, and how it is to be read.

use std::path::PathBuf;

/// What to read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Input {
    /// Files, folders, stores, or `-` for standard input.
    pub paths: Vec<PathBuf>,
    /// How to read them.
    pub options: InputOptions,
}

impl Input {
    /// These paths, each taken for what its first bytes show.
    pub fn new(paths: impl IntoIterator<Item: Into<PathBuf>>) -> Input {
        Input { paths: paths.into_iter().map(Into::into).collect(), options: InputOptions::default() }
    }
}

/// Overrides for what is otherwise told from a file's content.
#[derive(Clone, Debug, Default, PartialEq, Eq, clap::Args, serde::Serialize, serde::Deserialize)]
#[serde(default, rename_all = "kebab-case")]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize, serde::Deserialize)]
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
