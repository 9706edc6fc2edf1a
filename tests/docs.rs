//! The commands in the documentation, and the example settings, are true.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::database::Database;
use crate::support::scene::{FIXTURES, Ran};
use crate::support::{Response, Scene};

const OTHER_PAGES: [&str; 4] = ["README.md", "README.zh-CN.md", "CONTRIBUTING.md", "CHANGELOG.md"];

fn read(name: impl AsRef<Path>) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap()
}

/// The arguments of each `enrich` command in a page's `sh` blocks.
fn commands(page: &str) -> Vec<Vec<String>> {
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap().replace("\\\n", " "));
    let parse = |line: &str| {
        let arguments = line.strip_prefix("enrich ").or_else(|| line.strip_prefix("cargo run -- "))?;
        Some(shlex::split(arguments).unwrap().into_iter().take_while(|word| word != ">" && word != "|").collect())
    };
    blocks.flat_map(|block| block.lines().filter_map(parse).collect::<Vec<_>>()).collect()
}

fn run(scene: &Scene, arguments: &[String]) -> Ran {
    scene.enrich(&arguments.iter().map(String::as_str).collect::<Vec<_>>())
}

/// Runs a command as a reader would, and expects it to succeed. A server is stopped once it has printed its address.
fn follow(scene: &Scene, arguments: &[String]) {
    if arguments[0] == "serve" {
        let mut server = scene.command(&["--listen", "127.0.0.1:0"]).args(arguments).spawn().unwrap();
        let address = BufReader::new(server.stdout.take().unwrap()).lines().next();
        server.kill().and_then(|()| server.wait()).unwrap();
        assert!(address.unwrap().unwrap().starts_with("http://127.0.0.1:"));
    } else {
        run(scene, arguments).exits(0);
    }
}

/// A scene with the sample files, and a model, web search and a robot that answer with nothing.
fn readers_folder() -> Scene {
    let scene = Scene::new();
    for name in ["fixtures/keywords.csv", "fixtures/places.csv"] {
        scene.write(name, read(name));
    }
    for name in ["keywords.xlsx", "shops.xlsx", "january.xlsx", "february.xlsx"] {
        scene.write(name, read(format!("{FIXTURES}/keywords.csv")));
    }
    scene.server.script(|request| {
        let message = json!({ "role": "assistant", "content": r#"{"place_id": null, "reason": "unsure"}"# });
        match request.path.as_str() {
            "/v1/chat/completions" => Some(Response::json(200, &json!({ "choices": [{ "message": message }] }))),
            "/v1/web-search" => Some(Response::json(200, &json!({ "code": 200, "data": {} }))),
            "/robot" => Some(Response::json(200, &json!({}))),
            _ => None,
        }
    });
    scene
}

/// The text of the first block in `language`.
fn block<'a>(text: &'a str, language: &str) -> Option<&'a str> {
    text.split_once(&format!("```{language}\n"))?.1.split("```").next()
}

#[test]
fn the_readmes_commands_work_in_their_order() {
    let (readme, chinese, scene) = (read("README.md"), read("README.zh-CN.md"), readers_folder());
    let all = commands(&readme);
    assert!(all.len() >= 6 && commands(&chinese) == all, "{all:?}");
    for (text, locale) in [(&readme, "en"), (&chinese, "zh")] {
        let ran = run(&scene, &[&all[0][..], &["--locale".into(), locale.into()]].concat());
        assert!(ran.exits(0).stdout.starts_with(block(text, "text").unwrap()), "{ran:?}");
    }
    for arguments in &all[1..] {
        follow(&scene, arguments);
    }
}

#[test]
fn each_recipe_works_by_itself_and_is_the_same_in_chinese() {
    let (guide, chinese) = (read("docs/guide.md"), read("docs/guide.zh-CN.md"));
    assert_eq!(commands(&chinese), commands(&guide));
    assert_eq!(["toml", "json"].map(|kind| block(&chinese, kind)), ["toml", "json"].map(|kind| block(&guide, kind)));
    let recipes: Vec<_> = guide.split("\n## ").skip(1).collect();
    assert_eq!(recipes.len(), 17);
    for recipe in recipes {
        let mut scene = readers_folder();
        let point = json!({ "type": "Point", "coordinates": [120.15, 30.25] });
        let feature = json!({ "type": "Feature", "geometry": point, "properties": { "name": "半山月面馆", "amenity": "restaurant" } });
        scene.write("osm.geojson", json!({ "type": "FeatureCollection", "features": [feature] }).to_string());
        if let Some(settings) = block(recipe, "toml") {
            scene.write("srv/enrich.toml", settings);
        }
        if recipe.contains("ENRICH_NOTIFY_URL") {
            let Some(database) = Database::postgres() else { continue };
            scene.database = database;
            scene.database.create();
            scene.rows("CREATE TABLE shops AS SELECT 7 AS id, '半山月面馆' AS name, '杭州' AS city");
            scene.write("srv/.env", format!("ENRICH_NOTIFY_URL={}/robot", scene.server.url));
        }
        if recipe.contains("crm.db") {
            let mut crm = Database::sqlite(&scene.path(""));
            crm.location = scene.path("crm.db").display().to_string();
            crm.create();
            crm.try_rows("CREATE TABLE shops (id INTEGER PRIMARY KEY, name TEXT, city TEXT, address TEXT)").unwrap();
            crm.try_rows("INSERT INTO shops VALUES (7, '半山月面馆', '杭州', NULL)").unwrap();
        }
        if recipe.contains("schtasks") {
            scene.write("srv/shops.xlsx", read("fixtures/keywords.csv"));
        }
        let recipe = recipe.replace("/srv/enrich/", "srv/").replace(r"C:\enrich\", "srv/");
        let mut all = commands(&recipe);
        all.extend(block(&recipe, "json").map(|text| {
            let settings: serde_json::Value = serde_json::from_str(text).unwrap();
            serde_json::from_value(settings["mcpServers"]["enrich"]["args"].clone()).unwrap()
        }));
        assert!(!all.is_empty(), "{recipe}");
        for arguments in all {
            follow(&scene, &arguments);
            let written = arguments.windows(2).filter(|pair| pair[0] == "--output" || pair[0] == "--export");
            assert!(written.into_iter().all(|pair| scene.path(&pair[1]).is_file()), "{arguments:?}");
        }
        if let Some((_, query)) = recipe.split_once("read_sql(\"") {
            assert_eq!(scene.rows(query.split('"').next().unwrap()).len(), 10);
        }
    }
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let (root, link) =
        (Path::new(env!("CARGO_MANIFEST_DIR")), regex::Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap());
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
    };
    let mut broken = Vec::new();
    for page in pages().chain(OTHER_PAGES.map(|name| root.join(name))) {
        for found in link.captures_iter(&read(&page)) {
            let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let has_heading =
                |name: &str| read(&target).lines().any(|line| line.starts_with('#') && anchor(line) == name);
            if !target.exists() || found.get(2).is_some_and(|name| !has_heading(name.as_str())) {
                broken.push(format!("{}: {}", page.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

fn pages() -> impl Iterator<Item = PathBuf> {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap();
    files.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|extension| extension == "md"))
}

#[test]
fn the_manuals_commands_use_flags_that_exist() {
    let scene = Scene::new();
    let all: Vec<_> = pages().flat_map(|page| commands(&read(page))).collect();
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
    let main_help = scene.enrich(&["-h", "--locale", "en"]).stdout.split("Examples:").next().unwrap().to_owned();
    // Settings stand under their groups' headings, after a command's own options.
    let settings_of = |(command, heading): (&str, &str)| {
        let help = scene.enrich(&[command, "-h", "--locale", "en"]).stdout;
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
