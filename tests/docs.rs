//! The commands in the documentation, and the example settings, are true.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;

use crate::support::scene::{FIXTURES, Ran};
use crate::support::{Response, Scene};

fn read(name: impl AsRef<Path>) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap()
}

/// The arguments of each `enrich` command in a page's `sh` blocks.
fn commands(page: &str) -> Vec<Vec<String>> {
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap().replace("\\\n", " "));
    let parse = |line: &str| {
        let arguments = line.strip_prefix("enrich ").or_else(|| line.strip_prefix("cargo run --release -- "))?;
        Some(shlex::split(arguments).unwrap().into_iter().take_while(|word| word != ">" && word != "|").collect())
    };
    blocks.flat_map(|block| block.lines().filter_map(parse).collect::<Vec<_>>()).collect()
}

fn run(scene: &Scene, arguments: &[String]) -> Ran {
    scene.enrich(&arguments.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn the_readmes_commands_work_in_their_order() {
    let readme = read("README.md");
    let scene = Scene::new();
    for name in ["fixtures/keywords.csv", "fixtures/places.csv"] {
        scene.write(name, read(name));
    }
    scene.write("keywords.xlsx", read(format!("{FIXTURES}/keywords.csv")));
    scene.server.script(|request| {
        let message = json!({ "role": "assistant", "content": r#"{"place_id": null, "reason": "unsure"}"# });
        match request.path.as_str() {
            "/v1/chat/completions" => Some(Response::json(200, &json!({ "choices": [{ "message": message }] }))),
            "/v1/web-search" => Some(Response::json(200, &json!({ "code": 200, "data": {} }))),
            _ => None,
        }
    });
    let outputs: Vec<_> =
        commands(&readme).iter().map(|arguments| run(&scene, arguments).exits(0).stdout.clone()).collect();
    assert!(outputs.len() >= 8, "{outputs:?}");
    assert!(readme.contains(outputs[0].lines().next().unwrap()), "the README does not show {}", outputs[0]);
    assert_eq!(commands(&read("README.zh-CN.md")), commands(&readme));
}

#[test]
fn the_manuals_commands_use_flags_that_exist() {
    let scene = Scene::new();
    let pages =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let all: Vec<_> = pages.flat_map(|page| commands(&read(page))).collect();
    assert!(all.len() >= 4);
    for mut arguments in all {
        // Whatever stands before it is parsed first.
        arguments.push("--help".into());
        run(&scene, &arguments).exits(0);
    }
}

#[test]
fn the_example_settings_are_complete_and_valid_and_show_the_real_defaults() {
    let example = read("enrich.example.toml");
    let lines: Vec<_> =
        example.lines().filter_map(|line| line.strip_prefix('#')).filter(|line| !line.starts_with(' ')).collect();
    let scene = Scene::new();
    scene.write("enrich.toml", lines.join("\n"));
    scene.write(".env", read(".env.example"));
    scene.enrich(&["completions", "bash"]).exits(0);

    let table: toml::Table = lines.join("\n").parse().unwrap();
    let main_help = scene.enrich(&["-h"]).stdout.split("Examples:").next().unwrap().to_owned();
    // Settings stand under their groups' headings, after a command's own options.
    let settings_of = |(command, heading): (&str, &str)| {
        let help = scene.enrich(&[command, "-h"]).stdout;
        help[help.find(heading).unwrap()..].to_owned()
    };
    let others = [
        ("census", "What to cover:"),
        ("serve", "The page:"),
        ("export", "What to show:"),
        ("changes", "What to show:"),
    ];
    let help = main_help + &others.map(settings_of).concat();
    let flags = regex::Regex::new(r"(?m)^ +(?:-\w, )?--([a-z-]+)").unwrap();
    let mut keys = BTreeSet::from(["llm_extra".to_owned(), "prompts".to_owned(), "questions".to_owned()]);
    for (flag, description) in flags.captures_iter(&help).zip(flags.split(&help).skip(1)) {
        let key = flag[1].replace('-', "_");
        if ["help", "version", "config"].contains(&key.as_str()) {
            continue;
        }
        let description = description.split_whitespace().collect::<Vec<_>>().join(" ");
        let line = lines
            .iter()
            .find(|line| line.starts_with(&format!("{key} = ")))
            .unwrap_or_else(|| panic!("{key} is missing"));
        if description.contains("[default: ") && !line.contains("example") && !key.ends_with("column") {
            let value = table[&key].as_str().map_or_else(|| table[&key].to_string(), Into::into);
            assert!(description.contains(&format!("[default: {value}")), "{line} against {description}");
        }
        keys.insert(key);
    }
    assert_eq!(keys, table.keys().cloned().collect());
}
