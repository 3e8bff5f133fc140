//! Regression tests for the faults that fuzzing has found. Each rebuilds only the part of the input that mattered.

use serde_json::{Value, json};

use super::{Folder, android, bvh, data_uri};
use crate::support::refuses;

/// The built-in avatar, with `key` of the node called `name` set to `value`.
fn altered_avatar(name: &str, key: &str, value: Value) -> String {
    let (mut avatar, buffer) = android();
    avatar["buffers"][0]["uri"] = data_uri(&buffer).into();
    let node = avatar["nodes"].as_array_mut().unwrap().iter_mut().find(|node| node["name"] == name).unwrap();
    node[key] = value;
    avatar.to_string()
}

/// Runs the fuzzer's target on `model`, which must not panic. Returns the error with which `inspect` refuses the model.
fn model_error(model: &str) -> String {
    inhabit::fuzz::model(model.as_bytes());
    let folder = Folder::new();
    folder.write("model", model);
    refuses(&mut folder.run(&["inspect", "model"]))
}

/// Runs the fuzzer's target on `clip`, which must not panic. Returns the error from loading a scene that uses the clip.
fn clip_error(clip: &str) -> String {
    inhabit::fuzz::clip(clip.as_bytes());
    let folder = Folder::new();
    folder.write("clip", clip);
    inhabit::Scene::load(&folder.write("scene.toml", "graph.clips.a.path = 'clip'")).unwrap_err().to_string()
}

#[test]
fn numbers_that_are_finite_but_whose_products_are_not() {
    for (node, key, value) in [
        ("RightEye", "translation", json!([0, -3e38, 0])),
        ("RightLeg", "translation", json!([1e19, 0, 0])),
        ("Head", "scale", json!([3e38, 3e38, 3e38])),
    ] {
        assert!(model_error(&altered_avatar(node, key, value)).contains("over the limit of 10000000 units"), "{node}");
    }
}

#[test]
fn a_body_out_of_all_proportion() {
    assert!(
        model_error(&altered_avatar("LeftHandIndex2", "translation", json!([1e6, 0, 0]))).contains("far from the rest")
    );
    // The first two joints' channels become positions, which then move by 4 million units a frame.
    let flung = bvh(4e6).replacen("Zrotation", "Yposition", 2);
    assert!(clip_error(&flung).contains("fling a bone"));
}
