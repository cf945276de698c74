//! Input at `https://` and `s3://` addresses.
//!
//! `download` streams an object, `paced` ends a trickle, and `retry` decides when to ask again. `s3` lists objects and
//! signs requests, with the settings that `aws` takes from the environment and a `profile`.

mod aws;
mod download;
mod paced;
mod profile;
mod retry;
mod s3;

use std::io;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub(crate) use download::Download;
use foldhash::HashMap;
use reqwest::blocking::{Client, ClientBuilder};
use retry::Server;
pub(crate) use retry::retry_after;
use s3::Bucket;
use url::Url;

use crate::common::{Address, Error, Progress, Result};

/// A connection that is silent for this long counts as broken.
const SILENCE: Duration = Duration::from_secs(60);

pub(crate) fn client() -> ClientBuilder {
    Client::builder()
        .user_agent(concat!("linkfold/", env!("CARGO_PKG_VERSION")))
        .timeout(SILENCE)
        // After a redirect it would tell another server the signed address.
        .referer(false)
}

/// The innermost cause, since the outer ones say only that a request failed, and may quote a signed address.
pub(crate) fn cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), cause)
}

/// One file on a server.
#[derive(Debug)]
pub(crate) struct Object {
    name: String,
    client: Client,
    server: Arc<Server>,
    place: Place,
    /// As first seen. Every later answer must agree.
    version: OnceLock<Version>,
}

#[derive(Debug)]
enum Place {
    Web(Url),
    S3(Arc<Bucket>, object_store::path::Path),
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub(crate) struct Version {
    pub size: Option<u64>,
    /// Seconds since 1970.
    pub modified: Option<u64>,
    tag: Option<String>,
}

impl Object {
    /// Asks the server, unless that has been done.
    pub fn version(self: &Arc<Object>) -> io::Result<Version> {
        self.version.get().cloned().map_or_else(|| Download::new(self).start(), Ok)
    }
}

/// Makes sources of addresses. They share their connections and credentials.
pub(crate) struct Servers {
    retry_time: Option<Duration>,
    progress: Progress,
    client: Option<Client>,
    web: HashMap<url::Origin, Arc<Server>>,
    buckets: HashMap<String, Arc<Bucket>>,
}

impl Servers {
    pub fn new(retry_time: Option<Duration>, progress: &Progress) -> Servers {
        let (client, web, buckets) = Default::default();
        Servers { retry_time, progress: progress.clone(), client, web, buckets }
    }

    /// The object at an address or, if that is in S3 and ends with a slash, all that are under it.
    pub fn find(&mut self, address: &str) -> Result<Vec<Found>> {
        let given = Address::new(address);
        let faulty = |problem: String| Error::content(given, problem);
        let client = match self.client.clone() {
            Some(client) => client,
            None => self.client.insert(client().build().map_err(|error| faulty(cause(&error)))?).clone(),
        };
        let new_server = || Arc::new(Server::new(self.retry_time, self.progress.clone()));
        let source = |name: String, size, server: &Arc<Server>, place| {
            let (client, server) = (client.clone(), Arc::clone(server));
            let object = Object { name: name.clone(), client, server, place, version: OnceLock::new() };
            Found { name, size, object: Arc::new(object), is_listed: false }
        };
        let (scheme, rest) = address.split_once("://").unwrap_or_default();
        match scheme.to_lowercase().as_str() {
            "http" | "https" => {
                let url = given.with_secrets().map_err(|error| faulty(error.to_string()))?;
                let server = self.web.entry(url.origin()).or_insert_with(new_server);
                Ok(vec![source(given.to_string(), 0, server, Place::Web(url))])
            }
            "s3" => {
                let (name, key) = rest.split_once('/').unwrap_or((rest, ""));
                if name.contains([':', '@']) {
                    return Err(faulty(
                        "give S3 its keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY".to_owned(),
                    ));
                }
                if !self.buckets.contains_key(name) {
                    self.buckets
                        .insert(name.to_owned(), Arc::new(Bucket::new(name, new_server()).map_err(faulty)?));
                }
                let bucket = &self.buckets[name];
                let objects = bucket
                    .find(key)
                    .map_err(|error| error.downcast().unwrap_or_else(|error| faulty(error.to_string())))?;
                let objects = objects.into_iter().map(|(path, size)| Found {
                    is_listed: path.as_ref() != key,
                    ..source(
                        format!("s3://{name}/{path}"),
                        size,
                        &bucket.server,
                        Place::S3(Arc::clone(bucket), path),
                    )
                });
                Ok(objects.collect())
            }
            _ => Err(faulty("only http, https and s3 addresses are read".to_owned())),
        }
    }
}

fn is_common_crawl(address: &Url) -> bool {
    address.domain().is_some_and(|host| host.ends_with(".commoncrawl.org"))
}

/// An object at or under an address.
pub(crate) struct Found {
    pub name: String,
    /// Zero if it is not yet known.
    pub size: u64,
    pub object: Arc<Object>,
    /// Whether it comes from the listing of a folder.
    pub is_listed: bool,
}
