//! Submits the eyes' images to the runtime's compositor, as one OpenXR projection layer in each frame.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk;
use glam::{UVec2, Vec3};
use openxr::{self as xr, SwapchainUsageFlags, sys};

use super::VulkanSession;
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
    /// The renderer's depth format. Depth is submitted only if the runtime accepts this format.
    pub depth_format: vk::Format,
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
    /// `None` if the runtime takes no depth layer.
    depth: Option<StereoSwapchain>,
    /// A copy of [`EyeImageSettings::depth_metres`].
    depth_metres: Range<f32>,
    visibility_mask: VisibilityMask,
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

        // Depth only improves the runtime's reprojection, so the program goes on if it is refused.
        let depth = if supports_depth && formats.contains(&settings.depth_format) {
            create_swapchain("the eyes' depth", settings.depth_format, SwapchainUsageFlags::DEPTH_STENCIL_ATTACHMENT)
                .inspect_err(|error| tracing::warn!("the runtime takes no depth layer: {error:#}"))
                .ok()
        } else {
            None
        };
        // The colour image is a transfer source so that the window can show a copy of one eye.
        let color_usage = SwapchainUsageFlags::COLOR_ATTACHMENT | SwapchainUsageFlags::TRANSFER_SRC;
        let color = create_swapchain("the eyes' picture", color_format, color_usage)?;
        Ok(Self {
            session: session.clone(),
            frame_stream,
            color,
            depth,
            depth_metres: settings.depth_metres,
            visibility_mask: VisibilityMask::default(),
        })
    }

    /// The size, format and layer count of the colour images.
    pub fn color_shape(&self) -> ImageShape {
        self.color.shape()
    }

    /// Asks the runtime which parts of the images the lenses now hide.
    pub fn fetch_visibility_mask(&mut self) -> xr::Result<()> {
        self.visibility_mask.fetch(&self.session)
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
                self.submit(&views, tracking_space, drawn_size, display_time)?;
            }
            None => self.frame_stream.end(display_time, BLEND_MODE, &[])?,
        }
        Ok(())
    }

    /// Acquires an image from each swapchain, calls `draw` on the images, and releases them.
    fn draw_images(&mut self, eyes: [EyePose; 2], draw: impl FnOnce(StereoTarget) -> Result<()>) -> Result<()> {
        let color = self.color.acquire()?;
        let depth = match &mut self.depth {
            Some(swapchain) => Some(swapchain.acquire()?),
            None => None,
        };
        let hidden_area = self.visibility_mask.triangles_for(&eyes);
        draw(StereoTarget { eyes, color, depth, hidden_area })?;
        self.color.release()?;
        if let Some(swapchain) = &mut self.depth {
            swapchain.release()?;
        }
        Ok(())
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
