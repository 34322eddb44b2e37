"""Which of a source's languages a user means by a name or a code."""

import logging
from collections.abc import Iterable, Sequence

from walsbench.core.errors import UsageError, some
from walsbench.core.spelling import key
from walsbench.core.task import Language
from walsbench.datasets.iso import STANDARD_VARIETY, members
from walsbench.datasets.language_index import LanguageIndex, language_index
from walsbench.datasets.roster import Roster
from walsbench.joining.languages import GroupNames

log = logging.getLogger("walsbench")

_MOST_LISTED = 30


def find_languages(text: str, languages: Sequence[Language]) -> list[Language]:
    """Those of a source's languages that are meant, or else one from Glottolog."""
    roster = Roster(languages)
    named = [languages[row] for row in roster.named(text)]
    if (row := roster.coded(text)) is not None and languages[row].name != text:
        _warn_of_rivals(text, languages[row], roster)
        return [languages[row]]
    if len(named) > 1:
        raise UsageError(f"Several languages are called {text!r}. Give a code: {_listed(named)}.")
    return named or [languages[row] for row in roster.identified(text)] or _by_index(text, roster)


def _warn_of_rivals(code: str, meant: Language, roster: Roster) -> None:
    """A source's own code may also be another language's name or ISO code."""
    identified = roster.identified(key(code))
    rivals = [roster.languages[row] for row in roster.named(code) + identified]
    if meant.lineage and not identified:
        index = language_index()
        others = map(index.language, index.lookup(code))
        rivals += [x for x in others if x.name != meant.name and x.code not in meant.lineage]
    if rivals := [x for x in rivals if x is not meant]:
        name = meant.name or "the source"
        log.warning("%r is taken as the code of %s, not of %s.", code, name, _listed(rivals))


def _by_index(text: str, roster: Roster) -> list[Language]:
    index = language_index(optional=True)
    offline = "Glottolog, which may have it, cannot be downloaded."
    try:
        code = index.code(text, [x.name for x in roster.languages])
    except UsageError as error:
        raise error if index.glottolog else UsageError(f"{error} {offline}") from None
    if rows := _rows_of(code, roster, index):
        return rows
    if not index.glottolog:
        raise UsageError(f"The source has no language {text!r}. {offline}")
    language = index.language(code)
    if not language.glottocode:
        language = index.language(_variety(text, language.iso, roster, index))
    return _rows_of(language.code, roster, index) or [GroupNames(roster.languages).place(language)]


def _rows_of(code: str, roster: Roster, index: LanguageIndex) -> list[Language]:
    """The rows with one of a language's codes, or else with its name, or else of its dialects."""
    languages = roster.languages
    coded = sorted({row for x in index.codes(code) for row in roster.identified(x)})
    same = [x for x in languages if x.glottocode == code] or [languages[row] for row in coded]
    uncoded = (x for x in languages if not (x.glottocode or x.iso))
    namesakes = [x for x in uncoded if code in index.lookup(x.name)]
    return same or namesakes or [x for x in languages if code in x.lineage]


def _variety(text: str, iso: str, roster: Roster, index: LanguageIndex) -> str:
    """A macrolanguage means its standard variety, unless the source has another of its members."""
    varieties = [code for member in members(iso) for code in index.lookup(member)]
    if not varieties:
        raise UsageError(f"Neither the source nor Glottolog has {index.language(iso).name}.")
    standard = index.lookup(STANDARD_VARIETY.get(iso, ""))
    present = [code for code in varieties if _rows_of(code, roster, index)]
    if standard and present in ([], standard):
        return standard[0]
    hint = f" Its standard variety is {standard[0]}." if standard else ""
    raise index.refusal(f"{text!r} covers several languages.{hint}", varieties)


def _listed(languages: Iterable[Language]) -> str:
    return some(dict.fromkeys(f"{x.name} ({x.code})" for x in languages), _MOST_LISTED)
