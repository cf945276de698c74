//! HAR, in which browsers save their requests. Each becomes a WARC record, so that its page is read as any other.

use data_encoding::BASE64;
use encoding_rs::UTF_8;
use serde_json::Value;

use super::json::{self, Member};
use super::text::DocumentText;
use super::{DocumentRows, Parsed};
use crate::capture::html;
use crate::common::Counter;
use crate::input::report::FileReport;

/// The browser has undone these, or they are HTTP/2's own.
const UNDONE: [&str; 4] = ["content-encoding", "transfer-encoding", "content-length", ":status"];

pub(super) fn read(
    text: &mut DocumentText,
    records: &mut DocumentRows<'_>,
    report: &mut FileReport,
) -> Parsed {
    let mut number = 0;
    json::walk(text, &mut |keys, member, position| {
        let (Member::Element(entry), true) = (member, keys == ["log", "entries"]) else { return Ok(()) };
        let (url, method) = (line(&entry["request"]["url"]), line(&entry["request"]["method"]));
        let record = |kind: &str, ties: String, block: &[u8]| {
            let (date, length) = (line(&entry["startedDateTime"]), block.len());
            let header = format!(
                "WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: {date}\r\n{ties}\r\nContent-Length: {length}\r\n\r\n"
            );
            [header.as_bytes(), block, b"\r\n\r\n"].concat()
        };
        number += 1;
        match response(&entry["response"], method == "GET") {
            _ if url.is_empty() => report.damaged(position, "this entry has no URL"),
            // A whole picture may be in such an address.
            _ if url.starts_with("data:") || url.starts_with("blob:") => {}
            Some(response) => {
                let request = format!("{method} / HTTP/1.1\r\n\r\n");
                records.push_bytes(&record(
                    "request",
                    format!("WARC-Concurrent-To: {number}"),
                    request.as_bytes(),
                ))?;
                records.push_bytes(&record("response", format!("WARC-Record-ID: {number}"), &response))?;
            }
            None => report.tally.add(Counter::Unsaved, 1),
        }
        Ok(())
    })
}

/// A text as the value of a header.
fn line(value: &Value) -> String {
    value.as_str().unwrap_or_default().replace(['\r', '\n'], " ")
}

/// `None` if no answer came, or if a page was saved without its content.
fn response(response: &Value, is_get: bool) -> Option<Vec<u8>> {
    let (content, status) =
        (&response["content"], response["status"].as_u64().filter(|&status| status >= 100)?);
    let headers = response["headers"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|header| (line(&header["name"]), line(&header["value"])));
    let mut headers = Vec::from_iter(headers.filter(|(name, _)| !UNDONE.contains(&&*name.to_lowercase())));
    for (name, value) in [("Content-Type", &content["mimeType"]), ("Location", &response["redirectURL"])] {
        if !headers.iter().any(|(known, _)| known.eq_ignore_ascii_case(name)) {
            headers.push((name.to_owned(), line(value)));
        }
    }
    let content_type = &headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"))?.1;
    let (text, is_html) =
        (content["text"].as_str().unwrap_or_default(), content_type.to_lowercase().contains("html"));
    let body = match html::charset_in_header(content_type.as_bytes()).unwrap_or(UTF_8).encode(text) {
        _ if content["encoding"] == "base64" => BASE64.decode(text.as_bytes()).ok()?,
        (bytes, charset, false) if charset != UTF_8 || !is_html => bytes.into_owned(),
        // The text is decoded already, and a byte-order mark overrules any charset that it declares.
        _ => ["\u{feff}", text].concat().into_bytes(),
    };
    if text.is_empty() && is_get && is_html && status / 100 == 2 && content["size"].as_i64() != Some(0) {
        return None;
    }
    // After a 304 the browser gives the page from its cache.
    let status = if status == 304 && !text.is_empty() { 200 } else { status };
    let head: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    Some([format!("HTTP/1.1 {status} -\r\n{head}\r\n").as_bytes(), &body].concat())
}
