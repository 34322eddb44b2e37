"""Finding the languages of one database in another."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from walsbench.core.geography import distances
from walsbench.core.spelling import key
from walsbench.core.task import UNKNOWN, Language, Task
from walsbench.datasets.descent import by_descent, is_descent
from walsbench.datasets.glottolog import read_glottolog

ABSENT = -1
"""In place of the row of a language that the other database lacks."""

_FARTHEST_NAMESAKE_KM = 1500

Rows = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Counterparts:
    """For each of our languages, a row of the other database or `ABSENT`."""

    same: Rows
    """The very same language or dialect, whose values can be looked up."""
    near: Rows
    """That, or else another variety of the language, whose values are good evidence."""
    by_name: NDArray[np.bool_]
    """Whether nothing but the name pairs them."""


def counterparts(ours: Sequence[Language], other: Task) -> Counterparts:
    """Pair by Glottocode, then by ISO code, then by a name that only one of their rows has.

    A source's own code counts only together with the name or genus, since the same three letters
    mean one language in WALS and another in ISO 639-3. Where several rows fit, one of the same name
    goes first, and then the best described.
    """
    theirs = other.languages
    order = np.argsort(-(other.known != UNKNOWN).sum(axis=1), kind="stable").tolist()
    rows = np.full(len(ours), ABSENT, np.intp)

    def pair_by(clue: Callable[[Language], Hashable], fit: Callable[..., bool]) -> None:
        if (rows != ABSENT).all():
            return
        index: dict[Hashable, list[int]] = {}
        for row in order:
            index.setdefault(clue(theirs[row]), []).append(row)
        index.pop("", None)
        for at in np.flatnonzero(rows == ABSENT).tolist():
            found = [row for row in index.get(clue(ours[at]), ()) if fit(ours[at], theirs[row])]
            namesakes = [row for row in found if theirs[row].name == ours[at].name]
            rows[at] = next(iter(namesakes + found), ABSENT)

    pair_by(lambda x: x.name and (x.code, key(x.name)), _may_be_one)
    pair_by(lambda x: x.glottocode, _may_be_one)
    pair_by(lambda x: x.iso, _may_be_one)
    pair_by(lambda x: x.genus and (x.code, x.genus), _may_be_one)
    uncoded = rows == ABSENT
    names = Counter(key(x.name) for x in theirs)
    pair_by(lambda x: key(x.name) if names[key(x.name)] == 1 else "", _are_namesakes)
    same = _one_variety_each(rows, ours, theirs)
    if any(x.lineage for x in ours) and any(x.lineage for x in theirs):
        whole_language = read_glottolog().whole_language
        pair_by(lambda x: whole_language(x.glottocode or "".join(x.lineage[-1:])), _always)
    pair_by(lambda x: x.iso, _always)
    return Counterparts(same, rows, uncoded & (same != ABSENT))


def _one_variety_each(rows: Rows, ours: Sequence[Language], theirs: Sequence[Language]) -> Rows:
    """Where several of ours share a row, and one has its name, the rest are other varieties."""
    pairs = zip(ours, rows.tolist(), strict=True)
    is_namesake = np.array([row != ABSENT and x.name == theirs[row].name for x, row in pairs], bool)
    return np.where(np.isin(rows, rows[is_namesake]) & ~is_namesake, ABSENT, rows)


def _always(a: Language, b: Language) -> bool:
    return True


def _may_be_one(a: Language, b: Language) -> bool:
    return a.glottocode == b.glottocode or not (a.glottocode and b.glottocode)


def _are_namesakes(a: Language, b: Language) -> bool:
    """A name is enough only if nothing else that is known tells the two apart."""
    if not _may_be_one(a, b) or (a.iso and b.iso and a.iso != b.iso):
        return False
    places = np.array([[a.latitude, a.longitude], [b.latitude, b.longitude]])
    return bool(np.isnan(places).any() or distances(places, places)[0, 1] < _FARTHEST_NAMESAKE_KM)


def cells_at(known: NDArray[np.int32], rows: Rows) -> NDArray[np.int32]:
    """These rows of a matrix, with gaps where a row is `ABSENT`."""
    return np.where((rows != ABSENT)[:, None], known[rows], UNKNOWN)


class GroupNames:
    """A database's names for families and genera, by the nodes of Glottolog's tree."""

    def __init__(self, languages: Sequence[Language]) -> None:
        self._under: dict[str, list[Language]] = {}
        for language in languages:
            for node in language.lineage if is_descent(language.family) else ():
                self._under.setdefault(node, []).append(language)

    def place(self, language: Language) -> Language:
        """The language in the family of its closest relatives, and in their genus if they agree.

        A creole stands beside its lexifier in the tree, and Latin beside Romance, and yet neither
        is of that genus.
        """
        nodes = (node for node in reversed(language.lineage) if node in self._under)
        if not (relatives := self._under.get(next(nodes, ""))):
            return language
        family = Counter(x.family for x in relatives).most_common(1)[0][0]
        genus, *rivals = {x.genus for x in relatives}
        if rivals or by_descent(language).kind or language.last_attested is not None:
            genus = ""
        return replace(language, family=family or language.family, genus=genus or language.genus)
