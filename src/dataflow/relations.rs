//! The relations that an analysis remembers in order to be updated: the key and the value of each, and their bytes.
//!
//! Cells are joined by tabs. A tab sorts before anything in a segment, so keys sort as their columns do.
//! docs/store-format.md lists the same layouts for readers of a store.

use super::runtime::parts::{FEWEST_PARTS, Part};
use crate::method::{Analysis, Shape};
use crate::output::falling_count;
use crate::relation::{BlockStyle, Encode, Relation, Schema, Untyped, Value};

/// Defines a value from its fields, each with its place among the two numbers of an entry. Values add up by field.
macro_rules! value {
    ($(#[$doc:meta])* $name:ident($place:literal)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        pub(crate) struct $name(pub i64);
        value!(@impl $name { 0: $place });
    };
    ($(#[$doc:meta])* $name:ident { $($field:ident: $place:literal),* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        pub(crate) struct $name { $(pub $field: i64),* }
        value!(@impl $name { $($field: $place),* });
    };
    (@impl $name:ident { $($field:tt: $place:literal),* }) => {
        impl $crate::relation::Value for $name {
            #[inline]
            fn to_numbers(self) -> [i64; 2] {
                let mut numbers = [0; 2];
                $(numbers[$place] = self.$field;)*
                numbers
            }

            #[inline]
            fn from_numbers(numbers: [i64; 2]) -> $name {
                $name { $($field: numbers[$place]),* }
            }
        }

        impl differential_dataflow::difference::IsZero for $name {
            #[inline]
            fn is_zero(&self) -> bool {
                [$(self.$field),*].into_iter().fold(0, |bits, field| bits | field) == 0
            }
        }

        impl differential_dataflow::difference::Semigroup for $name {
            #[inline]
            fn plus_equals(&mut self, other: &$name) {
                // The dataflow bounds each whole sum, but not those on the way to it.
                $(self.$field = self.$field.wrapping_add(other.$field);)*
            }
        }
    };
}
pub(super) use value;

value!(
    /// How many times a thing is there.
    Copies(0)
);
value!(
    /// The links of a row, after duplicates are dropped.
    LinkCount(1)
);
value!(
    /// The links of an edge before an update and after it. What is stored, and a change to that, has only `after`.
    EdgeLinks { before: 0, after: 1 }
);
value!(
    /// The columns of a colink.
    PairCounts { count: 0, connectors: 1 }
);
value!(
    /// How many connectors a node has.
    Degree(0)
);

/// Splits cells before the last. The tab stays with the first piece, which is empty if there is only one cell.
#[inline]
pub(super) fn split_last(cells: &[u8]) -> (&[u8], &[u8]) {
    cells.split_at(memchr::memrchr(b'\t', cells).map_or(0, |tab| tab + 1))
}

/// Splits cells into all but the last two, with their tab, and those two.
#[inline]
fn split_last_two(cells: &[u8]) -> [&[u8]; 3] {
    let (rest, last) = split_last(cells);
    let (group, first) = split_last(&rest[..rest.len() - 1]);
    [group, first, last]
}

/// The copies of each link at X-Y.
pub(crate) enum Items {}

#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub part: u8,
    pub fingerprint: u128,
}

impl Encode for Item {
    fn encode(&self, out: &mut Vec<u8>) {
        out.push(self.part);
        out.extend_from_slice(&self.fingerprint.to_be_bytes());
    }
}

impl Schema for Items {
    type Key<'a> = Item;
    type Value = Copies;

    fn decode(key: &[u8]) -> Item {
        Item { part: key[0], fingerprint: key.last_chunk().map_or(0, |bytes| u128::from_be_bytes(*bytes)) }
    }
}

/// The result of `urls` and `links`. For `colinks` and `homogeneity`, the same bytes are read as [`Edges`].
pub(crate) enum Rows {}

#[derive(Clone, Copy)]
pub(crate) struct RowKey<'a> {
    pub part: u8,
    /// The row's key columns.
    pub cells: &'a [u8],
}

impl RowKey<'_> {
    /// The key of a row of `urls` or `links`, whose part follows from all its cells, each with a tab after it.
    pub fn of(cells: &[u8]) -> RowKey<'_> {
        RowKey { part: Part::of(&[cells, b"\t"].concat(), FEWEST_PARTS).byte(), cells }
    }
}

impl Encode for RowKey<'_> {
    fn encode(&self, out: &mut Vec<u8>) {
        out.push(self.part);
        out.extend_from_slice(self.cells);
    }
}

impl Schema for Rows {
    type Key<'a> = RowKey<'a>;
    type Value = LinkCount;

    fn decode(key: &[u8]) -> RowKey<'_> {
        RowKey { part: key[0], cells: &key[1..] }
    }
}

/// The links between each connector and its segments. For homogeneity, a child connects its parents.
pub(crate) enum Edges {}

/// What the keys of one connector's edges start with.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Connector<'a> {
    pub part: u8,
    /// The period and the connector's name, each with its tab.
    pub cells: &'a [u8],
}

impl<'a> Connector<'a> {
    /// The period with its tab, or nothing.
    pub fn period(self) -> &'a [u8] {
        split_last(&self.cells[..self.cells.len() - 1]).0
    }
}

impl Encode for Connector<'_> {
    fn encode(&self, out: &mut Vec<u8>) {
        out.push(self.part);
        out.extend_from_slice(self.cells);
    }
}

/// A [`Connector`] that outlives the entry which it was read from. At first it is none.
#[derive(Clone, Default)]
pub(super) struct OwnedConnector(u8, Vec<u8>);

impl OwnedConnector {
    pub fn get(&self) -> Connector<'_> {
        Connector { part: self.0, cells: &self.1 }
    }

    pub fn is_none(&self) -> bool {
        self.1.is_empty()
    }

    pub fn set(&mut self, connector: Connector<'_>) {
        self.0 = connector.part;
        connector.cells.clone_into(&mut self.1);
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Edge<'a> {
    pub connector: Connector<'a>,
    pub segment: &'a [u8],
}

impl Encode for Edge<'_> {
    fn encode(&self, out: &mut Vec<u8>) {
        self.connector.encode(out);
        out.extend_from_slice(self.segment);
    }
}

impl Schema for Edges {
    type Key<'a> = Edge<'a>;
    type Value = EdgeLinks;

    #[inline]
    fn decode(key: &[u8]) -> Edge<'_> {
        let (cells, segment) = split_last(&key[1..]);
        Edge { connector: Connector { part: key[0], cells }, segment }
    }
}

/// A segment that can be in pairs. It pairs only with those of its own group.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    /// The cells that come before a pair in its row, each with its tab: the period, if there is one.
    pub group: &'a [u8],
    pub segment: &'a [u8],
}

impl<'a> Node<'a> {
    #[inline]
    pub fn decode(name: &'a [u8]) -> Node<'a> {
        let (group, segment) = split_last(name);
        Node { group, segment }
    }

    pub fn name(self) -> Vec<u8> {
        [self.group, self.segment].concat()
    }
}

impl Encode for Node<'_> {
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.group);
        out.extend_from_slice(self.segment);
    }
}

/// The result of `colinks`.
pub(crate) enum Pairs {}

#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub group: &'a [u8],
    pub a: &'a [u8],
    pub b: &'a [u8],
}

impl<'a> Pair<'a> {
    pub fn nodes(self) -> [Node<'a>; 2] {
        [self.a, self.b].map(|segment| Node { group: self.group, segment })
    }
}

impl Encode for Pair<'_> {
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        Node { group: self.group, segment: self.a }.encode(out);
        out.push(b'\t');
        out.extend_from_slice(self.b);
    }
}

impl Schema for Pairs {
    type Key<'a> = Pair<'a>;
    type Value = PairCounts;

    #[inline]
    fn decode(key: &[u8]) -> Pair<'_> {
        let [group, a, b] = split_last_two(key);
        Pair { group, a, b }
    }
}

/// With `--nodes`, each node's number of connectors.
pub(crate) enum Degrees {}

impl Schema for Degrees {
    type Key<'a> = Node<'a>;
    type Value = Degree;

    fn decode(key: &[u8]) -> Node<'_> {
        Node::decode(key)
    }
}

/// With `--nodes`, the nodes by group, then by falling degree, then by name.
pub(crate) enum Ranks {}

#[derive(Clone, Copy)]
pub(crate) struct RankedNode<'a> {
    pub node: Node<'a>,
    pub degree: u64,
}

impl Encode for RankedNode<'_> {
    fn encode(&self, out: &mut Vec<u8>) {
        out.push(self.node.group.len() as u8);
        out.extend_from_slice(self.node.group);
        out.extend_from_slice(&falling_count(self.degree).to_be_bytes());
        out.extend_from_slice(self.node.segment);
    }
}

impl Schema for Ranks {
    type Key<'a> = RankedNode<'a>;
    type Value = Copies;

    fn decode(key: &[u8]) -> RankedNode<'_> {
        let (group, rest) = key[1..].split_at(key[0].into());
        let (rank, segment) = rest.split_first_chunk().unwrap_or((&[0; 8], &[]));
        RankedNode { node: Node { group, segment }, degree: falling_count(u64::from_be_bytes(*rank)) }
    }
}

/// With `--nodes`, the connectors of each node.
pub(crate) enum NodeConnectors {}

#[derive(Clone, Copy)]
pub(crate) struct NodeConnector<'a> {
    /// The node's name, which the connector follows after a zero byte.
    pub node: &'a [u8],
    /// `None` for the start of all the node's keys.
    pub connector: Option<Connector<'a>>,
}

impl Encode for NodeConnector<'_> {
    fn encode(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.node);
        out.push(0);
        self.connector.inspect(|connector| connector.encode(out));
    }
}

impl Schema for NodeConnectors {
    type Key<'a> = NodeConnector<'a>;
    type Value = Copies;

    fn decode(key: &[u8]) -> NodeConnector<'_> {
        let (node, rest) = key.split_at(memchr::memchr(0, key).unwrap_or(0));
        NodeConnector { node, connector: Some(Connector { part: rest[1], cells: &rest[2..] }) }
    }
}

// The steps that make these three say how their keys are written.

/// What each capture says of a page. The one that decides the page's state sorts first.
pub(crate) enum Observations {}

/// The values of every capture of every page, with the latest last.
pub(crate) enum Scores {}

/// The result of `homogeneity`: for each page and value, the page's own and the sum of its children's.
pub(crate) enum Families {}

/// Defines [`Relations`] and [`RelationName`] from one list.
macro_rules! relations {
    ($($field:ident: $schema:ident as $name:ident $($stored:literal)?,)*) => {
        /// The relations of one analysis, or a change in them. Those that its method does not need are empty.
        #[derive(Clone, Default)]
        pub(crate) struct Relations {
            $(pub $field: Relation<$schema>,)*
        }

        /// What a store's manifest calls each relation.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub(crate) enum RelationName { $($(#[serde(rename = $stored)])? $name,)* }

        impl RelationName {
            pub const ALL: &[RelationName] = &[$(RelationName::$name,)*];
        }

        impl Relations {
            pub fn get(&self, name: RelationName) -> Relation<Untyped> {
                match name { $(RelationName::$name => self.$field.cast(),)* }
            }

            /// Adds a change to one relation.
            pub fn add(&mut self, name: RelationName, change: &Relation<Untyped>) {
                match name { $(RelationName::$name => self.$field = self.$field.plus(&change.cast()),)* }
            }
        }
    };
}

relations! {
    items: Items as Items,
    rows: Rows as Rows,
    pairs: Pairs as Pairs,
    degrees: Degrees as Degrees,
    ranks: Ranks as Ranks,
    node_connectors: NodeConnectors as Backlinks,
    scores: Scores as Scores,
    families: Families as Families,
    observations: Observations as Observations "sightings",
}

impl Relations {
    pub(super) fn edges(&self) -> Relation<Edges> {
        self.rows.cast()
    }
}

impl RelationName {
    pub fn of_result(analysis: &Analysis) -> RelationName {
        match analysis.method.shape {
            Shape::Colinks(_) => RelationName::Pairs,
            Shape::Homogeneity => RelationName::Families,
            Shape::Urls(_) | Shape::Links => RelationName::Rows,
        }
    }

    /// Which of the two numbers of a result's entry is its count, if it is ranked by that.
    pub fn number_of_count(self, analysis: &Analysis) -> Option<usize> {
        let (is_result, one) = (
            self == RelationName::of_result(analysis),
            match self {
                RelationName::Rows => LinkCount(1).to_numbers(),
                RelationName::Pairs => PairCounts { count: 1, connectors: 0 }.to_numbers(),
                _ => [0; 2],
            },
        );
        one.iter().position(|&number| is_result && number == 1)
    }

    /// An update looks keys up in every relation but the observations and the result. `similar` looks up linking sites.
    pub fn block_style(self, analysis: &Analysis) -> BlockStyle {
        let is_result = self == RelationName::of_result(analysis) && !analysis.is_linking_sites();
        if is_result || self == RelationName::Observations {
            BlockStyle::Compressed
        } else {
            BlockStyle::ForLookups
        }
    }
}
