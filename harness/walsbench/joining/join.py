"""A source with all that Glottolog and other databases know of its languages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import UsageError, unknown
from walsbench.core.geography import distances
from walsbench.core.spelling import key
from walsbench.core.task import UNKNOWN, Language, Task
from walsbench.datasets.descent import grouped_by_descent
from walsbench.datasets.glottolog import is_signed
from walsbench.joining.features import OWN
from walsbench.joining.languages import ABSENT, GroupNames, cells_at, counterparts
from walsbench.joining.linking import link
from walsbench.joining.merging import Link, with_evidence, with_languages, with_other_languages
from walsbench.joining.naming import find_languages
from walsbench.joining.other_databases import read_others, suggestions
from walsbench.joining.value_maps import parse_maps
from walsbench.sources.glottolog import completed_from_glottolog, drawing_on
from walsbench.sources.reading import SourceLike
from walsbench.sources.source import Source

_LARGEST_SURVEY = 40
"""A source of more languages has enough to teach that it gets a model of its own."""
_NEIGHBOUR_KM = 500


@dataclass(frozen=True, eq=False)
class Joined:
    source: Source
    """What is written out. Languages and features that were asked for follow its own."""
    database: Task
    """What a model is fitted to. Unless it is `borrowed`, it begins with the source's own rows."""
    question: Task
    """The source's languages with the database's features, asking for the source's gaps."""
    columns: NDArray[np.intp]
    """Per feature of the source, its column in `database` and `question`."""
    selected: NDArray[np.bool_]
    """Per language of the source, whether it was asked for."""
    recorded: NDArray[np.int32]
    """Per cell of the source, the value that another database records, or `UNKNOWN`."""
    recorded_by: NDArray[np.object_]
    """Per cell of the source, the name of that database with what it cites, or ""."""
    borrowed: bool = False
    """Whether `database` is another's alone, so that one cached model serves every survey."""


def join(
    source: Source,
    others: Sequence[SourceLike | Source] = (),
    *,
    languages: Sequence[str] = (),
    matches: Mapping[str, str] | None = None,
    maps: Sequence[str] = (),
    all_features: bool = False,
    reading: Mapping[str, Any] | None = None,
) -> Joined:
    """Join a source with Glottolog and with other databases.

    `languages` selects by name or code, and adds any of Glottolog's that the source lacks.
    `matches` gives, by heading, the other database's feature that a column is, or `own`.
    `maps` are those of `--map`. `all_features` makes the other databases' features the source's
    too. `reading` holds the options that the source was read with.
    """
    if (all_features or maps) and not others:
        option = "--map" if maps else "--all-features"
        raise UsageError(f"{option} needs another database: give --with.")
    source = completed_from_glottolog(source)
    databases = read_others(source, others, reading or {})
    if not databases:
        source = source.noting(*suggestions(source))
    source, links = _linked(source, databases, matches or {}, maps, all_features)
    own = source.task
    source, selected = _selecting(source, languages)
    task = source.task

    recorded = np.full(task.known.shape, UNKNOWN, np.int32)
    recorded_by = np.full(task.known.shape, "", object)
    for other, linked in zip(databases, links, strict=True):
        cells = linked.records(task.languages, len(task.features))
        first = (cells != UNKNOWN) & (recorded == UNKNOWN)
        recorded[first] = cells[first]
        recorded_by[first] = _citations(other, linked, task.languages, first)

    borrowed = bool(links) and _can_borrow(own, links)
    if borrowed:
        columns = np.array([links[0].places[at] for at in range(len(task.features))])
        recoded = _in_our_coding(databases[0], links[0], source)
        database, shown = _borrowing(task, columns, [recoded, *databases[1:]])
    else:
        columns = np.arange(len(task.features))
        database, shown = (
            with_evidence(with_other_languages(own, links), links),
            with_evidence(task, links).known,
        )
    question = database.question(
        _as_in(database, task.languages, len(own.languages) * (not borrowed)), shown
    )
    wanted = np.isin(np.arange(len(database.features)), columns)
    question = replace(question, asked=question.asked & wanted)
    database, question = grouped_by_descent(database), grouped_by_descent(question)
    return Joined(source, database, question, columns, selected, recorded, recorded_by, borrowed)


def _citations(
    other: Source, linked: Link, languages: Sequence[Language], cells: NDArray[np.bool_]
) -> list[str]:
    """For each of these cells of ours, the other database's name with what it cites there."""
    name, rows = other.task.name, counterparts(languages, other.task).same
    cited = (
        other.reference(rows[row], linked.places[at]) for row, at in np.argwhere(cells).tolist()
    )
    return [f"{name} ({reference})" if reference else name for reference in cited]


def _linked(
    source: Source,
    others: Sequence[Source],
    matches: Mapping[str, str],
    maps: Sequence[str],
    all_features: bool,
) -> tuple[Source, list[Link]]:
    features = source.task.features
    headings = {key(name): at for at, x in enumerate(features) for name in (x.id, x.name)}
    settled = {}
    for heading, meant in matches.items():
        if key(heading) not in headings:
            raise unknown("column", heading, (feature.name for feature in features))
        settled[headings[key(heading)]] = meant

    value_maps = parse_maps(maps, features)
    links, linked = [], set[int]()
    for other in others:
        source, new = link(
            source.noting(*other.notes), other, settled, value_maps, linked, all_features
        )
        links.append(new)
        linked.update(new.shared)
    for at, meant in settled.items():
        if not others:
            raise UsageError(f"{meant!r} is no role of a column, and --with names no database.")
        if meant != OWN and at not in linked:
            theirs = (feature for other in others for feature in other.task.features)
            raise unknown("feature", meant, (name for x in theirs for name in (x.id, x.name)))
    for name in (features[at].name for at in value_maps if at not in linked):
        raise UsageError(f'--map {name}: say which feature that is, with --column "ID={name}".')
    return source, links


def _selecting(source: Source, names: Sequence[str]) -> tuple[Source, NDArray[np.bool_]]:
    """The source with a row for each language that is named, and which rows those are."""
    languages = list(source.task.languages)
    if not names:
        return source, np.ones(len(languages), bool)
    chosen, present = set(), {language.code for language in languages}
    for name in names:
        for language in find_languages(name, languages):
            chosen.add(language.code)
            if language.code not in present:
                present.add(language.code)
                languages.append(language)
                source = drawing_on(source, "glottolog").noting(
                    f"{language.name} ({language.code}) is not in {source.task.name}, and is "
                    "added from Glottolog."
                )
    selected = np.array([language.code in chosen for language in languages])
    return replace(source, task=with_languages(source.task, languages)), selected


def _can_borrow(survey: Task, links: Sequence[Link]) -> bool:
    """Whether a model of the first other database would learn nothing more from the source.

    That takes a small source with no feature or value of its own, most of whose languages have no
    close relative or neighbour in it.
    """
    first, count = links[0], len(survey.languages)
    if count > _LARGEST_SURVEY or len(set(first.places.values())) < len(survey.features):
        return False
    if any(other.shared for other in links[1:]) or count > len(first.other.languages) / 10:
        return False
    if any(set(survey.known[:, at]) - {UNKNOWN, *theirs} for at, theirs in first.shared.items()):
        return False
    if any(map(is_signed, survey.languages)):
        return False  # its cells say which features sign languages have
    genus = survey.ids("genus")
    unplaced = np.isnan(survey.coordinates.sum(axis=1))
    close = (genus[:, None] == genus) | (unplaced[:, None] & unplaced)
    close |= distances(survey.coordinates, survey.coordinates) < _NEIGHBOUR_KM
    np.fill_diagonal(close, False)
    return bool(close.any(axis=1).mean() <= 0.5)


def _in_our_coding(other: Source, linked: Link, source: Source) -> Source:
    """The other database with our values in the features that we share. Only a map changes any."""
    features, spellings = list(other.task.features), list(other.spellings)
    known = other.task.known.copy()
    for ours, theirs in linked.places.items():
        known[:, theirs] = linked.shared[ours]
        if (labels := source.task.features[ours].labels) != features[theirs].labels:
            features[theirs] = replace(features[theirs], labels=labels)
            spellings[theirs] = source.spellings[ours]
    task = replace(other.task, features=tuple(features), known=known)
    return replace(other, task=task, spellings=tuple(spellings))


def _borrowing(
    survey: Task, columns: NDArray[np.intp], others: Sequence[Source]
) -> tuple[Task, NDArray[np.int32]]:
    """The first other database joined with the rest, and what the survey shows in its columns."""
    first = others[0].task
    _, links = _linked(others[0], others[1:], {}, (), all_features=False)
    database = with_evidence(first, links)
    rows = counterparts(survey.languages, first).same
    known = cells_at(first.known, rows)
    known[:, columns] = np.where(survey.known == UNKNOWN, known[:, columns], survey.known)
    return database, with_evidence(
        Task.database("", survey.languages, first.features, known), links
    ).known


def _as_in(database: Task, languages: Sequence[Language], shared_rows: int) -> list[Language]:
    """Each language as the database has it, or else under a code that the database does not use.

    The first `shared_rows` languages are the database's first rows.
    """
    result = list(database.languages[:shared_rows])
    rest = languages[shared_rows:]
    if not rest:
        return result
    relatives, taken = GroupNames(database.languages), {x.code for x in database.languages}
    used = set(range(shared_rows))
    for language, row in zip(rest, counterparts(rest, database).same.tolist(), strict=True):
        if row != ABSENT and row not in used:
            used.add(row)
            result.append(database.languages[row])
        else:
            code = f"{language.code} (new)" if language.code in taken else language.code
            result.append(replace(relatives.place(language), code=code))
    return result
