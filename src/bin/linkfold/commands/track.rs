//! `linkfold track` replaces a store's pipeline.

use std::path::PathBuf;

use clap::Args;
use linkfold::{Pipeline, Result, Store};

use crate::ExitStatus;
use crate::arguments::Running;
use crate::terminal::change_store;

#[derive(Args)]
pub struct Arguments {
    /// The store's folder
    pub store: PathBuf,
    /// The analyses to keep current from now on
    #[arg(long, value_name = "FILE")]
    pub pipeline: PathBuf,
    #[command(flatten)]
    pub running: Running,
}

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    let pipeline = Pipeline::load(&arguments.pipeline)?;
    change_store(&arguments.running, |resources| Store::open(&arguments.store)?.track(&pipeline, resources))
}
