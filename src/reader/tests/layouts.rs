use std::path::Path;

use super::*;

#[test]
fn every_ordinary_layout_gives_the_same_queries() {
    let mut variants = vec![
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        format!("\u{FEFF}\"sep=,\"\r\n{CLEAN}"),
        format!("2026年杭州餐厅名单\n导出时间: 2026-03-01, 上午\n\n{CLEAN}"),
        format!("2026年杭州餐厅名单,,\n,,\n{CLEAN}"),
        format!("餐厅\n{CLEAN}"),
        format!("名称:,十月名单\n{CLEAN}"),
        format!("名称:,十月名单,华东\n日期:,2026-03-01,上午\n{CLEAN}"),
        format!("Name,October,East\nDate,2026-03-01,am\n{CLEAN}"),
        format!("门店,华东,2026\n{CLEAN}"),
        format!("Restaurants, by city, 2026\n{}", CLEAN.replace(',', ";")),
        format!("{CLEAN}\u{1A}"),
        CLEAN.trim_end().to_owned(),
        format!("```csv\n{CLEAN}```\n"),
        format!("| {} |", CLEAN.trim_end().replace(',', " | ").replace('\n', " |\n|---|:--|\n| ")),
        format!(",{}", CLEAN.replace('\n', "\n,")),
        format!("\"{}\"", CLEAN.trim_end().replace(',', "\", \"").replace('\n', "\"\n\"")),
    ];
    variants.extend([";", "\t", "|", "，", " , "].map(|separator| CLEAN.replace(',', separator)));
    variants.extend(["\r\n", "\r", "\r\r\n", "\n\n", "\n,,\n \u{3000}\n", ",,,\n"].map(|end| CLEAN.replace('\n', end)));
    for variant in variants {
        assert_eq!(queries(&variant), queries(CLEAN), "{variant}");
    }
}

#[test]
fn the_log_line_names_what_was_chosen() {
    let (layout, _) = read("十月名单\n编号;店名;城市\n1;海边小馆;杭州\n");
    assert_eq!(
        layout.to_string(),
        "encoding UTF-8, separator semicolon, header on line 2; columns: keyword = \"店名\", city = \"城市\"; \
         kept but not searched: \"编号\""
    );
    assert_says(&layout.warnings[0], &["line 1", "十月名单"]);
}

#[test]
fn commas_inside_cells_do_not_outvote_the_separator() {
    let found = queries("name;address\nSalt, Pepper, Lime;1, Fir Road, East\nFish, Chips;2, Fir Road\n");
    assert_eq!(found[0].keyword, "Salt, Pepper, Lime");
    assert_eq!(found[1].address.as_deref(), Some("2, Fir Road"));
}

#[test]
fn a_line_is_where_the_record_starts_whatever_ends_lines() {
    let text = "sep=,\n店名,备注\n\n海边小馆,\"二楼\n\"\"靠窗\"\",安静\"\n云杉茶楼,\n";
    for end in ["\n", "\r\n", "\r"] {
        let text = text.replace('\n', end);
        assert_eq!(lines(&text), [4, 6]);
        assert_eq!(cells(&read(&text).1[0]), "店名=海边小馆|备注=二楼\n\"靠窗\",安静");
    }
}

#[test]
fn quotes_that_are_part_of_a_name_are_kept() {
    assert_eq!(keywords("name,city\n\"Old Chen\" Grill,x\n12\" Pizza,y\n"), ["\"Old Chen\" Grill", "12\" Pizza"]);
}

#[test]
fn a_quote_that_never_closes_refuses_the_file() {
    assert_says(&refusal("店名,城市\n海边小馆,杭州\n\"云杉茶楼,杭州\n老陈家,杭州\n"), &["line 3", "never closes"]);
    assert_says(&refusal("海边小馆\n\"云杉茶楼\n老陈家\n"), &["line 2", "never closes"]);
    let late = format!("店名,城市\n{}\"云杉茶楼,杭州\n", "海边小馆,杭州\n".repeat(100));
    assert_says(&refusal(late), &["line 102", "never closes"]);
}

#[test]
fn a_later_rows_quote_does_not_close_a_stray_one() {
    assert_says(&refusal("店名,城市\n\"海边小馆,杭州\n云杉茶楼,杭州\n\"老陈家\",杭州\n"), &["line 2", "never closes"]);
}

#[test]
fn short_rows_are_padded_and_cells_beyond_the_header_are_kept() {
    let (layout, rows) = read("店名,城市,,\n海边小馆\n云杉茶楼,杭州,,,二楼\n老陈家,宁波,,\n");
    let found: Vec<_> = rows.iter().map(cells).collect();
    assert_eq!(found, ["店名=海边小馆|城市=", "店名=云杉茶楼|城市=杭州|column_5=二楼", "店名=老陈家|城市=宁波"]);
    assert_eq!(layout.columns, ["店名", "城市", "column_5"]);
    assert_says(&layout.warnings[0], &["line 3", "no header"]);
}

#[test]
fn repeated_header_names_are_numbered() {
    let (_, rows) = read("店名,备注,备注,备注_2\n海边小馆,a,b,c\n");
    assert_eq!(cells(&rows[0]), "店名=海边小馆|备注=a|备注_2=b|备注_2_2=c");
    assert_eq!(rows[0].query.as_ref().unwrap().notes.as_deref(), Some("a"));
}

#[test]
fn the_second_header_of_joined_lists_is_not_a_row() {
    assert_eq!(lines(format!("{CLEAN}\u{FEFF}{CLEAN}")), [2, 3, 5, 6]);
}

#[test]
fn a_plain_list_keeps_every_line_whole() {
    for list in [
        &["外婆餐厅", "海边小馆"][..],
        &["Green Restaurant", "Salt, Pepper & Lime", "海边小馆"],
        &["Salt, Pepper", "海边小馆", "云杉茶楼;二楼"],
        &["海边小馆", "Harbour, Store", "云杉茶楼", "老陈家"],
        &["海边小馆", "餐厅", "云杉茶楼"],
        &["门店1", "门店2"],
        &["城市花园餐厅", "No Name"],
        &["海边小馆，东门店", "云杉茶楼，西门店"],
        &["Salt, Pepper"],
        &["1999"],
        &["城市餐厅", "海边小馆"],
        &["The Place", "海边小馆"],
    ] {
        assert_eq!(keywords(list.join("\n")), list);
    }
}

#[test]
fn a_plain_list_saved_by_a_spreadsheet_loses_its_quotes_and_empty_columns() {
    assert_eq!(keywords("海边小馆\r\n\"Salt, Pepper\"\r\n"), ["海边小馆", "Salt, Pepper"]);
    assert_eq!(keywords(",海边小馆,\n,\"Salt, Pepper\",\n"), ["海边小馆", "Salt, Pepper"]);
}

#[test]
fn one_column_may_have_a_header_and_a_title() {
    for top in ["店名", "Restaurant", "合作方名称", "2026年杭州餐厅名单\n\n餐厅", "十月\nkeyword"] {
        assert_eq!(keywords(format!("{top}\n海边小馆\nSalt, Pepper\n")), ["海边小馆", "Salt, Pepper"], "{top}");
    }
}

#[test]
fn a_title_over_a_plain_list_is_kept_with_a_warning() {
    let (layout, rows) = read("2026年杭州餐厅名单\n海边小馆\n");
    assert_eq!(rows.len(), 2);
    assert_says(&layout.warnings[0], &["2026年杭州餐厅名单", "title"]);
}

#[test]
fn the_separator_and_the_lack_of_a_header_can_be_given() {
    assert_eq!(queries_with(CLEAN.replace(',', "^"), &options(|o| o.table.delimiter = Some('^'))), queries(CLEAN));
    assert_eq!(queries_with("A, B\nC, D\n", &options(|o| o.table.delimiter = Some('\t')))[0].keyword, "A, B");
    assert_eq!(queries_with("餐厅\n海边小馆\n", &options(|o| o.table.no_header = true)).len(), 2);
}

#[test]
fn missing_and_empty_files_are_refused() {
    let open = |path: &Path| List::open(path, &ListOptions::default()).err().unwrap().to_string();
    assert_says(&open(Path::new("no-such-list.csv")), &["no-such-list.csv", "no such file"]);
    assert_says(&open(tempfile::tempdir().unwrap().path()), &["folder"]);
    for empty in ["", "\u{FEFF}", " \r\n\r\n", ",,\n,,\n", ",,\n", "店名,城市\n", "店名\n"] {
        assert_says(&refusal(empty), &["empty"]);
    }
}

#[test]
fn a_record_over_a_megabyte_refuses_the_file() {
    assert_says(&refusal(format!("店名,备注\n海边小馆,{}\n", "x".repeat(1 << 20))), &["line 2", "1 MB"]);
    assert_says(&refusal(format!("店名,备注\n海边小馆,\"{}\"\n", "xxxxxxx\n".repeat(140_000))), &["line 2", "1 MB"]);
    assert_eq!(lines(format!("店名,备注\n海边小馆,{}\n", "x".repeat(1_000_000))), [2]);
}

#[test]
fn over_a_thousand_columns_refuse_the_file() {
    assert_says(&refusal(format!("店名,城市\n海边小馆{}\n", ",x".repeat(1000))), &["line 2", "1000"]);
}

#[test]
fn a_table_takes_the_accepted_row_as_its_header_or_else_the_first() {
    let file = file("choice\n\n id ;choice\n7;2\n");
    let mut table = Table::open(file.path(), &TableOptions::default(), |row| row.contains(&"choice".into())).unwrap();
    assert_eq!(table.header(), ["id", "choice"]);
    assert_eq!(table.next().unwrap().unwrap(), Record { line: 4, cells: vec!["7".into(), "2".into()] });
    assert!(table.next().is_none());

    let file = super::file("a,b\n1,2\n");
    assert_eq!(Table::open(file.path(), &TableOptions::default(), |_| false).unwrap().header(), ["a", "b"]);
}

#[test]
fn quotes_escaped_with_a_backslash_are_read_or_named() {
    let text = r#""店名","备注","地址"
"海边小馆","都说\"好吃\",要排队","云杉路8号"
"云杉茶楼","C:\\菜单","12\""
"老陈家","C:\","河西街"
"#;
    assert_eq!(
        read(text).1.iter().map(cells).collect::<Vec<_>>(),
        [
            r#"店名=海边小馆|备注=都说"好吃",要排队|地址=云杉路8号"#,
            r#"店名=云杉茶楼|备注=C:\菜单|地址=12""#,
            r"店名=老陈家|备注=C:\|地址=河西街"
        ]
    );
    let text = "店名,备注\n海边小馆,\"二楼\n都说\\\"好吃\\\"\"\n云杉茶楼,\n";
    assert_eq!(lines(text), [2, 4]);
    assert_says(&refusal(text.replace("好吃\\\"\"", "好吃\n\"")), &["line 3", "backslash"]);
}

#[test]
fn stray_quotes_that_swallow_rows_are_reported_and_a_cell_of_several_lines_is_not() {
    let text = "店名,地址,备注\n海边小馆,云杉路,\"好吃\n云杉茶楼,河西街,\n老陈家,东门,披萨12\"\n渡口人家,江边,\n";
    assert_says(&warnings(text), &["line 2", "line 4", "quote"]);
    assert_says(&warnings("\"海边小馆\n云杉茶楼\"\n老陈家\n"), &["line 1", "quote"]);
    assert_eq!(warnings("店名,地址,备注\n海边小馆,云杉路,\"二楼,靠窗\n安静\n可停车\"\n"), "");
}

#[test]
fn long_headers_cannot_make_a_small_file_fill_the_disk() {
    let header = (0..900).map(|number| format!(",{number}{}", "馆".repeat(190))).collect::<Vec<_>>().concat();
    let file = file(format!("店名,城市{header}\n{}", "甲,杭州\n".repeat(5000)));
    let error = List::open(file.path(), &ListOptions::default()).unwrap().find_map(Result::err);
    assert_says(&error.unwrap(), &["limit", "headers"]);
}

#[test]
fn a_row_cut_at_an_escaped_line_break_or_separator_is_reported() {
    for text in ["店名\t地址\n甲\t云杉路\\\n8号\n", "店名,地址,备注\n甲\\,乙,云杉路8号\n"] {
        assert_says(&warnings(text), &["line 2", "backslash"]);
    }
}
