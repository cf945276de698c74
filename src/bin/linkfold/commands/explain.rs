//! `linkfold explain` lists what makes up one row.

use std::path::Path;

use clap::Args;
use linkfold::{
    Analysis, ColinksOptions, Error, Level, LinksOptions, NetworkOptions, Question, Result, RowOptions,
    Selection, Side, UrlsOptions,
};

use crate::arguments::{Output, Reading};
use crate::long_job::LongJobFlags;
use crate::shared::Request;

/// The options of all three counts. The segments of the row are the last of the inputs.
#[derive(Args)]
#[command(next_help_heading = "Counting")]
pub struct Arguments {
    /// Explain a row of links, with sources at this level [default: with two segments, site]
    #[arg(long, value_name = "LEVEL", ignore_case = true, hide_possible_values = true, conflicts_with_all = ["level", "colinks", "side"])]
    from: Option<Level>,
    /// Explain a row of links, with targets at this level [default: site]
    #[arg(long, value_name = "LEVEL", ignore_case = true, hide_possible_values = true, conflicts_with_all = ["level", "colinks", "side"])]
    to: Option<Level>,
    /// Explain a row of urls on this side; --level with one segment does so too
    #[arg(long, ignore_case = true, conflicts_with = "colinks")]
    side: Option<Side>,
    /// Explain a row of colinks; any of its options with two segments does so too
    #[arg(long)]
    colinks: bool,
    #[command(flatten)]
    options: ColinksOptions,
    #[command(flatten)]
    rows: RowOptions,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    long_job: LongJobFlags,
}

pub fn request(arguments: Arguments) -> Result<Request> {
    let Arguments { from, to, side, colinks, options, rows, output, selection, mut reading, long_job } =
        arguments;
    let mut shared = ColinksOptions::default();
    (shared.level, shared.count, shared.network) = (options.level, options.count, options.network.clone());
    let (paths, least) = (&mut reading.input.paths, usize::from(reading.input.path_list.is_none()));
    let is_colinks = colinks || options != shared;
    let is_input = |path: &Path| path.exists() || path == Path::new("-");
    let has_two = match (from, to) {
        (None, None) if side.is_none() => {
            is_colinks || (paths.len() >= least + 2 && !is_input(&paths[paths.len() - 2]))
        }
        _ => from.and(to).is_some(),
    };
    let Some(inputs) = paths.len().checked_sub(1 + usize::from(has_two)).filter(|&inputs| inputs >= least)
    else {
        return Err(Error::Usage(format!(
            "after the inputs, name the row by its {}",
            if has_two { "two segments" } else { "segment" }
        )));
    };
    let row = Vec::from_iter(paths.drain(inputs..).map(|segment| segment.display().to_string()));
    let question = if is_colinks || (options.level.is_some() && has_two) {
        Question::Colinks(options)
    } else if options.level.is_some() || side.is_some() {
        if options.network != NetworkOptions::default() {
            return Err(Error::Usage("a row of urls is in no network".to_owned()));
        }
        let mut urls = UrlsOptions::default();
        (urls.level, urls.count, urls.side) = (options.level, options.count, side);
        Question::Urls(urls)
    } else {
        let mut links = LinksOptions::default();
        links.network = options.network;
        (links.from, links.to, links.count) =
            (from, to.or((from.is_none() && !has_two).then_some(Level::Site)), options.count);
        Question::Links(links)
    };
    let analysis = Analysis::new(&question, &selection)?.with_rows(rows);
    Ok(Request::new(output, reading, Some(long_job), move |input, resources| {
        linkfold::explain(&analysis, &row, input, resources)
    }))
}
