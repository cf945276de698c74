//! JSON documents: an array of rows, an object that holds one, or a network of nodes and links.

use std::fs::File;
use std::io::{BufRead, BufReader};

use serde_json::{Deserializer, Map, Value, json};

use super::network::{Network, NetworkItem};
use super::text::DocumentText;
use super::{DocumentFault, DocumentRows, Parsed, damage};
use crate::common::{Error, Result, Workspace, shortened};
use crate::input::report::Position;
use crate::input::swelling::Allowance;
use crate::input::table::is_address;

/// Arrays are looked for within this many objects.
const DEEPEST: usize = 4;
const MOST_ARRAYS: usize = 64;
/// So many rows of an array show whether it holds addresses.
const SAMPLE_ROWS: u64 = 400;

/// Whether a text that starts with a bracket or a brace is one document, and not an object on each line.
pub(super) fn suits(sample: &str, is_whole: bool) -> bool {
    if let Some(rest) = sample.strip_prefix('[') {
        return rest.trim_start().starts_with(['{', '[', '"']);
    }
    let mut lines = sample.lines().filter(|line| !line.trim().is_empty());
    let (first, second) = (lines.next().unwrap_or_default(), lines.next());
    let is_summary = sample[1..].trim_start().starts_with("\"versions\"");
    !is_summary
        && match (serde_json::from_str::<Map<String, Value>>(first), second) {
            (Ok(only), None) => {
                let is_row = only.values().any(|value| value.as_str().is_some_and(is_address));
                is_whole && !is_row && only.values().any(|value| value.is_array() || value.is_object())
            }
            (Ok(_), Some(_)) => false,
            (Err(_), Some(second)) => !second.starts_with('{'),
            // A long row has its own address before any list.
            (Err(_), None) => first.split_once('[').is_some_and(|(before, _)| !before.contains("://")),
        }
}

/// What a document holds, with the keys that lead to it joined by dots.
pub(super) enum Member {
    /// An element of an array.
    Element(Value),
    Scalar(Value),
}

fn parse<T: serde::de::DeserializeOwned>(text: &mut DocumentText) -> Parsed<T> {
    text.start_item();
    T::deserialize(&mut Deserializer::from_reader(text)).or_else(|_| damage("this is no whole JSON value"))
}

fn value(text: &mut DocumentText) -> Parsed<Value> {
    if matches!(text.peek_solid()?, Some(b'{' | b'[' | b'"')) {
        return parse(text);
    }
    // The parser would take the byte after a number too.
    let word = text.take_until(|byte| b",]}".contains(&byte))?;
    serde_json::from_str(&word).or_else(|_| damage("this is no whole JSON value"))
}

/// Calls `visit` for each member of the object or the array that has been opened.
fn members(
    text: &mut DocumentText,
    closer: u8,
    mut visit: impl FnMut(&mut DocumentText) -> Parsed,
) -> Parsed {
    text.consume(1);
    loop {
        match text.peek_solid()? {
            None => return damage("the file ends within the JSON"),
            Some(b',') => text.consume(1),
            Some(byte) if byte == closer => {
                text.consume(1);
                return Ok(());
            }
            Some(_) => visit(text)?,
        }
    }
}

type Visit<'a> = dyn FnMut(&[String], Member, Position) -> Parsed + 'a;

fn walk_within(text: &mut DocumentText, keys: &mut Vec<String>, visit: &mut Visit<'_>) -> Parsed {
    match text.peek_solid()? {
        Some(b'[') => members(text, b']', |text| {
            let position = text.position();
            visit(keys, Member::Element(value(text)?), position)
        }),
        Some(b'{') if keys.len() < DEEPEST => members(text, b'}', |text| {
            keys.push(parse(text)?);
            if text.peek_solid()? != Some(b':') {
                return damage("a colon is missing after this key");
            }
            text.consume(1);
            walk_within(text, keys, visit).map(|()| drop(keys.pop()))
        }),
        _ => visit(keys, Member::Scalar(value(text)?), text.position()),
    }
}

/// Holds one element at a time, however long the document is.
pub(super) fn walk(text: &mut DocumentText, visit: &mut Visit<'_>) -> Parsed {
    walk_within(text, &mut Vec::new(), visit)?;
    match text.peek_solid()? {
        None => Ok(()),
        Some(_) => damage("more follows the JSON document (`jq -c` puts each on a line of its own)"),
    }
}

/// The rows of one array, as JSON Lines.
struct Array<'a> {
    name: String,
    lines: DocumentRows<'a>,
    rows: u64,
    has_addresses: bool,
}

/// All the arrays of a document.
pub(super) struct Arrays<'a> {
    all: Vec<Array<'a>>,
    /// What its member `directed` says, if it has one.
    is_directed: Option<bool>,
    allowance: &'a Allowance,
    workspace: &'a Workspace,
}

fn has_address(value: &Value) -> bool {
    match value {
        Value::String(text) => is_address(text),
        Value::Array(values) => values.iter().any(has_address),
        Value::Object(members) => members.values().any(|value| !value.is_object() && has_address(value)),
        _ => false,
    }
}

impl<'a> Arrays<'a> {
    pub fn new(allowance: &'a Allowance, workspace: &'a Workspace) -> Arrays<'a> {
        Arrays { all: Vec::new(), is_directed: None, allowance, workspace }
    }

    pub fn read(&mut self, text: &mut DocumentText) -> Parsed {
        walk(text, &mut |keys, member, _| {
            let (last, name) = (keys.last().map_or("", String::as_str), keys.join("."));
            let (name, row) = match member {
                Member::Scalar(flag) => {
                    self.is_directed = flag.as_bool().filter(|_| name == "directed").or(self.is_directed);
                    return Ok(());
                }
                // Each key is a source, and its array has the targets.
                Member::Element(target) if last.contains('.') && is_address(last) => {
                    (keys[..keys.len() - 1].join("."), json!({ "source": last, "target": [target] }))
                }
                Member::Element(row @ Value::Object(_)) => (name, row),
                Member::Element(Value::Array(cells)) => {
                    (name, Value::from_iter(["source", "target", "weight"].into_iter().zip(cells)))
                }
                Member::Element(url) => (name, json!({ "url": url })),
            };
            self.push(name, &row)
        })
    }

    fn push(&mut self, name: String, row: &Value) -> Parsed {
        let array = match self.all.iter().rposition(|array| array.name == name) {
            Some(at) => &mut self.all[at],
            None if self.all.len() >= MOST_ARRAYS && !has_address(row) => return Ok(()),
            None if self.all.len() > MOST_ARRAYS => {
                return Err(DocumentFault::Refused(
                    "this JSON has over 64 arrays: pick one out with jq".to_owned(),
                ));
            }
            None => {
                let lines = DocumentRows::new(self.allowance, self.workspace)?;
                self.all.push_mut(Array { name, lines, rows: 0, has_addresses: false })
            }
        };
        array.rows += 1;
        array.has_addresses = array.has_addresses || (array.rows <= SAMPLE_ROWS && has_address(row));
        Ok(array.lines.push_bytes(format!("{row}\n").as_bytes())?)
    }

    pub fn have_addresses(&self) -> bool {
        self.all.iter().any(|array| array.has_addresses)
    }

    fn position(&self, names: &[&str]) -> Option<usize> {
        self.all.iter().position(|array| names.contains(&array.name.rsplit('.').next().unwrap_or_default()))
    }

    /// Whether they are as NetworkX and D3 write a network.
    pub fn are_network(&self) -> bool {
        self.position(&["nodes"]).and(self.position(&["links", "edges"])).is_some()
    }

    pub fn read_network(mut self, network: &mut Network<'_>) -> Parsed {
        network.is_directed = self.is_directed.unwrap_or(true);
        for names in [&["nodes"][..], &["links", "edges"]] {
            let Some(array) = self.position(names).map(|at| self.all.swap_remove(at)) else { continue };
            for (index, line) in BufReader::new(array.lines.finish()?).lines().enumerate() {
                let (row, mut item) =
                    (line.map_err(|error| self.workspace.temporary_failure(error))?, NetworkItem::default());
                for (name, value) in serde_json::from_str::<Map<String, Value>>(&row).unwrap_or_default() {
                    item.set(&name, &value.as_str().map_or_else(|| value.to_string(), str::to_owned));
                }
                match (item.get("source").or(item.get("from")), item.get("target").or(item.get("to"))) {
                    // Without ids, links name their nodes by place.
                    _ if names == ["nodes"] => {
                        network.node(&item.get("id").map_or(index.to_string(), str::to_owned), item)?
                    }
                    (Some(source), Some(target)) => network.edge([source, target], None, &item)?,
                    _ => return damage(format!("link {} has no source or no target", index + 1)),
                }
            }
        }
        Ok(())
    }

    /// The one array that holds addresses, and its name.
    pub fn into_table(mut self) -> Result<(String, File)> {
        self.all.retain(|array| array.has_addresses);
        let names = Vec::from_iter(self.all.iter().map(|array| shortened(&array.name)));
        match self.all.pop() {
            Some(array) if self.all.is_empty() => Ok((shortened(&array.name), array.lines.finish()?)),
            _ => Err(Error::content(
                &self.allowance.name,
                format!("the arrays {names:?} all hold addresses: pick one out with jq"),
            )),
        }
    }
}
