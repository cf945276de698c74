//! The command line: it turns arguments into library calls, and is the only code that prints.

mod arguments;
mod counting;
mod destination;
mod terminal;

use std::process::ExitCode;

use arguments::Command;
use linkfold::{Error, Question};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Clone, Copy)]
enum Status {
    Done = 0,
    Failed = 1,
    WrongUsage = 2,
    Damaged = 3,
}

fn main() -> ExitCode {
    let outcome = match arguments::parse() {
        Command::Urls(arguments) => counting::count(arguments, Question::Urls),
        Command::Links(arguments) => counting::count(arguments, Question::Links),
        Command::Colinks(arguments) => counting::count(arguments, Question::Colinks),
        Command::Run(arguments) => counting::run(arguments),
        Command::Extract(arguments) => counting::extract(arguments),
        Command::Segments(arguments) => counting::segments(arguments),
    };
    let status = outcome.unwrap_or_else(|error| {
        terminal::say(&format!("error: {error}\n"));
        if let Error::Usage(_) = error { Status::WrongUsage } else { Status::Failed }
    });
    ExitCode::from(status as u8)
}
