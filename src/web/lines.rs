//! Charts with a line for each site: its rank under each counting, and its count over time.

use maud::{Markup, html};

use super::gather::Change;
use super::svg::{Scale, WIDE, at, colour, points, rule, shorten, svg, text, text_width};
use crate::common::grouped;
use crate::questions::{AuditedRow, COUNTINGS};

const RANKED_SITES: usize = 15;
const PITCH: f64 = 22.0;
const LEFT: f64 = 80.0;
const RIGHT: f64 = WIDE - 340.0;

struct Series {
    label: String,
    colour: &'static str,
    is_dashed: bool,
    points: Vec<([f64; 2], String)>,
}

/// Each is named at its right end. Names that would touch move down, with a thread to their line.
fn draw(series: &[Series], bottom: f64) -> Markup {
    let end = |one: &Series| one.points.last().map_or([RIGHT, 0.0], |(point, _)| *point);
    let mut order = Vec::from_iter(series);
    order.sort_by(|one, other| end(one)[1].total_cmp(&end(other)[1]));
    let mut last = f64::MIN;
    let places = order.iter().enumerate().map(|(index, one)| {
        last = end(one)[1].max(last + 16.0).min(bottom - (order.len() - 1 - index) as f64 * 16.0);
        last
    });
    html! {
        @for (one, y) in order.iter().zip(places) {
            g.series {
                polyline points=(points(one.points.iter().map(|(point, _)| *point))) fill="none" stroke=(one.colour)
                    stroke-width="2" stroke-dasharray=[one.is_dashed.then_some("6 3")] {}
                @for ([x, y], value) in &one.points {
                    circle cx=(at(*x)) cy=(at(*y)) r="3.5" fill=(one.colour) { title { (one.label) ": " (value) } }
                }
                (rule([[RIGHT + 6.0, end(one)[1]], [RIGHT + 28.0, y]], 0.3))
                circle cx=(RIGHT + 33.0) cy=(at(y)) r="3.5" fill=(one.colour) {}
                (text([RIGHT + 42.0, y], "start", &one.label))
            }
        }
    }
}

fn across(index: usize, steps: usize) -> f64 {
    LEFT + 20.0 + index as f64 * (RIGHT - LEFT - 20.0) / (steps.max(2) - 1) as f64
}

pub(super) fn ranks(rows: &[AuditedRow], title: &str) -> Markup {
    let rows = &rows[..rows.len().min(RANKED_SITES)];
    let countings =
        Vec::from_iter((0..COUNTINGS.len()).filter(|&at| rows.iter().any(|row| row.ranks[at].is_some())));
    let worst = rows
        .iter()
        .flat_map(|row| row.ranks)
        .flatten()
        .map(|[_, rank]| rank)
        .fold(rows.len() as u64, u64::max);
    let last = worst.min(RANKED_SITES as u64 + 6);
    let y = |rank: u64| 24.0 + rank.min(last) as f64 * PITCH;
    let series = rows.iter().map(|row| {
        let point = |(index, &counting): (usize, &usize)| {
            let [count, rank] = row.ranks[counting]?;
            Some(([across(index, countings.len()), y(rank)], format!("rank {rank}, with {}", grouped(count))))
        };
        let (name, is_warned) = (shorten(&row.keys[0], 28), !row.warning.is_empty());
        let label = if is_warned { format!("{name} ({})", row.warning) } else { name };
        Series {
            label,
            colour: colour(if is_warned { 5 } else { 0 }),
            is_dashed: is_warned,
            points: countings.iter().enumerate().filter_map(point).collect(),
        }
    });
    let chart = html! {
        g font-weight="bold" {
            (text([LEFT - 8.0, 16.0], "end", "rank"))
            @for (index, &counting) in countings.iter().enumerate() {
                (text([across(index, countings.len()), 16.0], "middle", COUNTINGS[counting].0))
            }
        }
        @for rank in 1..=last {
            (rule([[LEFT, y(rank)], [RIGHT, y(rank)]], 0.08))
            (text([LEFT - 8.0, y(rank)], "end", &format!("{rank}{}", if rank == last && worst > last { " or lower" } else { "" })))
        }
        (draw(&Vec::from_iter(series), y(last)))
    };
    svg([WIDE, y(last) + 14.0], title, "img", chart)
}

pub(super) fn change(Change { steps, sites }: &Change, title: &str) -> Markup {
    const BOTTOM: f64 = 300.0;
    let counts = sites.iter().flat_map(|(_, counts)| counts).map(|&count| count as f64);
    let scale = Scale::new(counts.chain([0.0]), 1.0, [BOTTOM, 12.0]);
    let series = sites.iter().enumerate().map(|(index, (site, counts))| {
        let point = |(at, &count): (usize, &u64)| {
            ([across(at, steps.len()), scale.place(count as f64)], grouped(count))
        };
        Series {
            label: shorten(site, 40),
            colour: colour(index),
            is_dashed: false,
            points: counts.iter().enumerate().map(point).collect(),
        }
    });
    let labels = Vec::from_iter(steps.iter().map(|step| shorten(step, 20)));
    let widest = labels.iter().map(|label| text_width(label)).fold(0.0, f64::max) + 12.0;
    let stride = (widest / (across(1, steps.len()) - across(0, steps.len()))).ceil() as usize;
    let chart = html! {
        (scale.vertical([LEFT, RIGHT], "inlinks"))
        @for (at, label) in labels.iter().enumerate().step_by(stride) {
            (text([across(at, steps.len()), BOTTOM + 18.0], "middle", label))
        }
        (draw(&Vec::from_iter(series), BOTTOM))
    };
    svg([WIDE, BOTTOM + 32.0], title, "img", chart)
}
