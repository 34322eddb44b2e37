"""The one vocabulary of headings: what a column holds, under the names that people give it."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from walsbench.core.spelling import key

_OF_A_LANGUAGE = {
    "code": "languageid languagecode walscode walsid langid langcode code id",
    "language": "language languages lang lect doculect variety dialect",
    "name": "languagename langname name",
    "glottocode": "glottocode glottolog glottologcode glottologid",
    "iso": "iso isocode iso639 iso6393 iso6393code iso639p3 iso639p3code",
    "isos": "isocodes",
    "latitude": "latitude lat",
    "longitude": "longitude lon long lng",
    "genus": "genus genusname walsgenus",
    "family": "family familyname languagefamily walsfamily",
    "countries": "countries country countryid countrycode countrycodes",
    "macroarea": "macroarea continent",
    "group": "",
}
_OF_A_VALUE = {
    "feature": "parameterid featureid grambankid feature parameter trait",
    "feature_name": "parametername featurename",
    "value": "value",
    "prediction": "prediction predictions predicted pred ypred predictedlabel answer",
    "value_name": "valuename",
    "code_id": "codeid",
    "probability": "probability prob",
    "frequency": "frequency",
    "status": "imputationstatus status",
    "guess": "predictedvalue",
    "guessed_code_id": "predictedcodeid",
}
_REMARKS = (
    "note comment remark source reference citation coder description date total unnamed0 "
    "subfamily branch subgroup lineage classification region subregion area location speaker"
)

HEADINGS = {role: words.split() for role, words in (_OF_A_LANGUAGE | _OF_A_VALUE).items()}
"""Each role's headings in their plain form. Of two in one table, the earlier here counts."""
ROLES = tuple(HEADINGS)
LANGUAGE_ROLES = tuple(_OF_A_LANGUAGE)
IDENTIFIERS = ("code", "language", "name", "glottocode", "iso")
_ROLE = {word: role for role, words in HEADINGS.items() for word in words}
_LONGEST_HEADING = 40


@lru_cache(maxsize=4096)
def plain(heading: str) -> str:
    """A heading without case, spacing or punctuation."""
    return re.sub(r"[\W_]", "", key(heading))


def role_of(heading: str) -> str | None:
    return _ROLE.get(plain(heading)) if len(heading) < _LONGEST_HEADING else None


def is_header(fields: Iterable[str], features: Collection[str] = ()) -> bool:
    """Whether a row names the column of languages, or a feature whose key is in `features`."""
    return any(role_of(x) in IDENTIFIERS or (features and key(x) in features) for x in fields)


def is_remark(heading: str) -> bool:
    """Whether a column is about the language or the row, but has no role."""
    return plain(heading).removesuffix("s") in _REMARKS.split()
