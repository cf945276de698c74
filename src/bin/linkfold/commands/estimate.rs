//! `linkfold estimate` extends a truncated list.

use linkfold::{EstimateOptions, Result};

use crate::shared::{Check, Request};

pub type Arguments = Check<EstimateOptions>;

pub fn request(arguments: Arguments) -> Result<Request> {
    arguments.of_inlinks().request(linkfold::estimate)
}
