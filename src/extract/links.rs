//! The links that a selection keeps, as lines.

use std::io::Write;
use std::sync::Mutex;

use crate::analysis::{LinkSink, Rules, Selected, Selector};
use crate::capture::Capture;
use crate::input::{self, CaptureSink};
use crate::option_files::OptionFiles;
use crate::output::{Columns, Encoder};
use crate::recrawl::{self, History, Judge};
use crate::sources::Sources;
use crate::tally::Counter;
use crate::workers::lock;
use crate::workspace::Workspace;
use crate::{
    Error, Format, Input, Internal, Level, LinkKind, Resources, Result, Segments, Selection, Summary,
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
    let (workspace, sources) = (Workspace::new(resources)?, Sources::find(input, &resources.progress)?);
    rules.default_to(sources.recrawl());
    let kinds = LinkKind::ALL.into_iter().filter(|&kind| rules.needs(kind, true)).collect();
    let names = ["period", "source", "target"][usize::from(rules.period.is_none())..].to_vec();
    let columns = Columns { keys: names.len(), names };
    let encoder = Encoder::new(if format == Format::Table { Format::Tsv } else { format }, &columns);
    let mut header = Vec::new();
    encoder.header(&mut header);
    let out = Mutex::new(Output { header, out });
    let mut extractors = workspace.for_each_worker(|| {
        let lines = Lines {
            encoder: &encoder,
            out: &out,
            line: Vec::new(),
            source_end: 0,
            bytes: Vec::new(),
            outcome: Ok(()),
        };
        let history = rules.keeps_only_latest().then(|| History::new(kinds, &workspace));
        Extractor { selector: Selector::new(&rules, true), lines, history }
    });
    let files = input::read(&sources.files, &input.options, kinds, &workspace, &mut extractors)?;
    let mut summary = Summary::new(files, &input.options, true);
    summary.require_links()?;
    let history = History::gather(extractors.iter_mut().filter_map(|extractor| extractor.history.take()))?;
    let judges = [Judge { rules: &rules, reads_links: true }];
    recrawl::settle(&[], &history, &judges, &mut extractors, &workspace, |extractor, _, verdict| {
        extractor.selector.selected.tally.add(Counter::Superseded, verdict.superseded.unsigned_abs());
        (0..verdict.counted).try_for_each(|_| extractor.accept(0, verdict.capture))
    })?;
    let mut selected = Selected::new(&rules);
    for extractor in &extractors {
        lock(&out).write(&extractor.lines.bytes)?;
        selected.absorb(&extractor.selector.selected);
    }
    summary.push_extraction(selection, &rules, &selected, true);
    Ok(summary)
}

struct Output<W> {
    /// Held back until the first write, so that input which is refused leaves no output.
    header: Vec<u8>,
    out: W,
}

impl<W: Write> Output<W> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let written =
            [&std::mem::take(&mut self.header), bytes].iter().try_for_each(|bytes| self.out.write_all(bytes));
        written.and_then(|()| self.out.flush()).map_err(Error::Output)
    }
}

struct Extractor<'a, W> {
    selector: Selector<'a>,
    lines: Lines<'a, W>,
    /// Under `--recrawl latest`, captures wait here until all have been read.
    history: Option<History<'a>>,
}

impl<W: Write + Send> CaptureSink for Extractor<'_, W> {
    fn accept(&mut self, _file: usize, capture: &Capture) -> Result<()> {
        if let Some(history) = &mut self.history {
            return history.push(capture, 1);
        }
        self.selector.select(capture, &mut self.lines);
        std::mem::replace(&mut self.lines.outcome, Ok(()))
    }
}

struct Lines<'a, W> {
    encoder: &'a Encoder<'a>,
    out: &'a Mutex<Output<W>>,
    line: Vec<u8>,
    source_end: usize,
    bytes: Vec<u8>,
    outcome: Result<()>,
}

impl<W: Write> LinkSink for Lines<'_, W> {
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
