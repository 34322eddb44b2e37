"""Telling which of a source's features are another database's too."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from walsbench.errors import UsageError, some
from walsbench.formats.cells import key
from walsbench.formats.headings import plain
from walsbench.sources.source import Source, Spelling
from walsbench.tasks.model import UNKNOWN, Feature
from walsbench.world.headings import heading_keys

OWN = "own"
"""What `--column` calls a column that is to be matched with nothing."""

_FITTING_SHARE = 0.8
"""Of a column's cells, the least share that must hold labels which the other database has."""
_ENOUGH_TO_COMPARE = 4
"""The cells that both must record before their agreement confirms or refutes a match."""
_LEAST_AGREEMENT = 0.5
_NO_AND_YES = (("no", "yes"), ("false", "true"), ("-", "+"), ("n", "y"), ("absent", "present"))
_BARE_NUMBER = re.compile(r"\d+")


@dataclass(frozen=True)
class Match:
    ours: int
    theirs: int
    numbers: Mapping[int, int]
    """Our number for each of their values that our column holds."""
    spellings: Mapping[int, Spelling]
    """Each of their values, as our column would spell it."""
    by_number: bool = False
    """Whether only bare numbers fit, as they would in any other coding."""
    agreement: float = np.nan
    """In the cells that both record, if those are enough to tell."""


def match_columns(
    source: Source, other: Source, their_cells: NDArray[np.int32], settled: Mapping[int, str]
) -> tuple[list[Match], list[str]]:
    """The matches, and a note on each column whose heading matches but that stays in doubt.

    `their_cells` has the other database's row for each of our languages. `settled` gives, by
    column, the ID or name of the feature that the user says it is.
    """
    index: dict[str, list[int]] = {}
    for at, feature in enumerate(other.task.features):
        for name in heading_keys(feature):
            index.setdefault(name, []).append(at)

    matches, doubts, unconfirmed = [], {}, []
    for ours, feature in enumerate(source.task.features):
        heading = Feature(settled[ours], {}, id=settled[ours]) if ours in settled else feature
        candidates = next((index[x] for x in heading_keys(heading) if x in index), [])
        if not candidates or settled.get(ours) == OWN:
            continue
        theirs = other.task.features[candidates[0]]
        match = _best_reading(source, ours, other, candidates[0], their_cells)
        if match is None:
            values = some(f"{n} {label}" for n, label in theirs.labels.items())
            doubts[ours] = f"its values are not those of {theirs.id} ({values})"
            if ours in settled:
                raise UsageError(f"{feature.name!r} cannot be {theirs.id}: {doubts[ours]}.")
        elif ours in settled:
            matches.append(match)
        elif len(candidates) > 1:
            rivals = some(other.task.features[at].id for at in candidates)
            doubts[ours] = f"it could be {rivals}. {_how_to_settle(feature, theirs)}"
        elif match.by_number and match.agreement < _LEAST_AGREEMENT:
            cause = f"it agrees with {theirs.id} for only {match.agreement:.0%} of the languages"
            doubts[ours] = f"{cause}. {_how_to_settle(feature, theirs)}"
        elif match.by_number and np.isnan(match.agreement) and not _has_id(feature, theirs):
            unconfirmed.append(match)
        else:
            matches.append(match)

    if 2 * (len(matches) + len(unconfirmed)) > len(source.task.features):
        matches += unconfirmed  # a questionnaire that follows the database throughout
    else:
        for match in unconfirmed:
            feature, theirs = source.task.features[match.ours], other.task.features[match.theirs]
            cause = f"nothing shows that its numbers mean what those of {theirs.id} do"
            doubts[match.ours] = f"{cause}. {_how_to_settle(feature, theirs)}"
    notes = [
        f"{source.task.features[at].name!r} is not matched with {other.task.name}: "
        f"{cause.removesuffix('.')}."
        for at, cause in sorted(doubts.items())
    ]
    return _one_each(matches), notes


def _one_each(matches: list[Match]) -> list[Match]:
    """Of two columns that are the same feature, the first keeps the match."""
    first: dict[int, Match] = {}
    for match in sorted(matches, key=lambda match: match.ours):
        first.setdefault(match.theirs, match)
    return list(first.values())


def _has_id(ours: Feature, theirs: Feature) -> bool:
    ids = {plain(x.id) for x in (ours, theirs) if x.id != x.name}
    return bool(ids.intersection(heading_keys(ours), heading_keys(theirs)))


def _how_to_settle(ours: Feature, theirs: Feature) -> str:
    return f'If it is {theirs.id}, give --column "{theirs.id}={ours.name}"'


def _best_reading(
    source: Source, ours: int, other: Source, theirs: int, their_cells: NDArray[np.int32]
) -> Match | None:
    """Of the ways to spell their values, one that our column follows.

    Some labels are numbers themselves. Then the way that agrees best with their cells wins.
    """
    column, labels = source.task.known[:, ours], source.task.features[ours].labels
    recorded = their_cells[:, theirs]
    shared = (column != UNKNOWN) & (recorded != UNKNOWN)
    smaller = other.task.known[:, theirs] if is_smaller(other, source) else column[:0]
    readings = []
    for texts in _ways_to_spell(other.task.features[theirs], other.spellings[theirs]):
        meaning = {key(text): number for number, text in texts.items()}
        for our_texts in (labels, {n: " + ".join(x) for n, x in source.spellings[ours].items()}):
            numbers = {meaning[key(x)]: n for n, x in our_texts.items() if key(x) in meaning}
            by_number = all(_BARE_NUMBER.fullmatch(texts[number]) for number in numbers)
            fitting = max(_share(column, numbers.values()), _share(smaller, numbers.keys()))
            if fitting < (1 if by_number else _FITTING_SHARE):
                continue
            spellings = {number: (text,) for number, text in texts.items()}
            match = Match(ours, theirs, numbers, spellings, by_number)
            if shared.sum() >= _ENOUGH_TO_COMPARE:
                agreeing = translated(recorded[shared], numbers) == column[shared]
                match = replace(match, agreement=float(agreeing.mean()))
            readings.append(match)
    return max(readings, key=lambda match: np.nan_to_num(match.agreement), default=None)


def is_smaller(other: Source, source: Source) -> bool:
    """If so, the source's values are the standard, and the other's need only be among them."""
    return len(other.task.languages) < len(source.task.languages)


def _share(column: NDArray[np.int32], numbers: Iterable[int]) -> float:
    """Of a column's known cells, those that hold one of these values."""
    return float(np.isin(column, list(numbers)).sum() / max((column != UNKNOWN).sum(), 1))


def _ways_to_spell(feature: Feature, spellings: Mapping[int, Spelling]) -> Iterator[dict[int, str]]:
    yield dict(feature.labels)
    yield {n: " + ".join(spellings[n]) for n in feature.labels}
    yield {n: f"{n} {label}" for n, label in feature.labels.items()}
    yield {n: f"{feature.id}-{n}" for n in feature.labels}
    if set(feature.labels) == {0, 1}:
        yield from (dict(enumerate(pair)) for pair in _NO_AND_YES)


def translated(column: NDArray[np.int32], numbers: Mapping[int, int]) -> NDArray[np.int32]:
    """A column under other value numbers. A value that has none becomes a gap."""
    result = np.full(column.shape, UNKNOWN, np.int32)
    for old, new in numbers.items():
        result[column == old] = new
    return result
