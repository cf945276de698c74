//! The text inside each link of a page, with the `alt` of an image in its place.

use std::ops::Range;

use super::charset::Charset;
use super::scanner::{Tag, Token, attribute_values, tokens};
use crate::capture::anchor::LONGEST;

/// A link that is never closed takes no more bytes than this, which is ample for the characters that are kept.
const MOST_BYTES: usize = 64 * LONGEST;

#[derive(Default)]
pub(super) struct Anchors<'a> {
    /// For each `a` and `area`, in order: its attributes, which stand for it, and its range of `pieces`.
    links: Vec<(&'a [u8], Range<usize>)>,
    pieces: Vec<Piece<'a>>,
}

/// Character references are decoded by different rules in each.
enum Piece<'a> {
    Text(&'a [u8]),
    Alt(&'a [u8]),
}

pub(super) fn find(html: &[u8]) -> Anchors<'_> {
    let (mut anchors, mut room) = (Anchors::default(), 0_usize);
    tokens(html, |token| {
        let is = |name: &[u8], wanted: &str| name.eq_ignore_ascii_case(wanted.as_bytes());
        let alt = |attributes| Piece::Alt(attribute_values(attributes, ["alt"])[0].unwrap_or_default());
        let (start, was_open) = (anchors.pieces.len(), room > 0);
        match token {
            Token::Start { name, attributes, .. } if is(name, "a") => {
                anchors.links.push((attributes, start..start));
                room = MOST_BYTES;
            }
            Token::Start { name, attributes, .. } if is(name, "area") => {
                anchors.links.push((attributes, start..start + 1));
                anchors.pieces.push(alt(attributes));
                room = 0;
            }
            Token::End(name) if is(name, "a") => room = 0,
            Token::Start { name, attributes, .. } if was_open && is(name, "img") => {
                anchors.pieces.push(alt(attributes))
            }
            Token::Text(text) if was_open => {
                room = room.saturating_sub(html[text.clone()].trim_ascii().len());
                anchors.pieces.push(Piece::Text(&html[text]));
            }
            _ => {}
        }
        if let Some((_, pieces)) = anchors.links.last_mut().filter(|_| was_open) {
            pieces.end = anchors.pieces.len();
        }
    });
    anchors
}

impl Anchors<'_> {
    /// Empty for a tag that is no hyperlink.
    pub fn text_of(&self, tag: Tag<'_>, charset: &mut Charset<'_>) -> String {
        let found =
            self.links.binary_search_by_key(&tag.attributes.as_ptr(), |(attributes, _)| attributes.as_ptr());
        let mut text = String::new();
        for piece in found.map_or(&[][..], |at| &self.pieces[self.links[at].1.clone()]) {
            match *piece {
                Piece::Alt(alt) => text.push_str(&charset.decode(alt)),
                Piece::Text(bytes) => {
                    let encoding = if bytes.is_ascii() { encoding_rs::UTF_8 } else { charset.get() };
                    text.push_str(&htmlize::unescape(encoding.decode_without_bom_handling(bytes).0));
                }
            }
        }
        text
    }
}
