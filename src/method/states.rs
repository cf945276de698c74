//! What the newest capture of each page says of it: its status, where it redirects to, and its canonical address.

use std::fmt;
use std::str::FromStr;

use crate::common::{NameTable, choices, words};

/// A longer chain is taken for a loop, as browsers take it.
const MOST_HOPS: usize = 20;

choices! {
    /// What a link's address is to be replaced by.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
    #[serde(rename_all = "kebab-case")]
    #[non_exhaustive]
    pub enum Follow {
        /// The end of its chain of redirects
        Redirects,
        /// The address in its own site that the page names as canonical
        Canonical,
    }
}

/// The status of a link's target: `404`, `4xx`, or `none` for one that was never captured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetStatus {
    /// Zero stands for none.
    lowest: u16,
    highest: u16,
}

impl TargetStatus {
    pub(crate) fn holds(self, status: u16) -> bool {
        (self.lowest..=self.highest).contains(&status)
    }
}

impl FromStr for TargetStatus {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<TargetStatus, Self::Err> {
        let text = text.trim().to_lowercase();
        match (text.strip_suffix("xx").map(str::parse::<u16>), text.parse()) {
            _ if text == "none" => Ok(TargetStatus { lowest: 0, highest: 0 }),
            (Some(Ok(class @ 1..=9)), _) => {
                Ok(TargetStatus { lowest: 100 * class, highest: 100 * class + 99 })
            }
            (_, Ok(status @ 100..=999)) => Ok(TargetStatus { lowest: status, highest: status }),
            _ => Err("expected a status such as 404, a class such as 4xx, or none"),
        }
    }
}

impl fmt::Display for TargetStatus {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lowest {
            0 => out.write_str("none"),
            status if status == self.highest => write!(out, "{status}"),
            status => write!(out, "{}xx", status / 100),
        }
    }
}

impl serde::Serialize for TargetStatus {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

words!(TargetStatus);

/// Pages are named behind their period and a tab, if there is one.
#[derive(Debug, Default)]
pub(crate) struct PageStates {
    pages: NameTable,
    states: Vec<PageState>,
}

/// A page that does not redirect, or names no canonical address, has its own id there.
#[derive(Clone, Copy, Debug)]
struct PageState {
    status: u16,
    redirect: u32,
    canonical: u32,
}

/// What a link's target comes to.
#[derive(Default)]
pub(super) struct Destination<'a> {
    /// The page, if it is another.
    pub page: Option<&'a str>,
    /// Zero if it was never captured.
    pub status: u16,
    pub is_in_loop: bool,
}

impl PageStates {
    fn id(&mut self, page: &[u8]) -> u32 {
        let id = self.pages.id(page);
        self.states.resize(self.pages.len(), PageState { status: 0, redirect: id, canonical: id });
        id
    }

    /// `others` are the redirect's destination and the canonical address, or empty.
    pub fn insert(&mut self, page: &[u8], status: u16, others: [&[u8]; 2]) {
        let id = self.id(page);
        let [redirect, canonical] = others.map(|other| if other.is_empty() { id } else { self.id(other) });
        self.states[id as usize] = PageState { status, redirect, canonical };
    }

    fn page(&self, id: u32) -> &str {
        self.pages.text(id).rsplit('\t').next().unwrap_or_default()
    }

    pub(super) fn canonical(&self, page: &str) -> Option<&str> {
        let id = self.pages.find(page.as_bytes())?;
        Some(self.states[id as usize].canonical).filter(|&canonical| canonical != id).map(|id| self.page(id))
    }

    pub(super) fn destination(&self, page: &str) -> Destination<'_> {
        let Some(start) = self.pages.find(page.as_bytes()) else { return Destination::default() };
        let next = |&id: &u32| Some(self.states[id as usize].redirect);
        let end =
            std::iter::successors(Some(start), next).take(MOST_HOPS + 1).find(|id| next(id) == Some(*id));
        let last = self.states[end.unwrap_or(start) as usize].canonical;
        Destination {
            page: (last != start).then(|| self.page(last)),
            status: self.states[last as usize].status,
            is_in_loop: end.is_none(),
        }
    }
}
