"""Random key poses for the movements that the captures lack, as channels that `scripted.py` interpolates.

Angles are in degrees. Vectors are given for the left side, as (outwards, up, forwards), and are mirrored for the right.

    heading                     the way that the person faces, which they step round to
    recline, spin               the whole body's tip forwards, and then its turn to the left about its own length
    pelvis                      the pelvis's further tip forwards
    back, neck                  the bend of each, as (forwards, to the left about its length, lifting the left side)
    seat                        1 if the chair bears the hips, and otherwise 0
    SIDE.ankle                  from the hip joint, in leg lengths, in the frame that `recline` and `spin` give
    SIDE.knee                   the knee's swivel outwards
    SIDE.foot                   the foot's pitch in that frame, with the toes going down
    SIDE.wrist                  from the shoulder, in arm lengths, in the chest's frame
    SIDE.elbow                  the direction in which the elbow points, in the same frame
    SIDE.hang                   1 to take that frame as upright instead, so that the arm hangs however the chest leans
    SIDE.hand                   the hand's roll, sideways tilt and extension, relative to the forearm
"""

from collections.abc import Callable

import numpy as np

from motion.skeleton import SIDES, Array

KeyPose = dict[str, Array]
Random = np.random.Generator
Vector = tuple[float, float, float]

# For each arm pose: the wrist, how widely it varies, the direction of the elbow, and `hang`.
ARM_POSES: dict[str, tuple[Vector, float, Vector, float]] = {
    "hanging": ((0.08, -1.0, 0.08), 0.05, (0.25, 0.0, -1.0), 1.0),
    "at_sides": ((0.12, -0.98, 0.02), 0.09, (0.4, 0.0, -1.0), 0.0),
    "ready": ((0.04, -0.5, 0.52), 0.13, (0.35, -0.6, -0.7), 0.0),
    "held_out": ((0.0, -0.1, 0.75), 0.22, (0.5, -0.85, -0.1), 0.0),
    "on_hips": ((0.04, -0.68, -0.01), 0.06, (1.0, 0.0, -0.3), 0.0),
    "over_shoulder": ((-0.05, 0.2, -0.2), 0.07, (0.45, 0.55, 0.7), 0.0),
    "behind_head": ((-0.15, 0.38, -0.18), 0.06, (0.9, 0.2, 0.4), 0.0),
    "behind_back": ((-0.2, -0.72, -0.32), 0.07, (0.8, 0.0, -0.6), 0.0),
    "crossed": ((-0.42, -0.36, 0.32), 0.06, (0.6, -0.75, 0.2), 0.0),
    "at_face": ((-0.1, 0.15, 0.36), 0.08, (0.45, -0.8, 0.35), 0.0),
    "spread": ((1.0, 0.0, 0.1), 0.18, (0.0, -0.5, -0.85), 0.0),
    "overhead": ((0.15, 0.92, 0.2), 0.14, (0.8, 0.0, 0.5), 0.0),
    "on_lap": ((-0.04, -0.76, 0.42), 0.09, (0.45, -0.3, -0.85), 0.0),
    "propping": ((0.1, -0.95, -0.25), 0.12, (0.3, 0.0, -1.0), 1.0),
    "by_shoulders": ((0.25, 0.05, 0.3), 0.14, (0.7, -0.7, -0.1), 0.0),
}
# How the hand is turned in the arm poses that fix it. In the others it is about in line with the forearm.
HAND_POSES: dict[str, Vector] = {"on_hips": (-55, -8, 36)}
_FREE_ARMS = ["ready"] * 4 + ["held_out"] * 2 + ["on_hips"] * 4 + ["over_shoulder"] * 2 + list(ARM_POSES)[6:12]


def _arms(random: Random, usual: list[str], usual_share: float = 0.6) -> KeyPose:
    """Both arms: one of the `usual` poses for the posture, or anything else that people do. Most pairs are alike."""
    pose: KeyPose = {}
    for side in SIDES:
        if not pose or random.random() < 0.35:
            name = random.choice(usual if random.random() < usual_share else _FREE_ARMS)
            wrist, spread, elbow, hang = ARM_POSES[name]
            free_hand = random.normal([15, 0, 0], [35, 10, 15]) * random.choice([0.3, 1.0, 1.8], p=[0.4, 0.5, 0.1])
            arm = {
                "wrist": random.normal(wrist, spread),
                "elbow": random.normal(elbow, 0.1),
                "hang": np.array(hang * random.choice([1.0, random.random()])),
                "hand": random.normal(HAND_POSES[name], [22, 14, 14]) if name in HAND_POSES else free_hand,
            }
        pose |= {f"{side}.{channel}": value for channel, value in arm.items()}
    return pose


def _ankle(thigh: float, knee: float, out: float = 0.0) -> Array:
    """The ankle of a leg whose thigh is raised forwards by `thigh`, and whose knee is bent by `knee`."""
    angles = np.radians([thigh, thigh - knee])
    return np.array([out, -np.cos(angles).mean(), np.sin(angles).mean()])


class Person:
    """Makes key poses. What one person keeps the same, such as the width of their stance, is drawn once."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.heading = 0.0
        self.stance_width = random.uniform(-0.01, 0.08)
        self.seated_thigh = random.uniform(66, 95)
        self.seated_shin = random.uniform(-15, 22)

    def _pose(self, ankle: Array, arms: KeyPose, knee: float = 5, foot: float = 0, **trunk: float) -> KeyPose:
        """A pose with both legs alike. `back` and `neck` are given as their forward bends, and the head looks about."""
        random = self.random
        glance = random.normal(0, [10, 22, 4]) * random.choice([0, 0.4, 1])
        pose = {name: np.array(trunk.get(name, 0.0)) for name in ("recline", "spin", "pelvis", "seat")}
        pose["heading"] = np.array(self.heading)
        pose["back"] = np.array([trunk.get("back", 0.0), glance[1] / 5, 0])
        pose["neck"] = glance + np.array([trunk.get("neck", 0.0), 0, 0])
        for side in SIDES:
            pose |= {f"{side}.ankle": ankle, f"{side}.knee": np.array(knee), f"{side}.foot": np.array(foot)}
        return pose | arms

    def _on_feet(self, knee: float, pelvis: float, back: float, neck: float, arms: KeyPose) -> KeyPose:
        """A pose in balance: the further the trunk leans forwards, the further back the hips are."""
        feet_ahead = 0.2 * np.sin(np.radians(pelvis + back / 2)) + 0.1 * np.sin(np.radians(knee / 2)) ** 2
        feet_ahead += self.random.normal(-0.025, 0.01)
        length = np.cos(np.radians(knee / 2))
        ankle = np.array([self.stance_width, -np.sqrt(length**2 - feet_ahead**2 - self.stance_width**2), feet_ahead])
        return self._pose(ankle, arms, knee=self.random.uniform(3, 8 + knee / 8), pelvis=pelvis, back=back, neck=neck)

    def stand(self) -> KeyPose:
        slouch = self.random.choice([0, self.random.uniform(0, 14)])
        return self._on_feet(
            self.random.uniform(3, 9), -slouch / 3, slouch, -slouch / 2, _arms(self.random, ["hanging"])
        )

    def turn(self) -> KeyPose:
        self.heading += self.random.choice([-1, 1]) * self.random.uniform(30, self.random.choice([150, 400]))
        return self._on_feet(self.random.uniform(3, 12), 0, 0, 0, _arms(self.random, ["hanging", "ready"], 0.8))

    def look_down(self) -> KeyPose:
        pitch = self.random.uniform(35, 95)
        back = pitch * self.random.uniform(0.05, 0.25)
        return self._on_feet(self.random.uniform(3, 9), 0, back, pitch - back, _arms(self.random, ["hanging"]))

    def lean(self) -> KeyPose:
        pose = self.stand()
        pose["back"] = pose["back"] + np.array([self.random.uniform(-15, 10), 0, self.random.uniform(-40, 40)])
        return pose

    def bow(self) -> KeyPose:
        random = self.random
        lean = random.uniform(20, 100)
        back = lean * random.uniform(0.1, 0.45)
        arms = _arms(random, ["hanging", "at_sides"], 0.8)
        return self._on_feet(random.uniform(4, 22), lean - back * 0.6, back, random.uniform(-25, 15), arms)

    def _squat(self, knee: float) -> KeyPose:
        random = self.random
        pelvis = min(knee, 110) * random.uniform(0.12, 0.4)
        back = random.uniform(0, 14)
        neck = -(pelvis + back) * random.uniform(0.4, 1)
        return self._on_feet(knee, pelvis, back, neck, _arms(random, ["ready", "held_out", "hanging"]))

    def half_squat(self) -> KeyPose:
        return self._squat(self.random.uniform(40, 105))

    def deep_squat(self) -> KeyPose:
        return self._squat(self.random.uniform(105, 142))

    def over_chair(self) -> KeyPose:
        """Half-way between standing and sitting."""
        lean = self.random.uniform(20, 45)
        ankle = _ankle(0.72 * self.seated_thigh, 0.72 * self.seated_thigh + self.seated_shin, self.stance_width)
        return self._pose(ankle, _arms(self.random, ["hanging", "on_lap"]), pelvis=lean, back=6, neck=-lean / 2)

    def chair_ankle(self) -> Array:
        return _ankle(self.seated_thigh, self.seated_thigh + self.seated_shin, self.stance_width)

    def on_chair(self) -> KeyPose:
        random = self.random
        pelvis = random.choice([random.uniform(-12, 5), random.uniform(-32, 22)])
        back = random.uniform(0, 22)
        arms = _arms(random, ["on_lap", "on_lap", "ready", "hanging"], 0.7)
        return self._pose(
            self.chair_ankle(), arms, knee=random.uniform(0, 18), pelvis=pelvis, back=back, neck=-pelvis - back, seat=1
        )

    def feet_up(self) -> KeyPose:
        pose = self.on_chair()
        for side in SIDES:
            if side == "Left" or self.random.random() < 0.4:
                ankle = _ankle(self.seated_thigh + self.random.uniform(0, 25), self.random.uniform(5, 60))
            pose |= {f"{side}.ankle": ankle, f"{side}.foot": np.array(self.random.uniform(-60, 0))}
        return pose

    def _kneeling(self, thigh: float, pelvis: float, neck: float, arms: KeyPose) -> KeyPose:
        """The shins lie on the floor, and the feet stand on their toes or trail."""
        ankle = _ankle(thigh, thigh + self.random.uniform(96, 104), self.stance_width)
        return self._pose(ankle, arms, knee=2, foot=self.random.uniform(65, 80), pelvis=pelvis, back=5, neck=neck)

    def kneel(self) -> KeyPose:
        return self._kneeling(
            self.random.uniform(0, 14), self.random.uniform(-3, 8), -5, _arms(self.random, ["hanging"])
        )

    def on_heels(self) -> KeyPose:
        return self._kneeling(
            self.random.uniform(40, 54), self.random.uniform(0, 20), -10, _arms(self.random, ["on_lap"])
        )

    def all_fours(self) -> KeyPose:
        random = self.random
        arms = _arms(random, ["hanging"], 1.0) | {f"{side}.hang": np.array(1.0) for side in SIDES}
        return self._kneeling(random.uniform(-5, 25), random.uniform(70, 90), random.uniform(-50, 0), arms)

    def on_floor(self) -> KeyPose:
        """Sitting, with the legs out in front."""
        random = self.random
        bend = random.choice([random.uniform(5, 30), random.uniform(30, 110)])
        ankle = _ankle(86 + bend / 2, bend, random.uniform(0, 0.2))
        pelvis = random.uniform(-35, -5)
        back = random.uniform(10, 32)
        arms = _arms(random, ["on_lap", "propping"], 0.7)
        return self._pose(ankle, arms, foot=bend / 2 - 60, pelvis=pelvis, back=back, neck=-pelvis - back)

    def cross_legged(self) -> KeyPose:
        pose = self.on_floor()
        for side in SIDES:
            ankle = self.random.normal([-0.2, -0.05, 0.38], [0.06, 0.01, 0.05])
            pose |= {f"{side}.ankle": ankle, f"{side}.knee": self.random.uniform(50, 75, ())}
        return pose

    def _lying(self, recline: float, spin: float, ankle: Array, foot: float, neck: float, arms: KeyPose) -> KeyPose:
        pose = self._pose(ankle, arms, foot=foot, recline=recline + self.random.normal(0, 2), spin=spin, neck=neck)
        return pose | {f"{side}.hang": np.array(0.0) for side in SIDES}

    def on_back(self) -> KeyPose:
        random = self.random
        bend = random.choice([random.uniform(4, 25), random.uniform(25, 110)], p=[0.7, 0.3])
        ankle = _ankle(bend / 2, bend, random.uniform(0, 0.12))
        return self._lying(
            -88, 0, ankle, 25 + bend / 2, random.uniform(0, 25), _arms(random, ["at_sides", "ready"], 0.75)
        )

    def leg_up(self) -> KeyPose:
        ankle = _ankle(self.random.uniform(30, 110), self.random.uniform(5, 90), self.random.uniform(0, 0.2))
        return self.on_back() | {"Left.ankle": ankle}

    def on_side(self) -> KeyPose:
        random = self.random
        bend = random.uniform(15, 85)
        ankle = _ankle(bend * random.uniform(0.45, 0.8), bend)
        arms = _arms(random, ["ready", "ready", "at_face"], 0.9)
        return self._lying(-87, random.uniform(65, 110), ankle, 25, random.uniform(0, 15), arms)

    def _face_down(self, recline: float, spin: float) -> KeyPose:
        random = self.random
        arms = _arms(random, ["by_shoulders", "by_shoulders", "at_sides", "ready"], 0.95)
        ankle = _ankle(2, random.uniform(5, 25), random.uniform(0, 0.1))
        pose = self._lying(recline, spin, ankle, 60, random.uniform(-35, 5), arms)
        pose["back"] = np.array([-random.uniform(0, 30), 0, 0])
        return pose

    def prone(self) -> KeyPose:
        return self._face_down(88, 0)

    def rolled_over(self) -> KeyPose:
        """Face down, as reached by rolling from the back."""
        return self._face_down(-88, 180)


Posture = Callable[[Person], KeyPose]

# The postures that can follow each one. A posture that is listed twice is twice as likely.
NEXT_POSTURES: dict[Posture, list[Posture]] = {
    Person.stand: [
        *[Person.stand, Person.over_chair] * 3,
        *[Person.turn] * 4,
        *[Person.bow, Person.half_squat, Person.deep_squat, Person.look_down] * 2,
        *[Person.lean, Person.kneel, Person.on_floor],
    ],
    Person.turn: [Person.stand, Person.stand, Person.turn],
    Person.look_down: [Person.stand, Person.stand, Person.look_down, Person.bow],
    Person.lean: [Person.stand, Person.lean],
    Person.bow: [Person.stand, Person.stand, Person.bow],
    Person.half_squat: [Person.stand, Person.half_squat, Person.deep_squat, Person.kneel, Person.all_fours],
    Person.deep_squat: [Person.stand, Person.deep_squat, Person.on_floor, Person.on_floor, Person.kneel],
    Person.over_chair: [Person.on_chair],
    Person.on_chair: [*[Person.on_chair] * 4, Person.feet_up, Person.over_chair, Person.over_chair],
    Person.feet_up: [Person.on_chair],
    Person.kneel: [Person.kneel, Person.on_heels, Person.all_fours, Person.half_squat],
    Person.on_heels: [Person.kneel, Person.on_heels, Person.all_fours],
    Person.all_fours: [Person.kneel, Person.prone, Person.prone],
    Person.prone: [Person.prone, Person.all_fours],
    Person.on_floor: [Person.on_floor, Person.cross_legged, Person.on_back, Person.on_back, Person.deep_squat],
    Person.cross_legged: [Person.cross_legged, Person.on_floor],
    Person.on_back: [Person.on_back, Person.leg_up, Person.on_side, Person.on_side, Person.on_floor, Person.on_floor],
    Person.leg_up: [Person.on_back],
    Person.on_side: [Person.on_side, Person.on_back, Person.on_back, Person.rolled_over],
    Person.rolled_over: [Person.rolled_over, Person.on_side],
}
