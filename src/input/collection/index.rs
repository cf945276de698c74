//! What a crawler's index, list of pages or log says about the archives that it describes.

use std::hash::{Hash, Hasher};

use foldhash::HashSet;
use serde_json::Value;

use super::{Open, hasher, split, window};
use crate::capture::Capture;
use crate::common::{CHUNK_SIZE, Progress, Result, Time, time};
use crate::input::window::Stop;

const DAY: Time = 86_400_000_000;
const LONGEST_LINE: usize = 16 << 20;
/// The fields of a CDX index without a header, in its two usual lengths.
const USUAL_LEGENDS: [&str; 2] = ["NbamskrMSVg", "NbamskrVg"];

pub(super) struct Index {
    /// The names of the archives, if every line gives one.
    pub files: Option<HashSet<String>>,
    /// A key for each page or, if it lists none, for each other capture.
    pub pages: Vec<u64>,
}

/// What a line lacks is empty.
#[derive(Default)]
struct Line {
    url: String,
    date: String,
    media_type: String,
    status: String,
    file: String,
}

/// Any JSON Lines may have a `url`, so a list of pages is known by its first line or its place.
pub(super) fn suits(sample: &[u8], path: &str) -> bool {
    let text = String::from_utf8_lossy(sample);
    let first =
        text.lines().find(|line| !line.trim().is_empty() && !line.starts_with('!')).unwrap_or_default();
    match first.starts_with('{') {
        true => first.contains("\"json-pages-") || super::parent(split(path).0).1 == "pages",
        false => legend(first).is_some() || parse(first, None).is_some(),
    }
}

fn legend(line: &str) -> Option<String> {
    Some(line.trim_start().strip_prefix("CDX ")?.split_whitespace().collect())
}

fn parse(line: &str, legend: Option<&str>) -> Option<Line> {
    let is_timestamp = |word: &str| word.len() >= 12 && word.bytes().all(|byte| byte.is_ascii_digit());
    let words: Vec<&str> = line.split_ascii_whitespace().collect();
    let [url, date, media_type, status, file] = match words[..] {
        [first, ..] if first.starts_with('{') => return parse_json(line, None),
        [_, date, json, ..] if json.starts_with('{') && is_timestamp(date) => {
            return parse_json(line.splitn(3, ' ').nth(2)?, Some(date));
        }
        // Heritrix's crawl.log.
        [date, status, _, url, _, _, media_type, ..]
            if date.contains('T') && status.parse::<i32>().is_ok() && url.contains(':') =>
        {
            [url, date, media_type, status, ""]
        }
        _ => {
            let usual = || USUAL_LEGENDS.into_iter().find(|legend| legend.len() == words.len());
            let legend = legend.or_else(usual).unwrap_or("Nbams");
            let field =
                |letter| legend.find(letter).and_then(|at| words.get(at).copied()).unwrap_or_default();
            if !field('a').contains(':') || (legend.contains('b') && !is_timestamp(field('b'))) {
                return None;
            }
            ['a', 'b', 'm', 's', 'g'].map(field)
        }
    }
    .map(|field| if field == "-" { String::new() } else { field.to_owned() });
    Some(Line { url, date, media_type, status, file })
}

fn parse_json(json: &str, date: Option<&str>) -> Option<Line> {
    let object: Value = serde_json::from_str(json).ok()?;
    let [url, ts, media_type, status, file] =
        ["url", "ts", "mime", "status", "filename"].map(|name| match &object[name] {
            Value::String(text) => text.clone(),
            Value::Number(number) => number.to_string(),
            _ => String::new(),
        });
    Some(Line { url, date: date.map_or(ts, str::to_owned), media_type, status, file })
}

fn key(url: &str, day: Option<Time>) -> u64 {
    let mut hasher = hasher();
    let url = url.trim_matches(['<', '>']).split('#').next().unwrap_or_default();
    (url.replace(' ', "%20").trim_end_matches('/'), day).hash(&mut hasher);
    hasher.finish()
}

/// The keys under which an index may list a capture. A log's time is a little later, perhaps on the next day.
pub(super) fn keys(capture: &Capture) -> impl Iterator<Item = u64> {
    let days = capture.time.into_iter().flat_map(|time| [time - DAY / 24, time + DAY / 24]);
    days.map(|time| Some(time / DAY)).chain([None]).map(|day| key(&capture.url, day))
}

impl Index {
    /// `None` if not all of it can be read.
    pub fn read(open: &Open<'_>, progress: &Progress) -> Result<Option<Index>> {
        let Ok(mut window) = window(open, CHUNK_SIZE) else { return Ok(None) };
        let (mut files, mut pages, mut others, mut fields) =
            (Some(HashSet::default()), Vec::new(), Vec::new(), None);
        loop {
            progress.check()?;
            let length = match (memchr::memchr(b'\n', window.bytes()), window.stop) {
                (Some(end), _) => end + 1,
                (None, Some(Stop::End)) if window.bytes().is_empty() => break,
                (None, Some(Stop::End)) => window.bytes().len(),
                (None, None) if window.bytes().len() < LONGEST_LINE => {
                    match window.ensure(window.bytes().len() + 1) {
                        Ok(_) => continue,
                        Err(_) => return Ok(None),
                    }
                }
                (None, _) => return Ok(None),
            };
            let text = String::from_utf8_lossy(&window.bytes()[..length]);
            if let Some(legend) = legend(&text) {
                fields = Some(legend);
            } else if let Some(line) =
                parse(text.trim(), fields.as_deref()).filter(|line| !line.url.is_empty())
            {
                match (&mut files, split(&line.file).1) {
                    (Some(names), name) if !name.is_empty() => _ = names.insert(name.to_owned()),
                    _ => files = None,
                }
                let is_fetched =
                    line.url.contains("://") && (line.status.is_empty() || line.status.starts_with('2'));
                let key = key(&line.url, time::parse(&line.date).map(|time| time / DAY));
                if is_fetched && (line.media_type.is_empty() || line.media_type.contains("html")) {
                    pages.push(key);
                } else if is_fetched && pages.is_empty() {
                    others.push(key);
                }
            }
            window.consume(length);
        }
        let files = files.filter(|names| !names.is_empty());
        Ok(Some(Index { files, pages: if pages.is_empty() { others } else { pages } }))
    }
}
