//! `linkfold audit` finds rows that rest on replicated links.

use std::path::PathBuf;

use clap::Args;
use linkfold::{Error, Format, Result};

use crate::ExitStatus;
use crate::arguments::Output;
use crate::shared::Check;

pub type Arguments = Check<AuditOptions>;

#[derive(Args)]
pub struct AuditOptions {
    /// Write the sitewide links and interlinked databases to this file, for --exclude-pairs
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub pairs: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<ExitStatus> {
    let analysis = arguments.analysis()?;
    let Check { options, output, reading, long_job, .. } = arguments;
    let open = || {
        let open = |path| Output { output: Some(path), format: None }.open(&reading.input.paths);
        let pairs = options.pairs.map(open).transpose()?;
        if pairs
            .as_ref()
            .is_some_and(|(_, format)| !matches!(format, Format::Tsv | Format::Csv | Format::Xlsx))
        {
            return Err(Error::Usage(
                "--exclude-pairs reads .tsv, .csv and .xlsx, so give --pairs one of those".to_owned(),
            ));
        }
        Ok([Some(output.open(&reading.input.paths)?), pairs])
    };
    let audit = |resources: &_| linkfold::audit(&analysis, &reading.input, resources);
    long_job.of_check(&reading)?.run(open, audit, |outputs, audit| {
        for ((destination, format), table) in outputs.into_iter().flatten().zip([audit.table, audit.pairs]) {
            destination.write(|out| table.write(format, out))?;
        }
        Ok(audit.summary)
    })
}
