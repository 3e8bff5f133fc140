//! Instances, systems, paths and the queue of events.

use std::ffi::c_char;
use std::ptr::null;

use openxr_sys::{self as xr, Handle, Result as Code};

use crate::Connection;
use crate::ffi::{enumerate, find_in_chain, read_text, slice, write_text};
use crate::runtime::{InstanceState, Runtime};

const DEFAULT_EYE_SIZE: u32 = 32;

pub enum Event {
    State(xr::SessionState),
    Presence(bool),
    ProfileChanged,
    /// The origin moves at this time.
    Recentre(xr::Time),
}

#[cfg(windows)]
#[link(name = "ole32")]
unsafe extern "system" {
    fn CoInitializeEx(reserved: *const (), threading_model: u32) -> i32;
}

entry_points! {
    fn xrEnumerateInstanceExtensionProperties(
        runtime,
        _layer: *const c_char,
        capacity: u32,
        count: *mut u32,
        out: *mut xr::ExtensionProperties,
    ) {
        enumerate(&runtime.offered_extensions(), capacity, count, out, |out, name| {
            write_text(&mut out.extension_name, name);
            out.extension_version = 1;
        })
    }

    fn xrCreateInstance(runtime, info: &xr::InstanceCreateInfo, instance: &mut xr::Instance) {
        // Real runtimes make the calling thread's COM multithreaded, after which winit cannot open a window on it.
        #[cfg(windows)]
        CoInitializeEx(null(), 0);

        if runtime.world().connection == Connection::NoRuntime {
            runtime.tick();
            return Err(Code::ERROR_RUNTIME_UNAVAILABLE);
        }
        if info.application_info.api_version.minor() != 0 {
            return Err(Code::ERROR_API_VERSION_UNSUPPORTED);
        }
        let names = slice(info.enabled_extension_names, info.enabled_extension_count);
        let extensions: Vec<String> = names.iter().map(|&name| read_text(name)).collect();
        let are_offered = extensions.iter().all(|name| runtime.offered_extensions().contains(name));
        runtime.require(are_offered, Code::ERROR_EXTENSION_NOT_PRESENT, "enables an extension that is not offered")?;
        runtime.instance = InstanceState { extensions, ..InstanceState::default() };
        *instance = xr::Instance::from_raw(runtime.new_handle());
        Ok(())
    }

    fn xrDestroyInstance(runtime, _instance: xr::Instance) {
        let has_session = std::mem::take(&mut runtime.instance).session.is_some();
        runtime.require(!has_session, Code::ERROR_VALIDATION_FAILURE, "comes before xrDestroySession")
    }

    fn xrGetInstanceProperties(runtime, _instance: xr::Instance, properties: &mut xr::InstanceProperties) {
        write_text(&mut properties.runtime_name, runtime.behaviour.name);
        properties.runtime_version = xr::Version::new(1, 0, 0);
        Ok(())
    }

    fn xrGetSystem(runtime, _instance: xr::Instance, _info: &xr::SystemGetInfo, system: &mut xr::SystemId) {
        if runtime.world().connection != Connection::Connected {
            runtime.tick();
            return Err(Code::ERROR_FORM_FACTOR_UNAVAILABLE);
        }
        *system = xr::SystemId::from_raw(1);
        Ok(())
    }

    fn xrGetSystemProperties(runtime, _instance: xr::Instance, _system: xr::SystemId, out: *mut xr::SystemProperties) {
        write_text(&mut (*out).system_name, "A scripted headset");
        let has_body = runtime.ever(|world| !world.body.is_empty());
        let has_htc_face = [runtime.ever(|world| !world.htc_eyes.is_empty()), runtime.ever(|world| !world.htc_lips.is_empty())];
        let sensors: [(_, &[bool]); 7] = [
            (xr::SystemHandTrackingPropertiesEXT::TYPE, &[true]),
            (xr::SystemUserPresencePropertiesEXT::TYPE, &[true]),
            (xr::SystemEyeGazeInteractionPropertiesEXT::TYPE, &[runtime.ever(|world| world.gaze.is_some())]),
            (xr::SystemBodyTrackingPropertiesFB::TYPE, &[has_body]),
            (xr::SystemPropertiesBodyTrackingFullBodyMETA::TYPE, &[has_body]),
            (xr::SystemFaceTrackingProperties2FB::TYPE, &[runtime.ever(|world| !world.meta_face.is_empty()), false]),
            (xr::SystemFacialTrackingPropertiesHTC::TYPE, &has_htc_face),
        ];
        for (ty, flags) in sensors {
            // Each of these structures is its header followed by its flags.
            if let Some(header) = find_in_chain::<xr::BaseOutStructure>((*out).next, ty) {
                let first_flag = std::ptr::from_mut(header).add(1).cast::<xr::Bool32>();
                for (index, &flag) in flags.iter().enumerate() {
                    *first_flag.add(index) = flag.into();
                }
            }
        }
        Ok(())
    }

    fn xrEnumerateViewConfigurationViews(
        runtime,
        _instance: xr::Instance,
        _system: xr::SystemId,
        _configuration: xr::ViewConfigurationType,
        capacity: u32,
        count: *mut u32,
        out: *mut xr::ViewConfigurationView,
    ) {
        enumerate(&[runtime.script.eye_size.unwrap_or(DEFAULT_EYE_SIZE); 2], capacity, count, out, |out, &size| {
            out.recommended_image_rect_width = size;
            out.recommended_image_rect_height = size;
            out.max_image_rect_width = 2 * size;
            out.max_image_rect_height = 2 * size;
            out.recommended_swapchain_sample_count = 1;
            out.max_swapchain_sample_count = 1;
        })
    }

    fn xrStringToPath(runtime, _instance: xr::Instance, text: *const c_char, path: &mut xr::Path) {
        *path = runtime.path(&read_text(text));
        Ok(())
    }

    fn xrPollEvent(runtime, _instance: xr::Instance, buffer: *mut xr::EventDataBuffer) {
        runtime.queue_events();
        let Some(event) = runtime.instance.events.pop_front() else {
            if runtime.instance.session.as_ref().is_some_and(|session| !session.is_running) {
                runtime.tick();
            }
            return Err(Code::EVENT_UNAVAILABLE);
        };
        let session = runtime.session();
        write_event(event, session.handle, session.display_time(), buffer);
        Ok(())
    }

    fn xrGetAudioInputDeviceGuidOculus(runtime, _instance: xr::Instance, buffer: *mut WideChar) {
        runtime.require_extension("XR_OCULUS_audio_device_guid")?;
        for (index, unit) in runtime.script.microphone.encode_utf16().chain([0]).enumerate() {
            *buffer.add(index) = unit as WideChar;
        }
        Ok(())
    }
}

#[cfg(windows)]
type WideChar = u16;
#[cfg(not(windows))]
type WideChar = u32;

unsafe fn write_event(event: Event, session: xr::Session, time: xr::Time, buffer: *mut xr::EventDataBuffer) {
    unsafe fn write<T>(buffer: *mut xr::EventDataBuffer, event: T) {
        buffer.cast::<T>().write(event);
    }
    let next = null();
    match event {
        Event::State(state) => {
            write(
                buffer,
                xr::EventDataSessionStateChanged {
                    ty: xr::EventDataSessionStateChanged::TYPE,
                    next,
                    session,
                    state,
                    time,
                },
            );
        }
        Event::Presence(is_present) => {
            let ty = xr::EventDataUserPresenceChangedEXT::TYPE;
            write(
                buffer,
                xr::EventDataUserPresenceChangedEXT { ty, next, session, is_user_present: is_present.into() },
            );
        }
        Event::ProfileChanged => {
            write(
                buffer,
                xr::EventDataInteractionProfileChanged {
                    ty: xr::EventDataInteractionProfileChanged::TYPE,
                    next,
                    session,
                },
            );
        }
        Event::Recentre(change_time) => {
            let event = xr::EventDataReferenceSpaceChangePending {
                ty: xr::EventDataReferenceSpaceChangePending::TYPE,
                next,
                session,
                reference_space_type: xr::ReferenceSpaceType::LOCAL_FLOOR,
                change_time,
                pose_valid: xr::FALSE,
                pose_in_previous_space: xr::Posef::default(),
            };
            write(buffer, event);
        }
    }
}

impl Runtime {
    fn offered_extensions(&self) -> Vec<String> {
        self.behaviour.extensions().filter(|name| !self.script.without_extensions.contains(name)).collect()
    }

    pub fn path(&mut self, text: &str) -> xr::Path {
        let paths = &mut self.instance.paths;
        let index = paths.iter().position(|known| known == text).unwrap_or_else(|| {
            paths.push(text.to_owned());
            paths.len() - 1
        });
        xr::Path::from_raw(index as u64 + 1)
    }

    /// The text of `path`, which is empty for the null path.
    pub fn path_text(&self, path: xr::Path) -> String {
        let index = path.into_raw().checked_sub(1);
        index.map(|index| self.instance.paths[index as usize].clone()).unwrap_or_default()
    }
}
