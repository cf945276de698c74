//! The links that a selection keeps.

use std::io::Write;
use std::sync::Mutex;

use super::columns::LinkFacts;
use crate::capture::{Capture, Details, Link};
use crate::common::{Error, Resources, Result, lock, refuse};
use crate::dataflow::{Counted, Visited, Visitor, visit};
use crate::input::{Input, Source};
use crate::method::{Analysis, ExtractOptions, LinkColumn, LinkSink, Question};
use crate::output::{BatchBuilder, Cell, Format, LineWriter, Listing, RowBuffer, RowOptions};
use crate::questions::Job;
use crate::segment::{Level, Segments};
use crate::summary::Summary;

/// Writes the rows of [`Question::Extract`] as they are found, in no particular order, and so needs no room for them.
///
/// A stream cannot be aligned, so [`Format::Table`] gives TSV.
pub fn stream_links(
    analysis: &Analysis,
    input: &Input,
    resources: &Resources,
    format: Format,
    mut out: impl Write + Send,
) -> Result<Summary> {
    let (Question::Extract(options), true) = (&*analysis.question, analysis.rows == RowOptions::default())
    else {
        refuse!("only extract streams its rows, and it has no --top, --sort, --min-count or --total");
    };
    let Counted { tables, summary } = list(analysis, options, input, resources, format, &mut out)?;
    tables.iter().try_for_each(|table| table.write(format, &mut out)).map(|()| summary)
}

pub(in crate::questions) fn answer(
    analysis: &Analysis,
    options: &ExtractOptions,
    input: &Input,
    resources: &Resources,
) -> Result<Counted> {
    list(analysis, options, input, resources, Format::Parquet, std::io::sink())
}

/// Streams the links if the format has lines, and otherwise gives them as a table.
fn list(
    analysis: &Analysis,
    options: &ExtractOptions,
    input: &Input,
    resources: &Resources,
    format: Format,
    out: impl Write + Send,
) -> Result<Counted> {
    let (rules, wanted) = (&analysis.rules, options.wanted());
    let columns = LinkColumn::of_table(wanted, rules.period);
    format.check(&columns, false)?;
    let mut job = Job::new(input, resources)?;
    let rules = job.settle(rules)?;
    if wanted.contains(&LinkColumn::File) && rules.keeps_only_latest() {
        refuse!("the column file is not known under --recrawl latest: give --recrawl union");
    }
    let (writer, mut header) =
        (LineWriter::new(if format == Format::Table { Format::Tsv } else { format }, &columns), Vec::new());
    writer.header(&mut header);
    let listing =
        format.is_binary().then(|| Mutex::new(Listing::new(&RowOptions::default(), &job.workspace)));
    let output = LinkWriter { writer, listing, stream: Mutex::new((header, out)) };
    let lister = || {
        let (period, row) = Default::default();
        let (facts, batch) = (LinkFacts::default(), BatchBuilder::new(&columns));
        LinkLister {
            output: &output,
            wanted,
            files: &job.sources.files,
            period,
            facts,
            row,
            batch,
            outcome: Ok(()),
        }
    };
    let Visited { mut visitors, selected, mut summary } =
        visit(&rules, true, job.files(), &job.workspace, lister)?;
    if output.listing.is_none() {
        visitors.iter_mut().try_for_each(LinkLister::write_batch)?;
    }
    drop(visitors);
    let listing =
        output.listing.map(|listing| listing.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner));
    let tables = listing.into_iter().map(|listing| listing.finish(columns.clone())).collect::<Result<_>>()?;
    summary.push_listing(
        [&analysis.name, "Links were listed, with no duplicates dropped"],
        &rules,
        &selected,
        true,
    );
    Ok(Counted { tables, summary })
}

/// Where all workers' rows go.
struct LinkWriter<'a, W> {
    writer: LineWriter<'a>,
    /// The rows, for a format that cannot be streamed.
    listing: Option<Mutex<Listing>>,
    /// The header is held back until the first write, so that input which is refused leaves no output.
    stream: Mutex<(Vec<u8>, W)>,
}

/// Makes rows of one worker's links.
struct LinkLister<'a, 'b, W> {
    output: &'a LinkWriter<'b, W>,
    wanted: &'a [LinkColumn],
    files: &'a [Source],
    period: String,
    facts: LinkFacts,
    row: RowBuffer,
    batch: BatchBuilder,
    outcome: Result<()>,
}

impl<W: Write> LinkLister<'_, '_, W> {
    fn push(&mut self, target: &str, weight: u64) -> Result<()> {
        let period = Some(&self.period).filter(|period| !period.is_empty()).map(Cell::from);
        let cells = period
            .into_iter()
            .chain(self.wanted.iter().map(|&column| self.facts.cell(column, target, weight, self.files)));
        if let Some(listing) = &self.output.listing {
            return lock(listing).append(0, cells);
        }
        self.batch.push(cells.fold(self.row.clear(), RowBuffer::push).bytes());
        if self.batch.is_full() { self.write_batch() } else { Ok(()) }
    }

    fn write_batch(&mut self) -> Result<()> {
        let mut lines = Vec::new();
        self.batch.finish()?.inspect(|batch| self.output.writer.rows(batch, &mut lines));
        let (header, out) = &mut *lock(&self.output.stream);
        let written = [std::mem::take(header), lines].iter().try_for_each(|bytes| out.write_all(bytes));
        written.and_then(|()| out.flush()).map_err(Error::Output)
    }
}

impl<W: Write + Send> Visitor for LinkLister<'_, '_, W> {
    fn reads_anchors(&self) -> bool {
        self.wanted.iter().any(|column| matches!(column, LinkColumn::Anchor | LinkColumn::Rel))
    }

    fn visit(&mut self, capture: &Capture, select: impl FnOnce(&mut Self)) -> Result<()> {
        (self.facts.time, self.facts.file) = (capture.time, capture.file);
        select(self);
        std::mem::replace(&mut self.outcome, Ok(()))
    }
}

impl<W: Write> LinkSink for LinkLister<'_, '_, W> {
    fn source(&mut self, period: &str, source: &Segments) {
        period.clone_into(&mut self.period);
        source.get(Level::Url).clone_into(&mut self.facts.source);
    }

    fn wants_details(&self) -> bool {
        self.wanted.iter().any(|column| column.is_of_link())
    }

    fn describe(&mut self, link: &Link<'_>, details: Details<'_>) {
        self.facts.describe(link, details);
    }

    fn link(&mut self, target: &Segments, weight: u64) {
        if self.outcome.is_ok() {
            self.outcome = self.push(target.get(Level::Url), weight);
        }
    }
}
