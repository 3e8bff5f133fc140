//! Limits on the memory and work that a file may demand, so that a damaged or hostile one is refused with advice and
//! cannot exhaust the computer. `docs/files.md` lists the same figures.
//!
//! A size is checked before the memory for it is taken, so that a refusal is quick and cheap.

use std::cell::Cell;

use anyhow::{Error, Result, anyhow};

const MB: usize = 1 << 20;
/// Some limits are divided by this. It lowers them for a fuzzer, which would otherwise spend its time on files that are
/// merely large.
const FUZZING_DIVISOR: usize = if cfg!(fuzzing) { 40 } else { 1 };

/// The size of any file that is read whole. A glTF's external buffers and images share one such limit.
pub const FILE: SizeLimit = SizeLimit::bytes(256 * MB, "data", "export it with smaller textures or less motion");
/// The size of a text file of settings, such as a scene.
pub const TEXT: SizeLimit = SizeLimit::bytes(2 * MB, "text", "see that it is the right file");
/// The length of a name, a key or a path that a file contains.
pub const NAME: SizeLimit = SizeLimit::count(1024, "bytes in a name or path", "shorten it");

/// The number of values in a glTF's JSON.
pub const JSON_VALUES: SizeLimit = SizeLimit::count(2_000_000, "JSON values", "export fewer animations in one file");
/// The length of each of a model's lists.
pub const ITEMS: SizeLimit = SizeLimit::count(20_000, "nodes, meshes, materials, images or skins", "join some of them");
/// The depth of a model's hierarchy of nodes.
pub const DEPTH: SizeLimit = SizeLimit::count(256, "levels of nodes", "flatten the hierarchy");
/// The number of joints in one skin.
pub const JOINTS: SizeLimit = SizeLimit::count(4096, "joints in a skin", "remove the bones that move nothing");
/// The magnitude of any coordinate or scale in a model. It is large enough for a town in millimetres, and small enough
/// that products of a few such numbers stay finite.
pub const COORDINATE: SizeLimit =
    SizeLimit::count(10_000_000, "units for a position or a scale", "look for a stray vertex or key");
/// The memory that one file's meshes and animations take once they are decoded.
pub const DECODED: SizeLimit =
    SizeLimit::bytes(512 * MB / FUZZING_DIVISOR, "decoded meshes and motion", "simplify or trim it");
/// The work of decoding one model's morph targets: each mesh's vertices times its targets, summed.
pub const MORPH_DELTAS: SizeLimit =
    SizeLimit::count(500_000_000 / FUZZING_DIVISOR, "vertices times morph targets", "remove unused morph targets");

/// The width or height of one image.
pub const PICTURE_SIDE: SizeLimit = SizeLimit::count(16_384, "pixels on a side", "scale it down");
/// The width times the height of one image.
pub const PICTURE_AREA: SizeLimit = SizeLimit::count(8192 * 8192 / FUZZING_DIVISOR, "pixels", "scale it down");
/// The memory that one model's textures take once they are decoded.
pub const TEXTURES: SizeLimit = SizeLimit::bytes(1024 * MB / FUZZING_DIVISOR, "decoded textures", "scale them down");

/// The number of a VRM's node constraints, each of which makes one node follow another.
pub const CONSTRAINTS: SizeLimit = SizeLimit::count(1024, "node constraints", "remove some");
/// The number of morph targets and materials that a VRM's expressions drive, summed over the expressions.
pub const EXPRESSION_BINDS: SizeLimit = SizeLimit::count(20_000, "binds in its expressions", "remove some");
/// The number of collision tests that a VRM's spring bones need in each step.
pub const SPRING_COLLIDER_PAIRS: SizeLimit =
    SizeLimit::count(1_000_000, "pairs of a spring joint and a collider", "use fewer colliders");

/// The length of one animation clip.
pub const CLIP_SECONDS: SizeLimit = SizeLimit::count(1200 / FUZZING_DIVISOR, "seconds of motion", "trim it");
/// The work of retargeting one clip: its frames, times the file's nodes and animation channels.
pub const CLIP_SAMPLES: SizeLimit = SizeLimit::count(
    100_000_000 / FUZZING_DIVISOR,
    "frames times nodes and channels",
    "trim it, or export only the body",
);
/// The number of samples in a WAV file, over all its channels.
pub const SOUND_SAMPLES: SizeLimit = SizeLimit::count(1 << 28, "samples", "trim it, or save it as mono");

/// The length of one row of a take.
pub const ROW: SizeLimit = SizeLimit::bytes(MB, "text in one row", "look for a quotation mark that is never closed");
/// The number of columns in a take.
pub const COLUMNS: SizeLimit = SizeLimit::count(4096, "columns", "remove those that are not tracking");

/// The number of times that the settings change during one take.
pub const TAKE_CHANGES: SizeLimit = SizeLimit::count(50_000, "changes of settings in one take", "split it in two");

/// The number of characters in a scene.
pub const CHARACTERS: SizeLimit = SizeLimit::count(2000, "characters", "remove some");
/// The number of mirrors in a scene.
pub const MIRRORS: SizeLimit = SizeLimit::count(16, "mirrors", "remove some, since each one draws the scene again");
/// The memory that the decoded textures of all the models in a scene take.
pub const SCENE_TEXTURES: SizeLimit =
    SizeLimit::bytes(2048 * MB, "decoded textures in one scene", "scale them down, or use fewer different models");
/// The memory that the rest of a scene's assets take.
pub const SCENE_DATA: SizeLimit = SizeLimit::bytes(
    1024 * MB,
    "meshes, motion and colliders in one scene",
    "use fewer or simpler models and clips, or place each model at fewer different scales",
);
/// The number of a scene's objects, and of the shapes that they are made of.
pub const SHAPES: SizeLimit = SizeLimit::count(10_000, "objects and parts", "join them into one model");

/// The greatest amount of something that is allowed, and the words of the error for a file that has more.
#[derive(Clone, Copy, Debug)]
pub struct SizeLimit {
    pub max: usize,
    /// Whether the amount is a number of bytes, which the error gives in MB.
    in_bytes: bool,
    /// What is counted, as the error words it.
    what: &'static str,
    /// What the user can do to get under the limit.
    advice: &'static str,
}

impl SizeLimit {
    const fn count(max: usize, what: &'static str, advice: &'static str) -> Self {
        Self { max, in_bytes: false, what, advice }
    }

    const fn bytes(max: usize, what: &'static str, advice: &'static str) -> Self {
        Self { max, in_bytes: true, what, advice }
    }

    /// Fails if `amount` is over the limit, or does not fit a `usize`.
    pub fn check(self, amount: impl TryInto<usize>) -> Result<()> {
        let is_within = amount.try_into().is_ok_and(|amount| amount <= self.max);
        if is_within { Ok(()) } else { Err(self.exceeded()) }
    }

    /// The error for exceeding the limit. It calls the file "it", so the caller must add the file's name.
    pub fn exceeded(self) -> Error {
        let amount = if self.in_bytes { format!("{} MB of", self.max / MB) } else { self.max.to_string() };
        anyhow!("it is over the limit of {amount} {}; {}", self.what, self.advice)
    }

    /// Starts a running total that is held to this limit.
    pub fn budget(self) -> Budget {
        Budget { limit: self, spent: Cell::new(0) }
    }
}

/// A running total that must stay within a limit. Checking each item alone is not enough, because a small file can
/// refer to one large thing many times.
#[derive(Clone, Debug)]
pub struct Budget {
    limit: SizeLimit,
    spent: Cell<usize>,
}

impl Budget {
    /// Adds `amount` to the total, and fails if the total is then over the limit.
    pub fn spend(&self, amount: impl TryInto<usize>) -> Result<()> {
        let amount = amount.try_into().unwrap_or(usize::MAX);
        self.spent.set(self.spent.get().saturating_add(amount));
        self.check()
    }

    /// Fails if the total is over the limit.
    pub fn check(&self) -> Result<()> {
        self.limit.check(self.spent.get())
    }

    pub fn spent(&self) -> usize {
        self.spent.get()
    }

    /// How much more can be spent within the limit.
    pub fn remaining(&self) -> usize {
        self.limit.max.saturating_sub(self.spent.get())
    }
}

/// The memory that all the files of one scene may ask for together.
#[derive(Clone, Debug)]
pub struct SceneBudget {
    /// The bytes of decoded textures.
    pub textures: Budget,
    /// The bytes of meshes, animations, colliders, and the state of each placed model.
    pub data: Budget,
}

impl Default for SceneBudget {
    fn default() -> Self {
        Self { textures: SCENE_TEXTURES.budget(), data: SCENE_DATA.budget() }
    }
}

impl SceneBudget {
    /// The budget for decoding one more file. It is a new [`DECODED`] budget, or a copy of the scene's `data` budget if
    /// the scene has less than that remaining. Spending from the result does not charge the scene.
    pub fn for_decoding(&self) -> Budget {
        if self.data.remaining() < DECODED.max { self.data.clone() } else { DECODED.budget() }
    }
}
