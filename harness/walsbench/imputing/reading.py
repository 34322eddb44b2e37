"""The source of one `impute`, with all that it draws on."""

import inspect
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields
from typing import Any

from walsbench.core.errors import UsageError, unknown
from walsbench.files.headings import ROLES
from walsbench.imputing.steps import Options
from walsbench.joining.join import Joined, join
from walsbench.joining.other_databases import OF_CELLS
from walsbench.sources.options import listed
from walsbench.sources.reading import SourceLike, read_source
from walsbench.sources.source import Source


def read_joined(
    source: "SourceLike | Source",
    others: Sequence[Any],
    languages: Sequence[str],
    all_features: bool,
    column: str | Collection[str] | Mapping[str, str] = (),
    map: str | Collection[str] | Mapping[str, str] = (),
    **reading: Any,
) -> Joined:
    """Read a source, and join it with Glottolog and the other databases.

    With other databases, a `column` whose role is none of a table's names a feature of theirs.
    """
    for name in reading.keys() - (keywords := inspect.signature(read_source).parameters.keys()):
        raise unknown("keyword", name, [*(x.name for x in fields(Options)), *keywords])
    roles, matches = [], {}
    for pair in _pairs(column):
        role, sign, heading = pair.partition("=")
        if others and sign and role.strip().casefold() not in ROLES:
            matches[heading] = role.strip()
        else:
            roles.append(pair)
    if not isinstance(source, Source):
        source = read_source(source, column=roles, **reading)
    elif roles or (unused := reading.keys() - set(OF_CELLS if others else ())):
        name = "column" if roles else min(unused)
        raise UsageError(f"This source has been read already. Give `{name}` to `read_source`.")
    return join(
        source,
        others,
        languages=languages,
        matches=matches,
        maps=_pairs(map),
        all_features=all_features,
        reading=reading,
    )


def _pairs(given: str | Collection[str] | Mapping[str, str]) -> list[str]:
    """As the command takes them: `KEY=VALUE`."""
    return [f"{x}={y}" for x, y in given.items()] if isinstance(given, Mapping) else listed(given)
