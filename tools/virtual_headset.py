#!/usr/bin/env python3
"""Run an OpenXR program against Monado, with a take standing in for the headset and controllers.

    virtual_headset.py --prepare
    virtual_headset.py [--take TAKE.csv] [--shot SECONDS:FILE.png]... -- COMMAND...
    virtual_headset.py --without-monado -- COMMAND...

It needs no GPU, display or headset: Monado draws with lavapipe on a virtual X screen. Times count from
when COMMAND begins its OpenXR session. COMMAND sees Debian 13's /usr instead of the host's, so it must be
a built program, not cargo, and its files must lie outside /usr.

A run has its own network and process namespaces, so Monado's pose port cannot be reached from outside,
runs can go on side by side, and nothing outlives one.

The exit status is COMMAND's, or 124 if time ran out, or 125 if the harness could not do as asked.
"""

import argparse
import math
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from headset import HarnessError, session, system

TIMED_OUT = 124
HARNESS_FAILED = 125
# Tells the copy of this script inside the namespaces that it is that copy, and where its files go.
SCRATCH_VARIABLE = "VIRTUAL_HEADSET_SCRATCH"


def seconds(text: str) -> float:
    value = float(text)
    if not 0 <= value < math.inf:
        raise ValueError(text)
    return value


def shot(text: str) -> session.Shot:
    at, _, file = text.partition(":")
    if not file:
        raise ValueError(text)
    return session.Shot(seconds(at), Path(file))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--prepare", action="store_true", help="install what a run needs (about 1 GiB, once); may use sudo")
    add("--available", action="store_true", help="exit 0 if a run would work, else say why not and exit 1")
    add("--without-monado", action="store_true", help="give COMMAND only Debian 13's loaders, layers and drivers")
    add("--take", type=Path, help="the tracking to play; without it the wearer stands still")
    for option, subject in (("--shot", "what the two eyes see"), ("--window-shot", "the desktop with the window")):
        add(option, type=shot, action="append", default=[], metavar="SECONDS:FILE", help=f"save {subject} as a PNG")
    add("--scale", type=int, default=50, metavar="PERCENT", help="eye resolution, of 960x1080 (default 50)")
    add("--kill-runtime", type=seconds, metavar="SECONDS", help="kill Monado then")
    add("--log", type=Path, metavar="FILE", help="keep the output of Monado and the X server")
    add("--timeout", type=seconds, default=300, metavar="SECONDS", help="limit on the whole run (default 300)")
    add("command", nargs="*", metavar="COMMAND")
    args = parser.parse_args()
    if args.prepare + args.available + bool(args.command) != 1:
        parser.error("give one of --prepare, --available and a COMMAND")
    if args.scale <= 0:
        parser.error("--scale must be positive")
    return args


def complain(message: object) -> None:
    print(f"virtual headset: {message}", file=sys.stderr)


def supervise(timeout: float, keep_log: Path | None) -> int:
    """Run this script again inside the namespaces. The clock is out here, where nothing inside can stall it."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    with tempfile.TemporaryDirectory(prefix="headset-", ignore_cleanup_errors=True) as scratch:
        log = Path(scratch, session.LOG_NAME)
        log.touch()
        command = system.isolated([sys.executable, *sys.argv])
        try:
            status = subprocess.run(command, env=os.environ | {SCRATCH_VARIABLE: scratch}, timeout=timeout).returncode
        except subprocess.TimeoutExpired:
            complain(f"stopped after {timeout:g} s. Monado's log ends:\n{session.log_tail(log)}")
            return TIMED_OUT
        finally:
            if keep_log:
                shutil.copyfile(log, keep_log)
    return session.shell_status(status)


def main() -> int:
    args = parse_arguments()
    try:
        if scratch := os.environ.pop(SCRATCH_VARIABLE, None):
            plan = session.Plan(args.command, args.take, args.shot, args.window_shot, args.scale, args.kill_runtime)
            return session.run(plan, Path(scratch))
        if args.without_monado:
            command = system.isolated(system.in_tree(args.command))
            os.execvp(command[0], command)
        if args.prepare:
            system.prepare()
        system.check()
        return supervise(args.timeout, args.log) if args.command else 0
    except (HarnessError, OSError) as error:
        complain(error)
        return HARNESS_FAILED if args.command else 1


if __name__ == "__main__":
    sys.exit(main())
