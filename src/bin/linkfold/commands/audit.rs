//! `linkfold audit` finds rows that rest on replicated links.

use std::path::PathBuf;

use clap::Args;
use linkfold::{Error, Format, Result};

use crate::ExitStatus;
use crate::arguments::{Output, Reading};
use crate::shared::Check;
use crate::terminal::Messages;

pub type Arguments = Check<AuditOptions>;

#[derive(Args)]
pub struct AuditOptions {
    /// Write the sitewide links and interlinked databases to this file, for --exclude-pairs
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub pairs: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    let (analysis, Reading { input, resources, reporting }) = (arguments.analysis()?, &arguments.reading);
    let open = |path| Output { output: Some(path), format: None }.open(&input.paths);
    let pairs = arguments.options.pairs.clone().map(open).transpose()?;
    if pairs.as_ref().is_some_and(|(_, format)| !matches!(format, Format::Tsv | Format::Csv | Format::Xlsx)) {
        return Err(Error::Usage(
            "--exclude-pairs reads .tsv, .csv and .xlsx, so give --pairs one of those".to_owned(),
        ));
    }
    let ((destination, format), messages) =
        (arguments.output.open(&input.paths)?, Messages::open(reporting, &input.paths)?);
    let audit = messages.while_running(resources, || linkfold::audit(&analysis, input, resources))?;
    destination.write(|out| audit.table.write(format, out))?;
    pairs
        .into_iter()
        .try_for_each(|(destination, format)| destination.write(|out| audit.pairs.write(format, out)))?;
    messages.finish(&audit.summary)
}
