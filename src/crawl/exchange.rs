//! A request and its response.

use std::net::IpAddr;
use std::time::SystemTime;

use reqwest::header::HeaderMap;
use url::Url;

pub(super) struct Exchange {
    pub url: Url,
    pub time: SystemTime,
    pub address: Option<IpAddr>,
    pub request: String,
    pub head: Vec<u8>,
    pub body: Vec<u8>,
    /// Why the body is not whole, in the words of `WARC-Truncated`.
    pub truncated: Option<&'static str>,
    pub status: u16,
    pub headers: HeaderMap,
}
