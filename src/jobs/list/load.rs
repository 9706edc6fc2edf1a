//! Loading a list, from a file or the user's own table, into the database.

mod buckets;
mod carry;
mod chunk;
pub mod datum;
mod ids;
mod likeness;
mod pairing;
mod plan;
mod reading;
mod renames;
mod sources;

use anyhow::{bail, ensure};
use chrono::{SubsecRound, Utc};

use self::buckets::Buckets;
use self::pairing::{Entry, Pairing, Roles};
pub use self::plan::{ChangedRows, LoadCounts, Plan};
use self::reading::RowReader;
use self::renames::Unshared;
pub use self::sources::{ListSource, TableSource, default_name};
use crate::decisions::settle;
use crate::domain::answer::{Answer, ListSettings};
use crate::domain::decision::Author;
use crate::domain::failure::DatabaseError;
use crate::domain::row::ListRow;
use crate::messages::Message;
use crate::reader::{Layout, Role};
use crate::store::{Connection, Input, Store};

const ROWS_PER_READ: usize = 500;

/// A list whose header has been understood. Its rows come from a thread that ends when this is dropped.
pub struct OpenList {
    pub name: String,
    /// Complete only once every row has been read.
    pub layout: Layout,
    path: Option<String>,
    origin: Option<String>,
    /// As `--input-table` gave it.
    table: Option<String>,
    fingerprint: String,
    source: String,
    rows: RowReader,
}

/// A list that is now in the database.
pub struct Loaded {
    pub input: Input,
    /// `None` if it was unchanged.
    pub counts: Option<LoadCounts>,
    pub warnings: Vec<Message>,
    /// What must be seen even under `--quiet`, and makes a notification.
    pub alerts: Vec<Message>,
}

impl OpenList {
    /// `None` after the last row.
    pub async fn next_rows(&mut self) -> anyhow::Result<Option<Vec<ListRow>>> {
        self.rows.next(&mut self.layout).await
    }

    /// Reads every row, to find what would refuse the list.
    pub async fn check(mut self) -> anyhow::Result<Layout> {
        while self.next_rows().await?.is_some() {}
        Ok(self.layout)
    }

    /// The list of this name so far, even if it has been forgotten.
    pub async fn earlier(&self, store: &Store) -> Result<Option<Input>, DatabaseError> {
        Ok(store.reader().await?.lists().await?.into_iter().find(|list| list.name == self.name))
    }

    /// Whether `list` was loaded from these very bytes, however they were read.
    pub fn is_content_of(&self, list: &Input) -> bool {
        self.fingerprint.split(' ').next() == list.fingerprint.split(' ').next()
    }

    /// Makes these rows and settings the list's. With `redo`, no row keeps a match that only followed it through an edit.
    pub async fn load(
        mut self,
        store: &Store,
        settings: ListSettings,
        redo: bool,
        run_id: u64,
    ) -> anyhow::Result<Loaded> {
        tracing::info!("{}", msg!("loading-layout", name = self.name, layout = Message::of(&self.layout)));
        if store.census(&self.name).await?.is_some() {
            bail!(msg!("loading-name-of-census", name = self.name));
        }
        let lock = store.lock_for_loading(&self.name).await?;
        let earlier = self.earlier(store).await?;
        let is_new = earlier.is_none();
        let is_unchanged =
            |list: &&Input| !list.is_forgotten && list.fingerprint == self.fingerprint && list.origin == self.origin;
        let (mut input, counts) = if let Some(same) =
            earlier.as_ref().filter(is_unchanged).filter(|it| it.layout.is_of(self.table.as_deref()))
        {
            tracing::info!("{}", msg!("loading-unchanged", rows = same.rows));
            (same.clone(), None)
        } else {
            let plan = self.plan(Some(store), earlier.as_ref(), settings, |_| ()).await?;
            let (input, counts) = store.transaction(|transaction| plan.apply(transaction, is_new, run_id)).await?;
            let is_plain = is_new && counts.borrowed == 0;
            tracing::info!("{}", if is_plain { msg!("loading-loaded", rows = input.rows) } else { counts.message() });
            (input, Some(counts))
        };
        if input.settings != settings || redo {
            input.settings = settings;
            store.transaction(|transaction| settle_all(transaction, &input, redo)).await?;
        }
        lock.release().await?;
        let before = earlier.filter(|earlier| !earlier.is_forgotten).map_or(0, |earlier| earlier.rows);
        let shrank = (input.rows * 2 < before)
            .then(|| msg!("loading-list-shrank", name = input.name, before, rows = input.rows));
        let lost = counts.filter(|counts| counts.set_aside + counts.ended > 0).map(
            |LoadCounts { set_aside, ended, .. }| msg!("loading-decisions-lost", name = input.name, set_aside, ended),
        );
        let mut warnings = self.layout.warnings;
        if is_new && let Some((other, count)) = store.unused_decisions(input.id).await? {
            warnings.push(msg!("loading-like-other-list", other, count));
        }
        Ok(Loaded { input, counts, warnings, alerts: shrank.into_iter().chain(lost).collect() })
    }

    /// Reads the rows, shows each chunk to `look`, and pairs them with those of `earlier`. It stores nothing.
    pub async fn plan(
        &mut self,
        store: Option<&Store>,
        earlier: Option<&Input>,
        settings: ListSettings,
        mut look: impl FnMut(&[ListRow]),
    ) -> anyhow::Result<Plan> {
        let unwritable = |error: std::io::Error| no_temporary_file(&error);
        let (mut entries, mut rows, mut chunk) = (Buckets::new().map_err(unwritable)?, 0, 0);
        let mut survey = crate::jobs::survey::Survey::new(&self.layout, self.table.clone());
        let (before, now) = (earlier.map_or(&[][..], |earlier| &earlier.columns), &self.layout.columns);
        let (mut gone, mut come) = (Unshared::new(before, now), Unshared::new(now, before));
        while let Some(read) = self.next_rows().await? {
            look(&read);
            survey.add(&read);
            rows += read.len() as u64;
            for row in read {
                come.add(&row);
                entries.add(chunk, &Entry { is_new: true, chunk, row, shown: String::new() }).map_err(unwritable)?;
            }
            chunk += 1;
        }
        let mut last = None;
        while let Some((store, earlier)) = store.zip(earlier) {
            let page = store.reader().await?.rows_after(earlier.id, last.as_ref(), ROWS_PER_READ).await?;
            let Some(stored) = page.last() else { break };
            last = Some(stored.row.clone());
            for stored in page {
                gone.add(&stored.row);
                let Answer { place_id, reason_code, .. } = stored.shown.answer;
                let shown = format!("{place_id:?} {reason_code:?}");
                entries.add(chunk, &Entry { is_new: false, chunk, row: stored.row, shown }).map_err(unwritable)?;
            }
            chunk += 1;
        }
        let column = |role: Role| self.layout.recognised.iter().find(|(name, _)| *name == <&str>::from(role));
        let roles = Roles {
            id: column(Role::Id).map(|(_, column)| column.clone()),
            former_id: earlier.and_then(|earlier| earlier.layout.column("id")).map(Into::into),
            uncompared: [Role::Notes, Role::Priority].into_iter().filter_map(column).map(|it| it.1.clone()).collect(),
            renamed: gone.renamed_to(&come),
        };
        let pairs = tokio::task::spawn_blocking(move || Pairing::run(roles, &entries)).await?.map_err(unwritable)?;
        let list = Input {
            id: earlier.map_or(0, |earlier| earlier.id),
            name: self.name.clone(),
            load_id: 0,
            path: self.path.clone(),
            origin: self.origin.clone(),
            source: self.source.clone(),
            fingerprint: self.fingerprint.clone(),
            columns: self.layout.columns.clone(),
            rows,
            loaded_at: Utc::now().trunc_subsecs(3),
            settings: earlier.map_or(settings, |earlier| earlier.settings),
            is_forgotten: false,
            layout: survey.finish(&self.layout),
        };
        let mut plan = Plan { pairs, recognised: self.layout.recognised.clone(), list, datum: None };
        if let Some((store, earlier)) = store.zip(earlier) {
            if self.layout.lacks_datum {
                plan.datum = datum::Votes::of_plan(store, &plan).await?.other_datum();
                self.layout.warnings.extend(plan.datum.map(datum::notice));
            }
            check_is_same_table(&plan, earlier)?;
        }
        Ok(plan)
    }
}

/// A table from another database under a name in use must hold mostly the same rows, as it does when a server has moved.
fn check_is_same_table(plan: &Plan, earlier: &Input) -> anyhow::Result<()> {
    let Some(origin) = plan.list.origin.as_ref().filter(|origin| earlier.origin.as_ref() != Some(origin)) else {
        return Ok(());
    };
    let mut same = 0;
    for pairs in plan.chunks() {
        let both = pairs?.into_iter().filter_map(|pair| pair.old.zip(pair.new));
        same += both
            .filter(|(old, new)| old.cells == new.cells || old.query().is_some() && old.query() == new.query())
            .count() as u64;
    }
    let other =
        earlier.origin.as_ref().or(earlier.path.as_ref()).map_or_else(|| msg!("loading-unknown-origin"), Message::from);
    let rows = if earlier.origin.is_some() || earlier.path.is_some() {
        earlier.rows.max(plan.list.rows)
    } else {
        earlier.rows.min(plan.list.rows)
    };
    ensure!(earlier.is_forgotten || same * 2 > rows, msg!("loading-other-table", name = earlier.name, origin, other));
    Ok(())
}

/// Stores the list's settings, and settles all its rows under them.
async fn settle_all(mut transaction: Connection, list: &Input, ends_following: bool) -> Result<(), DatabaseError> {
    transaction.put_list(list).await?;
    let mut last = None;
    loop {
        let page = transaction.rows_after(list.id, last.as_ref(), ROWS_PER_READ).await?;
        let Some(stored) = page.last() else { return transaction.commit().await };
        last = Some(stored.row.clone());
        let mut rows: Vec<_> =
            page.into_iter().map(|stored| stored.row).filter(|row| row.removed_at.is_none()).collect();
        let keys: Vec<_> = rows.iter().map(|row| row.key.clone()).collect();
        rows.retain_mut(|row| ends_following && row.followed.take().is_some());
        transaction.put_rows(Some(list.id), rows.iter().collect()).await?;
        settle::rows(&mut transaction, &keys, &Author::RUN).await?;
    }
}

fn no_temporary_file(error: &std::io::Error) -> Message {
    msg!("loading-no-temporary-file", cause = error)
}
