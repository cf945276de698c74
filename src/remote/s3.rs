//! An S3 bucket, set up by the `AWS_` variables. Its objects are read through signed addresses.

use std::sync::Mutex;
use std::time::Duration;

use futures_util::TryStreamExt;
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey};
use object_store::path::Path;
use object_store::signer::Signer;
use object_store::{ObjectMeta, ObjectStore};
use tokio::runtime::Runtime;
use url::Url;

use super::cause;
use crate::workers::lock;

/// A signature is checked only as its request starts.
const VALIDITY: Duration = Duration::from_secs(900);

#[derive(Debug)]
pub(super) struct Bucket {
    store: AmazonS3,
    is_public: bool,
    /// `object_store` is asynchronous.
    runtime: Mutex<Runtime>,
}

impl Bucket {
    pub fn new(name: &str) -> Result<Bucket, String> {
        let mut builder = AmazonS3Builder::from_env().with_bucket_name(name).with_allow_http(true);
        let unsigned = builder.get_config_value(&AmazonS3ConfigKey::SkipSignature).unwrap_or_default();
        let is_public = ["1", "true", "on", "yes", "y"].contains(&unsigned.to_lowercase().as_str());
        if is_public {
            // It makes an address only with a signature, which `address` drops.
            builder = builder.with_access_key_id("none").with_secret_access_key("none");
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| error.to_string())?.into();
        Ok(Bucket { store: builder.build().map_err(|error| cause(&error))?, is_public, runtime })
    }

    /// One object, whose size is not yet known, or those under a key that ends with a slash.
    pub fn find(&self, key: &str) -> Result<Vec<(Path, u64)>, String> {
        let path = Path::parse(key).map_err(|error| cause(&error))?;
        if !key.is_empty() && !key.ends_with('/') {
            return Ok(vec![(path, 0)]);
        }
        let listed =
            lock(&self.runtime).block_on(self.store.list(Some(&path)).try_collect::<Vec<ObjectMeta>>());
        let mut listed = listed.map_err(|error| cause(&error))?;
        // The empty ones include the markers of folders.
        listed
            .retain(|object| object.size > 0 && !object.location.filename().unwrap_or(".").starts_with('.'));
        listed.sort_by(|one, other| one.location.cmp(&other.location));
        match listed.is_empty() {
            true => Err("no object has this prefix".to_owned()),
            false => Ok(listed.into_iter().map(|object| (object.location, object.size)).collect()),
        }
    }

    pub fn address(&self, path: &Path) -> Result<Url, String> {
        let signed =
            lock(&self.runtime).block_on(self.store.signed_url(reqwest::Method::GET, path, VALIDITY));
        let mut address = signed.map_err(|error| {
            format!(
                "no credentials were found ({}): set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or for a public \
                 bucket AWS_SKIP_SIGNATURE=true",
                cause(&error)
            )
        })?;
        if self.is_public {
            address.set_query(None);
        }
        Ok(address)
    }
}
