//! Works out from a list's first lines how it is written, and what its rows mean.

use std::io;
use std::sync::Arc;

use super::LONGEST_ROW;
use super::column::Column;
use super::columns::ChosenColumns;
use super::dates;
use super::exports::Meaning;
use super::grammar::Grammar;
use super::reading::Reading;
use super::vertices::VertexNames;
use crate::input::report::{FileKind, FileReport};
use crate::input::window::{Stop, Window};
use crate::input::{DateOrder, InputOptions, Undirected, archive};

const SAMPLE_LINES: usize = 400;

/// The start of a list, and whether that is all of it. It grows past `size` if its lines are so long that few fit.
pub(crate) fn sample(window: &mut Window, mut size: usize) -> io::Result<(&[u8], bool)> {
    let has_lines = |bytes: &[u8]| memchr::memchr2_iter(b'\n', b'\r', bytes).nth(20).is_some();
    while window.ensure(size)? && size <= LONGEST_ROW && !has_lines(&window.bytes()[..size]) {
        size *= 2;
    }
    let sample = &window.bytes()[..window.bytes().len().min(size)];
    Ok((sample, sample.len() < size && window.stop == Some(Stop::End)))
}

pub(crate) struct Layout {
    pub(super) grammar: Grammar,
    pub(super) columns: ChosenColumns,
    /// The header's cells, which files that were joined repeat.
    pub(super) header: Vec<String>,
    /// Lines before the first row, empty ones apart: titles and the header.
    pub(super) lines_to_skip: usize,
    pub(super) date_order: Option<DateOrder>,
    /// What every URL of a URL list links to.
    pub(super) target: Option<String>,
    /// Whether a row that calls itself undirected is a link each way.
    pub(super) mirrors: bool,
    /// The user's flags that apply to it.
    obeyed: Vec<&'static str>,
    /// For the edges of a graph.
    pub names: Option<Arc<VertexNames>>,
}

impl Layout {
    /// `None` if the sample is no list at all; an error if it can be read in more than one way.
    pub fn detect(
        sample: &[u8],
        is_whole: bool,
        options: &InputOptions,
    ) -> std::result::Result<Option<Layout>, String> {
        let is_sure =
            options.input_format.is_some() || options.url_column.is_some() || options.source_column.is_some();
        if archive::is_binary(sample) && !is_sure {
            let is_half_zeros = sample.iter().filter(|&&byte| byte == 0).count() * 3 > sample.len();
            return match sample {
                [one, other, ..] if is_half_zeros && one | other > 32 && one & other == 0 => {
                    Err("this may be UTF-16 without a byte-order mark: save it as UTF-8".to_owned())
                }
                _ => Ok(None),
            };
        }
        let text = encoding_rs::UTF_8.decode(sample).0;
        let whole_lines = if is_whole { None } else { text.rfind(['\n', '\r']) };
        let lines = text[..whole_lines.unwrap_or(text.len())].split(['\n', '\r']);
        let lines: Vec<&str> = lines.filter(|line| !line.trim().is_empty()).collect();
        let mut doubt = None;
        let (grammar, header, lines_to_skip, rows) = match Grammar::recognise(&lines, options.input_format)? {
            Some((grammar, titles)) => {
                let rows = grammar.sample_rows(&lines[titles..]);
                (grammar, Vec::new(), titles, rows)
            }
            None => match Reading::best(&lines[..lines.len().min(SAMPLE_LINES)], is_sure, options)? {
                Some(Reading { dialect, header, lines_to_skip, rows, warning, .. }) => {
                    doubt = warning;
                    (Grammar::Cells(dialect), header.unwrap_or_default(), lines_to_skip, rows)
                }
                None => return Ok(None),
            },
        };
        let names = grammar.column_names().unwrap_or_else(|| header.clone());
        let sampled = Column::all(&names, &rows);
        if matches!(grammar, Grammar::Json(_))
            && !is_sure
            && !sampled.iter().any(|column| column.holds_addresses)
        {
            return Ok(None);
        }
        if matches!(grammar, Grammar::CrawlLog | Grammar::Adjacency(_) | Grammar::Tuples)
            && options.chosen_columns().any(|(_, column)| column.trim().parse::<usize>().is_ok())
        {
            return Err(format!("the columns of this kind of list go by name: {}", names.join(", ")));
        }
        let mut columns = ChosenColumns::choose(&sampled, grammar == Grammar::Edges, options)?;
        columns.warnings.extend(doubt);
        let shown_order = || dates::order(sampled[columns.get(Meaning::Date)?].cells.iter().copied());
        let date_order = options.date_order.or_else(shown_order);
        let target = options
            .target
            .clone()
            .filter(|_| columns.get(Meaning::Target).is_none() && grammar != Grammar::Vertices);
        let mut obeyed: Vec<&str> = options.chosen_columns().map(|(flag, _)| flag).collect();
        obeyed.extend(target.as_ref().map(|_| "--target"));
        obeyed.extend(options.date_order.and(columns.get(Meaning::Date)).map(|_| "--date-order"));
        let has_kinds = columns.get(Meaning::Kind).is_some();
        obeyed.extend(options.undirected.filter(|_| has_kinds).map(|_| "--undirected"));
        let mirrors = has_kinds && options.undirected != Some(Undirected::Forward);
        Ok(Some(Layout {
            grammar,
            columns,
            header,
            lines_to_skip,
            date_order,
            target,
            mirrors,
            obeyed,
            names: None,
        }))
    }

    /// Whether a column of a table with tabs is read. In any other list, all may be.
    pub fn uses(&self, column: usize) -> bool {
        !matches!(self.grammar, Grammar::Cells(dialect) if dialect.separator == b'\t')
            || self.columns.used().contains(&Some(column))
    }

    pub(super) fn kind(&self) -> FileKind {
        match self.columns.get(Meaning::Target) {
            None if self.grammar == Grammar::Vertices => FileKind::Vertices,
            None if self.target.is_none() => FileKind::UrlList,
            _ if self.columns.are_hosts => FileKind::HostTable,
            _ => FileKind::LinkTable,
        }
    }

    pub fn holds_vertices(&self) -> bool {
        self.grammar == Grammar::Vertices
    }

    pub fn holds_edges(&self) -> bool {
        self.grammar == Grammar::Edges
    }

    pub fn describe(&self, report: &mut FileReport) {
        report.kind = report.kind.max(self.kind());
        report.reading.push(format!("form: {}", self.grammar.describe()));
        report.reading.extend_from_slice(&self.columns.reading);
        report.reading.extend(self.target.iter().map(|target| format!("target: {target}")));
        report.reading.extend(
            self.date_order.map(|order| {
                format!("dates: {} first", if order == DateOrder::Dmy { "day" } else { "month" })
            }),
        );
        report.lacks.extend(self.columns.lacks.iter().map(|&lack| lack.into()));
        report.obeyed.extend(self.obeyed.iter().map(|&flag| flag.into()));
        report.warnings.extend_from_slice(&self.columns.warnings);
        if self.grammar == Grammar::CrawlLog && self.kind() == FileKind::LinkTable {
            report
                .warnings
                .push("a crawl log has one referrer for each URL, so links are undercounted".to_owned());
        }
    }
}
