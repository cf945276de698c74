//! URL lists and link tables. `layout` decides from a sample how a list is written and what its `columns` are,
//! `framer` cuts the text into whole rows, `grammar` splits those into cells, and `rows` makes captures of them.

mod cdx;
mod cells;
mod chooser;
mod columns;
mod dates;
mod doubts;
mod exports;
mod framer;
mod grammar;
mod kinds;
mod layout;
mod reading;
mod rows;
mod tuples;
mod values;
mod vertices;

pub(super) use framer::{Framer, Lines};
pub(super) use layout::{Layout, sample};
pub(super) use rows::read_rows;
pub(super) use values::is_address;
pub(crate) use values::parse_weight;
pub(crate) use vertices::Vertices;
