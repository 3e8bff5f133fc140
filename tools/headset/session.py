"""One run, from inside its namespaces. This is process 1 there, so whatever it starts ends when it does."""

import fcntl
import json
import os
import random
import socket
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from headset import HarnessError, remote, screen, system

LOG_NAME = "log"
POSE_PORT = 4242
POLL_SECONDS = 0.05
# Monado's window has a screen to itself, so that neither window covers the other.
HEADSET_SCREEN, DESKTOP_SCREEN = 0, 1
SCREEN_SIZES = {HEADSET_SCREEN: "960x540x24", DESKTOP_SCREEN: "1280x720x24"}

Process = subprocess.Popen[bytes]


class Shot(NamedTuple):
    at: float
    file: Path


class Event(NamedTuple):
    at: float
    option: str
    act: Callable[[], None]


@dataclass(frozen=True)
class Plan:
    command: list[str]
    take: Path | None
    headset_shots: list[Shot]
    desktop_shots: list[Shot]
    scale: int
    kill_runtime: float | None


def shell_status(returncode: int) -> int:
    """A death by signal, told as a shell tells it."""
    return returncode if returncode >= 0 else 128 - returncode


def log_tail(log: Path) -> str:
    return "\n".join(log.read_text(errors="replace").splitlines()[-15:])


def raise_loopback() -> None:
    """Bring up the only interface of the new network namespace."""
    set_interface_flags, up = 0x8914, 1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_interface_flags, struct.pack("16sH22x", b"lo", up))


def wait_until(ready: Callable[[], bool], process: Process) -> bool:
    """False if `process` ends first."""
    while not ready():
        if process.poll() is not None:
            return False
        time.sleep(POLL_SECONDS)
    return True


class Rig:
    """The X server and Monado."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.log = scratch / LOG_NAME
        # Xvfb names its compiled keymap after the display, in a folder that parallel runs share.
        self.display = f":{random.randrange(1000, 50000)}"

    def logged(self, text: str) -> bool:
        return text.encode() in self.log.read_bytes()

    def environment(self, inherited: dict[str, str], screen_number: int) -> dict[str, str]:
        # The first three would put the window on the user's own desktop.
        unwanted = ("WAYLAND_DISPLAY", "WAYLAND_SOCKET", "XAUTHORITY", "VK_ICD_FILENAMES")
        return {name: value for name, value in inherited.items() if name not in unwanted} | {
            "DISPLAY": f"{self.display}.{screen_number}",
            "XDG_RUNTIME_DIR": str(self.scratch),
            "XR_RUNTIME_JSON": "/usr/share/openxr/1/openxr_monado.json",
            "VK_DRIVER_FILES": "/usr/share/vulkan/icd.d/lvp_icd.json",
        }

    def start(self, name: str, command: list[str], environment: dict[str, str], ready_line: str) -> Process:
        with self.log.open("ab") as log:
            process = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        if not wait_until(partial(self.logged, ready_line), process):
            raise HarnessError(f"{name} did not start:\n{log_tail(self.log)}")
        return process

    def start_x(self) -> None:
        command = ["Xvfb", self.display, "-fbdir", str(self.scratch), "-noreset", "-nolock"]
        # That leaves the abstract socket, which belongs to the network namespace.
        command += ["-nolisten", "unix", "-nolisten", "tcp"]
        # It writes its display number there once it takes connections.
        command += ["-displayfd", "1"]
        for number, size in SCREEN_SIZES.items():
            command += ["-screen", str(number), size]
        self.start("Xvfb", command, dict(os.environ), f"{self.display[1:]}\n")

    def start_monado(self, scale: int) -> Process:
        config = self.scratch / "monado/config_v0.json"
        config.parent.mkdir()
        config.write_text(
            json.dumps({"active": "remote", "remote": {"version": 0, "port": POSE_PORT, "view_count": 2}})
        )
        # Layers and their settings are meant for the program under test.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("VK_", "XR_"))}
        environment = self.environment(inherited, HEADSET_SCREEN) | {
            "XDG_CONFIG_HOME": str(self.scratch),
            "XRT_NO_STDIN": "1",
            "XRT_COMPOSITOR_LOG": "debug",  # the only level that tells when a session begins
            "XRT_COMPOSITOR_FORCE_XCB": "1",
            "XRT_COMPOSITOR_SCALE_PERCENTAGE": str(scale),
        }
        return self.start("Monado", system.in_tree(["/usr/bin/monado-service"]), environment, "service has started")

    def connect(self, monado: Process) -> socket.socket:
        # The driver opens its port on a thread of its own, which may be later than the service.
        while monado.poll() is None:
            try:
                link = socket.create_connection(("127.0.0.1", POSE_PORT))
            except ConnectionRefusedError:
                time.sleep(POLL_SECONDS)
                continue
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return link
        raise HarnessError(f"Monado ended before it took any pose:\n{log_tail(self.log)}")

    def shoot(self, screen_number: int, file: Path) -> None:
        screen.save_png((self.scratch / f"Xvfb_screen{screen_number}").read_bytes(), file)


def schedule(plan: Plan, rig: Rig, monado: Process) -> list[Event]:
    events = [Event(at, "--shot", partial(rig.shoot, HEADSET_SCREEN, file)) for at, file in plan.headset_shots]
    events += [Event(at, "--window-shot", partial(rig.shoot, DESKTOP_SCREEN, file)) for at, file in plan.desktop_shots]
    if plan.kill_runtime is not None:
        events.append(Event(plan.kill_runtime, "--kill-runtime", monado.kill))
    return sorted(events, key=lambda event: event.at)


def runs_until(program: Process, moment: float) -> bool:
    try:
        program.wait(max(0.0, moment - time.monotonic()))
    except subprocess.TimeoutExpired:
        return True
    return False


def run(plan: Plan, scratch: Path) -> int:
    """Run the plan's command and return its exit status."""
    # Monado listens on every interface, so it must never start in the host's network.
    if os.getpid() != 1:
        raise HarnessError("not inside the private namespaces")
    messages = remote.read_take(plan.take) if plan.take else remote.standing()

    raise_loopback()
    rig = Rig(scratch)
    rig.start_x()
    monado = rig.start_monado(plan.scale)
    link = rig.connect(monado)
    link.sendall(messages[0].data)

    program = subprocess.Popen(system.in_tree(plan.command), env=rig.environment(dict(os.environ), DESKTOP_SCREEN))
    pending = schedule(plan, rig, monado)
    # Loading takes any length of time, so the clock waits for it.
    if wait_until(partial(rig.logged, "BEGIN_SESSION"), program):
        start = time.monotonic()
        threading.Thread(target=remote.play, args=(link, messages, start), daemon=True).start()
        while pending and runs_until(program, start + pending[0].at):
            pending.pop(0).act()
    status = shell_status(program.wait())

    if pending:
        missed = "the command ended before " + ", ".join(f"{event.option} at {event.at:g} s" for event in pending)
        if status == 0:
            raise HarnessError(missed)
        # The command's own failure is the more useful status.
        print(f"virtual headset: {missed}", file=sys.stderr)
    return status
