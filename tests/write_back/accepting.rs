//! `differences`, `enrich diff` and its sheet.

use serde_json::json;

use super::Crm;
use crate::export::{column, read_csv, read_xlsx};
use crate::support::Scene;

on_both_databases!(differences_follow_the_row_its_decision_and_its_place);
on_three_databases!(only_what_was_accepted_as_it_stands_is_written);

const LIST: &str = "编号,店名,城市,地址,电话,坐标\n\
    A,青禾小馆 云杉路店,杭州,杭州市西湖区云杉路十八号,00000001,\"120.1203,30.2703\"\n\
    B,半山月面馆,杭州,竹影巷3号,0571-00000099,\"120.1609,30.3110\"\n\
    C,赤岩火锅,杭州,,,\n\
    D,雾屿咖啡(云杉路店),杭州,无,,\"0,0\"\n";

fn differences_follow_the_row_its_decision_and_its_place(scene: &Scene) {
    let shown = || scene.rows("SELECT row_id, field, kind, yours, found, metres FROM differences ORDER BY line, field");
    let run = |flags: &[&str]| scene.run(&[&["--id-column", "编号", "--json"], flags].concat()).exits(0).json();
    scene.write("list.csv", LIST);
    assert_eq!(run(&[])["differences"], json!({ "blank": 2, "differs": 2 }));
    assert_eq!(
        shown(),
        [
            "B|coordinates|differs|120.1609,30.3110|120.160900,30.301000|1113",
            "B|phone|differs|0571-00000099|0571-00000007|NULL",
            "D|address|blank|NULL|云杉路41号|NULL",
            "D|coordinates|blank|NULL|120.122100,30.271200|NULL",
        ]
    );
    scene.enrich(&["diff"]).exits(0).prints("line 3, 半山月面馆, phone: 0571-00000099 → 0571-00000007");

    scene.enrich(&["review", "--id", "C", "--choose", "amap:B0TEST0005"]).exits(0);
    assert_eq!(scene.count("differences WHERE row_id = 'C' AND kind = 'blank'"), 3);
    scene.enrich(&["review", "--id", "C", "--undo"]).exits(0);
    scene.server.edit(|atlas| atlas.set("B0TEST0001", "tel", "0571-00000011"));
    scene.write("list.csv", LIST.replace("00000099", "00000007"));
    run(&["--refresh-after", "0s"]);
    assert_eq!(scene.rows("SELECT row_id, found FROM differences WHERE field = 'phone'"), ["A|0571-00000011"]);
    assert_eq!(scene.enrich(&["diff", "--json"]).json().as_array().unwrap().len(), shown().len());

    // No query changes by this, since the cells of D say nothing.
    run(&["--address-column", "none"]);
    assert_eq!(scene.count("differences WHERE field = 'address'"), 0);
}

fn only_what_was_accepted_as_it_stands_is_written(crm: &Crm) {
    crm.sql("UPDATE shops SET phone = '0571-00000099' WHERE id = 3");
    crm.ok(&[]);
    crm.scene.server.edit(|atlas| atlas.set("B0TEST0007", "name", "半山月(竹影巷店)"));
    crm.mark(&[("1", "phone", "是"), ("2", "phone", "No"), ("3", "phone", "√")]);
    crm.enrich(&["diff", "--output", "sheet.csv"]).exits(2).logs("would be lost");
    crm.scene.server.edit(|atlas| atlas.set("B0TEST0010", "tel", "0571-00000020"));
    crm.ok(&["--refresh-after", "0s"]);

    crm.ok(&["write-back", "--accept", "sheet.csv"]).prints("Skipped id 3, phone: the sheet no longer shows");
    assert_eq!(crm.sql("SELECT phone FROM shops ORDER BY id")[..3], ["0571-00000001", "NULL", "0571-00000099"]);
    assert_eq!(crm.ok(&["write-back", "--accept", "sheet.csv", "--json"]).json()["cells"], 0);
    crm.ok(&["write-back"]);
    assert_eq!(crm.sql("SELECT phone FROM shops WHERE id = 2"), ["NULL"]);
    crm.scene.server.take_requests();
    crm.ok(&[]);
    assert_eq!(crm.scene.server.take_searches().len(), 0);
    crm.ok(&["write-back", "--undo"]);
    assert_eq!(crm.cells("phone", 1), "13800001111");
}

#[test]
fn a_name_in_two_columns_and_a_position_in_one_keep_their_form() {
    let crm = Crm::in_our_file();
    crm.sql(
        "DROP TABLE shops; CREATE TABLE shops (id, name, branch, city, coordinates);
         INSERT INTO shops VALUES (1, '赤岩火锅', '老店', '杭州', NULL), (2, '半山月面馆', NULL, '杭州', '30.301,120.1609')",
    );
    crm.ok(&[]);
    crm.ok(&["review", "--id", "1", "--choose", "amap:B0TEST0005"]);
    crm.mark(&[("1", "name", "y")]);
    crm.ok(&["write-back", "--accept", "sheet.csv"]);
    assert_eq!(crm.table()[0], "1|赤岩火锅|栖霞桥店|杭州|30.310800,120.150700");
    crm.ok(&[]);
    assert_eq!((crm.scene.count("differences"), crm.scene.count("results WHERE decided_by = 'person'")), (0, 1));
}

#[test]
fn a_sheet_is_read_in_chinese_and_refused_whole_if_a_mark_is_unclear() {
    let crm = Crm::in_our_file();
    crm.ok(&[]);
    let began = crm.table();
    crm.mark(&[("1", "phone", "maybe")]);
    assert_eq!(column(&read_csv(&crm.scene, "sheet.csv"), "accept").iter().filter(|cell| cell.is_empty()).count(), 8);
    crm.enrich(&["write-back", "--accept", "sheet.csv"]).exits(2).logs("line 3").logs("maybe");
    crm.enrich(&["write-back", "--accept", "list.csv"]).exits(2).logs("no column `accept`");
    assert_eq!(crm.table(), began);

    crm.ok(&["diff", "--output", "差异.xlsx", "--translate", "--locale", "zh"]);
    let rows = read_xlsx(&crm.scene, "差异.xlsx");
    assert_eq!(column(&rows, "字段")[1], "电话");
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row_matrix(0, 0, rows.iter().map(|row| row.iter().map(ToString::to_string))).unwrap();
    sheet.write(2, 0, "是").unwrap();
    book.save(crm.scene.path("差异.xlsx")).unwrap();
    crm.ok(&["write-back", "--accept", "差异.xlsx"]);
    assert_eq!(crm.cells("phone", 1), "0571-00000001");
}
