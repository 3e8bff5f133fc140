//! Shows a gaze on an avatar's eyes, in whichever of three ways its file allows: by rotating eye bones, by weighting
//! the look expressions (`lookLeft`, `lookUp` and so on), or by sliding the texture of an eye material.

use glam::{Affine2, Vec2, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::expression::{ExpressionKind, ExpressionWeights};
use super::{FaceRig, gaze_angles, rotation_from_gaze_angles};
use crate::humanoid::{Bone, ScaledSkeleton, Side, WorldPose};
use crate::import::{LookAt, RangeMap};
use crate::math::{Rigid, smoothstep};
use crate::settings::Share;
use crate::tracking::FaceShape;

/// A range map is VRM's linear map from a gaze angle to an eye's movement. This is the map for a file that has none:
/// ARKit's look morphs are usually modelled to reach full weight at about this angle.
const DEFAULT_RANGE_MAP: RangeMap = RangeMap { input_degrees: 30.0, output: 1.0 };
/// How far the lids shut, from 0 to 1, when the eyes look down by [`LID_DROP_DEGREES`] or more.
const MAX_LID_DROP: f32 = 0.35;
const LID_DROP_DEGREES: f32 = 35.0;
/// The lids are fully raised when the eyes look up by this many degrees.
const LID_RAISE_DEGREES: f32 = 30.0;

/// How the gaze is shown: "bones" rotates the eye bones, "morphs" uses morph targets, "uv" slides the eyes' texture,
/// and "none" leaves the eyes still.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum EyeKind {
    Bones,
    Morphs,
    Uv,
    None,
}

/// What a scene asks of one character's eyes.
#[derive(Clone, Debug)]
pub struct EyeRigSettings {
    /// Without a kind, one is chosen from what the avatar's file has.
    pub kind: Option<EyeKind>,
    /// The name of the material whose textures slide. If it is set, [`EyeKind::Uv`] is the preferred kind.
    pub material: Option<String>,
    /// The texture's shift in U and V for each unit of the gaze direction's X and Y. A negative gain reverses the
    /// shift.
    pub uv_gain: Vec2,
    pub uv_limits: UvLimits,
}

impl Default for EyeRigSettings {
    fn default() -> Self {
        Self { kind: None, material: None, uv_gain: Vec2::new(0.25, 0.15), uv_limits: UvLimits::default() }
    }
}

/// The furthest that the texture of "uv" eyes slides, in texture coordinates.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct UvLimits {
    /// The limit when looking to either side.
    #[serde(with = "Share::<f32>")]
    pub side: f32,
    /// The limit when looking up.
    #[serde(with = "Share::<f32>")]
    pub up: f32,
    /// The limit when looking down.
    #[serde(with = "Share::<f32>")]
    pub down: f32,
}

impl Default for UvLimits {
    fn default() -> Self {
        Self { side: 0.15, up: 0.05, down: 0.08 }
    }
}

/// How one character's eyes show a gaze, as decided from its file and its settings.
#[derive(Clone, Debug)]
pub struct EyeRig {
    pub kind: EyeKind,
    rotates_bones: bool,
    /// The indices of the materials whose textures [`Self::slide_textures`] moves. If the kind is `Uv` and this is
    /// empty, the textures are moved by a VRM's look expressions instead.
    sliding_materials: Vec<usize>,
    /// A VRM's range maps. Maps for bones are kept only if the kind is `Bones`, and maps for expressions only if not.
    look_at: Option<LookAt>,
    uv_gain: Vec2,
    uv_limits: UvLimits,
}

/// The bounds of one eye's gaze angles, in radians.
struct EyeRange {
    min: Vec2,
    max: Vec2,
}

impl EyeRig {
    /// Chooses the most preferred kind of eyes that the file supports. A setting that the file cannot meet is ignored.
    pub fn new(rig: &FaceRig, settings: &EyeRigSettings) -> Self {
        let expression_kind = rig.look_expression_kind();
        let named_materials = settings.material.as_ref().map_or_else(Vec::new, |name| rig.materials_called(name));
        let has_named_material = !named_materials.is_empty();
        let materials = if has_named_material {
            named_materials
        } else if expression_kind == Some(EyeKind::Uv) {
            Vec::new()
        } else {
            rig.eye_materials.clone()
        };

        let vrm_wants_expressions = rig.look_at.is_some_and(|look_at| look_at.by_expression);
        let kinds_by_preference = [
            settings.kind,
            has_named_material.then_some(EyeKind::Uv),
            if vrm_wants_expressions { expression_kind } else { None },
            Some(EyeKind::Bones),
            Some(EyeKind::Morphs),
            Some(EyeKind::Uv),
        ];
        let is_supported = |kind: &EyeKind| match kind {
            EyeKind::Bones => rig.eye_bones_move_vertices,
            EyeKind::Morphs => expression_kind == Some(EyeKind::Morphs),
            EyeKind::Uv => expression_kind == Some(EyeKind::Uv) || !materials.is_empty(),
            EyeKind::None => true,
        };
        let kind = kinds_by_preference.into_iter().flatten().find(is_supported).unwrap_or(EyeKind::None);

        let uses_bones = kind == EyeKind::Bones;
        Self {
            kind,
            // Bones that move no vertices are rotated anyway, so that an exported body records where it looks.
            rotates_bones: uses_bones || !rig.eye_bones_move_vertices,
            sliding_materials: if kind == EyeKind::Uv { materials } else { Vec::new() },
            look_at: rig.look_at.filter(|look_at| if look_at.by_expression { !uses_bones } else { uses_bones }),
            uv_gain: settings.uv_gain,
            uv_limits: settings.uv_limits,
        }
    }

    /// Whether the avatar's own ARKit gaze shapes turn the eyes that this rig would otherwise turn.
    pub(super) fn is_replaced_by_gaze_shapes(&self, rig: &FaceRig) -> bool {
        match self.kind {
            EyeKind::Bones => rig.gaze_shapes_move_eyeballs,
            EyeKind::Morphs => rig.has_shape(FaceShape::EyeLookInLeft),
            EyeKind::Uv | EyeKind::None => false,
        }
    }

    /// Rotates the eye bones towards `point`, which is in world space, by `weight`, from 0 to 1. Each eye aims from its
    /// own position, so the two converge.
    pub(super) fn aim_bones(&self, skeleton: &ScaledSkeleton, world_pose: &mut WorldPose, point: Vec3, weight: f32) {
        if !self.rotates_bones {
            return;
        }
        let point_in_head = world_pose.get(Bone::Head).inverse() * point;
        for side in Side::BOTH {
            let bone = Bone::LeftEye.on(side);
            let eye_in_head = world_pose.local(bone);
            let range = self.bone_range(skeleton, side);
            let angles = gaze_angles(point_in_head - eye_in_head.position).max(range.min).min(range.max);
            let rotation = eye_in_head.rotation.slerp(rotation_from_gaze_angles(angles), weight);
            world_pose.set_local(bone, Rigid::new(eye_in_head.position, rotation));
        }
    }

    /// The joint limits of one eye bone. A VRM's range maps may narrow them, since a flat iris soon leaves its socket.
    /// Only each map's greatest output is used. Within the limits, the bone aims exactly at the point.
    fn bone_range(&self, skeleton: &ScaledSkeleton, side: Side) -> EyeRange {
        let limit = skeleton.limits[Bone::LeftEye.on(side)];
        // Yaw is the rotation about Y, and pitch is the rotation about X.
        let mut min_degrees = Vec2::new(limit.min_degrees.y, limit.min_degrees.x);
        let mut max_degrees = Vec2::new(limit.max_degrees.y, limit.max_degrees.x);
        if let Some(LookAt { inner, outer, down, up, by_expression: false }) = self.look_at {
            // "Inner" is towards the nose.
            let leftwards = if side == Side::Left { outer } else { inner };
            let rightwards = if side == Side::Left { inner } else { outer };
            min_degrees = min_degrees.max(-Vec2::new(rightwards.output, up.output));
            max_degrees = max_degrees.min(Vec2::new(leftwards.output, down.output));
        }
        EyeRange { min: min_degrees.map(f32::to_radians), max: max_degrees.map(f32::to_radians) }
    }

    /// Sets the weights of the expressions that go with a gaze at these gaze `angles`. Returns how far the lids should
    /// drop to follow the gaze, from 0 to 1.
    pub(super) fn set_gaze_expressions(&self, angles: Vec2, weights: &mut ExpressionWeights) -> f32 {
        let Vec2 { x: degrees_left, y: degrees_down } = angles.map(f32::to_degrees);
        match self.kind {
            EyeKind::None => 0.0,
            EyeKind::Morphs | EyeKind::Uv if self.sliding_materials.is_empty() => {
                // One expression moves both eyes, so VRM uses the outer map for both directions.
                let sideways = self.look_at.map_or(DEFAULT_RANGE_MAP, |look_at| look_at.outer);
                let down = self.look_at.map_or(DEFAULT_RANGE_MAP, |look_at| look_at.down);
                let up = self.look_at.map_or(DEFAULT_RANGE_MAP, |look_at| look_at.up);
                // A range map gives 0 for a negative angle, so only one of each opposite pair gets any weight.
                weights[ExpressionKind::LookLeft as usize] = sideways.map(degrees_left).min(1.0);
                weights[ExpressionKind::LookRight as usize] = sideways.map(-degrees_left).min(1.0);
                weights[ExpressionKind::LookDown as usize] = down.map(degrees_down).min(1.0);
                weights[ExpressionKind::LookUp as usize] = up.map(-degrees_down).min(1.0);
                // Look expressions move the lids themselves.
                0.0
            }
            // Bones and sliding textures move only the eyeballs, so the lids are made to follow.
            _ => {
                weights[ExpressionKind::Wide as usize] = smoothstep(0.0, LID_RAISE_DEGREES, -degrees_down);
                MAX_LID_DROP * smoothstep(0.0, LID_DROP_DEGREES, degrees_down)
            }
        }
    }

    /// Adds the gaze's shift to the eye materials' entries in `uv_transforms`, which has one for each of the model's
    /// materials. `direction` is the gaze, as a unit vector in the head's space.
    pub(super) fn slide_textures(&self, direction: Vec3, uv_transforms: &mut [Affine2]) {
        let UvLimits { side, up, down } = self.uv_limits;
        let unlimited_travel = direction.truncate() * self.uv_gain.abs();
        let iris_travel = unlimited_travel.clamp(Vec2::new(-side, -down), Vec2::new(side, up));
        // A picture moves opposite to a shift of its coordinates. U runs to the avatar's left, as X does, so it is
        // negated. V runs down, opposite to Y, so it is not.
        let shift = iris_travel * Vec2::new(-1.0, 1.0) * self.uv_gain.signum();
        for &material in &self.sliding_materials {
            uv_transforms[material].translation += shift;
        }
    }
}
