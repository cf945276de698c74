//! What every reader yields: one visit to a URL and its links, before any filter or switch.
//!
//! `html` finds the links and the text of a page.

pub(crate) mod html;

use std::ops::Range;

use crate::common::{Time, choices};

choices! {
    /// What a link does on its page.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
    #[serde(rename_all = "kebab-case")]
    #[non_exhaustive]
    pub enum LinkKind {
        /// A hyperlink: the href of an `a` or `area` element
        Anchor,
        /// The src of a `frame` or `iframe`
        Frame,
        /// The src of an `img`
        Image,
        /// The src of a `script`
        Script,
        /// The href of a `link` to a stylesheet
        Style,
        /// The Location of a 3xx response, a Refresh header, or a `meta` refresh
        Redirect,
    }
}

impl LinkKind {
    pub(crate) const ALL: [LinkKind; 6] = [
        LinkKind::Anchor,
        LinkKind::Frame,
        LinkKind::Image,
        LinkKind::Script,
        LinkKind::Style,
        LinkKind::Redirect,
    ];

    /// Those that lead a crawler to pages.
    pub(crate) const CRAWLED: [LinkKind; 3] = [LinkKind::Anchor, LinkKind::Frame, LinkKind::Redirect];

    pub(crate) fn name(self) -> &'static str {
        ["anchor", "frame", "image", "script", "style", "redirect"][self as usize]
    }
}

/// What readers must find: a set of [`LinkKind`]s, and perhaps the text of pages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Kinds(u8);

impl Kinds {
    /// Every kind of link, and no text.
    pub const ALL: Kinds = Kinds(0x3f);
    const TEXT: u8 = 0x80;

    pub fn with_text(self, is_wanted: bool) -> Kinds {
        Kinds(if is_wanted { self.0 | Kinds::TEXT } else { self.0 })
    }

    pub fn has_text(self) -> bool {
        self.0 & Kinds::TEXT != 0
    }

    pub fn contains(self, kind: LinkKind) -> bool {
        self.0 & (1 << kind as u8) != 0
    }
}

impl FromIterator<LinkKind> for Kinds {
    fn from_iter<I: IntoIterator<Item = LinkKind>>(kinds: I) -> Kinds {
        Kinds(kinds.into_iter().fold(0, |set, kind| set | 1 << kind as u8))
    }
}

/// What a capture says about its URL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    /// HTML with a 2xx status.
    #[default]
    Page,
    /// Any other response: an image, a redirect, an error.
    Response,
    /// A 2xx response that may be a page, but whose links are unknown.
    Unread,
    /// The URL is unchanged since an earlier capture.
    Revisit,
    /// A row of a URL list, or a WET record.
    Listed,
    /// Neighbouring rows of a link table that share their source, one link a row.
    LinkRows,
}

impl Role {
    pub const ALL: [Role; 6] =
        [Role::Page, Role::Response, Role::Unread, Role::Revisit, Role::Listed, Role::LinkRows];

    /// Its name in a file of captures.
    pub fn name(self) -> &'static str {
        ["page", "response", "unread", "revisit", "listed", "link-rows"][self as usize]
    }
}

/// The weight of a row whose own could not be read. No count can hold it, so a release that does not know this
/// meaning fails where weights count, and is right where they do not.
pub(crate) const UNREAD_WEIGHT: u64 = u64::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Link<'a> {
    /// As written, but for character references: relative on a page, and perhaps without a scheme in a list.
    pub href: &'a str,
    pub kind: LinkKind,
    pub nofollow: bool,
    pub weight: u64,
}

impl<'a> Link<'a> {
    pub fn new(href: &'a str, kind: LinkKind) -> Link<'a> {
        Link { href, kind, nofollow: false, weight: 1 }
    }
}

/// What a capture's `text` is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Form {
    #[default]
    Absent,
    Html,
    /// Of a WET record, with one block on each line.
    Plain,
    /// The JSON that a file of captures keeps in place of the text.
    Scores,
}

/// Readers refill one of these, so that reading does not allocate.
#[derive(Clone, Debug, Default)]
pub(crate) struct Capture {
    pub url: String,
    pub role: Role,
    /// Whether it stands for a whole host, as the rows of a host-level list do.
    pub is_host: bool,
    pub time: Option<Time>,
    pub status: Option<u16>,
    /// The payload's digest; for a revisit, that of the payload it repeats. Empty if unknown.
    pub digest: String,
    /// Empty if unknown.
    pub ip: String,
    /// The first `<base href>`, as written. Empty if there is none.
    pub base: String,
    /// Only if it was asked for.
    pub text: String,
    pub form: Form,
    /// The bytes of its record's block, which come with the text.
    pub size: u64,
    hrefs: String,
    links: Vec<HeldLink>,
}

/// A [`Link`] whose text is in its capture's `hrefs`, and ends there at `end`.
#[derive(Clone, Copy, Debug)]
struct HeldLink {
    end: u32,
    kind: LinkKind,
    nofollow: bool,
    weight: u64,
}

impl Capture {
    pub fn reset(&mut self, url: &str, role: Role) {
        for text in
            [&mut self.url, &mut self.digest, &mut self.ip, &mut self.base, &mut self.text, &mut self.hrefs]
        {
            text.clear();
        }
        self.links.clear();
        self.url.push_str(url);
        (self.role, self.is_host, self.time, self.status) = (role, false, None, None);
        (self.form, self.size) = (Form::Absent, 0);
    }

    /// Rows of every kind are kept, so that those which do not count can be tallied.
    pub fn wants(&self, kinds: Kinds, kind: LinkKind) -> bool {
        kinds.contains(kind) || self.role == Role::LinkRows
    }

    #[inline]
    pub fn push(&mut self, link: Link<'_>) {
        self.hrefs.push_str(link.href);
        let Link { kind, nofollow, weight, .. } = link;
        self.links.push(HeldLink { end: self.hrefs.len() as u32, kind, nofollow, weight });
    }

    pub fn clear_links(&mut self) {
        self.base.clear();
        self.hrefs.clear();
        self.links.clear();
    }

    pub fn links(&self) -> impl ExactSizeIterator<Item = Link<'_>> {
        self.links_at(0..usize::MAX)
    }

    /// The kind and the weight of the links at these indexes, which is quicker to go through than the links.
    #[inline]
    pub fn kinds_and_weights_at(&self, indexes: Range<usize>) -> impl Iterator<Item = (LinkKind, u64)> {
        let [first, end] = [indexes.start, indexes.end].map(|index| index.min(self.links.len()));
        self.links[first..end].iter().map(|link| (link.kind, link.weight))
    }

    /// The links at those of these indexes that it has.
    #[inline]
    pub fn links_at(&self, indexes: Range<usize>) -> impl ExactSizeIterator<Item = Link<'_>> {
        let [first, end] = [indexes.start, indexes.end].map(|index| index.min(self.links.len()));
        let mut start = self.links[..first].last().map_or(0, |link| link.end as usize);
        self.links[first..end].iter().map(move |&HeldLink { end, kind, nofollow, weight }| {
            let href = &self.hrefs[std::mem::replace(&mut start, end as usize)..end as usize];
            Link { href, kind, nofollow, weight }
        })
    }
}
