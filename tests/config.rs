//! Flags, variables, `.env` and `enrich.toml`.

use crate::support::Scene;
use crate::support::scene::{AMAP_KEY, Ran};

#[test]
fn flags_beat_variables_which_beat_dotenv_which_beats_the_file() {
    let scene = Scene::new();
    let name_used = |flags: &[&str], variable: &str| {
        let mut command = scene.command(&["--input", "list.csv", "--dry-run", "--json"]);
        Ran::of(command.args(flags).env("ENRICH_NAME", variable)).exits(0).json()["input"].clone()
    };
    scene.write("enrich.toml", "\u{feff}name = 'file'\r\namap-timeout = '20s'\r\nredo = false\r\n");
    assert_eq!(name_used(&[], ""), "file");
    scene.write(".env", "\u{feff}ENRICH_NAME=dotenv\r\n# a comment\r\n");
    assert_eq!(name_used(&[], ""), "dotenv");
    assert_eq!(name_used(&[], "variable"), "variable");
    assert_eq!(name_used(&["--name", "flag"], "variable"), "flag");
}

#[test]
fn with_config_the_keys_and_paths_are_found_beside_it() {
    let scene = Scene::new();
    scene.write("job/settings.toml", "input = 'shops.csv'\ncity = '杭州'\njson = true\n");
    scene.write("job/shops.csv", "半山月面馆\n");
    scene.write("job/.env", format!("AMAP_API_KEY={AMAP_KEY}\r\n"));
    let run = |arguments: &[&str]| Ran::of(scene.command(arguments).env_remove("AMAP_API_KEY").env_remove("ENRICH_DB"));
    assert_eq!(run(&["--config", "job/settings.toml"]).exits(0).json()["matched"], 1);
    assert!(scene.path("job/enrich.db").exists());
    assert_eq!(scene.server.take_searches()[0].param("key"), AMAP_KEY);
    assert_eq!(run(&["status", "--config", "job/settings.toml"]).exits(0).json()["inputs"][0]["rows"], 1);
}

#[test]
fn a_bad_setting_is_named_with_where_it_stands() {
    let scene = Scene::new();
    let cases = [
        ("amap_qsp = 3", "unknown key `amap_qsp`. Did you mean `amap_qps`?"),
        ("amap_api_key = 'x'", "only from the environment"),
        ("llm_rpm = 0", "`llm_rpm` in enrich.toml"),
        ("agent = 'sometimes'", "auto, always, never"),
        ("reviews = 'perhaps'", "true or false"),
        ("[prompts]\nagnet = 'x'", "agnet"),
        ("city = '杭州'\nlimit =", "line 2"),
        ("agent = 'always'", "needs a model"),
        ("model = 'any'\nmax_cost = 1", "price_input"),
    ];
    for (content, message) in cases {
        scene.write("enrich.toml", content);
        scene.run(&[]).exits(2).logs(message);
    }
    scene.write("enrich.toml", "");
    Ran::of(scene.command(&["status"]).env("ENRICH_SHARD", "2/2")).exits(2).logs("ENRICH_SHARD");
    Ran::of(scene.command(&["status"]).env("ENRICH_MAX_TOKEN", "9")).exits(2).logs("ENRICH_MAX_TOKENS?");
    scene.run(&["--config", "absent.toml"]).exits(2).logs("absent.toml");
    assert!(!scene.path("enrich.db").exists());
}

#[test]
fn a_switch_from_the_file_can_be_turned_off_on_the_command_line() {
    let scene = Scene::new();
    scene.write("enrich.toml", "json = true\ndry_run = true\n");
    assert_eq!(scene.run(&[]).exits(0).json()["rows"], 12);
    for flags in [&["--json=false"][..], &["--no-json"], &["--json", "--no-json"]] {
        scene.run(flags).exits(0).prints("Dry run");
    }
    assert_eq!(scene.run(&["--no-json", "--json"]).exits(0).json()["rows"], 12);
}

#[test]
fn each_commands_help_is_short_and_it_still_accepts_every_setting() {
    let scene = Scene::new();
    let help = scene.enrich(&["status", "--help"]).exits(0).prints("--db").stdout.clone();
    assert!(help.lines().count() < 36 && !help.contains("--amap-qps"), "{help}");
    assert_eq!(scene.enrich(&["help", "status"]).exits(0).stdout, help);
    scene.run(&[]).exits(0);
    scene.enrich(&["--amap-qps", "9", "status", "--reviews", "--ask", "room=有包间吗"]).exits(0);
    scene.enrich(&["status", "--amap-qps", "0"]).exits(2).logs("--amap-qps");
    scene.enrich(&["status", "--amap-qsp", "9"]).exits(2).logs("Did you mean `--amap-qps`?");
}
