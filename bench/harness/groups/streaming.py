"""Jobs whose mapper and reducer are commands, against the same commands in a shell."""

import shlex

from .. import contenders as run
from ..cases import Beats, Case
from ..catalog import Catalog
from ..digests import lines_in_any_order

MAPPER = "mawk " + shlex.quote(r'{ for (i = 1; i <= NF; i++) print $i "\t1" }')
REDUCER = r"mawk -F '\t' " + shlex.quote(
    r'$1 "" != w { if (n) print w "\t" n; w = $1 ""; n = 0 } { n += $2 } '
    r'END { if (n) print w "\t" n }'
)
COUNT_LINES = "mawk 'END { print NR }'"


def cases(data: Catalog) -> list[Case]:
    text, small = data.tree("text", 200), data.small_files(10_000, directories=2_000)
    files, directories = f"{shlex.quote(str(text.path))}/*/*", f"{shlex.quote(str(small.path))}/*"
    each = shlex.quote(f'exec {COUNT_LINES} "$0"/*')
    xargs = f'printf "%s\\n" {directories} | xargs -d "\\n" -n 1 -P "$(nproc)" sh -c {each} | sort'
    return [
        Case(
            "stream",
            run.sheaf("stream", text, "--mapper", MAPPER, "--reducer", REDUCER, "--reducers", "2"),
            [Beats(run.script("pipeline", f"{MAPPER} {files} | sort | {REDUCER}", text), 2.5)],
            lines_in_any_order,
            lighter_than_children=True,
        ),
        Case(
            "stream-directories",
            run.sheaf("stream", small, "--mapper", COUNT_LINES),
            [Beats(run.script("xargs -P", xargs, small))],
        ),
    ]
