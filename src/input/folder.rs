//! The files under a folder.

use std::io;
use std::path::Path;

use super::collection::{Member, Open, survey};
use super::container::Zip;
use super::redundancy::Redundancy;
use super::{Origin, Source};
use crate::common::Progress;
use crate::common::{Error, Result};

/// Adds a file, or the visible files under a folder. In one that `is_changing`, files may vanish meanwhile.
pub(crate) fn files_under(
    root: &Path,
    files: &mut Vec<Source>,
    is_changing: bool,
    is_store: fn(&Path) -> bool,
) -> Result<()> {
    let metadata = root.metadata().map_err(Error::io(root))?;
    if !metadata.is_dir() {
        files.push(Source::file(root.to_owned(), metadata.len()));
        return Ok(());
    }
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || entry.file_name().as_encoded_bytes()[0] != b'.';
    let entries = walkdir::WalkDir::new(root).follow_links(true).sort_by_file_name();
    let mut entries = entries.into_iter().filter_entry(is_visible);
    while let Some(entry) = entries.next() {
        let (metadata, entry) = match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
            Err(_) if is_changing => continue,
            found => found.map_err(|error| Error::io(root)(io::Error::other(error)))?,
        };
        if entry.depth() > 0 && entry.path_is_symlink() && leads_within(entry.path(), root) {
            // Heritrix keeps a link named `latest` to the folder of its last launch.
            let source = Source::new(entry.path().display().to_string(), 0, Origin::Skipped);
            files.push(Source { redundancy: Some(Redundancy::Shortcut), ..source });
            if metadata.is_dir() {
                entries.skip_current_dir();
            }
        } else if metadata.is_file() {
            let size = metadata.len();
            files.push(Source { in_folder: true, ..Source::file(entry.into_path(), size) });
        } else if is_store(entry.path()) {
            // It most likely holds the dumps that lie beside it, which would count twice.
            files.push(Source::new(format!("{} (a store)", entry.path().display()), 0, Origin::Skipped));
            entries.skip_current_dir();
        }
    }
    Ok(())
}

/// Whether a walk of `root` reaches what this link leads to without it.
fn leads_within(link: &Path, root: &Path) -> bool {
    let (Ok(target), Ok(root)) = (link.canonicalize(), root.canonicalize()) else { return false };
    target.strip_prefix(root).is_ok_and(|inside| inside.iter().all(|step| step.as_encoded_bytes()[0] != b'.'))
}

/// Marks the files that one folder gave.
pub(crate) fn survey_folder(sources: &mut [Source], progress: &Progress) -> Result<()> {
    if sources.len() < 2 {
        return Ok(());
    }
    let members: Vec<Member<'_>> = sources.iter().map(member).collect();
    let findings = survey(&members, progress)?;
    drop(members);
    for (source, redundancy) in
        sources.iter_mut().zip(findings).filter(|(_, redundancy)| redundancy.is_some())
    {
        source.redundancy = redundancy;
        if redundancy.is_some_and(Redundancy::is_passed_over) {
            (source.origin, source.size) = (Origin::Skipped, 0);
        }
    }
    Ok(())
}

fn member(source: &Source) -> Member<'_> {
    let path = source.name.replace(std::path::MAIN_SEPARATOR, "/");
    let file = match &source.origin {
        Origin::File(file) if source.in_folder => file,
        _ => return Member { path, is_wacz: false, streams: Vec::new() },
    };
    match Zip::archives_of_wacz(file) {
        Some(streams) => Member { path, is_wacz: true, streams },
        None => {
            let open: Open<'_> = Box::new(move || Ok(Box::new(std::fs::File::open(file)?)));
            Member { path: path.clone(), is_wacz: false, streams: vec![(path, open)] }
        }
    }
}
