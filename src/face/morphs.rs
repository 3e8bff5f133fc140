//! Finds a model's morph targets by name, however its exporter has spelt them.

use super::recipes::MorphRecipe;
use crate::import::{Expression, Model, MorphBind};

/// Every morph target of a model, for looking up by name.
pub struct MorphCatalogue {
    morphs: Vec<NamedMorph>,
}

/// One morph target on one of a model's parts. A part is a mesh placed at a node.
struct NamedMorph {
    /// The name after [`normalise_name`].
    name: String,
    /// An index into the model's parts.
    part: usize,
    /// An index into the morph targets of the part's mesh.
    target: usize,
}

impl MorphCatalogue {
    pub fn new(model: &Model) -> Self {
        let mut morphs = Vec::new();
        for part in 0..model.parts.len() {
            let mesh = &model.meshes[model.parts[part].mesh];
            for (target, name) in mesh.target_names.iter().enumerate() {
                morphs.push(NamedMorph { name: normalise_name(name), part, target });
            }
        }
        Self { morphs }
    }

    /// Each morph target that matches `pattern`, with the `weight` that it has when its expression is at full strength.
    /// A final `*` in the pattern means "Left" or "Right".
    pub fn binds(&self, pattern: &str, weight: f32) -> impl Iterator<Item = MorphBind> {
        // Normalising the pattern removes its `*`.
        let suffixes: &[&str] = if pattern.ends_with('*') { &["left", "right"] } else { &[""] };
        let names: Vec<String> = suffixes.iter().map(|suffix| normalise_name(pattern) + suffix).collect();
        let matching = self.morphs.iter().filter(move |morph| names.contains(&morph.name));
        matching.map(move |morph| MorphBind { part: morph.part, target: morph.target, weight })
    }

    /// The expression that `recipe` makes, or `None` if the model lacks the recipe's first morph target.
    pub fn build(&self, recipe: MorphRecipe) -> Option<Expression> {
        let (required_pattern, _) = recipe[0];
        let has_required_morph = self.binds(required_pattern, 1.0).next().is_some();
        has_required_morph.then(|| {
            let morphs = recipe.iter().flat_map(|&(pattern, weight)| self.binds(pattern, weight)).collect();
            Expression { morphs, ..Expression::default() }
        })
    }
}

/// Reduces a name to a form that is the same whichever tool exported it: `blendShape1.Mouth_Smile_L` becomes
/// `mouthsmileleft`. A side's letter is spelled out, and case, punctuation and any prefix before a dot are dropped.
pub fn normalise_name(name: &str) -> String {
    let mut name = name.to_lowercase();
    for (letter, word) in [('l', "left"), ('r', "right")] {
        if let Some(stem) = name.strip_suffix(letter).and_then(|stem| stem.strip_suffix(['_', '.'])) {
            name = format!("{stem}{word}");
        }
    }
    let without_prefix = name.rsplit('.').next().unwrap_or_default();
    // VRoid puts the mesh's name before `Fcl_`, and Rocketbox numbers ARKit's shapes, as in `AK_09_EyeBlinkLeft`.
    let without_prefix = match (without_prefix.find("fcl_"), without_prefix.strip_prefix("ak_")) {
        (Some(start), _) => &without_prefix[start..],
        (None, Some(numbered)) => numbered.trim_start_matches(char::is_numeric),
        (None, None) => without_prefix,
    };
    without_prefix.chars().filter(|character| character.is_alphanumeric()).collect()
}
