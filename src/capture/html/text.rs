//! The text of a page that a reader sees.

use super::has_token;
use super::scanner::{Token, attribute_values, tokens};

/// Deeper elements are taken as part of their parent, as in browsers.
const DEEPEST: usize = 512;

/// What an element is, or lies within.
const BLOCK: u8 = 1;
const VOID: u8 = 2;
/// The next of its name ends it.
const LISTED: u8 = 4;
const HIDDEN: u8 = 8;
const MENU: u8 = 16;
const MAIN: u8 = 32;
const PREFORMATTED: u8 = 64;
const INHERITED: u8 = HIDDEN | MENU | MAIN | PREFORMATTED;

/// An element's name in lower case, padded with zeros.
type Name = [u8; 16];

fn name_of(written: &[u8]) -> Name {
    let mut name = [0; 16];
    name.iter_mut().zip(written).for_each(|(slot, byte)| *slot = byte.to_ascii_lowercase());
    name
}

fn traits(name: &[u8]) -> u8 {
    match name {
        b"p" | b"li" | b"dt" | b"dd" | b"td" | b"th" | b"tr" => BLOCK | LISTED,
        b"address" | b"article" | b"blockquote" | b"body" | b"caption" | b"center" | b"details"
        | b"dialog" | b"dir" | b"div" | b"dl" | b"fieldset" | b"figcaption" | b"figure" | b"form" | b"h1"
        | b"h2" | b"h3" | b"h4" | b"h5" | b"h6" | b"hgroup" | b"legend" | b"menu" | b"ol" | b"section"
        | b"summary" | b"table" | b"ul" => BLOCK,
        b"nav" | b"header" | b"footer" | b"aside" => BLOCK | MENU,
        b"main" => BLOCK | MAIN,
        b"pre" => BLOCK | PREFORMATTED,
        b"hr" => BLOCK | VOID,
        b"area" | b"base" | b"br" | b"col" | b"embed" | b"frame" | b"img" | b"input" | b"link" | b"meta"
        | b"param" | b"source" | b"track" | b"wbr" => VOID,
        b"audio" | b"canvas" | b"datalist" | b"noframes" | b"noscript" | b"select" | b"svg" | b"template"
        | b"video" => HIDDEN,
        _ => 0,
    }
}

/// What is to stand before the next word.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    None,
    Space,
    Line,
    Paragraph,
}

impl Gap {
    fn after_line_break(self) -> Gap {
        if self >= Gap::Line { Gap::Paragraph } else { Gap::Line }
    }
}

struct TextWriter<'a> {
    out: &'a mut String,
    only_main: bool,
    has_main: bool,
    open: Vec<(Name, u8)>,
    gap: Gap,
}

/// Replaces `out` with the text, which has an empty line between blocks. Returns the language that the page declares.
pub(crate) fn visible_text<'a>(html: &'a str, only_main: bool, out: &mut String) -> Option<&'a [u8]> {
    out.clear();
    let (mut writer, mut language) =
        (TextWriter { out, only_main, has_main: false, open: Vec::new(), gap: Gap::None }, None);
    tokens(html.as_bytes(), |token| match token {
        Token::Text(range) => writer.text(&html[range]),
        Token::Start { name, attributes, closes_itself } => {
            let [role, hidden, lang] = attribute_values(attributes, ["role", "hidden", "lang"]);
            language =
                language.or(lang.filter(|lang| !lang.is_empty() && name.eq_ignore_ascii_case(b"html")));
            let own = [
                (role.is_some_and(|role| has_token(role, "main")), MAIN | BLOCK),
                (hidden.is_some(), HIDDEN),
                (closes_itself, VOID),
            ];
            writer.start(
                name,
                own.into_iter().fold(0, |all, (holds, traits)| if holds { all | traits } else { all }),
            );
        }
        Token::End(name) => writer.end(name),
    });
    language
}

impl TextWriter<'_> {
    fn within(&self) -> u8 {
        self.open.last().map_or(0, |(_, traits)| traits & INHERITED)
    }

    fn start(&mut self, written: &[u8], own: u8) {
        let name = name_of(written);
        let own = own | traits(&name[..written.len().min(name.len())]);
        let is_ended = |&mut (open, _): &mut (Name, u8)| {
            (open == name && own & LISTED != 0) || (open.starts_with(b"p\0") && own & BLOCK != 0)
        };
        self.open.pop_if(is_ended);
        let all = own | self.within();
        if self.only_main && !self.has_main && all & (MAIN | HIDDEN | VOID) == MAIN {
            self.has_main = true;
            self.out.clear();
        }
        if all & HIDDEN == 0 {
            let other = if name.starts_with(b"br\0") { self.gap.after_line_break() } else { self.gap };
            self.gap = if own & BLOCK != 0 { Gap::Paragraph } else { other };
        }
        if own & VOID == 0 && self.open.len() < DEEPEST {
            self.open.push((name, all));
        }
    }

    fn end(&mut self, written: &[u8]) {
        let name = name_of(written);
        if let Some(at) = self.open.iter().rposition(|(open, _)| *open == name)
            && self.open.drain(at..).any(|(_, traits)| traits & (BLOCK | HIDDEN) == BLOCK)
        {
            self.gap = Gap::Paragraph;
        }
    }

    fn text(&mut self, text: &str) {
        let within = self.within();
        let is_dropped =
            if self.has_main { within & MAIN == 0 } else { self.only_main && within & MENU != 0 };
        if is_dropped || within & HIDDEN != 0 {
            return;
        }
        let (text, mut start) = (if text.contains('&') { htmlize::unescape(text) } else { text.into() }, 0);
        for (at, byte) in text.bytes().chain([0]).enumerate().filter(|&(_, byte)| byte <= b' ') {
            if at > start {
                let gap = std::mem::replace(&mut self.gap, Gap::None);
                self.out.push_str(if self.out.is_empty() {
                    ""
                } else {
                    ["", " ", "\n", "\n\n"][gap as usize]
                });
                self.out.push_str(&text[start..at]);
            }
            self.gap = match byte {
                0 => self.gap,
                b'\n' if within & PREFORMATTED != 0 => self.gap.after_line_break(),
                _ => self.gap.max(Gap::Space),
            };
            start = at + 1;
        }
    }
}
