//! The most that a file may ask for. `docs/files.md` lists the same figures.
//!
//! A size is checked before the memory for it is taken, so that a refusal is quick and cheap.

use std::cell::Cell;

use anyhow::{Error, Result, anyhow};

const MB: usize = 1 << 20;
/// A fuzzer would otherwise spend its time on files that are merely large.
const FUZZING: usize = if cfg!(fuzzing) { 40 } else { 1 };

pub const FILE: Ceiling = Ceiling::bytes(256 * MB, "data", "export it with smaller textures or less motion");
pub const TEXT: Ceiling = Ceiling::bytes(2 * MB, "text", "see that it is the right file");
pub const NAME: Ceiling = Ceiling::count(1024, "bytes in a name or path", "shorten it");

pub const JSON_VALUES: Ceiling = Ceiling::count(2_000_000, "JSON values", "export fewer animations in one file");
pub const ITEMS: Ceiling = Ceiling::count(20_000, "nodes, meshes, materials, images or skins", "join some of them");
pub const DEPTH: Ceiling = Ceiling::count(256, "levels of nodes", "flatten the hierarchy");
pub const JOINTS: Ceiling = Ceiling::count(4096, "joints in a skin", "remove the bones that move nothing");
/// Far enough for a town in millimetres, and near enough that products of a few such numbers stay finite.
pub const REACH: Ceiling =
    Ceiling::count(10_000_000, "units for a position or a scale", "look for a stray vertex or key");
pub const DECODED: Ceiling = Ceiling::bytes(512 * MB / FUZZING, "decoded meshes and motion", "simplify or trim it");
pub const MORPHED: Ceiling =
    Ceiling::count(500_000_000 / FUZZING, "vertices times morph targets", "remove unused morph targets");

pub const PICTURE_SIDE: Ceiling = Ceiling::count(16_384, "pixels on a side", "scale it down");
pub const PICTURE_AREA: Ceiling = Ceiling::count(8192 * 8192 / FUZZING, "pixels", "scale it down");
pub const TEXTURES: Ceiling = Ceiling::bytes(1024 * MB / FUZZING, "decoded textures", "scale them down");

pub const CONSTRAINTS: Ceiling = Ceiling::count(1024, "node constraints", "remove some");
pub const BINDS: Ceiling = Ceiling::count(20_000, "binds in its expressions", "remove some");
pub const CONTACTS: Ceiling =
    Ceiling::count(1_000_000, "pairs of a spring joint and a collider", "use fewer colliders");

pub const CLIP_SECONDS: Ceiling = Ceiling::count(1200 / FUZZING, "seconds of motion", "trim it");
pub const CLIP_SAMPLES: Ceiling =
    Ceiling::count(100_000_000 / FUZZING, "frames times nodes and channels", "trim it, or export only the body");
pub const SOUND: Ceiling = Ceiling::count(1 << 28, "samples", "trim it, or save it as mono");

pub const ROW: Ceiling = Ceiling::bytes(MB, "text in one row", "look for a quotation mark that is never closed");
pub const COLUMNS: Ceiling = Ceiling::count(4096, "columns", "remove those that are not tracking");

pub const TAKE_CHANGES: Ceiling = Ceiling::count(50_000, "changes of settings in one take", "split it in two");

pub const CHARACTERS: Ceiling = Ceiling::count(2000, "characters", "remove some");
pub const MIRRORS: Ceiling = Ceiling::count(16, "mirrors", "remove some, since each one draws the scene again");
pub const SCENE_TEXTURES: Ceiling =
    Ceiling::bytes(2048 * MB, "decoded textures in one scene", "scale them down, or use fewer different models");
pub const SCENE_DATA: Ceiling = Ceiling::bytes(
    1024 * MB,
    "meshes, motion and colliders in one scene",
    "use fewer or simpler models and clips, or place each model at fewer different scales",
);
pub const SHAPES: Ceiling = Ceiling::count(10_000, "objects and parts", "join them into one model");

/// The most that there may be of something, and what to tell whoever has more.
#[derive(Clone, Copy, Debug)]
pub struct Ceiling {
    pub most: usize,
    in_bytes: bool,
    what: &'static str,
    way_out: &'static str,
}

impl Ceiling {
    const fn count(most: usize, what: &'static str, way_out: &'static str) -> Self {
        Self { most, in_bytes: false, what, way_out }
    }

    const fn bytes(most: usize, what: &'static str, way_out: &'static str) -> Self {
        Self { most, in_bytes: true, what, way_out }
    }

    pub fn check(self, amount: impl TryInto<usize>) -> Result<()> {
        if amount.try_into().is_ok_and(|amount| amount <= self.most) { Ok(()) } else { Err(self.exceeded()) }
    }

    pub fn exceeded(self) -> Error {
        let (most, unit) = if self.in_bytes { (self.most / MB, " MB of") } else { (self.most, "") };
        anyhow!("it is over the limit of {most}{unit} {}; {}", self.what, self.way_out)
    }

    pub fn budget(self) -> Budget {
        Budget { ceiling: self, spent: Cell::new(0) }
    }
}

/// A running total, since many small references to one large thing add up.
#[derive(Clone, Debug)]
pub struct Budget {
    ceiling: Ceiling,
    spent: Cell<usize>,
}

impl Budget {
    pub fn spend(&self, amount: impl TryInto<usize>) -> Result<()> {
        self.spent.set(self.spent.get().saturating_add(amount.try_into().unwrap_or(usize::MAX)));
        self.check()
    }

    /// Fails once too much has been spent.
    pub fn check(&self) -> Result<()> {
        self.ceiling.check(self.spent.get())
    }

    pub fn spent(&self) -> usize {
        self.spent.get()
    }

    pub fn left(&self) -> usize {
        self.ceiling.most.saturating_sub(self.spent.get())
    }
}

/// The memory that all the files of one scene may ask for together.
#[derive(Clone, Debug)]
pub struct SceneBudget {
    pub textures: Budget,
    /// Meshes, motion, colliders, and the state of each placed model.
    pub data: Budget,
}

impl Default for SceneBudget {
    fn default() -> Self {
        Self { textures: SCENE_TEXTURES.budget(), data: SCENE_DATA.budget() }
    }
}

impl SceneBudget {
    /// The budget for decoding one more file: a file's own, or a copy of the scene's if that has less left.
    pub fn for_decoding(&self) -> Budget {
        if self.data.left() < DECODED.most { self.data.clone() } else { DECODED.budget() }
    }
}
