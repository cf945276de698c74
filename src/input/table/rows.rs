//! Turns the rows of a list into captures.

use super::Layout;
use super::layout::is_comment;
use crate::Result;
use crate::capture::{Capture, Link, LinkKind, Role};
use crate::input::report::{FileKind, FileReport};
use crate::tally::Counter;
use crate::time::{self, Time};

struct Row<'a> {
    source: &'a str,
    link: Option<Link<'a>>,
    time: Option<Time>,
}

pub(crate) fn read_rows(
    text: &str,
    layout: &Layout,
    capture: &mut Capture,
    report: &mut FileReport,
    mut accept: impl FnMut(&Capture) -> Result<()>,
) -> Result<()> {
    let is_links = layout.columns.target.is_some();
    report.kind = if is_links { FileKind::LinkTable } else { FileKind::UrlList };
    let is_lossy = !text.is_ascii() && text.contains(char::REPLACEMENT_CHARACTER);
    let mut is_pending = false;
    layout.dialect.split(text, |cells| {
        if is_comment(cells) || cells == layout.header {
            report.tally.add(Counter::TitleLines, 1);
            return Ok(());
        }
        report.tally.add(Counter::Rows, 1);
        let row = match read_row(cells, layout, is_lossy) {
            Ok(row) => row,
            Err(counter) => {
                report.tally.add(counter, 1);
                return Ok(());
            }
        };
        if !(is_pending && is_links && capture.url == row.source && capture.time == row.time) {
            if std::mem::replace(&mut is_pending, true) {
                accept(capture)?;
            }
            capture.reset(row.source, if is_links { Role::LinkRows } else { Role::Listed });
            capture.time = row.time;
        }
        if let Some(link) = row.link {
            capture.push(link);
        }
        Ok(())
    })?;
    if is_pending { accept(capture) } else { Ok(()) }
}

fn read_row<'a>(cells: &[&'a str], layout: &Layout, is_lossy: bool) -> std::result::Result<Row<'a>, Counter> {
    let cell = |column: Option<usize>| cells.get(column?).copied().filter(|cell| !cell.is_empty());
    let address = |column: usize| match cell(Some(column)) {
        None => Err(Counter::EmptyCells),
        Some(cell) if is_lossy && cell.contains(char::REPLACEMENT_CHARACTER) => Err(Counter::NotUtf8),
        Some(cell) => Ok(cell),
    };
    let columns = &layout.columns;
    let weight = cell(columns.weight).map_or(Some(1), parse_weight).ok_or(Counter::BadWeight)?;
    let link = columns
        .target
        .map(address)
        .transpose()?
        .map(|href| Link { weight, ..Link::new(href, LinkKind::Anchor) });
    Ok(Row { source: address(columns.source)?, link, time: cell(columns.date).and_then(time::parse) })
}

/// Takes `3.0`, `1 200`, `1,200,000` and `1.2E+03`, but not `1,200` or `3.000`, which differ by country.
fn parse_weight(cell: &str) -> Option<u64> {
    if let Ok(weight) = cell.parse() {
        return Some(weight);
    }
    if let Some((whole, "0" | "00")) = cell.split_once(['.', ',']) {
        return whole.parse().ok();
    }
    if cell.contains(['e', 'E']) {
        let number: f64 = cell.replace(',', ".").parse().ok()?;
        return (number.fract() == 0.0 && (0.0..1e15).contains(&number)).then_some(number as u64);
    }
    let mark = cell.chars().find(|&mark| mark.is_whitespace() || ".,'’".contains(mark))?;
    let groups: Vec<&str> = cell.split(mark).collect();
    let is_clear = groups.len() > 2 || !".,".contains(mark);
    groups.concat().parse().ok().filter(|_| is_clear && groups[1..].iter().all(|group| group.len() == 3))
}
