//! Checks that a count stands for what it seems to, and corrections where it does not.

mod audit;
mod estimate;
mod explain;
mod findings;
mod hosts;
mod outliers;
mod plan;
mod reassign;
mod remaining;
mod sample;

pub use audit::{Audit, audit};
pub(crate) use audit::{Audited, AuditedRow, Auditor, COUNTINGS};
pub use estimate::{EstimateOptions, estimate};
pub use explain::explain;
pub(crate) use findings::Finding;
pub use outliers::{OutliersOptions, outliers};
pub(crate) use plan::Plan;
pub(crate) use reassign::Reassignment;
pub use sample::{SampleOptions, sample};

use crate::analysis::Shape;
use crate::error::refuse;
use crate::{Analysis, Result};

/// Refuses what is no plain count of links.
fn require_links(analysis: &Analysis, command: &str, allows_periods: bool) -> Result<()> {
    if analysis.method.shape != Shape::Links || analysis.reassignment.is_some() {
        refuse!("{command} looks at a count of links, without --reassign");
    } else if analysis.rules.period.is_some() && !allows_periods {
        refuse!("{command} looks at one period: choose it with --since and --until, in place of --per");
    }
    Ok(())
}
