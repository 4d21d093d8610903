"""The licences that must go with the binary: ours, and those of what is compiled into it."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path

from cargo import CHECKOUT, Crate

LICENCE_FILE = re.compile(r"(licen[cs]e|copying|copyright|notice|unlicense)(?!.*\.rs$)", re.IGNORECASE)
RULE = "=" * 80
INTRODUCTION = """\
skill-guardian is built with Rust's standard library (MIT OR Apache-2.0), a table of characters cut down from
OpenCC's data (Apache-2.0), and the crates below. The licence files that they come with follow, each text once.
"""


def files(dependencies: list[Crate]) -> dict[str, bytes]:
    return {
        "LICENSE": (CHECKOUT / "LICENSE").read_bytes(),
        "THIRD-PARTY-LICENSES": third_party(dependencies).encode(),
    }


def third_party(dependencies: list[Crate]) -> str:
    holders: defaultdict[str, list[str]] = defaultdict(list)
    holders[text_of(CHECKOUT / "rules/traditional.LICENSE")].append("OpenCC")
    lines = [INTRODUCTION]
    for crate in dependencies:
        authors = f", by {', '.join(crate.authors)}" if crate.authors else ""
        lines.append(f"{crate.name} {crate.version}: {crate.licence}{authors}")
        # The whole folder, since a crate that wraps a C library keeps that library's licence with its sources.
        for file in sorted(crate.folder.rglob("*")):
            if LICENCE_FILE.match(file.name) and file.is_file():
                name = file.relative_to(crate.folder).as_posix()
                holders[text_of(file)].append(f"{crate.name} {crate.version}: {name}")
    for text, names in holders.items():
        lines += ["", RULE, *names, RULE, "", text]
    return "\n".join(lines) + "\n"


def text_of(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace").strip("\n")
