"""Task recipes of format 1, from release 0.1.0, which took every cell as it was spelt."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from walsbench.core.spelling import key
from walsbench.files.disk import read_bytes
from walsbench.files.gaps import GAPS
from walsbench.files.headings import IDENTIFIERS, plain
from walsbench.files.rows import rows_of
from walsbench.files.sigtyp_format import is_task_format
from walsbench.files.table import InputTable, head_of, laid_out, read_table
from walsbench.sources.categories import hardly_repeat
from walsbench.sources.cldf_codes import NOT_KNOWN
from walsbench.sources.cldf_tables import read_dataset
from walsbench.sources.gap_marks import may_be_gap, program_gaps

_REMARK = re.compile("(note|comment|remark|source|reference|citation|subfamily|coder)s?")
"""Any other column that did not describe the language was a feature, and `Continent` was one."""


def recipe_from_format_1(options: Mapping[str, Any], source: Path | None) -> dict[str, Any]:
    """The options under which today's reader finds what 0.1.0 did. A named source has no path."""
    options = {"glottolog": False, **options}
    if source is None:
        return options
    ignore, gaps = list(options.get("ignore", ())), {*GAPS, *options.get("unknown", ())}
    if source.is_dir() or source.suffix.lower() == ".json":
        tables = read_dataset(source).tables
    else:
        rows = list(rows_of(read_bytes(source), source, options.get("sheet")).records)
        if is_task_format(head_of(iter(rows), source)):
            return options
        tables = {"ValueTable": laid_out(read_table(rows, source), options.get("layout"))}
    table = tables["ValueTable"]

    if {"feature", "value"} <= table.roles.keys():
        ignore += [table.header[table.roles["frequency"]]] if "frequency" in table.roles else []
        features, texts = sorted(set(table["feature"])), set(table["value"])
        if codes := tables.get("CodeTable"):
            named = zip(codes.headed("name"), codes.headed("description"), strict=True)
            texts.update(name for name, text in named if NOT_KNOWN.fullmatch(text))
            texts.update(codes.headed("name"))
    else:
        columns = _feature_columns(table, ignore)
        gaps |= program_gaps(list(columns.values()))
        values = {
            x: Counter({y: n for y, n in z.items() if y not in gaps}) for x, z in columns.items()
        }
        features = [heading for heading, counts in values.items() if not hardly_repeat(counts)]
        ignore += [heading for heading in columns if heading not in features]
        texts = {text for heading in features for text in columns[heading]}
        options = {"layout": "wide", **options, "unknown": sorted(gaps - GAPS)}
    doubted = (x for x in texts - gaps if may_be_gap(x) or NOT_KNOWN.fullmatch(x))
    return options | {
        "exact": True,
        "ignore": ignore,
        "value": [*options.get("value", ()), *sorted(doubted)],
        "column": [*options.get("column", ()), *(f"feature={x}" for x in features)],
    }


def _feature_columns(table: InputTable, ignore: Sequence[str]) -> dict[str, Counter[str]]:
    """The texts of each column that 0.1.0 considered as a feature, by its heading."""
    about = {at for at in table.roles.values() if plain(table.header[at]) != "continent"}
    about |= set() if table.roles.keys() & set(IDENTIFIERS) else {0}
    return {
        heading: Counter(column)
        for at, (heading, column) in enumerate(zip(table.header, table.columns, strict=True))
        if heading and at not in about and key(heading) not in map(key, ignore)
        if not _REMARK.fullmatch(plain(heading))
    }
