//! Shares files out among the workers, and the chunks of one file when files run short.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::report::{FileKind, FileReport};
use super::sniff::{Sniffed, sniff};
use super::window::Window;
use super::{InputOptions, Source, record, table, warc};
use crate::capture::{Capture, Kinds};
use crate::workers::{self, lock};
use crate::{Error, Progress, Result};

/// Takes the captures that one worker reads, in no particular order.
pub(crate) trait CaptureSink: Send {
    /// `file` is the index of the capture's source.
    fn accept(&mut self, file: usize, capture: &Capture) -> Result<()>;
}

/// Reads the sources with one worker for each sink. Captures hold at least the links of `kinds`.
pub(crate) fn read(
    sources: &[Source],
    options: &InputOptions,
    kinds: Kinds,
    progress: &Progress,
    sinks: &mut [impl CaptureSink],
) -> Result<Vec<FileReport>> {
    progress.expect(sources.iter().map(|source| source.size).sum());
    let files: Vec<File<'_>> = sources.iter().map(File::new).collect();
    let mut unopened: Vec<usize> = (0..files.len()).collect();
    unopened.sort_by_key(|&index| (sources[index].size, usize::MAX - index));
    let queue = Mutex::new(Queue { unopened, open: Vec::new() });
    workers::each(sinks, |sink, failed| {
        let mut worker =
            Worker { options, kinds, progress, chunk: Chunk::default(), capture: Capture::default() };
        let mut finished = None;
        loop {
            let Some(index) = lock(&queue).next(finished) else { return Ok(()) };
            while worker.read_chunk(&files[index], |capture| sink.accept(index, capture))? {
                if failed.load(Relaxed) {
                    return Ok(());
                }
            }
            finished = Some(index);
        }
    })?;
    let report = |file: &File<'_>| FileReport {
        bytes: file.bytes.load(Relaxed),
        ..std::mem::take(&mut lock(&file.report))
    };
    Ok(files.iter().map(report).collect())
}

struct Queue {
    /// The largest is last, and goes first.
    unopened: Vec<usize>,
    open: Vec<usize>,
}

impl Queue {
    fn next(&mut self, finished: Option<usize>) -> Option<usize> {
        self.open.retain(|&index| Some(index) != finished);
        match self.unopened.pop() {
            Some(index) => self.open.push(index),
            None if self.open.is_empty() => {}
            None => self.open.rotate_right(1),
        }
        self.open.last().copied()
    }
}

struct File<'a> {
    source: &'a Source,
    state: Mutex<State>,
    report: Mutex<FileReport>,
    bytes: Arc<AtomicU64>,
}

enum State {
    Unopened,
    Warc(Box<warc::Framer>),
    Table(Box<table::Framer>, Arc<table::Layout>),
    Finished,
}

impl File<'_> {
    fn new(source: &Source) -> File<'_> {
        let report = FileReport { name: source.name(), ..FileReport::default() };
        File { source, state: Mutex::new(State::Unopened), report: Mutex::new(report), bytes: Arc::default() }
    }

    fn failure(&self, source: io::Error) -> Error {
        Error::Io { file: self.source.name(), source }
    }
}

/// Buffers that a worker reuses for every chunk.
#[derive(Default)]
struct Chunk {
    records: Vec<u8>,
    frames: Vec<warc::Frame>,
    lines: String,
}

struct Worker<'a> {
    options: &'a InputOptions,
    kinds: Kinds,
    progress: &'a Progress,
    chunk: Chunk,
    capture: Capture,
}

impl Worker<'_> {
    /// Cuts one chunk while holding the file, and parses it after letting go. False once the file is finished.
    fn read_chunk(
        &mut self,
        file: &File<'_>,
        mut accept: impl FnMut(&Capture) -> Result<()>,
    ) -> Result<bool> {
        let (mut framing, mut parsing) = (FileReport::default(), FileReport::default());
        self.chunk.records.clear();
        self.chunk.frames.clear();
        self.chunk.lines.clear();

        let mut held = lock(&file.state);
        let mut state = std::mem::replace(&mut *held, State::Finished);
        if let State::Unopened = state {
            state = self.open(file, &mut framing)?;
        }
        let Chunk { records, frames, lines } = &mut self.chunk;
        let (has_more, layout) = match &mut state {
            State::Warc(framer) => (framer.fill(records, frames, &mut framing), None),
            State::Table(framer, layout) => (framer.fill(lines, &mut framing), Some(Arc::clone(layout))),
            State::Unopened | State::Finished => (Ok(false), None),
        };
        let has_more = has_more.map_err(|error| file.failure(error))?;
        if has_more {
            *held = state;
        }
        drop(held);

        for frame in frames.iter() {
            if record::parse(records, frame, self.kinds, &mut self.capture, &mut parsing) {
                accept(&self.capture)?;
            }
        }
        if let Some(layout) = layout {
            table::read_rows(lines, &layout, &mut self.capture, &mut parsing, accept)?;
        }
        let mut report = lock(&file.report);
        report.absorb(framing);
        report.absorb(parsing);
        Ok(has_more)
    }

    fn open(&self, file: &File<'_>, report: &mut FileReport) -> Result<State> {
        let sniffed = file.source.open().and_then(|source| {
            let metered = Metered { source, bytes: Arc::clone(&file.bytes), progress: self.progress.clone() };
            sniff(Window::new(Box::new(metered))?, self.options, report)
        });
        let problem = match sniffed.map_err(|error| file.failure(error))? {
            Sniffed::Warc(framer) => return Ok(State::Warc(Box::new(framer))),
            Sniffed::Table(framer, layout) => return Ok(State::Table(Box::new(framer), Arc::new(layout))),
            Sniffed::Empty => return Ok(State::Finished),
            Sniffed::Unrelated if file.source.in_folder => {
                report.kind = FileKind::Skipped;
                return Ok(State::Finished);
            }
            Sniffed::Unrelated => {
                "its start is no WARC or WAT record, and no list of URLs or links (--input-format overrides)"
                    .to_owned()
            }
            Sniffed::Unreadable(problem) => problem,
        };
        Err(Error::content(file.source.name(), problem))
    }
}

struct Metered {
    source: Box<dyn Read + Send>,
    bytes: Arc<AtomicU64>,
    progress: Progress,
}

impl Read for Metered {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(out)?;
        self.bytes.fetch_add(length as u64, Relaxed);
        self.progress.advance(length as u64);
        Ok(length)
    }
}
