//! The command line, run as users run it. One binary, since each would take seconds to link.

mod archives;
mod checks;
mod cluster;
mod colinks;
mod collections;
mod crawl;
mod docs;
mod documents;
mod exports;
mod formats;
mod links_on_pages;
mod lists;
mod memory;
mod method;
mod output;
mod pipelines;
mod quality;
mod remote;
mod report;
mod selection;
mod server;
mod store;
mod store_faults;
mod support;
mod tables;
mod urls;
