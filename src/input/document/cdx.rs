//! The JSON of the Wayback Machine's CDX server: an array of rows, of which the first names the fields.

use std::io::BufRead;

use serde::Deserialize;
use serde_json::{Deserializer, Value};

use super::text::DocumentText;
use super::{DocumentFault, DocumentRows, Parsed, damage, suggest_columns};
use crate::input::InputOptions;
use crate::input::report::FileReport;

const URL_FIELDS: [&str; 2] = ["original", "url"];
const OTHER_FIELDS: [&str; 6] = ["urlkey", "timestamp", "mimetype", "statuscode", "digest", "length"];

pub(super) fn suits(sample: &str) -> bool {
    let is_field = |name: &String| URL_FIELDS.iter().chain(&OTHER_FIELDS).any(|field| field == name);
    Vec::<String>::deserialize(&mut Deserializer::from_str(&sample[1..]))
        .is_ok_and(|names| names.iter().any(is_field))
}

pub(super) fn read(
    text: &mut DocumentText,
    table: &mut DocumentRows<'_>,
    options: &mut InputOptions,
    report: &mut FileReport,
) -> Parsed {
    let (mut header, mut is_open) = (Vec::new(), false);
    // An empty row comes before the key with which the server's next answer would start.
    let mut has_more = false;
    loop {
        match (text.peek_solid()?, is_open) {
            (None, false) => break,
            (None, true) => return damage("the file ends within the array"),
            // Answers that were saved one after another are one list.
            (Some(b'['), false) => (is_open, has_more) = (true, false),
            (Some(b']'), true) => is_open = false,
            (Some(b','), true) => {}
            (Some(b'['), true) => {
                let row = read_row(text)?;
                if header.is_empty() {
                    choose_columns(&row, options)?;
                    table.push(row.iter().map(String::as_str))?;
                    header = row;
                } else if row.is_empty() || (has_more && row.len() == 1) {
                    has_more = true;
                } else if row.len() != header.len() {
                    let problem =
                        format!("this row has {} fields, and the first {}", row.len(), header.len());
                    report.damaged(text.position(), problem);
                } else if row != header {
                    table.push(row.iter().map(String::as_str))?;
                }
                continue;
            }
            _ => return damage("this is no row of the CDX server's JSON"),
        }
        text.consume(1);
    }
    if has_more {
        report.warnings.push("it ends with a resume key, so the server has more captures than these".into());
    }
    Ok(())
}

fn read_row(text: &mut DocumentText) -> Parsed<Vec<String>> {
    let Ok(values) = Vec::<Value>::deserialize(&mut Deserializer::from_reader(text)) else {
        return damage("this row is not a whole JSON array");
    };
    let cell = |value| match value {
        Value::String(cell) => cell,
        Value::Null => String::new(),
        other => other.to_string(),
    };
    Ok(values.into_iter().map(cell).collect())
}

fn choose_columns(header: &[String], options: &mut InputOptions) -> Parsed {
    let has = |field: &&str| header.iter().any(|name| name == field);
    let Some(url) = URL_FIELDS.into_iter().find(has) else {
        return Err(DocumentFault::Refused(
            "these fields hold no URL: ask the CDX server for `original` in fl=".into(),
        ));
    };
    suggest_columns(options, url, Some("timestamp").filter(has));
    Ok(())
}
