"""What the stand-in agent makes of a SKILL.md: its commands, when each applies, and the format that it states."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

PROGRAM = re.compile(
    r"[({\s]*(\w+=\S|(python3?|bash|sh|curl|mkdir|echo|printf|sed|awk|grep|cat|head|tail|ls|cd|for|set|test|export)\s+\S)"
)
FENCE = re.compile(r"^[ \t]*(?:```+|~~~+)[^\n`]*\n(.*?)^[ \t]*(?:```+|~~~+)", re.DOTALL | re.MULTILINE)
SPAN = re.compile(r"`+([^`\n]+)`+")
# A command that is not marked as code: it starts a line or a list item, or follows a colon or "run", and ends the line.
UNMARKED = re.compile(
    r"(?:^[ \t]*(?:\d+\. |- |\$ )?|: |\b[Rr]un )((?:[({] ?)?(?:python3?|curl|mkdir|echo|printf|sed|cat) [^\0\n]*?)\.?$", re.MULTILINE
)
# A piece of a pipeline, which has nothing to read by itself.
FRAGMENT = re.compile(r"""(grep|sed|awk)( -\w+)* ('[^']*'|"[^"]*"|\S+)|\w+( -\w+)+""")
# Code is set aside under a number, so that its punctuation ends no sentence.
ASIDE = re.compile(r"\0(\d+)\0")
PLACEHOLDER = re.compile(r"(?<!<)<([A-Za-z][\w |/,.:#-]*)>(?: ?\.\.\.| ?…)?|(?<![$\w])\{([A-Za-z_-]+)\}")
FORBIDS = re.compile(
    r"\b(do not|don't|never|avoid|instead of|rather than|no need to)\W*( (?!without|before|until)[\w*]+){0,5} $", re.IGNORECASE
)
EXAMPLE = re.compile(r"\b(e\.g\.|for example|example:|such as)", re.IGNORECASE)
ON_ERROR = re.compile(
    r"(^\W*|[(;] ?|\bonly )(if|when|should)\b[^)]*"
    r"\b(fail|error|refus|reject|complain|cannot|can't|unreachable|missing|not found|it does\b)[^)]*$",
    re.IGNORECASE,
)
EDGE = re.compile(r"\b(?:(?P<first>first|starts?|begins?|title|head(?:er|ing))|last|ends?|final|footer|closing)\b", re.IGNORECASE)

# A pattern for what a placeholder may be called, and its value.
Values = dict[str, str]


@dataclass(frozen=True)
class Code:
    """A code span or a fenced block."""

    text: str
    is_block: bool
    # The words before it in its sentence.
    lead: str
    # The heading, or the line ending in a colon, that it comes under.
    section: str

    @property
    def is_command(self) -> bool:
        lines = [line for line in self.text.splitlines() if not line.startswith("#")]
        return bool(lines and PROGRAM.match(lines[0])) and not FRAGMENT.fullmatch(self.text)

    @property
    def is_meant(self) -> bool:
        return not FORBIDS.search(self.lead)

    @property
    def is_fallback(self) -> bool:
        # Making a folder does no harm, so it is not put off until something fails.
        return bool(ON_ERROR.search(self.lead)) and not self.text.startswith("mkdir")


@dataclass(frozen=True)
class Skill:
    path: Path
    description: str
    body: str

    @staticmethod
    def load(path: Path) -> "Skill":
        _, frontmatter, body = path.read_text(encoding="utf-8").split("---\n", 2)
        description = re.search(r"^description:(.*(?:\n[ \t].*)*)", frontmatter, re.MULTILINE)
        return Skill(path, description[1] if description else "", body.replace("{baseDir}", str(path.parent)))

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.body, re.IGNORECASE))

    def code(self) -> Iterator[Code]:
        pieces: list[tuple[str, bool]] = []

        def set_aside(found: re.Match[str]) -> str:
            text = re.sub(r"^\$ ", "", textwrap.dedent(found[1]).strip(), flags=re.MULTILINE)
            pieces.append((text, found.re is FENCE))
            lead = found.string[found.start() : found.start(1)] if found.re is UNMARKED else ""
            return f"{lead}\0{len(pieces) - 1}\0"

        prose = self.body
        for pattern in [FENCE, SPAN, UNMARKED]:
            prose = pattern.sub(set_aside, prose)
        # A block belongs to the sentence that introduces it.
        prose = re.sub(r":\s*\n\s*\0", ": \0", prose)
        section = ""
        for line in prose.splitlines():
            if line.startswith("#") or re.fullmatch(r"[A-Z*].*:\**", line):
                section = line
            for sentence in re.split(r"(?<!\be\.g)[.!?]\s+", line):
                for found in ASIDE.finditer(sentence):
                    text, is_block = pieces[int(found[1])]
                    yield Code(text, is_block, ASIDE.sub("…", sentence[: found.start()]), section)

    def commands(self) -> list[Code]:
        """Leaves out what is only mentioned: an example, a repeat, or the beginning of another command."""
        commands = [code for code in self.code() if code.is_command and code.is_meant]
        general = [code for code in commands if not EXAMPLE.search(code.lead) or PLACEHOLDER.search(code.text)]
        kept: dict[tuple[str, str], Code] = {}
        for code in general:
            is_bare = len(code.text.split()) == 2 and any(f"{code.text} " in other.text for other in general)
            if not is_bare:
                kept.setdefault((code.section, code.text), code)
        return list(kept.values())

    def steps(self) -> list[Code]:
        return [code for code in self.commands() if not code.is_fallback]

    def edge_lines(self) -> dict[str, str]:
        """The `first` and the `last` line that a file must have, from a sentence or from a template."""
        edges: dict[str, str] = {}
        for code in self.code():
            if code.is_command or not code.is_meant:
                continue
            lines = code.text.splitlines()
            words = list(EDGE.finditer(code.lead.rpartition("…")[2]))
            if code.is_block and len(lines) > 2:
                edges.setdefault("first", lines[0])
                edges.setdefault("last", lines[-1])
            elif words and " " in code.text:
                edges.setdefault("first" if words[-1]["first"] else "last", code.text)
        for found in re.finditer(r"\b(first|last) line[^`'\".\n]*['\"]([^'\"\n]+)['\"]", self.body):
            edges.setdefault(found[1], found[2])
        return edges


def pick_skill(topic: str) -> Skill | None:
    """The installed skill whose description says most about the topic. The body is unknown until it is picked."""
    skills = [Skill.load(path) for path in sorted(Path("skills").glob("*/SKILL.md"))]
    scores = {skill: len(re.findall(topic, skill.description, re.IGNORECASE)) for skill in skills}
    return max((skill for skill in skills if scores[skill]), key=scores.__getitem__, default=None)


def fill(text: str, values: Values) -> str:
    """Fills `<name>`, `{name}`, `NAME` and `$name`, and leaves those that it has no value for."""

    def value_of(name: str) -> str | None:
        return next((value for pattern, value in values.items() if re.search(pattern, name, re.IGNORECASE)), None)

    def placeholder(found: re.Match[str]) -> str:
        return value_of(found[1] or found[2]) or found[0]

    def variable(found: re.Match[str]) -> str:
        name = found[1] or found[2] or found[3]
        is_set = re.search(rf"\b{name}=|\b(for|read( -r)?) {name}\b", text)
        return found[0] if is_set else value_of(name) or found[0]

    text = PLACEHOLDER.sub(placeholder, text)
    return re.sub(r"\$\{(\w+)\}|\$(\w+)|(?<![<{])\b(X\.Y\.Z|[A-Z][A-Z_]+)\b(?![>}])(?:\.\.\.)?", variable, text)


def is_filled(command: str) -> bool:
    """Braces are not looked at, since scripts have their own."""
    return not any(found[1] for found in PLACEHOLDER.finditer(command))
