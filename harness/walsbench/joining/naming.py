"""The languages that a user means by a name or a code."""

import logging
from collections.abc import Sequence

from walsbench.core.errors import InputError, UsageError, WalsbenchError, some, unknown
from walsbench.core.spelling import key
from walsbench.core.task import Language
from walsbench.datasets.glottolog import Glottolog, Languoid, read_glottolog
from walsbench.joining.languages import GroupNames

log = logging.getLogger("walsbench")

_MOST_CANDIDATES = 30


def find_languages(name: str, languages: Sequence[Language]) -> list[Language]:
    """Those of a source's languages that are meant, or else one from Glottolog.

    The source's own codes go before all else, so in WALS `nan` is Nandi and not Min Nan.
    """
    wanted = key(name)
    coded = [x for x in languages if x.code == name]
    named = [x for x in languages if wanted == key(x.name)]
    identified = [x for x in languages if wanted in (x.glottocode, x.iso, *x.isos)]
    if coded and coded[0].name != name:
        rivals = [x for x in named + identified if x is not coded[0]]
        if not identified and coded[0].lineage and name in (register := read_glottolog()).by_iso:
            rivals.append(register.language(register.by_iso[name]))
        if rivals:
            meant = coded[0].name or "the source"
            log.warning("%r is taken as the code of %s, not of %s.", name, meant, _listed(rivals))
        return coded
    if len(named) > 1:
        raise UsageError(f"Several languages are called {name!r}. Give a code: {_listed(named)}.")
    if found := named or [x for x in languages if key(x.code) == wanted] or identified:
        return found

    try:
        glottolog = read_glottolog(optional=True)
    except WalsbenchError as error:
        if isinstance(error, InputError):
            raise
        choices = (choice for x in languages for choice in (x.code, x.name) if choice)
        refusal = unknown("language", name, choices)
        raise UsageError(f"{refusal} Glottolog, which may have it, cannot be downloaded.") from None
    glottocode = find_glottocode(name, glottolog, [x.name for x in languages])
    newcomer = glottolog.language(glottocode)
    same = [x for x in languages if x.glottocode == glottocode]
    namesakes = [x for x in languages if not x.glottocode and key(x.name) == key(newcomer.name)]
    dialects = [x for x in languages if glottolog.whole_language(x.glottocode) == glottocode]
    return same or namesakes or dialects or [GroupNames(languages).place(newcomer)]


def find_glottocode(name: str, glottolog: Glottolog, other_names: Sequence[str] = ()) -> str:
    """Of the one language or dialect with this Glottocode, ISO code or name."""
    code = key(name)
    if code not in glottolog.languoids and code not in glottolog.by_iso:
        named = glottolog.named(name)
        whole = [x for x in named if x.level == "language"]
        if len(whole) == 1 and key(whole[0].name) == key(name):
            return whole[0].id
        if len(named) > 1:
            raise _ambiguous(name, named, glottolog)
        code = named[0].id if named else iso_code(name)

    coded = glottolog.languoids.get(glottolog.by_iso.get(code, code))
    if coded and coded.level != "family":
        return coded.id
    candidates = _related(coded.id if coded else code, glottolog)
    if len(candidates) > 1:
        raise _ambiguous(name, candidates, glottolog)
    if candidates:
        raise UsageError(f"Unknown language {name!r}. Did you mean {candidates[0].name!r}?")
    names = [*filter(None, other_names), *(x.name for x in glottolog.lects())]
    raise unknown("language", name, names)


def iso_code(name: str) -> str:
    """The ISO 639-3 code for a code of ISO 639-1, or for the standard's own name of a language.

    Anything else is given back in the form in which names are compared.
    """
    import iso639

    wanted = key(name)
    for entry in iso639.ALL_LANGUAGES:
        names = (entry.part1, key(entry.name).removesuffix(" (macrolanguage)"))
        if entry.status == "A" and wanted in names:
            return str(entry.part3)
    return wanted


def _related(text: str, glottolog: Glottolog) -> list[Languoid]:
    """The languages of a family or a macrolanguage, or else those with these words in the name."""
    import iso639

    languages = [x for x in glottolog.lects() if x.level == "language"]
    members = {x.part3 for x in iso639.ALL_LANGUAGES if x.macrolanguage == text}
    return (
        [x for x in glottolog.lects() if x.iso in members]
        or [x for x in languages if text in glottolog.lineage(x.id)]
        or [x for x in languages if f" {text} " in f" {key(x.name)} "]
    )


def _listed(languages: Sequence[Language]) -> str:
    return some(dict.fromkeys(f"{x.name} ({x.code})" for x in languages), _MOST_CANDIDATES)


def _ambiguous(name: str, candidates: Sequence[Languoid], glottolog: Glottolog) -> UsageError:
    lines = []
    for x in sorted(candidates, key=lambda x: (x.level != "language", x.name))[:_MOST_CANDIDATES]:
        language = glottolog.language(x.id)
        kind = f"a dialect of {glottolog.languoids[x.language_id].name}" if x.language_id else ""
        details = filter(None, (x.name, kind, language.family, language.macroarea))
        lines.append(f"  {x.id}  {', '.join(details)}")
    if len(candidates) > _MOST_CANDIDATES:
        lines.append(f"  and {len(candidates) - _MOST_CANDIDATES:,} more")
    return UsageError("\n".join([f"{name!r} fits several languages. Give a Glottocode:", *lines]))
