"""Telling which of a source's features are another database's too."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import UsageError, some
from walsbench.core.spelling import key
from walsbench.core.task import UNKNOWN, Feature
from walsbench.files.headings import plain
from walsbench.joining.headings import heading_keys
from walsbench.joining.value_maps import ways_to_spell
from walsbench.sources.options import names_of
from walsbench.sources.source import Source, Spelling

OWN = "own"
"""What `--column` calls a column that is to be matched with nothing."""

_FITTING_SHARE = 0.8
"""Of a column's cells, the least share that must hold labels which the other database has."""
_ENOUGH_TO_COMPARE = 4
"""The cells that both must record before their agreement confirms or refutes a match."""
_LEAST_AGREEMENT = 0.5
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
    features, their_features = source.task.features, other.task.features
    matches: dict[int, Match] = {}  # by their column, which only one of ours can be
    doubts, unconfirmed = {}, {}
    for ours, candidates in candidates_of(features, their_features, settled):
        feature, theirs = features[ours], their_features[candidates[0]]
        match = _best_reading(source, ours, other, candidates[0], their_cells)
        advice = f'If it is {theirs.id}, give --column "{theirs.id}={feature.name}"'
        if match is None:
            values = some(f"{n} {label}" for n, label in theirs.labels.items())
            how = f'To match them, give --map "{feature.name}:YOURS=THEIRS"'
            doubts[ours] = f"its values are not those of {theirs.id} ({values}). {how}"
        elif match.theirs in matches:
            doubts[ours] = f"{features[matches[match.theirs].ours].name!r} is {theirs.id} already"
        elif ours in settled:
            matches[match.theirs] = match
        elif len(candidates) > 1:
            rivals = some(their_features[at].id for at in candidates)
            doubts[ours] = f"it could be any of {rivals}. {advice}"
        elif match.by_number and match.agreement < _LEAST_AGREEMENT:
            share = f"{match.agreement:.0%} of the languages"
            doubts[ours] = f"it agrees with {theirs.id} for only {share}. {advice}"
        else:
            matches[match.theirs] = match
            if match.by_number and np.isnan(match.agreement) and not _has_id(feature, theirs):
                cause = f"nothing shows that its numbers mean what those of {theirs.id} do"
                unconfirmed[ours] = f"{cause}. {advice}"
        if ours in settled and ours in doubts:
            raise UsageError(f"{feature.name!r} cannot be {theirs.id}: {doubts[ours]}.")

    follows_it_throughout = 2 * len(matches) > len(features)
    if not follows_it_throughout:
        doubts |= unconfirmed
    notes = [
        f"{features[at].name!r} is not matched with {other.task.name}: {cause}."
        for at, cause in sorted(doubts.items())
    ]
    kept = (match for match in matches.values() if match.ours not in doubts)
    return sorted(kept, key=lambda match: match.ours), notes


def candidates_of(
    ours: Sequence[Feature], theirs: Sequence[Feature], settled: Mapping[int, str]
) -> Iterator[tuple[int, list[int]]]:
    """Our columns, each with those of theirs that it may be. The settled ones come first."""
    for at, meant in settled.items():
        named = [column for column, x in enumerate(theirs) if key(meant) in names_of(x)]
        if named and meant != OWN:
            yield at, named
    index: dict[str, list[int]] = {}
    for column, feature in enumerate(theirs):
        for text in heading_keys(feature):
            index.setdefault(text, []).append(column)
    for at, feature in enumerate(ours):
        found = [index[text] for text in heading_keys(feature) if text in index]
        if found and at not in settled:
            yield at, found[0]


def _has_id(ours: Feature, theirs: Feature) -> bool:
    ids = {plain(x.id) for x in (ours, theirs) if x.id != x.name}
    return bool(ids.intersection(heading_keys(ours), heading_keys(theirs)))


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
    for texts in ways_to_spell(other.task.features[theirs], other.spellings[theirs]):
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


def translated(column: NDArray[np.int32], numbers: Mapping[int, int]) -> NDArray[np.int32]:
    """A column under other value numbers. A value that has none becomes a gap."""
    result = np.full(column.shape, UNKNOWN, np.int32)
    for old, new in numbers.items():
        result[column == old] = new
    return result
