"""Awkward shapes of data, each beside its ordinary counterpart and its best peer."""

from dataclasses import replace

from .. import contenders as run
from ..cases import Beats, Case, Run, Within
from ..catalog import Catalog
from ..contenders import MIB, Conversion
from ..datasets import Dataset, Unit
from ..digests import hadoop_pairs, hadoop_values, lines_in_any_order
from .main import MEMORY_ALLOWANCE

CLIFF = 2.5
MEGABYTES = 400


def cases(data: Catalog) -> list[Case]:
    return [*_sorting(data), *_counting(data), *_converting(data), *_listing(data)]


def huge_cases(data: Catalog) -> list[Case]:
    """Apart from the rest, because it needs 30 GB of disk."""
    lines = data.one_file("random-lines", 10_000)
    budget = data.scaled(1024 * MIB)
    usual = run.sheaf_sort_within(budget, data.lines, label="a tenth of the input")
    return [
        Case(
            "sort-10x",
            run.sheaf_sort_within(budget, lines),
            [Within(usual, CLIFF, Unit.BYTE), Beats(run.duckdb_sort(lines, memory=budget))],
            max_rss=budget + MEMORY_ALLOWANCE,
            keep_input=False,
        )
    ]


def _shape(name: str, subject: Run, peer: Run, ordinary: Run, per: Unit = Unit.BYTE) -> Case:
    return Case(name, subject, [Within(ordinary, CLIFF, per), Beats(peer)])


def _sorting(data: Catalog) -> list[Case]:
    ordinary = run.sheaf("sort", data.one_file("random-lines", MEGABYTES), label="random keys")

    def sort(content: str, key: str = "l[:10]") -> Case:
        lines = data.one_file(content, MEGABYTES)
        return _shape(content, run.sheaf("sort", lines), run.duckdb_sort(lines, key=key), ordinary)

    return [
        sort("prefixed-lines", key="l"),
        sort("sorted-lines"),
        sort("reversed-lines"),
        sort("equal-lines"),
    ]


def _counting(data: Catalog) -> list[Case]:
    text = data.tree("text", MEGABYTES)
    ordinary = run.sheaf("wordcount", text, label="ordinary text")
    distinct = run.sheaf("wordcount", data.wide, label="wide text")

    def count(content: str, counterpart: Run = ordinary, indented: bool = False) -> Case:
        words = data.tree(content, MEGABYTES)
        peer = run.duckdb_wordcount(words, indented=indented)
        return _shape(content, run.sheaf("wordcount", words), peer, counterpart)

    in_parts = run.sheaf("wordcount", text, "--reducers", "1000")
    reducers = _shape("reducers-text", in_parts, run.duckdb_wordcount(text), ordinary)
    return [
        count("hot-word"),
        count("long-words"),
        count("cjk-words"),
        count("cjk-unspaced", distinct),
        count("source-code", indented=True),
        replace(reducers, digest=lines_in_any_order),
    ]


def _converting(data: Catalog) -> list[Case]:
    pages = Conversion(data.dumps("pages", MEGABYTES))
    # One part, because the part of a composite key depends on how it is encoded.
    short = Conversion(data.short_pages, parts=1)
    by_id = replace(short, key="id")
    ordinary = run.sheaf_convert(pages, label="ordinary pages")
    by_url = run.sheaf_convert(short, label="short pages by URL")

    def convert(name: str, job: Conversion, counterpart: Run, per: Unit = Unit.BYTE) -> Case:
        case = _shape(name, run.sheaf_convert(job), run.java_convert(job), counterpart, per)
        return replace(case, digest=hadoop_values if "," in job.key else hadoop_pairs)

    return [
        convert("hot-key", replace(pages, data=data.dumps("hot-key-pages", MEGABYTES)), ordinary),
        convert("huge-values", replace(pages, data=data.huge_pages()), ordinary),
        convert("reducers-convert", replace(pages, parts=1000), ordinary),
        convert("integer-key", by_id, by_url, Unit.RECORD),
        convert("composite-key", replace(short, key="site,fetch_time"), by_url, Unit.RECORD),
        convert(
            "tiny-records",
            replace(by_id, data=data.dumps("readings", 100), record="Reading"),
            run.sheaf_convert(by_id, label="short pages by id"),
            Unit.RECORD,
        ),
        convert(
            "nested-records",
            replace(short, data=data.dumps("outlines", 250), record="Outline"),
            by_url,
        ),
    ]


def _listing(data: Catalog) -> list[Case]:
    ordinary = run.sheaf("wordcount", data.small, label="50 files a directory")

    def count(name: str, files: Dataset) -> Case:
        peer = run.duckdb_wordcount(files, small_files=True)
        return _shape(name, run.sheaf("wordcount", files), peer, ordinary, Unit.FILE)

    return [
        count("many-directories", data.small_files(50_000, directories=50_000)),
        count("one-directory", data.small_files(500_000, directories=1)),
    ]
