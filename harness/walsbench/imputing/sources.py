"""The source of one `impute`, with all that it draws on."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from walsbench.formats.headings import ROLES
from walsbench.sources.reading import SourceLike, listed, read_source
from walsbench.sources.source import Source
from walsbench.world.joining import Joined, join


def read_joined(
    source: "SourceLike | Source",
    others: Sequence[Any],
    languages: Sequence[str],
    all_features: bool,
    column: str | Collection[str] | Mapping[str, str] = (),
    **reading: Any,
) -> Joined:
    """Read a source, and join it with Glottolog and the other databases.

    With other databases, a `column` whose role is none of a table's names a feature of theirs.
    """
    pairs = (
        [f"{x}={y}" for x, y in column.items()] if isinstance(column, Mapping) else listed(column)
    )
    roles, matches = [], {}
    for pair in pairs:
        role, sign, heading = pair.partition("=")
        if others and sign and role.strip().casefold() not in ROLES:
            matches[heading] = role.strip()
        else:
            roles.append(pair)
    if not isinstance(source, Source):
        source = read_source(source, column=roles, **reading)
    return join(
        source,
        others,
        languages=languages,
        matches=matches,
        all_features=all_features,
        reading=reading,
    )
