//! Lists that are not written in rows: network files, sitemaps, JSON documents and HAR.
//!
//! Each is read once, as `text`, and rewritten as a temporary table or archive for those readers. Faults are found here,
//! where their lines in the real file are known.

mod cdx;
mod gdf;
mod gexf;
mod gml;
mod graphml;
mod har;
mod json;
mod matrix;
mod network;
mod pajek;
mod sitemap;
mod text;
mod xml;

use std::fs::File;
use std::io::{BufWriter, Seek, Write};

use network::Network;
use text::DocumentText;

use super::report::FileReport;
use super::swelling::Allowance;
use super::window::Window;
use super::{InputFormat, InputOptions};
use crate::common::{Error, Result, Workspace};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum DocumentFormat {
    Gml,
    Gexf,
    Graphml,
    Pajek,
    Matrix,
    Gdf,
    Sitemap,
    CdxJson,
    Json,
    Har,
}

/// A document that can be read, or one that is known only so that the user can be told what to give instead.
pub(super) enum Recognised {
    Readable(DocumentFormat),
    SitemapIndex,
    Vosviewer,
}

/// Why reading stops.
enum DocumentFault {
    /// What came before is kept.
    Damage(String),
    /// Nothing of the file can be trusted.
    Refused(String),
    Failed(Error),
}

type Parsed<T = ()> = std::result::Result<T, DocumentFault>;

impl From<Error> for DocumentFault {
    fn from(error: Error) -> DocumentFault {
        DocumentFault::Failed(error)
    }
}

impl From<std::io::Error> for DocumentFault {
    /// [`DocumentText`] keeps a failure of the file itself, so that it is not taken for damage in the end.
    fn from(error: std::io::Error) -> DocumentFault {
        DocumentFault::Damage(error.to_string())
    }
}

fn damage<T>(problem: impl Into<String>) -> Parsed<T> {
    Err(DocumentFault::Damage(problem.into()))
}

pub(super) fn recognise(sample: &[u8], is_whole: bool) -> Option<Recognised> {
    if sample.starts_with(b"WARC/") {
        return None;
    }
    let decoded = encoding_rs::UTF_8.decode(sample).0;
    let text = decoded.trim_start();
    Some(Recognised::Readable(match text.chars().next()? {
        '<' => match xml::root(text)?.as_str() {
            "gexf" => DocumentFormat::Gexf,
            "graphml" => DocumentFormat::Graphml,
            "urlset" => DocumentFormat::Sitemap,
            "sitemapindex" => return Some(Recognised::SitemapIndex),
            _ => return None,
        },
        '[' if cdx::suits(text) => DocumentFormat::CdxJson,
        '[' | '{' => match String::from_iter(text.chars().filter(|mark| !mark.is_whitespace()).take(20)) {
            start if start.starts_with(r#"{"network":{"items":"#) => return Some(Recognised::Vosviewer),
            start if start.starts_with(r#"{"log":{"#) => DocumentFormat::Har,
            _ => json::suits(text, is_whole).then_some(DocumentFormat::Json)?,
        },
        _ if gdf::suits(text) => DocumentFormat::Gdf,
        _ if pajek::suits(text) => DocumentFormat::Pajek,
        _ if gml::suits(text) => DocumentFormat::Gml,
        _ => matrix::separator(&decoded, is_whole).map(|_| DocumentFormat::Matrix)?,
    }))
}

impl DocumentFormat {
    pub fn name(self) -> &'static str {
        match self {
            DocumentFormat::Gml => "GML",
            DocumentFormat::Gexf => "GEXF",
            DocumentFormat::Graphml => "GraphML",
            DocumentFormat::Pajek => "Pajek",
            DocumentFormat::Matrix => "square matrix",
            DocumentFormat::Gdf => "GDF",
            DocumentFormat::Json => "JSON",
            DocumentFormat::Har => "HAR",
            DocumentFormat::Sitemap => "sitemap",
            DocumentFormat::CdxJson => "the CDX server's JSON",
        }
    }
}

pub(super) enum Rewritten {
    /// A table or an archive, and the options to read it with.
    Text(File, Box<InputOptions>),
    /// A document of something else than web addresses, and what to say of it.
    Unrelated(String),
}

pub(super) fn rewrite(
    format: DocumentFormat,
    window: Window,
    allowance: &Allowance,
    options: &InputOptions,
    workspace: &Workspace,
    report: &mut FileReport,
) -> Result<Rewritten> {
    report.reading.push(format!("form: {}", format.name()));
    let (mut text, name) = (DocumentText::new(window, workspace.progress.clone()), &allowance.name);
    let mut rows = DocumentRows::new(allowance, workspace)?;
    let read_as = |format| InputOptions { input_format: Some(format), ..options.clone() };
    let mut own_options =
        read_as(if format == DocumentFormat::Har { InputFormat::Warc } else { InputFormat::Tsv });
    let mut network = None;
    let start = || Network::new(allowance, options, workspace);
    let read = match format {
        DocumentFormat::Sitemap => sitemap::read(&mut text, &mut rows, &mut own_options, report),
        DocumentFormat::CdxJson => cdx::read(&mut text, &mut rows, &mut own_options, report),
        DocumentFormat::Har => har::read(&mut text, &mut rows, report),
        DocumentFormat::Gml => gml::read(&mut text, network.insert(start()?)),
        DocumentFormat::Gexf => gexf::read(&mut text, network.insert(start()?)),
        DocumentFormat::Graphml => graphml::read(&mut text, network.insert(start()?)),
        DocumentFormat::Pajek => pajek::read(&mut text, network.insert(start()?)),
        DocumentFormat::Matrix => matrix::read(&mut text, network.insert(start()?)),
        DocumentFormat::Gdf => gdf::read(&mut text, network.insert(start()?)),
        DocumentFormat::Json => {
            let mut arrays = json::Arrays::new(allowance, workspace);
            let read = arrays.read(&mut text);
            if !arrays.have_addresses() && matches!(read, Ok(()) | Err(DocumentFault::Damage(_))) {
                text.settle(Ok(()), name, report)?;
                let problem = match read {
                    Ok(()) => "this is JSON, but no array in it holds URLs or links",
                    Err(_) => "this JSON is broken, or nested more than 127 deep, before any URL or link",
                };
                return Ok(Rewritten::Unrelated(problem.to_owned()));
            } else if !arrays.are_network() {
                text.settle(read, name, report)?;
                let (array, lines) = arrays.into_table()?;
                report.reading.push(format!("rows: the array {array:?}"));
                return Ok(Rewritten::Text(lines, Box::new(read_as(InputFormat::Jsonl))));
            }
            read.and(arrays.read_network(network.insert(start()?)))
        }
    };
    text.settle(read, name, report)?;
    if let Some(network) = network {
        if let Some(problem) = network.lacks_addresses().filter(|_| report.damage.is_empty()) {
            return Ok(Rewritten::Unrelated(problem));
        }
        network.write(&mut rows, report)?;
        report.obeyed.extend(options.chosen_columns().map(|(flag, _)| flag.into()));
        report.obeyed.extend(["--node-attribute", "--undirected"].map(Into::into));
        (own_options.weight_column, own_options.date_column) = (None, None);
    }
    Ok(Rewritten::Text(rows.finish()?, Box::new(own_options)))
}

/// Rows in a temporary file.
struct DocumentRows<'a> {
    file: BufWriter<File>,
    line: Vec<u8>,
    made: u64,
    allowance: &'a Allowance,
    workspace: &'a Workspace,
}

impl<'a> DocumentRows<'a> {
    fn new(allowance: &'a Allowance, workspace: &'a Workspace) -> Result<DocumentRows<'a>> {
        let file = BufWriter::new(workspace.temporary_file()?);
        Ok(DocumentRows { file, line: Vec::new(), made: 0, allowance, workspace })
    }

    /// Writes cells with tabs between them.
    fn push<'c>(&mut self, cells: impl IntoIterator<Item = &'c str>) -> Result<()> {
        let mut line = std::mem::take(&mut self.line);
        line.clear();
        for cell in cells {
            // A browser passes over these in an address too.
            cell.trim().split(['\t', '\r', '\n']).for_each(|piece| line.extend_from_slice(piece.as_bytes()));
            line.push(b'\t');
        }
        line.pop();
        line.push(b'\n');
        self.push_bytes(&line).map(|()| self.line = line)
    }

    fn push_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.made += bytes.len() as u64;
        self.allowance.check(self.made)?;
        self.file.write_all(bytes).map_err(|error| self.workspace.temporary_failure(error))
    }

    fn finish(self) -> Result<File> {
        let failure = |error| self.workspace.temporary_failure(error);
        let mut file = self.file.into_inner().map_err(|error| failure(error.into_error()))?;
        file.rewind().map_err(failure)?;
        Ok(file)
    }
}

/// Makes these the columns of a URL list, unless the user has chosen others.
fn suggest_columns(options: &mut InputOptions, url: &str, date: Option<&str>) {
    if options.source_column.is_none() && options.target_column.is_none() {
        options.url_column.get_or_insert_with(|| url.to_owned());
    }
    options.date_column = options.date_column.take().or(date.map(str::to_owned));
}
