//! The key under which a revisit looks for its original: its payload's digest or, without one, its address.

use data_encoding::{BASE32_NOPAD, HEXUPPER};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::capture::Capture;
use crate::segment::{Level, Segmenter};

/// The SHA-1 of no bytes, which Heritrix gives a 304 response.
const EMPTY: &[u8] = b"\xda\x39\xa3\xee\x5e\x6b\x4b\x0d\x32\x55\xbf\xef\x95\x60\x18\x90\xaf\xd8\x07\x09";

/// The value of a digest such as `sha1:DSKL...`, in base 32 or hexadecimal and in any letter case.
fn value(digest: &str) -> Option<Vec<u8>> {
    let written = digest.rsplit(':').next()?.trim().trim_end_matches('=').to_ascii_uppercase().into_bytes();
    let value = HEXUPPER.decode(&written).or_else(|_| BASE32_NOPAD.decode(&written)).unwrap_or(written);
    Some(value).filter(|value| !value.is_empty())
}

pub(super) fn of_digest(digest: &str) -> Option<u128> {
    value(digest).map(|value| xxh3_128_with_seed(&value, 0))
}

pub(super) fn of_url(url: &str) -> u128 {
    thread_local!(static PLAIN: Segmenter = Segmenter::default());
    let segments = PLAIN.with(|plain| plain.cut(url));
    xxh3_128_with_seed(segments.as_ref().map_or(url, |segments| segments.get(Level::Page)).as_bytes(), 1)
}

pub(super) fn sought_by(revisit: &Capture) -> u128 {
    let is_of_no_payload =
        revisit.status == Some(304) && value(&revisit.digest).is_some_and(|value| value == EMPTY);
    let by_digest = of_digest(&revisit.digest).filter(|_| !is_of_no_payload);
    by_digest.unwrap_or_else(|| {
        of_url(if revisit.refers_to.is_empty() { &revisit.url } else { &revisit.refers_to })
    })
}
