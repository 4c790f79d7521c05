"""Runs commands on one small table."""

import csv
import io
import shlex
from decimal import Decimal

from support import Case, json_lines

CUT = "--split size --split-size 30000 --threads 2"


def column(*cells, separator=","):
    """A table whose first column is n, with cell i on line i + 2."""
    return f"n{separator}k\n" + "".join(f"{cell}{separator}a\n" for cell in cells)


class Table(Case):
    """Each method writes `data` to the file `name`, or pipes it in if that is `-`."""

    def on(self, data, command, flags, name):
        data = data.encode() if isinstance(data, str) else data
        if name != "-":
            self.write({name: data})
        stdin = data if name == "-" else b""
        return self.call(*command.split(), name, *shlex.split(flags), stdin=stdin)

    def output(self, data, command, flags="", name="in.csv"):
        done = self.on(data, command, flags, name)
        self.assertEqual(done.returncode, 0, done.err)
        self.summary = done.err
        return done.out

    def group(self, data, flags, name="in.csv"):
        return self.output(data, "run group", flags, name)

    def sorted_cells(self, cells, flags, command="run sort"):
        printed = self.output(column(*cells), command, flags + " --writer csv")
        return [row["n"] for row in csv.DictReader(io.StringIO(printed))]

    def reads(self, data, table, flags="", name="in.csv"):
        """The first row of `table` is its header."""
        with self.subTest(data=data[:100], flags=flags, name=name):
            printed = self.output(data, "run convert", flags + " --writer jsonl", name)
            wanted = [dict(zip(table[0], row)) for row in table[1:]]
            self.assertEqual(json_lines(printed), wanted)

    def sums(self, data, total, flags="", name="in.csv"):
        with self.subTest(data=data[:100], flags=flags, name=name):
            self.assertEqual(Decimal(self.group(data, flags + " --sum n", name)), Decimal(total))

    def stops(self, data, pattern, flags="", name="in.csv"):
        with self.subTest(data=data[:100], flags=flags, name=name):
            done = self.on(data, "run group", flags, name)
            self.assertEqual((done.returncode, done.out), (1, ""), done.err)
            self.assertRegex(done.err, pattern)
            self.assertNotRegex(done.err, "[\0-\x08\x0b-\x1f\x7f\ufffd]")
            self.assertLess(len(done.err), 2000)
