"""From the ISO 639 code of a corpus file to the one that WALS uses."""

from collections.abc import Collection
from contextlib import suppress

# A macrolanguage and its standard variety, of which WALS has one and a corpus may have the other.
_PAIRS = (
    "ara:arb aym:ayr aze:azj est:ekk fas:pes fil:tgl ful:fuv grn:gug hbs:srp kau:knc kom:kpv "
    "kon:kng kur:kmr lav:lvs mlg:plt mon:khk msa:zsm nep:npi nor:nob ori:ory orm:gaz pus:pbt "
    "que:quz sqi:als swa:swh twi:aka uzb:uzn yid:ydd zho:cmn"
)
_EQUIVALENT = {x[:3]: x[4:] for x in _PAIRS.split()} | {x[4:]: x[:3] for x in _PAIRS.split()}


def match(code: str, wanted: Collection[str]) -> str | None:
    """The wanted ISO 639-3 code that a code of two or three letters stands for, if any.

    If neither a macrolanguage nor its standard variety is wanted, its first wanted member is meant.
    """
    if code in wanted:
        return code
    import iso639

    if len(code) == 2:
        with suppress(iso639.LanguageNotFoundError):
            code = iso639.Language.from_part1(code).part3
    names = [code, _EQUIVALENT.get(code, code)]
    if exact := [name for name in names if name in wanted]:
        return exact[0]
    members = {x.part3 for x in iso639.ALL_LANGUAGES if x.macrolanguage in names}
    return next((name for name in wanted if name in members), None)
