//! What no outside service can provoke.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;

use super::list::load::ListSource;
use super::list::run;
use super::run::{ActiveRun, Work, run_job};
use super::writer::Task;
use super::*;
use crate::domain::answer::ListSettings;
use crate::domain::failure::Failure;
use crate::domain::period::Period;
use crate::domain::place::Place;
use crate::domain::region::City;
use crate::engine::{Interrupts, Screen};
use crate::jobs::lookup::resolve::{AgentMode, Resolver};
use crate::messages::Locale;
use crate::reader::ListOptions;
use crate::services::gateway::Context;
use crate::sources::{PlaceSource, Search, Spot};
use crate::store::{Location, Store};

struct Fragile;

#[async_trait]
impl PlaceSource for Fragile {
    fn name(&self) -> &'static str {
        "local:fragile"
    }

    fn revision(&self) -> String {
        String::new()
    }

    async fn search(&self, search: &Search, _: &Context) -> Result<Vec<Place>, Failure> {
        assert!(!search.keywords.contains("爆竹"), "a bug");
        Ok(Vec::new())
    }

    async fn locate(&self, _: &str, _: Option<&City>, _: &Context) -> Result<Vec<Spot>, Failure> {
        Ok(Vec::new())
    }

    fn ids_per_call(&self) -> usize {
        1
    }

    async fn details(&self, _: &[String], _: &Context) -> Result<Vec<Place>, Failure> {
        Ok(Vec::new())
    }
}

async fn setup(folder: &Path) -> Setup {
    let source: Arc<dyn PlaceSource> = Arc::new(Fragile);
    let (store, _) = Store::open_or_create(&Location::Sqlite(folder.join("test.db"))).await.unwrap();
    let month: Period = "30d".parse().unwrap();
    Setup {
        services: Services {
            resolver: Resolver::new(source.clone(), None, AgentMode::Never),
            source,
            agent_mode: AgentMode::Never,
            reviewer: None,
            source_changed_at: None,
            judged_with: String::new(),
            rules_version: 1,
            capped_gateways: Vec::new(),
        },
        storage: Storage::new(store, month),
        options: Options {
            shard: None,
            concurrency: Some(1),
            searches_per_second: 1.0,
            limit: None,
            list_settings: ListSettings::default(),
            redo: false,
            retry_failed: false,
            refresh_after: month,
            refresh_spares_quota: true,
            reviews_refresh_after: month,
            cache_for: month,
            notifies: false,
            locale: Locale::En,
        },
        interrupts: Interrupts::default(),
        screen: Screen::Nowhere,
    }
}

#[tokio::test]
async fn a_panic_outside_a_rows_work_stops_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let work = async |run: &mut ActiveRun| {
        Ok(run.drain(Work::Census, &[], vec![Task::one(async { panic!("a bug") })].into()).await?)
    };
    let summary = run_job("any", setup(folder.path()).await, work).await.unwrap();
    assert_eq!((summary.exit_code(), summary.run.end_reason.as_deref()), (2, Some("panic")));
    assert!(summary.message().unwrap().starts_with("enrich panicked: a bug."));
}

#[tokio::test]
async fn a_panic_fails_one_row() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("list.csv");
    std::fs::write(&path, "keyword\n半山月面馆\n爆竹面馆\n鲸落寿司\n").unwrap();
    let list = ListSource { path, name: None, options: ListOptions::default(), place_source: Fragile.name().into() };
    let summary = run(list.open().await.unwrap(), setup(folder.path()).await).await.unwrap();
    assert_eq!((summary.exit_code(), summary.failed(), summary.not_found()), (1, 1, 2));
    assert_eq!(
        (summary.failures[0].kind.as_str(), summary.failures[0].example.to_string().as_str()),
        ("panic", "enrich panicked: a bug")
    );
}
