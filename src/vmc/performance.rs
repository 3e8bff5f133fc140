//! What is sent each frame.

use std::io;
use std::sync::LazyLock;

use rosc::{OscBundle, OscMessage, OscPacket, OscTime, OscType};

use super::names::{self, EXPRESSIONS};
use crate::humanoid::{Bone, PerBone};
use crate::math::Rigid;
use crate::simulation::Simulation;
use crate::tracking::TURN_AROUND;

/// Few enough for a bundle to cross a network in one piece.
const BUNDLED: usize = 14;
const AT_ONCE: OscTime = OscTime { seconds: 0, fractional: 1 };
static BONES: LazyLock<PerBone<String>> = LazyLock::new(|| PerBone::from_fn(names::unity_bone));

/// The messages of one frame. Each frame writes over those of the last, so that none allocates.
#[derive(Default)]
pub struct Performance {
    bundles: Vec<OscPacket>,
    count: usize,
    bytes: Vec<u8>,
}

impl Performance {
    pub fn tell(
        &mut self,
        simulation: &Simulation,
        seconds: f32,
        mut send: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        self.count = 0;
        // Loaded and calibrated, in the normal mode.
        self.put("/VMC/Ext/OK", None, [1, 3, 0]);
        self.put("/VMC/Ext/T", None, [seconds]);
        // The root takes what the sticks add, so a receiver that ignores it keeps the avatar in its picture.
        let root = simulation.place();
        self.put_place("/VMC/Ext/Root/Pos", "root", root);
        // In Unity a body at rest faces ahead, as our devices do and our bones do not.
        let place = |bone: Bone| Some(simulation.bone(bone)? * TURN_AROUND);
        for (bone, own) in Bone::all().filter_map(|bone| Some((bone, place(bone)?))) {
            let parent = std::iter::successors(bone.parent(), |bone| bone.parent()).find_map(place);
            self.put_place("/VMC/Ext/Bone/Pos", &BONES[bone], parent.unwrap_or(root).inverse() * own);
        }
        for (preset, name) in EXPRESSIONS {
            self.put("/VMC/Ext/Blend/Val", Some(name), [simulation.expression(preset)]);
        }
        self.put("/VMC/Ext/Blend/Apply", None, [0; 0]);

        self.bundles.truncate(self.count.div_ceil(BUNDLED));
        for (nth, packet) in self.bundles.iter_mut().enumerate() {
            if let OscPacket::Bundle(bundle) = packet {
                bundle.content.truncate(self.count - nth * BUNDLED);
            }
            self.bytes.clear();
            let Ok(_) = rosc::encoder::encode_into(packet, &mut self.bytes);
            send(&self.bytes)?;
        }
        Ok(())
    }

    fn put_place(&mut self, address: &str, name: &str, place: Rigid) {
        let Rigid { position: p, rotation: q } = names::reflected(place);
        self.put(address, Some(name), [p.x, p.y, p.z, q.x, q.y, q.z, q.w]);
    }

    fn put<T: Into<OscType>, const N: usize>(&mut self, address: &str, name: Option<&str>, numbers: [T; N]) {
        let (bundle, place) = (self.count / BUNDLED, self.count % BUNDLED);
        self.count += 1;
        if bundle == self.bundles.len() {
            self.bundles.push(OscPacket::Bundle(OscBundle { timetag: AT_ONCE, content: Vec::new() }));
        }
        let OscPacket::Bundle(OscBundle { content, .. }) = &mut self.bundles[bundle] else { return };
        if place == content.len() {
            content.push(OscPacket::Message(address.into()));
        }
        let OscPacket::Message(OscMessage { addr, args }) = &mut content[place] else { return };
        address.clone_into(addr);
        let mut text = args.drain(..).next().and_then(OscType::string).unwrap_or_default();
        if let Some(name) = name {
            name.clone_into(&mut text);
            args.push(text.into());
        }
        args.extend(numbers.map(Into::into));
    }
}
