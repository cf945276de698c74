//! The commands on page quality, and the crawler.

use clap::Args;
use indicatif::{DecimalBytes, HumanCount, ProgressBar};
use linkfold::{Counted, Crawled, Input, Progress, Resources, Result, Selection};

use crate::counting::tabulate;
use crate::quality_arguments::{Crawl, Scoring};
use crate::{Status, signals, terminal};

impl<O: Args> Scoring<O> {
    pub fn run(self, work: fn(&O, &Selection, &Input, &Resources) -> Result<Counted>) -> Result<Status> {
        tabulate(&self.output, &self.reading, |input, resources| {
            work(&self.options, &self.selection, input, resources)
        })
    }
}

pub fn crawl(Crawl { output, quiet, options }: Crawl) -> Result<Status> {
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
        terminal::say(&crawled.to_string());
    }
    Ok(match crawled.responses {
        _ if signals::has_come() => Status::Interrupted,
        0 => Status::Failed,
        _ => Status::Done,
    })
}
