//! The links that a selection keeps.

use std::io::Write;
use std::sync::Mutex;

use crate::capture::Capture;
use crate::common::{Error, Resources, Result, lock};
use crate::dataflow::{Visited, Visitor, visit};
use crate::input::{Input, OptionFiles};
use crate::method::{Internal, LinkSink, Rules, Selection};
use crate::output::{BatchBuilder, Columns, Format, LineWriter, Listing, RowBuffer, RowOptions};
use crate::questions::Job;
use crate::segment::{Level, Segments};
use crate::summary::Summary;

/// Writes each link that `selection` keeps, as `source` and `target` at level `url`, in no particular order.
///
/// A stream cannot be aligned, so [`Format::Table`] gives TSV.
pub fn extract(
    selection: &Selection,
    input: &Input,
    resources: &Resources,
    format: Format,
    out: impl Write + Send,
) -> Result<Summary> {
    let rules = Rules::new(selection, Internal::Drop, &mut OptionFiles::default())?;
    let columns = Columns::new(rules.period.is_some(), &["source", "target"]);
    format.check(&columns, false)?;
    let mut job = Job::new(input, resources)?;
    let rules = job.settle(&rules)?;
    let (writer, mut header) =
        (LineWriter::new(if format == Format::Table { Format::Tsv } else { format }, &columns), Vec::new());
    writer.header(&mut header);
    let listing =
        format.is_binary().then(|| Mutex::new(Listing::new(&RowOptions::default(), &job.workspace)));
    let output = LinkWriter { writer, listing, stream: Mutex::new((header, out)) };
    let lister = || {
        let (period, source, row) = Default::default();
        LinkLister {
            output: &output,
            period,
            source,
            row,
            batch: BatchBuilder::new(&columns),
            outcome: Ok(()),
        }
    };
    let Visited { mut visitors, selected, mut summary } =
        visit((&rules, true), job.files(), &job.workspace, lister)?;
    if output.listing.is_none() {
        visitors.iter_mut().try_for_each(LinkLister::write_batch)?;
    }
    drop(visitors);
    if let Some(listing) = output.listing {
        let listing = listing.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner);
        listing.finish(columns.clone())?.write(format, &mut lock(&output.stream).1)?;
    }
    summary.push_listing(
        ["extract", "Links were listed, with no duplicates dropped"],
        &rules,
        &selected,
        true,
    );
    Ok(summary)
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
    period: String,
    source: String,
    row: RowBuffer,
    batch: BatchBuilder,
    outcome: Result<()>,
}

impl<W: Write> LinkLister<'_, '_, W> {
    fn push(&mut self, target: &str) -> Result<()> {
        let cells = [&self.period, &self.source, target].into_iter().filter(|cell| !cell.is_empty());
        if let Some(listing) = &self.output.listing {
            return lock(listing).append(0, cells);
        }
        self.batch.push(cells.map(str::as_bytes).fold(self.row.clear(), RowBuffer::push_keys).bytes());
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
    fn visit(&mut self, _capture: &Capture, select: impl FnOnce(&mut Self)) -> Result<()> {
        select(self);
        std::mem::replace(&mut self.outcome, Ok(()))
    }
}

impl<W: Write> LinkSink for LinkLister<'_, '_, W> {
    fn source(&mut self, period: &str, source: &Segments) {
        period.clone_into(&mut self.period);
        source.get(Level::Url).clone_into(&mut self.source);
    }

    fn link(&mut self, target: &Segments, _weight: u64) {
        if self.outcome.is_ok() {
            self.outcome = self.push(target.get(Level::Url));
        }
    }
}
