//! Stands in for remote input in a build without the feature `remote`. Every address is refused.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use crate::common::{Error, Progress, Result};

#[derive(Debug)]
pub(crate) enum Object {}

#[derive(serde::Serialize)]
pub(crate) struct Version {
    pub size: Option<u64>,
    pub modified: Option<u64>,
}

impl Object {
    pub fn version(&self) -> io::Result<Version> {
        match *self {}
    }
}

pub(crate) struct Download;

impl Download {
    pub fn new(object: &Arc<Object>) -> Download {
        match **object {}
    }
}

impl Read for Download {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Ok(0)
    }
}

pub(crate) struct Servers;

impl Servers {
    pub fn new(_retry_time: Option<Duration>, _: &Progress) -> Servers {
        Servers
    }

    pub fn find(&mut self, _address: &str) -> Result<Vec<Found>> {
        Err(Error::Usage(
            "this linkfold was built without the feature `remote`, and reads no addresses".to_owned(),
        ))
    }
}

/// An object at or under an address.
pub(crate) struct Found {
    pub name: String,
    /// Zero if it is not yet known.
    pub size: u64,
    pub object: std::sync::Arc<Object>,
    /// Whether it comes from the listing of a folder.
    pub is_listed: bool,
}
