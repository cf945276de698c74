//! The names and types of a table's columns.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Text,
    Whole,
    Decimal,
}

/// What a row is in a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edges {
    Directed,
    Undirected,
}

/// A number's cell is empty where it has no value.
#[derive(Clone, Debug)]
pub(crate) struct Columns {
    pub names: Vec<&'static str>,
    pub kinds: Vec<Kind>,
    /// How many of the first columns name the row.
    pub keys: usize,
    /// Set if the last two keys are the ends of an edge, and the next column is its weight.
    pub edges: Option<Edges>,
}

impl Columns {
    /// Starts with these keys, behind a period if there is one.
    pub fn new(has_period: bool, keys: &[&'static str]) -> Columns {
        let names = [&["period"][..has_period.into()], keys].concat();
        Columns { kinds: vec![Kind::Text; names.len()], keys: names.len(), names, edges: None }
    }

    pub fn with(mut self, kind: Kind, names: &[&'static str]) -> Columns {
        self.names.extend(names);
        self.kinds.resize(self.names.len(), kind);
        self
    }

    pub fn only_keys(&self) -> Columns {
        Columns::new(false, &self.names[..self.keys])
    }
}

/// The cell of a decimal column.
pub(crate) fn decimal(value: impl Into<Option<f64>>) -> String {
    let shown = |value: f64| format!("{:.6}", if value.abs() <= 5e-7 { 0.0 } else { value });
    value.into().filter(|value| value.is_finite()).map(shown).unwrap_or_default()
}
