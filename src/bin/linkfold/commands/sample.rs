//! `linkfold sample` draws links at random.

use linkfold::{Result, SampleOptions};

use crate::shared::{Check, Request};

pub type Arguments = Check<SampleOptions>;

pub fn request(arguments: Arguments) -> Result<Request> {
    arguments.request(linkfold::sample)
}
