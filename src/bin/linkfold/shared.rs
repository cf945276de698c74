//! What several commands do alike.

use clap::Args;
use linkfold::{
    Analysis, Counted, Format, Input, Level, LinksOptions, Question, Resources, Result, RowOptions,
    Selection, Summary, Update,
};

use crate::arguments::{Output, Reading, Running};
use crate::destination::Destination;
use crate::long_job::{LongJob, LongJobFlags};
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
    pub long_job: LongJobFlags,
}

impl<Q: Args> Count<Q> {
    pub fn run(self, question: fn(Q) -> Question) -> Result<ExitStatus> {
        let Count { question: options, mut rows, output, selection, reading, long_job } = self;
        rows.for_matrix = output.format == Some(Format::Matrix)
            || output.output.as_deref().and_then(Format::of_path) == Some(Format::Matrix);
        let analyses = [Analysis::new(&question(options), &selection)?.with_rows(rows)];
        let (job, input) = (long_job.of_count(&reading)?, &reading.input);
        if let Some(folder) = output.folder_of_shares()? {
            let write = |resources: &_| linkfold::write_shares(&analyses[0], folder, input, resources);
            return job.run(|| Ok(()), write, |(), summary| Ok(summary));
        }
        let open = || {
            let (destination, format) = output.open(&input.paths)?;
            analyses[0].check_format(format).map(|()| (destination, format))
        };
        job.run(open, |resources| linkfold::count(&analyses, input, resources), write_table)
    }
}

fn write_table((destination, format): (Destination, Format), counted: Counted) -> Result<Summary> {
    destination.write(|out| counted.tables[0].write(format, out)).map(|()| counted.summary)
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
    #[command(flatten)]
    pub long_job: LongJobFlags,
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
        Ok(Request::new(self.output, self.reading, Some(self.long_job), move |input, resources| {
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
        Request::new(output, reading, None, move |input, resources| {
            work(&options, &selection, input, resources)
        })
    }
}

type Work = dyn FnOnce(&Input, &Resources) -> Result<Counted> + Send;

/// What a command asks for whose result is one table.
pub struct Request {
    output: Output,
    pub reading: Reading,
    /// Set if the command can have peers and a checkpoint.
    pub long_job: Option<LongJobFlags>,
    pub work: Box<Work>,
}

impl Request {
    pub fn new(
        output: Output,
        reading: Reading,
        long_job: Option<LongJobFlags>,
        work: impl FnOnce(&Input, &Resources) -> Result<Counted> + Send + 'static,
    ) -> Request {
        Request { output, reading, long_job, work: Box::new(work) }
    }

    pub fn run(self) -> Result<ExitStatus> {
        let Request { output, reading, long_job, work } = self;
        let job = long_job.map_or_else(|| Ok(LongJob::alone(&reading)), |flags| flags.of_check(&reading))?;
        job.run(
            || output.open(&reading.input.paths),
            |resources| work(&reading.input, resources),
            write_table,
        )
    }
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
