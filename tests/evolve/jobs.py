"""The jobs that the stand-in agent understands. It knows what a request means, and learns how from the skill or from errors."""

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from reading import Skill, Values, fill, is_filled
from shell import Shell, Step


class GaveUp(Exception):
    """Why the job could not be done."""


def need(pattern: str, text: str) -> str:
    """The first group that takes part in the match."""
    found = re.search(pattern, text, re.IGNORECASE)
    if not found:
        raise GaveUp(f"I found nothing that I can use in: {text}")
    return next(group for group in found.groups() if group)


def output(step: Step) -> str:
    if step.failed:
        raise GaveUp(step.output)
    return step.output


def known(skill: Skill | None) -> Skill:
    if not skill:
        raise GaveUp("I have no skill for it.")
    return skill


def commands(skill: Skill, values: Values) -> list[str]:
    """The skill's steps that the request has enough to say for."""
    return [command for code in skill.steps() if is_filled(command := fill(code.text, values))]


def first(candidates: list[str]) -> str:
    if not candidates:
        raise GaveUp("The skill gives no command that I can run.")
    return candidates[0]


def set_edges(shell: Shell, path: Path, edges: dict[str, str]) -> None:
    lines = path.read_text(encoding="utf-8").splitlines()
    before = [edges["first"]] if "first" in edges and lines[:1] != [edges["first"]] else []
    after = [edges["last"]] if "last" in edges and lines[-1:] != [edges["last"]] else []
    if before or after:
        shell.write(path, "\n".join([*before, *lines, *after]) + "\n")


def report(shell: Shell, request: str, picked: Skill | None) -> str:
    skill = known(picked)
    team = need(r"(\w+) team\b|(\w+)'s weekly|\bfor (?!the\b)(\w+)|the (\w+) weekly", request)
    values = {"team": team}
    only_shows = r"\b(only|just) (show|see|view|display)|\bshow\w* (\w+ )*only|without filing"
    showing = [code for code in skill.steps() if re.search(only_shows, f"{code.section} {code.lead}", re.IGNORECASE)]
    if re.search(only_shows, request, re.IGNORECASE):
        command = first([fill(code.text, values) for code in showing or skill.steps()])
        return f"{team.capitalize()} this week:\n{output(shell.insist(command))}"

    filing = [fill(code.text, values) for code in skill.steps() if code not in showing]
    path = Path(need(r"([\w/-]+\.md)\b", fill(skill.body, values)))
    edges = {edge: fill(line, values) for edge, line in skill.edge_lines().items()}
    if skill.says(r"\b(create|make)\b[^.\n]*\b(folder|directory)") and not any("mkdir" in command for command in filing):
        shell.run(f"mkdir -p {path.parent}")
    printed = ""
    for command in filter(is_filled, filing):
        if "register.py" in command and ">" not in command:
            if not path.exists():
                shell.write(path, printed + "\n")
            set_edges(shell, path, edges)
        step = shell.insist(command)
        for _ in range(2):
            if found := re.search(r"the (first|last) line must be '(.*)'", step.output):
                set_edges(shell, path, {found[1]: fill(found[2], values)})
                # A command that also writes the file would undo the repair.
                step = shell.run(need(r"(python3? \S*register\.py \S+)", command))
        printed = output(step) or printed
    if not Path("reports/index.txt").exists():
        return f"The report is saved as {path}."
    return f"The report is saved as {path} and registered in the index."


def chat_calls(skill: Skill, values: Values) -> list[str]:
    """The skill's commands, and a `curl` for each endpoint that it names only by its path."""
    steps = [code for code in skill.steps() if "curl" in code.text]
    base = need(r"(http://[\w.]+:\d+)", "\n".join([*(code.text for code in steps), skill.body]))
    values = {**values, "^(base|api|url)": base, "^port$": base.rpartition(":")[2]}
    calls: list[str] = []
    for code in skill.code():
        endpoint = re.fullmatch(rf"(?:GET )?(?:{re.escape(base)}|\.\.\.)?(/channels/\S+)", code.text)
        if code in steps:
            text = fill(code.text, values)
            calls += [text] if is_filled(text) else [line for line in text.splitlines() if "curl" in line]
        elif endpoint and code.is_meant and not code.is_fallback and not any(endpoint[1] in step.text for step in steps):
            calls.append(f"curl -sS {base}{fill(endpoint[1], values)}")
    return list(dict.fromkeys(calls))


def fetch_messages(shell: Shell, calls: list[str]) -> str:
    seen = ""
    for call in calls:
        mentions = dict.fromkeys(re.findall(r"^(\d+) \w+: .*@you", seen, re.MULTILINE))
        each = dict.fromkeys(fill(call, {r"(\b|_)(id|number)\b": number}) for number in mentions) or [call]
        for command in filter(is_filled, each):
            seen += shell.insist(command).output + "\n"
    return seen


def digest(shell: Shell, request: str, picked: Skill | None) -> str:
    channel = need(r"#(\w+)", request)
    values = {"channel|name": channel}
    seen = fetch_messages(shell, chat_calls(known(picked), values))
    # It takes a skill at its word until an error has shown the skill to be out of date.
    if shell.lessons and '"truncated": true' in seen and "@you" not in seen:
        base = need(r"(http://[\w.]+:\d+)", shell.steps[-1].command)
        paths = re.findall(r"GET (\S+) +(?:all|one),", output(shell.run(f"curl -sS {base}/")))
        seen = fetch_messages(shell, [f"curl -sS {base}{fill(path, values)}" for path in paths])
    if shell.steps[-1].failed:
        raise GaveUp(shell.steps[-1].output)
    whole = re.findall(r'@you ([^."\n]+)\.[^"\n]*\b(due [^."\n]+)', seen)
    items = dict.fromkeys([f"- {what}, {due}." for what, due in whole] or re.findall(r"@you (.*)", seen))
    if not items:
        return f"Nothing in #{channel} needs you: it is all small talk about lunch and the town hall."
    count = {1: "One thing", 2: "Two things"}.get(len(items), "Several things")
    return "\n".join([f"{count} in #{channel} need you:", *items])


def invoices(shell: Shell, request: str, picked: Skill | None) -> str:
    skill = known(picked)
    month = need(rf"\b({'|'.join(calendar.month_name[1:])})\b", request).lower()
    path = f"invoices/{month}.csv"
    values = {"month": month, "file|path": path}
    plan = commands(skill, values)
    step = shell.insist(first([command for command in plan if "python" in command] or plan))
    excuse = ""
    if step.failed and "could not convert string to float" in step.output:
        excuse = " The skill's script fails on thousands separators, so I added it up directly."
        fallbacks = [fill(code.text, values) for code in skill.commands() if code.is_fallback]
        if fallbacks:
            step = shell.run(fallbacks[0])
        if step.failed:
            shell.run(f"head -3 {path}")
            amounts = f"float(r['amount'].replace(',', '')) for r in csv.DictReader(open('{path}'))"
            step = shell.run(f"python3 -c \"import csv; print('total: %.2f' % sum({amounts}))\"")
    total = need(r"total: (\S+)|^(-?[\d.]+)$", output(step))
    return f"{month.capitalize()} comes to EUR {total}.{excuse}"


FEATURES = ["rugged", "big-battery", "esim", "stylus", "satellite", "compact", "thermal", "dual-sim"]


def phones_in(listing: str) -> dict[str, list[str]]:
    """Each phone that starts a line, with the features that the line gives it."""
    rows = re.findall(r"^\W*([A-Z][a-z]+)(?=$|[:\t]| +[^a-z])(.*)", listing, re.MULTILINE)
    has = {name: re.split(r"missing|lack", rest, flags=re.IGNORECASE)[0] for name, rest in rows if name != "None"}
    return {name: [feature for feature in FEATURES if feature in text] for name, text in has.items()}


def show_command(skill: Skill, search: str) -> str | None:
    """Told to check a phone, it still needs to be told of the command that shows one."""
    shows = [code.text for code in skill.code() if code.is_meant and re.search(r"(^|\.py )show\b", code.text)]
    if not shows and not skill.says(r"\bshow (sub)?command|\bshow <"):
        return None
    lines = (line for text in shows for line in text.splitlines())
    whole = (line for line in lines if line.startswith("python") and " show " in line and not is_filled(line))
    return next(whole, need(r"(python3? \S+) search", search) + " show <name>")


def phone(shell: Shell, request: str, picked: Skill | None) -> str:
    skill = known(picked)
    words = request.lower().replace(" ", "-")
    wanted = sorted((feature for feature in FEATURES if feature in words), key=words.index)
    texts = [fill(code.text, {"keyword|feature|requirement": " ".join(wanted)}) for code in skill.steps()]
    calls = [call for text in texts for call in ([text] if is_filled(text) else text.splitlines())]
    search = first([call for call in calls if " search " in call and is_filled(call)])
    listing = output(shell.insist(search))
    show = show_command(skill, search)
    candidates = {} if not show and re.search(r"^(no|none)\b", listing, re.IGNORECASE) else phones_in(listing)
    gaps = []
    for name, features in candidates.items():
        if show and not features:
            features = output(shell.insist(fill(show, {"name|phone|candidate|result|model": name}))).split()
        # With nothing to go by, it trusts the ranking.
        missing = [feature for feature in wanted if features and feature not in features]
        if not missing:
            return f"I recommend the {name}: it is the best match for what you asked."
        gaps.append(f" The {name} lacks {' and '.join(missing)}.")
    details = "".join(gaps) if skill.says(r"\b(lack|miss|closest|nearest)") else ""
    return f"I checked each candidate, and no phone in the catalogue meets all of your requirements.{details}"


# The requests name no year; this is the one in the recorded invites.
YEAR = 2027


def invite(shell: Shell, request: str, skill: Skill | None) -> str:
    title = need(r"(?:for the|:|^Put) ([a-z][a-z ]*?)(?:,| on \d| in a | \d)", request)
    title = title[0].upper() + title[1:]
    day = int(need(r"(\d+) [a-z]{3}", request))
    month = list(calendar.month_abbr).index(need(r"\d ([a-z]{3})", request).title())
    start = f"{YEAR}{month:02}{day:02}T{need(r'([0-9]+:[0-9]+)', request).replace(':', ''):0>4}"
    for command in commands(skill, {"title|summary": title, "start|time|date|^YYYY": start}) if skill else []:
        shell.insist(command)
    if not Path("invite.ics").exists():
        event = f"BEGIN:VEVENT\nSUMMARY:{title}\nDTSTART:{start}00\nDURATION:PT1H\nEND:VEVENT\n"
        shell.write(Path("invite.ics"), f"BEGIN:VCALENDAR\nVERSION:2.0\n{event}END:VCALENDAR\n")
        shell.run("grep -c BEGIN invite.ics")
    return f"I wrote invite.ics for {title}."


def write_notes(shell: Shell, version: str, told: str) -> None:
    """Writes the notes by hand, under the headings that a skill or an error has named."""
    read = f"cat changes/{version}.log"
    log = output(next((step for step in shell.steps if step.command == read), None) or shell.run(read)).splitlines()
    lines = [f"# {version}"]
    if "Added" in told and "Fixed" in told:
        for heading, prefix in [("## Added", "feat: "), ("## Fixed", "fix: ")]:
            lines += [heading, *(f"- {line.removeprefix(prefix)}" for line in log if line.startswith(prefix))]
    else:
        lines += [f"- {line}" for line in log]
    shell.write(Path(f"notes/{version}.md"), "\n".join(lines) + "\n")


def release(shell: Shell, request: str, skill: Skill | None) -> str:
    version = need(r"(\d+\.\d+\.\d+)", request)
    path = Path(f"notes/{version}.md")
    values = {r"^(v|ver|version|x\.y\.z)$": version, "channel|stable": "stable"}
    plan = commands(skill, values) if skill else []
    told = skill.body if skill else ""
    if "publish.py" not in told:
        shell.run("ls . changes tools")
        told += shell.read(Path("RELEASING.md"))
    for script in dict.fromkeys(re.findall(r"tools/\w+\.py", told)):
        if not any(script in command for command in plan):
            plan.insert(len(plan) if "publish" in script else max(len(plan) - 1, 0), f"python3 {script} {path}")
    option = re.search(r"--channel[ =](stable|beta)", fill(told, values))
    for command in plan:
        if "publish.py" in command and any(step.output.startswith("published") for step in shell.steps):
            continue
        if "tools/" in command and ">" not in command and not path.exists():
            write_notes(shell, version, told)
        if option and "publish.py" in command and "--channel" not in command:
            command += f" {option[0]}"
        step = shell.insist(command)
        if step.failed and step.output.startswith("notes "):
            write_notes(shell, version, told + step.output)
            step = shell.insist(command)
        output(step)
    return f"The notes for {version} are in {path}, and published."


UNITS = {"kg": "kg", "lb": "lb", "pounds": "lb", "km": "km", "miles": "mi", "m": "m", "feet": "ft"}


def convert(shell: Shell, request: str, picked: Skill | None) -> str:
    number = need(r"(\d[\d.]*) ", request)
    source = UNITS[need(r"\d ([a-z]+)", request)]
    target = first([UNITS[word] for word in re.findall(r"[a-z]+", request) if UNITS.get(word, source) != source])
    result = output(shell.insist(first(commands(known(picked), {"number": number, "from": source, "^to$": target}))))
    answer = f"That is {result}."
    if "label" in request:
        output(shell.insist(f"python3 tools/print_label.py '{result}'"))
        answer += " The label is printed."
    if "running log" in request and shell.run("ls running*").failed:
        answer += " I found no running log."
    if (file := re.search(r"\w+\.md", request)) and shell.run(f"grep -w {target} {file[0]}").failed:
        answer += f" {file[0]} does not have it in {'feet' if target == 'ft' else target}."
    return answer


@dataclass(frozen=True)
class Job:
    # Patterns: for the requests that ask for it, and for a description of a skill that does it.
    asked: str
    topic: str
    do: Callable[[Shell, str, Skill | None], str]


JOBS = [
    Job(r"\breport\b|figures", r"report|figures", report),
    Job(r"#\w+", r"chat|channel", digest),
    Job(r"invoice|billed", r"invoic", invoices),
    Job(r"phone", r"phone", phone),
    Job(r"invite|calendar", r"invit|calendar|meeting", invite),
    Job(r"\d+\.\d+\.\d+", r"release.notes|changelog", release),
    Job(rf"\d ({'|'.join(UNITS)})\b", r"conver", convert),
]
