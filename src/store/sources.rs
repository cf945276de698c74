//! From what the user names as input to the files that it stands for.

use std::path::Path;
use std::time::Duration;

use super::is_store;
use crate::common::{Error, Progress, Result, Shard, decode_text, entries, refuse};
use crate::input::remote::Servers;
use crate::input::{Input, Origin, Source, Vertices, files_under, survey_folder};
use crate::method::Recrawl;
use crate::store::Store;

#[derive(Default)]
pub(crate) struct Sources {
    pub files: Vec<Source>,
    /// If these are not all the files.
    pub shard: Option<Shard>,
    /// While these are open, no writer deletes their files.
    stores: Vec<Store>,
}

impl Sources {
    pub fn find(input: &Input, progress: &Progress) -> Result<Sources> {
        let lists = || input.path_list.iter().chain(&input.more_path_lists.0);
        let given = || input.paths.iter().chain(lists());
        if given().count() == 0 {
            refuse!("no input is given");
        }
        if given().filter(|path| *path == Path::new("-")).count() > 1 {
            refuse!("standard input can be read only once");
        }
        let retry_time = input.retry_time.map(|seconds| Duration::from_secs(seconds.into()));
        let (mut sources, mut servers) = (Sources::default(), Servers::new(retry_time, progress));
        for path in &input.paths {
            let before = sources.files.len();
            sources.push(path, &mut servers)?;
            survey_folder(&mut sources.files[before..], progress)?;
        }
        // A slip in an address shows at once. A list can have too many to ask about.
        sources.files.iter_mut().try_for_each(Source::ask_size)?;
        for list in lists() {
            sources.push_list(list, input.prefix.as_deref(), &mut servers, progress)?;
        }
        Vertices::offer(&mut sources.files);
        if let Some(shard) = input.shard {
            sources.files = sources.files.into_iter().skip(shard.index).step_by(shard.count).collect();
            sources.shard = Some(shard).filter(|shard| shard.count > 1);
        }
        Ok(sources)
    }

    /// The choice of the first store among the inputs.
    pub fn recrawl(&self) -> Recrawl {
        self.stores.first().map(Store::recrawl).unwrap_or_default()
    }

    /// If the input is one store, the name and the files of each crawl that it counts.
    #[cfg(feature = "web")]
    pub fn crawls(&self) -> Vec<(String, Vec<Source>)> {
        match &self.stores[..] {
            [store] if store.counted_sources().len() == self.files.len() => store.counted_crawls(),
            _ => Vec::new(),
        }
    }

    fn push(&mut self, path: &Path, servers: &mut Servers) -> Result<()> {
        let before = self.files.len();
        if path == Path::new("-") {
            self.files.push(Source::new("standard input".to_owned(), 0, Origin::Stdin));
        } else if let Some(address) = path.to_str().filter(|text| text.contains("://")) {
            self.files.extend(servers.find(address)?);
        } else if is_store(path) {
            self.files.extend(self.stores.push_mut(Store::open(path)?).counted_sources());
        } else {
            files_under(path, &mut self.files, false, is_store)?;
            if self.files.len() == before {
                return Err(Error::content(path.display(), "this folder holds no files"));
            }
        }
        Ok(())
    }

    fn push_list(
        &mut self,
        list: &Path,
        prefix: Option<&str>,
        servers: &mut Servers,
        progress: &Progress,
    ) -> Result<()> {
        let mut lists = Sources::default();
        lists.push(list, servers)?;
        for list in &lists.files {
            let text = decode_text(&list.read_whole(progress)?, &list.name)?;
            if entries(&text).next().is_none() || text.trim_start().starts_with('<') {
                return Err(Error::content(&list.name, "this is no list of paths"));
            }
            for (_, line) in entries(&text) {
                let path = match prefix.filter(|_| !line.contains("://")) {
                    Some(prefix) => {
                        format!("{}/{}", prefix.trim_end_matches('/'), line.trim_start_matches('/'))
                    }
                    None => line.to_owned(),
                };
                let before = self.files.len();
                self.push(Path::new(&path), servers)?;
                self.files[before..].iter_mut().for_each(|file| file.in_folder |= !names_archive(line));
            }
        }
        Ok(())
    }
}

/// A listed archive that proves to be something else is most likely a server's error page, and must not be passed over.
fn names_archive(path: &str) -> bool {
    let name = path.split('?').next().unwrap_or(path).to_lowercase();
    let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
    [".warc", ".wat", ".wet", ".arc", ".wacz"].iter().any(|ending| name.ends_with(ending))
}
