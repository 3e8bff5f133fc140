//! Finding the OpenXR loader.

use anyhow::Result;
use openxr::Entry;

#[cfg(feature = "static-loader")]
pub fn load() -> Result<Entry> {
    Ok(Entry::linked(&())?)
}

#[cfg(all(not(feature = "static-loader"), not(windows)))]
pub fn load() -> Result<Entry> {
    // SAFETY: this trusts the system's loader to follow the specification.
    unsafe { Entry::load(&()) }.map_err(|error| {
        anyhow::anyhow!("the OpenXR loader is not installed ({error}); on Debian or Ubuntu, install libopenxr-loader1")
    })
}

/// Windows has no loader of its own, and `cargo install` copies none.
#[cfg(all(not(feature = "static-loader"), windows))]
pub fn load() -> Result<Entry> {
    use anyhow::Context;
    // SAFETY: this trusts the loader to follow the specification. Windows looks beside the program, then on the path.
    unsafe { Entry::load(&()) }.or_else(|_| super::windows::active_runtime()).context(
        "the OpenXR loader is not installed, and the active runtime cannot be used without it; put openxr_loader.dll \
         beside the program, or build with the `static-loader` feature",
    )
}

/// Stops the loader from printing its own errors, where having no runtime is no fault.
pub fn quieten() {
    const LEVEL: &str = "XR_LOADER_DEBUG";
    if std::env::var_os(LEVEL).is_none() {
        // SAFETY: this comes before any system library is loaded. The only other threads are our own, and Rust's
        // reads of the environment take the same lock.
        unsafe { std::env::set_var(LEVEL, "none") };
    }
}
