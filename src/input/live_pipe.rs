//! Standard input or a named pipe, whose silence does not keep a run from being stopped.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::common::Progress;

/// It is opened when it is first read, since its writer may be busy with an earlier one.
pub(super) struct LivePipe {
    /// `None` for standard input.
    path: Option<PathBuf>,
    opened: Option<system::Pipe>,
    progress: Progress,
}

impl LivePipe {
    pub fn new(path: Option<&Path>, progress: &Progress) -> LivePipe {
        LivePipe { path: path.map(Path::to_owned), opened: None, progress: progress.clone() }
    }
}

impl Read for LivePipe {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let pipe = self.opened.take().map_or_else(|| system::open(self.path.as_deref()), Ok)?;
        let pipe = self.opened.insert(pipe);
        loop {
            self.progress.check().map_err(io::Error::other)?;
            match system::read_soon(pipe, out) {
                Err(error)
                    if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {}
                outcome => return outcome,
            }
        }
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::io::{self, Read};
    use std::os::fd::AsFd;
    use std::path::Path;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::fs::{Mode, OFlags};

    pub type Pipe = std::fs::File;

    const PATIENCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

    pub fn open(path: Option<&Path>) -> io::Result<Pipe> {
        let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        Ok(Pipe::from(match path {
            Some(path) => rustix::fs::open(path, flags, Mode::empty())?,
            None => io::stdin().as_fd().try_clone_to_owned()?,
        }))
    }

    /// Linux takes a named pipe for ended only once it has had a writer.
    pub fn read_soon(pipe: &mut Pipe, out: &mut [u8]) -> io::Result<usize> {
        match poll(&mut [PollFd::new(&*pipe, PollFlags::IN)], Some(&PATIENCE))? {
            0 => Err(io::ErrorKind::WouldBlock.into()),
            _ => pipe.read(out),
        }
    }
}

/// Elsewhere a read waits for as long as the pipe is silent.
#[cfg(not(target_os = "linux"))]
mod system {
    use std::io::{self, Read};
    use std::path::Path;

    pub type Pipe = Box<dyn Read + Send>;

    pub fn open(path: Option<&Path>) -> io::Result<Pipe> {
        Ok(match path {
            Some(path) => Box::new(std::fs::File::open(path)?),
            None => Box::new(io::stdin()),
        })
    }

    pub fn read_soon(pipe: &mut Pipe, out: &mut [u8]) -> io::Result<usize> {
        pipe.read(out)
    }
}
