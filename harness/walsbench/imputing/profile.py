"""What `impute` prints of single languages: their profiles, and the evidence for each answer."""

from collections.abc import Iterator

import numpy as np

from walsbench.core.errors import printable
from walsbench.core.task import Feature, Language
from walsbench.imputing.filled import NO_NOTE, FilledTask, Status
from walsbench.reports.table import Column, Table

_FOR, _AGAINST = ("For:", "Overall:"), "Against"
_COLUMNS = (Column("id", "ID"), Column("feature"), Column("value"), Column("basis"))
_FILLED = (Status.OBSERVED, Status.LOOKED_UP, Status.PREDICTED)


def profiles(filling: FilledTask) -> Iterator[Table]:
    """A table per language and area. The last of a language's says what was left empty."""
    task, filled = filling.source.task, filling.having(*_FILLED)
    for row in np.flatnonzero(filling.selected.any(axis=1)).tolist():
        areas: dict[str, list[dict[str, str]]] = {}
        for at in np.flatnonzero(filled[row]).tolist():
            feature = task.features[at]
            areas.setdefault(feature.area, []).append(
                {
                    "id": feature.id,
                    "feature": feature.name,
                    "value": label(filling, at, filling.value[row, at]),
                    "basis": _basis(filling, row, at),
                }
            )
        has_ids = any(feature.id != feature.name for feature in task.features)
        name, last = language_name(task.languages[row]), len(areas or [""]) - 1
        for number, (area, rows) in enumerate(areas.items() or [("", [])]):
            notes = _left_empty(filling, row) if number == last else []
            notes = (_of_the_past(task.languages[row]) if number == 0 else []) + notes
            title = f"{name}: {area}" if area else name
            yield Table(title, _COLUMNS if has_ids else _COLUMNS[1:], rows, notes)


def explanations(filling: FilledTask, whole: bool) -> str:
    """A line per gap, and under it the weightiest evidence, or the `whole` of it."""
    task, lines = filling.source.task, []
    gaps = filling.selected & (filling.status != Status.OBSERVED)
    for row in np.flatnonzero(gaps.any(axis=1)).tolist():
        lines += [language_name(task.languages[row]), *_of_the_past(task.languages[row]), ""]
        order = np.argsort(~np.isin(filling.status[row], _FILLED), kind="stable")  # empty ones last
        for feature in order[gaps[row, order]].tolist():
            lines += _explanation(filling, row, feature, whole)
        lines.append("")
    return "".join(f"{printable(line)}\n" for line in lines)


def language_name(language: Language) -> str:
    named = language.name not in ("", language.code)
    return f"{language.name} ({language.code})" if named else language.code


def feature_name(feature: Feature) -> str:
    return feature.name if feature.id == feature.name else f"{feature.id} {feature.name}"


def label(filling: FilledTask, feature: int, value: int) -> str:
    """A value's name, or else its spelling."""
    source = filling.source
    return source.task.features[feature].labels[value] or ";".join(source.spellings[feature][value])


def _explanation(filling: FilledTask, row: int, feature: int, whole: bool) -> list[str]:
    name = feature_name(filling.source.task.features[feature])
    status, note = Status(filling.status[row, feature]), filling.note[row, feature]
    evidence = [] if note == NO_NOTE else filling.notes[note].splitlines()
    if status in (Status.NOT_APPLICABLE, Status.NO_DATA):
        return [", ".join([f"{name}: {status!s}", *evidence])]
    if status == Status.LOOKED_UP:
        return [f"{name}: {label(filling, feature, filling.value[row, feature])}, {evidence[0]}"]
    value = filling.prediction.values[row, feature]
    answer = f"{label(filling, feature, value)} ({_basis(filling, row, feature)})"
    if status == Status.TOO_UNCERTAIN:
        answer = f"{status!s}, perhaps {answer}"
    return [f"{name}: {answer}", *(f"    {x}" for x in (evidence if whole else brief(evidence)))]


def _basis(filling: FilledTask, row: int, feature: int) -> str:
    status, probability = filling.status[row, feature], filling.prediction.confidence[row, feature]
    if status == Status.LOOKED_UP:
        return filling.notes[int(filling.note[row, feature])]
    if status == Status.OBSERVED and (reference := filling.source.reference(row, feature)):
        return f"{Status.OBSERVED!s} ({reference})"
    if status == Status.OBSERVED or np.isnan(probability):
        return str(Status(status))
    return f"p = {probability:.2f}"


def brief(evidence: list[str]) -> list[str]:
    """The best evidence for the answer, and that against it if it is among the best."""
    in_favour = [line for line in evidence if not line.startswith(_AGAINST)]
    best = next((line for line in in_favour if line.startswith(_FOR)), None)
    if best and best != in_favour[0]:  # a note on a constraint stands before it
        return [in_favour[0], best]
    against = [line for line in evidence[:2] if line.startswith(_AGAINST)]
    return [" ".join(in_favour[:1] + against[:1])] if evidence else []


def _of_the_past(language: Language) -> list[str]:
    if (year := language.last_attested) is None:
        return []
    date = f"{year} CE" if year > 0 else f"{-year} BCE"
    return [
        f"Glottolog dates its last records to {date}. Today's neighbours and descendants say less "
        "about it than about a living language, and stacked counts them for less."
    ]


def _left_empty(filling: FilledTask, row: int) -> list[str]:
    features, notes = filling.source.task.features, []
    for status in (Status.NOT_APPLICABLE, Status.TOO_UNCERTAIN, Status.NO_DATA):
        if empty := [features[at].id for at in np.flatnonzero(filling.having(status)[row])]:
            notes.append(f"Left empty, {status!s}: {', '.join(empty)}.")
    return [*notes, "--explain gives the reasons."] if notes else []
