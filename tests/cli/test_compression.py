"""Compressed text, against Python's modules and the codecs' own tools."""

import bz2
import gzip
import random
import struct
import subprocess
import zlib

from javadata import CODECS
from support import Case


class Compression(Case):
    def test_a_part_is_one_stream(self):
        chance = random.Random(1)
        lines = [
            b"%d %s" % (n, chance.randbytes(chance.randrange(30)).hex().encode())
            for n in range(40_000)
        ]
        lines += [b"aaaab" * 200_000]
        for count in (0, 1, 9, 300, len(lines)):
            self.write({"in": b"".join(line + b"\n" for line in lines[:count])})
            wanted = b"".join(line + b"\n" for line in sorted(lines[:count]))
            for codec, reader in [
                ("gzip", zlib.decompressobj(31)),
                ("zlib", zlib.decompressobj()),
                ("bzip2", bz2.BZ2Decompressor()),
            ]:
                job = ["run", "sort", "in", "--compress", codec, "--memory", "4M", "--threads", 2]
                self.assertTrue(reader.decompress(self.call(*job).stdout) == wanted, (codec, count))
                self.assertEqual((reader.eof, reader.unused_data), (True, b""))

    def test_the_records_do_not_depend_on_threads_or_memory(self):
        self.write({"in": "".join(f"w{n * n % 30011}\n" for n in range(30_000))})
        for codec in CODECS:
            for writer in ("text", "mapfile"):
                printed = set()
                for threads, memory in [(1, "1G"), (3, "3M")]:
                    self.ok(
                        "run",
                        "wordcount",
                        "in",
                        "--compress",
                        codec,
                        "--writer",
                        writer,
                        "-o",
                        "out",
                        "--overwrite",
                        "--no-sync",
                        "--threads",
                        threads,
                        "--memory",
                        memory,
                    )
                    printed.add(self.ok("cat", "out"))
                self.assertEqual(len(printed), 1)

    def test_valid_files_of_rare_kinds(self):
        def packed(*command, data=b"x\n"):
            return subprocess.check_output([*command, "-c"], input=data)

        skippable = struct.pack("<II", 0x184D2A53, 3) + b"abc"
        large = b"x\n" * 5_000_000
        for name, data, count in [
            ("a.gz", gzip.compress(b"x\n") + bytes(1 << 20), 1),
            ("a.lz4", skippable + packed("lz4") + skippable + packed("lz4"), 2),
            (
                "a.lz4",
                packed("lz4", "-l", data=large) + packed("lz4", "-l") + packed("lz4"),
                5_000_002,
            ),
            ("a.zst", skippable + packed("zstd", "--long=31"), 1),
        ]:
            self.write({name: data})
            self.assertEqual(self.ok("run", "wordcount", name, "--memory", "3G"), f"x\t{count}\n")
        self.fails(
            "takes 2048 MiB to read; give --memory 2048M", "run", "sort", "a.zst", "--memory", "1G"
        )

        self.write({"a.gz": gzip.compress(b"x\n") + bytes(1 << 20) + gzip.compress(b"y\n")})
        self.fails("more data follows a stretch of zeros", "run", "sort", "a.gz")
