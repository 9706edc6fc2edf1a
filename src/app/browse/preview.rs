//! What running an upload would do to which list, and running exactly that.

use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};

use super::choices::Contents;
use super::uploads::LONGEST_NAME;
use super::{Choices, Quota, Upload, exact_list, title_among};
use crate::app::settings::OnAmbiguous;
use crate::app::{App, Control, Summary};
use crate::jobs::list::estimate::Estimate;
use crate::jobs::list::load::LoadCounts;
use crate::messages::Message;
use crate::output::report::view::title_of;
use crate::services::gateway;
use crate::store::Input;

const MAX_NAMESAKES: usize = 3;

/// A run as its preview showed it.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Job {
    pub upload: String,
    /// The list's.
    pub name: String,
    /// That of the list as it was previewed. `None` for a new one.
    load_id: Option<u64>,
    choices: Choices,
    #[serde(skip)]
    retries_failed: bool,
}

/// What the page would like to see previewed. What it leaves out is proposed.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proposal {
    upload: String,
    target: Option<Target>,
    choices: Option<Choices>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Target {
    /// With this name, else with the file's.
    New(Option<String>),
    Update(String),
}

/// How an upload is read, and what its run would change and cost, or why it cannot run.
#[derive(Serialize)]
pub struct Preview {
    file: String,
    job: Job,
    #[serde(flatten)]
    contents: Contents,
    /// The name and title of each list that the file could update.
    lists: Vec<(String, String)>,
    /// A list of the file's name that has mostly other rows: its title, and what updating it would do.
    namesake: Option<(String, Option<LoadCounts>)>,
    quota: Option<Quota>,
    cost: Option<Estimate>,
    problem: Option<Message>,
}

impl App {
    /// Makes no search, and stores nothing. A file with a list's name, and mostly its rows, is proposed as its update.
    pub(crate) async fn preview(&self, proposal: Proposal) -> anyhow::Result<Preview> {
        let (upload, lists) = (self.upload(&proposal.upload).await?, self.loaded_lists().await?);
        if let Some(target) = proposal.target {
            return self.preview_as(&upload, target, proposal.choices, &lists).await;
        }
        let (mut namesakes, mut namesake) = (Vec::new(), None);
        for list in lists.iter().filter(|list| list.origin.is_none()) {
            let last_file = self.upload(&self.upload_id_of(list).unwrap_or_default()).await.ok().map(|it| it.file);
            if title_of(&list.name, []) == upload.file || last_file.as_ref() == Some(&upload.file) {
                namesakes.push(list);
            }
        }
        namesakes.sort_by_key(|list| std::cmp::Reverse(list.load_id));
        for list in namesakes.into_iter().take(MAX_NAMESAKES) {
            let preview = self.preview_as(&upload, Target::Update(list.name.clone()), None, &lists).await?;
            let load = preview.cost.as_ref().and_then(|cost| cost.load);
            if load.is_some_and(|load| load.kept + load.edited > load.removed) {
                return Ok(preview);
            }
            namesake.get_or_insert((title_among(list, &lists), load));
        }
        Ok(Preview { namesake, ..self.preview_as(&upload, Target::New(None), None, &lists).await? })
    }

    async fn preview_as(
        &self,
        upload: &Upload,
        target: Target,
        choices: Option<Choices>,
        lists: &[Input],
    ) -> anyhow::Result<Preview> {
        let (name, list) = match target {
            Target::New(name) => (name.map_or_else(|| unused_name(&upload.file, lists), |it| it.trim().into()), None),
            Target::Update(name) => (name.clone(), Some(exact_list(&self.store().await?, &name).await?)),
        };
        let (choices, gone) = match (choices, list.as_ref().and_then(Choices::of_list)) {
            (Some(choices), _) => (choices, Vec::new()),
            (None, Some(remembered)) => self.fitted(&upload.id, remembered).await?,
            (None, None) => {
                let mut choices = Choices::default();
                choices.city.clone_from(&self.settings.city);
                (choices, Vec::new())
            }
        };
        let load_id = list.as_ref().map(|list| list.load_id);
        let job = Job { upload: upload.id.clone(), name, load_id, choices, retries_failed: false };
        let estimate = async {
            let app = self.for_job(&job).await?;
            let mut estimate = Box::pin(app.dry_run()).await?;
            estimate
                .warnings
                .extend((!gone.is_empty()).then(|| msg!("serve-choices-gone", names = Message::list(&gone))));
            let is_scheduled = list.is_some_and(|list| self.upload_id_of(&list).is_none());
            estimate.warnings.extend(is_scheduled.then(|| msg!("serve-list-has-own-file")));
            app.check_cities(&mut estimate).await?;
            anyhow::Ok((estimate, app.monthly_quota().await?))
        };
        let (cost, quota, problem) = match estimate.await {
            Ok((estimate, quota)) => (Some(estimate), quota, None),
            Err(error) => (None, None, Some(upload.explain(error))),
        };
        let updatable = lists.iter().filter(|list| list.origin.is_none());
        Ok(Preview {
            file: upload.file.clone(),
            contents: self.contents(&upload.id, &job.choices).await?,
            job,
            lists: updatable.map(|list| (list.name.clone(), title_among(list, lists))).collect(),
            namesake: None,
            quota,
            cost,
            problem,
        })
    }

    /// Warns of rows that would fail for their city, or be searched for in the wrong one. A city that is not among the
    /// largest is looked for in the source's list of districts, which is no search.
    async fn check_cities(&self, estimate: &mut Estimate) -> anyhow::Result<()> {
        let source = self.clients_for_checking(self.storage_if_any().await?.as_ref())?.source;
        if estimate.without_city > 0 && source.is_paid() {
            estimate.warnings.insert(0, msg!("serve-city-missing", count = estimate.without_city));
        }
        let (mut unknown, mut count) = (Vec::new(), 0);
        for (city, rows) in &estimate.cities {
            if crate::domain::region::Gazetteer::major().find(city).is_some() {
                continue;
            }
            let areas = match source.gazetteer(&gateway::Context::default()).await {
                Ok(areas) => areas,
                Err(failure) => {
                    estimate.warnings.insert(0, msg!("serve-city-unchecked", city, problem = failure.message));
                    return Ok(());
                }
            };
            if source.is_paid() && areas.find(city).or_else(|| areas.find_enclosing(city)).is_none() {
                ensure!(self.settings.city.as_ref() != Some(city), msg!("search-unknown-city", name = city));
                unknown.push(city);
                count += rows;
            }
        }
        if count > 0 {
            let cities = Message::list(unknown.into_iter().take(10));
            estimate.warnings.insert(0, msg!("serve-city-unknown", count, cities));
        }
        Ok(())
    }

    /// The app that runs this job. It fails if the list is no longer as the preview found it.
    pub(crate) async fn for_job(&self, job: &Job) -> anyhow::Result<Self> {
        let Job { name, load_id, choices, .. } = job;
        let is_name = !name.trim().is_empty() && !name.contains(char::is_control);
        ensure!(
            load_id.is_some() || is_name && name.chars().count() <= LONGEST_NAME,
            msg!("serve-bad-name", most = LONGEST_NAME)
        );
        let list = self.loaded_lists().await?.into_iter().find(|list| list.name == *name);
        let is_census = self.census_states().await?.iter().any(|census| census.name == *name);
        match (&list, load_id) {
            (Some(list), Some(load_id)) if list.load_id == *load_id && list.origin.is_none() => {}
            (None, None) if !is_census => {}
            (_, None) => bail!(msg!("serve-name-in-use", name)),
            (_, Some(_)) => bail!(msg!("serve-list-changed")),
        }
        let upload = self.upload(&job.upload).await?;
        let app = match &list {
            Some(list) => self.for_source(&list.source)?,
            None if upload.is_sample => self.for_sample()?,
            None => self.clone(),
        };
        Ok(app.reading(choices)?.with(|settings| {
            (settings.input, settings.name) = (Some(upload.path()), Some(name.clone()));
            settings.retry_failed = job.retries_failed;
            if let Some(own) = list.map(|list| list.settings) {
                settings.min_confidence = own.min_confidence;
                settings.on_ambiguous = own.guessing.then_some(OnAmbiguous::Best);
            }
        }))
    }

    /// The job that carries on with a list's own file, read as it was.
    pub(crate) async fn job_to_continue(&self, name: &str, retries_failed: bool) -> anyhow::Result<Job> {
        let list = exact_list(&self.store().await?, name).await?;
        let (upload, choices) =
            self.upload_id_of(&list).zip(Choices::of_list(&list)).context(msg!("serve-no-upload"))?;
        Ok(Job { upload, name: list.name, load_id: Some(list.load_id), choices, retries_failed })
    }

    /// Runs the main job. This app is the one that [`for_job`](Self::for_job) gave.
    pub(crate) async fn run_job(&self, job: &Job, control: &Control) -> Result<Summary, Message> {
        let mut upload = self.upload(&job.upload).await.map_err(Message::of)?;
        if !upload.lists.contains(&job.name) {
            upload.lists.push(job.name.clone());
            upload.save().await.map_err(Message::of)?;
        }
        self.run_with(control).await.map_err(|error| upload.explain(error))
    }
}

/// The file's name, with a number if a list is called so already.
fn unused_name(file: &str, lists: &[Input]) -> String {
    let mut names = std::iter::once(file.to_owned()).chain((2..=lists.len() + 1).map(|n| format!("{file} ({n})")));
    names.find(|name| lists.iter().all(|list| title_of(&list.name, []) != *name)).unwrap_or_default()
}
