//! URL lists and link tables. `layout` decides from a sample how a list is written and what its `columns` are,
//! `framer` cuts the text into whole rows, `grammar` splits those into cells, and `rows` makes captures of them.

mod cells;
mod columns;
mod dates;
mod exports;
mod framer;
mod grammar;
mod layout;
mod reading;
mod rows;
mod values;
mod vertices;

pub(super) use framer::{Framer, Lines};
pub(super) use layout::Layout;
pub(super) use rows::read_rows;
pub(crate) use values::parse_weight;
pub(crate) use vertices::Vertices;
