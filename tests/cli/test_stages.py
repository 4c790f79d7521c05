"""The stages that a scheduler drives. tests/interop runs them under a real Slurm."""

import json

from support import DATA, Case, wait_for


class Stages(Case):
    def setUp(self):
        super().setUp()
        self.write({f"in/{i}/f": f"w{i} w{i % 2}\n" for i in range(5)})

    def test_stages_equal_a_local_run_however_often_they_are_run(self):
        crawl = [DATA / "crawl", "--schema", DATA / "crawl.schema", "--key", "status"]
        for number, job in enumerate(
            [
                ["wordcount", "in", "--reducers", 3],
                ["sort", "in", "--reducers", 0],
                ["convert", *crawl, "--writer", "mapfile", "--reducers", 4],
                [
                    "stream", "in", "--mapper", "cat", "--reducer", "wc -l; echo end", "--reducers",
                    2,
                ],
            ]
        ):
            work, local, staged = (f"{name}{number}" for name in ("work", "local", "staged"))
            self.ok("run", *job, "-o", local)
            plan = json.loads(self.ok("freeze", *job, "-o", staged, "--work", work))
            self.fails("task . has not been mapped", "stage", work, "reduce", 0, 1)
            for stage, count in [("map", plan["tasks"]), ("reduce", plan["parts"])]:
                self.fails("has not been reduced", "stage", work, "commit")
                for first, end in [(1, count), (0, 1), (0, 1)]:
                    self.ok("stage", work, stage, first, end)
            for _ in range(2):
                self.ok("stage", work, "commit")
                (self.dir / work / "committed").unlink()
            self.assertEqual(self.names(staged), self.names(local))
            for part in self.names(local)[1:]:
                self.assertEqual(self.cat(f"{staged}/{part}"), self.cat(f"{local}/{part}"))

    def test_a_second_attempt_waits_and_only_one_counts(self):
        mapper = "echo x >>calls; until [ -e go ]; do sleep 0.02; done; cat"
        self.ok("freeze", "stream", "in/0", "--mapper", mapper, "-o", "out", "--work", "work")
        self.write({"in/0/late": "not in the plan\n"})
        first = self.start("stage", "work", "map", 0, 1)
        wait_for((self.dir / "calls").exists)
        second = self.start("stage", "work", "map", 0, 1)
        self.ok("-c", "sleep 0.3; touch go", program="sh")
        self.assertEqual((first.wait(), second.wait()), (0, 0))
        self.ok("stage", "work", "reduce", 0, 1)
        self.ok("stage", "work", "commit")
        self.assertEqual(((self.dir / "calls").read_text(), self.parts()), ("x\n", "w0 w0\n"))

    def test_a_dry_run_prints_the_commands_and_leaves_nothing(self):
        printed = self.ok(
            "submit", "wordcount", "in", "-o", "out", "--dry-run", "--elements", 3, "--reducers", 2,
            "--sbatch=--comment=it's",
            env={"PATH": ""},
        )
        self.assertRegex(
            printed,
            r"^sbatch '--comment=it'\\''s' .*--array=0-2 .* map\n"
            r".*--array=0-1 --dependency=afterok:.* reduce\n.* commit\n$",
        )
        self.assertEqual(self.names(), ["in"])
