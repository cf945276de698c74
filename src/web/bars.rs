//! A bar chart of the first rows of a count.

use maud::{Markup, html};

use super::svg::{HALF, at, colour, shorten, svg, text, text_width};
use crate::common::grouped;
use crate::output::Row;

const BARS: usize = 15;
const PITCH: f64 = 23.0;

pub(super) fn bars(rows: &[Row], title: &str) -> Markup {
    let rows = Vec::from_iter(rows.iter().take(BARS).map(|row| (shorten(&row.cells[0], 32), row.count)));
    let most = rows.first().map_or(1, |&(_, count)| count.max(1));
    let left = rows.iter().map(|(name, _)| text_width(name)).fold(0.0, f64::max).min(HALF / 2.0) + 10.0;
    let length = |count: u64| count as f64 / most as f64 * (HALF - left - text_width(&grouped(most)) - 8.0);
    let chart = html! {
        @for (index, (name, count)) in rows.iter().enumerate() {
            @let y = (index as f64 + 0.5) * PITCH;
            (text([left - 8.0, y], "end", name))
            rect x=(at(left)) y=(at(y - 8.0)) width=(at(length(*count).max(1.0))) height="16" rx="2" fill=(colour(0)) {}
            (text([left + length(*count) + 6.0, y], "start", &grouped(*count)))
        }
    };
    svg([HALF, rows.len() as f64 * PITCH], title, "img", chart)
}
