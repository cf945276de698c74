//! `--geoip`: a first pass over the input, which finds the country of each site that was captured.

use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use maxminddb::Reader;

use crate::capture::{Capture, Kinds};
use crate::cluster::Peers;
use crate::input::{self, CaptureSink};
use crate::job::Job;
use crate::segment::Countries;
use crate::{Error, Level, Result, Segmenter, Segments};

/// The country of most of a site's captures; of equals, the first by its code.
pub(crate) fn locate(
    database: &Path,
    segmenter: &Segmenter,
    job: &Job,
    peers: &mut Peers,
) -> Result<Arc<Countries>> {
    let bytes = std::fs::read(database).map_err(Error::io(database))?;
    let reader = Reader::from_source(bytes).map_err(|error| faulty(database, error))?;
    let mut locators = job.workspace.for_each_worker(|| {
        let (site, captures) = Default::default();
        Locator { database, reader: &reader, segmenter, site, captures }
    });
    let own = job.own_files().into_iter().map(|(_, source)| source);
    input::read(&Vec::from_iter(own), &job.options, Kinds::default(), &job.workspace, &mut locators)?;
    let mut captures: HashMap<(String, [u8; 2]), u64> = HashMap::default();
    let own = Vec::from_iter(locators.into_iter().flat_map(|locator| locator.captures));
    peers
        .gather(own)?
        .into_iter()
        .flatten()
        .for_each(|(key, count)| *captures.entry(key).or_default() += count);
    let mut captures = Vec::from_iter(captures);
    captures.sort_unstable_by_key(|&((_, country), count)| (count, std::cmp::Reverse(country)));
    Ok(Arc::new(captures.into_iter().map(|(located, _)| located).collect()))
}

fn faulty(database: &Path, error: maxminddb::MaxMindDbError) -> Error {
    Error::content(database.display(), format!("this is no sound database in MaxMind's format ({error})"))
}

struct Locator<'a> {
    database: &'a Path,
    reader: &'a Reader<Vec<u8>>,
    segmenter: &'a Segmenter,
    site: Segments,
    captures: HashMap<(String, [u8; 2]), u64>,
}

impl Locator<'_> {
    fn country(&self, address: IpAddr) -> std::result::Result<Option<[u8; 2]>, maxminddb::MaxMindDbError> {
        if address.is_ipv6() && self.reader.metadata().ip_version == 4 {
            return Ok(None);
        }
        let found = self.reader.lookup(address)?;
        // MaxMind and DB-IP nest the code, and other makers do not.
        let nested = found.decode_path::<&str>(&maxminddb::path!["country", "iso_code"]).ok().flatten();
        let flat = |key| found.decode_path::<&str>(&[maxminddb::PathElement::Key(key)]).ok().flatten();
        let code = nested.or_else(|| flat("country_code")).or_else(|| flat("country"));
        let code = code.and_then(|code| <[u8; 2]>::try_from(code.to_ascii_lowercase().as_bytes()).ok());
        Ok(code.filter(|code| code.iter().all(u8::is_ascii_lowercase)))
    }
}

impl CaptureSink for Locator<'_> {
    fn accept(&mut self, _file: usize, capture: &Capture) -> Result<()> {
        if let Ok(address) = capture.ip.parse::<IpAddr>()
            && let Some(country) =
                self.country(address.to_canonical()).map_err(|error| faulty(self.database, error))?
            && self.segmenter.cut_into(&capture.url, None, &mut self.site).is_ok()
        {
            *self.captures.entry((self.site.get(Level::Site).to_owned(), country)).or_default() += 1;
        }
        Ok(())
    }
}
