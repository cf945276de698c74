//! What several commands do alike.

use clap::Args;
use linkfold::{
    Analysis, Cluster, ClusterOptions, Counted, Error, Format, Input, Level, LinksOptions, Question,
    Resources, Result, RowOptions, Selection, Update,
};

use crate::arguments::{Output, Reading, Running};
use crate::terminal::Messages;
use crate::{ExitStatus, signals};

#[derive(Args)]
pub struct Count<Q: Args> {
    #[command(flatten)]
    pub question: Q,
    #[command(flatten)]
    pub rows: RowOptions,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub cluster: ClusterOptions,
}

impl<Q: Args> Count<Q> {
    pub fn run(self, question: fn(Q) -> Question) -> Result<ExitStatus> {
        let Count { question: options, mut rows, output, selection, reading, cluster } = self;
        rows.for_matrix = output.format == Some(Format::Matrix)
            || output.output.as_deref().and_then(Format::of_path) == Some(Format::Matrix);
        let analyses = [Analysis::new(&question(options), &selection)?.with_rows(rows)];
        let cluster = Cluster::find(&cluster, &reading.input)?;
        if let Some(helper) = cluster.as_ref().filter(|cluster| !cluster.is_first()) {
            let help = || helper.count(&analyses, &reading.input, &reading.resources);
            return Messages::new(true).while_running(&reading.resources, help).map(|_| ExitStatus::Done);
        }
        let (destination, format) = output.open(&reading.input.paths)?;
        analyses[0].check_format(format)?;
        let (messages, counted) = lead(cluster, &analyses, &reading)?;
        destination.write(|out| counted.tables[0].write(format, out))?;
        messages.finish(&counted.summary)
    }
}

/// A command that takes the options of `links`.
#[derive(Args)]
pub struct Check<O: Args> {
    #[command(flatten)]
    pub options: O,
    #[command(flatten)]
    pub links: LinksOptions,
    #[command(flatten)]
    pub rows: RowOptions,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub reading: Reading,
}

impl<O: Args + Send + 'static> Check<O> {
    pub fn analysis(&self) -> Result<Analysis> {
        Ok(Analysis::new(&Question::Links(self.links.clone()), &self.selection)?.with_rows(self.rows.clone()))
    }

    /// For a command that looks at inlinks unless it is told otherwise.
    pub fn of_inlinks(mut self) -> Self {
        self.links.to = self.links.to.or(self.links.from.is_none().then_some(Level::Site));
        self
    }

    pub fn request(self, work: fn(&Analysis, &O, &Input, &Resources) -> Result<Counted>) -> Result<Request> {
        let (analysis, options) = (self.analysis()?, self.options);
        Ok(Request::new(self.output, self.reading, move |input, resources| {
            work(&analysis, &options, input, resources)
        }))
    }
}

/// A command on the scores of pages.
#[derive(Args)]
pub struct Scoring<O: Args> {
    #[command(flatten)]
    pub options: O,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub reading: Reading,
}

impl<O: Args + Send + 'static> Scoring<O> {
    pub fn request(self, work: fn(&O, &Selection, &Input, &Resources) -> Result<Counted>) -> Request {
        let Scoring { options, output, selection, reading } = self;
        Request::new(output, reading, move |input, resources| work(&options, &selection, input, resources))
    }
}

type Work = dyn FnOnce(&Input, &Resources) -> Result<Counted> + Send;

/// What a command asks for whose result is one table.
pub struct Request {
    output: Output,
    pub reading: Reading,
    pub work: Box<Work>,
}

impl Request {
    pub fn new(
        output: Output,
        reading: Reading,
        work: impl FnOnce(&Input, &Resources) -> Result<Counted> + Send + 'static,
    ) -> Request {
        Request { output, reading, work: Box::new(work) }
    }

    pub fn run(self) -> Result<ExitStatus> {
        let Reading { input, resources, reporting } = &self.reading;
        let ((destination, format), messages) =
            (self.output.open(&input.paths)?, Messages::open(reporting, &input.paths)?);
        let counted = messages.while_running(resources, || (self.work)(input, resources))?;
        destination.write(|out| counted.tables[0].write(format, out))?;
        messages.finish(&counted.summary)
    }
}

/// Counts alone, or as the process of a cluster that gets the result.
pub fn lead(
    cluster: Option<Cluster>,
    analyses: &[Analysis],
    reading: &Reading,
) -> Result<(Messages, Counted)> {
    let Reading { input, resources, reporting } = reading;
    let messages = Messages::open(reporting, &input.paths)?;
    let counted = messages.while_running(resources, || match cluster {
        Some(cluster) => cluster.count(analyses, input, resources)?.ok_or(Error::Stopped),
        None => linkfold::count(analyses, input, resources),
    })?;
    Ok((messages, counted))
}

pub fn change_store(
    running: &Running,
    work: impl FnOnce(&Resources) -> Result<Update>,
) -> Result<ExitStatus> {
    let messages = Messages::new(running.quiet);
    signals::wait_for(&running.resources.progress);
    let update = messages.while_running(&running.resources, || work(&running.resources))?;
    messages.finish_update(&update)
}
