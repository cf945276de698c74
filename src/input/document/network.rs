//! What the network formats share: which attribute of a node is its address, and how an edge becomes links.
//!
//! Nodes are held in memory. Edges wait in a temporary file, since their nodes may come after them.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};

use foldhash::HashMap;

use super::{DocumentFault, DocumentRows, Parsed};
use crate::common::{Counter, Error, Result, Workspace, shortened};
use crate::input::report::{FileReport, Position};
use crate::input::swelling::Allowance;
use crate::input::table::is_address;
use crate::input::{InputOptions, Undirected};

/// A node's address is the first of these that holds one.
const ADDRESS_NAMES: [&str; 9] =
    ["url", "uri", "homepage", "address", "website", "href", "label", "name", "id"];
const WEIGHT_NAMES: &[&str] = &["weight", "count", "value"];
const DATE_NAMES: &[&str] = &["date", "crawldate", "timestamp", "year", "start"];
/// A longer id or address is cut, since each edge repeats it. An address is then still tallied as too long.
const LONGEST_NAME: usize = (32 << 10) + 4;
/// Of the names of attributes, this many are remembered for messages.
const LISTED_NAMES: usize = 30;
/// The target of a source that has none.
const NO_LINKS: &str = "[]";
const MOST_ATTRIBUTES: usize = 1 << 10;

/// A node or an edge.
#[derive(Default)]
pub(super) struct NetworkItem {
    pub position: Position,
    attributes: Vec<(String, String)>,
}

impl NetworkItem {
    pub fn new(position: Position) -> NetworkItem {
        NetworkItem { position, attributes: Vec::new() }
    }

    pub fn set(&mut self, name: &str, value: &str) {
        if !value.trim().is_empty() && self.attributes.len() < MOST_ATTRIBUTES {
            self.attributes.push((plain(name), bounded(value.trim()).to_owned()));
        }
    }

    /// Gives it the values that it lacks.
    pub fn fill_from(&mut self, defaults: &NetworkItem) {
        for default in &defaults.attributes {
            if self.get(&default.0).is_none() {
                self.attributes.push(default.clone());
            }
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.attributes.iter().filter(move |(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    fn list_names(&self, names: &mut BTreeSet<String>) {
        for (name, _) in &self.attributes {
            if names.len() < LISTED_NAMES && !names.contains(name) {
                names.insert(name.clone());
            }
        }
    }
}

fn bounded(name: &str) -> &str {
    &name[..name.floor_char_boundary(LONGEST_NAME)]
}

/// A node's id, as an edge's row has it.
fn key_of(id: &str) -> Box<str> {
    bounded(id.trim()).replace(['\t', '\r', '\n'], "").into()
}

struct Node {
    address: Option<Box<str>>,
    has_edge: Cell<bool>,
}

fn plain(name: &str) -> String {
    name.chars().filter(|mark| mark.is_alphanumeric()).flat_map(char::to_lowercase).take(100).collect()
}

/// An attribute of edges that may become a column of the table.
struct Detail {
    column: &'static str,
    name: String,
    is_seen: bool,
}

pub(super) struct Network<'a> {
    name: &'a str,
    options: &'a InputOptions,
    workspace: &'a Workspace,
    address_names: Vec<String>,
    nodes: HashMap<Box<str>, Node>,
    /// The attributes that gave an address.
    used_names: BTreeSet<usize>,
    /// An attribute that gives some node quite another address than the one that is used.
    rival_name: Option<usize>,
    /// How many nodes have no address, and the label of the first.
    unaddressed: (usize, String),
    has_addresses: bool,
    node_names: BTreeSet<String>,
    edge_names: BTreeSet<String>,
    details: Vec<Detail>,
    edges: DocumentRows<'a>,
    /// For the edges that do not say.
    pub is_directed: bool,
}

impl<'a> Network<'a> {
    pub fn new(
        allowance: &'a Allowance,
        options: &'a InputOptions,
        workspace: &'a Workspace,
    ) -> Result<Network<'a>> {
        let name = &allowance.name;
        let flags = [
            ("--source-column", &options.source_column),
            ("--target-column", &options.target_column),
            ("--url-column", &options.url_column),
        ];
        if let Some((flag, _)) = flags.iter().find(|(_, column)| column.is_some()) {
            let problem = format!(
                "{flag} does not apply to a network; --node-attribute chooses the addresses of its nodes"
            );
            return Err(Error::content(name, problem));
        }
        let names = |chosen: &Option<String>, usual: &[&str]| match chosen {
            Some(chosen) => vec![plain(chosen)],
            None => usual.iter().map(|&name| name.to_owned()).collect(),
        };
        let columns = [
            ("weight", names(&options.weight_column, WEIGHT_NAMES)),
            ("date", names(&options.date_column, DATE_NAMES)),
            ("nofollow", vec!["nofollow".to_owned()]),
            ("rel", vec!["rel".to_owned()]),
        ];
        let details = columns.into_iter().flat_map(|(column, names)| {
            names.into_iter().map(move |name| Detail { column, name, is_seen: false })
        });
        Ok(Network {
            name,
            options,
            workspace,
            address_names: names(&options.node_attribute, &ADDRESS_NAMES),
            nodes: HashMap::default(),
            used_names: BTreeSet::new(),
            rival_name: None,
            unaddressed: Default::default(),
            has_addresses: false,
            node_names: BTreeSet::new(),
            edge_names: BTreeSet::new(),
            details: details.collect(),
            edges: DocumentRows::new(allowance, workspace)?,
            is_directed: true,
        })
    }

    pub fn node(&mut self, id: &str, mut node: NetworkItem) -> Parsed {
        node.set("id", id);
        node.list_names(&mut self.node_names);
        let names = self.address_names.iter().enumerate();
        let mut addresses =
            names.filter_map(|(at, name)| Some((at, node.all(name).find(|value| is_address(value))?)));
        let found = addresses.next();
        let address = found.map(|(_, address)| address);
        if let Some(used) = address.filter(|_| self.rival_name.is_none()).map(str::to_lowercase) {
            let differs = |other: String| !used.contains(&other) && !other.contains(&used);
            self.rival_name = addresses.find(|(_, other)| differs(other.to_lowercase())).map(|(at, _)| at);
        }
        match self.nodes.insert(key_of(id), Node { address: address.map(Box::from), has_edge: false.into() })
        {
            Some(earlier) if earlier.address.as_deref() != address => {
                return Err(DocumentFault::Refused(format!("two nodes have the id {:?}", shortened(id))));
            }
            None if address.is_none() => {
                if self.unaddressed.0 == 0 {
                    self.unaddressed.1 = shortened(node.get("label").or(node.get("name")).unwrap_or(id));
                }
                self.unaddressed.0 += 1;
            }
            _ => {}
        }
        self.used_names.extend(found.map(|(at, _)| at));
        self.has_addresses |= found.is_some();
        Ok(())
    }

    pub fn edge(&mut self, ends: [&str; 2], is_directed: Option<bool>, edge: &NetworkItem) -> Parsed {
        edge.list_names(&mut self.edge_names);
        self.has_addresses =
            self.has_addresses || (self.nodes.is_empty() && ends.into_iter().any(is_address));
        let Position { offset, line, .. } = edge.position;
        let (offset, line) = (offset.to_string(), line.unwrap_or_default().to_string());
        let direction = is_directed.map_or("", |is_directed| if is_directed { "1" } else { "0" });
        let values = self.details.iter_mut().map(|detail| {
            let value = edge.get(&detail.name);
            detail.is_seen |= value.is_some();
            // A value that changes over time is no one value, and the table reader tallies it as unreadable.
            let differs =
                |other: &str| Some(other) != value && value.map(whole_number) != Some(whole_number(other));
            let varies = edge.all(&detail.name).any(differs);
            if varies { "several" } else { value.unwrap_or_default() }
        });
        Ok(self.edges.push(
            [&*offset, &*line, direction, bounded(ends[0].trim()), bounded(ends[1].trim())]
                .into_iter()
                .chain(values),
        )?)
    }

    /// What to say if it has nodes or edges, and none has an address.
    pub fn lacks_addresses(&self) -> Option<String> {
        let (nodes, example) = &self.unaddressed;
        (!self.has_addresses && (*nodes > 0 || self.edges.made > 0)).then(|| match nodes {
            0 => "this network's nodes have only ids, and no web addresses".to_owned(),
            _ => format!(
                "no node of this network has a web address (the first is {example:?}). If another attribute holds \
                 them, choose it with --node-attribute. The attributes are {:?}",
                Vec::from_iter(&self.node_names)
            ),
        })
    }

    /// The table's columns after the two ends, each with its index among the details. There is always a weight.
    fn choose_details(&self, report: &mut FileReport) -> Result<Vec<(&'static str, usize)>> {
        let mut chosen = Vec::new();
        let columns = [
            ("weight", &self.options.weight_column),
            ("date", &self.options.date_column),
            ("nofollow", &None),
            ("rel", &None),
        ];
        for (column, flag) in columns {
            let details = self.details.iter().enumerate();
            let mut seen = details.filter(|(_, detail)| detail.column == column && detail.is_seen);
            match (seen.next(), flag) {
                (Some((at, Detail { name, .. })), _) => {
                    report.reading.push(format!("{column}: the edges' {name:?}"));
                    report.warnings.extend(seen.next().map(|(_, Detail { name: other, .. })| {
                        format!("the edges' {name:?} is taken for their {column}, not {other:?} (--{column}-column decides)")
                    }));
                    chosen.push((column, at));
                }
                (None, Some(flag)) => {
                    let names = Vec::from_iter(&self.edge_names);
                    let problem =
                        format!("--{column}-column {flag:?} names none of its edges' attributes, {names:?}");
                    return Err(Error::content(self.name, problem));
                }
                (None, None) => chosen.extend((column == "weight").then_some((column, 0))),
            }
        }
        Ok(chosen)
    }

    pub fn write(self, table: &mut DocumentRows<'_>, report: &mut FileReport) -> Result<()> {
        let used: Vec<&String> = self.used_names.iter().map(|&at| &self.address_names[at]).collect();
        report.reading.push(format!("addresses: the nodes' {used:?}"));
        report.warnings.extend(self.rival_name.map(|at| {
            let rival = &self.address_names[at];
            format!("the nodes' {used:?} are taken for their addresses, not their {rival:?} (--node-attribute decides)")
        }));
        let chosen = self.choose_details(report)?;
        table.push(["source", "target"].into_iter().chain(chosen.iter().map(|&(column, _)| column)))?;
        let mut has_undirected = false;
        for line in BufReader::new(self.edges.finish()?).lines() {
            self.workspace.progress.check()?;
            let line = line.map_err(|error| self.workspace.temporary_failure(error))?;
            let cells: Vec<&str> = line.split('\t').collect();
            let [offset, line, direction, from, to, ref details @ ..] = cells[..] else { continue };
            // Gephi and NetworkX make a node of an id that only an edge names.
            let find = |id| {
                let node = self.nodes.get(id).inspect(|node| node.has_edge.set(true));
                node.map(|node| node.address.as_deref()).or_else(|| is_address(id).then_some(Some(id)))
            };
            let (source, target) = match (find(from), find(to)) {
                (Some(Some(source)), Some(Some(target))) => (source, target),
                (Some(source), Some(target)) => {
                    // Its other end is a node all the same.
                    source.or(target).map_or(Ok(()), |address| table.push([address, NO_LINKS]))?;
                    report.tally.add(Counter::NoAddress, 1);
                    continue;
                }
                (source, _) => {
                    let id = shortened(if source.is_none() { from } else { to });
                    let position = Position {
                        offset: offset.parse().unwrap_or_default(),
                        inflated: 0,
                        line: line.parse().ok(),
                    };
                    report
                        .damaged(position, format!("this edge names the node {id:?}, which the file lacks"));
                    continue;
                }
            };
            let weight = whole_number(details[chosen[0].1]);
            let rest = || [weight.as_str()].into_iter().chain(chosen[1..].iter().map(|&(_, at)| details[at]));
            table.push([source, target].into_iter().chain(rest()))?;
            if direction == "0" || (direction.is_empty() && !self.is_directed) {
                has_undirected = true;
                if from != to && self.options.undirected != Some(Undirected::Forward) {
                    table.push([target, source].into_iter().chain(rest()))?;
                }
            }
        }
        let mut isolated = Vec::from_iter(
            self.nodes.values().filter(|node| !node.has_edge.get()).flat_map(|node| &node.address),
        );
        isolated.sort_unstable();
        isolated.into_iter().try_for_each(|address| table.push([address, NO_LINKS]))?;
        if has_undirected && self.options.undirected.is_none() {
            let rule = "each undirected edge counts as a link both ways (--undirected forward counts it once, as written)";
            report.warnings.push(rule.to_owned());
        }
        if let (nodes @ 1.., example) = &self.unaddressed {
            report.warnings.push(format!(
                "nodes without a web address are left out with their edges: {nodes}, such as {example:?} \
                 (--node-attribute chooses where addresses are)"
            ));
        }
        Ok(())
    }
}

/// In these formats a point is always a decimal point, so `3.000` is 3, though it is ambiguous in a table.
fn whole_number(weight: &str) -> String {
    match weight.parse::<f64>() {
        _ if weight.is_empty() => "1".to_owned(),
        Ok(number) if weight.parse::<u64>().is_err() => number.to_string(),
        _ => weight.to_owned(),
    }
}
