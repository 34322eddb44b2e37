"""The databases that are sources by name, and are downloaded on first use."""

import pkgutil

from walsbench.sources.source import Source

_READERS = {
    "apics": "walsbench.sources.apics:read_apics",
    "grambank": "walsbench.sources.grambank:read_grambank",
    "translations": "walsbench.sources.translations:read_translations",
    "uriel": "walsbench.sources.uriel:read_uriel",
}
NAMED = ("wals", *_READERS)


def read_named(name: str) -> Source:
    """Any but WALS, which is read as the CLDF dataset that it is."""
    source: Source = pkgutil.resolve_name(_READERS[name])()
    return source
