//! Works out, once for each avatar file, what its face can show, and which morph targets make each expression.

use strum::VariantArray;

use super::EyeKind;
use super::expression::ExpressionKind;
use super::recipes::{self, MorphRecipe};
use crate::humanoid::{Bone, Humanoid};
use crate::import::{Expression, LookAt, Material, Model, MorphBind, Wrap};

/// The controls that one avatar file's face has.
#[derive(Debug)]
pub struct FaceRig {
    /// One for each [`ExpressionKind`], in order. An expression that the file cannot show is empty.
    pub(super) expressions: Vec<Expression>,
    /// A VRM's own description of how its eyes move.
    pub(super) look_at: Option<LookAt>,
    /// Whether any vertex belongs to an eye bone. Some files have eye bones that move nothing.
    pub(super) eye_bones_move_vertices: bool,
    /// The indices of the materials that appear to be made for sliding-texture eyes.
    pub(super) eye_materials: Vec<usize>,
    /// Whether speech must rotate the jaw bone, because nothing else in the file can show the vowel "aa".
    pub(super) speaks_by_jaw: bool,
    /// The name of each of the model's materials.
    pub material_names: Vec<String>,
}

impl FaceRig {
    pub fn new(model: &Model, humanoid: &Humanoid) -> Self {
        let expressions = find_expressions(model);
        let mut eye_bones_move_vertices = false;
        model.visit_vertices(&model.skeleton.world_matrices(&model.skeleton.rest()), |_, node| {
            eye_bones_move_vertices |= matches!(humanoid.owner(node), Bone::LeftEye | Bone::RightEye);
        });
        Self {
            look_at: model.vrm.as_ref().and_then(|vrm| vrm.look_at),
            eye_bones_move_vertices,
            eye_materials: (0..model.materials.len())
                .filter(|&index| is_sliding_eye(&model.materials[index]))
                .collect(),
            speaks_by_jaw: humanoid.node(Bone::Jaw).is_some() && expressions[ExpressionKind::Aa as usize].is_empty(),
            material_names: model.materials.iter().map(|material| material.name.clone()).collect(),
            expressions,
        }
    }

    /// The names of the expressions that the file's morph targets or textures can show.
    pub fn available_expressions(&self) -> impl Iterator<Item = &'static str> {
        let all = ExpressionKind::VARIANTS.iter().zip(&self.expressions);
        all.filter(|(_, expression)| !expression.is_empty()).map(|(kind, _)| kind.into())
    }

    /// The indices of the materials with this exact name.
    pub(super) fn materials_called(&self, name: &str) -> Vec<usize> {
        (0..self.material_names.len()).filter(|&index| self.material_names[index] == name).collect()
    }

    /// Whether the look expressions work by morph targets or by moving textures. It is `None` if the file has none.
    pub(super) fn look_expression_kind(&self) -> Option<EyeKind> {
        let looks = &self.expressions[ExpressionKind::LookLeft as usize..=ExpressionKind::LookDown as usize];
        let first = looks.iter().find(|look| !look.is_empty())?;
        Some(if first.morphs.is_empty() { EyeKind::Uv } else { EyeKind::Morphs })
    }
}

/// Whether `material` is called "eye" or "eyes" and has a clamped texture. A texture that repeats may be an atlas, and
/// sliding an atlas would reveal its other pictures.
fn is_sliding_eye(material: &Material) -> bool {
    let is_clamped = material.textures.iter().flatten().any(|texture| texture.sampler.wrap == [Wrap::Clamp; 2]);
    is_clamped && matches!(normalise_name(&material.name).as_str(), "eye" | "eyes")
}

/// Makes each [`ExpressionKind`] from the best that the file has: a VRM preset, else a recipe (a mix of morph
/// targets with well-known names), else a fallback.
fn find_expressions(model: &Model) -> Vec<Expression> {
    let morphs = MorphCatalogue::new(model);
    let mut expressions = Vec::new();
    for &kind in ExpressionKind::VARIANTS {
        let preset = model.vrm.as_ref().and_then(|vrm| vrm.expressions.get(<&str>::from(kind)));
        let from_recipe = || recipes::for_expression(kind).iter().find_map(|recipe| morphs.build(recipe));
        expressions.push(preset.cloned().or_else(from_recipe).unwrap_or_default());
    }

    let winks = [ExpressionKind::BlinkLeft, ExpressionKind::BlinkRight];
    fill_if_empty(&mut expressions, ExpressionKind::Blink, &winks, morphs.binds("eyesClosed", 1.0));
    for (kind, opening) in ExpressionKind::MOUTH_OPENINGS {
        let substitutes: &[_] = if kind == ExpressionKind::Surprised { &[ExpressionKind::Oh] } else { &[] };
        fill_if_empty(&mut expressions, kind, substitutes, morphs.binds("mouthOpen", opening));
    }
    expressions
}

/// Gives a fallback to the expression `kind`, if it is empty. The fallback is all of the `substitutes` shown together
/// or, if they are empty too, the morph targets in `last_resort`.
fn fill_if_empty(
    expressions: &mut [Expression],
    kind: ExpressionKind,
    substitutes: &[ExpressionKind],
    last_resort: impl Iterator<Item = MorphBind>,
) {
    if !expressions[kind as usize].is_empty() {
        return;
    }
    let mut fallback = Expression::default();
    for &substitute in substitutes {
        let substitute = &expressions[substitute as usize];
        fallback.morphs.extend(&substitute.morphs);
        fallback.textures.extend(&substitute.textures);
        fallback.binary |= substitute.binary;
    }
    if fallback.is_empty() {
        fallback.morphs.extend(last_resort);
    }
    expressions[kind as usize] = fallback;
}

/// Every morph target of a model, for looking up by name.
struct MorphCatalogue {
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
    fn new(model: &Model) -> Self {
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
    fn binds(&self, pattern: &str, weight: f32) -> impl Iterator<Item = MorphBind> {
        // Normalising the pattern removes its `*`.
        let suffixes: &[&str] = if pattern.ends_with('*') { &["left", "right"] } else { &[""] };
        let names: Vec<String> = suffixes.iter().map(|suffix| normalise_name(pattern) + suffix).collect();
        let matching = self.morphs.iter().filter(move |morph| names.contains(&morph.name));
        matching.map(move |morph| MorphBind { part: morph.part, target: morph.target, weight })
    }

    /// The expression that `recipe` makes, or `None` if the model lacks the recipe's first morph target.
    fn build(&self, recipe: MorphRecipe) -> Option<Expression> {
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
fn normalise_name(name: &str) -> String {
    let mut name = name.to_lowercase();
    for (letter, word) in [('l', "left"), ('r', "right")] {
        if let Some(stem) = name.strip_suffix(letter).and_then(|stem| stem.strip_suffix(['_', '.'])) {
            name = format!("{stem}{word}");
        }
    }
    let without_prefix = name.rsplit('.').next().unwrap_or_default();
    without_prefix.chars().filter(|character| character.is_alphanumeric()).collect()
}
