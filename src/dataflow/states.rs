//! `--follow` and `--target-status`: a pass, before the count, that finds the state of each page.

use std::ops::Range;
use std::sync::Arc;

use indicatif::BinaryBytes;

use super::CaptureChange;
use super::mapping::{MapOperator, Mapper};
use super::read;
use super::relations::Copies;
use super::relations::Observations;
use super::runtime::Worker;
use super::runtime::parts::{Packer, Part, Record};
use crate::capture::{Capture, Extra, Kinds, LinkKind, Role};
use crate::common::{Error, Period, Result, amount, sortable};
use crate::method::{Follow, PageState, PageStates, Rules};
use crate::relation::{Encode, Reader, Relation, Schema, Writer};
use crate::segment::{Base, Level, Segmenter, Segments};

/// The status of a table's row that gives a redirect and not its status. It sorts before every real one of its class.
const SOME_REDIRECT: u16 = 300;

#[derive(Clone, Copy)]
pub(crate) struct Observation<'a> {
    state: PageState<'a>,
    time: u64,
}

impl Encode for Observation<'_> {
    fn encode(&self, out: &mut Vec<u8>) {
        let PageState { page, status, redirect, canonical } = self.state;
        // A server that fails or refuses says little of the page, so any other capture comes first.
        let is_weak = status == 403 || status >= 500;
        out.extend(page.iter().chain(&[0, is_weak.into()]).chain(&(!self.time).to_be_bytes()));
        out.push((status / 100 != 2).into());
        out.extend(status.to_be_bytes().iter().chain(&[redirect.is_empty().into()]));
        out.extend(redirect.iter().chain(&[0]).chain(canonical));
    }
}

impl Schema for Observations {
    type Key<'a> = Observation<'a>;
    type Value = Copies;

    fn decode(key: &[u8]) -> Observation<'_> {
        let until_zero = |bytes: &[u8]| memchr::memchr(0, bytes).unwrap_or(0);
        let (page, rest) = key.split_at(until_zero(key));
        let (&[_, _, time @ .., _, high, low, _], rest) =
            rest.split_first_chunk::<14>().unwrap_or((&[0; 14], &[0]));
        let (redirect, canonical) = rest.split_at(until_zero(rest));
        let status = u16::from_be_bytes([high, low]);
        Observation {
            state: PageState { page, status, redirect, canonical: &canonical[1..] },
            time: !u64::from_be_bytes(time),
        }
    }
}

/// The change in the observations of the pages in this worker's parts.
pub(super) fn observations(
    worker: &Worker,
    rules: &Arc<Rules>,
    captures: &CaptureChange<'_>,
) -> Result<Relation<Observations>> {
    let kinds = Kinds::from_iter([LinkKind::Redirect])
        .with(Extra::Canonical, rules.given.follow.contains(&Follow::Canonical))
        .with(Extra::TableFacts, !rules.given.target_status.is_empty())
        .with(Extra::Originals, rules.kinds_needed(false).has(Extra::Originals));
    let observer = Observer {
        rules: Arc::clone(rules),
        unfolded: rules.segmenter.unfolded(),
        source: Segments::default(),
        target: Segments::default(),
    };
    let operator = MapOperator::new(worker, observer, 1, 1);
    read::captures(worker, captures, kinds, |captures, probe| operator.connect(&captures, probe))?;
    operator.take_outputs().swap_remove(0).into_relation(worker, Copies)
}

/// The state of every page that matters to the rules, from the observations of at least this worker's pages.
///
/// Each process holds all of them, so that a link need not travel to its target's part to learn where it ends.
pub(super) fn decide(
    worker: &Worker,
    rules: &Rules,
    observations: Relation<Observations>,
) -> Result<Arc<PageStates>> {
    let (mut deciding, mut page) = (Writer::<Observations>::new(&worker.workspace), Vec::new());
    let (follows, mut pages, mut bytes) = (rules.given.follow.contains(&Follow::Redirects), 0, 0);
    let mut others = observations.reader();
    observations.for_each(|Observation { state, time }, _| {
        if state.page == page || worker.owner_of(Part::of(state.page, worker.parts)) != worker.index {
            return Ok(());
        }
        state.page.clone_into(&mut page);
        let mut state = PageState { redirect: if follows { state.redirect } else { &[] }, ..state };
        if state.status == SOME_REDIRECT && !rules.given.target_status.is_empty() {
            state.status = status_of_redirect(state.page, &mut others)?;
        }
        if rules.given.target_status.is_empty() && state.redirect.is_empty() && state.canonical.is_empty() {
            return Ok(());
        }
        (pages, bytes) = (pages + 1, bytes + state.size());
        deciding.push(Observation { state, time }, Copies(1))
    })?;
    // Their memory is needed for the states.
    drop(others);
    drop(observations);
    let (pages, bytes) = (worker.all(pages)?.iter().sum(), worker.all(bytes)?.iter().sum());
    let (needed, room) = (PageStates::memory(pages, bytes) as u64, worker.workspace.graph_memory() as u64);
    if needed > room {
        return Err(Error::TooLarge(format!(
            "--follow and --target-status hold the state of {} in {}, and have {} of --memory: give about {} more",
            amount(pages as u64, "page"),
            BinaryBytes(needed),
            BinaryBytes(room),
            BinaryBytes((needed - room) / 2 * 3),
        )));
    }
    let all = worker.share(&deciding.finish()?)?;
    worker.once(|| {
        let mut states = PageStates::with_room(pages, bytes, &worker.workspace.spool);
        all.for_each(|Observation { state, .. }, _| {
            states.insert(state);
            Ok(())
        })?;
        Ok(states)
    })
}

/// The status that another row gives a page which a table says to redirect.
fn status_of_redirect(page: &[u8], observations: &mut Reader<'_, Observations>) -> Result<u16> {
    let mut found = None;
    observations.within(&[page, &[0]].concat()[..])?.for_each(|Observation { state, .. }, _| {
        found = found.or(Some(state.status).filter(|status| (SOME_REDIRECT + 1..400).contains(status)));
        Ok(())
    })?;
    Ok(found.unwrap_or(SOME_REDIRECT))
}

/// Maps a capture to its observations.
struct Observer {
    rules: Arc<Rules>,
    unfolded: Segmenter,
    source: Segments,
    target: Segments,
}

impl Observer {
    /// The page that a link of the current source leads to.
    fn page(&mut self, href: &str, base: Option<&Base<'_>>, period: &str) -> Option<String> {
        self.unfolded.cut_link(href, base, &self.source, &mut self.target).ok()?;
        Some(self.target.page_name(period))
    }

    /// A canonical address holds only within the page's own site. One in the page goes before one in a header.
    fn canonical(&mut self, capture: &Capture, period: &str) -> Option<String> {
        let (href, base) = match &*capture.canonical {
            "" => (&*capture.header_canonical, ""),
            href => (href, &*capture.base),
        };
        if href.is_empty() || !self.rules.given.follow.contains(&Follow::Canonical) {
            return None;
        }
        let (base, segmenter, mut own) =
            (self.source.base(&capture.url, base), &self.rules.segmenter, Segments::default());
        segmenter.cut_page(&capture.url, &mut own).ok()?;
        segmenter.cut_link(href, Some(&base), &own, &mut self.target).ok()?;
        (self.target.get(Level::Site) == own.get(Level::Site))
            .then(|| self.page(href, Some(&base), period))?
    }
}

impl Mapper for Observer {
    fn map(
        &mut self,
        capture: &Capture,
        links: Range<usize>,
        copies: i64,
        outputs: &mut [Packer],
    ) -> Result<()> {
        let mut period = String::new();
        match (self.rules.period, capture.time) {
            _ if links.start > 0 || !capture.is_whole_get() || !self.rules.takes(capture) => {
                return Ok(());
            }
            (Some(Period::Crawl), _) => period.clone_from(&capture.crawl),
            (Some(_), None) => return Ok(()),
            (Some(length), Some(time)) => length.write(time, &mut period),
            (None, _) => {}
        }
        let (output, time) = (&mut outputs[0], sortable(capture.exported.or(capture.time)));
        let mut push = |page: &str, status, redirect: Option<&str>, canonical: Option<&str>| {
            // None of a 304, a 429 and a redirect to itself says what the page is.
            if matches!(status, 304 | 429) || (status / 100 == 3 && redirect == Some(page)) {
                return;
            }
            let [redirect, canonical] = [redirect, canonical]
                .map(|other| other.filter(|other| *other != page).unwrap_or_default().as_bytes());
            let mut key = Vec::new();
            Observation { state: PageState { page: page.as_bytes(), status, redirect, canonical }, time }
                .encode(&mut key);
            output.push(Part::of(page.as_bytes(), output.parts()), Record::of_key(&key, copies));
        };
        let Ok(()) = self.unfolded.cut_page(&capture.url, &mut self.source) else { return Ok(()) };
        let (page, base) = (self.source.page_name(&period), capture.base_of_links(&self.source));
        let redirect = capture.redirect().and_then(|href| self.page(href, base.as_ref(), &period));
        match (capture.role, capture.status) {
            (Role::LinkRows, _) => {
                for (at, link) in capture.links().enumerate() {
                    if let status @ 1.. = capture.details(at).target_status {
                        self.page(link.href, None, &period).inspect(|page| push(page, status, None, None));
                    }
                }
                redirect.into_iter().for_each(|redirect| push(&page, SOME_REDIRECT, Some(&redirect), None));
            }
            (Role::Listed, None) => {}
            (_, status) => push(
                &page,
                status.unwrap_or(200),
                redirect.as_deref(),
                self.canonical(capture, &period).as_deref(),
            ),
        }
        Ok(())
    }
}
