//! Cuts canonical URLs into levels.

use std::path::Path;
use std::sync::Arc;

use super::canonical::{Base, Canonical, trim};
use super::sites::Sites;
use super::suffix::{SuffixList, Suffixes, label_before};
use super::{Level, Prefix, Rejection, SegmentOptions, shortcut, tables};
use crate::common::byte_block::are_equal;
use crate::common::{Error, Result};

/// Wrappers are seldom nested more than twice, and each costs a copy of the address.
const MOST_WRAPPERS: usize = 8;

/// A URL at each of the seven levels.
#[derive(Clone, Debug, Default)]
pub struct Segments {
    url: Canonical,
    suffix_start: usize,
    site_start: usize,
    /// Whether every host under its site is known to have that site too. One under `amazonaws.com` may not.
    site_covers_subdomains: bool,
    directory_depth: Option<usize>,
    /// From `--sites`; empty if no line matches.
    site_name: String,
    /// From `--geoip`; empty if it is unknown.
    country: String,
}

impl Segments {
    /// The URL cut to `level`.
    #[inline(always)]
    pub fn get(&self, level: Level) -> &str {
        let (url, host) = (&self.url, self.url.host());
        match level {
            Level::Country if self.country.is_empty() => "(unknown)",
            Level::Country => &self.country,
            Level::Tld | Level::Stld if url.is_ip => "(ip)",
            Level::Tld => &host[label_before(host, host.len() + 1)..],
            Level::Stld => &host[self.suffix_start..],
            Level::Site if self.site_name.is_empty() => &host[self.site_start..],
            Level::Site => &self.site_name,
            Level::Domain => host,
            Level::Directory => {
                let directory = &url.text[..url.last_slash()];
                let too_deep = self.directory_depth.and_then(|depth| directory.match_indices('/').nth(depth));
                too_deep.map_or(directory, |(slash, _)| &directory[..slash])
            }
            Level::Page => &url.text[..url.query_end],
            Level::Url => &url.text,
        }
    }

    /// The page, behind its period and a tab if there is one.
    pub(crate) fn page_name(&self, period: &str) -> String {
        [period, if period.is_empty() { "" } else { "\t" }, self.get(Level::Page)].concat()
    }

    /// The name that a line of `--sites` gives it.
    pub(crate) fn site_name(&self) -> Option<&str> {
        Some(self.site_name.as_str()).filter(|name| !name.is_empty())
    }

    /// Where this URL's site starts in `host`, if that is known to be its site too.
    #[inline(always)]
    fn site_start_in(&self, host: &[u8]) -> Option<usize> {
        let own_site = &self.url.text.as_bytes()[self.site_start..self.url.host_end];
        let (before, end) = host.split_at(host.len().checked_sub(own_site.len())?);
        let is_inside = self.site_covers_subdomains && are_equal(end, own_site);
        (is_inside && matches!(before.last(), None | Some(b'.'))).then_some(before.len())
    }

    /// Whether it only carries another address.
    #[inline]
    pub(crate) fn is_wrapped(&self) -> bool {
        self.url.wrapped().is_some()
    }

    /// A wrapper around an address that is rejected stays as it is.
    fn unwrap(&mut self) {
        let mut inner = Canonical::default();
        for _ in 0..MOST_WRAPPERS {
            match self.url.wrapped().map(|address| inner.set_absolute(&address)) {
                Some(Ok(())) => std::mem::swap(&mut self.url, &mut inner),
                _ => break,
            }
        }
    }

    /// Makes its account on a platform its site, unless `--sites` has named one.
    fn find_account(&mut self) {
        let (host, rest) = self.url.text.split_at(self.url.host_end);
        let (site, before) = (&host[self.site_start..], label_before(host, self.site_start));
        self.site_covers_subdomains = false;
        if !matches!(&host[before..self.site_start], "" | "www.") {
            self.site_start = if tables::has_accounts_in_hosts(site) { before } else { self.site_start };
        } else if self.site_name.is_empty() && tables::has_accounts_in_paths(site) {
            let step = rest.split(['?', '#']).next().and_then(|path| path.split('/').nth(1));
            self.site_name.extend(
                step.filter(|step| !step.is_empty())
                    .map(|step| format!("{site}/{}", step.to_ascii_lowercase())),
            );
        }
    }

    pub(super) fn host_and_rest(&self) -> (&str, &str) {
        self.url.text.split_at(self.url.host_end)
    }
}

/// Cuts URLs into [`Segments`].
///
/// ```
/// use linkfold::{Level, SegmentOptions, Segmenter};
///
/// let segments = Segmenter::new(&SegmentOptions::default())?.cut("HTTP://Shop.Example.CO.UK/a/b#c")?;
/// assert_eq!(segments.get(Level::Site), "example.co.uk");
/// assert_eq!(segments.get(Level::Directory), "shop.example.co.uk/a");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Segmenter {
    options: SegmentOptions,
    suffixes: Arc<SuffixList>,
    sites: Arc<Sites>,
    /// With `--geoip`, the country of each site that was captured.
    pub(crate) countries: Option<Arc<Countries>>,
}

pub(crate) type Countries = foldhash::HashMap<String, [u8; 2]>;

type Cut<T = ()> = std::result::Result<T, Rejection>;

impl Segmenter {
    /// `read` gives the text of each file that the options name.
    pub(crate) fn with_files(
        options: &SegmentOptions,
        mut read: impl FnMut(&Path) -> Result<String>,
    ) -> Result<Segmenter> {
        let mut segmenter = Segmenter { options: options.clone(), ..Segmenter::default() };
        segmenter.options.private_suffixes |= options.platforms;
        let faulty = |path: &Path, problem: String| Error::content(path.display(), problem);
        if let Some(path) = &options.suffix_list {
            let list = SuffixList::parse(&read(path)?);
            segmenter.suffixes =
                list.map_err(|why| faulty(path, format!("not a suffix list: {why}")))?.into();
        }
        if let Some(path) = &options.sites {
            segmenter.sites = Sites::parse(&read(path)?, &segmenter).map_err(|why| faulty(path, why))?.into();
        }
        Ok(segmenter)
    }

    /// Cuts an absolute address. One that starts with no scheme is taken as `http://`.
    pub fn cut(&self, address: &str) -> std::result::Result<Segments, Rejection> {
        let mut segments = Segments::default();
        self.cut_into(address, None, &mut segments).map(|()| segments)
    }

    /// Cuts a link on a page with this base or, without one, an absolute address.
    pub(crate) fn cut_into(&self, address: &str, base: Option<&Base<'_>>, out: &mut Segments) -> Cut {
        self.cut_near(address, base, None, out)
    }

    /// The same, but faster if the address is in the site of `near`.
    #[inline]
    pub(crate) fn cut_near(
        &self,
        address: &str,
        base: Option<&Base<'_>>,
        near: Option<&Segments>,
        out: &mut Segments,
    ) -> Cut {
        match base {
            Some(base) => out.url.set_relative(address, base)?,
            None => out.url.set_absolute(address)?,
        }
        if self.options.unwrap {
            out.unwrap();
        }
        if self.options.known_tlds && !out.url.is_ip && !self.suffixes.knows_tld(out.url.host()) {
            return Err(Rejection::UnknownTld);
        }
        self.find_levels(near, out);
        Ok(())
    }

    #[inline]
    fn find_levels(&self, near: Option<&Segments>, out: &mut Segments) {
        let (options, url) = (&self.options, &mut out.url);
        (out.suffix_start, out.site_start, out.site_covers_subdomains) = if url.is_ip {
            (0, 0, false)
        } else if let Some(near) = near
            && let Some(start) = near.site_start_in(url.host().as_bytes())
        {
            (start + near.suffix_start - near.site_start, start, true)
        } else {
            self.host_levels(url.host())
        };
        if options.fold_www {
            let cut = url.fold_www(out.site_start);
            (out.suffix_start, out.site_start) = (out.suffix_start - cut, out.site_start - cut);
        }
        if options.drop_sessions {
            url.drop_sessions();
        }
        if options.fold_index {
            url.fold_index();
        }
        if options.drop_query {
            url.set_query("");
        } else if options.drop_tracking {
            url.drop_tracking();
        }
        out.directory_depth = options.directory_depth;
        if !self.sites.is_empty() || options.platforms {
            let mut name = std::mem::take(&mut out.site_name);
            name.clear();
            self.sites.write_name(out, &mut name);
            out.site_name = name;
            if options.platforms {
                out.find_account();
            }
        }
        if let Some(countries) = &self.countries {
            let country = countries.get(out.get(Level::Site)).copied().or_else(|| self.country_of_tld(out));
            out.country.clear();
            out.country.extend(country.into_iter().flatten().map(char::from));
        }
    }

    /// The ISO 3166 code that a TLD stands for.
    fn country_of_tld(&self, url: &Segments) -> Option<[u8; 2]> {
        match url.get(Level::Tld) {
            "uk" => Some(*b"gb"),
            "ac" => Some(*b"sh"),
            "eu" | "su" => None,
            tld => tld.as_bytes().try_into().ok().filter(|_| self.suffixes.knows_tld(url.url.host())),
        }
    }

    /// Where the `stld` and the `site` start, and whether the site covers its subdomains.
    fn host_levels(&self, host: &str) -> (usize, usize, bool) {
        let Suffixes { icann, longest, decided_from } = self.suffixes.suffixes(host);
        let suffix = if self.options.private_suffixes { longest } else { icann };
        let site = label_before(host, suffix);
        (icann, site, site < suffix && decided_from.is_some_and(|start| start >= site))
    }

    /// Whether a link is valid and within the site of `source`, as far as its host alone shows.
    ///
    /// Most links are, and most counts drop them, so this spares them being cut.
    #[inline(always)]
    pub(crate) fn is_surely_internal(&self, href: &str, base: Option<&Base<'_>>, source: &Segments) -> bool {
        let Ok(href) = trim(href) else { return false };
        if self.splits_hosts() || self.options.unwrap {
            return false;
        }
        let own_host = &source.url.text.as_bytes()[..source.url.host_end];
        let Some(rest) = shortcut::after_scheme(href) else {
            let base = base.and_then(|base| base.canonical.as_ref());
            return base.is_some_and(|base| base.host().as_bytes() == own_host) && shortcut::keeps_host(href);
        };
        // A host that ends as the source's does has a last label that needs no test.
        let Some(host) = shortcut::short_host(rest) else { return false };
        if self.sites.is_empty() && source.site_covers_subdomains {
            source.site_start_in(host).is_some()
        } else {
            host == own_host
        }
    }

    /// Reads a segment of any level that the user typed, such as `.ac.uk` or `https://wlv.ac.uk/courses/`.
    pub(crate) fn prefix(&self, written: &str) -> Cut<Prefix> {
        let mut segments = Segments::default();
        segments.url.set_absolute(written.trim_start_matches("*.").trim_start_matches('.'))?;
        self.find_levels(None, &mut segments);
        Ok(Prefix::of(&segments))
    }

    /// Whether a text is a TLD or a public suffix.
    #[cfg(feature = "web")]
    pub(crate) fn is_suffix(&self, text: &str) -> bool {
        self.cut(text).is_ok_and(|cut| {
            cut.get(Level::Stld) == text && (text.contains('.') || self.suffixes.knows_tld(text))
        })
    }

    /// Whether two URLs of one host can be in different sites.
    #[inline]
    fn splits_hosts(&self) -> bool {
        self.sites.has_paths || self.options.platforms
    }

    /// Hosts and starts of paths which hold every URL that is cut to one of these segments, as it is before any folding.
    /// `None` if a segment has no such place.
    pub(crate) fn places<'a>(&self, segments: impl Iterator<Item = &'a str> + Clone) -> Option<Vec<Prefix>> {
        let stems = segments.clone().filter_map(|name| Some(name.rsplit_once('/')?.0));
        let names = foldhash::HashSet::from_iter(segments.clone().chain(stems));
        let keeps_paths = !self.options.platforms && !self.options.drop_sessions;
        let place = |text: &str| {
            let mut prefix = Prefix::of_text(text);
            prefix.rest.truncate(if keeps_paths {
                prefix.rest.find(['?', '#']).unwrap_or(usize::MAX)
            } else {
                0
            });
            prefix
        };
        let named = self.sites.prefixes_named(|name| names.contains(name)).map(place);
        (!names.contains("(ip)")).then(|| segments.map(place).chain(named).collect())
    }

    /// The name in `--sites` that the user means, in whatever letter case.
    pub(crate) fn site_name(&self, written: &str) -> Option<&str> {
        self.sites.name(written).map(|name| name.text)
    }

    /// The site that the user means by a name that they chose in `--sites`, or by that name and a path step.
    pub(crate) fn chosen_site(&self, written: &str) -> Option<String> {
        let chosen = |written| self.sites.name(written).filter(|name| name.is_chosen);
        chosen(written).map(|name| name.text.to_owned()).or_else(|| {
            let (stem, step) = written.rsplit_once('/')?;
            Some(format!("{}/{step}", chosen(stem).filter(|_| !stem.contains('.'))?.text))
        })
    }

    /// How many prefixes `--sites` lists.
    pub(crate) fn listed_sites(&self) -> usize {
        self.sites.lines
    }

    /// The site that a tenant of shared hosting is merged into, if `address` is one.
    pub(crate) fn shared_host(&self, address: &str) -> Option<String> {
        let segments = self.cut(address).ok().filter(|cut| cut.site_name.is_empty() && !cut.url.is_ip)?;
        let Suffixes { icann, longest, .. } = self.suffixes.suffixes(segments.url.host());
        let is_tenant = !self.options.private_suffixes && 0 < longest && longest < icann;
        is_tenant.then(|| segments.get(Level::Site).to_owned())
    }

    /// One that tells pages apart as captures do: unwrapped, if that is asked for, but before any folding.
    pub(crate) fn unfolded(&self) -> Segmenter {
        Segmenter::plain(self.options.unwrap)
    }

    /// One that folds nothing, and whose sites are the smallest that the built-in suffix list makes.
    pub(crate) fn plain(unwrap: bool) -> Segmenter {
        let options = SegmentOptions { unwrap, private_suffixes: true, ..SegmentOptions::default() };
        Segmenter { options, ..Segmenter::default() }
    }

    /// Whether two URLs that [`Segmenter::plain`] puts in one site can be in different ones.
    pub(crate) fn splits_sites(&self) -> bool {
        !self.sites.is_empty() || self.options.platforms || self.options.suffix_list.is_some()
    }

    /// Whether `--platforms` would split this site into its accounts.
    pub(crate) fn merges_accounts(&self, site: &str) -> bool {
        let is_listed = tables::has_accounts_in_hosts(site) || tables::has_accounts_in_paths(site);
        !self.options.platforms
            && (is_listed || self.shared_host(&format!("account.{site}")).is_some_and(|host| host == site))
    }

    pub(crate) fn warnings(&self) -> &[String] {
        &self.sites.warnings
    }
}
