//! The commands that read dumps or URLs and write a result.

use std::path::PathBuf;

use clap::Args;
use linkfold::{
    Analysis, Error, Format, Input, InputOptions, Pipeline, Question, Result, Segmenter, Selection,
};

use crate::Status;
use crate::arguments::{Count, Extract, Run, Segments};
use crate::destination::{Destination, file_error};
use crate::terminal::{self, Report};

pub fn count<Q: Args>(arguments: Count<Q>, question: fn(Q) -> Question) -> Result<Status> {
    let Count { inputs, question: options, rows, output, selection, reading } = arguments;
    let analysis = Analysis::new(&question(options), &selection)?.with_rows(rows);
    let (destination, format) = output.open(&inputs)?;
    let report = Report::open(&reading.reporting, &inputs)?;
    let (input, resources) = (input(inputs, reading.options), &reading.resources);
    let counted = report.while_running(resources, || linkfold::count(&[analysis], &input, resources))?;
    destination.write(|out| counted.tables[0].write(format, out))?;
    report.finish(&counted.summary)
}

pub fn run(arguments: Run) -> Result<Status> {
    let Run { pipeline, inputs, output, reading } = arguments;
    let pipeline = Pipeline::load(pipeline)?;
    std::fs::create_dir_all(&output).map_err(|error| file_error(&output, error))?;
    let names = pipeline.analyses().iter().zip(pipeline.formats());
    let paths =
        names.map(|(analysis, format)| output.join(format!("{}.{}", analysis.name(), format.extension())));
    let destinations = paths.map(|path| Destination::file(&path, &inputs)).collect::<Result<Vec<_>>>()?;
    let summary = Destination::file(&output.join("summary.json"), &inputs)?;
    let report = Report::open(&reading.reporting, &inputs)?;
    let (input, resources) =
        (input(inputs, pipeline.input_options(reading.options)), pipeline.resources(reading.resources));
    let counted =
        report.while_running(&resources, || linkfold::count(pipeline.analyses(), &input, &resources))?;
    for ((destination, table), &format) in
        destinations.into_iter().zip(&counted.tables).zip(pipeline.formats())
    {
        destination.write(|out| table.write(format, out))?;
    }
    summary.write_text(&counted.summary.to_json())?;
    report.finish(&counted.summary)
}

pub fn extract(arguments: Extract) -> Result<Status> {
    let Extract { inputs, captures, mut output, selection, reading } = arguments;
    if captures {
        if selection != Selection::default() {
            return Err(Error::Usage(
                "--captures keeps every link; give filters and switches to the count".to_owned(),
            ));
        }
        // Any extension will do, since no format is chosen by it.
        output.format = Some(Format::Tsv);
    }
    let (destination, format) = output.open(&inputs)?;
    let report = Report::open(&reading.reporting, &inputs)?;
    let (input, resources) = (input(inputs, reading.options), &reading.resources);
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
        summary = Some(if has_bar { report.while_running(resources, extract) } else { extract() }?);
        Ok(())
    })?;
    summary.map_or(Ok(Status::Done), |summary| report.finish(&summary))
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

pub fn input(paths: Vec<PathBuf>, options: InputOptions) -> Input {
    let mut input = Input::new(paths);
    input.options = options;
    input
}
