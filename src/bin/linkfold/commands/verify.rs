//! `linkfold verify` checks a store.

use std::path::PathBuf;

use clap::Args;
use linkfold::{Result, Store};

use crate::ExitStatus;
use crate::arguments::Running;
use crate::terminal::Messages;

#[derive(Args)]
pub struct Arguments {
    /// The store's folder
    pub store: PathBuf,
    #[command(flatten)]
    pub running: Running,
}

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    let (store, Running { resources, quiet }) = (Store::open(&arguments.store)?, arguments.running);
    Messages::new(quiet).while_running(&resources, || store.verify(&resources))?;
    if !quiet {
        crate::say(&format!("{} is sound.\n", arguments.store.display()));
    }
    Ok(ExitStatus::Done)
}
