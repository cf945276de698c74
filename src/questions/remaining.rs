//! The links that remain after duplicates are dropped, as the rows of a count with [`Examples`].

use crate::method::{Analysis, Direction, Examples, Method, Order};
use crate::output::RowView;

/// A row of such a count. A cell is empty where the method has no level for it.
pub(super) struct RemainingLink<'a> {
    pub period: &'a str,
    /// The source and the target as reported or, for colinks, the connector and the segment.
    pub row: [&'a str; 2],
    /// The link at X-Y, or its URLs where no duplicates are dropped.
    pub counted: [&'a str; 2],
    /// The first of its URLs, bytewise.
    pub example: [&'a str; 2],
    pub count: u64,
}

/// The same count with these examples, and all its rows in order of name.
pub(super) fn with_examples(analysis: &Analysis, examples: Examples) -> Analysis {
    analysis.with_method(Method { examples: Some(examples), order: Order::ByName, ..analysis.method.clone() })
}

impl<'a> RemainingLink<'a> {
    pub fn new(row: RowView<'a>, analysis: &Analysis) -> RemainingLink<'a> {
        let (mut keys, mut reported) = (row.keys(), analysis.method.reported);
        let mut next = |is_there: bool| if is_there { keys.next().unwrap_or_default() } else { "" };
        if analysis.method.direction() == Some(Direction::Out) {
            reported.reverse();
        }
        let (period, cells) =
            (next(analysis.rules.period.is_some()), reported.map(|level| next(level.is_some())));
        let [counted, example] = [(); 2].map(|()| [next(true), next(true)]);
        let counted = if counted == ["", ""] { example } else { counted };
        RemainingLink { period, row: cells, counted, example, count: row.count }
    }
}
