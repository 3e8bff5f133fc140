//! `XR_MNDX_xdev_space`, by which Monado and WiVRn offer every tracked device. The openxr crate does not bind it.

use std::ffi::{CStr, c_void};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::{size_of, transmute_copy};
use std::ptr::null_mut;

use openxr::{self as xr, ExtensionSet, sys};

use super::Session;

pub const NAME: &[u8] = b"XR_MNDX_xdev_space\0";
const MAX_DEVICES: usize = 64;

/// How each of the extension's structures starts.
#[repr(C)]
struct Chained<T> {
    kind: i32,
    next: *mut c_void,
    body: T,
}

/// `offset` is the structure's number within the extension.
fn chained<T>(offset: i32, body: T) -> Chained<T> {
    Chained { kind: 1_000_444_000 + offset, next: null_mut(), body }
}

#[repr(C)]
struct Properties {
    name: [u8; 256],
    serial: [u8; 256],
    can_create_space: u32,
}

#[repr(C)]
struct SpaceInfo {
    list: u64,
    id: u64,
    offset: xr::Posef,
}

type CreateList = unsafe extern "system" fn(sys::Session, *const Chained<()>, *mut u64) -> sys::Result;
type Enumerate = unsafe extern "system" fn(u64, u32, *mut u32, *mut u64) -> sys::Result;
type GetProperties = unsafe extern "system" fn(u64, *const Chained<u64>, *mut Chained<Properties>) -> sys::Result;
type CreateSpace = unsafe extern "system" fn(sys::Session, *const Chained<SpaceInfo>, *mut sys::Space) -> sys::Result;
type DestroyList = unsafe extern "system" fn(u64) -> sys::Result;

/// The devices that are neither the headset nor in a hand.
pub struct XdevList {
    /// Each with a number made from its serial.
    pub spaces: Vec<(u64, xr::Space)>,
    handle: u64,
    destroy: DestroyList,
    _session: Session,
}

impl XdevList {
    pub fn is_offered(extensions: &ExtensionSet) -> bool {
        extensions.other.iter().any(|name| name.strip_suffix(b"\0").unwrap_or(name) == &NAME[..NAME.len() - 1])
    }

    /// The instance must have been made with the extension.
    pub fn new(session: &Session) -> xr::Result<Self> {
        // SAFETY: each type is that of the function of the same name in the extension's header, each structure is laid
        // out as it is there, and every pointer is to a local that outlives its call.
        unsafe {
            let create: CreateList = function(session, c"xrCreateXDevListMNDX")?;
            let enumerate: Enumerate = function(session, c"xrEnumerateXDevsMNDX")?;
            let describe: GetProperties = function(session, c"xrGetXDevPropertiesMNDX")?;
            let create_space: CreateSpace = function(session, c"xrCreateXDevSpaceMNDX")?;
            let destroy = function(session, c"xrDestroyXDevListMNDX")?;
            let mut handle = 0;
            check(create(session.as_raw(), &chained(2, ()), &mut handle))?;
            let mut list = Self { spaces: Vec::new(), handle, destroy, _session: session.clone() };

            let (mut ids, mut count) = ([0; MAX_DEVICES], 0);
            check(enumerate(handle, MAX_DEVICES as u32, &mut count, ids.as_mut_ptr()))?;
            for id in ids.into_iter().take(count as usize) {
                let mut properties = chained(4, Properties { name: [0; 256], serial: [0; 256], can_create_space: 0 });
                check(describe(handle, &chained(3, id), &mut properties))?;
                if let Some(key) = tracker_key(&properties.body) {
                    let (info, mut space) = (
                        chained(5, SpaceInfo { list: handle, id, offset: xr::Posef::IDENTITY }),
                        sys::Space::default(),
                    );
                    check(create_space(session.as_raw(), &info, &mut space))?;
                    list.spaces.push((key, xr::Space::reference_from_raw(session.clone(), space)));
                }
            }
            Ok(list)
        }
    }
}

impl Drop for XdevList {
    fn drop(&mut self) {
        self.spaces.clear();
        // SAFETY: the handle is ours alone, and its session is still alive.
        let _ = unsafe { (self.destroy)(self.handle) };
    }
}

/// The extension does not say what a device is for, so its name must.
fn tracker_key(properties: &Properties) -> Option<u64> {
    let name = CStr::from_bytes_until_nul(&properties.name).ok()?.to_string_lossy().to_lowercase();
    let is_other = ["hmd", "headset", "controller", "hand", "eye", "face"].iter().any(|word| name.contains(word));
    let mut hasher = DefaultHasher::new();
    (&name, CStr::from_bytes_until_nul(&properties.serial).ok()?).hash(&mut hasher);
    (properties.can_create_space != 0 && !is_other).then(|| hasher.finish())
}

fn check(code: sys::Result) -> xr::Result<()> {
    if code.into_raw() < 0 { Err(code) } else { Ok(()) }
}

/// # Safety
/// `F` must be the type of a pointer to the function `name`.
unsafe fn function<F>(session: &Session, name: &CStr) -> xr::Result<F> {
    const { assert!(size_of::<F>() == size_of::<sys::pfn::VoidFunction>()) };
    let (instance, mut pointer) = (session.instance(), None);
    // SAFETY: the name ends in a nul, and the caller vouches for the type.
    unsafe {
        check((instance.fp().get_instance_proc_addr)(instance.as_raw(), name.as_ptr(), &mut pointer))?;
        Ok(transmute_copy(&pointer.ok_or(sys::Result::ERROR_FUNCTION_UNSUPPORTED)?))
    }
}
