//! The VMC protocol, against python-osc on loopback.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::net::UdpSocket;
use std::process::Stdio;

use inhabit::Rigid;
use inhabit::glam::{Quat, Vec3};
use serde_json::Value;

use crate::desk::{Desk, Running};
use crate::support::{python_with, root, succeeds};

/// One frame's messages: the numbers of each, by the end of its address and any name.
type Frame = HashMap<String, Vec<f32>>;

/// A peer that answers to the port `answer`, the port that it listens on, and the frames that it hears.
fn peer(answer: u16, options: &str) -> Option<(Running, String, impl Iterator<Item = Frame> + use<>)> {
    let mut peer = python_with("pythonosc")?;
    peer.arg(root().join("tools/vmc_peer.py")).args(["--listen", "0", "--answer", &answer.to_string()]);
    let mut peer = Running(peer.args(options.split_whitespace()).stdout(Stdio::piped()).spawn().unwrap());
    let (sender, lines) = std::sync::mpsc::channel();
    let output = BufReader::new(peer.0.stdout.take().unwrap());
    std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let mut lines = std::iter::from_fn(move || lines.recv_timeout(std::time::Duration::from_secs(90)).ok());
    let message = |parts: Vec<Value>| {
        let words: Vec<_> = parts.iter().filter_map(Value::as_str).collect();
        (words.join(" ").replace("/VMC/Ext/", ""), parts.iter().filter_map(Value::as_f64).map(|it| it as f32).collect())
    };
    let frame = move |line: String| serde_json::from_str::<Vec<_>>(&line).unwrap().into_iter().map(message).collect();
    Some((peer, lines.next().unwrap(), lines.take(2000).map(frame)))
}

fn free_port() -> u16 {
    UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Composed as Unity composes a hierarchy.
fn in_unity(frame: &Frame, chain: &str) -> Rigid {
    let local = |name: String| Rigid::new(Vec3::from_slice(&frame[&name]), Quat::from_slice(&frame[&name][3..]));
    chain.split(' ').fold(local("Root/Pos root".into()), |parent, bone| parent * local(format!("Bone/Pos {bone}")))
}

#[test]
fn the_solved_body_arrives_in_unitys_space_and_names() {
    let Some((desk, (_peer, port, mut frames))) = Desk::new((160, 120)).zip(peer(free_port(), "")) else { return };
    desk.bench.write(
        "scene.toml",
        format!("stream.vmc = '127.0.0.1:{port}'\nspawn = {{ position = [2, 0, -1], yaw_degrees = 30 }}"),
    );
    let program = desk.start(&["--desktop", "--scene", "scene.toml"]);
    desk.hold(&["x"], "mousemove 120 40", |row| row.number("right_y") > 1.1);
    desk.xdotool("key Escape");
    desk.ends(program);
    succeeds(desk.inhabit().args(["solve", "live.csv", "--out", "body.csv"]));

    let last = desk.bench.rows("body.csv").pop().unwrap();
    let frame = frames.find(|frame| (frame["T"][0] - last.number("time")).abs() < 1e-4).unwrap();
    let trunk = "Hips Spine Chest UpperChest";
    for (bone, chain) in [
        ("head", format!("{trunk} Neck Head")),
        ("leftToes", "Hips LeftUpperLeg LeftLowerLeg LeftFoot LeftToes".into()),
        (
            "rightThumbDistal",
            format!(
                "{trunk} RightShoulder RightUpperArm RightLowerArm RightHand RightThumbProximal RightThumbIntermediate RightThumbDistal"
            ),
        ),
    ] {
        let (sent, solved) = (in_unity(&frame, &chain).position, last.position(bone));
        assert!(sent.abs_diff_eq(solved.with_z(-solved.z), 1e-3), "{bone} is sent at {sent} and solved at {solved}");
    }
    // A VRM in Unity faces +Z with its right arm along +X, and a receiver keeps its own bones' offsets.
    assert!(Vec3::from_slice(&frame["Bone/Pos RightHand"]).normalize().x > 0.99);
    assert!(frame["Bone/Pos LeftToes"][2] > 0.05 && frame["Bone/Pos Hips"][6].abs() > 0.95);
    assert!(
        frame["OK"][0] == 1.0
            && ["A", "Joy", "Sorrow", "Blink_L"].iter().all(|name| frame.contains_key(&format!("Blend/Val {name}")))
    );
}

#[test]
fn a_tracker_and_face_weights_move_the_avatar_and_are_recorded() {
    let (inlet, options) = (free_port(), "--tracker human://LEFT_FOOT -0.1 0.4 0.3 --weight Joy 0.75 --weight O 0.5");
    let Some((desk, (_peer, port, mut frames))) = Desk::new((160, 120)).zip(peer(inlet, options)) else { return };
    desk.bench.write("scene.toml", format!("[stream]\nvmc = {port}\nvmc_listen = {inlet}"));
    let _program = desk.start(&["--desktop", "--scene", "scene.toml"]);
    let row = desk.row("what was sent", |row| row.number("face_happy") == 0.75 && row.number("left_foot_y") > 0.0);
    assert_eq!((row.position("left_foot"), row.number("mouth_oh")), (Vec3::new(-0.1, 0.4, -0.3), 0.5));
    let foot = |frame: &Frame| in_unity(frame, "Hips LeftUpperLeg LeftLowerLeg LeftFoot").position;
    assert!(
        frames.any(|frame| frame["Blend/Val Joy"] == [0.75] && foot(&frame).distance(Vec3::new(-0.1, 0.4, 0.3)) < 0.03)
    );

    #[cfg(target_os = "linux")]
    {
        let sockets = std::fs::read_to_string("/proc/net/udp").unwrap();
        assert!(sockets.contains(&format!(": 0100007F:{inlet:04X} ")), "it listens beyond loopback:\n{sockets}");
    }
}
