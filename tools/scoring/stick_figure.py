"""An avatar with exactly a performer's proportions: a box for each bone, under Ready Player Me's joint names."""

import itertools

import numpy as np

from body import rig
from glb import ARRAY_BUFFER, Glb, Primitive
from scoring.performance import EYES, Performance

# The joints that a capture lacks, each with its parent and its offset in metres. They tell the program where the eyes
# are, and which way the head, hands and toes point.
END_JOINTS = [
    ("LeftEye", "Head", EYES + np.array([0.032, 0, 0])),
    ("RightEye", "Head", EYES - np.array([0.032, 0, 0])),
    ("HeadTop_End", "Head", np.array([0, 0.18, 0])),
    ("LeftHandMiddle1", "LeftHand", np.array([0.09, 0, 0])),
    ("RightHandMiddle1", "RightHand", np.array([-0.09, 0, 0])),
    ("LeftToe_End", "LeftToeBase", np.array([0, 0, 0.06])),
    ("RightToe_End", "RightToeBase", np.array([0, 0, 0.06])),
]

# In metres. It is the height of a capture's toe joints, so the boxes of the feet rest on the floor.
BOX_HALF_WIDTH = 0.02
BOX_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
BOX_FACES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
BOX_TRIANGLES = BOX_FACES[:, [0, 1, 2, 0, 2, 3]]


def build(clip: Performance) -> Glb:
    """The figure stands in the clip's T-pose. Each joint's node has the joint's own index."""
    names = rig.NAMES + [name for name, _, _ in END_JOINTS]
    parents = rig.PARENTS.tolist() + [rig.NAMES.index(parent) for _, parent, _ in END_JOINTS]
    offsets = list(clip.offsets) + [offset for _, _, offset in END_JOINTS]

    glb = Glb("inhabit's tools/score_body.py")
    glb.add_node(names[rig.HIPS], translation=offsets[rig.HIPS])
    rest = [offsets[rig.HIPS]]
    vertices, vertex_joints, triangles = [], [], []
    for box, joint in enumerate(range(1, len(names))):
        parent, bone = parents[joint], offsets[joint]
        glb.add_node(names[joint], parent, translation=bone)
        rest.append(rest[parent] + bone)
        # The box starts as a cube round the parent joint, and the four corners that face the child move to it.
        axis = np.abs(bone).argmax()
        faces_child = BOX_CORNERS[:, axis] * bone[axis] > 0
        vertices.append(rest[parent] + BOX_HALF_WIDTH * BOX_CORNERS + np.outer(faces_child, bone))
        vertex_joints += [[parent, 0, 0, 0]] * len(BOX_CORNERS)
        triangles.append(BOX_TRIANGLES + box * len(BOX_CORNERS))

    attributes = {
        "POSITION": np.vstack(vertices),
        "JOINTS_0": np.array(vertex_joints, np.uint16),
        "WEIGHTS_0": np.tile([1.0, 0.0, 0.0, 0.0], (len(vertex_joints), 1)),
    }
    accessors = {name: glb.add_accessor(values, target=ARRAY_BUFFER) for name, values in attributes.items()}
    mesh = glb.add_mesh("Body", [Primitive(accessors, np.vstack(triangles), glb.add_material({"name": "Body"}))])
    world_from_joint = np.tile(np.eye(4), (len(names), 1, 1))
    world_from_joint[:, :3, 3] = rest
    glb.add_node("Body", mesh=mesh, skin=glb.add_skin("Body", range(len(names)), world_from_joint))
    return glb
