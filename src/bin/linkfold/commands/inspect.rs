//! `linkfold inspect` shows how files are read.

use clap::Args;
use linkfold::{Input, Result, Selection};

use crate::ExitStatus;
use crate::arguments::Running;
use crate::destination::Destination;
use crate::terminal::Messages;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    running: Running,
}

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    let Arguments { input, selection, running } = arguments;
    let inspect = || linkfold::inspect(&selection, &input, &running.resources);
    let files = Messages::new(running.quiet).while_running(&running.resources, inspect)?;
    Destination::Stdout.write_text(&linkfold::harmless(
        &files.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"),
    ))?;
    Ok(match files.iter().map(|file| file.summary.as_ref().map(|summary| summary.damaged_records())).sum() {
        Err(_) => ExitStatus::Failed,
        Ok(0u64) => ExitStatus::Done,
        Ok(_) => ExitStatus::Damaged,
    })
}
