//! Tests of the same files saved in other encodings and under odd names, and of the wrong files that people give.

use super::{Folder, TAKE_HEADER, android, bvh};
use crate::support::{refuses, succeeds};

/// Three rows of a take, to go under `TAKE_HEADER`.
const ROWS: &str = "0,0,1.5,0,0,0,0,1\n0.1,0.25,1.45,0,0,0,0,1\n0.2,0.5,1.4,0,0,0,0,1\n";

/// A short take as the program records one, with its format and its calibration in notes at the top.
fn recorded_take() -> String {
    let calibration = r#"{"version":1,"eye_height":1.75,"wrist_span":1.5}"#;
    format!("# inhabit take 1\n# calibration: {calibration}\n{TAKE_HEADER}{ROWS}")
}

/// Encodes `text` as UTF-16, in the byte order of `to_bytes`.
fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

/// The ways in which editors save text: UTF-8 and UTF-16, with and without a byte order mark (U+FEFF) or Windows line
/// endings. The first is plain UTF-8.
const ENCODINGS: [fn(&str) -> Vec<u8>; 6] = [
    |text| text.into(),
    |text| format!("\u{feff}{text}").into(),
    |text| text.replace('\n', "\r\n").into(),
    |text| utf16(&format!("\u{feff}{text}").replace('\n', "\r\n"), u16::to_le_bytes),
    |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
    |text| utf16(text, u16::to_le_bytes),
];

#[test]
fn no_encoding_and_no_odd_path_changes_the_body() {
    let (mut avatar, buffer) = android();
    avatar["buffers"][0]["uri"] = r"mes données\k%C3%B6rper 1.bin".into();
    let scene = r#"
        avatar.path = 'アバター\my self.gltf'
        graph.path = "réglages\\my graph.toml"
        characters = [{ name = "Zoë", clip = "lean" }]
    "#;
    let graph = include_str!("../../../config/graph.toml").to_owned() + "\n[clips.lean]\npath = '..\\клипы\\a b.bvh'\n";
    let bodies = ENCODINGS.map(|encode| {
        let folder = Folder::new();
        folder.write("a b/アバター/mes données/körper 1.bin", &buffer);
        folder.write("a b/アバター/my self.gltf", encode(&format!("{avatar:#}")));
        folder.write("a b/клипы/a b.bvh", encode(&bvh(5.0)));
        folder.write("a b/réglages/my graph.toml", encode(&graph));
        folder.write("a b/scène.toml", encode(scene));
        folder.write("prise é.csv", encode(&recorded_take()));
        let wearer = folder.solve(&["prise é.csv", "--scene", "a b/scène.toml"]);
        wearer + &folder.solve(&["prise é.csv", "--scene", "a b/scène.toml", "--character", "Zoë"])
    });
    // The wearer and the character each have a header and three rows.
    assert_eq!(bodies[0].lines().count(), 8);
    for (index, body) in bodies.iter().enumerate() {
        assert!(*body == bodies[0], "encoding {index}");
    }
}

#[test]
fn a_take_keeps_its_rows_and_its_calibration_through_a_spreadsheet() {
    let folder = Folder::new();
    let take = recorded_take();
    let read = |text: &str| {
        let reader = inhabit::TakeReader::open(&folder.write("take.csv", text)).unwrap();
        (reader.calibration(), reader.map(Result::unwrap).collect::<Vec<_>>())
    };
    let plain = read(&take);
    let (calibration, frames) = &plain;
    assert!(calibration.is_some() && frames.len() == 3);
    // A spreadsheet splits the notes at their commas, changes their quotes, and pads them to the width of the table.
    let requoted =
        "# inhabit take 1,,,,,,,\n\"# calibration: {\"\"version\"\":1\",eye_height:1.75,wrist_span:1.5},,,,,\n";
    for text in [
        take.replace(',', ";").replace('.', ","),
        take.replace(',', "\t"),
        take.replace('\n', "\r"),
        take.replace(TAKE_HEADER, &TAKE_HEADER.to_uppercase()),
        take.replace('\n', "\n\n,,,\n"),
        format!("Monday, in the studio\n{take}"),
        format!("{requoted}{TAKE_HEADER}{ROWS}\"# good, that one\",,,,,,,\n"),
    ] {
        assert_eq!(read(&text), plain, "{text}");
    }
}

/// Gives the file `name` to the program as an avatar, a scene, a take, a sound, a clip, a graph and an environment map.
/// Returns the error message from each attempt.
fn errors_from_each_use(folder: &Folder, name: &str) -> Vec<String> {
    folder.write("take.csv", recorded_take());
    let commands: [&[&str]; 4] = [
        &["inspect", name],
        &["check", name],
        &["solve", name, "--out", "body.csv"],
        &["solve", "take.csv", "--voice", name, "--out", "body.csv"],
    ];
    let mut messages: Vec<_> = commands.iter().map(|command| refuses(&mut folder.run(command))).collect();
    for key in ["avatar.path", "voice.path", "graph.clips.mine.path", "graph.path", "light.environment"] {
        let scene = folder.write("scene.toml", format!("{key} = '{name}'"));
        messages.push(inhabit::Scene::load(&scene).unwrap_err().to_string());
    }
    messages
}

#[test]
fn a_wrong_file_is_named_wherever_it_is_given() {
    let folder = Folder::new();
    folder.write("page", "\r\n<!DOCTYPE HTML>\n<title>404</title>");
    folder.write("denied", "<?xml version=\"1.0\"?>\n<Error><Code>AccessDenied</Code></Error>");
    folder.write("pointer", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n");
    folder.write("archive", b"PK\x03\x04\x14\0\0\0");
    folder.write("link", "https://models.readyplayer.me/0123.glb\n");
    for (name, expected) in [
        ("page", "web page"),
        ("denied", "web page"),
        ("pointer", "Git LFS pointer"),
        ("archive", "zip archive"),
        ("link", "Ready Player Me URL"),
        ("https://models.readyplayer.me/0123.glb?lod=1", "closed on 31 January 2026"),
        ("models.readyplayer.me/0123.glb", "Ready Player Me URL"),
        ("https://example.invalid/me.glb", "it is a URL"),
        (".", "it is a folder"),
    ] {
        for message in errors_from_each_use(&folder, name) {
            assert!(message.contains(expected) && message.contains(name), "{name}: {message}");
        }
    }
}

#[test]
#[cfg(unix)]
fn pipes_devices_and_drives_are_named_and_never_waited_for() {
    let folder = Folder::new();
    succeeds(std::process::Command::new("mkfifo").arg(folder.path("pipe")));
    for (name, expected) in [("pipe", "a pipe"), ("/dev/zero", "a device"), (r"C:\Users\me.glb", "a Windows path")] {
        for message in errors_from_each_use(&folder, name) {
            assert!(message.contains(expected), "{name}: {message}");
        }
    }
}

#[test]
fn only_an_unescaped_backslash_gets_the_hint() {
    let folder = Folder::new();
    // In TOML, a backslash between double quotes starts an escape. The hint is to use single quotes.
    for (path, hinted) in [
        (r#""C:\Users\me.glb""#, true),
        (r#""models\me.glb""#, true),
        (r#""models\new\robot.glb""#, true),
        (r#""models\""#, true),
        (r#""models\\me.glb""#, false),
        (r"'models\me.glb'", false),
    ] {
        let scene = folder.write("scene.toml", format!("[avatar]\npath = {path}\n"));
        let message = inhabit::Scene::load(&scene).unwrap_err().to_string();
        assert!(message.contains("scene.toml:2") && message.contains("single quotes") == hinted, "{message}");
    }
}
