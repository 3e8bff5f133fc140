//! Compiles the WGSL in `shaders/` to SPIR-V, with naga.
//!
//! Each entry point becomes `$OUT_DIR/<entry point>.spv`, which the `shader!` macro in `src/gpu/pipeline.rs` embeds.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// The files of each shader module. WGSL has no imports, so a module is its files joined end to end. `view` must come
/// first, because it holds an `enable` directive.
const MODULES: [&[&str]; 5] = [
    &["vertex", "morph"],
    &["vertex", "skin"],
    &[
        "view", "vertex", "light", "tone_map", "material", "direct", "ambient", "surface", "shadow", "physical",
        "matte", "toon",
    ],
    &["view", "light", "tone_map", "sky", "masks", "lines"],
    &["overlay"],
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");
    let out_dir = env::var("OUT_DIR")?;
    for files in MODULES {
        let mut source = String::new();
        for file in files {
            source += &fs::read_to_string(format!("shaders/{file}.wgsl"))?;
        }
        if let Err(message) = compile(&source, Path::new(&out_dir)) {
            eprintln!("{message}");
            return Err(format!("the shaders {files:?} do not compile").into());
        }
    }
    Ok(())
}

/// Validates one module, and writes a SPIR-V file into `out_dir` for each of its entry points.
fn compile(source: &str, out_dir: &Path) -> Result<(), Box<dyn Error>> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    let capabilities = Capabilities::IMMEDIATES | Capabilities::MULTIVIEW | Capabilities::CLIP_DISTANCES;
    let info = Validator::new(ValidationFlags::all(), capabilities)
        .validate(&module)
        .map_err(|error| error.emit_to_string(source))?;
    // The default flags would flip Y, which our projections do already.
    let flags = spv::WriterFlags::empty();
    // Forced loop bounds protect against untrusted shaders. Ours are trusted, so the check would only cost time.
    let options = spv::Options { lang_version: (1, 3), flags, force_loop_bounding: false, ..Default::default() };
    for entry in &module.entry_points {
        let this_entry = spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
        let words = spv::write_vec(&module, &info, &options, Some(&this_entry))?;
        let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        fs::write(out_dir.join(format!("{}.spv", entry.name)), bytes)?;
    }
    Ok(())
}
