//! Random nights of two lists and two people, played against the real binary.
//!
//! `ENRICH_TEST_SEEDS=FROM..TO` chooses the seeds. A failure prints its seed and its steps.

use std::fmt::Write;
use std::time::Duration;

use fastrand::Rng;
use serde_json::json;

use super::model::{Customer, Decision, Identity, List, Row, SHOPS, Shop};
use crate::export::{column, read_csv};
use crate::review::write_csv;
use crate::serve::Served;
use crate::support::Scene;
use crate::support::scene::Ran;

const STEPS: usize = 16;
const BUSY: &str = "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()
                    AND backend_type = 'client backend' AND state <> 'idle'";
const FLAGS: [&[&str]; 4] = [&[], &["--on-ambiguous", "best"], &["--min-confidence", "0.995"], &["--city", "上海"]];
const PEOPLE: [&str; 2] = ["sales", "audit"];

/// A sheet that was exported, with its list's rows as they were then.
struct Sheet {
    list: usize,
    lines: Vec<Vec<String>>,
    rows: Vec<(Identity, Row)>,
}

pub struct World<'a> {
    pub scene: &'a Scene,
    pub page: Served,
    pub lists: [List; 2],
    /// Shops whose ids have passed to other businesses, as far as the program has seen.
    pub replaced: Vec<Shop>,
    /// The same at the source.
    gone: Vec<Shop>,
    sheets: Vec<Sheet>,
    customers: usize,
    random: Rng,
    story: String,
}

impl Drop for World<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.story);
        }
    }
}

pub fn seeds() -> std::ops::Range<u64> {
    let range = std::env::var("ENRICH_TEST_SEEDS").unwrap_or_else(|_| "0..3".into());
    let (from, to) = range.split_once("..").unwrap();
    from.parse().unwrap()..to.parse().unwrap()
}

#[test]
fn nights_on_sqlite() {
    seeds().for_each(|seed| play(&Scene::new(), seed));
}

#[test]
fn nights_on_postgres() {
    for (seed, scene) in seeds().map_while(|seed| Some((seed, Scene::on_postgres()?))) {
        play(&scene, seed);
    }
}

fn play(scene: &Scene, seed: u64) {
    let list = |name, has_ids| List { name, has_ids, flags: Vec::new(), file: Vec::new(), rows: [].into() };
    let mut world = World {
        scene,
        page: Served::start(scene, &["--by", "page"]),
        lists: [list("with-ids", true), list("without", false)],
        replaced: Vec::new(),
        gone: Vec::new(),
        sheets: Vec::new(),
        customers: 0,
        random: Rng::with_seed(seed),
        story: format!("seed {seed}\n"),
    };
    for list in 0..2 {
        world.lists[list].file = (0..5).map(|_| world.new_customer()).collect();
        world.night(list);
    }
    world.export_sheet(seed as usize % 2);
    for _ in 0..STEPS {
        let list = world.random.usize(..2);
        match world.random.u8(..20) {
            0..=6 => {
                world.edit(list);
                world.night(list);
            }
            7..=10 => world.choose_in_terminal(list),
            11 => world.export_sheet(list),
            12..=14 => world.import_sheet(),
            15 | 16 => world.choose_on_page(list),
            17 => world.change_source(),
            18 => world.forget(list),
            _ => world.kill(list),
        }
        world.check();
    }
}

impl World<'_> {
    fn tell(&mut self, step: impl std::fmt::Debug) {
        writeln!(self.story, "{step:?}").unwrap();
    }

    fn any_shop(&mut self, brand: Option<&str>) -> Shop {
        let shops: Vec<_> = SHOPS.into_iter().filter(|shop| brand.is_none_or(|brand| brand == shop.brand)).collect();
        self.random.choice(shops).unwrap()
    }

    /// A branch that still trades, or none.
    fn any_choice(&mut self, brand: &str) -> Option<Shop> {
        Some(self.any_shop(Some(brand))).filter(|shop| !self.gone.contains(shop) && self.random.u8(..5) > 0)
    }

    fn any_row(&mut self, list: usize) -> (Identity, Row) {
        let rows: Vec<_> = self.lists[list].present().map(|(identity, row)| (*identity, row.clone())).collect();
        self.random.choice(rows).unwrap()
    }

    fn new_customer(&mut self) -> Customer {
        let shop = self.any_shop(None);
        self.customers += 1;
        let address = if self.random.bool() { shop.address } else { "" };
        Customer { number: self.customers, brand: shop.brand, address, ..Customer::default() }
    }

    fn edit(&mut self, list: usize) {
        let mut file = std::mem::take(&mut self.lists[list].file);
        // Decided rows are edited more often, since that is where things can be lost.
        let is_decided = |at: &usize| self.lists[list].rows[&self.lists[list].identity(&file[*at])].decision.is_some();
        let likely: Vec<_> = (0..file.len()).filter(is_decided).chain(0..file.len()).collect();
        let at = self.random.choice(likely).unwrap();
        match self.random.u8(..12) {
            0..=2 => file[at].address = self.any_shop(Some(file[at].brand)).address,
            3 => file[at].address = "",
            4 => file[at].phone = if file[at].phone.is_empty() { "13900000000".into() } else { String::new() },
            5 => file[at].notes = format!("visit {}", self.random.u8(..3)),
            6 => file[at] = Customer { brand: self.any_shop(None).brand, address: "", ..file[at].clone() },
            7 => file.insert(at, self.new_customer()),
            8 => file.truncate(at + 1),
            9 => {
                let is_away = |customer: &&Customer| file.iter().all(|other| other.number != customer.number);
                let mut back: Vec<_> =
                    self.lists[list].rows.values().map(|row| &row.customer).filter(is_away).cloned().collect();
                back.dedup_by_key(|customer| customer.number);
                file.extend(back);
            }
            10 => self.lists[list].flags = self.random.choice(FLAGS).unwrap().to_vec(),
            _ => file.iter_mut().for_each(|customer| customer.sales = self.random.u32(..)),
        }
        if self.random.u8(..3) == 0 {
            self.random.shuffle(&mut file);
        }
        self.lists[list].file = file;
    }

    /// Writes the list's file, and gives the command that runs it.
    fn job(&mut self, list: usize) -> Vec<&'static str> {
        let List { name, has_ids, flags, file, .. } = &self.lists[list];
        let text = file.iter().fold(Customer::HEADER.to_owned(), |text, customer| text + &customer.line());
        self.scene.write("list.csv", &text);
        let ids: &[_] = if *has_ids { &["--id-column", "customer"] } else { &[] };
        let command = [&["--input", "list.csv", "--name", name], ids, flags].concat();
        self.story += &text;
        command
    }

    /// Runs a command twice. The second time it must make no call and change nothing.
    fn twice(&mut self, command: &[&str]) -> Ran {
        self.tell(command);
        let first = self.scene.enrich(command);
        self.tell((first.code, &first.stderr.lines().last()));
        let before = self.snapshot();
        self.scene.server.take_requests();
        let second = self.scene.enrich(command);
        assert_eq!(self.scene.server.take_requests().len(), 0, "calls of the same command again");
        assert_eq!(self.snapshot(), before, "after the same command again: {second:?}");
        first
    }

    fn night(&mut self, list: usize) {
        let others = "SELECT row_key, status, decided_by FROM results WHERE decided_by = 'guess' OR reason_code = 'low_confidence'";
        let command = self.job(list);
        self.twice(&command).exits(0);
        self.lists[list].load();
        self.notice_replacements();
        self.check();
        // Only a list with settings of its own shows what they do.
        for plain in self.lists.iter().filter(|list| list.flags.is_empty()) {
            let keys = self.scene.rows(others).concat();
            assert!(plain.present().all(|(_, row)| !keys.contains(row.key.as_ref().unwrap())), "{keys}");
        }
    }

    fn notice_replacements(&mut self) {
        let seen = self.scene.rows("SELECT id FROM known_places WHERE name LIKE '老周麻辣烫%'");
        self.replaced = self.gone.iter().copied().filter(|shop| seen.iter().any(|id| id == shop.id)).collect();
    }

    /// Records a choice that the program took, unless the row said so already.
    fn record(
        &mut self,
        list: usize,
        identity: Identity,
        choice: Option<Shop>,
        actor: &str,
        channel: &'static str,
        shown: &str,
    ) {
        let row = &self.lists[list].rows[&identity];
        if self.in_force(row).is_some_and(|decision| decision.shop == choice) && shown.contains("person") {
            return;
        }
        let rejected = shown.split('|').next().filter(|id| id.starts_with("amap:") && !shown.contains("person"));
        let (made_on, rejected) = (row.customer.clone(), rejected.map(Into::into));
        let decision = Decision { shop: choice, rejected, actor: actor.into(), channel, made_on };
        self.lists[list].rows.get_mut(&identity).unwrap().decide(Some(decision));
    }

    /// The row's place, and who decided.
    fn shown(&self, row: &Row) -> String {
        let key = row.key.as_ref().unwrap();
        self.scene.rows(&format!("SELECT place_id, decided_by FROM row_answers WHERE row_key = '{key}'")).concat()
    }

    fn choose_in_terminal(&mut self, list: usize) {
        let ((identity, row), person) = (self.any_row(list), self.random.choice(PEOPLE).unwrap());
        let (choice, shown) = (self.any_choice(row.customer.brand), self.shown(&row));
        let review = ["review", "--id", row.key.as_ref().unwrap(), "--by", person];
        if row.decision.is_some() && self.random.u8(..3) == 0 {
            self.twice(&[&review[..], &["--undo"]].concat()).exits(0);
            self.lists[list].rows.get_mut(&identity).unwrap().decide(None);
        } else {
            self.twice(&[&review[..], &["--choose", choice.map_or("none", |shop| shop.id)]].concat()).exits(0);
            self.record(list, identity, choice, person, "terminal", &shown);
        }
    }

    fn export_sheet(&mut self, list: usize) {
        let (name, statuses) = (self.lists[list].name, "matched,ambiguous,not_found");
        self.twice(&["review", "--name", name, "--status", statuses, "--export", "sheet.csv"]).exits(0);
        let rows = self.lists[list].present().map(|(identity, row)| (*identity, row.clone())).collect();
        self.sheets.push(Sheet { list, lines: read_csv(self.scene, "sheet.csv"), rows });
    }

    fn import_sheet(&mut self) {
        let Sheet { list, lines, rows } = &self.sheets[self.random.usize(..self.sheets.len())];
        let (list, mut lines, (identity, then)) = (*list, lines.clone(), rows[self.random.usize(..rows.len())].clone());
        let (choice, person) = (self.any_choice(then.customer.brand), self.random.choice(PEOPLE).unwrap());
        let at = column(&lines, "row_key").iter().position(|key| Some(*key) == then.key.as_ref()).unwrap();
        lines[at + 1][1] = choice.map_or("none", |shop| shop.id).into();
        write_csv(self.scene, "filled.csv", &lines);
        self.tell((&then.key, &lines[at + 1][1]));

        let now = self.lists[list].rows[&identity].clone();
        let shown = self.shown(&now);
        let is_so_already = self.in_force(&now).is_some_and(|it| it.shop == choice) && shown.contains("person");
        let is_taken = self.twice(&["review", "--import", "filled.csv", "--by", person]).code == Some(0);
        let is_outdated = now.revision != then.revision
            || now.customer.brand != then.customer.brand
            || choice.is_some_and(|shop| now.points_away(&then.customer, shop));
        if now.is_present && !is_so_already {
            assert_eq!(is_taken, !is_outdated, "whether the sheet's choice was taken, for {then:#?} which is {now:#?}");
        }
        if is_taken {
            // The sheet turns down what it showed, which may not be what the row shows now.
            self.record(list, identity, choice, person, "sheet", &shown.replace("amap:", ""));
        }
    }

    /// Chooses, and may take that back, after someone else's choice or not.
    fn choose_on_page(&mut self, list: usize) {
        let (identity, row) = self.any_row(list);
        let (key, choice, shown) = (row.key.as_ref().unwrap(), self.any_choice(row.customer.brand), self.shown(&row));
        let [results, decisions, _] = self.snapshot();
        let seen = &self.page.get("case", "row", key).json()["seen"];
        let chosen = choice.map_or(json!("none"), |shop| json!({ "place": shop.id }));
        self.tell(("page", key, &chosen));
        let step = self.page.post("decide", &json!({ "row": key, "choice": chosen, "seen": seen })).json();
        self.record(list, identity, choice, "page", "page", &shown);
        if step.is_null() || self.random.bool() {
            return;
        }
        self.check();
        if self.random.bool() {
            self.tell("undo key");
            self.page.post("undo", &json!({ "step": step })).json();
            self.lists[list].rows.insert(identity, row);
            assert_eq!(self.snapshot()[..2], [results, decisions], "after the undo key");
        } else {
            self.twice(&["review", "--id", key, "--undo"]).exits(0);
            self.lists[list].rows.get_mut(&identity).unwrap().decide(None);
            assert_ne!(
                self.page.post("undo", &json!({ "step": step })).status,
                200,
                "the undo key after someone else's step"
            );
        }
    }

    fn change_source(&mut self) {
        let shop = self.any_shop(None);
        let (field, value) = if self.random.bool() { ("rating", "3.1") } else { ("name", "老周麻辣烫") };
        self.tell((shop, field));
        self.scene.server.edit(|atlas| atlas.set(shop.id.trim_start_matches("amap:"), field, value));
        self.gone.extend((field == "name").then_some(shop));
        for list in 0..2 {
            let command = [self.job(list), vec!["--refresh-after", "0s"]].concat();
            self.scene.enrich(&command).exits(0);
            self.notice_replacements();
            self.check();
        }
        (0..2).for_each(|list| self.night(list));
    }

    fn forget(&mut self, list: usize) {
        self.twice(&["forget", self.lists[list].name]).exits(0);
        self.lists[list].forget();
        self.check();
        self.night(list);
    }

    fn kill(&mut self, list: usize) {
        self.edit(list);
        let load = format!("SELECT load_id FROM inputs WHERE name = '{}'", self.lists[list].name);
        let (command, before) = (self.job(list), self.scene.rows(&load));
        let mut job = self.scene.command(&command).spawn().unwrap();
        let wait = Duration::from_micros(1 << self.random.u32(12..18));
        std::thread::sleep(wait);
        job.kill().unwrap();
        job.wait().unwrap();
        self.tell(("killed after", wait));
        // A commit that was on its way to Postgres may still arrive.
        while self.scene.database.is_postgres() && self.scene.count(BUSY) > 0 {}
        if self.scene.rows(&load) != before {
            self.lists[list].load();
        }
        self.notice_replacements();
        self.check();
        self.night(list);
    }
}
