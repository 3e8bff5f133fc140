//! Finds body trackers through `XR_MNDX_xdev_space`, the extension by which Monado and WiVRn list every tracked device.
//!
//! "Xdev" is Monado's word for a device. The `openxr` crate does not bind this extension, so its C structures and
//! functions are declared here.

use std::ffi::{CStr, c_void};
use std::mem::{size_of, transmute_copy};
use std::ptr::null_mut;

use openxr::{self as xr, ExtensionSet, sys};

use super::{VulkanSession, check};

pub const EXTENSION_NAME: &CStr = c"XR_MNDX_xdev_space";
/// The most devices that can be listed.
const MAX_DEVICES: usize = 64;
/// A device with one of these words in its name is not a body tracker. The extension reports no role for a device, so
/// the name is all that there is to go by.
const NOT_TRACKER_WORDS: [&str; 6] = ["hmd", "headset", "controller", "hand", "eye", "face"];

// The `XrStructureType` values of the extension's structures.
const TYPE_CREATE_LIST_INFO: i32 = 1_000_444_002;
const TYPE_GET_XDEV_INFO: i32 = 1_000_444_003;
const TYPE_XDEV_PROPERTIES: i32 = 1_000_444_004;
const TYPE_CREATE_SPACE_INFO: i32 = 1_000_444_005;

/// An OpenXR structure: the `type` and `next` members that every one starts with, and then its own members.
#[repr(C)]
struct XrStruct<T> {
    structure_type: i32,
    next: *mut c_void,
    members: T,
}

impl<T> XrStruct<T> {
    fn new(structure_type: i32, members: T) -> Self {
        Self { structure_type, next: null_mut(), members }
    }
}

/// The runtime's handle to a list of devices.
type XdevListHandle = u64;
/// The runtime's number for one device in a list.
type XdevId = u64;

/// What the runtime reports of one device. The strings end in a nul.
#[repr(C)]
struct XdevProperties {
    name: [u8; 256],
    serial: [u8; 256],
    /// An `XrBool32` that says whether the device has a pose.
    can_create_space: u32,
}

/// The request for a space that follows one device.
#[repr(C)]
struct XdevSpaceInfo {
    list: XdevListHandle,
    id: XdevId,
    /// The pose of the new space, relative to the device.
    offset: xr::Posef,
}

type CreateListFn = unsafe extern "system" fn(
    session: sys::Session,
    info: *const XrStruct<()>,
    list: *mut XdevListHandle,
) -> sys::Result;
type EnumerateFn =
    unsafe extern "system" fn(list: XdevListHandle, capacity: u32, count: *mut u32, ids: *mut XdevId) -> sys::Result;
type GetPropertiesFn = unsafe extern "system" fn(
    list: XdevListHandle,
    info: *const XrStruct<XdevId>,
    properties: *mut XrStruct<XdevProperties>,
) -> sys::Result;
type CreateSpaceFn = unsafe extern "system" fn(
    session: sys::Session,
    info: *const XrStruct<XdevSpaceInfo>,
    space: *mut sys::Space,
) -> sys::Result;
type DestroyListFn = unsafe extern "system" fn(list: XdevListHandle) -> sys::Result;

/// A device that is taken to be a body tracker.
pub struct XdevTracker {
    /// A hash of the device's name and serial number, which stays the same from run to run.
    pub id: u64,
    /// The space that follows the device.
    pub space: xr::Space,
}

/// The body trackers that the runtime knew of when this list was created.
pub struct XdevList {
    pub trackers: Vec<XdevTracker>,
    handle: XdevListHandle,
    destroy: DestroyListFn,
    /// Keeps the session alive until `handle` has been destroyed.
    _session: VulkanSession,
}

impl XdevList {
    /// Whether `extensions` includes this extension. A name there may or may not end in a nul.
    pub fn is_offered(extensions: &ExtensionSet) -> bool {
        extensions.other.iter().any(|name| name.strip_suffix(b"\0").unwrap_or(name) == EXTENSION_NAME.to_bytes())
    }

    /// Lists the runtime's devices, and creates a space for each body tracker. The extension must be enabled.
    pub fn new(session: &VulkanSession) -> xr::Result<Self> {
        // SAFETY: each function's type and each structure's layout match the extension's header, and every pointer is
        // to a value that outlives the call that it is passed to.
        unsafe {
            let create_list: CreateListFn = load_function(session, c"xrCreateXDevListMNDX")?;
            let enumerate: EnumerateFn = load_function(session, c"xrEnumerateXDevsMNDX")?;
            let get_properties: GetPropertiesFn = load_function(session, c"xrGetXDevPropertiesMNDX")?;
            let create_space: CreateSpaceFn = load_function(session, c"xrCreateXDevSpaceMNDX")?;
            let destroy: DestroyListFn = load_function(session, c"xrDestroyXDevListMNDX")?;

            let mut handle = 0;
            check(create_list(session.as_raw(), &XrStruct::new(TYPE_CREATE_LIST_INFO, ()), &mut handle))?;
            // `list` owns the handle from here on, so an early return destroys the handle.
            let mut list = Self { trackers: Vec::new(), handle, destroy, _session: session.clone() };

            let mut xdev_ids = [0; MAX_DEVICES];
            let mut count = 0;
            check(enumerate(handle, MAX_DEVICES as u32, &mut count, xdev_ids.as_mut_ptr()))?;
            for xdev_id in xdev_ids.into_iter().take(count as usize) {
                let blank = XdevProperties { name: [0; 256], serial: [0; 256], can_create_space: 0 };
                let mut properties = XrStruct::new(TYPE_XDEV_PROPERTIES, blank);
                check(get_properties(handle, &XrStruct::new(TYPE_GET_XDEV_INFO, xdev_id), &mut properties))?;
                let Some(id) = tracker_id(&properties.members) else { continue };

                let info = XdevSpaceInfo { list: handle, id: xdev_id, offset: xr::Posef::IDENTITY };
                let mut raw_space = sys::Space::default();
                check(create_space(session.as_raw(), &XrStruct::new(TYPE_CREATE_SPACE_INFO, info), &mut raw_space))?;
                // This is not a reference space, but the wrapper only takes ownership of the handle.
                let space = xr::Space::reference_from_raw(session.clone(), raw_space);
                list.trackers.push(XdevTracker { id, space });
            }
            Ok(list)
        }
    }
}

impl Drop for XdevList {
    fn drop(&mut self) {
        // The spaces are destroyed before the list that they came from.
        self.trackers.clear();
        // SAFETY: nothing else owns the handle, and its session is still alive.
        let _ = unsafe { (self.destroy)(self.handle) };
    }
}

/// Computes a device's [`XdevTracker::id`]. Returns `None` if the device is not a body tracker, or has no pose.
fn tracker_id(properties: &XdevProperties) -> Option<u64> {
    let name = CStr::from_bytes_until_nul(&properties.name).ok()?.to_string_lossy().to_lowercase();
    let serial = CStr::from_bytes_until_nul(&properties.serial).ok()?;
    if properties.can_create_space == 0 || NOT_TRACKER_WORDS.iter().any(|word| name.contains(word)) {
        return None;
    }
    Some(xxhash_rust::xxh3::xxh3_64(&[name.as_bytes(), serial.to_bytes()].concat()))
}

/// Looks up an extension function by name.
///
/// # Safety
/// `F` must be the type of a pointer to the function `name`.
unsafe fn load_function<F>(session: &VulkanSession, name: &CStr) -> xr::Result<F> {
    const { assert!(size_of::<F>() == size_of::<sys::pfn::VoidFunction>()) };
    let instance = session.instance();
    let mut pointer = None;
    // SAFETY: the name ends in a nul, and the caller guarantees the type.
    unsafe {
        check((instance.fp().get_instance_proc_addr)(instance.as_raw(), name.as_ptr(), &mut pointer))?;
        let function = pointer.ok_or(sys::Result::ERROR_FUNCTION_UNSUPPORTED)?;
        Ok(transmute_copy(&function))
    }
}
