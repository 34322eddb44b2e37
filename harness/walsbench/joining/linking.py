"""Linking a source to another database: the features that they share, and those it lacks."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import some
from walsbench.core.spelling import key
from walsbench.core.task import UNKNOWN, Feature, Language, Task
from walsbench.joining.copies import copied
from walsbench.joining.features import (
    OWN,
    Match,
    candidates_of,
    is_smaller,
    match_columns,
    translated,
)
from walsbench.joining.languages import ABSENT, Counterparts, Rows, cells_at, counterparts
from walsbench.joining.merging import Link, distinctly_named
from walsbench.joining.value_maps import ValueMap, mapped_values
from walsbench.sources.glottolog import drawing_on, filled_from
from walsbench.sources.source import Source, Spelling

T = TypeVar("T")


def link(
    source: Source,
    other: Source,
    settled: Mapping[int, str],
    maps: Mapping[int, ValueMap],
    linked: Collection[int],
    all_features: bool,
) -> tuple[Source, Link]:
    """The source as the other database extends it, and what that database adds.

    A matched feature gains the values that only the other database has. It takes on that
    database's value numbers too, unless it is the smaller one, or the feature is among those
    `linked` to an earlier one. A feature with one of the `maps` keeps its own coding, into which
    the other database's values are translated.
    """
    theirs = other.task
    if theirs.name == "wals" and _has_wals_codes(source):
        coded = {language.code: at for at, language in enumerate(theirs.languages)}
        found = [coded.get(language.code, ABSENT) for language in source.task.languages]
        source = _described_by(source, theirs, np.array(found))
    rows = counterparts(source.task.languages, theirs)
    candidates = candidates_of(source.task.features, theirs.features, settled)
    mapped = {at: found[0] for at, found in candidates if at in maps and at not in linked}
    their_cells = cells_at(theirs.known, rows.same)
    matches, doubts = match_columns(
        source, other, their_cells, {**settled, **dict.fromkeys(mapped, OWN)}
    )
    places = {match.ours: match.theirs for match in matches} | mapped
    evidence = ~np.isin(np.arange(len(theirs.features)), list(places.values()))
    unmatched = ~np.isin(np.arange(len(source.task.features)), list(places))
    own = source.task.select(np.ones(len(source.task.languages), bool), unmatched)
    copies = evidence & copied(own, theirs, cells_at(theirs.known, rows.near))
    evidence &= ~copies

    source = source.noting(
        _languages_note(source.task.languages, theirs.name, rows),
        *_features_notes(source.task, theirs, matches, copies),
        *doubts,
    )
    source = drawing_on(_described_by(source, theirs, rows.same), *other.datasets)
    source = replace(source, files=(*source.files, *other.files))
    shared = {}
    for ours, at in mapped.items():
        source, numbers = _with_mapped_values(source, ours, other, at, maps[ours])
        shared[ours] = translated(theirs.known[:, at], numbers)
    for match in matches:
        if match.ours not in linked and not is_smaller(other, source):
            source, match = _under_their_numbers(source, match)
        source, numbers = _with_their_values(source, match, theirs.features[match.theirs])
        shared[match.ours] = translated(theirs.known[:, match.theirs], numbers)
    if all_features:
        adopted = np.flatnonzero(evidence).tolist()
        for ours, at in enumerate(adopted, len(source.task.features)):
            shared[ours], places[ours] = theirs.known[:, at], at
        by_label = any(not match.by_number for match in matches)
        source = _with_features(source, other, adopted, by_label)
        evidence = np.zeros_like(evidence)
    return source, Link(theirs, evidence, shared, places)


def _has_wals_codes(source: Source) -> bool:
    """Only a heading can say so, since most WALS codes are other languages' ISO codes too."""
    sheet = source.sheet
    return bool(
        sheet and "code" in sheet.roles and "wals" in key(sheet.header[sheet.roles["code"]])
    )


def _described_by(source: Source, other: Task, rows: Rows) -> Source:
    """What the source leaves blank about a language, the other database may say."""
    languages = list(source.task.languages)
    for at in np.flatnonzero(rows != ABSENT):
        languages[at] = filled_from(languages[at], other.languages[rows[at]])
    return replace(source, task=replace(source.task, languages=tuple(languages)))


def _under_their_numbers(source: Source, match: Match) -> tuple[Source, Match]:
    """A value that the other database lacks is numbered after all of its own."""
    at, feature = match.ours, source.task.features[match.ours]
    spare = count(max(match.spellings) + 1)
    new = {ours: theirs for theirs, ours in match.numbers.items()}
    new |= {number: next(spare) for number in feature.labels if number not in new}
    known = source.task.known.copy()
    known[:, at] = translated(known[:, at], new)
    labels = {new[number]: label for number, label in feature.labels.items()}
    spellings = {new[number]: text for number, text in source.spellings[at].items()}
    source = replace(source, task=replace(source.task, known=known))
    same_numbers = {number: number for number in match.numbers}
    return _with_values(source, at, feature, labels, spellings), replace(
        match, numbers=same_numbers
    )


def _with_their_values(
    source: Source, match: Match, theirs: Feature
) -> tuple[Source, dict[int, int]]:
    """The source with every value of their feature, and our number for each of those."""
    at, ours = match.ours, source.task.features[match.ours]
    spare = count(max([*ours.labels, *theirs.labels]) + 1)
    unseen = [number for number in theirs.labels if number not in match.numbers]
    numbers = {**match.numbers, **{n: next(spare) if n in ours.labels else n for n in unseen}}
    explained = {n: x for n, x in ours.labels.items() if (x,) != source.spellings[at][n]}
    labels = {**ours.labels, **{numbers[n]: x for n, x in theirs.labels.items()}, **explained}
    spellings = {**source.spellings[at], **{numbers[n]: match.spellings[n] for n in unseen}}
    taken = {key(feature.name) for feature in source.task.features}
    is_nameless = key(ours.name) == key(theirs.id) and key(theirs.name) not in taken
    name = theirs.name if is_nameless else ours.name
    feature = replace(ours, name=name, area=ours.area or theirs.area)
    return _with_values(source, at, feature, labels, spellings), numbers


def _with_mapped_values(
    source: Source, ours: int, other: Source, theirs: int, given: ValueMap
) -> tuple[Source, dict[int, int]]:
    """The source with every value that a map gives it, and our number for each of their values."""
    feature, their_feature = source.task.features[ours], other.task.features[theirs]
    texts = mapped_values(source, ours, other, theirs, given)
    labels, spellings = dict(feature.labels), dict(source.spellings[ours])
    lines = [f"{feature.name!r} is {their_feature.id} of {other.task.name}, in your own coding:"]
    for number, label in their_feature.labels.items():
        lines.append(f"  {label} = {texts.get(number, 'a gap')}")
        if number in texts and (texts[number],) not in spellings.values():
            new = max(labels, default=0) + 1
            labels[new], spellings[new] = texts[number], (texts[number],)
    our_numbers = {spelling: number for number, spelling in spellings.items()}
    feature = replace(feature, area=feature.area or their_feature.area)
    source = _with_values(source.noting("\n".join(lines)), ours, feature, labels, spellings)
    return source, {number: our_numbers[(text,)] for number, text in texts.items()}


def _with_values(
    source: Source,
    at: int,
    feature: Feature,
    labels: Mapping[int, str],
    spellings: Mapping[int, Spelling],
) -> Source:
    feature = replace(feature, labels=dict(sorted(labels.items())))
    return replace(
        source,
        task=replace(source.task, features=_replaced(source.task.features, at, feature)),
        spellings=_replaced(source.spellings, at, dict(sorted(spellings.items()))),
    )


def _replaced(items: Sequence[T], at: int, item: T) -> tuple[T, ...]:
    return (*items[:at], item, *items[at + 1 :])


def _with_features(source: Source, other: Source, adopted: Sequence[int], by_label: bool) -> Source:
    """The source with an empty column for each of these features of the other database.

    Their values are spelt as they are there, or `by_label`.
    """
    task, padding = source.task, ((0, 0), (0, len(adopted)))
    task = replace(
        task,
        features=distinctly_named([*task.features, *(other.task.features[at] for at in adopted)]),
        known=np.pad(task.known, padding, constant_values=UNKNOWN),
        asked=np.pad(task.asked, padding),
    )
    labels = ({n: (x,) for n, x in other.task.features[at].labels.items()} for at in adopted)
    spellings = labels if by_label else (other.spellings[at] for at in adopted)
    return replace(source, task=task, spellings=(*source.spellings, *spellings))


def _languages_note(ours: Sequence[Language], other: str, rows: Counterparts) -> str:
    def names(chosen: NDArray[np.bool_]) -> str:
        return some(ours[at].name or ours[at].code for at in np.flatnonzero(chosen).tolist())

    absent = rows.near == ABSENT
    note = f"Languages that {other} has too: {(~absent).sum():,} of {len(ours):,}."
    if absent.any():
        note += f" It lacks {names(absent)}."
    if rows.by_name.any():
        note += (
            f" Found by name alone, for want of a Glottocode or ISO code: {names(rows.by_name)}."
        )
    return note


def _features_notes(
    ours: Task, theirs: Task, matches: Sequence[Match], copies: NDArray[np.bool_]
) -> Iterator[str]:
    if matches:
        pairs = ((ours.features[x.ours], theirs.features[x.theirs]) for x in matches)
        names = ({key(x): x for x in (a.name, b.id, b.name)}.values() for a, b in pairs)
        lines = ("  " + " = ".join(synonyms) for synonyms in names)
        yield "\n".join([f"These columns are features of {theirs.name}:", *lines])
    if copies.any():
        ids = some(theirs.features[at].id for at in np.flatnonzero(copies))
        yield f"Left out of {theirs.name}, since they repeat the source's features: {ids}."
