//! `linkfold init` makes a store.

use std::path::PathBuf;

use clap::Args;
use linkfold::{Pipeline, Result, Store, StoreOptions};

use crate::ExitStatus;

#[derive(Args)]
pub struct Arguments {
    /// A new or empty folder
    pub store: PathBuf,
    /// The analyses to keep current [default: none]
    #[arg(long, value_name = "FILE")]
    pub pipeline: Option<PathBuf>,
    #[command(flatten)]
    pub options: StoreOptions,
    /// Show only errors
    #[arg(short, long)]
    pub quiet: bool,
}

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    let pipeline = arguments.pipeline.map(Pipeline::load).transpose()?.unwrap_or_default();
    Store::init(&arguments.store, &pipeline, &arguments.options)?;
    if !arguments.quiet {
        crate::say(&format!("Made the store {}.\n", arguments.store.display()));
    }
    Ok(ExitStatus::Done)
}
