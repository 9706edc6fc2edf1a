//! What cannot be written gives a clear error, and leaves the table as it was.

use super::Crm;
use crate::support::scene::Ran;

on_three_databases!(
    a_value_that_does_not_fit_stops_everything,
    only_a_table_with_ids_is_written,
    text_from_the_source_stays_text,
);

fn a_value_that_does_not_fit_stops_everything(crm: &Crm) {
    crm.sql("ALTER TABLE shops ADD short VARCHAR(6) CHECK (LENGTH(short) < 20); ALTER TABLE shops ADD digits BIGINT");
    crm.scene.server.edit(|atlas| {
        atlas.set("B0TEST0010", "address", &"望潮街9号澄江大酒店".repeat(3));
        atlas.set("B0TEST0001", "tel", "057100000001");
    });
    crm.ok(&[]);
    let began = crm.table();
    crm.enrich(&["write-back", "--set", "short=address"]).exits(2).logs("short = 望潮街").logs("for id 3");
    crm.sql("DELETE FROM shops WHERE id > 1");
    // No database complains as it drops the zero.
    crm.enrich(&["write-back", "--set", "digits=phone"]).exits(2).logs("does not fit the column digits");
    assert_eq!((&crm.table()[..], crm.scene.count("write_backs")), (&began[..1], 0));
}

fn only_a_table_with_ids_is_written(crm: &Crm) {
    let began = crm.table();
    crm.sql("CREATE VIEW active AS SELECT * FROM shops");
    crm.ok(&["--input-table", "active"]);
    crm.enrich(&["write-back", "--input-table", "active"]).exits(2).logs("is a view");

    let without = |variable, arguments: &[&str]| Ran::of(crm.command(arguments).env_remove(variable));
    without("ENRICH_INPUT_TABLE", &["--input-query", "SELECT * FROM shops", "--name", "some"]).exits(0);
    without("ENRICH_INPUT_TABLE", &["write-back", "--name", "some"]).exits(2).logs("query");
    without("ENRICH_ID_COLUMN", &[]).exits(0);
    crm.enrich(&["write-back"]).exits(2).logs("--id-column");
    crm.scene.run(&[]).exits(0);
    crm.scene.enrich(&["write-back", "--name", "list.csv"]).exits(2).logs("from a file");
    crm.ok(&[]);
    crm.enrich(&["write-back", "--input-db", "other.db"]).exits(2).logs("--input-db");
    assert_eq!(crm.table(), began);
}

fn text_from_the_source_stays_text(crm: &Crm) {
    let address = r#"竹影巷3号'); DROP TABLE shops; -- \ "? $1`"#;
    crm.scene.server.edit(|atlas| atlas.set("B0TEST0007", "address", address));
    crm.ok(&[]);
    crm.ok(&["write-back"]);
    assert_eq!(crm.cells("address", 2), address);
}

#[test]
fn a_user_who_may_only_read_is_told_so() {
    for crm in Crm::on_postgres().into_iter().chain(Crm::on_mysql()) {
        let (user, mut url) =
            (format!("reader{}", fastrand::u32(..)), url::Url::parse(&crm.database().location).unwrap());
        let password = if crm.database().is_postgres() { "PASSWORD" } else { "IDENTIFIED BY" };
        crm.sql(&format!("CREATE USER {user} {password} 'reading-7731'; GRANT SELECT ON shops TO {user}"));
        url.set_username(&user).and(url.set_password(Some("reading-7731"))).unwrap();
        let began = crm.table();
        crm.ok(&["--input-db", url.as_str()]);
        let refused = crm.enrich(&["write-back", "--input-db", url.as_str()]);
        assert!(!refused.exits(2).logs("rights to read and to update").stderr.contains("reading-7731"));
        assert_eq!(crm.table(), began);
    }
}

#[test]
fn an_id_that_the_database_takes_for_another_is_not_written_to() {
    let crm = Crm::in_our_file();
    crm.sql(
        "DROP TABLE shops; CREATE TABLE shops (id TEXT COLLATE NOCASE, name TEXT, city TEXT, phone TEXT);
         INSERT INTO shops VALUES ('a', '半山月面馆', '杭州', NULL), ('A', '鲸落寿司', '杭州', '13800001111')",
    );
    crm.ok(&[]);
    crm.enrich(&["write-back"]).exits(2).logs("does not single out");
    assert_eq!(crm.sql("SELECT phone FROM shops"), ["NULL", "13800001111"]);
}
