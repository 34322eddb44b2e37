"""From the ISO 639 code of a corpus file to the one that WALS uses."""

from collections.abc import Container
from contextlib import suppress

# A macrolanguage and its standard variety, of which WALS has one and a corpus may have the other.
_PAIRS = (
    "ara:arb aze:azj est:ekk fas:pes fil:tgl grn:gug kau:knc kon:kng kur:kmr lav:lvs mlg:plt "
    "mon:khk msa:zsm nep:npi ori:ory orm:gaz swa:swh twi:aka uzb:uzn yid:ydd zho:cmn"
)
_EQUIVALENT = {x[:3]: x[4:] for x in _PAIRS.split()} | {x[4:]: x[:3] for x in _PAIRS.split()}


def match(code: str, wanted: Container[str]) -> str | None:
    """The wanted ISO 639-3 code that a code of two or three letters stands for, if any."""
    if len(code) == 2:
        import iso639

        with suppress(iso639.LanguageNotFoundError):
            code = iso639.Language.from_part1(code).part3
    return next((x for x in (code, _EQUIVALENT.get(code)) if x and x in wanted), None)
