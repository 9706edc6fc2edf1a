//! `enrich write-back`, on each database that can hold the user's table.

/// Runs each named function, which takes a [`Crm`], once on each of them.
macro_rules! on_three_databases {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use $crate::write_back::Crm;

            #[test]
            fn sqlite() {
                super::$test(&Crm::in_our_file());
            }

            #[test]
            fn postgres() {
                Crm::on_postgres().iter().for_each(super::$test);
            }

            #[test]
            fn mysql() {
                Crm::on_mysql().iter().for_each(super::$test);
            }
        }
    )*};
}

mod accepting;
mod kills;
mod mysql;
mod refusals;

use serde_json::json;

use crate::support::Scene;
use crate::support::database::Database;
use crate::support::scene::Ran;

on_three_databases!(
    an_edit_survives_the_next_run_is_free_and_undo_restores_the_rest,
    undo_leaves_what_was_edited_since,
    guesses_and_shops_that_no_longer_trade_are_skipped,
    a_column_is_kept_up_to_date,
    coordinates_go_back_in_the_lists_datum,
    a_corrected_match_shows_what_was_written,
);

/// The user's table, and a scene whose commands are pointed at it.
pub struct Crm {
    pub scene: Scene,
    /// `None` if the table is in the scene's own database.
    own: Option<Database>,
}

impl Crm {
    fn in_our_file() -> Self {
        Self::new(Scene::new(), None)
    }

    fn on_postgres() -> Option<Self> {
        Some(Self::new(Scene::on_postgres()?, None))
    }

    fn on_mysql() -> Option<Self> {
        Some(Self::new(Scene::new(), Some(Database::mysql()?)))
    }

    fn new(scene: Scene, own: Option<Database>) -> Self {
        let crm = Self { scene, own };
        crm.database().create();
        crm.sql(
            "CREATE TABLE shops (id BIGINT PRIMARY KEY, name VARCHAR(80), city VARCHAR(20), address VARCHAR(80),
                                 phone VARCHAR(40), lng DOUBLE PRECISION, lat DOUBLE PRECISION, stars DOUBLE PRECISION);
             INSERT INTO shops (id, name, city, address, phone) VALUES
                 (1, '青禾小馆 云杉路店', '杭州', NULL, '13800001111'), (2, '半山月面馆', '杭州', '', NULL),
                 (3, '听涛阁中餐厅', '杭州', NULL, NULL), (4, '赤岩火锅', '杭州', NULL, NULL)",
        );
        crm
    }

    fn database(&self) -> &Database {
        self.own.as_ref().unwrap_or(&self.scene.database)
    }

    /// Through a connection of its own, as a colleague's program would.
    #[track_caller]
    fn sql(&self, statement: &str) -> Vec<String> {
        self.database().try_rows(statement).unwrap().iter().map(|row| row.join("|")).collect()
    }

    fn table(&self) -> Vec<String> {
        self.sql("SELECT * FROM shops ORDER BY id")
    }

    fn cells(&self, columns: &str, id: u64) -> String {
        self.sql(&format!("SELECT {columns} FROM shops WHERE id = {id}")).concat()
    }

    fn command(&self, arguments: &[&str]) -> std::process::Command {
        let mut command = self.scene.command(arguments);
        command.envs([("ENRICH_INPUT_TABLE", "shops"), ("ENRICH_ID_COLUMN", "id")]);
        command.env("ENRICH_INPUT_DB", &self.database().location);
        command
    }

    fn enrich(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Runs a command that must succeed.
    #[track_caller]
    fn ok(&self, arguments: &[&str]) -> Ran {
        let ran = self.enrich(arguments);
        ran.exits(0);
        ran
    }

    fn differences(&self, row_id: u64) -> Vec<String> {
        self.scene.rows(&format!(
            "SELECT field, kind, yours, found FROM differences WHERE row_id = '{row_id}' ORDER BY field"
        ))
    }

    /// Writes `sheet.csv`, with each of these marks on the line of its row and field.
    fn mark(&self, marks: &[(&str, &str, &str)]) {
        self.ok(&["diff", "--output", "sheet.csv"]);
        let mut rows = crate::export::read_csv(&self.scene, "sheet.csv");
        let [id, field] = ["row_id", "field"].map(|name| rows[0].iter().position(|header| header == name).unwrap());
        for (row_id, name, mark) in marks {
            rows.iter_mut().find(|row| row[id] == *row_id && row[field] == *name).unwrap()[0] = (*mark).into();
        }
        let mut sheet = csv::Writer::from_path(self.scene.path("sheet.csv")).unwrap();
        rows.iter().try_for_each(|row| sheet.write_record(row)).unwrap();
    }
}

fn an_edit_survives_the_next_run_is_free_and_undo_restores_the_rest(crm: &Crm) {
    crm.ok(&[]).prints("8 blank, 1 different");
    let asked = || crm.scene.rows("SELECT lookup_id, place_id, reason FROM results WHERE row_id <> '3' ORDER BY line");
    let first = asked();
    crm.sql("UPDATE shops SET phone = '13900002222' WHERE id = 3");
    let began = crm.table();

    crm.ok(&["write-back", "--dry-run"]).prints("id 2, phone: (blank) → 0571-00000007").prints("Cells: 7, rows: 2");
    assert_eq!((crm.table(), crm.scene.count("write_backs")), (began.clone(), 0));
    let written = crm.ok(&["write-back", "--json"]).json();
    assert_eq!(written["skipped"], json!([{ "row_id": "3", "column": null, "reason": "edited" }]));
    assert_eq!(
        crm.table(),
        [
            "1|青禾小馆 云杉路店|杭州|云杉路18号|13800001111|120.1201|30.2702|NULL",
            "2|半山月面馆|杭州|竹影巷3号|0571-00000007|120.1609|30.301|NULL",
            &began[2],
            &began[3],
        ]
    );
    assert_eq!(crm.differences(1), ["phone|differs|13800001111|0571-00000001"]);
    assert_eq!(crm.ok(&["write-back", "--json"]).json()["cells"], 0);

    crm.scene.server.take_requests();
    crm.ok(&[]);
    assert_eq!((crm.scene.server.take_searches().len(), asked()), (0, first));
    assert_eq!(crm.scene.rows("SELECT cells ->> 'phone' FROM results WHERE row_id = '2'"), ["0571-00000007"]);
    crm.ok(&["write-back", "--undo"]).prints("Cells: 7, rows: 2");
    assert_eq!((crm.table(), crm.differences(2).len()), (began.clone(), 3));
    crm.ok(&["write-back", "--undo"]).prints("no write-back to undo");
    crm.ok(&[]);
    assert_eq!((crm.table(), crm.scene.server.take_searches().len()), (began, 0));
}

fn undo_leaves_what_was_edited_since(crm: &Crm) {
    crm.ok(&[]);
    crm.ok(&["write-back"]);
    crm.sql("UPDATE shops SET phone = '0571-00000070', lng = 120.161 WHERE id = 2; DELETE FROM shops WHERE id = 3");
    crm.ok(&["write-back", "--undo"]).prints("Skipped id 2, phone: it was edited").prints("id 3: it is no longer in");
    assert_eq!(crm.cells("address, phone, lng, lat", 2), "|0571-00000070|120.161|30.301");
    assert_eq!(crm.cells("address, lng", 1), "NULL|NULL");
}

fn guesses_and_shops_that_no_longer_trade_are_skipped(crm: &Crm) {
    crm.sql("ALTER TABLE shops ADD state VARCHAR(20); UPDATE shops SET name = '青禾小馆(白鹭湾店)', phone = NULL WHERE id = 1");
    crm.ok(&["--on-ambiguous", "best"]);
    crm.scene.rows("UPDATE places SET missing_since = checked_at WHERE id = 'amap:B0TEST0010'");
    let skipped = crm.ok(&["write-back", "--set", "stars=rating", "--set", "state=business_status", "--json"]).json();
    let reasons: Vec<_> = skipped["skipped"].as_array().unwrap().iter().map(|it| &it["reason"]).collect();
    assert_eq!(reasons, ["not_trading", "not_trading", "guess"]);
    assert_eq!(crm.sql("SELECT id FROM shops WHERE lng IS NOT NULL OR stars IS NOT NULL"), ["2"]);
    assert_eq!([1, 2, 4].map(|id| crm.cells("state", id)), ["suspended", "open", "NULL"]);
}

fn a_column_is_kept_up_to_date(crm: &Crm) {
    crm.ok(&[]);
    crm.sql("ALTER TABLE shops ADD spend VARCHAR(9); UPDATE shops SET spend = 'ask' WHERE id = 3");
    let set = ["write-back", "--set", "Stars=rating", "--set", "spend=price"];
    crm.ok(&set).prints("Skipped id 3, spend");
    assert_eq!([2, 3].map(|id| crm.cells("stars, spend", id)), ["4.3|26", "4.7|ask"]);

    crm.scene.server.edit(|atlas| atlas.set("B0TEST0007", "rating", "4.4"));
    crm.ok(&["--refresh-after", "0s"]);
    crm.ok(&set);
    assert_eq!([2, 3].map(|id| crm.cells("stars, spend", id)), ["4.4|26", "4.7|310"]);
    let undone =
        [(); 2].map(|()| crm.ok(&["write-back", "--undo"]).code.map(|_| crm.cells("stars, spend", 2)).unwrap());
    assert_eq!(undone, ["4.3|26", "NULL|NULL"]);
    for (wrong, refusal) in [("id=rating", "id column"), ("stars=mood", "no fact"), ("nowhere=rating", "no column")] {
        crm.enrich(&["write-back", "--set", wrong]).exits(2).logs(refusal);
    }
}

fn coordinates_go_back_in_the_lists_datum(crm: &Crm) {
    let wgs84 =
        |id| crm.scene.rows(&format!("SELECT lng_wgs84, lat_wgs84 FROM results WHERE row_id = '{id}'")).concat();
    crm.ok(&["--input-datum", "wgs84"]);
    crm.ok(&["write-back"]);
    assert_eq!(crm.cells("lng, lat", 2), wgs84(2));
    crm.ok(&["write-back", "--undo"]);

    // Nobody says that the list is in WGS-84, but its one position shows it.
    crm.sql(&format!("UPDATE shops SET lng = {} WHERE id = 3", wgs84(3).replace('|', ", lat = ")));
    crm.ok(&[]);
    assert!(crm.differences(3).iter().all(|difference| !difference.starts_with("coordinates")));
    crm.ok(&["write-back"]).prints("--input-datum wgs84");
    assert_eq!(crm.cells("lng, lat", 2), wgs84(2));
}

#[test]
fn a_row_that_names_its_datum_gets_its_coordinates_in_it() {
    let crm = Crm::in_our_file();
    crm.sql("ALTER TABLE shops ADD COLUMN 坐标系 TEXT");
    crm.sql(
        "UPDATE shops SET 坐标系 = CASE id WHEN 1 THEN 'WGS84 / UTM 51N' WHEN 2 THEN 'WGS84' WHEN 4 THEN '高德' END",
    );
    crm.ok(&[]).logs("UTM 51N");
    crm.ok(&["write-back"]);
    let found = |columns, id| crm.scene.rows(&format!("SELECT {columns} FROM results WHERE row_id = '{id}'")).concat();
    assert_eq!(crm.cells("lng, lat", 2), found("lng_wgs84, lat_wgs84", 2));
    assert_eq!(crm.cells("lng, lat", 3), found("lng, lat", 3));
    assert_eq!(crm.cells("lng, lat", 1), "NULL|NULL");

    // The rows that name none show theirs by their positions.
    crm.ok(&["write-back", "--undo"]);
    crm.sql(&format!(
        "UPDATE shops SET lng = {} WHERE id = 3",
        found("lng_wgs84, lat_wgs84", 3).replace('|', ", lat = ")
    ));
    crm.sql("UPDATE shops SET 坐标系 = NULL WHERE id = 2");
    crm.ok(&[]);
    crm.ok(&["write-back"]);
    assert_eq!(crm.cells("lng, lat", 2), found("lng_wgs84, lat_wgs84", 2));
}

fn a_corrected_match_shows_what_was_written(crm: &Crm) {
    crm.ok(&[]);
    crm.ok(&["review", "--id", "4", "--choose", "amap:B0TEST0005"]);
    crm.ok(&["write-back", "--set", "stars=rating"]);
    crm.ok(&[]);
    // Were the written address the row's own, it would now match that branch by itself.
    crm.ok(&["review", "--id", "4", "--undo"]);
    crm.ok(&["--redo"]);
    assert_eq!(crm.scene.rows("SELECT status FROM results WHERE row_id = '4'"), ["ambiguous"]);

    crm.ok(&["review", "--id", "4", "--choose", "amap:B0TEST0006"]);
    crm.ok(&["review", "--id", "2", "--choose", "none"]);
    assert_eq!(
        crm.differences(4),
        ["address|differs|栖霞桥路77号|白鹭湾路52号", "coordinates|differs|120.1507,30.3108|120.192000,30.191500"]
    );
    assert_eq!(crm.differences(2)[2], "phone|differs|0571-00000007|NULL");
    crm.mark(&[("4", "address", "yes"), ("2", "phone", "yes")]);
    crm.ok(&["write-back", "--accept", "sheet.csv", "--set", "stars=rating"]);
    assert_eq!([crm.cells("address, stars", 4), crm.cells("phone, stars", 2)], ["白鹭湾路52号|4.2", "NULL|NULL"]);
    assert_eq!([crm.differences(4).len(), crm.differences(2).len()], [1, 2]);
}
