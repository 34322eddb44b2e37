"""From cells as they were typed to a database. The same rules hold for every layout."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from walsbench.core.errors import InputError, some
from walsbench.core.limits import refuse_above, refuse_larger_table
from walsbench.core.spelling import NUMBER, distinct, form_of, key, usual_spellings
from walsbench.core.task import UNKNOWN, Language, Task
from walsbench.files.guesses import guess_in
from walsbench.files.language_columns import with_one_spelling
from walsbench.sources import gap_marks
from walsbench.sources.categories import categorical
from walsbench.sources.options import SourceOptions
from walsbench.sources.source import FeatureCells, Source, Spelling, listings

CLEAR_MAJORITY = 0.6
"""The share of a cell's frequencies that makes one of its several values the cell's value."""
_MOST_IN_A_CELL = 100
_EITHER = re.compile(r"\s*(?:[/;|]|\sor\s)\s*")
_SEPARATOR = re.compile(rf"{_EITHER.pattern}|\s*(?:[,&+]|\sand\s)\s*")
_WHOLE_NUMBER = re.compile(r"0|[1-9][0-9]{0,7}")


def database(
    name: str,
    languages: Sequence[Language],
    columns: Sequence[FeatureCells],
    options: SourceOptions,
    path: object,
) -> tuple[Source, list[int]]:
    """The source, and which of the columns are its features."""
    refuse_larger_table(len(languages), len(columns), path)
    typed = [Counter(column.texts) for column in columns]
    unknown, notes = gap_marks.gaps_of(columns, typed, options)
    meanings, values = [], []
    for column, counts, gaps in zip(columns, typed, unknown, strict=True):
        filled = {text: count for text, count in counts.items() if text not in gaps}
        is_exact = column.labels or _case_matters(filled)
        meanings.append(usual_spellings(filled, str if is_exact else options.form))
        values.append(Counter[str]())
        for text, value in meanings[-1].items():
            values[-1][value] += counts[text]
    kept, reasons = categorical(columns, values, len(languages), options)
    if not kept:
        raise InputError(" ".join(["it has no feature to impute or to ask.", *reasons]), path)
    used = {
        text for counts, gaps in zip(typed, unknown, strict=True) for text in gaps & counts.keys()
    }
    gap_marks.refuse_doubts([(columns[at], meanings[at]) for at in kept], used, options, path)

    known = np.full((len(languages), len(kept)), UNKNOWN, np.int32)
    features, spellings, mixed = [], [], dict[tuple[int, int], Spelling]()
    several = total = 0
    for at, (column, meaning) in enumerate((columns[x], meanings[x]) for x in kept):
        cells = _cells(column, _split(column, meaning, options), path)
        for row, majority in _majorities(column, meaning, cells).items():
            mixed[row, at], cells[row] = cells[row], (majority,)
        sizes = Counter(cells.values())
        several += sum(count for cell, count in sizes.items() if len(cell) > 1)
        numbers, labels = _numbered(set(sizes), column.labels, options.exact)
        refuse_above("values", total := total + len(numbers), path)
        known[list(cells), at] = list(map(numbers.__getitem__, cells.values()))
        features.append(replace(column.feature, labels=labels))
        spellings.append({number: spelling for spelling, number in numbers.items()})

    names = distinct([x.name for x in features], key, [x.id for x in features])
    features = [
        replace(x, name=new, id=x.id or new) for x, new in zip(features, names, strict=True)
    ]
    notes += _on_spellings([(columns[at].feature.name, meanings[at]) for at in kept])
    counted = {
        "cells hold several values. Each combination counts as a value of its own.": several,
        "cells hold several values, of which a clear majority counts.": len(mixed),
    }
    notes += [f"{count:,} {note}" for note, count in counted.items() if count]
    task = Task.database(name, with_one_spelling(languages), tuple(features), known)
    by_name = {(languages[row].code, features[at].id): x for (row, at), x in mixed.items()}
    typed_guesses = {
        (languages[row].code, feature.id): text
        for feature, at in zip(features, kept, strict=True)
        if (marked := set(filter(guess_in, unknown[at])))
        for row, text in zip(columns[at].languages, columns[at].texts, strict=True)
        if text in marked
    }
    if typed_guesses:
        examples = some(map(repr, dict.fromkeys(typed_guesses.values())), 3)
        count = f"{len(typed_guesses):,} cell(s) end in a question mark"
        notes.append(f"{count}, as guesses do, and were read as gaps: {examples}.")
    source = Source(task, tuple(spellings), mixed=by_name, guesses=typed_guesses)
    return source.noting(*notes, *reasons), kept


def _case_matters(texts: Iterable[str]) -> bool:
    """Whether two values differ by capitals that no habit of typing explains: `DNAn` and `DnAN`."""
    odd = [x for x in texts if x.isalpha() and x not in (x.lower(), x.upper(), x.title())]
    return len({x.lower() for x in odd}) < len({x[0].lower() + x[1:] for x in odd})


def _split(
    column: FeatureCells, meaning: Mapping[str, str], options: SourceOptions
) -> dict[str, Spelling]:
    """Each text's values. `SVO/SOV` has two, if the column shows that its parts are values."""
    found: dict[str, Spelling] = {text: (value,) for text, value in meaning.items()}
    if column.labels or options.exact:
        return found
    parts = {x: parts_of(x) for x in found if not options.verdict(x, column.feature)}
    parts = {text: x for text, x in parts.items() if len(x) > 1}
    alone = {form_of(value): value for text, value in meaning.items() if text not in parts}
    orders = {tuple(map(form_of, x)) for x in parts.values()}
    spelt = dict(alone)
    for text, values in sorted(parts.items()):
        forms = tuple(map(form_of, values))
        is_shown = any(x in alone for x in forms) or forms[::-1] in orders
        if all(x in alone for x in forms) or (is_shown and _EITHER.split(text) == values):
            found[text] = tuple(sorted(set(map(spelt.setdefault, forms, values))))
    return found


def parts_of(text: str) -> list[str]:
    """What a text lists. A number such as `1,5` lists nothing, and neither does `+/-`."""
    parts = _SEPARATOR.split(text)
    return parts if all(parts) and not NUMBER.fullmatch(text) else [text]


def _cells(
    column: FeatureCells, values: Mapping[str, Spelling], path: object
) -> dict[int, Spelling]:
    """What each language has of the feature."""
    cells: dict[int, Spelling] = {}
    for row, text, line in zip(column.languages, column.texts, column.lines, strict=True):
        if text in values:
            if row not in cells:
                cells[row] = values[text]
            elif len(cells[row]) < _MOST_IN_A_CELL:
                cells[row] = tuple(sorted({*cells[row], *values[text]}))
            else:
                cause = f"more than {_MOST_IN_A_CELL} values in a cell of {column.feature.name!r}"
                raise InputError(cause, path, line)
    return cells


def _majorities(
    column: FeatureCells, meaning: Mapping[str, str], cells: Mapping[int, Spelling]
) -> dict[int, str]:
    """The value that has a clear majority, for the cells whose values all have a frequency."""
    shares: dict[int, dict[str, float]] = {}
    for row, text, number in zip(column.languages, column.texts, column.frequencies, strict=False):
        if text in meaning and meaning[text] in cells[row] and len(cells[row]) > 1:
            number = number.removesuffix("%").replace(",", ".")
            share = float(number) if NUMBER.fullmatch(number) else np.nan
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
    names = {
        x: codes.get(x) or (plain[x] if x[0].isdigit() and plain[x].isdigit() else x)
        for x in singles
    }
    return numbers, {n: " + ".join(names[x] for x in cell) for cell, n in numbers.items()}


def _on_spellings(columns: Sequence[tuple[str, dict[str, str]]]) -> list[str]:
    """A note of the spellings that were made one."""
    merged = [f"{x!r} as {y!r} in {name}" for name, of in columns for x, y in of.items() if x != y]
    return listings({"Read, unless --exact keeps them apart": merged}, 10)
