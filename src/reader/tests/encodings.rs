use encoding_rs::{BIG5, Encoding, GB18030, WINDOWS_1252};

use super::*;

fn encoded(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    encoding.encode(text).0.into_owned()
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

fn named(label: &str) -> ListOptions {
    options(|o| o.table.encoding = Some(label.into()))
}

#[test]
fn common_encodings_are_detected_and_named() {
    let marked = format!("\u{FEFF}{CLEAN}");
    for (name, bytes) in [
        ("UTF-8", marked.clone().into_bytes()),
        ("GBK", encoded(CLEAN, GB18030)),
        ("UTF-16LE", utf16(&marked.replace(',', "\t").replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16BE", utf16(&marked, u16::to_be_bytes)),
    ] {
        assert_eq!(queries(&bytes), queries(CLEAN), "{name}");
        assert_says(&read(&bytes).0.to_string(), &[name]);
    }
}

#[test]
fn utf16_without_a_mark_is_refused_until_it_is_named() {
    assert_says(&refusal(utf16(CLEAN, u16::to_le_bytes)), &["--encoding utf-16le"]);
    assert_eq!(queries_with(utf16(CLEAN, u16::to_le_bytes), &named("utf-16le")), queries(CLEAN));
}

#[test]
fn rare_and_traditional_characters_survive_gb18030() {
    let text = "店名\n𰻞𰻞面馆\n海邊小館\n囍宴·老陈家\n";
    assert_eq!(keywords(encoded(text, GB18030)), keywords(text));
}

#[test]
fn one_short_name_in_gbk_is_read() {
    for name in ["海边小馆", "老陈家", "云杉", "囍宴", "M记"] {
        assert_eq!(keywords(encoded(name, GB18030)), [name]);
    }
}

#[test]
fn the_flag_settles_bytes_that_are_valid_in_two_encodings() {
    for (name, encoding) in [("小谢", GB18030), ("Crème Brûlée", WINDOWS_1252), ("海邊小館", BIG5)] {
        assert_eq!(queries_with(encoded(name, encoding), &named(encoding.name()))[0].keyword, name);
    }
    assert_eq!(keywords("Café Lune\nТёплый дом\n"), ["Café Lune", "Тёплый дом"]);
}

#[test]
fn a_keyword_of_private_use_characters_is_not_searched_for() {
    let (_, rows) = read("name\n\u{e6bd}┍\n海边小馆\u{e056}\n");
    assert_says(rows[0].query.as_ref().unwrap_err(), &["garbled", "--encoding"]);
    assert!(rows[1].query.is_ok());
}

#[test]
fn a_file_may_turn_out_to_be_gbk_after_megabytes_of_ascii() {
    let text = format!("name,notes\n{}海边小馆,\n", format!("Harbour Grill,{}\n", "x".repeat(1000)).repeat(2100));
    assert_eq!(keywords(encoded(&text, GB18030)).last().unwrap(), "海边小馆");
}

#[test]
fn other_encodings_are_read_by_their_standard_labels() {
    for (text, encoding, label) in [
        ("店名,城市\n海邊小館,台北\n", BIG5, "big5"),
        ("name,city\nCrème Glacé,Shanghai\n", WINDOWS_1252, "windows-1252"),
        ("name\n老王記麵館\n", BIG5, "big5"),
        ("name\nCafé Lune\n", WINDOWS_1252, "windows-1252"),
    ] {
        assert_eq!(queries_with(encoded(text, encoding), &named(label)), queries(text));
    }
    assert_says(&read_with(CLEAN, &named("klingon")).unwrap_err(), &["--encoding klingon", "gbk"]);
}

#[test]
fn undecodable_bytes_are_an_error_with_their_line() {
    let damaged = |start: &[u8]| [start, b"\xFF\xFF,x\r\n"].concat();
    let text = CLEAN.replace('\n', "\r\n");
    assert_says(&refusal(damaged(text.as_bytes())), &["not valid", "--encoding"]);
    assert_says(&read_with(damaged(text.as_bytes()), &named("utf-8")).unwrap_err(), &["line 4", "UTF-8"]);
    assert_says(&refusal(damaged(format!("\u{FEFF}{text}").as_bytes())), &["line 4", "UTF-8"]);
    assert_says(&refusal(damaged(&encoded(&text, GB18030))), &["line 4", "GBK"]);
    let half_a_pair = [utf16(&format!("\u{FEFF}{text}"), u16::to_le_bytes), vec![0, 0xD8, b'\n', 0]].concat();
    assert_says(&refusal(half_a_pair), &["line 4", "UTF-16LE"]);
}

#[test]
fn a_file_that_mixes_utf8_and_gbk_is_refused() {
    assert_says(&refusal([CLEAN.as_bytes(), &encoded("云杉茶楼,杭州,\n", GB18030)].concat()), &["not valid"]);
    assert_says(&refusal([&encoded(CLEAN, GB18030), "老陈家,杭州,\n".as_bytes()].concat()), &["line 4", "UTF-8"]);
}

#[test]
fn utf8_that_is_cut_short_is_refused_even_where_it_is_valid_gbk() {
    let text = "店名\n海边小馆\n云杉茶楼".as_bytes();
    let cut = &text[..text.len() - 2];
    assert!(!GB18030.decode(cut).2);
    assert_says(&refusal(cut), &["line 3", "valid UTF-8", "--encoding"]);
}

#[test]
fn binary_data_and_other_formats_are_refused() {
    assert_says(&refusal(b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06"), &["binary"]);
    assert_says(&refusal([0; 64]), &["binary"]);
    assert_says(&refusal("%PDF-1.4\n1 0 obj\n"), &["binary"]);
    assert_says(&refusal("name\nHarbour Grill\nSea\0side\n"), &["line 3", "binary"]);
    assert_says(&refusal("<html><table><tr><td>海边小馆</td></tr></table>"), &["web page"]);
    assert_says(&refusal("[\n{\"name\": \"海边小馆\"}\n]"), &["JSON"]);
}

#[test]
fn a_stray_zero_is_refused_with_its_line() {
    for start in ["name\n", "name \n"] {
        for encoding in [encoding_rs::UTF_8, GB18030] {
            let bytes = encoded(&format!("{start}海边小馆\0\n云杉茶楼\nHarbour Grill\n"), encoding);
            assert_says(&refusal(bytes), &["line 2", "NUL"]);
        }
    }
}

#[test]
fn whole_texts_lose_their_mark_and_their_carriage_returns() {
    let text = "\u{FEFF}city = \"杭州\"\r\n\r\nqps = 3\r";
    for bytes in [text.as_bytes().to_vec(), utf16(text, u16::to_le_bytes), encoded(&text[3..], GB18030)] {
        assert_eq!(read_text(file(bytes).path()).unwrap(), "city = \"杭州\"\n\nqps = 3\n");
    }
    assert_eq!(read_text(file("").path()).unwrap(), "");
}

#[test]
fn a_whole_text_may_be_one_line_of_megabytes() {
    let text = "海边小馆".repeat(200_000);
    assert!(read_text(file(&text).path()).unwrap() == text);
}
