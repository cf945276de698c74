//! `linkfold status` lists what a store holds.

use std::path::PathBuf;

use clap::Args;
use linkfold::{Result, Store};

use crate::ExitStatus;
use crate::destination::Destination;

#[derive(Args)]
pub struct Arguments {
    /// The store's folder
    pub store: PathBuf,
    /// Write JSON, with the name of every file
    #[arg(long)]
    pub json: bool,
}

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    let status = Store::open(arguments.store)?.status()?;
    let text = if arguments.json { format!("{:#}\n", serde_json::json!(status)) } else { status.to_string() };
    Destination::Stdout.write_text(&if arguments.json {
        text
    } else {
        linkfold::harmless(&text).into_owned()
    })?;
    Ok(ExitStatus::Done)
}
