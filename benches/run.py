#!/usr/bin/env python3
"""Times skill-guardian beside its references, and prints a Markdown table. See docs/speed.md."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import queries
import scans
import usage
from harness import Figure, require, skills_below

# Each part, and the options that it needs.
PARTS = {
    "scan": ["large"],
    "whole": ["whole"],
    "check": ["corpus", "agnix"],
    "list": ["corpus", "openclaw"],
    "plugin": ["corpus"],
    "usage": ["corpus"],
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of skill-guardian")
    parser.add_argument("--large", type=Path, help="a folder with 10,000 distinct skills")
    parser.add_argument("--whole", type=Path, help="a folder with about 1,000 skills and their supporting files")
    parser.add_argument("--corpus", type=Path, help="a folder with about 1,000 skills")
    parser.add_argument("--agnix", type=Path, help="agnix 0.59.3, to compare `check`, `status` and `find` with")
    parser.add_argument("--openclaw", action="store_true", help="compare `list` with the openclaw on PATH")
    parser.add_argument("--only", nargs="+", choices=PARTS, help="the parts to run (default: all whose options are given)")
    parser.add_argument("--megabytes", type=int, default=1000, help="of transcripts in each format (default: 1000)")
    parser.add_argument("--rounds", type=int, default=7, help="slow work gets at most 3, and quick work 3 times as many (default: 7)")
    return parser.parse_args()


def chosen_parts(arguments: argparse.Namespace) -> list[str]:
    possible = [part for part, needs in PARTS.items() if all(getattr(arguments, option) for option in needs)]
    for part in arguments.only or []:
        require(part in possible, f"the part `{part}` needs --{' and --'.join(PARTS[part])}")
    require(bool(possible), "give --large, --whole or --corpus")
    return arguments.only or possible


def measure(part: str, scratch: Path, arguments: argparse.Namespace) -> Iterator[Figure]:
    binary = arguments.binary.resolve()
    skills = skills_below(getattr(arguments, PARTS[part][0]))
    rounds = arguments.rounds
    match part:
        case "scan":
            return scans.large(binary, scratch, skills, rounds)
        case "whole":
            return scans.whole(binary, scratch, skills, rounds)
        case "check":
            return queries.against_agnix(binary, scratch, skills, rounds * 3, arguments.agnix.resolve())
        case "list":
            return queries.against_openclaw(binary, scratch, skills)
        case "plugin":
            return queries.plugin(binary, scratch, skills, rounds * 3)
        case _:
            return usage.each_format(binary, scratch, skills, rounds, arguments.megabytes)


def main() -> int:
    arguments = parse_arguments()
    parts = chosen_parts(arguments)
    is_any_missed = False
    print("| Work | Measured | Reference | Ratio | Target, at most |\n|---|---|---|---|---|")
    for part in parts:
        with tempfile.TemporaryDirectory() as scratch:
            for figure in measure(part, Path(scratch) / part, arguments):
                target = figure.target + (" (missed)" if figure.is_missed else "")
                print(f"| {figure.work} | {figure.measured} | {figure.reference} | {figure.ratio} | {target} |", flush=True)
                is_any_missed |= figure.is_missed
    return 1 if is_any_missed else 0


if __name__ == "__main__":
    sys.exit(main())
