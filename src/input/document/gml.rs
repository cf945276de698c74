//! GML: keys with values, where a value in brackets is a list of more.

use std::io::BufRead;

use super::network::{Network, NetworkItem};
use super::text::DocumentText;
use super::{DocumentFault, Parsed, damage};

enum GmlToken {
    Open,
    Close,
    Word(String),
    Quoted(String),
}

/// Whether `graph [` comes first, but for comments and the lines that name the writer.
pub(super) fn suits(sample: &str) -> bool {
    let starts =
        |line: &str, word: &str| line.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    let mut lines =
        sample.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    while let Some(line) = lines.next() {
        let is_preamble = starts(line, "creator") || starts(line, "version") || starts(line, "comment");
        // The whole file may be on one line.
        let after = match line.split_once("graph [") {
            Some(_) if is_preamble => return true,
            _ if is_preamble => continue,
            _ if starts(line, "graph") => line[5..].trim_start(),
            _ => return false,
        };
        return Some(after)
            .filter(|after| !after.is_empty())
            .or(lines.next())
            .is_some_and(|next| next.starts_with('['));
    }
    false
}

fn next_token(text: &mut DocumentText) -> Parsed<Option<GmlToken>> {
    loop {
        let token = match text.peek_solid()? {
            None => return Ok(None),
            Some(b'#') => {
                text.rest_of_line()?;
                continue;
            }
            Some(b'[') => GmlToken::Open,
            Some(b']') => GmlToken::Close,
            Some(b'"') => {
                text.consume(1);
                let value = text.take_until(|byte| byte == b'"')?;
                if text.peek()?.is_none() {
                    return damage("a quote is not closed");
                }
                GmlToken::Quoted(htmlize::unescape_attribute(value).into_owned())
            }
            Some(_) => {
                let word = text.take_until(|byte| byte.is_ascii_whitespace() || b"[]\"".contains(&byte))?;
                return Ok(Some(GmlToken::Word(word)));
            }
        };
        text.consume(1);
        return Ok(Some(token));
    }
}

pub(super) fn read(text: &mut DocumentText, network: &mut Network<'_>) -> Parsed {
    network.is_directed = false;
    let (mut depth, mut graphs, mut is_in_graph) = (0_u64, 0, false);
    let mut key: Option<String> = None;
    // The key of the list that is open within the graph, and what it holds.
    let (mut kind, mut item) = (String::new(), NetworkItem::default());
    while let Some(token) = next_token(text)? {
        match (token, key.take()) {
            (GmlToken::Open, key) => {
                let key = key.unwrap_or_default();
                if depth == 0 {
                    is_in_graph = key == "graph";
                    graphs += u32::from(is_in_graph);
                } else if depth == 1 {
                    (kind, item) = (key, NetworkItem::new(text.position()));
                } else if key == "edge" && is_in_graph {
                    return damage("a bracket before this edge is not closed");
                }
                if graphs > 1 {
                    return Err(DocumentFault::Refused(
                        "a second graph starts here: give each its own file".into(),
                    ));
                }
                depth += 1;
            }
            (GmlToken::Close, _) if depth == 0 => return damage("this bracket closes nothing"),
            (GmlToken::Close, _) => {
                depth -= 1;
                if depth == 1 && is_in_graph {
                    finish(&kind, std::mem::take(&mut item), network)?;
                }
            }
            (GmlToken::Word(value) | GmlToken::Quoted(value), Some(key)) => match (depth, key.as_str()) {
                (1, "directed") if is_in_graph => network.is_directed = is_true(&value),
                (2, _) => item.set(&key, &value),
                // Here yEd keeps a node's label.
                (3, "text") => item.set("label", &value),
                _ => {}
            },
            (GmlToken::Word(word), None)
                if word.starts_with(|mark: char| mark.is_alphabetic() || mark == '_') =>
            {
                key = Some(word.to_lowercase());
            }
            // Gephi has written keys with spaces in them, which leaves a value over.
            (GmlToken::Word(_) | GmlToken::Quoted(_), None) => {}
        }
    }
    if depth > 0 { damage("the file ends before its brackets are closed") } else { Ok(()) }
}

fn is_true(value: &str) -> bool {
    value == "1" || value.eq_ignore_ascii_case("true")
}

fn finish(kind: &str, item: NetworkItem, network: &mut Network<'_>) -> Parsed {
    let require = |key| item.get(key).map_or_else(|| damage(format!("this {kind} has no {key}")), Ok);
    match kind {
        "node" => {
            let id = require("id")?.to_owned();
            network.node(&id, item)
        }
        "edge" => {
            network.edge([require("source")?, require("target")?], item.get("directed").map(is_true), &item)
        }
        _ => Ok(()),
    }
}
