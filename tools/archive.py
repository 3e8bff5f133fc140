"""Packs a program with its manual and the notices of all that is in it.

For Linux, build it with the `static-loader` feature. For Windows, build it without.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
import tomllib
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SHIPPED = ["README.md", "CHANGELOG.md", "examples", "LICENSE-APACHE", "LICENSE-MIT", "config", "docs"]
NOTICE_NAMES = ("licen", "copying", "copyright", "notice", "unlicense")
# What a crate bundles from elsewhere. Each pattern must match, so that an update cannot drop a notice unseen.
BUNDLED = {
    "openxr-sys": ["OpenXR-SDK/COPYING.adoc", "OpenXR-SDK/LICENSE", "OpenXR-SDK/src/external/jsoncpp/LICENSE"],
    "epaint_default_fonts": ["fonts/*.txt"],
}
PREFACE = """\
This program includes the Rust packages below. Each package's source is on crates.io. On Linux it also includes the
OpenXR loader (copyright The Khronos Group Inc., Valve Corporation and LunarG, Inc.; used under Apache-2.0), which
includes JsonCpp.
"""

Package = dict[str, Any]


def cargo(*arguments: str) -> str:
    command = ["cargo", *arguments, "--locked", "--features", "static-loader"]
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def linked_packages(target: str) -> list[Package]:
    tree = cargo("tree", "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    known = json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", target))["packages"]
    return [package for package in known if package["source"] and (package["name"], f"v{package['version']}") in linked]


def notice_files(package: Package) -> list[Path]:
    folder = Path(package["manifest_path"]).parent
    files = sorted(file for file in folder.iterdir() if file.is_file() and file.name.lower().startswith(NOTICE_NAMES))
    for pattern in BUNDLED.get(package["name"], []):
        found = sorted(folder.glob(pattern))
        if not found:
            raise SystemExit(f"{package['name']} no longer has {pattern}; find its notice and update BUNDLED")
        files += found
    return files


def notices(target: str) -> str:
    """A line for each package, and then each distinct text once, under the packages that it comes from."""
    lines, owners = [PREFACE], defaultdict(list)
    for package in linked_packages(target):
        authors = ", ".join(package["authors"]) or "its authors"
        lines.append(f"{package['name']} {package['version']}, by {authors}: {package['license']}")
        for file in notice_files(package):
            place = file.relative_to(Path(package["manifest_path"]).parent.parent).as_posix()
            owners[file.read_text(encoding="utf-8", errors="replace").strip()].append(place)
    for text, places in owners.items():
        lines += ["", "=" * 120, *places, "", text]
    return "\n".join(lines) + "\n"


def runtime_libraries(program: Path) -> set[str]:
    """The DLLs that `program` names which come with a compiler, and not with Windows."""
    pattern = rb"(?i)(?:vcruntime|msvcp|libgcc_s|libstdc\+\+|libwinpthread)[\w-]*\.dll"
    return {name.decode() for name in re.findall(pattern, program.read_bytes())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("target", help="what it was built for, such as x86_64-pc-windows-msvc")
    parser.add_argument("--out", type=Path, required=True, help="the folder to put the archive in")
    arguments = parser.parse_args()

    if needed := runtime_libraries(arguments.program):
        raise SystemExit(f"the program needs {', '.join(needed)}; build it from the checkout, with no RUSTFLAGS")

    version = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["package"]["version"]
    name = f"inhabit-{version}-{arguments.target}"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, name)
        folder.mkdir()
        shutil.copy(arguments.program, folder)
        for item in SHIPPED:
            if (ROOT / item).is_dir():
                shutil.copytree(ROOT / item, folder / item)
            else:
                shutil.copy(ROOT / item, folder)
        (folder / "THIRD-PARTY.txt").write_text(notices(arguments.target), encoding="utf-8")
        kind = "zip" if "windows" in arguments.target else "gztar"
        print(shutil.make_archive(str(arguments.out.resolve() / name), kind, scratch, name))


if __name__ == "__main__":
    main()
