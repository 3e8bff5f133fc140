//! Keeps the library in memory when the loader closes it, so that a script outlives an OpenXR instance.

fn main() {
    if std::env::var_os("CARGO_CFG_UNIX").is_some() {
        println!("cargo::rustc-link-arg=-Wl,-z,nodelete");
    }
}
