"""The systems that a release is built for, under the names that Rust, Node and Python give them."""

from __future__ import annotations

from dataclasses import dataclass


class PackagingError(Exception):
    """Says what is wrong, and how to mend it."""


@dataclass(frozen=True)
class Platform:
    target: str
    os: str
    cpu: str
    wheel_cpu: str

    @property
    def name(self) -> str:
        return f"{self.os}-{self.cpu}"

    @property
    def program(self) -> str:
        return "skill-guardian.exe" if self.os == "win32" else "skill-guardian"


PLATFORMS = {
    platform.target: platform
    for platform in [
        Platform("x86_64-unknown-linux-gnu", "linux", "x64", "x86_64"),
        Platform("aarch64-unknown-linux-gnu", "linux", "arm64", "aarch64"),
        Platform("x86_64-apple-darwin", "darwin", "x64", "x86_64"),
        Platform("aarch64-apple-darwin", "darwin", "arm64", "arm64"),
        Platform("x86_64-pc-windows-msvc", "win32", "x64", "amd64"),
        Platform("aarch64-pc-windows-msvc", "win32", "arm64", "arm64"),
    ]
}
