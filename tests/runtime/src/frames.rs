//! The frame loop: waiting, beginning and ending, with the views and the lens mask.

use glam::{Quat, Vec3};
use openxr_sys::{self as xr, Handle, Result as Code, SessionState as State};

use crate::ffi::{enumerate, find_in_chain, list, slice};
use crate::runtime::{Outcome, Runtime};
use crate::{DisplayTimes, JournalEntry, Pose, Until};

const EYE_SEPARATION: f32 = 0.064;
/// The angles from an eye's axis to the outer and the inner edge of its picture, and to its top and bottom.
const OUTER_ANGLE: f32 = 0.85;
const INNER_ANGLE: f32 = 0.7;
const VERTICAL_ANGLE: f32 = 0.8;
/// The length of the sides of the triangle that the mask hides in each corner, as a tangent.
const MASK_SIZE: f32 = 0.3;

pub struct FrameLoop {
    /// The display time of the latest frame.
    pub nanoseconds: i64,
    is_waited: bool,
    is_begun: bool,
    pub has_ended_frame: bool,
}

impl Default for FrameLoop {
    fn default() -> Self {
        Self { nanoseconds: 5_000_000_000, is_waited: false, is_begun: false, has_ended_frame: false }
    }
}

impl FrameLoop {
    pub fn restart(&mut self) {
        *self = Self { nanoseconds: self.nanoseconds, ..Self::default() };
    }
}

entry_points! {
    fn xrWaitFrame(runtime, _session: xr::Session, _info: *const xr::FrameWaitInfo, out: &mut xr::FrameState) {
        runtime.require_running()?;
        let is_waited = std::mem::replace(&mut runtime.session().frames.is_waited, true);
        runtime.require(!is_waited, Code::ERROR_CALL_ORDER_INVALID, "would block, as the last frame was not begun")?;
        runtime.tick();

        let world = runtime.world().clone();
        let period = 1_000_000_000 / i64::from(world.frames_per_second);
        let session = runtime.session();
        session.frames.nanoseconds += if world.display_times == DisplayTimes::NanosecondApart { 1 } else { period };
        let sign = if world.display_times == DisplayTimes::Negative { -1 } else { 1 };
        out.predicted_display_time = xr::Time::from_nanos(sign * session.frames.nanoseconds);
        out.predicted_display_period = xr::Duration::from_nanos(period);
        out.should_render = (world.should_render && matches!(session.state, State::VISIBLE | State::FOCUSED)).into();
        Ok(())
    }

    fn xrBeginFrame(runtime, _session: xr::Session, _info: *const xr::FrameBeginInfo) {
        runtime.require_running()?;
        let frames = &mut runtime.session().frames;
        let is_in_order = std::mem::take(&mut frames.is_waited) && !std::mem::replace(&mut frames.is_begun, true);
        runtime.require(is_in_order, Code::ERROR_CALL_ORDER_INVALID, "has no wait before it, or discards a frame")
    }

    fn xrEndFrame(runtime, _session: xr::Session, info: &xr::FrameEndInfo) {
        runtime.require_running()?;
        let is_begun = runtime.session().frames.is_begun;
        runtime.require(is_begun, Code::ERROR_CALL_ORDER_INVALID, "ends a frame that was not begun")?;
        runtime.require_time(info.display_time)?;
        let mut entry = JournalEntry::Frame { step: runtime.step_index, width: 0, has_depth: false };
        for &layer in slice(info.layers, info.layer_count) {
            entry = runtime.composite(&*layer.cast())?;
        }
        runtime.note(entry);
        runtime.session().frames.is_begun = false;
        runtime.session().frames.has_ended_frame = true;
        Ok(())
    }

    fn xrLocateViews(
        runtime,
        _session: xr::Session,
        info: &xr::ViewLocateInfo,
        state: &mut xr::ViewState,
        capacity: u32,
        count: *mut u32,
        out: *mut xr::View,
    ) {
        runtime.require_time(info.display_time)?;
        let mut views = [0, 1].map(|eye| runtime.view(eye, info.space));
        state.view_state_flags = xr::ViewStateFlags::POSITION_VALID | xr::ViewStateFlags::ORIENTATION_VALID;
        if !runtime.world().are_views_valid {
            state.view_state_flags = xr::ViewStateFlags::EMPTY;
            views = Default::default();
        }
        enumerate(&views, capacity, count, out, |out, &(pose, fov)| {
            out.pose = pose;
            out.fov = fov;
        })
    }

    fn xrGetVisibilityMaskKHR(
        runtime,
        _session: xr::Session,
        _configuration: xr::ViewConfigurationType,
        eye: u32,
        _kind: xr::VisibilityMaskTypeKHR,
        mask: &mut xr::VisibilityMaskKHR,
    ) {
        runtime.require_extension("XR_KHR_visibility_mask")?;
        let vertices = if runtime.script.has_empty_mask { Vec::new() } else { mask_vertices(fov(eye as usize)) };
        let indices: Vec<u32> = (0..vertices.len() as u32).collect();
        list(&vertices, mask.vertex_capacity_input, &mut mask.vertex_count_output, mask.vertices)?;
        list(&indices, mask.index_capacity_input, &mut mask.index_count_output, mask.indices)
    }
}

impl Runtime {
    /// One eye's pose in `space`, and its field of view.
    fn view(&self, eye: usize, space: xr::Space) -> (xr::Posef, xr::Fovf) {
        let outwards = if eye == 0 { -1.0 } else { 1.0 };
        let cant = Quat::from_rotation_y(-outwards * self.script.cant_degrees.to_radians());
        let in_head = Pose::new(Vec3::X * outwards * EYE_SEPARATION / 2.0, cant);
        let base = self.locate(space).unwrap_or_default();
        ((base.inverse() * self.world().head * in_head).into(), fov(eye))
    }

    /// Checks a layer, and saves its picture if the script asks for that. Returns the frame's entry for the journal.
    unsafe fn composite(&mut self, layer: &xr::CompositionLayerProjection) -> Result<JournalEntry, Code> {
        let views = slice(layer.views, layer.view_count);
        self.require(views.len() == 2, Code::ERROR_VALIDATION_FAILURE, "does not have two views")?;
        self.require(self.world().are_views_valid, Code::ERROR_POSE_INVALID, "has a layer, though no view was valid")?;
        let mut has_depth = false;
        for (eye, view) in views.iter().enumerate() {
            let is_as_located = (view.pose, view.fov) == self.view(eye, layer.space);
            self.require(is_as_located, Code::ERROR_POSE_INVALID, "has a view that is not the one that was located")?;
            self.require_shown(&view.sub_image)?;
            if let Some(depth) =
                find_in_chain::<xr::CompositionLayerDepthInfoKHR>(view.next, xr::CompositionLayerDepthInfoKHR::TYPE)
            {
                self.require_extension("XR_KHR_composition_layer_depth")?;
                self.require_shown(&depth.sub_image)?;
                self.fail_if_scripted("depth layer")?;
                has_depth = true;
            }
        }
        let picture = views[0].sub_image;
        let is_last_tick = matches!(self.step().until, Until::Ticks(ticks) if ticks == self.step_ticks);
        if let Some(name) = self.step().shot.clone().filter(|_| is_last_tick) {
            self.save_picture(&picture, &name);
        }
        Ok(JournalEntry::Frame { step: self.step_index, width: picture.image_rect.extent.width as u32, has_depth })
    }

    /// Requires that a part of a swapchain's image can be shown.
    fn require_shown(&mut self, part: &xr::SwapchainSubImage) -> Outcome {
        let swapchain = &self.session().swapchains[&part.swapchain.into_raw()];
        let xr::Rect2Di { offset, extent } = part.image_rect;
        let fits = |start: i32, length: i32, size: u32| start >= 0 && length > 0 && (start + length) as u32 <= size;
        let is_inside =
            fits(offset.x, extent.width, swapchain.size.width) && fits(offset.y, extent.height, swapchain.size.height);
        let is_released = swapchain.released.is_some();
        self.require(is_inside, Code::ERROR_SWAPCHAIN_RECT_INVALID, "has a rectangle outside its image")?;
        self.require(is_released, Code::ERROR_LAYER_INVALID, "shows a swapchain that has released no image")
    }
}

fn fov(eye: usize) -> xr::Fovf {
    let [left, right] = if eye == 0 { [OUTER_ANGLE, INNER_ANGLE] } else { [INNER_ANGLE, OUTER_ANGLE] };
    xr::Fovf { angle_left: -left, angle_right: right, angle_up: VERTICAL_ANGLE, angle_down: -VERTICAL_ANGLE }
}

/// A triangle in each corner of the field of view.
fn mask_vertices(fov: xr::Fovf) -> Vec<xr::Vector2f> {
    let mut vertices = Vec::new();
    for x in [fov.angle_left, fov.angle_right].map(f32::tan) {
        for y in [fov.angle_down, fov.angle_up].map(f32::tan) {
            let triangle = [(x, y), (x - MASK_SIZE.copysign(x), y), (x, y - MASK_SIZE.copysign(y))];
            vertices.extend(triangle.map(|(x, y)| xr::Vector2f { x, y }));
        }
    }
    vertices
}
