//! Comparing two lists, finding a list's duplicates, and finding the places of a census that a list lacks.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::Serialize;
use serde_json::{Value, json};

use super::export::format_of;
use super::settings::Flag;
use super::storage::find_input;
use super::{App, Screen};
use crate::decisions::cases;
use crate::jobs::compare::{self, Linker, Outcome, Prospect, Side, align_datums};
use crate::matching::MatchOptions;
use crate::messages::Message;
use crate::output::comparison::{Block, ComparisonWriter};
use crate::output::export::MayBe;
use crate::output::{Destination, Format};
use crate::store::{Selection, Store};

/// Before a name, it asks for the stored list even where a file has that name.
pub(super) const STORED: &str = "list:";
const ROWS_PER_READ: u64 = 2000;
/// A candidate of an unsettled row is marked from this probability on.
const MARKED_FROM: f64 = 0.02;

/// A file or a stored list, with the settings that apply to it alone.
pub struct SideRequest {
    pub name: PathBuf,
    pub flags: Vec<Flag>,
}

#[derive(Serialize)]
pub struct Compared {
    pub output: PathBuf,
    /// The lines of the file with that outcome.
    pub both: usize,
    pub unsure: usize,
    pub only_a: usize,
    pub only_b: usize,
    pub rows_a: usize,
    pub rows_b: usize,
    pub warnings: Vec<Message>,
}

#[derive(Serialize)]
pub struct Grouped {
    pub output: PathBuf,
    pub rows: usize,
    pub groups: usize,
    /// The rows in those groups.
    pub duplicates: usize,
    pub unsure: usize,
    pub warnings: Vec<Message>,
}

/// Rounded down, as the matcher's are.
fn figure(probability: Option<f64>) -> Value {
    probability.map(|probability| (probability * 1e4 + 1e-6).floor() / 1e4).into()
}

fn block<'a>(prefix: &'a str, side: &'a Side) -> Block<'a> {
    Block { prefix, columns: &side.columns, layout: &side.layout }
}

impl App {
    pub(crate) async fn compare(
        &self,
        requests: [SideRequest; 2],
        (output, format): (&Path, Option<Format>),
        screen: Screen,
    ) -> anyhow::Result<Compared> {
        let (format, destination) = (format_of(output, format)?, self.beside(&requests, output).await?);
        let (mut a, mut b) = (self.side("A", &requests[0]).await?, self.side("B", &requests[1]).await?);
        let (linker, translation, output) = (self.linker(screen)?, self.translation(), output.to_owned());
        let work = move || {
            align_datums(&mut a, &mut b);
            let ours: [&[&str]; 2] = [&["outcome", "probability", "a_line", "b_line"], &["reason"]];
            let blocks = vec![block("a_", &a), block("b_", &b)];
            let mut writer = ComparisonWriter::new(ours, blocks, translation, format, destination)?;
            let lines = compare::pair(&linker, &a, &b);
            for line in &lines {
                let rows = [(&a, line.rows[0]), (&b, line.rows[1])].map(|(side, row)| row.map(|row| &side.rows[row]));
                let [a_line, b_line] = rows.map(|row| json!(row.map(|row| row.line)));
                let before = [writer.outcome(line.outcome.into()), figure(line.probability), a_line, b_line];
                let (after, cells) = ([writer.reason(Some(&line.reason))], rows.map(|row| row.map(|row| &row.cells)));
                writer.write([&before, &after], &cells, line.outcome == Outcome::Unsure)?;
            }
            writer.finish()?;
            let [both, unsure, only_a, only_b] = [Outcome::Both, Outcome::Unsure, Outcome::OnlyA, Outcome::OnlyB]
                .map(|outcome| lines.iter().filter(|line| line.outcome == outcome).count());
            let of_side = |side: &str, warning: &Message| msg!("compare-of-side", side, warning);
            let warnings =
                a.warnings.iter().map(|it| of_side("A", it)).chain(b.warnings.iter().map(|it| of_side("B", it)));
            let (rows_a, rows_b, warnings) = (a.rows.len(), b.rows.len(), warnings.collect());
            Ok(Compared { output, both, unsure, only_a, only_b, rows_a, rows_b, warnings })
        };
        tokio::task::spawn_blocking(work).await?
    }

    pub(crate) async fn duplicates(
        &self,
        request: SideRequest,
        (output, format): (&Path, Option<Format>),
        screen: Screen,
    ) -> anyhow::Result<Grouped> {
        let (format, destination) =
            (format_of(output, format)?, self.beside(std::slice::from_ref(&request), output).await?);
        let side = self.side("A", &request).await?;
        let (linker, translation, output) = (self.linker(screen)?, self.translation(), output.to_owned());
        let work = move || {
            let ours: [&[&str]; 2] = [&["group", "probability", "line"], &["outcome", "same_as_line", "reason"]];
            let mut writer = ComparisonWriter::new(ours, vec![block("", &side)], translation, format, destination)?;
            let members = compare::group(&linker, &side);
            let (mut duplicates, mut unsure) = (0, 0);
            for member in &members {
                let (row, is_unsure) = (&side.rows[member.row], member.group.is_none() && member.partner.is_some());
                (duplicates, unsure) =
                    (duplicates + usize::from(member.group.is_some()), unsure + usize::from(is_unsure));
                let outcome = member.group.map_or(if is_unsure { "unsure" } else { "unique" }, |_| "duplicate");
                let partner = json!(member.partner.map(|partner| side.rows[partner].line));
                let before = [json!(member.group), figure(member.probability), json!(row.line)];
                let after = [writer.outcome(outcome), partner, writer.reason(member.reason.as_ref())];
                writer.write([&before, &after], &[Some(&row.cells)], is_unsure)?;
            }
            writer.finish()?;
            let groups = members.iter().filter_map(|member| member.group).max().unwrap_or(0);
            Ok(Grouped { output, rows: members.len(), groups, duplicates, unsure, warnings: side.warnings })
        };
        tokio::task::spawn_blocking(work).await?
    }

    /// The trading places of a census that no row of the list is matched to, by id, each with a row that it may be.
    pub(super) async fn prospects(
        &self,
        store: &Store,
        census: &str,
        list: &str,
        screen: Screen,
    ) -> anyhow::Result<HashMap<String, Option<MayBe>>> {
        let list = find_input(store, Some(list)).await?;
        let (mut places, mut seen, mut last) = (Vec::new(), HashSet::new(), None);
        loop {
            let mut page = store.census_places(census, last.as_ref(), ROWS_PER_READ).await?;
            let trading = page.iter().filter(|row| row.gone_since.is_none() && row.place.is_trading());
            places.extend(trading.filter(|row| seen.insert(row.place.id.clone())).map(|row| row.place.clone()));
            last = page.pop();
            if last.is_none() {
                break;
            }
        }
        let (side, linker) = (Side::of_list(store, &list).await?, self.linker(screen)?);
        let work = move || {
            let standing = compare::prospects(&linker, &Side::of_places(places.iter()), &side);
            let lacking = places.into_iter().zip(standing).filter_map(|(place, standing)| match standing {
                Prospect::Customer => None,
                Prospect::New => Some((place.id, None)),
                Prospect::MayBe(row) => {
                    Some((place.id, Some(MayBe { line: side.rows[row].line, keyword: side.rows[row].keyword.clone() })))
                }
            });
            lacking.collect::<HashMap<_, _>>()
        };
        let mut lacking = tokio::task::spawn_blocking(work).await?;
        // A lookup also knew where the row's landmarks are, and what a model made of it.
        let doubts = store.select_rows(std::slice::from_ref(&list.name), &Selection::Doubts).await?;
        for keys in doubts.chunks(ROWS_PER_READ as usize) {
            for case in cases::read(store, keys).await? {
                let is_likely = |score: f64, rank: usize| score >= MARKED_FROM || rank == 0 && case.has_decision;
                for (_, candidate) in case.candidates.iter().enumerate().filter(|(rank, it)| is_likely(it.score, *rank))
                {
                    if let Some(mark) = lacking.get_mut(&candidate.place.id) {
                        mark.get_or_insert_with(|| MayBe {
                            line: case.stored.row.line,
                            keyword: case.keyword().into(),
                        });
                    }
                }
            }
        }
        Ok(lacking)
    }

    async fn side(&self, label: &str, request: &SideRequest) -> anyhow::Result<Side> {
        let read = async {
            let Some(name) = stored_name(&request.name) else {
                let mut settings = (*self.settings).clone();
                settings.set_flags(&request.flags, &format!("--{}-", label.to_lowercase()))?;
                let (path, options) = (request.name.clone(), self.with(|own| *own = settings).list_options());
                return tokio::task::spawn_blocking(move || Side::read(&path, &options)).await?;
            };
            let list = async {
                let store = self.store().await?;
                find_input(&store, Some(&name)).await.map(|list| (store, list))
            };
            let (store, list) = list.await.with_context(|| msg!("compare-no-such-file", name))?;
            ensure!(request.flags.is_empty(), msg!("compare-list-has-settings", name));
            Ok(Side::of_list(&store, &list).await?)
        };
        read.await.with_context(|| msg!("compare-side-unreadable", side = label))
    }

    /// Refuses to replace what is being read. A database is looked at only if there is one to use.
    async fn beside(&self, requests: &[SideRequest], path: &Path) -> anyhow::Result<Destination> {
        let is_target =
            |request: &SideRequest| path.canonicalize().is_ok_and(|it| request.name.canonicalize().ok() == Some(it));
        ensure!(!requests.iter().any(is_target), msg!("output-is-read", path));
        let is_at_stake = path.is_file() || requests.iter().any(|request| stored_name(&request.name).is_some());
        match if is_at_stake { self.store_if_any().await? } else { None } {
            Some(store) => self.destination(path, None, &store).await,
            None => Destination::open(path),
        }
    }

    fn linker(&self, screen: Screen) -> anyhow::Result<Linker> {
        let options = MatchOptions { aliases: self.aliases()?.clone().into(), ..MatchOptions::default() };
        Ok(Linker { options, screen, locale: self.settings.locale() })
    }
}

/// `None` for a file.
fn stored_name(name: &Path) -> Option<String> {
    let text = name.to_string_lossy();
    (!name.is_file()).then(|| text.strip_prefix(STORED).unwrap_or(&text).into())
}
