"""The programs that are run, each located or installed only when it is first needed."""

import subprocess
from collections.abc import Sequence
from enum import Enum
from functools import cached_property
from pathlib import Path

from .workspace import BENCH, PROJECT, SCRATCH, TEMP, BenchError


class Program(Enum):
    SHEAF = "sheaf"
    USER_JOBS = "sheaf-bench-jobs"
    HARNESS = "sheaf-bench-harness"
    INDEX = "examples/inverted_index"
    JOIN = "examples/join"
    SCRIPT = "script"  # a shell script, in which $0 is sheaf
    TOOLS = "tools"  # a shell script that does without sheaf
    GENERATE = "sheaf-generate"
    DUCKDB = "duckdb"
    JAVA = "java"
    JAR = "jar"  # the same classes, under `sheaf jar`
    POLARS = "polars"  # a Python script that can import Polars
    RIPGREP = "rg"

    @property
    def is_peer(self) -> bool:
        peers = (Program.DUCKDB, Program.JAVA, Program.POLARS, Program.RIPGREP, Program.TOOLS)
        return self in peers


def output_of(command: Sequence[str]) -> str:
    """Runs a command that is not timed. Its complaints go straight to standard error."""
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode != 0:
        raise BenchError(f"{command[0]} exited with status {result.returncode}")
    return result.stdout.strip()


def _call_peers_script(*call: str) -> str:
    return output_of(["bash", "-c", 'source "$0" && "$@"', str(PROJECT / "tools/peers.sh"), *call])


class Programs:
    def __init__(self, build: Path) -> None:
        self._build = build

    def command(self, program: Program, arguments: Sequence[str]) -> list[str]:
        match program:
            case Program.DUCKDB:
                return [self._duckdb, *arguments]
            case Program.JAVA:
                return [*self._java, *arguments]
            case Program.JAR:
                return [*self._sheaf_jar, *arguments]
            case Program.POLARS:
                return [self._polars_python, "-I", "-c", *arguments]
            case Program.RIPGREP:
                return [program.value, *arguments]
            case Program.SCRIPT | Program.TOOLS:
                return ["env", "LC_ALL=C", "sh", "-ec", *arguments, str(self._build / "sheaf")]
            case _:
                return [str(self._build / program.value), *arguments]

    @cached_property
    def _duckdb(self) -> str:
        return _call_peers_script("duckdb_path")

    @cached_property
    def _polars_python(self) -> str:
        return _call_peers_script("polars_python")

    @cached_property
    def _class_path(self) -> str:
        return _call_peers_script(
            "compile_with_hadoop", str(BENCH / "peers"), str(SCRATCH / "classes")
        )

    @cached_property
    def _sheaf_jar(self) -> list[str]:
        classes, hadoop = self._class_path.split(":", 1)
        jar = str(SCRATCH / "peers.jar")
        output_of(["jar", "--create", "--file", jar, "-C", classes, "."])
        options = ["--classpath", hadoop, "--temp", str(TEMP), "--no-sync", "--quiet"]
        return [str(self._build / "sheaf"), "jar", *options, jar]

    @cached_property
    def _java(self) -> list[str]:
        # Tuned for throughput: a heap that need not grow, on huge pages as sheaf's buffers are.
        return [
            "java",
            "-XX:+UseParallelGC",
            "-XX:+UseTransparentHugePages",
            "-XX:InitialRAMPercentage=35",
            "-XX:MaxRAMPercentage=35",
            f"-Djava.io.tmpdir={TEMP}",
            "-Dslf4j.internal.verbosity=ERROR",
            "-cp",
            self._class_path,
        ]
