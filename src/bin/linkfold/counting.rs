//! The commands that read dumps or URLs and write a result.

use clap::Args;
use linkfold::{
    Analysis, Cluster, Counted, Error, Format, Input, Pipeline, Question, Resources, Result, Segmenter,
    Selection,
};

use crate::Status;
use crate::arguments::{Count, Extract, Inspect, Output, Reading, Run, Segments};
use crate::destination::{Destination, file_error};
use crate::terminal::{self, Report};

pub fn count<Q: Args>(arguments: Count<Q>, question: fn(Q) -> Question) -> Result<Status> {
    let Count { question: options, mut rows, output, selection, reading, cluster } = arguments;
    rows.for_matrix = output.format == Some(Format::Matrix)
        || output.output.as_deref().and_then(Format::of_path) == Some(Format::Matrix);
    let analyses = [Analysis::new(&question(options), &selection)?.with_rows(rows)];
    let cluster = Cluster::find(&cluster, &reading.input)?;
    if let Some(helper) = cluster.as_ref().filter(|cluster| !cluster.is_first()) {
        let help = || helper.count(&analyses, &reading.input, &reading.resources);
        return Report::new(true).while_running(&reading.resources, help).map(|_| Status::Done);
    }
    let (destination, format) = output.open(&reading.input.paths)?;
    analyses[0].check_format(format)?;
    let (report, counted) = lead(cluster, &analyses, &reading)?;
    destination.write(|out| counted.tables[0].write(format, out))?;
    report.finish(&counted.summary)
}

/// For a command whose result is one table.
pub fn tabulate(
    output: &Output,
    reading: &Reading,
    work: impl FnOnce(&Input, &Resources) -> Result<Counted>,
) -> Result<Status> {
    let Reading { input, resources, reporting } = reading;
    let ((destination, format), report) =
        (output.open(&input.paths)?, Report::open(reporting, &input.paths)?);
    let counted = report.while_running(resources, || work(input, resources))?;
    destination.write(|out| counted.tables[0].write(format, out))?;
    report.finish(&counted.summary)
}

pub fn run(arguments: Run) -> Result<Status> {
    let Run { pipeline, output, mut reading, cluster } = arguments;
    let pipeline = Pipeline::load(pipeline)?;
    reading.input.options = pipeline.input_options(reading.input.options);
    reading.resources = pipeline.resources(reading.resources);
    let cluster = Cluster::find(&cluster, &reading.input)?;
    if let Some(helper) = cluster.as_ref().filter(|cluster| !cluster.is_first()) {
        let help = || helper.count(pipeline.analyses(), &reading.input, &reading.resources);
        return Report::new(true).while_running(&reading.resources, help).map(|_| Status::Done);
    }
    std::fs::create_dir_all(&output).map_err(|error| file_error(&output, error))?;
    let file = |name: &str| Destination::file(&output.join(name), &reading.input.paths);
    let names = pipeline.analyses().iter().zip(pipeline.formats());
    let destinations =
        names.map(|(analysis, format)| file(&format!("{}.{}", analysis.name(), format.extension())));
    let (destinations, summary) = (destinations.collect::<Result<Vec<_>>>()?, file("summary.json")?);
    let (report, counted) = lead(cluster, pipeline.analyses(), &reading)?;
    for ((destination, table), &format) in
        destinations.into_iter().zip(&counted.tables).zip(pipeline.formats())
    {
        destination.write(|out| table.write(format, out))?;
    }
    summary.write_text(&counted.summary.to_json())?;
    report.finish(&counted.summary)
}

/// Counts alone, or as the process of a cluster that gets the result.
fn lead(cluster: Option<Cluster>, analyses: &[Analysis], reading: &Reading) -> Result<(Report, Counted)> {
    let Reading { input, resources, reporting } = reading;
    let report = Report::open(reporting, &input.paths)?;
    let counted = report.while_running(resources, || match cluster {
        Some(cluster) => cluster.count(analyses, input, resources)?.ok_or(Error::Stopped),
        None => linkfold::count(analyses, input, resources),
    })?;
    Ok((report, counted))
}

pub fn extract(arguments: Extract) -> Result<Status> {
    let Extract {
        captures,
        scores,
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
    let (report, resources) = (Report::open(&reporting, &input.paths)?, &resources);
    let has_bar = !destination.is_terminal();
    if captures && !has_bar {
        return Err(Error::Usage("--captures writes Parquet: name a file with -o".to_owned()));
    }
    let mut summary = None;
    destination.write(|out| {
        let extract = || match captures {
            true => linkfold::extract_captures(&input, resources, out),
            false => linkfold::extract(&selection, &input, resources, format, out),
        };
        let without_bar = Report::new(true);
        summary = Some(if has_bar { &report } else { &without_bar }.while_running(resources, extract)?);
        Ok(())
    })?;
    summary.map_or(Ok(Status::Done), |summary| report.finish(&summary))
}

pub fn inspect(arguments: Inspect) -> Result<Status> {
    let Inspect { input, selection, running } = arguments;
    let inspect = || linkfold::inspect(&selection, &input, &running.resources);
    let files = Report::new(running.quiet).while_running(&running.resources, inspect)?;
    Destination::Stdout.write_text(&terminal::harmless(
        &files.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"),
    ))?;
    Ok(match files.iter().map(|file| file.summary.as_ref().map(|summary| summary.damaged_records())).sum() {
        Err(_) => Status::Failed,
        Ok(0u64) => Status::Done,
        Ok(_) => Status::Damaged,
    })
}

pub fn segments(arguments: Segments) -> Result<Status> {
    let segmenter = Segmenter::new(&arguments.options)?;
    let (destination, format) = arguments.output.open(&[])?;
    let cut = |url: &String| {
        segmenter
            .cut(url)
            .inspect_err(|why| terminal::say(&format!("error: {url:?} is rejected: {why}\n")))
            .ok()
    };
    let accepted: Vec<_> = arguments.urls.iter().filter_map(cut).collect();
    if accepted.is_empty() {
        return Ok(Status::Failed);
    }
    destination.write(|out| linkfold::write_segments(&accepted, format, out))?;
    Ok(if accepted.len() < arguments.urls.len() { Status::Damaged } else { Status::Done })
}
