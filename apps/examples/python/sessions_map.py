#!/usr/bin/env python3
"""Turns lines of "SECONDS USER" into "USER TAB SECONDS", which is all key."""

import sys

for line in sys.stdin:
    words = line.split()
    if len(words) == 2 and words[0].isdigit():
        print(f"{words[1]}\t{words[0]}")
    else:
        print("reporter:counter:Sessions,BadLines,1", file=sys.stderr)
