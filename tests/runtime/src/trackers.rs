//! The extensions that track hands, the body, the face and other devices.

use std::ffi::{c_char, c_void};

use openxr_sys::{self as xr, HandTrackingDataSourceEXT as DataSource, Result as Code};

use crate::ffi::{find_in_chain, list, location, slice, write_text};
use crate::runtime::{Outcome, Runtime};
use crate::spaces::Space;

/// Added to a hand tracker's side if the program does not accept joints that are inferred from a controller.
const BARE_ONLY: usize = 2;
const UPPER_BODY_JOINTS: usize = 70;
const FULL_BODY_JOINTS: usize = 84;
/// The devices that `XR_MNDX_xdev_space` lists before any body tracker.
const OTHER_DEVICES: [&str; 3] = ["WiVRn HMD", "WiVRn left controller", "WiVRn right controller"];

/// A structure of `XR_MNDX_xdev_space`, which the `openxr-sys` crate lacks: the usual header, and then `T`.
#[repr(C)]
struct WithHeader<T> {
    ty: i32,
    next: *mut c_void,
    members: T,
}

#[repr(C)]
struct DeviceProperties {
    name: [c_char; 256],
    serial: [c_char; 256],
    can_create_space: xr::Bool32,
}

entry_points! {
    fn xrCreateHandTrackerEXT(runtime, _session: xr::Session, info: &xr::HandTrackerCreateInfoEXT, out: &mut u64) {
        runtime.require_extension("XR_EXT_hand_tracking")?;
        let mut kind = usize::from(info.hand == xr::HandEXT::RIGHT);
        let ty = xr::HandTrackingDataSourceInfoEXT::TYPE;
        if let Some(sources) = find_in_chain::<xr::HandTrackingDataSourceInfoEXT>(info.next, ty) {
            runtime.require_extension("XR_EXT_hand_tracking_data_source")?;
            let sources = slice(sources.requested_data_sources, sources.requested_data_source_count);
            kind += if sources.contains(&DataSource::CONTROLLER) { 0 } else { BARE_ONLY };
        }
        runtime.add_tracker(kind, out)
    }

    fn xrLocateHandJointsEXT(runtime, tracker: u64, info: &xr::HandJointsLocateInfoEXT, out: &mut xr::HandJointLocationsEXT) {
        runtime.require_time(info.time)?;
        let kind = runtime.session().trackers[&tracker];
        let hand = &runtime.world().hands[kind % 2];
        let is_active = !hand.joints.is_empty() && (hand.is_bare || kind < BARE_ONLY);
        let from_floor = runtime.locate(info.base_space).unwrap_or_default().inverse();
        out.is_active = is_active.into();
        for index in 0..out.joint_count as usize {
            let joint = &mut *out.joint_locations.add(index);
            (joint.location_flags, joint.pose) = location(is_active.then(|| from_floor * hand.joints[index]));
        }
        let ty = xr::HandTrackingDataSourceStateEXT::TYPE;
        if let Some(source) = find_in_chain::<xr::HandTrackingDataSourceStateEXT>(out.next, ty) {
            source.is_active = is_active.into();
            source.data_source = if hand.is_bare { DataSource::UNOBSTRUCTED } else { DataSource::CONTROLLER };
        }
        Ok(())
    }

    fn xrCreateBodyTrackerFB(runtime, _session: xr::Session, info: &xr::BodyTrackerCreateInfoFB, out: &mut u64) {
        let is_full = info.body_joint_set == xr::BodyJointSetFB::FULL_BODY_M;
        runtime.require_extension(if is_full { "XR_META_body_tracking_full_body" } else { "XR_FB_body_tracking" })?;
        runtime.require_sensor(runtime.ever(|world| !world.body.is_empty()))?;
        runtime.add_tracker(if is_full { FULL_BODY_JOINTS } else { UPPER_BODY_JOINTS }, out)
    }

    fn xrLocateBodyJointsFB(runtime, tracker: u64, info: &xr::BodyJointsLocateInfoFB, out: &mut xr::BodyJointLocationsFB) {
        runtime.require_time(info.time)?;
        let count = runtime.session().trackers[&tracker];
        runtime.require(out.joint_count as usize == count, Code::ERROR_VALIDATION_FAILURE, "has the wrong joint count")?;
        let body = &runtime.world().body;
        let from_floor = runtime.locate(info.base_space).unwrap_or_default().inverse();
        out.is_active = (!body.is_empty()).into();
        for index in 0..count {
            let joint = &mut *out.joint_locations.add(index);
            (joint.location_flags, joint.pose) = location(body.get(&index).map(|&pose| from_floor * pose));
        }
        Ok(())
    }

    fn xrCreateFaceTracker2FB(runtime, _session: xr::Session, _info: &xr::FaceTrackerCreateInfo2FB, out: &mut u64) {
        runtime.require_extension("XR_FB_face_tracking2")?;
        runtime.require_sensor(runtime.ever(|world| !world.meta_face.is_empty()))?;
        runtime.add_tracker(0, out)
    }

    fn xrGetFaceExpressionWeights2FB(runtime, _tracker: u64, info: &xr::FaceExpressionInfo2FB, out: &mut xr::FaceExpressionWeights2FB) {
        runtime.require_time(info.time)?;
        let has_counts = (out.weight_count, out.confidence_count) == (70, 2);
        runtime.require(has_counts, Code::ERROR_VALIDATION_FAILURE, "has the wrong counts")?;
        let weights = &runtime.world().meta_face;
        out.is_valid = (!weights.is_empty()).into();
        out.is_eye_following_blendshapes_valid = out.is_valid;
        out.data_source = xr::FaceTrackingDataSource2FB::VISUAL;
        list(&[1.0; 2], out.confidence_count, &mut 0, out.confidences)?;
        list(weights, out.weight_count, &mut 0, out.weights)
    }

    fn xrCreateFacialTrackerHTC(runtime, _session: xr::Session, info: &xr::FacialTrackerCreateInfoHTC, out: &mut u64) {
        runtime.require_extension("XR_HTC_facial_tracking")?;
        let is_lips = info.facial_tracking_type == xr::FacialTrackingTypeHTC::LIP_DEFAULT;
        runtime.require_sensor(runtime.ever(|world| !if is_lips { &world.htc_lips } else { &world.htc_eyes }.is_empty()))?;
        runtime.add_tracker(is_lips.into(), out)
    }

    fn xrGetFacialExpressionsHTC(runtime, tracker: u64, out: &mut xr::FacialExpressionsHTC) {
        let kind = runtime.session().trackers[&tracker];
        runtime.require(out.expression_count == [14, 37][kind], Code::ERROR_VALIDATION_FAILURE, "has the wrong count")?;
        let weights = [&runtime.world().htc_eyes, &runtime.world().htc_lips][kind];
        out.is_active = (!weights.is_empty()).into();
        list(weights, out.expression_count, &mut 0, out.expression_weightings)
    }

    fn xrCreateXDevListMNDX(runtime, _session: xr::Session, _info: *const c_void, out: &mut u64) {
        runtime.require_extension("XR_MNDX_xdev_space")?;
        runtime.add_tracker(runtime.step_index, out)
    }

    fn xrEnumerateXDevsMNDX(runtime, devices: u64, capacity: u32, count: *mut u32, out: *mut u64) {
        let ids: Vec<u64> = (0..runtime.listed_devices(devices).len() as u64).collect();
        list(&ids, capacity, count, out)
    }

    fn xrGetXDevPropertiesMNDX(runtime, devices: u64, info: &WithHeader<u64>, out: &mut WithHeader<DeviceProperties>) {
        let index = info.members as usize;
        write_text(&mut out.members.name, OTHER_DEVICES.get(index).unwrap_or(&"WiVRn generic tracker"));
        write_text(&mut out.members.serial, &runtime.listed_devices(devices)[index]);
        out.members.can_create_space = xr::TRUE;
        Ok(())
    }

    fn xrCreateXDevSpaceMNDX(runtime, _session: xr::Session, info: &WithHeader<[u64; 2]>, out: &mut xr::Space) {
        let [devices, index] = info.members;
        let serial = runtime.listed_devices(devices).swap_remove(index as usize);
        *out = runtime.add_space(Space::Device(serial));
        Ok(())
    }

    fn xrDestroyHandTrackerEXT(runtime, tracker: u64) { runtime.remove_tracker(tracker) }
    fn xrDestroyBodyTrackerFB(runtime, tracker: u64) { runtime.remove_tracker(tracker) }
    fn xrDestroyFaceTracker2FB(runtime, tracker: u64) { runtime.remove_tracker(tracker) }
    fn xrDestroyFacialTrackerHTC(runtime, tracker: u64) { runtime.remove_tracker(tracker) }
    fn xrDestroyXDevListMNDX(runtime, devices: u64) { runtime.remove_tracker(devices) }
}

impl Runtime {
    fn require_sensor(&mut self, is_there: bool) -> Outcome {
        self.require(is_there, Code::ERROR_FEATURE_UNSUPPORTED, "asks for a sensor that the system said it lacks")
    }

    fn add_tracker(&mut self, kind: usize, handle: &mut u64) -> Outcome {
        *handle = self.new_handle();
        self.session().trackers.insert(*handle, kind);
        Ok(())
    }

    fn remove_tracker(&mut self, handle: u64) -> Outcome {
        let was_there = self.session().trackers.remove(&handle).is_some();
        self.require(was_there, Code::ERROR_HANDLE_INVALID, "is given a handle that is not live")
    }

    /// The serial numbers in a list of devices. A list has only what was there in the step in which it was created.
    fn listed_devices(&mut self, list: u64) -> Vec<String> {
        let step = self.session().trackers[&list];
        let trackers = self.script.steps[step].world.trackers.keys().cloned();
        OTHER_DEVICES.map(String::from).into_iter().chain(trackers).collect()
    }
}
