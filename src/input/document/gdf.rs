//! GDF, the format of GUESS, which Gephi and several crawlers write: a table of nodes, and then one of edges.

use super::matrix::quoted_cells;
use super::network::{Network, NetworkItem};
use super::text::DocumentText;
use super::{Parsed, damage};

fn after<'a>(line: &'a str, mark: &str) -> Option<&'a str> {
    line.split_at_checked(mark.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(mark))
        .map(|(_, rest)| rest)
}

pub(super) fn suits(sample: &str) -> bool {
    after(sample, "nodedef>").is_some()
}

pub(super) fn read(text: &mut DocumentText, network: &mut Network<'_>) -> Parsed {
    network.is_directed = false;
    let (mut names, mut defaults, mut has_edges) = (Vec::new(), NetworkItem::default(), false);
    while text.peek_solid()?.is_some() {
        let (position, line) = (text.position(), text.rest_of_line()?);
        let quote =
            if line.starts_with('\'') || line.contains(",'") || line.contains(", '") { b'\'' } else { b'"' };
        if let Some(columns) = after(&line, "nodedef>").or(after(&line, "edgedef>")) {
            // Each column has a name, a type and perhaps a default.
            (names, defaults, has_edges) =
                (Vec::new(), NetworkItem::default(), after(&line, "edgedef>").is_some());
            for words in columns.split(',').map(|column| Vec::from_iter(column.split_whitespace())) {
                let name = names.push_mut(words.first().copied().unwrap_or_default().to_owned());
                if let [.., word, value] = words[..]
                    && word.eq_ignore_ascii_case("default")
                {
                    defaults.set(name, value.trim_matches(['\'', '"']));
                }
            }
            continue;
        }
        let (cells, mut item) = (quoted_cells(&line, b',', quote), NetworkItem::new(position));
        names.iter().zip(&cells).for_each(|(name, value)| item.set(name, value));
        item.fill_from(&defaults);
        match (cells.get(0), cells.get(1)) {
            (Some(id), _) if !has_edges => network.node(id, item)?,
            (Some(source), Some(target)) => {
                let is_directed =
                    item.get("directed").map(|flag| flag == "1" || flag.eq_ignore_ascii_case("true"));
                network.edge([source, target], is_directed, &item)?
            }
            _ => return damage("this edge has only one end"),
        }
    }
    if has_edges { Ok(()) } else { damage("the file ends before its edges") }
}
