//! Finds the OpenXR runtime and its headset, and reports what they support.

use anyhow::{Context, Result, anyhow, ensure};
use glam::UVec2;
use openxr::{self as xr, ExtensionSet};

use super::STEREO;
use super::xdev::{self, XdevList};

const NO_RUNTIME: &str = "no OpenXR runtime answers; start SteamVR, Meta Quest Link, WiVRn or Monado, and make it the \
                          active runtime";
const NO_HEADSET: &str = "the OpenXR runtime has no headset; connect it, switch it on and try again";

/// A connection to an OpenXR runtime, such as SteamVR or Monado, that has a headset.
pub struct Runtime {
    pub(super) instance: xr::Instance,
    /// The headset and its controllers, which OpenXR calls a system.
    pub(super) system: xr::SystemId,
    /// The extensions that are enabled on `instance`.
    pub(super) extensions: ExtensionSet,
}

/// Something that the program uses if the runtime offers it, and otherwise does without.
pub struct OptionalFeature {
    /// The name that is shown to the user.
    pub name: &'static str,
    pub is_offered: bool,
}

impl Runtime {
    /// Connects to the active runtime. An error says whether the loader, the runtime or the headset is missing.
    pub fn find() -> Result<Self> {
        let entry = super::loader::load()?;
        let offered = entry.enumerate_extensions().map_err(|code| with_code(NO_RUNTIME, code))?;
        let extensions = extensions_to_enable(&offered);
        ensure!(extensions.khr_vulkan_enable2, "the OpenXR runtime lacks XR_KHR_vulkan_enable2; update it");
        let application = xr::ApplicationInfo {
            application_name: "inhabit",
            // Some runtimes refuse OpenXR 1.1.
            api_version: xr::Version::new(1, 0, 0),
            ..Default::default()
        };
        let instance =
            entry.create_instance(&application, &extensions, &[], &()).map_err(|code| with_code(NO_RUNTIME, code))?;
        let system =
            instance.system(xr::FormFactor::HEAD_MOUNTED_DISPLAY).map_err(|code| with_code(NO_HEADSET, code))?;
        // OpenXR requires this query before a session is created. The range of Vulkan versions that it returns is not
        // checked, because the upper end is only advice.
        instance.graphics_requirements::<xr::Vulkan>(system).map_err(|code| with_code(NO_HEADSET, code))?;
        Ok(Self { instance, system, extensions })
    }

    /// Names the headset, the runtime and the runtime's version, for the user to read.
    pub fn describe(&self) -> Result<String> {
        let runtime = self.instance.properties()?;
        let headset = self.instance.system_properties(self.system)?;
        Ok(format!("{} on {} {}", headset.system_name, runtime.runtime_name, runtime.runtime_version))
    }

    /// Lists each optional feature by name, with whether this runtime supports it.
    pub fn optional_features(&self) -> [OptionalFeature; 7] {
        let enabled = &self.extensions;
        let has_body_trackers = enabled.htcx_vive_tracker_interaction || XdevList::is_offered(enabled);
        [
            OptionalFeature { name: "depth layer", is_offered: enabled.khr_composition_layer_depth },
            OptionalFeature { name: "visibility mask", is_offered: enabled.khr_visibility_mask },
            OptionalFeature { name: "local floor", is_offered: enabled.ext_local_floor },
            OptionalFeature { name: "palm pose", is_offered: enabled.ext_palm_pose },
            OptionalFeature { name: "hand tracking", is_offered: enabled.ext_hand_tracking },
            OptionalFeature { name: "eye gaze", is_offered: enabled.ext_eye_gaze_interaction },
            OptionalFeature { name: "body trackers", is_offered: has_body_trackers },
        ]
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

/// Makes an error from a message for the user, followed by OpenXR's error code.
fn with_code(message: &str, code: xr::sys::Result) -> anyhow::Error {
    anyhow!("{message} ({code:?})")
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

    // Controllers that core OpenXR does not cover, and body trackers.
    enabled.ext_hp_mixed_reality_controller = offered.ext_hp_mixed_reality_controller;
    enabled.bd_controller_interaction = offered.bd_controller_interaction;
    enabled.htcx_vive_tracker_interaction = offered.htcx_vive_tracker_interaction;
    if XdevList::is_offered(offered) {
        enabled.other.push(xdev::EXTENSION_NAME.to_bytes_with_nul().to_vec());
    }
    enabled
}
