//! `linkfold prune` replays a crawl without the links of poor pages.

use linkfold::PruneOptions;

use crate::shared::{Request, Scoring};

pub type Arguments = Scoring<PruneOptions>;

pub fn request(arguments: Arguments) -> Request {
    arguments.request(linkfold::prune)
}
