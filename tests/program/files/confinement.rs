//! Tests that a model can make the program read only files that are in or below the model's own folder.
#![cfg(unix)]

use std::os::unix::fs::symlink;

use serde_json::json;

use super::{Folder, android, png, textured};
use crate::support::{refuses, succeeds};

/// URIs by which a model in `model/` might try to reach the file `outside/NAME`: relative, percent-encoded, absolute
/// and Windows paths, `file:` URLs, and two symbolic links, which this function creates.
fn escaping_uris(folder: &Folder, name: &str) -> Vec<String> {
    let absolute = folder.path("outside").join(name).display().to_string();
    let mut uris = vec![
        format!("../outside/{name}"),
        format!("below/../../outside/{name}"),
        format!("%2e%2E%2foutside/{name}"),
        format!(r"..\outside\{name}"),
        format!("..%5Coutside%5C{name}"),
        format!(r"C:\outside\{name}"),
        format!("c:{name}"),
        format!("file://{absolute}"),
        format!("FILE:{absolute}"),
        absolute.replace('/', "%2F"),
        absolute.replace('/', "\\"),
        absolute,
    ];
    // One link leads to the file itself, and the other to its folder.
    symlink(format!("../outside/{name}"), folder.path("model").join(name)).unwrap();
    uris.push(name.into());
    symlink("../outside", folder.path("model").join("door")).unwrap();
    uris.push(format!("door/{name}"));
    uris
}

#[test]
fn a_buffer_outside_refuses_the_model() {
    let folder = Folder::new();
    let (mut avatar, buffer) = android();
    folder.write("outside/body.bin", &buffer);
    folder.write("model/below/body.bin", &buffer);
    let mut inspect = |uri: &str| {
        avatar["buffers"][0]["uri"] = uri.into();
        folder.write("model/me.gltf", avatar.to_string());
        folder.run(&["inspect", "model/me.gltf"])
    };
    succeeds(&mut inspect("./below/body.bin"));
    for uri in escaping_uris(&folder, "body.bin") {
        assert!(refuses(&mut inspect(&uri)).contains("outside its own folder"), "{uri}");
    }
    // A link that stays inside the model's folder is allowed.
    symlink("below/body.bin", folder.path("model/alias.bin")).unwrap();
    succeeds(&mut inspect("alias.bin"));
}

#[test]
fn an_image_outside_is_left_out() {
    let folder = Folder::new();
    let (mut avatar, buffer) = android();
    folder.write("model/body.bin", buffer);
    folder.write("model/below/skin.png", png(2, 2));
    folder.write("outside/skin.png", png(2, 2));
    avatar["buffers"][0]["uri"] = "body.bin".into();
    let uris = escaping_uris(&folder, "skin.png");
    let images = uris.iter().map(String::as_str).chain(["below/skin.png"]).map(|uri| json!({ "uri": uri }));
    folder.write("model/me.gltf", textured(avatar, images.collect()));
    let report = succeeds(&mut folder.run(&["inspect", "model/me.gltf", "--json"]));
    assert_eq!(report.matches("is left out").count(), uris.len(), "{report}");
    assert_eq!(report.matches("outside its own folder").count(), uris.len(), "{report}");
}
