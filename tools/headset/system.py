"""What a run needs from the machine: a tree of Debian 13 with Monado in it, and namespaces to use it in.

The tree is used even where the host packages Monado, because the pose protocol changes between versions.
"""

import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

from headset import HarnessError

TREE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "virtual-headset"
READY = TREE / "ready"
TREE_PACKAGES = (
    "monado-service",
    "libopenxr1-monado",
    "libopenxr-loader1",
    "libopenxr-utils",
    "openxr-layer-corevalidation",
    "mesa-vulkan-drivers",
    "vulkan-validationlayers",
    "libxcursor1",
    "libxi6",
    "libxkbcommon-x11-0",
    "libasound2t64",
)
# Each program that a run starts from the host, and its package.
HOST_PROGRAMS = {"Xvfb": "xvfb", "unshare": "util-linux", "setpriv": "util-linux", "mount": "mount"}
PREPARE_HINT = "run tools/virtual_headset.py --prepare"


def isolated(command: list[str]) -> list[str]:
    """`command` as process 1 of new namespaces. The kernel ends all in them when it, or the caller, ends."""
    user = [] if os.geteuid() == 0 else ["--user", "--map-root-user"]
    namespaces = [*user, "--net", "--pid", "--mount-proc", "--fork", "--kill-child"]
    return ["setpriv", "--pdeathsig=KILL", "unshare", *namespaces, *command]


def in_tree(command: list[str]) -> list[str]:
    """`command` with the tree's programs and libraries, and the host's other files."""
    # /usr goes last, as `mount` itself comes from there.
    script = (
        "set -e; for part in etc/ld.so.cache etc/alternatives usr; do "
        'if [ -e "/$part" ]; then mount --bind "$0/$part" "/$part"; fi; done; exec "$@"'
    )
    # Given the right, Monado takes real-time priority, and software rendering then starves the machine.
    return ["unshare", "--mount", "sh", "-c", script, str(TREE), "setpriv", "--bounding-set=-sys_nice", *command]


def failure_of(command: list[str]) -> str | None:
    """What `command` said, if it failed."""
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    return (result.stderr.strip() or f"exit status {result.returncode}") if result.returncode else None


def check_host() -> None:
    for program in HOST_PROGRAMS:
        if not shutil.which(program):
            raise HarnessError(f"{program} is not installed; {PREPARE_HINT}")
    if failure := failure_of(isolated(["true"])):
        advice = (
            "A container needs the SYS_ADMIN capability."
            if os.geteuid() == 0
            else "This system restricts user namespaces, as Ubuntu does from 24.04; run as root."
        )
        raise HarnessError(f"cannot make private namespaces ({failure}). {advice}")


def check() -> None:
    """Raise the reason why a run would not work, if there is one. Changes nothing."""
    check_host()
    if not READY.exists():
        raise HarnessError(f"Monado is not unpacked in {TREE}; {PREPARE_HINT}")
    if failure := failure_of(isolated(in_tree(["test", "-x", "/usr/bin/monado-service"]))):
        raise HarnessError(f"cannot use Monado from {TREE} ({failure}); delete that folder and {PREPARE_HINT}")


def install(*packages: str) -> None:
    script = Path(__file__).resolve().parent.parent / "packages.sh"
    if subprocess.run(["bash", "-c", 'source "$0"; install_packages "$@"', script, *packages]).returncode:
        raise HarnessError("system packages are missing")


def as_root(*command: str | Path) -> None:
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    result = subprocess.run([*sudo, *command], stdout=subprocess.PIPE, text=True, errors="replace")
    if result.returncode:
        ending = "\n".join(result.stdout.splitlines()[-5:])
        raise HarnessError(f"could not unpack packages into {TREE}\n{ending}".strip())


def prepare() -> None:
    """Install the host's packages and unpack the tree, whichever is still to do."""
    install(*sorted(set(HOST_PROGRAMS.values())))
    # Before the download, which is wasted on a machine that cannot run it.
    check_host()
    TREE.parent.mkdir(parents=True, exist_ok=True)
    with TREE.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if READY.exists():
            return
        # Ubuntu lacks the keys that Debian's packages are checked against.
        install("debootstrap", "debian-archive-keyring")
        print(f"Unpacking Monado from Debian 13 into {TREE}: 1 GiB and a few minutes, once.", file=sys.stderr)
        # debootstrap cannot resume, so what an interrupted one left has to go.
        as_root("rm", "-rf", "--one-file-system", TREE)
        # In a mount namespace, so that an interruption leaves no /proc mounted in the tree.
        include = "--include=" + ",".join(TREE_PACKAGES)
        as_root("unshare", "--mount", "debootstrap", "--variant=minbase", include, "trixie", TREE)
        as_root("touch", READY)


def add_to_tree(*packages: str) -> None:
    """Install more of Debian 13's packages in the tree, unless they are there."""
    prepare()
    with TREE.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        marker = TREE / f"ready-{'-'.join(packages)}"
        if marker.exists():
            return
        print(f"Adding {', '.join(packages)} to {TREE}, once.", file=sys.stderr)
        # The tree is given the host's name servers, and the mounts that installing needs, for this command only.
        script = (
            'set -e; cp /etc/resolv.conf /etc/hosts "$0/etc"; mount -t proc proc "$0/proc"; '
            'mount --rbind /dev "$0/dev"; chroot "$0" apt-get update; '
            'DEBIAN_FRONTEND=noninteractive chroot "$0" apt-get install --yes --no-install-recommends "$@"'
        )
        as_root("unshare", "--mount", "sh", "-c", script, TREE, *packages)
        as_root("touch", marker)
