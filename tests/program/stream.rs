//! Tests of the VMC protocol on loopback. The other end is `tools/vmc_peer.py`, which uses python-osc.
//!
//! VMC uses Unity's left-handed space, which is the program's with Z negated.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::net::UdpSocket;
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use inhabit::Rigid;
use inhabit::glam::{Quat, Vec3};
use serde_json::Value;

use crate::graphics::Row;
use crate::screen::{ChildGuard, VirtualScreen};
use crate::support::{fixture, python_with, root, succeeds};

/// The numbers in each of one frame's messages. A key is the message's address without `/VMC/Ext/`, followed by any
/// name that the message holds, as in `Bone/Pos Hips`.
pub type VmcFrame = HashMap<String, Vec<f32>>;

/// A running `tools/vmc_peer.py`.
pub struct Peer {
    _process: ChildGuard,
    /// The port that the peer listens on.
    pub port: String,
    /// The lines that the peer prints: one for each frame that it receives.
    lines: Receiver<String>,
}

impl Peer {
    const TIMEOUT: Duration = Duration::from_secs(90);

    /// Starts a peer that answers each frame on `answer_port`, with the messages that `options` ask for. Without
    /// python-osc, skips the test and returns `None`.
    pub fn start(answer_port: u16, options: &str) -> Option<Self> {
        let mut python = python_with("pythonosc")?;
        python.arg(root().join("tools/vmc_peer.py")).args(["--listen", "0", "--answer", &answer_port.to_string()]);
        let mut process = ChildGuard::spawn(python.args(options.split_whitespace()).stdout(Stdio::piped()));
        // A thread reads the output, so that the peer never blocks on a full pipe, and so that a wait can time out.
        let (sender, lines) = mpsc::channel();
        let output = BufReader::new(process.child.stdout.take().unwrap());
        std::thread::spawn(move || {
            for line in output.lines().map_while(Result::ok) {
                if sender.send(line).is_err() {
                    break;
                }
            }
        });
        let port = lines.recv_timeout(Self::TIMEOUT).unwrap();
        Some(Self { _process: process, port, lines })
    }

    /// The frames that the peer receives. They end after 2,000, so that a search which finds nothing fails.
    pub fn frames(&self) -> impl Iterator<Item = VmcFrame> {
        std::iter::from_fn(|| self.lines.recv_timeout(Self::TIMEOUT).ok()).take(2000).map(|line| parse_frame(&line))
    }
}

/// Parses a JSON list of messages, each of which is a list of its address and its arguments.
fn parse_frame(line: &str) -> VmcFrame {
    let mut frame = VmcFrame::new();
    for message in serde_json::from_str::<Vec<Vec<Value>>>(line).unwrap() {
        let words: Vec<&str> = message.iter().filter_map(Value::as_str).collect();
        let numbers = message.iter().filter_map(Value::as_f64).map(|number| number as f32).collect();
        frame.insert(words.join(" ").replace("/VMC/Ext/", ""), numbers);
    }
    frame
}

pub fn free_port() -> u16 {
    UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// The position in Unity's world of the last bone of `chain`, which names the bones from the hips on, with spaces
/// between them. `armature_scale` is that of any node above the hips in the receiver's copy of the avatar.
fn position_in_unity(frame: &VmcFrame, armature_scale: f32, chain: &str) -> Vec3 {
    // A message holds a position and then a quaternion, both relative to the bone's parent.
    let local = |key: &str| Rigid::new(Vec3::from_slice(&frame[key]), Quat::from_slice(&frame[key][3..]));
    let mut in_armature = Rigid::IDENTITY;
    for bone in chain.split(' ') {
        in_armature = in_armature * local(&format!("Bone/Pos {bone}"));
    }
    local("Root/Pos root") * (in_armature.position * armature_scale) / room_scale(frame)
}

/// The scale that follows the root's pose. It is that of the room, so a receiver divides every length by it.
fn room_scale(frame: &VmcFrame) -> Vec3 {
    Vec3::from_slice(&frame["Root/Pos root"][7..])
}

/// The body in one frame, as it was sent and as `solve` gives it.
pub struct SentBody {
    pub frame: VmcFrame,
    solved: Row,
}

impl SentBody {
    /// Streams the scene `scene_text` until the mouse has raised the right hand, so that the pose is not symmetrical.
    /// Returns the last frame, or `None` if the test is skipped.
    pub fn capture(screen: &VirtualScreen, scene_text: &str) -> Option<Self> {
        let peer = Peer::start(free_port(), "")?;
        let stream = format!("stream.vmc = '127.0.0.1:{}'", peer.port);
        let spawn = "spawn = { position = [2, 0, -1], yaw_degrees = 30 }";
        // Bones are sent at their own lengths, so they add up to the solved body only if nothing stretches them.
        let rig = "avatar.fit = 'height'\navatar.rig = { arm_stretch = 0, leg_stretch = 0 }";
        screen.sandbox.write("scene.toml", [&stream, spawn, rig, scene_text].join("\n"));
        let _ = std::fs::remove_file(screen.sandbox.path("live.csv"));
        let program = screen.open_and_record(&["--desktop", "--scene", "scene.toml"]);
        screen.hold_until(&["x"], "mousemove 120 40", |row| row.number("right_y") > 1.1);
        screen.xdotool("key Escape");
        screen.wait_for_exit(program);
        succeeds(screen.inhabit().args(["solve", "live.csv", "--out", "body.csv"]));

        let solved = screen.sandbox.rows("body.csv").pop().unwrap();
        // On a busy computer the peer may lose the packet that has an earlier frame's time.
        let is_solved_time = |time: &Vec<f32>| (time[0] - solved.number("time")).abs() < 1e-4;
        let frame = peer.frames().find(|frame| frame.get("T").is_some_and(is_solved_time)).unwrap();
        Some(Self { frame, solved })
    }

    /// The position that was sent for `bone`, relative to its parent.
    pub fn offset(&self, bone: &str) -> Vec3 {
        Vec3::from_slice(&self.frame[&format!("Bone/Pos {bone}")])
    }

    /// Fails unless a receiver puts the end of `chain` where `solve` puts `bone`. See [`position_in_unity`].
    #[track_caller]
    pub fn assert_arrives(&self, bone: &str, armature_scale: f32, chain: &str) {
        let sent = position_in_unity(&self.frame, armature_scale, chain);
        let solved = self.solved.position(bone);
        assert!(sent.abs_diff_eq(solved.with_z(-solved.z), 1e-3), "{bone} is sent at {sent} and solved at {solved}");
    }
}

#[test]
fn the_solved_body_arrives_in_unitys_space_and_names() {
    let Some(screen) = VirtualScreen::new((160, 120)) else { return };
    let Some(body) = SentBody::capture(&screen, "") else { return };
    let trunk = "Hips Spine Chest UpperChest";
    let right_arm = "RightShoulder RightUpperArm RightLowerArm RightHand";
    for (bone, chain) in [
        ("head", format!("{trunk} Neck Head")),
        ("leftToes", "Hips LeftUpperLeg LeftLowerLeg LeftFoot LeftToes".into()),
        ("rightThumbDistal", format!("{trunk} {right_arm} RightThumbProximal RightThumbIntermediate RightThumbDistal")),
    ] {
        body.assert_arrives(bone, 1.0, &chain);
    }
    // A receiver keeps its own bones' offsets, so the local axes must be those of a VRM in Unity, which faces +Z with
    // its right arm along +X.
    let frame = &body.frame;
    let hips_rotation = Quat::from_slice(&frame["Bone/Pos Hips"][3..]);
    assert!(body.offset("RightHand").normalize().x > 0.99);
    assert!(body.offset("LeftToes").z > 0.05 && hips_rotation.w.abs() > 0.95);
    assert!(frame["OK"][0] == 1.0);
    assert!(["A", "Joy", "Sorrow", "Blink_L"].iter().all(|name| frame.contains_key(&format!("Blend/Val {name}"))));
}

#[test]
fn a_small_avatar_is_sent_at_its_own_size_with_the_scale_in_the_root() {
    /// In the file, a node above the hips shrinks a doll of the wearer's size by this much.
    const SHRINKAGE: f32 = 0.7;

    let Some(screen) = VirtualScreen::new((160, 120)) else { return };
    std::fs::copy(fixture("avatars/small.vrm"), screen.sandbox.path("small.vrm")).unwrap();
    // Raw bones are the file's own, which that node has yet to shrink. Normalised ones have the scale applied.
    for (normalised, armature_scale) in [(false, SHRINKAGE), (true, 1.0)] {
        let scene = format!("avatar.path = 'small.vrm'\nstream.vmc_normalised = {normalised}");
        let Some(body) = SentBody::capture(&screen, &scene) else { return };
        let [hips, knee] = ["Hips", "LeftLowerLeg"].map(|bone| body.offset(bone) * armature_scale);
        let scale = room_scale(&body.frame);
        assert!((hips.y - 0.665).abs() < 0.02, "{scene}: {hips}");
        // The file's knee is a little bent, and a normalised one is straight.
        let expected_knee = if normalised { Vec3::new(0.0, -0.2801, 0.0) } else { Vec3::new(0.0, -0.28, 0.007) };
        assert!(knee.abs_diff_eq(expected_knee, 1e-4), "{scene}: {knee}");
        assert!(scale.abs_diff_eq(Vec3::splat(SHRINKAGE), 0.03), "{scene}: {scale}");
        body.assert_arrives("leftToes", armature_scale, "Hips LeftUpperLeg LeftLowerLeg LeftFoot LeftToes");
        body.assert_arrives("head", armature_scale, "Hips Spine Chest Neck Head");
    }
}

#[test]
fn a_tracker_and_face_weights_move_the_avatar_and_are_recorded() {
    let listen_port = free_port();
    let options = "--tracker human://LEFT_FOOT -0.1 0.4 0.3 --weight Joy 0.75 --weight O 0.5";
    let Some((screen, peer)) = VirtualScreen::new((160, 120)).zip(Peer::start(listen_port, options)) else { return };
    screen.sandbox.write("scene.toml", format!("[stream]\nvmc = {}\nvmc_listen = {listen_port}", peer.port));
    let _program = screen.open_and_record(&["--desktop", "--scene", "scene.toml"]);
    let row =
        screen.wait_for_row("what was sent", |row| row.number("face_happy") == 0.75 && row.number("left_foot_y") > 0.0);
    assert_eq!((row.position("left_foot"), row.number("mouth_oh")), (Vec3::new(-0.1, 0.4, -0.3), 0.5));
    // The body that comes back must show what the peer sent.
    let foot = |frame: &VmcFrame| position_in_unity(frame, 1.0, "Hips LeftUpperLeg LeftLowerLeg LeftFoot");
    let tracker = Vec3::new(-0.1, 0.4, 0.3);
    assert!(peer.frames().any(|frame| frame["Blend/Val Joy"] == [0.75] && foot(&frame).distance(tracker) < 0.03));

    #[cfg(target_os = "linux")]
    {
        // The kernel's list of sockets spells 127.0.0.1 as 0100007F.
        let sockets = std::fs::read_to_string("/proc/net/udp").unwrap();
        assert!(sockets.contains(&format!(": 0100007F:{listen_port:04X} ")), "it listens beyond loopback:\n{sockets}");
    }
}
