//! `linkfold track` replaces a store's pipeline.

use std::path::PathBuf;

use clap::Args;
use linkfold::{Pipeline, Result, Store};

use crate::ExitStatus;
use crate::arguments::Running;
use crate::shared::change_store;

#[derive(Args)]
pub struct Arguments {
    /// The store's folder
    store: PathBuf,
    /// The analyses to keep current from now on
    #[arg(long, value_name = "FILE")]
    pipeline: PathBuf,
    #[command(flatten)]
    running: Running,
}

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    let pipeline = Pipeline::load(&arguments.pipeline)?;
    change_store(&arguments.running, |resources| Store::open(&arguments.store)?.track(&pipeline, resources))
}
