//! The arguments of the commands that check a count, and of the report.

use std::path::PathBuf;

use clap::Args;
use linkfold::{ColinksOptions, Level, LinksOptions, RowOptions, Selection, Side};

use crate::arguments::{Output, Reading};

/// A command that takes the options of `links`.
#[derive(Args)]
pub struct Check<O: Args> {
    #[command(flatten)]
    pub options: O,
    #[command(flatten)]
    pub links: LinksOptions,
    #[command(flatten)]
    pub rows: RowOptions,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Audit {
    /// Write the sitewide links and interlinked databases to this file, for --exclude-pairs
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub pairs: Option<PathBuf>,
}

/// The options of all three counts. The segments of the row are the last of the inputs.
#[derive(Args)]
#[command(next_help_heading = "Counting")]
pub struct Explain {
    /// Explain a row of links, with sources at this level [default: with two segments, site]
    #[arg(long, value_name = "LEVEL", ignore_case = true, hide_possible_values = true, conflicts_with_all = ["level", "colinks", "side"])]
    pub from: Option<Level>,
    /// Explain a row of links, with targets at this level [default: site]
    #[arg(long, value_name = "LEVEL", ignore_case = true, hide_possible_values = true, conflicts_with_all = ["level", "colinks", "side"])]
    pub to: Option<Level>,
    /// Explain a row of urls on this side; --level with one segment does so too
    #[arg(long, ignore_case = true, conflicts_with = "colinks")]
    pub side: Option<Side>,
    /// Explain a row of colinks; any of its options with two segments does so too
    #[arg(long)]
    pub colinks: bool,
    #[command(flatten)]
    pub options: ColinksOptions,
    #[command(flatten)]
    pub rows: RowOptions,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Report {
    /// The HTML file to write
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    pub output: PathBuf,
    /// Add a table for each analysis in this file. The keys at its top choose the links for all figures
    #[arg(long, value_name = "FILE")]
    pub pipeline: Option<PathBuf>,
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub reading: Reading,
}
