//! What must hold after every step of the simulation.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::model::{Decision, Row};
use super::simulation::World;
use crate::export::{column, read_csv};

impl World<'_> {
    pub fn check(&mut self) {
        self.keys_last();
        self.decisions_stay_on_their_rows();
        self.every_view_agrees();
        self.history_leads_to_the_answers();
    }

    fn keys_last(&mut self) {
        for list in &mut self.lists {
            let query =
                format!("SELECT cells ->> 'customer', keyword, row_key FROM results WHERE input = '{}'", list.name);
            let shown: BTreeSet<_> = self.scene.rows(&query).into_iter().collect();
            let mut expected = BTreeSet::new();
            for row in list.rows.values_mut().filter(|row| row.is_present) {
                let start = format!("C{}|{}|", row.customer.number, row.customer.brand);
                let key = shown.iter().find_map(|shown| shown.strip_prefix(&start)).unwrap_or("missing");
                expected.insert(format!("{start}{}", row.key.get_or_insert_with(|| key.into())));
            }
            assert_eq!(shown, expected, "the rows of {}", list.name);
        }
        let keys: Vec<_> = self.all_rows().filter_map(|row| row.key.as_ref()).collect();
        assert_eq!(keys.len(), keys.iter().collect::<BTreeSet<_>>().len(), "two rows have had one key");
    }

    fn all_rows(&self) -> impl Iterator<Item = &Row> {
        self.lists.iter().flat_map(|list| list.rows.values())
    }

    /// The row's decision, unless it is set aside.
    pub fn in_force<'a>(&self, row: &'a Row) -> Option<&'a Decision> {
        let is_set_aside = |decision: &Decision| {
            decision.shop.is_some_and(|shop| self.replaced.contains(&shop) || row.points_away(&decision.made_on, shop))
        };
        row.decision.as_ref().filter(|decision| !is_set_aside(decision))
    }

    fn decisions_stay_on_their_rows(&self) {
        let describe = |row: &Row| {
            let Decision { shop, actor, channel, .. } = row.decision.as_ref()?;
            Some(format!("{}|{}|{actor}|{channel}", row.key.as_ref()?, shop.map_or("NULL", |shop| shop.id)))
        };
        let stored = self.scene.rows("SELECT row_key, place_id, actor, channel FROM decisions");
        assert_eq!(BTreeSet::from_iter(stored), self.all_rows().filter_map(describe).collect(), "the decisions");

        let answers = self.scene.rows("SELECT row_key, status, place_id, decided_by, reason_code FROM results");
        let answers: BTreeMap<_, _> = answers.iter().filter_map(|answer| answer.split_once('|')).collect();
        let chosen = |decision: &Decision| match decision.shop {
            Some(shop) => format!("matched|{}|person|person_chose", shop.id),
            None => "not_found|NULL|person|person_chose_none".into(),
        };
        for row in self.all_rows().filter(|row| row.is_present) {
            let (customer, answer) = (&row.customer, answers[&row.key.as_deref().unwrap()]);
            let holds = match (&row.decision, self.in_force(row)) {
                (_, Some(decision)) if decision.shop.is_some() || decision.made_on.asks_the_same_as(customer) => {
                    answer == chosen(decision)
                }
                (_, Some(decision)) => decision.rejected.as_ref().is_none_or(|id| !answer.contains(id)),
                (Some(_), None) => answer == "ambiguous|NULL|rules|decision_set_aside",
                (None, None) => {
                    let is_specific = !(customer.address.is_empty() && customer.phone.is_empty());
                    let twins =
                        self.all_rows().filter(|other| is_specific && other.customer.asks_the_same_as(customer));
                    let lent: BTreeSet<_> = twins.filter_map(|twin| self.in_force(twin)).map(chosen).collect();
                    match Vec::from_iter(lent).as_slice() {
                        [only] if only.starts_with("matched") => answer == only,
                        [_] => true,
                        _ => !answer.contains("person"),
                    }
                }
            };
            assert!(holds, "{answer} for {row:#?}");
        }
    }

    fn every_view_agrees(&self) {
        for list in self.lists.iter().filter(|list| list.present().count() > 0) {
            let results = self.scene.rows(&format!(
                "SELECT row_key, status, COALESCE(place_id, ''), COALESCE(decided_by, '') FROM results
                 WHERE input = '{}' ORDER BY line",
                list.name
            ));
            self.scene.enrich(&["export", "--name", list.name, "--output", "export.csv"]).exits(0);
            let file = read_csv(self.scene, "export.csv");
            let columns =
                ["row_key", "status", "place_id", "decided_by"].map(|it| column(&file, &format!("enrich_{it}")));
            let exported = (0..file.len() - 1).map(|at| columns.each_ref().map(|cells| &cells[at][..]).join("|"));
            assert_eq!(exported.collect::<Vec<_>>(), results, "the export");

            let query = json!({ "scope": { "list": list.name }, "filter": {}, "sort": "line", "descending": false, "offset": 0, "limit": 100 });
            let page = self.page.post("rows", &query).json();
            let shown = page["rows"].as_array().unwrap().iter().map(|row| {
                ["row_key", "status", "place_id", "decided_by"]
                    .map(|key| row[key].as_str().unwrap_or_default())
                    .join("|")
            });
            assert_eq!(shown.collect::<Vec<_>>(), results, "the page");
        }
    }

    fn history_leads_to_the_answers(&self) {
        let mut reached = BTreeMap::new();
        let changes = "SELECT row_key, old_status || ' ' || COALESCE(old_place_id, ''),
                              new_status || ' ' || COALESCE(new_place_id, '') FROM row_history ORDER BY id";
        let changes = self.scene.rows(changes);
        for change in &changes {
            let [key, old, new] = change.split('|').collect::<Vec<_>>()[..] else { panic!("{change}") };
            assert_eq!(reached.insert(key, new).unwrap_or("pending "), old, "a gap in the history of {key}");
        }
        for answer in self.scene.rows("SELECT row_key, status || ' ' || COALESCE(place_id, '') FROM results") {
            let (key, answer) = answer.split_once('|').unwrap();
            assert_eq!(*reached.get(key).unwrap_or(&"pending "), answer, "the end of the history of {key}");
        }
    }

    /// All that a user can see of rows and decisions.
    pub fn snapshot(&self) -> [Vec<String>; 3] {
        ["results ORDER BY row_key", "decisions ORDER BY row_key", "row_history ORDER BY id"]
            .map(|from| self.scene.rows(&format!("SELECT * FROM {from}")))
    }
}
