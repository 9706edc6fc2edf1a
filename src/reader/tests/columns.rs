use super::*;
use crate::domain::coordinates::Point;

/// The roles that `header` gives, as `role=column role=column`.
fn roles(header: &str) -> String {
    let row: Vec<_> = (1..=header.split(',').count()).map(|number| format!("x{number}")).collect();
    let (layout, _) = read(format!("{header}\n{}\n", row.join(",")));
    layout.recognised.iter().map(|(role, name)| format!("{role}={name}")).collect::<Vec<_>>().join(" ")
}

#[test]
fn headers_of_real_exports_are_recognised() {
    for (header, expected) in [
        ("店铺名称,店铺地址,店铺电话", "keyword=店铺名称 address=店铺地址 phone=店铺电话"),
        ("商铺,评论数,地址", "keyword=商铺 address=地址"),
        ("Name,Address,PhoneNumber", "keyword=Name address=Address phone=PhoneNumber"),
        (" RESTAURANT NAME , City ,Tel.", "keyword=RESTAURANT NAME city=City phone=Tel."),
        ("shopname,cityname,contact_phone", "keyword=shopname city=cityname phone=contact_phone"),
        (
            "*店名（必填）,所在城市,附近地标,备注信息",
            "keyword=*店名（必填） city=所在城市 near=附近地标 notes=备注信息",
        ),
        ("餐廳名稱,縣市,聯絡電話", "keyword=餐廳名稱 city=縣市 phone=聯絡電話"),
        ("ｋｅｙｗｏｒｄ,Longitude,Latitude", "keyword=ｋｅｙｗｏｒｄ lng=Longitude lat=Latitude"),
        ("序号,推荐餐厅,Address line 1", "keyword=推荐餐厅 address=Address line 1"),
        ("店 名,地　址", "keyword=店 名 address=地 址"),
        ("店名 Name,城市 City", "keyword=店名 Name city=城市 City"),
    ] {
        assert_eq!(roles(header), expected);
    }
}

#[test]
fn a_header_that_only_mentions_a_shop_or_a_name_is_not_the_keyword() {
    let others = "店铺地址,门店编号,餐厅类型,Restaurant ID,所在城市,城市名称,餐厅面积,联系人名称,First name,Contact name,\
                  username,菜品名称,shop_url,store no,所属商圈名称";
    for other in others.split(',') {
        assert_says(&roles(&format!("{other},名称")), &["keyword=名称"]);
        assert_says(&refusal(format!("{other},评分\nx,4\ny,5\n")), &["--keyword-column", other]);
    }
}

#[test]
fn hints_are_not_taken_from_lookalikes() {
    assert_eq!(roles("name,Email address,IP地址,城市等级,capacity,hotel,Long description"), "keyword=name");
}

#[test]
fn cells_overrule_a_header_that_they_do_not_fit() {
    assert_eq!(queries("name,Phone verified\n海边小馆,yes\n")[0].phone, None);
    assert_eq!(keywords("门店,名称\n1001,海边小馆\n"), ["海边小馆"]);
}

#[test]
fn a_choice_between_keyword_columns_is_reported() {
    let (layout, rows) = read("Name,Restaurant\nx,Harbour Grill\n");
    assert_eq!(rows[0].keyword, "Harbour Grill");
    assert_says(&layout.warnings[0], &["\"Name\"", "--keyword-column"]);
}

#[test]
fn several_columns_without_a_keyword_are_listed() {
    assert_says(&refusal("甲,乙\n海边小馆,杭州\n"), &["line 1", "1 \"甲\", 2 \"乙\"", "--keyword-column"]);
    assert_says(&refusal("外婆餐厅,杭州\n海边小馆,宁波\n"), &["外婆餐厅", "--no-header"]);
    assert_says(&refusal("海边小馆,餐厅\n云杉茶楼,餐厅\n"), &["海边小馆", "--no-header"]);
    assert_says(&refusal("地址\n云杉路8号\n"), &["地址", "--keyword-column"]);
}

#[test]
fn a_row_of_data_never_displaces_the_header() {
    assert_eq!(lines("店名,甲,乙\n海边小馆,餐厅,\n城市餐厅,餐厅,商圈\n云杉茶楼,餐厅,\n"), [2, 3, 4]);
    assert_eq!(lines("name,city,type\nHarbour Grill,,\nThe Place,Town,Restaurant\n"), [2, 3]);
}

#[test]
fn columns_can_be_chosen_by_header_or_number() {
    let text = "十月名单\n店名,Alt,乙\n旧名,海边小馆,杭州\n";
    let chosen = choices(&[(Role::Keyword, "alt"), (Role::City, "3")]);
    let expected = Query { keyword: "海边小馆".into(), city: Some("杭州".into()), ..Query::default() };
    assert_eq!(queries_with(text, &chosen), [expected]);
    for choice in ["丙", "4", "0"] {
        let error = read_with(text, &choices(&[(Role::Phone, choice)])).unwrap_err();
        assert_says(&error, &["--phone-column", choice, "2 \"Alt\""]);
    }
}

#[test]
fn an_unknown_header_over_a_numbered_choice_is_reported() {
    let (layout, rows) = read_with("甲,乙\n1,海边小馆\n", &choices(&[(Role::Keyword, "2")])).unwrap();
    assert_eq!(rows.len(), 1);
    assert_says(&layout.warnings[0], &["line 1", "--no-header"]);
}

#[test]
fn a_numbered_choice_splits_even_a_single_line() {
    let chosen = options(|o| (o.table.no_header, o.columns) = (true, vec![(Role::City, "2".into())]));
    assert_eq!(queries_with("海边小馆,杭州\n", &chosen), queries("店名,城市\n海边小馆,杭州\n"));
}

#[test]
fn without_a_header_the_keyword_is_the_first_column_of_text() {
    let (layout, rows) =
        read_with("1,海边小馆,杭州\n2,云杉茶楼,宁波\n", &options(|o| o.table.no_header = true)).unwrap();
    assert_eq!(cells(&rows[0]), "column_1=1|keyword=海边小馆|column_3=杭州");
    assert_says(&layout.warnings[0], &["column 2"]);
}

/// What an export of `rows` looks like.
fn exported(layout: &Layout, rows: &[Row]) -> Vec<u8> {
    let mut export = csv::Writer::from_writer("\u{FEFF}".as_bytes().to_vec());
    let mut write =
        |cells: Vec<&str>| export.write_record(cells.iter().map(|cell| guard_formula(cell).into_owned())).unwrap();
    write(layout.columns.iter().map(String::as_str).chain(["enrich_name", "enrich_city"]).collect());
    for row in rows {
        let cell = |name| row.cells.iter().find(|(own, _)| own == name).map_or("", |(_, cell)| cell);
        write(layout.columns.iter().map(cell).chain(["别家", "北京"]).collect());
    }
    export.into_inner().unwrap()
}

#[test]
fn an_export_reads_back_to_the_same_queries_and_cells() {
    let numbered = options(|o| {
        let roles =
            [Role::City, Role::Keyword, Role::Address, Role::Near, Role::Phone, Role::Lng, Role::Lat, Role::Notes];
        o.columns = roles.into_iter().zip(1..).map(|(role, number)| (role, format!("{number}"))).collect();
        o.table.no_header = true;
    });
    for (text, options) in [
        ("店名,电话,=甲,备注,备注\n=1+1,+86 571 0000,-3.5,'=x,\"a\nb\"\n@小馆,,,,,多\n", &ListOptions::default()),
        ("海边小馆\nSalt, Pepper\n云杉茶楼\n", &ListOptions::default()),
        ("杭州,海边小馆,云杉路,东门,0571,120.1,30.2,二楼,x\n", &numbered),
    ] {
        let (layout, rows) = read_with(text, options).unwrap();
        let (layout_again, rows_again) = read(exported(&layout, &rows));
        assert_eq!(layout_again.columns, layout.columns);
        let content = |rows: &[Row]| rows.iter().map(|row| (cells(row), row.query.clone())).collect::<Vec<_>>();
        assert_eq!(content(&rows_again), content(&rows));
    }
}

#[test]
fn a_row_left_with_only_exported_cells_is_blank() {
    assert_eq!(lines("店名,enrich_status\n,matched\n海边小馆,matched\n"), [3]);
}

#[test]
fn a_brand_and_a_branch_in_two_columns_are_one_keyword() {
    for text in [
        "name,branchname\n海边小馆,东门店",
        "分店名,名称\n（东门店）,海边小馆",
        "品牌,门店名称\n海边小馆,东门店",
        "店名,品牌\n东门店,海边小馆",
        "brand,branch\n海边小馆,东门店",
        "品牌,分店\n海边小馆,东门店",
        "品牌,门店名称\n海边小馆,海边小馆(东门店)",
        "品牌,门店名称\n无,海边小馆(东门店)",
        "name,branch,brand\n海边小馆(东门店),东门店,Seaside",
        "店名,品牌\n海边小馆(东门店),海风餐饮",
    ] {
        assert_eq!(keywords(text), ["海边小馆(东门店)"], "{text}");
        assert_eq!(read(text).1[0].keyword, "海边小馆(东门店)", "{text}");
        assert_eq!(warnings(text), "", "{text}");
    }
    assert_eq!(keywords("店名,品牌\n老陈饭店,海风餐饮"), ["老陈饭店"]);
    assert_says(&warnings("品牌,餐厅名称\n海风炸鸡,东门餐厅"), &["--keyword-column 1 --branch-column 2"]);
    assert_eq!(keywords("name,branch\n海边小馆,\n"), ["海边小馆"]);
    let chosen = choices(&[(Role::Branch, "乙")]);
    for text in ["店名,乙\n海边小馆,东门", "品牌,乙\n海边小馆,东门"] {
        assert_eq!(queries_with(text, &chosen)[0].keyword, "海边小馆(东门)");
    }
}

#[test]
fn a_role_can_be_given_to_no_column() {
    let chosen = choices(&[Role::Notes, Role::Branch, Role::Lng].map(|role| (role, NO_COLUMN)));
    let (layout, rows) = read_with("店名,分店,备注,坐标\n海边小馆,东门店,None,120.1 30.2\n", &chosen).unwrap();
    assert_eq!(rows[0].query, typed_query("海边小馆", None));
    assert_eq!((layout.ignored.len(), layout.warnings.len()), (3, 0));
}

#[test]
fn the_headers_of_licence_registers_and_scrapes_are_hints() {
    let text = "经营者名称,城市/地区,住所,详情页地址,经营场所,loc\n海边小馆,成都,河西街1号,https://a.example/1,云杉路8号,\"104.1,30.6\"\n";
    assert_eq!(queries(text), queries("店名,城市,地址,x,y\n海边小馆,成都,云杉路8号,104.1,30.6\n"));
    assert_eq!(queries("店名,地址\n海边小馆,http://a.example/1\n")[0].address, None);
    assert_eq!(roles("name,x,y"), "keyword=name");
}

#[test]
fn a_column_that_looks_like_a_hint_and_is_not_used_is_reported() {
    for (header, cell, flag) in [
        ("所在地区", "杭州", "--city-column 2"),
        ("住所", "云杉路", "--address-column 2"),
        ("乙", "云杉路8号", "--address-column 2"),
        ("方位", "120.1 30.2", "--lng-column 2"),
    ] {
        assert_says(&warnings(format!("店名,{header}\n海边小馆,{cell}\n")), &[header, flag]);
    }
    assert_says(&warnings("店名,电话,手机\n海边小馆,0571,138\n"), &["手机", "--phone-column 3"]);
    assert_eq!(warnings("店名,城市,区县,菜系,详情页地址\n海边小馆,杭州,西湖区,浙菜,https://a.example\n"), "");
}

#[test]
fn the_index_column_of_pandas_is_kept_without_a_warning() {
    for text in [",店名,城市\n0,海边小馆,杭州\n1,云杉茶楼,杭州\n", ",name\n0,海边小馆\n1,云杉茶楼\n"]
    {
        assert_eq!((keywords(text), warnings(text)), (vec!["海边小馆".into(), "云杉茶楼".into()], String::new()));
    }
}

#[test]
fn records_from_a_database_are_read_like_a_file() {
    let records = CLEAN.lines().map(|line| line.split(',').map(String::from).collect::<Vec<_>>());
    let (header, chosen) = (records.clone().next().unwrap(), choices(&[(Role::Id, "店名")]));
    let rows: Vec<_> = List::from_records("t", &header, records.skip(1).map(Ok), &chosen).unwrap().flatten().collect();
    assert_eq!(rows.iter().map(|row| row.query.clone().unwrap()).collect::<Vec<_>>(), queries(CLEAN));
    assert_eq!((rows[0].line, rows[0].id.as_deref()), (1, Some("海边小馆")));
    assert_eq!(read("id,店名\n7,海边小馆\n").1[0].id, None);
}

#[test]
fn the_options_have_a_stable_text() {
    let chosen = options(|o| {
        (o.table.delimiter, o.columns, o.city) = (Some(';'), vec![(Role::Id, "1".into())], Some("杭州".into()));
    });
    assert_eq!(chosen.stable_text(), r#"[3,null,";",null,false,[["id","1"]],null,"杭州",null]"#);
}

#[test]
fn coordinates_are_paired_and_converted_by_the_datum_in_their_headers() {
    let wanted = queries("店名,经度_84,纬度_84\n甲,120.1,30.2");
    for header in ["经度_CGCS2000,纬度_CGCS2000", "天地图经度,天地图纬度", "lng_4326,lat_4326"] {
        assert_eq!(queries(format!("店名,{header}\n甲,120.1,30.2")), wanted, "{header}");
    }
    assert_eq!(queries("店名,lng_wgs,lat_bd,lng_bd,lat_wgs\n甲,120.1,30.21,120.11,30.2"), wanted);
    assert_eq!(queries("店名,POINT_X,POINT_Y\n甲,120.1,30.2"), queries("店名,lng,lat\n甲,120.1,30.2"));
}

#[test]
fn a_column_of_whereabouts_is_reported() {
    assert_says(&warnings("店名,所在地\n甲,杭州"), &["所在地", "--city-column 2"]);
}

#[test]
fn a_column_names_each_rows_datum_unless_the_user_does() {
    let text = "店名,经度,纬度,坐标系\n甲,120.1,30.2,WGS84\n乙,120.1,30.2,百度\n丙,120.1,30.2,GCJ-02\n丁,120.1,30.2,";
    let points = |options| queries_with(text, &options).iter().map(|query| query.location).collect::<Vec<_>>();
    let read_as = |datum| Point::new(120.1, 30.2, datum);
    assert_eq!(points(options(|_| ())), [Datum::Wgs84, Datum::Bd09, Datum::Gcj02, Datum::Gcj02].map(read_as));
    assert_eq!(points(options(|o| o.datum = Some(Datum::Bd09))), [read_as(Datum::Bd09); 4]);
}
