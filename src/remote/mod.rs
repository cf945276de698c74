//! Input at `https://` and `s3://` addresses. `download` streams an object, and `s3` lists them and signs requests.

mod download;
mod s3;

use std::io;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub(crate) use download::Download;
use foldhash::HashMap;
use reqwest::blocking::{Client, ClientBuilder};
use s3::Bucket;
use url::Url;

use crate::input::{Origin, Source};
use crate::{Error, Progress, Result};

/// A connection that is silent for this long counts as broken.
const SILENCE: Duration = Duration::from_secs(60);

pub(crate) fn client() -> ClientBuilder {
    Client::builder().user_agent(concat!("linkfold/", env!("CARGO_PKG_VERSION"))).timeout(SILENCE)
}

/// The innermost cause, since the outer ones say only that a request failed, and may quote a signed address.
pub(crate) fn cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), cause)
}

/// One file on a server.
#[derive(Debug)]
pub(crate) struct Object {
    client: Client,
    place: Place,
    /// As first seen. Every later answer must agree.
    version: OnceLock<Version>,
}

#[derive(Debug)]
enum Place {
    Web(Url),
    S3(Arc<Bucket>, object_store::path::Path),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Version {
    pub size: Option<u64>,
    /// Seconds since 1970.
    pub modified: Option<u64>,
    tag: Option<String>,
}

impl Object {
    /// Asks the server, unless that has been done.
    pub fn version(self: &Arc<Object>, progress: &Progress) -> io::Result<Version> {
        self.version.get().cloned().map_or_else(|| Download::new(self, progress).start(), Ok)
    }
}

/// Makes sources of addresses. They share their connections and credentials.
#[derive(Default)]
pub(crate) struct Servers {
    client: Option<Client>,
    buckets: HashMap<String, Arc<Bucket>>,
}

impl Servers {
    /// The object at an address or, if that is in S3 and ends with a slash, all that are under it.
    pub fn find(&mut self, address: &str) -> Result<Vec<Source>> {
        let faulty = |problem: String| Error::content(without_secrets(address), problem);
        let client = match self.client.clone() {
            Some(client) => client,
            None => self.client.insert(client().build().map_err(|error| faulty(cause(&error)))?).clone(),
        };
        let source = |name, size, place| {
            let object = Object { client: client.clone(), place, version: OnceLock::new() };
            Source::new(name, size, Origin::Remote(Arc::new(object)))
        };
        let (scheme, rest) = address.split_once("://").unwrap_or_default();
        match scheme.to_lowercase().as_str() {
            "http" | "https" => {
                let url = Url::parse(address).map_err(|error| faulty(error.to_string()))?;
                Ok(vec![source(without_secrets(address), 0, Place::Web(url))])
            }
            "s3" => {
                let (name, key) = rest.split_once('/').unwrap_or((rest, ""));
                if !self.buckets.contains_key(name) {
                    self.buckets.insert(name.to_owned(), Arc::new(Bucket::new(name).map_err(faulty)?));
                }
                let bucket = &self.buckets[name];
                let objects = bucket.find(key).map_err(faulty)?.into_iter().map(|(path, size)| Source {
                    in_folder: path.as_ref() != key,
                    ..source(format!("s3://{name}/{path}"), size, Place::S3(Arc::clone(bucket), path))
                });
                Ok(objects.collect())
            }
            _ => Err(faulty("only http, https and s3 addresses are read".to_owned())),
        }
    }
}

/// Names end up in summaries and stores, so they leave out a password, and a query that signs the address.
fn without_secrets(address: &str) -> String {
    let Ok(mut url) = Url::parse(address) else { return address.to_owned() };
    let _ = url.set_password(None);
    let is_secret =
        |name: &str| ["sig", "token", "key"].iter().any(|word| name.to_lowercase().contains(word));
    if url.query_pairs().any(|(name, _)| is_secret(&name)) {
        url.set_query(None);
    }
    url.into()
}
