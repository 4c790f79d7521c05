"""Runs `sheaf bench` on four shapes of input, and checks its estimates against measurements."""

import json
from dataclasses import replace
from typing import Any

from harness.catalog import Catalog
from harness.datasets import Dataset
from harness.programs import Program, Programs, output_of
from harness.workspace import PROJECT

PROGRAMS = Programs(PROJECT / "build/release")
STRATEGIES = ("directory", "file", "size", "combine", "pack")
# Sleeps a millisecond for each line, so that 16 of them need no more cores than one.
SLEEPER = "sleep $(($(wc -l)))e-3"


def trials(job: str, data: Dataset, *options: str) -> dict[str, Any]:
    data.load(PROGRAMS)
    arguments = ["bench", job, str(data.path), "--json", "--no-sync", *options]
    report = json.loads(output_of(PROGRAMS.command(Program.SHEAF, arguments)))
    return {trial["strategy"]: trial for trial in report["strategies"]}


def compare_shapes(data: Catalog) -> None:
    even = data.tree("narrow-text", 250)
    shapes = {
        "Even": even,
        "One huge directory": replace(even, skew_percent=90),
        "Many tiny files": data.small_files(50_000, directories=1_000),
        "One huge file": replace(even, directories=1, files_each=1),
    }
    print("| Shape | Helping |", " | ".join(STRATEGIES), "|\n|---|---|" + "--:|" * len(STRATEGIES))
    for name, shape in shapes.items():
        for helping, options in (("on", ()), ("off", ("--no-helping",))):
            found = trials("wordcount", shape, "--try-size", "8M", *options)
            cells = (f"{found[strategy]['seconds']:.2f}" for strategy in STRATEGIES)
            print(f"| {name} | {helping} |", " | ".join(cells), "|", flush=True)


def check_estimate(name: str, cores: int, base: int, job: str, data: Dataset, *more: str) -> None:
    options = (*more, "--try", "file", "--repeats", "2", "--threads")
    few, many = (trials(job, data, *options, str(threads)) for threads in (base, cores))
    for strategy, trial in few.items():
        estimate, measured = trial["estimates"][str(cores)], many[strategy]["seconds"]
        print(
            f"| {name}, {strategy} | {base} to {cores} | {estimate:.2f} | {measured:.2f} "
            f"| {estimate / measured - 1:+.0%} |",
            flush=True,
        )


def main() -> None:
    data = Catalog(seed=1)
    compare_shapes(data)
    print("\n| Job | Threads | Estimated s | Measured s | Error |\n|---|---|--:|--:|--:|")
    check_estimate("wordcount", 2, 1, "wordcount", data.tree("narrow-text", 250))
    skewed = Dataset("text", 400_000, data.seed, directories=16, files_each=3, skew_percent=25)
    check_estimate("sleeping mappers", 16, 4, "stream", skewed, "--mapper", SLEEPER)


if __name__ == "__main__":
    main()
