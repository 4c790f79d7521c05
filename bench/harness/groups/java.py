"""The same jar under `sheaf jar` and under Hadoop's local runner."""

from dataclasses import replace

from .. import contenders as run
from ..cases import Beats, Case
from ..catalog import Catalog
from ..datasets import Dataset
from ..digests import Digest, exact_bytes, hadoop_pairs
from ..programs import Program


def cases(data: Catalog) -> list[Case]:
    text = data.tree("text", 200)
    return [
        _case("jar-wordcount", 4, "HadoopWordCount", text),
        _case("jar-textbook", 4, "HadoopTextbook", data.tree("text", 200, 8, 2)),
        _case("jar-sort", 3, "HadoopSort", data.lines),
        _case("jar-convert", 2, "HadoopConvert", data.pages, "2", digest=hadoop_pairs),
        _case("jar-tiny", 1, "HadoopWordCount", data.tiny),
        _case("jar-comparator", 1, "HadoopSort", data.lines, "descending"),
    ]


def _case(
    name: str, factor: int, main: str, data: Dataset, *arguments: str, digest: Digest = exact_bytes
) -> Case:
    hadoop = run.hadoop(main, data, *arguments)
    subject = replace(hadoop, label="sheaf jar", program=Program.JAR)
    return Case(name, subject, [Beats(hadoop, factor)], digest)
