//! The first step: each worker reads files, and their captures stream through operators to the parts of their records.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::Operator as _;
use timely::dataflow::{ProbeHandle, StreamVec};

use super::index::Lookup;
use super::revisits::{self, Revisits, StoredFiles};
use super::runtime::parts::{Batch, Packer, Parts, exchange_by_part};
use super::runtime::{Feed, Round, Worker};
use crate::capture::{Capture, Extra, Kinds};
use crate::common::{Error, Result, Spool};
use crate::input::capture_file::LATER_COLUMNS;
use crate::input::{CaptureSink, FileKind, FileReport, InputOptions, OpenFiles, Source};

/// The captures of one message hold about this many links, so that they stay in a core's cache.
const LINKS_IN_MESSAGE: usize = if cfg!(test) { 4 } else { 1 << 11 };
/// A capture with more links than this is mapped in stretches, so that its records never wait all at once.
const LONGEST_STRETCH: usize = if cfg!(test) { 3 } else { 1 << 14 };
/// About how many bytes a link's record takes.
const RECORD_SIZE: usize = 32;
/// About how many bytes a link takes while it is read, in its page and in its capture.
const LINK_SIZE: usize = 128;

/// The files whose captures arrive, and those whose captures leave.
pub(crate) struct CaptureChange<'a> {
    pub arriving: &'a [Source],
    pub leaving: &'a [Source],
    pub options: &'a InputOptions,
    /// Set for a change to a store.
    pub in_store: Option<&'a StoredFiles>,
    /// Set if captures arrive from a store's index, in place of files.
    pub lookup: Option<&'a Lookup>,
}

impl<'a> CaptureChange<'a> {
    /// The change from nothing to these files.
    pub fn of((arriving, options): (&'a [Source], &'a InputOptions)) -> CaptureChange<'a> {
        CaptureChange { arriving, leaving: &[], options, in_store: None, lookup: None }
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
    captures_with_more(worker, change, [kinds; 2], connect)
}

/// The same, but of the `kinds` that are read, files need have only those that are `needed`.
pub(super) fn captures_with_more(
    worker: &Worker,
    change: &CaptureChange<'_>,
    [needed, kinds]: [Kinds; 2],
    connect: impl for<'s> Fn(CaptureStream<'s>, &ProbeHandle<Round>),
) -> Result<Vec<FileReport>> {
    let (arriving, leaving) = (open(worker, change.arriving)?, open(worker, change.leaving)?);
    let revisits = Revisits::new(worker, kinds);
    let mut input = CaptureInput::new(worker, |captures, probe| {
        revisits.connect(&captures, probe);
        connect(captures, probe);
    });
    for (files, copies) in [(&arriving, 1), (&leaving, -1)] {
        let mut sink = Sink(|capture: &mut Capture| input.push(capture, copies));
        files.1.read(change.options, kinds, &worker.workspace, &mut sink)?;
    }
    change
        .lookup
        .iter()
        .try_for_each(|lookup| lookup.for_each(worker, |capture, copies| input.push(capture, copies)))?;
    input.finish()?;
    let mut reports = reports(worker, &arriving, change.arriving, needed)?;
    reports
        .extend(change.lookup.iter().filter(|_| worker.is_first()).flat_map(|lookup| lookup.reports.clone()));
    if let Some(found) = revisits.find_originals(change)? {
        let mut input = CaptureInput::new(worker, &connect);
        revisits::resolve(worker, &found, |capture, copies| input.push(capture, copies))?;
        input.finish()?;
    }
    worker.workspace.progress.start_counting();
    Ok(reports)
}

/// Fails if a file's captures were kept without what is asked of them.
fn require_columns(source: &Source, report: &FileReport, kinds: Kinds) -> Result<()> {
    let is_table = matches!(report.kind, FileKind::LinkTable | FileKind::HostTable);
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

/// This process's share of the files, with their indexes among all.
pub(super) fn open(worker: &Worker, sources: &[Source]) -> Result<std::sync::Arc<(Vec<usize>, OpenFiles)>> {
    worker.once(|| {
        let own = worker.process().by_size(&Vec::from_iter(sources.iter().map(|source| source.size)));
        let files = OpenFiles::new(own.iter().map(|&at| &sources[at]), false, &worker.workspace);
        Ok((own, files))
    })
}

/// Gives the first worker the reports of all processes, in the order of the files. Reading must have ended everywhere.
pub(super) fn reports(
    worker: &Worker,
    (indexes, files): &(Vec<usize>, OpenFiles),
    sources: &[Source],
    kinds: Kinds,
) -> Result<Vec<FileReport>> {
    let own = if worker.thread().index == 0 { files.reports() } else { Vec::new() };
    let mut reports = worker.gather(Vec::from_iter(indexes.iter().copied().zip(own)))?.concat();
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

/// What the operators of a worker get from its input.
#[derive(Clone)]
pub(super) enum CaptureMessage {
    /// Captures, each with the change in its copies, and which of their links are meant.
    Captures(Rc<Vec<(Capture, i64)>>, Range<usize>),
    /// No more will come, so batches that are not full are to be sent too.
    End,
}

pub(super) type CaptureStream<'scope> = StreamVec<'scope, Round, CaptureMessage>;

/// One worker's input of captures to a dataflow.
pub(super) struct CaptureInput<'w> {
    feed: Feed<'w, CaptureMessage>,
    captures: Vec<(Capture, i64)>,
    /// The links of those captures, and a little for each capture and for its text.
    size: usize,
    /// Captures whose buffers can be filled again.
    spare: Vec<Capture>,
    spool: Spool,
}

impl<'w> CaptureInput<'w> {
    pub fn new(
        worker: &'w Worker,
        connect: impl for<'s> FnOnce(CaptureStream<'s>, &ProbeHandle<Round>),
    ) -> Self {
        CaptureInput {
            feed: Feed::new(worker, connect),
            captures: Vec::new(),
            size: 0,
            spare: Vec::new(),
            spool: worker.workspace.spool.clone(),
        }
    }

    /// Takes the capture's content, and leaves another's buffers in its place.
    pub fn push(&mut self, capture: &mut Capture, copies: i64) -> Result<()> {
        // A long capture goes alone, since each stretch of a message takes every capture in it.
        let is_long = capture.links().len() > LONGEST_STRETCH;
        if is_long {
            self.send()?;
        }
        self.size += 4 + capture.links().len() + capture.text.len() / 256;
        self.captures.push((std::mem::replace(capture, self.spare.pop().unwrap_or_default()), copies));
        if is_long {
            return self.spool.clone().while_holding_back(self.size * LINK_SIZE, || self.send());
        }
        if self.size >= LINKS_IN_MESSAGE { self.send() } else { Ok(()) }
    }

    fn send(&mut self) -> Result<()> {
        let (captures, size) = (Rc::new(std::mem::take(&mut self.captures)), std::mem::take(&mut self.size));
        let links = captures.iter().map(|(capture, _)| capture.links().len().max(1)).max().unwrap_or(0);
        for start in (0..links).step_by(LONGEST_STRETCH) {
            let message = CaptureMessage::Captures(Rc::clone(&captures), start..start + LONGEST_STRETCH);
            self.feed.send(message, size.min(LONGEST_STRETCH) * RECORD_SIZE)?;
        }
        if let Ok(mut captures) = Rc::try_unwrap(captures) {
            // Buffers only grow, so large ones are let go.
            let is_small =
                |capture: &Capture| capture.links().len() < 1 << 10 && capture.text.capacity() < 1 << 16;
            self.spare.extend(captures.drain(..).map(|(capture, _)| capture).filter(is_small));
            self.captures = captures;
        }
        Ok(())
    }

    /// Returns once the records of all workers' captures have reached their parts.
    pub fn finish(mut self) -> Result<()> {
        self.send()?;
        self.feed.send(CaptureMessage::End, 0)?;
        self.feed.finish()
    }
}

/// Makes records of captures.
pub(super) trait Mapper: 'static {
    /// Whether it takes only the revisits that await their original, which no other mapper sees.
    const TAKES_REVISITS: bool = false;

    /// Packs the records of a capture whose copies change, with a packer for each output.
    ///
    /// It maps only the links at these indexes. Records of the whole capture are made only when they start at 0.
    fn map(
        &mut self,
        capture: &Capture,
        links: Range<usize>,
        copies: i64,
        outputs: &mut [Packer],
    ) -> Result<()>;
}

/// A timely operator that maps captures to records, with the exchange behind it and the parts in which they arrive.
pub(super) struct MapOperator<'w, M> {
    worker: &'w Worker,
    mapper: Rc<RefCell<M>>,
    outputs: Rc<RefCell<Vec<Parts>>>,
    /// For the open batches of each output.
    memory: usize,
}

impl<'w, M: Mapper> MapOperator<'w, M> {
    /// `all_outputs` counts those of every operator that runs beside it, since they share the memory.
    pub fn new(worker: &'w Worker, mapper: M, outputs: usize, all_outputs: usize) -> Self {
        let memory = worker.workspace.working_for_each();
        let outputs = (0..outputs).map(|_| Parts::new(&worker.workspace.spool, memory / 2)).collect();
        let (mapper, outputs) = (Rc::new(RefCell::new(mapper)), Rc::new(RefCell::new(outputs)));
        MapOperator { worker, mapper, outputs, memory: memory / all_outputs }
    }

    pub fn connect(&self, captures: &CaptureStream<'_>, probe: &ProbeHandle<Round>) {
        let packer = |output| Packer::new(output, self.worker.parts(), self.memory);
        let mut packers = Vec::from_iter((0..self.outputs.borrow().len()).map(packer));
        let (mapper, error) = (Rc::clone(&self.mapper), self.worker.operator_error.clone());
        let batches = captures.clone().unary::<CapacityContainerBuilder<Vec<Batch>>, _, _, _>(
            Pipeline,
            "Map",
            |_, _| {
                move |input, output| {
                    input.for_each(|round, messages| {
                        for message in messages.drain(..) {
                            let CaptureMessage::Captures(captures, links) = message else {
                                packers.iter_mut().for_each(Packer::flush);
                                continue;
                            };
                            let (mut mapper, mut captures) = (
                                mapper.borrow_mut(),
                                captures
                                    .iter()
                                    .filter(|(capture, _)| capture.awaits_original() == M::TAKES_REVISITS),
                            );
                            error.keep(captures.try_for_each(|(capture, copies)| {
                                mapper.map(capture, links.clone(), *copies, &mut packers)
                            }));
                        }
                        for packer in packers.iter_mut().filter(|packer| !packer.full.is_empty()) {
                            output.session(&round).give_container(&mut std::mem::take(&mut packer.full));
                        }
                    });
                }
            },
        );
        exchange_by_part(self.worker, batches, probe, &self.outputs);
    }

    pub fn worker(&self) -> &'w Worker {
        self.worker
    }

    pub fn mapper(&self) -> std::cell::RefMut<'_, M> {
        self.mapper.borrow_mut()
    }

    /// The records of each output that have come to this worker.
    pub fn take_outputs(&self) -> Vec<Parts> {
        self.outputs.take()
    }
}
