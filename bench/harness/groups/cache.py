"""Reruns with --cache after one of 100 directories has changed, and the cost of filling it."""

import shlex

from .. import contenders as run
from ..cases import Beats, Case, Within
from ..catalog import Catalog
from ..datasets import Dataset
from ..workspace import SCRATCH, TEMP

# Python's time goes into the mapper, which prints little.
SCRIPT = """import collections, sys
shapes = collections.Counter("".join(sorted(w))[:2] for line in sys.stdin for w in line.split())
for shape, count in shapes.items(): print(f"LongValueSum:{shape}", count, sep="\\t")"""


def cases(data: Catalog) -> list[Case]:
    mapper = ("--mapper", shlex.join(["python3", "-S", "-c", SCRIPT]), "--reducer", "aggregate")
    return [
        *_reruns("script", 20, "stream", data.tree("narrow-text", 100, 100, 2), *mapper),
        *_reruns("wordcount", 3, "wordcount", data.tree("narrow-text", 10_000, 100, 2)),
    ]


def _reruns(name: str, factor: float, job: str, text: Dataset, *options: str) -> list[Case]:
    plain = run.sheaf(job, text, *options, label="no cache")
    # TEMP is emptied before each run. The other cache is filled by the first of the repeats.
    fill = run.sheaf(job, text, *options, "--cache", str(TEMP / "cache"))
    rerun = run.sheaf(job, text, *options, "--cache", str(SCRATCH / "cache"))
    change = f'set -- {shlex.quote(str(text.path))}/*; touch "$1"/*'
    return [
        Case(f"fill-{name}", fill, [Within(plain, 1.15)]),
        Case(f"rerun-{name}", run.after(change, rerun), [Beats(plain, factor)]),
    ]
