//! `linkfold pages` scores pages.

use linkfold::PagesOptions;

use crate::shared::{Request, Scoring};

pub type Arguments = Scoring<PagesOptions>;

pub fn request(arguments: Arguments) -> Request {
    arguments.request(linkfold::pages)
}
