//! A report: one HTML file that opens offline. `gather` counts, `page` holds the figures, and the others make one each.

mod change;
mod gather;
mod heat;
mod maps;
mod page;
mod quality;
mod svg;
mod tables;

use crate::common::{Resources, Result, refuse};
use crate::input::{Input, OptionFiles};
use crate::method::{Analysis, Pipeline, Selection};
use crate::questions::Job;
use crate::summary::Summary;

/// What [`report`] makes.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// The whole page. The same input gives the same bytes.
    pub html: String,
    /// What was read, and what was left out.
    pub summary: Summary,
}

/// Charts, maps and checks of the links that `selection` keeps.
///
/// A pipeline adds a table for each of its analyses, and the keys at its top take the place of `selection`.
pub fn report(
    selection: &Selection,
    pipeline: Option<&Pipeline>,
    input: &Input,
    resources: &Resources,
) -> Result<Report> {
    let (inlinks, mut job) = match pipeline {
        None => (Analysis::inlinks(selection, &mut OptionFiles::default())?, Job::new(input, resources)?),
        Some(_) if *selection != Selection::default() => {
            refuse!("with --pipeline, put filters and switches at the top of its file")
        }
        Some(pipeline) => {
            let Some(inlinks) = pipeline.inlinks.clone() else {
                refuse!("the report cannot use the keys at the top of this pipeline")
            };
            let input = Input { options: pipeline.input_options(input.options.clone()), ..input.clone() };
            (inlinks, Job::new(&input, &pipeline.resources(resources.clone()))?)
        }
    };
    job.allow_rereading()?;
    let mut gathered =
        gather::gather(&job.settled(&inlinks)?, pipeline.map_or(&[], Pipeline::analyses), &mut job)?;
    let html = without_controls(&page::page(&gathered).into_string());
    gathered.summary.truncate(1);
    Ok(Report { html, summary: gathered.summary })
}

/// Names of files can hold control characters, which HTML and SVG cannot. They are spelled out, as in the terminal.
fn without_controls(page: &str) -> String {
    let mut safe = String::with_capacity(page.len());
    for character in page.chars() {
        match character {
            '\n' => safe.push(character),
            _ if character.is_control() => safe.extend(character.escape_default()),
            _ => safe.push(character),
        }
    }
    safe
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}
