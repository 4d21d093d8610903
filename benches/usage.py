"""Times `usage` beside `md5sum` of the same transcripts, in each agent's format."""

import json
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from conversations import Author, Counts, Skill, Turn
from harness import Figure, Home, Run, amount, medians, ratio, require
from transcripts import FORMATS, Format

SKILLS = 100
MOST_ROUNDS = 3


class History:
    """One agent's skills and made-up conversations, in a scratch home."""

    def __init__(self, binary: Path, folder: Path, skills: list[Path], kind: type[Format], megabytes: int) -> None:
        self.binary = binary
        self.home = Home(folder, [], kind.skills)
        self.author = Author([install(skill, self.home.skills / f"skill-{number}") for number, skill in enumerate(skills)])
        self.transcripts = kind(folder, self.author)
        self.peak_mib = 0.0
        written = 0
        while written < megabytes * 1_000_000:
            turns = self.author.conversation()
            written += self.transcripts.begin(turns[0].time)
            written += self.transcripts.add(turns)

    def usage(self) -> Run:
        return self.home.run(self.binary, "usage", "--format", "json")

    def first_usage(self) -> Run:
        self.home.forget()
        run = self.usage()
        require(counts_in(run) == self.author.counts, f"`usage` miscounted the transcripts of {self.transcripts.name}")
        self.peak_mib = max(self.peak_mib, run.mib)
        return run

    def md5sum(self) -> Run:
        return self.home.md5sum(self.transcripts.dir)

    def usage_after_one_turn(self) -> Run:
        self.transcripts.add([Turn(self.author.turn().time, "Hello", None, [], "Hello to you.")])
        run = self.usage()
        require(json.loads(run.stdout)["eventsRead"] == 2, "`usage` did not read just the new request and its answer")
        return run


def install(source: Path, folder: Path) -> Skill:
    """A real skill's text under a name of ours, so that every agent loads it and calls it the same."""
    body = (source / "SKILL.md").read_text(errors="replace").split("\n---", 1)[-1]
    text = f"---\nname: {folder.name}\ndescription: Does job {folder.name}.\n---\n{body}"
    folder.mkdir()
    (folder / "SKILL.md").write_text(text)
    return Skill(folder.name, folder / "SKILL.md", text)


def counts_in(run: Run) -> Counts:
    rows = json.loads(run.stdout)["skills"]
    return Counts(*(Counter({row["name"]: row[key] for row in rows}) for key in ["uses", "failures", "corrections"]))


def each_format(binary: Path, scratch: Path, skills: list[Path], rounds: int, megabytes: int) -> Iterator[Figure]:
    peaks, again = [], []
    for kind in FORMATS:
        history = History(binary, scratch, skills[:SKILLS], kind, megabytes)
        ours, hashed = medians(min(rounds, MOST_ROUNDS), history.first_usage, history.md5sum)
        yield ratio(f"`usage` on {megabytes:,} MB, {kind.name}", ours, "`md5sum`", hashed, 6)
        peaks.append(history.peak_mib)
        again.append(history.usage_after_one_turn().seconds)
        shutil.rmtree(scratch)
    yield amount("The same, the highest peak of memory", max(peaks), "MiB", 200)
    yield Figure("`usage` after one more turn, the slowest format", f"{max(again):.2f} s")
