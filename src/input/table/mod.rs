//! URL lists and link tables. `layout` decides from a sample what the columns are, `framer` cuts the
//! text into whole rows, `cells` splits them, and `rows` makes captures of them.

mod cells;
mod columns;
mod framer;
mod layout;
mod rows;

pub(super) use framer::Framer;
pub(super) use layout::Layout;
pub(super) use rows::read_rows;
