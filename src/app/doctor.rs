//! Checks the settings, the database and each service.

use serde::Serialize;

use super::gateways::Clients;
use super::{App, redacted};
use crate::domain::failure::{Consequence, Failure, Service};
use crate::engine::Exit;
use crate::jobs::Storage;
use crate::messages::Message;
use crate::services::gateway::Context;

#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    pub ok: bool,
    pub detail: Message,
    #[serde(skip)]
    pub exit: Exit,
}

impl Check {
    fn new(name: &'static str, outcome: anyhow::Result<Message>) -> Self {
        match outcome {
            Ok(detail) => Self { name, ok: true, detail: redacted(detail), exit: Exit::Done },
            Err(error) => {
                let exit = match error.downcast_ref::<Failure>().map(|failure| failure.kind.consequence()) {
                    Some(Consequence::Permanent) => Exit::NeedsPerson,
                    _ => Exit::of_error(&error).max(Exit::TryLater),
                };
                Self { name, ok: false, detail: redacted(Message::of(&error)), exit }
            }
        }
    }

    /// Its name, for people.
    pub fn label(&self) -> Message {
        Message::term("doctor-check", &self.name.to_lowercase().replace(' ', "-"))
    }
}

impl App {
    /// With `notify`, also sends a test notification.
    pub(crate) async fn doctor(&self, notify: bool) -> anyhow::Result<Vec<Check>> {
        let (database_check, storage) = self.check_database().await;
        let mut checks = vec![database_check];
        let settings = &self.settings;
        let is_file = settings.input.as_ref().is_some_and(|path| path.as_os_str() != "-");
        if is_file || settings.input_table.is_some() || settings.input_query.is_some() {
            let read = async { Ok(Message::of(self.list_source()?.open().await?.check().await?)) };
            checks.push(Check::new("list", read.await));
        }
        match self.clients_for_checking(storage.as_ref()).and_then(|clients| self.services(&clients).map(|_| clients)) {
            Ok(clients) => {
                let file = settings.file.as_ref().map(|file| msg!("doctor-settings-file", file));
                checks.insert(0, Check::new("settings", Ok(file.unwrap_or_else(|| msg!("doctor-no-settings-file")))));
                checks.extend(check_services(self, &clients, storage.as_ref()).await?);
            }
            Err(error) => checks.insert(0, Check::new("settings", Err(error))),
        }
        if notify {
            checks.push(Check::new("notification", self.send_test_notification().await.map(|()| msg!("doctor-sent"))));
        }
        Ok(checks)
    }

    async fn check_database(&self) -> (Check, Option<Storage>) {
        let mut storage = None;
        let checking = async {
            let location = self.location()?;
            storage = self.storage_if_any().await?;
            let Some(Storage { store, .. }) = &storage else {
                location.check_creatable().await?;
                return Ok(msg!("doctor-database-absent", location = location.to_string()));
            };
            store.check_writable().await?;
            Ok(msg!("doctor-database-writable", location = location.to_string(), lists = store.inputs().await?.len()))
        };
        let check = Check::new("database", checking.await);
        let storage = storage.filter(|_| check.ok);
        (check, storage)
    }
}

async fn check_services(app: &App, clients: &Clients, storage: Option<&Storage>) -> anyhow::Result<Vec<Check>> {
    let Clients { source, amap, chat, web, meters, .. } = clients;
    let (mut checks, context) = (Vec::new(), Context::default());
    if let Some(amap) = amap {
        let findings = amap.check_assumptions(&context).await.into_iter();
        checks.extend(findings.map(|(name, outcome)| Check::new(name, outcome.map_err(Into::into))));
    } else {
        checks.push(Check::new("places", Ok(msg!("doctor-places-loaded", source = source.name()))));
    }
    if let Some(chat) = chat {
        checks.push(Check::new("model", app.check_model(clients, chat, storage.map(|it| &it.store)).await));
    }
    if let Some(web) = web {
        checks.push(Check::new("web search", web.check().await.map(|()| msg!("doctor-answers")).map_err(Into::into)));
    }
    let [searches, others] = [Service::AmapSearch, Service::AmapOther].map(|service| context.meter().calls(service));
    let spent = [msg!("run-searches", count = searches), msg!("run-other-calls", count = others)];
    let requests = [chat.as_ref().map(|_| msg!("doctor-spent-model")), web.as_ref().map(|_| msg!("doctor-spent-web"))];
    checks.push(Check::new("spent", Ok(Message::phrases(spent.into_iter().chain(requests.into_iter().flatten())))));
    meters.settle().await?;
    Ok(checks)
}
