"""The publications that a source cites for its cells."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from walsbench.files.headings import plain
from walsbench.files.table import InputTable
from walsbench.sources.cldf_tables import open_dataset

log = logging.getLogger("walsbench")

References = dict[str, dict[str, str]]
"""What is cited for each cell, by language code and then by feature ID."""

_HEADING = "(?:source|reference|ref|citation)s?"
_CLDF_REFERENCE = re.compile(r"([^;\[\]]+)(?:\[([^\]]*)\])?")  # key[pages]
_AUTHOR_AND_YEAR = re.compile(r"(\D+)-(\d{4}[a-z]?(?:-\d+)?|nd[a-z]?)")


def cldf_references(values: InputTable, metadata: Path | None = None) -> References:
    """As `Dixon 1988: 24-26`. Where a key is no author and year, the bibliography gives those."""
    bibliography = cache(lambda: _bibliography(metadata) if metadata else {})

    def work(key: str) -> str:
        if found := _AUTHOR_AND_YEAR.fullmatch(key):
            authors = found[1].replace("-and-", " and ").replace("-et-al", " et al.")
            return f"{authors} {found[2]}"
        return bibliography().get(key, f"source {key}" if key.isdigit() else key)

    @cache
    def spelt(field: str) -> str:
        cited = [(work(key.strip()), pages) for key, pages in _CLDF_REFERENCE.findall(field)]
        return "; ".join(f"{name}: {pages}" if pages else name for name, pages in cited if name)

    fields = zip(values.headed("source"), values.headed("sourcecomment"), strict=True)
    texts = (spelt(field) or comment for field, comment in fields)
    return _collected(zip(values["code"], values["feature"], texts, strict=True))


def long_references(table: InputTable, cells: Sequence[tuple[str, str]]) -> References:
    """From columns such as `Source`. `cells` has each row's language code and feature ID."""
    columns = _columns(table, re.compile(_HEADING).fullmatch)
    return _collected(
        (*cell, text) for column in columns for cell, text in zip(cells, column, strict=True)
    )


def wide_references(
    table: InputTable, codes: Sequence[str], features: dict[str, str]
) -> References:
    """From a column such as `Tone source`, or else from the language's `Source`.

    `codes` has each row's language, and `features` each feature's heading by its ID.
    """
    general = _columns(table, re.compile(_HEADING).fullmatch)

    def cited() -> Iterator[tuple[str, str, str]]:
        for feature, heading in features.items():
            name = re.escape(plain(heading))
            own = _columns(table, re.compile(f"{name}{_HEADING}|{_HEADING}(for)?{name}").fullmatch)
            for code, *texts in zip(codes, *own, *general, strict=True):
                yield code, feature, next(filter(None, texts), "")

    return _collected(cited())


def _columns(table: InputTable, fits: Callable[[str], object]) -> list[Sequence[str]]:
    pairs = zip(table.header, table.columns, strict=True)
    return [column for heading, column in pairs if fits(plain(heading))]


def _collected(cited: Iterable[tuple[str, str, str]]) -> References:
    """A cell that has several rows cites what each of them does."""
    references: References = {}
    for code, feature, text in dict.fromkeys(x for x in cited if x[2]):
        cells = references.setdefault(code, {})
        cells[feature] = f"{cells[feature]}; {text}" if feature in cells else text
    return references


def _bibliography(metadata: Path) -> dict[str, str]:
    """Each entry's authors and year, by its key."""
    dataset = open_dataset(metadata)
    try:
        return {entry.id: entry.refkey(year_brackets=None) for entry in dataset.sources}
    except Exception as error:  # the BibTeX parser raises many kinds
        log.warning("%s cannot be read, so it is cited by its keys: %s", dataset.bibpath, error)
        return {}
