//! A pipe that can be read again, since what it gives is copied to a temporary file on the way.

use std::fs::File;
use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use positioned_io::{ReadAt, WriteAt};

use super::stream::Stream;
use crate::common::{Result, Workspace, lock};

pub(crate) struct KeptPipe {
    state: Mutex<State>,
    /// Whether it will be read again whatever it holds. If not, only an archive is, for the originals of revisits.
    is_needed: AtomicBool,
    workspace: Workspace,
}

struct State {
    live: Stream,
    /// How many bytes that has given.
    length: u64,
    /// `None` once it is known not to be needed. A failure matters only if it is.
    copy: Option<io::Result<File>>,
}

impl std::fmt::Debug for KeptPipe {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("KeptPipe")
    }
}

impl KeptPipe {
    pub(super) fn new(live: Stream, workspace: &Workspace) -> Result<Arc<KeptPipe>> {
        let state = Mutex::new(State { live, length: 0, copy: Some(Ok(workspace.temporary_file()?)) });
        Ok(Arc::new(KeptPipe { state, is_needed: AtomicBool::new(false), workspace: workspace.clone() }))
    }

    pub(super) fn keep_whatever_it_holds(&self) {
        self.is_needed.store(true, Relaxed);
    }

    /// Says that it holds no archive.
    pub(super) fn drop_unless_needed(&self) {
        lock(&self.state).copy.take_if(|_| !self.is_needed.load(Relaxed));
    }

    pub(super) fn has_copy(&self) -> bool {
        lock(&self.state).copy.is_some()
    }

    pub(super) fn reader(self: &Arc<KeptPipe>) -> Stream {
        Box::new(PipeReader { pipe: Arc::clone(self), offset: 0 })
    }
}

struct PipeReader {
    pipe: Arc<KeptPipe>,
    offset: u64,
}

impl Read for PipeReader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let State { live, length, copy } = &mut *lock(&self.pipe.state);
        let given = if self.offset < *length {
            let failure = |error| io::Error::other(self.pipe.workspace.temporary_failure(error));
            match copy {
                Some(Ok(file)) => file.read_at(self.offset, out)?,
                Some(Err(error)) => return Err(failure(error.kind().into())),
                None => return Err(io::Error::other("a pipe can be read only once")),
            }
        } else {
            let given = live.read(out)?;
            if let Some(Ok(file)) = copy
                && let Err(error) = file.write_all_at(*length, &out[..given])
            {
                *copy = Some(Err(error));
            }
            *length += given as u64;
            given
        };
        self.offset += given as u64;
        Ok(given)
    }
}
