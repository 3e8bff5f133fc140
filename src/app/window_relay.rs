//! Shows the window's pictures beside a headset, which must never wait for the window.
//!
//! Presenting can block for as long as the window system likes, and while it does it holds the Vulkan queue, which the
//! OpenXR runtime shares. So each picture is painted on the headset's device and read back, and another thread shows it
//! through a device of its own. If that thread falls behind, pictures are simply not painted.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::Instant;

use anyhow::Result;
use ash::vk;
use glam::UVec2;

use crate::gpu::{
    CommandRecorder, FrameQueue, Gpu, GpuImage, ImageShape, ImageUsage, NativeVulkan, Readback, Rect, Swapchain,
    Upload, WindowHandle,
};

pub const CANVAS_FORMAT: vk::Format = vk::Format::R8G8B8A8_SRGB;
const PICTURES_PER_SECOND: f32 = 60.0;
/// At most this many pictures are on their way to the window.
const MAX_PICTURES: usize = 4;

/// The headset's end of the relay.
pub struct WindowRelay {
    pacer: PicturePacer,
    paced_at: Instant,
    canvas: Option<GpuImage>,
    /// The pictures that the GPU may still be painting, oldest first.
    painting: VecDeque<PaintedPicture>,
    /// How many pictures have been sent off and not yet handed back.
    pictures_out: usize,
    /// This and `thread` are `None` only during `drop`, where closing the channel stops the thread.
    to_window: Option<Sender<Readback>>,
    from_window: Receiver<Readback>,
    thread: Option<JoinHandle<()>>,
    spare: Vec<Readback>,
}

struct PaintedPicture {
    frame: u64,
    readback: Readback,
}

impl WindowRelay {
    pub fn start(window: WindowHandle) -> Result<Self> {
        let (to_window, pictures) = channel();
        let (hand_back, from_window) = channel();
        let thread = std::thread::Builder::new().name("window".into()).spawn(move || {
            if let Err(error) = show_pictures(&window, &pictures, &hand_back) {
                tracing::warn!("going on without a picture in the window: {error:#}");
            }
        })?;
        Ok(Self {
            pacer: PicturePacer::default(),
            paced_at: Instant::now(),
            canvas: None,
            painting: VecDeque::with_capacity(MAX_PICTURES),
            pictures_out: 0,
            to_window: Some(to_window),
            from_window,
            thread: Some(thread),
            spare: Vec::with_capacity(MAX_PICTURES),
        })
    }

    /// Passes on the pictures that have been painted, and returns whether to paint one in this frame.
    pub fn wants_picture(&mut self, frames: &FrameQueue) -> bool {
        while let Some(picture) = self.painting.pop_front_if(|picture| frames.has_finished(picture.frame)) {
            if let Some(to_window) = &self.to_window {
                // Sending fails only if the window has, in which case the picture never comes back and no more follow.
                let _ = to_window.send(picture.readback);
            }
        }
        for shown in self.from_window.try_iter() {
            self.pictures_out -= 1;
            self.spare.push(shown);
        }
        let dt = std::mem::replace(&mut self.paced_at, Instant::now()).elapsed().as_secs_f32();
        self.pacer.is_due(dt) && self.pictures_out < MAX_PICTURES
    }

    /// Returns a canvas of `size` pixels with the usage `CopyTarget`, to paint the next picture on.
    pub fn begin_picture(&mut self, commands: &mut CommandRecorder, size: UVec2) -> Result<&GpuImage> {
        let size = size.min(UVec2::splat(commands.gpu().adapter.max_image_side()));
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT
            | vk::ImageUsageFlags::TRANSFER_SRC
            | vk::ImageUsageFlags::TRANSFER_DST;
        let canvas = match self.canvas.take().filter(|canvas| canvas.shape.size == size) {
            Some(canvas) => canvas,
            None => GpuImage::new(commands.gpu(), "the window's canvas", ImageShape::flat(CANVAS_FORMAT, size), usage)?,
        };
        commands.discard(&canvas, ImageUsage::CopySource, ImageUsage::CopyTarget);
        Ok(self.canvas.insert(canvas))
    }

    /// The canvas that [`Self::begin_picture`] last returned.
    pub fn canvas(&self) -> Option<&GpuImage> {
        self.canvas.as_ref()
    }

    /// Reads the canvas back, as a part of `frame`. The canvas must have the usage `Color`.
    pub fn end_picture(&mut self, commands: &mut CommandRecorder, frame: u64) -> Result<()> {
        let Some(canvas) = &self.canvas else { return Ok(()) };
        let readback = match self.spare.pop().filter(|spare| spare.shape == canvas.shape) {
            Some(spare) => spare,
            None => Readback::new(commands.gpu(), canvas.shape)?,
        };
        commands.transition(canvas, ImageUsage::Color, ImageUsage::CopySource);
        readback.record_copy(commands, canvas);
        self.painting.push_back(PaintedPicture { frame, readback });
        self.pictures_out += 1;
        Ok(())
    }
}

impl Drop for WindowRelay {
    /// Waits for the thread, because a window can have only one swapchain, and the next frame loop will want it.
    fn drop(&mut self) {
        self.to_window = None;
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

/// The window's thread. It shows each of `pictures`, and hands the picture's memory back.
fn show_pictures(window: &WindowHandle, pictures: &Receiver<Readback>, hand_back: &Sender<Readback>) -> Result<()> {
    let gpu = Gpu::new(&NativeVulkan, Some(window))?;
    let mut swapchain = Swapchain::new(&gpu, window)?;
    let mut frames = FrameQueue::new(&gpu)?;
    for mut picture in pictures {
        let shape = picture.shape;
        let mut upload = Upload::new(&gpu);
        let image = upload.texture("the window's picture", shape, &[picture.bytes()?])?;
        let _ = hand_back.send(picture);
        let is_acquired = swapchain.acquire(shape.size)?;
        // A frame is submitted even with no image to fill, because that is what frees the upload.
        frames.submit(|commands| {
            upload.record(commands);
            commands.transition(&image, ImageUsage::Sampled, ImageUsage::CopySource);
            swapchain.fill(commands, |commands, target| {
                commands.copy_picture(&image, Rect::whole(shape.size), target, Rect::whole(target.shape.size));
                commands.transition(target, ImageUsage::CopyTarget, ImageUsage::Color);
                Ok(())
            })
        })?;
        if is_acquired {
            swapchain.present(&mut frames)?;
        }
    }
    Ok(())
}

/// Picks which of a headset's frames get a picture, so that the mean rate is [`PICTURES_PER_SECOND`].
#[derive(Default)]
struct PicturePacer {
    /// How many pictures have fallen due, as a fraction.
    owed: f32,
}

impl PicturePacer {
    fn is_due(&mut self, dt: f32) -> bool {
        self.owed = (self.owed + dt * PICTURES_PER_SECOND).min(2.0);
        let is_due = self.owed >= 1.0;
        self.owed -= f32::from(is_due);
        is_due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_gets_sixty_pictures_a_second_or_else_every_frame() {
        for (rate, expected) in [(45, 450), (72, 600), (80, 600), (90, 600), (120, 600), (144, 600)] {
            let mut pacer = PicturePacer::default();
            let pictures = (0..10 * rate).filter(|_| pacer.is_due(1.0 / rate as f32)).count();
            assert!(pictures.abs_diff(expected) <= 1, "{pictures} at {rate} Hz");
        }
    }
}
