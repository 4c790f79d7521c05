"""Mistakes in a C++ job that the compiler must report."""

import os

from support import ROOT, Case

MAPPER = """struct {name} {{
  static constexpr const char* input = "{name}";
  using Emit = sheaf::Emit<std::tuple<int, int>, int>;
  void map(std::string_view, Emit&) {{}}
  {members}
}};
"""


class CompileErrors(Case):
    def compile(self, source):
        self.write({"job.cpp": "#include <sheaf/job.hpp>\n" + source})
        include = f"-I{ROOT}/engine/include"
        return self.call(
            "-std=c++20", "-fsyntax-only", include, "job.cpp", program=os.environ.get("CXX", "c++")
        )

    def test_every_name_that_the_manual_lists(self):
        manual = (ROOT / "docs/writing-jobs.md").read_text().split("| Instead of |")[1]
        members, messages = [], []
        for row in manual.split("\n\n")[0].splitlines()[2:]:
            right, wrong = (cell.replace("`", "").strip() for cell in row.split("|")[1:3])
            for name in wrong.split(", "):
                if right.startswith(("start", "finish")):
                    members.append(f"void {name}({'Emit&' * (len(name) % 2)}) {{}}")
                else:
                    members.append(f"static constexpr int {name} = 1;")
                messages.append(f"`{name}` would .* `{right}`")
        self.assertGreater(len(members), 30)
        source = MAPPER.format(name="A", members="\n".join(members))
        said = self.compile(source + 'auto job = sheaf::job<A>("a");').err
        for message in messages:
            self.assertRegex(said, "static assertion failed: " + message)

    def test_helpers_and_data_may_have_those_names(self):
        members = "double close = 0; enum { Start, Finish }; void cleanup() {} void finish() {}"
        done = self.compile(
            MAPPER.format(name="A", members=members) + 'auto job = sheaf::job<A>("a");'
        )
        self.assertEqual(done.returncode, 0, done.err)

    def test_mappers_of_a_join_that_group_differently(self):
        source = "".join(
            MAPPER.format(name=name, members=f"static constexpr std::size_t group_by = {count};")
            for count, name in enumerate("AB", 1)
        )
        said = self.compile(source + 'auto job = sheaf::join<void, A, B>("a");').err
        self.assertIn("must agree on `group_by`", said)
