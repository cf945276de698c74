//! `linkfold crawl` crawls sites into a WARC file.

use std::path::PathBuf;

use clap::Args;
use indicatif::{DecimalBytes, HumanCount, ProgressBar};
use linkfold::{CrawlOptions, Crawled, Progress, Result};

use crate::{ExitStatus, signals};

#[derive(Args)]
pub struct Arguments {
    /// The WARC file. If a crawl from the same seeds wrote it, that is resumed
    #[arg(short, long, value_name = "FILE.warc.gz")]
    output: PathBuf,
    /// Show no progress and no summary
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    options: CrawlOptions,
}

pub fn run(Arguments { output, quiet, options }: Arguments) -> Result<ExitStatus> {
    let (progress, bar) =
        (Progress::default(), if quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() });
    signals::wait_for(&progress);
    let watch = |so_far: &Crawled| {
        let [fetched, waiting] = [so_far.responses, so_far.waiting].map(HumanCount);
        bar.set_message(format!("{fetched} fetched ({}), {waiting} waiting", DecimalBytes(so_far.bytes)));
        bar.tick();
    };
    let crawled = linkfold::crawl(&options, output, &progress, watch);
    bar.finish_and_clear();
    let crawled = crawled?;
    if !quiet || crawled.responses == 0 {
        crate::say(&crawled.to_string());
    }
    Ok(match crawled.responses {
        _ if signals::has_come() => ExitStatus::Interrupted,
        0 => ExitStatus::Failed,
        _ => ExitStatus::Done,
    })
}
