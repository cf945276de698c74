//! What a run may use, and how far it has come. Results depend on neither.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::Result;
use crate::error::refuse;

const MOST_WORKERS: usize = 1024;

/// What a run may use.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Running")]
#[non_exhaustive]
pub struct Resources {
    /// Threads to use [default: every core]
    #[arg(long, value_name = "N")]
    pub workers: Option<NonZeroUsize>,
    /// Updated while the run goes on; watch a clone of it from another thread.
    #[arg(skip)]
    pub progress: Progress,
}

impl Resources {
    pub(crate) fn worker_count(&self) -> Result<usize> {
        match self.workers.map(NonZeroUsize::get) {
            Some(workers) if workers > MOST_WORKERS => refuse!("--workers can be at most {MOST_WORKERS}"),
            Some(workers) => Ok(workers),
            None => Ok(std::thread::available_parallelism().map_or(1, NonZeroUsize::get)),
        }
    }
}

/// How far a run has come. Clones share their state.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    read: AtomicU64,
    total: AtomicU64,
    counting: AtomicBool,
}

impl Progress {
    /// Bytes of input read so far, before decompression.
    pub fn bytes_read(&self) -> u64 {
        self.0.read.load(Relaxed)
    }

    /// The size of the inputs, as far as it is known: that of a pipe is not.
    pub fn bytes_total(&self) -> u64 {
        self.0.total.load(Relaxed)
    }

    /// Whether reading is over, and what was read is being counted.
    pub fn is_counting(&self) -> bool {
        self.0.counting.load(Relaxed)
    }

    pub(crate) fn expect(&self, bytes: u64) {
        self.0.total.fetch_add(bytes, Relaxed);
        self.0.counting.store(false, Relaxed);
    }

    pub(crate) fn advance(&self, bytes: u64) {
        self.0.read.fetch_add(bytes, Relaxed);
    }

    pub(crate) fn start_counting(&self) {
        self.0.counting.store(true, Relaxed);
    }
}
