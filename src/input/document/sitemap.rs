//! A sitemap's pages, each with the date of its last change.

use super::text::DocumentText;
use super::xml::{self, Step};
use super::{DocumentRows, Parsed, suggest_columns};
use crate::common::Counter;
use crate::input::InputOptions;
use crate::input::report::FileReport;

const FIELDS: [&str; 4] = ["loc", "lastmod", "changefreq", "priority"];

pub(super) fn read(
    text: &mut DocumentText,
    table: &mut DocumentRows<'_>,
    options: &mut InputOptions,
    report: &mut FileReport,
) -> Parsed {
    suggest_columns(options, "loc", Some("lastmod"));
    table.push(FIELDS)?;
    let mut cells: [String; 4] = Default::default();
    // Images, videos and translations have a `loc` too, but in another namespace than their page.
    let (mut page_prefix, mut is_own) = (String::new(), false);
    xml::walk(text, |step, depth, _| {
        match (step, depth) {
            (Step::Open(tag), 1) => (page_prefix, cells) = (tag.prefix().to_owned(), Default::default()),
            (Step::Open(tag), 2) => is_own = tag.prefix() == page_prefix,
            (Step::Close(name, content), 2) if is_own => match FIELDS.iter().position(|field| *field == name)
            {
                Some(0) if !cells[0].is_empty() => return super::damage("this <url> has a second <loc>"),
                Some(at) => content.clone_into(&mut cells[at]),
                None => {}
            },
            (Step::Close("url", _), 1) if cells[0].is_empty() => report.tally.add(Counter::EmptyCells, 1),
            (Step::Close("url", _), 1) => table.push(cells.iter().map(String::as_str))?,
            _ => {}
        }
        Ok(())
    })
}
