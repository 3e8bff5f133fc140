//! Tests of the scene file's JSON Schema, and that the manual agrees with it.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::support::{inhabit, python_with, root, succeeds};

/// The schema, as `inhabit schema` prints it.
fn schema() -> Value {
    serde_json::from_str(&succeeds(inhabit(root()).arg("schema"))).unwrap()
}

/// The schema of the TOML table that `node`, a part of `schema`, describes. For a list or a map of tables, this is the
/// schema of its entries. Returns `None` for a plain value.
fn table_schema<'a>(schema: &'a Value, node: &'a Value) -> Option<&'a Value> {
    if let Some(reference) = node["$ref"].as_str() {
        // A reference is `#` and then a JSON pointer.
        return table_schema(schema, schema.pointer(&reference[1..])?);
    }
    if let Some(properties) = node.get("properties") {
        // A map with a key for each bone or tracker is described by its values, which all have one schema.
        return match properties.get("hips") {
            Some(value) => table_schema(schema, value),
            None => Some(node),
        };
    }
    let alternatives = ["allOf", "anyOf"].into_iter().filter_map(|key| node[key].as_array()).flatten();
    let inner_nodes = alternatives.chain([&node["items"], &node["additionalProperties"]]);
    inner_nodes.filter(|inner| inner.is_object()).find_map(|inner| table_schema(schema, inner))
}

/// A table that a scene file may have.
struct SceneTable<'a> {
    /// The table's dotted key, such as `gaze.uv_limits`.
    path: String,
    schema: &'a Value,
}

/// Adds to `found` the table that `node` describes, whose dotted key is `path`, and every table within it.
fn collect_tables<'a>(schema: &'a Value, node: &'a Value, path: &str, found: &mut Vec<SceneTable<'a>>) {
    let Some(table) = table_schema(schema, node) else { return };
    found.push(SceneTable { path: path.to_owned(), schema: table });
    for (key, inner) in table["properties"].as_object().unwrap() {
        collect_tables(schema, inner, format!("{path}.{key}").trim_start_matches('.'), found);
    }
}

/// The keys that the manual lists for one table, each with the text of its default.
type DocumentedKeys = BTreeMap<String, String>;

/// What the manual lists for each table, by the table's dotted key. This is read from the Markdown tables in `docs/`
/// whose first heading is like `[avatar]`. Their first column has keys, and their second has defaults.
fn documented_tables() -> BTreeMap<String, DocumentedKeys> {
    let in_backticks = |cell: &str| cell.split('`').skip(1).step_by(2).map(str::to_owned).collect::<Vec<_>>();
    let mut documented = BTreeMap::<String, DocumentedKeys>::new();
    for entry in fs::read_dir(root().join("docs")).unwrap() {
        let Ok(page) = fs::read_to_string(entry.unwrap().path()) else { continue };
        for block in page.split("\n\n").filter(|block| block.starts_with("| `[")) {
            // A line starts with `|`, so its first cell has the index 1. Row 1 is the rule under the headings.
            let rows: Vec<Vec<&str>> = block.lines().map(|line| line.split('|').map(str::trim).collect()).collect();
            for heading in in_backticks(rows[0][1]) {
                let path = heading.replace(['[', ']'], "").replace(".NAME", "").replace(".BONE", "");
                let keys = documented.entry(path).or_default();
                for row in &rows[2..] {
                    for key in in_backticks(row[1]) {
                        keys.insert(key, row[2].replace('`', ""));
                    }
                }
            }
        }
    }
    documented
}

/// A value as JSON, with whole numbers written alike whether they are integers or floats.
fn without_point_zero(value: &Value) -> String {
    value.to_string().replace(".0,", ",").replace(".0]", "]").trim_end_matches(".0").to_owned()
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
    let schema = schema();
    let documented = documented_tables();
    let mut tables = Vec::new();
    collect_tables(&schema, &schema, "", &mut tables);
    assert!(tables.len() > 30 && documented.len() > 20);
    let mut faults = Vec::new();

    // Every key in the manual must be in the schema, with the same default.
    for (path, keys) in &documented {
        let Some(table) = tables.iter().find(|table| table.path == *path) else { panic!("there is no [{path}]") };
        for (key, default_text) in keys {
            let Some(property) = table.schema["properties"].get(key) else {
                faults.push(format!("there is no {path}.{key}"));
                continue;
            };
            // A default that the manual gives in words cannot be compared.
            let stated = default_text.parse::<toml::Value>().ok().map(|value| serde_json::to_value(value).unwrap());
            if let Some(real) = property.get("default")
                && let Some(stated) = stated
                && without_point_zero(real) != without_point_zero(&stated)
            {
                faults.push(format!("{path}.{key} is {real}"));
            }
        }
    }

    // Every plain value in the schema must be in the manual. Where tables at several paths share one schema, the manual
    // may list the key under any of them.
    for table in &tables {
        let same_kind = tables.iter().filter(|other| std::ptr::eq(other.schema, table.schema));
        let listings: Vec<&DocumentedKeys> = same_kind.filter_map(|other| documented.get(&other.path)).collect();
        for (key, inner) in table.schema["properties"].as_object().unwrap() {
            let is_plain_value = table_schema(&schema, inner).is_none();
            if is_plain_value && !listings.iter().any(|keys| keys.contains_key(key)) {
                faults.push(format!("{}.{key} is not in the manual", table.path));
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
    // The script prints how many errors each scene has.
    let script = "import json, sys, jsonschema; schema, scenes = json.load(open(sys.argv[1])); \
                  print(*(len(list(jsonschema.Draft7Validator(schema).iter_errors(it))) for it in scenes))";
    assert_eq!(succeeds(python.args(["-c", script]).arg(file.path())).trim(), "0 0 0 0 1 1 1 1");
}
