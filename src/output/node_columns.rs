//! What a network's file says of each node: its measures, and the user's own attributes.

use foldhash::HashMap;
use serde_json::{Value, json};

use super::{Cell, Columns};

/// VOSviewer takes no higher number for a cluster.
const LAST_CLUSTER: i64 = 1000;

#[derive(Debug)]
pub(crate) struct NodeColumns {
    /// Its one key is the node's label.
    pub columns: Columns,
    /// How many of the other columns are measures. The user's own follow them.
    pub measures: usize,
    /// The cells of each node, without the key.
    pub cells: HashMap<String, Vec<Cell<'static>>>,
}

impl NodeColumns {
    /// The cells of a node that have a value, each with the index of its column.
    pub(super) fn of(&self, node: &str) -> impl Iterator<Item = (usize, &Cell<'static>)> {
        (1..).zip(self.cells.get(node).into_iter().flatten()).filter(|(_, cell)| !cell.to_string().is_empty())
    }

    /// Measures become weights, the user's numbers scores, and their texts the description, which is HTML.
    pub(super) fn add_to_vosviewer_item(&self, node: &str, item: &mut Value) {
        let mut description = Vec::new();
        for (column, cell) in self.of(node) {
            let (name, is_measure) = (self.columns.names[column], column <= self.measures);
            let field = if is_measure && name != "component" { "weights" } else { "scores" };
            match *cell {
                Cell::Whole(Some(cluster)) if is_measure && name == "cluster" => {
                    item["cluster"] = json!(cluster.min(LAST_CLUSTER))
                }
                Cell::Whole(number) => item[field][name] = json!(number),
                Cell::Decimal(number) | Cell::Real(number) => item[field][name] = json!(number),
                Cell::Text(ref text) => {
                    description.push(htmlize::escape_all_quotes(format!("{name}: {text}")))
                }
            }
        }
        if !description.is_empty() {
            item["description"] = json!(description.join("<br>"));
        }
    }
}
