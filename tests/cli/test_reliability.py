import bz2
import gzip
import json
import os
import random
import resource
import signal
import struct
import subprocess
import time
import zlib

from javadata import CODECS, header, text, utf
from support import SHEAF, Case, needs_real_memory, on_odd_file_system, wait_for

MIB = 1 << 20


def limited(kind, amount):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (amount, amount))}


def random_lines(megabytes, seed=1):
    block = random.Random(seed).randbytes(megabytes * MIB // 2).hex().encode()
    return b"\n".join(block[at : at + 63] for at in range(0, len(block), 64)) + b"\n"


class Faults(Case):
    def setUp(self):
        super().setUp()
        self.write({"in/a/f": random_lines(2), "out/part-r-00000": "old", "out/_SUCCESS": ""})
        self.job = ["run", "sort", "in", "-o", "out", "--overwrite"]

    def assert_untouched(self):
        self.assertEqual((self.names(), self.parts()), (["in", "out"], "old"))

    def test_a_file_size_limit(self):
        for flags, message in [
            ([], "part-r-00000"),
            (["--memory", "2M", "--threads", 2], "a temporary file"),
        ]:
            self.fails(
                f"cannot write .*{message}.*: File too large",
                *self.job, *flags,
                **limited(resource.RLIMIT_FSIZE, 100_000),
            )
            self.assert_untouched()

    def test_a_full_file_system(self):
        script = (
            'mkdir small && mount -t tmpfs -o size=256k tmpfs small '
            '&& ! "$0" run sort in -o small/out 2>&1 && [ -z "$(ls -A small)" ]'
        )
        self.assertIn("part-r-00000: No space left on device", self.with_private_mounts(script))

    def test_an_unreadable_directory(self):
        (self.dir / "in/a").chmod(0)
        self.addCleanup((self.dir / "in/a").chmod, 0o700)
        without_privilege = (
            ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else ["env"]
        )
        self.fails(
            "cannot open directory in/a: Permission denied",
            *without_privilege[1:],
            SHEAF, *self.job,
            program=without_privilege[0],
        )
        self.assert_untouched()

    def test_a_closed_pipe_ends_quietly_and_a_full_device_does_not(self):
        done = self.call(
            "-c", 'set -o pipefail; "$0" run sort in | head -c 1', SHEAF, program="bash"
        )
        self.assertEqual((done.returncode, done.err), (0, ""))
        self.fails(
            "standard output: No space left", "-c",
            '"$0" run sort in >/dev/full',
            SHEAF,
            program="sh",
        )

    def test_64_descriptors(self):
        self.write({f"many/{i}": f"w{i}\n" for i in range(300)})
        few = limited(resource.RLIMIT_NOFILE, 64)
        for threads in (2, 64):
            self.ok(
                "run", "wordcount", "many", "in", "--reducers", 300, "--writer", "mapfile", "-o",
                "maps", "--overwrite", "--no-sync", "--threads", threads, "--memory", f"{threads}M",
                **few,
            )
            self.assertEqual(self.ok("get", "maps", "--prefix", "w", **few).count("\n"), 300)
        self.ok(
            "run", "wordcount", "many", "--split", "file", "--threads", 64, "-o", "maps",
            "--overwrite", **few,
        )


class Kills(Case):
    def test_a_killed_run_never_costs_the_old_output_or_leaves_half_of_one(self):
        self.write({"a/f": random_lines(2, 1), "b/f": random_lines(2, 2)})
        wanted = {name: self.ok("run", "sort", name, "--reducers", 3) for name in "ab"}

        def job(name):
            return [
                "run", "sort", name, "-o", "out", "--overwrite", "--reducers", 3, "--memory", "2M",
                "--threads", 2,
            ]

        started = time.monotonic()
        self.ok(*job("a"))
        duration, held, killed = time.monotonic() - started, "a", 0
        chance = random.Random(3)
        while killed < (20 if os.environ.get("SHEAF_SANITIZED") else 200):
            other = "b" if held == "a" else "a"
            process = self.start(*job(other))
            time.sleep(chance.uniform(0, duration))
            process.kill()
            killed += process.wait() == -signal.SIGKILL
            self.assertIn("_SUCCESS", self.names("out"))
            if self.parts() != wanted[held]:
                self.assertTrue(self.parts() == wanted[other])
                held = other
        self.ok(*job("a"))
        self.assertEqual(self.names(), ["a", "b", "out"])

    def test_an_interrupt_cleans_up_and_a_live_run_is_left_alone(self):
        os.mkfifo(self.dir / "pipe")
        self.write({"in": "x\n"})
        for stop in (signal.SIGINT, signal.SIGTERM):
            slow = self.start(
                "run", "sort", "pipe", "-o", "out", "--overwrite", "--memory", "2M", "--threads", 2
            )
            with open(self.dir / "pipe", "wb") as pipe:
                pipe.write(random_lines(2))
                wait_for(lambda: any("staging" in name for name in self.names()))
                self.ok("run", "sort", "in", "-o", "out", "--overwrite")
                self.assertEqual(len(self.names()), 4)
                spills = [
                    path
                    for path in os.scandir(f"/proc/{slow.pid}/fd")
                    if "(deleted)" in os.readlink(path)
                ]
                self.assertEqual({os.stat(path).st_mode & 0o777 for path in spills}, {0o600})
                # Two requests at once, as timeout(1) makes.
                for request in (signal.SIGSTOP, stop, signal.SIGHUP, signal.SIGCONT):
                    slow.send_signal(request)
                self.assertEqual(slow.wait(), 130)
            self.assertEqual((self.names(), self.parts()), (["in", "out", "pipe"], "x\n"))

    def start_held(self, **options):
        """A job that has written its first part, and waits in its second."""
        self.write({"in": "a\nb\n"})
        reducer = (
            "cat; [ $SHEAF_TASK = 0 ] || { touch held; until [ -e go ]; do sleep 0.01; done; }"
        )
        job = self.start(
            "run", "stream", "in", "--mapper", "cat", "--reducer", reducer, "--reducers", 2,
            "--threads", 1, "-o", "out", stderr=subprocess.PIPE, **options,
        )
        wait_for((self.dir / "held").exists)
        return job

    def test_a_live_run_is_left_alone_where_flock_reaches_only_one_machine(self):
        odd = on_odd_file_system("local-flock")
        job = self.start_held(**odd)
        self.fails("exited", "run", "stream", "in", "--mapper", "exit 1", "-o", "out", **odd)
        self.write({"go": ""})
        self.assertEqual((job.wait(), self.parts()), (0, "a\nb\n"))

    def test_a_commit_checks_its_parts(self):
        job = self.start_held()
        (part,) = self.dir.glob(".out*/**/part-r-00000")
        part.unlink()
        self.write({"go": ""})
        self.assertIn(b"part-r-00000 of out was removed", job.communicate()[1])
        self.assertEqual(self.names(), ["go", "held", "in"])


@needs_real_memory
class Memory(Case):
    def peak(self, *arguments, status=0):
        """In MiB."""
        done = self.call("-f", "%M", "-o", "rss", SHEAF, *arguments, program="time")
        self.assertEqual(done.returncode, status, done.err)
        self.said = done.err
        return int((self.dir / "rss").read_text().split()[-1]) / 1024

    def assert_within(self, budget, threads, job):
        flags = f"--threads {threads} --memory {budget}M -o out --overwrite --no-sync"
        with self.subTest(job):
            self.assertLessEqual(self.peak("run", *job.split(), *flags.split()), budget + 32)

    def test_ten_times_the_budget_stays_within_it(self):
        lines = random_lines(16)
        records = b"".join(utf("hot") + b"\0\0\0\x3f" + line for line in lines.split())
        rows = lines.replace(b"\n", b",1\n")
        objects = b"".join(b'{"k":"%s"}\n' % line for line in lines.split())
        for i in range(10):
            own = bytes.maketrans(b"0", b"%c" % (ord("g") + i))
            self.write(
                {
                    f"text/{i}/f": lines.translate(own),
                    f"java/{i}/f": records,
                    f"csv/{i}/f.csv": b"k,n\n" + rows.translate(own),
                    f"jsonl/{i}/f.jsonl": objects.translate(own),
                }
            )
        self.write({f"files/{i}": lines[:MIB] for i in range(160)})
        self.write({"s": "record R { utf k; bytes<int> v }"})
        for job in [
            "sort text",
            "wordcount text --compress zstd",
            "grep text -e . --writer jsonl",
            "convert java --schema s --key k --writer mapfile",
            "convert java --schema s --key v --writer mapfile --reducers 1000 --compress snappy",
            "group csv --by k --sum n --writer csv",
            "group jsonl --by k --max k",
            "sort text --reader keyvalue --key key",
            "sort text --record-size 64 --key bytes --writer sequencefile",
            "convert files --reader whole --key file --writer sequencefile",
            "stream text --mapper cat --reducer cat --cache cache",
        ]:
            self.assert_within(16, 2, job)
        for job in [
            "sort text",
            "wordcount text",
            "sort csv --key k --split file --writer csv",
            "stream text --split size --mapper cat --reducer cat --reducers 64",
            "sort text --writer sequencefile --compress lz4 --reducers 64",
        ]:
            self.assert_within(64, 64, job)
        (self.dir / "out").rename(self.dir / "blocks")
        self.assert_within(16, 2, "convert blocks --key key --writer mapfile")
        self.assert_within(64, 64, "convert blocks --key key --writer mapfile --compress zstd")

    def test_64_threads_of_any_codec_stay_within_the_budget(self):
        lines = b"".join(b"%039d\n" % number for number in range(MIB // 40)) * 4
        for tool, suffix in [("gzip", "gz"), ("xz", "xz"), ("zstd", "zst"), ("lz4", "lz4")]:
            packed = subprocess.check_output([tool, "-c"], input=lines)
            self.write({f"{suffix}/{i}/f.{suffix}": packed for i in range(64)})
            self.assert_within(64, 64, f"grep {suffix} -e none")
        packed = bz2.compress(lines[:MIB])
        self.write({f"bz2/{i}/f.bz2": packed for i in range(64)})
        self.assert_within(64, 64, "grep bz2 -e none")
        self.write({"in": random_lines(32)})
        for codec in CODECS:
            self.assert_within(64, 64, f"sort in --compress {codec}")

    def test_empty_long_and_equal_records_and_many_tasks_at_any_thread_count(self):
        chance = random.Random(1)
        long = [chance.randbytes(450_000).hex() + "\n" for _ in range(23)]
        words = random_lines(1).replace(b"0", b" ")
        self.write(
            {
                "empty": b"\n" * 20_000_000,
                "long": "".join(chance.choices(long, k=300)),
                "equal": b"the same line\n" * 10_000_000,
            }
        )
        self.write({f"many/{i // 50}/{i}": words[i * 9:][:2000] for i in range(100_000)})
        for threads in (2, 16, 128):
            for job in (
                "sort empty", "sort long", "convert long --reducers 0", "sort equal",
                "wordcount many --split file",
            ):
                self.assert_within(64, threads, job)

    def test_distinct_values_and_an_endless_line_of_a_stream_job(self):
        self.write({"in": "".join(f"UniqValueCount:k\t{i // 2}\n" for i in range(6_000_000))})
        self.write({f"many/{i}/f": "\n" for i in range(32)})
        for threads in (2, 16, 128):
            self.assert_within(16, threads, "stream in --mapper cat --reducer aggregate")
            self.assertEqual(self.parts(), "k\t3000000\n")
            job = ["stream", "many", "--mapper", "cat /dev/zero", "--threads", threads]
            self.assertLessEqual(self.peak("run", *job, "--memory", "64M", status=1), 96)
            self.assertIn("longer than the limit of 16 MiB, which grows with --memory", self.said)

    def test_sparse_records_that_become_wide_rows(self):
        wide = json.dumps({f"k{i}": 1 for i in range(6000)})
        self.write({"in.jsonl": wide + '\n{"k1":1}' * 30_000})
        self.assert_within(16, 2, "convert in.jsonl --writer csv")

    def test_a_long_line_does_not_keep_other_tasks_waiting(self):
        self.write({f"in/{i}/f": "x" * (3 * MIB // 2) + "\n" for i in range(4)})
        meet = "cat >/dev/null; echo >>log; until [ $(wc -l <log) = 4 ]; do sleep 0.01; done"
        self.ok("run", "stream", "in", "--mapper", meet, "--threads", 4, "--memory", "64M")

    def test_large_codec_windows_are_open_one_at_a_time(self):
        lines = random_lines(1) * 30
        packed = subprocess.check_output(["zstd", "-c", "-1", "--long=25"], input=lines)
        self.write({f"in/{i}/f.zst": packed for i in range(8)})
        self.assert_within(64, 8, "grep in -e none")

    def test_cat_holds_few_large_records_at_once(self):
        lines = [b"short"] * 50_000 + [bytes([ord("a") + i]) * (10 * MIB) for i in range(12)]
        self.write({"in": b"\n".join(lines)})
        self.assertLess(self.peak("cat", "in"), 160)
        self.assertTrue(self.cat("in") == [line.decode() for line in lines])

    def test_absurd_input_is_refused_in_little_memory(self):
        deflate = zlib.compressobj(1, wbits=-15)
        zeros = deflate.compress(b"a" * (8 * MIB)) + deflate.flush(zlib.Z_FULL_FLUSH)
        bomb = b"\x78\x9c" + zeros * 256
        compressed = (
            header()[:-22]
            + b"\1\0"
            + text(b"org.apache.hadoop.io.compress.DefaultCodec")
            + header()[-20:]
        )
        for schema, data, message in [
            ("record R { bytes<int> b }", b"\x7f\xff\xff\xff" + b"x" * 6, "cut off"),
            (
                "record E {}\nrecord R { list<int, E> e }",
                struct.pack(">i", 10**9),
                "take no bytes",
            ),
            ("record R { list<int, long> e }", struct.pack(">i", 10**9), "cut off"),
            ("record R {}", b"x", "takes no bytes"),
            (
                "record B { int a }\nrecord R { zlib<int, B> z }",
                struct.pack(">i", len(bomb)) + bomb,
                "limit of 1 GiB",
            ),
            ("", header() + b"\x7f\xff\xff\xff\0\0\0\0", "cut off"),
            (
                "",
                compressed + struct.pack(">ii", len(bomb) + 1, 1) + b"\0" + bomb,
                "limit of 1 GiB",
            ),
        ]:
            self.write({"s": schema, "in": data})
            flags = ["--schema", "s"] if schema else []
            self.assertLess(self.peak("run", "sort", "in", *flags, status=1), 100)
            self.assertIn(message, self.said)
        self.write({"line.gz": gzip.compress(b"a" * (8 * MIB)) * 256})
        self.assertLess(self.peak("run", "wordcount", "line.gz", status=1), 100)
        self.assertIn("decompress the file first", self.said)
