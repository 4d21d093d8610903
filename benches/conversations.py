"""Makes up conversations, the same ones on every run, and knows what `usage` must count in them."""

import random
import uuid
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

REQUESTS = [
    "When is the next high tide in Brest?",
    "Summarise the three reports in the shared folder, and list what each team promised for March.",
    "Turn last week's sales figures into a chart that I can paste into the newsletter.",
    "帮我把这份会议记录整理成待办事项，并按负责人分组。",
]
CORRECTION = "That's wrong, the figures are from last year."
COMMANDS = ["git status --short", "python3 report.py --input data/sales.csv --out out/chart.png", "grep -rn TODO src | head -50", "cat notes/today.md"]
ERRORS = ["cat: notes/today.md: No such file or directory", "curl: (7) Failed to connect to localhost port 9100", "KeyError: 'city'"]
# Most outputs are short, and the few long ones hold most of the bytes.
OUTPUT_CHARACTERS = [40, 120, 300, 300, 800, 2000, 5000, 16_000]


@dataclass
class Skill:
    name: str
    file: Path
    text: str


@dataclass
class Step:
    command: str
    output: str
    exit_code: int


@dataclass
class Turn:
    time: str
    request: str
    skill: Skill | None
    steps: list[Step]
    answer: str


@dataclass
class Counts:
    """Each counts conversations, by the skill's name."""

    uses: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    corrections: Counter[str] = field(default_factory=Counter)


class Author:
    def __init__(self, skills: list[Skill]) -> None:
        self.skills = skills
        self.counts = Counts()
        self.random = random.Random(0)
        # Real prose and code, in which the search for secrets has real work to do.
        self.prose = "\n".join(skill.text for skill in skills)
        # Recent, since the words of old turns are not kept.
        self.clock = datetime.now(UTC) - timedelta(days=30)

    def new_id(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128)))

    def conversation(self) -> list[Turn]:
        turns = [self.turn() for _ in range(self.random.randint(1, 60))]
        corrected = [number for number in range(len(turns) - 1) if self.random.random() < 0.05]
        for number in corrected:
            turns[number + 1].request = CORRECTION
        self.counts.uses.update(skills_of(turns))
        self.counts.failures.update(skills_of([turn for turn in turns if any(step.exit_code for step in turn.steps)]))
        self.counts.corrections.update(skills_of([turns[number] for number in corrected]))
        return turns

    def turn(self) -> Turn:
        self.clock += timedelta(seconds=10)
        return Turn(
            time=self.clock.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            request=self.random.choice(REQUESTS),
            skill=self.random.choice(self.skills) if self.random.random() < 0.5 else None,
            steps=[self.step() for _ in range(self.random.randint(0, 5))],
            answer=self.passage(self.random.randint(50, 1200)) + "\nThat is all.",
        )

    def step(self) -> Step:
        command = self.random.choice(COMMANDS)
        output = self.passage(self.random.choice(OUTPUT_CHARACTERS))
        if self.random.random() < 0.1:
            return Step(command, f"{output}\n{self.random.choice(ERRORS)}", 1)
        return Step(command, output, 0)

    def passage(self, length: int) -> str:
        start = self.random.randrange(len(self.prose))
        return self.prose[start : start + length]


def skills_of(turns: list[Turn]) -> set[str]:
    return {turn.skill.name for turn in turns if turn.skill}
