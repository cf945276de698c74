//! The first page of help, which groups the commands by task.

use std::ffi::OsString;
use std::fmt::Write;

use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, FromArgMatches};
use linkfold::{Result, SUFFIX_LIST};

use crate::commands::Command;

/// Each task, its commands, and an example.
const TASKS: [(&str, &str, &str); 7] = [
    ("Count", "links colinks urls anchors run", "colinks crawl.warc.wat.gz --top 20"),
    (
        "Ask the next question",
        "serve backlinks outlinks similar nodes diff",
        "backlinks web --of example.org",
    ),
    ("Look at the input", "inspect extract segments", "inspect backlinks.xlsx"),
    (
        "Check and publish",
        "report explain audit sample outliers estimate",
        "report crawl.warc.gz -o report.html",
    ),
    (
        "Keep counts current",
        "init add remove show track watch status verify",
        "add web march/ --crawl 2026-03",
    ),
    (
        "Crawl, and measure page quality",
        "crawl pages homogeneity prune",
        "crawl https://example.org/ -o crawl.warc.gz",
    ),
    ("Set up", "completions man", "completions zsh > ~/.zfunc/_linkfold"),
];
const AFTER_HELP: &str = "\
`linkfold COMMAND --help` gives a command's options and an example.

Levels: tld, stld, site, domain, directory, page, url. Other tools say \"host\" for domain, and that is accepted too; \
what they call \"domain\" is site here.

Exit status: 0 done; 1 failed, no result; 2 wrong usage; 3 a result was written, but some input was damaged.";

/// The groups of flags that many commands share, which only `--help` lists in full.
const SHARED_GROUPS: [&str; 6] = ["Which links count", "Segments", "Input", "Running", "Cluster", "Networks"];
/// The same for the flags that other commands take from `colinks`.
const OF_COLINKS: [&str; 6] = ["direction", "nodes", "with", "max_degree", "force", "measure"];
/// A command with no more flags than this lists them all under `-h` too.
const FEW_FLAGS: usize = 14;

/// The flags that come to a command with the options of another, and that it always refuses.
const REFUSED: [(&str, &str); 4] = [
    ("similar diff explain sample audit estimate outliers", "around node_measure attributes"),
    ("sample audit estimate outliers", "nodes reassign"),
    ("similar", "with"),
    ("diff", "measure"),
];

fn is_listed(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

fn without_refused(command: clap::Command) -> clap::Command {
    let name = command.get_name().to_owned();
    let is_refused =
        |flag: &str| REFUSED.iter().any(|(names, flags)| is_listed(names, &name) && is_listed(flags, flag));
    command.mut_args(|flag| if is_refused(flag.get_id().as_str()) { flag.hide(true) } else { flag })
}

/// Keeps `-h` to one screen.
fn shortened(command: clap::Command) -> clap::Command {
    if command.get_arguments().count() <= FEW_FLAGS {
        return command;
    }
    let example = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let more = format!(
        "{example}\n\n`linkfold {} --help` lists every flag: filters, switches, input, memory and more.",
        command.get_name()
    );
    let borrows_from_colinks =
        command.get_name() != "colinks" && command.get_arguments().any(|flag| flag.get_id() == "direction");
    let is_crawl = command.get_name() == "crawl";
    let hide = |flag: clap::Arg| {
        let is_shared = flag
            .get_help_heading()
            .is_some_and(|heading| SHARED_GROUPS.contains(&heading) || (is_crawl && heading == "Text"));
        let is_borrowed = borrows_from_colinks && OF_COLINKS.contains(&flag.get_id().as_str());
        let is_hidden = (is_shared || is_borrowed) && !flag.is_required_set();
        flag.hide_short_help(is_hidden)
    };
    command.mut_args(hide).after_help(more).after_long_help(example)
}

pub fn command() -> clap::Command {
    let command = Command::command().mut_subcommands(without_refused).mut_subcommands(shortened);
    let mut tasks = String::new();
    for (task, names, example) in TASKS {
        let _ = writeln!(tasks, "{task}:");
        for one in names.split(' ').filter_map(|name| command.find_subcommand(name)) {
            let _ =
                writeln!(tasks, "  {:12} {}", one.get_name(), one.get_about().cloned().unwrap_or_default());
        }
        let _ = writeln!(tasks, "  Example:     linkfold {example}\n");
    }
    let version = format!("{} ({SUFFIX_LIST})", env!("CARGO_PKG_VERSION"));
    let template =
        format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{tasks}Options:\n{{options}}{{after-help}}");
    command.version(&*version.leak()).after_help(AFTER_HELP).help_template(template)
}

/// Why some commands have neither peers nor a checkpoint, and what to do.
const RUN_ALONE: [(&str, &str); 3] = [
    ("extract", "it needs no peers. Give each task --shard I/N, and repeat those that fail"),
    (
        "pages prune report serve",
        "one process must see all that is read. Let many tasks run `extract --captures --scores --shard I/N`, and give \
         it their files",
    ),
    (
        "add remove show track verify watch",
        "a store lives on one machine, and a repeated `add` goes on by itself. Let many tasks run `extract --captures \
         --shard I/N`, and add their files",
    ),
];

/// Says more than that a flag for long jobs is unknown.
fn explained(error: clap::Error, name: &str) -> clap::Error {
    let flag = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    let reason = RUN_ALONE.iter().find(|(names, _)| is_listed(names, name));
    match reason
        .filter(|_| ["--hosts", "--process", "--peer-timeout", "--checkpoint"].contains(&flag.as_str()))
    {
        Some((_, why)) => {
            clap::Error::raw(ErrorKind::UnknownArgument, format!("{name} has no {flag}, since {why}\n"))
        }
        None => error,
    }
}

pub fn parse(words: Vec<OsString>) -> Result<Command> {
    let name = words.get(1).map(|word| word.to_string_lossy().into_owned()).unwrap_or_default();
    let matches =
        command().try_get_matches_from(words).unwrap_or_else(|error| explained(error, &name).exit());
    // The files that options name are read before the count starts, and must fit too.
    crate::allocator::respect(
        matches.subcommand().and_then(|(_, flags)| flags.try_get_one("memory").ok()?.copied()),
    );
    matches.subcommand().map_or(Ok(()), |(_, flags)| crate::destination::require_own_files(flags))?;
    Ok(Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_a_task_and_an_example_that_parses() {
        command().debug_assert();
        for one in command().get_subcommands() {
            assert_eq!(
                TASKS
                    .iter()
                    .flat_map(|(_, names, _)| names.split(' '))
                    .filter(|name| *name == one.get_name())
                    .count(),
                1
            );
            let screen = one.clone().term_width(110).render_help().to_string();
            assert!(screen.lines().count() <= 40, "{screen}");
            let example = one.get_after_help().unwrap().to_string();
            let words = example.lines().next().unwrap().split(' ').skip(1).take_while(|word| *word != ">");
            assert_eq!(
                command().try_get_matches_from(words).unwrap().subcommand_name(),
                Some(one.get_name())
            );
        }
    }
}
