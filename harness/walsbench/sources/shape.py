"""What a table with a row per language holds besides languages, and whether it is such a table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, takewhile
from math import comb, nan
from statistics import median

from walsbench.core.errors import InputError
from walsbench.core.spelling import NUMBER, key
from walsbench.files.gaps import GAPS
from walsbench.files.headings import IDENTIFIERS, is_remark, plain, role_of
from walsbench.files.table import InputTable

_TOTALS = re.compile(r"(grand |sub ?)?totals?\b.*")
_SUMMARY = {"sum", "count", "counts", "n", "mean", "average", "coverage", "", "known", "missing"}
_HEADING_ROLES = {"code", "language", "name", "feature", "feature_name"}
_FEATURE_WORDS = {"question", "variable", "property", "character", "item"}
"""These may head a column of features, but may also be a feature, and so have no role."""
_FOOTNOTE = re.compile(r"[*†].*|[\w ]+: .*|.* .* .*[a-z]\.", re.DOTALL)
_LANGUAGE_NAME = re.compile(r"[A-Z][^\s\d]+( [A-Z(][^\s\d]+)*")
_PHRASE = re.compile(r"[^(]* [a-z]+\b.*")
_FEATURE_ID = re.compile(r"(gb|feature ?|f|q)\d+|\d{1,3}[a-z]|.*\w\?", re.I)
_GLOTTOCODE = re.compile(r"(?!gb)[a-z]{4}\d{4}")
_MARGIN = 5
"""How many rows at the top and at the bottom may be something other than languages."""
_SAMPLE = 200
_FEWEST_TO_JUDGE = 10
_FEWEST_PAIRS = 30


def without_legend(table: InputTable) -> InputTable:
    """With no headings on a legend: past an empty column, distinct keys in the top rows alone."""
    for at in range(2, len(table.header) - 2):
        if not table.header[at] and not any(table.columns[at]):
            legend = table.columns[at + 1 :]
            keys = list(takewhile(bool, legend[0]))
            ends_apart = len(keys) != sum(map(bool, table.columns[0]))
            nothing_below = not any(any(column[len(keys) :]) for column in legend)
            if len(set(keys)) == len(keys) > 1 and ends_apart and nothing_below:
                return replace(table, header=[*table.header[: at + 1], *[""] * len(legend)])
    return table


def under_two_headers(table: InputTable) -> InputTable:
    """The table under one header, if its first row is a second one.

    Where the upper row groups or only numbers the columns, the lower row names the features.
    """
    if len(table.lines) < 3:
        return table
    upper, lower = table.header, table.row(0)
    names = [table.roles[role] for role in IDENTIFIERS if role in table.roles] or [0]
    others = [at for at in range(1, len(upper)) if at not in table.roles.values()]
    names_nobody = all(lower[at] in ("", upper[at]) or _is_heading(lower[at]) for at in names)
    if not (names_nobody and _strangeness(table, 0, others) > 0.5):
        return table
    heads = [upper[at] for at in others if lower[at]]
    grouped = "" in heads or len(set(heads)) < len(heads) or "".join(heads).isdecimal()
    pairs = zip(upper, lower, strict=True)
    header = [(b or a) if grouped and not role_of(a) else (a or b) for a, b in pairs]
    rest = table.take(range(1, len(table.lines)))
    return replace(
        rest, header=header, header_line=table.lines[0] if grouped else table.header_line
    )


def without_margins(
    table: InputTable, labels: Sequence[str], used: Sequence[int], ignored: set[str]
) -> tuple[InputTable, list[str]]:
    """The table without its totals, footnotes and further headers, and the labels of those rows."""
    count, aside = len(labels), []
    for at, label in enumerate(labels):
        if _TOTALS.fullmatch(key(label)) or is_remark(label) or key(label) in ignored:
            aside.append(at)
        elif not label and not any(table.columns[x][at] for x in (*used, *table.roles.values())):
            aside.append(at)  # the rest of a legend
        elif label and not _MARGIN <= at < count - _MARGIN:
            is_summary = plain(label) in _SUMMARY or _is_heading(label)
            is_prose = _FOOTNOTE.fullmatch(label) and sum(map(bool, table.row(at))) == 1
            if is_prose or (is_summary and count > 2 and _strangeness(table, at, used) > 0.5):
                aside.append(at)
    if not aside:
        return table, []
    rest = table.take(sorted(set(range(count)).difference(aside)))
    return rest, [labels[at] for at in aside if labels[at]]


def refuse_other_shapes(table: InputTable, labels: Sequence[str], used: Sequence[int]) -> None:
    """Stop if the rows may be features, values, or more than languages."""
    count, line = len(labels), table.lines[0]
    settle = "--layout wide if each row is a language"
    if _is_long(table, labels, used):
        if len(table.header) == 2:
            cause = "it lists only what each language has, with no absence to learn from"
            raise InputError(f"{cause}. Give {settle}", table.path, line)
        cause = "the table seems to have a row per value. If so, name its columns with --column"
        columns = "language=HEADING, feature=HEADING and value=HEADING"
        raise InputError(f"{cause} {columns}. Give {settle}", table.path, line)
    if table.layout == "wide" and _is_transposed(table, labels, used):
        cause = "the rows seem to be features. If so, give --layout transposed"
        sheet = "For one language's sheet, give --column feature=HEADING and value=HEADING"
        raise InputError(f"{cause}, and {settle}. {sheet}", table.path, line)
    categorical = [at for at in used if _repeats(table.columns[at])]
    for at in (0, count - 1):
        filled = sum(table.columns[x][at] not in GAPS for x in categorical)
        if filled > 2 and _strangeness(table, at, categorical) > 0.75:
            cause = (
                f"the row {labels[at]!r} shares no values with the others, like a header or totals"
            )
            advice = f"Give --ignore with that name to leave it out, or {settle}"
            raise InputError(f"{cause}. {advice}", table.path, table.lines[at])


def _is_heading(label: str) -> bool:
    return role_of(label) in _HEADING_ROLES or is_remark(label)


def _repeats(column: Sequence[str]) -> bool:
    """Whether a column has so many cells and so few values that a new one stands out."""
    filled = [text for text in column if text not in GAPS]
    return len(filled) >= _FEWEST_TO_JUDGE and len(set(filled)) <= 2 + len(filled) / 4


def _strangeness(table: InputTable, row: int, columns: Sequence[int]) -> float:
    """The share of a row's filled cells that no other row has in their column, or 1 if none."""
    filled = [x for at in columns if (x := table.columns[at])[row] not in GAPS]
    return sum(x.count(x[row]) == 1 for x in filled) / len(filled) if filled else 1


def _is_long(table: InputTable, labels: Sequence[str], used: Sequence[int]) -> bool:
    """By its headings, by languages that repeat, or by two columns that cross like a grid."""
    count = len(labels)
    if any(role_of(x) == "value" for x in table.header):
        return True
    names = zip(labels, table["code"], table["glottocode"], strict=True)
    if count > 3 and all(labels) and len(set(names)) <= count / 2:
        return True
    if count < 20 or len(used) > 12:
        return False
    columns = [x for x in table.columns if 1 < len(set(x)) <= count / 2]
    return any(
        len(set(zip(a, b, strict=True))) == count >= len(set(a)) * len(set(b)) / 2
        for a, b in combinations(columns, 2)
    )


def _is_transposed(table: InputTable, labels: Sequence[str], used: Sequence[int]) -> bool:
    """By what the rows and columns are called, or because values go by row and not by column."""
    headings = [table.header[at] for at in used]

    def mostly(pattern: re.Pattern[str], names: Sequence[str]) -> bool:
        return sum(bool(pattern.fullmatch(name)) for name in names) > max(2, len(names) / 2)

    if mostly(_GLOTTOCODE, headings) or {"family", "genus", "latitude"} & set(map(plain, labels)):
        return True
    if len(table.roles) > 1 and not all(table.is_bare(role) for role in table.roles):
        return False
    if mostly(_FEATURE_ID, labels) and not mostly(_FEATURE_ID, headings):
        return True
    corner = role_of(table.header[min(table.roles.values())])
    questions = (table.columns[at] for at in used if plain(table.header[at]) in _FEATURE_WORDS)
    if corner != "language" and any(len(set(x)) == len(x) > 2 for x in questions):
        return True
    has_names_across = corner != "language" and mostly(_LANGUAGE_NAME, headings)
    if has_names_across and mostly(_PHRASE, labels):
        return True
    columns = [table.columns[at][:_SAMPLE] for at in used[:_SAMPLE]]
    by_chance = _agreement([[text for column in columns for text in column]])
    by_row, by_column = _agreement(list(zip(*columns, strict=True))), _agreement(columns)
    columns_are_alike = by_column < 1.3 * by_chance
    if has_names_across and mostly(NUMBER, labels) and len(used) >= _FEWEST_TO_JUDGE:
        return columns_are_alike or _share_their_values(columns)
    times = 2.5 if corner == "language" else 2
    return len(used) > 4 and by_row > times * by_chance and columns_are_alike


def _share_their_values(columns: Sequence[Sequence[str]]) -> bool:
    """Whether most columns have at least half of all the values that occur."""
    values = [set(column) - GAPS for column in columns]
    return 2 * median(map(len, values)) >= len(set[str]().union(*values))


def _agreement(lines: Sequence[Sequence[str]]) -> float:
    """The chance that two filled cells of a row, or of a column, are equal. NaN if few are."""
    counts = [Counter(x for x in line if x not in GAPS) for line in lines]
    pairs = sum(comb(count.total(), 2) for count in counts)
    equal = sum(comb(n, 2) for count in counts for n in count.values())
    return equal / pairs if pairs >= _FEWEST_PAIRS else nan
