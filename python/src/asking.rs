//! Does what a command line asks, and gives its result in place of writing it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use clap::{Args, Parser};
use linkfold::{Analysis, Error, Pipeline, Progress, Question, Resources, Result, Segmenter, Store};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::commands::{self, Command};
use crate::outcome::Outcome;
use crate::shared::{Count, Request};
use crate::waiting::{failure, wait_with_progress};

fn parse(words: Vec<OsString>) -> Result<Command> {
    Command::try_parse_from(words).map_err(|error| {
        // The paragraphs after the first are on how to use a shell.
        let text = error.to_string();
        let first = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        Error::Usage(Vec::from_iter(first.split_whitespace()).join(" "))
    })
}

/// Runs a command line, whose first word is the program.
#[pyfunction]
pub fn ask(words: Vec<OsString>, show_progress: &Bound<'_, PyAny>) -> PyResult<Outcome> {
    wait_with_progress(show_progress, |progress| Asker(progress).answer(parse(words)?))
}

/// It holds the progress that Python watches.
struct Asker(Progress);

impl Asker {
    fn watched(&self, mut resources: Resources) -> Resources {
        resources.progress = self.0.clone();
        resources
    }

    /// The checkpoint is removed once the work has succeeded.
    fn with_checkpoint<T>(
        &self,
        (resources, checkpoint): (Resources, Option<PathBuf>),
        work: impl FnOnce(&Resources) -> Result<T>,
    ) -> Result<T> {
        let mut resources = self.watched(resources);
        resources.checkpoint = checkpoint;
        let answer = work(&resources)?;
        resources.checkpoint.map_or(Ok(()), linkfold::remove_checkpoint).map(|()| answer)
    }

    fn count<Q: Args>(&self, count: Count<Q>, question: fn(Q) -> Question) -> Result<Outcome> {
        let analysis = Analysis::new(&question(count.question), &count.selection)?.with_rows(count.rows);
        let work = |resources: &_| linkfold::count(&[analysis], &count.reading.input, resources);
        self.with_checkpoint((count.reading.resources, count.long_job.checkpoint), work).map(Outcome::from)
    }

    fn tabulate(&self, request: Request) -> Result<Outcome> {
        let Request { reading, long_job, work, .. } = request;
        let given = (reading.resources, long_job.and_then(|flags| flags.checkpoint));
        self.with_checkpoint(given, |resources| work(&reading.input, resources)).map(Outcome::from)
    }

    fn answer(&self, command: Command) -> Result<Outcome> {
        match command {
            Command::Urls(count) => self.count(count, Question::Urls),
            Command::Links(count) => self.count(count, Question::Links),
            Command::Colinks(count) => self.count(count, Question::Colinks),
            Command::Anchors(count) => self.count(count, Question::Anchors),
            Command::Nodes(count) => self.count(count, Question::Nodes),
            Command::Backlinks(count) => self.count(count, Question::Backlinks),
            Command::Outlinks(count) => self.count(count, Question::Outlinks),
            Command::Similar(count) => self.count(count, Question::Similar),
            Command::Diff(count) => self.count(count, Question::Diff),
            Command::Homogeneity(count) => self.count(count, Question::Homogeneity),
            Command::Explain(given) => self.tabulate(commands::explain::request(given)?),
            Command::Sample(given) => self.tabulate(commands::sample::request(given)?),
            Command::Outliers(given) => self.tabulate(commands::outliers::request(given)?),
            Command::Estimate(given) => self.tabulate(commands::estimate::request(given)?),
            Command::Pages(given) => self.tabulate(commands::pages::request(given)),
            Command::Prune(given) => self.tabulate(commands::prune::request(given)),
            Command::Audit(given) => {
                let analysis = given.analysis()?;
                let work = |resources: &_| linkfold::audit(&analysis, &given.reading.input, resources);
                let audit =
                    self.with_checkpoint((given.reading.resources, given.long_job.checkpoint), work)?;
                Ok(Outcome::new(vec![audit.table, audit.pairs], Some(audit.summary), &Value::Null))
            }
            Command::Extract(given) => {
                let resources = self.watched(given.reading.resources);
                linkfold::extract_table(&given.columns, &given.selection, &given.reading.input, &resources)
                    .map(Outcome::from)
            }
            Command::Segments(given) => {
                let segmenter = Segmenter::new(&given.options)?;
                let cut = |url: &String| {
                    segmenter.cut(url).map_err(|why| Error::Usage(format!("{url:?} is rejected: {why}")))
                };
                let table =
                    linkfold::segments_table(&given.urls.iter().map(cut).collect::<Result<Vec<_>>>()?)?;
                Ok(Outcome::new(vec![table], None, &Value::Null))
            }
            Command::Run(given) => {
                let (pipeline, mut input) = (Pipeline::load(given.pipeline)?, given.reading.input);
                input.options = pipeline.input_options(input.options);
                let given = (pipeline.resources(given.reading.resources), given.long_job.checkpoint);
                let counted = self.with_checkpoint(given, |resources| {
                    linkfold::count(pipeline.analyses(), &input, resources)
                })?;
                Ok(Outcome::new(
                    counted.tables,
                    Some(counted.summary),
                    &pipeline.analyses().iter().map(Analysis::name).collect(),
                ))
            }
            Command::Report(given) => {
                let (pipeline, resources) =
                    (given.pipeline.map(Pipeline::load).transpose()?, self.watched(given.reading.resources));
                let report =
                    linkfold::report(&given.selection, pipeline.as_ref(), &given.reading.input, &resources)?;
                Ok(Outcome::new(Vec::new(), Some(report.summary), &report.html.into()))
            }
            of_store => self.answer_of_store(of_store),
        }
    }

    fn answer_of_store(&self, command: Command) -> Result<Outcome> {
        let done = || Outcome::of_details(&Value::Null);
        match command {
            Command::Init(given) => {
                let pipeline = given.pipeline.map(Pipeline::load).transpose()?.unwrap_or_default();
                Store::init(given.store, &pipeline, &given.options).map(|_| done())
            }
            Command::Add(given) => {
                let (mut input, resources) = (given.reading.input, self.watched(given.reading.resources));
                input.options.scores = given.scores;
                Store::open(given.store)?
                    .add(&given.crawl, &input, &given.options, &resources)
                    .map(Outcome::from)
            }
            Command::Remove(given) => Store::open(given.store)?
                .remove(&given.crawl, &self.watched(given.running.resources))
                .map(Outcome::from),
            Command::Track(given) => {
                let pipeline = Pipeline::load(given.pipeline)?;
                Store::open(given.store)?
                    .track(&pipeline, &self.watched(given.running.resources))
                    .map(Outcome::from)
            }
            Command::Show(given) => Store::open(given.store)?
                .show(&given.analysis, &given.options, &self.watched(given.resources))
                .map(Outcome::from),
            Command::Status(given) => Ok(Outcome::of_details(&json!(Store::open(given.store)?.status()?))),
            Command::Verify(given) => {
                Store::open(given.store)?.verify(&self.watched(given.running.resources)).map(|()| done())
            }
            _ => Err(Error::Usage("this command is only for the shell".to_owned())),
        }
    }
}

/// Follows a folder for a store, as the command line of `watch` asks.
#[pyclass(frozen)]
pub struct Watcher(Arc<Mutex<linkfold::Watcher>>, Resources);

#[pymethods]
impl Watcher {
    #[new]
    fn new(words: Vec<OsString>) -> PyResult<Watcher> {
        let start = || {
            let Command::Watch(given) = parse(words)? else {
                return Err(Error::Usage("expected `watch`".to_owned()));
            };
            let watcher = linkfold::Watcher::new(&Store::open(given.store)?, given.folder, given.options)?;
            Ok(Watcher(Mutex::new(watcher).into(), given.running.resources))
        };
        start().map_err(failure)
    }

    /// Adds one file if one is ready. If that file cannot be read, the details are the reason.
    fn poll(&self, show_progress: &Bound<'_, PyAny>) -> PyResult<Option<Outcome>> {
        let (watcher, resources) = (Arc::clone(&self.0), self.1.clone());
        wait_with_progress(show_progress, move |progress| {
            let watched = watcher
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .poll(&Asker(progress).watched(resources))?;
            Ok(watched.map(|watched| {
                watched.outcome.map_or_else(
                    |why| Outcome::of_details(&why.to_string().into()),
                    |(_, update)| update.into(),
                )
            }))
        })
    }
}
