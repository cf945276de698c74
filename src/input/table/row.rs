//! What the cells of one row say: its addresses, and the kind, the flags and the weight of its link.

use super::Layout;
use super::exports::Meaning;
use super::grammar::Grammar;
use super::kinds::{TableKind, says_nofollow};
use super::values::{
    has_scheme, is_email, is_node_id, is_relative, may_be_address, parse_flag, parse_weight,
};
use crate::capture::{Link, LinkKind, UNREAD_WEIGHT};
use crate::common::Counter;

type Tallied<T> = std::result::Result<T, Counter>;

/// A table has few words for kinds and for `rel`, so this many are remembered with what they mean.
const MOST_WORDS: usize = 32;

/// Cells, each with the kind that it names and whether it says nofollow.
#[derive(Default)]
pub(super) struct Words(Vec<(String, (TableKind, bool))>);

impl Words {
    fn meaning(&mut self, cell: &str, layout: &Layout) -> (TableKind, bool) {
        if let Some(&(_, meaning)) = self.0.iter().find(|(known, _)| known == cell) {
            return meaning;
        }
        let meaning = (TableKind::of(cell, layout.columns.export), says_nofollow(cell) == Some(true));
        if self.0.len() < MOST_WORDS {
            self.0.push((cell.to_owned(), meaning));
        }
        meaning
    }
}

pub(super) struct TableRow<'a> {
    pub cells: &'a [&'a str],
    pub layout: &'a Layout,
    pub is_lossy: bool,
    pub may_have_ids: bool,
}

impl<'a> TableRow<'a> {
    /// Whether it is no comment though it starts with `#`, as a page's title may under a header.
    pub fn is_data(&self) -> bool {
        (!self.layout.header.is_empty() || matches!(self.layout.grammar, Grammar::Json(_)))
            && self.cell(Meaning::Source).is_some_and(may_be_address)
    }

    #[inline]
    pub fn cell(&self, meaning: Meaning) -> Option<&'a str> {
        self.cells.get(self.layout.columns.get(meaning)?).copied().filter(|cell| !cell.is_empty())
    }

    #[inline]
    pub fn address(&self, meaning: Meaning) -> Tallied<&'a str> {
        match self.cell(meaning) {
            None => Err(Counter::EmptyCells),
            Some(cell) if self.is_lossy && cell.contains(char::REPLACEMENT_CHARACTER) => {
                Err(Counter::NotUtf8)
            }
            Some(cell) if self.may_have_ids && is_node_id(cell) => Err(Counter::NodeId),
            Some(cell) if has_scheme(cell) => Ok(cell),
            Some(cell) if is_email(cell) => Err(Counter::OtherScheme),
            Some(cell) if meaning == Meaning::Target && self.is_relative(cell) => Err(Counter::BarePath),
            Some(cell) => Ok(cell),
        }
    }

    /// Beside a whole URL, `contact.html` is a link as its page wrote it, and no host.
    fn is_relative(&self, target: &str) -> bool {
        self.cell(Meaning::Source).is_some_and(has_scheme)
            && is_relative(target, self.layout.columns.has_whole_targets)
    }

    /// An HTTP status. A table that went through pandas has 200.0.
    pub fn status(&self, meaning: Meaning) -> Option<u16> {
        self.cell(meaning).and_then(parse_weight).and_then(|status| status.try_into().ok())
    }

    pub fn is_undirected(&self) -> bool {
        self.cell(Meaning::Kind)
            .is_some_and(|kind| kind.trim_end_matches('.').eq_ignore_ascii_case("undirected"))
    }

    #[inline(always)]
    pub fn link(&self, words: &mut Words) -> Tallied<Link<'a>> {
        let weight = self.cell(Meaning::Weight).map_or(Some(1), parse_weight).unwrap_or(UNREAD_WEIGHT);
        let href = self.layout.target.as_deref().map_or_else(|| self.address(Meaning::Target), Ok)?;
        let link = Link { weight, ..Link::new(href, LinkKind::Anchor) };
        if self.layout.columns.has_details { self.with_details(link, words) } else { Ok(link) }
    }

    fn with_details(&self, link: Link<'a>, words: &mut Words) -> Tallied<Link<'a>> {
        let is = |meaning, value| {
            self.cell(meaning)
                .map_or(Ok(false), |cell| Ok(parse_flag(cell).ok_or(Counter::BadFlag)? == value))
        };
        let columns = &self.layout.columns;
        let [word, rel] = [Meaning::Kind, Meaning::Rel]
            .map(|meaning| self.cell(meaning).map(|cell| words.meaning(cell, self.layout)));
        let kind =
            match word.map(|(kind, _)| kind).or_else(|| columns.export?.all.as_deref().map(TableKind::named))
            {
                _ if is(Meaning::NotLink, true)? => return Err(Counter::NoLink),
                _ if is(Meaning::Redirect, true)? => LinkKind::Redirect,
                _ if is(Meaning::Frame, true)? => LinkKind::Frame,
                Some(TableKind::Link(kind)) => kind,
                Some(TableKind::NoLink) => return Err(Counter::NoLink),
                Some(TableKind::Unknown) if !columns.keeps_unknown_kinds => return Err(Counter::UnknownKind),
                Some(TableKind::Unknown) | None => LinkKind::Anchor,
            };
        let nofollow = is(Meaning::Nofollow, true)?
            || is(Meaning::Sponsored, true)?
            || is(Meaning::Ugc, true)?
            || is(Meaning::Follow, false)?
            || word.into_iter().chain(rel).any(|(_, nofollow)| nofollow);
        // Ahrefs gives the date of the loss in place of a flag.
        let is_lost = self.cell(Meaning::Lost).is_some_and(|cell| parse_flag(cell).unwrap_or(true));
        Ok(Link { kind, nofollow, is_lost, ..link })
    }
}
