"""The command lines of sheaf and its peers. Each peer is run in its quickest known way."""

import shlex
from dataclasses import dataclass, replace

from .cases import Run
from .datasets import Dataset
from .programs import Program
from .workspace import BENCH, OUTPUT, PREPARED, TEMP

MIB = 1 << 20
PLAIN_TEXT = "format csv, header false, delimiter '\t', quote '', escape ''"


@dataclass(frozen=True)
class Conversion:
    """Java records to MapFiles or, given a codec, to block-compressed SequenceFiles."""

    data: Dataset
    record: str = "Page"  # a class in peers/, with its schema in schemas/
    key: str = "url"
    parts: int = 2
    codec: str | None = None


def sheaf(job: str, data: Dataset, *options: str, label: str = "sheaf") -> Run:
    return Run(label, Program.SHEAF, job_arguments(job, str(data.path), options), data)


def user_job(job: str, data: Dataset, *options: str, label: str) -> Run:
    return replace(sheaf(job, data, *options, label=label), program=Program.USER_JOBS)


def script(label: str, text: str, data: Dataset, program: Program = Program.TOOLS) -> Run:
    return Run(label, program, (text,), data, prints_result=True)


def after(step: str, run: Run) -> Run:
    """A run of sheaf that follows a shell command, which is timed with it."""
    text = f'{step}; exec "$0" {shlex.join(run.arguments)}'
    return replace(run, program=Program.SCRIPT, arguments=(text,))


def synced(run: Run) -> Run:
    return replace(run, arguments=tuple(word for word in run.arguments if word != "--no-sync"))


def schema_option(record: str) -> tuple[str, str]:
    return "--schema", str(BENCH / "schemas" / f"{record.lower()}.schema")


def sheaf_sort_within(memory: int, data: Dataset, label: str = "sheaf") -> Run:
    return sheaf("sort", data, "--memory", f"{memory // MIB}M", label=label)


def sheaf_convert(job: Conversion, label: str = "sheaf") -> Run:
    writer = ("sequencefile", "--compress", job.codec) if job.codec else ("mapfile",)
    options = (
        *schema_option(job.record),
        *("--key", job.key),
        *("--writer", *writer),
        *("--value-class", f"peers.{job.record}"),
        *("--reducers", str(job.parts)),
    )
    return sheaf("convert", job.data, *options, label=label)


def sheaf_count_sites(pages: Dataset) -> Run:
    arguments = job_arguments("group", str(PREPARED), ("--by", "site", "--count"))
    return Run("sheaf", Program.SHEAF, arguments, pages)


def sheaf_look_up(urls: Dataset) -> Run:
    arguments = ("get", str(PREPARED), "-")
    return Run("sheaf", Program.SHEAF, arguments, urls, prints_result=True, data_on_stdin=True)


def job_arguments(job: str, source: str, options: tuple[str, ...]) -> tuple[str, ...]:
    common = ("-o", str(OUTPUT), "--temp", str(TEMP), "--no-sync", "--quiet")
    return "run", job, source, *options, *common


def duckdb_wordcount(data: Dataset, *, small_files: bool = False, indented: bool = False) -> Run:
    lines = _read_small_files(data) if small_files else read_lines(data)
    words = f"SELECT unnest(string_split(l, ' ')) AS w FROM {lines}"
    skip_empty = "WHERE w <> ''" if indented else ""
    return duckdb(data, f"SELECT w, count(*) FROM ({words}) {skip_empty} GROUP BY w ORDER BY w")


def duckdb_sort(data: Dataset, *, key: str = "l[:10]", memory: int | None = None) -> Run:
    """The default key is right, and quicker than the whole line, where it tells lines apart."""
    limit = f"SET memory_limit = '{memory // MIB}MiB';" if memory else ""
    return duckdb(data, f"SELECT l FROM {read_lines(data)} ORDER BY {key}", limit)


def duckdb_sales_by_product(data: Dataset) -> Run:
    sales = read_sales(data)
    return duckdb(data, f"SELECT product, count(*), sum(cents) FROM {sales} GROUP BY 1 ORDER BY 1")


def read_sales(data: Dataset) -> str:
    columns = "columns = {id: 'BIGINT', product: 'VARCHAR', store: 'INTEGER', cents: 'INTEGER'}"
    if data.content == "sales-csv":
        return f"read_csv({glob(data)}, {columns}, header = true, auto_detect = false)"
    return f"read_ndjson({glob(data)}, {columns})"


def glob(data: Dataset) -> str:
    return f"'{data.path}/*/*'"


def read_lines(data: Dataset, options: str = "") -> str:
    dialect = "header = false, delim = '\t', quote = '', escape = '', auto_detect = false"
    return f"read_csv({glob(data)}, columns = {{l: 'VARCHAR'}}, {dialect}{options})"


def _read_small_files(data: Dataset) -> str:
    # read_text opens files the quickest but on one thread; materializing frees the rest from that.
    lines = f"SELECT unnest(string_split(content, chr(10))) AS l FROM read_text({glob(data)})"
    return f"(WITH lines AS MATERIALIZED ({lines}) SELECT l FROM lines WHERE l <> '')"


def duckdb(data: Dataset, query: str, settings: str = "", *, form: str = PLAIN_TEXT) -> Run:
    script = f"SET temp_directory = '{TEMP}'; {settings} COPY ({query}) TO '{OUTPUT}' ({form})"
    return Run("DuckDB", Program.DUCKDB, ("-init", "/dev/null", "-c", script), data)


def ripgrep(data: Dataset, *options: str) -> Run:
    """Files come out in any order: asking ripgrep to sort them would leave it one thread."""
    arguments = ("--no-config", "--no-ignore", "--no-filename", *options, str(data.path))
    return Run("ripgrep", Program.RIPGREP, arguments, data, prints_result=True)


def java_convert(job: Conversion) -> Run:
    codec = (job.codec,) if job.codec else ()
    options = (f"peers.{job.record}", job.key, str(job.parts), *codec)
    return _java("plain Java", "Convert", job.data, *options)


def hadoop(main: str, data: Dataset, *arguments: str) -> Run:
    return _java("Hadoop", main, data, *arguments)


def hadoop_convert(job: Conversion) -> Run:
    return hadoop("HadoopConvert", job.data, str(job.parts))


def hadoop_wordcount(data: Dataset) -> Run:
    return hadoop("HadoopWordCount", data)


def java_count_sites(pages: Dataset) -> Run:
    arguments = ("peers.CountSites", str(PREPARED))
    return Run("SequenceFile.Reader", Program.JAVA, arguments, pages, prints_result=True)


def java_look_up(urls: Dataset) -> Run:
    arguments = ("peers.LookUp", str(PREPARED))
    return Run(
        "MapFile.Reader", Program.JAVA, arguments, urls, prints_result=True, data_on_stdin=True
    )


def _java(label: str, main: str, data: Dataset, *options: str) -> Run:
    return Run(label, Program.JAVA, (f"peers.{main}", str(data.path), str(OUTPUT), *options), data)
