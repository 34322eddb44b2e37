"""The one index that says which language a name or a code means."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cache, cached_property
from typing import TypeVar

from walsbench.core.errors import InputError, UsageError, WalsbenchError
from walsbench.core.spelling import key
from walsbench.core.task import Language
from walsbench.datasets.glottolog import GLOTTOCODE, Glottolog, Languoid, read_glottolog
from walsbench.datasets.iso import STANDARD_VARIETY, code_in_tag, iso_languages, members
from walsbench.datasets.language_names import Meanings, code_meanings, iso_names, name_meanings
from walsbench.files.fingerprint import derived_cache

T = TypeVar("T")

_MARKS = str.maketrans("-ʼʻꞌ", " '''")
_MOST_LISTED = 30
_CLOSE = 0.8
"""How alike a misspelling and a name must be, by difflib's ratio: one slip in five letters."""
_SHORTEST_MISSPELLING = 5
"""A shorter text is one slip away from many names and codes."""


class LanguageIndex:
    """Knows Glottocodes, all of ISO 639, BCP 47 and FLORES tags, and names.

    A language's `code` here is its Glottocode or, if Glottolog has no such language or dialect, its
    ISO 639-3 code. Without `glottolog`, the index has only the languages and names of ISO 639.
    """

    def __init__(self, glottolog: Glottolog | None) -> None:
        self.glottolog = glottolog

    def lookup(self, text: str) -> list[str]:
        """The codes of the languages that a text may mean: none, one or several. It never guesses.

        Case tells a code from a name where a text is both: `mon` is Mongolian, and `Mon` is Mon.
        """
        text = text.strip()
        coded = self._by_code.get(text.lower(), [])
        named = self._by_name.get(key(text), [])
        if coded and named and text.isupper():
            return list(dict.fromkeys(coded + self._not_dialects(named)))
        if coded and (text.islower() or not (named or self._looks_like_a_name(text, coded[0]))):
            return coded
        return named or self._by_code.get(code_in_tag(text)) or self._loosely(text)

    def code(self, text: str, other_names: Iterable[str] = ()) -> str:
        """The code of the one language that is meant. A `UsageError` lists the candidates.

        `other_names` may be offered for a misspelling too.
        """
        found = self.lookup(text)
        if len(found) == 1:
            return found[0]
        if found:
            raise self.refusal(f"{text!r} fits several languages.", found)
        if related := self._related(key(text)):
            raise self.refusal(f"{text!r} is not the name of one language.", related)
        raise UsageError(f"Unknown language {text!r}.{self._suggestion(text, other_names)}")

    def find(self, text: str) -> Language:
        """All that is known of the one language that is meant. A `UsageError` lists candidates."""
        return self.language(self.code(text))

    def language(self, code: str) -> Language:
        """The language of a code that `lookup` gave.

        A macrolanguage stands where its standard variety does, or else where most members do.
        """
        if self.glottolog and code in self._languoids:
            return self.glottolog.language(code)
        name, node = self._cached(f"language {code}", lambda: self._name_and_node(code))
        if node:
            return replace(self.language(node), code=code, name=name, iso=code, glottocode="")
        return Language(code, name, iso=code)

    def identify(self, language: Language) -> str:
        """The code here of a source's language, by its Glottocode or its ISO codes, or else "".

        The source's own code counts only if it is a Glottocode, since three letters may be WALS's.
        """
        for code in (language.glottocode, language.code):
            if code.lower() in self._languoids:
                return code.lower()
        for iso in filter(None, language.isos or [language.iso]):
            if self.glottolog and iso.lower() in self.glottolog.by_iso:
                return self.glottolog.by_iso[iso.lower()]
            if len(found := self._by_code.get(code_in_tag(iso) or iso.lower(), [])) == 1:
                return found[0]
        return ""

    def names(self, code: str) -> list[str]:
        """All the names of a language, the usual one first."""
        language = self.language(code)
        return list(dict.fromkeys([language.name, *iso_names(language.iso)]))

    def codes(self, code: str) -> list[str]:
        """All the codes that mean just this language: its Glottocode and those of ISO 639."""
        return self._codes_by_language.get(code, [])

    def refusal(self, cause: str, codes: Sequence[str]) -> UsageError:
        """The error that lists these languages, for the user to choose from."""
        languages = sorted(map(self.language, codes), key=lambda x: (not x.iso, x.name))
        lines = [f"{cause} Give one of these codes:"]
        for x in languages[:_MOST_LISTED]:
            whole = self._languoids[x.code].language_id if x.glottocode else ""
            kind = whole and f"a dialect of {self._languoids[whole].name}"
            details = filter(None, (x.name, kind, x.family, x.macroarea))
            lines.append(f"  {x.code:8}  {', '.join(details)}")
        if len(languages) > _MOST_LISTED:
            lines.append(f"  and {len(languages) - _MOST_LISTED:,} more")
        return UsageError("\n".join(lines))

    @cached_property
    def _by_code(self) -> Meanings:
        return self._cached("language codes", lambda: code_meanings(self._lects))

    @cached_property
    def _by_name(self) -> Meanings:
        return self._cached("language names", lambda: name_meanings(self._lects, self._by_code))

    def _name_and_node(self, code: str) -> list[str]:
        """Of an ISO code that Glottolog lacks. The node may be empty."""
        name = next(iter(iso_names(code)), code).removesuffix(" (macrolanguage)")
        varieties = [STANDARD_VARIETY[code]] if code in STANDARD_VARIETY else members(code)
        placed = [x for iso in varieties for x in self.lookup(iso) if x in self._languoids]
        return [name, (self.glottolog and self.glottolog.node_of_most(placed)) or ""]

    def _cached(self, name: str, build: Callable[[], T]) -> T:
        """ISO 639's tables are slow to import, so whatever comes from them is kept."""
        from importlib.metadata import version

        sources = [name, bool(self.glottolog), version("python-iso639")]
        return derived_cache().remember(sources, build)

    @cached_property
    def _lects(self) -> dict[str, Languoid]:
        return {code: x for code, x in self._languoids.items() if x.level != "family"}

    @property
    def _languoids(self) -> dict[str, Languoid]:
        return self.glottolog.languoids if self.glottolog else {}

    @cached_property
    def _codes_by_language(self) -> dict[str, list[str]]:
        codes: dict[str, list[str]] = {}
        for code, found in self._by_code.items():
            if len(found) == 1:
                codes.setdefault(found[0], []).append(code)
        return codes

    @cached_property
    def _loose_names(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name, found in self._by_name.items():
            names.setdefault(_loose(name), []).extend(found)
        names.pop("", None)
        return names

    def _looks_like_a_name(self, text: str, coded: str) -> bool:
        """`Tod` may be a name that the index lacks. `Eng` is the code of a well-known language."""
        is_short_word = text.istitle() and text.isalpha()
        return is_short_word and not any(len(code) == 2 for code in self.codes(coded))

    def _not_dialects(self, codes: Iterable[str]) -> list[str]:
        return [x for x in codes if x not in self._languoids or not self._languoids[x].language_id]

    def _loosely(self, text: str) -> list[str]:
        """By a name that was typed without its accents or hyphens. A code is no such name."""
        if re.fullmatch("[a-z]{1,3}", text):
            return []
        return list(dict.fromkeys(self._loose_names.get(_loose(key(text)), [])))

    def _related(self, text: str) -> list[str]:
        """The languages of a family, or else those with these words in their name."""
        if not self.glottolog or re.fullmatch(".{,3}", text):
            return []
        languoids = self._languoids.values()
        nodes = {x.id for x in languoids if x.level == "family" and text in (x.id, key(x.name))}
        languages = [x for x in languoids if x.level == "language"]
        if nodes:
            return [x.id for x in languages if nodes.intersection(self.glottolog.lineage(x.id))]
        return [x.id for x in languages if f" {text} " in f" {key(x.name)} "]

    def _suggestion(self, text: str, other_names: Iterable[str]) -> str:
        if coded := self._by_code.get(text.strip().lower()):
            return f" In lower case it is the code of {self.language(coded[0]).name}."
        if len(text) < _SHORTEST_MISSPELLING or GLOTTOCODE.fullmatch(text):
            return ""
        names = [x.name for x in self._languoids.values() if x.level == "language"]
        names += [name for iso in iso_languages() for name in iso_names(iso)]
        spellings = {key(name): name for name in (*names, *other_names)}
        close = get_close_matches(key(text), spellings, n=1, cutoff=_CLOSE)
        return f" Did you mean {spellings[close[0]]!r}?" if close else ""


def _loose(name: str) -> str:
    """A name's `key` without accents, with plain apostrophes, and with a space for each hyphen."""
    if not name.isascii():
        letters = unicodedata.normalize("NFKD", name)
        name = "".join(x for x in letters if not unicodedata.combining(x))
    return name.translate(_MARKS)


def language_index(optional: bool = False) -> LanguageIndex:
    """The index of all languages. It is built once, and then read from the cache.

    If Glottolog is `optional` and cannot be downloaded at once, the index does without it.

        language_index().find("pt-BR").name
    """
    try:
        return _index(read_glottolog(optional))
    except WalsbenchError as error:
        if not optional or isinstance(error, InputError):
            raise
        return _index(None)


@cache
def _index(glottolog: Glottolog | None) -> LanguageIndex:
    return LanguageIndex(glottolog)
