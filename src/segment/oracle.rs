//! The shortcuts against the `url` crate.

use url::Url;

use super::canonical::{Base, Canonical, parse_absolute, trim};
use super::{Level, Segmenter, Segments};

pub(super) fn general(url: Option<Url>) -> Option<Canonical> {
    let mut canonical = Canonical::default();
    canonical.set_url(&url?).ok().map(|()| canonical)
}

/// Returns whether the link was known to be internal without being cut.
pub(crate) fn check_link(segmenter: &Segmenter, page: &str, href: &str) -> bool {
    let (Ok(page), Ok(_)) = (trim(page), trim(href)) else { return false };
    let (url, mut ours) = (parse_absolute(page).ok(), Canonical::default());
    assert_eq!(ours.set_absolute(page).ok().map(|()| &ours), general(url.clone()).as_ref(), "{page:?}");
    let mut source = Segments::default();
    let (Some(url), Ok(())) = (url, segmenter.cut_page(page, &mut source)) else { return false };
    let (base, mut target) = (Base::new(page, ""), Segments::default());
    let expected = general(url.join(href).ok());
    assert_eq!(
        ours.set_relative(href, &base).ok().map(|()| &ours),
        expected.as_ref(),
        "{href:?} on {page:?}"
    );
    let is_internal = segmenter.is_surely_internal(href, Some(&base), &source);
    if is_internal {
        let cut = segmenter.cut_link(href, Some(&base), &Segments::default(), &mut target);
        assert_eq!(cut, Ok(()), "{href:?} on {page:?}");
        assert_eq!(target.get(Level::Site), source.get(Level::Site), "{href:?} on {page:?}");
    }
    is_internal
}
