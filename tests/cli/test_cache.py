import json
import os
import shutil

from support import BUILD, SHEAF, Case


class Cache(Case):
    def setUp(self):
        super().setUp()
        self.write({f"in/{name}/f": f"{name} word\n" for name in "bcd"})

    def rerun(self, *job, program=SHEAF):
        """Returns the directories that were mapped. The output must equal a fresh run's."""
        printed = self.ok("run", *job, "--cache", "cache", "--report", "r.json", program=program)
        report = json.loads((self.dir / "r.json").read_text())
        self.assertEqual(printed, self.ok("run", *job, "--report", "r.json", program=program))
        for name, total in json.loads((self.dir / "r.json").read_text())["counters"].items():
            if name in ("MAP_INPUT_RECORDS", "MAP_OUTPUT_RECORDS") or "." in name:
                self.assertEqual(report["counters"][name], total)
        return "".join(task["input"][-1] for task in report["tasks"] if not task["cached"])

    def test_only_what_changed_is_mapped(self):
        for job in (
            ["wordcount", "in"],
            ["sort", "in", "--reducers", 0],
            ["stream", "in", "--mapper", "cat; echo reporter:counter:G,N,2 >&2"],
        ):
            shutil.rmtree(self.dir / "in")
            self.write({f"in/{name}/f": f"{name} word\n" for name in "bcd"})
            self.assertEqual(self.rerun(*job), "bcd")
            self.assertEqual(self.rerun(*job), "")
            self.write({"in/a/new": "a\n", "in/c/more": "c\n"})
            self.assertEqual(self.rerun(*job), "ac")
            (self.dir / "in/c/f").unlink()
            self.assertEqual(self.rerun(*job), "c")

    def test_an_edit_that_keeps_size_and_time_is_seen(self):
        path = self.dir / "in/c/f"
        for i in range(20):
            before = path.stat()
            path.write_text(f"{i:6}\n")
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
            self.assertIn("c", self.rerun("wordcount", "in"))

    def test_what_else_an_entry_depends_on(self):
        self.write({"m.sh": "cat", "side": "1", "s": "record R { bytes<7> b }"})
        stream = ["stream", "in", "--mapper", "sh m.sh 2>>log", "--depends", "side"]
        self.assertEqual(self.rerun(*stream), "bcd")
        self.assertEqual(self.rerun(*stream, "--reducer", "uniq"), "")
        for change in [{"m.sh": "rev"}, {"side": "2"}]:
            self.write(change)
            self.assertEqual(self.rerun(*stream), "bcd")
        self.assertEqual(self.rerun(*stream, "--cache-key", "v2"), "bcd")
        for job in (
            ["grep", "in", "-e", "b"],
            ["grep", "in", "-e", "c"],
            ["sort", "in"],
            ["sort", "in", "--delimiter", " ", "--writer", "jsonl"],
            ["sort", "in", "--schema", "s"],
        ):
            self.assertEqual(self.rerun(*job), "bcd")
        self.write({"s": "record R { latin1<7> b }"})
        self.assertEqual(self.rerun("sort", "in", "--schema", "s"), "bcd")
        self.assertEqual(self.rerun("sort", "in", program=BUILD / "examples/netstrings"), "bcd")

    def test_a_damaged_entry_is_made_again(self):
        self.rerun("wordcount", "in")
        first, second, _ = sorted((self.dir / "cache").iterdir())
        first.write_bytes(first.read_bytes()[:-3])
        second.write_bytes(second.read_bytes().replace(b"word", b"ward"))
        self.assertEqual(len(self.rerun("wordcount", "in")), 2)
        self.assertEqual(self.rerun("wordcount", "in"), "")

    def test_a_failed_job_goes_on_from_its_finished_tasks(self):
        self.write({"in/d/f": "\n", "stop": ""})
        job = [
            "stream", "in", "--mapper",
            'cat; [ "$SHEAF_DIRECTORY" != in/d ] || ! ls st*p',
            "--threads", 1,
        ]
        self.fails("in/d", "run", *job, "--cache", "cache")
        (self.dir / "stop").unlink()
        self.assertEqual(self.rerun(*job), "d")

    def test_the_least_recently_used_are_evicted_and_nothing_else(self):
        self.write({"cache/notes.txt": "x" * 9999})
        for name in "bcdb":
            self.rerun("wordcount", f"in/{name}")
        size = max(path.stat().st_size for path in (self.dir / "cache").glob("*.sheaf-task"))
        self.assertEqual(self.rerun("wordcount", "in/d", "--cache-size", 2 * size), "")
        self.assertIn("notes.txt", self.names("cache"))
        self.assertEqual(self.rerun("wordcount", "in"), "c")

    def test_two_jobs_share_a_cache(self):
        self.write({f"in/{i}/f": f"{i}\n" for i in range(60)})
        jobs = [
            self.start("run", "wordcount", "in", "--cache", "cache", "-o", name) for name in "xy"
        ]
        self.assertEqual([job.wait() for job in jobs], [0, 0])
        self.assertEqual(self.parts("x"), self.parts("y"))
        self.assertEqual(self.rerun("wordcount", "in"), "")
