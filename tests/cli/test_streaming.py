import gzip
import signal
import subprocess
import threading
import time
from pathlib import Path

from support import ADD, DATA, EXAMPLES, Case, json_lines, wait_for

WORDS = "mawk '{ for (i = 1; i <= NF; i++) print $i \"\\t\" 1 }'"
MEAN = (
    'mawk \'$1 != k && NR > 1 { print k "\\t" s / n; s = n = 0 } { k = $1; s += $2; n++ } '
    'END { print k "\\t" s / n }\''
)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Stream(Case):
    def setUp(self):
        super().setUp()
        self.write({"in/a; $(x)/1": "b a\r\nb", "in/a; $(x)/2": "c\n", "in/b/3": "a\n"})

    def stream(self, mapper, *flags, source="in"):
        return self.ok("run", "stream", source, "--mapper", mapper, *flags)

    def test_one_process_for_each_directory(self):
        self.assertEqual(
            self.stream('echo "$SHEAF_DIRECTORY $(wc -l) ${mapreduce_map_input_file-unset}"'),
            f"in/a; $(x) 3 unset\nin/b 1 file:{self.dir}/in/b/3\n",
        )

    def test_a_task_that_mixes_directories_has_the_one_above_them(self):
        self.write({"in/b/c/4": "d\n", "in/bb/5": "e\n"})
        mapper = 'echo "$SHEAF_DIRECTORY"'
        self.assertEqual(self.stream(mapper, "--split", "combine"), "in\n")
        self.assertEqual(self.stream(mapper, "--split", "combine", source="in/b"), "in/b\n")
        self.assertEqual(self.stream(mapper, "--split", "combine", "in/bb", source="in/b"), "in\n")

    def test_what_the_mapper_is_fed(self):
        self.assertEqual(self.ok("run", "stream", "in"), "a\nb\nb a\nc\n")
        self.assertEqual(self.stream("cat"), "a\nb\nb a\nc\n")
        self.assertEqual(self.stream("cat", "--with-filename", source="in/b"), "in/b/3\ta\n")
        self.assertEqual(self.stream("cat", "--paths"), "in/a; $(x)/1\nin/a; $(x)/2\nin/b/3\n")
        schema = ["--schema", DATA / "crawl.schema"]
        self.assertEqual(
            json_lines(self.stream("cat", *schema, "--reducers", 0, source=DATA / "crawl")),
            self.cat(DATA / "crawl", *schema),
        )

    def test_combiner_reducer_and_writers(self):
        wanted = "a\t2\nb\t2\nc\t1\n"
        self.assertEqual(self.stream(WORDS, "--combiner", ADD, "--reducer", ADD), wanted)
        self.stream(WORDS, "--reducer", ADD, "--reducers", 5, "--writer", "mapfile", "-o", "out")
        self.assertEqual(json_lines(self.ok("get", "out", "b")), [{"key": "b", "value": "2"}])

    def test_aggregate(self):
        kinds = [
            "LongValueSum", "LongValueMax", "LongValueMin", "DoubleValueSum", "StringValueMax",
            "StringValueMin", "UniqValueCount", "ValueHistogram",
        ]
        self.write(
            {
                "values": "".join(
                    f"{kind}:{i}\t{n}\n" for i, kind in enumerate(kinds) for n in (10, 9, 9, 9)
                )
            }
        )
        self.assertEqual(
            sorted(self.stream("cat", "--reducer", "aggregate", source="values").splitlines()),
            [
                "0\t37",
                "1\t10",
                "2\t9",
                "3\t37.0",
                "4\t9",
                "5\t10",
                "6\t2",
                "7\t2\t1\t3\t3\t2.0\t1.0",
            ],
        )
        self.fails(
            "Did you mean 'LongValueSum'", "run", "stream", "in", "--mapper", "echo LongValSum:a",
            "--reducer", "aggregate",
        )

    def test_the_python_sessioniser(self):
        self.write(
            {
                "logs/a/1": "100 ann\n9000 ann\n900 bob\nnonsense\n",
                "logs/b/2": "99 ann\n10000 ann\n",
            }
        )
        done = self.call(
            "run", "stream", "logs", "--mapper",
            f"python3 {EXAMPLES}/python/sessions_map.py",
            "--reducer",
            f"python3 {EXAMPLES}/python/sessions_reduce.py",
            "--key-fields", 2, "--partition-by=-k1,1", "--sort-by", "-k1,1 -k2,2n", "--reducers", 3,
        )
        self.assertEqual(
            sorted(done.out.splitlines()), ["ann\t9000\t2", "ann\t99\t2", "bob\t900\t1"]
        )
        self.assertRegex(done.err, r"Sessions.BadLines = 1\n.*Sessions.Found = 3")

    def test_failures_commit_nothing(self):
        self.write({"cut.gz": gzip.compress(b"x\n" * 9999)[:-9]})
        for source, mapper, message in [
            ("cut.gz", "cat", "cut.gz: byte .*cut off"),
            (
                "in/b", "echo k; echo oh >&2; echo no >&2; exit 3",
                r"exit 3` of task 0 \(in/b/3\) exited with status 3.*\n  oh\n  no",
            ),
            ("in/b", "kill -9 $$", "died of signal 9"),
            ("in/b", "sleep 600", "timed out after 1 s"),
            ("in/b", "no-such-program", "status 127(.*\n)+.*not found"),
            ("in/b", r"printf 'a\rb\n'", "line break"),
        ]:
            self.fails(
                message, "run", "stream", source, "--mapper", mapper, "-o", "out", "--task-timeout",
                1 if "sleep" in mapper else 200,
            )
        self.fails(
            "the reducer `exit 4` of part 0", "run", "stream", "in", "--mapper", "cat", "--reducer",
            "exit 4",
        )
        self.fails(
            "the combiner `exit 5`", "run", "stream", "in", "--mapper", "cat", "--combiner",
            "exit 5",
        )
        self.fails("left a process that holds", "run", "stream", "in/b", "--mapper", "sleep 600 &")
        self.assertEqual(self.names(), ["cut.gz", "in"])

    def test_no_order_of_reading_and_writing_deadlocks(self):
        self.write({"big": "0123456789\n" * 400_000})
        for mapper, lines in [
            ("true", 0),
            ("head -n 1", 1),
            ("seq 500000; cat", 900_000),
            ("seq 300000 >&2; cat", 400_000),
            ("exec <&-; seq 300000", 300_000),
        ]:
            self.assertEqual(
                self.stream(mapper, "--reducer", "cat", "-q", source="big").count("\n"), lines
            )

    def test_no_grandchild_outlives_the_job(self):
        escape = "setsid env -i /bin/sh -c 'echo $$ >pid.new; mv pid.new pid; exec sleep 600'"
        leave = escape + " >/dev/null & until [ -e pid ]; do sleep 0.01; done; "
        for mapper, stop in [
            ("true", None),
            ("exit 1", None),
            ("wait", signal.SIGINT),
            ("wait", signal.SIGKILL),
        ]:
            (self.dir / "pid").unlink(missing_ok=True)
            job = self.start(
                "run", "stream", "in/b", "--mapper", leave + mapper, "-o", "out", "--overwrite"
            )
            wait_for((self.dir / "pid").exists)
            if stop:
                job.send_signal(stop)
            job.wait()
            wait_for(lambda: not is_running(int((self.dir / "pid").read_text())))

    def test_a_background_process_that_keeps_printing(self):
        mapper = "while :; do echo x; sleep 0.1; done &"
        self.fails("left a process", "run", "stream", "in/b", "--mapper", mapper, timeout=60)

    def test_a_pause_does_not_count_against_the_timeout(self):
        mapper = "touch started; until [ -e go ]; do sleep 0.01; done; sleep 0.3; cat"
        job = self.start("run", "stream", "in/b", "--mapper", mapper, "--task-timeout", 2)
        wait_for((self.dir / "started").exists)
        job.send_signal(signal.SIGSTOP)
        time.sleep(2.5)
        self.write({"go": ""})
        job.send_signal(signal.SIGCONT)
        self.assertEqual(job.wait(), 0)

    def test_a_failure_early_in_a_pipeline(self):
        for mapper in (
            "sh -c 'echo a; exit 3' | cat",
            "cd .; (exit 1) | grep -v 'x|y' | sort || :; false | cat",
        ):
            self.fails("before the last of the pipeline", "run", "stream", "in", "--mapper", mapper)
        for mapper, wanted in [
            ("grep none | cat", ""),
            ("cat | LC_ALL=C grep -E 'x|y' | sed 's/|//'", ""),
            ("yes | head -n 1", "y\n"),
            ("grep none | while read a; do echo $a | tr y z; done", ""),
            ("grep none | case 1 in 1|2) cat; esac", ""),
            ("{ grep none | sort; }", ""),
            ("if true; then grep none | sort; fi", ""),
            ("env LC_ALL=C grep none | sort", ""),
            ("echo /dev/null | xargs grep none | sort", ""),
            (r"echo '{a,b}\t' {c,d} | cat # note", "{a,b}\t {c,d}\n"),
            ("{ false || true; } | cat", ""),
        ]:
            self.assertEqual(self.stream(mapper, source="in/b"), wanted)

    def test_a_job_with_no_shuffle_prints_while_its_input_is_still_open(self):
        for job in (["convert", "--reducers", 0], ["grep", "-e", "x"], ["stream", "--reducers", 0]):
            mapper = ["--mapper", "cat"] if job[0] == "stream" else []
            with self.start(
                "run", *job, *mapper, "-", stdin=subprocess.PIPE, stdout=subprocess.PIPE
            ) as process:
                feed = threading.Thread(target=process.stdin.write, args=[b"x\n" * 2_000_000])
                feed.start()
                self.assertEqual(process.stdout.readline(), b"x\n")
                rest = threading.Thread(target=process.stdout.read)
                rest.start()
                feed.join()
                process.stdin.close()
                rest.join()

    def test_too_many_counters(self):
        mapper = "seq -f reporter:counter:g,%g,1 20000 >&2"
        self.fails("at most 10,000 counters", "run", "stream", "in", "--mapper", mapper)

    def test_a_combiner_keeps_task_order(self):
        self.write({f"many/{n:03}/f": f"k\t{n}\n" + "z\n" * (n * 7 % 13) for n in range(40)})
        for threads in (1, 2, 5):
            printed = self.stream(
                "grep k", "--combiner", "cat", "--threads", threads, source="many"
            )
            self.assertEqual(printed, "".join(f"k\t{n}\n" for n in range(40)))

    def test_a_combiner_with_no_reducer_gives_each_key_once(self):
        in_any_order = "mawk '{ n[$1] += $2 } END { for (k in n) print k \"\\t\" n[k] }'"
        for threads in (1, 3):
            printed = self.stream(WORDS, "--combiner", in_any_order, "--threads", threads)
            self.assertEqual(printed, "a\t2\nb\t2\nc\t1\n")

    def test_counters_are_exact_and_kept_apart(self):
        def count(*reports):
            mapper = "; ".join(f"echo reporter:counter:{report} >&2" for report in reports)
            return self.call("run", "stream", "in/b", "--mapper", mapper, "-o", "out")

        most = 2**63 - 1
        self.assertIn("'g.n' does not fit", count(f"g,n,{most}", f"g,n,{most}").err)
        self.assertNotIn("out", self.names())
        said = count("a.b,c,1", "a,b.c,2", f"g,n,{most}", "g,n,5", "g,n,-6").err
        for line in ("a.b.c = 1", r"a.b\.c = 2", f"g.n = {most - 1}"):
            self.assertIn(line + "\n", said)

    def test_check(self):
        self.write(
            {
                "numbers": "".join(f"k\t{n * n}\n" for n in range(20)),
                "golden": "a\t2\r\nb\t2\r\nc\t1\r\n",
                "wrong": "b\t2\na\t2\nd\t1\n",
            }
        )
        done = self.call(
            "check", "stream", "numbers", "--mapper", "cat", "--combiner", MEAN, "--reducer", MEAN
        )
        self.assertEqual(done.returncode, 1, done.err)
        self.assertRegex(
            done.out,
            r"depends on how often values are combined.\n"
            r"  with this input:\n(    numbers.*\n){3,4}  the",
        )
        counting = [
            "check", "stream", "in", "--mapper", WORDS, "--combiner", ADD, "--reducer", ADD,
            "--expect",
        ]
        self.assertIn("passed: the output equals golden", self.ok(*counting, "golden"))
        done = self.call(*counting, "wrong")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(
            done.out, r'missing \(1\):\n  "d\\t1".*\nunexpected \(1\):\n  "c\\t1".*\nout of order'
        )
