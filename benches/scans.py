"""Times `scan` and `gate` beside `md5sum` of the same skills."""

import json
import os
import time
from collections.abc import Iterator
from pathlib import Path

from harness import Figure, Home, Run, amount, medians, ratio, require

# A first scan is slow, and steady enough for fewer rounds.
FIRST_ROUNDS = 3


class Library:
    """Skills in a scratch home, and the runs on them. Each run checks that its work was done."""

    def __init__(self, binary: Path, folder: Path, skills: list[Path]) -> None:
        self.binary = binary
        self.home = Home(folder, skills)
        self.peak_mib = 0.0

    def scan(self) -> Run:
        return self.home.run(self.binary, "scan", "--out", self.home.out)

    def first_scan(self) -> Run:
        self.home.forget()
        run = self.scan()
        require(any(self.home.out.glob("01-*.md")), "a first scan wrote no guide")
        self.peak_mib = max(self.peak_mib, run.mib)
        return run

    def quiet_scan(self) -> Run:
        # In a new second, so that the registry's `lastScan` is written as it is on any real day.
        time.sleep(1)
        run = self.scan()
        require(run.stdout == "", "a scan with nothing changed had news")
        return run

    def scan_one_new(self) -> Run:
        name = newcomer(self.home.skills).name
        run = self.scan()
        require(name in run.stdout, "a new skill was missed")
        return run

    def gate(self) -> Run:
        source = newcomer(self.home.dir)
        request = {"protocolVersion": 1, "targetType": "skill", "targetName": source.name, "sourcePath": str(source)}
        run = self.home.run(self.binary, "gate", stdin=json.dumps(request | {"sourcePathKind": "directory"}))
        require("same job" in run.stdout, f"the gate missed a duplicate: {run.stdout}")
        return run

    def require_disguised_edit_found(self) -> None:
        edited = next(self.home.skills.iterdir()) / "SKILL.md"
        before = edited.stat()
        edited.write_bytes(edited.read_bytes()[:-1] + b"~")
        os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
        require(self.scan().stdout != "", "an edit that kept size and mtime was missed")


def newcomer(parent: Path) -> Path:
    name = f"newcomer-{time.monotonic_ns()}"
    (parent / name).mkdir()
    (parent / name / "SKILL.md").write_text(f"---\nname: {name}\ndescription: Look up the weather for any city.\n---\n")
    return parent / name


def large(binary: Path, scratch: Path, skills: list[Path], rounds: int) -> Iterator[Figure]:
    library = Library(binary, scratch / "large", skills)
    tenth = Library(binary, scratch / "tenth", skills[::10])
    md5sum = library.home.md5sum
    first, of_tenth, hashed = medians(min(rounds, FIRST_ROUNDS), library.first_scan, tenth.first_scan, md5sum)
    yield ratio(f"First scan of {len(skills):,} skills, with guides", first, "`md5sum`", hashed, 8)
    yield ratio("The same, as the library grows", first, "a tenth of the skills", of_tenth, 15)
    yield amount("The same, peak memory", library.peak_mib, "MiB", 250)
    quiet, hashed = medians(rounds, library.quiet_scan, md5sum)
    yield ratio("Scan of them with nothing changed", quiet, "`md5sum`", hashed, 0.5)
    library.require_disguised_edit_found()
    by_scan, by_gate, hashed = medians(rounds, library.scan_one_new, library.gate, md5sum)
    yield ratio("One new skill among them, `scan`", by_scan, "`md5sum`", hashed, 2)
    yield ratio("One new skill among them, `gate`", by_gate, "`md5sum`", hashed, 1.2)


def whole(binary: Path, scratch: Path, skills: list[Path], rounds: int) -> Iterator[Figure]:
    library = Library(binary, scratch / "whole", skills)
    home = library.home

    def check() -> Run:
        return home.run(binary, "check", ".", "--format", "json", "--no-cache", ok=(0, 1))

    first, checked, hashed = medians(min(rounds, FIRST_ROUNDS), library.first_scan, check, home.md5sum)
    yield ratio(f"First scan of {len(skills):,} skills with their supporting files", first, "`md5sum`", hashed)
    yield ratio("`check` of them", checked, "`md5sum`", hashed)
    quiet, hashed = medians(rounds, library.quiet_scan, home.md5sum)
    yield ratio("Scan of them with nothing changed", quiet, "`md5sum`", hashed)
