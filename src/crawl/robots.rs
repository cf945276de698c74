//! What a server's answer to a request for robots.txt allows, after RFC 9309.

use std::time::{Duration, Instant};

use url::{Position, Url};

use super::exchange::Exchange;
use super::options::ROBOT;
use super::rules::RobotsRules;
use crate::input::archive::decode_body;

/// The standard asks for at least 500 KiB to be read, and for a new look each day.
pub(super) const LARGEST: u64 = 512 << 10;
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
/// `Crawl-delay` is no part of the standard, and is obeyed up to this.
const LONGEST_DELAY: f32 = 120.0;

pub(super) struct Robots {
    /// An error says why nothing may be fetched.
    rules: Result<RobotsRules, String>,
    fetched: Instant,
}

impl Robots {
    pub fn new(exchange: &Exchange) -> Robots {
        let rules = match exchange.status {
            200..300 => text(exchange).map(|text| RobotsRules::parse(&text, ROBOT)).map_err(str::to_owned),
            status @ 400..500 if status != 429 => Ok(RobotsRules::default()),
            300..400 => Err("its robots.txt redirects to nowhere, or too often".to_owned()),
            status => Err(format!("its robots.txt answers {status}")),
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
        self.rules.as_ref().map(|rules| rules.allow(&url[Position::BeforePath..])).map_err(String::as_str)
    }

    pub fn delay(&self) -> Duration {
        Duration::from_secs_f32(self.rules.as_ref().map_or(0.0, |rules| rules.delay.min(LONGEST_DELAY)))
    }
}

/// The whole lines within the size limit. Servers compress the file even when they are asked not to.
fn text(exchange: &Exchange) -> Result<Vec<u8>, &'static str> {
    let (is_long, mut breaks_off) = (exchange.truncated == Some("length"), false);
    let plain = decode_body(&exchange.head, &exchange.body, &mut breaks_off);
    let plain =
        plain.filter(|plain| !plain.starts_with(b"\x1f\x8b")).ok_or("its robots.txt cannot be decoded")?;
    if !is_long && (breaks_off || exchange.truncated.is_some()) {
        return Err("its robots.txt breaks off");
    }
    let mut text = match encoding_rs::Encoding::for_bom(&plain) {
        Some((encoding, _)) => encoding.decode(&plain).0.into_owned().into_bytes(),
        None => plain.into_owned(),
    };
    if is_long || text.len() > LARGEST as usize {
        // Half of an `Allow` line would allow more than the whole.
        text.truncate(LARGEST as usize);
        text.truncate(memchr::memrchr2(b'\n', b'\r', &text).unwrap_or(0));
    }
    Ok(text)
}
