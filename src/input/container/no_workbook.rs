//! Stands in for workbooks in a build without the feature `spreadsheets`. Every one is refused.

use std::fs::File;

use crate::common::{Error, Result, Workspace};
use crate::input::swelling::Allowance;
use crate::input::{FileReport, InputOptions};

const PROBLEM: &str = "this linkfold was built without the feature `spreadsheets`: save the sheet as CSV";

pub(in crate::input) fn sheet_as_text(
    _: File,
    allowance: &Allowance,
    _: &InputOptions,
    _: &Workspace,
    _: &mut FileReport,
) -> Result<Option<(String, File)>> {
    Err(Error::content(&allowance.name, PROBLEM))
}

pub(in crate::input) fn read_sheet(
    _: File,
    allowance: &Allowance,
    _: &mut FileReport,
) -> Result<Option<Vec<u8>>> {
    Err(Error::content(&allowance.name, PROBLEM))
}
