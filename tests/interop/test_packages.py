"""The three ways to get sheaf, each tried outside the checkout."""

import os
import struct

from jar_support import built, hadoop
from support import BUILD, DATA, EXAMPLES, ROOT, Case


class Packages(Case):
    def assert_runs_the_main_job(self, program):
        crawl = [DATA / "crawl", "--schema", DATA / "crawl.schema", "--key", "url"]
        self.ok("run", "convert", *crawl, "--writer", "mapfile", "-o", "out", program=program)
        url = "http://site0.example/2009/8"
        self.assertIn(url, self.ok("get", "out", url, program=program))

    def build_the_starter(self, setting):
        starter = EXAMPLES / "starter"
        configure = ["-S", starter, "-B", "b", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None"]
        self.ok(*configure, setting, program="cmake")
        self.ok("-C", "b", "-j", os.cpu_count(), program="ninja", timeout=1200)
        self.ok("--test-dir", "b", "--no-tests=error", program="ctest")
        self.write({"in/a": b"\0\1X" + struct.pack(">qd", 1, -2.5)})
        self.assertEqual(self.ok("run", "peak", "in", program="b/peak"), "in\t-2.5\n")
        self.assert_runs_the_main_job("b/peak")

    def test_the_debian_package(self):
        self.ok("--config", BUILD / "CPackConfig.cmake", program="cpack")
        (package,) = self.dir.glob("sheaf_*.deb")
        self.assertIn("libtbb12", self.ok("--field", package, "Depends", program="dpkg-deb"))
        self.ok("install", "--simulate", package, program="apt-get")
        self.ok("--extract", package, "root", program="dpkg-deb")
        self.assert_runs_the_main_job("root/usr/bin/sheaf")
        jar = ["jar", "--classpath", hadoop(), built() / "jobs.jar", "jobs.Suite"]
        self.ok(*jar, built() / "input", "java", "wordcount", program="root/usr/bin/sheaf")
        self.assertIn("_SUCCESS", self.names("java/wordcount"))
        self.assertIn("reducers", (self.dir / "root/usr/share/man/man1/sheaf.1").read_text())
        script = """source root/usr/share/bash-completion/completions/sheaf
            COMP_WORDS=(sheaf run wo) COMP_CWORD=2; _sheaf root/usr/bin/sheaf; echo $COMPREPLY"""
        self.assertEqual(self.ok("-c", script, program="bash"), "wordcount\n")

    def test_the_program_alone_builds_all_that_is_installed(self):
        steps = self.ok("-C", BUILD, "-t", "commands", "sheaf", program="ninja")
        for product in ("sheaf.1", "libsheaf_testing.a", "libsheaf_cli.a"):
            self.assertIn(product, steps)

    def test_find_package(self):
        self.ok("--install", BUILD, "--prefix", "prefix", program="cmake")
        self.build_the_starter(f"-DCMAKE_PREFIX_PATH={self.dir}/prefix")

    def test_fetch_content(self):
        # A repository of the files as they are now, committed or not.
        git = ["--git-dir=sheaf.git", f"--work-tree={ROOT}"]
        author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        self.ok("init", "--bare", "sheaf.git", program="git")
        self.ok(*git, "add", "--all", program="git")
        self.ok(*git, *author, "commit", "--message=Snapshot", program="git")
        self.build_the_starter(f"-DSHEAF_GIT=file://{self.dir}/sheaf.git")
        self.assertEqual(list(self.dir.glob("b/**/sheaf-tests*")), [])
        self.fails("without its Java part.*dev extras", "jar", "b/build.ninja", program="b/peak")
