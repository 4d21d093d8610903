"""What goes into each package. The same files always give the same bytes."""

from __future__ import annotations

import base64
import gzip
import hashlib
import io
import json
import re
import stat
import tarfile
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

from binaries import Binary
from cargo import CHECKOUT, Crate
from platforms import PLATFORMS, PackagingError

# The first day of 2000. Zip files know no date before 1980.
FILE_TIME = 946_684_800


@dataclass(frozen=True)
class Member:
    name: str
    content: bytes
    mode: int = 0o644


@dataclass(frozen=True)
class Release:
    project: Crate
    binary: Binary
    licences: dict[str, bytes]
    compression: int

    def write_all(self, out: Path) -> list[Path]:
        return [self.npm_launcher(out), self.npm_binary(out), self.wheel(out), self.archive(out)]

    def npm_launcher(self, out: Path) -> Path:
        name, version = self.project.name, self.project.version
        fields: dict[str, object] = {
            "description": self.project.description,
            "bin": {name: "launcher.js"},
            "engines": {"node": ">=18"},
            "optionalDependencies": {f"{name}-{platform.name}": version for platform in PLATFORMS.values()},
        }
        members = [
            Member("package/launcher.js", (CHECKOUT / "packaging/launcher.js").read_bytes(), 0o755),
            Member("package/README.md", readme()),
            Member("package/LICENSE", self.licences["LICENSE"]),
        ]
        return self.npm_package(out, name, fields, members)

    def npm_binary(self, out: Path) -> Path:
        platform = self.binary.platform
        fields: dict[str, object] = {
            "description": f"The {platform.name} program of {self.project.name}. Install {self.project.name} instead.",
            "os": [platform.os],
            "cpu": [platform.cpu],
            # Yarn would otherwise keep the program inside a zip file.
            "preferUnplugged": True,
        }
        if platform.os == "linux":
            fields["libc"] = ["glibc"]
        members = [self.program_in("package/bin"), *self.licences_in("package")]
        return self.npm_package(out, f"{self.project.name}-{platform.name}", fields, members)

    def npm_package(self, out: Path, name: str, fields: dict[str, object], members: list[Member]) -> Path:
        manifest = {"name": name, "version": self.project.version, "license": self.project.licence, **fields}
        if self.project.repository:
            manifest["repository"] = {"type": "git", "url": self.project.repository}
        members = [Member("package/package.json", f"{json.dumps(manifest, indent=2)}\n".encode()), *members]
        return self.write_tar(out / f"{name}-{self.project.version}.tgz", members)

    def wheel(self, out: Path) -> Path:
        """It holds no Python. Installers put the program itself among an environment's commands."""
        version = python_version(self.project.version)
        stem = f"{self.project.name.replace('-', '_')}-{version}"
        tag = f"py3-none-{self.binary.wheel_tag}"
        metadata = [
            "Metadata-Version: 2.4",
            f"Name: {self.project.name}",
            f"Version: {version}",
            f"Summary: {self.project.description}",
            f"License-Expression: {self.project.licence}",
            *(f"License-File: {name}" for name in self.licences),
            "Description-Content-Type: text/markdown",
        ]
        if self.project.repository:
            metadata.append(f"Project-URL: Source, {self.project.repository}")
        wheel = ["Wheel-Version: 1.0", f"Generator: {self.project.name}", "Root-Is-Purelib: false", f"Tag: {tag}"]
        members = [
            self.program_in(f"{stem}.data/scripts"),
            *self.licences_in(f"{stem}.dist-info/licenses"),
            Member(f"{stem}.dist-info/METADATA", as_lines(metadata) + b"\n" + readme()),
            Member(f"{stem}.dist-info/WHEEL", as_lines(wheel)),
        ]
        record = f"{stem}.dist-info/RECORD"
        members.append(Member(record, as_lines([*map(record_row, members), f"{record},,"])))
        return self.write_zip(out / f"{stem}-{tag}.whl", members)

    def archive(self, out: Path) -> Path:
        stem = f"{self.project.name}-{self.project.version}-{self.binary.platform.name}"
        members = [self.program_in(stem), Member(f"{stem}/README.md", readme()), *self.licences_in(stem)]
        if self.binary.platform.os == "win32":
            return self.write_zip(out / f"{stem}.zip", members)
        return self.write_tar(out / f"{stem}.tar.gz", members)

    def program_in(self, folder: str) -> Member:
        return Member(f"{folder}/{self.binary.platform.program}", self.binary.content, 0o755)

    def licences_in(self, folder: str) -> list[Member]:
        return [Member(f"{folder}/{name}", text) for name, text in self.licences.items()]

    def write_tar(self, path: Path, members: list[Member]) -> Path:
        with gzip.GzipFile(path, "wb", self.compression, mtime=0) as file, tarfile.open(fileobj=file, mode="w") as tar:
            for member in members:
                entry = tarfile.TarInfo(member.name)
                entry.size = len(member.content)
                entry.mode = member.mode
                entry.mtime = FILE_TIME
                tar.addfile(entry, io.BytesIO(member.content))
        return path

    def write_zip(self, path: Path, members: list[Member]) -> Path:
        unix = 3
        with zipfile.ZipFile(path, "w") as archive:
            for member in members:
                entry = zipfile.ZipInfo(member.name, time.gmtime(FILE_TIME)[:6])
                entry.create_system = unix
                entry.external_attr = (stat.S_IFREG | member.mode) << 16
                archive.writestr(entry, member.content, zipfile.ZIP_DEFLATED, self.compression)
        return path


def readme() -> bytes:
    return (CHECKOUT / "README.md").read_bytes()


def as_lines(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def record_row(member: Member) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(member.content).digest()).rstrip(b"=").decode()
    return f"{member.name},sha256={digest},{len(member.content)}"


def python_version(version: str) -> str:
    parts = re.fullmatch(r"(\d+\.\d+\.\d+)(?:-(alpha|beta|rc)\.(\d+))?", version)
    if not parts:
        raise PackagingError(f"Python has no version like {version}. In Cargo.toml, use 1.2.3 or 1.2.3-rc.1.")
    release, stage, number = parts.groups()
    return release + {"alpha": "a", "beta": "b", "rc": "rc"}[stage] + number if stage else release
