//! Shares files out among the workers, and the chunks of one file when files run short.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use super::report::FileReport;
use super::worker::{OpenFile, Worker};
use super::{InputOptions, Source};
use crate::Result;
use crate::capture::{Capture, Kinds};
use crate::workers::{self, lock};
use crate::workspace::Workspace;

/// Takes the captures that one worker reads, in no particular order. `file` is the index of their source.
pub(crate) trait CaptureSink: Send {
    /// Whether [`CaptureSink::finish`] is to be told the hash of each file.
    const WANTS_CONTENT: bool = false;

    fn accept(&mut self, file: usize, capture: &Capture) -> Result<()>;

    /// This worker takes no more from the file.
    fn leave(&mut self, _file: usize) -> Result<()> {
        Ok(())
    }

    /// Every worker has left the file. Only the last one is told.
    fn finish(&mut self, _file: usize, _report: &FileReport, _content: String) -> Result<()> {
        Ok(())
    }
}

/// Reads the sources with one worker for each sink. Captures hold at least the links of `kinds`.
pub(crate) fn read<S: CaptureSink>(
    sources: &[Source],
    options: &InputOptions,
    kinds: Kinds,
    workspace: &Workspace,
    sinks: &mut [S],
) -> Result<Vec<FileReport>> {
    workspace.progress.expect(sources.iter().map(|source| source.size).sum());
    let files: Vec<OpenFile<'_>> =
        sources.iter().map(|source| OpenFile::new(source, S::WANTS_CONTENT, workspace)).collect();
    let mut unopened: Vec<usize> = (0..files.len()).collect();
    unopened.sort_by_key(|&index| (sources[index].size, usize::MAX - index));
    let queue = Mutex::new(Queue { unopened, open: Vec::new(), readers: vec![0; files.len()] });
    workers::each(sinks, |sink, failed| {
        let mut worker = Worker::new(options, kinds, workspace);
        loop {
            let Some(index) = lock(&queue).enter() else { return Ok(()) };
            let file = &files[index];
            while worker.read_chunk(file, |capture| sink.accept(index, capture))? {
                workspace.progress.check()?;
                if failed.load(Relaxed) {
                    return Ok(());
                }
            }
            sink.leave(index)?;
            if lock(&queue).leave(index) {
                sink.finish(index, &file.report(), file.meter.content())?;
            }
        }
    })?;
    Ok(files.iter().map(OpenFile::report).collect())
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
