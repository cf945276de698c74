//! What can be asked, with a file or a folder for each question. Each composes the steps of the dataflow.
//!
//! `job` holds the input of one question, and `plan` gathers the counts that one pass over it is to make. `derived`
//! has the questions that [`count`] answers by working a table out from several counts.

mod audit;
mod cluster;
mod derived;
mod estimate;
mod explain;
mod extract;
mod inspect;
mod job;
mod outliers;
mod pages;
mod plan;
mod prune;
mod remaining;
mod sample;
mod shares;

pub use audit::{Audit, audit};
#[cfg(feature = "web")]
pub(crate) use audit::{Audited, AuditedRow, Auditor, COUNTINGS, Finding};
pub use cluster::{Cluster, ClusterOptions};
pub use estimate::{EstimateOptions, Extrapolation, estimate};
pub use explain::explain;
pub use extract::{LinkColumn, extract, extract_captures, extract_columns, extract_table};
pub use inspect::{Inspection, inspect};
pub(crate) use job::Job;
pub use job::count;
pub use outliers::{OutliersOptions, outliers};
pub use pages::{PagesOptions, pages};
pub(crate) use plan::Plan;
pub use prune::{PruneOptions, Threshold, prune};
pub use sample::{SampleOptions, sample};
pub use shares::write_shares;

use crate::common::{Result, refuse};
use crate::method::{Analysis, Shape};

/// Refuses what is no plain count of links.
fn require_links(analysis: &Analysis, command: &str, allows_periods: bool) -> Result<()> {
    if analysis.method.shape != Shape::Links || analysis.reassignment.is_some() || analysis.derived.is_some()
    {
        refuse!(
            "{command} looks at a count of links, without --reassign, --nodes, --around or columns of nodes"
        );
    } else if analysis.rules.period.is_some() && !allows_periods {
        refuse!("{command} looks at one period: choose it with --since and --until, in place of --per");
    }
    Ok(())
}
