"""Takes, turned into messages for Monado 25's remote driver, which presents two Index controllers."""

import csv
import math
import socket
import struct
import time
from pathlib import Path
from typing import NamedTuple

from headset import HarnessError

# The cells of a take's row that hold something.
Row = dict[str, float]
# In Monado's order: a quaternion, then a position.
Pose = tuple[float, ...]

MAGIC = b"mndrmt3\0"
IDENTITY: Pose = (0, 0, 0, 1, 0, 0, 0)
STANDING_HEAD: Pose = (0, 0, 0, 1, 0, 1.6, 0)
HALF_IPD = 0.032
# Half-angles in radians. They differ, as in a real headset, so that a symmetric projection shows up as wrong.
FOV_OUTER, FOV_INNER, FOV_UP, FOV_DOWN = 0.94, 0.76, 0.82, 0.96


class Message(NamedTuple):
    time: float
    data: bytes


def pose_of(row: Row, device: str) -> Pose | None:
    """The device's pose, or None if the row says that it is not tracked."""
    if f"{device}_x" not in row:
        return None
    rotation = [row.get(f"{device}_q{axis}", 0.0) for axis in "xyzw"]
    length = math.hypot(*rotation)
    if abs(length - 1) > 0.1:
        return None
    return (*(part / length for part in rotation), *(row.get(f"{device}_{axis}", 0.0) for axis in "xyz"))


def encode_head(pose: Pose) -> bytes:
    eye = struct.Struct("<4f7f4x")
    left = eye.pack(-FOV_OUTER, FOV_INNER, FOV_UP, -FOV_DOWN, 0, 0, 0, 1, -HALF_IPD, 0, 0)
    right = eye.pack(-FOV_INNER, FOV_OUTER, FOV_UP, -FOV_DOWN, 0, 0, 0, 1, HALF_IPD, 0, 0)
    use_these_eyes = True
    return left + right + struct.pack("<7f?3x", *pose, use_these_eyes)


def encode_controller(row: Row, side: str) -> bytes:
    def value(name: str) -> float:
        return row.get(f"{side}_{name}", 0.0)

    def pressed(name: str) -> bool:
        return value(name) > 0.5

    pose = pose_of(row, side)
    trigger, squeeze, stick = value("trigger"), value("squeeze"), (value("stick_x"), value("stick_y"))
    return b"".join(
        (
            struct.pack("<7f", *(pose or IDENTITY)),
            bytes(24),  # linear and angular velocity
            struct.pack("<5f", squeeze, squeeze, squeeze, trigger, 0),  # curls, little finger to thumb
            struct.pack("<5f", trigger, squeeze, squeeze, *stick),  # the squeeze is both value and force
            bytes(12),  # trackpad force and position
            struct.pack("<2?", pressed("hand_tracked"), pose is not None),
            # A click and a touch for each of these.
            bytes(2),  # system button
            struct.pack("<2?", pressed("primary"), pressed("primary")),
            struct.pack("<2?", pressed("secondary"), pressed("secondary")),
            struct.pack("<2?", trigger > 0.9, trigger > 0),
            struct.pack("<2?", pressed("stick_click"), any(stick)),
            bytes(4),  # trackpad touch, and padding
        )
    )


def encode(rows: list[Row]) -> list[Message]:
    messages = []
    head = STANDING_HEAD
    for row in rows:
        # The driver has no way to say that the head is lost, so it stays where it was.
        head = pose_of(row, "head") or head
        data = MAGIC + encode_head(head) + encode_controller(row, "left") + encode_controller(row, "right")
        messages.append(Message(row["time"], data))
    return messages


def standing() -> list[Message]:
    """A wearer who stands still, with both hands held out in front."""
    row = {"time": 0.0}
    for side, x in (("left", -0.2), ("right", 0.2)):
        pose = {"x": x, "y": 1.2, "z": -0.35, "qx": math.sqrt(0.5), "qw": math.sqrt(0.5)}
        row |= {f"{side}_{name}": value for name, value in pose.items()}
    return encode([row])


def numbers_in(cells: dict[str, str]) -> Row:
    row = {}
    for name, cell in cells.items():
        try:
            number = float(cell)
        except ValueError:
            # An empty cell, or one of the further columns that a take may carry.
            continue
        if math.isfinite(number):
            row[name.strip()] = number
    return row


def read_take(path: Path) -> list[Message]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        table = list(csv.reader(line for line in lines if line.strip() and not line.startswith("#")))
        rows = [numbers_in(dict(zip(table[0], cells, strict=False))) for cells in table[1:]]
        if not rows or any("time" not in row for row in rows):
            raise HarnessError(f"{path} is not a take: it needs a header, and rows that each have a time")
        return encode(rows)
    except (UnicodeDecodeError, csv.Error, OverflowError) as error:
        raise HarnessError(f"{path} is not a take: {error}") from error


def play(link: socket.socket, messages: list[Message], start: float) -> None:
    """Send each message at its time after `start`. The last one stays in force."""
    for message in messages:
        time.sleep(max(0.0, start + message.time - time.monotonic()))
        try:
            link.sendall(message.data)
        except ConnectionError:
            # Monado has been killed, which is one of the things under test.
            return
