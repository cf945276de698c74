//! `linkfold show` writes a result that a store keeps.

use std::path::PathBuf;

use clap::Args;
use linkfold::{Format, Resources, Result, ShowOptions, Store};

use crate::ExitStatus;
use crate::arguments::{Output, Reporting};
use crate::terminal::Messages;

#[derive(Args)]
pub struct Arguments {
    /// The store's folder
    pub store: PathBuf,
    /// Its name in the store's pipeline
    pub analysis: String,
    #[command(flatten)]
    pub options: ShowOptions,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub resources: Resources,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    let Arguments { store, analysis, mut options, output, resources, reporting } = arguments;
    let inputs = [store];
    let (destination, format) = output.open(&inputs)?;
    options.rows.for_matrix = format == Format::Matrix;
    let (messages, store) = (Messages::open(&reporting, &inputs)?, Store::open(&inputs[0])?);
    let shown = messages.while_running(&resources, || store.show(&analysis, &options, &resources))?;
    drop(store);
    destination.write(|out| shown.tables[0].write(format, out))?;
    messages.finish(&shown.summary)
}
