//! Fetches one address, within the limits.

use std::io::Read;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use reqwest::blocking::Client;
use reqwest::header::{CONTENT_LENGTH, LOCATION, TRANSFER_ENCODING};
use url::{Position, Url};

use super::exchange::Exchange;
use super::guard::REFUSAL;
use super::hosts::Task;
use super::options::MOST_REDIRECTS;
use super::options::{Settings, fetchable};
use super::robots::{self, Robots};
use crate::common::{Error, Result};
use crate::input::remote::{self, cause, retry_after};

/// A busy server is left alone for this long, unless it says otherwise.
const BACK_OFF: u32 = 10;
const LONGEST_BACK_OFF: Duration = Duration::from_secs(600);

pub(super) enum Fetched {
    Robots(Robots),
    Page { exchange: Box<Exchange>, back_off: Duration },
    Failed(String),
}

pub(super) struct Fetcher {
    client: Client,
    settings: Arc<Settings>,
}

impl Fetcher {
    pub fn new(settings: Arc<Settings>) -> Result<Fetcher> {
        // A proxy would resolve names itself, past the guard.
        let client = remote::client()
            .no_proxy()
            .http1_only()
            .redirect(reqwest::redirect::Policy::none())
            .dns_resolver(Arc::new(settings.guard.clone()));
        let client = client.build().map_err(|error| Error::content("the HTTP client", cause(&error)))?;
        Ok(Fetcher { client, settings })
    }

    pub fn run(&self, task: &Task) -> Fetched {
        if task.is_for_robots {
            return Fetched::Robots(self.robots(&task.url).unwrap_or_else(Robots::unreachable));
        }
        match self.get(&task.url, "gzip", self.settings.max_bytes) {
            Ok(exchange) => {
                let back_off = retry_after(&exchange.headers)
                    .map_or(BACK_OFF * self.settings.delay, |asked| asked.min(LONGEST_BACK_OFF));
                Fetched::Page {
                    back_off: if matches!(exchange.status, 429 | 503) { back_off } else { Duration::ZERO },
                    exchange: Box::new(exchange),
                }
            }
            Err(problem) => Fetched::Failed(problem),
        }
    }

    /// The standard has redirects followed to any host, so the scope does not bind them. The guard does.
    fn robots(&self, page: &Url) -> std::result::Result<Robots, String> {
        let (mut url, mut hops) = (page.join("/robots.txt").map_err(|error| error.to_string())?, 0);
        loop {
            let exchange = self.get(&url, "identity", robots::LARGEST)?;
            let next = exchange.headers.get(LOCATION);
            let next = next.and_then(|next| fetchable(url.join(str::from_utf8(next.as_bytes()).ok()?).ok()?));
            match next.filter(|_| (300..400).contains(&exchange.status) && hops < MOST_REDIRECTS) {
                Some(next) => (url, hops) = (next, hops + 1),
                None => return Ok(Robots::new(&exchange)),
            }
            std::thread::sleep(self.settings.delay);
        }
    }

    fn get(&self, url: &Url, coding: &str, most_bytes: u64) -> std::result::Result<Exchange, String> {
        if !self.settings.guard.permits_literal(url) {
            return Err(REFUSAL.to_owned());
        }
        let fields = [
            ("host", &url[Position::BeforeHost..Position::AfterPort]),
            ("user-agent", &self.settings.user_agent),
            ("accept", "text/html,application/xhtml+xml,*/*;q=0.5"),
            ("accept-encoding", coding),
        ];
        let request = fields
            .iter()
            .fold(self.client.get(url.clone()), |request, &(name, value)| request.header(name, value));
        let (time, start) = (SystemTime::now(), Instant::now());
        let mut response =
            request.timeout(self.settings.timeout).send().map_err(|error| cause(&error.without_url()))?;
        let mut body = Vec::new();
        let truncated = match response.by_ref().take(most_bytes + 1).read_to_end(&mut body) {
            Ok(length) => (length as u64 > most_bytes).then_some("length"),
            Err(_) => Some(if start.elapsed() >= self.settings.timeout { "time" } else { "disconnect" }),
        };
        body.truncate(most_bytes as usize);

        let (status, headers) = (response.status(), response.headers().clone());
        let mut head = format!(
            "{:?} {} {}\r\n",
            response.version(),
            status.as_str(),
            status.canonical_reason().unwrap_or_default()
        )
        .into_bytes();
        for (name, value) in &headers {
            // The client has undone the chunks, so these would no longer describe the body that is kept.
            let is_outdated = name == TRANSFER_ENCODING || (name == CONTENT_LENGTH && truncated.is_some());
            head.extend(
                [
                    if is_outdated { &b"x-crawler-"[..] } else { b"" },
                    name.as_ref(),
                    b": ",
                    value.as_bytes(),
                    b"\r\n",
                ]
                .concat(),
            );
        }
        head.extend(b"\r\n");
        let fields: String = fields.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let request = format!("GET {} HTTP/1.1\r\n{fields}\r\n", &url[Position::BeforePath..]);
        let address = response.remote_addr().map(|address| address.ip());
        Ok(Exchange {
            url: url.clone(),
            time,
            address,
            request,
            head,
            body,
            truncated,
            status: status.as_u16(),
            headers,
        })
    }
}
