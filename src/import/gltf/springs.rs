//! Reading the spring bones of VRM 0.x and 1.0.
//!
//! A damaged entry is left out with a warning, since the avatar is still of use without it.

use anyhow::Result;
use glam::{Affine3A, Vec3};
use serde_json::Value;

use super::LenientJson;
use crate::import::{Collider, ColliderShape, Skeleton, SpringJoint, Springs};
use crate::io::limits::{self, Budget};

/// VRM 0.x swings the last node of a chain too, as if it had a child this far beyond it.
const LAST_TAIL_METRES: f32 = 0.07;
/// A joint whose tail is nearer to it than this has no direction to swing.
const MIN_LENGTH_METRES: f32 = 1e-4;
/// A node's matrix with a smaller determinant than this is scaled to nothing, and cannot be inverted.
const MIN_DETERMINANT: f32 = 1e-15;
/// A joint's radius, stiffness and gravity are capped at this, so that the simulation stays finite.
const MAX_PARAMETER: f32 = 1000.0;

/// Reads the spring bones in a file's `json`. There are none unless the file is a VRM.
pub fn read(json: &Value, skeleton: &Skeleton, warnings: &mut Vec<String>) -> Result<Springs> {
    let mut reader = SpringReader {
        skeleton,
        rest: skeleton.world_matrices(&skeleton.rest()),
        has_joint: vec![false; skeleton.nodes().len()],
        collision_pairs: limits::SPRING_COLLIDER_PAIRS.budget(),
        springs: Springs::default(),
        found_damage: false,
    };
    match json["extensions"].get("VRMC_springBone") {
        Some(extension) => reader.read_vrm_1(extension)?,
        None => reader.read_vrm_0(&json["extensions"]["VRM"]["secondaryAnimation"])?,
    }
    if reader.found_damage {
        warnings.push("some spring bones name a missing node or do not form a chain, and are left still".into());
    }
    Ok(reader.springs)
}

/// The state of reading one file's spring bones.
struct SpringReader<'a> {
    skeleton: &'a Skeleton,
    /// Each node's matrix in the rest pose, in the file's space.
    rest: Vec<Affine3A>,
    /// Whether each node has been given a joint yet.
    has_joint: Vec<bool>,
    /// The limit on pairs of a joint and a collider, each of which has to be tested in every frame.
    collision_pairs: Budget,
    /// The result so far.
    springs: Springs,
    found_damage: bool,
}

impl SpringReader<'_> {
    /// VRM 1.0 lists each chain's joints from root to tip, with parameters for each. The last joint does not swing, and
    /// serves only as the tail (the point aimed at) of the joint before it.
    fn read_vrm_1(&mut self, extension: &Value) -> Result<()> {
        // For each of the file's colliders, its index in `self.springs`, or `None` if it is damaged.
        let mut collider_indices = Vec::new();
        for collider in extension["colliders"].list() {
            collider_indices.push(self.add_collider(&collider["node"], vrm_1_shape(collider)));
        }
        let mut collider_groups = Vec::new();
        for group in extension["colliderGroups"].list() {
            let members = group["colliders"].list().iter().filter_map(LenientJson::as_usize);
            collider_groups
                .push(members.filter_map(|member| collider_indices.get(member).copied().flatten()).collect());
        }

        for chain in extension["springs"].list() {
            let colliders = self.colliders_of(chain, &collider_groups)?;
            for [joint, next_joint] in chain["joints"].list().array_windows() {
                let node = self.checked_node(&joint["node"]);
                let tail_node = self.checked_node(&next_joint["node"]);
                if let Some(node) = node
                    && let Some(tail_node) = tail_node
                    && self.skeleton.is_below(tail_node, node)
                {
                    let gravity_direction = joint["gravityDir"].numbers_or([0.0, -1.0, 0.0]).into();
                    let template = self.joint_template(chain, joint, "stiffness", gravity_direction);
                    self.add_joint(node, self.rest_position(tail_node), &template, &colliders)?;
                } else {
                    self.found_damage = true;
                }
            }
        }
        Ok(())
    }

    /// VRM 0.x lists only root nodes, in groups that share parameters. Each root swings, and so do all its descendants.
    ///
    /// Its vectors are in Unity's left-handed space. A collider's offset goes into its node's space, which flips Z.
    /// Gravity goes into world space, where the avatar has also had a half turn to face +Z, so X is flipped instead.
    fn read_vrm_0(&mut self, secondary_animation: &Value) -> Result<()> {
        let mut collider_groups = Vec::new();
        for group in secondary_animation["colliderGroups"].list() {
            let mut members = Vec::new();
            for sphere in group["colliders"].list() {
                let centre = sphere["offset"].xyz() * Vec3::new(1.0, 1.0, -1.0);
                let radius = sphere["radius"].number_or(0.0).max(0.0);
                let shape = ColliderShape::Capsule { ends: [centre; 2], radius, inside: false };
                members.extend(self.add_collider(&group["node"], Some(shape)));
            }
            collider_groups.push(members);
        }

        let mut visited = vec![false; self.rest.len()];
        for group in secondary_animation["boneGroups"].list() {
            let gravity_direction = group["gravityDir"].xyz() * Vec3::new(-1.0, 1.0, 1.0);
            // The format itself misspells "stiffiness".
            let template = self.joint_template(group, group, "stiffiness", gravity_direction);
            let colliders = self.colliders_of(group, &collider_groups)?;
            let mut pending: Vec<_> = group["bones"].list().iter().filter_map(|root| self.checked_node(root)).collect();
            while let Some(node) = pending.pop() {
                if !visited[node] {
                    visited[node] = true;
                    self.add_joint(node, self.vrm_0_tail(node), &template, &colliders)?;
                    pending.extend(self.skeleton.children(node));
                }
            }
        }
        Ok(())
    }

    /// The tail of `node` in the file's space: its first child, or else a point straight on from its parent.
    fn vrm_0_tail(&self, node: usize) -> Vec3 {
        if let Some(&child) = self.skeleton.children(node).first() {
            return self.rest_position(child);
        }
        let parent = self.skeleton.nodes()[node].parent.unwrap_or(node);
        let direction = (self.rest_position(node) - self.rest_position(parent)).normalize_or_zero();
        self.rest_position(node) + direction * LAST_TAIL_METRES
    }

    fn rest_position(&self, node: usize) -> Vec3 {
        self.rest[node].translation.into()
    }

    /// The colliders in all of the `collider_groups` that `chain` names. This list is charged to the limit before it is
    /// built, and [`Self::add_joint`] charges again for each joint's copy.
    fn colliders_of(&self, chain: &Value, collider_groups: &[Vec<usize>]) -> Result<Vec<usize>> {
        let named = chain["colliderGroups"].list().iter().filter_map(|group| collider_groups.get(group.as_usize()?));
        self.collision_pairs.spend(named.clone().map(Vec::len).sum::<usize>())?;
        Ok(named.flatten().copied().collect())
    }

    /// A joint with the parameters of `joint` and the centre node of `chain`. Its `node`, `tail` and `colliders` are
    /// placeholders, which [`Self::add_joint`] fills in.
    fn joint_template(
        &self,
        chain: &Value,
        joint: &Value,
        stiffness_key: &str,
        gravity_direction: Vec3,
    ) -> SpringJoint {
        let parameter = |key: &str, default: f32| joint[key].number_or(default).clamp(0.0, MAX_PARAMETER);
        SpringJoint {
            node: 0,
            tail: Vec3::ZERO,
            radius: parameter("hitRadius", 0.0),
            stiffness: parameter(stiffness_key, 1.0),
            gravity: gravity_direction.normalize_or_zero() * parameter("gravityPower", 0.0),
            drag: parameter("dragForce", 0.5).min(1.0),
            centre: chain["center"].as_usize().filter(|&node| node < self.rest.len()),
            colliders: Vec::new(),
        }
    }

    /// Gives `node` a joint whose `tail` is in the file's space, unless the node has one already or could not swing.
    fn add_joint(&mut self, node: usize, tail: Vec3, template: &SpringJoint, colliders: &[usize]) -> Result<()> {
        let file_from_node = self.rest[node];
        let is_invertible = file_from_node.matrix3.determinant().abs() > MIN_DETERMINANT;
        let has_length = tail.distance(self.rest_position(node)) > MIN_LENGTH_METRES;
        if is_invertible && has_length && !self.has_joint[node] {
            self.has_joint[node] = true;
            let tail = file_from_node.inverse().transform_point3(tail);
            self.collision_pairs.spend(colliders.len())?;
            self.springs.joints.push(SpringJoint { node, tail, colliders: colliders.to_vec(), ..*template });
        }
        Ok(())
    }

    /// Adds a collider and returns its index, or `None` if its node or shape is missing.
    fn add_collider(&mut self, node: &Value, shape: Option<ColliderShape>) -> Option<usize> {
        let collider = Collider { node: self.checked_node(node)?, shape: shape? };
        self.springs.colliders.push(collider);
        Some(self.springs.colliders.len() - 1)
    }

    /// The node that `index` names. If there is no such node, the file is noted as damaged.
    fn checked_node(&mut self, index: &Value) -> Option<usize> {
        let node = index.as_usize().filter(|&node| node < self.rest.len());
        self.found_damage |= node.is_none();
        node
    }
}

/// The shape of a VRM 1.0 collider, or `None` if it is of an unknown kind.
fn vrm_1_shape(collider: &Value) -> Option<ColliderShape> {
    // If there is an extended shape, the plain one is only a fallback for other programs.
    let extended = collider["extensions"]["VRMC_springBone_extended_collider"].get("shape");
    let shape = extended.unwrap_or(&collider["shape"]);
    let point = |numbers: &Value| Vec3::from(numbers.numbers_or([0.0; 3]));
    let capsule_to = |round_shape: &Value, second_end: &Value| ColliderShape::Capsule {
        ends: [point(&round_shape["offset"]), point(second_end)],
        radius: round_shape["radius"].number_or(0.0).max(0.0),
        inside: round_shape["inside"] == true,
    };
    if let Some(sphere) = shape.get("sphere") {
        Some(capsule_to(sphere, &sphere["offset"]))
    } else if let Some(capsule) = shape.get("capsule") {
        Some(capsule_to(capsule, &capsule["tail"]))
    } else {
        let plane = shape.get("plane")?;
        let normal = plane["normal"].numbers_or([0.0, 0.0, 1.0]).into();
        Some(ColliderShape::Plane { point: point(&plane["offset"]), normal })
    }
}
