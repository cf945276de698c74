//! The commands that work on a store.

use std::io::{self, Write};
use std::time::Duration;

use linkfold::{Error, Format, Pipeline, Resources, Result, ShowOptions, Store, Update, Watcher};

use crate::Status;
use crate::arguments::Running;

use crate::destination::Destination;
use crate::signals;
use crate::store_arguments::{Add, Init, Remove, Show, StatusOf, Track, Verify, Watch};
use crate::terminal::{self, Report};

const POLL: Duration = Duration::from_millis(250);

pub fn init(arguments: Init) -> Result<Status> {
    Store::init(&arguments.store, &Pipeline::load(&arguments.pipeline)?, &arguments.options)?;
    if !arguments.quiet {
        terminal::say(&format!("Made the store {}.\n", arguments.store.display()));
    }
    Ok(Status::Done)
}

pub fn add(arguments: Add) -> Result<Status> {
    let Add { store, crawl, scores, options, mut reading } = arguments;
    reading.input.options.scores = scores;
    let (input, resources) = (reading.input, &reading.resources);
    let (report, mut store) = (Report::open(&reading.reporting, &input.paths)?, Store::open(store)?);
    signals::wait_for(&resources.progress);
    let update = report.while_running(resources, || store.add(&crawl, &input, &options, resources))?;
    report.finish_update(&update)
}

fn change(running: &Running, work: impl FnOnce(&Resources) -> Result<Update>) -> Result<Status> {
    let report = Report::new(running.quiet);
    signals::wait_for(&running.resources.progress);
    let update = report.while_running(&running.resources, || work(&running.resources))?;
    report.finish_update(&update)
}

pub fn remove(arguments: Remove) -> Result<Status> {
    change(&arguments.running, |resources| Store::open(&arguments.store)?.remove(&arguments.crawl, resources))
}

pub fn track(arguments: Track) -> Result<Status> {
    let pipeline = Pipeline::load(&arguments.pipeline)?;
    change(&arguments.running, |resources| Store::open(&arguments.store)?.track(&pipeline, resources))
}

pub fn show(arguments: Show) -> Result<Status> {
    let Show { store, analysis, mut options, output, resources, reporting } = arguments;
    let inputs = [store];
    let (destination, format) = output.open(&inputs)?;
    options.rows.for_matrix = format == Format::Matrix;
    let (report, store) = (Report::open(&reporting, &inputs)?, Store::open(&inputs[0])?);
    let shown = report.while_running(&resources, || store.show(&analysis, &options, &resources))?;
    drop(store);
    destination.write(|out| shown.tables[0].write(format, out))?;
    report.finish(&shown.summary)
}

pub fn status(arguments: StatusOf) -> Result<Status> {
    let status = Store::open(arguments.store)?.status()?;
    let text = if arguments.json { format!("{:#}\n", serde_json::json!(status)) } else { status.to_string() };
    Destination::Stdout.write_text(&if arguments.json { text } else { terminal::harmless(&text) })?;
    Ok(Status::Done)
}

pub fn verify(arguments: Verify) -> Result<Status> {
    let (store, Running { resources, quiet }) = (Store::open(&arguments.store)?, arguments.running);
    Report::new(quiet).while_running(&resources, || store.verify(&resources))?;
    if !quiet {
        terminal::say(&format!("{} is sound.\n", arguments.store.display()));
    }
    Ok(Status::Done)
}

pub fn watch(arguments: Watch) -> Result<Status> {
    let Watch { store, folder, options, running: Running { resources, quiet } } = arguments;
    let mut watcher = Watcher::new(&Store::open(store)?, folder, options)?;
    signals::wait_for(&resources.progress);
    while !signals::has_come() {
        match watcher.poll(&resources) {
            Ok(None) => std::thread::sleep(POLL),
            Ok(Some(watched)) => match watched.outcome {
                Ok((store, update)) => {
                    if !quiet {
                        terminal::say(&format!("{}:\n", watched.file.display()));
                    }
                    Report::new(quiet).finish_update(&update)?;
                    match write_changes(&store, &update, &resources) {
                        Err(Error::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => break,
                        written => written?,
                    }
                }
                Err(error) => terminal::say(&format!("warning: left until it changes: {error}\n")),
            },
            Err(Error::Stopped) => break,
            Err(error) => return Err(error),
        }
    }
    Ok(Status::Done)
}

/// Each changed row as a line of JSON, with its commit and analysis.
fn write_changes(store: &Store, update: &Update, resources: &Resources) -> Result<()> {
    let Some(commit) = update.commit else { return Ok(()) };
    let (mut options, mut resources) = (ShowOptions::default(), resources.clone());
    // The changes of a commit that was made are still printed after a signal.
    (options.changes, resources.progress) = (true, Default::default());
    store.analyses().try_for_each(|analysis| {
        let start = format!("{{\"commit\":{commit},\"analysis\":{},", serde_json::json!(analysis));
        let out = Labelled { start, is_at_start: true, out: io::BufWriter::new(io::stdout()) };
        store.show(analysis, &options, &resources)?.tables[0].write(Format::Jsonl, out)
    })
}

/// Puts `start` in place of the brace that opens each line.
struct Labelled<W> {
    start: String,
    is_at_start: bool,
    out: W,
}

impl<W: Write> Write for Labelled<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.is_at_start {
                self.out.write_all(self.start.as_bytes())?;
            }
            self.out.write_all(&line[usize::from(self.is_at_start)..])?;
            self.is_at_start = line.ends_with(b"\n");
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
