//! `linkfold run` runs a pipeline.

use std::path::PathBuf;

use clap::Args;
use linkfold::{Cluster, ClusterOptions, Pipeline, Result};

use crate::ExitStatus;
use crate::arguments::Reading;
use crate::destination::{Destination, file_error};
use crate::shared::lead;
use crate::terminal::Messages;

#[derive(Args)]
pub struct Arguments {
    /// A TOML file of [analysis.NAME] tables, whose keys are the long flags
    pub pipeline: PathBuf,

    /// Write NAME.tsv for each analysis, and summary.json, into this folder
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub cluster: ClusterOptions,
}

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    let Arguments { pipeline, output, mut reading, cluster } = arguments;
    let pipeline = Pipeline::load(pipeline)?;
    reading.input.options = pipeline.input_options(reading.input.options);
    reading.resources = pipeline.resources(reading.resources);
    let cluster = Cluster::find(&cluster, &reading.input)?;
    if let Some(helper) = cluster.as_ref().filter(|cluster| !cluster.is_first()) {
        let help = || helper.count(pipeline.analyses(), &reading.input, &reading.resources);
        return Messages::new(true).while_running(&reading.resources, help).map(|_| ExitStatus::Done);
    }
    std::fs::create_dir_all(&output).map_err(|error| file_error(&output, error))?;
    let file = |name: &str| Destination::file(&output.join(name), &reading.input.paths);
    let names = pipeline.analyses().iter().zip(pipeline.formats());
    let destinations =
        names.map(|(analysis, format)| file(&format!("{}.{}", analysis.name(), format.extension())));
    let (destinations, summary) = (destinations.collect::<Result<Vec<_>>>()?, file("summary.json")?);
    let (messages, counted) = lead(cluster, pipeline.analyses(), &reading)?;
    for ((destination, table), &format) in
        destinations.into_iter().zip(&counted.tables).zip(pipeline.formats())
    {
        destination.write(|out| table.write(format, out))?;
    }
    summary.write_text(&counted.summary.to_json())?;
    messages.finish(&counted.summary)
}
