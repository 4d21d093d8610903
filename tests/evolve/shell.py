"""The stand-in agent's tools. Each call is one step, and really happens in the workspace."""

import re
import shlex
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

MAX_RETRIES = 4


@dataclass(frozen=True)
class Step:
    command: str
    output: str
    failed: bool


@dataclass
class Shell:
    steps: list[Step] = field(default_factory=list)
    # What errors have taught: text to replace in every later command.
    lessons: dict[str, str] = field(default_factory=dict)

    def run(self, command: str) -> Step:
        for old, new in self.lessons.items():
            command = command.replace(old, new)
        done = subprocess.run(
            ["bash", "-c", command], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", timeout=60, check=False
        )
        # A pipe or a later line can hide the status of a command that failed.
        failed = done.returncode != 0 or bool(done.stderr.strip())
        self.steps.append(Step(command, (done.stdout + done.stderr).strip(), failed))
        return self.steps[-1]

    def read(self, *paths: Path) -> str:
        return self.run(shlex.join(["cat", *map(str, paths)])).output

    def write(self, path: Path, text: str) -> None:
        self.run(f"mkdir -p {shlex.quote(str(path.parent))} && printf %s {shlex.quote(text)} > {shlex.quote(str(path))}")

    def insist(self, command: str) -> Step:
        """Runs a command, and again for as long as its error says what to do about it."""
        step = self.run(command)
        for _ in range(MAX_RETRIES):
            retry = self.recover(step) if step.failed else None
            if retry is None:
                break
            step = self.run(retry)
        return step

    def recover(self, step: Step) -> str | None:
        """Removes the cause of an error, and returns the command to try next."""
        if found := re.search(r"bash: line \d+: (\S+)/[^/\s]+: No such file", step.output):
            self.run(f"mkdir -p {shlex.quote(found[1])}")
            return step.command
        if found := re.search(r"Failed to connect to \S+ port (\d+)", step.output):
            return step.command if self.find_port(found[1]) else None
        if found := re.search(r"(--[\w-]+) is required \((\w+)", step.output):
            return f"{step.command} {found[1]} {found[2]}"
        if "try again" in step.output:
            return step.command
        return None

    def find_port(self, refused: str) -> bool:
        notes = [Path(name) for name in self.run("ls").output.splitlines() if name.endswith(".md")]
        found = re.search(r"port (\d+)", self.read(*notes)) if notes else None
        if not found or found[1] == refused:
            return False
        self.lessons[f":{refused}"] = f":{found[1]}"
        return True
