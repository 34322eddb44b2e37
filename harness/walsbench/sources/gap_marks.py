"""Which marks are gaps, and stopping at those that may be."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from string import punctuation
from unicodedata import category

from walsbench.core.errors import InputError, locate, some
from walsbench.core.spelling import NUMBER, form_of
from walsbench.files.gaps import ABBREVIATED_GAP, GAP_MARK, GAPS, PLAIN_GAP, PROGRAM_GAPS, suspicion
from walsbench.files.guesses import guess_in
from walsbench.sources.options import SourceOptions
from walsbench.sources.source import FeatureCells, listings

_OPPOSITES = {"-": "+", "–": "+", "NA": "AN", "na": "an", "null": "overt"}
"""Beside its opposite, a mark is a value. `NA` is then the order of noun and adjective."""
_LETTERS = re.compile(r"[A-Z]/[A-Z]")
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
    automatic = _automatic([x for c, x in zip(columns, typed, strict=True) if not c.labels])
    unpaired = {x for counts in typed for x in counts if not _is_paired(x, counts)}
    found, spared, taken = [], [], set[str]()
    for column, counts in zip(columns, typed, strict=True):
        gaps = {*GAPS, *filter(guess_in, counts)}.difference(column.labels)
        for text in (
            counts.keys() - {""} if options.unknown or options.value else automatic & counts.keys()
        ):
            verdict, paired = options.verdict(text, column.feature), _is_paired(text, counts)
            lettered = _is_lettered(text, counts)
            if verdict == "value":
                gaps.discard(text)
            elif verdict == "gap" and (
                (paired and text in unpaired) or (lettered and text not in options.unknown)
            ):
                spared.append(f"{text!r} in {column.feature.name}")
            elif verdict:
                gaps.add(text)
            elif text in automatic and not (paired or lettered or column.labels):
                gaps.add(text)
                taken.add(text)
        found.append(gaps)
    notes = {
        "Taken as gaps, unless --value names them": sorted(taken),
        "Kept as a value, since it stands beside others like it": spared,
    }
    return found, listings(notes)


def refuse_doubts(
    columns: Sequence[tuple[FeatureCells, Collection[str]]],
    gaps: set[str],
    options: SourceOptions,
    path: object,
) -> None:
    """Stop if any of the features' values may be a gap, and list each such mark's first place.

    `gaps` has the marks that are gaps in some feature.
    """
    everywhere = {form_of(text) for _, values in columns for text in values}
    found: dict[tuple[str, str], list[tuple[int, str, str]]] = {}
    for column, values in columns:
        for text in set(values).difference(column.labels):
            doubt = _doubt_about(text, values, everywhere, gaps)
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
    return bool(
        suspicion(text)
        or guess_in(text)
        or _is_punctuation(text)
        or _CODED_GAP.fullmatch(form_of(text))
    )


def _is_paired(text: str, values: Collection[str]) -> bool:
    """Whether a mark that could be a gap stands beside its opposite, as `-` beside `+`."""
    return _OPPOSITES.get(text) in values


def _is_lettered(text: str, values: Collection[str]) -> bool:
    """Whether `N/A` stands beside `N` and `A`, or beside `E/A`, and so may be an alignment."""
    if not _LETTERS.fullmatch(text):
        return False
    return (
        all(x in values for x in text.split("/"))
        or sum(bool(_LETTERS.fullmatch(x)) for x in values) > 1
    )


def _is_punctuation(text: str) -> bool:
    return len(set(text)) == 1 and (text[0] in punctuation or category(text[0]).startswith("P"))


def _automatic(columns: Sequence[Counter[str]]) -> set[str]:
    """The marks that leave no real doubt."""
    features = Counter(x for column in columns for x in column if not _is_paired(x, column))
    plain = {x for x in features if PLAIN_GAP.fullmatch(x)}
    repeated = {x for x, count in features.items() if count > 1 and ABBREVIATED_GAP.fullmatch(x)}
    return plain | repeated | program_gaps(columns)


def program_gaps(columns: Sequence[Counter[str]]) -> set[str]:
    """R and others write `NA` or the like in every gap. A table with empty cells is not theirs."""
    if any("" in column for column in columns):
        return set()
    uses = Counter(x for c in columns for x in PROGRAM_GAPS if x in c and not _is_paired(x, c))
    return {mark for mark, count in uses.items() if count > 1}


def _doubt_about(
    text: str, values: Collection[str], everywhere: set[str], gaps: set[str]
) -> str | None:
    """Why one of a feature's values may be none. `everywhere` has the forms of the whole table."""
    form = form_of(text)
    if _is_paired(text, values) or (form == "-" and len(values) == 1 and "+" in everywhere):
        return None
    if _is_lettered(text, values) and text not in gaps:
        return None
    if text == "null" and len(values) > 1 and not gaps.isdisjoint(("", "?")):  # a null subject
        return None
    if _is_punctuation(text) and text != "+" and any(x[0].isalnum() for x in values):
        return GAP_MARK
    if not _CODED_GAP.fullmatch(form):
        return suspicion(text)
    others = set(map(form_of, values)) - {form}
    if form == "-1" and others <= {"1"} and "0" not in everywhere:  # the table codes in -1 and 1
        return None
    among_words = form[0] == "-" and not any(map(NUMBER.fullmatch, others))
    return GAP_MARK if among_words or all(map(_SMALL_NUMBER.fullmatch, others)) else None
