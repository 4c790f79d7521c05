import json
import os
import pty
import re
import shlex
import subprocess

from support import ROOT, SHEAF, Case


class Usage(Case):
    def test_mistakes_get_suggestions(self):
        self.write({"in": "a"})
        for arguments, message in [
            (["rnu"], "Did you mean 'run'"),
            (["run", "wordcont"], "Did you mean 'wordcount'"),
            (["run", "sort", "in", "--reduces", 2], "Did you mean '--reducers'"),
            (["run", "sort", "in", "--writer", "mapfil"], "Did you mean 'mapfile'"),
            (["run", "sort", "in", "--split", "pak"], "Did you mean 'pack'"),
            (["run", "sort", "in", "--memory", "lots"], "--memory: 'lots' is not a size"),
            (["run", "sort", "in", "--reducers", "-1"], "--reducers: -1 is not between"),
            (["run", "sort", "in", "--memory", "64K"], "must be at least 1M"),
            (["run", "sort", "in", "-o", ""], "its value is empty"),
            (["run", "sort"], "no input was given"),
            (["run", "grep", "in"], "--regexp is required"),
            (["run", "sort", "in", "--writer", "mapfile"], "needs -o DIR"),
            ([], "a command is needed"),
            (["run", "grep", "in", "-e"], "-e needs a value"),
            (["sort", "in"], "write `sheaf run sort"),
            (["--memory", "1G", "run"], "options come after"),
            (["run", "sort", "in", "--mem", "1G"], "Did you mean '--memory'"),
            (["run", "sort", "in", "--skip-bad"], "--skip-bad needs a value: --skip-bad N"),
            (["run", "stream", "in", "--maper", "cat"], "Did you mean '--mapper'"),
            (["run", "stream", "in", "--mapper", "wc", "-w"], "Quote a value"),
            (["run", "stream", "in", "--mapper", "cat", "--sort-by=-k2,2n"], "--key-fields 2"),
        ]:
            self.refuses(message, *arguments)

    def test_every_help_has_an_example(self):
        for arguments in [
            [],
            ["run"],
            ["run", "stream"],
            ["plan", "sort"],
            ["cat"],
            ["get"],
            ["streaming"],
        ]:
            self.assertIn("Example:\n  sheaf ", self.ok(*arguments, "--help"))
        self.assertIn("sheaf bench wordcount books\n", self.ok("help", "bench", "wordcount"))
        self.assertRegex(self.ok("--version"), r"^sheaf \d+\.\d+\.\d+\n$")

    def test_java_records_get_advice(self):
        self.write({"in": b"\0\1a\0\5b", "s": "record R { utf a }", "j": "record R { String a }"})
        self.assertIn("Java records need --schema", self.call("run", "convert", "in").err)
        self.assertNotIn("--schema", self.call("run", "convert", "in", "--reader", "lines").err)
        self.refuses("utf for writeUTF", "cat", "in", "--schema", "j")
        convert = ["run", "convert", "in", "--schema", "s"]
        self.fails(r"--schema s --explain(.|\n)*--skip-bad N", *convert)
        self.assertIn("1 damaged place, losing 3 B", self.call(*convert, "--skip-bad", 1).err)
        self.fails("tabel does not exist", "get", "tabel", "a")

    def test_messages(self):
        self.write({"in/a/1": "x y\n", "in/a/_log": "", "in/b/2": "x\n"})
        done = self.call("run", "wordcount", "in", "-v")
        self.assertEqual(done.out, "x\t2\ny\t1\n")
        for line in [
            "2 files in 2 directories", "task 0: in/a, 1 file, 4 bytes", "MAP_OUTPUT_RECORDS = 3",
            "skipped 1 hidden name",
        ]:
            self.assertIn(line, done.err)
        self.assertNotIn("\x1b", done.err)
        self.assertEqual(self.call("run", "wordcount", "in", "--quiet").err, "")

    def test_a_terminal_gets_a_progress_bar_and_no_colour_if_asked(self):
        self.write({f"in/{i}/f": "x\n" * 40_000 for i in range(6)})
        ours, theirs = pty.openpty()
        subprocess.run(
            [SHEAF, "run", "stream", "in", "--mapper", "sleep 0.1", "--threads", "1", "-o", "out"],
            cwd=self.dir,
            stderr=theirs,
            env={**os.environ, "TERM": "xterm", "NO_COLOR": "1"},
            check=True,
        )
        shown = os.read(ours, 65536).decode()
        os.close(ours)
        os.close(theirs)
        self.assertRegex(shown, r"map +\[#+ *\] +\d+% +0:0\d left .*/s")
        self.assertNotRegex(shown, r"\x1b\[\d+m")

    def test_the_reference_and_completion_follow_the_flags(self):
        self.assertEqual(self.ok("--manual=markdown"), (ROOT / "docs/commands.md").read_text())
        self.assertEqual(self.ok("--complete", "ch"), "check\n")
        self.assertEqual(self.ok("--complete", "run", "grep", "--ig"), "--ignore-case\n")
        self.assertEqual(self.ok("--complete", "run", "grep", "some/pa"), "")

    def test_the_commands_in_the_docs_run(self):
        for name in ("tests", "apps"):
            (self.dir / name).symlink_to(ROOT / name)
        count = 0
        for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
            for block in re.findall(r"```console\n(.*?)```", page.read_text(), re.S):
                for step in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.M)[1:]:
                    command, *shown = step.rstrip("\n").split("\n")
                    script = (
                        f'sheaf() {{ {shlex.quote(str(SHEAF))} "$@"; }}; set -o pipefail; {command}'
                    )
                    printed = self.ok("-c", script, program="bash")
                    for line in shown:
                        self.assertIn(line.removesuffix("..."), printed, (page.name, command))
                    count += 1
        self.assertGreater(count, 0)


class Outputs(Case):
    def test_what_may_be_overwritten(self):
        self.write(
            {
                "in/a": "new",
                "job/part-r-00003": "",
                "job/_SUCCESS": "",
                "job/.part-r-00003.crc": "",
                "notes/part-r-00000": "",
                "notes/todo.txt": "",
                "file": "",
                "maps/part-r-00000/data": "",
                "maps/part-r-00000/mine": "",
            }
        )
        (self.dir / "empty").mkdir()
        run = ["run", "sort", "in", "-o"]
        self.fails("exists and is not empty", *run, "job")
        self.fails("it holds 'todo.txt'", *run, "notes", "--overwrite")
        self.fails("it holds 'part-r-00000'", *run, "maps", "--overwrite")
        self.fails("not a directory", *run, "file", "--overwrite")
        self.fails("holds the input", "run", "sort", "job/part-r-00003", "-o", "job", "--overwrite")
        self.ok(*run, "empty", "--no-success-file")
        self.ok(*run, "job/", "--overwrite")
        self.assertEqual(self.names("empty"), ["part-r-00000"])
        self.assertEqual(self.names("job"), ["_SUCCESS", "part-r-00000"])
        self.assertEqual(self.names(), ["empty", "file", "in", "job", "maps", "notes"])

    def test_a_runs_own_files_are_never_its_input(self):
        self.write({"in/a": "x\n"})
        for _ in range(2):
            self.ok(
                "run", "wordcount", "in", "--hidden", "-o", "in/out", "--overwrite", "--report",
                "in/r.json", "--cache", "in/cache",
            )
            self.assertEqual(self.parts("in/out"), "x\t1\n")


class Expectations(Case):
    def test_an_earlier_output_is_an_expectation(self):
        self.write({"in.csv": "k\n" + "".join(f"{i % 9}\n" for i in range(40))})
        job = ["group", "in.csv", "--by", "k", "--writer", "csv", "--compress", "gzip"]
        self.ok("run", *job, "--reducers", 3, "-o", "out")
        self.assertIn("equals out", self.ok("check", *job, "--expect", "out"))
        self.write({"in.csv": "k\n1\n"})
        done = self.call("check", *job, "--expect", "out")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.out, r"missing \(9\)(.*\n)+FAILED.*\n$")


class Splits(Case):
    def setUp(self):
        super().setUp()
        self.write(
            {"in/<script>/1": "a b\n" * 900, "in/<script>/2": "a\n", "in/b/3": "c\n", "in/_x": ""}
        )

    def test_plan(self):
        self.write({"list": "\ufeffin/b\r\n\r\nin/<script>/2\r\n"})
        tasks = json.loads(self.ok("plan", "sort", "--inputs-from", "list", "--json"))["tasks"]
        self.assertEqual(
            [task["files"] for task in tasks],
            [
                [{"path": "in/<script>/2", "offset": 0, "length": 2}],
                [{"path": "in/b/3", "offset": 0, "length": 2}],
            ],
        )
        table = self.ok("plan", "sort", "in", "--reader", "whole", "--split-size", 100)
        for line in [
            "2 tasks: 3 files in 2 directories", "2.0 times the mean", "1 hidden name",
            "cannot be cut: in/<script>/1 (3.5 KiB): it is one record",
        ]:
            self.assertIn(line, table)

    def test_bench_tells_which_results_are_equal_and_leaves_nothing(self):
        def bench(*job):
            report = json.loads(
                self.ok(
                    "bench", *job, "in", "--json", "--repeats", 2, "--try-size", "1K,1M",
                    "--temp", ".", "--cold",
                )
            )
            self.assertEqual(self.names(), ["in"])
            return {trial["name"]: trial.get("equal") for trial in report["strategies"]}

        self.assertEqual(set(bench("wordcount").values()) - {None}, {True})
        counting = ["stream", "--mapper", "wc -l"]
        self.assertEqual(
            [name for name, equal in bench(*counting).items() if equal],
            ["directory", "pack 1K", "pack 1M"],
        )
        self.assertIsNone(bench(*counting, "--whole-directory")["size"])
        self.assertRegex(
            self.ok("bench", "wordcount", "in", "--try", "file"), r"Estimated(.*\n)+Use --split "
        )

    def test_a_plan_too_large_for_the_memory_is_refused(self):
        self.write({"big": "x\n" * 100_000})
        flags = ["--split", "size", "--split-size", 1, "--memory", "8M", "--threads", 1]
        self.refuses("as in --split-size 64M", "plan", "sort", "big", *flags)

    def test_reports(self):
        self.ok("run", "wordcount", "in", "--report", "r.json")
        report = json.loads((self.dir / "r.json").read_text())
        self.assertEqual(
            [(task["input"], task["cached"]) for task in report["tasks"]],
            [("in/<script>", False), ("in/b", False)],
        )
        self.assertEqual(report["counters"]["MAP_INPUT_RECORDS"], 902)
        self.ok("run", "wordcount", "in", "--report", "r.html")
        self.assertIn(r"in/\u003cscript>", (self.dir / "r.html").read_text())
