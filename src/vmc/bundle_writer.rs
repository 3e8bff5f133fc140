//! Packs a frame's OSC messages into bundles, each of which is sent as one UDP packet.
//!
//! The `rosc` crate's messages own their strings and vectors. Every frame has much the same messages, so each frame
//! overwrites those of the last in place, and allocates nothing.

use std::io;

use rosc::{OscBundle, OscMessage, OscPacket, OscTime, OscType};

/// A bundle of this many messages is small enough to cross a network without being fragmented.
const MESSAGES_PER_BUNDLE: usize = 14;
/// The time tag that OSC reserves to mean "act on this at once".
const IMMEDIATELY: OscTime = OscTime { seconds: 0, fractional: 1 };

/// Collects and encodes the messages of one frame.
#[derive(Default)]
pub struct BundleWriter {
    /// Each of these is a bundle of messages. Any past the first `message_count` are left over from the last frame.
    bundles: Vec<OscPacket>,
    /// How many messages have been written in this frame.
    message_count: usize,
    /// Holds the bundle that was last encoded.
    encoded: Vec<u8>,
}

impl BundleWriter {
    /// Forgets the last frame's messages, but keeps their storage.
    pub fn begin_frame(&mut self) {
        self.message_count = 0;
    }

    /// Adds a message. Its arguments are `name`, if there is one, followed by `numbers`.
    pub fn write<T: Into<OscType>, const N: usize>(&mut self, address: &str, name: Option<&str>, numbers: [T; N]) {
        let Some(message) = self.next_message(address) else { return };
        address.clone_into(&mut message.addr);
        // This empties the old arguments, and keeps the old name's string to hold the new name.
        let old_first_argument = message.args.drain(..).next();
        if let Some(name) = name {
            let mut string = old_first_argument.and_then(OscType::string).unwrap_or_default();
            name.clone_into(&mut string);
            message.args.push(OscType::String(string));
        }
        message.args.extend(numbers.map(Into::into));
    }

    /// Returns the next message to overwrite. If the last frame had none there, one is first created with `address`.
    ///
    /// The result is always `Some`, because `bundles` holds only bundles, and they hold only messages.
    fn next_message(&mut self, address: &str) -> Option<&mut OscMessage> {
        let bundle_index = self.message_count / MESSAGES_PER_BUNDLE;
        let index_in_bundle = self.message_count % MESSAGES_PER_BUNDLE;
        self.message_count += 1;

        if bundle_index == self.bundles.len() {
            self.bundles.push(OscPacket::Bundle(OscBundle { timetag: IMMEDIATELY, content: Vec::new() }));
        }
        let OscPacket::Bundle(bundle) = &mut self.bundles[bundle_index] else { return None };
        if index_in_bundle == bundle.content.len() {
            bundle.content.push(OscPacket::Message(address.into()));
        }
        let OscPacket::Message(message) = &mut bundle.content[index_in_bundle] else { return None };
        Some(message)
    }

    /// Encodes each of this frame's bundles and passes its bytes to `send`, until `send` fails.
    pub fn encode_packets(&mut self, mut send: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        // The two truncations drop what is left over if the last frame had more messages than this one.
        self.bundles.truncate(self.message_count.div_ceil(MESSAGES_PER_BUNDLE));
        for (index, packet) in self.bundles.iter_mut().enumerate() {
            if let OscPacket::Bundle(bundle) = packet {
                let remaining_messages = self.message_count - index * MESSAGES_PER_BUNDLE;
                bundle.content.truncate(remaining_messages);
            }
            self.encoded.clear();
            // Encoding into a `Vec` cannot fail.
            let Ok(_) = rosc::encoder::encode_into(packet, &mut self.encoded);
            send(&self.encoded)?;
        }
        Ok(())
    }
}
