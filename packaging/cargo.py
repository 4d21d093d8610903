"""What cargo does for a release: the build, and the list of the crates in it."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platforms import PLATFORMS, PackagingError

CHECKOUT = Path(__file__).resolve().parent.parent
# That of Debian 10 and RHEL 8, and the oldest on which Node.js 18 and later run.
GLIBC = "2.28"
ZIG_TOOLS = ["cargo-zigbuild==0.24.1", "ziglang==0.17.1"]


@dataclass(frozen=True)
class Crate:
    name: str
    version: str
    description: str
    licence: str
    authors: list[str]
    repository: str | None
    folder: Path


def ask(*words: str) -> str:
    if not shutil.which("cargo"):
        raise PackagingError("cargo is not in PATH. Install Rust, and run again.")
    return subprocess.check_output(["cargo", *words], cwd=CHECKOUT, encoding="utf-8")


def metadata(*flags: str) -> Any:
    return json.loads(ask("metadata", "--locked", "--format-version", "1", *flags))


def host_target() -> str:
    target = ask("--version", "--verbose").split("host: ")[1].split()[0]
    if target not in PLATFORMS:
        raise PackagingError(f"there are no packages for {target}. Use `cargo install --locked --path .` instead.")
    return target


def build_release(target: str) -> Path:
    platform = PLATFORMS[target]
    # Cargo's answer heeds CARGO_TARGET_DIR and its own settings.
    target_dir = Path(metadata("--no-deps")["target_directory"])
    environment = dict(os.environ)
    command = ["build", "--target", target]
    if platform.os == "linux":
        # Zig links against an older glibc than the machine's own.
        command = ["zigbuild", "--target", f"{target}.{GLIBC}"]
        if not shutil.which("cargo-zigbuild"):
            environment["PATH"] = f"{install_zig(target_dir / 'zig-tools')}{os.pathsep}{environment['PATH']}"
    elif platform.os == "win32":
        # Otherwise the program needs the Visual C++ runtime, which Windows does not come with.
        environment["RUSTFLAGS"] = f"{environment.get('RUSTFLAGS', '')} -C target-feature=+crt-static"
    subprocess.run(["cargo", *command, "--release", "--locked"], cwd=CHECKOUT, env=environment, check=True)
    return target_dir / target / "release" / platform.program


def install_zig(venv: Path) -> Path:
    """Returns the folder of the programs. With both packages in place, pip does nothing."""
    programs = venv / "bin"
    if not (programs / "pip").exists():
        print(f"Installing cargo-zigbuild and zig into {venv}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", str(venv)], check=True)
    subprocess.run([str(programs / "pip"), "install", "--quiet", "--disable-pip-version-check", *ZIG_TOOLS], check=True)
    return programs


def crates(target: str) -> tuple[Crate, list[Crate]]:
    """Our own crate, and those that it depends on for more than building and testing."""
    answer = metadata("--filter-platform", target)
    root = answer["resolve"]["root"]
    needs = {node["id"]: node["deps"] for node in answer["resolve"]["nodes"]}
    reached, pending = {root}, [root]
    while pending:
        for need in needs[pending.pop()]:
            is_linked = any(use["kind"] is None for use in need["dep_kinds"])
            if is_linked and need["pkg"] not in reached:
                reached.add(need["pkg"])
                pending.append(need["pkg"])
    found = {package["id"]: as_crate(package) for package in answer["packages"] if package["id"] in reached}
    project = found.pop(root)
    return project, sorted(found.values(), key=lambda crate: (crate.name, crate.version))


def as_crate(package: Any) -> Crate:
    return Crate(
        name=package["name"],
        version=package["version"],
        description=package["description"] or "",
        licence=package["license"] or "see its licence file",
        authors=package["authors"],
        repository=package["repository"],
        folder=Path(package["manifest_path"]).parent,
    )
