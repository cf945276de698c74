//! GraphML, also with the labels that yEd keeps among a node's graphics.

use foldhash::HashMap;

use super::network::{Network, NetworkItem};
use super::text::DocumentText;
use super::xml::{self, Step};
use super::{Parsed, damage};

/// An element that can hold data. Nodes and edges may hold whole graphs.
enum GraphElement {
    /// With whether its edges are directed.
    Graph(bool),
    Node(String),
    Edge([String; 2], bool),
}

pub(super) fn read(text: &mut DocumentText, network: &mut Network<'_>) -> Parsed {
    let (mut names, mut edge_defaults) = (HashMap::<String, String>::default(), NetworkItem::default());
    // The name of the key or the data that is open, and whether that key is for edges.
    let (mut name, mut is_for_edges) = (String::new(), false);
    let mut open: Vec<(GraphElement, NetworkItem)> = Vec::new();
    xml::walk(text, |step, _, position| {
        match step {
            Step::Open(tag) => match tag.name() {
                "key" => {
                    let id = tag.require("id")?;
                    name = tag.get("attr.name")?.unwrap_or_else(|| id.clone());
                    is_for_edges = matches!(tag.get("for")?.as_deref(), None | Some("edge" | "all"));
                    names.insert(id, name.clone());
                }
                "data" => {
                    let key = tag.get("key")?.unwrap_or_default();
                    name = names.get(&key).cloned().unwrap_or(key);
                }
                "graph" => {
                    let is_directed = tag.get("edgedefault")?.as_deref() != Some("undirected");
                    open.push((GraphElement::Graph(is_directed), NetworkItem::default()));
                }
                "node" => open.push((GraphElement::Node(tag.require("id")?), NetworkItem::new(position))),
                "edge" => {
                    let by_default = !matches!(open.last(), Some((GraphElement::Graph(false), _)));
                    let is_directed = tag
                        .get("directed")?
                        .map_or(by_default, |flag| flag == "1" || flag.eq_ignore_ascii_case("true"));
                    let ends = [tag.require("source")?, tag.require("target")?];
                    open.push((GraphElement::Edge(ends, is_directed), NetworkItem::new(position)));
                }
                "hyperedge" => return damage("a hyperedge is no link between two nodes"),
                _ => {}
            },
            Step::Close("default", value) if is_for_edges => edge_defaults.set(&name, value),
            Step::Close(element @ ("data" | "NodeLabel" | "EdgeLabel"), value) => {
                if let Some((_, item)) = open.last_mut() {
                    item.set(if element == "data" { &name } else { "label" }, value);
                }
            }
            Step::Close("graph" | "node" | "edge", _) => match open.pop() {
                Some((GraphElement::Node(id), node)) => network.node(&id, node)?,
                Some((GraphElement::Edge([source, target], is_directed), mut edge)) => {
                    edge.fill_from(&edge_defaults);
                    network.edge([&source, &target], Some(is_directed), &edge)?;
                }
                _ => {}
            },
            Step::Close(..) => {}
        }
        Ok(())
    })
}
