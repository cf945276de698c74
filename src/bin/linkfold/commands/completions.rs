//! `linkfold completions` prints a completion script.

use clap::Args;
use linkfold::Result;

use crate::ExitStatus;
use crate::destination::Destination;

#[derive(Args)]
pub struct Arguments {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(Arguments { shell }: Arguments) -> Result<ExitStatus> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut super::definition(), "linkfold", &mut script);
    Destination::Stdout.write_text(&String::from_utf8_lossy(&script)).map(|()| ExitStatus::Done)
}
