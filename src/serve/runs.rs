//! The runs that the page has started. They belong to the server, so they outlive the tab.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::ensure;
use chrono::{DateTime, Utc};
use futures_util::FutureExt;
use serde::Serialize;
use tokio::task::JoinHandle;

use super::reply::log_if_reworded;
use crate::app::browse::{Job, ListState};
use crate::app::{App, Control, Exit, Interrupts};
use crate::messages::Message;

/// The latest run of each list, by the list's name.
#[derive(Clone, Default)]
pub struct Runs(Arc<Mutex<HashMap<String, Started>>>);

struct Started {
    progress: Progress,
    interrupts: Interrupts,
    task: JoinHandle<()>,
}

#[derive(Clone)]
struct Progress {
    app: App,
    upload: String,
    is_stopping: bool,
    outcome: Option<Outcome>,
}

/// What a run had to say that the database does not keep.
#[derive(Clone, Serialize)]
struct Outcome {
    error: Option<Message>,
    warnings: Vec<Message>,
    #[serde(skip)]
    ended_at: DateTime<Utc>,
}

/// A list in the database, with what this server knows of its run.
#[derive(Serialize)]
pub struct WatchedList {
    #[serde(flatten)]
    state: ListState,
    running: Option<&'static str>,
    /// Amap is not answering this server's run, which is trying again.
    is_retrying: bool,
    outcome: Option<Outcome>,
}

impl Runs {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, Started>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the list's name, at once. The run takes the database's lock, as any other does.
    pub async fn start(&self, app: &App, job: Job) -> anyhow::Result<String> {
        let name = job.name.clone();
        ensure!(!app.is_running(&name).await?, msg!("serve-already-running", name));
        let app = app.for_job(&job).await?;
        let mut started = self.lock();
        let is_ours = started.get(&name).is_some_and(|run| run.progress.outcome.is_none());
        ensure!(!is_ours, msg!("serve-already-running", name));

        let (runs, control) = (self.clone(), Control::default());
        let progress = Progress { app: app.clone(), upload: job.upload.clone(), is_stopping: false, outcome: None };
        let interrupts = control.interrupts.clone();
        let task = tokio::spawn(async move {
            let ended = AssertUnwindSafe(Box::pin(app.request(app.run_job(&job, &control)))).catch_unwind().await;
            let (error, warnings) = match ended.unwrap_or_else(|_| Err(msg!("serve-run-broke"))) {
                Ok(summary) => {
                    summary.run.message.iter().for_each(log_if_reworded);
                    (None, summary.warnings)
                }
                Err(error) => (Some(error), Vec::new()),
            };
            error.iter().chain(&warnings).for_each(log_if_reworded);
            if let Some(run) = runs.lock().get_mut(&job.name) {
                run.progress.outcome = Some(Outcome { error, warnings, ended_at: Utc::now() });
            }
        });
        started.insert(name.clone(), Started { progress, interrupts, task });
        Ok(name)
    }

    pub fn stop(&self, name: &str) {
        if let Some(run) = self.lock().get_mut(name) {
            run.progress.is_stopping = true;
            run.interrupts.raise(Exit::Interrupted);
        }
    }

    /// Returns when every run has saved its work.
    pub async fn stop_all(&self, exit: Exit) {
        let started = std::mem::take(&mut *self.lock());
        for run in started.values() {
            run.interrupts.raise(exit);
        }
        for run in started.into_values() {
            let _ = run.task.await;
        }
    }

    /// The list of this name, or every list. That includes those which their first run has not loaded yet.
    pub async fn lists(&self, app: &App, name: Option<&str>) -> anyhow::Result<Vec<WatchedList>> {
        // Read first, so that a run which is said to have ended has its final counts.
        let progress = |(list, run): (&String, &Started)| (list.clone(), run.progress.clone());
        let mut ours: HashMap<_, _> = self.lock().iter().map(progress).collect();
        let mut states = app.list_states(name).await?;
        for (list, run) in ours.iter().filter(|(list, _)| name.is_none_or(|name| name == *list)) {
            // A list that ran well and is not there has since been forgotten.
            let is_awaited = run.outcome.as_ref().is_none_or(|outcome| outcome.error.is_some() || run.is_stopping);
            if is_awaited && states.iter().all(|state| state.name != *list) {
                states.insert(0, ListState::unloaded(list));
            }
        }
        let watch = |mut state: ListState| {
            let run = ours.remove(&state.name);
            let running = match &run {
                Some(Progress { outcome: None, is_stopping: true, .. }) => Some("stopping"),
                Some(Progress { outcome: None, .. }) => Some("here"),
                _ => state.is_running.then_some("elsewhere"),
            };
            let last_start = state.last_run.as_ref().map(|last| last.started_at);
            let run = run.filter(|run| run.outcome.as_ref().is_none_or(|outcome| Some(outcome.ended_at) >= last_start));
            let is_retrying = running.is_some() && run.as_ref().is_some_and(|run| run.app.is_source_retrying());
            let (upload, outcome) = run.map(|run| (run.upload, run.outcome)).unzip();
            state.upload = state.upload.or(upload.filter(|_| !state.is_loaded));
            WatchedList { state, running, is_retrying, outcome: outcome.flatten() }
        };
        Ok(states.into_iter().map(watch).collect())
    }
}
