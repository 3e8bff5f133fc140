//! The preset expressions and look-at settings of VRM 0.x and 1.0.

use std::collections::BTreeMap;

use anyhow::Result;
use glam::{Affine2, Vec2};
use serde_json::Value;

use super::Lenient;
use crate::import::{Expression, LookAt, Material, MorphBind, Override, Part, RangeMap, TextureBind};
use crate::io::limits::{self, Budget};

/// Each preset's name in 0.x and in 1.0.
const RENAMED: [(&str, &str); 17] = [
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

pub fn read(
    raw: &Value,
    parts: &[Part],
    materials: &[Material],
    warnings: &mut Vec<String>,
) -> Result<BTreeMap<String, Expression>> {
    let mut binder = Binder { parts, materials, binds: limits::BINDS.budget(), dangling: false, recolours: false };
    let extensions = &raw["extensions"];
    let mut expressions: BTreeMap<_, _> = if let Some(vrm) = extensions.get("VRMC_vrm") {
        let presets = vrm["expressions"]["preset"].as_object().into_iter().flatten();
        presets.map(|(name, raw)| Ok((name.clone(), binder.current(raw)?))).collect::<Result<_>>()?
    } else {
        let groups = extensions["VRM"]["blendShapeMaster"]["blendShapeGroups"].list().iter();
        let presets = groups.filter_map(|raw| Some((old_preset(raw)?, raw)));
        presets.map(|(name, raw)| Ok((name.to_owned(), binder.old(raw)?))).collect::<Result<_>>()?
    };
    expressions.retain(|_, expression| !expression.is_empty());
    if binder.dangling {
        warnings.push("an expression names a morph target or material that does not exist".into());
    }
    if binder.recolours {
        warnings.push("an expression changes a material's colour, which is not shown".into());
    }
    Ok(expressions)
}

/// 0.x has no preset for surprise, so a group that is no preset goes by its name.
fn old_preset(group: &Value) -> Option<&'static str> {
    let renamed = |key: &str| RENAMED.iter().find(|(old, _)| old.eq_ignore_ascii_case(group[key].text()));
    Some(renamed("presetName").or(renamed("name").filter(|names| names.1 == "surprised"))?.1)
}

struct Binder<'a> {
    parts: &'a [Part],
    materials: &'a [Material],
    binds: Budget,
    dangling: bool,
    recolours: bool,
}

impl Binder<'_> {
    fn current(&mut self, raw: &Value) -> Result<Expression> {
        let overrides = ["overrideMouth", "overrideBlink", "overrideLookAt"].map(|key| match raw[key].text() {
            "block" => Override::Block,
            "blend" => Override::Blend,
            _ => Override::None,
        });
        let mut expression = Expression { binary: raw["isBinary"] == true, overrides, ..Expression::default() };
        for bind in raw["morphTargetBinds"].list() {
            let on_node = |part: &Part| Some(part.node) == bind["node"].index();
            self.morph(&mut expression, on_node, bind["index"].index(), bind["weight"].number(1.0))?;
        }
        for bind in raw["textureTransformBinds"].list() {
            let (scale, offset) = (bind["scale"].numbers([1.0; 2]), bind["offset"].numbers([0.0; 2]));
            self.texture(&mut expression, bind["material"].index(), scale.into(), offset.into())?;
        }
        self.recolours |= !raw["materialColorBinds"].list().is_empty();
        Ok(expression)
    }

    fn old(&mut self, raw: &Value) -> Result<Expression> {
        let mut expression = Expression { binary: raw["isBinary"] == true, ..Expression::default() };
        for bind in raw["binds"].list() {
            let of_mesh = |part: &Part| Some(part.mesh) == bind["mesh"].index();
            self.morph(&mut expression, of_mesh, bind["index"].index(), bind["weight"].number(100.0) / 100.0)?;
        }
        for bind in raw["materialValues"].list() {
            let [width, height, u, v] = bind["targetValue"].numbers([1.0, 1.0, 0.0, 0.0]);
            // Unity's V runs upwards.
            let (scale, offset) = match bind["propertyName"].text() {
                "_MainTex_ST" => ([width, height], [u, 1.0 - v - height]),
                "_MainTex_ST_S" => ([width, 1.0], [u, 0.0]),
                "_MainTex_ST_T" => ([1.0, height], [0.0, 1.0 - v - height]),
                _ => {
                    self.recolours = true;
                    continue;
                }
            };
            let material = self.materials.iter().position(|material| material.name == bind["materialName"].text());
            self.texture(&mut expression, material, scale.into(), offset.into())?;
        }
        Ok(expression)
    }

    fn morph(
        &mut self,
        into: &mut Expression,
        chosen: impl Fn(&Part) -> bool,
        target: Option<usize>,
        weight: f32,
    ) -> Result<()> {
        let before = into.morphs.len();
        for (index, part) in self.parts.iter().enumerate().filter(|(_, part)| chosen(part)) {
            let target = target.filter(|&target| target < part.weights.len());
            into.morphs.extend(target.map(|target| MorphBind { part: index, target, weight: weight.clamp(0.0, 1.0) }));
        }
        self.dangling |= into.morphs.len() == before;
        self.binds.spend((into.morphs.len() - before).max(1))
    }

    fn texture(&mut self, into: &mut Expression, material: Option<usize>, scale: Vec2, offset: Vec2) -> Result<()> {
        self.binds.spend(1)?;
        let Some(material) = material.filter(|&material| material < self.materials.len()) else {
            self.dangling = true;
            return Ok(());
        };
        // A bind replaces the material's own transform, so that one is undone first.
        let own = self.materials[material].textures.iter().flatten().next().map(|texture| texture.transform);
        let undo = own.filter(|own| own.matrix2.determinant().abs() > 1e-12).unwrap_or_default().inverse();
        let transform = Affine2::from_scale_angle_translation(scale, 0.0, offset) * undo;
        into.textures.push(TextureBind { material, transform });
        Ok(())
    }
}

pub fn look_at(raw: &Value) -> Option<LookAt> {
    let (raw, kind, prefix, [input, output]) = match raw["extensions"].get("VRMC_vrm") {
        Some(vrm) => (vrm.get("lookAt")?, "type", "rangeMap", ["inputMaxValue", "outputScale"]),
        None => (raw["extensions"]["VRM"].get("firstPerson")?, "lookAtTypeName", "lookAt", ["xRange", "yRange"]),
    };
    let by_expression = matches!(raw[kind].text(), "expression" | "BlendShape");
    let [inner, outer, down, up] = ["HorizontalInner", "HorizontalOuter", "VerticalDown", "VerticalUp"].map(|name| {
        let map = &raw[format!("{prefix}{name}")];
        let output = map[output].number(if by_expression { 1.0 } else { 10.0 }).max(0.0);
        RangeMap { input_degrees: map[input].number(90.0), output }
    });
    Some(LookAt { by_expression, inner, outer, down, up })
}
