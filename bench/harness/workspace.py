"""Where the benchmark keeps its files."""

import os
import shutil
from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent
PROJECT = BENCH.parent

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sheaf" / "bench"
INPUTS = CACHE / "inputs"

# Lives for one invocation.
SCRATCH = CACHE / f"scratch-{os.getpid()}"
OUTPUT = SCRATCH / "output"
PREPARED = SCRATCH / "prepared"
TEMP = SCRATCH / "temp"


class BenchError(Exception):
    """A case could not be measured, or its outputs disagree."""


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def files_under(root: Path) -> list[str]:
    """In path order. Strings, because a Path for each of half a million files is slow."""
    return sorted(
        os.path.join(directory, name) for directory, _, names in os.walk(root) for name in names
    )
