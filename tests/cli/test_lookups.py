"""`get` on a table that changes, and as a server."""

import json
import select
import subprocess

from support import Case, json_lines


class Lookups(Case):
    def build(self, value):
        self.write({"in": "".join(f"k{n}\t{value}\n" for n in range(200))})
        self.ok(
            "run", "stream", "in", "--mapper", "cat", "--writer", "mapfile", "--reducers", 4, "-o",
            "table", "--overwrite",
        )

    def ask(self, server, key):
        server.stdin.write(key.encode() + b"\n")
        server.stdin.flush()
        self.assertTrue(select.select([server.stdout], [], [], 30)[0], "there is no answer")
        line = server.stdout.readline()
        return json.loads(line)["value"] if line else None

    def serve(self):
        pipe = subprocess.PIPE
        return self.start("get", "table", "-", stdin=pipe, stdout=pipe, stderr=pipe)

    def test_each_key_is_answered_at_once(self):
        self.build("old")
        server = self.serve()
        self.assertEqual([self.ask(server, f"k{n}") for n in range(9)], ["old"] * 9)
        self.assertEqual((server.communicate(), server.returncode), ((b"", b""), 0))

    def test_answers_never_come_from_two_tables(self):
        self.build("old")
        server = self.serve()
        self.assertEqual(self.ask(server, "k0"), "old")
        self.build("new")
        out, err = server.communicate("".join(f"k{n}\n" for n in range(200)).encode())
        self.assertNotIn(b"new", out)
        self.assertTrue(out.count(b"old") == 200 or b"was replaced while its table" in err, err)

    def test_a_key_that_lies_in_several_parts(self):
        self.write({f"in/{n}/f": f"k\t{n}\n" for n in range(3)})
        self.ok(
            "run",
            "stream",
            "in",
            "--mapper",
            "cat",
            "--writer",
            "mapfile",
            "--reducers",
            0,
            "-o",
            "t",
        )
        self.assertEqual(
            sorted(pair["value"] for pair in json_lines(self.ok("get", "t", "k"))), list("012")
        )
