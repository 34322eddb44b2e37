"""The public `vectors`."""

from __future__ import annotations

import logging
import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from walsbench.core.errors import UsageError, printable, unknown
from walsbench.datasets.registry import credit_notice, notice_path
from walsbench.files.disk import is_stream
from walsbench.files.outputs import Outputs, PathLike, format_of
from walsbench.imputing.vectors.distances import KINDS, Rows, distance_matrix
from walsbench.imputing.vectors.matrix import Matrix
from walsbench.imputing.vectors.table import VectorTable, vector_table

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("walsbench")

FEATURE_SETS = {
    "syntax": "S_",
    "order": "S_([SVOX]{3}$|.*_(BEFORE|AFTER)_)",
    "phonology": "P_",
    "inventory": "INV_",
}
"""Patterns for the start of the features' names. `order` is the part of `syntax` on word order."""
COMBINED_SETS = ("order", "phonology")
"""What `combined` compares by default. Of all the sets, these best foretell transfer scores."""
MOST_DISTANCES_AS_TEXT = 3000
"""Languages in a matrix of distances. The CSV of that many has 60 MB."""

_DIGITS = 4
_EXTENSIONS = {"csv": [".csv"], "npz": [".npz"]}


def vectors(
    languages: str | Iterable[str] | None = None,
    *,
    features: str | Collection[str] = (),
    distances: bool = False,
    distance: str | None = None,
    nearest: str | None = None,
    without: str | Collection[str] = (),
    skip_unknown: bool = False,
    out: PathLike | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """URIEL's features for these languages, or for all. A gap holds the probability of a 1.

    A language is given by name, Glottocode, ISO 639 code or tag, and indexes its row as it was
    given. The columns `name`, `glottocode` and `observed`, the share of the row that URIEL records,
    go before the features. `features` takes `syntax`, `order`, `phonology` or `inventory`.

    `distances` gives the matrix of distances instead, as does a kind of `distance`: `features`,
    `genetic`, `geographic` or `combined`. `nearest` ranks the languages by their distance from one.
    `without` names databases to use nothing from. `skip_unknown` leaves out unknown and ambiguous
    languages, with a warning. `out` names a CSV or npz file.

        vectors(["en", "yor", "Welsh"], features="syntax").loc["yor", "S_SVO"]
        vectors(["cs", "de", "hu"], nearest="Slovak", distance="combined").index[0]
    """
    return make_matrix(
        languages, features, distances, distance, nearest, without, skip_unknown, out, force
    ).frame()


def make_matrix(
    languages: str | Iterable[str] | None,
    features: str | Collection[str],
    distances: bool,
    distance: str | None,
    nearest: str | None,
    without: str | Collection[str],
    skip_unknown: bool,
    out: PathLike | None,
    force: bool,
    as_text: bool = False,
) -> Matrix:
    """The result of `vectors`, saved if `out` is given. `as_text` says that it is to be printed."""
    kind = (distance or "features").lower()
    if kind not in KINDS:
        raise unknown("distance", kind, KINDS)
    pattern = _pattern(_words(features) or (COMBINED_SETS if kind == "combined" else FEATURE_SETS))
    is_square = nearest is None and (distances or distance is not None)
    given = [languages] if isinstance(languages, str) else languages
    given = None if given is None else list(given)
    outputs, files, format = Outputs(force=force), [], "csv" if as_text else ""
    if out is not None:
        format = format_of(out, None, _EXTENSIONS)
        files = [Path(out)] if is_stream(Path(out)) else [Path(out), notice_path(Path(out))]
        outputs.claim("set of vectors", *files)
    if is_square and format == "csv" and (given is None or len(given) > MOST_DISTANCES_AS_TEXT):
        raise UsageError(
            f"Distances as CSV are for up to {MOST_DISTANCES_AS_TEXT:,} languages. "
            "Name the languages, or give --out FILE.npz."
        )

    table = _narrowed(vector_table(_words(without)), pattern)
    names, rows = _found(table, given, skip_unknown)
    licence = credit_notice(table.datasets.tolist())
    if nearest is not None:
        matrix = _ranking(table, names, rows, nearest, kind, licence)
    elif is_square:
        square = distance_matrix(kind, table, rows, rows)
        matrix = Matrix(names, {}, names, square.round(_DIGITS, out=square), licence)
    else:
        columns = table.features.tolist()
        matrix = Matrix(names, _about(table, rows), columns, table.values[rows], licence)
    if files:
        contents = (matrix.csv() if format == "csv" else matrix.npz(), licence)
        outputs.write(dict(zip(files, contents, strict=False)))
    return matrix


def _words(option: str | Collection[str]) -> list[str]:
    """What an option was given, once, several times or with commas."""
    texts = [option] if isinstance(option, str) else option
    return [word.strip().lower() for text in texts for word in text.split(",")]


def _pattern(sets: Collection[str]) -> re.Pattern[str]:
    for name in sets:
        if name not in FEATURE_SETS:
            raise unknown("set of features", name, FEATURE_SETS)
    return re.compile("|".join(FEATURE_SETS[name] for name in sets))


def _narrowed(table: VectorTable, pattern: re.Pattern[str]) -> VectorTable:
    kept = np.array([bool(pattern.match(name)) for name in table.features.tolist()])
    return replace(table, features=table.features[kept], values=table.values[:, kept])


def _found(
    table: VectorTable, given: list[str] | None, skip_unknown: bool
) -> tuple[list[str], Rows]:
    """The languages that have a row, as they were given, and their rows."""
    if given is None:
        return table.codes.tolist(), np.arange(len(table.codes))
    names, rows, skipped = [], [], []
    for name in given:
        row = table.find(name) if isinstance(name, str) else None  # NaN is not Min Nan
        if row is None:
            skipped.append(name)
        else:
            names.append(name)
            rows.append(row)
    if skipped and not (skip_unknown and names):
        raise _refusal(table, skipped, can_skip=bool(names))
    if skipped:
        log.warning("Skipped as unknown or ambiguous: %s.", _listed(skipped))
    return names, np.array(rows, np.intp)


def _refusal(table: VectorTable, names: list[Any], can_skip: bool) -> UsageError:
    """Why the first of these languages has no row, and which others have none."""
    first, *others = names
    if isinstance(first, str):
        lines = [table.why_absent(first)]
    else:
        lines = [f"A language is given as text, and {first!r} is not text."]
    if others:
        lines.append(f"Also unknown or ambiguous: {_listed(others)}.")
    if can_skip:
        lines.append("--skip-unknown leaves such languages out.")
    return UsageError("\n".join(lines))


def _listed(names: Iterable[object]) -> str:
    return printable(", ".join(dict.fromkeys(map(repr, names))))


def _ranking(
    table: VectorTable, names: list[str], rows: Rows, target: str, kind: str, licence: str
) -> Matrix:
    """The languages other than the target, the nearest first."""
    if (row := table.find(target)) is None:
        raise UsageError(table.why_absent(target))
    own = np.array([row])
    (observed,) = _about(table, own)["observed"]
    log.info("The target is %s, which is %.0f%% observed.", table.names[row], 100 * observed)
    distances = distance_matrix(kind, table, own, rows)[0]
    order = np.argsort(distances, kind="stable")
    order = order[rows[order] != row]
    ranked, column = [names[at] for at in order], distances[order, None].round(_DIGITS)
    return Matrix(ranked, _about(table, rows[order]), ["distance"], column, licence)


def _about(table: VectorTable, rows: Rows) -> dict[str, list[Any]]:
    return {
        "name": table.names[rows].tolist(),
        "glottocode": table.glottocodes[rows].tolist(),
        "observed": np.isin(table.values[rows], (0, 1)).mean(axis=1).round(_DIGITS).tolist(),
    }
