//! Common Crawl's graph: the files of vertices give the names that the numbers in the files of edges stand for.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use super::grammar::Grammar;
use super::values::is_digits;
use super::{Framer, Lines};
use crate::common::{Blob, Error, Progress, Result, Workspace, lock};
use crate::input::report::FileReport;
use crate::input::sniff::{Sniffed, sniff};
use crate::input::source::Meter;
use crate::input::window::Window;
use crate::input::{InputOptions, Origin, Source};
use crate::relation::{Encode, Schema, Sorter};
use crate::segment::is_public_host;

const NAMES_IN_BLOCK: u64 = 64;

/// The inputs that may be vertices. None is looked at unless some input proves to be edges.
#[derive(Debug)]
pub(crate) struct Vertices {
    candidates: Vec<Source>,
    names: Mutex<Option<Arc<VertexNames>>>,
}

/// Blocks of names on lines, each with the number of its first. They spill to disk like everything else.
#[derive(Debug, Default)]
pub(super) struct VertexNames(Vec<(u64, Blob)>);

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

impl Vertices {
    /// Lets each source find the others, also after they have been shared out.
    pub fn offer(sources: &mut [Source]) {
        let can_reread = |source: &&Source| {
            matches!(source.origin, Origin::Remote(_))
                || matches!(source.origin, Origin::File(_) if source.size > 0)
        };
        let candidates = sources.iter().filter(can_reread).cloned().collect();
        let vertices = Arc::new(Vertices { candidates, names: Mutex::default() });
        sources.iter_mut().for_each(|source| source.vertices = Some(Arc::clone(&vertices)));
    }

    /// `None` if no input holds vertices.
    pub(super) fn names(&self, workspace: &Workspace) -> Result<Option<Arc<VertexNames>>> {
        let mut names = lock(&self.names);
        if names.is_none() {
            let mut sorter = Sorter::new(workspace);
            for source in &self.candidates {
                let stream = source.open(&Meter::new(false, Progress::default()));
                let window = stream.and_then(|stream| Window::new(stream, workspace.chunk_size));
                let sniffed = window
                    .and_then(|window| sniff(window, &InputOptions::default(), &mut FileReport::default()));
                if let Sniffed::Table(framer, layout) = sniffed.map_err(|error| source.failure(error))?
                    && layout.grammar == Grammar::Vertices
                {
                    read(framer, source, &mut sorter, workspace)?;
                }
            }
            *names = Some(Arc::new(VertexNames::new(sorter, workspace)?));
        }
        Ok(names.clone().filter(|names| !names.0.is_empty()))
    }
}

/// Damage is reported when the file is read as an input of its own.
fn read(
    mut framer: Framer,
    source: &Source,
    sorter: &mut Sorter<NumberedHosts>,
    workspace: &Workspace,
) -> Result<()> {
    let (mut lines, mut has_more) = (Lines::default(), true);
    while has_more {
        workspace.progress.check()?;
        has_more =
            framer.fill(&mut lines, &mut FileReport::default()).map_err(|error| source.failure(error))?;
        for (number, host) in lines.text.lines().filter_map(parse) {
            sorter.push(Vertex { number, host: host.as_bytes() }, [1, 0])?;
        }
    }
    Ok(())
}

impl VertexNames {
    fn new(sorter: Sorter<NumberedHosts>, workspace: &Workspace) -> Result<VertexNames> {
        let vertices = sorter.finish()?;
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
