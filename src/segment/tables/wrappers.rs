//! Finds the address that another only carries: that of a web archive's replay, a cache, or an outbound wrapper.

use data_encoding::BASE64URL_NOPAD;
use url::form_urlencoded;

use crate::common::byte_block;
use crate::segment::canonical::Canonical;
use crate::segment::tables::{KnownDomain, subdomain};

/// A line of `wrappers.txt`.
#[derive(Debug)]
pub(in crate::segment) struct Wrapper {
    pub host: &'static str,
    path: &'static str,
    /// Where the address may be.
    forms: Vec<&'static str>,
}

/// An address that another one carries.
pub(in crate::segment) struct Carried {
    pub address: String,
    pub carrier: Carrier,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::segment) enum Carrier {
    /// It only sends the visitor on.
    Outbound,
    /// It shows the page, with its links as they were written.
    Cache,
    /// A web archive shows the page as it was captured.
    RawReplay,
    /// A web archive shows the page with its links turned into replay addresses, and perhaps under its own banner.
    RewrittenReplay,
}

impl Wrapper {
    pub fn new(words: Vec<&'static str>) -> Wrapper {
        Wrapper { host: words[0], path: words[1].trim_end_matches('/'), forms: words[2..].to_vec() }
    }

    /// What follows its first steps in the path of an address that it covers.
    fn rest_of_path<'a>(&self, url: &'a Canonical) -> Option<&'a str> {
        let is_host = self.host.ends_with(".*") || subdomain(url.host(), self.host).is_some();
        let rest = url.path().strip_prefix(self.path)?;
        (is_host && (rest.is_empty() || rest.starts_with('/'))).then_some(rest)
    }

    fn carried(&self, url: &Canonical) -> Option<Carried> {
        let path = self.rest_of_path(url)?;
        let (tail, query) = (&url.text[url.path_end - path.len()..], url.query());
        let parameter = |wanted: &str| {
            let mut parameters = form_urlencoded::parse(query.as_bytes());
            parameters.find(|(name, _)| name == wanted).map(|(_, value)| value.into_owned())
        };
        self.forms.iter().find_map(|&form| {
            let (address, carrier) = match form {
                "replay" => return None,
                "amp" => (in_amp(tail)?, Carrier::Cache),
                "cache" => (in_cache(&parameter("q")?)?, Carrier::Cache),
                "bing" => (in_bing(&parameter("u")?)?, Carrier::Outbound),
                "yahoo" => (unescaped(path.split_once("/RU=")?.1.split('/').next()?), Carrier::Outbound),
                "proofpoint" => (in_proofpoint(tail, parameter("u"))?, Carrier::Outbound),
                "?" => (url.text.get(url.path_end + 1..)?.to_owned(), Carrier::Outbound),
                _ => (parameter(&form[1..])?, Carrier::Outbound),
            };
            starts_with_scheme(&address).then_some(Carried { address, carrier })
        })
    }
}

fn unescaped(text: &str) -> String {
    let text = text.replace('+', "%2B").replace('&', "%26").replace('=', "%3D");
    form_urlencoded::parse(text.as_bytes()).map(|(text, _)| text).collect()
}

/// `/s/b.example/story`, where the step `s` stands for https.
fn in_amp(tail: &str) -> Option<String> {
    let rest = tail.strip_prefix("/s/").or(tail.strip_prefix('/'))?;
    // The viewer adds its own state as a fragment.
    let rest = rest.split('#').next()?;
    starts_with_host(rest).then(|| format!("https://{rest}"))
}

/// `cache:ID:b.example/page words`, in which the id and the words may be missing.
fn in_cache(search: &str) -> Option<String> {
    let rest = search.strip_prefix("cache:")?.split(' ').next()?;
    let rest = rest
        .split_once(':')
        .filter(|(id, _)| id.len() == 12 && !id.contains('.'))
        .map_or(rest, |(_, rest)| rest);
    with_scheme(rest)
}

fn in_bing(value: &str) -> Option<String> {
    String::from_utf8(
        BASE64URL_NOPAD.decode(value.strip_prefix("a1")?.trim_end_matches('=').as_bytes()).ok()?,
    )
    .ok()
}

/// Version 2 has the address in a parameter, with `-` for `%` and `_` for `/`. Version 3 has it between `__`.
fn in_proofpoint(tail: &str, parameter: Option<String>) -> Option<String> {
    let Some(rest) = tail.strip_prefix("/v3/__") else {
        let value = parameter.filter(|_| tail.starts_with("/v2/"))?;
        return Some(unescaped(&value.replace('-', "%").replace('_', "/")));
    };
    // Each star stands for the next of the characters that follow the address, in base 64.
    let (address, rest) = rest.split_once("__;")?;
    let starred = String::from_utf8(BASE64URL_NOPAD.decode(rest.split('!').next()?.as_bytes()).ok()?).ok()?;
    let mut starred = starred.chars();
    address.chars().map(|mark| if mark == '*' { starred.next() } else { Some(mark) }).collect()
}

fn starts_with_scheme(address: &str) -> bool {
    let starts =
        |scheme: &&str| address.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    ["http:/", "https:/", "ftp:/"].iter().any(starts)
}

fn starts_with_host(address: &str) -> bool {
    crate::segment::is_public_host(
        &address.split(['/', ':', '?', '#']).next().unwrap_or_default().to_ascii_lowercase(),
    )
}

fn with_scheme(address: &str) -> Option<String> {
    match starts_with_scheme(address) {
        true => Some(address.to_owned()),
        false => starts_with_host(address).then(|| format!("http://{address}")),
    }
}

/// The modifier, such as `id_`, of a path step that is a time, such as `20050101000000id_`.
///
/// A short number may be anything, so it is a time only `in_archive`.
fn modifier_of_time(step: &str, in_archive: bool) -> Option<&str> {
    let is_of_time = |mark: char| mark.is_ascii_digit() || (in_archive && ".-+".contains(mark));
    let modifier = step.trim_start_matches(is_of_time);
    let time = &step[..step.len() - modifier.len()];
    let is_whole = (12..=17).contains(&time.len()) && ("1990".."2100").contains(&&time[..4]);
    let is_modifier = modifier.is_empty() || (modifier.len() <= 4 && modifier.ends_with('_'));
    (is_modifier && (is_whole || (in_archive && !time.is_empty()))).then_some(modifier)
}

impl Canonical {
    /// What it carries as an outbound wrapper or a cache.
    #[inline]
    pub(in crate::segment) fn wrapped(&self, known: Option<&KnownDomain>) -> Option<Carried> {
        known?.wrappers.iter().find_map(|wrapper| wrapper.carried(self))
    }

    /// What it carries as the replay of a web archive. Any host may be one, since many run their own.
    #[inline]
    pub(in crate::segment) fn replayed(&self, known: Option<&KnownDomain>) -> Option<Carried> {
        let mut wrappers = known.iter().flat_map(|known| &known.wrappers);
        let is_listed =
            wrappers.any(|wrapper| wrapper.forms == ["replay"] && wrapper.rest_of_path(self).is_some());
        // Few paths have the colon of a scheme.
        (is_listed || byte_block::find(self.path().as_bytes(), 0, *b":").is_some())
            .then(|| self.find_replayed(is_listed))?
    }

    fn find_replayed(&self, is_listed: bool) -> Option<Carried> {
        let (mut end, mut in_archive) = (self.path_start, is_listed);
        // The time comes within the first few steps, after the name of a collection.
        for step in self.path().split_inclusive('/').take(8) {
            end += step.len();
            let (step, rest) = (step.strip_suffix('/')?, &self.text[end..]);
            if let Some(modifier) = modifier_of_time(step, in_archive)
                && let Some(address) = with_scheme(rest).filter(|_| is_listed || starts_with_scheme(rest))
            {
                let carrier = if modifier == "id_" { Carrier::RawReplay } else { Carrier::RewrittenReplay };
                return Some(Carried { address, carrier });
            }
            in_archive |= ["web", "wayback"].contains(&step);
        }
        None
    }
}
