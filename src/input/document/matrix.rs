//! A matrix in CSV, with the sources down its side and the targets along its top.

use std::io::BufRead;

use csv::{ReaderBuilder, StringRecord, Trim};

use super::network::{Network, NetworkItem};
use super::text::DocumentText;
use super::{Parsed, damage};
use crate::input::table::is_address;

fn cells(line: &str, separator: u8) -> StringRecord {
    quoted_cells(line, separator, b'"')
}

pub(super) fn quoted_cells(line: &str, separator: u8, quote: u8) -> StringRecord {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(separator).quote(quote).has_headers(false).trim(Trim::All).buffer_capacity(1 << 10);
    reader.from_reader(line.as_bytes()).into_records().flatten().next().unwrap_or_default()
}

/// What follows the empty corner.
fn first_separator(line: &str) -> Option<u8> {
    line.strip_prefix("\"\"").unwrap_or(line).bytes().next().filter(|byte| b",;\t".contains(byte))
}

/// `None` unless an empty corner and addresses stand above an address and numbers.
pub(super) fn separator(sample: &str, is_whole: bool) -> Option<u8> {
    let mut lines = sample.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    let top = lines.next()?;
    let separator = first_separator(top)?;
    let top = cells(top, separator);
    // A tab and one address is how SocSciBot's file starts.
    if separator == b'\t' && top.iter().filter(|cell| !cell.is_empty()).count() < 2 {
        return None;
    }
    let has_addresses = 2 * top.iter().skip(1).filter(|cell| is_address(cell)).count() >= top.len();
    // The first line of a large matrix fills the sample.
    let has_numbers = lines.next().map_or(!is_whole, |line| {
        let row = cells(line, separator);
        let counts: Vec<&str> = row.iter().skip(1).filter(|cell| !cell.is_empty()).collect();
        row.get(0).is_some_and(|first| !first.is_empty())
            && !counts.iter().any(|cell| is_address(cell))
            && (counts.is_empty() || counts.iter().any(|cell| cell.parse::<f64>().is_ok()))
    });
    (has_addresses && has_numbers).then_some(separator)
}

pub(super) fn read(text: &mut DocumentText, network: &mut Network<'_>) -> Parsed {
    let (mut targets, mut separator) = (StringRecord::new(), b',');
    while text.peek()?.is_some() {
        let (position, line) = (text.position(), text.rest_of_line()?);
        if targets.is_empty() && !line.trim().is_empty() {
            separator = first_separator(&line).unwrap_or(separator);
            targets = cells(&line, separator);
            let mut named = targets.iter().filter(|target| !target.is_empty());
            named.try_for_each(|target| network.node(target, NetworkItem::new(position)))?;
        } else if let row = cells(&line, separator)
            && row.iter().any(|cell| !cell.is_empty())
        {
            if row.len() != targets.len() {
                return damage(format!("this row has {} cells, and the first {}", row.len(), targets.len()));
            }
            network.node(&row[0], NetworkItem::new(position))?;
            for (weight, target) in row.iter().zip(&targets).skip(1) {
                if !weight.is_empty() && weight.parse() != Ok(0.0) {
                    let mut edge = NetworkItem::new(position);
                    edge.set("weight", weight);
                    network.edge([&row[0], target], Some(true), &edge)?;
                }
            }
        }
        let line_end = text.peek()?.map_or(0, |_| 1);
        text.consume(line_end);
    }
    Ok(())
}
