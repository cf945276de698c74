//! What the page's scripts are told, as JSON. `assets/asking.js` describes each answer.

use serde_json::{Value, json};

use super::Served;
use super::query::Query;
use crate::common::{Counter, Error, Resources, Result, Workspace, refuse};
use crate::dataflow::Counted;
use crate::input::crawl_label;
use crate::method::{Derived, Drawing, Shape, segment_at};
use crate::output::{Cell, Kind};
use crate::segment::{Level, Segmenter};
use crate::store::Store;
use crate::web::map::Map;

const PAGE_ROWS: usize = 50;
const MOST_PAGE_ROWS: usize = 1000;
const MOST_MAP_NODES: usize = 2000;

/// Which rows of a table to send.
#[derive(Default)]
pub(super) struct Page {
    pub offset: usize,
    pub limit: Option<usize>,
    /// Only rows whose first cell has this text, in any letter case.
    pub contains: String,
}

pub(super) fn store(served: &Served) -> Result<Value> {
    let mut status = Store::open(&served.store)?.status()?;
    for crawl in &mut status.crawls {
        (crawl.name, crawl.files) = (crawl_label(&crawl.name), Vec::new());
    }
    Ok(
        json!({ "commit": status.commit, "crawls": status.crawls, "input": served.defaults.input, "defaults": served.defaults.keys }),
    )
}

/// The method of a count, and what it read and left out.
fn account(query: &Query, counted: &Counted) -> Result<Value> {
    let (summary, tally) = (&counted.summary, counted.summary.account().1);
    Ok(json!({
        "command": query.command,
        "methods": Vec::from_iter(summary.methods().map(|(_, method)| method)),
        "counting": query.analysis.settled_by(&tally)?.method.counting(),
        "warnings": Vec::from_iter(summary.warnings()),
        "notes": Vec::from_iter(summary.notes()),
        "read": { "pages": tally.get(Counter::Pages), "rows": tally.get(Counter::Rows), "links": tally.links_read(), "kept": tally.links_kept() },
        "leftOut": Vec::from_iter(tally.left_out().map(|(counter, amount)| (counter.words(), amount))),
    }))
}

pub(super) fn table(served: &Served, query: &Query, page: &Page, resources: &Resources) -> Result<Value> {
    let counted = query.count(&served.store, resources)?;
    let (table, limit, wanted) = (
        &counted.tables[0],
        page.limit.unwrap_or(PAGE_ROWS).min(MOST_PAGE_ROWS),
        page.contains.to_lowercase(),
    );
    let (mut rows, mut length) = (Vec::new(), 0);
    table.for_each(|row| {
        if wanted.is_empty() || row.keys().next().is_some_and(|key| key.to_lowercase().contains(&wanted)) {
            let cell = |cell| match cell {
                Cell::Text(text) => json!(text),
                Cell::Whole(number) => json!(number),
                Cell::Decimal(number) | Cell::Real(number) => json!(number),
            };
            rows.extend(
                (length >= page.offset && rows.len() < limit).then(|| Vec::from_iter(row.cells().map(cell))),
            );
            length += 1;
        }
        resources.progress.check()
    })?;
    let columns = table
        .columns
        .names
        .iter()
        .zip(&table.columns.kinds)
        .map(|(name, &kind)| json!({ "name": name, "isNumber": kind != Kind::Text }));
    let (columns, total) = (Vec::from_iter(columns), table.total() as f64);
    Ok(
        json!({ "account": account(query, &counted)?, "columns": columns, "rows": rows, "length": length, "total": total }),
    )
}

pub(super) fn map(served: &Served, query: &Query, resources: &Resources) -> Result<Value> {
    let most = match (&query.analysis.method.shape, query.analysis.derived.as_deref()) {
        (Shape::Colinks(colinks), None | Some(Derived::Drawing(_))) => colinks.nodes,
        (_, Some(Derived::Drawing(Drawing { most_nodes, .. }))) => *most_nodes,
        _ => None,
    };
    query.analysis.check_format(crate::output::Format::Gexf)?;
    if most.is_none_or(|most| most > MOST_MAP_NODES) {
        refuse!("a map needs --nodes, and shows at most {MOST_MAP_NODES}");
    }
    let counted = query.count(&served.store, resources)?;
    let map = Map::new(&counted.tables[0], |_| true, &Workspace::new(resources)?)?;
    Ok(json!({ "account": account(query, &counted)?, "map": map }))
}

/// The segment that a text stands for, and those above it. A bare word that is no TLD stands for none.
pub(super) fn segment(segmenter: &Segmenter, text: &str, level: Option<Level>) -> Result<Value> {
    let text = text.trim();
    if let Some(name) = segmenter.chosen_site(text).or((text == "(ip)").then(|| text.to_owned())) {
        return Ok(json!([{ "level": level.unwrap_or(Level::Site), "name": name }]));
    }
    let typed = text.trim_start_matches('.').to_lowercase();
    if level.is_none() && !typed.contains(['.', '/']) && !segmenter.is_suffix(&typed) {
        return Ok(json!([]));
    }
    let cut = segmenter
        .cut(text.trim_start_matches('.'))
        .map_err(|why| Error::Usage(format!("{text:?} is rejected: {why}")))?;
    let (host, site) = (cut.get(Level::Domain), cut.get(Level::Site));
    let level = level.unwrap_or(match cut.get(Level::Url).strip_prefix(host) {
        _ if segmenter.is_suffix(&typed) && typed.contains('.') => Level::Stld,
        _ if segmenter.is_suffix(&typed) => Level::Tld,
        Some("/") if host.trim_start_matches("www.") == site => Level::Site,
        Some("/") => Level::Domain,
        _ if cut.get(Level::Page) == site => Level::Site,
        _ => Level::Page,
    });
    let own = segment_at(level, text, segmenter)?;
    let mut levels = Vec::from_iter(
        Level::ALL.iter().filter(|&&above| above < level).map(|&above| (above, cut.get(above))),
    );
    levels.dedup_by_key(|(_, name)| *name);
    levels.retain(|(_, name)| *name != own);
    Ok(levels
        .into_iter()
        .chain([(level, own.as_str())])
        .map(|(level, name)| json!({ "level": level, "name": name }))
        .collect())
}
