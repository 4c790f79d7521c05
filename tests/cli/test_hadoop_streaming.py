import gzip
import json
import os

from javadata import header, record, text
from support import ADD, DATA, Case, json_lines

LIB = "org.apache.hadoop.mapred.lib."


class Hadoop(Case):
    def streaming(self, *arguments):
        self.ok("streaming", *arguments, "-output", "out", "--overwrite", "--no-sync")
        return self.parts()

    def test_key_fields_fixture(self):
        for case in json_lines((DATA / "keys/key-fields.jsonl").read_text()):
            self.write({"in": "".join(key + "\n" for key in case["keys"])})
            common = [
                "-input", "in", "-mapper", "cat", "-D", "stream.num.map.output.key.fields=99", "-D",
                "map.output.key.field.separator=" + case["separator"],
            ]
            for name in ("comparator", "partitioner") if case["options"] else ():
                common += ["-D", f"mapreduce.partition.key{name}.options={case['options']}"]
            printed = self.streaming(
                *common, f"-Dmapred.output.key.comparator.class={LIB}KeyFieldBasedComparator"
            )
            self.assertEqual(
                printed, "".join(key + "\t\n" for key in case["stable_sorted"]), case["options"]
            )

            self.streaming(
                *common, "-partitioner",
                LIB + "KeyFieldBasedPartitioner",
                "-lazyOutput", "-numReduceTasks",
                case["reducers"],
            )
            found = {
                line[:-1]: int(name[5:])
                for name in self.names("out")[1:]
                for line in (self.dir / "out" / name).read_text().splitlines()
            }
            self.assertEqual(found, dict(zip(case["keys"], case["partitions"])), case["options"])

    def test_files_environment_and_splits(self):
        self.write(
            {
                "in": "a\n" * 10,
                "code/m.sh": '#!/bin/sh\necho "$(wc -l) $(cat t) $X $my_p $map_input_start"\n',
                "table": "T",
            }
        )
        printed = self.streaming(
            "-files", "code/m.sh,table#t", "-D", "my.p=P", "-D", "mapreduce.map.memory.mb=9",
            "-input", f"file://{self.dir}/in", "-mapper", "m.sh", "-cmdenv", "X=$HOME", "-reducer",
            "NONE",
        )
        self.assertEqual(printed, "6 T $HOME P 0\t\n4 T $HOME P 10\t\n")
        self.assertEqual(self.names("out"), ["_SUCCESS", "part-00000", "part-00001"])
        self.assertEqual(
            self.streaming("-input", "in", "-mapper", "wc -l", "--split", "directory"), "10\t\n"
        )
        self.assertEqual(
            self.streaming("-input", "in", "-mapper", "echo 'a  b'$X |"), "a  b $X |\t\n" * 2
        )

    def test_formats_separators_and_compression(self):
        self.write({"in": "b=1\na=2=3\nc\n"})
        self.assertEqual(
            self.streaming(
                "-input", "in", "-inputformat", "KeyValueTextInputFormat", "-mapper", "cat",
                "-reducer", "cat", "-D", "key.value.separator.in.input.line==", "-D",
                "stream.reduce.input.field.separator=:", "-D",
                "stream.reduce.output.field.separator=:", "-D",
                "mapred.textoutputformat.separator=,",
            ),
            "a,2=3\nb,1\nc,\n",
        )
        self.assertEqual(
            self.streaming(
                "-input", "in", "-inputformat",
                LIB + "NLineInputFormat",
                "-mapper", "paste -s", "-D", "mapred.line.input.format.linespermap=2",
            ),
            "0\tb=1\t4\ta=2=3\n10\tc\n",
        )
        compress = [
            "-input", "in", "-mapper", "cat", "-D", "mapred.output.compress=true", "-D",
            "mapred.output.compression.codec=org.apache.hadoop.io.compress.GzipCodec",
        ]
        self.streaming(*compress)
        self.assertEqual(
            gzip.decompress((self.dir / "out/part-00000.gz").read_bytes()), b"a=2=3\t\nb=1\t\nc\t\n"
        )
        self.streaming(
            *compress, "-outputformat", "org.apache.hadoop.mapred.SequenceFileOutputFormat"
        )
        os.rename(self.dir / "out", self.dir / "seq")
        self.assertIn("gzip, by record", self.ok("inspect", "seq"))
        self.assertEqual(
            self.streaming("-input", "seq", "-inputformat", "SequenceFileAsTextInputFormat"),
            "a=2=3\t\nb=1\t\nc\t\n",
        )

    def test_a_combiner_has_the_separator_of_a_reducer(self):
        self.write({"in/1": "a,1\n", "in/2": "a,2\n"})
        printed = self.streaming(
            "-input",
            "in",
            "-mapper",
            "cat",
            "-combiner",
            ADD,
            "-reducer",
            ADD,
            "-numReduceTasks",
            3,
            "-D",
            "stream.map.output.field.separator=,",
        )
        self.assertEqual(printed, "a\t3\n")

    def test_the_identity_mapper_passes_pairs_unchanged(self):
        self.write({"seq": header() + record(text(b"a\tb"), text(b"c,d")), "text": "a,b=c\n"})
        for source, form, wanted in [
            ("seq", "SequenceFileInputFormat", "a\tb:c,d\n"),
            ("seq", "SequenceFileAsTextInputFormat", "a\tb:c,d\n"),
            ("text", "KeyValueTextInputFormat", "a,b:c\n"),
        ]:
            for reducers in (0, 1):
                printed = self.streaming(
                    "-input", source, "-inputformat", form, "-mapper", LIB + "IdentityMapper",
                    "-numReduceTasks", reducers, "-D", "mapred.textoutputformat.separator=:",
                    "-D", "stream.map.output.field.separator=,",
                    "-D", "key.value.separator.in.input.line==",
                )
                self.assertEqual(printed, wanted)

    def test_pairs_are_fed_as_hadoop_prints_them(self):
        """tests/interop compares the other classes with Hadoop's own toString."""
        blob = b"\0\0\0\2hi"
        for classes, key, value, form, wanted in [
            (("NullWritable", "BytesWritable"), b"", blob, "AsText", "(null)\t68 69"),
            (("NullWritable", "BytesWritable"), b"", blob, "", "(null)\thi"),
            (
                ("MD5Hash", "NullWritable"),
                bytes(range(16)),
                b"",
                "",
                bytes(range(16)).hex() + "\t(null)",
            ),
            (
                ("Text", "MapWritable"),
                text(b"k"),
                b"\0\0\0\0\1\x8c\1a\x84\x3f\x80\0\0",
                "",
                "k\t{a=1.0}",
            ),
        ]:
            self.write({"in": header(*classes) + record(key, value)})
            job = [
                "-input",
                "in",
                "-inputformat",
                f"SequenceFile{form}InputFormat",
                "-mapper",
                "cat",
            ]
            self.assertEqual(self.streaming(*job), wanted + "\n")
        self.fails(
            "toString of .* is not known",
            "streaming",
            "-input",
            DATA / "sequencefile/text-custom.seq",
            "-inputformat",
            "SequenceFileInputFormat",
            "-mapper",
            "cat",
            "-output",
            "custom",
        )

    def test_files_in_the_task_output_directory_are_committed(self):
        script = '#!/bin/sh\ncd "${mapreduce_task_output_dir#file:}" && mkdir s\n'
        script += 'cat >"s/$1$mapred_task_partition"\n'
        self.write({"in/1": "a\n", "in/2": "b\n", "m": script})
        job = ["-input", "in", "-file", "m", "-mapper"]
        self.streaming(*job, "m side")
        self.assertEqual([(self.dir / f"out/s/side{n}").read_text() for n in "01"], ["a\n", "b\n"])
        again = ["run", "stream", "in", "-o", "out", "--overwrite", "--mapper", "cat"]
        self.write({"out/s/mine": ""})
        self.fails("holds 's', which is not a job's output", *again)
        (self.dir / "out/s/mine").unlink()
        self.ok(*again)
        self.write({"m": script.replace("$mapred_task_partition", "")})
        self.fails("'s/same' is written twice", "streaming", *job, "m same", "-output", "twice")

    def test_a_java_class_is_named_as_such(self):
        self.write({"in": "a"})
        for name in ("com.example.WordCount$Map", "MyMapper", LIB + "TokenCountMapper"):
            self.refuses(
                "Java class", "streaming", "-input", "in", "-output", "out", "-mapper", name
            )

    def test_what_would_change_the_result_is_refused_by_name(self):
        self.write({"in": "a"})
        for flags, name in [
            (["-D", "mapred.output.value.groupfn.class=X"], "mapred.output.value.groupfn.class"),
            (["-io", "typedbytes"], "typedbytes"),
            (["-partitioner", "com.example.P"], "com.example.P"),
            (["-archives", "a.zip"], "-archives"),
            (["-reduser", "cat"], "Did you mean '-reducer'"),
        ]:
            self.refuses(
                name, "streaming", "-input", "in", "-output", "out", "-mapper", "cat", *flags
            )
        self.assertEqual(
            self.streaming(
                "-input", "in", "-mapper", "sh -c 'cat; exit 1'", "--report", "r.json", "-D",
                "stream.non.zero.exit.is.failure=false",
            ),
            "a\t\n",
        )
        self.assertEqual(json.loads((self.dir / "r.json").read_text())["strategy"], "hadoop")
