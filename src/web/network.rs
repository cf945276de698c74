//! The link network and the colink map.

use std::collections::BTreeMap;

use maud::{Markup, html};
use serde_json::json;

use super::labels::{self, Label, LabelledNode, ZOOMS};
use super::layout::{self, Tie};
use super::svg::{WIDE, at, colour, points, shorten, svg, text_width};
use crate::common::grouped;
use crate::output::Row;

/// Each node keeps this many of its strongest ties, for the layout and the clusters, and fewer are drawn.
const KEPT_TIES: usize = 8;
const DRAWN_TIES: usize = 3;
const NEIGHBOURS: usize = 10;
/// Where an arrow sits on its line. The page's script has the same figure.
const ARROW_PLACE: f64 = 0.62;

pub(super) struct NetworkFigure<'a> {
    is_directed: bool,
    /// Each name with the sum of its counts, largest first.
    nodes: Vec<(&'a str, u64)>,
    /// Strongest first, each with its count.
    ties: Vec<(Tie, u64)>,
}

impl<'a> NetworkFigure<'a> {
    /// From the rows of links, or of colinks whose last cell is their cosine.
    pub fn new(rows: &'a [Row], is_directed: bool) -> NetworkFigure<'a> {
        let rows = Vec::from_iter(rows.iter().filter(|row| row.cells[0] != row.cells[1]));
        let mut sums: BTreeMap<&str, u64> = BTreeMap::new();
        rows.iter()
            .for_each(|row| row.cells[..2].iter().for_each(|end| *sums.entry(end).or_default() += row.count));
        let mut nodes = Vec::from_iter(sums);
        nodes.sort_by_key(|&(_, sum)| std::cmp::Reverse(sum));
        let ids: BTreeMap<&str, usize> = nodes.iter().map(|&(name, _)| name).zip(0..).collect();
        let likeness = |row: &Row| match is_directed {
            true => (row.count as f64).ln_1p() / (rows[0].count as f64).ln_1p(),
            false => row.cells[row.cells.len() - 1].parse().unwrap_or(0.0),
        };
        let mut ties = Vec::from_iter(
            rows.iter().map(|row| ((ids[&*row.cells[0]], ids[&*row.cells[1]], likeness(row)), row.count)),
        );
        ties.sort_by(|one, other| other.0.2.total_cmp(&one.0.2));
        NetworkFigure { is_directed, nodes, ties }
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// The ties that are among the first few of either end.
    fn strongest(&self, few: usize) -> Vec<Tie> {
        let mut seen = vec![0; self.nodes.len()];
        let is_early = |&(a, b, _): &Tie| {
            (seen[a], seen[b]) = (seen[a] + 1, seen[b] + 1);
            seen[a].min(seen[b]) <= few
        };
        self.ties.iter().map(|&(tie, _)| tie).filter(is_early).collect()
    }

    /// Each as its node and a remark, in JSON.
    fn neighbours(&self, node: usize) -> String {
        let own = self.ties.iter().filter(|((a, b, _), _)| *a == node || *b == node).take(NEIGHBOURS);
        let remark = |&((a, b, likeness), count): &(Tie, u64)| match (self.is_directed, a == node) {
            (false, _) => json!([a + b - node, format!("cosine {likeness:.2}, count {}", grouped(count))]),
            (true, is_out) => json!([
                a + b - node,
                format!("{} {}", grouped(count), if is_out { "links to it" } else { "links from it" })
            ]),
        };
        json!(Vec::from_iter(own.map(remark))).to_string()
    }

    pub fn draw(&self, title: &str) -> Markup {
        let size = [WIDE, (260.0 + 9.0 * self.nodes.len() as f64).min(700.0)];
        let (ties, largest) =
            (self.strongest(KEPT_TIES), self.nodes.first().map_or(1, |&(_, sum)| sum.max(1)));
        let radii = Vec::from_iter(
            self.nodes.iter().map(|&(_, sum)| 3.5 + 10.0 * (sum as f64 / largest as f64).sqrt()),
        );
        let clusters = layout::clusters(radii.len(), &ties);
        let centres = layout::positions(&radii, &clusters, &ties, size);
        let names = Vec::from_iter(self.nodes.iter().map(|(name, _)| shorten(name, 30)));
        let node = |at: usize| LabelledNode {
            centre: centres[at],
            radius: radii[at],
            label_width: text_width(&names[at]),
        };
        let labels = labels::place(&Vec::from_iter((0..radii.len()).map(node)), size);
        let line = |a: usize, b: usize| {
            let arrow =
                [0, 1].map(|axis| centres[a][axis] + (centres[b][axis] - centres[a][axis]) * ARROW_PLACE);
            points([centres[a], arrow, centres[b]])
        };
        let picture = html! {
            @if self.is_directed {
                marker #arrow viewBox="0 0 10 10" refX="5" refY="5" markerWidth="9" markerHeight="9"
                    markerUnits="userSpaceOnUse" orient="auto" { path d="M0 1L10 5L0 9z" fill="#888" {} }
            }
            g fill="none" stroke="#888" stroke-opacity="0.4" marker-mid=[self.is_directed.then_some("url(#arrow)")] {
                @for (a, b, likeness) in self.strongest(DRAWN_TIES) {
                    polyline.tie data-ends={ (a) " " (b) } points=(line(a, b)) stroke-width=(at(0.5 + 1.8 * likeness * likeness)) {}
                }
            }
            @for (node, &(name, _)) in self.nodes.iter().enumerate() {
                @let [x, y] = centres[node].map(at);
                @let Label { offset, zoom } = labels[node].unwrap_or(Label { offset: [0.0, -radii[node] - 9.0], zoom: ZOOMS.len() });
                g.node transform={ "translate(" (x) " " (y) ")" } role="button" aria-label=(shorten(name, 300))
                    data-place={ (x) " " (y) } data-zoom=(zoom) data-cluster=(clusters[node] + 1) data-near=(self.neighbours(node)) {
                    title { (shorten(name, 300)) }
                    circle r=(at(radii[node])) fill=(colour(clusters[node])) stroke="currentColor" stroke-opacity="0.5" {}
                    text x=(at(offset[0])) y=(at(offset[1] + 4.0)) text-anchor="middle" visibility=[(zoom > 0).then_some("hidden")] {
                        (names[node])
                    }
                }
            }
        };
        html! {
            .network data-zooms=(json!(ZOOMS).to_string()) {
                .tools {
                    input type="search" placeholder="Find a site" aria-label={ "Find a site in: " (title) };
                    button.zoom-in aria-label="Zoom in" { "+" }
                    button.zoom-out aria-label="Zoom out" { "−" }
                    button.reset { "Reset" }
                    span.hint { "Click a site for its neighbours. Keys: arrows step through sites, Enter picks, + and − zoom." }
                }
                .canvas { (svg(size, title, "group", picture)) }
                .near aria-live="polite" {}
            }
        }
    }
}
