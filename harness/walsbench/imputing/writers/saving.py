"""Which files a filled database goes to, and writing them. What is heavy is imported late."""

import logging
import math
from collections.abc import Iterable
from pathlib import Path

from walsbench.core.errors import InputError, UsageError
from walsbench.core.progress import Report, progress_bar
from walsbench.datasets.registry import credit_notice, notice_path
from walsbench.files.disk import is_stream, read_bytes, resolved, writing_errors
from walsbench.files.outputs import Content, Outputs, PathLike, format_of
from walsbench.imputing.filled import FilledTask
from walsbench.migrations.filled_tables import status_file
from walsbench.sources.source import Source

log = logging.getLogger("walsbench")

_DELIMITED = (".csv", ".tsv")
EXTENSIONS = {
    "long": _DELIMITED,
    "wide": _DELIMITED,
    "probabilities": _DELIMITED,
    "draws": _DELIMITED,
    "xlsx": (".xlsx",),
    "nexus": (".nex", ".nexus", ".nxs"),
    "cldf": (),
    "html": (".html", ".htm"),
    "pdf": (".pdf",),
    "svg": (".svg",),
    "png": (".png",),
}
_MAPS = ("pdf", "svg", "png")
_MARKED = ("wide", "xlsx")
"""The formats in which a guess ends in a question mark."""
_KINDS = {
    "probabilities": "table of probabilities",
    "draws": "table of draws",
    "review": "review",
    "html": "atlas",
    **dict.fromkeys(_MAPS, "map"),
}
"""What may replace what. Every other format is a filled table."""


class Destination:
    """Where the results of one `impute` go. Making it refuses what could not be written.

    `features` is how many are selected.
    """

    def __init__(
        self,
        source: Source,
        out: PathLike | None = None,
        format: str | None = None,
        review_out: PathLike | None = None,
        *,
        draws: bool = False,
        unmarked: bool = False,
        force: bool = False,
        inputs: Iterable[PathLike] = (),
        features: int = 1,
    ) -> None:
        self._outputs, self._unmarked = Outputs([*source.files, *inputs], force), unmarked
        self._planned: list[tuple[Path, str, list[Path]]] = []
        self._retired: dict[Path, Content | None] = {}
        if out is not None:
            format = _format_of(Path(out), format, draws)
            self._claim(source, Path(out), format)
        if format in _MAPS:
            _refuse_unmappable(source, features)
        if unmarked and format not in _MARKED:
            raise UsageError("--unmarked is for a workbook or --format wide, which have marks.")
        if review_out is not None:
            self._claim(
                source, Path(review_out), format_of(review_out, None, {"review": _DELIMITED})
            )

    def _claim(self, source: Source, path: Path, format: str) -> None:
        kind = _KINDS.get(format, "filled table")
        if format == "cldf":
            from walsbench.imputing.writers.cldf_dataset import GrowingDataset

            files = [path / name for name in GrowingDataset(source).names()]
        elif resolved(path).is_dir():
            raise UsageError(f"{path} is a folder. Name a file, or choose the format cldf.")
        else:
            files = [path, *_notice_beside(path, format)]
            self._retire_statuses(path)
        self._outputs.claim(kind, *files)
        self._planned.append((path, format, files))

    def _retire_statuses(self, path: Path) -> None:
        """Rename 0.2.0's status table, which would be applied to the new file."""
        if old := status_file(path):
            kept = old.with_stem(f"{path.stem}.old.status")
            self._outputs.claim("status table", old, ours=lambda _: True)
            self._outputs.claim("status table", kept)
            self._retired |= {kept: read_bytes(old), old: None}

    def save(self, filling: FilledTask) -> None:
        """Write every file, or none."""
        if not self._planned:
            return
        with progress_bar(f"Writing {self._planned[0][0].name}") as report:
            contents = dict(self._retired)
            for path, format, files in self._planned:
                with writing_errors(path):
                    made = _contents(filling, path, format, self._unmarked, report)
                contents |= {file: made.get(file) for file in files}
            self._outputs.write(contents)
        for path, format, files in self._planned:
            beside = [x.name for x in files[1:] if format != "cldf" and contents[x] is not None]
            if beside:
                log.info("Keep %s beside %s.", " and ".join(beside), path)
        if self._unmarked:
            log.warning(
                "The guesses in %s are unmarked, and will read as observed.", self._planned[0][0]
            )


def save(
    filling: FilledTask,
    path: PathLike,
    format: str | None = None,
    force: bool = False,
    unmarked: bool = False,
) -> None:
    is_csv = format in (None, "draws") and Path(path).suffix.lower() in _DELIMITED
    draws = filling.draws is not None and is_csv
    features = int(filling.selected.any(axis=0).sum())
    destination = Destination(
        filling.source, path, format, draws=draws, unmarked=unmarked, force=force, features=features
    )
    destination.save(filling)


def _refuse_unmappable(source: Source, features: int) -> None:
    if features != 1:
        raise UsageError(
            "A map shows one feature. Choose it with --feature (features= in Python), "
            "or write an atlas of all of them to a file that ends in .html."
        )
    if all(math.isnan(x.latitude + x.longitude) for x in source.task.languages):
        raise InputError(
            "No language has coordinates, so there is no map. "
            "Add columns for Latitude and Longitude, or for the Glottocode or ISO code."
        )


def _format_of(path: Path, format: str | None, draws: bool) -> str:
    extension = path.suffix.lower()
    if draws:
        if format not in (None, "wide", "draws") or extension not in (*_DELIMITED, ".txt", ""):
            raise UsageError(
                "Draws are written as one CSV file: give --out FILE.csv, and no --format."
            )
        return "draws"
    if format == "cldf":  # a folder, whose name may have any dots but not a file's extension
        if is_stream(path) or any(extension in known for known in EXTENSIONS.values()):
            raise UsageError(f"{path}: a CLDF dataset is a folder. Name one.")
        return format
    if format == "draws":
        raise UsageError("There are no draws. Ask for them with --draws M (draws=M in Python).")
    if format is None and not extension and not is_stream(path):
        raise UsageError(f"{path}: end its name in .csv, .xlsx, .nex or .html, or give --format.")
    return format_of(
        path, "xlsx" if (format, extension) == ("wide", ".xlsx") else format, EXTENSIONS
    )


def _notice_beside(path: Path, format: str) -> list[Path]:
    """The file for the licence, if the format has no room for it. A stale one is removed."""
    if is_stream(path) or format in ("xlsx", "nexus", "html", *_MAPS):
        return []
    return [notice_path(resolved(path) if path.is_symlink() else path)]


def _contents(
    filling: FilledTask, path: Path, format: str, unmarked: bool, report: Report
) -> dict[Path, Content]:
    source = filling.source
    notice = credit_notice(source.datasets, source.credit)
    if format == "cldf":
        from walsbench.imputing.writers.cldf import cldf_contents
        from walsbench.imputing.writers.cldf_dataset import GrowingDataset

        files = cldf_contents(filling, GrowingDataset(source), report)
        return {path / name: content for name, content in files.items()}
    if format == "xlsx":
        from walsbench.imputing.writers.workbook import workbook_bytes

        return {path: workbook_bytes(filling, notice, unmarked, report)}
    if format == "nexus":
        from walsbench.imputing.writers.nexus import nexus_text

        return {path: nexus_text(filling, notice, report)}
    if format == "html":
        from walsbench.imputing.atlas.page import atlas_html

        return {path: atlas_html(filling, report)}
    if format in _MAPS:
        from walsbench.imputing.atlas.figure import map_figure

        return {path: map_figure(filling, format)}

    from walsbench.imputing.writers.tables import table_text

    beside = _notice_beside(path, format) if notice else []
    if notice and not beside:
        log.info("%s", notice.strip())
    return {path: table_text(filling, format, path, report, unmarked)} | dict.fromkeys(
        beside, notice
    )
