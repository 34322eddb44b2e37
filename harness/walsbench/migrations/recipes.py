"""Task recipes of earlier releases, as the options under which today's reader finds what they did.

Format 1 is that of 0.1.0, which took every cell as it was spelt. Format 2 is that of 0.2.0, which
took `SOV?` and `SVO/SOV` for values, and a column such as `Contributor` for a feature.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from walsbench.core.spelling import key
from walsbench.core.task import Feature
from walsbench.files.disk import read_bytes
from walsbench.files.gaps import GAPS, suspicion
from walsbench.files.guesses import guess_in
from walsbench.files.headings import (
    IDENTIFIERS,
    LANGUAGE_ROLES,
    is_plain_remark,
    is_remark,
    plain,
    remarks_on,
    role_of,
)
from walsbench.files.rows import rows_of
from walsbench.files.sigtyp_format import is_task_format
from walsbench.files.table import InputTable, head_of, laid_out, read_table
from walsbench.sources.blocks import under_two_headers, without_side_blocks
from walsbench.sources.categories import hardly_repeat, is_free_text, is_inventory, is_measurement
from walsbench.sources.cldf_codes import NOT_KNOWN
from walsbench.sources.cldf_tables import read_dataset
from walsbench.sources.gap_marks import may_be_gap, program_gaps
from walsbench.sources.options import SourceOptions, role_pairs
from walsbench.sources.source import FeatureCells
from walsbench.sources.values import parts_of

_REMARK = re.compile("(note|comment|remark|source|reference|citation|subfamily|coder)s?")
"""Any other column that did not describe the language was a feature, and `Continent` was one."""


def recipe_from_format_2(options: Mapping[str, Any], source: Path | None) -> dict[str, Any]:
    """A named source has no path, and is read as it was."""
    if not (tables := _tables(options, source)):
        return dict(options)
    table = tables["ValueTable"]
    reading = SourceOptions(
        ignore=options.get("ignore", []),
        unknown=options.get("unknown", []),
        value=options.get("value", []),
        exact=options.get("exact", False),
        layout=None,
        columns=role_pairs(options.get("column", ())),
    )
    is_long = {"feature", "value"} <= table.roles.keys()
    columns = _long_columns(table) if is_long else _wide_columns(table, reading)
    features, values, gaps = [], set[str](), []
    ignore, (_, beside) = list(reading.ignore), without_side_blocks(table)
    roles = [(role, table.header[at]) for role, at in table.roles.items() if role != "name"]
    everyone = len({language for column in columns for language in column.languages})
    for column in (x for x in columns if not reading.ignores(x.feature)):
        name, verdicts = (
            column.feature.name,
            {x: reading.verdict(x, column.feature) for x in set(column.texts)},
        )
        counts = Counter(x for x in column.texts if x not in GAPS and "gap" not in verdicts[x])
        if is_free_text(counts) and not reading.keeps(column.feature) and "CodeTable" not in tables:
            ignore += [name] * (not is_long)  # or it might be taken for the languages' names
            continue
        is_constant = len(counts) == 1 and counts.total() == everyone
        is_left_out = is_measurement(counts) or is_inventory(column) or is_constant
        if is_left_out or name in beside or (not is_long and (is_remark(name) or remarks_on(name))):
            features.append(name)
        is_new = (x for x in counts if may_be_gap(x) or len(parts_of(x)) > 1)
        values.update(x for x in is_new if guess_in(x) or not suspicion(x))
        gaps += [x for x, verdict in verdicts.items() if verdict == "gap" and "/" in x]
    return {
        **({} if is_long else {"layout": table.layout}),
        **options,
        "ignore": ignore,
        "unknown": list(dict.fromkeys([*reading.unknown, *sorted(gaps)])),
        "value": [*reading.value, *sorted(values.difference(reading.value))],
        "column": [
            *options.get("column", ()),
            *(f"{role}={heading}" for role, heading in roles if heading in beside),
            *(f"feature={x}" for x in features),
        ],
    }


def _long_columns(table: InputTable) -> list[FeatureCells]:
    numbers, rows = dict[str, int](), dict[str, list[int]]()
    languages = table[next((x for x in IDENTIFIERS if x in table.roles), "")]
    who, values = [numbers.setdefault(x, len(numbers)) for x in languages], table["value"]
    for at, feature in enumerate(table["feature"]):
        rows.setdefault(feature, []).append(at)
    return [
        FeatureCells(Feature(name, {}), [who[x] for x in at], [values[x] for x in at], ())
        for name, at in rows.items()
    ]


def _wide_columns(table: InputTable, reading: SourceOptions) -> list[FeatureCells]:
    """Those that 0.2.0 considered as features."""
    table = under_two_headers(table)
    about = {*table.roles.values()} | (set() if table.roles.keys() & set(IDENTIFIERS) else {0})
    return [
        FeatureCells(Feature(heading, {}), range(len(column)), column, ())
        for at, (heading, column) in enumerate(zip(table.header, table.columns, strict=True))
        if heading and at not in about and role_of(heading) not in LANGUAGE_ROLES
        if reading.keeps(Feature(heading, {})) or not is_plain_remark(heading)
    ]


def _tables(options: Mapping[str, Any], source: Path | None) -> Mapping[str, InputTable]:
    """By CLDF's names, the tables of a source whose reading may have changed."""
    if source is None:
        return {}
    if source.is_dir() or source.suffix.lower() == ".json":
        return read_dataset(source).tables
    rows = list(rows_of(read_bytes(source), source, options.get("sheet")).records)
    if is_task_format(head_of(iter(rows), source)):
        return {}
    table = _without_legend(read_table(rows, source))
    pairs, headings = role_pairs(options.get("column", ())), set(map(key, table.header))
    given = [(role, x) for role, x in pairs if role != "feature" or key(x) in headings]
    ignored = set(map(key, options.get("ignore", ())))
    return {"ValueTable": laid_out(table, options.get("layout"), given, ignored)}


def _without_legend(table: InputTable) -> InputTable:
    """0.2.0 knew a legend only if it was one list, in the top rows past an empty column."""
    for at in range(2, len(table.header) - 2):
        if not table.header[at] and not any(table.columns[at]):
            legend = table.columns[at + 1 :]
            keys = list(takewhile(bool, legend[0]))
            ends_apart = len(keys) != sum(map(bool, table.columns[0]))
            nothing_below = not any(any(column[len(keys) :]) for column in legend)
            if len(set(keys)) == len(keys) > 1 and ends_apart and nothing_below:
                return replace(table, header=[*table.header[: at + 1], *[""] * len(legend)])
    return table


def recipe_from_format_1(options: Mapping[str, Any], source: Path | None) -> dict[str, Any]:
    """A named source has no path."""
    options = {"glottolog": False, **options}
    if not (tables := _tables(options, source)):
        return options
    ignore, gaps = list(options.get("ignore", ())), {*GAPS, *options.get("unknown", ())}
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
