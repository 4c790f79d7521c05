"""Times one command, fairly."""

import os
import shlex
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .cases import Run
from .programs import Programs
from .workspace import OUTPUT, SCRATCH, TEMP, BenchError, files_under, remove

# A command is repeated while it is below both limits of any pair: (runs, seconds spent).
# A first run can take three times as long as the next, where the hypervisor reclaims idle memory,
# so only the very slowest commands run once. Quick ones are noisy, and cheap to repeat.
REPEAT_LIMITS = ((2, 40.0), (3, 10.0), (5, 3.0), (40, 1.0))

_LOG = SCRATCH / "log"
_PEAK_RSS = SCRATCH / "peak-rss"


@dataclass(frozen=True)
class Timing:
    wall_seconds: float  # the least of all runs
    cpu_seconds: float  # of that same run
    peak_rss_bytes: int
    runs: int
    own_cpu_share: float  # the rest is its children's


class Sample(NamedTuple):
    wall: float
    cpu: float
    own_cpu_share: float


def measure(run: Run, programs: Programs) -> Timing:
    """Runs the command back to back, and leaves its last result at OUTPUT."""
    # A child inherits its parent's peak RSS, so the first run has a tiny parent: GNU time. The
    # others do without, because it adds a millisecond.
    samples = [execute(run, programs, ["time", "--format=%M", f"--output={_PEAK_RSS}"])]
    while any(
        len(samples) < runs and sum(sample.wall for sample in samples) < seconds
        for runs, seconds in REPEAT_LIMITS
    ):
        samples.append(execute(run, programs))
    best, peak = min(samples), int(_PEAK_RSS.read_text()) * 1024
    return Timing(best.wall, best.cpu, peak, len(samples), samples[-1].own_cpu_share)


def execute(run: Run, programs: Programs, wrapper: Sequence[str] = ()) -> Sample:
    command = programs.command(run.program, run.arguments)
    remove(OUTPUT)
    remove(TEMP)
    TEMP.mkdir()
    with (
        open(files_under(run.data.path)[0] if run.data_on_stdin else os.devnull, "rb") as stdin,
        open(OUTPUT if run.prints_result else os.devnull, "wb") as stdout,
        open(_LOG, "wb") as stderr,
    ):
        start = time.perf_counter()
        with subprocess.Popen(
            [*wrapper, *command], stdin=stdin, stdout=stdout, stderr=stderr
        ) as child:
            os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
            wall = time.perf_counter() - start
            own_cpu_share = _own_cpu_share(child.pid)
            _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        complaint = _LOG.read_text(errors="replace")[-2000:]
        raise BenchError(f"{run.label} failed: {shlex.join(command)}\n{complaint}")
    return Sample(wall, usage.ru_utime + usage.ru_stime, own_cpu_share)


def _own_cpu_share(zombie: int) -> float:
    fields = Path(f"/proc/{zombie}/stat").read_text().rpartition(")")[2].split()
    user, system, children_user, children_system = map(int, fields[11:15])
    return (user + system) / max(user + system + children_user + children_system, 1)
