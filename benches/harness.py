"""Runs a command in a scratch home, times it, and states the result beside its target."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Word = str | Path
NO_LIMITS = {"maxCandidatesPerRoot": 100_000, "maxSkillsLoadedPerSource": 100_000}
OPENCLAW_SKILLS = ".openclaw/workspace/skills"


@dataclass
class Run:
    seconds: float
    mib: float
    stdout: str


@dataclass
class Figure:
    """One row of the table."""

    work: str
    measured: str
    reference: str = ""
    ratio: str = ""
    target: str = ""
    is_missed: bool = False


class Home:
    """A scratch home that holds copies of these skills, by default in OpenClaw's workspace."""

    def __init__(self, folder: Path, skills: Sequence[Path], root: str = OPENCLAW_SKILLS) -> None:
        self.dir = folder
        self.state = self.dir / ".openclaw"
        self.skills = self.dir / root
        self.out = self.dir / "guides"
        self.skills.mkdir(parents=True)
        for number, skill in enumerate(skills):
            taken = (self.skills / skill.name).exists()
            shutil.copytree(skill, self.skills / (f"{skill.name}-{number}" if taken else skill.name), symlinks=True)
        if root == OPENCLAW_SKILLS:
            config = {"skills": {"limits": NO_LIMITS}, "logging": {"file": "~/openclaw.log"}, "update": {"checkOnStart": False}}
            (self.state / "openclaw.json").write_text(json.dumps(config))

    def run(self, *words: Word, stdin: str = "", path: str = "/usr/bin:/bin", ok: Sequence[int] = (0,)) -> Run:
        # Port 9 is where no gateway listens, so OpenClaw reads the skills itself.
        env = {"HOME": str(self.dir), "PATH": path, "OPENCLAW_OFFLINE": "1", "OPENCLAW_GATEWAY_PORT": "9"}
        with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as sink, tempfile.TemporaryFile() as errors:
            source.write(stdin.encode())
            source.seek(0)
            started = time.perf_counter()
            child = subprocess.Popen(words, env=env, cwd=self.skills, stdin=source, stdout=sink, stderr=errors)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - started
            child.returncode = os.waitstatus_to_exitcode(status)
            errors.seek(0)
            require(child.returncode in ok, f"{words} exited with {child.returncode}: {errors.read(2000).decode(errors='replace')}")
            sink.seek(0)
            mib = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
            return Run(seconds, mib, sink.read().decode(errors="replace"))

    def md5sum(self, folder: Path | None = None) -> Run:
        """Hashes every file of the skills, or of this folder."""
        return self.run("find", folder or self.skills, "-type", "f", "-exec", "md5sum", "{}", "+")

    def forget(self) -> None:
        """Removes all that earlier runs wrote."""
        for folder in [self.out, self.state / "workspace/memory", self.dir / ".cache", self.dir / ".local"]:
            shutil.rmtree(folder, ignore_errors=True)
        os.sync()


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        sys.exit(f"error: {otherwise}")


def skills_below(root: Path) -> list[Path]:
    folders = sorted(path.parent for path in root.rglob("SKILL.md"))
    require(bool(folders), f"there is no SKILL.md below {root}")
    return folders


def medians(rounds: int, *works: Callable[[], Run]) -> list[float]:
    """The works take turns, so that a busy moment falls on all of them."""
    times = [[work().seconds for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def ratio(work: str, ours: float, reference: str, theirs: float, most: float | None = None) -> Figure:
    figure = Figure(work, f"{ours:.2f} s", f"{reference}, {theirs:.2f} s", f"{ours / theirs:.2g}" if ours < theirs else f"{ours / theirs:.1f}")
    if most is not None:
        figure.target = f"{most:.2g}" if most < 1 else f"{most:g}"
        figure.is_missed = ours / theirs > most
    return figure


def amount(work: str, value: float, unit: str, most: float) -> Figure:
    measured = f"{value:.2f}" if value < 1 else f"{value:.0f}"
    return Figure(work, f"{measured} {unit}", target=f"{most:g} {unit}", is_missed=value > most)
