//! A heat map of the links between the TLDs that have most.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::svg::{HALF, at, colour, shorten, svg, text};
use crate::common::grouped;
use crate::output::Row;

const MOST_TLDS: usize = 10;
const CORNER: [f64; 2] = [78.0, 44.0];
const CELL: [f64; 2] = [(HALF - CORNER[0]) / MOST_TLDS as f64, 30.0];

fn largest(rows: &[Row], end: usize) -> Vec<&str> {
    let mut sums: BTreeMap<&str, u64> = BTreeMap::new();
    rows.iter().for_each(|row| *sums.entry(&row.cells[end]).or_default() += row.count);
    let mut names = Vec::from_iter(sums.keys().copied());
    names.sort_by_key(|name| std::cmp::Reverse(sums[name]));
    names.truncate(MOST_TLDS);
    names
}

/// In at most five characters.
fn brief(count: u64) -> String {
    match count {
        ..10_000 => count.to_string(),
        10_000..10_000_000 => format!("{}k", (count + 500) / 1000),
        _ => format!("{}M", (count + 500_000) / 1_000_000),
    }
}

pub(super) fn heat(rows: &[Row], title: &str) -> Markup {
    let (sources, targets) = (largest(rows, 0), largest(rows, 1));
    let most = rows.first().map_or(1.0, |row| row.count as f64);
    let width = (CELL[0] * MOST_TLDS as f64 / targets.len().max(1) as f64).min(2.0 * CELL[0]);
    let centre = |column: usize, line: usize| {
        [CORNER[0] + (column as f64 + 0.5) * width, CORNER[1] + (line as f64 + 0.5) * CELL[1]]
    };
    let chart = html! {
        g font-weight="bold" {
            (text([CORNER[0] + targets.len() as f64 * width / 2.0, 9.0], "middle", "to"))
            (text([CORNER[0] - 8.0, CORNER[1] - 12.0], "end", "from"))
        }
        @for (column, target) in targets.iter().enumerate() {
            (text([centre(column, 0)[0], CORNER[1] - 12.0], "middle", &shorten(target, (width / 6.8) as usize)))
        }
        @for (line, source) in sources.iter().enumerate() {
            (text([CORNER[0] - 8.0, centre(0, line)[1]], "end", &shorten(source, 10)))
            @for (column, target) in targets.iter().enumerate() {
                @let count = rows.iter().find(|row| row.cells[..2] == [*source, *target]).map_or(0, |row| row.count);
                @let ([x, y], depth) = (centre(column, line), 0.05 + 0.95 * (count as f64).ln_1p() / most.ln_1p());
                g fill=[(depth > 0.75).then_some("#fff")] {
                    title { (source) " to " (target) ": " (grouped(count)) }
                    rect x=(at(x - width / 2.0)) y=(at(y - CELL[1] / 2.0)) width=(at(width - 2.0)) height=(CELL[1] - 2.0)
                        rx="2" fill=(colour(0)) fill-opacity=(format!("{depth:.2}")) {}
                    @if count > 0 { (text([x - 1.0, y - 1.0], "middle", &brief(count))) }
                }
            }
        }
    };
    svg([HALF, CORNER[1] + sources.len() as f64 * CELL[1]], title, "img", chart)
}
