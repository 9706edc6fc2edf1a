//! `enrich doctor`: checks the settings, the database and each service.

use serde::Serialize;

use super::config::Config;
use super::wiring::{self, Plan, Wired};
use super::{database, print, print_json};
use crate::domain::failure::{Consequence, Failure};
use crate::gateway::redact;
use crate::pipeline::{Exit, Storage};

#[derive(Serialize)]
struct Check {
    name: &'static str,
    ok: bool,
    detail: String,
    #[serde(skip)]
    exit: Exit,
}

impl Check {
    fn new(name: &'static str, outcome: anyhow::Result<String>) -> Self {
        match outcome {
            Ok(detail) => Self { name, ok: true, detail, exit: Exit::Done },
            Err(error) => {
                let exit = match error.downcast_ref::<Failure>().map(|failure| failure.kind.consequence()) {
                    Some(Consequence::Permanent) => Exit::NeedsPerson,
                    _ => Exit::of_error(&error).max(Exit::TryLater),
                };
                Self { name, ok: false, detail: redact(&format!("{error:#}")).into_owned(), exit }
            }
        }
    }

    fn of_service(name: &'static str, outcome: Result<(), Failure>) -> Self {
        Self::new(name, outcome.map(|()| "answers".into()).map_err(Into::into))
    }
}

pub async fn run(config: &Config) -> anyhow::Result<Exit> {
    let (database_check, storage) = check_database(config).await;
    let mut checks = vec![database_check];
    if config.settings.list.input.as_ref().is_some_and(|path| path.as_os_str() != "-") {
        let opened = async { Ok(wiring::list_source(config)?.open().await?.layout.to_string()) };
        checks.push(Check::new("list", opened.await));
    }
    match Plan::new(config) {
        Ok(plan) => {
            let file = config.file.as_ref().map(|file| format!("read {}", file.display()));
            checks.insert(0, Check::new("settings", Ok(file.unwrap_or_else(|| "no settings file".into()))));
            checks.extend(check_services(&plan.impatient().wire(storage.as_ref())).await?);
        }
        Err(error) => checks.insert(0, Check::new("settings", Err(error))),
    }
    if let Some(storage) = storage {
        storage.store.close().await;
    }

    if config.settings.output.json {
        print_json(&checks)?;
    } else {
        for Check { name, ok, detail, .. } in &checks {
            print(format!("{:<7} {name}: {detail}", if *ok { "ok" } else { "FAILED" }))?;
        }
    }
    Ok(checks.iter().map(|check| check.exit).max().unwrap_or(Exit::Done))
}

async fn check_database(config: &Config) -> (Check, Option<Storage>) {
    let mut storage = None;
    let checking = async {
        let location = database::location(config)?;
        storage = database::open_if_any(config).await?;
        let Some(Storage { store, .. }) = &storage else {
            location.check_folder()?;
            return Ok(format!("{location} does not exist yet; the first run creates it"));
        };
        store.check_writable().await?;
        Ok(format!("{location} is writable and holds {} lists", store.inputs().await?.len()))
    };
    let check = Check::new("database", checking.await);
    let storage = storage.filter(|_| check.ok);
    (check, storage)
}

async fn check_services(Wired { services, amap, web }: &Wired) -> anyhow::Result<Vec<Check>> {
    let mut checks = Vec::new();
    if let Some(amap) = amap {
        checks.push(Check::of_service("Amap search", amap.check_search().await));
        checks.push(Check::of_service("Amap geocoding", amap.check_geocoding().await));
    } else {
        checks.push(Check::new("places", Ok(format!("{} is loaded", services.source.name()))));
    }
    if let Some(chat) = &services.meters.chat {
        checks.push(Check::of_service("model", chat.check().await));
    }
    if let Some(web) = web {
        checks.push(Check::of_service("web search", web.check().await));
    }
    services.meters.settle().await?;
    Ok(checks)
}
