"""Recognising a database's features by a table's headings."""

import json
import re
import zlib
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from walsbench.core.spelling import key
from walsbench.core.task import Feature
from walsbench.files.headings import plain

FINGERPRINTS = Path(__file__).with_name("headings.json")
"""By named database, the `fingerprints` of its features, so that no download is needed."""

_ID_IN_HEADING = re.compile(r"(?<![a-z0-9])(?:wals|x)?(\d{1,3}[a-z]|gb\d{3})(?![a-z0-9])")
"""As in `81A Order`, `WALS_81A`, `GB020 ARTDef`, or R's `X81A`."""


def heading_keys(feature: Feature) -> list[str]:
    """What a feature can be recognised by, the surest first.

    A bare number or letter could be anyone's, and so is no key.
    """
    ids = _ID_IN_HEADING.findall(key(f"{feature.id} {feature.name}"))
    keys = dict.fromkeys([*ids, plain(feature.id), plain(feature.name)])
    return [text for text in keys if len(text) > 1 and not text.isdigit()]


def fingerprints(features: Iterable[Feature]) -> list[int]:
    return sorted({_fingerprint(text) for feature in features for text in heading_keys(feature)})


def headed_as(database: str, features: Sequence[Feature]) -> list[Feature]:
    """The features whose headings are those of `wals`, `grambank` or `uriel`."""
    known = _known_fingerprints()[database]
    return [x for x in features if known.intersection(fingerprints([x]))]


def _fingerprint(name: str) -> int:
    return zlib.crc32(name.encode())


@cache
def _known_fingerprints() -> dict[str, set[int]]:
    listed = json.loads(FINGERPRINTS.read_text("utf-8"))
    return {database: set(numbers) for database, numbers in listed.items()}
