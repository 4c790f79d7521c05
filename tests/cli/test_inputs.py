"""Which files are read, and what happens when they change."""

import gzip
import json
import os
import subprocess

from support import DATA, Case, on_odd_file_system, wait_for

# It reads nothing until it is told to, so sheaf stops partway through a large file.
HELD = "touch started; until [ -e go ]; do sleep 0.01; done; cat"


class Globs(Case):
    def setUp(self):
        super().setUp()
        self.paths = ["a.log", "b.txt", "old.log/c.txt", "x/2024-01/d.log", "x/2024-02/y/e.gz.log"]
        self.write({f"in/{path}": path + "\n" for path in self.paths})

    def read(self, *flags):
        printed = self.ok("run", "sort", "in", *flags)
        return "".join(path.split("/")[-1][0] for path in printed.split())

    def test_what_a_glob_matches(self):
        for pattern, wanted in [
            ("*.log", "ade"),
            ("*.{txt,gz.log}", "bce"),
            ("x/**", "de"),
            ("x/**/*.log", "de"),
            ("**/y/*", "e"),
            ("x/*/*.log", "d"),
            ("x", "de"),
            ("2024-*", "de"),
            ("*.log/", "c"),
            ("/*.txt", "b"),
            ("!x", "abc"),
        ]:
            self.assertEqual(self.read("--include", pattern), wanted, pattern)
        self.assertEqual(self.read("--exclude", "x/**/y"), "abcd")
        self.assertEqual(self.read("--exclude", "*.log/", "--include", "*.txt"), "b")

    def test_two_stars_do_not_stand_for_what_is_above_an_input(self):
        self.write({"p/old/logs/f": "kept\n", "p/old/logs/old/g": "old\n"})
        for source in ("p/old/logs", self.dir / "p/old/logs"):
            for pattern in ("old/**", "**/old/**", "logs/**/g"):
                self.assertEqual(self.ok("run", "sort", source, "--exclude", pattern), "kept\n")
        self.assertEqual(self.ok("run", "sort", "p/old/logs", "--include", "p/**/g"), "old\n")

    def test_a_glob_that_leaves_no_file_keeps_the_old_output(self):
        self.ok("run", "sort", "in", "-o", "out")
        for flags in (["--include", "*.lgo"], ["--exclude", "*"]):
            self.fails(
                "leaves no file to read. The input has .*in/a.log",
                "run", "sort", "in", "-o", "out", "--overwrite", *flags,
            )
        self.assertEqual(self.parts().split(), self.paths)


class Changes(Case):
    def run_while(self, change, *flags, source="in"):
        """The change comes when the mapper of `in/a` has started. Later files are only listed."""
        for name in ("started", "go"):
            (self.dir / name).unlink(missing_ok=True)
        job = self.start(
            "run", "stream", source, "--mapper", HELD, "--threads", 1, "-o", "out", "--overwrite",
            "--reducers", 0, *flags, stderr=subprocess.PIPE,
        )
        wait_for((self.dir / "started").exists)
        change()
        self.write({"go": ""})
        said = job.communicate(timeout=60)[1].decode()
        return job.returncode, said

    def edit(self, name, mode, data, at=0):
        with open(self.dir / name, mode) as file:
            file.seek(at)
            file.write(data)

    def test_a_rewritten_file_is_an_error_and_a_growing_one_is_read(self):
        old = b"".join(b"old %07d\n" % n for n in range(300_000))
        for name in ("in/a/f", "in/b/f"):
            for mode, data, at, is_refused in [
                ("wb", old.replace(b"old", b"newer"), 0, True),
                ("wb", b"new" + old[3:] + old, 0, True),
                ("r+b", b"new", len(old) // 2, True),
                ("wb", old[:9000] + old[9000:-9000].upper() + old[-9000:] + b"\nx\n", 0, True),
                ("ab", b"more\n", 0, False),
            ]:
                with self.subTest(name=name, mode=mode, size=len(data)):
                    self.write({"in/a/f": old + b"\n", "in/b/f": old})
                    status, said = self.run_while(lambda: self.edit(name, mode, data, at))
                    if is_refused:
                        # Opening with "wb" empties the file for a moment.
                        self.assertRegex(said, f"{name} was (rewritten|shortened) after it was")
                    else:
                        self.assertIn("left out what was added to 1 file", said)
                        self.assertTrue(self.parts().encode() == old + b"\n" + old)
                    self.assertEqual(status, int(is_refused))

    def test_a_small_file_among_thousands_is_read_in_one_version(self):
        self.write({"in/b/f": "old\n"})
        self.write({f"in/c/{i}": "\n" for i in range(3000)})
        self.write({"in/a/f": "\n" * 8_000_000})
        status, said = self.run_while(lambda: self.write({"in/b/f": "new and\nlonger\n"}))
        self.assertEqual((status, self.parts().strip()), (0, "new and\nlonger"), said)

    def test_a_file_that_becomes_a_pipe(self):
        def replace():
            (self.dir / "in/b/f").unlink()
            os.mkfifo(self.dir / "in/b/f")

        self.write({"in/a/f": "longer\n", "in/b/f": "x\n"})
        status, said = self.run_while(replace)
        self.assertEqual(status, 1)
        self.assertIn("in/b/f was replaced", said)

    def test_a_growing_file_gives_no_half_line_in_any_encoding(self):
        for name, data, flags in [
            ("f", "é\nhal".encode("latin1"), ["--encoding", "latin1"]),
            ("f", "é\nhal".encode("utf-16")[:-1], []),
            ("f.gz", gzip.compress("é\nhal".encode()), []),
        ]:
            self.write({"in/a/f": "\n" * 99, f"in/b/{name}": data})
            status, said = self.run_while(lambda: self.edit(f"in/b/{name}", "ab", b"\0"), *flags)
            self.assertEqual((status, self.parts().strip()), (0, "é"), said)
            (self.dir / "in/b" / name).unlink()

    def test_the_report_does_not_replace_an_input(self):
        self.write({"a.json": '{"k":1}\n'})
        self.refuses("would replace an input", "run", "sort", "a.json", "--report", "./a.json")
        self.assertEqual(self.cat("a.json"), [{"k": 1}])


class Identity(Case):
    def setUp(self):
        super().setUp()
        self.write({f"in/{name}/f": f"{name}\n" for name in "abc"})
        (self.dir / "in/a/back").symlink_to("..")
        (self.dir / "in/link").symlink_to("b")

    def test_inode_numbers_that_repeat_or_change(self):
        for habit in ("one-inode", "changing-inodes"):
            odd = on_odd_file_system(habit)
            self.write({"r.json": ""})
            for _ in range(2):
                self.ok(
                    "run", "wordcount", "in", "in/c/f", "-o", "out", "--overwrite", "--report",
                    "r.json", "--writer", "mapfile", "--reducers", 9, "--cache", "cache", **odd,
                )
            self.assertEqual(
                [json.loads(line) for line in self.ok("get", "out", *"abc", **odd).split()],
                [{"key": key, "value": 1} for key in "abc"],
            )

    def test_a_bind_mount_is_read_once(self):
        (self.dir / "in/d").mkdir()
        printed = self.with_private_mounts('mount --bind in/c in/d && "$0" run sort in')
        self.assertEqual(printed, "a\nb\nc\n")


class Units(Case):
    """With --depth 2 a unit is a device, whose older files lie in a folder of their own."""

    def setUp(self):
        super().setUp()
        for device in ("s1/d1", "s1/d1-b", "s2/d1"):
            self.write({f"in/{device}/new": "3\n4\n", f"in/{device}/archive/old": "1\n2\n"})
        count = 'echo "$SHEAF_DIRECTORY $(wc -l)"'
        self.job = ["stream", "in", "--depth", 2, "--mapper", count]

    def test_every_strategy_and_the_cache_know_the_unit(self):
        whole = "in/s1/d1 4\nin/s1/d1-b 4\nin/s2/d1 4\n"
        for flags in (["--split", "directory"], ["--split", "pack"]):
            for cache in ([], ["--cache", "cache"], ["--cache", "cache"]):
                self.assertEqual(
                    self.ok("run", *self.job, "--whole-directory", *flags, *cache), whole
                )
        self.assertEqual(
            set(self.ok("run", *self.job, "--split", "file").split()[::2]), set(whole.split()[::2])
        )
        self.refuses("whole and alone", "run", *self.job, "--whole-directory", "--split", "file")

    def test_check_fails_the_mapper_that_run_fails(self):
        job = ["stream", "in", "--depth", 2, "--mapper", "sort -c -n"]
        self.fails("disorder", "run", *job)
        self.fails("disorder", "check", *job)
        self.ok("check", *self.job, "--whole-directory")

    def test_bench_keeps_the_depth(self):
        report = json.loads(self.ok("bench", *self.job, "--repeats", 1, "--json"))
        equal = {trial["strategy"]: trial["equal"] for trial in report["strategies"]}
        self.assertEqual(
            equal, dict(directory=True, pack=True, file=False, size=False, combine=False)
        )
        advice = self.ok("bench", *self.job, "--repeats", 1, "--try", "pack")
        self.assertRegex(advice, "Use --split .* --depth 2:")

    def test_bench_does_not_vouch_for_a_strategy_that_changed_no_task(self):
        job = ["bench", "stream", "in/s2/d1/new", "--mapper", "wc -l", "--repeats", 1]
        report = json.loads(self.ok(*job, "--json"))
        untested = [trial["strategy"] for trial in report["strategies"] if trial["equal"] is None]
        self.assertEqual(untested, ["file", "size", "combine"])
        self.assertRegex(report["recommended"], "directory|pack")
        self.assertEqual(self.ok(*job).count(" untested\n"), 3)


class Binary(Case):
    def test_java_records_are_not_taken_for_lines(self):
        self.write({"in/a": "text\n", "in/b": (DATA / "crawl/seg-a/00.dat").read_bytes()})
        for command in (["run", "wordcount"], ["run", "grep", "-e", "x"], ["cat"]):
            self.fails("in/b: byte .*--schema FILE; --reader lines", *command, "in")
            self.ok(*command, "in", "--reader", "lines")
