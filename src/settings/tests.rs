//! Tests of what is said about a mistake in a scene's text.

use toml::Value;

use super::Document;
use crate::io::files;
use crate::scene::SceneText;

const EVERY_KEY: &str = include_str!("../../tests/program/files/every_key.toml");

/// The whole error for `text`, or `None` if it parses.
fn error_for(text: &str) -> Option<String> {
    Document::new("scene.toml", text).parse::<SceneText>().err().map(|error| error.to_string())
}

/// Asserts that `text` is refused at `line`, with `title` as the first line of the error.
#[track_caller]
fn assert_refused(text: &str, line: usize, title: &str) {
    let error = error_for(text).unwrap_or_else(|| panic!("accepted: {text}"));
    assert_eq!(error.lines().next(), Some(title), "{error}");
    assert!(error.contains(&format!("scene.toml:{line}:")), "{error}");
}

#[test]
fn a_wrong_entry_in_a_table_of_like_entries_is_blamed_at_its_own_line() {
    let text = "[avatar.proportions.bones]\nchest = 1\nneck = 99\nspine = 1";
    assert_refused(text, 3, "`avatar.proportions.bones.neck`: expected a number from 0.1 to 10");
    let text = "[[characters]]\n[[characters]]\nproportions.bones.chest = 1\nproportions.bones.neck = 0";
    assert_refused(text, 4, "`characters.proportions.bones.neck`: expected a number from 0.1 to 10");
}

#[test]
fn a_key_under_a_name_of_the_users_own_is_given_in_full() {
    let text = "[[graph.layers]]\nname = 'a'\nstates.still.motion = 1";
    assert_refused(text, 3, "`graph.layers.states.still.motion`: expected text in quotes");
    let text = "[[graph.layers]]\nname = 'a'\nstates.still.motoin = 'idle'";
    assert_refused(text, 3, "`graph.layers.states.still`: there is no key called `motoin`; did you mean `motion`?");
}

#[test]
fn an_unknown_key_or_choice_is_answered_with_the_near_one_or_else_with_all() {
    assert_refused("[locomotion]\nsped = 1", 2, "`locomotion`: there is no key called `sped`; did you mean `speed`?");
    let keys = "`window`, `background`, `panel`, `render_scale`, `msaa` or `submit_depth`";
    assert_refused("[view]\ncamera = 'eye'", 2, &format!("`view`: there is no key called `camera`; expected {keys}"));
    let title = "`locomotion.turn`: there is no choice called `fast`; expected `snap` or `smooth`";
    assert_refused("locomotion.turn = 'fast'", 1, title);
}

#[test]
fn each_kind_of_value_is_asked_for_in_plain_words() {
    for (text, title) in [
        ("floor = 1", "`floor`: expected a table"),
        ("floor = []", "`floor`: expected a table"),
        ("avatar.bones = 1", "`avatar.bones`: expected a table"),
        ("mirrors = 1", "`mirrors`: expected a list"),
        ("mirrors = [{ size = [1, 1] }]", "`mirrors`: the key `position` is missing"),
        ("light.ambient = 'dim'", "`light.ambient`: expected a number"),
        ("floor.color = 'red'", "`floor.color`: expected a list of 3 numbers"),
        ("floor.color = [1, 1]", "`floor.color`: expected a list of 3 numbers"),
        ("floor.color = [1, 1, 'x']", "`floor.color`: expected a number"),
        ("debug.rays = 1", "`debug.rays`: expected true or false"),
        ("gaze.seed = 1.5", "`gaze.seed`: expected a whole number"),
        ("gaze.seed = -1", "`gaze.seed`: expected a whole number, 0 or more"),
        ("light.sun = [1, 1, 99999999999999999999]", "`light.sun`: this number has too many digits"),
        ("avatar.path = 1", "`avatar.path`: expected text in quotes"),
        ("locomotion.turn = 1", "`locomotion.turn`: expected `snap` or `smooth`, in quotes"),
    ] {
        assert_refused(text, 1, title);
    }
}

/// One value of a TOML file.
struct ValueLocation {
    /// The keys and list indices that lead to the value.
    steps: Vec<String>,
    /// The keys alone, joined by dots, as a message gives them.
    dotted_key: String,
}

/// Adds the location of every value inside `value` to `found`. `steps` leads to `value`.
fn collect_locations(value: &Value, steps: &[String], found: &mut Vec<ValueLocation>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Table(table) => table.iter().map(|(key, child)| (key.clone(), child)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect(),
        _ => Vec::new(),
    };
    for (step, child) in children {
        let steps = [steps, &[step]].concat();
        collect_locations(child, &steps, found);
        let keys: Vec<&str> = steps.iter().map(String::as_str).filter(|step| step.parse::<usize>().is_err()).collect();
        found.push(ValueLocation { dotted_key: keys.join("."), steps });
    }
}

fn value_at<'a>(root: &'a mut Value, location: &ValueLocation) -> &'a mut Value {
    let mut value = root;
    for step in &location.steps {
        value = match step.parse::<usize>() {
            Ok(index) => &mut value[index],
            Err(_) => &mut value[step.as_str()],
        };
    }
    value
}

#[test]
fn no_wrong_kind_of_value_for_any_key_is_answered_in_rusts_words() {
    const WRONG_VALUES: [&str; 12] =
        ["true", "1", "-1", "1.5", "'text'", "1979-05-27", "[]", "[1]", "['text']", "[[1]]", "{}", "{ some = 1 }"];
    const RUST_WORDS: &str = "struct enum variant tuple field untagged sequence map invalid element boolean integer \
                              f32 f64 u8 u16 u32 u64 usize i32 i64 vec2 vec3 spanned serde";
    // These keys take more than one kind of value, or have their kind checked later, when the graph is built.
    const FLEXIBLE_KEYS: [&str; 5] = ["graph.", "gaze.target", "stream.", "view.render_scale", "characters.clip"];
    let is_number = |value: &Value| value.is_integer() || value.is_float();

    let scene = Value::Table(EVERY_KEY.parse().unwrap());
    let mut locations = Vec::new();
    collect_locations(&scene, &[], &mut locations);
    assert!(locations.len() > 200);
    for location in &locations {
        let key = &location.dotted_key;
        for wrong_text in WRONG_VALUES {
            let wrong: Value = wrong_text.parse().unwrap();
            let mut spoilt = scene.clone();
            let right = std::mem::replace(value_at(&mut spoilt, location), wrong.clone());
            let Some(error) = error_for(&toml::to_string(&spoilt).unwrap()) else {
                let is_same_kind = right.same_type(&wrong) || (is_number(&right) && is_number(&wrong));
                let is_flexible = FLEXIBLE_KEYS.iter().any(|flexible| key.starts_with(flexible));
                assert!(is_same_kind || is_flexible, "{key} took {wrong_text}");
                continue;
            };
            let title = error.lines().next().unwrap().to_lowercase();
            assert!(title.starts_with(&format!("`{key}")), "{key} = {wrong_text}: {title}");
            for word in title.split(|letter: char| !letter.is_alphanumeric()) {
                assert!(!RUST_WORDS.split(' ').any(|banned| banned == word), "{key} = {wrong_text}: {title}");
            }
        }
    }
}

#[test]
fn text_in_another_encoding_is_refused_at_its_line_except_in_a_comment() {
    // 0xEB is "ë" in Windows-1252, and is not valid UTF-8.
    let error_for_bytes = |bytes: &[u8]| error_for(&files::decode_text(bytes));
    for bytes in [
        &b"[avatar]\npath = \"Zo\xEB.glb\""[..],
        b"[input]\nteleport = ['key_t', 'Zo\xEB']",
        b"[graph.parameters]\n'Zo\xEB' = 1",
        b"[graph.parameters]\nZo\xEB = 1",
    ] {
        let error = error_for_bytes(bytes).unwrap();
        assert!(error.contains("save the file as UTF-8") && error.contains("scene.toml:2:"), "{error}");
    }
    assert_eq!(error_for_bytes(b"# Zo\xEB\navatar.path = 'me.glb' # Zo\xEB"), None);
    assert_eq!(error_for("avatar.path = 'Zoë.glb'"), None);
}
