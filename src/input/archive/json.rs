//! Walks through JSON, and builds nothing for the values that it is not asked about.
//!
//! It is laxer than the standard in three ways, none of which hides damage to the structure: a string may hold
//! control characters and lone surrogates, as those of real pages do, and the spelling of numbers is not checked.

use std::borrow::Cow;

use crate::common::byte_block;

/// The JSON is broken, or is not of the expected type, at [`Json::at`].
pub(super) struct Broken;

pub(super) type Read<T = ()> = Result<T, Broken>;

pub(super) struct Json<'a> {
    text: &'a str,
    pub at: usize,
}

/// A string as it is written, without its quotes.
#[derive(Clone, Copy, Default)]
pub(super) struct Text<'a> {
    written: &'a str,
    has_escapes: bool,
}

impl<'a> Json<'a> {
    pub fn new(text: &'a str) -> Json<'a> {
        Json { text, at: 0 }
    }

    /// Only white space may follow.
    pub fn end(&mut self) -> Read {
        self.peek().map_or(Ok(()), |_| Err(Broken))
    }

    /// Calls `field` with each key, to read or skip its value. `null` has no fields.
    #[inline]
    pub fn object(&mut self, mut field: impl FnMut(&mut Self, &str) -> Read) -> Read {
        self.sequence(b'{', b'}', |json| {
            let key = json.key()?;
            field(json, &key.get())
        })
    }

    /// Passes these very bytes if they come next, which is quicker than reading the tokens that they spell.
    #[inline(always)]
    pub fn take_literal<const N: usize>(&mut self, literal: &[u8; N]) -> bool {
        let is_next = self.text.as_bytes().get(self.at..).and_then(<[u8]>::first_chunk) == Some(literal);
        if is_next {
            self.at += N;
        }
        is_next
    }

    #[inline]
    pub fn array(&mut self, element: impl FnMut(&mut Self) -> Read) -> Read {
        self.sequence(b'[', b']', element)
    }

    /// A string. Of an array, as a repeated header is, the first.
    #[inline(always)]
    pub fn text(&mut self) -> Read<Text<'a>> {
        if self.take(b'"') { self.rest_of_string() } else { self.first_of_array() }
    }

    /// A string, or each one of an array.
    pub fn texts(&mut self, mut visit: impl FnMut(Text<'a>)) -> Read {
        if self.take(b'"') {
            return self.rest_of_string().map(visit);
        }
        self.array(|json| json.expect(b'"').and_then(|()| json.rest_of_string()).map(&mut visit))
    }

    /// Passes any value.
    #[inline(always)]
    pub fn skip(&mut self) -> Read {
        if self.take(b'"') { self.rest_of_string().map(drop) } else { self.skip_nested() }
    }

    /// Keeps its own stack, so that no depth is too great.
    fn skip_nested(&mut self) -> Read {
        let mut closers = Vec::new();
        loop {
            match self.peek().ok_or(Broken)? {
                b'"' => self.text().map(drop)?,
                opener @ (b'{' | b'[') => {
                    self.at += 1;
                    let closer = if opener == b'{' { b'}' } else { b']' };
                    if !self.take(closer) {
                        closers.push(closer);
                        self.start_member(closer)?;
                        continue;
                    }
                }
                _ => self.word()?,
            }
            loop {
                let Some(&closer) = closers.last() else { return Ok(()) };
                if self.take(b',') {
                    break self.start_member(closer)?;
                }
                self.expect(closer)?;
                closers.pop();
            }
        }
    }

    #[inline(always)]
    fn start_member(&mut self, closer: u8) -> Read {
        if closer == b'}' { self.key().map(drop) } else { Ok(()) }
    }

    #[inline(always)]
    fn sequence(&mut self, opener: u8, closer: u8, mut member: impl FnMut(&mut Self) -> Read) -> Read {
        if !self.take(opener) {
            return if self.peek() == Some(b'n') { self.word() } else { Err(Broken) };
        } else if self.take(closer) {
            return Ok(());
        }
        loop {
            member(self)?;
            if !self.take(b',') {
                return self.expect(closer);
            }
        }
    }

    #[inline(always)]
    fn key(&mut self) -> Read<Text<'a>> {
        self.expect(b'"')?;
        let key = self.rest_of_string()?;
        self.expect(b':').map(|()| key)
    }

    #[cold]
    fn first_of_array(&mut self) -> Read<Text<'a>> {
        let mut first = None;
        self.texts(|text| _ = first.get_or_insert(text))?;
        Ok(first.unwrap_or_default())
    }

    /// A number, `true`, `false` or `null`.
    fn word(&mut self) -> Read {
        let rest = &self.text.as_bytes()[self.at..];
        let length =
            rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
        match &rest[..length] {
            b"true" | b"false" | b"null" | [b'-' | b'0'..=b'9', ..] => self.at += length,
            _ => return Err(Broken),
        }
        Ok(())
    }

    /// A string whose opening quote has been passed.
    #[inline(always)]
    pub fn rest_of_string(&mut self) -> Read<Text<'a>> {
        let (bytes, start) = (self.text.as_bytes(), self.at);
        let (mut end, mut has_escapes) = (start, false);
        loop {
            end = byte_block::find(bytes, end, *b"\"\\").ok_or(Broken)?;
            if bytes[end] == b'"' {
                self.at = end + 1;
                return Ok(Text { written: &self.text[start..end], has_escapes });
            }
            (end, has_escapes) = (end + escape_length(&bytes[end..]).ok_or(Broken)?, true);
        }
    }

    #[inline(always)]
    fn expect(&mut self, wanted: u8) -> Read {
        if self.take(wanted) { Ok(()) } else { Err(Broken) }
    }

    #[inline(always)]
    fn take(&mut self, wanted: u8) -> bool {
        let is_next = self.text.as_bytes().get(self.at) == Some(&wanted) || self.peek() == Some(wanted);
        if is_next {
            self.at += 1;
        }
        is_next
    }

    /// The next byte that is not white space.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\n' | b'\r' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }
}

fn escape_length(escape: &[u8]) -> Option<usize> {
    match escape.get(1)? {
        b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' => Some(2),
        b'u' => escape.get(2..6)?.iter().all(u8::is_ascii_hexdigit).then_some(6),
        _ => None,
    }
}

impl<'a> Text<'a> {
    #[inline(always)]
    pub fn get(self) -> Cow<'a, str> {
        if self.has_escapes { unescape(self.written).into() } else { self.written.into() }
    }
}

/// The escapes have been checked.
fn unescape(mut rest: &str) -> String {
    let mut plain = String::with_capacity(rest.len());
    while let Some(at) = rest.find('\\') {
        plain.push_str(&rest[..at]);
        rest = &rest[at..];
        let units = std::iter::from_fn(|| {
            let escape = rest.strip_prefix('\\')?;
            let (written, after) = escape.split_at(if escape.starts_with('u') { 5 } else { 1 });
            rest = after;
            Some(match written.as_bytes()[0] {
                b'u' => u16::from_str_radix(&written[1..], 16).ok()?,
                b'b' => 8,
                b't' => 9,
                b'n' => 10,
                b'f' => 12,
                b'r' => 13,
                itself => itself.into(),
            })
        });
        plain.extend(char::decode_utf16(units).map(|read| read.unwrap_or(char::REPLACEMENT_CHARACTER)));
    }
    plain + rest
}
