//! Capture through a PulseAudio server, or PipeWire's stand-in for one. It needs no library, only the socket.

use std::io::{BufReader, Read};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{self, Command, CommandReply};

use super::microphone::CaptureBuffer;

const RATE: u32 = 48_000;
/// Five milliseconds. Left to itself, a server sends two seconds at a time.
const FRAGMENT_BYTES: u32 = RATE / 200 * size_of::<f32>() as u32;
/// A server that has hung must not stop the program from starting.
const PATIENCE: Duration = Duration::from_secs(2);
/// The channel of messages that are not sound.
const CONTROL: u32 = u32::MAX;

pub struct Capture {
    socket: UnixStream,
    closed: Arc<AtomicBool>,
}

impl Capture {
    pub fn start() -> Result<(Self, CaptureBuffer)> {
        let mut server = Server::connect()?;
        let format = protocol::SampleFormat::Float32Le;
        let stream = protocol::RecordStreamParams {
            source_index: Some(server.default_source()?.index),
            sample_spec: protocol::SampleSpec { format, channels: 1, sample_rate: RATE },
            channel_map: protocol::ChannelMap::mono(),
            buffer_attr: BufferAttr { fragment_size: FRAGMENT_BYTES, ..BufferAttr::default() },
            flags: StreamFlags { adjust_latency: true, ..StreamFlags::default() },
            ..Default::default()
        };
        let _: protocol::CreateRecordStreamReply =
            server.ask(&Command::CreateRecordStream(stream)).context("the sound server refused to record")?;
        let socket = server.socket.get_ref().try_clone()?;
        socket.set_read_timeout(None)?;
        let (ear, closed) = (CaptureBuffer::new(RATE), Arc::new(AtomicBool::new(false)));
        let (listener, on_purpose) = (ear.clone(), Arc::clone(&closed));
        std::thread::Builder::new().name("microphone".into()).spawn(move || {
            let Err(error) = server.listen(&listener);
            if !on_purpose.load(Ordering::Acquire) {
                tracing::warn!("the microphone was lost, so the lips will not move: {error:#}");
            }
        })?;
        Ok((Self { socket, closed }, ear))
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        self.closed.store(true, Ordering::Release);
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}

pub fn describe() -> Result<String> {
    let source = Server::connect()?.default_source()?;
    Ok(source.description.unwrap_or(source.name).to_string_lossy().into_owned())
}

struct Server {
    socket: BufReader<UnixStream>,
    version: u16,
    sequence: u32,
}

impl Server {
    fn connect() -> Result<Self> {
        const NO_SERVER: &str = "no sound server is running; start PulseAudio, or PipeWire with pipewire-pulse";
        let socket = UnixStream::connect(pulseaudio::socket_path_from_env().context(NO_SERVER)?).context(NO_SERVER)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        let mut server = Self { socket: BufReader::new(socket), version: protocol::MAX_VERSION, sequence: 0 };
        let cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
        // A server knows its own user without the cookie, but still wants one of the right length.
        let cookie = cookie.unwrap_or_else(|| vec![0; 256]);
        let auth = protocol::AuthParams { version: server.version, supports_shm: false, supports_memfd: false, cookie };
        let reply: protocol::AuthReply =
            server.ask(&Command::Auth(auth)).context("the sound server did not let us in")?;
        server.version = server.version.min(reply.version);
        let mut about = protocol::Props::new();
        about.set(protocol::Prop::ApplicationName, c"inhabit");
        let _: protocol::SetClientNameReply = server.ask(&Command::SetClientName(about))?;
        Ok(server)
    }

    fn default_source(&mut self) -> Result<protocol::SourceInfo> {
        let default = protocol::GetSourceInfo { name: Some(protocol::DEFAULT_SOURCE.to_owned()), index: None };
        self.ask(&Command::GetSourceInfo(default)).context("there is no input device; choose one in the sound settings")
    }

    fn ask<Reply: CommandReply>(&mut self, command: &Command) -> Result<Reply> {
        self.sequence += 1;
        protocol::write_command_message(self.socket.get_mut(), self.sequence, command, self.version)?;
        Ok(protocol::read_reply_message(&mut self.socket, self.version)?.1)
    }

    fn listen(&mut self, ear: &CaptureBuffer) -> Result<std::convert::Infallible> {
        let mut bytes = Vec::new();
        loop {
            let message = protocol::read_descriptor(&mut self.socket)?;
            bytes.clear();
            (&mut self.socket).take(message.length.into()).read_to_end(&mut bytes)?;
            if message.channel != CONTROL {
                ear.hear(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes));
            }
        }
    }
}
