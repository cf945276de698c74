//! URL lists and link tables. `layout` decides from a sample how a list is written and what its `columns` are,
//! `framer` cuts the text into whole rows, `grammar` splits those into cells, and `rows` makes captures of them.

mod cdx;
mod cells;
mod chooser;
mod column;
mod columns;
mod dates;
mod doubts;
mod edge_list;
mod exports;
mod framer;
mod grammar;
mod kinds;
mod layout;
mod reading;
mod row;
mod rows;
mod several;
mod tuples;
mod values;
mod vertices;

pub(super) use chooser::has_meaning;
pub(super) use framer::{Framer, Lines};
pub(super) use layout::{Layout, sample};
pub(super) use rows::read_rows;
pub(crate) use values::parse_weight;
pub(super) use values::{is_address, push_cell};
pub(super) use vertices::{VertexNames, VertexSorter};
#[cfg(feature = "spreadsheets")]
pub(super) use {chooser::names_anchors, values::has_scheme};

pub(super) const LONGEST_ROW: usize = 1 << 20;
