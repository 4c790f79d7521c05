"""What `sheaf jar` adds to Hadoop, and how it fails."""

import json
import os
import re
import signal
import subprocess

from jar_support import JarCase, hadoop, zip_up
from support import BUILD, EXAMPLES, SHEAF

ADAPTER = BUILD / "lib/sheaf/sheaf-hadoop.jar"


class Launching(JarCase):
    def test_manifest_inner_jars_and_the_hadoop_command(self):
        manifest = ("META-INF/MANIFEST.MF", "Main-Class: jobs.Suite\n")
        zip_up(
            self.dir / "a.jar",
            None,
            [manifest, ("lib/b.jar", (self.home / "jobs.jar").read_bytes())],
        )
        self.write({"bin/hadoop": f'#!/bin/sh\n[ "$1" = classpath ] && echo "{hadoop()}"\n'})
        (self.dir / "bin/hadoop").chmod(0o755)
        self.environment |= {"HADOOP_CLASSPATH": "", "PATH": f"{self.dir}/bin:{os.environ['PATH']}"}
        self.ok("jar", "a.jar", self.input, "out", "wordcount", "cluster-settings")
        self.assertEqual(self.part_texts("cluster-settings"), self.part_texts("wordcount"))
        self.assertEqual(len(self.part_texts("wordcount")), 3)

    def test_mistakes_in_the_command(self):
        jar = self.home / "jobs.jar"
        self.refuses("no jar missing.jar", "jar", "missing.jar")
        self.refuses("Did you mean '--threads'", "jar", "--thread=2", jar)
        self.refuses("no split strategy", "jar", "--split", "folder", jar)
        self.refuses("go with --split", "jar", "--depth", "1", jar)
        self.refuses("no Main-Class", "jar", jar)
        self.refuses("no class Suite", "jar", jar, "Suite")
        self.environment["HADOOP_CLASSPATH"] = ""
        self.refuses("--classpath", "jar", jar, "jobs.Suite")
        self.refuses("not on the class path", "jar", "--classpath", ".", jar, "jobs.Suite")

    def test_what_is_not_supported_fails_at_submission(self):
        skipping = {"mapreduce.map.skip.maxrecords": 1}
        self.fails("not support skipping", *self.suite("wordcount", settings=skipping))
        self.fails("reads something else", *self.suite("generated-input", options=["--split=file"]))
        self.assertEqual(self.names(), ["temp"])

    def test_a_cache_file_is_not_taken_for_another_of_its_name(self):
        self.write({"stop.txt": "another"})
        generic = ["-files", self.input / "side/stop.txt"]
        self.fails("the wrong stop.txt", *self.suite("wordcount", generic=generic), status=3)
        self.assertEqual(self.names(), ["stop.txt", "temp"])

    def test_an_archive_in_the_working_directory_and_a_deep_stack(self):
        self.write({"more.zip": (self.home / "more.zip").read_bytes()})
        options = ["--threads=3", "--jvm=-Xss128m"]
        self.ok(*self.suite("deep-stack", options=options, generic=["-archives", "more.zip"]))
        self.assertEqual(self.part_texts("deep-stack"), ["500000\n"] * 5)

    def test_a_mapper_writes_from_its_own_thread_on_one_core(self):
        settings = {"count": 8000, "width": 300}
        options = ["--threads=8", "--memory=1M"]
        arguments = self.suite("chained-numbers", options=options, settings=settings)
        self.ok(
            "-c", min(os.sched_getaffinity(0)), SHEAF, *arguments, program="taskset", timeout=120
        )
        self.assertEqual(self.part_texts("chained-numbers")[0].count("\n"), 8000)

    def test_the_example_and_its_junit_test(self):
        junit = "/usr/share/java/junit4.jar"
        sources = sorted((EXAMPLES / "java").glob("*.java"))
        lint = ("-Xlint:all,-path", "-Werror")
        self.ok(*lint, "-cp", f"{hadoop()}:{junit}", "-d", "classes", *sources, program="javac")
        done = self.call(
            *(f"-Djava.io.tmpdir={self.dir}/temp", "-cp", f"classes:{hadoop()}:{junit}:{ADAPTER}"),
            *("org.junit.runner.JUnitCore", "WordCountTest"),
            program="java",
        )
        self.assertIn("OK (1 test)", done.out)
        self.assertIn("sheaf: wrote 4 records", done.err)
        self.assertEqual(self.names("temp"), [])


class Statics(JarCase):
    def test_each_task_starts_afresh(self):
        for threads in 1, 3:
            self.ok(
                *self.suite("static-counts", "static-objects", options=[f"--threads={threads}"])
            )
            expected = [f"{lines} {lines} {lines}\n" for lines in (900, 500, 70, 9, 0)]
            self.assertEqual(self.part_texts("static-counts"), expected)
            self.assertEqual(self.part_texts("static-objects"), expected)
            (self.dir / "out").rename(self.dir / f"out{threads}")

    def test_awkward_initializers(self):
        programs = ["static-clock", "static-plugin", "static-thread-local"]
        self.ok(*self.suite(*programs, options=["--threads=1", "--jvm=-Xmx128m"]))
        self.assertEqual(self.part_texts("static-clock"), ["1 true\n"] * 5)
        self.assertEqual(self.part_texts("static-plugin"), ["wanted and loaded\n"] * 5)

    def test_a_job_that_shares_them_gets_no_trials(self):
        done = self.call(*self.suite("static-inherited", options=["--check", "--bench"]))
        self.assertRegex(done.err, "(?s)driver has set the static field .*OPTIONS.*gets no trials")
        self.assertEqual(self.part_texts("static-inherited"), ["limit 7\n"] * 5)

    def test_they_can_be_kept_from_the_driver(self):
        self.ok(*self.suite("static-inherited", options=["--statics=own"]))
        self.assertEqual(self.part_texts("static-inherited"), ["limit 0\n"] * 5)

    def test_they_can_be_shared_with_the_driver(self):
        arguments = self.suite("static-for-driver", options=["--statics=shared"])
        self.assertEqual(self.ok(*arguments), "1479\n")


class Splitting(JarCase):
    def mappers(self, *options, programs=("tree",)):
        output = "out/" + "".join(options)
        self.ok(*self.suite(*programs, options=options, output=output))
        return self.part_texts("".join(options) + "/tree")

    def test_a_mapper_for_each_directory(self):
        a = "1.txt:a1 1.txt:a2 2.txt:a3 2.txt:bad 2.txt:a5"
        expected = [a + "\n", "0.txt:a0\n", "1.txt:b1\n"]
        self.assertEqual(self.mappers("--split=directory", programs=["tree", "old-tree"]), expected)
        self.assertEqual(
            self.part_texts("--split=directory/old-tree")[0],
            "".join(f"{name} {name}\t{line}\n" for name, line in re.findall(r"(\S+):(\S+)", a))
            + "lines\t5\n",
        )
        self.assertEqual(self.mappers("--split=pack"), expected)
        self.assertEqual(
            self.mappers("--split=directory", "--depth=1"), [a + " 0.txt:a0\n", "1.txt:b1\n"]
        )

    def test_no_strategy_changes_a_count(self):
        programs = [
            "wordcount",
            "old-wordcount",
            "multiple-inputs",
            "combined-files",
            "compressed-text",
        ]
        results = {}
        for name in "job", "size", "combine":
            sizes = ["--split-size=3000"] if name != "job" else []
            done = self.call(
                *self.suite(*programs, options=[f"--split={name}", *sizes], output=name)
            )
            self.assertEqual(done.returncode, 0, done.err)
            parts = sorted((self.dir / name).glob("*/part-*"))
            results[name] = [path.read_bytes() for path in parts], int(
                re.search(r"in (\d+) tasks", done.err)[1]
            )
        self.assertEqual(results["size"][0], results["job"][0])
        self.assertEqual(results["combine"][0], results["job"][0])
        self.assertGreater(results["size"][1], 2 * results["job"][1])

    def test_the_index_of_a_map_file_is_no_input(self):
        programs = ["wordcount", "map-files", "map-files-again"]
        self.ok(*self.suite(*programs, options=["--split=directory", "--report=r.html"]))
        self.assertEqual(self.part_texts("map-files-again"), self.part_texts("wordcount"))
        self.assertIn("map-files/part-r-00002", (self.dir / "r-3.html").read_text())

    def test_bench(self):
        options = [
            "--bench",
            "--repeats=1",
            "--try=file,pack",
            "--report=r.json",
            "--split=directory",
        ]
        absolute = {"base": self.dir / "out/multiple-outputs/side-"}
        out = self.ok(*self.suite("tree", "multiple-outputs", options=options, settings=absolute))
        self.assertEqual(out.count("Use --split"), 2)
        for report, is_equal in ("r.json", False), ("r-2.json", True):
            trials = json.loads((self.dir / report).read_text())["strategies"]
            self.assertEqual([t["equal"] for t in trials if t["name"] == "file"], [is_equal])
        self.assertEqual(len(self.part_texts("tree")), 3)

    def test_without_split_the_jobs_own_splits_give_the_right_result(self):
        options = ["--bench", "--repeats=1", "--try=file", "--check", "--sample=100"]
        out = self.ok(*self.suite("file-names", options=options))
        self.assertRegex(out, r"(?s)^passed:.*\njob [^\n]*equal\ndirectory [^\n]*DIFFERS\n")


class Checking(JarCase):
    def test_sound_jobs_pass_and_then_run(self):
        programs = ["secondary-sort", "old-multiple", "generated-input"]
        out = self.ok(*self.suite(*programs, "no-input", options=["--check", "--sample=200"]))
        self.assertEqual(out.count("passed:"), len(programs), out)
        self.assertNotIn("wrote nothing", out)
        self.assertEqual(len(self.part_texts("secondary-sort")), 2)

    def test_faults_are_found_and_shrunk(self):
        options = ["--check", "--sample=100"]
        settings = {"mapreduce.input.fileinputformat.input.dir.recursive": "true"}
        done = self.call(
            *self.suite("mean", "first-value", "tree", options=options, settings=settings)
        )
        self.assertEqual(done.returncode, 1, done.err)
        findings = re.findall(r"depends on (.*)\.\n  with this input:\n((?:    .*\n)+)", done.out)
        self.assertEqual(
            [(cause, records.count("\n") <= 3) for cause, records in findings],
            [
                ("how often values are combined", True),
                ("the order of a key's values", True),
                ("how the input is split", True),
            ],
            done.out,
        )
        self.assertRegex(findings[0][1], r"readings/\d.tsv: \"\w+\\t-?\d+\\t-?\d+\"")
        self.assertTrue((self.dir / "out/mean/_SUCCESS").exists())


class Failing(JarCase):
    def faulty(self, fault, at="map bad", program="fails", options=(), **settings):
        settings |= {"fault": fault, "fault.at": at}
        generic = ["-files", self.input / "side/stop.txt"]
        return self.suite(program, options=options, settings=settings, generic=generic)

    def assert_nothing_is_left(self):
        left = [path for path in self.dir.rglob("*") if path.name not in ("out", "temp")]
        self.assertEqual(left, [])

    def test_an_exception_is_shown_once_with_its_place(self):
        for at, place, settings in [
            ("map bad", r"map task \d failed in /\S*/a/2.txt, at byte 3:", {}),
            ("map bad", "a/2.txt, at byte 3:", {"mapreduce.job.reduces": 0}),
            ("combine bad", r"the combiner of map task \d failed at the key 'bad':", {}),
            (
                "reduce bad",
                r"reduce task \d failed at the key 'bad':",
                {"mapreduce.job.reduces": 4},
            ),
            ("sort", "the sort comparator failed:", {}),
        ]:
            with self.subTest(at):
                done = self.fails(place, *self.faulty("throw", at, **settings), status=3)
                self.assertEqual(done.err.count("struck on purpose"), 1, done.err)
                self.assertNotIn("sheaf.hadoop.Run", done.err)
                self.assertRegex(done.err, r"on purpose\n\tat jobs.Faults")
                self.assert_nothing_is_left()

    def test_the_end_of_the_heap_or_of_the_jvm(self):
        for fault, message, status in [
            ("memory", "(?s)a/2.txt, at byte 3:.*OutOfMemoryError.*--jvm -Xmx", 3),
            ("exit", "(?s)a task called System.exit.*jobs.Faults.strike", 1),
            ("halt", "the JVM ended while a job was running", 1),
        ]:
            with self.subTest(fault):
                self.fails(message, *self.faulty(fault, options=["--jvm=-Xmx64m"]), status=status)
                self.assert_nothing_is_left()

    def test_signals(self):
        for victim, number, status in [
            ("sheaf", signal.SIGINT, 130),
            ("sheaf", signal.SIGKILL, -9),
            ("jvm", signal.SIGKILL, 137),
        ]:
            with self.subTest(victim=victim, signal=number):
                arguments = self.faulty("wait", "reduce bad")
                sheaf = self.start(*arguments, env=self.environment, stdout=subprocess.PIPE)
                jvm = int(sheaf.stdout.readline())
                os.kill(sheaf.pid if victim == "sheaf" else jvm, number)
                self.assertEqual(sheaf.wait(), status)
                self.assertEqual(sheaf.stdout.read(), b"")  # It ends when the JVM does.
                self.assert_nothing_is_left()

    def test_a_driver_can_kill_its_job(self):
        done = self.call(*self.faulty("wait", program="killed", **{"fault.milliseconds": 300}))
        self.assertEqual(done.out.split()[-1], "KILLED")
        self.assert_nothing_is_left()

    def test_a_job_outlives_a_driver_that_exits(self):
        self.ok(*self.faulty("wait", program="not-awaited", **{"fault.milliseconds": 700}))
        self.assertTrue((self.dir / "out/not-awaited/_SUCCESS").exists())
