//! Drives the dataflow: maps links to keys, deals them into parts, and runs each part on some core.
//!
//! A row is named by its segments, joined with tabs. A tab sorts before anything in a segment, so names
//! sort as their columns do, and a row's name is also the start of its line in TSV.

mod colinks;
mod dealer;
mod fold;
mod parts;
mod ranking;
#[cfg(test)]
mod tests;

use dealer::{Dealer, Dealt};
use ranking::Ranker;

use crate::analysis::Shape;
use crate::capture::{Capture, Kinds};
use crate::input::{self, CaptureSink};
use crate::summary::Outcome;
use crate::{Analysis, Input, LinkKind, Resources, Result, Summary, Table, workers};

/// The results of a run.
#[derive(Debug)]
#[non_exhaustive]
pub struct Counted {
    /// One for each analysis, in their order.
    pub tables: Vec<Table>,
    /// What was read, and what was left out.
    pub summary: Summary,
}

/// Runs the analyses in one pass over the input.
pub fn count(analyses: &[Analysis], input: &Input, resources: &Resources) -> Result<Counted> {
    let workers = resources.worker_count()?;
    let mut readers: Vec<Dealers<'_>> = (0..workers).map(|_| Dealers::new(analyses)).collect();
    let files = input::read(
        &input.sources()?,
        &input.options,
        kinds_needed(analyses),
        &resources.progress,
        &mut readers,
    )?;
    let mut summary =
        Summary::new(files, &input.options, analyses.iter().any(|analysis| analysis.method.reads_links()));
    if analyses.iter().all(|analysis| analysis.method.reads_links()) {
        summary.require_links()?;
    }
    resources.progress.start_counting();
    let mut tables = Vec::new();
    for (analysis, dealt) in analyses.iter().zip(Dealers::gather(readers)?) {
        let (table, outcome) = finish(analysis, dealt, workers)?;
        summary.push(analysis, &table, outcome);
        tables.push(table);
    }
    Ok(Counted { tables, summary })
}

fn kinds_needed(analyses: &[Analysis]) -> Kinds {
    let readers =
        || analyses.iter().filter(|analysis| analysis.method.reads_links() || analysis.rules.narrows_links());
    let is_needed = |kind: &LinkKind| readers().any(|analysis| analysis.rules.kinds.contains(*kind));
    <LinkKind as clap::ValueEnum>::value_variants().iter().copied().filter(is_needed).collect()
}

/// Runs every part of one analysis, and ranks the rows.
fn finish(analysis: &Analysis, dealt: Dealt, workers: usize) -> Result<(Table, Outcome)> {
    let mut rankers: Vec<Ranker> = (0..workers).map(|_| Ranker::new(&analysis.rows)).collect();
    let mut outcome = Outcome { selected: dealt.selected, connectors: None };
    let drop_duplicates = analysis.method.drops_duplicates();
    if let Shape::Colinks(options) = &analysis.method.shape {
        colinks::count(options, dealt.parts, drop_duplicates, &mut rankers, &mut outcome)?;
    } else {
        workers::share(&mut rankers, dealt.parts, |ranker, part| {
            let rows = fold::rows(&part, drop_duplicates);
            rows.into_iter()
                .try_for_each(|(name, count)| ranker.push(count, |line| line.extend_from_slice(name), |_| {}))
        })?;
    }
    Ok((Ranker::table(rankers, analysis)?, outcome))
}

/// One worker's dealer for each analysis.
struct Dealers<'a>(Vec<Dealer<'a>>);

impl<'a> Dealers<'a> {
    fn new(analyses: &'a [Analysis]) -> Dealers<'a> {
        Dealers(analyses.iter().map(Dealer::new).collect())
    }

    /// For each analysis, what all the workers dealt.
    fn gather(workers: Vec<Dealers<'_>>) -> Result<Vec<Dealt>> {
        let mut by_worker: Vec<_> = workers.into_iter().map(|dealers| dealers.0.into_iter()).collect();
        let next = || by_worker.iter_mut().map(Iterator::next).collect::<Option<Vec<_>>>();
        std::iter::from_fn(next).map(Dealt::new).collect()
    }
}

impl CaptureSink for Dealers<'_> {
    fn accept(&mut self, _file: usize, capture: &Capture) -> Result<()> {
        self.0.iter_mut().try_for_each(|dealer| dealer.deal(capture, 1))
    }
}
