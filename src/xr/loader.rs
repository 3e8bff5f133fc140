//! Loads the OpenXR loader, the library that finds the active runtime and forwards calls to it.
//!
//! There is one version of `load` for each way in which the loader can be supplied.

use anyhow::Result;
use openxr::Entry;

/// Uses the loader that is linked into the program.
#[cfg(feature = "static-loader")]
pub fn load() -> Result<Entry> {
    Ok(Entry::linked(&())?)
}

/// Opens the system's loader as a shared library.
#[cfg(all(not(feature = "static-loader"), not(windows)))]
pub fn load() -> Result<Entry> {
    // SAFETY: the system's loader is trusted to follow the specification.
    unsafe { Entry::load(&()) }.map_err(|error| {
        anyhow::anyhow!("the OpenXR loader is not installed ({error}); on Debian or Ubuntu, install libopenxr-loader1")
    })
}

/// Opens `openxr_loader.dll`, from beside the program or from the path, or else opens the active runtime directly.
///
/// The fallback is needed because Windows comes with no loader, and `cargo install` copies none.
#[cfg(all(not(feature = "static-loader"), windows))]
pub fn load() -> Result<Entry> {
    use anyhow::Context;
    // SAFETY: the loader that Windows finds is trusted to follow the specification.
    unsafe { Entry::load(&()) }.or_else(|_| super::windows::load_active_runtime()).context(super::runtime::NO_RUNTIME)
}

/// Stops the loader from printing its own errors, unless the user has set its log level.
///
/// This is for commands that can do without a runtime. It must be called before any system library is loaded.
pub fn quieten_loader() {
    const LOG_LEVEL_VARIABLE: &str = "XR_LOADER_DEBUG";
    if std::env::var_os(LOG_LEVEL_VARIABLE).is_none() {
        // SAFETY: no system library has been loaded yet, so the only other threads are this program's own. They read
        // the environment through Rust's standard library, which takes the same lock as this call.
        unsafe { std::env::set_var(LOG_LEVEL_VARIABLE, "none") };
    }
}
