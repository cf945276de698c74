//! Ends a stream that only trickles, which a timeout on each read would never do.

use std::io::{self, Read};
use std::time::{Duration, Instant};

const LEAST_BYTES_A_SECOND: u64 = 1024;

/// The slowest that a stream may be.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub bytes: u64,
    time: Duration,
}

impl Pace {
    /// A short retry time would be over before a long look could tell.
    pub fn within(retry_time: Duration) -> Pace {
        let seconds = (retry_time.as_secs() / 2).clamp(2, 30);
        Pace { bytes: seconds * LEAST_BYTES_A_SECOND, time: Duration::from_secs(seconds) }
    }

    pub fn watch<R>(self, stream: R) -> Paced<R> {
        Paced { stream, pace: self, bytes: 0, waited: Duration::ZERO }
    }
}

/// It fails with [`io::ErrorKind::TimedOut`].
pub(super) struct Paced<R> {
    stream: R,
    pace: Pace,
    bytes: u64,
    /// Only time within `read` counts, since a slow reader is not the server's fault.
    waited: Duration,
}

impl<R: Read> Read for Paced<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.waited >= self.pace.time {
            let problem =
                format!("the download only trickles, at {} bytes in {} s", self.bytes, self.waited.as_secs());
            return Err(io::Error::new(io::ErrorKind::TimedOut, problem));
        }
        let start = Instant::now();
        let length = self.stream.read(out)?;
        (self.bytes, self.waited) = (self.bytes + length as u64, self.waited + start.elapsed());
        if self.bytes >= self.pace.bytes {
            (self.bytes, self.waited) = (0, Duration::ZERO);
        }
        Ok(length)
    }
}
