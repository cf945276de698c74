//! The Scala tuples that Archives Unleashed wrote before it had CSV, such as `((20090101,a.org,b.org),7)`.

use super::values::is_digits;

/// The source, target, count and date. The last two may be absent, and an anchor's text may follow the target.
pub(super) fn parse(line: &str) -> Option<[&str; 4]> {
    let inner = line.trim().strip_prefix('(')?.strip_suffix(')')?;
    let (link, count) =
        inner.strip_prefix('(').map_or(Some((inner, "")), |counted| counted.rsplit_once("),"))?;
    let (date, ends) = link.split_once(',').filter(|(date, _)| is_digits(date.trim())).unwrap_or(("", link));
    // Nothing is quoted, so only its scheme shows where a second URL starts.
    let is_url =
        |text: &str| text.split('/').next().is_some_and(|start| start.ends_with(':') && !start.contains(','));
    let second_url = ends.match_indices(',').map(|(at, _)| at).find(|&at| {
        ["http://", "https://"].iter().any(|scheme| ends[at + 1..].trim_start().starts_with(scheme))
    });
    let comma = second_url.filter(|_| is_url(ends)).or_else(|| ends.find(','))?;
    let (source, rest) = (&ends[..comma], &ends[comma + 1..]);
    // The tuples of a page's text start with its host and then its URL.
    if !source.is_empty() && !is_url(source) && is_url(rest) {
        return None;
    }
    Some(match rest.split_once(',').filter(|_| count.is_empty()) {
        Some((target, count)) if !is_url(target) && is_digits(count.trim()) => [source, target, count, date],
        Some((target, _)) => [source, target, "", date],
        None => [source, rest, count, date],
    })
}
