//! The columns that `extract` can list for a link.

use crate::capture::{Details, Link, UNREAD_WEIGHT};
use crate::common::{Period, Time};
use crate::input::Source;
use crate::method::LinkColumn;
use crate::output::{Cell, Columns, Kind};

impl LinkColumn {
    pub(super) fn of_table(wanted: &[LinkColumn], period: Option<Period>) -> Columns {
        const NAMES: [&str; 9] =
            ["source", "target", "anchor", "time", "kind", "nofollow", "rel", "weight", "file"];
        let texts = wanted.iter().take_while(|&&column| column != LinkColumn::Weight);
        let keys = Vec::from_iter(texts.map(|&column| NAMES[column as usize]));
        wanted[keys.len()..].iter().fold(Columns::new(period, &keys), |columns, &column| {
            columns.with(
                if column == LinkColumn::Weight { Kind::Whole } else { Kind::Text },
                &[NAMES[column as usize]],
            )
        })
    }

    /// Whether its cell comes from [`LinkFacts::describe`].
    pub(super) fn is_of_link(self) -> bool {
        matches!(self, LinkColumn::Anchor | LinkColumn::Kind | LinkColumn::Nofollow | LinkColumn::Rel)
    }
}

/// What is known of the next link, besides its target and its weight.
#[derive(Default)]
pub(super) struct LinkFacts {
    pub source: String,
    pub time: Option<Time>,
    pub file: usize,
    anchor: String,
    rel: String,
    kind: &'static str,
    nofollow: bool,
}

impl LinkFacts {
    pub fn describe(&mut self, link: &Link<'_>, details: Details<'_>) {
        details.anchor.clone_into(&mut self.anchor);
        details.rel.clone_into(&mut self.rel);
        (self.kind, self.nofollow) = (link.kind.name(), link.nofollow);
    }

    pub fn cell<'a>(
        &'a self,
        column: LinkColumn,
        target: &'a str,
        weight: u64,
        files: &'a [Source],
    ) -> Cell<'a> {
        match column {
            LinkColumn::Source => (&self.source).into(),
            LinkColumn::Target => target.into(),
            LinkColumn::Anchor => (&self.anchor).into(),
            LinkColumn::Time => {
                let time = self.time.and_then(|time| jiff::Timestamp::from_microsecond(time).ok());
                time.map(|time| time.to_string()).unwrap_or_default().into()
            }
            LinkColumn::Kind => self.kind.into(),
            LinkColumn::Nofollow => if self.nofollow { "true" } else { "false" }.into(),
            LinkColumn::Rel => (&self.rel).into(),
            LinkColumn::Weight => Some(weight).filter(|&weight| weight != UNREAD_WEIGHT).into(),
            LinkColumn::File => (&files[self.file].name).into(),
        }
    }
}
