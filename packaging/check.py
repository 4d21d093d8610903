#!/usr/bin/env python3
"""Installs the packages in a folder into empty prefixes, as a user would, and tries them with no Rust in PATH."""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
IS_WINDOWS = os.name == "nt"
PATIENCE = 300


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        sys.exit(f"error: {otherwise}")


def find(program: str, folder: Path | None = None) -> str:
    return shutil.which(program, path=folder) or sys.exit(f"error: {program} is not in {folder or 'PATH'}.")


@dataclass(frozen=True)
class Packages:
    launcher: str
    binary: str
    wheel: str
    archive: Path

    @staticmethod
    def read(folder: Path) -> Packages:
        files = []
        for line in (folder / "SHA256SUMS").read_text().splitlines():
            digest, name = line.split("  ")
            files.append(folder / name)
            expect(hashlib.sha256(files[-1].read_bytes()).hexdigest() == digest, f"{name} has another checksum.")
        # A digit sorts before a platform's name.
        launcher, binary = sorted(str(file) for file in files if file.suffix == ".tgz")
        (wheel,) = (str(file) for file in files if file.suffix == ".whl")
        (archive,) = (file for file in files if file.suffix in (".gz", ".zip"))
        return Packages(launcher, binary, wheel, archive)


class User:
    """A new home with OpenClaw's folder. Its PATH has Node.js and a shell, and nothing else."""

    def __init__(self, home: Path) -> None:
        self.home = home
        (home / ".openclaw").mkdir(parents=True)
        shutil.copytree(CHECKOUT / "examples/skills", home / "skills")
        if IS_WINDOWS:
            path = str(Path(find("node")).parent)
        else:
            path = str(home / "tools")
            os.mkdir(path)
            for program in ("node", "sh"):
                os.symlink(find(program), Path(path, program))
        system = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP")
        self.environment = {name: os.environ[name] for name in system if name in os.environ}
        self.environment |= {"HOME": str(home), "USERPROFILE": str(home), "PATH": path}
        self.environment |= {"LOCALAPPDATA": str(home / "local"), "APPDATA": str(home / "roaming")}

    def run(self, *words: str | Path, status: int = 0, stdin: str = "") -> str:
        """Returns stdout, or stderr where a failure is expected."""
        ran = subprocess.run(
            words,
            cwd=self.home,
            env=self.environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
            check=False,
        )
        expect(ran.returncode == status, f"{words} ended with {ran.returncode}:\n{ran.stdout}{ran.stderr}")
        return ran.stderr if status else ran.stdout

    def scan(self, *program: str | Path) -> None:
        guides = tempfile.mkdtemp(dir=self.home)
        report = self.run(*program, "scan", "--root", "skills", "--out", guides)
        expect("weather" in report and any(Path(guides).glob("[0-9]*.md")), f"{program} did not scan:\n{report}")

    def named_program(self, *program: str | Path) -> Path:
        """The one program that the gate, the job and the chat skill are told to call."""
        snippet = json.loads(self.run(*program, "gate", "--print-config"))
        named = Path(snippet["security"]["installPolicy"]["exec"]["command"])
        job = self.run(*program, "schedule", "install", "--dry-run")
        self.run(*program, "install-skill")
        skill = (self.home / ".openclaw/skills/skill-guardian/SKILL.md").read_text(encoding="utf-8")
        for text in (job, skill):
            expect(str(named) in text, f"the gate names {named}, and this does not:\n{text}")
        return named


def npm(user: User, packages: Packages) -> None:
    for package in (packages.launcher, packages.binary):
        with tarfile.open(package) as tar:
            manifest = tar.extractfile("package/package.json")
            expect(manifest and "scripts" not in json.load(manifest), f"{package} has an install script.")
    prefix = user.home / "prefix"
    options = ["--global", "--offline", "--prefix", str(prefix)]
    user.run(find("npm"), "install", *options, packages.launcher)
    program = find("skill-guardian", prefix if IS_WINDOWS else prefix / "bin")
    expect("is missing" in user.run(program, "--version", status=2), "the launcher alone does not say what it lacks.")

    user.run(find("npm"), "install", *options, packages.launcher, packages.binary)
    user.scan(program)
    expect("--no-such-flag" in user.run(program, "--no-such-flag", status=2), "the launcher lost stderr.")
    request = {"protocolVersion": 1, "targetType": "plugin"}
    answer = json.loads(user.run(program, "gate", stdin=json.dumps(request)))
    expect(answer["decision"] == "allow", f"the launcher did not pass on stdin: {answer}")
    if sys.platform != "win32":
        # `watch` ends well on the first two, and does not catch the third.
        for sent, status in [(signal.SIGTERM, 0), (signal.SIGINT, 0), (signal.SIGHUP, -signal.SIGHUP)]:
            ended = signal_watch(user, program, sent)
            expect(ended == status, f"after {sent.name} the launcher ended with {ended}, not {status}.")
    named = user.named_program(program)
    shutil.rmtree(prefix)
    expect(named.exists(), f"{named} is named, and went with the package.")
    user.scan(named)


def signal_watch(user: User, program: str, sent: signal.Signals) -> int:
    words = [program, "watch", "--root", "skills", "--out", sent.name]
    pipe, nothing = subprocess.PIPE, subprocess.DEVNULL
    watch = subprocess.Popen(words, cwd=user.home, env=user.environment, stdin=nothing, stdout=pipe, stderr=pipe)
    expect(watch.stdout and watch.stdout.readline(), "`watch` gave no first report.")
    watch.send_signal(sent)
    # The pipes close only when the program has ended too.
    watch.communicate(timeout=PATIENCE)
    return watch.returncode


def npx(user: User, packages: Packages) -> None:
    files = ["--package", packages.launcher, "--package", packages.binary]
    once(user, find("npx"), "--offline", "--yes", "--cache", user.home / "cache", *files, "skill-guardian")


def uvx(user: User, packages: Packages) -> None:
    options = ["--offline", "--python", sys.executable, "--cache-dir", str(user.home / "cache")]
    once(user, find("uvx"), *options, "--from", packages.wheel, "skill-guardian")


def once(user: User, *program: str | Path) -> None:
    """For the tools that run a package from their cache."""
    user.scan(*program)
    named = user.named_program(*program)
    shutil.rmtree(user.home / "cache")
    expect(named.exists(), f"{named} is named, and went with the cache.")
    user.scan(named)


def pip(user: User, packages: Packages) -> None:
    venv = user.home / "venv"
    user.run(sys.executable, "-m", "venv", venv)
    programs = venv / ("Scripts" if IS_WINDOWS else "bin")
    user.run(find("pip", programs), "install", "--no-index", packages.wheel)
    in_place(user, find("skill-guardian", programs))


def archive(user: User, packages: Packages) -> None:
    shutil.unpack_archive(packages.archive, user.home / "opt")
    (folder,) = (user.home / "opt").iterdir()
    licences = (folder / "THIRD-PARTY-LICENSES").read_text(encoding="utf-8")
    expect((folder / "LICENSE").is_file() and "wasmtime" in licences, "the archive lacks a licence.")
    in_place(user, find("skill-guardian", folder))


def in_place(user: User, program: str) -> None:
    """For a program that an upgrade replaces where it is."""
    user.scan(program)
    named = user.named_program(program)
    expect(named.samefile(program), f"{named} is named in place of {program}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=CHECKOUT / "target/packages")
    packages = Packages.read(parser.parse_args().folder.resolve())
    for route in (npm, npx, pip, uvx, archive):
        if route is uvx and not shutil.which("uvx"):
            print("uvx: not tried, since it is not in PATH")
            continue
        with tempfile.TemporaryDirectory() as home:
            route(User(Path(home).resolve()), packages)
        print(f"{route.__name__}: installs, scans, and names a program that lasts", flush=True)


if __name__ == "__main__":
    main()
