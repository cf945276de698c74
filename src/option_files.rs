//! The small text files that options name: `--sites`, `--suffix-list` and `@FILE`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// Reads them relative to a folder: a pipeline's own, or the current one.
#[derive(Debug, Default)]
pub(crate) struct OptionFiles {
    folder: PathBuf,
    /// The text of each file that has been read, by the name that its option gives. A store keeps these.
    pub texts: BTreeMap<String, String>,
}

impl OptionFiles {
    pub fn beside(file: &Path) -> OptionFiles {
        OptionFiles { folder: file.parent().unwrap_or(Path::new("")).to_owned(), texts: BTreeMap::new() }
    }

    pub fn saved(texts: BTreeMap<String, String>) -> OptionFiles {
        OptionFiles { folder: PathBuf::new(), texts }
    }

    pub fn read(&mut self, name: &Path) -> Result<String> {
        let key = name.display().to_string();
        if !self.texts.contains_key(&key) {
            self.texts.insert(key.clone(), read_text(&self.folder.join(name))?);
        }
        Ok(self.texts[&key].clone())
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    decode_text(&std::fs::read(path).map_err(Error::io(path))?, &path.display().to_string())
}

/// A file's text, with every line ending in a line feed.
pub(crate) fn decode_text(bytes: &[u8], file: &str) -> Result<String> {
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    match text.lines().position(|line| line.contains(['\0', char::REPLACEMENT_CHARACTER])) {
        Some(line) => Err(Error::content(file, format!("line {}: save this file as UTF-8", line + 1))),
        None => Ok(text),
    }
}

/// The numbered lines that hold more than a comment or a spreadsheet's empty cells.
pub(crate) fn entries(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().map(|line| line.trim_matches(is_separator));
    (1..).zip(lines).filter(|(_, line)| !line.is_empty() && !line.starts_with('#') && *line != "sep=")
}

pub(crate) fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';' | '"' | '|')
}
