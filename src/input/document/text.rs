//! A file's bytes as UTF-8, with the line that has been reached.

use std::io::{self, BufRead, Read};

use encoding_rs::{Decoder, UTF_8};

use super::{DocumentFault, Parsed};
use crate::common::{Error, Progress, Result};
use crate::input::LARGEST_RECORD;
use crate::input::report::{FileReport, Position};
use crate::input::window::{Stop, Window};

pub(super) struct DocumentText {
    window: Window,
    /// `None` once the bytes have ended.
    decoder: Option<Decoder>,
    piece: String,
    start: usize,
    position: Position,
    line: u64,
    /// The bytes taken since [`DocumentText::start_item`].
    item_size: usize,
    failure: Option<io::Error>,
    progress: Progress,
}

impl DocumentText {
    pub fn new(window: Window, progress: Progress) -> DocumentText {
        let decoder = Some(declared_encoding(window.bytes()).unwrap_or(UTF_8).new_decoder());
        let (piece, start, position, item_size, failure) = Default::default();
        DocumentText { window, decoder, piece, start, position, line: 1, item_size, failure, progress }
    }

    pub fn position(&self) -> Position {
        Position { line: Some(self.line), ..self.position }
    }

    /// Parsers hold one tag, word or line at a time, and the size of each is limited from here.
    pub fn start_item(&mut self) {
        self.item_size = 0;
    }

    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.fill_buf()?.first().copied())
    }

    /// Takes bytes up to the first that `is_end`, which is left.
    pub fn take_until(&mut self, is_end: impl Fn(u8) -> bool) -> io::Result<String> {
        self.start_item();
        let mut taken = Vec::new();
        loop {
            let bytes = self.fill_buf()?;
            let length = bytes.iter().position(|&byte| is_end(byte)).unwrap_or(bytes.len());
            let is_done = length < bytes.len() || bytes.is_empty();
            taken.extend_from_slice(&bytes[..length]);
            self.consume(length);
            if is_done {
                return String::from_utf8(taken).map_err(io::Error::other);
            }
        }
    }

    /// Passes white space, and returns the byte after it.
    pub fn peek_solid(&mut self) -> io::Result<Option<u8>> {
        self.take_until(|byte| !byte.is_ascii_whitespace())?;
        self.peek()
    }

    pub fn rest_of_line(&mut self) -> io::Result<String> {
        self.take_until(|byte| b"\r\n".contains(&byte))
    }

    /// Reports the fault that a parser stopped at, if it did.
    pub fn settle(&mut self, read: Parsed, name: &str, report: &mut FileReport) -> Result<()> {
        self.progress.check()?;
        if let Some(source) = self.failure.take() {
            return Err(source
                .downcast()
                .unwrap_or_else(|source| Error::Io { file: name.to_owned(), source }));
        }
        match read {
            Ok(()) => {}
            Err(DocumentFault::Damage(problem)) => {
                report.damaged(self.position(), format!("{problem}; the rest of the file is not read"));
                // A store knows a file by the hash of all its bytes.
                while self.window.stop != Some(Stop::End) {
                    self.progress.check()?;
                    self.window.cross_gap(&mut FileReport::default());
                    self.window.ensure(1).map_err(|source| Error::Io { file: name.to_owned(), source })?;
                }
            }
            Err(DocumentFault::Refused(problem)) => {
                return Err(Error::content(name, format!("line {}: {problem}", self.line)));
            }
            Err(DocumentFault::Failed(error)) => return Err(error),
        }
        Ok(())
    }

    fn decode_piece(&mut self) -> io::Result<()> {
        self.progress.check().map_err(io::Error::other)?;
        let has_bytes = self.window.ensure(1).map_err(|error| self.failure.insert(error).kind())?;
        if let (false, Some(Stop::Gap(_, problem))) = (has_bytes, self.window.stop) {
            return Err(io::Error::other(problem));
        }
        let Some(decoder) = &mut self.decoder else { return Ok(()) };
        let bytes = self.window.bytes();
        self.piece.clear();
        self.piece.reserve(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let (_, length, _) = decoder.decode_to_string(bytes, &mut self.piece, !has_bytes);
        (self.start, self.position) = (0, self.window.position());
        self.window.consume(length);
        self.decoder.take_if(|_| !has_bytes);
        Ok(())
    }
}

impl BufRead for DocumentText {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.item_size > LARGEST_RECORD {
            return Err(io::Error::other("a tag, value or line is longer than 64 MiB"));
        }
        while self.start == self.piece.len() && self.decoder.is_some() {
            self.decode_piece()?;
        }
        Ok(&self.piece.as_bytes()[self.start..])
    }

    fn consume(&mut self, length: usize) {
        let passed = &self.piece.as_bytes()[self.start..self.start + length];
        self.line += passed.iter().filter(|&&byte| byte == b'\n').count() as u64;
        self.start += length;
        self.item_size += length;
    }
}

impl Read for DocumentText {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(out)?;
        self.consume(length);
        Ok(length)
    }
}

/// A declaration that can be read as ASCII is not in UTF-16, whatever it says.
pub(super) fn declared_encoding(sample: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let start = String::from_utf8_lossy(&sample[..sample.len().min(256)]);
    let quick_xml::events::Event::Decl(declaration) =
        quick_xml::Reader::from_str(start.trim_start()).read_event().ok()?
    else {
        return None;
    };
    Some(encoding_rs::Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())?.output_encoding())
}
