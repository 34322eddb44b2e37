"""Reading the databases that `--with` names, so that none is evidence for itself."""

from collections.abc import Sequence
from dataclasses import replace

from walsbench.errors import UsageError, some
from walsbench.sources.glottolog import completed_from_glottolog
from walsbench.sources.reading import NAMED, SourceLike, read_source
from walsbench.sources.source import Source
from walsbench.sources.uriel import WALS_LAYER, read_uriel
from walsbench.world.headings import headed_as


def read_others(source: Source, others: "Sequence[SourceLike | Source]") -> list[Source]:
    """URIEL comes without its WALS layer wherever WALS's features are at hand."""
    read = {at: _read(other) for at, other in enumerate(others) if not _is_uriel(other)}
    has_wals = any(headed_as("wals", x.task.features) for x in (source, *read.values()))
    for at in set(range(len(others))) - set(read):
        uriel = read_uriel(without=[WALS_LAYER] if has_wals else [])
        note = "URIEL's WALS layer is left out, since it is no evidence for WALS's features."
        read[at] = uriel.noting(note) if has_wals else uriel

    result, seen = [], [set(source.files)]
    for _, other in sorted(read.items()):
        if other.files and set(other.files) in seen:
            raise UsageError(f"{other.task.name} is given twice. Nothing is evidence for itself.")
        seen.append(set(other.files))
        result.append(other)
    return result


def _is_uriel(other: "SourceLike | Source") -> bool:
    return isinstance(other, str) and other == "uriel"


def _read(other: "SourceLike | Source") -> Source:
    other = other if isinstance(other, Source) else read_source(other)
    return replace(completed_from_glottolog(other), notes=other.notes)


def suggestions(source: Source) -> list[str]:
    """For a source whose headings are those of WALS or Grambank, what `--with` would add."""
    if source.task.name in NAMED or source.metadata:
        return []
    notes = []
    for name, title, size in (("wals", "WALS", "2,662"), ("grambank", "Grambank", "2,467")):
        if features := headed_as(name, source.task.features):
            notes.append(
                f"Some columns are headed like features of {title}: "
                f"{some((feature.name for feature in features), 3)}. With `--with {name}`, the "
                f"values that it records are looked up, and its {size} languages serve as evidence."
            )
    return notes
