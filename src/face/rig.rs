//! Works out, once for each avatar file, what its face can show, and which morph targets make each expression.

use std::collections::{BTreeMap, HashSet};

use strum::VariantArray;

use super::EyeKind;
use super::expression::{ExpressionKind, FIRST_OWN, FIRST_SHAPE};
use super::morphs::{MorphCatalogue, normalise_name};
use super::recipes;
use crate::humanoid::{Bone, Humanoid};
use crate::import::{Expression, LookAt, Material, Model, MorphBind, Wrap};
use crate::tracking::FaceShape;

/// The controls that one avatar file's face has.
#[derive(Debug)]
pub struct FaceRig {
    /// What each control does, in the order that [`FIRST_SHAPE`] describes. One that the file cannot show is empty.
    pub(super) expressions: Vec<Expression>,
    /// The weight of each control in the file. It is 0 unless the control is a morph target that starts switched on.
    pub(super) resting_weights: Vec<f32>,
    /// The control of each name that the file has: its expressions, and its morph targets.
    controls_by_name: BTreeMap<String, usize>,
    /// Those of the names that nothing else drives, in the file's order.
    toggle_names: Vec<String>,
    /// Whether ARKit's gaze shapes move what the eye bones move, and not only the lids.
    pub(super) gaze_shapes_move_eyeballs: bool,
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
        let morphs = MorphCatalogue::new(model);
        let mut expressions = find_expressions(model, &morphs);
        expressions.extend(FaceShape::VARIANTS.iter().map(|&shape| find_shape(model, &morphs, shape)));
        let mut eye_bones_move_vertices = false;
        model.visit_vertices(&model.skeleton.world_matrices(&model.skeleton.rest()), |_, node| {
            eye_bones_move_vertices |= matches!(humanoid.owner(node), Bone::LeftEye | Bone::RightEye);
        });
        let gaze_shape = &expressions[FIRST_SHAPE + FaceShape::EyeLookInLeft as usize];
        let mut rig = Self {
            gaze_shapes_move_eyeballs: gaze_shape.morphs.iter().any(|bind| moves_eyeball(model, humanoid, bind)),
            resting_weights: vec![0.0; FIRST_OWN],
            controls_by_name: BTreeMap::new(),
            toggle_names: Vec::new(),
            look_at: model.vrm.as_ref().and_then(|vrm| vrm.look_at),
            eye_bones_move_vertices,
            eye_materials: (0..model.materials.len())
                .filter(|&index| is_sliding_eye(&model.materials[index]))
                .collect(),
            speaks_by_jaw: humanoid.node(Bone::Jaw).is_some() && expressions[ExpressionKind::Aa as usize].is_empty(),
            material_names: model.materials.iter().map(|material| material.name.clone()).collect(),
            expressions,
        };
        rig.add_custom_expressions(model);
        rig.add_morph_targets(model);
        rig
    }

    fn add_custom_expressions(&mut self, model: &Model) {
        for (name, expression) in model.vrm.iter().flat_map(|vrm| &vrm.expressions) {
            let is_shape = |shape: &FaceShape| normalise_name(&shape.to_string()) == normalise_name(name);
            let shape = FaceShape::VARIANTS.iter().position(is_shape).map(|shape| FIRST_SHAPE + shape);
            if let Some(control) = preset_called(name).or(shape) {
                self.controls_by_name.insert(name.clone(), control);
            } else {
                self.add_control(name, expression.clone(), 0.0, name != "neutral");
            }
        }
    }

    /// Adds a control for each name of a morph target, which drives that target on every part that has it.
    fn add_morph_targets(&mut self, model: &Model) {
        let binds = self.expressions.iter().flat_map(|expression| &expression.morphs);
        let driven: HashSet<_> = binds.map(|bind| (bind.part, bind.target)).collect();
        // The other morph targets of a VRM's face are pieces that its expressions are built from.
        let face_parts: HashSet<_> = driven.iter().filter(|_| model.vrm.is_some()).map(|&(part, _)| part).collect();
        let first_morph_control = self.expressions.len();
        for (part, placed) in model.parts.iter().enumerate() {
            for (target, name) in model.meshes[placed.mesh].target_names.iter().enumerate().take(placed.weights.len()) {
                let bind = MorphBind { part, target, weight: 1.0 };
                match self.controls_by_name.get(name) {
                    Some(&control) if control >= first_morph_control => self.expressions[control].morphs.push(bind),
                    Some(_) => {}
                    None => {
                        let is_toggle = !driven.contains(&(part, target))
                            && !face_parts.contains(&part)
                            && !recipes::is_part_of_a_face(name);
                        let expression = Expression { morphs: vec![bind], ..Expression::default() };
                        self.add_control(name, expression, placed.weights[target], is_toggle);
                    }
                }
            }
        }
    }

    fn add_control(&mut self, name: &str, expression: Expression, resting_weight: f32, is_toggle: bool) {
        self.controls_by_name.insert(name.to_owned(), self.expressions.len());
        self.expressions.push(expression);
        self.resting_weights.push(resting_weight);
        if is_toggle && !name.is_empty() {
            self.toggle_names.push(name.to_owned());
        }
    }

    /// The index of the control that the file calls `name`, or else of the VRM preset of that name.
    pub(super) fn control(&self, name: &str) -> Option<usize> {
        self.controls_by_name.get(name).copied().or_else(|| preset_called(name))
    }

    /// The weight that the file gives to its expression or morph target `name`, or `None` if it has no such name.
    pub fn resting_weight(&self, name: &str) -> Option<f32> {
        self.controls_by_name.get(name).map(|&control| self.resting_weights[control])
    }

    /// The names of all the file's expressions and morph targets.
    pub fn own_names(&self) -> impl Iterator<Item = &str> {
        self.controls_by_name.keys().map(String::as_str)
    }

    /// The names of the file's expressions and morph targets that nothing else drives, such as one that hides a hat.
    pub fn toggle_names(&self) -> impl Iterator<Item = &str> {
        self.toggle_names.iter().map(String::as_str)
    }

    pub(super) fn has_shape(&self, shape: FaceShape) -> bool {
        !self.expressions[FIRST_SHAPE + shape as usize].is_empty()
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

fn preset_called(name: &str) -> Option<usize> {
    ExpressionKind::VARIANTS.iter().position(|kind| <&str>::from(kind) == name)
}

/// The VRM expression that is named after `shape`, or else the morph targets that are.
fn find_shape(model: &Model, morphs: &MorphCatalogue, shape: FaceShape) -> Expression {
    let name = normalise_name(&shape.to_string());
    match model.vrm.iter().flat_map(|vrm| &vrm.expressions).find(|(own_name, _)| normalise_name(own_name) == name) {
        Some((_, expression)) => expression.clone(),
        None => Expression { morphs: morphs.binds(&name, 1.0).collect(), ..Expression::default() },
    }
}

/// Whether the morph target of `bind` moves a vertex that belongs to an eye bone.
fn moves_eyeball(model: &Model, humanoid: &Humanoid, bind: &MorphBind) -> bool {
    let part = &model.parts[bind.part];
    model.meshes[part.mesh].primitives.iter().any(|primitive| {
        primitive.targets.get(bind.target).into_iter().flat_map(|target| &target.deltas).any(|delta| {
            let skinned = part.skin.zip(primitive.influences.get(delta.vertex as usize));
            let node =
                skinned.map_or(part.node, |(skin, heaviest)| model.skins[skin].joints[usize::from(heaviest.joints[0])]);
            matches!(humanoid.owner(node), Bone::LeftEye | Bone::RightEye)
        })
    })
}

/// Whether `material` is called "eye" or "eyes" and has a clamped texture. A texture that repeats may be an atlas, and
/// sliding an atlas would reveal its other pictures.
fn is_sliding_eye(material: &Material) -> bool {
    let is_clamped = material.textures.iter().flatten().any(|texture| texture.sampler.wrap == [Wrap::Clamp; 2]);
    is_clamped && matches!(normalise_name(&material.name).as_str(), "eye" | "eyes")
}

/// Makes each [`ExpressionKind`] from the best that the file has: a VRM preset, else a recipe (a mix of morph
/// targets with well-known names), else a fallback.
fn find_expressions(model: &Model, morphs: &MorphCatalogue) -> Vec<Expression> {
    let mut expressions = Vec::new();
    for &kind in ExpressionKind::VARIANTS {
        let preset = model.vrm.as_ref().and_then(|vrm| vrm.expressions.get(<&str>::from(kind)));
        let from_recipe = || {
            let mut built = recipes::for_expression(kind).iter().filter_map(|recipe| morphs.build(recipe));
            built.find(|expression| !is_another_preset(model, expression))
        };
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

/// Whether the VRM itself says that the morph targets of `expression` are a preset, whatever their names suggest.
fn is_another_preset(model: &Model, expression: &Expression) -> bool {
    let targets =
        |expression: &Expression| -> Vec<_> { expression.morphs.iter().map(|bind| (bind.part, bind.target)).collect() };
    let preset = |kind: &ExpressionKind| model.vrm.as_ref()?.expressions.get(<&str>::from(*kind));
    ExpressionKind::VARIANTS.iter().filter_map(preset).any(|preset| targets(preset) == targets(expression))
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
        fallback.colors.extend(&substitute.colors);
        fallback.binary |= substitute.binary;
    }
    if fallback.is_empty() {
        fallback.morphs.extend(last_resort);
    }
    expressions[kind as usize] = fallback;
}
