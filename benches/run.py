#!/usr/bin/env python3
"""Times skill-guardian beside its references, and prints the ratios. See docs/speed.md."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

Word = str | Path
PLUGIN = Path(__file__).resolve().parent.parent / "plugins/dist/hidden-text.wasm"
NO_LIMITS = {"maxCandidatesPerRoot": 100_000, "maxSkillsLoadedPerSource": 100_000}


@dataclass
class Run:
    seconds: float
    mib: float
    stdout: str


@dataclass
class Figure:
    work: str
    value: float
    most: float
    unit: str
    detail: str = ""


class Home:
    """A scratch home with OpenClaw's layout, whose workspace holds copies of these skills."""

    def __init__(self, parent: Path, name: str, skills: Sequence[Path]) -> None:
        self.dir = parent / name
        self.state = self.dir / ".openclaw"
        self.skills = self.state / "workspace/skills"
        self.out = self.dir / "guides"
        self.skills.mkdir(parents=True)
        for number, skill in enumerate(skills):
            taken = (self.skills / skill.name).exists()
            shutil.copytree(skill, self.skills / (f"{skill.name}-{number}" if taken else skill.name), symlinks=True)
        config = {"skills": {"limits": NO_LIMITS}, "logging": {"file": "~/openclaw.log"}, "update": {"checkOnStart": False}}
        (self.state / "openclaw.json").write_text(json.dumps(config))

    def run(self, *words: Word, stdin: str = "", path: str = "/usr/bin:/bin", ok: Sequence[int] = (0,)) -> Run:
        # Port 9 is where no gateway listens, so OpenClaw reads the skills itself.
        env = {"HOME": str(self.dir), "PATH": path, "OPENCLAW_OFFLINE": "1", "OPENCLAW_GATEWAY_PORT": "9"}
        with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as sink:
            source.write(stdin.encode())
            source.seek(0)
            started = time.perf_counter()
            child = subprocess.Popen(words, env=env, cwd=self.skills, stdin=source, stdout=sink, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - started
            child.returncode = os.waitstatus_to_exitcode(status)
            require(child.returncode in ok, f"{words} exited with {child.returncode}")
            sink.seek(0)
            mib = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
            return Run(seconds, mib, sink.read().decode(errors="replace"))

    def floor(self) -> Run:
        return self.run("find", self.skills, "-type", "f", "-exec", "md5sum", "{}", "+")

    def forget(self) -> None:
        for folder in [self.out, self.state / "workspace/memory", self.dir / ".cache", self.dir / ".local"]:
            shutil.rmtree(folder, ignore_errors=True)
        os.sync()


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        sys.exit(f"error: {otherwise}")


def medians(rounds: int, *works: Callable[[], Run]) -> list[float]:
    """The works take turns, so that a busy moment falls on all of them."""
    times = [[work().seconds for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def ratio(work: str, most: float, ours: float, theirs: float) -> Figure:
    return Figure(work, ours / theirs, most, "x", f"{ours:.3f} s against {theirs:.3f} s")


def skills_below(root: Path) -> list[Path]:
    return sorted(path.parent for path in root.rglob("SKILL.md"))


def scans(binary: Path, scratch: Path, skills: list[Path], rounds: int) -> Iterator[Figure]:
    large, small = Home(scratch, "large", skills), Home(scratch, "small", skills[::10])
    peaks: list[float] = []

    def scan(home: Home) -> Run:
        return home.run(binary, "scan", "--out", home.out)

    def first(home: Home) -> Run:
        home.forget()
        run = scan(home)
        peaks.append(run.mib)
        return run

    def quiet() -> Run:
        # In a new second, so that the registry's `lastScan` is written as it is on any real day.
        time.sleep(1)
        run = scan(large)
        require(run.stdout == "", "a scan with nothing changed had news")
        return run

    def newcomer(parent: Path) -> Path:
        name = f"newcomer-{time.monotonic_ns()}"
        (parent / name).mkdir()
        (parent / name / "SKILL.md").write_text(f"---\nname: {name}\ndescription: Look up the weather for any city.\n---\n")
        return parent / name

    def one_new() -> Run:
        name = newcomer(large.skills).name
        run = scan(large)
        require(name in run.stdout, "a new skill was missed")
        return run

    def gate() -> Run:
        source = newcomer(large.dir)
        request = {"protocolVersion": 1, "targetType": "skill", "targetName": source.name, "sourcePath": str(source)}
        run = large.run(binary, "gate", stdin=json.dumps(request | {"sourcePathKind": "directory"}))
        require("same job" in run.stdout, f"the gate missed a duplicate: {run.stdout}")
        return run

    ours, tenth, floor = medians(min(rounds, 3), lambda: first(large), lambda: first(small), large.floor)
    yield ratio(f"First scan, {len(skills)} skills, against the floor", 15, ours, floor)
    yield Figure("First scan, memory", max(peaks), 400, " MiB")
    yield ratio("First scan, against a tenth of the skills", 15, ours, tenth)
    yield ratio("Scan with nothing changed, against the floor", 1, *medians(rounds, quiet, large.floor))

    edited = next(large.skills.iterdir()) / "SKILL.md"
    before = edited.stat()
    edited.write_bytes(edited.read_bytes()[:-1] + b"~")
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    require(scan(large).stdout != "", "an edit that kept size and mtime was missed")
    by_scan, by_gate, floor = medians(rounds, one_new, gate, large.floor)
    yield ratio("One new skill, scan, against the floor", 3, by_scan, floor)
    yield ratio("One new skill, gate, against the floor", 3, by_gate, floor)


def corpus(binary: Path, scratch: Path, skills: list[Path], arguments: argparse.Namespace) -> Iterator[Figure]:
    home, rounds = Home(scratch, "corpus", skills), arguments.rounds * 3
    rules = home.dir / "plugin.toml"
    rules.write_text(f"[[plugin]]\npath = {json.dumps(str(PLUGIN))}\n")

    def check(*more: Word) -> Run:
        return home.run(binary, "check", ".", "--format", "json", *more, ok=(0, 1))

    check("--rules", rules)
    plain, with_plugin = medians(rounds, check, lambda: check("--rules", rules))
    yield Figure("A cached plugin, for each skill", (with_plugin - plain) * 1000 / len(skills), 0.2, " ms")
    if arguments.agnix:
        times = medians(rounds, check, lambda: home.run(arguments.agnix, "--format", "json", ".", ok=(0, 1)))
        yield ratio(f"check, {len(skills)} skills, against agnix", 0.5, *times)
    if arguments.openclaw:
        path = os.environ["PATH"]
        times = medians(
            3,
            lambda: home.run(binary, "list", "--agent", "main", "--format", "json", path=path),
            lambda: home.run("openclaw", "skills", "list", "--json", path=path),
        )
        yield ratio("list --agent, against OpenClaw", 1 / 30, *times)


def usage(binary: Path, scratch: Path, skills: list[Path]) -> Iterator[Figure]:
    home = Home(scratch, "usage", skills[:100])
    sessions = home.state / "agents/main/sessions"
    sessions.mkdir(parents=True)
    names = [path.name for path in home.skills.iterdir()]

    def turn(number: int) -> str:
        read = {"type": "toolCall", "id": "1", "name": "read", "arguments": {"path": f"{home.skills}/{names[number % len(names)]}/SKILL.md"}}
        messages = [
            {"role": "user", "content": f"request {number}"},
            {"role": "assistant", "content": [read, {"type": "toolCall", "id": "2", "name": "exec", "arguments": {"command": "make"}}]},
            {"role": "toolResult", "toolCallId": "1", "content": "Instructions. " * 200},
            {"role": "toolResult", "toolCallId": "2", "content": "A line of output.\n" * 400, "details": {"exitCode": number % 2}},
        ]
        return "".join(json.dumps({"type": "message", "id": str(number), "message": message}) + "\n" for message in messages)

    number = 0
    for session in range(200):
        with open(sessions / f"{session}.jsonl", "w") as file:
            while file.tell() < 5_000_000:
                file.write(turn(number := number + 1))
    first = home.run(binary, "usage")
    yield Figure("usage on 1 GB, memory", first.mib, 200, " MiB", f"{first.seconds:.1f} s")
    with open(sessions / "0.jsonl", "a") as file:
        file.write(turn(0))
    second = home.run(binary, "usage", "--format", "json")
    yield Figure("usage after one more turn of 5 events, read", json.loads(second.stdout)["eventsRead"], 5, " events", f"{second.seconds:.2f} s")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of skill-guardian")
    parser.add_argument("--large", type=Path, help="a folder with 10,000 distinct skills")
    parser.add_argument("--corpus", type=Path, help="a folder with about 1,000 skills")
    parser.add_argument("--agnix", type=Path, help="agnix 0.59.3, to compare `check` with")
    parser.add_argument("--openclaw", action="store_true", help="compare `list` with the openclaw on PATH")
    parser.add_argument("--usage", action="store_true", help="make 1 GB of transcripts for the corpus, and read them")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    require(arguments.large or arguments.corpus, "give --large, --corpus or both")
    binary, missed = arguments.binary.resolve(), 0
    with tempfile.TemporaryDirectory() as name:
        scratch, parts = Path(name), list[Iterator[Figure]]()
        if arguments.large:
            parts.append(scans(binary, scratch, skills_below(arguments.large), arguments.rounds))
        if arguments.corpus:
            parts.append(corpus(binary, scratch, skills_below(arguments.corpus), arguments))
        if arguments.corpus and arguments.usage:
            parts.append(usage(binary, scratch, skills_below(arguments.corpus)))
        for figure in (figure for part in parts for figure in part):
            missed += figure.value > figure.most
            value, most = (f"{number:.3g}{figure.unit}" for number in (figure.value, figure.most))
            print(f"{'ok' if figure.value <= figure.most else 'MISSED':7}{figure.work:50}{value:>10}  at most {most:10}{figure.detail}", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
