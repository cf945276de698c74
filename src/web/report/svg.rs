//! What the figures share that are drawn here, and not by a script.
//! Each carries its own styles as attributes, so that it stands alone as a file.

use maud::{Markup, html};

/// Okabe and Ito's colours, which people with any common colour blindness tell apart, and a grey for the rest.
const COLOURS: [&str; 8] =
    ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#999999"];
pub(super) const FONT_SIZE: f64 = 12.0;

pub(super) const HALF: f64 = 490.0;

pub(super) fn colour(index: usize) -> &'static str {
    COLOURS[index.min(COLOURS.len() - 1)]
}

/// A coordinate, no finer than can be seen.
pub(super) fn at(number: f64) -> f64 {
    (number * 10.0).round() / 10.0
}

pub(super) fn points(points: impl IntoIterator<Item = [f64; 2]>) -> String {
    Vec::from_iter(points.into_iter().map(|[x, y]| format!("{x:.1},{y:.1}"))).join(" ")
}

pub(super) fn shorten(text: &str, most: usize) -> String {
    match text.chars().count() > most {
        true => text.chars().take(most - 1).chain(['…']).collect(),
        false => text.to_owned(),
    }
}

pub(super) fn svg([width, height]: [f64; 2], title: &str, role: &str, content: Markup) -> Markup {
    html! {
        svg viewBox={ "0 0 " (width) " " (at(height)) } role=(role) aria-label=(title)
            font-family="Helvetica, Arial, sans-serif" font-size=(FONT_SIZE) fill="currentColor" { (content) }
    }
}

/// Text that is centred on `y`.
pub(super) fn text([x, y]: [f64; 2], anchor: &str, text: &str) -> Markup {
    html! { text x=(at(x)) y=(at(y + FONT_SIZE / 3.0)) text-anchor=(anchor) { (text) } }
}

pub(super) fn rule(ends: [[f64; 2]; 2], opacity: f64) -> Markup {
    html! { polyline points=(points(ends)) stroke="currentColor" stroke-opacity=(opacity) {} }
}

/// Maps a round range that holds some values onto a length.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    range: [f64; 2],
    step: f64,
    ends: [f64; 2],
}

impl Scale {
    pub fn new(values: impl IntoIterator<Item = f64>, least_step: f64, ends: [f64; 2]) -> Scale {
        let [low, high] = values
            .into_iter()
            .fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)]);
        let [low, high] = if low > high { [0.0, 1.0] } else { [low, high] };
        let rough = ((high - low) / 6.0).max(least_step);
        let steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * 10f64.powf(rough.log10().floor()));
        let step = steps.into_iter().find(|&step| step >= rough).unwrap_or(rough);
        let first = (low / step).floor() * step;
        Scale { range: [first, ((high / step).ceil() * step).max(first + step)], step, ends }
    }

    pub fn range(&self) -> [f64; 2] {
        self.range
    }

    pub fn place(&self, value: f64) -> f64 {
        self.ends[0]
            + (value - self.range[0]) / (self.range[1] - self.range[0]) * (self.ends[1] - self.ends[0])
    }

    /// The place and the label of each tick.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10().floor()).max(0.0) as usize;
        (0..=((self.range[1] - self.range[0]) / self.step).round() as u32).map(move |tick| {
            let value = self.range[0] + f64::from(tick) * self.step;
            (
                self.place(value),
                if value >= 1000.0 {
                    crate::common::grouped(value as u64)
                } else {
                    format!("{value:.decimals$}")
                },
            )
        })
    }

    /// As the y axis, with its grid.
    pub fn vertical(&self, [left, right]: [f64; 2], title: &str) -> Markup {
        html! {
            @for (y, label) in self.ticks() { (rule([[left, y], [right, y]], 0.12)) (text([left - 8.0, y], "end", &label)) }
            g transform="rotate(-90)" { (text([-(self.ends[0] + self.ends[1]) / 2.0, 10.0], "middle", title)) }
        }
    }

    /// As the x axis.
    pub fn horizontal(&self, y: f64, title: &str) -> Markup {
        html! {
            (rule(self.ends.map(|x| [x, y]), 0.5))
            @for (x, label) in self.ticks() { (rule([[x, y], [x, y + 4.0]], 0.5)) (text([x, y + 15.0], "middle", &label)) }
            (text([(self.ends[0] + self.ends[1]) / 2.0, y + 35.0], "middle", title))
        }
    }
}
