//! The command line: it turns arguments into library calls, and is the only code that prints.
//!
//! The Python package holds this code too, so that its keywords are these flags and its wheel has the command.

pub(crate) mod allocator;
pub(crate) mod arguments;
pub(crate) mod commands;
pub(crate) mod destination;
pub(crate) mod help;
pub(crate) mod long_job;
pub(crate) mod shared;
pub(crate) mod signals;
pub(crate) mod terminal;

use std::ffi::OsString;
use std::process::ExitCode;

use linkfold::Error;

#[derive(Clone, Copy)]
pub(crate) enum ExitStatus {
    Done = 0,
    Failed = 1,
    WrongUsage = 2,
    Damaged = 3,
    Interrupted = 130,
}

fn main() -> ExitCode {
    ExitCode::from(run(std::env::args_os().collect()))
}

pub(crate) fn run(words: Vec<OsString>) -> u8 {
    signals::listen();
    let status = help::parse(words).and_then(commands::Command::run).unwrap_or_else(|error| {
        terminal::say(&format!("error: {error}\n"));
        match error {
            Error::Usage(_) => ExitStatus::WrongUsage,
            Error::Stopped => ExitStatus::Interrupted,
            _ => ExitStatus::Failed,
        }
    });
    status as u8
}
