#!/usr/bin/env python3
"""Check a Windows build of the program under Debian 13's Wine, on lavapipe and a virtual X screen.

`tools/test-windows` builds the program and calls this. The checks run in the namespaces that the virtual headset uses,
so that nothing outlives them.
"""

import argparse
import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from archive import runtime_libraries
from headset import HarnessError, screen, session, system

ROOT = Path(__file__).resolve().parent.parent
TIMEOUT_SECONDS = 240
MAX_DIFFERENCE_METRES = 0.001
# Files are kept in this folder of drive C, whose name needs Unicode and quoting.
FOLDER_NAME = "Zoë's アバター"
WINDOWS_FOLDER = f"C:\\{FOLDER_NAME}"
PANEL_GREY = (27, 27, 27)
# A scene with nothing in it, which an unoptimised build loads quickly.
EMPTY_SCENE = f"{WINDOWS_FOLDER}\\scene.toml"


class Wine:
    """A Wine prefix with the program in it, and an X server for its windows."""

    def __init__(self, built: Path, scratch: Path) -> None:
        self.built = built
        self.rig = session.Rig(scratch)
        self.rig.start_x()
        self.environment = self.rig.environment(dict(os.environ), session.DESKTOP_SCREEN) | {
            "WINEPREFIX": str(scratch / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
            "LC_ALL": "C.UTF-8",
        }
        del self.environment["XR_RUNTIME_JSON"]
        self.run("wineboot", "--init")
        self.folder = scratch / "prefix/drive_c" / FOLDER_NAME
        self.folder.mkdir()
        shutil.copy(built / "inhabit.exe", self.folder)
        (self.folder / "scene.toml").touch()
        self.program = f"{WINDOWS_FOLDER}\\inhabit.exe"

    def start(self, *command: str) -> session.Process:
        # Wine's servers outlive the command and would hold a pipe open, so the output goes to a file.
        with (self.rig.scratch / "printed").open("wb") as printed:
            wine = system.in_tree(["wine", *command])
            return subprocess.Popen(
                wine, env=self.environment, stdin=subprocess.DEVNULL, stdout=printed, stderr=printed
            )

    def printed(self) -> str:
        return (self.rig.scratch / "printed").read_text(errors="replace")

    def finish(self, process: session.Process) -> None:
        require(process.wait(TIMEOUT_SECONDS) == 0, f"exit status {process.returncode}:\n{self.printed()}")

    def run(self, *command: str) -> None:
        self.finish(self.start(*command))

    def xdotool(self, *words: str) -> bool:
        return subprocess.run(["xdotool", *words], env=self.environment, capture_output=True).returncode == 0

    def count_pixels(self, colour: tuple[int, int, int]) -> int:
        xwd = (self.rig.scratch / f"Xvfb_screen{session.DESKTOP_SCREEN}").read_bytes()
        return sum(row.count(bytes(colour)) for row in screen.rgb_rows(xwd))

    def wait_for(self, what: str, is_true: Callable[[], bool]) -> None:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not is_true():
            require(time.monotonic() < deadline, f"gave up waiting for {what}:\n{self.printed()}")
            time.sleep(0.3)


def require(is_true: bool, complaint: str) -> None:
    if not is_true:
        raise HarnessError(complaint)


def read_table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(line for line in path.read_text().splitlines() if not line.startswith("#")))


def check_libraries(wine: Wine, _linux: Path) -> str:
    needed = runtime_libraries(wine.built / "inhabit.exe")
    require(not needed, f"the program needs {needed}")
    return "no compiler's runtime is needed"


def check_solve(wine: Wine, linux: Path) -> str:
    take = Path(shutil.copy(ROOT / "assets/demo.csv", wine.folder / "tänzer.csv"))
    wine.run(wine.program, "solve", f"{WINDOWS_FOLDER}\\{take.name}", "--out", f"{WINDOWS_FOLDER}\\体.csv")
    subprocess.run([linux, "solve", take, "--out", wine.folder / "linux.csv"], check=True, capture_output=True)
    rows = zip(read_table(wine.folder / "体.csv"), read_table(wine.folder / "linux.csv"), strict=True)
    differences = [
        abs(float(ours[column]) - float(theirs[column]))
        for ours, theirs in rows
        for column in theirs
        if column.endswith(("_x", "_y", "_z")) and theirs[column]
    ]
    worst = f"the body is up to {1000 * max(differences):.2f} mm from Linux's"
    require(max(differences) <= MAX_DIFFERENCE_METRES, worst)
    return worst


def check_render(wine: Wine, linux: Path) -> str:
    options = ["render", "--size", "96x96", "--out"]
    wine.run(wine.program, *options, f"{WINDOWS_FOLDER}\\絵.png", "--scene", EMPTY_SCENE)
    on_linux = [str(linux), *options, str(wine.folder / "linux.png"), "--scene", str(wine.folder / "scene.toml")]
    subprocess.run(system.in_tree(on_linux), env=wine.environment, check=True, capture_output=True)
    ours, theirs = (decode_picture(wine.folder / name) for name in ("絵.png", "linux.png"))
    differing = sum(abs(a - b) > 8 for a, b in zip(ours, theirs, strict=True)) / len(theirs)
    summary = f"{differing:.1%} of the picture differs from Linux's"
    require(differing < 0.01, summary)
    return summary


def decode_picture(path: Path) -> bytes:
    command = ["ffmpeg", "-i", str(path), "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    return subprocess.run(command, check=True, capture_output=True).stdout


def check_window(wine: Wine, _linux: Path) -> str:
    program = wine.start(wine.program, "--desktop", "--scene", EMPTY_SCENE)
    wine.wait_for("the window", lambda: "Desktop mode" in wine.printed())
    require(wine.count_pixels(PANEL_GREY) < 10_000, "the panel is open from the start")
    wine.wait_for("the focus", lambda: wine.xdotool("search", "--name", "^inhabit", "windowfocus", "--sync"))
    time.sleep(1)
    wine.xdotool("mousemove", "600", "300", "key", "Tab")
    wine.wait_for("the panel", lambda: wine.count_pixels(PANEL_GREY) > 50_000)
    wine.xdotool("key", "Escape")
    wine.finish(program)
    return "the panel opens, and Esc quits"


def check_dialog(wine: Wine, _linux: Path) -> str:
    # `start` gives the program a console of its own, as Explorer does for a file that is dropped on it.
    program = wine.start("start", "/wait", wine.program, f"{WINDOWS_FOLDER}\\absent.glb")
    wine.wait_for("the dialog", lambda: wine.xdotool("search", "--onlyvisible", "--name", "inhabit has stopped"))
    wine.xdotool("search", "--name", "inhabit has stopped", "windowfocus", "--sync", "key", "Return")
    require(program.wait(TIMEOUT_SECONDS) == 1, f"exit status {program.returncode}")
    return "a start-up error waits in a dialog"


def check_headset(wine: Wine, _linux: Path) -> str:
    runtime = wine.folder / "runtime"
    (runtime / "bin").mkdir(parents=True)
    for library in ("scripted_runtime.dll", "neighbour.dll"):
        shutil.copy(wine.built / library, runtime / "bin")
    (runtime / "manifest.json").write_text(json.dumps({"runtime": {"library_path": "bin/scripted_runtime.dll"}}))
    manifest = f"{WINDOWS_FOLDER}\\runtime\\manifest.json"
    wine.run("reg", "add", r"HKLM\SOFTWARE\Khronos\OpenXR\1", "/v", "ActiveRuntime", "/d", manifest, "/f")

    worlds = [{"connection": "NoHeadset"}, {}, {"wearing": "Off"}, {"head": {"position": [0.25, 1.6, 0]}}]
    steps = [{"until": {"Ticks": 8 if index else 2}, "world": world} for index, world in enumerate(worlds)]
    (runtime / "script.json").write_text(json.dumps({"profile": "VirtualDesktop", "steps": steps}))
    wine.environment["SCRIPTED_RUNTIME"] = f"{WINDOWS_FOLDER}\\runtime\\script.json"
    wine.run(wine.program, "--scene", EMPTY_SCENE, "--record", f"{WINDOWS_FOLDER}\\live.csv")

    journal = [json.loads(line) for line in (runtime / "journal.jsonl").read_text().splitlines()]
    violations = [entry for entry in journal if "Violation" in entry]
    require(not violations, str(violations))
    pictures = sum("Frame" in entry and entry["Frame"]["width"] > 0 for entry in journal)
    require(pictures >= 15 and journal[-1] == "SessionDestroyed", f"{journal}\n{wine.printed()}")
    rows = read_table(wine.folder / "live.csv")
    is_recorded = {"0", "1"} <= {row["worn"] for row in rows} and rows[-1]["head_x"] == "0.25"
    require(is_recorded, "the take does not follow the script")
    return f"a late headset was found through the registry, and given {pictures} pictures"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prepare", action="store_true", help="add Wine to the virtual headset's tree; may use sudo")
    parser.add_argument("--linux", type=Path, help="the Linux program to compare with")
    parser.add_argument("--windows", type=Path, help="the folder with inhabit.exe and the scripted runtime")
    arguments = parser.parse_args()
    try:
        if arguments.prepare:
            system.add_to_tree("wine", "wine64")
            return 0
        if not (arguments.linux and arguments.windows):
            parser.error("give --prepare, or both --linux and --windows")
        if os.getpid() != 1:
            return subprocess.run(system.isolated([sys.executable, *sys.argv])).returncode
        with tempfile.TemporaryDirectory(prefix="wine-", ignore_cleanup_errors=True) as scratch:
            wine = Wine(arguments.windows, Path(scratch))
            for check in (check_libraries, check_solve, check_render, check_window, check_dialog, check_headset):
                print(f"{check.__name__}: {check(wine, arguments.linux.resolve())}", flush=True)
    except HarnessError as error:
        print(f"check_windows: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
