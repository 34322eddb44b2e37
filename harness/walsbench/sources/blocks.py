"""Which of a sheet's cells are the table, and which of its rows are languages.

The table is the largest block of cells. A block past an empty column or row is set aside, unless it
goes on in the same way. So is a row at the edge that is unlike the others and names no language.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from walsbench.core.errors import InputError
from walsbench.core.spelling import form_of, key
from walsbench.files.gaps import GAPS
from walsbench.files.guesses import guess_in
from walsbench.files.headings import IDENTIFIERS, LANGUAGE_ROLES, is_plain_remark, plain, role_of
from walsbench.files.table import InputTable, roles_in
from walsbench.sources.categories import is_free_text
from walsbench.sources.layouts import names_languages

_TOTALS = re.compile(r"(grand |sub ?)?totals?\b.*")
_SUMMARY = {"sum", "count", "counts", "n", "mean", "average", "coverage", "", "known", "missing"}
_HEADING_ROLES = {"code", "language", "name", "feature", "feature_name"}
_FOOTNOTE = re.compile(r"[*†].*|[\w ]+: .*|.* = .*|.* .* .*[a-z]\.", re.DOTALL)
_CODE_OR_DEGREES = re.compile(r"[a-z]{3}|[a-z]{4}\d{4}|-?\d+[.,]\d+")
_MARGIN = 5
"""How many rows at the top and at the bottom may be something other than languages."""
_FEWEST_TO_JUDGE = 10


def without_side_blocks(
    table: InputTable, named: Collection[str] = ()
) -> tuple[InputTable, list[str]]:
    """The table without the legends beside it, and their headings.

    A block stays if `named` has the key of one of its headings.
    """
    is_empty = [not (x or any(y)) for x, y in zip(table.header, table.columns, strict=True)]
    runs = groupby(range(len(is_empty)), is_empty.__getitem__)
    blocks = [list(block) for empty, block in runs if not empty]
    if len(blocks) < 2:
        return table, []
    main = max(blocks, key=lambda block: sum(sum(map(bool, table.columns[x])) for x in block))
    others = (x for x in blocks if not any(key(table.header[at]) in named for at in x))
    aside = {at for x in others if x is not main and _is_legend(table, x, main) for at in x}
    header = ["" if at in aside else x for at, x in enumerate(table.header)]
    columns = [table[""] if at in aside else x for at, x in enumerate(table.columns)]
    rest = replace(table, header=header, columns=columns, roles=roles_in(header))
    rest = rest.take(sorted(_filled_rows(rest, range(len(header)))))
    return rest, [table.header[at] or f"column {at + 1}" for at in sorted(aside)]


def _is_legend(table: InputTable, block: Sequence[int], main: Sequence[int]) -> bool:
    """Whether a block is a list of its own: of distinct things, which are not the languages."""
    headings = [table.header[at] for at in block]
    if any(role_of(x) in LANGUAGE_ROLES and plain(x) not in ("id", "name") for x in headings):
        return False
    texts = ([x for x in table.columns[at] if x] for at in block)
    distinct = [len(set(x)) == len(x) for x in texts]
    if not distinct[0] or sum(distinct) < len(block) / 2:
        return False
    if block[0] > main[0] and len(block) > 1 and role_of(headings[0]) in _HEADING_ROLES:
        return True
    rows = _filled_rows(table, main)
    return len(_filled_rows(table, block) ^ rows) > max(1, len(rows) / 4) and len(rows) > 4


def _filled_rows(table: InputTable, columns: Iterable[int]) -> set[int]:
    return {at for x in columns for at, text in enumerate(table.columns[x]) if text}


def under_two_headers(table: InputTable) -> InputTable:
    """The table under one header, if its first row is a second one.

    Where the upper row groups or only numbers the columns, the lower row names the features.
    """
    if len(table.lines) < 3:
        return table
    upper, lower = table.header, table.row(0)
    names = [table.roles[role] for role in IDENTIFIERS if role in table.roles] or [0]
    others = [at for at in range(1, len(upper)) if at not in table.roles.values()]
    nameless = [lower[at] in ("", upper[at]) or _is_heading(lower[at]) for at in names]
    if all(nameless):
        is_header = _strangeness(table, 0, others) > 0.5
    else:  # it may have a word of its own in the column of codes
        is_header = "name" in table.roles and not table["name"][0] and _stands_out(table, 0, others)
    if not is_header:
        return table
    heads = [upper[at] for at in others if lower[at]]
    numbered = sum(map(str.isdecimal, heads)) > 0.9 * len(heads)
    grouped = "" in heads or len(set(heads)) < len(heads) or numbered
    pairs = zip(upper, lower, strict=True)
    header = [(b or a) if grouped and not role_of(a) else (a or b) for a, b in pairs]
    line = table.lines[0] if grouped else table.header_line
    return replace(table.take(range(1, len(table.lines))), header=header, header_line=line)


def languages_only(
    table: InputTable, used: Sequence[int], blank_lines: Collection[int], ignored: Collection[str]
) -> tuple[InputTable, list[str]]:
    """The table without its totals, keys, footnotes and further headers, and what those were."""
    labels, aside = table.labels, _rows_of_other_blocks(table, used, blank_lines)

    def is_filled(row: int) -> bool:
        return any(table.columns[x][row] for x in (*used, *table.roles.values()))

    for at, label in enumerate(labels):
        if _TOTALS.fullmatch(key(label)) or is_plain_remark(label) or key(label) in ignored:
            aside.add(at)
        elif not label and not is_filled(at):
            aside.add(at)  # a further reference for the row above
        elif not _MARGIN <= at < len(labels) - _MARGIN:
            is_summary = plain(label) in _SUMMARY or _is_heading(label)
            is_prose = _FOOTNOTE.fullmatch(label) and sum(map(bool, table.row(at))) == 1
            if is_prose or (is_summary and len(labels) > 2 and _strangeness(table, at, used) > 0.5):
                aside.add(at)
    if not aside:
        return table, []
    rest = table.take([at for at in range(len(labels)) if at not in aside])
    return rest, [
        labels[at] or f"line {table.lines[at]}"
        for at in sorted(aside)
        if labels[at] or is_filled(at)
    ]


def _rows_of_other_blocks(
    table: InputTable, used: Sequence[int], blank_lines: Collection[int]
) -> set[int]:
    """Blank rows may part the families. A block with no language like the others' is a key."""
    blocks: list[list[int]] = []
    for at, line in enumerate(table.lines):
        if not blocks or (line - 1 in blank_lines and not table.old_lines):
            blocks.append([])
        blocks[-1].append(at)
    if len(blocks) < 2:
        return set()
    labels = table.labels
    sizes = [
        sum(bool(labels[at] and table.columns[x][at]) for x in used) for at in range(len(labels))
    ]
    main = max(blocks, key=lambda block: sum(sizes[at] for at in block))
    values = {x: {table.columns[x][at] for at in main} - GAPS for x in used}

    def is_alike(at: int) -> bool:
        texts = ((x, table.columns[x][at]) for x in used)
        shared = any(text in values[x] or text == "?" or guess_in(text) for x, text in texts)
        return bool(labels[at]) and (shared or 2 * sizes[at] > len(used) > 2)

    others = (x for x in blocks if x is not main and not any(map(is_alike, x)))
    return {at for block in others if not _are_languages(table, block) for at in block}


def refuse_unusual_rows(table: InputTable, used: Sequence[int]) -> None:
    """Stop at a first or last row that may be a header or totals."""
    for at in (0, len(table.lines) - 1):
        label = table.labels[at]
        if label and _stands_out(table, at, used) and not _are_languages(table, [at]):
            cause = f"the row {label!r} shares no values with the others, like a header or totals"
            advice = f"Give --ignore {label!r} to leave it out, or --layout {table.layout}"
            raise InputError(f"{cause}. {advice} to keep it", table.path, table.lines[at])


def with_a_row_per_language(table: InputTable, used: Sequence[int]) -> InputTable:
    """Rows of one name that do not contradict each other become one, in the first one's place."""
    if len(set(table.labels)) == len(table.labels):
        return table
    telling = [
        x for x in used if not is_free_text(Counter(filter(_is_stated, table.columns[x])))
    ] or list(used)
    telling += table.roles.values()

    def agree(rows: Sequence[int]) -> bool:
        cells = ({table.columns[x][at] for at in rows} for x in telling)
        return all(len({form_of(x) for x in texts if _is_stated(x)}) < 2 for texts in cells)

    by_label: dict[str, list[list[int]]] = {}
    for at, label in enumerate(table.labels):
        groups = by_label.setdefault(label, [])
        if label and groups and agree([*groups[-1], at]):
            groups[-1].append(at)
        else:
            groups.append([at])
    groups = sorted(group for groups in by_label.values() for group in groups)

    def joined(column: int, rows: Sequence[int]) -> str:
        texts = dict.fromkeys(table.columns[column][at] for at in rows)
        if column in used or column in telling:
            return max(texts, key=lambda text: (_is_stated(text), bool(text)))
        return "; ".join(filter(None, texts))

    columns = [[joined(at, rows) for rows in groups] for at in range(len(table.columns))]
    return replace(table.take([rows[0] for rows in groups]), columns=columns)


def _is_stated(text: str) -> bool:
    return text not in GAPS and not guess_in(text)


def _is_heading(label: str) -> bool:
    return role_of(label) in _HEADING_ROLES or is_plain_remark(label)


def _are_languages(table: InputTable, rows: Sequence[int]) -> bool:
    """By a code or a place that they have, or else by their names."""
    facts = (table[role][at] for role in ("glottocode", "iso", "latitude") for at in rows)
    return any(map(_CODE_OR_DEGREES.fullmatch, facts)) or names_languages(
        [table.labels[at] for at in rows]
    )


def _stands_out(table: InputTable, row: int, columns: Sequence[int]) -> bool:
    """Whether a row has its own values in columns whose few values the other rows repeat."""

    def repeats(column: Sequence[str]) -> bool:
        filled = [text for text in column if text not in GAPS]
        return len(filled) >= _FEWEST_TO_JUDGE and len(set(filled)) <= 2 + len(filled) / 4

    stated = [x for x in columns if _is_stated(table.columns[x][row]) and repeats(table.columns[x])]
    return len(stated) > 2 and _strangeness(table, row, stated) > 0.75


def _strangeness(table: InputTable, row: int, columns: Sequence[int]) -> float:
    """The share of a row's filled cells that no other row has in their column, or 1 if none."""
    filled = [x for at in columns if (x := table.columns[at])[row] not in GAPS]
    own = (x.count(x[row]) == 1 and guess_in(x[row]) not in x for x in filled)
    return sum(own) / len(filled) if filled else 1
