//! Asks the runtime for the pose and field of view of each eye.

use std::ptr;

use openxr::{self as xr, sys};

use super::{STEREO, VulkanSession, check, space};
use crate::math::Rigid;

/// The pose and field of view of one eye, as predicted for the time at which the frame is displayed.
#[derive(Clone, Copy)]
pub struct EyePose {
    /// The eye's pose in tracking space. The eye looks along its -Z.
    pub tracking_from_eye: Rigid,
    pub tangents: EyeTangents,
}

/// An eye's field of view, as the tangent of the angle from the eye's axis to each edge of its image. An edge to the
/// left of the axis, or below it, has a negative tangent.
#[derive(Clone, Copy)]
pub struct EyeTangents {
    pub left: f32,
    pub up: f32,
    pub right: f32,
    pub down: f32,
}

/// The left and right eyes' views for one frame, in two forms.
pub struct StereoViews {
    /// The views as the runtime reported them, to be submitted with the rendered images.
    pub raw: [sys::View; 2],
    /// The views as the renderer takes them.
    pub eyes: [EyePose; 2],
}

impl StereoViews {
    /// Predicts the views at `display_time`. Returns `None` unless both eyes have a valid pose.
    ///
    /// This calls `xrLocateViews` directly, because the `openxr` crate's wrapper allocates.
    pub fn locate(
        session: &VulkanSession,
        tracking_space: &xr::Space,
        display_time: xr::Time,
    ) -> xr::Result<Option<Self>> {
        let info = sys::ViewLocateInfo {
            ty: sys::ViewLocateInfo::TYPE,
            next: ptr::null(),
            view_configuration_type: STEREO,
            display_time,
            space: tracking_space.as_raw(),
        };
        let mut state =
            sys::ViewState { ty: sys::ViewState::TYPE, next: ptr::null_mut(), view_state_flags: Default::default() };
        let empty_view =
            sys::View { ty: sys::View::TYPE, next: ptr::null_mut(), pose: Default::default(), fov: Default::default() };
        let mut views = [empty_view; 2];
        let mut view_count = 0;
        let locate_views = session.instance().fp().locate_views;
        // SAFETY: `views` has room for the number of views that the call is told of.
        check(unsafe {
            locate_views(session.as_raw(), &info, &mut state, views.len() as u32, &mut view_count, views.as_mut_ptr())
        })?;

        let valid = xr::ViewStateFlags::POSITION_VALID | xr::ViewStateFlags::ORIENTATION_VALID;
        if !state.view_state_flags.contains(valid) {
            return Ok(None);
        }
        let [Some(left), Some(right)] = views.map(eye_pose) else { return Ok(None) };
        Ok(Some(Self { raw: views, eyes: [left, right] }))
    }
}

/// Converts a view to the renderer's form. Returns `None` if its pose is malformed.
fn eye_pose(view: sys::View) -> Option<EyePose> {
    let tangents = EyeTangents {
        left: view.fov.angle_left.tan(),
        up: view.fov.angle_up.tan(),
        right: view.fov.angle_right.tan(),
        down: view.fov.angle_down.tan(),
    };
    Some(EyePose { tracking_from_eye: space::to_rigid(view.pose)?, tangents })
}
