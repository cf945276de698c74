//! `linkfold segments` shows URLs at every level.

use clap::Args;
use linkfold::{Result, SegmentOptions, Segmenter};

use crate::ExitStatus;
use crate::arguments::Output;

#[derive(Args)]
pub struct Arguments {
    /// Addresses; one without a scheme is taken as http
    #[arg(required = true, value_name = "URL")]
    pub urls: Vec<String>,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub options: SegmentOptions,
}

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    let segmenter = Segmenter::new(&arguments.options)?;
    let (destination, format) = arguments.output.open(&[])?;
    let cut = |url: &String| {
        segmenter.cut(url).inspect_err(|why| crate::say(&format!("error: {url:?} is rejected: {why}\n"))).ok()
    };
    let accepted: Vec<_> = arguments.urls.iter().filter_map(cut).collect();
    if accepted.is_empty() {
        return Ok(ExitStatus::Failed);
    }
    destination.write(|out| linkfold::segments_table(&accepted)?.write(format, out))?;
    Ok(if accepted.len() < arguments.urls.len() { ExitStatus::Damaged } else { ExitStatus::Done })
}
