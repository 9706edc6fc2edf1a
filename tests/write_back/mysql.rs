//! What is particular to MySQL and MariaDB.

use super::Crm;
use crate::support::scene::Ran;

#[test]
fn a_gbk_table_is_read_and_written_and_refuses_what_it_cannot_hold() {
    let Some(crm) = Crm::on_mysql() else { return };
    crm.sql("ALTER TABLE shops CONVERT TO CHARACTER SET gbk; ALTER TABLE shops ADD 菜系 VARCHAR(20)");
    crm.scene.server.edit(|atlas| atlas.set("B0TEST0007", "tag", "片儿川🍜"));
    let url = format!("{}?charset=gbk", crm.database().location);
    crm.ok(&["--input-db", &url]).prints("3 matched");
    let began = crm.table();
    crm.enrich(&["write-back", "--set", "菜系=dishes"]).exits(2).logs("for id 2");
    assert_eq!(crm.table(), began);
    crm.ok(&["write-back", "--set", "菜系=cuisine", "--input-db", &url]);
    assert_eq!(crm.cells("HEX(LEFT(address, 1)), address, 菜系", 2), "D6F1|竹影巷3号|面馆");
    crm.ok(&["write-back", "--undo"]);
    assert_eq!(crm.table(), began);
}

#[test]
fn columns_of_any_type_read_the_same_in_a_run_and_a_write_back() {
    let Some(crm) = Crm::on_mysql() else { return };
    crm.sql(
        "ALTER TABLE shops MODIFY lng DECIMAL(9, 4) DEFAULT 0, MODIFY lat DECIMAL(10, 7), ADD paid DECIMAL(8, 2) DEFAULT 1.5,
             ADD share FLOAT DEFAULT 0.1, ADD flag BIT(1) DEFAULT 1, ADD code INT(5) ZEROFILL DEFAULT 7, ADD photo BLOB,
             ADD tier ENUM('金', '银') DEFAULT '银', ADD changed DATETIME(3) DEFAULT '2026-01-05' ON UPDATE NOW(3);
         UPDATE shops SET id = id + 900000000000000000, photo = x'ff00', changed = changed",
    );
    crm.ok(&[]);
    let cells = crm.scene.rows("SELECT cells FROM results WHERE line = 2").concat();
    let expected = r#""paid":"1.50","share":"0.1","flag":"\u0001","code":"00007","photo":"\\xff00","tier":"银","changed":"2026-01-05 00:00:00.000"}"#;
    assert!(cells.ends_with(expected), "{cells}");
    assert_eq!(crm.ok(&["write-back", "--json"]).json()["rows"], 3);
    assert_eq!(
        crm.sql("SELECT lng, lat FROM shops ORDER BY id")[1..],
        ["120.1609|30.3010000", "120.2055|30.2456000", "NULL|NULL"]
    );
    // The server has changed `changed` too, which is no colleague's edit.
    assert_eq!(crm.ok(&["write-back", "--set", "stars=rating", "--json"]).json()["rows"], 3);
}

#[test]
fn a_query_cannot_write_and_a_table_without_transactions_is_not_written() {
    let Some(crm) = Crm::on_mysql() else { return };
    crm.sql("ALTER TABLE shops ENGINE = MyISAM");
    let began = crm.table();
    let query =
        |text| Ran::of(crm.command(&["--input-query", text, "--name", "some"]).env_remove("ENRICH_INPUT_TABLE"));
    for text in ["DELETE FROM shops", "DELETE FROM shops RETURNING id, name", "SELECT * FROM shops; DELETE FROM shops"]
    {
        query(text).exits(2);
    }
    query("SELECT id, name, city FROM shops ORDER BY id DESC; -- newest first").exits(0);
    assert_eq!(crm.scene.rows("SELECT row_id FROM results WHERE line = 1"), ["4"]);
    crm.ok(&[]);
    crm.enrich(&["write-back"]).exits(2).logs("InnoDB");
    assert_eq!(crm.table(), began);
}

#[test]
fn a_mistake_in_the_url_is_named_without_its_password() {
    let Some(crm) = Crm::on_mysql() else { return };
    let url = url::Url::parse(&crm.database().location).unwrap();
    let (location, password) = (url.as_str(), url.password().unwrap());
    for (flag, value, refusal) in [
        ("--db", location.into(), "--input-db"),
        ("--input-db", location.replace(password, &format!("{password}x")), "refused the user or the password"),
        ("--input-db", format!("{location}x"), "does not exist"),
        ("--input-table", "stores".into(), "no table or view stores"),
    ] {
        assert!(!crm.enrich(&[flag, &value]).exits(2).logs(refusal).stderr.contains(password));
    }
    crm.ok(&["--input-table", &format!("{}.shops", &url.path()[1..])]);
    assert!(!crm.scene.database.dump().contains(password));
}
