"""Times the commands that a person waits for, beside other tools that read the same skills."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from harness import Figure, Home, Run, amount, medians, ratio, require

PLUGIN = Path(__file__).resolve().parent.parent / "plugins/dist/hidden-text.wasm"
# OpenClaw takes seconds.
OPENCLAW_ROUNDS = 3


def check(binary: Path, home: Home, *more: str | Path) -> Run:
    run = home.run(binary, "check", ".", "--format", "json", *more, ok=(0, 1))
    require(bool(json.loads(run.stdout)["findings"]), "`check` found nothing")
    return run


def against_agnix(binary: Path, scratch: Path, skills: list[Path], rounds: int, agnix: Path) -> Iterator[Figure]:
    """No scan has run in this home, so there is no cache to draw on."""
    home = Home(scratch, skills)

    def status() -> Run:
        run = home.run(binary, "status", "--format", "json")
        require(bool(json.loads(run.stdout)["actions"]), "`status` advised nothing")
        return run

    def find() -> Run:
        run = home.run(binary, "find", "turn this PDF into a spreadsheet", "--format", "json")
        require(bool(json.loads(run.stdout)["skills"]), "`find` found nothing")
        return run

    def lint() -> Run:
        return home.run(agnix, "--format", "json", ".", ok=(0, 1))

    by_check, by_status, by_find, by_agnix = medians(rounds, lambda: check(binary, home), status, find, lint)
    yield ratio(f"`check` of {len(skills):,} skills", by_check, "agnix", by_agnix, 0.4)
    yield ratio("`status` of them", by_status, "agnix", by_agnix, 0.5)
    yield ratio("`find` among them", by_find, "agnix", by_agnix, 0.5)


def against_openclaw(binary: Path, scratch: Path, skills: list[Path]) -> Iterator[Figure]:
    home = Home(scratch, skills)
    path = os.environ["PATH"]
    ours, theirs = medians(
        OPENCLAW_ROUNDS,
        lambda: home.run(binary, "list", "--agent", "main", "--format", "json", path=path),
        lambda: home.run("openclaw", "skills", "list", "--json", path=path),
    )
    yield ratio(f"`list --agent` of {len(skills):,} skills", ours, "`openclaw skills list`", theirs, 1 / 30)


def plugin(binary: Path, scratch: Path, skills: list[Path], rounds: int) -> Iterator[Figure]:
    home = Home(scratch, skills)
    rules = home.dir / "plugin.toml"
    rules.write_text(f"[[plugin]]\npath = {json.dumps(str(PLUGIN))}\n")
    # The first run compiles it.
    check(binary, home, "--rules", rules)
    plain, with_plugin = medians(rounds, lambda: check(binary, home), lambda: check(binary, home, "--rules", rules))
    yield amount("The plugin `hidden-text`, for each skill", (with_plugin - plain) * 1000 / len(skills), "ms", 0.2)
