"""Languages, from the columns that describe them."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from unicodedata import normalize

from walsbench.core.errors import InputError
from walsbench.core.spelling import key, usual_spellings
from walsbench.core.task import Language
from walsbench.files.gaps import GAP_MARK, suspicion
from walsbench.files.headings import LANGUAGE_ROLES
from walsbench.files.table import InputTable

_NO_GROUP = {"isolate", "isolates", "language isolate", "unclassified", "none"}
_ISO_CODE = re.compile("[a-z]{3}")  # even `nan` and `tbd`
_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_DEGREES, _SIXTIETHS = r"(\d{1,3}(?:\.\d+)?)", r"(?<!\d)([0-5]?\d(?:\.\d+)?)"
_SEXAGESIMAL = re.compile(
    rf"""([+-]?){_DEGREES}[°º]?(?:[ :]?{_SIXTIETHS}['′’]?(?:[ :]?{_SIXTIETHS}(?:["″”]|''|′′)?)?)?"""
)
_HEMISPHERES = {"latitude": "NS", "longitude": "EW"}


def languages_in(table: InputTable, rows: Sequence[int] | None = None) -> list[Language]:
    """The language that each row describes, or each of these rows."""
    columns = {role: table[role] for role in LANGUAGE_ROLES if role in table.roles}
    return [
        language({role: x[at] for role, x in columns.items()}, table.path, table.lines[at])
        for at in (range(len(table.lines)) if rows is None else rows)
    ]


def language(fields: Mapping[str, str], path: object, line: int | None) -> Language:
    """From text by role. `Isolate` is no family, and `NA` can only be a code or a country."""

    def text(role: str) -> str:
        kind = suspicion(found := fields.get(role, ""))
        if kind not in (None, GAP_MARK):
            raise InputError(f"the {role} {found!r} is {kind}. Correct or clear it", path, line)
        return "" if kind or found == "None" else found

    def group(role: str) -> str:
        return "" if fields.get(role, "").casefold() in _NO_GROUP else text(role)

    lists = (fields.get(role, "") for role in ("iso", "isos"))
    listed = " ".join(x for x in lists if _ISO_CODE.fullmatch(x) or not suspicion(x))
    isos = tuple(dict.fromkeys(re.findall(r"[^\s,;/]+", listed)))
    return Language(
        code=fields.get("code", ""),
        name=fields.get("name", ""),
        latitude=coordinate(fields.get("latitude", ""), "latitude", path, line),
        longitude=coordinate(fields.get("longitude", ""), "longitude", path, line),
        genus=group("genus"),
        family=group("family"),
        countries=_countries(fields.get("countries", "")),
        macroarea=text("macroarea"),
        iso=isos[0] if isos else "",
        isos=isos,
        glottocode=text("glottocode"),
        group=group("group"),
    )


def coordinate(text: str, axis: str, path: object, line: int | None) -> float:
    """A `latitude` or `longitude` such as `-39.5`, `-39,5` or `39°30'S`, or NaN for a gap."""
    plain = text.strip().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    unsigned = plain.strip(_HEMISPHERES[axis]).strip()
    if _DECIMAL.fullmatch(plain):
        degrees = float(plain)
    elif plain.casefold() in ("", "none") or suspicion(plain) == GAP_MARK:
        return math.nan
    elif match := _SEXAGESIMAL.fullmatch(unsigned):
        sign, *parts = match.groups("0")
        degrees = sum(float(part) / 60**at for at, part in enumerate(parts))
        degrees *= -1 if sign == "-" or _HEMISPHERES[axis][1] in plain else 1
    else:
        raise InputError(f"the {axis} {text[:40]!r} is not a number of degrees", path, line)
    if abs(degrees) > (bound := 90 if axis == "latitude" else 360):
        raise InputError(f"the {axis} {text[:40]} is not between -{bound} and {bound}", path, line)
    return degrees


def with_one_spelling(languages: Sequence[Language]) -> tuple[Language, ...]:
    """Each group under its commonest spelling, so that `mayan` is held out with `Mayan`."""
    for level in ("genus", "family", "macroarea", "group"):
        counts = Counter(getattr(language, level) for language in languages)
        spellings = usual_spellings(counts, key).items()
        usual: dict[str, Any] = {name: normalize("NFC", spelling) for name, spelling in spellings}
        if set(usual.values()) != set(counts):
            languages = [replace(x, **{level: usual[getattr(x, level)]}) for x in languages]
    return tuple(languages)


def _countries(text: str) -> tuple[str, ...]:
    """Codes are separated by spaces or punctuation, and names by punctuation alone."""
    parts = re.split(r"[\s,;]+" if text.isupper() else r"[,;]", text)
    return tuple("_".join(part.split()) for part in parts if part.strip(" ?"))
