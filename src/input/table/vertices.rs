//! Common Crawl's graph: the files of vertices give the names that the numbers in the files of edges stand for.

use std::collections::BTreeSet;

use super::values::is_digits;
use crate::common::{Blob, Error, Result, Workspace};
use crate::relation::{Encode, Schema, Sorter};
use crate::segment::is_public_host;

const NAMES_IN_BLOCK: u64 = 64;

/// Blocks of names on lines, each with the number of its first. They spill to disk like everything else.
#[derive(Debug, Default)]
pub(crate) struct VertexNames(Vec<(u64, Blob)>);

/// The vertices of all files, in order of number.
enum NumberedHosts {}

struct Vertex<'a> {
    number: u64,
    host: &'a [u8],
}

impl Encode for Vertex<'_> {
    fn encode(&self, out: &mut Vec<u8>) {
        out.extend(self.number.to_be_bytes().iter().chain(self.host));
    }
}

impl Schema for NumberedHosts {
    type Key<'a> = Vertex<'a>;
    type Value = [i64; 2];

    fn decode(key: &[u8]) -> Vertex<'_> {
        let (number, host) = key.split_first_chunk().unwrap_or((&[0; 8], &[]));
        Vertex { number: u64::from_be_bytes(*number), host }
    }
}

/// A number, and a host that is written from its TLD: `7<TAB>com.example.www`.
pub(super) fn parse(line: &str) -> Option<(u64, String)> {
    let mut cells = line.trim_end().split('\t');
    let (number, name) = (cells.next()?.parse().ok()?, cells.next()?);
    (!name.contains('/')).then(|| (number, name.rsplit('.').collect::<Vec<_>>().join(".")))
}

/// Tells vertices from a ranked list of hosts. Since `google` is a TLD too, the common ones weigh more.
pub(super) fn are_reversed(lines: &[&str]) -> bool {
    // A column of years repeats its numbers, and a vertex has at most a count after its name.
    let numbers: BTreeSet<u64> = lines.iter().filter_map(|line| Some(parse(line)?.0)).collect();
    let has_more = |line: &&str| line.trim_end().split('\t').skip(2).any(|cell| !is_digits(cell));
    if numbers.len() < lines.iter().filter_map(|line| parse(line)).count() || lines.iter().any(has_more) {
        return false;
    }
    let hosts: Vec<String> =
        lines.iter().filter_map(|line| Some(parse(line)?.1)).filter(|host| host.contains('.')).collect();
    let weight = |label: Option<&str>| match label.filter(|label| is_public_host(&format!("a.{label}"))) {
        Some("com" | "org" | "net" | "edu" | "gov" | "example") => 3,
        Some(label) => 1 + usize::from(label.len() == 2),
        None => 0,
    };
    let [forward, reversed] = [false, true].map(|is_reversed| {
        hosts
            .iter()
            .map(|host| weight(if is_reversed { host.rsplit('.').next() } else { host.split('.').next() }))
            .sum::<usize>()
    });
    reversed > forward || (reversed == forward && reversed > 0 && lines[0].starts_with("0\t"))
}

/// The vertices that have been read so far.
pub(crate) struct VertexSorter(Sorter<NumberedHosts>);

impl VertexSorter {
    pub fn new(workspace: &Workspace) -> VertexSorter {
        VertexSorter(Sorter::new(workspace))
    }

    pub fn push_lines(&mut self, text: &str) -> Result<()> {
        let mut vertices = text.lines().filter_map(parse);
        vertices.try_for_each(|(number, host)| self.0.push(Vertex { number, host: host.as_bytes() }, [1, 0]))
    }
}

impl VertexNames {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn new(sorter: VertexSorter, workspace: &Workspace) -> Result<VertexNames> {
        let vertices = sorter.0.finish()?;
        let (mut entries, mut names, mut block) = (vertices.reader(), VertexNames::default(), Vec::new());
        let (mut first, mut last) = (0, None);
        while let Some((Vertex { number, host }, _)) = entries.next()? {
            if last == Some(number) {
                return Err(Error::content(
                    "the vertices",
                    format!("number {number} has two names; give one graph at a time"),
                ));
            } else if last.is_none_or(|last| last + 1 != number) || number - first == NAMES_IN_BLOCK {
                names.seal(std::mem::replace(&mut first, number), &mut block, workspace)?;
            }
            block.extend(host.iter().chain(b"\n"));
            last = Some(number);
        }
        names.seal(first, &mut block, workspace).map(|()| names)
    }

    fn seal(&mut self, first: u64, block: &mut Vec<u8>, workspace: &Workspace) -> Result<()> {
        if !block.is_empty() {
            self.0.push((first, workspace.spool.keep(&block[..])?));
            block.clear();
        }
        Ok(())
    }

    pub fn get<'a>(&'a self, number: &str, buffer: &'a mut Vec<u8>) -> Result<Option<&'a str>> {
        let Ok(number) = number.parse::<u64>() else { return Ok(None) };
        let Some((first, block)) = self.0[..self.0.partition_point(|&(first, _)| first <= number)].last()
        else {
            return Ok(None);
        };
        let name = block
            .load(buffer)?
            .split(|&byte| byte == b'\n')
            .nth((number - first).min(NAMES_IN_BLOCK) as usize);
        Ok(name.filter(|name| !name.is_empty()).and_then(|name| str::from_utf8(name).ok()))
    }
}
