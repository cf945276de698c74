//! Pajek's network and project files: sections that each start with a star.

use super::network::{Network, NetworkItem};
use super::text::DocumentText;
use super::{DocumentFault, Parsed, damage};
use crate::input::report::Position;

/// No vertex or edge has more.
const MOST_WORDS: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum PajekSection {
    Start,
    Vertices,
    /// With whether they are directed.
    Pairs(bool),
    Lists(bool),
    /// With the number of cells that have been read.
    Matrix(u64),
    /// A project's partitions and vectors, which have a `*Vertices` line of their own.
    Other,
}

pub(super) fn suits(sample: &str) -> bool {
    let first =
        sample.split(['\n', '\r']).map(str::trim).find(|line| !line.is_empty() && !line.starts_with('%'));
    let word = first.and_then(|line| line.split_whitespace().next()).unwrap_or_default();
    word.eq_ignore_ascii_case("*vertices") || word.eq_ignore_ascii_case("*network")
}

/// Words between spaces, or between quotes.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let parts = line.split('"').zip([false, true].into_iter().cycle());
    parts.flat_map(|(part, is_quoted)| {
        part.split(move |mark: char| !is_quoted && mark.is_whitespace())
            .filter(move |word| is_quoted || !word.is_empty())
    })
}

pub(super) fn read(text: &mut DocumentText, network: &mut Network<'_>) -> Parsed {
    // In a two-mode network the first `rows` vertices are a matrix's rows, and the others its columns.
    let (mut section, mut rows, mut columns, mut first_column) = (PajekSection::Start, 0, 0, 1);
    loop {
        let is_end = text.peek_solid()?.is_none();
        let (position, line) = (text.position(), text.rest_of_line()?);
        if matches!(section, PajekSection::Matrix(cells) if cells < u64::saturating_mul(rows, columns))
            && (is_end || line.starts_with('*'))
        {
            return damage("the matrix lacks cells");
        }
        if is_end {
            return if section == PajekSection::Vertices {
                damage("the file ends before its arcs or edges")
            } else {
                Ok(())
            };
        }
        // A list or a matrix may have millions of words on a line, which are not held.
        let (all_words, words) = (words(&line), Vec::from_iter(words(&line).take(MOST_WORDS)));
        let Some(first) = words.first().filter(|_| !line.starts_with('%')) else { continue };
        if line.starts_with('*') {
            section = match (first.to_lowercase().as_str(), section) {
                ("*network", PajekSection::Start) => PajekSection::Start,
                ("*vertices", PajekSection::Start) => {
                    let number = |at: usize| words.get(at).and_then(|word| word.parse::<u64>().ok());
                    let Some(all) = number(1) else { return damage("*Vertices has no number") };
                    (rows, columns, first_column) = match number(2).filter(|&rows| rows < all) {
                        Some(rows) => (rows, all - rows, rows + 1),
                        None => (all, all, 1),
                    };
                    PajekSection::Vertices
                }
                ("*partition" | "*vector" | "*permutation" | "*cluster" | "*hierarchy", _)
                | ("*vertices", PajekSection::Other) => PajekSection::Other,
                ("*network" | "*vertices", _) => {
                    return Err(DocumentFault::Refused(
                        "a second network starts here: give each its own file".into(),
                    ));
                }
                ("*arcs", _) => PajekSection::Pairs(true),
                ("*edges", _) => PajekSection::Pairs(false),
                ("*arcslist", _) => PajekSection::Lists(true),
                ("*edgeslist", _) => PajekSection::Lists(false),
                ("*matrix", _) => PajekSection::Matrix(0),
                _ => return damage("this kind of section is unknown"),
            };
            continue;
        }
        match &mut section {
            PajekSection::Start | PajekSection::Other => {}
            PajekSection::Vertices => {
                let mut node = parameters(position, words.get(2..).unwrap_or_default());
                node.set("label", words.get(1).unwrap_or(&""));
                network.node(first, node)?;
            }
            // The number of a relation may come first, as in `2: 1 3`.
            PajekSection::Pairs(is_directed) => match words[usize::from(first.ends_with(':'))..] {
                [source, target, ref rest @ ..] => {
                    let weight = rest.first().filter(|word| !word.starts_with(char::is_alphabetic));
                    let mut edge = parameters(position, rest);
                    edge.set("weight", weight.unwrap_or(&""));
                    network.edge([source, target], Some(*is_directed), &edge)?;
                }
                _ => return damage("this edge has only one end"),
            },
            PajekSection::Lists(is_directed) => {
                for target in all_words.skip(1) {
                    network.edge([first, target], Some(*is_directed), &NetworkItem::new(position))?;
                }
            }
            PajekSection::Matrix(cells) => {
                for weight in all_words {
                    if *cells >= rows.saturating_mul(columns) {
                        return damage("the matrix has too many cells");
                    }
                    if weight.parse() != Ok(0.0) {
                        let ends =
                            [1 + *cells / columns, first_column + *cells % columns].map(|id| id.to_string());
                        let mut edge = NetworkItem::new(position);
                        edge.set("weight", weight);
                        network.edge([&ends[0], &ends[1]], Some(true), &edge)?;
                    }
                    *cells += 1;
                }
            }
        }
    }
}

/// Names with values follow coordinates and a shape, any of which may be missing, so every word may be a name.
fn parameters(position: Position, words: &[&str]) -> NetworkItem {
    let mut item = NetworkItem::new(position);
    for pair in words.windows(2).filter(|pair| pair[0].starts_with(char::is_alphabetic)) {
        item.set(pair[0], pair[1]);
    }
    item
}
