//! The links that a selection keeps, as lines.

use std::io::Write;
use std::sync::Mutex;

use crate::analysis::{LinkSink, Rules};
use crate::capture::Capture;
use crate::job::Job;
use crate::option_files::OptionFiles;
use crate::output::{Columns, Encoder, Listing};
use crate::walk::{Visitor, Walked, walk};
use crate::workers::lock;
use crate::{
    Error, Format, Input, Internal, Level, Resources, Result, RowOptions, Segments, Selection, Summary,
};

const WRITE_SIZE: usize = 64 << 10;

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
    let mut rules = Rules::new(selection, Internal::Drop, &mut OptionFiles::default())?;
    let columns = Columns::new(rules.period.is_some(), &["source", "target"]);
    format.check(&columns, false)?;
    let (mut job, every_row) = (Job::new(input, resources)?, RowOptions::default());
    job.settle(&mut rules, &mut Default::default())?;
    let encoder = Encoder::new(
        if matches!(format, Format::Csv | Format::Jsonl) { format } else { Format::Tsv },
        &columns,
    );
    let mut header = Vec::new();
    encoder.header(&mut header);
    let listing = format.is_binary().then(|| Listing::new(&every_row, &job.workspace));
    let output = Mutex::new(Output { header, out, listing });
    let lines = || Lines {
        encoder: &encoder,
        out: &output,
        line: Vec::new(),
        source_end: 0,
        bytes: Vec::new(),
        outcome: Ok(()),
    };
    let Walked { visitors, selected, mut summary } = walk(&job, &rules, true, lines)?;
    visitors.iter().try_for_each(|lines| lock(&output).write(&lines.bytes))?;
    let mut output = lock(&output);
    if let Some(listing) = output.listing.take() {
        listing.finish(columns.clone())?.write(format, &mut output.out)?;
    }
    summary.push_listing(
        ["extract", "Links were listed, with no duplicates dropped"],
        &rules,
        &selected,
        true,
    );
    Ok(summary)
}

struct Output<'a, W> {
    /// Held back until the first write, so that input which is refused leaves no output.
    header: Vec<u8>,
    out: W,
    /// The rows, for a format that cannot be streamed.
    listing: Option<Listing<'a>>,
}

impl<W: Write> Output<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if let Some(listing) = &mut self.listing {
            let text = String::from_utf8_lossy(bytes);
            return text.lines().try_for_each(|line| listing.append(0, &Vec::from_iter(line.split('\t'))));
        }
        let written =
            [&std::mem::take(&mut self.header), bytes].iter().try_for_each(|bytes| self.out.write_all(bytes));
        written.and_then(|()| self.out.flush()).map_err(Error::Output)
    }
}

struct Lines<'a, 'b, W> {
    encoder: &'a Encoder<'a>,
    out: &'a Mutex<Output<'b, W>>,
    line: Vec<u8>,
    source_end: usize,
    bytes: Vec<u8>,
    outcome: Result<()>,
}

impl<W: Write + Send> Visitor for Lines<'_, '_, W> {
    fn visit(&mut self, _capture: &Capture, select: impl FnOnce(&mut Self)) -> Result<()> {
        select(self);
        std::mem::replace(&mut self.outcome, Ok(()))
    }
}

impl<W: Write> LinkSink for Lines<'_, '_, W> {
    fn source(&mut self, period: &str, source: &Segments) {
        self.line.clear();
        for cell in [period, source.get(Level::Url)].into_iter().filter(|cell| !cell.is_empty()) {
            self.line.extend_from_slice(cell.as_bytes());
            self.line.push(b'\t');
        }
        self.source_end = self.line.len();
    }

    fn link(&mut self, target: &Segments, _weight: u64) {
        self.line.truncate(self.source_end);
        self.line.extend_from_slice(target.get(Level::Url).as_bytes());
        self.encoder.row(&self.line, &mut self.bytes);
        if self.bytes.len() >= WRITE_SIZE {
            if self.outcome.is_ok() {
                self.outcome = lock(self.out).write(&self.bytes);
            }
            self.bytes.clear();
        }
    }
}
