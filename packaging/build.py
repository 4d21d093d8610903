#!/usr/bin/env python3
"""Builds the release, and packs it for npm, for Python and as a plain archive. See docs/releasing.md."""

from __future__ import annotations

import argparse
import hashlib
import shlex
import subprocess
import sys
from pathlib import Path

import binaries
import cargo
import licences
from packages import Release
from platforms import PLATFORMS, PackagingError


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="pack this build, and make none")
    parser.add_argument("--target", choices=PLATFORMS, help="default: that of --binary, or else this machine's")
    parser.add_argument("--out", type=Path, default=cargo.CHECKOUT / "target/packages", help="default: target/packages")
    parser.add_argument("--compression", type=int, choices=range(10), default=9, help="0 is the quickest; default: 9")
    return parser.parse_args()


def clear(out: Path) -> None:
    """Removes an earlier run's packages, so that a pattern such as *.whl finds only the new one."""
    out.mkdir(parents=True, exist_ok=True)
    for old in out.glob("skill[-_]guardian-*"):
        if old.name.endswith((".tgz", ".whl", ".tar.gz", ".zip")):
            old.unlink()


def write_checksums(files: list[Path], out: Path) -> Path:
    lines = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in sorted(files)]
    path = out / "SHA256SUMS"
    path.write_bytes("".join(lines).encode())
    return path


def main() -> None:
    given = arguments()
    path = given.binary or cargo.build_release(given.target or cargo.host_target())
    binary = binaries.read(path)
    if given.target and PLATFORMS[given.target] != binary.platform:
        raise PackagingError(f"{path} is for {binary.platform.name}, not {given.target}. Correct or leave out --target.")

    project, dependencies = cargo.crates(binary.platform.target)
    release = Release(project, binary, licences.files(dependencies), given.compression)
    clear(given.out)
    files = release.write_all(given.out)
    for file in [*files, write_checksums(files, given.out)]:
        shown = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
        print(f"{file.stat().st_size / 1e6:6.1f} MB  {shown}")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"error: `{shlex.join(map(str, error.cmd))}` failed with status {error.returncode}.")
    except (PackagingError, OSError) as error:
        sys.exit(f"error: {error}")
