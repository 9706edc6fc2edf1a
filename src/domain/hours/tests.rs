use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// The week as `days hours` groups, such as `12345 09:00-17:00; 6 10:00-14:00`.
fn week_of(text: &str) -> String {
    let intervals = weekly_intervals(text);
    let mut groups: Vec<(String, String)> = Vec::new();
    for day in intervals.chunk_by(|a, b| a.weekday == b.weekday) {
        let hours = day.iter().map(|span| format!("{}-{}", span.opens, span.closes)).collect::<Vec<_>>().join(",");
        match groups.iter_mut().find(|(_, known)| *known == hours) {
            Some((days, _)) => days.push_str(&day[0].weekday.to_string()),
            None => groups.push((day[0].weekday.to_string(), hours)),
        }
    }
    groups.iter().map(|(days, hours)| format!("{days} {hours}")).collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn assert_weeks(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(week_of(text), *expected, "{text}");
    }
}

#[test]
fn day_ranges_lists_and_shifts_are_read() {
    assert_weeks(&[
        ("周三至周日 09:10-17:20", "34567 09:10-17:20"),
        ("周五至周一 9:10～17:20", "1567 09:10-17:20"),
        ("周一至周三,周六 11:10-13:40,17:10-20:50；周日 11:10-20:50", "1236 11:10-13:40,17:10-20:50; 7 11:10-20:50"),
        ("星期二、星期天：０８：１５－１２：４５", "27 08:15-12:45"),
        ("01/01-12/31 周二-周四 09:10-17:20开放", "234 09:10-17:20"),
        ("11:10-13:40 17:10-20:50", "1234567 11:10-13:40,17:10-20:50"),
        ("每天 11:10-20:50 最晚点单20:20；周二 全天关闭", "134567 11:10-20:50"),
        ("周二休息；11:10-20:50", "134567 11:10-20:50"),
    ]);
}

#[test]
fn hours_past_midnight_go_to_the_next_day() {
    assert_weeks(&[
        ("周日 18:10-02:20", "1 00:00-02:20; 7 18:10-24:00"),
        ("周五 18:10-次日02:20；周六 02:00-09:00", "5 18:10-24:00; 6 00:00-09:00"),
        ("周五 18:10-00:00", "5 18:10-24:00"),
        ("Fr 18:10-26:20", "5 18:10-24:00; 6 00:00-02:20"),
    ]);
}

#[test]
fn all_day_is_one_interval_a_day() {
    for text in ["24小时营业", "全天", "24/7", "每天 00:00-24:00", "00:00-06:10,06:10-24:00", "06:00-次日06:00"]
    {
        assert_eq!(week_of(text), "1234567 00:00-24:00", "{text}");
    }
}

#[test]
fn dated_exceptions_and_holidays_stay_out_of_the_week() {
    assert_weeks(&[
        ("周一至周五 10:10-18:20 2027-01-01至2027-01-03 周一至周日 全天关闭", "12345 10:10-18:20"),
        ("周一至周五 10:10-18:20 2027-01-01至2027-01-09 周五 09:00-10:00；周六 09:00-12:00", "12345 10:10-18:20"),
        ("周一 10:10-18:20 2027-01-01 19:00-20:00", "1 10:10-18:20"),
        ("周一 10:10-18:20；春节,国庆节 08:00-09:00", "1 10:10-18:20"),
        ("Mo,PH 10:10-18:20; PH off", "1 10:10-18:20"),
    ]);
}

#[test]
fn in_openstreetmap_a_later_rule_replaces_an_earlier_one_unless_a_comma_joins_them() {
    assert_weeks(&[
        ("Mo-Su 10:10-18:20; We 19:00-20:00; Su off", "12456 10:10-18:20; 3 19:00-20:00"),
        ("Mo-We 10:10-18:20, We 19:00-20:00", "12 10:10-18:20; 3 10:10-18:20,19:00-20:00"),
        ("10:10-18:20; Sa,Su 12:00-14:00", "12345 10:10-18:20; 67 12:00-14:00"),
        ("Mon - Fri 10:10-18:20", "12345 10:10-18:20"),
    ]);
}

#[test]
fn what_is_not_certain_gives_no_intervals() {
    for text in [
        "",
        "周一至周五",
        "周一至周五 10:10-18:20；周六",
        "10:10-14:20；外卖08:10-待定",
        "10:10-18:20 夏季延长至21:00",
        "03/01-10/31 10:10-18:20",
        "2027-01-01至2027-01-03 周一至周日 10:10-18:20",
        "10:10-18:20 10:10-20:00",
        "周一 10:10-14:20；17:10-20:20",
        "周一至周日 10:10-14:20；周六 17:10-20:20；周六 休息；周六 09:00-10:00",
        "10:10-14:20 周一至周五 17:10-20:20",
        "10:10-14:20 周一至周五",
        "14:00-17:00 休息",
        "周二休息",
        "10:10-10:10",
        "25:00-26:00",
        "10:70-18:20",
        "Mo-Fr 10:10+",
        "Mo-Fr 10:10-14:20; Mo-Fr 17:10-20:20",
        "Su[1] 10:10-18:20",
        "Apr-Oct Mo-Su 10:10-18:20",
        "Mo-Fr sunrise-sunset",
    ] {
        assert_eq!(week_of(text), "", "{text}");
    }
}

const PIECES: [&str; 20] = [
    "周一",
    "周日",
    "至",
    "-",
    "Mo",
    "Su",
    " ",
    ",",
    "；",
    "22:00-02:00",
    "09:30-14:00",
    "00:00-24:00",
    "99:59",
    "23:59",
    "次日",
    "休息",
    "24/7",
    "2027-01-01",
    "9",
    "𰻞",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_sorted_intervals_that_do_not_overlap(
        text in prop_oneof![".{0,12}", prop::collection::vec(prop::sample::select(&PIECES[..]), 0..7).prop_map(|p| p.concat())]
    ) {
        let intervals = weekly_intervals(&text);
        for span in &intervals {
            prop_assert!((1..=7).contains(&span.weekday) && span.opens < span.closes && span.closes.as_str() <= "24:00");
        }
        prop_assert!(intervals.is_sorted_by(|a, b| (a.weekday, &a.closes) < (b.weekday, &b.opens)));
    }
}
