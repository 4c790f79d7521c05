"""Listing and splitting a million files."""

import shlex

from .. import contenders as run
from ..cases import Case, Run, Within
from ..catalog import Catalog
from ..datasets import Dataset, Unit
from ..programs import Program

BYTES_PER_FILE = 200


def cases(data: Catalog) -> list[Case]:
    count = data.scaled(1_000_000)
    files = Dataset("text", 100 * count, data.seed, count // 500, 500)
    arguments = ("plan", "wordcount", str(files.path))
    find = run.script("find", f"find {shlex.quote(str(files.path))} -printf '%s'", files)
    return [
        Case(
            "plan",
            Run("sheaf", Program.SHEAF, arguments, files, prints_result=True),
            [Within(find, 1.2, Unit.FILE)],
            None,
            max_rss=BYTES_PER_FILE * count,
        )
    ]
