//! Three ways to show a gaze: turning bones, look expressions, and sliding a texture.

use glam::{Affine2, Quat, Vec2, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::shape::{Shape, Weights};
use super::{Features, angles, turned_by};
use crate::humanoid::{Bone, ScaledSkeleton, Side, WorldPose};
use crate::import::{LookAt, RangeMap};
use crate::math::{Rigid, smoothstep};
use crate::settings::Share;

/// ARKit's look morphs have no stated range, and are modelled at about this one.
const USUAL_RANGE: RangeMap = RangeMap { input_degrees: 30.0, output: 1.0 };
/// How far the lids shut when the eyes look right down.
const LID_DROP: f32 = 0.35;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum EyeKind {
    Bones,
    Morphs,
    Uv,
    None,
}

#[derive(Clone, Debug)]
pub struct EyeSettings {
    /// Without one, it is chosen from the file.
    pub kind: Option<EyeKind>,
    pub material: Option<String>,
    /// The texture's shift in U and V for each unit of the gaze's sideways and upward parts.
    pub uv_gain: Vec2,
    pub uv_limits: UvLimits,
}

impl Default for EyeSettings {
    fn default() -> Self {
        Self { kind: None, material: None, uv_gain: Vec2::new(0.25, 0.15), uv_limits: UvLimits::default() }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct UvLimits {
    #[serde(with = "Share::<f32>")]
    pub side: f32,
    #[serde(with = "Share::<f32>")]
    pub up: f32,
    #[serde(with = "Share::<f32>")]
    pub down: f32,
}

impl Default for UvLimits {
    fn default() -> Self {
        Self { side: 0.15, up: 0.05, down: 0.08 }
    }
}

#[derive(Clone, Debug)]
pub struct Eyes {
    pub kind: EyeKind,
    turns_bones: bool,
    /// Those whose textures slide. If there are none, UV eyes are a VRM's look expressions.
    materials: Vec<usize>,
    look_at: Option<LookAt>,
    uv_gain: Vec2,
    uv_limits: UvLimits,
}

impl Eyes {
    /// A setting that the file cannot meet is passed over.
    pub fn new(features: &Features, settings: &EyeSettings) -> Self {
        let named = settings.material.as_ref().map(|name| features.materials_called(name));
        let named = named.filter(|materials| !materials.is_empty());
        let by_expression = features.look_kind();
        let materials = match named.clone() {
            Some(named) => named,
            None if by_expression == Some(EyeKind::Uv) => Vec::new(),
            None => features.eye_materials.clone(),
        };
        let possible = |&kind: &EyeKind| match kind {
            EyeKind::Bones => features.eye_bones_move,
            EyeKind::Morphs => by_expression == Some(kind),
            EyeKind::Uv => by_expression == Some(kind) || !materials.is_empty(),
            EyeKind::None => true,
        };
        let declared = by_expression.filter(|_| features.look_at.is_some_and(|look_at| look_at.by_expression));
        let preferred = [settings.kind, named.map(|_| EyeKind::Uv), declared].into_iter().flatten();
        let usual = [EyeKind::Bones, EyeKind::Morphs, EyeKind::Uv];
        let kind = preferred.chain(usual).find(possible).unwrap_or(EyeKind::None);
        Self {
            kind,
            // Bones that move nothing still tell an exported body where it looks.
            turns_bones: kind == EyeKind::Bones || !features.eye_bones_move,
            materials: if kind == EyeKind::Uv { materials } else { Vec::new() },
            look_at: features.look_at.filter(|look_at| look_at.by_expression != (kind == EyeKind::Bones)),
            uv_gain: settings.uv_gain,
            uv_limits: settings.uv_limits,
        }
    }

    /// Aims each eye at `point` from its own place, so that the two converge.
    pub(super) fn turn_bones(&self, skeleton: &ScaledSkeleton, world_pose: &mut WorldPose, point: Vec3, weight: f32) {
        if !self.turns_bones {
            return;
        }
        let point = world_pose.get(Bone::Head).inverse() * point;
        for side in Side::BOTH {
            let bone = Bone::LeftEye.on(side);
            let (least, most) = self.range(skeleton, side);
            let local = world_pose.local(bone);
            let aimed = turned_by(angles(point - local.position).max(least).min(most));
            world_pose.attach(bone, Rigid::new(local.position, Quat::slerp(local.rotation, aimed, weight)));
        }
    }

    /// The least and greatest [`angles`] of one eye. A VRM may narrow them, since a flat iris soon leaves its socket.
    fn range(&self, skeleton: &ScaledSkeleton, side: Side) -> (Vec2, Vec2) {
        let limit = skeleton.limits[Bone::LeftEye.on(side)];
        let [mut least, mut most] = [limit.min_degrees, limit.max_degrees].map(|about| Vec2::new(about.y, about.x));
        if let Some(LookAt { inner, outer, down, up, by_expression: false }) = self.look_at {
            let (left, right) = if side == Side::Left { (outer, inner) } else { (inner, outer) };
            least = least.max(-Vec2::new(right.output, up.output));
            most = most.min(Vec2::new(left.output, down.output));
        }
        (least.map(f32::to_radians), most.map(f32::to_radians))
    }

    /// Weighs the shapes that go with a gaze at these [`angles`], and returns how far it lowers the lids.
    pub(super) fn shapes(&self, angles: Vec2, weights: &mut Weights) -> f32 {
        let Vec2 { x: left, y: down } = angles.map(f32::to_degrees);
        match self.kind {
            EyeKind::None => 0.0,
            // Look expressions move the lids themselves.
            EyeKind::Morphs | EyeKind::Uv if self.materials.is_empty() => {
                let [side, below, above] = self.look_at.map_or([USUAL_RANGE; 3], |at| [at.outer, at.down, at.up]);
                weights[Shape::LookLeft as usize] = side.map(left).min(1.0);
                weights[Shape::LookRight as usize] = side.map(-left).min(1.0);
                weights[Shape::LookDown as usize] = below.map(down).min(1.0);
                weights[Shape::LookUp as usize] = above.map(-down).min(1.0);
                0.0
            }
            _ => {
                weights[Shape::Wide as usize] = smoothstep(0.0, 30.0, -down);
                LID_DROP * smoothstep(0.0, 35.0, down)
            }
        }
    }

    /// `direction` is a unit vector in the head's space, so the avatar's size plays no part.
    pub(super) fn shift_textures(&self, direction: Vec3, uv_transforms: &mut [Affine2]) {
        let UvLimits { side, up, down } = self.uv_limits;
        let look = (direction.truncate() * self.uv_gain.abs()).clamp(Vec2::new(-side, -down), Vec2::new(side, up));
        // The picture moves against its coordinates, in which U runs to the avatar's left and V runs down.
        let shift = look * Vec2::new(-1.0, 1.0) * self.uv_gain.signum();
        self.materials.iter().for_each(|&material| uv_transforms[material].translation += shift);
    }
}
