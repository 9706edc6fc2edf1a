//! `--locale zh` leaves no English sentence, and changes nothing that a program reads.

use regex::Regex;

use crate::support::Scene;
use crate::support::scene::Ran;

/// Three lower-case words in a row are prose, once commands, flags and lists of values are set aside.
#[track_caller]
pub fn assert_chinese(ran: &Ran) {
    let code = Regex::new(r"`[^`]*`|enrich( [a-z]+)*|\S*[-_./=]\S*|Chat Completions").unwrap();
    let prose = Regex::new(r"[A-Za-z]+ [a-z]+ [a-z]+").unwrap();
    let text = format!("{}{}", ran.stdout, ran.stderr);
    assert!(!text.is_ascii(), "{text}");
    for line in text.lines() {
        assert!(!prose.is_match(&code.replace_all(line, "。")), "English in: {line}");
    }
}

#[test]
fn a_whole_job_reads_in_chinese() {
    let scene = Scene::new();
    scene.write("enrich.toml", "locale = 'zh'");
    scene.write(
        "list.csv",
        "店名,城市\n青禾小馆 云杉路店,杭州\n赤岩火锅,杭州\n没有这家店,杭州\n半山月面馆,不是城市\n,杭州\n",
    );
    assert_chinese(scene.run(&["--dry-run"]).exits(0));
    assert_chinese(scene.run(&[]).exits(1).prints("已匹配"));
    let commands: [&[&str]; 9] = [
        &["status"],
        &["changes"],
        &["doctor"],
        &["explain", "青禾小馆 云杉路店"],
        &["explain", "赤岩火锅"],
        &["explain", "没有这家店"],
        &["review", "赤岩火锅", "--choose", "1"],
        &["export", "--output", "results.csv"],
        &["search", "火锅", "--city", "杭州"],
    ];
    for arguments in commands {
        assert_chinese(scene.enrich(arguments).exits(0));
    }
}

#[test]
fn errors_and_help_read_in_chinese() {
    let scene = Scene::new();
    scene.write("empty.csv", "");
    let in_chinese = |arguments: &[&str]| scene.enrich(&[&["--locale", "zh"], arguments].concat());
    let mistakes: [&[&str]; 10] = [
        &[],
        &["status"],
        &["stauts"],
        &["lookup"],
        &["--amap-qps", "0"],
        &["--no-such-flag"],
        &["export", "--output", "x", "--format", "doc"],
        &["--input", "absent.csv"],
        &["--input", "empty.csv"],
        &["--input", "list.csv", "--db", "absent/folder.db"],
    ];
    for arguments in mistakes {
        assert_chinese(in_chinese(arguments).exits(2));
    }
    assert_chinese(in_chinese(&["--help"]).exits(0));
    for command in ["lookup", "search", "census", "status", "review", "export", "serve", "doctor"] {
        assert_chinese(in_chinese(&[command, "--help"]).exits(0));
    }
}

#[test]
fn the_systems_language_is_the_default() {
    let scene = Scene::new();
    let status = |language: &str| Ran::of(scene.command(&["status"]).env("LANG", language));
    status("zh_CN.UTF-8").logs("没有数据库");
    status("de_DE.UTF-8").logs("there is no database");
}

#[test]
fn what_programs_read_is_the_same_in_both_locales() {
    let outputs = ["en", "zh"].map(|locale| {
        let scene = Scene::new();
        let ran =
            scene.run(&["--locale", locale, "--name", "shops", "--concurrency", "1", "--json", "--log-format", "json"]);
        ran.exits(0).logs("created a new database");
        let export = scene.enrich(&["export", "--output", "-", "--locale", locale]).stdout;
        let time = Regex::new(r"\d{4}-\d\d-\d\dT[0-9:.]+Z|\br[0-9a-f]{16}\b").unwrap();
        let stored = scene.rows("SELECT status, reason, reason_code FROM results ORDER BY line").concat();
        [ran.stdout, export, stored].map(|text| time.replace_all(&text, "").into_owned())
    });
    assert_eq!(outputs[0], outputs[1]);
}
