//! `linkfold serve` opens the explorer.

use clap::Args;
use linkfold::{Explorer, Input, Result, Selection, ServeOptions};

use crate::arguments::Running;
use crate::destination::Destination;
use crate::terminal::Messages;
use crate::{ExitStatus, signals};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    options: ServeOptions,
    /// Only print the address, and open no browser
    #[arg(long, help_heading = "Serving")]
    no_open: bool,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    running: Running,
}

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    let Arguments { options, no_open, selection, input, running: Running { resources, quiet } } = arguments;
    signals::wait_for(&resources.progress);
    let explorer = Messages::new(quiet)
        .while_running(&resources, || Explorer::new(&selection, &input, &options, &resources))?;
    Destination::Stdout.write_text(&format!("{}\n", explorer.address()))?;
    if !no_open && let Err(error) = open::that_detached(explorer.launch_page()?) {
        crate::say(&format!("warning: no browser could be started ({error}); open the address yourself\n"));
    }
    if !quiet {
        crate::say("Ctrl-C ends the explorer.\n");
    }
    explorer.serve().map(|()| ExitStatus::Done)
}
