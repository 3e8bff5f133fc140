//! The spring bones of VRM 0.x and 1.0. A damaged entry is left out, since the avatar is still of use without it.

use anyhow::Result;
use glam::{Affine3A, Vec3};
use serde_json::Value;

use super::Lenient;
use crate::import::{Collider, ColliderShape, Skeleton, SpringJoint, Springs};
use crate::io::limits::{self, Budget};

/// 0.x swings the last node of a chain too, as if it had a child this many metres further on.
const LAST_TAIL: f32 = 0.07;

pub fn read(raw: &Value, skeleton: &Skeleton, warnings: &mut Vec<String>) -> Result<Springs> {
    let rest = skeleton.compose(&skeleton.rest());
    let taken = vec![false; rest.len()];
    let contacts = limits::CONTACTS.budget();
    let mut reader = Reader { skeleton, rest, taken, contacts, springs: Springs::default(), damaged: false };
    match raw["extensions"].get("VRMC_springBone") {
        Some(raw) => reader.current(raw)?,
        None => reader.old(&raw["extensions"]["VRM"]["secondaryAnimation"])?,
    }
    if reader.damaged {
        warnings.push("some spring bones name a missing node or do not form a chain, and are left still".into());
    }
    Ok(reader.springs)
}

struct Reader<'a> {
    skeleton: &'a Skeleton,
    rest: Vec<Affine3A>,
    /// Whether each node has a joint yet.
    taken: Vec<bool>,
    contacts: Budget,
    springs: Springs,
    damaged: bool,
}

impl Reader<'_> {
    fn current(&mut self, raw: &Value) -> Result<()> {
        let colliders: Vec<_> =
            raw["colliders"].list().iter().map(|raw| self.collider(&raw["node"], shape(raw))).collect();
        let members = |group: &Value| {
            group["colliders"].list().iter().filter_map(|index| *colliders.get(index.index()?)?).collect()
        };
        let groups: Vec<_> = raw["colliderGroups"].list().iter().map(members).collect();
        for spring in raw["springs"].list() {
            let colliders = self.chosen(spring, &groups)?;
            for pair in spring["joints"].list().windows(2) {
                let ends = self.node(&pair[0]["node"]).zip(self.node(&pair[1]["node"]));
                let Some((node, tail)) = ends.filter(|&(node, tail)| self.skeleton.is_below(tail, node)) else {
                    self.damaged = true;
                    continue;
                };
                let down = pair[0]["gravityDir"].numbers([0.0, -1.0, 0.0]).into();
                let settings = self.settings(spring, &pair[0], "stiffness", down);
                self.joint(node, self.rest[tail].translation.into(), &settings, &colliders)?;
            }
        }
        Ok(())
    }

    fn old(&mut self, raw: &Value) -> Result<()> {
        // These vectors are in Unity's left-handed space.
        let vector = |raw: &Value| Vec3::from(["x", "y", "z"].map(|axis| raw[axis].number(0.0)));
        let sphere = |raw: &Value| ColliderShape::Capsule {
            ends: [vector(&raw["offset"]) * Vec3::new(1.0, 1.0, -1.0); 2],
            radius: raw["radius"].number(0.0).max(0.0),
            inside: false,
        };
        let members = |group: &Value| {
            group["colliders"]
                .list()
                .iter()
                .filter_map(|raw| self.collider(&group["node"], Some(sphere(raw))))
                .collect()
        };
        let groups: Vec<_> = raw["colliderGroups"].list().iter().map(members).collect();
        let mut seen = vec![false; self.rest.len()];
        for group in raw["boneGroups"].list() {
            let down = vector(&group["gravityDir"]) * Vec3::new(-1.0, 1.0, 1.0);
            // The misspelling is the format's.
            let settings = self.settings(group, group, "stiffiness", down);
            let colliders = self.chosen(group, &groups)?;
            let mut pending: Vec<_> = group["bones"].list().iter().filter_map(|root| self.node(root)).collect();
            while let Some(node) = pending.pop() {
                if std::mem::replace(&mut seen[node], true) {
                    continue;
                }
                let at = |node: usize| Vec3::from(self.rest[node].translation);
                let children = self.skeleton.children(node);
                let parent = self.skeleton.nodes()[node].parent.unwrap_or(node);
                let onwards = at(node) + (at(node) - at(parent)).normalize_or_zero() * LAST_TAIL;
                self.joint(node, children.first().map_or(onwards, |&child| at(child)), &settings, &colliders)?;
                pending.extend(children);
            }
        }
        Ok(())
    }

    /// The colliders in the groups that `chain` names.
    fn chosen(&self, chain: &Value, groups: &[Vec<usize>]) -> Result<Vec<usize>> {
        let groups = chain["colliderGroups"].list().iter().filter_map(|group| groups.get(group.index()?));
        self.contacts.spend(groups.clone().map(Vec::len).sum::<usize>())?;
        Ok(groups.flatten().copied().collect())
    }

    fn settings(&self, chain: &Value, joint: &Value, stiffness: &str, down: Vec3) -> SpringJoint {
        let amount = |key: &str, usual: f32| joint[key].number(usual).clamp(0.0, 1000.0);
        SpringJoint {
            node: 0,
            tail: Vec3::ZERO,
            radius: amount("hitRadius", 0.0),
            stiffness: amount(stiffness, 1.0),
            gravity: down.normalize_or_zero() * amount("gravityPower", 0.0),
            drag: amount("dragForce", 0.5).min(1.0),
            centre: chain["center"].index().filter(|&node| node < self.rest.len()),
            colliders: Vec::new(),
        }
    }

    /// `tail` is in the file's space. A node keeps the first joint that it is given, and one of no length gets none.
    fn joint(&mut self, node: usize, tail: Vec3, settings: &SpringJoint, colliders: &[usize]) -> Result<()> {
        let matrix = self.rest[node];
        let swings = matrix.matrix3.determinant().abs() > 1e-15 && tail.distance(matrix.translation.into()) > 1e-4;
        if swings && !std::mem::replace(&mut self.taken[node], true) {
            let tail = matrix.inverse().transform_point3(tail);
            self.contacts.spend(colliders.len())?;
            self.springs.joints.push(SpringJoint { node, tail, colliders: colliders.to_vec(), ..*settings });
        }
        Ok(())
    }

    fn collider(&mut self, node: &Value, shape: Option<ColliderShape>) -> Option<usize> {
        let collider = Collider { node: self.node(node)?, shape: shape? };
        self.springs.colliders.push(collider);
        Some(self.springs.colliders.len() - 1)
    }

    fn node(&mut self, raw: &Value) -> Option<usize> {
        let node = raw.index().filter(|&node| node < self.rest.len());
        self.damaged |= node.is_none();
        node
    }
}

/// Where there is an extended shape, the plain one is only a fallback for other programs.
fn shape(collider: &Value) -> Option<ColliderShape> {
    let raw = collider["extensions"]["VRMC_springBone_extended_collider"].get("shape").unwrap_or(&collider["shape"]);
    let point = |raw: &Value| Vec3::from(raw.numbers([0.0; 3]));
    let capsule = |raw: &Value, end: &str| ColliderShape::Capsule {
        ends: [point(&raw["offset"]), point(&raw[end])],
        radius: raw["radius"].number(0.0).max(0.0),
        inside: raw["inside"] == true,
    };
    let plane = |raw: &Value| ColliderShape::Plane {
        point: point(&raw["offset"]),
        normal: raw["normal"].numbers([0.0, 0.0, 1.0]).into(),
    };
    let round = raw.get("sphere").map(|raw| capsule(raw, "offset"));
    round.or(raw.get("capsule").map(|raw| capsule(raw, "tail"))).or(raw.get("plane").map(plane))
}
