//! Opens a file, cuts a chunk from it, and parses the chunk.

use std::io::{self, Read};
use std::sync::{Arc, Mutex};

use super::report::{FileKind, FileReport};
use super::sniff::{Sniffed, sniff};
use super::source::{Meter, Stream};
use super::window::Window;
use super::{InputOptions, Origin, Source, record, table, warc};
use crate::capture::{Capture, Kinds};
use crate::capture_file::{self, CaptureReader};
use crate::runs::SharedFile;
use crate::workers::lock;
use crate::workspace::Workspace;
use crate::{Error, Result};

pub(super) struct OpenFile<'a> {
    source: &'a Source,
    state: Mutex<State>,
    report: Mutex<FileReport>,
    pub meter: Arc<Meter>,
}

enum State {
    Unopened,
    Warc(Box<warc::Framer>),
    Table(Box<table::Framer>, Arc<table::Layout>),
    /// With the row groups that are left.
    Captures(Arc<CaptureReader>, std::ops::Range<usize>),
    Finished,
}

impl<'a> OpenFile<'a> {
    pub fn new(source: &'a Source, with_content: bool, workspace: &Workspace) -> OpenFile<'a> {
        let report = Mutex::new(FileReport { name: source.name.clone(), ..FileReport::default() });
        let meter = Meter::new(with_content, workspace.progress.clone());
        OpenFile { source, state: Mutex::new(State::Unopened), report, meter }
    }

    pub fn report(&self) -> FileReport {
        FileReport { bytes: self.meter.bytes().max(self.source.size), ..lock(&self.report).clone() }
    }
}

/// What is left to do with a chunk once its file has been let go.
enum Chunk {
    Records,
    Lines(Arc<table::Layout>),
    Group(Arc<CaptureReader>, usize),
    Nothing,
}

pub(super) struct Worker<'a> {
    options: &'a InputOptions,
    kinds: Kinds,
    workspace: &'a Workspace,
    records: Vec<u8>,
    frames: Vec<warc::Frame>,
    lines: String,
    capture: Capture,
}

impl<'a> Worker<'a> {
    pub fn new(options: &'a InputOptions, kinds: Kinds, workspace: &'a Workspace) -> Worker<'a> {
        let (records, frames, lines, capture) = Default::default();
        Worker { options, kinds, workspace, records, frames, lines, capture }
    }

    /// Cuts one chunk while holding the file, and parses it after letting go. False once the file is finished.
    pub fn read_chunk(
        &mut self,
        file: &OpenFile<'_>,
        mut accept: impl FnMut(&Capture) -> Result<()>,
    ) -> Result<bool> {
        let (mut framing, mut parsing) = (FileReport::default(), FileReport::default());
        let mut held = lock(&file.state);
        let mut state = std::mem::replace(&mut *held, State::Finished);
        if let State::Unopened = state {
            state = self.open(file, &mut framing)?;
        }
        let (has_more, chunk) =
            self.cut(&mut state, &mut framing).map_err(|error| file.source.failure(error))?;
        if has_more {
            *held = state;
        }
        drop(held);

        match chunk {
            Chunk::Records => {
                for frame in &self.frames {
                    if record::parse(&self.records, frame, self.kinds, &mut self.capture, &mut parsing) {
                        accept(&self.capture)?;
                    }
                }
            }
            Chunk::Lines(layout) => {
                table::read_rows(&self.lines, &layout, &mut self.capture, &mut parsing, accept)?
            }
            Chunk::Group(reader, group) => {
                let bytes = reader.read(group, self.kinds, &mut self.capture, accept)?;
                self.workspace.progress.advance(if file.meter.bytes() < reader.size() { bytes } else { 0 });
            }
            Chunk::Nothing => {}
        }
        let mut report = lock(&file.report);
        report.absorb(framing);
        report.absorb(parsing);
        Ok(has_more)
    }

    fn cut(&mut self, state: &mut State, report: &mut FileReport) -> io::Result<(bool, Chunk)> {
        self.records.clear();
        self.frames.clear();
        self.lines.clear();
        Ok(match state {
            State::Warc(framer) => {
                (framer.fill(&mut self.records, &mut self.frames, report)?, Chunk::Records)
            }
            State::Table(framer, layout) => {
                (framer.fill(&mut self.lines, report)?, Chunk::Lines(Arc::clone(layout)))
            }
            State::Captures(reader, groups) => match groups.next() {
                Some(group) => (true, Chunk::Group(Arc::clone(reader), group)),
                None => (false, Chunk::Nothing),
            },
            State::Unopened | State::Finished => (false, Chunk::Nothing),
        })
    }

    fn open(&self, file: &OpenFile<'_>, report: &mut FileReport) -> Result<State> {
        let source = file.source;
        match &source.origin {
            Origin::Stored(path, checksum) => {
                let state = captures(SharedFile::stored(path)?, Some(*checksum), report)?;
                report.let_damage_pass();
                if file.meter.wants_content() {
                    let hashed =
                        source.open(&file.meter).and_then(|mut all| io::copy(&mut all, &mut io::sink()));
                    hashed.map_err(|error| source.failure(error))?;
                }
                return Ok(state);
            }
            Origin::Skipped => return Ok(skip(report)),
            _ => {}
        }
        let (start, stream) =
            source.open(&file.meter).and_then(peek).map_err(|error| source.failure(error))?;
        if start == capture_file::MAGIC {
            return captures(source.seekable(stream, &file.meter, self.workspace)?, None, report);
        }
        let sniffed = Window::new(stream).and_then(|window| sniff(window, self.options, report));
        let problem = match sniffed.map_err(|error| source.failure(error))? {
            Sniffed::Warc(framer) => return Ok(State::Warc(Box::new(framer))),
            Sniffed::Table(framer, layout) => return Ok(State::Table(Box::new(framer), Arc::new(layout))),
            Sniffed::Empty => return Ok(State::Finished),
            Sniffed::Unrelated | Sniffed::Markup if source.in_folder => return Ok(skip(report)),
            Sniffed::Markup => {
                "this is a web page or XML, perhaps a server's error page, and no archive or list".to_owned()
            }
            Sniffed::Unrelated => {
                "its start is no WARC or WAT record, and no list of URLs or links (--input-format overrides)"
                    .to_owned()
            }
            Sniffed::Unreadable(problem) => problem,
        };
        Err(Error::content(&source.name, problem))
    }
}

/// The first four bytes, and the whole stream.
fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut start = Vec::new();
    stream.by_ref().take(4).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(io::Cursor::new(start).chain(stream))))
}

fn skip(report: &mut FileReport) -> State {
    report.kind = FileKind::Skipped;
    State::Finished
}

fn captures(file: Arc<SharedFile>, checksum: Option<u64>, report: &mut FileReport) -> Result<State> {
    let problem = "this Parquet file holds no captures from `linkfold extract --captures`";
    let reader = CaptureReader::open(Arc::clone(&file), checksum)?
        .ok_or_else(|| Error::content(file.name(), problem))?;
    reader
        .inputs()
        .iter()
        .filter(|input| input.kind != FileKind::Skipped)
        .for_each(|input| report.absorb(input.clone()));
    let groups = 0..reader.groups();
    Ok(State::Captures(Arc::new(reader), groups))
}
