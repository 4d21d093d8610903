"""Reads from a binary's own headers which systems it runs on, so that no package claims more than is true."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from platforms import PLATFORMS, PackagingError, Platform

ELF_TARGETS = {0x3E: "x86_64-unknown-linux-gnu", 0xB7: "aarch64-unknown-linux-gnu"}
MACH_O_TARGETS = {0x01000007: "x86_64-apple-darwin", 0x0100000C: "aarch64-apple-darwin"}
PE_TARGETS = {0x8664: "x86_64-pc-windows-msvc", 0xAA64: "aarch64-pc-windows-msvc"}
# What a manylinux wheel may expect of every system, as far as a Rust program needs it.
USUAL_LIBRARY = re.compile(r"(lib(c|m|dl|rt|pthread|util|gcc_s)|ld-linux[\w-]*)\.so\.\d")
# Rust's standard library runs on no older one.
OLDEST_GLIBC = (2, 17)


@dataclass(frozen=True)
class Binary:
    content: bytes
    platform: Platform
    wheel_tag: str


def read(path: Path) -> Binary:
    content = path.read_bytes()
    readers = {b"\x7fELF\x02\x01": read_elf, b"\xcf\xfa\xed\xfe": read_mach_o, b"MZ": read_pe}
    try:
        for magic, reader in readers.items():
            if content.startswith(magic):
                return reader(content)
    except (struct.error, LookupError, ValueError):
        pass
    raise PackagingError(f"{path} is not a whole program for any of {', '.join(PLATFORMS)}. Name such a build.")


def read_elf(content: bytes) -> Binary:
    (machine,) = struct.unpack_from("<H", content, 18)
    platform = PLATFORMS[ELF_TARGETS[machine]]
    libraries, versions = elf_needs(content)
    for library in libraries:
        if not USUAL_LIBRARY.fullmatch(library):
            raise PackagingError(f"the binary needs {library}, which not every Linux has. Link it statically.")
    glibcs = [glibc_release(version) for version in versions if version.startswith("GLIBC_")]
    if not glibcs:
        raise PackagingError("the binary does not use glibc, and the Linux packages say that it does. Build for -gnu.")
    major, minor = max(OLDEST_GLIBC, *glibcs)
    return Binary(content, platform, f"manylinux_{major}_{minor}_{platform.wheel_cpu}")


def glibc_release(version: str) -> tuple[int, int]:
    if version == "GLIBC_ABI_DT_RELR":
        return (2, 36)
    numbers = re.match(r"GLIBC_(\d+)\.(\d+)", version)
    if not numbers:
        raise PackagingError(f"the binary needs {version}, of an unknown glibc. Build it without --binary.")
    return (int(numbers[1]), int(numbers[2]))


def elf_needs(content: bytes) -> tuple[list[str], list[str]]:
    """The shared libraries, and the versions of their symbols, without which the loader refuses the program."""
    sht_dynamic, sht_gnu_verneed, dt_needed = 6, 0x6FFFFFFE, 1
    (table,) = struct.unpack_from("<Q", content, 40)
    entry_size, count = struct.unpack_from("<HH", content, 58)
    # Each section's type, offset, size, and the section that holds its strings.
    sections = [struct.unpack_from("<4xI16xQQI", content, table + index * entry_size) for index in range(count)]

    def string(section: int, offset: int) -> str:
        start = sections[section][1] + offset
        return content[start : content.index(b"\0", start)].decode()

    libraries, versions = [], []
    for kind, start, size, strings in sections:
        if kind == sht_dynamic:
            entries = struct.iter_unpack("<qQ", content[start : start + size])
            libraries += [string(strings, value) for tag, value in entries if tag == dt_needed]
        elif kind == sht_gnu_verneed:
            for library, first_version in linked_records(content, start):
                versions += [string(strings, name) for _, name in linked_records(content, library + first_version)]
    return libraries, versions


def linked_records(content: bytes, offset: int) -> Iterator[tuple[int, int]]:
    """Verneed and Vernaux records both end in the field that we want, and the distance to the next record."""
    while True:
        field, distance = struct.unpack_from("<II", content, offset + 8)
        yield offset, field
        if distance == 0:
            return
        offset += distance


def read_mach_o(content: bytes) -> Binary:
    cpu, count = struct.unpack_from("<4xI8xI", content)
    platform = PLATFORMS[MACH_O_TARGETS[cpu]]
    # Where LC_VERSION_MIN_MACOSX and LC_BUILD_VERSION keep the oldest system.
    version_at = {0x24: 8, 0x32: 12}
    offset = 32
    for _ in range(count):
        command, size = struct.unpack_from("<II", content, offset)
        if command in version_at:
            minor, major = struct.unpack_from("<xBH", content, offset + version_at[command])
            # From macOS 11 on, installers know only whole versions.
            if major >= 11 and minor > 0:
                major, minor = major + 1, 0
            return Binary(content, platform, f"macosx_{major}_{minor}_{platform.wheel_cpu}")
        offset += size
    raise LookupError("no oldest system")


def read_pe(content: bytes) -> Binary:
    (header,) = struct.unpack_from("<I", content, 0x3C)
    (machine,) = struct.unpack_from("<H", content, header + 4)
    platform = PLATFORMS[PE_TARGETS[machine]]
    return Binary(content, platform, f"win_{platform.wheel_cpu}")
