import struct

from javadata import utf
from support import BUILD, Case, json_lines


class Examples(Case):
    def example(self, name, *arguments):
        return self.ok(*arguments, program=BUILD / "examples" / name)

    def test_sessions(self):
        self.write(
            {"in/a/1": "10 ann\n15 bob\n", "in/a/2": "20 ann\n99 ann\n", "in/b/1": "21 ann\n"}
        )
        self.assertEqual(
            self.example("sessions", "run", "sessions", "in", "--gap", 30),
            "in/a\tann\t10\t2\nin/a\tann\t99\t1\nin/a\tbob\t15\t1\nin/b\tann\t21\t1\n",
        )
        self.assertRegex(
            self.example("sessions", "run", "sessions", "--help"), "--gap SECONDS +The pause"
        )
        self.example("sessions", "check", "sessions", "in")

    def test_trades(self):
        large = utf("ACME") + struct.pack(">qdi", 7, 1.5, 2000)
        self.write({"in": large + utf("TINY") + struct.pack(">qdi", 8, 2.5, 1)})
        self.example(
            "trades", "run", "large", "in", "--writer", "mapfile", "--value-class", "example.Trade",
            "-o", "out",
        )
        self.assertEqual(self.ok("cat", "--raw", "out"), f"04{b'ACME'.hex()}\t{large.hex()}\n")
        self.assertEqual(
            json_lines(self.ok("get", "out", "ACME"))[0]["value"],
            {"symbol": "ACME", "time": 7, "price": 1.5, "shares": 2000},
        )

    def test_netstrings(self):
        self.write({"in": "5:hello,0:,3:a,b," * 30_000})
        self.assertEqual(
            self.example("netstrings", "run", "wordcount", "in", "--reader", "netstring"),
            "a,b\t30000\nhello\t30000\n",
        )
        self.write({"in": "1:b;1:a;"})
        job = ["run", "sort", "in", "--reader", "netstring", "--terminator", ";"]
        self.assertEqual(self.example("netstrings", *job), "a\nb\n")
        self.assertIn("--terminator TEXT", self.example("netstrings", "run", "sort", "--help"))

    def test_inverted_index(self):
        self.write({"in/a/1": "x y x\nx", "in/b/2": "y z", "in/b/3": "x"})
        self.assertEqual(
            self.example("inverted_index", "run", "index", "in"),
            "x\tin/a/1,in/b/3\ny\tin/a/1,in/b/2\nz\tin/b/2\n",
        )
        self.example("inverted_index", "check", "index", "in")

    def test_join(self):
        self.write(
            {
                "in/c.csv": "id,name\n2,Bo\n1,Al\n",
                "in/o.jsonl": "".join(
                    f'{{"customer":{customer},"amount":{amount}}}\n'
                    for customer, amount in [(2, 5), (1, 7.5), (9, 1), (2, 6)]
                ),
            }
        )
        inputs = ["orders=in/o.jsonl", "customers=in/c.csv"]
        self.assertEqual(
            self.example("join", "run", "orders", *inputs), "1\tAl\t7.5\n2\tBo\t5\n2\tBo\t6\n"
        )
        self.example("join", "check", "orders", *inputs)
        self.refuses(
            "customers=PATH orders=PATH", "run", "orders", "in", program=BUILD / "examples/join"
        )

    def test_secondary_sort(self):
        self.write({"in": "u 10\nv 1\nu -3\nu 9\nu 9.5\n"})
        printed = self.example("secondary_sort", "run", "warmest", "in", "--reducers", 4)
        self.assertEqual(sorted(printed.splitlines()), ["u\t[10.0,9.5,9.0]", "v\t[1.0]"])

    def test_kmeans(self):
        self.write({"p.csv": "x,y\n0,0\n0,2\n10,10\n12,10\n"})
        self.assertEqual(self.example("kmeans", "p.csv", "0,0", "0,1"), "0,1\n11,10\n")
