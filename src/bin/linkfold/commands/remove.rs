//! `linkfold remove` takes a crawl out of a store.

use std::path::PathBuf;

use clap::Args;
use linkfold::{Result, Store};

use crate::ExitStatus;
use crate::arguments::Running;
use crate::terminal::change_store;

#[derive(Args)]
pub struct Arguments {
    /// The store's folder
    pub store: PathBuf,
    /// The crawl to take out
    #[arg(long, value_name = "NAME")]
    pub crawl: String,
    #[command(flatten)]
    pub running: Running,
}

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    change_store(&arguments.running, |resources| {
        Store::open(&arguments.store)?.remove(&arguments.crawl, resources)
    })
}
