//! An OpenXR runtime for tests. It imitates one of several real runtimes, and plays a script in place of a wearer.
//!
//! In goes a [`Script`], as JSON in the file that the variable `SCRIPTED_RUNTIME` names. Out come the files beside it:
//! `journal.jsonl`, with a [`JournalEntry`] on each line, and any pictures of the eyes that the script asks for. A call
//! that breaks the specification fails, and is a [`JournalEntry::Violation`].
//!
//! Time is counted in frames and never read from a clock, so a script plays the same however slowly the program draws.

// Every entry point trusts its pointers, as the specification allows a runtime to.
#![allow(unsafe_op_in_unsafe_fn, non_snake_case, clippy::missing_safety_doc)]

/// Defines OpenXR functions, and a `find` that looks one up by name. The first argument of each is not in its C
/// signature: it is the locked [`Runtime`].
macro_rules! entry_points {
    ($(fn $name:ident($runtime:ident $(, $argument:ident: $type:ty)* $(,)?) $body:block)*) => {
        $(unsafe extern "system" fn $name($($argument: $type),*) -> openxr_sys::Result {
            crate::runtime::enter(stringify!($name), |$runtime| $body)
        })*

        pub fn find(name: &str) -> Option<*const ()> {
            match name {
                $(stringify!($name) => Some($name as *const ()),)*
                _ => None,
            }
        }
    };
}

mod actions;
mod ffi;
mod frames;
mod instance;
mod journal;
mod profiles;
mod registry;
mod runtime;
mod script;
mod session;
mod spaces;
mod swapchains;
mod trackers;
mod vulkan;

use std::ffi::{CStr, c_char};

use openxr_sys::{self as xr, Result as Code};

pub use journal::JournalEntry;
pub use profiles::Profile;
pub use script::{Connection, DisplayTimes, HandScript, Palm, Pose, Script, Step, Until, Wearing, World};

/// The variable that names the script's file.
pub const SCRIPT_VARIABLE: &str = "SCRIPTED_RUNTIME";

/// The function by which a loader finds all the others.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn xrNegotiateLoaderRuntimeInterface(
    _: *const xr::NegotiateLoaderInfo,
    request: *mut xr::NegotiateRuntimeRequest,
) -> Code {
    (*request).runtime_interface_version = 1;
    (*request).runtime_api_version = xr::Version::new(1, 0, 0);
    (*request).get_instance_proc_addr = Some(xrGetInstanceProcAddr);
    Code::SUCCESS
}

unsafe extern "system" fn xrGetInstanceProcAddr(
    _: xr::Instance,
    name: *const c_char,
    function: *mut Option<xr::pfn::VoidFunction>,
) -> Code {
    let name = CStr::from_ptr(name).to_string_lossy();
    let modules = [
        actions::find,
        frames::find,
        instance::find,
        session::find,
        spaces::find,
        swapchains::find,
        trackers::find,
        vulkan::find,
    ];
    let address = match &*name {
        "xrGetInstanceProcAddr" => xrGetInstanceProcAddr as *const (),
        // The loader provides these itself.
        name if name.contains("DebugUtils") || name.contains("Loader") || name.contains("ApiLayer") => std::ptr::null(),
        name => modules.iter().find_map(|find| find(name)).unwrap_or(unimplemented as *const ()),
    };
    *function = std::mem::transmute::<*const (), Option<xr::pfn::VoidFunction>>(address);
    if address.is_null() { Code::ERROR_FUNCTION_UNSUPPORTED } else { Code::SUCCESS }
}

/// Stands for every function that a program may look up, but that no test needs.
unsafe extern "system" fn unimplemented() -> Code {
    runtime::enter("a function", |runtime| runtime.require(false, Code::ERROR_FUNCTION_UNSUPPORTED, "is not scripted"))
}
