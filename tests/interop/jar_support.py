"""Builds the jar of jar/jobs, and the input that its programs read."""

import atexit
import functools
import gzip
import os
import random
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

from support import ROOT, Case

HERE = Path(__file__).parent
TREE = {
    "a/1.txt": "a1\na2\n",
    "a/2.txt": "a3\nbad\na5\n",
    "a/old/0.txt": "a0\n",
    "b/1.txt": "b1\n",
    "b/_hidden": "never\n",
}


def peers(*call):
    command = ["bash", "-c", 'source "$0" && "$@"', ROOT / "tools/peers.sh", *call]
    return subprocess.check_output(command, text=True).strip()


@functools.cache
def hadoop():
    return peers("hadoop_classpath")


def zip_up(path, directory, files=()):
    with zipfile.ZipFile(path, "w") as archive:
        for file in directory.rglob("*.class") if directory else ():
            archive.write(file, file.relative_to(directory.parent))
        for name, contents in files:
            archive.writestr(name, contents)


def input_files():
    seeded = random.Random(19)
    words = ["".join(seeded.choices("abcdeé", k=seeded.randint(1, 6))) for _ in range(400)]

    def text(lines):
        line = lambda: " ".join(seeded.choices(words, k=seeded.randint(0, 9)))  # noqa: E731
        return "".join(line() + "\n" for _ in range(lines))

    times = seeded.sample(range(-5000, 5000), 1500)
    readings = [f"{seeded.choice(words[:30])}x\t{t}\t{seeded.randint(-99, 99)}\n" for t in times]
    pairs = [f"{word}{i}\t{seeded.choice(words)}\n" for i, word in enumerate(words)]
    return {
        **{f"text/{name}.txt": text(lines) for name, lines in zip("abcde", (900, 500, 70, 9, 0))},
        **{f"readings/{i}.tsv": "".join(readings[i::3]) for i in range(3)},
        **{f"tree/{name}": contents for name, contents in TREE.items()},
        "pairs/1.tsv": "".join(pairs[:250]),
        "pairs/2.tsv": "".join(pairs[250:]),
        "zipped/1.gz": gzip.compress(text(300).encode()),
        "nothing/_SUCCESS": "",
        "side/stop.txt": "\n".join(words[:50]),
        "side/extra.txt": "\n".join(words[50:90]),
        "side/more.txt": "\n".join(words[90:120]),
    }


@functools.cache
def built():
    """A directory with jobs.jar, library.jar and the input."""
    home = Path(tempfile.mkdtemp(prefix="sheaf-test-", dir="/var/tmp"))
    atexit.register(shutil.rmtree, home)
    peers("compile_with_hadoop", HERE / "jar", home / "classes")
    for name in "jobs", "library":
        zip_up(home / f"{name}.jar", home / "classes" / name)
    for name, contents in input_files().items():
        path = home / "input" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    zip_up(home / "more.zip", None, [("more.txt", (home / "input/side/more.txt").read_text())])
    return home


class JarCase(Case):
    def setUp(self):
        super().setUp()
        self.home = built()
        self.input = self.home / "input"
        (self.dir / "temp").mkdir()
        # Short programs finish sooner without the JVM's second compiler.
        quick = {"HADOOP_OPTS": "-XX:TieredStopAtLevel=1", "TMPDIR": str(self.dir / "temp")}
        self.environment = os.environ | quick | {"HADOOP_CLASSPATH": hadoop()}

    def suite(self, *programs, options=(), settings=None, generic=(), output="out"):
        """The arguments of sheaf that run these programs."""
        defined = [f"-D{name}={value}" for name, value in (settings or {}).items()]
        main = [self.home / "jobs.jar", "jobs.Suite", *defined, *generic]
        return ["jar", *options, *main, self.input, output, *programs]

    def call(self, *arguments, **options):
        return super().call(*arguments, **{"env": self.environment} | options)

    def part_texts(self, program):
        return [path.read_text() for path in sorted((self.dir / "out" / program).glob("part-*"))]
