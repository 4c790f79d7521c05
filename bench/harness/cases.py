"""What a benchmark case is: plain data that says what to run and what to expect."""

from dataclasses import dataclass

from .datasets import Dataset, Unit
from .digests import Digest, exact_bytes
from .programs import Program


@dataclass(frozen=True)
class Run:
    """One command, which leaves its result at workspace.OUTPUT."""

    label: str
    program: Program
    arguments: tuple[str, ...]
    data: Dataset
    prints_result: bool = False
    data_on_stdin: bool = False


@dataclass(frozen=True)
class Beats:
    """Target: the rival gives the same output, and takes at least `factor` times as long."""

    rival: Run
    factor: float | None = 1  # None shows the ratio without judging it
    in_no_more_memory: bool = False


@dataclass(frozen=True)
class Within:
    """Target: the subject takes at most `factor` times as long as the rival.

    With a unit, the two do different work and their times are taken per unit of input. Without
    one, their outputs must agree.
    """

    rival: Run
    factor: float | None  # None shows the ratio without judging it
    per: Unit | None = None


Target = Beats | Within


@dataclass(frozen=True)
class Case:
    name: str
    subject: Run
    targets: list[Target]
    digest: Digest | None = exact_bytes
    max_rss: int | None = None
    max_seconds: float | None = None
    # Target: the subject's own CPU time is less than that of the processes it starts.
    lighter_than_children: bool = False
    # Inputs other than the subject's own.
    more_data: tuple[Dataset, ...] = ()
    # The subject with sheaf's default of flushing its output to disk.
    synced: Run | None = None
    # Runs first, untimed. Its result is moved to workspace.PREPARED.
    preparation: Run | None = None
    keep_input: bool = True
