"""Users' own C++ jobs: how quickly they build, test and run."""

import shlex
from dataclasses import replace

from .. import contenders as run
from ..cases import Beats, Case, Run
from ..catalog import Catalog
from ..datasets import Dataset
from ..digests import lines_in_any_order
from ..programs import Program
from ..workspace import PROJECT, TEMP


def cases(data: Catalog) -> list[Case]:
    harness = Run("1,000 harness runs", Program.HARNESS, (), data.tiny)
    includes = [f"-I{PROJECT / layer}/include" for layer in ("engine", "formats", "apps")]
    source = str(PROJECT / "apps/examples/starter/peak.cpp")
    compiler = ["g++", "-std=c++20", "-O2", *includes, "-c", source, "-o", str(TEMP / "peak.o")]
    build = run.script("a one-file job, g++ -O2", shlex.join(compiler), data.tiny)
    return [
        Case("harness", harness, [], None, max_seconds=1),
        Case("compile", build, [], None, max_seconds=5),
        _index(data.tree("text", 200, directories=8, each=4)),
        _join(data),
    ]


def _index(text: Dataset) -> Case:
    lines = run.read_lines(text, ", filename = true")
    postings = f"SELECT DISTINCT unnest(string_split(l, ' ')) AS w, filename FROM {lines}"
    files = "array_to_string(list_sort(list(filename)), ',')"
    query = f"SELECT w, {files} FROM ({postings}) GROUP BY w ORDER BY w"
    subject = replace(run.sheaf("index", text), program=Program.INDEX)
    return Case("index", subject, [Beats(run.duckdb(text, query), 2)])


def _join(data: Catalog) -> Case:
    orders, customers = data.dumps("orders", 250), Dataset("customers", 3_000_000, data.seed)
    arguments = run.job_arguments(
        "orders", f"orders={orders.path}", (f"customers={customers.path}",)
    )
    query = (
        f"SELECT c.id, name, amount FROM read_csv({run.glob(orders)}) o "
        f"JOIN read_csv({run.glob(customers)}) c ON o.customer = c.id ORDER BY c.id"
    )
    return Case(
        "join",
        Run("sheaf", Program.JOIN, arguments, orders),
        [Beats(run.duckdb(orders, query), None)],
        lines_in_any_order,
        more_data=(customers,),
    )
