//! Lists that are not written in rows: network files, sitemaps and the CDX server's JSON.
//!
//! Each is read once, as `text`, and rewritten as a temporary table for the table reader. Faults are found here,
//! where their lines in the real file are known.

mod cdx;
mod gexf;
mod gml;
mod graphml;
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
    Sitemap,
    CdxJson,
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
        '[' => cdx::suits(text).then_some(DocumentFormat::CdxJson)?,
        '{' => {
            let start: String = text.chars().filter(|mark| !mark.is_whitespace()).take(20).collect();
            return start.starts_with(r#"{"network":{"items":"#).then_some(Recognised::Vosviewer);
        }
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
            DocumentFormat::Sitemap => "sitemap",
            DocumentFormat::CdxJson => "the CDX server's JSON",
        }
    }
}

pub(super) enum Rewritten {
    /// Tab-separated text, and the options to read it with.
    Table(File, Box<InputOptions>),
    /// A network of something else than web addresses, and what to say of it.
    Unrelated(String),
}

pub(super) fn rewrite(
    format: DocumentFormat,
    window: Window,
    name: &str,
    options: &InputOptions,
    workspace: &Workspace,
    report: &mut FileReport,
) -> Result<Rewritten> {
    report.reading.push(format!("form: {}", format.name()));
    let mut text = DocumentText::new(window, workspace.progress.clone());
    let mut table = DocumentRows::new(workspace)?;
    let mut table_options = InputOptions { input_format: Some(InputFormat::Tsv), ..options.clone() };
    if let DocumentFormat::Sitemap | DocumentFormat::CdxJson = format {
        let read = match format {
            DocumentFormat::Sitemap => sitemap::read(&mut text, &mut table, &mut table_options, report),
            _ => cdx::read(&mut text, &mut table, &mut table_options, report),
        };
        text.settle(read, name, report)?;
    } else {
        let mut network = Network::new(name, options, workspace)?;
        let read = match format {
            DocumentFormat::Gml => gml::read(&mut text, &mut network),
            DocumentFormat::Gexf => gexf::read(&mut text, &mut network),
            DocumentFormat::Graphml => graphml::read(&mut text, &mut network),
            DocumentFormat::Pajek => pajek::read(&mut text, &mut network),
            DocumentFormat::Matrix => matrix::read(&mut text, &mut network),
            DocumentFormat::Sitemap | DocumentFormat::CdxJson => {
                unreachable!("these are lists, and no networks")
            }
        };
        text.settle(read, name, report)?;
        if let Some(problem) = network.lacks_addresses().filter(|_| report.damage.is_empty()) {
            return Ok(Rewritten::Unrelated(problem));
        }
        network.write(&mut table, report)?;
        report.obeyed.extend(options.chosen_columns().map(|(flag, _)| flag.into()));
        report.obeyed.extend(["--node-attribute", "--undirected"].map(Into::into));
        (table_options.weight_column, table_options.date_column) = (None, None);
    }
    Ok(Rewritten::Table(table.finish()?, Box::new(table_options)))
}

/// Tab-separated text in a temporary file.
struct DocumentRows<'a> {
    file: BufWriter<File>,
    line: Vec<u8>,
    workspace: &'a Workspace,
}

impl<'a> DocumentRows<'a> {
    fn new(workspace: &'a Workspace) -> Result<DocumentRows<'a>> {
        Ok(DocumentRows { file: BufWriter::new(workspace.temporary_file()?), line: Vec::new(), workspace })
    }

    fn push<'c>(&mut self, cells: impl IntoIterator<Item = &'c str>) -> Result<()> {
        self.line.clear();
        for cell in cells {
            // A browser passes over these in an address too.
            self.line.extend(cell.trim().bytes().filter(|byte| !b"\t\r\n".contains(byte)));
            self.line.push(b'\t');
        }
        self.line.pop();
        self.line.push(b'\n');
        self.file.write_all(&self.line).map_err(|error| self.workspace.temporary_failure(error))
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
