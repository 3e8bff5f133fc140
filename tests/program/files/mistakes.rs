//! Tests that spoil each key of a scene in turn, and check that the error names the key and shows its line.

use std::ops::Range;

use inhabit::Scene;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Folder;

const SCENE: &str = include_str!("every_key.toml");

/// A key's name, and the bytes of `SCENE` that hold it.
type Key = Spanned<String>;

/// A number in `SCENE`.
struct NumberInScene {
    /// The key whose value is, or contains, the number.
    key: Key,
    span: Range<usize>,
}

/// Every key and every number in `SCENE`.
#[derive(Default)]
struct SceneOutline {
    keys: Vec<Key>,
    numbers: Vec<NumberInScene>,
}

impl SceneOutline {
    fn new() -> Self {
        let mut outline = Self::default();
        outline.add_table(DeTable::parse(SCENE).unwrap().get_ref());
        outline
    }

    fn add_table(&mut self, table: &DeTable) {
        for (key, value) in table {
            let key = Spanned::new(key.span(), key.get_ref().to_string());
            self.add_value(&key, value);
            self.keys.push(key);
        }
    }

    fn add_value(&mut self, key: &Key, value: &Spanned<DeValue>) {
        match value.get_ref() {
            DeValue::Integer(_) | DeValue::Float(_) => {
                self.numbers.push(NumberInScene { key: key.clone(), span: value.span() });
            }
            DeValue::Array(items) => {
                for item in items {
                    self.add_value(key, item);
                }
            }
            DeValue::Table(table) => self.add_table(table),
            _ => {}
        }
    }
}

/// Loads `SCENE` with `replacement` in place of `span`, asserts that the error points at the line of `key`, and returns
/// the error's first line.
fn error_title(folder: &Folder, key: &Key, span: Range<usize>, replacement: &str) -> String {
    let mut text = SCENE.to_owned();
    text.replace_range(span, replacement);
    let Err(error) = Scene::load(&folder.write("scene.toml", text)) else { panic!("{key} took {replacement}") };
    let message = error.to_string();
    let line = SCENE[..key.span().end].lines().count();
    assert!(message.contains(&format!("scene.toml:{line}:")), "{key} is on line {line}: {message}");
    message.lines().next().unwrap().to_owned()
}

#[test]
fn every_number_is_refused_by_name_if_it_is_not_finite_or_is_out_of_range() {
    let folder = Folder::new();
    Scene::load(&folder.write("scene.toml", SCENE)).unwrap();
    let numbers = SceneOutline::new().numbers;
    assert!(numbers.len() > 100);
    for NumberInScene { key, span } in numbers {
        for wrong in ["nan", "inf", "1e9", "-1e9"] {
            let title = error_title(&folder, &key, span.clone(), wrong);
            assert!(title.contains(&format!("{key}`")), "{key} = {wrong}: {title}");
        }
    }
}

#[test]
fn every_misspelt_key_is_answered_with_the_right_one() {
    let folder = Folder::new();
    // The user chose these names for a parameter, two blend spaces and a state, so no spelling of them is wrong.
    let users_names = ["mood", "line", "plane", "still"];
    for key in SceneOutline::new().keys.iter().filter(|key| !users_names.contains(&key.get_ref().as_str())) {
        let last_letter = key.get_ref().chars().last().unwrap();
        let misspelt = format!("{key}{last_letter}");
        let title = error_title(&folder, key, key.span(), &misspelt);
        assert!(title.contains(&format!("did you mean `{key}`?")), "{misspelt}: {title}");
    }
}

#[test]
fn a_mistake_in_a_graph_is_shown_in_its_own_file() {
    let folder = Folder::new();
    folder.write("mine.toml", "[[layers]]\nname = 'a'\ntransitions = [\n{ from = 'a', to = 'b', blend_time = -1 },\n]");
    let message = Scene::load(&folder.write("scene.toml", "graph.path = 'mine.toml'")).unwrap_err().to_string();
    assert!(message.contains("mine.toml:4:") && message.contains("`layers.transitions.blend_time`"), "{message}");
}
