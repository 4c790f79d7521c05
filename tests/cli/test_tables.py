"""The rules of docs/tables.md for the rows and columns of CSV."""

import bz2
import csv
import gzip
import io
import lzma
import subprocess

from support import SHEAF, json_lines, needs_real_memory
from table_support import CUT, Table, column


class Readers(Table):
    TEXT = "city,n\nKöln,2\nOslo,10\n"
    TABLE = [["city", "n"], ["Köln", "2"], ["Oslo", "10"]]

    def test_a_job_on_fields_needs_no_suffix(self):
        for name in ("in.csv", "in.txt", "in", "-"):
            self.sums(self.TEXT, 12, name=name)

    def test_the_reader_can_be_named(self):
        for name in ("-", "in.json"):
            self.sums("[id],n\n1,5\n", 5, "--reader csv", name)

    def test_compression_is_known_by_its_first_bytes(self):
        data = self.TEXT.encode()
        for suffix, packed in [
            ("gz", gzip.compress(data)),
            ("bgz", gzip.compress(data[:9]) + gzip.compress(data[9:]) + gzip.compress(b"")),
            ("bz2", bz2.compress(data)),
            ("xz", lzma.compress(data)),
            ("zstd", subprocess.check_output(["zstd", "-c"], input=data)),
            ("lz4", subprocess.check_output(["lz4", "-c"], input=data)),
        ]:
            for name in ("in.csv." + suffix, "in.csv", "in", "-"):
                self.sums(packed, 12, name=name)

    def test_text_that_starts_like_bzip2_is_text(self):
        self.sums("BZh,n\n1,5\n", 5)

    def test_encodings(self):
        for encoding in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
            self.reads(("\ufeff" + self.TEXT).encode(encoding), self.TABLE)
        latin = self.TEXT.encode("latin-1")
        self.reads(latin, self.TABLE, "--encoding latin1")
        self.stops(latin, r"in\.csv: line 2, byte \d+: .*--encoding", "--by city")

    def test_line_ends(self):
        for end in ("\n", "\r\n", "\r"):
            self.reads(self.TEXT.replace("\n", end), self.TABLE)
            self.reads(self.TEXT.strip().replace("\n", end), self.TABLE)
        self.reads("city,n\r\nKöln,2\nOslo,10\r", self.TABLE)

    def test_a_field_is_named_in_any_case_unless_that_is_ambiguous(self):
        self.assertEqual(self.group(self.TEXT, "--by CITY --sum N"), "Köln\t2\nOslo\t10\n")
        self.assertEqual(self.group("ab,AB\n1,2\n", "--sum AB --sum ab"), "2\t1\n")
        self.refuses("'Ab'", "run", "group", "in.csv", "--sum", "Ab")

    def test_a_name_that_no_file_has(self):
        self.write({"in/1.csv": self.TEXT, "in/2.csv": "city,area\nLima,3\n"})
        for job in ("group --by", "group --sum", "sort --key", "convert --key"):
            name, flag = job.split()
            self.refuses("'town'.*city", "run", name, "in", flag, "town")


class Separators(Table):
    TABLE = [["a", "b"], ["1", "2"]]

    def test_the_flag(self):
        for separator, spelling in [("\t", r"\t"), ("\1", r"\001"), ("\1", r"\x01"), (":", ":")]:
            self.reads(f"a{separator}b\n1{separator}2\n", self.TABLE, f"--separator '{spelling}'")
        self.reads("a;b\n1;2\n", [["a;b"], ["1;2"]], "--separator ,")
        self.reads("a,b\n1,2\n", self.TABLE, "--separator ,", "in.tsv")

    def test_a_first_line_names_it(self):
        self.reads("sep=:\na:b\n1:2\n", self.TABLE)
        self.reads("\ufeffsep=;\r\na,b;c\r\n1,2;3\r\n", [["a,b", "c"], ["1,2", "3"]])
        self.reads("sep=|\na|b\n1|2\n", self.TABLE, name="in.tsv")

    def test_the_suffix_tsv(self):
        data, table = "a,b,c\td\n1,2,3\t4\n", [["a,b,c", "d"], ["1,2,3", "4"]]
        self.reads(data, table, name="in.tsv")
        self.reads(gzip.compress(data.encode()), table, name="in.tsv.gz")
        self.reads("a,b\n1,2\n", [["a,b"], ["1,2"]], name="in.tsv")

    def test_the_one_in_the_header(self):
        for separator in ",;\t|":
            others = ",;\t|".replace(separator, "") * 2
            self.reads(f"a{separator}b\n{others}{separator}2\n", [["a", "b"], [others, "2"]])
        self.reads('"a;b;c",d\n1;2;3,4\n', [["a;b;c", "d"], ["1;2;3", "4"]])

    def test_it_is_never_guessed_from_the_data(self):
        for mark in "|;\t":
            cells = [f"A{mark}B", f"C{mark}D"]
            self.reads("\n".join(["code", *cells]), [["code"], cells[:1], cells[1:]])
            # Several words may as well be a title.
            data = "\n".join(["product code", *cells])
            self.stops(data, "the header could be 'product code' or .*--skip-rows")
            self.reads(data, [["product code"], cells[:1], cells[1:]], "--skip-rows 0")
            self.assertEqual(self.group(data, "--max 'product code'"), cells[1] + "\n")

    def test_the_fields_of_the_job_choose_among_several(self):
        self.sums("a,b;n\n1,2;3\n", 3)
        self.sums("n,b;c\n1,2;3\n", 1)

    def test_the_other_files_choose_among_several(self):
        for other in ("first", "last"):
            self.write({f"{other}/in.csv": "a,b;c\n1,2;3\n", f"{other}/{other}.csv": "c;d\n3;4\n"})
            rows = json_lines(self.ok("run", "convert", other, "--writer", "jsonl"))
            self.assertEqual([row["c"] for row in rows], ["3", "3"], other)

    def test_the_width_of_the_rows_chooses_among_several(self):
        self.reads("size,cm;n\n4;1\n2,5;2\n", [["size,cm", "n"], ["4", "1"], ["2,5", "2"]])
        self.reads("a|b,n\nx,1\ny,2\n", [["a|b", "n"], ["x", "1"], ["y", "2"]])

    def test_a_tie(self):
        for data in ("a,b;c\n1,2;3\n", "a|b\tc\n1|2\t3\n"):
            self.stops(data, r"in\.csv: line 1, .*--separator")


class Headers(Table):
    # With no numbers, the rows give no hint of where the header is.
    TEXT = "city,land,note\nOslo,Norway,cold\nLima,Peru,dry\n"
    TABLE = [line.split(",") for line in TEXT.split()]

    def test_a_title_above_the_fields_of_the_job(self):
        self.assertEqual(self.group("Cities\n" + self.TEXT, "--by city"), "Lima\t1\nOslo\t1\n")
        self.assertRegex(self.summary, r"passed over 1 title line\b")

    def test_a_title_above_the_fields_of_other_files(self):
        titled = "Cities\n" + self.TEXT
        self.write({"in/1.csv": titled, "in/2.csv": self.TEXT, "in/3.csv": titled})
        done = self.call("run", "group", "in")
        self.assertEqual(done.out, "6\n", done.err)
        self.assertIn("passed over 2 title lines", done.err)

    def test_rows_are_never_dropped_as_titles_on_a_guess(self):
        for data in [
            "name,city,,,\nAl,Oslo,,,\nBo,Rome,see,also,this\nCy,Lima,,,5\n",
            "a,b\n\nx,2,3\ny,4,5\n",
            "full name\nSmith, John\nDoe, Jane\n",
            "name,\nAl,x\nBo,y\n",
            "Report,Sales\nMade,today\n\nid,n,k\n1,2,3\n4,5,6\n",
            "# exported, version 2\nn,k\n1,2\n",
        ]:
            self.stops(data, "the header could be .*--skip-rows")
        self.assertEqual(self.group(",,n\na,b,c\nd,e,2\n", ""), "2\n")
        self.assertEqual(self.group("a,b\r\r\nx,y\r\r\n", "--by a"), "x\t1\n")

    def test_the_fields_of_the_job_settle_a_title_as_wide_as_the_header(self):
        for data in [
            "# exported, version 2\nn,k\n1,2\n",
            "Report,Sales\nMade,today\n\nn,k\n1,2\n",
            "Sales report\nn\n1\n",
        ]:
            self.sums(data, 1)
        self.assertEqual(self.group("Sales report,,,,,\nn,k,,,,\n1,2,,,,\n", ""), "1\n")
        self.sums('"sep=;"\nn;k\n2,5;a\n', "2.5")

    def test_titles_that_show_what_they_are(self):
        for titles, count in [
            ("Cities\n\n", "[12] title lines?"),
            ("#cities\n", "1 title line"),
            ("#cities\n#source,atlas\n", "2 title lines"),
            ("Cities,,\n", "1 title line"),
            ("Cities,,\n2026,,\n", "2 title lines"),
            ("Cities of the world\n", "1 title line"),
        ]:
            self.reads(titles + self.TEXT, self.TABLE)
            self.assertRegex(self.summary, rf"passed over {count}\b")
        tabs = self.TEXT.replace(",", "\t")
        self.reads("Cities of the world\n" + tabs, self.TABLE, name="in.tsv")

    def test_a_title_above_names_above_numbers(self):
        for mark in ",;":
            data = "Sales\ncity,n\nOslo,1\nLima,2\n".replace(",", mark)
            self.reads(data, [["city", "n"], ["Oslo", "1"], ["Lima", "2"]])
            self.assertRegex(self.summary, r"passed over 1 title line\b")

    def test_a_first_row_of_full_width_is_the_header(self):
        for first in ("Sales by city,2026", "#id,n"):
            table = [first.split(","), ["city", "sold"], ["Oslo", "1"]]
            self.reads(first + "\ncity,sold\nOslo,1\n", table)
            self.assertNotIn("passed over", self.summary)

    def test_row_names_from_r_do_not_make_the_header_a_title(self):
        for data in ('"n"\n"1",5\n"2",6\n', '"n","m"\n"1",5,7\n"2",6,8\n'):
            for flags in ("--count", "--sum n"):
                self.stops(data, r"in\.csv: line [12], byte \d+: ", flags)

    def test_skip_rows(self):
        self.reads("a,b,c\n" + self.TEXT, self.TABLE, "--skip-rows 1")
        self.reads('"open\n\na,b,c,d\n' + self.TEXT, self.TABLE, "--skip-rows 3")

    def test_columns_for_files_with_no_header(self):
        self.reads("1,2\n3,4\n", [["a", "b"], ["1", "2"], ["3", "4"]], "--columns a,b")
        self.reads("x;y\n3;4\n", [["a", "b"], ["x", "y"], ["3", "4"]], "--columns a,b")

    def test_hives_text(self):
        flags = r"--separator '\001' --null '\N' --quote none --columns k,n"
        data = '"a\x011\n\\N\x012\nb,"\x01\\N\n'
        table = [["k", "n"], ['"a', "1"], [None, "2"], ['b,"', None]]
        self.reads(data, table, flags + " --reader csv", "000000_0")
        self.sums(data, 3, flags, "000000_0")

    def test_names_are_trimmed_and_supplied(self):
        self.reads(" a ,b c  ,d\n1,2,3\n", [["a", "b c", "d"], ["1", "2", "3"]])
        self.reads(",a,b\n0,1,2\n", [["column1", "a", "b"], ["0", "1", "2"]])
        self.reads(",,a,b\n0,1,2,3\n", [["column1", "column2", "a", "b"], ["0", "1", "2", "3"]])

    def test_two_columns_with_one_name(self):
        data = "id,n,id\n1,2,3\n"
        self.sums(data, 2)
        self.reads(data, [["id", "n", "id_2"], ["1", "2", "3"]])
        self.assertEqual(self.output(data, "run convert", "--writer csv"), data)
        done = self.call("run", "group", "in.csv", "--sum", "id")
        self.assertIn(done.returncode, (1, 2))
        self.assertIn("'id'", done.err)


class Rows(Table):
    def test_stray_quotes_in_tsv_with_ragged_lines(self):
        for rows in ['a\t"x\t\nb\ty"\t\n', 'a\t"x\nshort\nb\ty"\n']:
            self.stops("k\tv\n" + rows, "--quote none", "", "in.tsv")

    def test_short_rows_are_counted(self):
        self.assertEqual(self.group("a,b,c\n1,2,3\n4,5\nSource: us\n", ""), "3\n")
        self.assertIn("filled 2 short rows with nulls", self.summary)

    def test_only_an_empty_line_is_no_row(self):
        self.reads('w\n""\nx\n', [["w"], [""], ["x"]])
        self.reads("w\nx\n\n \n\r\ny\n\n", [["w"], ["x"], [" "], ["y"]])
        self.reads("a,b\n1,2\n,\n", [["a", "b"], ["1", "2"], [None, None]])
        self.reads('a;b\n1;2\n\n"";""\n;', [["a", "b"], ["1", "2"], ["", ""], [None, None]])
        self.assertEqual(self.group('a,b\n1,2\n,\n\n""\n', "--count"), "3\n")

    def test_short_rows(self):
        table = [["a", "b", "c"], ["1", "2", None], ["3", None, None], ["4", "5", "6"]]
        self.reads("a,b,c\n1,2\n3\n4,5,6\n", table)
        self.sums("a,b,n\n1,2\n3,4,5\n6", 5)

    def test_long_rows(self):
        for row in ("5,6,7", "5,6,,", "5,6,,8", '5,"x\ny",7'):
            for flags in ("--count", "--sum n"):
                self.stops(f"n,b\n1,2\n3,4\n{row}\n", r"in\.csv: line 4, byte 12: ", flags)

    def test_a_separator_may_end_a_row(self):
        for data in ("a,b\n1,2,\n3,4,\n", "a|b\r\n1|2\r\n3|4|"):
            self.reads(data, [["a", "b"], ["1", "2"], ["3", "4"]])

    def test_skip_bad_passes_over_long_rows(self):
        data = 'n,b\n1,"x\ny"\n2,b,c\n4,b\n8,b,c\n16,b\n'
        self.sums(data, 21, "--skip-bad 2")
        self.assertRegex(self.summary, r"(?s)line 4, byte 12.*line 6, byte 22")
        self.stops(data, "--skip-bad 1 is used up", "--sum n --skip-bad 1")

    def test_repeated_headers(self):
        for header in ("k,n\n", "\ufeffk,n\n", '\ufeff"k","n"\r\n'):
            self.reads(f"{header}a,1\n{header}k,2\n", [["k", "n"], ["a", "1"], ["k", "2"]])
            self.assertRegex(self.summary, r"passed over 1 repeated header\b")

    def test_repeated_headers_are_counted_once_however_the_file_is_cut(self):
        for flags in ("--threads 1", "--threads 2", CUT):
            self.sums(column(*[1] * 50) * 3000, 150_000, flags)
            self.assertRegex(self.summary, "passed over 2,?999 repeated headers")

    def test_a_repeated_header_that_could_be_data_is_data(self):
        self.reads("word\nx\nword\n", [["word"], ["x"], ["word"]])
        self.reads("1,2\n3,4\n1,2\n", [["1", "2"], ["3", "4"], ["1", "2"]])
        self.assertNotIn("passed over", self.summary)

    def test_cells_are_not_trimmed(self):
        self.reads('"last, first",n\n x ,1\n', [["last, first", "n"], [" x ", "1"]])
        self.reads("a, b,c\n 1, 2, 3 \n", [["a", "b", "c"], [" 1", " 2", " 3 "]])

    def test_spaces_after_every_separator_of_the_header(self):
        table = [["a", "b", "c"], ["1", "x, y", "z "], ["2", "3", "4"]]
        self.reads('a, b, c\n1, "x, y", z \n2,3,   4\n', table)

    def test_quotes_are_read_as_python_reads_them(self):
        for row in [
            '"Rain" and sun,3',
            '5",7" disk',
            'a""b,c"',
            ' "x,y"',
            '"x" ,"y"z"w',
            '"""","a""b"',
            '""x,"""x"',
            '"a\r\nb","\n\n"',
            '"a\\",b',
            "'a,b'",
        ]:
            data = f"k,n\n1,2\n{row}\n3,4\n"
            self.reads(data, list(csv.reader(io.StringIO(data, newline=""))))

    def test_a_quote_that_is_never_closed(self):
        self.stops('a,b\n1,2\n"3,4\n5,6\n', r"in\.csv: line 3, byte 8: .*quote")

    def test_other_quotes(self):
        self.reads('a,b\n"1,2"\n"",x\n', [["a", "b"], ['"1', '2"'], ['""', "x"]], "--quote none")
        self.reads("a,b\n'1,''2',\"x\n", [["a", "b"], ["1,'2", '"x']], '--quote "\'"')

    def test_escapes(self):
        data = 'a,b\n1\\,2,"x\\"y"\n\\"z,\\\\\nc\\\nd,\\n\n'
        table = [["a", "b"], ["1,2", 'x"y'], ['"z', "\\"], ["c\nd", "n"]]
        self.reads(data, table, r"--escape '\'")

    def test_bare_quotes_in_tsv(self):
        data = 'id\tword\tn\n1\t"So\t1\n2\tb\t10\n3\tend"\t100\n4\td\t1000\n'
        for name in ("in.tsv", "in.csv", "-"):
            self.stops(data, r"line 2, byte \d+: .*--quote", "--sum n", name)
            self.sums(data, 1111, "--quote none", name)
            self.sums(data, 1100, "--quote '\"'", name)

    def test_bare_quotes_far_into_tsv(self):
        rows = "1\tword\t1\n" * 50_000
        data = f'id\tword\tn\n{rows}2\t"So\t1\n3\tend"\t1\n{rows}'
        for flags in ("--count", CUT):
            self.stops(data, r"line 50002, byte \d+: .*--quote", flags, "in.tsv")

    def test_quotes_in_tsv_that_have_one_reading(self):
        table = [["id", "note", "n"], ["1", "two\nlines", "5"], ["2", "a\tb", "6"]]
        self.reads('id\tnote\tn\n1\t"two\nlines"\t5\n2\t"a\tb"\t6\n', table, name="in.tsv")

    def test_nulls(self):
        data = 'a,b\nNA,"NA"\n,""\n\\N,NAN\n'
        self.reads(data, [["a", "b"], ["NA", "NA"], [None, ""], ["\\N", "NAN"]])
        self.reads(data, [["a", "b"], [None, "NA"], [None, ""], ["\\N", "NAN"]], "--null NA")
        self.sums(column(1, -999, 2), 3, "--null=-999")


class SeveralFiles(Table):
    def test_columns_are_matched_by_name(self):
        self.write({"in/1.csv": "a,b\n1,2\n", "in/2.csv": "B;A\n4;3\n", "in/3.tsv": "b\ta\n6\t5\n"})
        self.assertEqual(self.ok("run", "convert", "in", "--writer", "csv"), "a,b\n1,2\n3,4\n5,6\n")

    def test_a_column_that_a_file_lacks_is_null(self):
        self.write({"in/1.csv": "a,b\n1,2\n", "in/2.csv": "a,b,c\n3,4,5\n", "in/z/3.csv": "a\n6\n"})
        for split in ("directory", "file"):
            flags = ["in", "--split", split, "--writer", "csv"]
            self.assertEqual(
                self.ok("run", "group", *flags, "--count", "--sum", "c", "--sum", "b"),
                "count,sum_c,sum_b\n3,5,6\n",
            )
            self.assertEqual(self.ok("run", "convert", *flags), "a,b,c\n1,2,\n3,4,5\n6,,\n")
            self.assertEqual(
                self.ok("run", "sort", *flags, "--key", "c"), "a,b,c\n3,4,5\n1,2,\n6,,\n"
            )

    def test_files_with_no_rows(self):
        self.write({"in/1.csv": "", "in/2.csv": "k,n\n", "in/3.csv": column(5), "in/4.csv": "\n"})
        self.assertEqual(self.ok("run", "group", "in", "--count", "--sum", "n"), "1\t5\n")

    def test_a_stray_file(self):
        self.write({"in/a.csv": column(1), "in/b.csv": column(2)})
        for name, contents in [
            ("readme.txt", "These are the sales.\nAsk Ann for more.\n"),
            ("README", "Sales, by day\nAsk Ann, or Bob\n"),
            ("more/other.csv", "x,y\n1,2\n"),
        ]:
            self.write({"in/" + name: contents})
            for flags in (["--count"], ["--sum", "n"]):
                self.fails(name, "run", "group", "in", *flags)
            (self.dir / "in" / name).unlink()

    def test_pieces_with_no_header(self):
        self.write({"in/xaa": "k,n\na,1\n", "in/xab": "b,2\nc,4\n", "in/xac": "d,8\n"})
        group = ["run", "group", "in", "--reader", "csv"]
        for flags in (["--count"], ["--sum", "n"]):
            self.fails("in/xab: line 1, .*--columns", *group, *flags)
        self.assertEqual(self.ok(*group, "--columns", "k,n", "--count", "--sum", "n"), "4\t15\n")


class Messages(Table):
    def test_a_bad_cell_is_named_with_its_file_line_and_column(self):
        self.write({"in/a.csv": "start\n", "in/b.csv": "start,k\n,a\n31.01.2025,b\n"})
        for job in ("group --max start", "group --sum start", "sort --key start:n"):
            done = self.fails(r"in/b\.csv: line 3, byte 11: .*start", "run", *job.split(), "in")
            self.assertIn("'31.01.2025'", done.err)

    def test_lines_are_counted_however_the_file_is_read(self):
        for end in ("\n", "\r\n", "\r"):
            rows = '1,"two\nlines"\n\n2,é\n'.replace("\n", end) * 20_000
            before = f"# title{end}n,k{end}{rows}".encode()
            place = f": line 80003, byte {len(before)}: "
            for bad, cause in [("oops,x", ".*'oops'"), ("1,2,3", "")]:
                data = before + (bad + end + rows).encode()
                for flags in ("--threads 1", "--threads 2 --memory 2M", CUT):
                    self.stops(data, r"in\.csv" + place + cause, "--sum n " + flags)
                self.stops(data, "standard input" + place + cause, "--sum n", "-")
                self.stops(gzip.compress(data, 1), r"in\.gz" + place + cause, "--sum n", "in.gz")

    def test_lines_above_the_header_count(self):
        self.stops("sep=;\nn;k\nx;a\n", "line 3, byte 10: ", "--sum n")
        self.stops("a\nb\nn,k\nx,a\n", "line 4, byte 8: ", "--sum n --skip-rows 2")
        self.stops("\ufeffn,k\nx,a\n", "line 2, byte 7: ", "--sum n")
        self.stops("1,a\nx,a\n", "line 2, byte 4: ", "--sum n --columns n,k")

    def test_a_cell_is_shown_without_raw_bytes_and_not_at_any_length(self):
        for cell in (b"\x1b[2J\x01", b'"a\rb"', b"caf\xe9", "é".encode() * 50_000):
            self.stops(b"n,k\n" + cell + b",a\n", r"line 2, byte \d+: ", "--sum n")


class Limits(Table):
    @needs_real_memory
    def test_much_damage_stays_within_the_budget(self):
        self.write({"in.csv": "n,k\n" + ("1,2\n" * 9 + "1,2,3\n") * 30_000})
        group = [SHEAF, "run", "group", "in.csv", "--sum", "n", "--skip-bad", 30_000]
        done = self.call("-f", "%M", *group, "--memory", "64M", program="/usr/bin/time")
        self.assertEqual(done.out, "270000\n")
        self.assertLess(int(done.err.split()[-1]), (64 + 32) * 1024)

    def test_columns(self):
        def table(width):
            return "".join(f"c{i}," for i in range(width - 1)) + "n\n" + "1," * (width - 1) + "5\n"

        self.sums(table(100_000), 5)
        self.stops(table(100_001), "line 1, .*100,?000", "--sum n")

    def test_titles_and_the_header(self):
        title = "#" * 1023 + "\n"
        self.sums(title * 4000 + column(5), 5)
        self.stops(title * 4100 + column(5), "4 MiB", "--sum n")
        self.stops("x" * (5 << 20) + "," + column(5), "4 MiB", "--sum n")

    @needs_real_memory
    def test_only_a_row_with_a_quoted_line_break_is_held_to_64_mib(self):
        self.sums(b'n,k\n1,a\n2,"\n' + b"x" * (63 << 20) + b'"\n4,a\n', 7)
        self.sums(b'n,k\n1,a\n2,"' + b"x" * (65 << 20) + b'"\n4,a\n', 7)
        self.stops(b'n,k\n1,a\n2,"\n' + b"x" * (65 << 20) + b'"\n', "line 3, .*64 MiB", "--sum n")

    @needs_real_memory
    def test_a_row_of_millions_of_cells_is_refused_within_the_budget(self):
        job = ["-f", "%M", "-o", "rss", SHEAF, "run", "group", "in.csv", "--memory", "64M"]
        for before in ("", "a,b\n", "a,b\n1,2\n"):
            self.write({"in.csv": before + "," * 20_000_000 + "\n"})
            self.fails(r"in\.csv: line \d", *job, program="time")
            self.assertLessEqual(int((self.dir / "rss").read_text().split()[-1]) / 1024, 96)
