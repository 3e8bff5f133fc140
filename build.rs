//! Compiles each entry point of the WGSL in `shaders/` to `$OUT_DIR/ENTRY.spv`.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// WGSL has no imports, so a program is its files joined end to end.
const PROGRAMS: [&[&str]; 5] = [
    &["vertex", "morph"],
    &["vertex", "skin"],
    &["view", "vertex", "light", "material", "surface", "physical", "toon"],
    &["view", "light", "sky", "masks", "lines"],
    &["overlay"],
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");
    let folder = env::var("OUT_DIR")?;
    for files in PROGRAMS {
        let sources = files.iter().map(|file| fs::read_to_string(format!("shaders/{file}.wgsl")));
        if let Err(message) = compile(&sources.collect::<Result<String, _>>()?, Path::new(&folder)) {
            eprintln!("{message}");
            return Err(format!("the shaders {files:?} do not compile").into());
        }
    }
    Ok(())
}

fn compile(source: &str, folder: &Path) -> Result<(), Box<dyn Error>> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    let capabilities = Capabilities::IMMEDIATES | Capabilities::MULTIVIEW | Capabilities::CLIP_DISTANCES;
    let info = Validator::new(ValidationFlags::all(), capabilities)
        .validate(&module)
        .map_err(|error| error.emit_to_string(source))?;
    // The default flags would flip Y, which our projections do already.
    let flags = spv::WriterFlags::empty();
    let options = spv::Options { lang_version: (1, 3), flags, force_loop_bounding: false, ..Default::default() };
    for entry in &module.entry_points {
        let only = spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
        let words = spv::write_vec(&module, &info, &options, Some(&only))?;
        let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        fs::write(folder.join(format!("{}.spv", entry.name)), bytes)?;
    }
    Ok(())
}
