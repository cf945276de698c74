//! What the columns of other tools' exports mean. `exports.toml` lists them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::LinkKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Meaning {
    /// In a URL list, the URL.
    Source,
    Target,
    Weight,
    Date,
    Nofollow,
    Follow,
    Rel,
    Frame,
    Redirect,
    NotLink,
    Kind,
}

#[derive(Debug, serde::Deserialize)]
pub(super) struct Export {
    #[serde(default)]
    pub hosts: bool,
    #[serde(default)]
    kinds: BTreeMap<String, String>,
    #[serde(flatten)]
    pub columns: BTreeMap<Meaning, String>,
}

static EXPORTS: LazyLock<BTreeMap<String, Export>> =
    LazyLock::new(|| toml::from_str(include_str!("exports.toml")).expect("the list of exports is valid"));

/// Names are compared in lower case, with letters and digits only.
pub(super) fn plain(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether some export has its source or target under this plain name.
pub(super) fn names_an_end(name: &str) -> bool {
    EXPORTS
        .values()
        .flat_map(|export| export.columns.range(..=Meaning::Target))
        .any(|(_, known)| plain(known) == name)
}

/// The export that has these plain names, and its own name if more than its source and target show it.
pub(super) fn find(names: &[String]) -> Option<(&'static Export, Option<&'static str>)> {
    let has = |(_, name): &(&Meaning, &String)| names.contains(&plain(name));
    let candidates =
        EXPORTS.iter().filter(|(_, export)| export.columns.range(..=Meaning::Target).all(|end| has(&end)));
    let scored = candidates.map(|(name, export)| (export.columns.iter().filter(has).count(), name, export));
    let (columns, name, export) = scored.max_by_key(|&(columns, ..)| columns)?;
    Some((export, (columns > 2).then_some(name.as_str())))
}

impl Export {
    fn listed(&self, word: &str) -> Option<&String> {
        self.kinds.iter().find(|(known, _)| known.eq_ignore_ascii_case(word)).map(|(_, kind)| kind)
    }

    pub fn knows_kind(&self, word: &str) -> bool {
        self.listed(word).is_some()
    }

    pub fn kind(&self, word: &str) -> Option<LinkKind> {
        let name = self.listed(word).or(self.listed("*"))?;
        LinkKind::ALL.into_iter().find(|kind| kind.name() == name)
    }
}
