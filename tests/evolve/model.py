"""A model command that replays a model's recorded answers: `model.py SETUP`, with the prompt on stdin.

An answer names records and tasks by number. `NAME.order.json` lists the requests as its prompt numbered them, so the
answer still fits when they come in another order.
"""

import itertools
import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CHECKS_OPENING = "Draft checks for these tasks."
QUESTION = re.compile(r"^Now this:\n(.*)\n\nAnswer:\s*\Z", re.DOTALL | re.MULTILINE)
ORDER = ".order.json"


@dataclass(frozen=True)
class Question:
    # `edit`, `retry` or `checks`.
    kind: str
    # Those of its records or tasks, which count from 1.
    requests: list[str]

    @staticmethod
    def parse(prompt: str) -> "Question":
        found = QUESTION.search(prompt)
        if not found:
            sys.exit("The prompt has a form that model.py does not know.")
        if prompt.startswith(CHECKS_OPENING):
            return Question("checks", re.findall(r"^Task \d+\nRequest: (.*)", found[1], re.MULTILINE))
        asked = json.loads(found[1])
        return Question("retry" if asked.get("refusal") else "edit", [record["request"] for record in asked["records"]])

    def name(self, answers: Path) -> str:
        """A case can raise several questions of a kind. The second is `KIND-2`, and they are told apart by their requests."""
        for number in itertools.count(1):
            name = self.kind if number == 1 else f"{self.kind}-{number}"
            order = read_order(answers, name)
            if order is None or set(order) & set(self.requests):
                break
        return name


def read_order(answers: Path, name: str) -> list[str] | None:
    path = answers / f"{name}{ORDER}"
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else None


def substitute(text: str, replacements: dict[str, str]) -> str:
    """In one pass, since a port may be both replaced and a replacement. Digits inside an id are no port."""
    patterns = [rf"(?<![\w-]){old}\b" if old.isdigit() else re.escape(old) for old in replacements]
    return re.sub("|".join(patterns), lambda found: replacements[found[0]], text)


def renumber(reply: str, recorded: list[str], asked: list[str]) -> str:
    """Leaves out what is about a request that is no longer asked. A reply that is no JSON is `evolve`'s to refuse."""
    try:
        answer: dict[str, Any] = json.loads(reply[reply.index("{") : reply.rindex("}") + 1])
    except ValueError:
        return reply
    numbers = {old: asked.index(request) + 1 for old, request in enumerate(recorded, 1) if request in asked}
    if "evidence" in answer:
        answer["evidence"] = [numbers[old] for old in answer["evidence"] if old in numbers]
    if "tasks" in answer:
        answer["tasks"] = [{**task, "task": numbers[task["task"]]} for task in answer["tasks"] if task["task"] in numbers]
    return json.dumps(answer)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    setup = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    answers, replacements = Path(setup["answers"]), setup["replacements"]

    prompt = substitute(sys.stdin.read(), {new: old for old, new in replacements.items()})
    question = Question.parse(prompt)
    name = question.name(answers)
    answer = answers / f"{name}.json"
    if answer.exists():
        reply = answer.read_text(encoding="utf-8")
        recorded = read_order(answers, name) or question.requests
        print(substitute(reply if recorded == question.requests else renumber(reply, recorded, question.requests), replacements))
        return

    Path(setup["unanswered"], f"{name}.txt").write_text(prompt, encoding="utf-8")
    if setup["isRecording"]:
        answers.mkdir(parents=True, exist_ok=True)
        (answers / f"{name}{ORDER}").write_text(json.dumps(question.requests, indent=2) + "\n", encoding="utf-8")
    # Not a failure, which would keep `evolve` from asking about the case's other evidence.
    print(json.dumps({"tasks": []} if question.kind == "checks" else {"action": "skip", "reason": f"{answer.name} is missing."}))


if __name__ == "__main__":
    main()
