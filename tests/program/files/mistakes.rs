//! What is said of a mistake in TOML, for every key in turn.

use std::ops::Range;

use inhabit::Scene;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Folder;

const SCENE: &str = include_str!("every_key.toml");

type Key = Spanned<String>;

/// Every key, and each number with the key that it belongs to.
fn survey(key: &Key, value: &Spanned<DeValue>, keys: &mut Vec<Key>, numbers: &mut Vec<(Key, Range<usize>)>) {
    match value.get_ref() {
        DeValue::Integer(_) | DeValue::Float(_) => numbers.push((key.clone(), value.span())),
        DeValue::Array(items) => items.iter().for_each(|item| survey(key, item, keys, numbers)),
        DeValue::Table(table) => {
            for (key, value) in table {
                let key = Spanned::new(key.span(), key.get_ref().to_string());
                survey(&key, value, keys, numbers);
                keys.push(key);
            }
        }
        _ => {}
    }
}

fn surveyed() -> (Vec<Key>, Vec<(Key, Range<usize>)>) {
    let (mut keys, mut numbers) = (Vec::new(), Vec::new());
    let whole = Spanned::new(0..0, DeValue::Table(DeTable::parse(SCENE).unwrap().into_inner()));
    survey(&Spanned::new(0..0, String::new()), &whole, &mut keys, &mut numbers);
    (keys, numbers)
}

/// The first line of what is said when `span` is replaced, once the message is seen to point at the line of `key`.
fn complaint(folder: &Folder, key: &Key, span: Range<usize>, replacement: &str) -> String {
    let mut text = SCENE.to_owned();
    text.replace_range(span, replacement);
    let Err(error) = Scene::load(&folder.write("scene.toml", text)) else { panic!("{key} took {replacement}") };
    let (message, line) = (error.to_string(), SCENE[..key.span().end].lines().count());
    assert!(message.contains(&format!("scene.toml:{line}:")), "{key} is on line {line}: {message}");
    message.lines().next().unwrap().to_owned()
}

#[test]
fn every_number_is_refused_by_name_if_it_is_not_finite_or_is_out_of_range() {
    let (folder, (_, numbers)) = (Folder::new(), surveyed());
    Scene::load(&folder.write("scene.toml", SCENE)).unwrap();
    assert!(numbers.len() > 100);
    for (key, span) in numbers {
        for wrong in ["nan", "inf", "1e9", "-1e9"] {
            let title = complaint(&folder, &key, span.clone(), wrong);
            assert!(title.contains(&format!("{key}`")), "{key} = {wrong}: {title}");
        }
    }
}

#[test]
fn every_misspelt_key_is_answered_with_the_right_one() {
    let (folder, (keys, _)) = (Folder::new(), surveyed());
    // These are the user's own names, which can be anything.
    let chosen = ["mood", "line", "plane", "still"];
    for key in keys.iter().filter(|key| !chosen.contains(&key.get_ref().as_str())) {
        let doubled = format!("{key}{}", key.get_ref().chars().last().unwrap());
        let title = complaint(&folder, key, key.span(), &doubled);
        assert!(title.contains(&format!("did you mean `{key}`?")), "{doubled}: {title}");
    }
}

#[test]
fn a_mistake_in_a_graph_is_shown_in_its_own_file() {
    let folder = Folder::new();
    folder.write("mine.toml", "[[layers]]\nname = 'a'\ntransitions = [\n{ from = 'a', to = 'b', blend_time = -1 },\n]");
    let message = Scene::load(&folder.write("scene.toml", "graph.path = 'mine.toml'")).unwrap_err().to_string();
    assert!(message.contains("mine.toml:4:") && message.contains("`layers.transitions.blend_time`"), "{message}");
}
