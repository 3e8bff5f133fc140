//! Captures and plays sound on Unix, through PulseAudio or PipeWire's replacement for it.
//!
//! This speaks PulseAudio's protocol over the sound server's socket, so no system library is needed. PulseAudio calls
//! an input device a source.

use std::convert::Infallible;
use std::ffi::CString;
use std::io::{BufReader, Read};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{self, Command, CommandReply};

use super::capture_buffer::CaptureBuffer;
use super::{InputDevice, SoundSource};

/// The rate, in hertz, that the server is asked to convert to and from.
const SAMPLE_RATE: u32 = 48_000;
/// How often the server is asked to deliver sound. By default it would send two seconds at a time.
const FRAGMENTS_PER_SECOND: u32 = 200;
const FRAGMENT_BYTES: u32 = SAMPLE_RATE / FRAGMENTS_PER_SECOND * size_of::<f32>() as u32;
/// How much sound the server is asked to hold ahead of the speaker: a twenty-fifth of a second.
const PLAYBACK_BYTES: u32 = SAMPLE_RATE / 25 * size_of::<[f32; 2]>() as u32;
/// The longest wait for a reply, so that a server that has hung cannot stop the program from starting.
const REPLY_TIMEOUT: Duration = Duration::from_secs(2);
/// The channel number of messages that carry commands and not sound.
const CONTROL_CHANNEL: u32 = u32::MAX;
/// The length of the secret, or cookie, with which a client authenticates.
const COOKIE_BYTES: usize = 256;

/// Captures a microphone until this value is dropped.
pub struct PulseCapture {
    _thread: StreamThread,
}

impl PulseCapture {
    /// Starts the capture, and returns it with the buffer that it fills.
    pub fn start(id: Option<&str>) -> Result<(Self, CaptureBuffer)> {
        let mut connection = PulseConnection::open()?;
        connection.create_record_stream(id)?;
        let buffer = CaptureBuffer::new(SAMPLE_RATE);
        let thread_buffer = buffer.clone();
        let loss = "the microphone was lost, so the lips will not move";
        let thread = StreamThread::start(connection, loss, move |connection| connection.receive_sound(&thread_buffer))?;
        Ok((Self { _thread: thread }, buffer))
    }
}

/// Plays sound on the default device until this value is dropped.
pub struct PulseSpeaker {
    _thread: StreamThread,
}

impl PulseSpeaker {
    pub fn open(source: SoundSource) -> Result<Self> {
        let mut connection = PulseConnection::open()?;
        let stream = connection.create_playback_stream()?;
        let serve = move |connection: &mut PulseConnection| connection.send_sound(&stream, source);
        Ok(Self { _thread: StreamThread::start(connection, "the speaker was lost", serve)? })
    }
}

/// A thread that serves one stream of sound until this value is dropped.
struct StreamThread {
    /// A second handle to the thread's socket. Shutting the socket down makes the thread's read fail, which ends it.
    socket: UnixStream,
    /// Tells the thread that the socket was shut down on purpose, so that it logs no warning.
    stopping: Arc<AtomicBool>,
}

impl StreamThread {
    /// `loss` is the warning to give if `serve` fails.
    fn start(
        mut connection: PulseConnection,
        loss: &'static str,
        serve: impl FnOnce(&mut PulseConnection) -> Result<Infallible> + Send + 'static,
    ) -> Result<Self> {
        let socket = connection.socket.get_ref().try_clone()?;
        // From here on only the new thread reads, and it may wait for any length of time.
        socket.set_read_timeout(None)?;
        let stopping = Arc::new(AtomicBool::new(false));
        let thread_stopping = Arc::clone(&stopping);
        std::thread::Builder::new().name("sound".into()).spawn(move || {
            let Err(error) = serve(&mut connection);
            if !thread_stopping.load(Ordering::Acquire) {
                tracing::warn!("{loss}: {error:#}");
            }
        })?;
        Ok(Self { socket, stopping })
    }
}

impl Drop for StreamThread {
    fn drop(&mut self) {
        self.stopping.store(true, Ordering::Release);
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}

/// The name of the input device with `id`, or else of the default one, as the sound settings show it.
pub fn device_name(id: Option<&str>) -> Result<String> {
    let source = PulseConnection::open()?.find_source(id)?;
    Ok(source.description.unwrap_or(source.name).to_string_lossy().into_owned())
}

/// Every input device, apart from those that only repeat what a speaker plays.
pub(super) fn input_devices() -> Result<Vec<InputDevice>> {
    let sources: protocol::SourceInfoList = PulseConnection::open()?.request(&Command::GetSourceInfoList)?;
    let describe = |source: protocol::SourceInfo| InputDevice {
        id: source.name.to_string_lossy().into_owned(),
        name: source.description.unwrap_or(source.name).to_string_lossy().into_owned(),
    };
    Ok(sources.into_iter().filter(|source| source.monitor_of_sink_index.is_none()).map(describe).collect())
}

/// An authenticated connection to the sound server.
struct PulseConnection {
    socket: BufReader<UnixStream>,
    /// The newest version of the protocol that both ends speak.
    version: u16,
    /// The sequence number of the last command that was sent.
    sequence: u32,
}

impl PulseConnection {
    /// Connects to the server, authenticates, and gives the program's name.
    fn open() -> Result<Self> {
        const NO_SERVER: &str = "no sound server is running; start PulseAudio, or PipeWire with pipewire-pulse";
        let socket_path = pulseaudio::socket_path_from_env().context(NO_SERVER)?;
        let socket = UnixStream::connect(socket_path).context(NO_SERVER)?;
        socket.set_read_timeout(Some(REPLY_TIMEOUT))?;
        let mut connection = Self { socket: BufReader::new(socket), version: protocol::MAX_VERSION, sequence: 0 };

        // A server accepts a client that runs as the same user without the real cookie, but still requires a cookie of
        // the right length.
        let stored_cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
        let cookie = stored_cookie.unwrap_or_else(|| vec![0; COOKIE_BYTES]);
        let auth =
            protocol::AuthParams { version: connection.version, supports_shm: false, supports_memfd: false, cookie };
        let reply: protocol::AuthReply =
            connection.request(&Command::Auth(auth)).context("the sound server did not let us in")?;
        connection.version = connection.version.min(reply.version);

        let mut properties = protocol::Props::new();
        properties.set(protocol::Prop::ApplicationName, c"inhabit");
        let _: protocol::SetClientNameReply = connection.request(&Command::SetClientName(properties))?;
        Ok(connection)
    }

    /// Asks the server to describe the input device whose own name is `id`, or else the default one.
    fn find_source(&mut self, id: Option<&str>) -> Result<protocol::SourceInfo> {
        let names = id.and_then(|id| CString::new(id).ok()).into_iter().chain([protocol::DEFAULT_SOURCE.to_owned()]);
        let mut queries =
            names.map(|name| Command::GetSourceInfo(protocol::GetSourceInfo { name: Some(name), index: None }));
        queries
            .find_map(|query| self.request(&query).ok())
            .context("there is no input device; choose one in the sound settings")
    }

    /// Asks the server to start sending an input device's sound, as mono 32-bit floats.
    fn create_record_stream(&mut self, id: Option<&str>) -> Result<()> {
        let format = protocol::SampleFormat::Float32Le;
        let parameters = protocol::RecordStreamParams {
            source_index: Some(self.find_source(id)?.index),
            sample_spec: protocol::SampleSpec { format, channels: 1, sample_rate: SAMPLE_RATE },
            channel_map: protocol::ChannelMap::mono(),
            buffer_attr: BufferAttr { fragment_size: FRAGMENT_BYTES, ..BufferAttr::default() },
            flags: StreamFlags { adjust_latency: true, ..StreamFlags::default() },
            ..Default::default()
        };
        let _: protocol::CreateRecordStreamReply =
            self.request(&Command::CreateRecordStream(parameters)).context("the sound server refused to record")?;
        Ok(())
    }

    /// Asks the server for a stream of stereo 32-bit floats to the default output device.
    fn create_playback_stream(&mut self) -> Result<protocol::CreatePlaybackStreamReply> {
        let format = protocol::SampleFormat::Float32Le;
        let parameters = protocol::PlaybackStreamParams {
            sample_spec: protocol::SampleSpec { format, channels: 2, sample_rate: SAMPLE_RATE },
            channel_map: protocol::ChannelMap::stereo(),
            cvolume: Some(protocol::ChannelVolume::norm(2)),
            sink_name: Some(protocol::DEFAULT_SINK.to_owned()),
            buffer_attr: BufferAttr { target_length: PLAYBACK_BYTES, ..BufferAttr::default() },
            flags: StreamFlags { adjust_latency: true, ..StreamFlags::default() },
            ..Default::default()
        };
        self.request(&Command::CreatePlaybackStream(parameters)).context("the sound server refused to play")
    }

    /// Sends as much sound as the server asks for, whenever it asks. This returns only when the connection ends.
    fn send_sound(
        &mut self,
        stream: &protocol::CreatePlaybackStreamReply,
        mut source: SoundSource,
    ) -> Result<Infallible> {
        let mut samples = Vec::new();
        let mut wanted_bytes = stream.requested_bytes;
        loop {
            samples.resize(wanted_bytes as usize / size_of::<[f32; 2]>(), [0.0; 2]);
            if !samples.is_empty() {
                source(&mut samples, SAMPLE_RATE);
                protocol::write_memblock(self.socket.get_mut(), stream.channel, bytemuck::cast_slice(&samples), 0)?;
            }
            wanted_bytes = match protocol::read_command_message(&mut self.socket, self.version)? {
                (_, Command::Request(request)) => request.length,
                _ => 0,
            };
        }
    }

    /// Sends a command, and waits for its reply.
    fn request<Reply: CommandReply>(&mut self, command: &Command) -> Result<Reply> {
        self.sequence += 1;
        protocol::write_command_message(self.socket.get_mut(), self.sequence, command, self.version)?;
        let (_sequence, reply) = protocol::read_reply_message(&mut self.socket, self.version)?;
        Ok(reply)
    }

    /// Pushes the sound that the server sends into `buffer`. This returns only when the connection fails or is closed.
    fn receive_sound(&mut self, buffer: &CaptureBuffer) -> Result<Infallible> {
        let mut payload = Vec::new();
        loop {
            let header = protocol::read_descriptor(&mut self.socket)?;
            payload.clear();
            (&mut self.socket).take(header.length.into()).read_to_end(&mut payload)?;
            if header.channel != CONTROL_CHANNEL {
                let (samples, _remainder) = payload.as_chunks();
                buffer.push(samples.iter().copied().map(f32::from_le_bytes));
            }
        }
    }
}
