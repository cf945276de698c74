//! The command line: it turns arguments into library calls, and is the only code that prints.

mod allocator;
mod arguments;
mod commands;
mod destination;
mod help;
mod shared;
mod signals;
mod terminal;

use std::process::ExitCode;

use linkfold::Error;

#[derive(Clone, Copy)]
enum ExitStatus {
    Done = 0,
    Failed = 1,
    WrongUsage = 2,
    Damaged = 3,
    Interrupted = 130,
}

fn main() -> ExitCode {
    signals::listen();
    let status = help::parse().run().unwrap_or_else(|error| {
        terminal::say(&format!("error: {error}\n"));
        match error {
            Error::Usage(_) => ExitStatus::WrongUsage,
            Error::Stopped => ExitStatus::Interrupted,
            _ => ExitStatus::Failed,
        }
    });
    ExitCode::from(status as u8)
}
