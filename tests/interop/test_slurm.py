"""`sheaf submit` on the Slurm that slurm.sh starts."""

import signal

from support import BUILD, DATA, SHEAF, Case, wait_for

# The first mapper to start notes where it runs, and then hangs.
HANGS_ONCE = "mkdir once 2>/dev/null && { echo $SLURMD_NODENAME >n; mv n node; sleep 300; }; cat"


class Submit(Case):
    def setUp(self):
        super().setUp()
        self.write({f"in/{i}/f": f"w{i} w{i % 2}\nshared\n" for i in range(9)})

    def assert_equals_a_local_run(self, *job, program=SHEAF):
        self.ok("run", *job, "-o", "local", program=program)
        self.assertEqual(self.names("out"), self.names("local"))
        for part in self.names("local")[1:]:
            self.assertEqual(self.cat(f"out/{part}"), self.cat(f"local/{part}"))
        self.assertTrue(self.cat("out"))

    def submit(self, *job, program=SHEAF):
        self.ok("submit", *job, "-o", "out", "--elements", 50, program=program)
        self.assert_equals_a_local_run(*job, program=program)

    def test_wordcount_with_more_tasks_than_an_array_holds(self):
        self.submit("wordcount", "in", "--reducers", 3)
        self.assertEqual(self.names(), ["in", "local", "out"])

    def test_inside_an_allocation(self):
        submit = [SHEAF, "submit", "wordcount", "in", "-o", "out"]
        self.ok("--mem=1M", "--ntasks=1", *submit, program="salloc")
        self.assert_equals_a_local_run("wordcount", "in")

    def test_convert(self):
        crawl = [DATA / "crawl", "--schema", DATA / "crawl.schema"]
        self.submit("convert", *crawl, "--key", "url", "--writer", "mapfile", "--reducers", 3)

    def test_a_compiled_job(self):
        self.submit("index", "in", program=BUILD / "examples/inverted_index")

    def test_a_task_that_is_killed_once(self):
        # The mapper's parent is the stage.
        mapper = "mkdir once 2>/dev/null && kill -KILL $PPID; cat"
        self.submit("stream", "in", "--mapper", mapper, "--reducer", "uniq -c", "--reducers", 2)

    def test_a_node_that_is_marked_down(self):
        job = ["stream", "in", "--mapper", HANGS_ONCE, "--reducer", "uniq -c"]
        submission = self.start("submit", *job, "-o", "out")
        wait_for((self.dir / "node").exists)
        node = "nodename=" + (self.dir / "node").read_text().strip()
        self.ok("update", node, "state=down", "reason=test", program="scontrol")
        self.addCleanup(self.call, "update", node, "state=resume", program="scontrol")
        self.assertEqual(submission.wait(timeout=250), 0)
        self.assert_equals_a_local_run(*job)

    def test_a_task_that_always_fails(self):
        mapper = "grep -q w4 && { echo no good >&2; exit 3; }; true"
        self.fails("(?s)in/4.*no good", "submit", "stream", "in", "--mapper", mapper, "-o", "out")
        self.assertEqual(self.names(), ["in"])
        self.assertEqual(self.ok("--noheader", program="squeue"), "")

    def test_an_interrupt_cancels_the_jobs(self):
        submission = self.start("submit", "stream", "in", "--mapper", HANGS_ONCE, "-o", "out")
        wait_for((self.dir / "node").exists)
        submission.send_signal(signal.SIGINT)
        self.assertEqual(submission.wait(timeout=120), 130)
        self.assertEqual(self.names(), ["in", "node", "once"])
        self.assertEqual(self.ok("--noheader", program="squeue"), "")
