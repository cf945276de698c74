//! The commands that check a count, and the report.

use std::path::Path;

use clap::Args;
use linkfold::{
    Analysis, ColinksOptions, Counted, Error, Format, Input, Level, LinksOptions, Pipeline, Question,
    Resources, Result, UrlsOptions,
};

use crate::Status;
use crate::arguments::{Output, Reading};
use crate::check_arguments::{self, Audit, Check, Explain};
use crate::counting::tabulate;
use crate::destination::Destination;
use crate::terminal::Report;

impl<O: Args> Check<O> {
    fn analysis(&self) -> Result<Analysis> {
        Ok(Analysis::new(&Question::Links(self.links.clone()), &self.selection)?.with_rows(self.rows.clone()))
    }

    /// For a command that looks at inlinks unless it is told otherwise.
    pub fn of_inlinks(mut self) -> Self {
        self.links.to = self.links.to.or(self.links.from.is_none().then_some(Level::Site));
        self
    }

    pub fn run(self, work: fn(&Analysis, &O, &Input, &Resources) -> Result<Counted>) -> Result<Status> {
        let analysis = self.analysis()?;
        tabulate(&self.output, &self.reading, |input, resources| {
            work(&analysis, &self.options, input, resources)
        })
    }
}

pub fn audit(arguments: Check<Audit>) -> Result<Status> {
    let (analysis, Reading { input, resources, reporting }) = (arguments.analysis()?, &arguments.reading);
    let open = |path| Output { output: Some(path), format: None }.open(&input.paths);
    let pairs = arguments.options.pairs.clone().map(open).transpose()?;
    if pairs.as_ref().is_some_and(|(_, format)| !matches!(format, Format::Tsv | Format::Csv | Format::Xlsx)) {
        return Err(Error::Usage(
            "--exclude-pairs reads .tsv, .csv and .xlsx, so give --pairs one of those".to_owned(),
        ));
    }
    let ((destination, format), report) =
        (arguments.output.open(&input.paths)?, Report::open(reporting, &input.paths)?);
    let audit = report.while_running(resources, || linkfold::audit(&analysis, input, resources))?;
    destination.write(|out| audit.table.write(format, out))?;
    pairs
        .into_iter()
        .try_for_each(|(destination, format)| destination.write(|out| audit.pairs.write(format, out)))?;
    report.finish(&audit.summary)
}

pub fn explain(arguments: Explain) -> Result<Status> {
    let Explain { from, to, side, colinks, options, rows, output, selection, mut reading } = arguments;
    let mut shared = ColinksOptions::default();
    (shared.level, shared.count) = (options.level, options.count);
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
        let mut urls = UrlsOptions::default();
        (urls.level, urls.count, urls.side) = (options.level, options.count, side);
        Question::Urls(urls)
    } else {
        let mut links = LinksOptions::default();
        (links.from, links.to, links.count) =
            (from, to.or((from.is_none() && !has_two).then_some(Level::Site)), options.count);
        Question::Links(links)
    };
    let analysis = Analysis::new(&question, &selection)?.with_rows(rows);
    tabulate(&output, &reading, |input, resources| linkfold::explain(&analysis, &row, input, resources))
}

pub fn report(arguments: check_arguments::Report) -> Result<Status> {
    let check_arguments::Report {
        output,
        pipeline,
        selection,
        reading: Reading { input, resources, reporting },
    } = arguments;
    let pipeline = pipeline.map(Pipeline::load).transpose()?;
    let destination = if output == Path::new("-") {
        Destination::Stdout
    } else {
        Destination::file(&output, &input.paths)?
    };
    let report = Report::open(&reporting, &input.paths)?;
    let made = report
        .while_running(&resources, || linkfold::report(&selection, pipeline.as_ref(), &input, &resources))?;
    destination.write_text(&made.html)?;
    let status = report.finish(&made.summary)?;
    if !reporting.quiet {
        crate::terminal::say(&format!("Wrote {}.\n", output.display()));
    }
    Ok(status)
}
