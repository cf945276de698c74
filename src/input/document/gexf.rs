//! GEXF 1.1 to 1.3, the format of Gephi and Hyphe.

use foldhash::HashMap;

use super::Parsed;
use super::network::{Network, NetworkItem};
use super::text::DocumentText;
use super::xml::{self, Step, XmlTag};

/// The attributes that are declared for nodes, or for edges.
#[derive(Default)]
struct Class {
    titles: HashMap<String, String>,
    defaults: NetworkItem,
}

pub(super) fn read(text: &mut DocumentText, network: &mut Network<'_>) -> Parsed {
    let mut classes: [Class; 2] = Default::default();
    let (mut declares_edges, mut title) = (false, String::new());
    // Nodes may hold nodes.
    let mut nodes: Vec<(String, NetworkItem)> = Vec::new();
    let mut edge: Option<([String; 2], bool, NetworkItem)> = None;
    let mut is_directed = false;
    xml::walk(text, |step, _, position| {
        match step {
            Step::Open(tag) => match tag.name() {
                "graph" => is_directed = tag.get("defaultedgetype")?.is_some_and(|kind| has_direction(&kind)),
                "attributes" => declares_edges = tag.get("class")?.as_deref() == Some("edge"),
                "attribute" => {
                    let id = tag.require("id")?;
                    title = tag.get("title")?.unwrap_or_else(|| id.clone());
                    classes[usize::from(declares_edges)].titles.insert(id, title.clone());
                }
                "node" => {
                    let mut node = NetworkItem::new(position);
                    node.set("label", &tag.get("label")?.unwrap_or_default());
                    nodes.push((tag.require("id")?, node));
                }
                "edge" => {
                    let mut item = NetworkItem::new(position);
                    for name in ["weight", "label"] {
                        item.set(name, &tag.get(name)?.unwrap_or_default());
                    }
                    set_start(&tag, &mut item)?;
                    let is_directed = tag.get("type")?.map_or(is_directed, |kind| has_direction(&kind));
                    edge = Some(([tag.require("source")?, tag.require("target")?], is_directed, item));
                }
                "spell" | "slice" => edge.as_mut().map_or(Ok(()), |(.., item)| set_start(&tag, item))?,
                "attvalue" => {
                    let id = tag.get("for")?.map_or_else(|| tag.require("id"), Ok)?;
                    let title = classes[usize::from(edge.is_some())].titles.get(&id).unwrap_or(&id);
                    let item =
                        edge.as_mut().map(|edge| &mut edge.2).or(nodes.last_mut().map(|node| &mut node.1));
                    if let Some((item, value)) = item.zip(tag.get("value")?) {
                        item.set(title, &value);
                    }
                }
                _ => {}
            },
            Step::Close("default", value) => classes[usize::from(declares_edges)].defaults.set(&title, value),
            Step::Close("node", _) => nodes.pop().map_or(Ok(()), |(id, node)| network.node(&id, node))?,
            Step::Close("edge", _) => {
                if let Some(([source, target], is_directed, mut item)) = edge.take() {
                    item.fill_from(&classes[1].defaults);
                    network.edge([&source, &target], Some(is_directed), &item)?;
                }
            }
            Step::Close(..) => {}
        }
        Ok(())
    })
}

/// Dates an edge by when it first exists, in any of GEXF's ways to say that.
fn set_start(tag: &XmlTag<'_>, edge: &mut NetworkItem) -> Parsed {
    for name in ["start", "startopen", "timestamp", "timestamps", "intervals"] {
        let Some(times) = tag.get(name)?.filter(|_| edge.get("start").is_none()) else { continue };
        edge.set(
            "start",
            times.trim_start_matches(['<', '[', '(']).split([',', ']', ')']).next().unwrap_or_default(),
        );
    }
    Ok(())
}

/// The other types are `undirected`, which is the default, and `mutual`.
fn has_direction(kind: &str) -> bool {
    kind.eq_ignore_ascii_case("directed")
}
