//! When a request that failed is tried again, for how long, and what the user is told meanwhile.

use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use reqwest::header::{DATE, HeaderMap, RETRY_AFTER};

use crate::common::{Progress, lock};

const DEFAULT_TIME: Duration = Duration::from_secs(3600);
/// The default for a server that has never answered, whose address is more likely wrong.
const UNHEARD_TIME: Duration = Duration::from_secs(3);
/// The default for a 403 from a server that has given nothing yet, which is more likely meant.
const REFUSED_TIME: Duration = Duration::from_secs(15);
/// Common Crawl asks for at most one retry a second.
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const BETWEEN_NOTICES: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(25);

/// Why a request failed.
pub(super) enum RequestFault {
    /// The connection failed or broke.
    Broken(String),
    /// The server cannot answer now, and may have asked for a pause.
    Busy(String, Option<Duration>),
    /// A 403, which some servers also give to a client that is too fast.
    Refused(String),
    Final(String),
}

/// What the requests to one server share.
#[derive(Debug)]
pub(super) struct Server {
    /// For how long failures are borne, if the user has said.
    retry_time: Option<Duration>,
    progress: Progress,
    /// Whether the server is known to serve this client, so that a failure is likely to pass.
    is_proven: AtomicBool,
    last_retry: Mutex<Option<Instant>>,
    last_notice: Mutex<Option<Instant>>,
}

/// Failures in a row, with no headway between them.
#[derive(Default)]
pub(super) struct Failures {
    count: u32,
    since: Option<Instant>,
}

impl Server {
    pub fn new(retry_time: Option<Duration>, progress: Progress) -> Server {
        let (is_proven, last_retry, last_notice) = Default::default();
        Server { retry_time, progress, is_proven, last_retry, last_notice }
    }

    pub fn prove(&self) {
        self.is_proven.store(true, Relaxed);
    }

    pub fn is_proven(&self) -> bool {
        self.is_proven.load(Relaxed)
    }

    pub fn retry_time(&self) -> Duration {
        self.retry_time.unwrap_or(DEFAULT_TIME)
    }

    /// Waits until the request for `name` may be made again, or gives the error that ends it.
    pub fn back_off(&self, name: &str, fault: RequestFault, failures: &mut Failures) -> io::Result<()> {
        let (problem, asked, unproven_time) = match fault {
            RequestFault::Broken(problem) => (problem, None, UNHEARD_TIME),
            RequestFault::Busy(problem, asked) => (problem, asked, DEFAULT_TIME),
            RequestFault::Refused(problem) => (problem, None, REFUSED_TIME),
            RequestFault::Final(problem) => return Err(io::Error::other(problem)),
        };
        let limit = self.retry_time.unwrap_or(if self.is_proven() { DEFAULT_TIME } else { unproven_time });
        let spent = failures.since.get_or_insert_with(Instant::now).elapsed();
        let (left, asked) = (limit.saturating_sub(spent), asked.unwrap_or_default());
        if left.is_zero() || asked > left {
            let ending = match asked > left {
                true => format!("it asks for a pause of {} s", asked.as_secs()),
                false => format!("gave up after {} s", spent.as_secs()),
            };
            return Err(io::Error::other(format!(
                "{problem} ({ending}; a longer --retry-time waits longer)"
            )));
        }
        // The spread keeps the processes of a cluster from all returning at once.
        let own = (SHORTEST_PAUSE * (1 << failures.count.min(6))).mul_f64(1.0 + fastrand::f64() / 4.0);
        let pause = own.min(LONGEST_PAUSE).min(left).max(asked).max(SHORTEST_PAUSE);
        failures.count += 1;
        if take_turn(&self.last_notice, BETWEEN_NOTICES) {
            self.progress.notify(format!(
                "{name}: {problem}. Trying again in {} s, and for up to {:.0} s (--retry-time)",
                pause.as_secs(),
                left.as_secs_f64()
            ));
        }
        let start = Instant::now();
        while start.elapsed() < pause || !take_turn(&self.last_retry, SHORTEST_PAUSE) {
            self.progress.check().map_err(io::Error::other)?;
            std::thread::sleep(POLL);
        }
        Ok(())
    }
}

/// Whether `gap` has passed since the last turn of any thread. If so, this is the new last turn.
fn take_turn(last: &Mutex<Option<Instant>>, gap: Duration) -> bool {
    let mut last = lock(last);
    let is_due = last.is_none_or(|last| last.elapsed() >= gap);
    if is_due {
        *last = Some(Instant::now());
    }
    is_due
}

/// The pause that a response asks for, in seconds or as a date.
pub(crate) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let date = |name| httpdate::parse_http_date(text(name)?).ok();
    text(RETRY_AFTER)?.parse().ok().map(Duration::from_secs).or_else(|| {
        // The server's clock may differ from this machine's.
        date(RETRY_AFTER)?.duration_since(date(DATE).unwrap_or_else(SystemTime::now)).ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_seconds_or_a_date_in_any_of_the_three_forms() {
        let seconds = |asked: &str| {
            let fields = [(DATE, "Fri, 01 Mar 2024 12:00:00 GMT"), (RETRY_AFTER, asked)];
            let headers = HeaderMap::from_iter(fields.map(|(name, value)| (name, value.parse().unwrap())));
            retry_after(&headers).map(|pause| pause.as_secs())
        };
        for asked in [
            "90",
            "Fri, 01 Mar 2024 12:01:30 GMT",
            "Friday, 01-Mar-24 12:01:30 GMT",
            "Fri Mar  1 12:01:30 2024",
        ] {
            assert_eq!(seconds(asked), Some(90), "{asked}");
        }
        assert_eq!(["Fri, 01 Mar 2024 11:00:00 GMT", "-1", "soon"].map(seconds), [None; 3]);
    }
}
