"""Generates the built-in avatar, assets/android.glb."""

import argparse
from pathlib import Path

from android.export import assemble
from android.face import MORPH_NAMES, eye_texture, face
from android.hand import hand
from android.head import head
from android.limbs import arm, leg
from android.part import both_sides
from android.torso import torso

DEFAULT_OUT = Path(__file__).resolve().parent.parent / "assets" / "android.glb"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=DEFAULT_OUT, help="where to write it instead")
    out: Path = parser.parse_args().out

    body, screen = head() + torso() + both_sides(arm() + hand() + leg()), face()
    size = assemble(body, screen, MORPH_NAMES, eye_texture()).write(out)
    triangles = sum(len(part.surface.triangles) for part in body + screen)
    print(f"{out}: {triangles} triangles, {size} bytes")


if __name__ == "__main__":
    main()
