//! Tests of spring bones on a real VRM, as they are drawn. `vrm.rs` tests how they move, with no sample data.

use inhabit::glam::{Quat, Vec3};

use crate::graphics::{Sandbox, difference, pose_cells, pose_columns, tile};
use crate::support::{shared, succeeds};

#[test]
fn hair_swings_when_the_head_shakes_and_is_still_otherwise() {
    let Some((sandbox, avatar)) = Sandbox::new().zip(shared("avatars/vrm0_godette_lookat_blendshape.vrm")) else {
        return;
    };
    // Misspelling the springs' key gives the same avatar without springs, and leaves the file's length as it was.
    let mut stiff = std::fs::read(&avatar).unwrap();
    let key = b"secondaryAnimation";
    let key_start = stiff.windows(key.len()).position(|word| word == key).unwrap();
    stiff[key_start] = b'_';
    sandbox.write("stiff.vrm", stiff);
    // The head shakes once, from 0.5 s to 1 s.
    let row = |index: u16| {
        let time = f32::from(index) / 60.0;
        let yaw =
            if (0.5..1.0).contains(&time) { 0.7 * ((time - 0.5) * std::f32::consts::TAU * 2.0).sin() } else { 0.0 };
        format!("{time},{}\n", pose_cells(Vec3::Y * 1.6, Quat::from_rotation_y(yaw)))
    };
    sandbox.write("take.csv", format!("time,{}\n{}", pose_columns("head"), (0..180).map(row).collect::<String>()));
    sandbox.write("scene.toml", "");
    let [springy, stiff] = [avatar, sandbox.path("stiff.vrm")].map(|avatar| {
        let options = "--scene scene.toml --take take.csv --camera face --size 300x300 --at 0,0.78,2.9 --out out.png";
        succeeds(sandbox.inhabit().arg("render").arg(avatar).args(options.split(' ')));
        sandbox.picture("out.png")
    });
    // These are how much the springs change the picture at each of the three times.
    let [start, shaking, end] = [0, 1, 2].map(|index| difference(&tile(&springy, index, 3), &tile(&stiff, index, 3)));
    assert!(shaking > start + 0.002 && shaking > end + 0.002, "{start} {shaking} {end}");
}
