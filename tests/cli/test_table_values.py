"""The rules of docs/tables.md for numbers, dates and nulls in CSV."""

import gzip

from table_support import CUT, Table, column


class Numbers(Table):
    def test_a_large_integer_is_one_key_however_it_is_spelt(self):
        data = column("9059559889175935e1", "90595598891759350", "90595598891759350.0")
        self.assertEqual(self.group(data, "--by n:n"), "90595598891759350\t3\n")

    def test_cells_are_text_until_a_number_is_wanted(self):
        cells = ["7", "10", "007", "7.0"]
        self.assertEqual(self.group(column(*cells), "--by n"), "007\t1\n10\t1\n7\t1\n7.0\t1\n")
        self.assertEqual(self.group(column(*cells), "--by n:n"), "7\t3\n10\t1\n")
        self.assertEqual(self.sorted_cells(cells, "--key n:n"), ["7", "007", "7.0", "10"])

    def test_min_and_max(self):
        data = column(9, 10, "", -2.5)
        self.assertEqual(self.group(data, "--min n --max n"), "-2.5\t10\n")
        self.assertEqual(self.group(data, "--max n:text"), "9\n")
        self.assertEqual(self.group(column("pear", "fig", ""), "--min n --max n"), "fig\tpear\n")

    def test_nulls_among_numbers(self):
        for null in ("", " ", '""', "NA", "N/A", "NULL", "null", "\\N"):
            data = column(1, null, 4)
            self.assertEqual(self.group(data, "--count --sum n --mean n"), "3\t5\t2.5\n", null)
            self.assertIn("null\t1\n", self.group(data, "--by n:n"), null)
        self.assertEqual(self.group(column("NA", "N/A"), "--by n"), "N/A\t1\nNA\t1\n")
        self.assertEqual(self.group(column("NA", ""), "--sum n --mean n"), "null\tnull\n")

    def test_decimals_are_added_exactly(self):
        self.assertEqual(self.group(column("1.10", "2.20"), "--sum n"), "3.3\n")
        self.sums(column(*["0.1"] * 1000), 100)
        self.sums(column("0.3", "-0.1", "-0.2"), 0)
        self.sums(column("9007199254740993", "0.01"), "9007199254740993.01")
        self.sums(column("1", "0." + "0" * 24 + "1"), "1." + "0" * 24 + "1")
        self.sums(column("+1", ".5", "2.", "1e2", "25E-2"), "103.75")

    def test_integers_of_any_size(self):
        for large in (2**53, 2**63 - 1, 2**64, 2**127, 10**80):
            cells = [large + 1, large, -large, large + 2, -large - 1]
            self.assertEqual(
                self.group(column(*cells), "--sum n --min n --max n"),
                f"{large + 2}\t{-large - 1}\t{large + 2}\n",
            )
            self.sums(column(large, large, large), 3 * large)
            self.assertEqual(list(map(int, self.sorted_cells(cells, "--key n:n"))), sorted(cells))

    def test_commas_between_thousands(self):
        for separator in ",;\t|":
            self.sums(column('"1,234.50"', '"-1,000,000.25"', separator=separator), "-998765.75")

    def test_decimal_commas(self):
        for cells, total in [
            (["2,5"], "2.5"),
            (["2,5", "2.5", "1.000,50"], "1005.5"),
            (["-0,25", "1234,567"], "1234.317"),
            (["1.234.567"], "1234567"),
        ]:
            self.sums(column(*cells, separator=";"), total)
        data = column("10,5", "9,25", separator=";")
        self.assertEqual(self.group(data, "--by n:n"), "9.25\t1\n10.5\t1\n")
        self.assertEqual(self.group(data, "--by n"), "10,5\t1\n9,25\t1\n")

    def test_a_number_with_two_meanings(self):
        for cell in ("1.250", "1,250"):
            for others in ([], ["7"], ["2,5", "2.5"]):
                data = column(cell, *others, separator=";")
                for flags in ("--sum n", "--max n", "--by n:n"):
                    self.stops(data, f"line 2, byte 4: .*'{cell}'.*--decimal", flags)

    def test_the_column_settles_the_meaning(self):
        for cell, other, total in [
            ("1.250", "2,5", "1252.5"),
            ("1.250", "2.5", "3.75"),
            ("1,250", "2,5", "3.75"),
            ("1,250", "2.5", "1252.5"),
        ]:
            self.sums(column(cell, other, separator=";"), total)
            self.sums(column(other, cell, separator=";"), total)
        self.sums("n;m\n1.250;0.5\n2,5;0.5\n", "1252.5")

    def test_the_other_columns_settle_the_meaning(self):
        self.sums("n;m\n1.250;2,5\n", 1250)
        self.sums("n;m\n1.250;2.5\n", "1.25")
        self.stops("n;m;o\n1.250;2,5;2.5\n", "'1.250'.*--decimal", "--sum n")

    def test_each_file_has_its_own_meaning(self):
        self.write({"in/1.csv": "n;m\n1.250;2,5\n", "in/2.csv": "n;m\n1.250;2.5\n"})
        self.assertEqual(self.ok("run", "group", "in", "--sum", "n"), "1251.25\n")

    def test_all_of_a_file_settles_the_meaning_but_only_the_start_of_a_pipe(self):
        near, far = (column("1.250", *[0] * n, "2,5", separator=";") for n in (50_000, 150_000))
        self.sums(far, "1252.5")
        self.sums(far, "1252.5", CUT)
        self.sums(gzip.compress(far.encode()), "1252.5", name="in.csv.gz")
        self.sums(near, "1252.5", name="-")
        self.stops(far, "line 2, byte 4: .*'1.250'.*--decimal", "--sum n", "-")

    def test_the_decimal_mark_can_be_named(self):
        for separator in ",;\t":
            data = column('"1.250"', '"2,500"', separator=separator)
            self.sums(data, "1252.5", "--decimal ,")
            self.sums(data, "2501.25", "--decimal .")
        self.stops(column('"2,5"'), "'2,5'.*--decimal", "--sum n")
        self.stops(column("2.5", separator=";"), r"'2\.5'", "--sum n --decimal ,")

    def test_what_is_no_number(self):
        for cell in ("12kg", "1.2.3", "1,23,4.5", "--1", "-", "1e", "0x10", "1 2", "none"):
            for flags in ("--sum n", "--mean n", "--by n:n"):
                self.stops(column(1, f'"{cell}"'), f"line 3, byte 8: .*'{cell}'", flags)


class Thousands(Table):
    def test_a_point_is_in_doubt_beside_decimal_commas(self):
        data = "n\tk\n1.250\t2,5\n"
        self.stops(data, "1.25 with --decimal . and 1250", "--sum n", "in.tsv")
        self.sums(data, 1250, "--decimal ,", "in.tsv")
        self.sums(data + "2.5\t1,2\n", "3.75", "", "in.tsv")

    def test_other_cells_show_that_a_comma_parts_thousands(self):
        self.sums(column('"2,500"', "10.25"), "2510.25")
        self.sums(column("2,500", "1,234.50", separator="\t"), "3734.5")
        self.stops(column('"2,500"', 7), "line 2, .*'2,500' is 2500 with --decimal", "--sum n")
        self.stops(column("2,500", "2,5", separator="\t"), "line 2, .*--decimal", "--sum n")


class Dates(Table):
    def test_spellings_that_strptime_would_misread(self):
        self.stops(column("1/2/24"), "1/2/24", "--by n:date --date-format %d/%m/%Y")
        times = column("9:30", "10:00")
        self.stops(times, "--date-format", "--max n")
        self.assertEqual(self.group(times, "--max n --date-format %H:%M"), "10:00\n")
        for code in ("%G-%V", "%Y %Z"):
            done = self.on(times, "run group", f"--max n --date-format '{code}'", "t.csv")
            self.assertRegex(done.err, "cannot have %[GZ]")

    # In order of time, which is not their order as text.
    TIMES = ["2026-02-01T00:30:00+02:00", "2026-01-31T23:00:00", "2026-01-31T20:00:00-05:00"]

    def test_keys_are_printed_in_utc(self):
        data = column("2026-01-31T10:00:00+01:00", "2026-01-31T09:00:00", "2026-01-31T09:00:00Z")
        self.assertEqual(self.group(data, "--by n:date"), "2026-01-31T09:00:00Z\t3\n")
        data = column("2024-02-29", "1969-12-31", "2024-02-29")
        self.assertEqual(self.group(data, "--by n:date"), "1969-12-31\t1\n2024-02-29\t2\n")

    def test_keys_are_ordered_by_time(self):
        times = ["2026-01-31", *self.TIMES, "2026-02-02"]
        self.assertEqual(self.sorted_cells(sorted(times), "--key n:date"), times)
        self.assertEqual(self.sorted_cells(sorted(times), "--key n:date:r"), times[::-1])

    def test_min_and_max_give_the_cell_as_written(self):
        data = column(*self.TIMES, "")
        self.assertEqual(self.group(data, "--min n --max n").split(), self.TIMES[::2])
        self.assertEqual(self.group(data, "--max n:text"), self.TIMES[0] + "\n")

    def test_other_spellings_need_a_format(self):
        for spelling, early, late in [
            ("%m/%d/%Y", "12/31/2024", "01/15/2025"),
            ("%d.%m.%Y", "31.12.2024", "15.01.2025"),
            ("%d-%b-%Y", "31-Dec-2024", "15-Jan-2025"),
        ]:
            data, flag = column(early, late), f" --date-format {spelling}"
            for flags in ("--max n", "--min n", "--by n:date"):
                self.stops(data, f"line 2, byte 4: .*'{early}'.*--date-format", flags)
            self.assertEqual(self.group(data, "--min n --max n" + flag), f"{early}\t{late}\n")
            self.assertEqual(
                self.group(data, "--by n:date" + flag), "2024-12-31\t1\n2025-01-15\t1\n"
            )
            self.assertEqual(self.group(data, "--max n:text"), early + "\n")

    def test_what_is_no_date(self):
        for cell in ("2025-02-29", "2026-13-01", "2026-01-31T25:00:00", "2026-01-31x", "soon"):
            self.stops(column(cell), f"line 2, byte 4: .*'{cell}'", "--by n:date")
        for cell in ("31/12/2024", "12/31/2024 or so"):
            self.stops(column(cell), f"'{cell}'", "--by n:date --date-format %m/%d/%Y")

    def test_min_and_max_refuse_amounts_and_mixtures(self):
        for cells in [
            ("$9", "$10"),
            ("9%", "10%"),
            ("9", "pear"),
            ("pear", "2026-01-31"),
            ("2026-01-31", "9"),
        ]:
            self.stops(column(*cells), ":text", "--max n")
            self.assertEqual(self.group(column(*cells), "--max n:text"), max(cells) + "\n")


class NullKeys(Table):
    def test_they_are_one_group_apart_from_empty_text(self):
        printed = self.group('n,k\n1,\n2,""\n4\n8,a\n', "--by k --sum n")
        self.assertCountEqual(printed.splitlines(), ["null\t5", "\t2", "a\t8"])

    def test_they_sort_last_in_either_direction(self):
        days = ["2026-01-01", "2026-01-02"]
        for key, (low, high) in [("n", "ab"), ("n:n", ["9", "10"]), ("n:date", days)]:
            for command in ("run sort", "run convert"):
                for order, wanted in [("", [low, high, ""]), (":r", [high, low, ""])]:
                    found = self.sorted_cells([high, "", low], f"--key {key}{order}", command)
                    self.assertEqual(found, wanted, (command, key, order))
        self.assertEqual(self.sorted_cells(["NA", "", 1, " "], "--key n:n"), ["1", "NA", "", " "])

    def test_hadoops_files_cannot_have_them(self):
        self.write({"in.csv": column(1, "")})
        for writer in ("sequencefile", "mapfile"):
            self.fails(
                r"in\.csv: line 3, byte 8: .*null",
                "run", "convert", "in.csv", "--key", "n", "--writer", writer, "-o", "out",
            )
            self.assertEqual(self.names(), ["in.csv"])
