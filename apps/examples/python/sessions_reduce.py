#!/usr/bin/env python3
"""Prints "USER TAB START TAB REQUESTS" for each session. A user's times must arrive in order:

sheaf run stream LOGS --mapper 'python3 sessions_map.py' --reducer 'python3 sessions_reduce.py' \\
    --key-fields 2 --partition-by=-k1,1 --sort-by='-k1,1 -k2,2n'
"""

import sys
from collections.abc import Iterable, Iterator
from itertools import groupby

GAP = 1800


def sessions(times: Iterable[int]) -> Iterator[tuple[int, int]]:
    start = last = requests = 0
    for time in times:
        if requests and time - last > GAP:
            yield start, requests
            requests = 0
        if not requests:
            start = time
        last = time
        requests += 1
    yield start, requests


rows = (line.split() for line in sys.stdin)
for user, own_rows in groupby(rows, key=lambda row: row[0]):
    for start, requests in sessions(int(row[1]) for row in own_rows):
        print(f"{user}\t{start}\t{requests}")
        print("reporter:counter:Sessions,Found,1", file=sys.stderr)
