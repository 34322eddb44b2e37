"""ISO 639 and BCP 47, from the tables that their libraries bring. Nothing here is downloaded."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import iso639

_STANDARDS = (
    "aka:twi ara:arb aym:ayr aze:azj bua:bxr chm:mhr doi:dgo est:ekk fas:pes ful:fuv grn:gug "
    "hbs:srp iku:ike kau:knc kok:gom kom:kpv kon:kng kur:kmr lav:lvs mlg:plt mon:khk msa:zsm "
    "nep:npi nor:nob ori:ory orm:gaz pus:pbt que:quz sqi:als swa:swh uzb:uzn yid:ydd zho:cmn"
)
STANDARD_VARIETY = {pair[:3]: pair[4:] for pair in _STANDARDS.split()}
"""The member that a macrolanguage's code usually stands for. The pairing is model-labelled."""

_SAME_WRITTEN_LANGUAGE = STANDARD_VARIETY | {"tgl": "fil"}
_EQUIVALENT = _SAME_WRITTEN_LANGUAGE | {b: a for a, b in _SAME_WRITTEN_LANGUAGE.items()}
_WITHDRAWN = {"in": "ind", "iw": "heb", "ji": "yid", "jw": "jav", "mo": "mol"}
"""Former codes of ISO 639-1, which the standard's tables no longer list."""
_TAG = re.compile(r"(?:[a-z]{1,3}|[A-Z]{2,3})(?:[-_][A-Za-z0-9]{1,8})+")
_FLORES_VARIETY = re.compile(r"(?<=_[A-Z][a-z]{3})_[a-z0-9]{4}[0-9]{4}$")
"""The Glottocode that ends some tags of FLORES+, as in `apc_Arab_nort3139`."""


@cache
def iso_languages() -> dict[str, iso639.Language]:
    """By ISO 639-3 code, the retired ones too. Codes such as `und` name no language."""
    import iso639

    entries = sorted(iso639.ALL_LANGUAGES, key=lambda entry: entry.part3)
    return {entry.part3: entry for entry in entries if entry.scope != "S"}


@cache
def iso_aliases() -> dict[str, str]:
    """The ISO 639-3 code for each code of ISO 639-1 and 639-2 that differs from it."""
    codes = ((code, x.part3) for x in iso_languages().values() for code in (x.part1, x.part2b))
    return _WITHDRAWN | {code: iso for code, iso in codes if code and code != iso}


def successors(iso: str) -> list[str]:
    """The codes that a retired one was changed to, merged with or split into."""
    entry = iso_languages().get(iso)
    if entry is None:
        return []
    if entry.retire_change_to:
        return [entry.retire_change_to]
    return re.findall(r"\[([a-z]{3})\]", entry.retire_remedy or "")


def members(iso: str) -> list[str]:
    """The languages of a macrolanguage."""
    return [x.part3 for x in iso_languages().values() if x.macrolanguage == iso and x.status == "A"]


def code_in_tag(text: str) -> str:
    """The language's code in a valid tag, such as `pt-BR`, `zh-yue` or `eng_Latn`, or else ""."""
    text = _FLORES_VARIETY.sub("", text)
    if not _TAG.fullmatch(text):
        return ""
    import langcodes

    if not langcodes.tag_is_valid(text):
        return ""
    tag = langcodes.Language.get(text, normalize=False)  # normalising turns `prs` into `fa`
    if tag.extlangs:
        whole = iso_aliases().get(str(tag.language), str(tag.language))
        return tag.extlangs[0] if whole == "sgn" or tag.extlangs[0] in members(whole) else ""
    if tag.language == "sgn" or "-" in str(tag.language):  # an old tag, such as `zh-min-nan`
        tag = langcodes.Language.get(text)
    return tag.language or ""


def closest_iso_code(code: str, wanted: Collection[str]) -> str | None:
    """The one of the `wanted` ISO 639-3 codes that any ISO 639 code or tag stands for, if any.

    A macrolanguage and its standard variety stand for each other, and a retired code for its one
    successor. Failing those, a macrolanguage stands for the first of its members that is wanted.
    """
    if code in wanted:
        return code
    code = code_in_tag(code) or code
    iso = iso_aliases().get(code, code)
    equivalents = [iso, _EQUIVALENT.get(iso, iso)]
    if len(later := successors(iso)) == 1:
        equivalents += later
    if found := [x for x in equivalents if x in wanted]:
        return found[0]
    varieties = {member for x in equivalents for member in members(x)}
    return next((x for x in wanted if x in varieties), None)
