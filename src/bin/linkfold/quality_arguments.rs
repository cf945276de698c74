//! The arguments of the commands on page quality, and of the crawler.

use std::path::PathBuf;

use clap::Args;
use linkfold::{CrawlOptions, Selection};

use crate::arguments::{Output, Reading};

#[derive(Args)]
pub struct Scoring<O: Args> {
    #[command(flatten)]
    pub options: O,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Crawl {
    /// The WARC file. If a crawl from the same seeds wrote it, that is resumed
    #[arg(short, long, value_name = "FILE.warc.gz")]
    pub output: PathBuf,
    /// Show no progress and no summary
    #[arg(short, long)]
    pub quiet: bool,
    #[command(flatten)]
    pub options: CrawlOptions,
}
