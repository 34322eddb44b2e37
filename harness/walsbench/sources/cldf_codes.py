"""The codes of a CLDF dataset, which define its categories."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from walsbench.formats.gaps import GAP, GAPS
from walsbench.formats.table import Table
from walsbench.sources.options import Options
from walsbench.sources.source import listings
from walsbench.tasks.model import Feature

_NOT_KNOWN = re.compile(r"\?+|unknown|not known|no (data|information)( .*available)?", re.I)


class Codes:
    """A code is spelt as its commonest value, or else by its name or ID."""

    def __init__(
        self,
        values: Table,
        declared: Mapping[str, tuple[str, str]],
        features: Mapping[str, Feature],
        options: Options,
    ) -> None:
        """`declared` has each code's name and description, in the order of the code table."""
        self.labels: dict[str, dict[str, str]] = {}
        """By feature ID and spelling, in the order of the codes."""
        self.ids: dict[tuple[str, str], str] = {}
        """The code, by feature ID and spelling."""
        rows = list(zip(values["feature"], values["code_id"], values["value"], strict=True))
        counts = Counter(rows)
        commonest: dict[str, dict[str, str]] = {}
        for (what, code, value), _ in counts.most_common():
            if code and not commonest.setdefault(what, {}).get(code):
                commonest[what][code] = "" if value in GAPS else value
        undeclared = {code for _, code, _ in counts}.difference(declared)
        about = {**declared, **dict.fromkeys(sorted(undeclared), ("", ""))}
        order, options = {code: at for at, code in enumerate(about)}, replace(options, exact=True)

        by_code, by_value, gaps = dict[tuple[str, str], str](), dict[tuple[str, str], str](), set()
        for what, usual in commonest.items():
            codes, feature = (
                sorted(usual, key=order.__getitem__),
                features.get(what, Feature(what, {})),
            )
            names = [about[code][0] for code in codes]
            spellings = [
                usual[code] or name or code for code, name in zip(codes, names, strict=True)
            ]
            spellings = next(x for x in (spellings, names, codes) if len(set(x) - {""}) == len(x))
            for code, spelling in zip(codes, spellings, strict=True):
                name, description = about[code]
                verdicts = {options.verdict(x, feature) for x in (code, name or code, spelling)} - {
                    ""
                }
                not_known = any(map(_NOT_KNOWN.fullmatch, (name, description, spelling)))
                if "value" not in verdicts and (
                    verdicts or (not_known and (name == "?" or not options.literal))
                ):
                    gaps.add(name or spelling)
                    spelling = GAP
                else:
                    label = description if name.isdigit() and description else name
                    self.labels.setdefault(what, {})[spelling] = label
                    self.ids[what, spelling] = code
                by_code[what, code] = by_value[what, name] = spelling
        by_value |= {(what, value): by_code[what, code] for what, code, value in counts if code}

        def spelt(what: str, code: str, value: str) -> str:
            uncoded = value if value in GAPS else by_value.get((what, value), value)
            return by_code[what, code] if code else uncoded

        self.texts = list(map({row: spelt(*row) for row in counts}.__getitem__, rows))
        """Each row's spelling."""
        self.notes = listings({"Codes that were read as gaps": sorted(gaps)}, 10)
