//! `linkfold outliers` sets counts against sizes.

use linkfold::{OutliersOptions, Result};

use crate::shared::{Check, Request};

pub type Arguments = Check<OutliersOptions>;

pub fn request(arguments: Arguments) -> Result<Request> {
    arguments.of_inlinks().request(linkfold::outliers)
}
