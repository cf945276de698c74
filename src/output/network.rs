//! A table of edges, in the formats of network tools.

use std::io::{self, Write};

use foldhash::HashMap;
use serde_json::json;

use super::lines::write_csv_text;
use super::{Edges, Format, Kind, NOT_XML, Table};
use crate::error::refuse;
use crate::{Error, Result};

/// Their names are held in memory.
const MOST_NODES: usize = 5_000_000;
/// A hundred million cells.
const MOST_NODES_IN_MATRIX: usize = 10_000;

struct Network<'a> {
    table: &'a Table,
    is_directed: bool,
    /// In order of name, each with the sum of its edges' weights.
    nodes: Vec<(String, u128)>,
}

pub(super) fn write(table: &Table, format: Format, out: &mut impl Write) -> Result<()> {
    let network =
        Network::new(table, if format == Format::Matrix { MOST_NODES_IN_MATRIX } else { MOST_NODES })?;
    match format {
        Format::Matrix => network.matrix(out),
        Format::Gexf => network.gexf(out),
        Format::Graphml => network.graphml(out),
        Format::Pajek => network.pajek(out),
        _ => network.vosviewer(out),
    }
}

macro_rules! put {
    ($($arguments:tt)*) => { writeln!($($arguments)*).map_err(Error::Output) };
}

fn xml(text: &str) -> String {
    htmlize::escape_all_quotes(text.replace(NOT_XML, "\u{fffd}")).into_owned()
}

impl<'a> Network<'a> {
    fn new(table: &'a Table, most: usize) -> Result<Network<'a>> {
        let (mut nodes, is_directed) = (HashMap::default(), table.columns.edges == Some(Edges::Directed));
        for row in table.rows()? {
            let row = row?;
            row.cells
                .into_iter()
                .take(2)
                .for_each(|end| *nodes.entry(end).or_default() += u128::from(row.count));
            if nodes.len() > most {
                let flags =
                    if is_directed { "--top or --min-count" } else { "--nodes, --top or --min-count" };
                return Err(Error::TooLarge(format!(
                    "this format holds up to {most} nodes, and the result has more: shrink it with {flags}"
                )));
            }
        }
        let mut nodes: Vec<(String, u128)> = nodes.into_iter().collect();
        nodes.sort_unstable();
        Ok(Network { table, is_directed, nodes })
    }

    /// Visits each edge's number and its ends', all from 1, and its cells from the count on.
    fn for_each_edge(&self, mut visit: impl FnMut([usize; 3], &[String]) -> Result<()>) -> Result<()> {
        let id = |name: &String| self.nodes.partition_point(|(known, _)| known <= name);
        for (number, row) in (1..).zip(self.table.rows()?) {
            let row = row?;
            if row.count > 0 {
                visit([number, id(&row.cells[0]), id(&row.cells[1])], &row.cells[2..])?;
            }
        }
        Ok(())
    }

    fn labels(&self) -> impl Iterator<Item = (usize, &str)> {
        (1..).zip(self.nodes.iter().map(|(name, _)| name.as_str()))
    }

    /// The name and the XML type of each column after the count.
    fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        let types =
            self.table.columns.kinds.iter().map(|&kind| if kind == Kind::Whole { "long" } else { "double" });
        self.table.columns.names.iter().copied().zip(types).skip(3)
    }

    fn direction(&self) -> &'static str {
        if self.is_directed { "directed" } else { "undirected" }
    }

    fn matrix(&self, out: &mut impl Write) -> Result<()> {
        let mut rows = vec![Vec::new(); self.nodes.len()];
        let index = |name: &String| self.nodes.binary_search_by(|(known, _)| known.cmp(name)).ok();
        for row in self.table.held_rows() {
            let row = row?;
            if let Some((from, to)) = index(&row.cells[0]).zip(index(&row.cells[1])) {
                rows[from].push((to, row.count));
                rows[to].extend((!self.is_directed).then_some((from, row.count)));
            }
        }
        // A pair without a row has no links, unless its row may have been cut.
        let absent = self.table.is_complete.then_some(0);
        let write = || -> io::Result<()> {
            self.labels()
                .try_for_each(|(_, name)| out.write_all(b",").and_then(|()| write_csv_text(name, out)))?;
            for ((id, name), edges) in self.labels().zip(rows) {
                let mut counts = vec![absent; self.nodes.len()];
                counts[id - 1] = if self.is_directed { absent } else { Some(0) };
                edges.into_iter().for_each(|(to, count)| counts[to] = Some(count));
                writeln!(out).and_then(|()| write_csv_text(name, out))?;
                counts.iter().try_for_each(|count| match count {
                    Some(count) => write!(out, ",{count}"),
                    None => out.write_all(b","),
                })?;
            }
            writeln!(out)
        };
        write().map_err(Error::Output)
    }

    fn gexf(&self, out: &mut impl Write) -> Result<()> {
        put!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        put!(out, r#"<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">"#)?;
        put!(
            out,
            r#"<graph mode="static" defaultedgetype="{}"><attributes class="edge">"#,
            self.direction()
        )?;
        self.attributes().try_for_each(|(name, kind)| {
            put!(out, r#"<attribute id="{name}" title="{name}" type="{kind}"/>"#)
        })?;
        put!(out, "</attributes><nodes>")?;
        self.labels().try_for_each(|(id, name)| put!(out, r#"<node id="{id}" label="{}"/>"#, xml(name)))?;
        put!(out, "</nodes><edges>")?;
        self.for_each_edge(|[id, from, to], numbers| {
            let value = |((name, _), value): ((&str, &str), _)| {
                format!(r#"<attvalue for="{name}" value="{value}"/>"#)
            };
            let values: String = self.attributes().zip(&numbers[1..]).map(value).collect();
            let values = if values.is_empty() { values } else { format!("<attvalues>{values}</attvalues>") };
            put!(
                out,
                r#"<edge id="{id}" source="{from}" target="{to}" weight="{}">{values}</edge>"#,
                numbers[0]
            )
        })?;
        put!(out, "</edges></graph></gexf>")
    }

    fn graphml(&self, out: &mut impl Write) -> Result<()> {
        put!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        put!(out, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
        put!(out, r#"<key id="label" for="node" attr.name="label" attr.type="string"/>"#)?;
        let keys = || [("weight", "double")].into_iter().chain(self.attributes());
        keys().try_for_each(|(name, kind)| {
            put!(out, r#"<key id="{name}" for="edge" attr.name="{name}" attr.type="{kind}"/>"#)
        })?;
        put!(out, r#"<graph edgedefault="{}">"#, self.direction())?;
        self.labels().try_for_each(|(id, name)| {
            put!(out, r#"<node id="n{id}"><data key="label">{}</data></node>"#, xml(name))
        })?;
        self.for_each_edge(|[_, from, to], numbers| {
            let value =
                |((name, _), value): ((&str, &str), _)| format!(r#"<data key="{name}">{value}</data>"#);
            let values: String = keys().zip(numbers).map(value).collect();
            put!(out, r#"<edge source="n{from}" target="n{to}">{values}</edge>"#)
        })?;
        put!(out, "</graph></graphml>")
    }

    /// Pajek has no way to escape a quote, and its readers differ on a backslash. It reads only Windows line ends.
    fn pajek(&self, out: &mut impl Write) -> Result<()> {
        put!(out, "*Vertices {}\r", self.nodes.len())?;
        self.labels().try_for_each(|(id, name)| {
            put!(out, "{id} \"{}\"\r", name.replace('"', "%22").replace('\\', "%5C"))
        })?;
        put!(out, "{}\r", if self.is_directed { "*Arcs" } else { "*Edges" })?;
        self.for_each_edge(|[_, from, to], numbers| put!(out, "{from} {to} {}\r", numbers[0]))
    }

    fn vosviewer(&self, out: &mut impl Write) -> Result<()> {
        if self.nodes.len() < 3 {
            refuse!("VOSviewer needs at least three nodes, and this result has {}", self.nodes.len());
        }
        put!(out, r#"{{"network": {{"items": ["#)?;
        for (id, (name, sum)) in (1..).zip(&self.nodes) {
            let mut item = json!({ "id": id, "label": name, "weights": { "count": *sum as f64 } });
            // A name from --sites is no address.
            if let Some(url) = url::Url::parse(&format!("http://{name}")).ok().filter(|_| name.contains('.'))
            {
                item["url"] = json!(url.as_str());
            }
            put!(out, "{}{item}", if id > 1 { "," } else { "" })?;
        }
        put!(out, r#"], "links": ["#)?;
        self.for_each_edge(|[id, from, to], numbers| {
            let comma = if id > 1 { "," } else { "" };
            put!(out, r#"{comma}{{"source_id":{from},"target_id":{to},"strength":{}}}"#, numbers[0])
        })?;
        put!(out, "]}}}}")
    }
}
