"""Short summaries of an output that are equal when two contenders gave the same answer."""

import hashlib
import json
import subprocess
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from .programs import Program, Programs, output_of
from .workspace import BenchError

Digest = Callable[[Path, Programs], str]


def exact_bytes(output: Path, _: Programs) -> str:
    return _hash(_chunks(output))


def lines_in_any_order(output: Path, _: Programs) -> str:
    return _hash(sorted(_lines(output)))


def unpacked(tool: str) -> Digest:
    def digest(output: Path, _: Programs) -> str:
        return _hash([subprocess.check_output([tool, "-dc"], input=b"".join(_chunks(output)))])

    return digest


def page_ids(output: Path, _: Programs) -> str:
    """For pages printed as JSON lines."""
    pairs = map(json.loads, _lines(output))
    return _hash(f"{pair['key']} {pair['value']['id']}\n".encode() for pair in pairs)


def hadoop_pairs(output: Path, programs: Programs) -> str:
    return _read_with_hadoop(programs, str(output))


def hadoop_values(output: Path, programs: Programs) -> str:
    """For keys whose encoding is each program's own choice. The values' order still counts."""
    return _read_with_hadoop(programs, str(output), "--values-only")


def _read_with_hadoop(programs: Programs, *arguments: str) -> str:
    parts = output_of(programs.command(Program.JAVA, ["peers.Digest", *arguments]))
    return _hash([parts.encode()])


def _chunks(output: Path) -> Iterator[bytes]:
    for part in sorted(output.glob("part-*")) if output.is_dir() else [output]:
        with part.open("rb") as file:
            while chunk := file.read(1 << 20):
                yield chunk


def _lines(output: Path) -> list[bytes]:
    return b"".join(_chunks(output)).splitlines(keepends=True)


def _hash(pieces: Iterable[bytes]) -> str:
    checksum = hashlib.sha256()
    empty = checksum.digest()
    for piece in pieces:
        checksum.update(piece)
    if checksum.digest() == empty:
        raise BenchError("the output is empty, so its agreement would prove nothing")
    return checksum.hexdigest()
