//! Stands in for workbooks in a build without the feature `spreadsheets`. Every one is refused.

use std::fs::File;
use std::path::Path;

use crate::common::{Error, Result, Workspace};
use crate::input::InputOptions;

const PROBLEM: &str = "this linkfold was built without the feature `spreadsheets`: save the sheet as CSV";

pub(crate) fn sheet_as_text(
    _: File,
    name: &str,
    _: &InputOptions,
    _: &Workspace,
) -> Result<Option<(String, File)>> {
    Err(Error::content(name, PROBLEM))
}

pub(crate) fn read_sheet(path: &Path) -> Result<Option<Vec<u8>>> {
    Err(Error::content(path.display(), PROBLEM))
}
