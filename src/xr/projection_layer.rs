//! Submits the eyes' images to the runtime's compositor, as one OpenXR projection layer in each frame.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use ash::vk;
use glam::{UVec2, Vec3};
use openxr::{self as xr, SwapchainUsageFlags, sys};

use super::VulkanSession;
use super::error::OptionalCalls;
use super::swapchain::StereoSwapchain;
use super::views::{EyePose, StereoViews};
use super::visibility_mask::VisibilityMask;
use crate::gpu::{Gpu, GpuImage, ImageShape};

/// The scene covers the whole display, with no passthrough behind it.
const BLEND_MODE: xr::EnvironmentBlendMode = xr::EnvironmentBlendMode::OPAQUE;

/// What the renderer needs of the eyes' images.
pub struct EyeImageSettings {
    /// The size of each eye's image, in pixels. A frame may draw to less than the whole image.
    pub size: UVec2,
    /// The renderer's depth format, if depth should be submitted. It is only if the runtime accepts this format.
    pub depth_format: Option<vk::Format>,
    /// The distances from the eye at which depth is 0 (`start`) and 1 (`end`). With reversed Z, `start` is the further.
    pub depth_metres: Range<f32>,
}

/// The images to render one frame into, and the eyes to render it from.
///
/// Each image has one array layer for each eye, and must be left in its attachment layout.
pub struct StereoTarget<'a> {
    /// The left eye, then the right.
    pub eyes: [EyePose; 2],
    pub color: &'a GpuImage,
    /// The image that receives depth, if the runtime takes a depth layer.
    pub depth: Option<&'a GpuImage>,
    /// A list of triangles that the lenses hide, which need not be shaded. It may be empty. In each vertex, `x` and `y`
    /// are the tangents of the angles right and up from the eye's axis, and `z` is the eye's index.
    pub hidden_area: &'a [Vec3],
}

/// Owns the eyes' swapchains, and begins and ends each OpenXR frame.
pub struct ProjectionLayer {
    session: VulkanSession,
    frame_stream: xr::FrameStream<xr::Vulkan>,
    color: StereoSwapchain,
    /// `None` unless depth is submitted.
    depth: Option<StereoSwapchain>,
    /// A copy of [`EyeImageSettings::depth_metres`].
    depth_metres: Range<f32>,
    visibility_mask: VisibilityMask,
    optional: OptionalCalls,
}

impl ProjectionLayer {
    /// Creates the swapchains. `supports_depth` says whether `XR_KHR_composition_layer_depth` is enabled.
    pub fn new(
        session: &VulkanSession,
        frame_stream: xr::FrameStream<xr::Vulkan>,
        gpu: &Arc<Gpu>,
        settings: EyeImageSettings,
        supports_depth: bool,
    ) -> Result<Self> {
        let raw_formats = session.enumerate_swapchain_formats()?;
        let formats: Vec<_> = raw_formats.into_iter().map(|format| vk::Format::from_raw(format as i32)).collect();
        let is_srgb = |format: &vk::Format| matches!(*format, vk::Format::R8G8B8A8_SRGB | vk::Format::B8G8R8A8_SRGB);
        let color_format =
            formats.iter().copied().find(is_srgb).context("the OpenXR runtime offers no sRGB pictures; update it")?;
        let create_swapchain = |name, format, usage| {
            let shape = ImageShape { layers: 2, ..ImageShape::flat(format, settings.size) };
            StereoSwapchain::new(session, gpu, name, shape, usage)
        };

        let depth = settings.depth_format.and_then(|format| {
            let created = if supports_depth && formats.contains(&format) {
                create_swapchain(
                    "the eyes' depth",
                    format,
                    SwapchainUsageFlags::DEPTH_STENCIL_ATTACHMENT | SwapchainUsageFlags::SAMPLED,
                )
            } else {
                Err(anyhow!("it has no layer of that format"))
            };
            created
                .inspect_err(|error| tracing::warn!("going on without depth, which the runtime refuses ({error:#})"))
                .ok()
        });
        // Some runtimes sample the images and give them exactly the usage that is asked for. The colour image is a
        // transfer source so that the window can show a copy of one eye.
        let color_usage =
            SwapchainUsageFlags::COLOR_ATTACHMENT | SwapchainUsageFlags::SAMPLED | SwapchainUsageFlags::TRANSFER_SRC;
        let color = create_swapchain("the eyes' picture", color_format, color_usage)?;
        Ok(Self {
            session: session.clone(),
            frame_stream,
            color,
            depth,
            depth_metres: settings.depth_metres,
            visibility_mask: VisibilityMask::default(),
            optional: OptionalCalls::default(),
        })
    }

    /// The size, format and layer count of the colour images.
    pub fn color_shape(&self) -> ImageShape {
        self.color.shape()
    }

    /// Asks the runtime which parts of the images the lenses now hide.
    pub fn fetch_visibility_mask(&mut self) {
        self.visibility_mask =
            self.optional.check("the lens mask", VisibilityMask::fetch(&self.session)).unwrap_or_default();
    }

    pub fn has_visibility_mask(&self) -> bool {
        !self.visibility_mask.is_empty()
    }

    /// Begins a frame, calls `draw` to fill the top left `drawn_size` pixels of each eye's image, and ends the frame.
    ///
    /// If the runtime wants no image or cannot locate the eyes, `draw` is skipped and the frame ends with no layer.
    pub fn render_frame(
        &mut self,
        frame: xr::FrameState,
        tracking_space: &xr::Space,
        drawn_size: UVec2,
        draw: impl FnOnce(StereoTarget) -> Result<()>,
    ) -> Result<()> {
        let display_time = frame.predicted_display_time;
        self.frame_stream.begin()?;
        let views =
            if frame.should_render { StereoViews::locate(&self.session, tracking_space, display_time)? } else { None };
        match views {
            Some(views) => {
                self.draw_images(views.eyes, draw)?;
                let mut submitted = self.submit(&views, tracking_space, drawn_size, display_time);
                if self.depth.is_some() && self.optional.check("depth", submitted).is_none() {
                    self.depth = None;
                    submitted = self.submit(&views, tracking_space, drawn_size, display_time);
                }
                submitted?;
            }
            None => self.frame_stream.end(display_time, BLEND_MODE, &[])?,
        }
        Ok(())
    }

    /// Acquires an image from each swapchain, calls `draw` on the images, and releases them.
    fn draw_images(&mut self, eyes: [EyePose; 2], draw: impl FnOnce(StereoTarget) -> Result<()>) -> Result<()> {
        self.color.acquire()?;
        self.with_depth(StereoSwapchain::acquire);
        let color = self.color.acquired_image();
        let depth = self.depth.as_ref().map(StereoSwapchain::acquired_image);
        draw(StereoTarget { eyes, color, depth, hidden_area: self.visibility_mask.triangles_for(&eyes) })?;
        self.color.release()?;
        self.with_depth(StereoSwapchain::release);
        Ok(())
    }

    /// Makes a `call` on the depth swapchain, if there is one. After a failure, depth is no longer submitted.
    fn with_depth(&mut self, call: fn(&mut StereoSwapchain) -> xr::Result<()>) {
        self.depth.take_if(|swapchain| self.optional.check("depth", call(swapchain)).is_none());
    }

    /// Ends the frame with a layer that shows the images just released, as seen from `views`.
    fn submit(
        &mut self,
        views: &StereoViews,
        tracking_space: &xr::Space,
        drawn_size: UVec2,
        display_time: xr::Time,
    ) -> xr::Result<()> {
        let depth_infos = self.depth.as_ref().map(|swapchain| {
            [0, 1].map(|eye| sys::CompositionLayerDepthInfoKHR {
                ty: sys::CompositionLayerDepthInfoKHR::TYPE,
                next: ptr::null(),
                sub_image: swapchain.sub_image(eye, drawn_size).into_raw(),
                min_depth: 0.0,
                max_depth: 1.0,
                // `near_z` is OpenXR's name for the distance at `min_depth`. With reversed depth it exceeds `far_z`.
                near_z: self.depth_metres.start,
                far_z: self.depth_metres.end,
            })
        });
        let projection_views = [0, 1].map(|eye| {
            // The `openxr` crate's builder cannot attach depth, so it is chained onto the raw structure.
            let mut raw = xr::CompositionLayerProjectionView::new()
                .pose(views.raw[eye].pose)
                .fov(views.raw[eye].fov)
                .sub_image(self.color.sub_image(eye, drawn_size))
                .into_raw();
            raw.next = match &depth_infos {
                Some(infos) => (&raw const infos[eye]).cast(),
                None => ptr::null(),
            };
            // SAFETY: the swapchains and `depth_infos` outlive the call to `end`, which reads this view.
            unsafe { xr::CompositionLayerProjectionView::from_raw(raw) }
        });
        let layer = xr::CompositionLayerProjection::new().space(tracking_space).views(&projection_views);
        self.frame_stream.end(display_time, BLEND_MODE, &[&layer])
    }
}
