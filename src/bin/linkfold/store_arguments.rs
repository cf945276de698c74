//! The arguments of the commands that work on a store.

use std::path::PathBuf;

use clap::Args;
use linkfold::{AddOptions, Resources, ShowOptions, StoreOptions, WatchOptions};

use crate::arguments::{Output, Reading, Reporting, Running};

#[derive(Args)]
pub struct Init {
    /// A new or empty folder
    pub store: PathBuf,
    /// The analyses to keep current
    #[arg(long, value_name = "FILE")]
    pub pipeline: PathBuf,
    #[command(flatten)]
    pub options: StoreOptions,
    /// Show only errors
    #[arg(short, long)]
    pub quiet: bool,
}

#[derive(Args)]
pub struct Add {
    /// The store's folder
    pub store: PathBuf,

    /// The crawl that they belong to; it may be new
    #[arg(long, value_name = "NAME")]
    pub crawl: String,
    /// Also keep the scores of pages, which the pipeline may need later
    #[arg(long)]
    pub scores: bool,
    #[command(flatten)]
    pub options: AddOptions,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Remove {
    /// The store's folder
    pub store: PathBuf,
    /// The crawl to take out
    #[arg(long, value_name = "NAME")]
    pub crawl: String,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct Show {
    /// The store's folder
    pub store: PathBuf,
    /// Its name in the store's pipeline
    pub analysis: String,
    #[command(flatten)]
    pub options: ShowOptions,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub resources: Resources,
    #[command(flatten)]
    pub reporting: Reporting,
}

#[derive(Args)]
pub struct Track {
    /// The store's folder
    pub store: PathBuf,
    /// The analyses to keep current from now on
    #[arg(long, value_name = "FILE")]
    pub pipeline: PathBuf,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct Watch {
    /// The store's folder
    pub store: PathBuf,
    /// The folder in which crawl files arrive
    pub folder: PathBuf,
    #[command(flatten)]
    pub options: WatchOptions,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct StatusOf {
    /// The store's folder
    pub store: PathBuf,
    /// Write JSON, with the name of every file
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Verify {
    /// The store's folder
    pub store: PathBuf,
    #[command(flatten)]
    pub running: Running,
}
