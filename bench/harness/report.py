"""Results as a Markdown table and as JSON."""

import json
import os
import platform
from collections.abc import Iterator
from dataclasses import asdict

from .catalog import Catalog
from .results import Result, Verdict
from .timing import Timing

TABLE_HEADER = (
    "| Case | Contender | Wall s | With fsync s | CPU s | Peak MiB | Ratio | Target | Result |\n"
    "|---|---|--:|--:|--:|--:|---|---|---|"
)


def table_rows(result: Result) -> Iterator[str]:
    """A row for the subject, then one for each rival with the subject's ratio to it."""
    yield _row(
        f"**{result.case}**",
        result.subject,
        result.timing,
        result.verdicts,
        synced_seconds=result.synced_wall_seconds,
    )
    for other in result.comparisons:
        yield _row("", other.rival, other.timing, other.verdicts, ratio=other.summary)


def as_json(results: list[Result], catalog: Catalog) -> str:
    machine = {
        "architecture": platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "memory_bytes": os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"),
    }
    report = {**asdict(catalog), "machine": machine, "results": list(map(asdict, results))}
    return json.dumps(report, indent=2) + "\n"


def _row(
    case: str,
    contender: str,
    timing: Timing,
    verdicts: list[Verdict],
    *,
    synced_seconds: float | None = None,
    ratio: str = "",
) -> str:
    cells = (
        case,
        contender,
        _seconds(timing.wall_seconds),
        _seconds(synced_seconds) if synced_seconds else "",
        _seconds(timing.cpu_seconds),
        str(timing.peak_rss_bytes >> 20),
        ratio,
        ", ".join(verdict.target for verdict in verdicts),
        ", ".join("met" if verdict.met else "**missed**" for verdict in verdicts),
    )
    return f"| {' | '.join(cells)} |"


def _seconds(seconds: float) -> str:
    """Three significant digits."""
    return f"{seconds:#.3g}".rstrip(".")
