//! The command line: it turns arguments into library calls, and is the only code that prints.

mod arguments;
mod check_arguments;
mod checking;
mod counting;
mod destination;
mod help;
mod quality;
mod quality_arguments;
mod signals;
mod store_arguments;
mod storing;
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
    Interrupted = 130,
}

fn main() -> ExitCode {
    signals::listen();
    let outcome = match help::parse() {
        Command::Urls(arguments) => counting::count(arguments, Question::Urls),
        Command::Links(arguments) => counting::count(arguments, Question::Links),
        Command::Colinks(arguments) => counting::count(arguments, Question::Colinks),
        Command::Run(arguments) => counting::run(arguments),
        Command::Extract(arguments) => counting::extract(arguments),
        Command::Inspect(arguments) => counting::inspect(arguments),
        Command::Segments(arguments) => counting::segments(arguments),
        Command::Init(arguments) => storing::init(arguments),
        Command::Add(arguments) => storing::add(arguments),
        Command::Remove(arguments) => storing::remove(arguments),
        Command::Show(arguments) => storing::show(arguments),
        Command::Track(arguments) => storing::track(arguments),
        Command::Watch(arguments) => storing::watch(arguments),
        Command::Status(arguments) => storing::status(arguments),
        Command::Verify(arguments) => storing::verify(arguments),
        Command::Explain(arguments) => checking::explain(arguments),
        Command::Audit(arguments) => checking::audit(arguments),
        Command::Sample(arguments) => arguments.run(linkfold::sample),
        Command::Outliers(arguments) => arguments.of_inlinks().run(linkfold::outliers),
        Command::Estimate(arguments) => arguments.of_inlinks().run(linkfold::estimate),
        Command::Report(arguments) => checking::report(arguments),
        Command::Pages(arguments) => arguments.run(linkfold::pages),
        Command::Homogeneity(arguments) => counting::count(arguments, Question::Homogeneity),
        Command::Prune(arguments) => arguments.run(linkfold::prune),
        Command::Crawl(arguments) => quality::crawl(arguments),
        Command::Completions { shell } => help::completions(shell),
        Command::Man { folder } => help::man(&folder),
    };
    let status = outcome.unwrap_or_else(|error| {
        terminal::say(&format!("error: {error}\n"));
        match error {
            Error::Usage(_) => Status::WrongUsage,
            Error::Stopped => Status::Interrupted,
            _ => Status::Failed,
        }
    });
    ExitCode::from(status as u8)
}
