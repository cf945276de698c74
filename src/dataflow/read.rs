//! The first step: each worker reads files, and their captures stream through operators to the parts of their records.

use timely::dataflow::ProbeHandle;

use super::checkpoint::Checkpoint;
use super::index::Lookup;
use super::mapping::{CaptureInput, CaptureStream, OwnFiles};
use super::replay::KeptCaptures;
use super::revisits::{self, Revisits, Searched, StoredFiles};
use super::runtime::{Round, Worker};
use crate::capture::{Capture, Extra, Kinds};
use crate::common::{Error, Result};
use crate::input::capture_file::LATER_COLUMNS;
use crate::input::{CaptureSink, FileReport, InputOptions, Source};

/// The files whose captures arrive, and those whose captures leave.
pub(crate) struct CaptureChange<'a> {
    pub arriving: &'a [Source],
    pub leaving: &'a [Source],
    pub options: &'a InputOptions,
    /// Set for a change to a store.
    pub in_store: Option<&'a StoredFiles>,
    /// Set if captures arrive from a store's index, in place of files.
    pub lookup: Option<&'a Lookup>,
    /// Set if they arrive from an earlier reading by this worker, in place of files.
    pub replay: Option<&'a KeptCaptures>,
    /// Set if the work on each arriving file is saved.
    pub checkpoint: Option<&'a Checkpoint>,
}

impl<'a> CaptureChange<'a> {
    /// The change from nothing to these files.
    pub fn of((arriving, options): (&'a [Source], &'a InputOptions)) -> CaptureChange<'a> {
        CaptureChange {
            arriving,
            leaving: &[],
            options,
            in_store: None,
            lookup: None,
            checkpoint: None,
            replay: None,
        }
    }

    pub(super) fn searched(&self) -> Searched<'a> {
        let CaptureChange { arriving, options, in_store, checkpoint, .. } = *self;
        Searched { arriving, options, in_store, checkpoint }
    }
}

/// Streams a change through the operators that `connect` adds. The first worker gets a report on each arriving file.
///
/// Revisits are held back, and what they stand for follows the other captures.
pub(super) fn captures(
    worker: &Worker,
    change: &CaptureChange<'_>,
    kinds: Kinds,
    connect: impl for<'s> Fn(CaptureStream<'s>, &ProbeHandle<Round>),
) -> Result<Vec<FileReport>> {
    captures_with_more(worker, change, kinds, kinds, connect)
}

/// The same, but of the `kinds` that are read, files need have only those that are `needed`.
pub(super) fn captures_with_more(
    worker: &Worker,
    change: &CaptureChange<'_>,
    needed: Kinds,
    kinds: Kinds,
    connect: impl for<'s> Fn(CaptureStream<'s>, &ProbeHandle<Round>),
) -> Result<Vec<FileReport>> {
    let arriving = OwnFiles::open(worker, change.arriving, change.checkpoint)?;
    let leaving = OwnFiles::open(worker, change.leaving, None)?;
    let revisits = Revisits::new(worker, kinds);
    let mut input = CaptureInput::new(worker, |captures, probe| {
        revisits.connect(&captures, probe);
        connect(captures, probe);
    });
    arriving.feed(&mut input, change.options, kinds, 1)?;
    leaving.feed(&mut input, change.options, kinds, -1)?;
    change
        .lookup
        .iter()
        .try_for_each(|lookup| lookup.for_each(worker, |capture, copies| input.push(capture, copies)))?;
    change.replay.iter().try_for_each(|kept| kept.for_each(|capture, copies| input.push(capture, copies)))?;
    input.finish()?;
    let mut reports = reports(worker, &arriving, change.arriving, needed)?;
    reports
        .extend(change.lookup.iter().filter(|_| worker.gathers()).flat_map(|lookup| lookup.reports.clone()));
    if let Some(found) = revisits.find_originals(&change.searched())? {
        let mut input = CaptureInput::new(worker, &connect);
        revisits::resolve(worker, &found, |capture, copies| input.push(capture, copies))?;
        input.finish()?;
    }
    worker.workspace.progress.start_counting();
    Ok(reports)
}

/// Fails if a file's captures were kept without what is asked of them.
fn require_columns(source: &Source, report: &FileReport, kinds: Kinds) -> Result<()> {
    let is_table = report.kind.is_table_of_links();
    let wanted = [
        (kinds.has(Extra::Anchors), "anchor text"),
        (kinds.has(Extra::Canonical) && !is_table, "canonical addresses"),
        (kinds.has(Extra::TableFacts) && is_table, "the marks of lost links and the status of targets"),
    ];
    let is_old = report.lacks.contains(LATER_COLUMNS) && report.kind.holds_links();
    let Some((_, what)) = wanted.into_iter().find(|&(is_wanted, _)| is_wanted && is_old) else {
        return Ok(());
    };
    let remedy = match source.store {
        Some(_) => format!("remove the crawl {}, and add its dumps again", source.crawl),
        None => "run `extract --captures` on the dumps again".to_owned(),
    };
    Err(Error::content(
        &source.name,
        format!("an earlier linkfold kept these captures without {what}: {remedy}"),
    ))
}

/// Gives the first worker the reports of all processes, in the order of the files. Reading must have ended everywhere.
pub(super) fn reports(
    worker: &Worker,
    files: &OwnFiles,
    sources: &[Source],
    kinds: Kinds,
) -> Result<Vec<FileReport>> {
    let own = if worker.thread().index == 0 { files.reports() } else { Vec::new() };
    let mut reports = worker.gather(own)?.concat();
    reports.sort_by_key(|&(index, _)| index);
    reports
        .into_iter()
        .map(|(at, report)| require_columns(&sources[at], &report, kinds).map(|()| report))
        .collect()
}

/// Gives each capture that is read to a function.
pub(super) struct Sink<F>(pub F);

impl<F: FnMut(&mut Capture) -> Result<()>> CaptureSink for Sink<F> {
    fn accept(&mut self, file: usize, capture: &mut Capture) -> Result<()> {
        capture.file = file;
        self.0(capture)
    }
}
