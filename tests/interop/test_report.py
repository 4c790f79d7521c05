"""The HTML report, as Chromium shows it."""

import json
import re

from support import Case

HOSTILE = "<script>document.title='run'<!--"


class Report(Case):
    def render(self, name):
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
        flags += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={self.dir}/profile"]
        page = self.ok(*flags, "--dump-dom", (self.dir / name).as_uri(), program="chromium")
        return re.sub(r"<script.*?</script>", "", page, flags=re.S)

    def test_names_stay_text(self):
        self.write({f"in/{HOSTILE}/f": "a b\n", "in/</script>/f": "c\n"})
        self.ok("bench", "wordcount", "in", "--repeats", 1, "--report", "r.html")
        page = self.render("r.html")
        self.assertIn("<title>sheaf: wordcount</title>", page)
        self.assertIn("&lt;script&gt;document.title=", page)
        self.assertIn("&lt;/script&gt;", page)
        self.assertIn('<tr class="best">', page)

    def test_50_000_tasks(self):
        self.write({"in": "ab\n" * 50_000})
        for name in ("r.html", "r.json"):
            self.ok("run", "sort", "in", "--split", "size", "--split-size", 3, "--report", name)
        self.assertEqual(len(json.loads((self.dir / "r.json").read_text())["tasks"]), 50_000)
        page = self.render("r.html")
        self.assertIn("50,000 tasks", page)
        self.assertRegex(page, r'<canvas[^>]* width="\d+"')  # Drawn last.
        self.assertLess(page.count("<"), 1_000)
