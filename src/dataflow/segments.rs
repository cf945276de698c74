//! Cuts each link to its segments, and makes the record that goes to its part.
//!
//! A record's name is the link's row: `[period] source target` as reported or, for a count that joins on connectors,
//! `[period] connector segment`. Its fingerprint also covers the segments at X-Y, so duplicates have the same one.

use std::ops::Range;
use std::sync::Arc;

use timely::dataflow::ProbeHandle;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::history::History;
use super::mapping::{CaptureInput, CaptureStream, MapOperator, Mapper};
use super::moved::MovedPages;
use super::runtime::parts::{Packer, Part, Parts, Record};
use super::runtime::{Round, Worker};
use super::sums::{TallyChange, Way};
use super::{State, newest};
use crate::capture::{Capture, Details, Link, UNREAD_WEIGHT};
use crate::common::byte_block::are_equal;
use crate::common::{Counter, Error, Period, Result};
use crate::method::{
    Analysis, Direction, Ends, Examples, Granularity, LinkSink, Method, Rules, Selector, Tag,
};
use crate::relation::Relation;
use crate::segment::{Level, Segments};

/// One operator for each group of analyses that keep the same links, which are then cut and filtered only once.
pub(super) struct Operators<'w>(Vec<MapOperator<'w, AnalysisGroup>>);

/// The links of one analysis in this worker's parts, and the tallies of those that this worker read.
pub(super) struct Mapped {
    pub links: Parts,
    /// Its share of the links in heavy parts, if those are spread.
    pub spread: Option<Parts>,
    pub tallies: TallyChange,
}

impl<'w> Operators<'w> {
    pub fn new(worker: &'w Worker, analyses: &[Analysis], spreads: bool) -> Result<Operators<'w>> {
        // The links are gone once they are counted, and so then is their file.
        let spool = worker.once(|| Ok(worker.workspace.spool.with_own_file()))?;
        let mut groups: Vec<AnalysisGroup> = Vec::new();
        for (index, Analysis { method, rules, .. }) in analyses.iter().enumerate() {
            let (member, reads_links) = (RecordMaker::new(index, method, rules), method.reads_links());
            match groups
                .iter_mut()
                .find(|group| group.rules.is_same(rules) && group.reads_links == reads_links)
            {
                Some(group) => group.members.push(member),
                None => {
                    let selectors = [(); 2].map(|()| Selector::new(rules, reads_links));
                    groups.push(AnalysisGroup {
                        rules: Arc::clone(rules),
                        reads_links,
                        selectors,
                        members: vec![member],
                    });
                }
            }
        }
        let operator = |group: AnalysisGroup| {
            let outputs = group.members.len();
            let operator = MapOperator::with_spool(worker, group, outputs, analyses.len(), (*spool).clone());
            if spreads { operator.spreading() } else { operator }
        };
        Ok(Operators(groups.into_iter().map(operator).collect()))
    }

    /// Connects the groups that count every capture.
    pub fn connect_unless_latest(&self, captures: &CaptureStream<'_>, probe: &ProbeHandle<Round>) {
        let direct = self.0.iter().filter(|operator| !operator.mapper().rules.keeps_only_latest());
        direct.for_each(|operator| operator.connect(captures, probe));
    }

    /// Gives the other groups the captures that start or stop being the newest of their page.
    pub fn take_newest(&mut self, stored: &Relation<History>, change: &Relation<History>) -> Result<()> {
        for operator in self.0.iter().filter(|operator| operator.mapper().rules.keeps_only_latest()) {
            let (worker, rules) = (operator.worker(), Arc::clone(&operator.mapper().rules));
            let reads_links = operator.mapper().reads_links;
            let mut input = CaptureInput::new(worker, |captures, probe| operator.connect(&captures, probe));
            let superseded =
                newest::changes(worker, stored, change, &rules, reads_links, |capture, copies| {
                    input.push(capture, copies)
                })?;
            input.finish()?;
            let selector = &mut operator.mapper().selectors[Way::of(superseded) as usize];
            selector.selected.tally.add(Counter::Superseded, superseded.unsigned_abs());
        }
        Ok(())
    }

    /// Takes back the stored captures whose links may now end elsewhere, as they were counted, and counts them anew.
    pub fn take_moved(&mut self, stored: &State) -> Result<()> {
        for operator in &self.0 {
            let (worker, rules) = (operator.worker(), Arc::clone(&operator.mapper().rules));
            let Some(moved) = MovedPages::find(worker, &rules, stored)? else { continue };
            let reads_links = operator.mapper().reads_links;
            let earlier = Arc::new(Rules::with_earlier_states(&rules));
            operator.mapper().selectors[Way::Leaving as usize].set_rules(&earlier);
            let mut input = CaptureInput::new(worker, |captures, probe| operator.connect(&captures, probe));
            moved.for_each_counted(worker, &stored.history, &rules, reads_links, |capture, copies| {
                input.push(&mut capture.clone(), -copies).and_then(|()| input.push(capture, copies))
            })?;
            input.finish()?;
        }
        Ok(())
    }

    /// One for each analysis, in their order.
    pub fn finish(self) -> Vec<Mapped> {
        let mut all = Vec::new();
        for operator in &self.0 {
            let group = operator.mapper();
            let mut outputs = operator.take_outputs();
            let mut spread = outputs.split_off(group.members.len()).into_iter();
            for (member, links) in group.members.iter().zip(outputs) {
                let mut selected = group.selectors.each_ref().map(|selector| selector.selected.clone());
                for (way, selected) in selected.iter_mut().enumerate() {
                    selected.leave_out(Counter::BadWeight, member.unweighed[way]);
                    selected.leave_out(Counter::NoAnchor, member.without_label[way]);
                }
                selected[Way::Arriving as usize].tally.absorb(&member.granularity.met);
                all.push((
                    member.analysis,
                    Mapped {
                        links,
                        spread: spread.next(),
                        tallies: TallyChange { selected, weights: member.weights.map(i128::from) },
                    },
                ));
            }
        }
        all.sort_by_key(|&(analysis, _)| analysis);
        all.into_iter().map(|(_, mapped)| mapped).collect()
    }
}

struct AnalysisGroup {
    rules: Arc<Rules>,
    reads_links: bool,
    /// One for each [`Way`], since a tally cannot fall below zero.
    selectors: [Selector; 2],
    members: Vec<RecordMaker>,
}

impl Mapper for AnalysisGroup {
    fn tallies(&mut self) -> Vec<&mut u64> {
        let mut all =
            Vec::from_iter(self.selectors.iter_mut().flat_map(|selector| selector.selected.amounts_mut()));
        for RecordMaker { granularity, weights, unweighed, without_label, .. } in &mut self.members {
            all.extend(granularity.met.amounts_mut().chain(weights).chain(unweighed).chain(without_label));
        }
        all
    }

    fn map(
        &mut self,
        capture: &Capture,
        links: Range<usize>,
        copies: i64,
        outputs: &mut [Packer],
    ) -> Result<()> {
        let way = Way::of(copies);
        for _ in 0..copies.abs() {
            for member in &mut self.members {
                member.counted = member.granularity.counted(capture)?;
                if member.method.tag == Some(Tag::Day) {
                    member.tags.resize(capture.time.is_some().into(), String::new());
                    for (day, time) in member.tags.iter_mut().zip(capture.time) {
                        day.clear();
                        Period::Day.write(time, day);
                    }
                }
            }
            if self.members.iter().all(|member| member.counted.is_none()) {
                break;
            }
            let mut sink = GroupSink { members: &mut self.members, outputs, way };
            self.selectors[way as usize].select_some(capture, links.clone(), &mut sink);
        }
        let fits = |member: &RecordMaker| member.weights[way as usize] <= i64::MAX as u64;
        if self.members.iter().all(fits) { Ok(()) } else { Err(Error::Overflow) }
    }
}

/// Passes the links that a group keeps to each of its analyses.
struct GroupSink<'a> {
    members: &'a mut [RecordMaker],
    outputs: &'a mut [Packer],
    way: Way,
}

impl LinkSink for GroupSink<'_> {
    fn source(&mut self, period: &str, source: &Segments) {
        self.members.iter_mut().for_each(|member| member.start_source(period, source));
    }

    fn wants_details(&self) -> bool {
        self.members.iter().any(|member| member.method.label.is_some())
    }

    fn ignores_repeated_sources(&self) -> bool {
        self.members.iter().all(|member| matches!(member.counted, None | Some([Some(_), None])))
    }

    fn describe(&mut self, link: &Link<'_>, details: Details<'_>) {
        for member in self.members.iter_mut() {
            let Some(label) = member.method.label else { continue };
            member.last_cell.clear();
            (label.write)(link, details, &mut member.last_cell);
            member.is_row_current = false;
        }
    }

    #[inline]
    fn link(&mut self, target: &Segments, weight: u64) {
        for (member, output) in self.members.iter_mut().zip(&mut *self.outputs) {
            match member.method.tag {
                None => member.push_link(target, weight, self.way, output),
                Some(_) => member.push_for_each_tag(target, weight, self.way, output),
            }
        }
    }
}

/// Makes the records of one analysis.
struct RecordMaker {
    analysis: usize,
    method: Method,
    rules: Arc<Rules>,
    granularity: Granularity,
    /// X and Y for the current capture, or `None` while it is passed over.
    counted: Option<Ends<Option<Level>>>,
    /// The cells of the row that come before the target's, and those that come after. Each ends with a tab.
    around_target: [Vec<u8>; 2],
    source_fingerprint: u128,
    /// For `explain` and `sample`, which keep an example of each link: the source at X and at level `url`.
    source_example: [String; 2],
    /// The row of the last link, with a tab after each cell. The next link most often has the same.
    row: Vec<u8>,
    is_row_current: bool,
    row_fingerprint: u128,
    part: Part,
    /// The weights of all the links so far, for each [`Way`].
    weights: [u64; 2],
    /// The links that were left out, since their weight counts and could not be read.
    unweighed: [u64; 2],
    /// The label of the next link or one of its tags, if its row ends with that.
    last_cell: String,
    /// The links that were left out for having no label.
    without_label: [u64; 2],
    /// The tags of the next link, each of which makes a row.
    tags: Vec<String>,
    /// Whether the current source has made a record.
    has_record: bool,
}

/// A fingerprint is the sum of three hashes, which their seeds make independent.
#[inline(always)]
fn hash(bytes: &[u8], seed: u64) -> u128 {
    xxh3_128_with_seed(bytes, seed)
}

const TARGET_SEED: u64 = 0;
const SOURCE_SEED: u64 = 1;
const ROW_SEED: u64 = 2;

fn push_cell(cells: &mut Vec<u8>, cell: &str) {
    cells.extend_from_slice(cell.as_bytes());
    cells.push(b'\t');
}

impl RecordMaker {
    fn new(analysis: usize, method: &Method, rules: &Arc<Rules>) -> RecordMaker {
        RecordMaker {
            analysis,
            rules: Arc::clone(rules),
            tags: Vec::new(),
            has_record: false,
            method: method.clone(),
            granularity: Granularity::new(method),
            counted: None,
            around_target: Default::default(),
            source_fingerprint: 0,
            source_example: Default::default(),
            row: Vec::new(),
            is_row_current: false,
            row_fingerprint: 0,
            part: Part::default(),
            weights: [0; 2],
            unweighed: [0; 2],
            last_cell: String::new(),
            without_label: [0; 2],
        }
    }

    fn start_source(&mut self, period: &str, source: &Segments) {
        let Some([counted, _]) = self.counted else { return };
        let (method, [before, after]) = (&self.method, &mut self.around_target);
        before.clear();
        after.clear();
        if !period.is_empty() {
            push_cell(before, period);
        }
        if let Some(level) = method.reported[0] {
            push_cell(
                if method.direction() == Some(Direction::Out) { after } else { before },
                source.get(level),
            );
        }
        if let Some(level) = method.detail[0] {
            push_cell(&mut self.around_target[1], source.get(level));
        }
        if method.examples.is_some() {
            self.source_example = [method.example_level(counted), Some(Level::Url)]
                .map(|level| cell_at(source, level).to_owned());
        }
        let counted =
            counted.or(method.examples.and(Some(Level::Url)).filter(|_| self.counted == Some([None; 2])));
        self.source_fingerprint = hash(cell_at(source, counted).as_bytes(), SOURCE_SEED);
        (self.is_row_current, self.has_record) = (false, false);
        if !method.admits(0, source) {
            self.counted = None;
        }
        self.tag_by_entries(0, source);
    }

    #[inline]
    fn tag_by_entries(&mut self, end: usize, url: &Segments) {
        if self.method.tag == Some(Tag::Entry(end)) {
            self.tags = self.rules.entries_covering(end, url).map(|number| number.to_string()).collect();
        }
    }

    #[inline(never)]
    fn push_for_each_tag(&mut self, target: &Segments, weight: u64, way: Way, output: &mut Packer) {
        self.tag_by_entries(1, target);
        for at in 0..self.tags.len() {
            self.last_cell.clone_from(&self.tags[at]);
            self.is_row_current = false;
            self.push_link(target, weight, way, output);
        }
    }

    #[inline]
    fn push_link(&mut self, target: &Segments, weight: u64, way: Way, output: &mut Packer) {
        let Some(counted) = self.counted.filter(|_| self.method.admits(1, target)) else { return };
        if self.method.label.is_some() && self.last_cell.is_empty() {
            self.without_label[way as usize] += 1;
            return;
        }
        // Each row of a table names its source again, which would only be dropped as a duplicate.
        if counted[1].is_none()
            && counted[0].is_some()
            && std::mem::replace(&mut self.has_record, true)
            && !self.method.reads_links()
        {
            return;
        }
        self.set_row(target, output.parts());
        let weight = if counted == [None, None] { weight } else { 1 };
        if weight == UNREAD_WEIGHT {
            self.unweighed[way as usize] += 1;
            return;
        }
        self.weights[way as usize] = self.weights[way as usize].saturating_add(weight);
        let copies = way.sign().wrapping_mul(weight as i64);
        // With --sites the levels may not nest, so the fingerprint covers the row as well as the counted segments.
        let fingerprint = |level| {
            let target = hash(cell_at(target, level).as_bytes(), TARGET_SEED);
            self.row_fingerprint.wrapping_add(self.source_fingerprint).wrapping_add(target)
        };
        if self.method.examples.is_none() {
            let name = &self.row[..self.row.len() - 1];
            return output.push(self.part, Record { name, fingerprint: fingerprint(counted[1]), copies });
        }
        let url = self.method.reads_links().then_some(Level::Url);
        let [x, source] = self.source_example.each_ref().map(String::as_str);
        let example: [&str; Examples::CELLS] =
            [x, cell_at(target, self.method.example_level(counted[1])), source, cell_at(target, url)];
        let name = &[&self.row, example.join("\t").as_bytes()].concat();
        let fingerprint = fingerprint(if counted == [None, None] { url } else { counted[1] });
        output.push(self.part, Record { name, fingerprint, copies });
    }

    #[inline]
    fn set_row(&mut self, target: &Segments, parts: usize) {
        let (method, [before, after]) = (&self.method, &self.around_target);
        if self.is_row_current && method.detail[1].is_none() {
            let Some(level) = method.reported[1] else { return };
            if are_equal(
                &self.row[before.len()..self.row.len() - after.len() - 1],
                target.get(level).as_bytes(),
            ) {
                return;
            }
        }
        self.row.clone_from(before);
        for level in [method.reported[1], method.detail[1]].into_iter().flatten() {
            push_cell(&mut self.row, target.get(level));
        }
        if method.label.is_some() || method.tag.is_some() {
            push_cell(&mut self.row, &self.last_cell);
        }
        // All the rows of one connector are in one part.
        let keyed = if method.direction() == Some(Direction::In) { before.len() } else { self.row.len() };
        self.row.extend_from_slice(after);
        (self.part, self.row_fingerprint) = (Part::of(&self.row[..keyed], parts), hash(&self.row, ROW_SEED));
        self.is_row_current = true;
    }
}

/// Empty where the method has no level for it.
#[inline(always)]
fn cell_at(url: &Segments, level: Option<Level>) -> &str {
    if let Some(level) = level { url.get(level) } else { "" }
}
