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
_OF_THE_RECORD = (
    f"{_REMARKS} id ref bib bibkey bibliography page url link doi author year contributor "
    "consultant annotator thank dataset database status endangerment population family genus "
    "stock subbranch subsubbranch nation country province village macroarea continent glottolog "
    "glotto glottocode ethnologue iso coordinate coord elevation altitude group example gloss "
    "translation chapter map"
)
_QUALIFIERS = (
    "sub macro top level main language name type code number no of and by coded last data "
    "geographic geographical genetic parent alternative other further used included as in"
)
"""Beside a word of the record, these leave a heading one of the record."""
_LAST_WORDS = {"id", "url", "note", "comment", "remark", "citation", "coder"}
"""Unlike `reference`, which ends `Switch reference`, these end the name of no feature."""
_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_REMARK = "(?:source|reference|ref|citation|note|comment|example|certainty)s?"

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


def is_plain_remark(heading: str) -> bool:
    """Whether it is one word such as `Notes`, which is no language either."""
    return plain(heading).removesuffix("s") in _REMARKS.split()


@lru_cache(maxsize=4096)
def is_remark(heading: str) -> bool:
    """Whether a column is about the record or the place, as `Number of sources` is."""
    of_the_record = set(_OF_THE_RECORD.split())
    words = [x.lower() for x in _WORD.findall(heading)]
    words = [x if x in of_the_record else x.removesuffix("s") for x in words]
    telling = set(words).difference(_QUALIFIERS.split())
    is_of_record = bool(telling) and (telling <= of_the_record or words[-1] in _LAST_WORDS)
    return is_of_record or is_plain_remark(heading)


def remarks_on(heading: str) -> set[str]:
    """The plain heading of the column that one such as `Tone source` would remark on."""
    match = re.fullmatch(f"(.+?){_REMARK}|{_REMARK}(?:for|on)?(.+)", plain(heading))
    return set(filter(None, match.groups())) if match else set()
