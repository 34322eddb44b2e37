"""The codes of a CLDF dataset, which define its categories."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from walsbench.core.task import Feature
from walsbench.files.gaps import GAP, GAPS
from walsbench.files.table import InputTable
from walsbench.sources.options import SourceOptions

NOT_KNOWN = re.compile(r"\?+|unknown|not known|no (data|information)( .*available)?", re.I)


class Code(NamedTuple):
    id: str
    name: str = ""
    description: str = ""

    @property
    def label(self) -> str:
        return self.description if self.name.isdigit() and self.description else self.name


class Decoded(NamedTuple):
    texts: list[str]
    """Each row's spelling."""
    labels: dict[str, dict[str, str]]
    """By feature ID and spelling, in the order of the codes."""
    ids: dict[tuple[str, str], str]
    """The code's ID, by feature ID and spelling."""
    gaps: list[str]
    """The codes that mean "not known"."""


def decode(
    values: InputTable,
    declared: Sequence[Code],
    features: Mapping[str, Feature],
    options: SourceOptions,
) -> Decoded:
    """A row without a code takes the one that other rows give its value, or that is so named."""
    rows = list(zip(values["feature"], values["code_id"], values["value"], strict=True))
    counts, written = Counter(rows), dict[str, dict[str, Counter[str]]]()
    for (what, code_id, value), count in counts.items():
        if code_id:
            written.setdefault(what, {}).setdefault(code_id, Counter())[value] = count
    known = {code.id: code for code in declared}
    known |= {x: Code(x) for x in sorted({x for _, x, _ in counts}.difference(known))}
    order, options = {x: at for at, x in enumerate(known)}, replace(options, exact=True)

    found = Decoded([], {}, {}, [])
    by_code, by_value = dict[tuple[str, str], str](), dict[tuple[str, str], str]()
    for what, used in written.items():
        codes = [known[x] for x in sorted(used, key=order.__getitem__)]
        for code, spelling in zip(codes, _spellings(codes, used), strict=True):
            if _is_gap(code, spelling, features.get(what, Feature(what, {})), options):
                found.gaps.append(code.name or spelling)
                spelling = GAP
            else:
                found.labels.setdefault(what, {})[spelling] = code.label
                found.ids[what, spelling] = code.id
            by_code[what, code.id] = spelling
            by_value.setdefault((what, code.name), spelling)
            by_value |= {(what, value): spelling for value in used[code.id]}

    def spelt(what: str, code_id: str, value: str) -> str:
        if code_id:
            return by_code[what, code_id]
        return value if value in GAPS else by_value.get((what, value), value)

    meanings = {row: spelt(*row) for row in counts}
    return found._replace(texts=list(map(meanings.__getitem__, rows)))


def _spellings(codes: Sequence[Code], written: Mapping[str, Counter[str]]) -> list[str]:
    """Each code's usual value, if those tell a feature's codes apart, or else its name or ID."""
    usual = []
    for code in codes:
        ((value, count),) = written[code.id].most_common(1)
        is_usual = value not in GAPS and 2 * count > written[code.id].total()
        usual.append(value if is_usual else code.name or code.id)
    choices = usual, [code.name for code in codes], [code.id for code in codes]
    return next(x for x in choices if len(set(x) - {""}) == len(codes))


def _is_gap(code: Code, spelling: str, feature: Feature, options: SourceOptions) -> bool:
    verdicts = {options.verdict(x, feature) for x in (code.id, code.name, spelling) if x}
    if any(verdicts):
        return "value" not in verdicts
    return any(map(NOT_KNOWN.fullmatch, (code.name, code.description, spelling)))
