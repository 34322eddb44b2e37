"""Which marks are gaps, and stopping at those that may be."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from walsbench.core.errors import InputError, locate, some
from walsbench.core.spelling import NUMBER, form_of
from walsbench.files.gaps import GAP_MARK, GAPS, PROGRAM_GAPS, suspicion
from walsbench.files.guesses import guess_in
from walsbench.sources.options import SourceOptions
from walsbench.sources.source import FeatureCells, listings

_OPPOSITES = {"-": "+", "–": "+", "NA": "AN", "na": "an"}  # NA is noun-adjective order there
_CODED_GAP = re.compile(r"-1|-9{1,4}|9{2,4}")
_SMALL_NUMBER = re.compile(r"1?[0-9]")
_MOST_DOUBTS = 50


def gaps_of(
    columns: Sequence[FeatureCells], typed: Sequence[Counter[str]], options: SourceOptions
) -> tuple[list[set[str]], list[str]]:
    """Each feature's marks for a gap, and notes on them. `typed` counts each column's texts.

    What is said of one feature outweighs what is said of all. A mark that is named for all stays a
    value beside its opposite, if it also occurs without.
    """
    automatic = program_gaps([x for c, x in zip(columns, typed, strict=True) if not c.labels])
    unpaired = {x for counts in typed for x in counts if not _is_paired(x, counts)}
    found, spared, taken = [], [], set[str]()
    for column, counts in zip(columns, typed, strict=True):
        gaps = {*GAPS, *filter(guess_in, counts)}.difference(column.labels)
        for text in (
            counts.keys() - {""} if options.unknown or options.value else automatic & counts.keys()
        ):
            verdict, paired = options.verdict(text, column.feature), _is_paired(text, counts)
            if verdict == "value":
                gaps.discard(text)
            elif verdict == "gap" and paired and text in unpaired:
                spared.append(f"{text!r} in {column.feature.name}")
            elif verdict:
                gaps.add(text)
            elif text in automatic and not paired and not column.labels:
                gaps.add(text)
                taken.add(text)
        found.append(gaps)
    notes = {
        "Taken as unknown, since the table has no empty cells": sorted(taken),
        "Kept as a value, since it stands beside its opposite": spared,
    }
    return found, listings(notes)


def refuse_doubts(
    columns: Sequence[tuple[FeatureCells, Collection[str]]], options: SourceOptions, path: object
) -> None:
    """Stop if any of the features' values may be a gap, and list each such mark's first place."""
    everywhere = {form_of(text) for _, values in columns for text in values}
    found: dict[tuple[str, str], list[tuple[int, str, str]]] = {}
    for column, values in columns:
        for text in set(values).difference(column.labels):
            doubt = _doubt_about(text, values, everywhere)
            if doubt and not options.verdict(text, column.feature):
                place = column.lines[column.texts.index(text)], text, column.feature.name
                found.setdefault((doubt, form_of(text)), []).append(place)
    lines = []
    for (doubt, _), places in sorted(found.items(), key=lambda item: min(item[1])):
        (line, text, _), names = min(places), dict.fromkeys(x[2] for x in sorted(places))
        lines.append(locate(f"{text!r} in {some(names)} looks like {doubt}", path, line))
    if lines:
        more = [f"There are {len(lines):,} such marks."] * (len(lines) > _MOST_DOUBTS)
        advice = "Correct the cells, or give --unknown MARK for a gap and --value MARK for a value."
        raise InputError("\n".join([*lines[:_MOST_DOUBTS], *more, advice]))


def may_be_gap(text: str) -> bool:
    """Whether a text is ever doubted, whatever stands beside it."""
    return bool(suspicion(text) or guess_in(text) or _CODED_GAP.fullmatch(form_of(text)))


def _is_paired(text: str, values: Collection[str]) -> bool:
    """Whether a mark that could be a gap stands beside its opposite, as `-` beside `+`."""
    return _OPPOSITES.get(text) in values


def program_gaps(columns: Sequence[Counter[str]]) -> set[str]:
    """R and others write `NA` or the like in every gap. A table with empty cells is not theirs."""
    if any("" in column for column in columns):
        return set()
    uses = Counter(x for c in columns for x in PROGRAM_GAPS if x in c and not _is_paired(x, c))
    return {mark for mark, count in uses.items() if count > 1}


def _doubt_about(text: str, values: Collection[str], everywhere: set[str]) -> str | None:
    """Why one of a feature's values may be none. `everywhere` has the forms of the whole table."""
    form = form_of(text)
    if _is_paired(text, values) or (form == "-" and len(values) == 1 and "+" in everywhere):
        return None
    if not _CODED_GAP.fullmatch(form):
        return suspicion(text)
    others = set(map(form_of, values)) - {form}
    if form == "-1" and others <= {"1"} and "0" not in everywhere:  # the table codes in -1 and 1
        return None
    among_words = form[0] == "-" and not any(map(NUMBER.fullmatch, others))
    return GAP_MARK if among_words or all(map(_SMALL_NUMBER.fullmatch, others)) else None
