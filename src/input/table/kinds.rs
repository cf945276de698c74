//! The words that tables have for the kinds of link.

use super::exports::Export;
use super::values::plain;
use crate::capture::LinkKind;

/// In a cell with several words, such as `Nofollow, Image` or `Redirection HTTP`, the first list here that has one decides.
const WORDS: &[(&str, &str)] = &[
    (
        "none",
        "canonical canonique canonica canónica canonico canónico kanonisch hreflang alternate alternatif amp next prev \
      sitemap rss atom feed form formulaire formular formulario modulo mention misc divers sonstiges varios varie swf flash font media",
    ),
    (
        "redirect",
        "redirect redirection redirección redireccion weiterleitung umleitung reindirizzamento redirecionamento refresh",
    ),
    ("frame", "frame iframe"),
    ("style", "style stylesheet css"),
    ("script", "script javascript js"),
    ("image", "image img imagen imagem immagine bild afbeelding"),
    (
        "anchor",
        "anchor hyperlink href ahref text textlink imagelink hyperlien hypertexte hipervínculo hipervinculo hiperenlace \
      ipertestuale hiperlink hiperligação follow dofollow nofollow ugc sponsored directed undirected",
    ),
];

/// What a cell says of its link's kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TableKind {
    Link(LinkKind),
    NoLink,
    Unknown,
}

impl TableKind {
    pub fn named(name: &str) -> TableKind {
        LinkKind::ALL.into_iter().find(|kind| kind.name() == name).map_or(TableKind::NoLink, TableKind::Link)
    }

    pub fn of(cell: &str, export: Option<&Export>) -> TableKind {
        let own = |word: &str| {
            export?
                .kinds
                .iter()
                .find(|(known, _)| known.eq_ignore_ascii_case(word))
                .map(|(_, kind)| kind.as_str())
        };
        let usual = || {
            let words: Vec<String> =
                cell.split(|mark: char| !mark.is_alphanumeric()).chain([cell]).map(plain).collect();
            let (name, _) = WORDS
                .iter()
                .find(|(_, known)| known.split(' ').any(|known| words.iter().any(|word| word == known)))?;
            // In a list of backlinks, an image is what an anchor shows.
            own(name).or(Some(name))
        };
        own(cell).or_else(|| own("*")).or_else(usual).map_or(TableKind::Unknown, TableKind::named)
    }
}

/// Whether a cell such as `nofollow ugc`, `No Follow` or `Dofollow` calls its link nofollow, if it says either.
pub(super) fn says_nofollow(cell: &str) -> Option<bool> {
    let letters = plain(cell);
    let is_paid_or_posted = cell
        .split(|mark: char| !mark.is_alphanumeric())
        .any(|word| ["sponsored", "ugc"].contains(&&*plain(word)));
    (is_paid_or_posted || letters.contains("follow"))
        .then(|| is_paid_or_posted || letters.contains("nofollow"))
}
