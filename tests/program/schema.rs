//! The JSON Schema, and the manual against it.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::support::{inhabit, python_with, root, succeeds};

fn schema() -> Value {
    serde_json::from_str(&succeeds(inhabit(root()).arg("schema"))).unwrap()
}

/// The schema of the table that `node` describes: itself, or each of its items or values.
fn table<'a>(schema: &'a Value, node: &'a Value) -> Option<&'a Value> {
    if let Some(target) = node["$ref"].as_str() {
        return table(schema, schema.pointer(&target[1..])?);
    }
    let options = ["allOf", "anyOf"].into_iter().filter_map(|key| node[key].as_array()).flatten();
    let mut within = options.chain([&node["items"], &node["additionalProperties"]]).filter(|inner| inner.is_object());
    // A map with a key for each bone or tracker is described by its values.
    let is_map = node["properties"].get("hips").is_some();
    match node.get("properties") {
        Some(properties) if is_map => table(schema, &properties["hips"]),
        Some(_) => Some(node),
        None => within.find_map(|inner| table(schema, inner)),
    }
}

fn tables<'a>(schema: &'a Value, node: &'a Value, path: &str, found: &mut Vec<(String, &'a Value)>) {
    let Some(own) = table(schema, node) else { return };
    found.push((path.to_owned(), own));
    for (key, inner) in own["properties"].as_object().unwrap() {
        tables(schema, inner, format!("{path}.{key}").trim_start_matches('.'), found);
    }
}

/// The keys in the manual's tables that are headed like `[avatar]`, with the cell that gives each one's default.
fn documented() -> BTreeMap<String, BTreeMap<String, String>> {
    let quoted = |cell: &str| cell.split('`').skip(1).step_by(2).map(str::to_owned).collect::<Vec<_>>();
    let mut found = BTreeMap::<_, BTreeMap<_, _>>::new();
    for page in
        fs::read_dir(root().join("docs")).unwrap().filter_map(|page| fs::read_to_string(page.unwrap().path()).ok())
    {
        for block in page.split("\n\n").filter(|block| block.starts_with("| `[")) {
            let rows: Vec<Vec<&str>> = block.lines().map(|line| line.split('|').map(str::trim).collect()).collect();
            for name in quoted(rows[0][1]) {
                let keys =
                    found.entry(name.replace(['[', ']'], "").replace(".NAME", "").replace(".BONE", "")).or_default();
                for row in &rows[2..] {
                    keys.extend(quoted(row[1]).into_iter().map(|key| (key, row[2].replace('`', ""))));
                }
            }
        }
    }
    found
}

#[test]
fn init_writes_the_schema_that_its_scene_names_and_the_one_in_config_is_current() {
    let folder = tempfile::tempdir().unwrap();
    succeeds(inhabit(folder.path()).arg("init"));
    let scene = fs::read_to_string(folder.path().join("scene.toml")).unwrap();
    let name = scene.lines().next().unwrap().strip_prefix("#:schema ").unwrap();
    for folder in [folder.path(), &root().join("config")] {
        let stored: Value = serde_json::from_str(&fs::read_to_string(folder.join(name)).unwrap()).unwrap();
        assert!(stored == schema(), "run `inhabit schema > config/{name}`");
    }
}

#[test]
fn the_manual_has_every_key_of_the_schema_with_its_default_and_no_other() {
    let (schema, documented, mut all) = (schema(), documented(), Vec::new());
    tables(&schema, &schema, "", &mut all);
    assert!(all.len() > 30 && documented.len() > 20);
    let mut faults = Vec::new();
    for (path, keys) in &documented {
        let Some((_, table)) = all.iter().find(|table| table.0 == *path) else { panic!("there is no [{path}]") };
        for (key, default) in keys {
            let stated = default.parse::<toml::Value>().ok().map(|value| serde_json::to_value(value).unwrap());
            let plain = |value: &Value| {
                value.to_string().replace(".0,", ",").replace(".0]", "]").trim_end_matches(".0").to_owned()
            };
            match table["properties"].get(key).map(|known| known.get("default").zip(stated.as_ref())) {
                None => faults.push(format!("there is no {path}.{key}")),
                Some(Some((real, stated))) if plain(real) != plain(stated) => {
                    faults.push(format!("{path}.{key} is {real}"))
                }
                Some(_) => {}
            }
        }
    }
    // A kind of table that turns up in several places is described at one of them.
    for (path, own) in &all {
        let places: Vec<_> = all
            .iter()
            .filter(|other| std::ptr::eq(other.1, *own))
            .filter_map(|other| documented.get(&other.0))
            .collect();
        for (key, inner) in own["properties"].as_object().unwrap() {
            if table(&schema, inner).is_none() && !places.iter().any(|keys| keys.contains_key(key)) {
                faults.push(format!("{path}.{key} is not in the manual"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_validator_passes_every_example_and_fails_each_mistake() {
    let Some(mut python) = python_with("jsonschema") else { return };
    let read =
        |name: &str| fs::read_to_string(root().join("config").join(name)).unwrap().parse::<toml::Table>().unwrap();
    let good = [
        read("studio.toml"),
        read("crowd.toml"),
        read("ragdolls.toml"),
        toml::Table::from_iter([("graph".into(), read("graph.toml").into())]),
    ];
    let bad =
        ["avatar.fitt = 1", "tracking.floor_offset = 5", "input.menu = ['x']", "avatar.proportions.bones.nek = 1"];
    let scenes: Vec<toml::Table> = good.into_iter().chain(bad.map(|text| text.parse().unwrap())).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    serde_json::to_writer(&file, &(schema(), scenes)).unwrap();
    let script = "import json, sys, jsonschema; schema, scenes = json.load(open(sys.argv[1])); \
                  print(*(len(list(jsonschema.Draft7Validator(schema).iter_errors(it))) for it in scenes))";
    assert_eq!(succeeds(python.args(["-c", script]).arg(file.path())).trim(), "0 0 0 0 1 1 1 1");
}
