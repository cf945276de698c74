//! What a server's robots.txt allows, after RFC 9309.

use std::time::{Duration, Instant};

use texting_robots::Robot;
use url::Url;

use super::options::ROBOT;
use crate::segment::with_plain_escapes;

/// The standard asks for at least 500 KiB to be read, and for a new look each day.
pub(super) const LARGEST: u64 = 512 << 10;
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
/// `Crawl-delay` is no part of the standard, and is obeyed up to this.
const LONGEST_DELAY: f32 = 120.0;

pub(super) struct Robots {
    /// No rules allow everything. An error says why nothing may be fetched.
    rules: Result<Option<Robot>, String>,
    fetched: Instant,
}

impl Robots {
    pub fn new(status: u16, body: &[u8]) -> Robots {
        let rules = match status {
            200..300 => Robot::new(ROBOT, with_plain_escapes(&String::from_utf8_lossy(body)).as_bytes())
                .map(Some)
                .map_err(|_| "its robots.txt cannot be understood".to_owned()),
            400..500 if status != 429 => Ok(None),
            300..400 => Err("its robots.txt redirects out of scope, or too often".to_owned()),
            _ => Err(format!("its robots.txt answers {status}")),
        };
        Robots { rules, fetched: Instant::now() }
    }

    pub fn unreachable(problem: String) -> Robots {
        Robots { rules: Err(problem), fetched: Instant::now() }
    }

    pub fn is_fresh(&self) -> bool {
        self.fetched.elapsed() < LIFETIME
    }

    pub fn allows(&self, url: &Url) -> Result<bool, &str> {
        self.rules
            .as_ref()
            .map(|rules| rules.as_ref().is_none_or(|rules| rules.allowed(url.as_str())))
            .map_err(String::as_str)
    }

    pub fn delay(&self) -> Duration {
        let asked = self.rules.as_ref().ok().and_then(|rules| rules.as_ref()?.delay);
        asked
            .and_then(|seconds| Duration::try_from_secs_f32(seconds.min(LONGEST_DELAY)).ok())
            .unwrap_or_default()
    }
}
