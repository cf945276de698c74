//! Runs one part through `dataflow::fold`, with dense ids in place of its rows' names.

use foldhash::HashMap;

use super::parts::Part;
use crate::dataflow::{self, Id, NOW};

/// Each row of the part whose count changes, and by how much.
pub(super) fn rows(part: &Part, drop_duplicates: bool) -> Vec<(&[u8], i64)> {
    let mut ids: HashMap<&[u8], Id> = HashMap::default();
    let mut names: Vec<&[u8]> = Vec::new();
    let mut last: (&[u8], Id) = (&[], 0);
    let mut updates = Vec::new();
    for record in part.records() {
        if !std::ptr::eq(record.row, last.0) {
            let id = *ids.entry(record.row).or_insert_with(|| {
                names.push(record.row);
                names.len() as Id - 1
            });
            last = (record.row, id);
        }
        updates.push(((last.1, record.item), NOW, record.copies));
    }
    let changes = dataflow::run(|scope| dataflow::fold(dataflow::feed(scope, updates), drop_duplicates));
    changes.into_iter().map(|(id, change)| (names[id as usize], change)).collect()
}
