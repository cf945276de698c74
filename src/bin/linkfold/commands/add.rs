//! `linkfold add` adds files to a store.

use std::path::PathBuf;

use clap::Args;
use linkfold::{AddOptions, Result, Store};

use crate::arguments::Reading;
use crate::terminal::Messages;
use crate::{ExitStatus, signals};

#[derive(Args)]
pub struct Arguments {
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

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    let Arguments { store, crawl, scores, options, mut reading } = arguments;
    reading.input.options.scores = scores;
    let (input, resources) = (reading.input, &reading.resources);
    let (messages, mut store) = (Messages::open(&reading.reporting, &input.paths)?, Store::open(store)?);
    signals::wait_for(&resources.progress);
    let update = messages.while_running(resources, || store.add(&crawl, &input, &options, resources))?;
    messages.finish_update(&update)
}
