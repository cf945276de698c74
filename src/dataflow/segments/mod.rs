//! Cuts each link to its segments, and sends its record to its part.

mod records;

use std::ops::Range;
use std::sync::Arc;

use timely::dataflow::ProbeHandle;

use self::records::{LinkTally, RecordMaker};
use super::history::History;
use super::mapping::{CaptureInput, CaptureStream, MapOperator, Mapper};
use super::moved::MovedPages;
use super::runtime::parts::{Packer, Parts};
use super::runtime::{Round, Worker};
use super::sides::{ByWay, Way};
use super::sums::TallyChange;
use super::{State, newest};
use crate::capture::{Capture, Details, Link};
use crate::common::{Counter, Error, Result};
use crate::method::{Analysis, LinkSink, Rules, Selector};
use crate::relation::Relation;
use crate::segment::Segments;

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
                    let selectors = ByWay::from_fn(|_| Selector::new(rules, reads_links));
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
            let selector = &mut operator.mapper().selectors[Way::of(superseded)];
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
            operator.mapper().selectors[Way::Leaving].set_rules(&earlier);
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
                let mut selected = ByWay::from_fn(|way| {
                    let mut selected = group.selectors[way].selected.clone();
                    selected.leave_out(Counter::BadWeight, member.tallies[way].unweighed);
                    selected.leave_out(Counter::NoAnchor, member.tallies[way].without_label);
                    selected
                });
                selected.arriving.tally.absorb(&member.granularity.met);
                let weights = ByWay::from_fn(|way| member.tallies[way].weight.into());
                all.push((
                    member.analysis,
                    Mapped { links, spread: spread.next(), tallies: TallyChange { selected, weights } },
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
    selectors: ByWay<Selector>,
    members: Vec<RecordMaker>,
}

impl Mapper for AnalysisGroup {
    fn tallies(&mut self) -> Vec<&mut u64> {
        let mut all =
            Vec::from_iter(self.selectors.iter_mut().flat_map(|selector| selector.selected.amounts_mut()));
        for RecordMaker { granularity, tallies, .. } in &mut self.members {
            all.extend(granularity.met.amounts_mut());
            for LinkTally { weight, unweighed, without_label } in tallies.iter_mut() {
                all.extend([weight, unweighed, without_label]);
            }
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
            self.members.iter_mut().try_for_each(|member| member.start_capture(capture))?;
            if self.members.iter().all(|member| member.counted.is_none()) {
                break;
            }
            let mut sink = GroupSink { members: &mut self.members, outputs, way };
            self.selectors[way].select_some(capture, links.clone(), &mut sink);
        }
        let fits = |member: &RecordMaker| member.tallies[way].weight <= i64::MAX as u64;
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
        self.members.iter_mut().for_each(|member| member.describe(link, details));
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
