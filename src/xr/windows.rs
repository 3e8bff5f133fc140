//! Opens the active OpenXR runtime directly, as a loader would. This is the fallback on Windows without a loader.

use std::path::PathBuf;

use anyhow::{Context, Result};
use libloading::os::windows::{LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR, Library};
use openxr::{Entry, Version, sys};

use crate::io::files;

/// The key whose `ActiveRuntime` value is the path of the active runtime's JSON manifest.
const REGISTRY_KEY: &str = r"SOFTWARE\Khronos\OpenXR\1";
/// The function that a runtime's library exports for loaders. The manifest may give it another name.
const NEGOTIATE_FUNCTION: &str = "xrNegotiateLoaderRuntimeInterface";

/// Reads the active runtime's manifest, loads the library that it names, and negotiates an interface with the library.
pub fn load_active_runtime() -> Result<Entry> {
    let manifest_path = find_manifest()?;
    let invalid_manifest = || format!("{} does not describe an OpenXR runtime", manifest_path.display());
    let manifest: serde_json::Value =
        serde_json::from_str(&files::read_text(&manifest_path)?).with_context(invalid_manifest)?;
    let runtime = &manifest["runtime"];
    let library_name = runtime["library_path"].as_str().with_context(invalid_manifest)?;
    // A bare file name is left to the system's search. A path with a folder in it starts from the manifest's folder.
    // Such a library may need others that lie beside it.
    let (library_path, search_flags) = if library_name.contains(['/', '\\']) {
        let path = std::path::absolute(files::folder_of(&manifest_path).join(library_name))?;
        (path, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
    } else {
        (PathBuf::from(library_name), 0)
    };

    // This offers version 1 of the loader interface, and accepts any OpenXR 1.x.
    let loader_info = sys::NegotiateLoaderInfo {
        struct_type: sys::LoaderInterfaceStructs::LOADER_INFO,
        struct_version: 1,
        struct_size: size_of::<sys::NegotiateLoaderInfo>(),
        min_interface_version: 1,
        max_interface_version: 1,
        min_api_version: Version::new(1, 0, 0),
        max_api_version: Version::new(1, 0x3ff, 0xfff),
    };
    // The runtime fills in the last three fields.
    let mut runtime_request = sys::NegotiateRuntimeRequest {
        struct_type: sys::LoaderInterfaceStructs::RUNTIME_REQUEST,
        struct_version: 1,
        struct_size: size_of::<sys::NegotiateRuntimeRequest>(),
        runtime_interface_version: 0,
        runtime_api_version: Version::new(0, 0, 0),
        get_instance_proc_addr: None,
    };
    // SAFETY: the user's chosen runtime is trusted to follow the loader interface. Its library is never unloaded, so
    // its functions stay valid.
    unsafe {
        let library = Library::load_with_flags(&library_path, search_flags)
            .with_context(|| format!("cannot load {}", library_path.display()))?;
        let function_name = runtime["functions"][NEGOTIATE_FUNCTION].as_str().unwrap_or(NEGOTIATE_FUNCTION);
        let negotiate = *library.get::<sys::pfn::NegotiateLoaderRuntimeInterface>(function_name.as_bytes())?;
        std::mem::forget(library);
        super::check(negotiate(&loader_info, &mut runtime_request))?;
        let get_instance_proc_addr = runtime_request.get_instance_proc_addr.with_context(invalid_manifest)?;
        Ok(Entry::from_get_instance_proc_addr(get_instance_proc_addr, &())?)
    }
}

/// Finds the active runtime's manifest, from `XR_RUNTIME_JSON` if that is set, and otherwise from the registry.
fn find_manifest() -> Result<PathBuf> {
    if let Some(path) = std::env::var_os("XR_RUNTIME_JSON") {
        return Ok(PathBuf::from(path));
    }
    let read_registry = || windows_registry::LOCAL_MACHINE.open(REGISTRY_KEY)?.get_string("ActiveRuntime");
    let path = read_registry().context("no OpenXR runtime is set as the active one")?;
    Ok(PathBuf::from(path))
}
