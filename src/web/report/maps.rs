//! A map of the report, with the lists that choosing a node shows.

use foldhash::HashMap;

use crate::common::{Result, Workspace, grouped};
use crate::output::{Cell, NetworkKind, RowView, Table};
use crate::web::map::Map;

const LISTED: usize = 10;

#[derive(serde::Serialize)]
pub(super) struct ListedMap {
    pub map: Map,
    /// For each node.
    lists: Vec<Vec<List>>,
}

/// The first of a node's neighbours in one direction.
#[derive(serde::Serialize)]
struct List {
    title: &'static str,
    /// Each name, with what is said of it.
    rows: Vec<(String, String)>,
    more: u64,
    /// It lists them all.
    command: String,
    /// What the rows are ordered by, falling.
    #[serde(skip)]
    ranks: Vec<f64>,
}

impl List {
    fn offer(&mut self, rank: f64, row: impl FnOnce() -> (String, String)) {
        let place = self.ranks.partition_point(|&earlier| earlier >= rank);
        self.more += u64::from(self.rows.len() == LISTED);
        if place < LISTED {
            self.ranks.insert(place, rank);
            self.rows.insert(place, row());
            self.ranks.truncate(LISTED);
            self.rows.truncate(LISTED);
        }
    }
}

impl ListedMap {
    /// The map has the rows that are wanted, and the lists are of all rows.
    pub fn new(
        table: &Table,
        is_wanted: impl Fn(RowView<'_>) -> bool,
        counting: &str,
        workspace: &Workspace,
    ) -> Result<ListedMap> {
        let (map, is_directed) =
            (Map::new(table, is_wanted, workspace)?, table.columns.network == Some(NetworkKind::Directed));
        let lists_of = |name: &str| {
            let list = |title, command: &str, flags: &str| {
                let command =
                    format!("linkfold {command} INPUT --of {}{flags}", crate::common::shell_word(name));
                List { title, rows: Vec::new(), more: 0, command, ranks: Vec::new() }
            };
            let count = format!(" --count {counting}");
            match is_directed {
                true => vec![list("Linked from", "backlinks", &count), list("Links to", "outlinks", &count)],
                false => vec![list("Most alike on this map", "similar", "")],
            }
        };
        let mut lists = Vec::from_iter(map.nodes.iter().map(|node| lists_of(&node.name)));
        let nodes =
            HashMap::from_iter(map.nodes.iter().enumerate().map(|(at, node)| (node.name.as_str(), at)));
        table.for_each(|row| {
            let mut keys = row.keys();
            let [source, target] = [(); 2].map(|()| keys.next().unwrap_or_default());
            for (own, other, list) in [(target, source, 0), (source, target, usize::from(is_directed))] {
                let Some(&node) =
                    nodes.get(own).filter(|_| own != other && (is_directed || nodes.contains_key(other)))
                else {
                    continue;
                };
                let count = || grouped(row.count);
                match row.cells().last() {
                    Some(Cell::Decimal(Some(cosine))) => lists[node][list].offer(cosine, || {
                        (other.to_owned(), format!("cosine {cosine:.2}, count {}", count()))
                    }),
                    _ => lists[node][list].offer(row.count as f64, || (other.to_owned(), count())),
                }
            }
            Ok(())
        })?;
        Ok(ListedMap { map, lists })
    }
}
