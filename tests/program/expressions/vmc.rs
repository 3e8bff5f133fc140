//! The face, the gaze and a VRM's own bones over the VMC protocol, on loopback. `stream` has the peer at the other end.

use std::net::UdpSocket;

use inhabit::glam::{Quat, Vec3};
use rosc::{OscMessage, OscPacket, OscType};
use serde_json::{Value, json};

use super::{
    ARKIT_AVATAR, END, META_SHAPES, MorphAnimation, assert_recorded, distinct_weights, mean_weights, write_doll,
};
use crate::screen::{VirtualScreen, wait_for};
use crate::stream::{Peer, SentBody, VmcFrame, free_port};
use crate::support::{shared, succeeds};

const SIZE: (u32, u32) = (160, 120);

/// The name of `shape` in "perfect sync": `JawOpen` for `jawOpen`.
fn capitalised(shape: &str) -> String {
    shape[..1].to_uppercase() + &shape[1..]
}

#[test]
fn all_52_shapes_are_received_shown_sent_on_and_replayed() {
    let Some((screen, avatar)) = VirtualScreen::new(SIZE).zip(shared(ARKIT_AVATAR)) else { return };
    let weights = mean_weights(META_SHAPES, &distinct_weights(70));
    assert_eq!(weights.len(), 52);
    // Senders differ in the case of a name's first letter, so this one uses both.
    let options = weights.iter().enumerate().map(|(index, (shape, weight))| {
        format!("--weight {} {weight}", if index % 2 == 0 { capitalised(shape) } else { shape.clone() })
    });
    let listen_port = free_port();
    let Some(peer) = Peer::start(listen_port, &options.collect::<Vec<_>>().join(" ")) else { return };
    let stream = format!("[stream]\nvmc = {}\nvmc_listen = {listen_port}", peer.port);
    screen.sandbox.write("scene.toml", format!("avatar.path = {avatar:?}\n{stream}"));

    let program = screen.open_and_record(&["--desktop", "--scene", "scene.toml"]);
    let first = screen.wait_for_row("the face", |row| row.number("face_jaw_open") > 0.0);
    assert_recorded(&first, &weights);
    let has_weights = |frame: VmcFrame| {
        weights.iter().all(|(shape, weight)| frame[&format!("Blend/Val {}", capitalised(shape))] == [*weight])
    };
    assert!(peer.frames().any(has_weights));
    screen.wait_for_row("the face to fade in", |row| row.number("time") > first.number("time") + 0.5);
    screen.xdotool("key Escape");
    screen.wait_for_exit(program);
    MorphAnimation::export(&screen.sandbox.path(""), &["live.csv"]).assert_shows(END, weights.clone());

    // The replay has only the take to go by.
    screen.sandbox.write("scene.toml", format!("avatar.path = {avatar:?}"));
    succeeds(screen.inhabit().args(["--desktop", "--replay", "live.csv", "--record", "again.csv"]));
    MorphAnimation::export(&screen.sandbox.path(""), &["again.csv"]).assert_shows(END, weights);
}

#[test]
fn a_gaze_is_received_as_eye_bones_and_as_a_point() {
    let Some(screen) = VirtualScreen::new(SIZE) else { return };
    // In Unity's space, this turns an eye to the right and downwards.
    let rotation = Quat::from_rotation_y(0.3) * Quat::from_rotation_x(0.2);
    let quaternion = rotation.to_array().map(|number| number.to_string()).join(" ");
    let eye_bones = format!("--bone LeftEye {quaternion} --bone RightEye {quaternion}");
    // The point is to the left and upwards, and wins over the bones.
    let point = format!("{eye_bones} --look -1 0.5 2");
    for (options, in_unity) in [(eye_bones, rotation * Vec3::Z), (point, Vec3::new(-1.0, 0.5, 2.0).normalize())] {
        let listen_port = free_port();
        let Some(peer) = Peer::start(listen_port, &options) else { return };
        screen.sandbox.write("scene.toml", format!("[stream]\nvmc = {}\nvmc_listen = {listen_port}", peer.port));
        let _ = std::fs::remove_file(screen.sandbox.path("live.csv"));
        let _program = screen.open_and_record(&["--desktop", "--scene", "scene.toml"]);
        screen.wait_for_row(&options, |row| row.position("gaze").abs_diff_eq(in_unity.with_z(-in_unity.z), 1e-3));
    }
}

#[test]
fn one_press_takes_the_resting_face_as_neutral() {
    let Some(screen) = VirtualScreen::new(SIZE) else { return };
    let listen_port = free_port();
    screen.sandbox.write("scene.toml", format!("stream.vmc_listen = {listen_port}"));
    let _program = screen.open_and_record(&["--desktop", "--scene", "scene.toml"]);

    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let send = |address: &str, args: Vec<OscType>| {
        let packet = OscPacket::Message(OscMessage { addr: format!("/VMC/Ext/Blend/{address}"), args });
        socket.send_to(&rosc::encoder::encode(&packet).unwrap(), ("127.0.0.1", listen_port)).unwrap();
    };
    // This keeps sending one weight for the jaw and for a gaze shape, until the take has the `expected` two.
    let send_until = |weight: f32, expected: [f32; 2]| {
        wait_for(&format!("{weight} to become {expected:?}"), || {
            for shape in ["JawOpen", "EyeLookUpLeft"] {
                send("Val", vec![shape.into(), weight.into()]);
            }
            send("Apply", Vec::new());
            let row = screen.sandbox.rows("live.csv").pop()?;
            (["face_jaw_open", "face_eye_look_up_left"].map(|column| row.number(column)) == expected).then_some(())
        });
    };
    send_until(0.25, [0.25, 0.25]);
    screen.xdotool("key F5");
    // The jaw's range now starts from where it rested. Where the wearer looked is no part of their resting face.
    send_until(0.25, [0.0, 0.25]);
    send_until(0.625, [0.5, 0.625]);
    send_until(1.0, [1.0, 1.0]);
}

#[test]
fn a_vrm_whose_bones_are_turned_at_rest_is_sent_in_its_own_axes() {
    let Some(screen) = VirtualScreen::new(SIZE) else { return };
    // The upper arm's axes are turned, and the elbow makes up for that, so the doll is still in its T-pose.
    let turn = Quat::from_rotation_z(1.0) * Quat::from_rotation_x(0.5);
    let elbow = turn.inverse() * Vec3::new(-0.28, 0.0, 0.0);
    write_doll(&screen.sandbox.path("doll.vrm"), |document| {
        let mut set = |name: &str, property: &str, value: Value| {
            let nodes = document["nodes"].as_array_mut().unwrap();
            nodes.iter_mut().find(|node| node["name"] == name).unwrap()[property] = value;
        };
        set("rightUpperArm", "rotation", json!(turn));
        set("rightLowerArm", "rotation", json!(turn.inverse()));
        set("rightLowerArm", "translation", json!(elbow));
    });
    let Some(body) = SentBody::capture(&screen, "avatar.path = 'doll.vrm'") else { return };
    // Unity imports a VRM 1.0 by negating X.
    let sent_elbow = body.offset("RightLowerArm");
    assert!(sent_elbow.abs_diff_eq(elbow.with_x(-elbow.x), 1e-4), "{sent_elbow}");
    body.assert_arrives("rightHand", 1.0, "Hips Spine Chest RightShoulder RightUpperArm RightLowerArm RightHand");
}
