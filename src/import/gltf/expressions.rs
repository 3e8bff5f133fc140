//! Reading the preset and custom expressions of VRM 0.x and 1.0.
//!
//! An expression is a list of binds. Each bind names a morph target or a material, and what the expression does to it.

use std::collections::BTreeMap;

use anyhow::Result;
use glam::{Affine2, Vec2, Vec4};
use serde_json::Value;

use super::LenientJson;
use super::unity_materials::linear_from_gamma;
use crate::import::{ColorBind, Expression, Material, MaterialColor, MorphBind, Override, Part, TextureBind};
use crate::io::limits::{self, Budget};

/// Each preset's name in VRM 0.x, and its name in VRM 1.0.
const PRESET_NAMES: [(&str, &str); 18] = [
    ("neutral", "neutral"),
    ("a", "aa"),
    ("i", "ih"),
    ("u", "ou"),
    ("e", "ee"),
    ("o", "oh"),
    ("joy", "happy"),
    ("angry", "angry"),
    ("sorrow", "sad"),
    ("fun", "relaxed"),
    ("surprised", "surprised"),
    ("blink", "blink"),
    ("blink_l", "blinkLeft"),
    ("blink_r", "blinkRight"),
    ("lookup", "lookUp"),
    ("lookdown", "lookDown"),
    ("lookleft", "lookLeft"),
    ("lookright", "lookRight"),
];

/// Each colour that an expression can change, with its property in VRM 0.x and its type in VRM 1.0.
const COLOR_NAMES: [(MaterialColor, &str, &str); 6] = [
    (MaterialColor::Base, "_Color", "color"),
    (MaterialColor::Emissive, "_EmissionColor", "emissionColor"),
    (MaterialColor::Shade, "_ShadeColor", "shadeColor"),
    (MaterialColor::Matcap, "_MatcapColor", "matcapColor"),
    (MaterialColor::Rim, "_RimColor", "rimColor"),
    (MaterialColor::Outline, "_OutlineColor", "outlineColor"),
];

/// The expressions in a file's `json` that change anything, by name. A preset has its VRM 1.0 name.
pub fn read(
    json: &Value,
    parts: &[Part],
    materials: &[Material],
    warnings: &mut Vec<String>,
) -> Result<BTreeMap<String, Expression>> {
    let mut reader =
        ExpressionReader { parts, materials, binds: limits::EXPRESSION_BINDS.budget(), found_dangling_bind: false };
    let mut expressions = BTreeMap::new();
    if let Some(vrm_1) = json["extensions"].get("VRMC_vrm") {
        // The presets come last, so that a custom expression cannot take the name of one.
        for (name, json) in
            ["custom", "preset"].into_iter().filter_map(|key| vrm_1["expressions"][key].as_object()).flatten()
        {
            limits::NAME.check(name.len())?;
            expressions.insert(name.clone(), reader.read_vrm_1(json)?);
        }
    } else {
        for group in json["extensions"]["VRM"]["blendShapeMaster"]["blendShapeGroups"].list() {
            let expression = reader.read_vrm_0(group)?;
            if let Some(preset) = preset_of_vrm_0_group(group) {
                expressions.insert(preset.to_owned(), expression);
            } else {
                limits::NAME.check(group["name"].text().len())?;
                expressions.entry(group["name"].text().to_owned()).or_insert(expression);
            }
        }
    }
    expressions.retain(|_, expression| !expression.is_empty());
    if reader.found_dangling_bind {
        warnings.push("an expression names a morph target or material that does not exist".into());
    }
    Ok(expressions)
}

/// The VRM 1.0 name of the preset that a VRM 0.x blend shape group stands for, if any.
fn preset_of_vrm_0_group(group: &Value) -> Option<&'static str> {
    for (vrm_0_name, vrm_1_name) in PRESET_NAMES {
        if vrm_0_name.eq_ignore_ascii_case(group["presetName"].text()) {
            return Some(vrm_1_name);
        }
    }
    // VRM 0.x has no preset for surprise, so avatars have a custom group with that name.
    group["name"].text().eq_ignore_ascii_case("surprised").then_some("surprised")
}

/// The state of reading one file's expressions.
struct ExpressionReader<'a> {
    parts: &'a [Part],
    materials: &'a [Material],
    /// The limit on the number of binds in all expressions together.
    binds: Budget,
    /// Whether any bind named a morph target or material that does not exist.
    found_dangling_bind: bool,
}

impl ExpressionReader<'_> {
    fn read_vrm_1(&mut self, preset: &Value) -> Result<Expression> {
        let overrides = ["overrideMouth", "overrideBlink", "overrideLookAt"].map(|key| match preset[key].text() {
            "block" => Override::Block,
            "blend" => Override::Blend,
            _ => Override::None,
        });
        let mut expression = Expression { binary: preset["isBinary"] == true, overrides, ..Expression::default() };
        for bind in preset["morphTargetBinds"].list() {
            let is_at_node = |part: &Part| Some(part.node) == bind["node"].as_usize();
            let weight = bind["weight"].number_or(1.0);
            expression.morphs.extend(self.morph_binds(is_at_node, bind["index"].as_usize(), weight)?);
        }
        for bind in preset["textureTransformBinds"].list() {
            let scale = bind["scale"].numbers_or([1.0; 2]).into();
            let offset = bind["offset"].numbers_or([0.0; 2]).into();
            expression.textures.extend(self.texture_bind(bind["material"].as_usize(), scale, offset)?);
        }
        for bind in preset["materialColorBinds"].list() {
            if let Some(&(color, ..)) = COLOR_NAMES.iter().find(|(_, _, name)| bind["type"] == *name) {
                let target = bind["targetValue"].numbers_or([0.0, 0.0, 0.0, 1.0]).into();
                expression.colors.extend(self.color_bind(bind["material"].as_usize(), color, target)?);
            }
        }
        Ok(expression)
    }

    fn read_vrm_0(&mut self, group: &Value) -> Result<Expression> {
        let mut expression = Expression { binary: group["isBinary"] == true, ..Expression::default() };
        // VRM 0.x names a mesh where 1.0 names a node, and gives weights as percentages.
        for bind in group["binds"].list() {
            let shows_mesh = |part: &Part| Some(part.mesh) == bind["mesh"].as_usize();
            let weight = bind["weight"].number_or(100.0) / 100.0;
            expression.morphs.extend(self.morph_binds(shows_mesh, bind["index"].as_usize(), weight)?);
        }
        for bind in group["materialValues"].list() {
            let material = self.materials.iter().position(|material| material.name == bind["materialName"].text());
            if let Some(&(color, ..)) = COLOR_NAMES.iter().find(|(_, name, _)| bind["propertyName"] == *name) {
                let value = &bind["targetValue"];
                let rgb = if color == MaterialColor::Emissive {
                    value.numbers_or([0.0; 3]).into()
                } else {
                    linear_from_gamma(value)
                };
                expression.colors.extend(self.color_bind(material, color, rgb.extend(value[3].number_or(1.0)))?);
                continue;
            }
            let [scale_u, scale_v, offset_u, unity_offset_v] = bind["targetValue"].numbers_or([1.0, 1.0, 0.0, 0.0]);
            // V runs upwards in Unity and downwards in glTF.
            let offset_v = 1.0 - unity_offset_v - scale_v;
            // `_MainTex_ST` is Unity's scale and translation of the main texture. `_S` is U alone, and `_T` is V alone.
            let (scale, offset) = match bind["propertyName"].text() {
                "_MainTex_ST" => (Vec2::new(scale_u, scale_v), Vec2::new(offset_u, offset_v)),
                "_MainTex_ST_S" => (Vec2::new(scale_u, 1.0), Vec2::new(offset_u, 0.0)),
                "_MainTex_ST_T" => (Vec2::new(1.0, scale_v), Vec2::new(0.0, offset_v)),
                _ => continue,
            };
            expression.textures.extend(self.texture_bind(material, scale, offset)?);
        }
        Ok(expression)
    }

    /// A bind of the morph target `target` for each part that `is_chosen` and that has such a target.
    fn morph_binds(
        &mut self,
        is_chosen: impl Fn(&Part) -> bool,
        target: Option<usize>,
        weight: f32,
    ) -> Result<Vec<MorphBind>> {
        let mut binds = Vec::new();
        if let Some(target) = target {
            for (index, part) in self.parts.iter().enumerate() {
                // A part has one weight for each morph target of its mesh.
                if is_chosen(part) && target < part.weights.len() {
                    binds.push(MorphBind { part: index, target, weight: weight.clamp(0.0, 1.0) });
                }
            }
        }
        self.found_dangling_bind |= binds.is_empty();
        // A dangling bind counts against the limit too, since the search through the parts takes time.
        self.binds.spend(binds.len().max(1))?;
        Ok(binds)
    }

    /// Counts a bind of `material`, and returns the index if there is such a material.
    fn check_material(&mut self, material: Option<usize>) -> Result<Option<usize>> {
        self.binds.spend(1)?;
        let material = material.filter(|&material| material < self.materials.len());
        self.found_dangling_bind |= material.is_none();
        Ok(material)
    }

    /// A bind that takes one `color` of `material` to `target`, or `None` if there is no such material.
    fn color_bind(&mut self, material: Option<usize>, color: MaterialColor, target: Vec4) -> Result<Option<ColorBind>> {
        let Some(material) = self.check_material(material)? else { return Ok(None) };
        Ok(Some(ColorBind { material, color, change: target - self.materials[material].color(color) }))
    }

    /// A bind that gives the textures of `material` this `scale` and `offset`, or `None` if there is no such material.
    fn texture_bind(&mut self, material: Option<usize>, scale: Vec2, offset: Vec2) -> Result<Option<TextureBind>> {
        let Some(material) = self.check_material(material)? else { return Ok(None) };
        // In VRM a bind replaces the material's own transform, but a `TextureBind` is applied after that transform. The
        // result therefore starts by undoing the transform of the material's first texture, if that transform can be
        // inverted.
        let first_texture = self.materials[material].textures.iter().flatten().next();
        let own_transform = match first_texture {
            Some(texture) if texture.transform.matrix2.determinant().abs() > 1e-12 => texture.transform,
            _ => Affine2::IDENTITY,
        };
        let transform = Affine2::from_scale_angle_translation(scale, 0.0, offset) * own_transform.inverse();
        Ok(Some(TextureBind { material, transform }))
    }
}
