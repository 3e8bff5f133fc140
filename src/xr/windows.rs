//! The last resort on Windows: talking to the active runtime directly, as a loader would.

use std::path::PathBuf;

use anyhow::{Context, Result};
use openxr::{Entry, Version, sys};

const REGISTRY_KEY: &str = r"SOFTWARE\Khronos\OpenXR\1";
const NEGOTIATE: &str = "xrNegotiateLoaderRuntimeInterface";

pub fn active_runtime() -> Result<Entry> {
    let registered = || windows_registry::LOCAL_MACHINE.open(REGISTRY_KEY)?.get_string("ActiveRuntime");
    let path = match std::env::var_os("XR_RUNTIME_JSON") {
        Some(path) => PathBuf::from(path),
        None => registered().context("no OpenXR runtime is set as the active one")?.into(),
    };
    let damaged = || format!("{} does not describe an OpenXR runtime", path.display());
    let manifest: serde_json::Value =
        serde_json::from_str(&crate::io::files::read_text(&path)?).with_context(damaged)?;
    let runtime = &manifest["runtime"];
    let named = runtime["library_path"].as_str().with_context(damaged)?;
    // A bare name is left to the system's search; any other path is relative to the manifest.
    let file = if named.contains(['/', '\\']) { crate::io::files::folder_of(&path).join(named) } else { named.into() };

    let loader = sys::NegotiateLoaderInfo {
        struct_type: sys::LoaderInterfaceStructs::LOADER_INFO,
        struct_version: 1,
        struct_size: size_of::<sys::NegotiateLoaderInfo>(),
        min_interface_version: 1,
        max_interface_version: 1,
        min_api_version: Version::new(1, 0, 0),
        max_api_version: Version::new(1, 0x3ff, 0xfff),
    };
    let mut answer = sys::NegotiateRuntimeRequest {
        struct_type: sys::LoaderInterfaceStructs::RUNTIME_REQUEST,
        struct_version: 1,
        struct_size: size_of::<sys::NegotiateRuntimeRequest>(),
        runtime_interface_version: 0,
        runtime_api_version: Version::new(0, 0, 0),
        get_instance_proc_addr: None,
    };
    // SAFETY: this trusts the user's chosen runtime to follow the loader interface. It is never unloaded, so its
    // functions stay valid.
    unsafe {
        let library = libloading::Library::new(&file).with_context(|| format!("cannot load {}", file.display()))?;
        let name = runtime["functions"][NEGOTIATE].as_str().unwrap_or(NEGOTIATE);
        let negotiate = *library.get::<sys::pfn::NegotiateLoaderRuntimeInterface>(name.as_bytes())?;
        std::mem::forget(library);
        super::check(negotiate(&loader, &mut answer))?;
        Ok(Entry::from_get_instance_proc_addr(answer.get_instance_proc_addr.with_context(damaged)?, &())?)
    }
}
