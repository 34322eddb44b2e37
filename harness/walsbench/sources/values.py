"""From cells as they were typed to a database. The same rules hold for every layout."""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from walsbench.errors import InputError, locate, some
from walsbench.formats.cells import key
from walsbench.formats.gaps import GAPS, UNCALCULATED, suspicion
from walsbench.limits import refuse_above, refuse_larger_table
from walsbench.sources import doubts
from walsbench.sources.doubts import form_of
from walsbench.sources.options import Options, names_of
from walsbench.sources.source import Source, Spelling, distinct
from walsbench.tasks.languages import with_one_spelling
from walsbench.tasks.model import UNKNOWN, Feature, Language, Task

log = logging.getLogger("walsbench")

CLEAR_MAJORITY = 0.6
"""The share of a cell's frequencies that makes one of its several values the cell's value."""
_MOST_IN_A_CELL = 100
_MOST_LISTED = 250
_WHOLE_NUMBER = re.compile(r"0|[1-9][0-9]{0,7}")


@dataclass
class Cells:
    """One feature's cells, in lists of one length. A language may come up several times."""

    feature: Feature
    languages: Sequence[int]
    texts: Sequence[str]
    lines: Sequence[int]
    frequencies: Sequence[str] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    """By spelling and in the source's order, the codes that it declares. They are never doubted."""


def database(
    name: str,
    languages: Sequence[Language],
    columns: Sequence[Cells],
    options: Options,
    path: object,
) -> tuple[Source, list[int]]:
    """The source, and which of the columns are its features."""
    refuse_larger_table(len(languages), len(columns), path)
    typed = [Counter(column.texts) for column in columns]
    unknown, notes = _gaps(columns, typed, options)
    exact = options.exact or options.literal
    meanings = [
        _meanings(counts, gaps, exact or bool(column.labels))
        for column, counts, gaps in zip(columns, typed, unknown, strict=True)
    ]
    values = [Counter[str]() for _ in columns]
    for merged, meaning, counts in zip(values, meanings, typed, strict=True):
        for text, value in meaning.items():
            merged[value] += counts[text]
    kept, reasons = _categorical(columns, values, len(languages), options)
    if not kept:
        raise InputError(" ".join(["no feature can be imputed or asked.", *reasons]), path)
    if not options.literal:
        _refuse_doubts([(columns[at], meanings[at]) for at in kept], options, path)

    known = np.full((len(languages), len(kept)), UNKNOWN, np.int32)
    features, spellings, mixed = [], [], dict[tuple[int, int], Spelling]()
    several = total = 0
    for at, (column, meaning) in enumerate((columns[x], meanings[x]) for x in kept):
        cells = _cells(column, meaning, path)
        for row, majority in _majorities(column, meaning, cells, options).items():
            mixed[row, at], cells[row] = cells[row], (majority,)
        sizes = Counter(cells.values())
        several += sum(count for cell, count in sizes.items() if len(cell) > 1)
        numbers, labels = _numbered(set(sizes), column.labels, exact)
        refuse_above("values", total := total + len(numbers), path)
        known[list(cells), at] = list(map(numbers.__getitem__, cells.values()))
        features.append(replace(column.feature, labels=labels))
        spellings.append({number: spelling for spelling, number in numbers.items()})

    names = distinct([x.name for x in features], key, [x.id for x in features])
    features = [
        replace(x, name=new, id=x.id or new) for x, new in zip(features, names, strict=True)
    ]
    notes += _on_spellings([(columns[at].feature.name, meanings[at]) for at in kept], path)
    counted = {
        "cells hold several values. Each combination counts as a value of its own.": several,
        "cells hold several values, of which a clear majority counts.": len(mixed),
    }
    notes += [f"{count:,} {note}" for note, count in counted.items() if count]
    task = Task.database(name, with_one_spelling(languages), tuple(features), known)
    by_name = {(languages[row].code, features[at].id): x for (row, at), x in mixed.items()}
    return Source(task, tuple(spellings), notes=(*notes, *reasons), mixed=by_name), kept


def marked(text: str, feature: Feature, marks: Sequence[str], exact: bool) -> tuple[bool, bool]:
    """Whether `--unknown` or `--value` names a text: as `FEATURE=MARK`, and as `MARK`."""
    form = str.strip if exact else form_of
    scoped = (mark.partition("=") for mark in marks if "=" in mark)
    here = any(key(name) in names_of(feature) and form(x) == form(text) for name, _, x in scoped)
    return here, form(text) in map(form, marks)


def _gaps(
    columns: Sequence[Cells], typed: Sequence[Counter[str]], options: Options
) -> tuple[list[set[str]], list[str]]:
    """Each feature's marks for a gap. What is said of one feature outweighs what is said of all."""
    plain = [counts for column, counts in zip(columns, typed, strict=True) if not column.labels]
    automatic = doubts.program_gaps(plain)
    if options.literal:  # only the features of long tables have IDs here
        automatic = (
            {UNCALCULATED} if any(x.feature.id for x in columns) else automatic | {UNCALCULATED}
        )
    unpaired = {x for counts in typed for x in counts if not doubts.has_opposite(x, counts)}
    exact, found, spared = options.exact or options.literal, [], []
    for column, counts in zip(columns, typed, strict=True):
        gaps = set(GAPS) - set(column.labels)
        for text in counts if options.unknown or options.value else automatic & counts.keys():
            gap_here, gap = marked(text, column.feature, options.unknown, exact)
            value_here, value = marked(text, column.feature, options.value, exact)
            paired = doubts.has_opposite(text, counts)
            if gap_here or (gap and not value_here):
                if gap_here or not paired or text not in unpaired or options.literal:
                    gaps.add(text)
                else:
                    spared.append(f"{text!r} in {column.feature.name}")
            elif text and (value_here or value):
                gaps.discard(text)
            elif text in automatic and not paired and not column.labels:
                gaps.add(text)
        found.append(gaps)
    taken = automatic & set().union(*found)
    return found, listings(
        {
            "Taken as unknown, since the table has no empty cells": sorted(taken),
            "Kept as a value, since it stands beside its opposite": spared,
        }
    )


def _meanings(counts: Counter[str], gaps: set[str], exact: bool) -> dict[str, str]:
    """Each text that is a value, with the commonest spelling of that value."""
    texts = sorted(counts.keys() - gaps, key=lambda text: (-counts[text], len(text), text))
    usual: dict[str, str] = {}
    return {x: x if exact else usual.setdefault(form_of(x), x) for x in texts}


def _categorical(
    columns: Sequence[Cells], values: Sequence[Counter[str]], languages: int, options: Options
) -> tuple[list[int], list[str]]:
    """The columns whose values are categories, and why the others are not."""
    free, lists, kept = list[str](), list[str](), list[int]()
    present = doubts.presence_only([x.feature.name for x in columns], values, languages)
    for at, (column, counts) in enumerate(zip(columns, values, strict=True)):
        if not options.literal:
            counts = Counter({x: n for x, n in counts.items() if not suspicion(x)})
        if options.keeps(column.feature) or (options.literal and column.feature.id):
            kept.append(at)
        elif not column.labels and doubts.is_free_text(counts, options.literal):
            free.append(column.feature.name)
        elif present[at] and not options.literal:
            lists.append(column.feature.name)
        else:
            kept.append(at)
    reasons = {
        "Left out as prose, word forms or measurements, whose values hardly repeat": free,
        "Left out as lists of what is present, with no absence to learn from": lists,
    }
    hint = " --column feature=NAME keeps one."
    return kept, [reason + hint for reason in listings(reasons, 20)]


def _refuse_doubts(
    columns: Sequence[tuple[Cells, dict[str, str]]], options: Options, path: object
) -> None:
    """Stop at whatever may be a gap, and list it all, each with its first place."""
    signed = any(doubts.has_opposite("-", meaning) for _, meaning in columns)
    found: dict[tuple[str, str], list[tuple[int, str, str]]] = {}
    for column, meaning in columns:
        for text in meaning.keys() - column.labels.keys():
            doubt = doubts.doubt_about(text, meaning, signed)
            if doubt and not any(marked(text, column.feature, options.value, options.exact)):
                place = column.lines[column.texts.index(text)], text, column.feature.name
                found.setdefault((doubt, form_of(text)), []).append(place)
    lines = []
    for (doubt, _), places in sorted(found.items(), key=lambda item: min(item[1])):
        (line, text, _), names = min(places), dict.fromkeys(x[2] for x in sorted(places))
        lines.append(locate(f"{text!r} in {some(names)} looks like {doubt}", path, line))
    if lines:
        advice = "Correct these cells, or name each mark with --unknown MARK if it is a gap, or "
        raise InputError(
            "\n".join([*lines[:_MOST_LISTED], f"{advice}--value MARK if it is a value."])
        )


def _cells(column: Cells, meaning: Mapping[str, str], path: object) -> dict[int, Spelling]:
    """What each language has of the feature."""
    single = {text: (value,) for text, value in meaning.items()}
    cells: dict[int, Spelling] = {}
    for row, text, line in zip(column.languages, column.texts, column.lines, strict=True):
        if text in single:
            if row not in cells:
                cells[row] = single[text]
            elif len(cells[row]) < _MOST_IN_A_CELL:
                cells[row] = tuple(sorted({*cells[row], meaning[text]}))
            else:
                cause = f"more than {_MOST_IN_A_CELL} values in a cell of {column.feature.name!r}"
                raise InputError(cause, path, line)
    return cells


def _majorities(
    column: Cells, meaning: Mapping[str, str], cells: Mapping[int, Spelling], options: Options
) -> dict[int, str]:
    """The value that has a clear majority, for the cells whose values all have a frequency."""
    shares: dict[int, dict[str, float]] = {}
    for row, text, number in zip(column.languages, column.texts, column.frequencies, strict=False):
        if text in meaning and len(cells[row]) > 1 and not options.literal:
            number = number.removesuffix("%").replace(",", ".")
            share = float(number) if doubts.is_number(number) else np.nan
            cell = shares.setdefault(row, {})
            cell[meaning[text]] = cell.get(meaning[text], 0) + share
    return {
        row: value
        for row, cell in shares.items()
        for value, share in cell.items()
        if share >= CLEAR_MAJORITY * sum(cell.values()) > 0
    }


def _numbered(
    cells: set[Spelling], codes: Mapping[str, str], exact: bool
) -> tuple[dict[Spelling, int], dict[int, str]]:
    """Whole numbers stay themselves. Other values count from 1, and combinations come last."""
    singles = {value for cell in cells for value in cell}
    plain = {x: x if exact or codes else form_of(x) for x in singles}
    if all(map(_WHOLE_NUMBER.fullmatch, plain.values())):
        numbers: dict[Spelling, int] = {(x,): int(plain[x]) for x in singles}
    else:
        order = [*codes, *sorted(singles.difference(codes))]
        numbers = {(value,): number for number, value in enumerate(order, 1)}
    combined = sorted(cell for cell in cells if len(cell) > 1)
    numbers |= {x: n for n, x in enumerate(combined, max(numbers.values(), default=0) + 1)}
    numbers = {cell: numbers[cell] for cell in sorted(cells, key=numbers.__getitem__)}
    names = {x: codes.get(x) or (plain[x] if doubts.is_number(x) else x) for x in singles}
    return numbers, {n: " + ".join(names[x] for x in cell) for cell, n in numbers.items()}


def _on_spellings(columns: Sequence[tuple[str, dict[str, str]]], path: object) -> list[str]:
    """Warn of values that combine others, and note the spellings that were made one."""
    every = [(name, text, meaning) for name, meaning in columns for text in meaning]
    if combined := [f"{x!r} in {name}" for name, x, of in every if doubts.is_combined(x, of)]:
        cause = f"several values in a cell count as a value of their own: {some(combined, 10)}"
        log.warning("%s", locate(cause, path))
    merged = [f"{x!r} as {meaning[x]!r} in {name}" for name, x, meaning in every if meaning[x] != x]
    return listings({"Read, unless --exact keeps them apart": merged}, 10)


def listings(lists: Mapping[str, Sequence[str]], most: int = _MOST_LISTED) -> list[str]:
    """A note for each list that has anything in it."""
    return [f"{title}: {some(names, most)}." for title, names in lists.items() if names]
