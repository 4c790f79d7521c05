"""What the author of a failing script is told, by `run` and by `check`."""

import re
import sys

from support import Case

PARSE = f"{sys.executable} -S map.py"
MAPPER = """import sys
print("starting", file=sys.stderr)
for line in sys.stdin:
    print(int(line))
"""


class Failures(Case):
    def setUp(self):
        super().setUp()
        self.write({"map.py": MAPPER})

    def test_a_traceback_is_printed_once(self):
        self.write({"in/a/1": "1\n2\n", "in/a/2": "x\n", "in/b/1": "y\n"})
        for quiet in [], ["--quiet"]:
            done = self.fails("ValueError", "run", "stream", "in", "--mapper", PARSE, *quiet)
            self.assertEqual(done.err.count("Traceback"), 1, done.err)

    def test_what_a_script_that_succeeds_logs_is_shown_in_order(self):
        self.write({"in/1": "1\n"})
        done = self.call("run", "stream", "in", "--mapper", "seq 250 >&2")
        self.assertEqual(re.findall(r"sheaf: (\d+)\n", done.err), [str(n + 1) for n in range(250)])

    def test_the_lines_that_were_read_last_hold_the_bad_one(self):
        good = "".join(f"{n}\n" for n in range(100_000))
        self.write({"in/1": good, "in/2": good + "x\n" + good, "in/3": good * 3})
        done = self.fails("ValueError", "run", "stream", "in", "--mapper", PARSE)
        first, last = re.search(r"from line (\d+) of in/2 to line (\d+) of in/2", done.err).groups()
        self.assertIn(100_001, range(int(first), int(last) + 1))
        self.assertLess(int(last) - int(first), 5000)

    def test_a_small_input_is_named_from_end_to_end(self):
        self.write({"in/0": "", "in/1": "1\n", "in/2": "x\n3\n", "in/3": ""})
        self.fails(
            "from line 1 of in/1 to line 2 of in/2", "run", "stream", "in", "--mapper", PARSE
        )
        self.fails("was line 1 of in/1", "run", "stream", "in", "--mapper", "read x; exit 1")

    def test_check_shrinks_an_input_that_makes_the_mapper_fail(self):
        self.write({"in/a/1": "1\n" * 30 + "x\n" + "2\n" * 30, "in/b/1": "3\n"})
        done = self.fails("ValueError", "check", "stream", "in", "--mapper", PARSE)
        self.assertIn('fails on this input:\n    in/a/1: "x"\nthe mapper', done.err)

    def test_check_prints_the_whole_of_an_error(self):
        self.write({"in/a/1": "1\n", "in/b/1": "2\n"})
        mapper = '[ "$(wc -l)" = 1 ] || { seq 1000 1090 >&2; echo the last line >&2; exit 1; }'
        done = self.call("check", "stream", "in", "--mapper", mapper)
        self.assertRegex(done.out, r"(?s)1000\n.*1090\n +the last line\n")
