"""The headline workloads, each against its best peer."""

from dataclasses import replace

from .. import contenders as run
from ..cases import Beats, Case
from ..catalog import Catalog
from ..contenders import MIB, Conversion
from ..digests import hadoop_pairs, lines_in_any_order

# What sheaf may use beyond --memory.
MEMORY_ALLOWANCE = 32 * MIB

# The generator gives this word the same low frequency at every seed.
RARE_WORD = "winnowing"


def cases(data: Catalog) -> list[Case]:
    conversion = Conversion(data.pages)
    budget = max(data.scaled(256 * MIB), 128 * MIB)  # DuckDB fails to sort in 64 MiB
    workloads = [
        Case(
            "text",
            run.sheaf("wordcount", data.text),
            [
                Beats(run.duckdb_wordcount(data.text), 5),
                Beats(run.hadoop_wordcount(data.text), None),
            ],
        ),
        Case(
            "wide",
            run.sheaf("wordcount", data.wide),
            [Beats(run.duckdb_wordcount(data.wide), 3, in_no_more_memory=True)],
        ),
        Case(
            "small",
            run.sheaf("wordcount", data.small),
            [Beats(run.duckdb_wordcount(data.small, small_files=True), 5)],
        ),
        Case("sort", run.sheaf("sort", data.lines), [Beats(run.duckdb_sort(data.lines), 4)]),
        Case(
            "spill",
            run.sheaf_sort_within(budget, data.lines),
            [Beats(run.duckdb_sort(data.lines, memory=budget), 3)],
            max_rss=budget + MEMORY_ALLOWANCE,
        ),
        Case(
            "convert",
            run.sheaf_convert(conversion),
            [Beats(run.java_convert(conversion), 4), Beats(run.hadoop_convert(conversion), 10)],
            hadoop_pairs,
        ),
        Case(
            "grep",
            run.sheaf("grep", data.text, "-F", "-e", RARE_WORD),
            [Beats(run.ripgrep(data.text, "-F", RARE_WORD), 0.9)],
            lines_in_any_order,
        ),
        Case(
            "tiny",
            run.sheaf("wordcount", data.tiny),
            [Beats(run.duckdb_wordcount(data.tiny, small_files=True), 2)],
        ),
    ]
    return [replace(case, synced=run.synced(case.subject)) for case in workloads]
