//! URL lists and link tables. `layout` decides from a sample how a list is written and what its `columns` are,
//! `framer` cuts the text into whole rows, `grammar` splits those into cells, and `rows` makes captures of them.

mod cdx;
mod cells;
mod chooser;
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

pub(super) use chooser::{has_meaning, names_anchors};
pub(super) use framer::{Framer, LONGEST_ROW, Lines};
pub(super) use layout::{Layout, sample};
pub(super) use rows::read_rows;
pub(crate) use values::parse_weight;
pub(super) use values::{has_scheme, is_address, push_cell};
pub(crate) use vertices::Vertices;
