"""Runs `evolve propose` and `evolve decide --yes` on seven cases, with a stand-in agent and a model's recorded answers.

It passes when at least five of the six faulty cases are deployed as accepted, and the healthy one is skipped.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import chat
from model import substitute

HERE = Path(__file__).resolve().parent
CASES = HERE / "cases"
AGENT = [sys.executable, "-B", str(HERE / "agent.py")]
HEALTHY = "7-healthy"
FIXES_NEEDED = 5
RECORDED_HOME = "/home/user"
# A day after the last recorded conversation.
RECORDED_ON = date(2026, 12, 25)
SKILL_FOLDERS = [".openclaw/workspace/skills", ".openclaw/skills", ".agents/skills"]


@dataclass
class Effort:
    steps: int = 0
    failed: int = 0


@dataclass(frozen=True)
class Outcome:
    status: str
    before: Effort
    after: Effort
    # What the commands printed.
    log: str
    # The prompts that have no recorded answer, by name.
    unanswered: dict[str, str]


def make_recent(session: str) -> str:
    """Old conversations are no evidence, so they are moved up to the present."""
    age = datetime.now(UTC).date() - timedelta(days=1) - RECORDED_ON
    return re.sub(r'(?<="timestamp": ")\d{4}-\d\d-\d\d', lambda day: str(date.fromisoformat(day[0]) + age), session)


def requests(case: Path) -> list[str]:
    """The first words of each conversation."""
    found = []
    for session in sorted((case / "sessions").iterdir()):
        entries = map(json.loads, session.read_text(encoding="utf-8").splitlines())
        opening = next(entry["message"] for entry in entries if entry["type"] == "message")
        found.append(opening["content"][0]["text"])
    return found


class Home:
    """A scratch home in which a case's conversations took place."""

    def __init__(self, case: Path, path: Path, ports: dict[str, str]) -> None:
        self.case = case
        self.path = path
        self.replacements = {RECORDED_HOME: str(path), **ports}
        self.env = {"HOME": str(path), "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"}
        self.log = ""
        self.unanswered = path / "unanswered"
        self.unanswered.mkdir()
        self.copy("workspace", path / ".openclaw/workspace")
        self.copy("skills", path / ".openclaw/workspace/skills")
        self.copy("sessions", path / ".openclaw/agents/main/sessions")

    def copy(self, part: str, target: Path) -> None:
        target.mkdir(parents=True, exist_ok=True)
        for source in (self.case / part).rglob("*"):
            if not source.is_file():
                continue
            text = substitute(make_recent(source.read_text(encoding="utf-8")), self.replacements)
            copy = target / source.relative_to(self.case / part)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(text, encoding="utf-8")

    def configure(self, answers: Path, is_recording: bool) -> None:
        setup = {
            "answers": str(answers),
            "unanswered": str(self.unanswered),
            "replacements": self.replacements,
            "isRecording": is_recording,
        }
        (self.path / "model.json").write_text(json.dumps(setup), encoding="utf-8")
        model = [sys.executable, "-B", str(HERE / "model.py"), str(self.path / "model.json")]
        rules = self.path / ".config/skill-guardian/rules.toml"
        rules.parent.mkdir(parents=True)
        rules.write_text(
            f"[model]\ncommand = {json.dumps(model)}\nguides = false\n\n[evolve]\nrunner = {json.dumps([*AGENT, '{state}'])}\n",
            encoding="utf-8",
        )

    def run(self, binary: Path, *args: str) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [binary, *args], env=self.env, cwd=self.path, input="", capture_output=True, encoding="utf-8", timeout=900, check=False
        )
        if "list" not in args or done.returncode:
            self.log += f"$ skill-guardian {' '.join(args)}\n{done.stdout}{done.stderr}(exit {done.returncode})\n"
        return done

    def proposals(self, binary: Path) -> dict[str, str]:
        """The status of each skill's proposal."""
        listed = self.run(binary, "evolve", "list", "--format", "json")
        if listed.returncode:
            sys.exit(self.log)
        return {proposal["skill"]: proposal["status"] for proposal in json.loads(listed.stdout)["proposals"]}

    def attempt(self, request: str) -> tuple[str, Effort]:
        """The agent's answer, with the skills that are installed now."""
        with tempfile.TemporaryDirectory() as state:
            workspace = Path(state) / "workspace"
            self.copy("workspace", workspace)
            for folder in SKILL_FOLDERS:
                if (self.path / folder).is_dir():
                    shutil.copytree(self.path / folder, workspace / "skills", dirs_exist_ok=True)
            done = subprocess.run(
                [*AGENT, state], env=self.env, cwd=workspace, input=request, capture_output=True, encoding="utf-8", check=False
            )
            if done.returncode:
                sys.exit(f"The agent broke on {request!r}:\n{done.stderr}")
            counts = json.loads((Path(state) / "steps.json").read_text(encoding="utf-8"))
        return done.stdout, Effort(counts["steps"], counts["failedSteps"])

    def effort(self) -> Effort:
        """Measured apart from `evolve`, so that it shows what was really installed."""
        efforts = [self.attempt(request)[1] for request in requests(self.case)]
        return Effort(sum(effort.steps for effort in efforts), sum(effort.failed for effort in efforts))


def replay(binary: Path, home: Home) -> Outcome:
    before = home.effort()
    proposed = home.run(binary, "evolve", "propose", "--format", "json")
    unanswered = {path.stem: path.read_text(encoding="utf-8") for path in sorted(home.unanswered.iterdir())}
    if unanswered:
        return Outcome("unanswered", before, before, home.log, unanswered)
    for skill in home.proposals(binary):
        home.run(binary, "evolve", "decide", skill, "--yes")
    status = ", ".join(sorted(set(home.proposals(binary).values()))) or why_no_proposal(proposed)
    return Outcome(status, before, home.effort() if "deployed" in status else before, home.log, {})


def why_no_proposal(proposed: subprocess.CompletedProcess[str]) -> str:
    if proposed.returncode:
        return "error"
    report = json.loads(proposed.stdout)
    return next((key for key in ["refused", "skipped"] if report[key]), "no evidence")


def save_prompts(outcomes: dict[str, Outcome], folder: Path, answers: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for case, outcome in outcomes.items():
        for stale in folder.glob(f"{case}.*.txt"):
            stale.unlink()
        for name, prompt in outcome.unanswered.items():
            path = folder / f"{case}.{name}.txt"
            path.write_text(prompt, encoding="utf-8")
            print(f"Answer {path} in {answers / case / name}.json")


def conclude(outcomes: dict[str, Outcome], may_miss: int, shows_logs: bool) -> None:
    missing = [f"{case}/{name}.json" for case, outcome in outcomes.items() for name in outcome.unanswered]
    if missing:
        sys.exit(f"No answer in {', '.join(missing)}. Have a model answer the prompts that `--record DIR` writes.")
    missed = [case for case, outcome in outcomes.items() if outcome.status != ("skipped" if case == HEALTHY else "deployed")]
    if HEALTHY in missed or len(missed) > may_miss:
        logs = "".join(f"\n== {case}\n{outcomes[case].log}" for case in missed if shows_logs)
        sys.exit(f"{logs}\nNot as they should be: {', '.join(missed)}")


def absolute(path: str) -> Path:
    return Path(path).resolve()


def main() -> None:
    names = sorted(case.name for case in CASES.iterdir())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=absolute)
    parser.add_argument("--record", metavar="DIR", type=absolute, help="write each prompt that has no answer to this folder")
    parser.add_argument("--answers", metavar="DIR", type=absolute, default=CASES, help="take the answers from DIR/CASE")
    parser.add_argument("--case", choices=names, help="run this one alone; it must then end as it should")
    parser.add_argument("--verbose", action="store_true", help="show what the commands print")
    args = parser.parse_args()
    if not args.binary.is_file():
        parser.error(f"{args.binary} does not exist. Build it with `cargo build`.")

    outcomes: dict[str, Outcome] = {}
    print(f"{'case':<16}{'status':<14}{'steps':>10}{'failed steps':>15}")
    with chat.serve() as ports:
        for name in [args.case] if args.case else names:
            with tempfile.TemporaryDirectory(prefix="evolve-") as scratch:
                home = Home(CASES / name, absolute(scratch), ports)
                home.configure(args.answers / name, is_recording=bool(args.record))
                outcome = outcomes[name] = replay(args.binary, home)
            steps = f"{outcome.before.steps} -> {outcome.after.steps}"
            failed = f"{outcome.before.failed} -> {outcome.after.failed}"
            print(f"{name:<16}{outcome.status:<14}{steps:>10}{failed:>15}", flush=True)
            if args.verbose:
                print(outcome.log)

    if args.record:
        save_prompts(outcomes, args.record, args.answers)
        if any(outcome.unanswered for outcome in outcomes.values()):
            return
    conclude(outcomes, may_miss=0 if args.case else len(names) - 1 - FIXES_NEEDED, shows_logs=not args.verbose)


if __name__ == "__main__":
    main()
