//! An S3 bucket. Its objects are read through signed addresses.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::TryStreamExt;
use object_store::aws::AmazonS3;
use object_store::path::Path;
use object_store::signer::Signer;
use object_store::{ObjectMeta, ObjectStore, RetryConfig};
use tokio::runtime::Runtime;
use url::Url;

use super::aws::{COMMON_CRAWL, Setup};
use super::cause;
use super::retry::{Failures, RequestFault, Server};
use crate::common::lock;

/// A signature is checked only as its request starts.
const VALIDITY: Duration = Duration::from_secs(900);

#[derive(Debug)]
pub(super) struct Bucket {
    pub server: Arc<Server>,
    name: String,
    store: AmazonS3,
    is_public: bool,
    /// What to say if there are no credentials.
    advice: String,
    /// `object_store` is asynchronous.
    runtime: Mutex<Runtime>,
}

impl Bucket {
    pub fn new(name: &str, server: Arc<Server>) -> Result<Bucket, String> {
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let Setup { builder, is_public, advice } = Setup::new(name, &Vec::from_iter(variables))?;
        // Its own retries would be silent, and would not keep to the retry time.
        let store = builder.with_retry(RetryConfig { max_retries: 0, ..RetryConfig::default() }).build();
        let store = store.map_err(|error| cause(&error))?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| error.to_string())?.into();
        Ok(Bucket { server, name: name.to_owned(), store, is_public, advice, runtime })
    }

    /// One object, whose size is not yet known, or those under a key that ends with a slash.
    pub fn find(&self, key: &str) -> io::Result<Vec<(Path, u64)>> {
        let path = Path::parse(key).map_err(|error| io::Error::other(cause(&error)))?;
        if !key.is_empty() && !key.ends_with('/') {
            return Ok(vec![(path, 0)]);
        }
        let mut failures = Failures::default();
        let mut listed = loop {
            match self.list(&path) {
                Ok(listed) => break listed,
                Err(fault) => {
                    self.server.back_off(&format!("s3://{}/{key}", self.name), fault, &mut failures)?
                }
            }
        };
        // The empty ones include the markers of folders.
        listed
            .retain(|object| object.size > 0 && !object.location.filename().unwrap_or(".").starts_with('.'));
        listed.sort_by(|one, other| one.location.cmp(&other.location));
        match listed.is_empty() {
            true => Err(io::Error::other("no object has this prefix")),
            false => Ok(listed.into_iter().map(|object| (object.location, object.size)).collect()),
        }
    }

    fn list(&self, path: &Path) -> Result<Vec<ObjectMeta>, RequestFault> {
        // A lack of credentials shows here, where it cannot be taken for a broken connection.
        self.address(path)?;
        lock(&self.runtime).block_on(self.store.list(Some(path)).try_collect()).map_err(|error| {
            let problem = cause(&error);
            // `object_store` gives a listing's status only as text.
            match problem.split_once("status code: ").and_then(|(_, rest)| rest.get(..3)?.parse::<u16>().ok())
            {
                Some(408 | 429 | 500..600) => RequestFault::Busy(problem, None),
                Some(403) => {
                    RequestFault::Final(format!("the server answers 403 Forbidden: {}", self.refusal()))
                }
                None if is_of_connection(&error) => RequestFault::Broken(problem),
                _ => RequestFault::Final(problem),
            }
        })
    }

    /// What a 403 from this bucket means.
    pub fn refusal(&self) -> &'static str {
        match (self.name.as_str(), self.is_public) {
            ("commoncrawl", _) => COMMON_CRAWL,
            (_, true) => "it is absent, or needs credentials and so no AWS_SKIP_SIGNATURE",
            (_, false) => "it is absent, or the credentials are wrong, have expired or may not read it",
        }
    }

    pub fn address(&self, path: &Path) -> Result<Url, RequestFault> {
        let signed =
            lock(&self.runtime).block_on(self.store.signed_url(reqwest::Method::GET, path, VALIDITY));
        let mut address = signed.map_err(|error| match self.server.is_proven() {
            true => RequestFault::Broken(format!("the credentials could not be renewed ({})", cause(&error))),
            false => {
                RequestFault::Final(format!("no credentials were found ({}): {}", cause(&error), self.advice))
            }
        })?;
        if self.is_public {
            address.set_query(None);
        }
        Ok(address)
    }
}

fn is_of_connection(error: &(dyn std::error::Error + 'static)) -> bool {
    error.is::<object_store::client::HttpError>() || error.source().is_some_and(is_of_connection)
}
