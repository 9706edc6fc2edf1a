use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::workbooks::{SAMPLE_ODS, XLS, ods, sample_xlsx};
use super::*;

const PIECES: [&str; 30] = [
    ",", ",", ";", "\t", "，", "\n", "\n", "\r", "\"", "\"\"", " ", "\u{FEFF}", "\u{200B}", "\u{1A}", "sep=", "店名",
    "city", "经度", "lat", "电话", "enrich_a", "column_2", "海边", "120.1", "30°", "1E+9", "'", "=", "(", "𰻞",
];

fn csv_like() -> impl Strategy<Value = String> {
    vec(select(&PIECES[..]), 0..40).prop_map(|pieces| pieces.concat())
}

/// A file is either refused with a message, or gives rows that a database will take.
fn check(content: &[u8], options: &ListOptions) {
    match read_with(content, options) {
        Err(message) => assert!(message.starts_with("list") && !message.contains('\n'), "{message}"),
        Ok((layout, rows)) => {
            assert!(rows.is_sorted_by(|above, below| above.line < below.line));
            for (name, cell) in rows.iter().flat_map(|row| &row.cells) {
                assert!(layout.columns.contains(name) && !name.contains('\0') && !cell.contains('\0'));
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_bytes_make_the_reader_panic(mark in select(vec![&b""[..], b"\xFF\xFE", b"name\n", b"PK\x03\x04"]), bytes in vec(any::<u8>(), 0..60)) {
        check(&[mark, &bytes].concat(), &ListOptions::default());
    }

    #[test]
    fn no_text_or_option_makes_the_reader_panic(
        text in csv_like(),
        no_header: bool,
        delimiter in proptest::option::weighted(0.2, select(vec![' ', '，', '"'])),
        lng in proptest::option::weighted(0.2, "[0-3]"),
    ) {
        check(text.as_bytes(), &options(|o| (o.table.no_header, o.table.delimiter, o.columns) = (no_header, delimiter, lng.map(|lng| (Role::Lng, lng)).into_iter().collect())));
    }

    #[test]
    fn no_damage_to_a_workbook_makes_the_reader_panic(kind in 0..3, damage in vec(any::<(Index, u8)>(), 1..4)) {
        let mut bytes = match kind {
            0 => XLS.to_vec(),
            1 => sample_xlsx(),
            _ => SAMPLE_ODS.into(),
        };
        for (at, byte) in damage {
            *at.get_mut(&mut bytes) = byte;
        }
        check(&if kind == 2 { ods(&String::from_utf8_lossy(&bytes)) } else { bytes }, &ListOptions::default());
    }

    #[test]
    fn what_a_csv_writer_wrote_is_read_back(notes in vec(csv_like(), 1..5), separator in select(&b",;\t"[..])) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["备注", "店名"]).unwrap();
        for note in &notes {
            writer.write_record([note, "海边小馆"]).unwrap();
        }
        let (_, rows) = read(writer.into_inner().unwrap());
        let found: Vec<_> = rows.iter().map(|row| row.cells[0].1.clone()).collect();
        prop_assert_eq!(found, notes.iter().map(|note| note.replace("\r\n", "\n").replace('\r', "\n")).collect::<Vec<_>>());
    }

    #[test]
    fn taking_the_formula_guard_off_gives_the_text_back(text in "['=+\\-@\t\r3.x馆]{0,5}") {
        let guarded = guard_formula(&text);
        prop_assert_eq!(unguard_formula(&guarded), &text);
        prop_assert!(!guarded.starts_with(['=', '+', '@', '\t', '\r']));
    }
}
