//! An avatar's own morph targets and custom expressions, set by name from a scene and from the animation graph.

use super::{DOLL_BLINK_LEFT, DOLL_CUSTOM, END, MorphAnimation, face_take, write_doll_with_expression};
use crate::folder::Folder;
use crate::support::refuses;

/// A folder whose `scene.toml` wears a doll with the custom expression `Blush`, and goes on with `scene_text`.
fn blushing_doll(scene_text: &str) -> Folder {
    let folder = Folder::new();
    write_doll_with_expression(&folder.path("doll.vrm"), "Blush");
    folder.write("scene.toml", format!("avatar.path = 'doll.vrm'\n{scene_text}"));
    folder
}

fn export(folder: &Folder, take: &str) -> MorphAnimation {
    folder.write("take.csv", take);
    MorphAnimation::export(&folder.path(""), &["take.csv", "--scene", "scene.toml"])
}

#[test]
fn a_scene_sets_a_custom_expression_and_a_morph_target() {
    let folder = blushing_doll(&format!("[avatar.morphs]\nBlush = 0.6\n{DOLL_BLINK_LEFT} = 0.3"));
    let face = export(&folder, &face_take(10, "chosen", &[(5, "")]));
    for time in [0.0, END] {
        face.assert_shows(time, [(DOLL_CUSTOM, 0.6), (DOLL_BLINK_LEFT, 0.3)]);
    }
}

#[test]
fn a_graph_state_blends_over_the_scenes_weight_and_gives_it_back() {
    let folder = blushing_doll(
        "avatar.morphs.Blush = 0.2
        graph.parameters.shy = false
        [[graph.layers]]
        name = 'cheeks'
        mask = []
        default = 'off'
        states = { off = {}, on = { morphs = { Blush = 0.9 } } }
        transitions = [
            { from = 'off', to = 'on', when = 'shy', blend_time = 0.4 },
            { from = 'on', to = 'off', when = '!shy' },
        ]",
    );
    // Choosing a bool switches it over, here at 0.5 s and at 1.5 s.
    let face = export(&folder, &face_take(10, "chosen", &[(5, ""), (1, "shy"), (9, ""), (1, "shy"), (9, "")]));
    for (time, weight) in [(0.3, 0.2), (1.3, 0.9), (END, 0.2)] {
        face.assert_shows(time, [(DOLL_CUSTOM, weight)]);
    }
    let blending = face.weight(DOLL_CUSTOM, 0.65);
    assert!((0.25..0.85).contains(&blending), "{blending}");
}

#[test]
fn a_wrong_name_or_weight_is_explained() {
    for (line, words) in [("Blsh = 1", "did you mean `Blush`"), ("Blush = 2", "from 0 to 1")] {
        let folder = blushing_doll(&format!("[avatar.morphs]\n{line}"));
        let message = refuses(&mut folder.run(&["check", "scene.toml"]));
        assert!(message.contains("scene.toml") && message.contains(words), "{message}");
    }
}
