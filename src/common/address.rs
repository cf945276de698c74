//! The name of an input, which may be an address with a password or a signature in it.

use std::fmt;

/// A parameter with one of these in its name may let its holder in.
const SECRET_WORDS: [&str; 12] = [
    "sig",
    "token",
    "key",
    "secret",
    "pass",
    "pwd",
    "auth",
    "credential",
    "hmac",
    "jwt",
    "session",
    "policy",
];
/// How the names start or read of the parameters that only go with a signature.
const SIGNING_STARTS: [&str; 3] = ["x-amz-", "x-goog-", "sk"];
const SIGNING_NAMES: [&str; 11] = ["expires", "se", "si", "sip", "sp", "spr", "sr", "srt", "ss", "st", "sv"];

/// It prints, in any way, without its secrets. A name that is no address prints as it is.
#[derive(Clone, Copy)]
pub struct Address<'a>(&'a str);

impl<'a> Address<'a> {
    /// Takes a name as the user gave it.
    pub fn new(given: &'a str) -> Address<'a> {
        Address(given)
    }

    /// The whole address, for the request itself.
    #[cfg(feature = "remote")]
    pub(crate) fn with_secrets(self) -> Result<url::Url, url::ParseError> {
        url::Url::parse(self.0)
    }

    pub(crate) fn is_signed(self) -> bool {
        self.parts().is_some_and(|(.., query)| query.split('&').any(is_secret))
    }

    pub(crate) fn serialize_each<S: serde::Serializer>(names: &[String], out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(names.iter().map(|name| Address(name).to_string()))
    }

    /// The scheme, what follows any user and password up to the query, and the query. It need not be a valid URL, since
    /// that of an invalid one is printed too.
    fn parts(self) -> Option<(&'a str, &'a str, &'a str)> {
        let (scheme, rest) = self.0.split_once("://")?;
        let authority = &rest[..rest.find(['/', '?', '#']).unwrap_or(rest.len())];
        // A password with a slash in it makes the user's name look like a host with an invalid port.
        let has_bad_port = authority
            .rsplit_once(':')
            .is_some_and(|(_, port)| !port.ends_with(']') && port.parse::<u16>().is_err());
        let searched = if has_bad_port && !authority.contains('@') { rest } else { authority };
        let rest = &rest[searched.rfind('@').map_or(0, |at| at + 1)..];
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        Some((scheme, place, query))
    }
}

fn name_of(parameter: &str) -> String {
    parameter.split('=').next().unwrap_or_default().to_lowercase()
}

fn is_secret(parameter: &str) -> bool {
    let name = name_of(parameter);
    SECRET_WORDS.iter().any(|word| name.contains(word))
}

fn is_of_signature(parameter: &str) -> bool {
    let name = name_of(parameter);
    is_secret(parameter)
        || SIGNING_STARTS.iter().any(|start| name.starts_with(start))
        || SIGNING_NAMES.contains(&&*name)
}

impl fmt::Display for Address<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((scheme, place, query)) = self.parts() else { return out.write_str(self.0) };
        // The other parameters may be all that tells one file from another.
        let is_signed = self.is_signed();
        let kept = query.split('&').filter(|parameter| !(is_signed && is_of_signature(parameter)));
        let query = Vec::from_iter(kept).join("&");
        write!(out, "{scheme}://{place}{}{query}", if query.is_empty() { "" } else { "?" })
    }
}

impl fmt::Debug for Address<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?}", self.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_prints_without_what_lets_its_holder_in() {
        for (given, printed) in [
            ("https://ann:hush@a.example:8/x@y.warc", "https://a.example:8/x@y.warc"),
            ("https://hush@a.example/x", "https://a.example/x"),
            ("https://ann:hu/sh@a.example/x", "https://a.example/x"),
            (
                "https://a.example/x?X-Amz-Date=1&X-Amz-Credential=hush&X-Amz-Signature=hush",
                "https://a.example/x",
            ),
            ("https://a.example/x?sv=1&sp=r&sig=hush", "https://a.example/x"),
            ("https://a.example/get?file=1&Password=hush", "https://a.example/get?file=1"),
            ("https://[::1]/cdx?url=b.example&st=1", "https://[::1]/cdx?url=b.example&st=1"),
            ("crawls/ann@2024?key", "crawls/ann@2024?key"),
        ] {
            assert_eq!(Address::new(given).to_string(), printed);
        }
    }
}
