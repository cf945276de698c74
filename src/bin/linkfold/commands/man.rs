//! `linkfold man` writes the man pages.

use std::path::PathBuf;

use clap::Args;
use linkfold::Result;

use crate::ExitStatus;
use crate::destination::file_error;

#[derive(Args)]
pub struct Arguments {
    /// The folder, which is made if it is new
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(Arguments { folder }: Arguments) -> Result<ExitStatus> {
    let written = std::fs::create_dir_all(&folder)
        .and_then(|()| clap_mangen::generate_to(super::definition(), &folder));
    written.map(|()| ExitStatus::Done).map_err(|error| file_error(&folder, error))
}
