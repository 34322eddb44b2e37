"""A filled database as a NEXUS character matrix.

It keeps to what both MrBayes and BEAST read. MrBayes takes ten states, no labels for characters,
and only ASCII, even in comments. BEAST takes `{01}` for an ambiguous state, but not `(01)`.
"""

import logging
from collections.abc import Sequence

import numpy as np
from commonnexus import Nexus
from commonnexus.blocks import Data
from commonnexus.command import Command
from commonnexus.tokenizer import Token, TokenType
from numpy.typing import NDArray

from walsbench.core.errors import some
from walsbench.core.progress import Report
from walsbench.imputing.filled import FilledTask, Status
from walsbench.imputing.writers.spelling import ValueNames, ascii_of, identifiers

log = logging.getLogger("walsbench")

COVERAGE = 0.9
"""A predicted cell holds the fewest values whose probabilities add up to this."""

_SYMBOLS = "0123456789"
_LONGEST_NAME = 99  # of a taxon, in MrBayes
_MISSING, _GAP = "?", "-"
_NO_SYMBOL = 1 << len(_SYMBOLS)  # in a set of states, as bits: a value beyond the symbols
_LEGEND = (
    "States in braces are a doubtful prediction, or were recorded together.\n"
    f"A prediction has the fewest states whose probabilities add up to {COVERAGE}.\n"
    f"'{_GAP}' is not applicable, and '{_MISSING}' is missing."
)


def nexus_text(filling: FilledTask, notice: str, report: Report) -> str:
    value_names, task = ValueNames(filling.source), filling.source.task
    rows = np.flatnonzero(filling.selected.any(axis=1))
    features = np.flatnonzero(filling.selected.any(axis=0)).tolist()
    columns = task.encoding.columns_of(filling.value)
    characters, key, cut = [], [], []
    for number, at in enumerate(features, 1):
        report(number, len(features))
        names, feature = value_names.inventory(at), task.features[at]
        states = _states(value_names, at)
        bits = _state_sets(filling, value_names, at, states, columns[:, at])
        sets, which = np.unique(bits, return_inverse=True)
        spelt = np.array([_spelt(x) for x in sets.tolist()], object)[which]
        characters.append(np.where(filling.status[:, at] == Status.NOT_APPLICABLE, _GAP, spelt))
        title = feature.id if feature.id == feature.name else f"{feature.id} {feature.name}"
        meanings = (f"{symbol} = {names[x]}" for symbol, x in zip(_SYMBOLS, states, strict=False))
        key.append(f"{number}. {title}: {'; '.join(meanings)}")
        cut += [feature.id] * (len(names) > len(states))
    limit = (
        f"Only the ten commonest values are states, and the rest are missing, in: {some(cut, 50)}."
    )
    if cut:
        log.warning("MrBayes takes at most ten states. %s", limit)

    taxa = identifiers([task.languages[row].code for row in rows], "A-Za-z0-9_", _LONGEST_NAME)
    width = max(map(len, taxa))
    cells = np.array(characters).T[rows].tolist()
    matrix = "".join(f"\n{x:{width}} {''.join(row)}" for x, row in zip(taxa, cells, strict=True))
    symbols = _SYMBOLS[: max(2, *(len(value_names.inventory(at)) for at in features))]
    title = f"{task.caption}, with gaps filled by {filling.system}."
    about = [title, notice, _LEGEND, limit if cut else "", "\n".join(key)]
    block = Data.from_commands(
        [
            ("DIMENSIONS", f"NTAX={len(taxa)} NCHAR={len(features)}"),
            ("FORMAT", f'DATATYPE=STANDARD MISSING={_MISSING} GAP={_GAP} SYMBOLS="{symbols}"'),
            "MATRIX",
        ],
        comment=_comment(about),
    )
    *head, command, end = block  # the rows go in as one token: splitting them up takes seconds
    rows_token = Token(f"{matrix}\n", TokenType.WORD)
    command = Command([*command[:-1], rows_token, command[-1]])
    return f"{Nexus([*head, command, end])}\n"


def _states(value_names: ValueNames, feature: int) -> list[str]:
    """The values that have a symbol, in the source's order: at most the ten commonest."""
    encoding = value_names.task.encoding
    counts = dict.fromkeys(value_names.inventory(feature), 0)
    observed = encoding.column[:, feature]
    for column, count in zip(*np.unique(observed[observed >= 0], return_counts=True), strict=True):
        for value in value_names.spellings[column]:
            counts[value] += count
    commonest = set(sorted(counts, key=lambda value: -counts[value])[: len(_SYMBOLS)])
    return [value for value in counts if value in commonest]


def _state_sets(
    filling: FilledTask,
    value_names: ValueNames,
    feature: int,
    states: list[str],
    column: NDArray[np.int32],
) -> NDArray[np.int64]:
    """Per language, the cell's states as bits. An empty cell has none."""
    span = value_names.task.encoding.span(feature)
    bit = {value: 1 << at for at, value in enumerate(states)}
    masks = [sum({bit.get(x, _NO_SYMBOL) for x in cell}) for cell in value_names.spellings[span]]
    held = column[:, None] == np.arange(span.start, span.stop)
    if filling.prediction.probabilities is not None:
        predicted = filling.status[:, feature] == Status.PREDICTED
        held[predicted] = _likeliest(
            filling.prediction.probabilities[predicted, span], held[predicted]
        )
    return np.asarray(np.bitwise_or.reduce(held * np.array(masks, np.int64), axis=1))


def _likeliest(probabilities: NDArray[np.float32], chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The chosen value, and then the likeliest others until `COVERAGE` is reached."""
    order = np.argsort(-(probabilities + chosen), axis=1, kind="stable")
    ranked = np.take_along_axis(probabilities, order, axis=1)
    needed = (ranked.cumsum(axis=1) - ranked).round(6) < np.float32(COVERAGE)
    return np.take_along_axis(needed, order.argsort(axis=1), axis=1)


def _spelt(bits: int) -> str:
    if not bits or bits & _NO_SYMBOL:
        return _MISSING
    symbols = "".join(symbol for at, symbol in enumerate(_SYMBOLS) if bits >> at & 1)
    return symbols if len(symbols) == 1 else f"{{{symbols}}}"


def _comment(paragraphs: Sequence[str]) -> str:
    """Brackets in a name would end the comment."""
    text = "\n\n".join(paragraph.strip() for paragraph in paragraphs if paragraph)
    return f"\n{ascii_of(text).replace('[', '(').replace(']', ')')}\n"
