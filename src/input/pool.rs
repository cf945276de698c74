//! Shares files out among the workers, and the chunks of one file when files run short.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use super::chunks::{ChunkReader, OpenFile};
use super::report::FileReport;
use super::{InputOptions, Source};
use crate::capture::{Capture, Kinds};
use crate::common::{Result, Workspace, lock, threads};

/// Takes the captures that one worker reads, in no particular order. `file` is the index of their source.
pub(crate) trait CaptureSink {
    /// Whether [`CaptureSink::finish`] is to be told the hash of each file.
    const WANTS_HASH: bool = false;

    /// It may take the capture away, and leave any other in its place.
    fn accept(&mut self, file: usize, capture: &mut Capture) -> Result<()>;

    /// This worker takes no more from the file.
    fn leave(&mut self, _file: usize) -> Result<()> {
        Ok(())
    }

    /// Every worker has left the file. Only the last one is told.
    fn finish(&mut self, _file: usize, _report: &FileReport, _hash: String) -> Result<()> {
        Ok(())
    }
}

/// Reads the sources with a thread for each sink, and returns a report on each.
pub(crate) fn read<S: CaptureSink + Send>(
    sources: &[Source],
    options: &InputOptions,
    kinds: Kinds,
    workspace: &Workspace,
    sinks: &mut [S],
) -> Result<Vec<FileReport>> {
    let files = OpenFiles::new(sources, S::WANTS_HASH, workspace);
    threads::each(sinks, |sink, failed| {
        files.read_until(options, kinds, workspace, sink, || failed.load(Relaxed))
    })?;
    Ok(files.reports())
}

/// Files that several workers read together.
pub(crate) struct OpenFiles {
    files: Vec<OpenFile>,
    queue: Mutex<Queue>,
}

impl OpenFiles {
    pub fn new<'a>(
        sources: impl IntoIterator<Item = &'a Source>,
        with_hash: bool,
        workspace: &Workspace,
    ) -> OpenFiles {
        let files =
            Vec::from_iter(sources.into_iter().map(|source| OpenFile::new(source, with_hash, workspace)));
        workspace.progress.expect(files.iter().map(|file| file.source.size).sum());
        let mut unopened = Vec::from_iter(0..files.len());
        unopened.sort_by_key(|&index| (files[index].source.size, usize::MAX - index));
        OpenFiles {
            queue: Mutex::new(Queue { unopened, open: Vec::new(), readers: vec![0; files.len()] }),
            files,
        }
    }

    /// Reads on the calling thread until no chunk is left. Captures hold at least the links of `kinds`.
    pub fn read(
        &self,
        options: &InputOptions,
        kinds: Kinds,
        workspace: &Workspace,
        sink: &mut impl CaptureSink,
    ) -> Result<()> {
        self.read_until(options, kinds, workspace, sink, || false)
    }

    fn read_until(
        &self,
        options: &InputOptions,
        kinds: Kinds,
        workspace: &Workspace,
        sink: &mut impl CaptureSink,
        has_failed: impl Fn() -> bool,
    ) -> Result<()> {
        let mut reader = ChunkReader::new(options, kinds, workspace);
        loop {
            let Some(index) = lock(&self.queue).enter() else { return Ok(()) };
            let file = &self.files[index];
            while reader.read_chunk(file, |capture| {
                capture.crawl.clone_from(&file.source.crawl);
                sink.accept(index, capture)
            })? {
                workspace.progress.check()?;
                if has_failed() {
                    return Ok(());
                }
            }
            sink.leave(index)?;
            if lock(&self.queue).leave(index) {
                sink.finish(index, &file.report(), file.meter.content())?;
            }
        }
    }

    pub fn reports(&self) -> Vec<FileReport> {
        self.files.iter().map(OpenFile::report).collect()
    }
}

struct Queue {
    /// The largest is last, and goes first.
    unopened: Vec<usize>,
    open: Vec<usize>,
    /// How many workers are in each file. One that fails never leaves, so its file is never finished.
    readers: Vec<usize>,
}

impl Queue {
    fn enter(&mut self) -> Option<usize> {
        match self.unopened.pop() {
            Some(index) => self.open.push(index),
            None if self.open.is_empty() => {}
            None => self.open.rotate_right(1),
        }
        self.open.last().copied().inspect(|&index| self.readers[index] += 1)
    }

    /// Returns whether no worker is left in the file.
    fn leave(&mut self, finished: usize) -> bool {
        self.open.retain(|&index| index != finished);
        self.readers[finished] -= 1;
        self.readers[finished] == 0
    }
}
