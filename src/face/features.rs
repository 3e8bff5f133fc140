//! What one file's face can do, worked out once.

use strum::VariantArray;

use super::EyeKind;
use super::shape::{Recipe, Shape};
use crate::humanoid::{Bone, Humanoid};
use crate::import::{Expression, LookAt, Material, Model, MorphBind, Wrap};

#[derive(Debug)]
pub struct Features {
    /// One for each [`Shape`], empty where the file cannot show it.
    pub(super) expressions: Vec<Expression>,
    pub(super) look_at: Option<LookAt>,
    pub(super) eye_bones_move: bool,
    /// Those that are plainly made to slide.
    pub(super) eye_materials: Vec<usize>,
    pub(super) speaks_by_jaw: bool,
    pub material_names: Vec<String>,
}

impl Features {
    pub fn new(model: &Model, humanoid: &Humanoid) -> Self {
        let expressions = expressions(model);
        let mut eye_bones_move = false;
        model.visit_vertices(&model.skeleton.compose(&model.skeleton.rest()), |_, node| {
            eye_bones_move |= matches!(humanoid.owner(node), Bone::LeftEye | Bone::RightEye);
        });
        Self {
            look_at: model.vrm.as_ref().and_then(|vrm| vrm.look_at),
            eye_bones_move,
            eye_materials: (0..model.materials.len()).filter(|&index| is_flat_eye(&model.materials[index])).collect(),
            speaks_by_jaw: humanoid.node(Bone::Jaw).is_some() && expressions[Shape::Aa as usize].is_empty(),
            material_names: model.materials.iter().map(|material| material.name.clone()).collect(),
            expressions,
        }
    }

    /// The names of the expressions that morphs or textures can show.
    pub fn shown(&self) -> impl Iterator<Item = &'static str> {
        let shapes = Shape::VARIANTS.iter().zip(&self.expressions);
        shapes.filter(|(_, expression)| !expression.is_empty()).map(|(shape, _)| shape.into())
    }

    pub(super) fn materials_called(&self, name: &str) -> Vec<usize> {
        (0..self.material_names.len()).filter(|&index| self.material_names[index] == name).collect()
    }

    /// How the look expressions work, if there are any.
    pub(super) fn look_kind(&self) -> Option<EyeKind> {
        let looks = &self.expressions[Shape::LookLeft as usize..=Shape::LookDown as usize];
        let first = looks.iter().find(|look| !look.is_empty())?;
        Some(if first.morphs.is_empty() { EyeKind::Uv } else { EyeKind::Morphs })
    }
}

/// A texture that repeats may be an atlas, and sliding that would show its other pictures.
fn is_flat_eye(material: &Material) -> bool {
    let clamped = material.textures.iter().flatten().any(|texture| texture.sampler.wrap == [Wrap::Clamp; 2]);
    clamped && matches!(plain(&material.name).as_str(), "eye" | "eyes")
}

/// A VRM's own presets, else the first recipe that the file can follow, else the nearest thing that it has.
fn expressions(model: &Model) -> Vec<Expression> {
    let morphs = Morphs::new(model);
    let own = |&shape: &Shape| {
        let preset = model.vrm.as_ref().and_then(|vrm| vrm.expressions.get(<&str>::from(shape)));
        preset.cloned().or_else(|| shape.recipes().iter().find_map(|recipe| morphs.follow(recipe))).unwrap_or_default()
    };
    let mut all: Vec<Expression> = Shape::VARIANTS.iter().map(own).collect();
    let mut fall_back = |shape: Shape, sources: &[Shape], morph: &str, weight: f32| {
        if all[shape as usize].is_empty() {
            let mut made = Expression::default();
            for source in sources.iter().map(|&source| &all[source as usize]) {
                made.morphs.extend(&source.morphs);
                made.textures.extend(&source.textures);
                made.binary |= source.binary;
            }
            if made.is_empty() {
                made.morphs.extend(morphs.binds(morph, weight));
            }
            all[shape as usize] = made;
        }
    };
    fall_back(Shape::Blink, &[Shape::BlinkLeft, Shape::BlinkRight], "eyesClosed", 1.0);
    for (shape, opening) in Shape::OPENINGS {
        fall_back(shape, if shape == Shape::Surprised { &[Shape::Oh] } else { &[] }, "mouthOpen", opening);
    }
    all
}

/// Every morph target that is on show, by its [`plain`] name.
struct Morphs(Vec<(String, MorphBind)>);

impl Morphs {
    fn new(model: &Model) -> Self {
        let of_part = |part: usize| {
            let names = model.meshes[model.parts[part].mesh].target_names.iter().enumerate();
            names.map(move |(target, name)| (plain(name), MorphBind { part, target, weight: 1.0 }))
        };
        Self((0..model.parts.len()).flat_map(of_part).collect())
    }

    fn binds(&self, pattern: &str, weight: f32) -> impl Iterator<Item = MorphBind> {
        let sides: &[&str] = if pattern.ends_with('*') { &["left", "right"] } else { &[""] };
        let names: Vec<String> = sides.iter().map(|side| plain(pattern) + side).collect();
        self.0.iter().filter(move |(name, _)| names.contains(name)).map(move |&(_, bind)| MorphBind { weight, ..bind })
    }

    fn follow(&self, recipe: Recipe) -> Option<Expression> {
        self.binds(recipe[0].0, 1.0).next()?;
        let morphs = recipe.iter().flat_map(|&(pattern, weight)| self.binds(pattern, weight)).collect();
        Some(Expression { morphs, ..Expression::default() })
    }
}

/// Without an exporter's prefix, case or punctuation, and with `_L` and `_R` spelled out.
fn plain(name: &str) -> String {
    let mut name = name.to_lowercase();
    for (letter, word) in [('l', "left"), ('r', "right")] {
        if let Some(stem) = name.strip_suffix(letter).and_then(|stem| stem.strip_suffix(['_', '.'])) {
            name = format!("{stem}{word}");
        }
    }
    name.rsplit('.').next().unwrap_or_default().chars().filter(|letter| letter.is_alphanumeric()).collect()
}
