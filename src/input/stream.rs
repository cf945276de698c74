//! The bytes of an input, and the meter that they pass.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::common::{Progress, lock};

pub(super) type Stream = Box<dyn Read + Send>;

/// The first four bytes, and the whole stream.
pub(super) fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut start = Vec::new();
    stream.by_ref().take(4).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(io::Cursor::new(start).chain(stream))))
}

/// What has been read of one source.
pub(super) struct Meter {
    bytes: AtomicU64,
    content: Option<Mutex<blake3::Hasher>>,
    pub progress: Progress,
}

impl Meter {
    pub fn new(with_hash: bool, progress: Progress) -> Arc<Meter> {
        Arc::new(Meter { bytes: 0.into(), content: with_hash.then(Mutex::default), progress })
    }

    pub fn wants_content(&self) -> bool {
        self.content.is_some()
    }

    pub fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    /// The BLAKE3 hash of those bytes, if it was asked for.
    pub fn content(&self) -> String {
        self.content.as_ref().map(|content| lock(content).finalize().to_string()).unwrap_or_default()
    }
}

pub(super) struct Metered {
    pub source: Stream,
    pub meter: Arc<Meter>,
}

impl Read for Metered {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(out)?;
        self.meter.bytes.fetch_add(length as u64, Relaxed);
        self.meter.progress.advance(length as u64);
        if let Some(content) = &self.meter.content {
            lock(content).update(&out[..length]);
        }
        Ok(length)
    }
}
