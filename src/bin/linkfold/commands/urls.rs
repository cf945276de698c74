//! `linkfold urls` counts pages or listed URLs.

use linkfold::{Question, Result, UrlsOptions};

use crate::ExitStatus;
use crate::shared::Count;

pub type Arguments = Count<UrlsOptions>;

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    arguments.run(Question::Urls)
}
