import gzip
import json
import os
import shutil
import socket
import sys

from support import BUILD, SHEAF, Case, wait_for


class Cache(Case):
    def setUp(self):
        super().setUp()
        self.write({f"in/{name}/f": f"{name} word\n" for name in "bcd"})

    def rerun(self, *job, **options):
        """Returns the directories that were mapped. The output must equal a fresh run's."""
        printed = self.ok("run", *job, "--cache", "cache", "--report", "r.json", **options)
        report = json.loads((self.dir / "r.json").read_text())
        self.assertEqual(printed, self.ok("run", *job, "--report", "r.json", **options))
        for name, total in json.loads((self.dir / "r.json").read_text())["counters"].items():
            if name in ("MAP_INPUT_RECORDS", "MAP_OUTPUT_RECORDS") or "." in name:
                self.assertEqual(report["counters"][name], total)
        return "".join(task["input"][-1] for task in report["tasks"] if not task["cached"])

    def test_only_what_changed_is_mapped(self):
        for job in (
            ["wordcount", "in"],
            ["sort", "in", "--reducers", 0],
            ["stream", "in", "--mapper", "cat; echo reporter:counter:G,N,2 >&2"],
        ):
            shutil.rmtree(self.dir / "in")
            self.write({f"in/{name}/f": f"{name} word\n" for name in "bcd"})
            self.assertEqual(self.rerun(*job), "bcd")
            self.assertEqual(self.rerun(*job), "")
            self.write({"in/a/new": "a\n", "in/c/more": "c\n"})
            self.assertEqual(self.rerun(*job), "ac")
            (self.dir / "in/c/f").unlink()
            self.assertEqual(self.rerun(*job), "c")

    def test_an_edit_that_keeps_size_and_time_is_seen(self):
        path = self.dir / "in/c/f"
        for i in range(20):
            before = path.stat()
            path.write_text(f"{i:6}\n")
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
            self.assertIn("c", self.rerun("wordcount", "in"))

    def test_what_else_an_entry_depends_on(self):
        self.write({"m.sh": "cat", "side": "1", "s": "record R { bytes<7> b }"})
        stream = ["stream", "in", "--mapper", "sh m.sh 2>>log", "--depends", "side"]
        self.assertEqual(self.rerun(*stream), "bcd")
        self.assertEqual(self.rerun(*stream, "--reducer", "uniq"), "")
        for change in [{"m.sh": "rev"}, {"side": "2"}]:
            self.write(change)
            self.assertEqual(self.rerun(*stream), "bcd")
        self.assertEqual(self.rerun(*stream, "--cache-key", "v2"), "bcd")
        for job in (
            ["grep", "in", "-e", "b"],
            ["grep", "in", "-e", "c"],
            ["sort", "in"],
            ["sort", "in", "--delimiter", " ", "--writer", "jsonl"],
            ["sort", "in", "--schema", "s"],
        ):
            self.assertEqual(self.rerun(*job), "bcd")
        self.write({"s": "record R { latin1<7> b }"})
        self.assertEqual(self.rerun("sort", "in", "--schema", "s"), "bcd")
        self.assertEqual(self.rerun("sort", "in", program=BUILD / "examples/netstrings"), "bcd")

    def test_what_a_script_imports_and_opens(self):
        script = "import helper, json, pathlib, sys\nprint(helper.WORD, open('data/a').read())\n"
        script += "print(sorted(path.name for path in pathlib.Path('data').glob('*')))\n"
        script += "open('calls', 'a').write('x')\n"
        self.write({"map.py": script, "helper.py": "WORD = 1", "data/a": "a", "calls": ""})
        job = ["stream", "in", "--mapper", f"{sys.executable} map.py"]
        self.assertEqual(self.rerun(*job), "bcd")
        for change, is_seen in [
            ({"notes.txt": "", "earlier/_SUCCESS": ""}, False),
            ({"helper.py": "WORD = 22"}, True),
            ({"data/a": "b"}, True),
            ({"data/new": ""}, True),
            ({"json.py": "print('shadowed')"}, True),
            ({"namespace/module.py": ""}, True),
            ({"helper/__init__.py": "WORD = 333"}, True),
        ]:
            self.write(change)
            self.assertEqual(self.rerun(*job), "bcd" if is_seen else "", change)
        self.assertEqual(self.rerun(*job), "")

    def test_a_script_that_lists_its_own_directory(self):
        self.write({"map.py": "import pathlib\nprint(*pathlib.Path('.').glob('*.txt'))"})
        job = ["stream", "in", "--mapper", f"{sys.executable} map.py"]
        for name in ("a.txt", "b.txt"):
            self.write({name: ""})
            self.assertEqual(self.rerun(*job), "bcd")

    def test_what_a_shell_command_depends_on(self):
        mapper = (
            "t=$(mktemp); cat >$t; cat $t; rm $t; echo $WORD; ./tool; [ -e flag ] && echo on; "
            "(cd $SHEAF_DIRECTORY; cat _own 2>&1); cat link"
        )
        self.write(
            {"tool": "#!./interpreter\n", "interpreter": "#!/bin/sh\necho 1", "x": "x", "y": "y"}
        )
        for name in ("tool", "interpreter"):
            (self.dir / name).chmod(0o700)
        (self.dir / "link").symlink_to("x")
        job = ["stream", "in", "--mapper", mapper]
        self.assertEqual(self.rerun(*job), "bcd")
        self.assertEqual(self.rerun(*job, env=os.environ | {"SSH_TTY": "other"}), "")
        self.assertEqual(self.rerun(*job, env=os.environ | {"WORD": "other"}), "bcd")
        for change, mapped in [
            ({"flag": ""}, "bcd"),
            ({"in/c/_own": "c"}, "c"),
            ({"interpreter": "#!/bin/sh\necho 2"}, "bcd"),
        ]:
            self.write(change)
            self.assertEqual(self.rerun(*job), mapped)
        (self.dir / "link").unlink()
        (self.dir / "link").symlink_to("y")
        self.assertEqual(self.rerun(*job), "bcd")

    def test_a_file_that_is_reached_by_a_detour(self):
        for mapper in (
            "d=$(mktemp -d); ln -s $PWD/lookup $d/l; cat $d/l; rm -r $d",
            "mkdir w$$; cd w$$; cat ../lookup; rmdir ../w$$",
            "mkdir w$$; cat w$$/../lookup; rmdir w$$",
            "cat /proc/self/cwd/lookup /dev/stdin",
        ):
            for text in ("old", "newer"):
                self.write({"lookup": text})
                self.assertEqual(self.rerun("stream", "in", "--mapper", mapper), "bcd", mapper)
        self.assertEqual(self.rerun("stream", "in", "--mapper", mapper), "")

    def test_variables_of_the_login_that_a_mapper_uses(self):
        job = ["stream", "in", "--mapper", "echo $SSH_TTY; printenv $(echo columns | tr a-z A-Z)"]
        for tty, columns in ("11", "21", "22"):
            login = {"SSH_TTY": tty, "COLUMNS": columns}
            self.assertEqual(self.rerun(*job, env=os.environ | login), "bcd")

    def test_a_mapper_that_asks_a_server_is_reused_only_under_a_key(self):
        server = self.enterContext(socket.create_server(("127.0.0.1", 0), backlog=99))
        ask = f"import socket; socket.create_connection({server.getsockname()})"
        job = ["stream", "in", "--mapper", f'{sys.executable} -c "{ask}"']
        self.assertIn("talks to a server", self.call("run", *job, "--cache", "cache").err)
        self.assertEqual(self.rerun(*job), "bcd")
        self.assertEqual([self.rerun(*job, "--cache-key", 1) for _ in range(2)], ["bcd", ""])

    def test_where_a_mapper_cannot_be_traced(self):
        # A process has only one tracer, so a job that runs as a traced mapper can have none.
        self.write({"m.sh": "echo 1", "one/f": "\n"})
        inner = (
            f"ASAN_OPTIONS=detect_leaks=0 {SHEAF} run stream one --mapper 'sh m.sh' --cache inner"
        )
        outer = ["run", "stream", "one", "--cache", "outer", "--mapper"]
        self.fails("--depends PATH, or give a --cache-key", *outer, inner)
        for number in "12":
            self.write({"m.sh": f"echo {number}"})
            self.assertEqual(self.ok(*outer, inner + " --cache-key k"), number + "\n")

    def test_a_job_that_looks_at_the_listing(self):
        index = {"program": BUILD / "examples/inverted_index"}
        self.assertEqual([self.rerun("index", "in", **index) for _ in range(2)], ["bcd", ""])
        self.write({"in/a/f": "word\n"})
        self.assertEqual(self.rerun("index", "in", **index), "abcd")

    def test_only_the_damaged_task_is_left_out(self):
        self.write({f"many/{n}/f.gz": gzip.compress(b"a b\n" * 20_000) for n in range(61)})
        self.write({"many/cut/f.gz": gzip.compress(os.urandom(99_999).hex(" ").encode())[:-999]})
        job = ["run", "wordcount", "many", "--skip-bad", 1, "--cache", "cache", "--threads", 8]
        self.assertIn("1 damaged place, losing the rest of the file", self.call(*job).err)
        self.assertIn("61 of them reused", self.call(*job).err)

    def test_what_killed_runs_left_is_removed_and_a_live_run_is_left_alone(self):
        def start_filling():
            (self.dir / "filling").unlink(missing_ok=True)
            mapper = "seq 400000; touch filling; until [ -e go ]; do sleep 0.01; done"
            job = self.start("run", "stream", "in/b", "--mapper", mapper, "--cache", "cache")
            wait_for((self.dir / "filling").exists)
            return job

        for _ in range(3):
            job = start_filling()
            job.kill()
            job.wait()
        live = start_filling()
        self.rerun("wordcount", "in")
        self.assertEqual(len([name for name in self.names("cache") if name[0] == "."]), 1)
        self.write({"go": ""})
        self.assertEqual((live.wait(), len(self.names("cache"))), (0, 4))

    def test_a_damaged_entry_is_made_again(self):
        self.rerun("wordcount", "in")
        first, second, _ = sorted((self.dir / "cache").iterdir())
        first.write_bytes(first.read_bytes()[:-3])
        second.write_bytes(second.read_bytes().replace(b"word", b"ward"))
        self.assertEqual(len(self.rerun("wordcount", "in")), 2)
        self.assertEqual(self.rerun("wordcount", "in"), "")

    def test_a_failed_job_goes_on_from_its_finished_tasks(self):
        self.write({"in/d/f": "\n", "stop": ""})
        job = [
            "stream", "in", "--mapper",
            'cat; [ "$SHEAF_DIRECTORY" != in/d ] || ! ls st*p',
            "--threads", 1,
        ]
        self.fails("in/d", "run", *job, "--cache", "cache")
        (self.dir / "stop").unlink()
        self.assertEqual(self.rerun(*job), "d")

    def test_the_least_recently_used_are_evicted_and_nothing_else(self):
        self.write({"cache/notes.txt": "x" * 9999})
        for name in "bcdb":
            self.rerun("wordcount", f"in/{name}")
        size = max(path.stat().st_size for path in (self.dir / "cache").glob("*.sheaf-task"))
        self.assertEqual(self.rerun("wordcount", "in/d", "--cache-size", 2 * size), "")
        self.assertIn("notes.txt", self.names("cache"))
        self.assertEqual(self.rerun("wordcount", "in"), "c")

    def test_two_jobs_share_a_cache(self):
        self.write({f"in/{i}/f": f"{i}\n" for i in range(60)})
        jobs = [
            self.start("run", "wordcount", "in", "--cache", "cache", "-o", name) for name in "xy"
        ]
        self.assertEqual([job.wait() for job in jobs], [0, 0])
        self.assertEqual(self.parts("x"), self.parts("y"))
        self.assertEqual(self.rerun("wordcount", "in"), "")
