//! Streams an object, backs off from a busy server, and goes on from where a connection broke.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};

use reqwest::StatusCode;
use reqwest::blocking::Response;
use reqwest::header::{CONTENT_RANGE, ETAG, HeaderName, LAST_MODIFIED, RANGE, RETRY_AFTER};
use xxhash_rust::xxh3::Xxh3;

use super::{Object, Place, Version, cause};
use crate::Progress;

/// Failures in a row, with no new byte between them. The pauses add up to about five minutes.
const MOST_FAILURES: u32 = 14;
/// The same for a server that has never answered, whose address is more likely wrong.
const MOST_FAILURES_UNHEARD: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub(crate) struct Download {
    object: Arc<Object>,
    progress: Progress,
    response: Option<Response>,
    /// How many bytes have been given, and their hash.
    given: (u64, Xxh3),
    failures: u32,
    was_heard: bool,
}

enum Fault {
    /// Worth another try, after at least this pause.
    Passing(String, Duration),
    Final(String),
}

fn broken(error: impl std::error::Error) -> Fault {
    Fault::Passing(cause(&error), Duration::ZERO)
}

fn changed() -> Fault {
    Fault::Final("it changed while it was being read".to_owned())
}

impl Download {
    pub fn new(object: &Arc<Object>, progress: &Progress) -> Download {
        let (object, progress) = (Arc::clone(object), progress.clone());
        Download { object, progress, response: None, given: (0, Xxh3::new()), failures: 0, was_heard: false }
    }

    pub(super) fn start(&mut self) -> io::Result<Version> {
        self.persist(|download| download.request().map(|(_, version)| version))
    }

    fn persist<T>(&mut self, mut attempt: impl FnMut(&mut Download) -> Result<T, Fault>) -> io::Result<T> {
        loop {
            let (problem, asked) = match attempt(self) {
                Ok(done) => return Ok(done),
                Err(Fault::Final(problem)) => return Err(io::Error::other(problem)),
                Err(Fault::Passing(problem, asked)) => (problem, asked),
            };
            self.failures += 1;
            if self.failures >= if self.was_heard { MOST_FAILURES } else { MOST_FAILURES_UNHEARD } {
                return Err(io::Error::other(format!("{problem} (tried {} times)", self.failures)));
            }
            // The spread keeps the processes of a cluster from all returning at once.
            let own = (FIRST_PAUSE * (1 << (self.failures - 1)))
                .min(LONGEST_PAUSE)
                .mul_f64(1.0 + fastrand::f64() / 2.0);
            let end = Instant::now() + own.max(asked.min(10 * LONGEST_PAUSE));
            while Instant::now() < end {
                self.progress.check().map_err(io::Error::other)?;
                std::thread::sleep(FIRST_PAUSE / 4);
            }
        }
    }

    /// A response whose next byte is the first that has not been given.
    fn request(&mut self) -> Result<(Response, Version), Fault> {
        let address = match &self.object.place {
            Place::Web(address) => address.clone(),
            Place::S3(bucket, path) => bucket.address(path).map_err(Fault::Final)?,
        };
        let (mut request, offset) = (self.object.client.get(address), self.given.0);
        let is_known = |version: &Version| version.tag.is_some() || version.modified.is_some();
        if offset > 0 && self.object.version.get().is_some_and(is_known) {
            request = request.header(RANGE, format!("bytes={offset}-"));
        }
        let mut response = request.send().map_err(|error| broken(error.without_url()))?;
        self.was_heard = true;
        check_status(&response)?;
        let (start, version) =
            describe(&response).ok_or(Fault::Final("the server sent a faulty range".to_owned()))?;
        let first = self.object.version.get_or_init(|| version.clone());
        let is_resized = first.size.zip(version.size).is_some_and(|(first, now)| first != now);
        // Mirrors of one file can differ in its time, which matters only where there is no tag.
        if is_resized
            || first.tag != version.tag
            || (first.tag.is_none() && first.modified != version.modified)
        {
            return Err(changed());
        }
        if start != offset {
            // With no ranges, or nothing to tell versions by, what has been given must come again.
            let mut again = Xxh3::new();
            io::copy(&mut response.by_ref().take(offset), &mut again).map_err(broken)?;
            if start != 0 || again.digest128() != self.given.1.digest128() {
                return Err(changed());
            }
        }
        Ok((response, version))
    }
}

impl Read for Download {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let size = self.object.version.get().and_then(|version| version.size);
        if out.is_empty() || size.is_some_and(|size| size > 0 && size == self.given.0) {
            self.response.take_if(|_| !out.is_empty());
            return Ok(0);
        }
        let length = self.persist(|download| {
            let mut response = download.response.take().map_or_else(|| Ok(download.request()?.0), Ok)?;
            let length = response.read(out).map_err(broken)?;
            if length == 0 && size.is_some_and(|size| download.given.0 < size) {
                return Err(broken(io::Error::from(io::ErrorKind::UnexpectedEof)));
            }
            download.response = Some(response);
            Ok(length)
        })?;
        self.given.0 += length as u64;
        self.given.1.update(&out[..length]);
        self.failures = 0;
        Ok(length)
    }
}

fn header(response: &Response, name: HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

fn check_status(response: &Response) -> Result<(), Fault> {
    let problem = format!("the server answers {}", response.status());
    match response.status().as_u16() {
        200 | 206 => Ok(()),
        408 | 429 | 500..600 => {
            let asked = header(response, RETRY_AFTER).and_then(|seconds| seconds.parse().ok());
            Err(Fault::Passing(problem, Duration::from_secs(asked.unwrap_or(0))))
        }
        416 => Err(changed()),
        _ => Err(Fault::Final(match header(response, HeaderName::from_static("x-amz-bucket-region")) {
            Some(region) => format!("{problem}; its AWS_REGION is {region}"),
            None => problem,
        })),
    }
}

/// Where its body starts in the object, and which version of the object that is.
fn describe(response: &Response) -> Option<(u64, Version)> {
    let (start, size) = if response.status() == StatusCode::PARTIAL_CONTENT {
        let (range, size) = header(response, CONTENT_RANGE)?.strip_prefix("bytes ")?.split_once('/')?;
        (range.split_once('-')?.0.parse().ok()?, size.parse().ok())
    } else {
        (0, response.content_length())
    };
    let date = |text| jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok();
    let modified =
        header(response, LAST_MODIFIED).and_then(date).and_then(|time| time.as_second().try_into().ok());
    // A weak tag does not promise the same bytes.
    let tag = header(response, ETAG).filter(|tag| !tag.starts_with("W/")).map(str::to_owned);
    Some((start, Version { size, modified, tag }))
}
