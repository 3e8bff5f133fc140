//! Bones from the skeleton's shape alone: two pairs of like limbs, and a head between the upper pair.

use glam::Vec3;

use super::{BoneMap, Tree, fill};
use crate::humanoid::{Bone, Limb, PerBone, Side};
use crate::math::horizontal;

/// Two branches of about the same length from one fork.
struct Pair {
    fork: usize,
    chains: [Vec<usize>; 2],
}

/// Completes `map` where names fell short. A limb is taken whole, and only if it agrees with the bones already named.
pub fn find(tree: &Tree, map: &mut BoneMap, vague: &PerBone<bool>) {
    let complete = |map: &BoneMap, limb: Limb| limb.bones().iter().all(|&bone| map[bone].is_some());
    if map[Bone::Head].is_some() && Limb::ALL.iter().all(|&limb| complete(map, limb)) {
        return;
    }
    let Some(guess) = guess(tree) else { return };
    for limb in Limb::ALL {
        let agrees = |bone: &Bone| map[*bone].is_none() || vague[*bone] || map[*bone] == guess[*bone];
        let taken = |bone: &Bone| Bone::all().any(|other| !limb.bones().contains(&other) && map[other] == guess[*bone]);
        if !complete(map, limb) && limb.bones().iter().all(|bone| agrees(bone) && !taken(bone)) {
            limb.bones().into_iter().for_each(|bone| map[bone] = guess[bone]);
        }
    }
    for bone in Bone::all().filter(|&bone| bone == Bone::Head || !bone.is_required()) {
        fill(map, bone, guess[bone]);
    }
}

fn guess(tree: &Tree) -> Option<BoneMap> {
    let pairs = pairs(tree);
    let tips = |pair: &Pair| pair.chains.each_ref().map(|chain| tree.positions[chain[chain.len() - 1]]);
    let legs = highest(&pairs, |pair| -tips(pair)[0].y.max(tips(pair)[1].y))?;
    let in_legs = |node: usize| legs.chains.iter().any(|leg| node == leg[0] || tree.skeleton.is_below(node, leg[0]));
    let upper =
        pairs.iter().filter(|pair| tree.positions[pair.fork].y > tree.positions[legs.fork].y && !in_legs(pair.fork));
    // Arms are long and start far apart, which tells them from plaits and fingers.
    let arms =
        highest(upper, |pair| tree.reach[pair.chains[0][0]] + tree.distance(pair.chains[0][1], pair.chains[1][1]))?;

    let leg_bones = [leg(tree, &legs.chains[0])?, leg(tree, &legs.chains[1])?];
    let toes = |(chain, bones): (&Vec<usize>, &[usize; 3])| {
        horizontal(tree.positions[chain[chain.len() - 1]] - tree.positions[bones[2]])
    };
    let toes_point: Vec3 = legs.chains.iter().zip(&leg_bones).map(toes).sum();
    let forward = if toes_point.length() > 0.05 * tree.reach[legs.chains[0][0]] { toes_point } else { Vec3::Z };
    // A side in the name is surer than one from the feet.
    let side_of = |node: usize, twin: usize| {
        let leftwards = (tree.positions[node] - tree.positions[twin]).dot(Vec3::Y.cross(forward));
        tree.words[node].side.unwrap_or(if leftwards > 0.0 { Side::Left } else { Side::Right })
    };

    let mut map = BoneMap::default();
    let arm_bones = [arm(tree, &arms.chains[0])?, arm(tree, &arms.chains[1])?];
    for own in 0..2 {
        let side = side_of(leg_bones[own][0], leg_bones[1 - own][0]);
        Limb::Leg(side).bones().into_iter().zip(leg_bones[own]).for_each(|(bone, node)| map[bone] = Some(node));
        map[Bone::LeftToes.on(side)] = tree.chain(leg_bones[own][2]).get(1).copied().filter(|&node| tree.deforms[node]);
        let side = side_of(arm_bones[own][0], arm_bones[1 - own][0]);
        Limb::Arm(side).bones().into_iter().zip(arm_bones[own]).for_each(|(bone, node)| map[bone] = Some(node));
        map[Bone::LeftShoulder.on(side)] = Some(arms.chains[own][0]).filter(|&node| node != arm_bones[own][0]);
    }
    let head = head(tree, arms)?;
    map[Bone::Head] = Some(head);
    if let Some([a, b]) = eyes(tree, head, forward.normalize()) {
        map[Bone::LeftEye.on(side_of(a, b))] = Some(a);
        map[Bone::LeftEye.on(side_of(b, a))] = Some(b);
    }
    Limb::ALL.iter().all(|limb| map[limb.bones()[0]].is_some()).then_some(map)
}

fn highest<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f32) -> Option<T> {
    items.into_iter().reduce(|best, item| if score(&item) > score(&best) { item } else { best })
}

fn pairs(tree: &Tree) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for fork in tree.joints().filter(|&node| tree.children(node).nth(1).is_some()) {
        let branches = tree.children(fork).filter(|&child| tree.deforms[child]).map(|child| tree.chain(child));
        let chains: Vec<_> = branches.filter(|chain| chain.len() >= 3).take(32).collect();
        for (index, a) in chains.iter().enumerate() {
            for b in &chains[..index] {
                let close = |a: f32, b: f32| (a - b).abs() <= 0.15 * a.max(b);
                if close(tree.reach[a[0]], tree.reach[b[0]])
                    && close(tree.distance(fork, a[1]), tree.distance(fork, b[1]))
                {
                    pairs.push(Pair { fork, chains: [a.clone(), b.clone()] });
                }
            }
        }
    }
    pairs
}

/// The limb from `chain[first]` to `chain[last]`, bending at the node nearest its middle. Others are twist bones.
fn limb(tree: &Tree, chain: &[usize], first: usize, last: usize) -> Option<[usize; 3]> {
    let (root, end) = (chain[first], chain[last]);
    let middle =
        highest(chain.get(first + 1..last)?, |&&node| tree.distance(root, node).min(tree.distance(node, end)))?;
    Some([root, *middle, end])
}

fn leg(tree: &Tree, chain: &[usize]) -> Option<[usize; 3]> {
    let segment = |at: usize| tree.positions[chain[at + 1]] - tree.positions[chain[at]];
    let steep = |at: usize| -segment(at).y > 0.75 * segment(at).length();
    let long = |at: usize| segment(at).length() > 0.15 * tree.reach[chain[0]];
    // Buttocks and pelvis halves run sideways, and the foot runs forwards; the leg is the long run between them.
    let first = (0..chain.len() - 2)
        .find(|&at| long(at) && (steep(at) || segment(at).length() > 0.3 * tree.reach[chain[0]]))?;
    let last = (first + 2..chain.len() - 1).find(|&at| !(steep(at) && long(at))).unwrap_or(chain.len() - 1);
    limb(tree, chain, first, last)
}

fn arm(tree: &Tree, chain: &[usize]) -> Option<[usize; 3]> {
    let length = |at: usize| tree.distance(chain[at], chain[at + 1]);
    let has_fingers =
        |&at: &usize| tree.children(chain[at]).filter(|&child| tree.children(child).next().is_some()).count() >= 2;
    let Some(last) = (2..chain.len()).rfind(has_fingers) else {
        // With no fingers to mark the hand, the arm is the longest two segments in a row.
        let first = highest(0..chain.len() - 2, |&at| length(at).min(length(at + 1)))?;
        return limb(tree, chain, first, first + 2);
    };
    // A short palm bone may stand between the wrist and the fork.
    let last = if last > 2 && length(last - 1) < 0.1 * tree.reach[chain[0]] { last - 1 } else { last };
    // An odd segment is a clavicle, since twist bones split both halves of an arm.
    limb(tree, chain, usize::from(last % 2 == 1 || length(0) < 0.75 * length(1)), last)
}

/// The node that carries the face: the first fork up the neck, or the last node that moves anything.
fn head(tree: &Tree, arms: &Pair) -> Option<usize> {
    let others =
        tree.children(arms.fork).filter(|&node| tree.deforms[node] && arms.chains.iter().all(|arm| arm[0] != node));
    let neck = tree.chain(highest(others, |&node| tree.positions[node].y)?);
    let fork = neck.iter().take(3).find(|&&node| tree.children(node).nth(1).is_some());
    fork.or(neck.iter().take(2).rfind(|&&node| tree.deforms[node])).copied()
}

/// Two short branches of the head, side by side in front of it.
fn eyes(tree: &Tree, head: usize, forward: Vec3) -> Option<[usize; 2]> {
    let offset = |node: usize| tree.positions[node] - tree.positions[head];
    let ahead = |&node: &usize| offset(node).y > 0.0 && offset(node).dot(forward) > 0.4 * offset(node).length();
    let nodes: Vec<usize> = tree.children(head).filter(ahead).filter(|&node| tree.chain(node).len() <= 2).collect();
    let mirrored =
        |a: usize, b: usize| offset(a).reflect(Vec3::Y.cross(forward)).distance(offset(b)) < 0.25 * tree.distance(a, b);
    let mut pairs =
        nodes.iter().flat_map(|&a| nodes.iter().map(move |&b| [a, b])).filter(|&[a, b]| a < b && mirrored(a, b));
    // Several pairs make a face rig, in which we cannot tell eyes from brows.
    pairs.next().filter(|_| pairs.next().is_none())
}
