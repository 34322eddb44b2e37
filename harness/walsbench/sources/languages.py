"""The columns that describe a language, under the names that people give them."""

import re
from collections.abc import Mapping

from walsbench.formats.cells import key
from walsbench.tasks.model import Language
from walsbench.tasks.reading import coordinate

_HEADERS = {
    "code": "id code walscode walsid languageid languagecode langid langcode",
    "name": "name language languages languagename lang langname lect doculect variety",
    "latitude": "latitude lat",
    "longitude": "longitude lon long lng",
    "genus": "genus genusname walsgenus",
    "family": "family familyname languagefamily walsfamily",
    "countries": "countries country countryid countrycode countrycodes",
    "macroarea": "macroarea",
    "iso": "iso isocode iso639 iso6393 iso6393code iso639p3 iso639p3code isocodes",
    "glottocode": "glottocode glottolog glottologcode glottologid",
}
_FIELDS = {header: field for field, headers in _HEADERS.items() for header in headers.split()}
_BLANK = {"?", "-", "NA", "N/A", "n/a", "#N/A", "NaN", "NULL", "null", "None"}
_NO_GROUP = {"isolate", "isolates", "language isolate", "unclassified", "unknown", "none"}

IDENTIFIERS = ("code", "name", "glottocode", "iso")


def plain(header: str) -> str:
    """A header without case, spacing or punctuation."""
    return re.sub(r"[\W_]", "", key(header))


def field_of(header: str) -> str | None:
    """The field of `Language` that a column with this header holds."""
    return _FIELDS.get(plain(header))


def language(fields: Mapping[str, str], path: object, line: int | None) -> Language:
    """From text by field name. `Isolate` is no family, and `NA` can only be a code or country."""
    text = {name: value for name, value in fields.items() if value not in _BLANK}
    groups = {name: value for name, value in text.items() if value.casefold() not in _NO_GROUP}
    return Language(
        code=fields.get("code", ""),
        name=fields.get("name", ""),
        latitude=coordinate(text.get("latitude", ""), "latitude", path, line),
        longitude=coordinate(text.get("longitude", ""), "longitude", path, line),
        genus=groups.get("genus", ""),
        family=groups.get("family", ""),
        countries=_countries(fields.get("countries", "")),
        macroarea=text.get("macroarea", ""),
        iso=text.get("iso", ""),
        glottocode=text.get("glottocode", ""),
    )


def _countries(text: str) -> tuple[str, ...]:
    """Codes are separated by spaces or punctuation, and names by punctuation alone."""
    parts = re.split(r"[\s,;]+" if text.isupper() else r"[,;]", text)
    return tuple("_".join(part.split()) for part in parts if part.strip(" ?"))
