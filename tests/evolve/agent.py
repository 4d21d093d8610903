"""A stand-in agent, for use as the `runner` of `evolve`: `agent.py STATE`, in a workspace, with the task on stdin.

It picks a skill by its description, runs the skill's commands, and recovers from errors as the recorded agents did.
It is a program that understands seven jobs, so it tests the loop and says nothing of how a real agent would do.
"""

import json
import re
import sys
from pathlib import Path

from jobs import JOBS, GaveUp
from reading import pick_skill
from shell import Shell


def answer(shell: Shell, request: str) -> str:
    job = next((job for job in JOBS if re.search(job.asked, request, re.IGNORECASE)), None)
    if not job:
        return "I do not know how to do that."
    skill = pick_skill(job.topic)
    if skill:
        shell.read(skill.path)
    try:
        return job.do(shell, request, skill)
    except GaveUp as reason:
        return f"I could not do it. {reason}"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    shell = Shell()
    print(answer(shell, sys.stdin.read().strip()))
    for step in shell.steps:
        print("failed:" if step.failed else "ran:", step.command, file=sys.stderr)
    counts = {"steps": len(shell.steps), "failedSteps": sum(step.failed for step in shell.steps)}
    (Path(sys.argv[1]) / "steps.json").write_text(json.dumps(counts), encoding="utf-8")


if __name__ == "__main__":
    main()
