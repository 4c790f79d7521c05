"""The cases, in groups that can be asked for by name."""

from collections.abc import Callable

from ..cases import Case
from ..catalog import Catalog
from . import api, cache, cliffs, formats, java, main, planning, scaling, streaming, tables, tour

GROUPS: dict[str, Callable[[Catalog], list[Case]]] = {
    "main": main.cases,
    "scaling": scaling.cases,
    "cliffs": cliffs.cases,
    "formats": formats.cases,
    "tables": tables.cases,
    "api": api.cases,
    "streaming": streaming.cases,
    "java": java.cases,
    "tour": tour.cases,
    "planning": planning.cases,
    "cache": cache.cases,
    "huge": cliffs.huge_cases,
}
