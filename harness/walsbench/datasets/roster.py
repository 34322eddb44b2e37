"""The languages of one task or table, under its own codes and names."""

from collections.abc import Sequence
from functools import cached_property

from walsbench.core.spelling import key
from walsbench.core.task import Language


class Roster:
    """Finds rows without a download. It is asked before the index of all languages.

    A source's own codes go before any standard's, so in WALS `nan` is Nandi and not Min Nan.
    """

    def __init__(self, languages: Sequence[Language]) -> None:
        self.languages = languages
        self.codes = {language.code: row for row, language in enumerate(languages)}

    def coded(self, text: str) -> int | None:
        """The row with this code. Case counts only where the text is a name too, such as `Abu`."""
        if text in self.codes or self.named(text):
            return self.codes.get(text)
        return self._codes_in_any_case.get(key(text))

    def named(self, text: str) -> list[int]:
        return self._names.get(key(text), [])

    def identified(self, code: str) -> list[int]:
        """The rows to which the source gives this Glottocode or ISO code."""
        rows = enumerate(self.languages)
        return [row for row, x in rows if code and code in (x.glottocode, x.iso, *x.isos)]

    @cached_property
    def _codes_in_any_case(self) -> dict[str, int]:
        return {key(code): row for code, row in self.codes.items()}

    @cached_property
    def _names(self) -> dict[str, list[int]]:
        names: dict[str, list[int]] = {}
        for row, language in enumerate(self.languages):
            names.setdefault(key(language.name), []).append(row)
        names.pop("", None)
        return names
