"""Times sheaf beside its peers on seeded data, and prints a Markdown table.

The exit status is 1 if a contender fails or two outputs disagree. A missed target is only reported.
"""

import argparse
import sys
import textwrap
from dataclasses import replace
from pathlib import Path

from harness import chart, report
from harness.cases import Case, Run
from harness.catalog import Catalog
from harness.groups import GROUPS
from harness.programs import Programs
from harness.results import Result
from harness.runner import Runner
from harness.workspace import PROJECT, SCRATCH, BenchError, remove

QUICK_SHRINK = 4


def describe_groups() -> str:
    lines = ["groups and their cases:"]
    for group, cases in GROUPS.items():
        names = " ".join(case.name for case in cases(Catalog(seed=0)))
        lines += textwrap.wrap(
            names, 78, initial_indent=f"  {group:9}", subsequent_indent=" " * 11,
            break_on_hyphens=False,
        )
    return "\n".join(lines)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog=describe_groups(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="*", default=["main"], metavar="NAME", help="groups or cases (main)")
    add("--quick", action="store_true", help="a quarter of the data, and no Hadoop jobs")
    add("--shrink", type=int, default=1, metavar="N", help="divide the sizes by N (1)")
    add("--no-peers", action="store_true", help="time sheaf alone and check nothing, for tuning")
    add("--seed", type=int, default=1, help="of the generated data (1)")
    add("--json", type=Path, metavar="FILE", help="also write the results here")
    add("--chart", type=Path, metavar="FILE", help="draw the speed-ups as SVG")
    add("--build", type=Path, default=PROJECT / "build/release", metavar="DIR",
        help="where sheaf's programs are (build/release)")
    return parser


def select_cases(names: list[str], catalog: Catalog) -> list[Case]:
    """Raises KeyError for an unknown name."""
    groups = {name: cases(catalog) for name, cases in GROUPS.items()}
    by_name = groups | {case.name: [case] for cases in groups.values() for case in cases}
    return [case for name in names for case in by_name[name]]


def without_unwanted_rivals(case: Case, options: argparse.Namespace) -> Case:
    def unwanted(rival: Run) -> bool:
        return bool(
            (options.no_peers and rival.program.is_peer)
            or (options.quick and rival.label == "Hadoop")
        )

    return replace(case, targets=[target for target in case.targets if not unwanted(target.rival)])


def run_cases(cases: list[Case], runner: Runner) -> list[Result]:
    """Prints rows as they are measured. A failed case is reported, and the rest still run."""
    results = []
    print(report.TABLE_HEADER, flush=True)
    for case in cases:
        try:
            results.append(runner.run(case))
            print(*report.table_rows(results[-1]), sep="\n", flush=True)
        except (BenchError, OSError) as error:
            print(f"{case.name}: {error}", file=sys.stderr)
    return results


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    catalog = Catalog(options.seed, QUICK_SHRINK if options.quick else options.shrink)
    try:
        cases = select_cases(options.names, catalog)
    except KeyError as name:
        parser.error(f"no group or case is called {name}\n{describe_groups()}")
    cases = [without_unwanted_rivals(case, options) for case in cases]

    runner = Runner(Programs(options.build), check_outputs=not options.no_peers)
    SCRATCH.mkdir(parents=True, exist_ok=True)
    try:
        results = run_cases(cases, runner)
    finally:
        remove(SCRATCH)

    if options.json:
        options.json.write_text(report.as_json(results, catalog), encoding="utf-8")
    if options.chart:
        options.chart.write_text(chart.as_svg(results), encoding="utf-8")
    return 0 if len(results) == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
