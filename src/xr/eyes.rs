//! The images that the headset shows, and the layer that hands them over.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk::{self, Handle};
use glam::{UVec2, Vec3};
use openxr::{self as xr, SwapchainUsageFlags as Use, sys};

use super::{STEREO, Session, check, space};
use crate::gpu::{Gpu, Image, ImageShape};
use crate::math::Rigid;

/// What the headset's pictures are to be like.
pub struct EyeSettings {
    pub size: UVec2,
    pub depth_format: vk::Format,
    /// The distances in metres at which depth is 0 and 1.
    pub depth_metres: Range<f32>,
}

/// One eye at the moment of display.
#[derive(Clone, Copy)]
pub struct EyePose {
    pub tracking_from_eye: Rigid,
    /// Of the angles to the left, top, right and bottom edges.
    pub tangents: [f32; 4],
}

/// What to draw, and where. The images have a layer for each eye, and must be left as attachments.
pub struct Target<'a> {
    pub eyes: [EyePose; 2],
    pub color: &'a Image,
    pub depth: Option<&'a Image>,
    /// Triangles that the lenses hide: each corner's tangents, then its eye's index.
    pub hidden_area: &'a [Vec3],
}

pub struct Eyes {
    session: Session,
    stream: xr::FrameStream<xr::Vulkan>,
    color: Chain,
    depth: Option<Chain>,
    depth_metres: Range<f32>,
    hidden_area: Vec<Vec3>,
}

impl Eyes {
    pub fn new(
        session: &Session,
        stream: xr::FrameStream<xr::Vulkan>,
        gpu: &Arc<Gpu>,
        settings: EyeSettings,
        depth_layer: bool,
    ) -> Result<Self> {
        let offered = session.enumerate_swapchain_formats()?;
        let offered = || offered.iter().map(|&format| vk::Format::from_raw(format as i32));
        let srgb = offered()
            .find(|format| matches!(*format, vk::Format::R8G8B8A8_SRGB | vk::Format::B8G8R8A8_SRGB))
            .context("the OpenXR runtime offers no sRGB pictures; update it")?;
        let chain = |name, format, usage| {
            Chain::new(session, gpu, name, ImageShape { layers: 2, ..ImageShape::flat(format, settings.size) }, usage)
        };
        // Depth only helps the runtime to reproject, so a refusal costs nothing else.
        let depth = offered().find(|&format| depth_layer && format == settings.depth_format).and_then(|format| {
            let made = chain("the eyes' depth", format, Use::DEPTH_STENCIL_ATTACHMENT);
            made.inspect_err(|error| tracing::warn!("the runtime takes no depth layer: {error:#}")).ok()
        });
        let color = chain("the eyes' picture", srgb, Use::COLOR_ATTACHMENT | Use::TRANSFER_SRC)?;
        Ok(Self {
            session: session.clone(),
            stream,
            color,
            depth,
            depth_metres: settings.depth_metres,
            hidden_area: Vec::new(),
        })
    }

    pub fn shape(&self) -> ImageShape {
        self.color.shape
    }

    pub fn fetch_hidden_area(&mut self) -> xr::Result<()> {
        self.hidden_area.clear();
        for eye in (0..2).filter(|_| self.session.instance().exts().khr_visibility_mask.is_some()) {
            let mask =
                self.session.get_visibility_mask_khr(STEREO, eye, xr::VisibilityMaskTypeKHR::HIDDEN_TRIANGLE_MESH)?;
            let corner = |index: u32| mask.vertices.get(index as usize).map(|at| Vec3::new(at.x, at.y, eye as f32));
            let triangles =
                mask.indices.as_chunks().0.iter().filter_map(|&[a, b, c]| Some([corner(a)?, corner(b)?, corner(c)?]));
            self.hidden_area.extend(triangles.flatten());
        }
        Ok(())
    }

    /// Begins and ends one frame. `draw` is called between, unless there is nothing to show or nowhere to show it from.
    pub fn show(
        &mut self,
        state: xr::FrameState,
        base: &xr::Space,
        size: UVec2,
        draw: impl FnOnce(Target) -> Result<()>,
    ) -> Result<()> {
        let (time, opaque) = (state.predicted_display_time, xr::EnvironmentBlendMode::OPAQUE);
        self.stream.begin()?;
        let located = if state.should_render { self.locate(base, time)? } else { None };
        let Some((views, eyes)) = located else { return Ok(self.stream.end(time, opaque, &[])?) };

        let (color, depth) = (self.color.acquire()?, self.depth.as_mut().map(Chain::acquire).transpose()?);
        let hidden_area = if fits(&self.hidden_area, &eyes) { &self.hidden_area[..] } else { &[] };
        draw(Target { eyes, color, depth, hidden_area })?;
        self.color.swapchain.release_image()?;
        self.depth.as_mut().map(|depth| depth.swapchain.release_image()).transpose()?;

        let depths = self.depth.as_ref().map(|chain| {
            [0, 1].map(|eye| sys::CompositionLayerDepthInfoKHR {
                ty: sys::CompositionLayerDepthInfoKHR::TYPE,
                next: ptr::null(),
                sub_image: chain.layer(eye, size).into_raw(),
                min_depth: 0.0,
                max_depth: 1.0,
                near_z: self.depth_metres.start,
                far_z: self.depth_metres.end,
            })
        });
        let views = [0, 1].map(|eye| {
            let view = xr::CompositionLayerProjectionView::new().pose(views[eye].pose).fov(views[eye].fov);
            let mut raw = view.sub_image(self.color.layer(eye, size)).into_raw();
            raw.next = depths.as_ref().map_or(ptr::null(), |depths| (&raw const depths[eye]).cast());
            // SAFETY: the swapchains and `depths` outlive the call that reads this.
            unsafe { xr::CompositionLayerProjectionView::from_raw(raw) }
        });
        Ok(self.stream.end(time, opaque, &[&xr::CompositionLayerProjection::new().space(base).views(&views)])?)
    }

    /// The views as they must be handed back, and as they are to be drawn.
    fn locate(&self, base: &xr::Space, display_time: xr::Time) -> xr::Result<Option<([sys::View; 2], [EyePose; 2])>> {
        let (ty, next) = (sys::ViewLocateInfo::TYPE, ptr::null_mut());
        let info =
            sys::ViewLocateInfo { ty, next, view_configuration_type: STEREO, display_time, space: base.as_raw() };
        let mut state = sys::ViewState { ty: sys::ViewState::TYPE, next, view_state_flags: Default::default() };
        let mut views = [sys::View { ty: sys::View::TYPE, next, pose: Default::default(), fov: Default::default() }; 2];
        let (call, session) = (self.session.instance().fp().locate_views, self.session.as_raw());
        // SAFETY: there is room for the two views that stereo has.
        check(unsafe { call(session, &info, &mut state, 2, &mut 0, views.as_mut_ptr()) })?;

        let [left, right] = views.map(|sys::View { pose, fov, .. }| {
            let tangents = [fov.angle_left, fov.angle_up, fov.angle_right, fov.angle_down].map(f32::tan);
            Some(EyePose { tracking_from_eye: space::rigid(pose)?, tangents })
        });
        let valid =
            state.view_state_flags.contains(xr::ViewStateFlags::POSITION_VALID | xr::ViewStateFlags::ORIENTATION_VALID);
        Ok(left.zip(right).filter(|_| valid).map(|eyes| (views, eyes.into())))
    }
}

/// A lens hides the corners of its picture. A mask that reaches none was made for another field of view, as Monado's
/// stand-in can be, and would black out what the wearer can see.
fn fits(hidden_area: &[Vec3], eyes: &[EyePose; 2]) -> bool {
    eyes.iter().enumerate().all(|(index, EyePose { tangents: [left, up, right, down], .. })| {
        let outside = |at: f32, low: f32, high: f32| !(0.02..0.98).contains(&((at - low) / (high - low)));
        hidden_area.iter().any(|at| at.z == index as f32 && outside(at.x, *left, *right) && outside(at.y, *down, *up))
    })
}

struct Chain {
    images: Vec<Image>,
    swapchain: xr::Swapchain<xr::Vulkan>,
    shape: ImageShape,
    gpu: Arc<Gpu>,
}

impl Chain {
    fn new(session: &Session, gpu: &Arc<Gpu>, name: &str, shape: ImageShape, usage_flags: Use) -> Result<Self> {
        let swapchain = session.create_swapchain(&xr::SwapchainCreateInfo {
            create_flags: xr::SwapchainCreateFlags::EMPTY,
            usage_flags,
            format: shape.format.as_raw() as u32,
            sample_count: 1,
            width: shape.size.x,
            height: shape.size.y,
            face_count: 1,
            array_size: shape.layers,
            mip_count: 1,
        })?;
        // SAFETY: the images have this shape, and dropping the chain waits for every frame that used them.
        let borrow = |raw| unsafe { Image::borrow(gpu, name, shape, vk::Image::from_raw(raw)) };
        let images = swapchain.enumerate_images()?.into_iter().map(borrow).collect::<Result<_>>()?;
        Ok(Self { images, swapchain, shape, gpu: gpu.clone() })
    }

    fn acquire(&mut self) -> Result<&Image> {
        let index = self.swapchain.acquire_image()?;
        // The crate reports a timeout as success, so only an endless wait is safe.
        self.swapchain.wait_image(xr::Duration::INFINITE)?;
        self.images.get(index as usize).context("the runtime offers an image that it does not have")
    }

    fn layer(&self, eye: usize, size: UVec2) -> xr::SwapchainSubImage<'_, xr::Vulkan> {
        let extent = xr::Extent2Di { width: size.x as i32, height: size.y as i32 };
        let drawn = xr::Rect2Di { offset: Default::default(), extent };
        xr::SwapchainSubImage::new().swapchain(&self.swapchain).image_array_index(eye as u32).image_rect(drawn)
    }
}

impl Drop for Chain {
    fn drop(&mut self) {
        self.images.clear();
        // SAFETY: the headset lives on the queue's thread, and is borrowed while a frame is recorded for it.
        unsafe { self.gpu.settle() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_counts_only_if_it_reaches_a_corner_of_each_eyes_picture() {
        let eyes = [EyePose { tracking_from_eye: Rigid::IDENTITY, tangents: [-1.4, 1.0, 0.9, -1.2] }; 2];
        assert!(fits(&[Vec3::new(-1.4, 1.0, 0.0), Vec3::new(0.9, -1.2, 1.0)], &eyes));
        assert!(!fits(&[Vec3::new(-1.4, 1.0, 0.0), Vec3::new(0.9, -0.9, 1.0)], &eyes));
    }
}
