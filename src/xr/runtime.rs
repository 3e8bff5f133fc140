//! Finds the OpenXR runtime and its headset, and reports what they support.

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use openxr::{self as xr, ExtensionSet};

use super::STEREO;
use super::capabilities::Capabilities;
use super::xdev::{self, XdevList};

pub const NO_RUNTIME: &str = "no OpenXR runtime answers; start SteamVR, Meta Quest Link, Virtual Desktop, WiVRn or Monado, and \
                          make it the active runtime";
const NO_HEADSET: &str = "the OpenXR runtime has no headset; connect it and switch it on";

/// A connection to an OpenXR runtime, such as SteamVR or Monado, which may have no headset yet.
pub struct RuntimeConnection {
    instance: xr::Instance,
    extensions: ExtensionSet,
}

/// A connection to an OpenXR runtime that has a headset.
pub struct Runtime {
    pub(super) instance: xr::Instance,
    /// The headset and its controllers, which OpenXR calls a system.
    pub(super) system: xr::SystemId,
    /// The extensions that are enabled on `instance`.
    pub(super) extensions: ExtensionSet,
    pub(super) capabilities: Capabilities,
}

impl RuntimeConnection {
    /// Connects to the active runtime. An error says whether the loader or the runtime is missing.
    pub fn open() -> Result<Self> {
        let entry = super::loader::load()?;
        let extensions = extensions_to_enable(&entry.enumerate_extensions().context(NO_RUNTIME)?);
        ensure!(extensions.khr_vulkan_enable2, "the OpenXR runtime lacks XR_KHR_vulkan_enable2; update it");
        let application = xr::ApplicationInfo {
            application_name: "inhabit",
            // Some runtimes refuse OpenXR 1.1.
            api_version: xr::Version::new(1, 0, 0),
            ..Default::default()
        };
        let instance = entry.create_instance(&application, &extensions, &[], &()).context(NO_RUNTIME)?;
        Ok(Self { instance, extensions })
    }

    pub fn find_headset(&self) -> Result<Runtime> {
        let Self { instance, extensions } = self;
        let system = instance.system(xr::FormFactor::HEAD_MOUNTED_DISPLAY).context(NO_HEADSET)?;
        // OpenXR requires this query before a session is created. The range of Vulkan versions that it returns is not
        // checked, because the upper end is only advice.
        instance.graphics_requirements::<xr::Vulkan>(system).context(NO_HEADSET)?;
        let capabilities = Capabilities::query(instance, system, extensions);
        Ok(Runtime { instance: instance.clone(), system, extensions: extensions.clone(), capabilities })
    }
}

impl Runtime {
    /// Names the headset, the runtime and the runtime's version, for the user to read.
    pub fn describe(&self) -> Result<String> {
        let runtime = self.instance.properties()?;
        let headset = self.instance.system_properties(self.system)?;
        Ok(format!("{} on {} {}", headset.system_name, runtime.runtime_name, runtime.runtime_version))
    }

    /// The name of every extension that the runtime offers.
    pub fn offered_extensions(&self) -> Result<Vec<String>> {
        let offered = self.instance.entry().enumerate_extensions()?;
        let names =
            offered.names().into_iter().map(|name| String::from_utf8_lossy(name).trim_end_matches('\0').to_owned());
        Ok(names.collect())
    }

    /// The system's id for the headset's microphone, if the runtime names it. Only runtimes on Windows do.
    pub fn microphone_id(&self) -> Option<String> {
        let functions = self.instance.exts().oculus_audio_device_guid?;
        let mut buffer = [0; xr::sys::MAX_AUDIO_DEVICE_STR_SIZE_OCULUS];
        // SAFETY: the buffer has the length that the extension requires.
        super::check(unsafe { (functions.get_audio_input_device_guid)(self.instance.as_raw(), buffer.as_mut_ptr()) })
            .inspect_err(|code| {
                tracing::warn!("going on without the headset's microphone, which the runtime refuses ({code:?})")
            })
            .ok()?;
        let units: Vec<u16> = buffer
            .into_iter()
            .map_while(|unit| u16::try_from(i64::from(unit)).ok().filter(|&unit| unit != 0))
            .collect();
        String::from_utf16(&units).ok().filter(|id| !id.is_empty())
    }

    /// The size in pixels of one eye's image: the runtime's recommendation times `scale`, up to the runtime's maximum.
    ///
    /// The eyes share one layered image, so if their sizes differ the result covers both.
    pub fn eye_size(&self, scale: f32) -> Result<UVec2> {
        let views = self.instance.enumerate_view_configuration_views(self.system, STEREO)?;
        let sizes = views.iter().map(|view| {
            let recommended = UVec2::new(view.recommended_image_rect_width, view.recommended_image_rect_height);
            let largest = UVec2::new(view.max_image_rect_width, view.max_image_rect_height);
            let scaled = (recommended.as_vec2() * scale).round().as_uvec2();
            scaled.min(largest).max(UVec2::ONE)
        });
        sizes.reduce(UVec2::max).context("the headset has no stereo view")
    }
}

/// Picks the extensions that this program uses from those that the runtime offers.
fn extensions_to_enable(offered: &ExtensionSet) -> ExtensionSet {
    let mut enabled = ExtensionSet::default();

    // Rendering.
    enabled.khr_vulkan_enable2 = offered.khr_vulkan_enable2;
    enabled.khr_composition_layer_depth = offered.khr_composition_layer_depth;
    enabled.khr_visibility_mask = offered.khr_visibility_mask;

    // Tracking.
    enabled.ext_local_floor = offered.ext_local_floor;
    enabled.ext_palm_pose = offered.ext_palm_pose;
    enabled.ext_hand_tracking = offered.ext_hand_tracking;
    enabled.ext_hand_tracking_data_source = offered.ext_hand_tracking && offered.ext_hand_tracking_data_source;
    enabled.ext_eye_gaze_interaction = offered.ext_eye_gaze_interaction;
    enabled.fb_face_tracking2 = offered.fb_face_tracking2;
    enabled.htc_facial_tracking = offered.htc_facial_tracking;
    enabled.ext_user_presence = offered.ext_user_presence;

    // Controllers that core OpenXR does not cover.
    enabled.ext_hand_interaction = offered.ext_hand_interaction;
    enabled.ext_hp_mixed_reality_controller = offered.ext_hp_mixed_reality_controller;
    enabled.bd_controller_interaction = offered.bd_controller_interaction;
    enabled.fb_touch_controller_pro = offered.fb_touch_controller_pro;
    enabled.meta_touch_controller_plus = offered.meta_touch_controller_plus;
    enabled.htc_vive_cosmos_controller_interaction = offered.htc_vive_cosmos_controller_interaction;
    enabled.htc_vive_focus3_controller_interaction = offered.htc_vive_focus3_controller_interaction;

    // The microphone.
    enabled.oculus_audio_device_guid = offered.oculus_audio_device_guid;

    // Body trackers.
    enabled.fb_body_tracking = offered.fb_body_tracking;
    enabled.meta_body_tracking_full_body = offered.fb_body_tracking && offered.meta_body_tracking_full_body;
    enabled.htcx_vive_tracker_interaction = offered.htcx_vive_tracker_interaction;
    if XdevList::is_offered(offered) {
        enabled.other.push(xdev::EXTENSION_NAME.to_bytes_with_nul().to_vec());
    }
    enabled
}
