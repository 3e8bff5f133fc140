//! The ways in which building a humanoid can fail. Each message says how to mend the scene.

use super::Bone;

/// Why a skeleton does not make a humanoid.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HumanoidError {
    /// A required bone was not found.
    #[error("no node was found for the bone {bone}{}; name one in the scene, as [avatar.bones] {bone} = \"NODE\"", candidates_hint(.candidates))]
    MissingBone {
        /// The bone.
        bone: Bone,
        /// The names of the nodes most likely to be the bone.
        candidates: Vec<String>,
    },
    /// An override, which is the user's own choice of a node for a bone, matches no node, or several.
    #[error("[avatar.bones] {bone} = \"{name}\" matches {matches} nodes and must match one{}", candidates_hint(.candidates))]
    BadOverride {
        /// The bone.
        bone: Bone,
        /// The override as written.
        name: String,
        /// How many nodes the override matches.
        matches: usize,
        /// Names that each match one node.
        candidates: Vec<String>,
    },
    /// The bones were found, but are not arranged as a body is.
    #[error("the bone {bone} (node \"{node}\") {problem}; correct it under [avatar.bones]")]
    Misshapen {
        /// The bone.
        bone: Bone,
        /// The name of the bone's node.
        node: String,
        /// What is wrong with the bone.
        problem: String,
    },
}

/// The end of a message that lists `candidates`, or an empty string if there are none.
fn candidates_hint(candidates: &[String]) -> String {
    if candidates.is_empty() { String::new() } else { format!(" (likely candidates: {})", candidates.join(", ")) }
}
