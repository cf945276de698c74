//! `linkfold prune` replays a crawl without the links of poor pages.

use linkfold::{PruneOptions, Result};

use crate::ExitStatus;
use crate::shared::Scoring;

pub type Arguments = Scoring<PruneOptions>;

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    arguments.run(linkfold::prune)
}
