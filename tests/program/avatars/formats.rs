//! FBX files, KTX2 textures, and primitives that share their vertices.

use super::{case, folder_with, inspect, mismatch, portrait};
use crate::graphics::Sandbox;
use crate::support::succeeds;

#[cfg(feature = "fbx")]
#[test]
fn an_fbx_avatar_has_the_bones_and_triangles_of_its_gltf_twin() {
    assert_eq!(inspect(&case("doll.fbx")), inspect(&case("doll.glb")));
}

#[cfg(feature = "fbx")]
#[test]
fn an_fbx_avatar_and_its_export_look_like_its_gltf_twin() {
    let Some(sandbox) = Sandbox::new() else { return };
    let mut solve = sandbox.inhabit();
    solve.arg("solve").arg(case("still.csv")).arg("--avatar").arg(case("doll.fbx"));
    succeeds(solve.args(["--out", "export.glb"]));
    let original = portrait(&sandbox, &case("doll.glb"), &[]);
    for twin in [case("doll.fbx"), sandbox.path("export.glb")] {
        let share = mismatch(&original, &portrait(&sandbox, &twin, &[]));
        assert!(share < 0.005, "{}: {share}", twin.display());
    }
}

/// The dolls with a KTX2 texture: the first in ETC1S, and the second in UASTC.
const KTX2_DOLLS: [&str; 2] = ["doll-ktx2.glb", "doll-uastc.glb"];

#[test]
fn avatars_with_ktx2_textures_load_like_their_png_twin() {
    for name in KTX2_DOLLS {
        assert_eq!(inspect(&case(name)), inspect(&case("doll-png.glb")), "{name}");
    }
}

#[test]
fn ktx2_textures_look_like_their_png_twin() {
    let Some(sandbox) = Sandbox::new() else { return };
    let original = portrait(&sandbox, &case("doll-png.glb"), &[]);
    // A doll with no texture is far from the original, so a texture that was left out could not pass.
    assert!(mismatch(&original, &portrait(&sandbox, &case("doll.glb"), &[])) > 0.3);
    for name in KTX2_DOLLS {
        let share = mismatch(&original, &portrait(&sandbox, &case(name), &[]));
        assert!(share < 0.005, "{name}: {share}");
    }
}

/// The dolls whose one set of vertices is used by one primitive, and by twenty.
const SHARING_DOLLS: [&str; 2] = ["shared-vertices-1.glb", "shared-vertices-20.glb"];

#[test]
fn primitives_that_share_vertices_are_exported_with_one_copy_of_them() {
    let [one, twenty] = SHARING_DOLLS.map(|name| {
        let folder = folder_with(&["still.csv", name]);
        succeeds(&mut folder.run(&["solve", "still.csv", "--avatar", name, "--out", "body.glb"]));
        let triangles = &inspect(&folder.path("body.glb"))["triangles"];
        assert_eq!(triangles, &inspect(&case(name))["triangles"], "{name}");
        folder.bytes("body.glb").len() as f32
    });
    assert!(one < 4e6 && twenty < 1.1 * one, "{one} and {twenty} bytes");
}

#[cfg(unix)]
#[test]
fn primitives_that_share_vertices_take_the_memory_of_one() {
    use crate::support::{own_folders, python_with};

    /// This script runs its arguments as a command, and prints that command's peak resident memory.
    const PEAK_MEMORY: &str = "import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";

    let mut peaks: Vec<f32> = Vec::new();
    for name in SHARING_DOLLS {
        let Some(mut python) = python_with("resource") else { return };
        let folder = folder_with(&["still.csv", name]);
        python.current_dir(folder.path("")).envs(own_folders(&folder.path("")));
        python.args(["-c", PEAK_MEMORY, env!("CARGO_BIN_EXE_inhabit")]);
        python.args(["solve", "still.csv", "--avatar", name, "--out", "body.glb"]);
        peaks.push(succeeds(&mut python).trim().parse().unwrap());
    }
    assert!(peaks[1] < 1.25 * peaks[0], "{peaks:?}");
}
