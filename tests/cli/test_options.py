"""Nothing that was asked for is ignored."""

import json
import struct

from javadata import header, record, text, utf
from support import DATA, Case

CRAWL = [DATA / "crawl", "--schema", DATA / "crawl.schema"]


class Options(Case):
    def setUp(self):
        super().setUp()
        self.write(
            {
                "a.txt": "x 1\n",
                "a.csv": "k,n\nx,1\n",
                "a.jsonl": '{"k":"x"}\n',
                "a.seq": header() + record(text(b"k"), text(b"v")),
                "s": "record R { utf k; bytes<2> b }",
                "a.bin": utf("x") + b"12",
                "out/part-r-00000": "old",
            }
        )

    def assert_refused(self, pattern, *job):
        with self.subTest(job):
            self.refuses(pattern, "run", *job, "-o", "out", "--overwrite")
            self.assertEqual(self.parts(), "old")

    def test_an_option_that_nothing_takes(self):
        stream = ["stream", "a.txt", "--mapper", "cat"]
        for job, flags in [
            (["convert", *CRAWL], ["--skip-rows", 1]),
            (["convert", *CRAWL], ["--encoding", "latin1"]),
            (stream, ["--columns", "a,b"]),
            ([*stream, "--paths"], ["--delimiter", ";"]),
            ([*stream, "--paths"], ["--reader", "csv"]),
            ([*stream, "--paths"], ["--with-filename"]),
            ([*stream, "--reducers", 0], ["--combiner", "cat"]),
            ([*stream, "--reducers", 0], ["--sort-by", "-k1,1"]),
            (["wordcount", "a.csv"], ["--separator", ";"]),
            (["wordcount", "a.txt", "--reader", "lines"], ["--schema", "s"]),
            (["wordcount", "a.txt", "--reader", "whole"], ["--record-size", 2]),
            (["group", "a.jsonl"], ["--skip-rows", 1]),
            (["group", "a.csv"], ["--delimiter", ";"]),
            (["convert", "a.seq"], ["--schema", "s"]),
            (["sort", "a.txt"], ["--keep-formulas"]),
            (["sort", "a.txt", "--writer", "csv"], ["--metadata", "a=b"]),
        ]:
            self.assert_refused(flags[0], *job, *flags)

    def test_the_other_commands_refuse_them_too(self):
        for command in (["cat"], ["inspect"], ["plan", "sort"], ["check", "sort"]):
            self.refuses("--skip-rows goes with --reader csv", *command, "a.txt", "--skip-rows", 1)
        self.assertEqual(self.cat("a.txt", "a.csv", "--separator", ";"), [{"k,n": "x,1"}, "x 1"])
        self.refuses("--limit", "get", DATA / "crawl-mapfiles", "k", "--limit", 1)

    def test_a_class_on_bytes_that_it_cannot_read(self):
        own = ["--writer", "mapfile", "--value-class", "example.Page"]
        for job in (
            ["convert", "a.jsonl", "--key", "k"],
            ["convert", "a.csv", "--key", "k"],
            ["convert", "a.seq", "--key", "key"],
            ["stream", "a.txt", "--mapper", "cat"],
            ["wordcount", "a.txt"],
        ):
            self.assert_refused("example.Page is for Java records", *job, *own)

        job = ["run", "convert", "a.bin", "--schema", "s", "--key", "k", "--writer", "mapfile"]
        hadoop = "org.apache.hadoop.io."
        self.fails("cannot read the value", *job, "--value-class", hadoop + "Text", "-o", "new")
        self.write({"s": "record R { long k }", "a.bin": struct.pack(">q", 7)})
        self.ok(*job, "--value-class", hadoop + "LongWritable", "-o", "new")

    def test_bytes_are_not_digits(self):
        source = ["a.bin", "--schema", "s"]
        for flag in ("--sum", "--mean"):
            self.assert_refused("'b' holds bytes", "group", *source, flag, "b")
        self.fails("field b: it holds bytes", "run", "sort", *source, "--key", "b:n")

    def test_a_cpu_quota_sets_the_threads(self):
        # Both versions of the files, at the top of the tree, where a container sees its own.
        self.with_private_mounts(
            "mount -t tmpfs tmpfs /sys/fs/cgroup && mkdir /sys/fs/cgroup/cpu && (cd /sys/fs/cgroup"
            " && echo 50000 100000 >cpu.max && echo 50000 >cpu/cpu.cfs_quota_us"
            ' && echo 100000 >cpu/cpu.cfs_period_us) && "$0" run sort a.txt --report r.json'
        )
        self.assertEqual(json.loads((self.dir / "r.json").read_text())["threads"], 1)

    def test_a_wildcard_matches_a_byte_that_is_not_utf8(self):
        self.write({"in": b"caf\xe9\ncaf\xc3\xa9\ncaf\ncaf\xe9\xe9\nx\xffy\n"})
        for pattern, wanted in [
            ("caf.", [1, 2, 4]),
            ("^caf.$", [1, 2]),
            ("x[^a]y", [5]),
            (r"x\Sy", [5]),
            ("x.*y", [5]),
        ]:
            lines = (self.dir / "in").read_bytes().splitlines(True)
            found = self.call("run", "grep", "in", "-e", pattern).stdout
            self.assertEqual(found, b"".join(lines[n - 1] for n in wanted), pattern)
