"""The atlas as one HTML file. Its templates, scripts and styles are in `reports/page`."""

import base64
import json
import zlib
from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.core.progress import Report
from walsbench.imputing.atlas.contents import Atlas, MappedFeature, atlas_of, selection
from walsbench.imputing.atlas.languages import languages_and_tree
from walsbench.imputing.atlas.symbols import SYMBOLS
from walsbench.imputing.filled import NO_NOTE, FilledTask, Notes, Status
from walsbench.reports.page.document import document
from walsbench.reports.page.map import land_path
from walsbench.sources.source import Source

_STEPS = 200
"""Of a probability. Rounded down to these, it can be both compared and shown in whole percents."""
_SCRIPTS = ("cells", "finder", "feature", "language", "compare", "cross", "family", "views")


def atlas_html(filling: FilledTask, report: Report) -> str:
    atlas, notes = atlas_of(filling), Notes()
    note = _notes(filling, notes, report)
    of_wals = filling.source.task.name == "wals" and filling.source.datasets[:1] == ("wals",)
    matrices: dict[str, NDArray[Any]] = {
        "status": atlas.status,
        "value": atlas.value,
        "probability": _in_steps(atlas.probability),
        "runnerUp": atlas.runner_up,
        "runnerUpProbability": _in_steps(atlas.runner_up_probability),
        "note": note,
    }
    data = {
        **languages_and_tree(atlas.languages, of_wals),
        "features": [asdict(feature) for feature in atlas.features],
        "symbols": [{"colour": x.colour, "shape": x.shape._asdict()} for x in SYMBOLS],
        "statuses": [str(status) for status in Status],
        "steps": _STEPS,
        "notes": _deflated(json.dumps(list(notes)).encode()),
        "matrices": {name: _packed(matrix) for name, matrix in matrices.items()},
    }
    located = any(language["x"] is not None for language in data["languages"])
    return document(
        "atlas",
        ["map", *(f"atlas/{script}" for script in _SCRIPTS)],
        data,
        atlas=atlas,
        opening=_opening(atlas),
        located=located,
        land=land_path() if located and not atlas.simulated else "",
        cells={str(status): int((atlas.status == status).sum()) for status in Status},
        families=sorted(Counter(x.family for x in atlas.languages if x.family).items()),
        macroareas=sorted(Counter(x.macroarea for x in atlas.languages if x.macroarea).items()),
        has_probabilities=not np.isnan(atlas.probability).all(),
    )


def _opening(atlas: Atlas) -> list[MappedFeature]:
    """The two features that are shown until others are chosen: those that most languages have."""
    observed = (atlas.status == Status.OBSERVED).sum(axis=0)
    return [atlas.features[at] for at in np.argsort(-observed, kind="stable")[:2]]


def _notes(filling: FilledTask, notes: Notes, report: Report) -> NDArray[np.int32]:
    """Per cell, its place in `notes`: a source, the evidence, or the reason for being empty."""
    source, cells = filling.source, np.ix_(*selection(filling))
    note = np.where(filling.selected, filling.note, NO_NOTE)
    used = np.unique(note[note != NO_NOTE])
    renumbered = np.full(len(filling.notes) + 1, NO_NOTE, np.int32)
    renumbered[used] = [notes.add(filling.notes[at]) for at in used]
    note = renumbered[note]

    for row, column in np.argwhere(filling.having(Status.OBSERVED)).tolist():
        if text := _source_of(source, row, column):
            note[row, column] = notes.add(text)

    if explain := filling.prediction.explain:  # only a small table has one
        guesses = np.argwhere(filling.having(Status.PREDICTED, Status.TOO_UNCERTAIN)).tolist()
        for done, (row, column) in enumerate(guesses):
            report(done, len(guesses))
            at = filling.note[row, column]
            if lines := ([] if at == NO_NOTE else [filling.notes[at]]) + explain(row, column):
                note[row, column] = notes.add("\n".join(lines))
    return np.asarray(note[cells])


def _source_of(source: Source, row: int, column: int) -> str:
    """An observed cell's references, and all its values if it shows the commonest of several."""
    lines = [source.reference(row, column)]
    if values := source.mixed.get(
        (source.task.languages[row].code, source.task.features[column].id)
    ):
        lines.append(f"All its values: {'; '.join(values)}")
    return "\n".join(filter(None, lines))


def _in_steps(probability: NDArray[np.float32]) -> NDArray[np.int32]:
    steps = np.floor(probability.astype(float).round(4) * _STEPS + 1e-6)
    return np.asarray(np.nan_to_num(steps, nan=-1), np.int32)


def _packed(matrix: NDArray[Any]) -> dict[str, Any]:
    """Feature by feature, deflated. Each number is raised by one, so that none is negative."""
    raised = matrix.T + 1
    size = np.min_scalar_type(raised.max()).itemsize
    return {"size": size, "numbers": _deflated(raised.astype(f"<u{size}").tobytes())}


def _deflated(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content)).decode()
