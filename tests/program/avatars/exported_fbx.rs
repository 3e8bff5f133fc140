//! Real avatars that Blender has exported as FBX must look and move like their glTF originals.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{inspect, mismatch, portrait, solved_poses};
use crate::folder::Folder;
use crate::graphics::{Sandbox, difference, path_str};
use crate::support::{installed, root, shared, succeeds};

/// A sample avatar, and Blender's export of it.
struct FbxTwin {
    original: PathBuf,
    fbx: PathBuf,
    /// The scratch folder that holds the export.
    folder: Folder,
}

impl FbxTwin {
    /// Exports the sample avatar `name`, with its `textures` either "embedded" or "beside" it. Without Blender or the
    /// sample the test is skipped, and should return.
    fn export(name: &str, textures: &str) -> Option<Self> {
        let original = shared(&format!("avatars/{name}"))?;
        if !installed(&["blender"]) {
            return None;
        }
        let folder = Folder::new();
        let fbx = folder.path("avatar.fbx");
        let mut blender = Command::new("blender");
        blender.args(["--background", "--factory-startup", "--python-exit-code", "1", "--python"]);
        blender.arg(root().join("tests/blender/avatar_to_fbx.py")).arg("--").arg(&original).arg(&fbx).arg(textures);
        // Blender looks for its Python on the path, and must find the system's.
        succeeds(blender.env("PATH", "/usr/bin:/bin"));
        Some(Self { original, fbx, folder })
    }

    fn files(&self) -> [&Path; 2] {
        [&self.original, &self.fbx]
    }

    fn assert_same_rig(&self) {
        let [original, exported] = self.files().map(inspect);
        for key in ["bones", "triangles", "expressions", "morphs"] {
            assert_eq!(exported[key], original[key], "{key}");
        }
    }

    /// Fails unless every joint is within a millimetre and half a degree of the original's, through the demo's first
    /// eight seconds.
    fn assert_same_motion(&self) {
        let demo = root().join("assets/demo.csv");
        let [original, exported] = self.files().map(|avatar| {
            solved_poses(&self.folder.solve(&[
                path_str(&demo),
                "--avatar",
                path_str(avatar),
                "--to",
                "8",
                "--fps",
                "10",
            ]))
        });
        assert!(original.len() >= 80 && exported.len() == original.len());
        for (frame, (original, exported)) in original.iter().zip(&exported).enumerate() {
            assert!(original.contains_key("hips") && exported.keys().eq(original.keys()));
            for (bone, joint) in original {
                let metres = exported[bone].position.distance(joint.position);
                let degrees = exported[bone].rotation.angle_between(joint.rotation).to_degrees();
                assert!(metres < 0.001 && degrees < 0.5, "frame {frame}: {bone} is off by {metres} m and {degrees}°");
            }
        }
    }

    /// Fails if more than a fiftieth of the avatar's pixels differ, while it waves in the demo.
    fn assert_same_picture(&self, sandbox: &Sandbox) {
        let demo = root().join("assets/demo.csv");
        let options = ["--take", path_str(&demo), "--at", "3"];
        let [original, exported] = self.files().map(|avatar| portrait(sandbox, avatar, &options));
        let share = mismatch(&original, &exported);
        assert!(share < 0.02, "{share} of the avatar differs");
    }

    /// Fails unless the vowel "aa" changes a close-up of the face, and leaves the mouth looking like the original's.
    fn assert_same_open_mouth(&self, sandbox: &Sandbox) {
        let face = |avatar: &Path, mouth_aa: f32| {
            let header = "time,head_x,head_y,head_z,head_qx,head_qy,head_qz,head_qw,mouth_aa\n";
            let row = |frame: u8| format!("{},0,1.63,0,0,0,0,1,{mouth_aa}\n", f32::from(frame) / 30.0);
            sandbox.write("vowel.csv", header.to_owned() + &(0..=15).map(row).collect::<String>());
            portrait(sandbox, avatar, &["--take", "vowel.csv", "--at", "0.4", "--camera", "face"])
        };
        let [original, exported] = self.files().map(|avatar| face(avatar, 1.0));
        let when_open = difference(&original, &exported);
        let when_shut = difference(&original, &face(&self.fbx, 0.0));
        assert!(when_shut > 0.002 && when_open < when_shut / 4.0, "{when_open} open, and {when_shut} shut");
    }
}

#[test]
fn a_ready_player_me_avatar_with_blend_shapes_and_embedded_textures() {
    let Some(twin) = FbxTwin::export("rpm_male_apose_visemes_only.glb", "embedded") else { return };
    twin.assert_same_rig();
    twin.assert_same_motion();
    let Some(sandbox) = Sandbox::new() else { return };
    twin.assert_same_picture(&sandbox);
    twin.assert_same_open_mouth(&sandbox);
}

#[test]
fn a_mixamo_avatar_in_centimetres_with_its_textures_beside_it() {
    let Some(twin) = FbxTwin::export("mixamo_soldier_scale001.glb", "beside") else { return };
    twin.assert_same_rig();
    twin.assert_same_motion();
    let Some(sandbox) = Sandbox::new() else { return };
    twin.assert_same_picture(&sandbox);
}

#[test]
fn a_knight_whose_weapons_hang_from_its_bones_without_a_skin() {
    let Some(twin) = FbxTwin::export("kaykit_knight.glb", "beside") else { return };
    twin.assert_same_rig();
    twin.assert_same_motion();
    let Some(sandbox) = Sandbox::new() else { return };
    twin.assert_same_picture(&sandbox);
}
