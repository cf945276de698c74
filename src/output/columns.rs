//! The names and types of a table's columns.

use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema, SchemaRef};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Text,
    Whole,
    /// A number that is rounded to six decimals, and written with all six.
    Decimal,
    /// A number that is written with as many digits as it has.
    Real,
}

/// What a row is in a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NetworkKind {
    Directed,
    Undirected,
}

#[derive(Clone, Debug)]
pub(crate) struct Columns {
    pub names: Vec<&'static str>,
    pub kinds: Vec<Kind>,
    /// How many of the first columns name the row.
    pub keys: usize,
    /// Set if the last two keys are the ends of an edge, and the next column is its weight.
    pub network: Option<NetworkKind>,
}

impl Columns {
    /// Starts with these keys, behind a period if there is one.
    pub fn new(has_period: bool, keys: &[&'static str]) -> Columns {
        let names = [&["period"][..has_period.into()], keys].concat();
        Columns { kinds: vec![Kind::Text; names.len()], keys: names.len(), names, network: None }
    }

    pub fn with(mut self, kind: Kind, names: &[&'static str]) -> Columns {
        self.names.extend(names);
        self.kinds.resize(self.names.len(), kind);
        self
    }

    pub fn only_keys(&self) -> Columns {
        Columns::new(false, &self.names[..self.keys])
    }

    pub fn schema(&self) -> SchemaRef {
        let field = |(&name, kind): (&&str, &Kind)| match kind {
            Kind::Text => Field::new(name, DataType::Utf8, true),
            Kind::Whole => Field::new(name, DataType::Int64, true),
            Kind::Decimal | Kind::Real => Field::new(name, DataType::Float64, true),
        };
        Arc::new(Schema::new(Vec::from_iter(self.names.iter().zip(&self.kinds).map(field))))
    }
}
