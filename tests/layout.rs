//! The modules import only what docs/architecture.md allows, and no two files import each other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Each source file's code without its tests and comments, by module path such as `store::sql`.
fn modules(folder: &Path, prefix: &str, found: &mut BTreeMap<String, String>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let name = format!("{prefix}{stem}");
        if ["tests", "lib", "main", "manual"].contains(&stem) {
            continue;
        }
        if path.is_dir() {
            modules(&path, &format!("{name}::"), found);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = std::fs::read_to_string(path).unwrap();
            let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            found
                .insert(name, lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n"));
        }
    }
}

/// The files that each file names through `crate::` or `super::`.
fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let mut code = BTreeMap::new();
    modules(&Path::new(ROOT).join("src"), "", &mut code);
    let path = Regex::new(r"\b(crate|super(?:::super)*)((?:::[a-z_0-9]+)*)(?:::\{([^}]*)\})?").unwrap();
    let file_of = |path: &str| {
        let ancestors = std::iter::successors(Some(path), |path| Some(path.rsplit_once("::")?.0));
        ancestors.into_iter().find(|path| code.contains_key(*path)).map(str::to_owned)
    };
    let named_by = |module: &str, text: &str| {
        let paths = path.captures_iter(text).filter(|found| found[0].contains("::")).flat_map(|found| {
            let levels_up = if &found[1] == "crate" { usize::MAX } else { found[1].matches("super").count() };
            let parts: Vec<_> = module.split("::").collect();
            let stem = parts[..parts.len().saturating_sub(levels_up)].join("::") + &found[2];
            let members = found.get(3).map_or("", |members| members.as_str()).split(',');
            members.map(|member| format!("{stem}::{}", member.trim())).collect::<Vec<_>>()
        });
        paths.filter_map(|path| file_of(path.trim_start_matches("::"))).collect()
    };
    code.iter().map(|(module, text)| (module.clone(), named_by(module, text))).collect()
}

#[test]
fn each_module_uses_only_what_its_row_allows() {
    let manual = std::fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let table = manual.split_once("## Modules").unwrap().1.split("\n## ").next().unwrap();
    let word = Regex::new("[a-z]+").unwrap();
    let mut allowed = BTreeMap::new();
    for row in table.lines().filter(|line| line.starts_with("| `")) {
        let cells: Vec<_> = row.split('|').collect();
        let uses: BTreeSet<_> = word.find_iter(cells[3]).map(|name| name.as_str()).collect();
        allowed.extend(word.find_iter(cells[1]).map(|name| (name.as_str(), uses.clone())));
    }
    let (imports, mut forbidden) = (imports(), BTreeSet::new());
    assert!(imports["cli::search"].contains("app::search") && imports["cli::search"].contains("cli"));
    let folders: BTreeSet<_> = imports.keys().map(|file| file.split("::").next().unwrap()).collect();
    assert_eq!(folders, allowed.keys().copied().collect());
    for (file, others) in &imports {
        let own = file.split("::").next().unwrap();
        for other in others.iter().map(|other| other.split("::").next().unwrap()) {
            let is_common = other == "messages" || other == "domain" && own != "messages";
            if other != own && !is_common && !allowed[own].contains(other) {
                forbidden.insert(format!("{file} uses {other}"));
            }
        }
    }
    assert!(forbidden.is_empty(), "{forbidden:#?}");
}

#[test]
fn no_two_files_import_each_other() {
    let imports = imports();
    let pairs = imports.iter().flat_map(|(file, others)| others.iter().map(move |other| (file, other)));
    // A module is made of its children, so those two may.
    let is_child = |parent: &str, child: &str| child.starts_with(&format!("{parent}::"));
    let circles: Vec<_> =
        pairs.filter(|(one, other)| one < other && !is_child(one, other) && imports[*other].contains(*one)).collect();
    assert!(circles.is_empty(), "{circles:#?}");
}
