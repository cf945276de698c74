//! Lets only as much work go on as fits in the memory, and stops work whose request has gone.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use crate::common::{Error, Progress, Resources, Result, Workspace, lock};

/// With two, a look-up need not wait for a scan.
const MOST_AT_ONCE: u64 = 2;

pub(super) struct Jobs {
    /// For each job.
    resources: Resources,
    turns: Arc<Semaphore>,
    /// By the names that their requests give them.
    running: Mutex<HashMap<String, Progress>>,
}

/// The server drops a request's future when its connection closes, and this with it.
struct Running<'a>(&'a Jobs, String, Progress);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.2.stop();
        lock(&self.0.running).remove(&self.1);
    }
}

impl Jobs {
    pub fn new(resources: &Resources) -> Result<Jobs> {
        let (resources, turns) = Workspace::share_among(MOST_AT_ONCE, resources)?;
        Ok(Jobs { resources, turns: Semaphore::new(turns).into(), running: Mutex::default() })
    }

    /// Waits for a turn, and does the work on a thread.
    pub async fn run<T: Send + 'static>(
        &self,
        name: String,
        work: impl FnOnce(&Resources) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = Arc::clone(&self.turns).acquire_owned().await.map_err(|_| Error::Stopped)?;
        let resources = Resources { progress: Progress::default(), ..self.resources.clone() };
        lock(&self.running).insert(name.clone(), resources.progress.clone());
        let _running = Running(self, name, resources.progress.clone());
        let job = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work(&resources)
        });
        job.await.unwrap_or(Err(Error::Stopped))
    }

    /// Null while the job waits for its turn.
    pub fn progress(&self, name: &str) -> Value {
        let describe = |progress: &Progress| json!({ "read": progress.bytes_read(), "total": progress.bytes_total(), "isCounting": progress.is_counting() });
        lock(&self.running).get(name).map_or(Value::Null, describe)
    }
}
