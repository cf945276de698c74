use std::fmt;

use crate::common::choices;

choices! {
    /// How much of a URL is kept, from coarsest to finest.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
    #[serde(rename_all = "kebab-case")]
    #[non_exhaustive]
    pub enum Level {
        /// With --geoip, the country in which the site is hosted: gb
        Country,
        /// The last label: uk
        Tld,
        /// The public suffix: ac.uk
        Stld,
        /// The suffix and one more label, which other tools call "domain": wlv.ac.uk
        Site,
        /// The host; "host" is a synonym: www.scit.wlv.ac.uk
        #[value(alias = "host")]
        Domain,
        /// Up to the path's last slash: www.scit.wlv.ac.uk/courses
        Directory,
        /// With the query, without the fragment: www.scit.wlv.ac.uk/courses/index.html
        Page,
        /// Everything: www.scit.wlv.ac.uk/courses/index.html#maths
        Url,
    }
}

impl Level {
    /// Every level that a URL alone shows, from coarsest to finest.
    pub const ALL: &[Level] =
        &[Level::Tld, Level::Stld, Level::Site, Level::Domain, Level::Directory, Level::Page, Level::Url];

    pub(crate) fn name(self) -> &'static str {
        ["country", "tld", "stld", "site", "domain", "directory", "page", "url"][self as usize]
    }
}

impl fmt::Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}
