"""The same programs give the same files and counters under sheaf and Hadoop's local runner."""

import gzip

from jar_support import JarCase, hadoop

PROGRAMS = """
    wordcount compressed-text map-only own-run multithreaded chain two-jobs side-by-side no-input
    standard-keys secondary-sort key-fields grouped-text never-equal total-order marked-values
    java-serialization generated-input map-files large-values combined-files multiple-inputs
    multiple-outputs generic-options side-files old-wordcount old-secondary-sort old-map-only
    old-multiple old-chain static-text static-from-driver
""".split()

# These measure the runner's own files, memory and time.
RUNNERS_OWN = """
    FileSystemCounter Shuffle SPILLED_RECORDS MAP_OUTPUT_MATERIALIZED_BYTES REDUCE_SHUFFLE_BYTES
    GC_TIME_MILLIS COMMITTED_HEAP_BYTES
""".split()


class SameResults(JarCase):
    def generic_options(self):
        return [
            *("-D", "change=library.Capitals", "-D", "io.file.buffer.size=4096"),
            *("-files", self.input / "side/stop.txt"),
            *("-archives", f"{self.home}/more.zip#unpacked"),
            *("-libjars", self.home / "library.jar"),
        ]

    def run_on_hadoop(self, *programs):
        polls = ("completion", "progressmonitor")
        self.ok(
            *("-XX:TieredStopAtLevel=1", "-cp", f"{self.home}/jobs.jar:{hadoop()}", "jobs.Suite"),
            *(f"-Dmapreduce.client.{poll}.pollinterval=5" for poll in polls),
            *(f"-Dhadoop.tmp.dir={self.dir}/local", "-Dmapreduce.task.io.sort.mb=8"),
            f"-Dmapreduce.jobtracker.staging.root.dir={self.dir}/local",
            *(*self.generic_options(), self.input, self.dir / "ref", *programs),
            program="java",
        )

    def contents(self, path):
        data = path.read_bytes()
        if data.startswith(b"SEQ"):  # Its sync marks are random.
            return self.ok("cat", "--hidden", "--reader", "sequencefile", path)
        return gzip.decompress(data) if path.suffix == ".gz" else data

    def result(self, root, program):
        paths = [path for path in (self.dir / root / program).rglob("*") if path.is_file()]
        files = {
            str(path.relative_to(self.dir / root)): path.suffix == ".crc" or self.contents(path)
            for path in paths
        }
        counters = (self.dir / root / f"{program}.counters").read_text().splitlines()
        # The local runner counts what all of its threads read and write, whatever their job.
        left_out = RUNNERS_OWN + ["FormatCounter"] * (program == "side-by-side")
        return files, [line for line in counters if not any(name in line for name in left_out)]

    def test_files_and_counters(self):
        self.run_on_hadoop(*PROGRAMS)
        arguments = {"generic": self.generic_options(), "output": self.dir / "out"}
        self.ok(*self.suite(*PROGRAMS, options=["--threads=3", "--no-sync"], **arguments))
        for program in PROGRAMS:
            files, counters = self.result("out", program)
            expected_files, expected_counters = self.result("ref", program)
            with self.subTest(program):
                self.assertTrue(any(name.endswith("_SUCCESS") for name in expected_files))
                self.assertEqual(sorted(files), sorted(expected_files))
                for name, contents in files.items():
                    self.assertEqual(contents, expected_files[name], name)
                self.assertEqual(counters, expected_counters)
        self.assertEqual(self.names(), ["local", "out", "ref", "temp"])
        self.assertEqual(self.names("temp"), [])

    def test_own_comparator_with_spills(self):
        count = 200_000
        options = ["--memory=4M", "--no-sync"]
        done = self.call(*self.suite("generated-input", options=options, settings={"count": count}))
        self.assertIn("spilling", done.err)
        keys = [(n * 0x9E3779B97F4A7C15 + 2**63) % 2**64 - 2**63 for n in range(1, count + 1)]
        parts = [[], []]
        for key in sorted(keys, reverse=True):
            parts[key % 2].append(f"{key}\txxx\n")
        self.assertTrue(self.part_texts("generated-input") == ["".join(part) for part in parts])
