//! The levels at which each capture's links are counted, which differ for a host-level list.

use super::{Captures, Ends, Method};
use crate::capture::{Capture, Role};
use crate::common::{Counter, Result, Tally};
use crate::segment::Level;

/// Whether the result is that for pages or that for hosts shows only when all has been read.
pub(crate) struct Granularity {
    method: Method,
    needs_pages: bool,
    for_hosts: Option<Ends<Option<Level>>>,
    /// The captures of pages and of hosts that a default method has met.
    pub met: Tally,
}

impl Granularity {
    pub fn new(method: &Method) -> Granularity {
        let for_hosts = method.for_hosts().map(|method| method.counted);
        Granularity {
            method: method.clone(),
            needs_pages: method.needs_pages(),
            for_hosts,
            met: Tally::default(),
        }
    }

    /// `None` if the capture is to be passed over.
    #[inline]
    pub fn counted(&mut self, capture: &Capture) -> Result<Option<Ends<Option<Level>>>> {
        let method = &self.method;
        match method.captures {
            Captures::OfTables if capture.role != Role::LinkRows => return Ok(None),
            Captures::OfHosts if !capture.is_host => return Ok(None),
            _ => {}
        }
        let is_url = !method.reads_links() && capture.is_one_url();
        if !self.needs_pages || (capture.links().len() == 0 && !is_url) {
            return Ok(Some(method.counted));
        }
        if method.is_default {
            self.met.add(if capture.is_host { Counter::FromHosts } else { Counter::FromPages }, 1);
            method.is_from_hosts(&self.met)?;
        }
        match self.for_hosts {
            _ if !capture.is_host => Ok(Some(method.counted)),
            None if method.takes_hosts_for_pages => Ok(Some(method.counted)),
            None => Err(method.refusal_of_hosts()),
            counted => Ok(counted),
        }
    }
}

impl Method {
    /// Whether a default method has met only host-level input. Both kinds together fit no default.
    pub fn is_from_hosts(&self, met: &Tally) -> Result<bool> {
        match [Counter::FromHosts, Counter::FromPages].map(|counter| met.get(counter) > 0) {
            [true, true] => Err(self.refusal_of_hosts()),
            [is_from_hosts, _] => Ok(is_from_hosts),
        }
    }
}
