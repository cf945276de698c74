//! Decodes a list and cuts it into chunks of whole rows.

use std::io;

use encoding_rs::{Decoder, UTF_8};

use super::LONGEST_ROW;
use super::Layout;
use super::cells::Dialect;
use super::grammar::Grammar;
use crate::common::Counter;
use crate::input::report::{FileReport, Position};
use crate::input::window::{Stop, Window};

/// Whole rows, and where they start.
#[derive(Default)]
pub(crate) struct Lines {
    pub text: String,
    pub(super) position: Position,
    pub(super) first_line: u64,
}

pub(crate) struct Framer {
    window: Window,
    decoder: Decoder,
    dialect: Dialect,
    grammar: Grammar,
    /// The unfinished row that the last chunk ended with.
    carried: String,
    /// The start of the current line is missing, so its rest is dropped.
    lost: bool,
    lines_to_skip: usize,
    has_header: bool,
    lines_passed: u64,
}

impl Framer {
    pub fn new(window: Window, layout: &Layout, lost: bool) -> Framer {
        Framer {
            window,
            decoder: UTF_8.new_decoder(),
            dialect: if let Grammar::Cells(dialect) | Grammar::Adjacency(dialect) = layout.grammar {
                dialect
            } else {
                Dialect { separator: b'\n', quoted: false }
            },
            grammar: layout.grammar.clone(),
            carried: String::new(),
            lost: lost && layout.lines_to_skip == 0,
            lines_to_skip: layout.lines_to_skip,
            has_header: !layout.header.is_empty() || matches!(layout.grammar, Grammar::Cdx(_)),
            lines_passed: 0,
        }
    }

    /// Returns false once the file has no more.
    pub fn fill(&mut self, lines: &mut Lines, report: &mut FileReport) -> io::Result<bool> {
        let (chunk, size) = (&mut lines.text, self.window.piece_size);
        chunk.clone_from(&self.carried);
        let has_more = self.window.ensure(size)?;
        let is_last = !has_more && self.window.stop == Some(Stop::End);
        let position = self.window.position();
        let bytes = &self.window.bytes()[..self.window.bytes().len().min(size)];
        chunk.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let (_, length, _) = self.decoder.decode_to_string(bytes, chunk, is_last);
        self.window.consume(length);
        if is_last {
            chunk.push('\n');
        }
        self.skip_lines(chunk, report);

        (lines.position, lines.first_line) = (position, self.lines_passed + 1);
        let mut end = self.rows_end(chunk, position, !has_more, report);
        if self.grammar == Grammar::SocSciBot && !is_last {
            let links = chunk[..end].split_inclusive(['\n', '\r']).rev();
            end -= links.take_while(|line| line.starts_with(['\t', '\n', '\r'])).map(str::len).sum::<usize>();
        }
        if chunk.len() - end > LONGEST_ROW {
            report.tally.add(Counter::Oversized, 1);
            chunk.truncate(end);
            self.lost = true;
        }
        end = end.min(chunk.len());
        self.carried.clear();
        self.carried.push_str(&chunk[end..]);
        chunk.truncate(end);
        self.pass(chunk);
        if !has_more && self.window.cross_gap(report) {
            self.carried.clear();
            self.lost = true;
        }
        Ok(!is_last)
    }

    /// Cells without quotes have no fault that is told by its line.
    fn pass(&mut self, text: &str) {
        if self.dialect.quoted || !matches!(self.grammar, Grammar::Cells(_)) {
            self.lines_passed += count_lines(text);
        }
    }

    fn skip_lines(&mut self, chunk: &mut String, report: &mut FileReport) {
        let mut start = 0;
        while self.lost || self.lines_to_skip > 0 {
            let Some(length) = chunk[start..].find(['\n', '\r']) else {
                start = if self.lost { chunk.len() } else { start };
                break;
            };
            let line = &chunk[start..start + length];
            if !std::mem::take(&mut self.lost) && !line.trim().is_empty() {
                self.lines_to_skip -= 1;
                let is_header = self.lines_to_skip == 0 && self.has_header;
                report
                    .tally
                    .add(Counter::TitleLines, (!is_header && line.contains(char::is_alphanumeric)).into());
            }
            start += length + 1;
        }
        self.pass(&chunk[..start]);
        chunk.drain(..start);
    }

    /// Where the last whole row ends. A line with a quote that is never closed is reported and emptied.
    fn rows_end(
        &self,
        chunk: &mut String,
        position: Position,
        is_final: bool,
        report: &mut FileReport,
    ) -> usize {
        let line_start =
            |text: &str| memchr::memrchr2(b'\n', b'\r', text.as_bytes()).map_or(0, |end| end + 1);
        let (mut end, mut at, mut line) = (0, 0, self.lines_passed + 1);
        let mut counted = 0;
        while self.dialect.quoted
            && let Some(open) = chunk[at..].find('"').map(|found| at + found)
        {
            end = match line_start(&chunk[at..open]) {
                0 => end,
                start => at + start,
            };
            at = open + 1;
            if open > end && chunk.as_bytes()[open - 1] != self.dialect.separator {
                continue;
            }
            match self.quote_end(chunk.as_bytes(), at) {
                Quote::Closed(after) => at = after,
                Quote::Open if !is_final && chunk.len() - open < LONGEST_ROW / 2 => return end,
                Quote::Open | Quote::Stray => {
                    line += count_lines(&chunk[std::mem::replace(&mut counted, open)..open]);
                    report.damaged(
                        Position { line: Some(line), ..position },
                        "a quote on this line is not closed",
                    );
                    at = chunk[at..].find(['\n', '\r']).map_or(chunk.len(), |length| at + length);
                    let blank: String =
                        chunk[end..at].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
                    chunk.replace_range(end..at, &blank);
                }
            }
        }
        match line_start(&chunk[at..]) {
            0 => end,
            start => at + start,
        }
    }

    fn quote_end(&self, text: &[u8], start: usize) -> Quote {
        let mut at = start;
        while let Some(found) = memchr::memchr(b'"', &text[at..]) {
            at += found + 1;
            match text.get(at) {
                None => break,
                Some(b'"') => at += 1,
                Some(&next) if next == self.dialect.separator || next.is_ascii_whitespace() => {
                    return Quote::Closed(at);
                }
                // This opens a cell on a later line, which the first quote would swallow.
                Some(_) if memchr::memchr2(b'\n', b'\r', &text[start..at]).is_some() => return Quote::Stray,
                Some(_) => return Quote::Closed(at),
            }
        }
        Quote::Open
    }
}

enum Quote {
    Closed(usize),
    Open,
    Stray,
}

fn count_lines(text: &str) -> u64 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64
}
