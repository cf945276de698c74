//! Turns the rows of a list into captures.

use super::exports::Meaning;
use super::grammar::{Found, Grammar};
use super::values::{is_bare_host, is_comment, parse_flag, parse_weight};
use super::{Layout, Lines, dates};
use crate::Result;
use crate::capture::{Capture, Link, LinkKind, Role};
use crate::input::html::has_token;
use crate::input::report::{FileKind, FileReport, Position};
use crate::tally::Counter;
use crate::time::Time;

type Tallied<T> = std::result::Result<T, Counter>;

/// Gathers neighbouring rows with one source into a capture.
struct Rows<'a, F> {
    layout: &'a Layout,
    role: Role,
    is_host: bool,
    /// Whether some bytes were not UTF-8.
    is_lossy: bool,
    last_date: (String, Option<Time>),
    capture: &'a mut Capture,
    is_pending: bool,
    report: &'a mut FileReport,
    accept: F,
}

pub(crate) fn read_rows(
    lines: &Lines,
    layout: &Layout,
    capture: &mut Capture,
    report: &mut FileReport,
    accept: impl FnMut(&Capture) -> Result<()>,
) -> Result<()> {
    let (text, kind) = (&lines.text, layout.kind());
    let role = match kind {
        FileKind::UrlList | FileKind::Vertices => Role::Listed,
        _ if layout.grammar == Grammar::SocSciBot => Role::Page,
        _ => Role::LinkRows,
    };
    let is_host = matches!(kind, FileKind::HostTable | FileKind::Vertices);
    let is_lossy = !text.is_ascii() && text.contains(char::REPLACEMENT_CHARACTER);
    let mut rows = Rows {
        layout,
        role,
        is_host,
        is_lossy,
        last_date: Default::default(),
        capture,
        is_pending: false,
        report,
        accept,
    };
    let (mut one, mut other) = (Vec::new(), Vec::new());
    layout.grammar.split(text, |found| match (found, &layout.names) {
        (Found::Row(&[from, to]), Some(names)) => {
            match (names.get(from, &mut one)?, names.get(to, &mut other)?) {
                (Some(source), Some(target)) => rows.push(&[source, target]),
                _ => {
                    rows.report.damaged(
                        lines.position,
                        format!("the vertices lack a name for the edge from {from} to {to}"),
                    );
                    Ok(())
                }
            }
        }
        (Found::Row(cells), _) => rows.push(cells),
        (Found::Fault(before, problem), _) => {
            rows.report
                .damaged(Position { line: Some(lines.first_line + before), ..lines.position }, problem);
            Ok(())
        }
    })?;
    rows.flush()
}

impl<F: FnMut(&Capture) -> Result<()>> Rows<'_, F> {
    fn flush(&mut self) -> Result<()> {
        if std::mem::take(&mut self.is_pending) { (self.accept)(self.capture) } else { Ok(()) }
    }

    #[inline]
    fn push(&mut self, cells: &[&str]) -> Result<()> {
        let layout = self.layout;
        if is_comment(cells) || cells == layout.header {
            self.report.tally.add(Counter::TitleLines, 1);
            return Ok(());
        }
        // A page's own row has no target, and comes before its links.
        let starts_page = self.role == Role::Page && cells[1].is_empty();
        self.report.tally.add(if starts_page { Counter::Pages } else { Counter::Rows }, 1);
        let row = Row { cells, layout, is_lossy: self.is_lossy };
        let link = if self.role == Role::Listed || starts_page { Ok(None) } else { row.link().map(Some) };
        let (source, link) = match link.and_then(|link| Ok((row.address(Meaning::Source)?, link))) {
            Ok(read) => read,
            Err(counter) => {
                self.report.tally.add(counter, 1);
                return Ok(());
            }
        };
        let date = row.cell(Meaning::Date).unwrap_or_default();
        // Comparing even two empty strings is a call.
        if date.len() + self.last_date.0.len() > 0 && date != self.last_date.0 {
            self.last_date = (date.to_owned(), dates::parse(date, layout.date_order));
        }
        let time = self.last_date.1;
        let has_pages = || !is_bare_host(source) || link.is_some_and(|link| !is_bare_host(link.href));
        let is_host = self.is_host && !(layout.columns.may_have_pages && has_pages());
        let goes_on = self.is_pending && link.is_some() && self.capture.url == source;
        if !(goes_on && (self.capture.time, self.capture.is_host) == (time, is_host)) {
            self.flush()?;
            self.capture.reset(source, self.role);
            (self.capture.time, self.capture.is_host, self.is_pending) = (time, is_host, true);
        }
        if let Some(link) = link {
            self.report.tally.add(Counter::Weighted, (link.weight != 1).into());
            self.capture.push(link);
        }
        Ok(())
    }
}

struct Row<'a> {
    cells: &'a [&'a str],
    layout: &'a Layout,
    is_lossy: bool,
}

impl<'a> Row<'a> {
    #[inline]
    fn cell(&self, meaning: Meaning) -> Option<&'a str> {
        self.cells.get(self.layout.columns.get(meaning)?).copied().filter(|cell| !cell.is_empty())
    }

    #[inline]
    fn address(&self, meaning: Meaning) -> Tallied<&'a str> {
        match self.cell(meaning) {
            None => Err(Counter::EmptyCells),
            Some(cell) if self.is_lossy && cell.contains(char::REPLACEMENT_CHARACTER) => {
                Err(Counter::NotUtf8)
            }
            Some(cell) => Ok(cell),
        }
    }

    #[inline(always)]
    fn link(&self) -> Tallied<Link<'a>> {
        let weight = self.cell(Meaning::Weight).map_or(Some(1), parse_weight).ok_or(Counter::BadWeight)?;
        let href = self.layout.target.as_deref().map_or_else(|| self.address(Meaning::Target), Ok)?;
        let link = Link { weight, ..Link::new(href, LinkKind::Anchor) };
        if self.layout.columns.has_details { self.with_details(link) } else { Ok(link) }
    }

    fn with_details(&self, link: Link<'a>) -> Tallied<Link<'a>> {
        let is = |meaning, value| {
            self.cell(meaning)
                .map_or(Ok(false), |cell| Ok(parse_flag(cell).ok_or(Counter::BadFlag)? == value))
        };
        let kind = match self.layout.columns.export.zip(self.cell(Meaning::Kind)) {
            _ if is(Meaning::NotLink, true)? => None,
            _ if is(Meaning::Redirect, true)? => Some(LinkKind::Redirect),
            _ if is(Meaning::Frame, true)? => Some(LinkKind::Frame),
            Some((export, word)) => export.kind(word),
            None => Some(LinkKind::Anchor),
        };
        let rel = self.cell(Meaning::Rel).unwrap_or_default();
        let nofollow = is(Meaning::Nofollow, true)?
            || is(Meaning::Follow, false)?
            || has_token(rel.as_bytes(), "nofollow");
        Ok(Link { kind: kind.ok_or(Counter::NoLink)?, nofollow, ..link })
    }
}
