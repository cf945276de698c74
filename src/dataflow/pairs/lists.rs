//! For each connector whose pairs can change, the list of its nodes that `--max-degree`, `--nodes`, `--among` and `--with` keep.

use xxhash_rust::xxh3::xxh3_64;

use super::OwnEdges;
use super::connectors::{self, ConnectorEdges};
use super::top_nodes::TopNodes;
use crate::common::Result;
use crate::dataflow::relations::{EdgeLinks, Node};
use crate::dataflow::runtime::Worker;
use crate::dataflow::sides::BeforeAndAfter;
use crate::method::Colinks;
use crate::relation::{Encode, Relation, Schema, Writer};

/// Under `--with`, every pair holds one node, so a connector is split into lists of this many that each have it.
const LONGEST_LIST_WITH: usize = if cfg!(test) { 2 } else { 1 << 12 };

/// Numbered lists of nodes with their links. A list starts with an entry for no node, whose `after` is d(c).
pub(super) enum Lists {}

#[derive(Clone, Copy)]
pub(super) struct ListEntry<'a> {
    pub list: u64,
    /// The node's name, in two pieces that are read back as one.
    pub name: [&'a [u8]; 2],
}

impl ListEntry<'_> {
    pub fn start_of(list: u64) -> ListEntry<'static> {
        ListEntry { list, name: [&[], &[]] }
    }
}

impl Encode for ListEntry<'_> {
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.list.to_be_bytes());
        self.name.iter().for_each(|piece| out.extend_from_slice(piece));
    }
}

impl Schema for Lists {
    type Key<'a> = ListEntry<'a>;
    type Value = EdgeLinks;

    #[inline]
    fn decode(key: &[u8]) -> ListEntry<'_> {
        let (list, name) = key.split_first_chunk().unwrap_or((&[0; 8], &[]));
        ListEntry { list: u64::from_be_bytes(*list), name: [name, &[]] }
    }
}

/// The process that makes the pairs which start with a node.
pub(super) fn process_of(node: &[u8], processes: usize) -> usize {
    xxh3_64(node) as u32 as usize % processes
}

/// What each process needs of the lists of this worker's connectors. Also returns the change in the number of pairs
/// that they make, unless under `--with`.
pub(super) fn write(
    worker: &Worker,
    edges: &OwnEdges,
    options: &Colinks,
    top: &TopNodes,
) -> Result<(Vec<Relation<Lists>>, i128)> {
    let mut lists = ListWriter::new(worker);
    let (mut pairs, mut buffer) = (0, Vec::new());
    connectors::for_each(worker, edges, options, |connector| {
        let (mut degree, mut has_changed, mut with) = (BeforeAndAfter::<i128>::default(), false, None);
        for_each_kept(connector, top, &mut buffer, |node, links| {
            degree.before += i128::from(links.before > 0);
            degree.after += i128::from(links.after > 0);
            has_changed |= links.before != links.after;
            if options.with.as_ref().is_some_and(|with| with.as_bytes() == node.segment) {
                with = Some((node.name(), links));
            }
            Ok(())
        })?;
        if degree.before.max(degree.after) < 2 || !has_changed || with.is_some() != options.with.is_some() {
            return Ok(());
        }
        let only_first = with.as_ref().map(|(name, _)| name.as_slice());
        lists.start(connector, only_first)?;
        let Some((name, links_with)) = &with else {
            pairs += degree.map(|nodes| nodes * (nodes - 1) / 2).change();
            return for_each_kept(connector, top, &mut buffer, |node, links| lists.push(node, links));
        };
        let (with, mut length, mut has_with) = (Node::decode(name), 0, false);
        for_each_kept(connector, top, &mut buffer, |node, links| {
            if length == LONGEST_LIST_WITH {
                if !has_with {
                    lists.push(with, *links_with)?;
                }
                lists.start(connector, only_first)?;
                (length, has_with) = (0, false);
            }
            // A list is in order of name.
            if node.segment >= with.segment && !std::mem::replace(&mut has_with, true) {
                lists.push(with, *links_with)?;
            }
            length += 1;
            if node.segment == with.segment { Ok(()) } else { lists.push(node, links) }
        })
    })?;
    Ok((lists.lists.into_iter().map(Writer::finish).collect::<Result<_>>()?, pairs))
}

#[inline]
fn for_each_kept(
    connector: &ConnectorEdges<'_>,
    top: &TopNodes,
    buffer: &mut Vec<u8>,
    mut visit: impl FnMut(Node<'_>, EdgeLinks) -> Result<()>,
) -> Result<()> {
    connector.for_each_node(|node, links| match top.kept_links(node, links, buffer) {
        EdgeLinks { before: 0, after: 0 } => Ok(()),
        links if connector.may_pair(node) => visit(node, links),
        _ => Ok(()),
    })
}

/// A node is paired with those after it. So a process needs a list only from the first of its own nodes on, and only
/// if that is not the last.
struct ListWriter {
    /// One for each process.
    lists: Vec<Writer<Lists>>,
    list: u64,
    /// d(c).
    links: i64,
    /// The processes that get the current list, and whether no more will.
    receivers: Vec<usize>,
    has_all_receivers: bool,
    /// The node before, unless its name is empty.
    last: (Vec<u8>, EdgeLinks),
}

impl ListWriter {
    fn new(worker: &Worker) -> ListWriter {
        ListWriter {
            lists: (0..worker.process().count).map(|_| Writer::new(&worker.workspace)).collect(),
            // The numbers of different workers' lists must not meet.
            list: (worker.index as u64) << 40,
            links: 0,
            receivers: Vec::new(),
            has_all_receivers: false,
            last: (Vec::new(), EdgeLinks { before: 0, after: 0 }),
        }
    }

    /// Under `--with`, all pairs start with one node.
    fn start(&mut self, connector: &ConnectorEdges<'_>, only_first: Option<&[u8]>) -> Result<()> {
        (self.list, self.links) = (self.list + 1, connector.links.after);
        self.receivers.clear();
        self.last.0.clear();
        self.has_all_receivers = only_first.is_some() || self.lists.len() == 1;
        match self.has_all_receivers {
            true => self.add_receiver(process_of(only_first.unwrap_or_default(), self.lists.len())),
            false => Ok(()),
        }
    }

    fn add_receiver(&mut self, process: usize) -> Result<()> {
        self.receivers.push(process);
        self.has_all_receivers |= self.receivers.len() == self.lists.len();
        // An entry of zeros would vanish, and a connector may have no links left.
        self.lists[process].push(ListEntry::start_of(self.list), EdgeLinks { before: 1, after: self.links })
    }

    #[inline]
    fn push(&mut self, node: Node<'_>, links: EdgeLinks) -> Result<()> {
        let list = self.list;
        if !self.has_all_receivers {
            let process = process_of(&self.last.0, self.lists.len());
            if !self.last.0.is_empty() && !self.receivers.contains(&process) {
                self.add_receiver(process)?;
                self.lists[process].push(ListEntry { list, name: [&self.last.0, &[]] }, self.last.1)?;
            }
            self.last.0.clear();
            node.encode(&mut self.last.0);
            self.last.1 = links;
        }
        let entry = ListEntry { list, name: [node.group, node.segment] };
        self.receivers.iter().try_for_each(|&process| self.lists[process].push(entry, links))
    }
}
