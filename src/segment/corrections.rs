//! What is put right in an address unless `--as-written` is given.

use super::SegmentOptions;
use crate::common::Counter;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Correction {
    /// An account on a shared host is a site.
    Account,
    /// A replay address or a wrapper stands for the address that it carries.
    Unwrapping,
    Session,
    Tracking,
}

impl Correction {
    pub const ALL: [Correction; 4] =
        [Correction::Account, Correction::Unwrapping, Correction::Session, Correction::Tracking];

    /// What counts the links that it has touched.
    pub fn counter(self) -> Counter {
        match self {
            Correction::Account => Counter::OfAccounts,
            Correction::Unwrapping => Counter::Unwrapped,
            Correction::Session => Counter::WithSession,
            Correction::Tracking => Counter::WithTracking,
        }
    }
}

/// A set of corrections.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Corrections(u8);

impl Corrections {
    pub fn with(self, correction: Correction, is_in: bool) -> Corrections {
        Corrections(self.0 | u8::from(is_in) << correction as u8)
    }

    pub fn union(self, other: Corrections) -> Corrections {
        Corrections(self.0 | other.0)
    }

    pub fn has(self, correction: Correction) -> bool {
        self.0 >> correction as u8 & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// Which carried addresses take the place of their carriers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unwrapping {
    Never,
    /// All but a replay address that an ordinary page links to, since that page cites the archive.
    ButCitations,
    Always,
}

impl SegmentOptions {
    pub(crate) fn corrections(&self) -> Corrections {
        let by_default = !self.as_written;
        Corrections::default()
            .with(Correction::Account, by_default || self.private_suffixes || self.platforms)
            .with(Correction::Unwrapping, by_default || self.unwrap)
            .with(Correction::Session, by_default || self.drop_sessions)
            .with(Correction::Tracking, by_default || self.drop_tracking)
    }

    pub(crate) fn unwrapping(&self) -> Unwrapping {
        match self {
            SegmentOptions { unwrap: true, .. } => Unwrapping::Always,
            SegmentOptions { as_written: true, .. } => Unwrapping::Never,
            _ => Unwrapping::ButCitations,
        }
    }
}
