//! The rules of `docs/architecture.md` for how `src/` is laid out. Unit tests may import what they like.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::support::root;

/// For each folder of `src/`, the other folders that it imports.
type Imports = BTreeMap<String, BTreeSet<String>>;

fn folders() -> Vec<String> {
    let names = crate::support::names_in(&root().join("src"));
    names.into_iter().filter(|name| root().join("src").join(name).is_dir()).collect()
}

/// The Rust files in and below `folder`, other than those of unit tests.
fn source_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.file_stem().is_some_and(|name| name == "tests") {
            continue;
        }
        if path.is_dir() {
            files.extend(source_files(&path));
        } else {
            files.push(path);
        }
    }
    files
}

/// A file's code, without its comments and without the unit tests at its end.
fn code(file: &Path) -> String {
    let text = std::fs::read_to_string(file).unwrap().replace('\r', "");
    let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    before_tests.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
}

/// The first name of each path in `code` that starts with `crate::`.
fn crate_paths(code: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        match path.strip_prefix('{') {
            Some(group) => names.extend(group[..group.find('}').unwrap()].split(',').map(first_word)),
            None => names.push(first_word(path)),
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

fn imports() -> Imports {
    let folders = folders();
    let mut imports = Imports::new();
    for folder in &folders {
        let imported = imports.entry(folder.clone()).or_default();
        for file in source_files(&root().join("src").join(folder)) {
            for name in crate_paths(&code(&file)) {
                assert!(folders.iter().any(|folder| folder == name), "{file:?} must import `{name}` from its folder");
                imported.insert(name.to_owned());
            }
        }
        imported.remove(folder);
    }
    imports
}

/// Every folder that `start` imports, directly or through others.
fn reached_from<'a>(imports: &'a Imports, start: &'a str) -> BTreeSet<&'a str> {
    let mut reached = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(folder) = pending.pop() {
        pending.extend(imports[folder].iter().map(String::as_str).filter(|&next| reached.insert(next)));
    }
    reached
}

#[test]
fn imports_are_found_however_they_are_written() {
    assert_eq!(crate_paths("use crate::{io, scene};\nlet a = crate::log::path();"), ["io", "scene", "log"]);
    assert!(reached_from(&imports(), "cli").contains("gpu"));
}

#[test]
fn no_folders_import_each_other_in_a_circle() {
    let imports = imports();
    let in_a_circle: Vec<_> = imports.keys().filter(|it| reached_from(&imports, it).contains(it.as_str())).collect();
    assert!(in_a_circle.is_empty(), "{in_a_circle:?}");
}

#[test]
fn only_the_top_folders_import_the_command_line_and_the_frame_loops() {
    for (folder, imported) in imports() {
        assert!(!imported.contains("cli"), "{folder} imports cli");
        assert!(!imported.contains("app") || folder == "cli" || folder == "bench", "{folder} imports app");
    }
}

#[test]
fn the_simulation_reaches_no_gpu_headset_ui_or_network() {
    let imports = imports();
    let reached = reached_from(&imports, "simulation");
    for folder in ["gpu", "render", "xr", "ui", "vmc"] {
        assert!(imports.contains_key(folder) && !reached.contains(folder), "simulation reaches {folder}");
    }
}

#[test]
fn every_file_is_in_a_folder_that_the_architecture_page_lists() {
    let mut loose = crate::support::names_in(&root().join("src"));
    loose.retain(|name| !folders().contains(name));
    assert_eq!(loose, ["lib.rs", "main.rs"]);
    let page = std::fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    for folder in folders() {
        assert!(page.contains(&format!("| `{folder}/`")), "docs/architecture.md lacks {folder}/");
    }
}

#[test]
fn no_type_name_has_two_meanings() {
    let mut defined_in = BTreeMap::<String, Vec<PathBuf>>::new();
    for file in source_files(&root().join("src")) {
        for line in code(&file).lines() {
            let line = line.trim_start();
            let item = if line.starts_with("pub") { line.split_once(' ').map_or("", |split| split.1) } else { line };
            if let Some(rest) = ["struct ", "enum ", "trait "].iter().find_map(|keyword| item.strip_prefix(keyword)) {
                defined_in.entry(first_word(rest).to_owned()).or_default().push(file.clone());
            }
        }
    }
    assert!(defined_in.contains_key("Simulation"));
    defined_in.retain(|name, files| !name.is_empty() && files.len() > 1);
    assert!(defined_in.is_empty(), "{defined_in:#?}");
}
