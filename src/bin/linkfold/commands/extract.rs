//! `linkfold extract` lists links, or writes a captures file.

use clap::Args;
use linkfold::{Error, Format, LinkColumn, Result, Selection};

use crate::ExitStatus;
use crate::arguments::{Output, Reading};
use crate::terminal::Messages;

#[derive(Args)]
pub struct Arguments {
    /// Write every capture with all its links as Parquet, which all commands read in place of the dumps
    #[arg(long, conflicts_with = "format")]
    pub captures: bool,
    /// With --captures, add the scores of pages, for `pages`, `homogeneity` and `prune`
    #[arg(long, requires = "captures")]
    pub scores: bool,
    /// The columns, comma-separated
    #[arg(
        long,
        value_delimiter = ',',
        ignore_case = true,
        default_value = "source,target",
        conflicts_with = "captures"
    )]
    pub columns: Vec<LinkColumn>,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub reading: Reading,
}

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    let Arguments {
        captures,
        scores,
        columns,
        mut output,
        selection,
        reading: Reading { mut input, resources, reporting },
    } = arguments;
    input.options.scores = scores;
    if captures {
        if selection != Selection::default() {
            return Err(Error::Usage(
                "--captures keeps every link; give filters and switches to the count".to_owned(),
            ));
        }
        // Any extension will do, since no format is chosen by it.
        output.format = Some(Format::Tsv);
    }
    let (destination, format) = output.open(&input.paths)?;
    let (messages, resources) = (Messages::open(&reporting, &input.paths)?, &resources);
    let has_bar = !destination.is_terminal();
    if captures && !has_bar {
        return Err(Error::Usage("--captures writes Parquet: name a file with -o".to_owned()));
    }
    let mut summary = None;
    destination.write(|out| {
        let extract = || match captures {
            true => linkfold::extract_captures(&input, resources, out),
            false => linkfold::extract_columns(&columns, &selection, &input, resources, format, out),
        };
        let without_bar = Messages::new(true);
        summary = Some(if has_bar { &messages } else { &without_bar }.while_running(resources, extract)?);
        Ok(())
    })?;
    summary.map_or(Ok(ExitStatus::Done), |summary| messages.finish(&summary))
}
