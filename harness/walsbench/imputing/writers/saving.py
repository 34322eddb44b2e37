"""Which files a filled database goes to, and writing them. What is heavy is imported late."""

import logging
from collections.abc import Iterable
from pathlib import Path

from walsbench.core.errors import UsageError
from walsbench.core.progress import Report, progress_bar
from walsbench.datasets.registry import credit_notice, notice_path
from walsbench.files.disk import is_stream, resolved
from walsbench.files.output_status import status_path
from walsbench.files.outputs import Content, Outputs, PathLike, format_of
from walsbench.imputing.filled import FilledTask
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
}
_KINDS = {"probabilities": "table of probabilities", "draws": "table of draws", "review": "review"}
"""What may replace what. Every other format is a filled table."""


class Destination:
    """Where the results of one `impute` go. Making it refuses what could not be written."""

    def __init__(
        self,
        source: Source,
        out: PathLike | None = None,
        format: str | None = None,
        review_out: PathLike | None = None,
        *,
        draws: bool = False,
        force: bool = False,
        inputs: Iterable[PathLike] = (),
    ) -> None:
        self._outputs = Outputs([*source.files, *inputs], force)
        self._planned: list[tuple[Path, str, list[Path]]] = []
        if out is not None:
            self._claim(source, Path(out), _format_of(Path(out), format, draws))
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
            files = [path, *_companions(path, format).values()]
        self._outputs.claim(kind, *files)
        self._planned.append((path, format, files))

    def save(self, filling: FilledTask) -> None:
        """Write every file, or none."""
        if not self._planned:
            return
        with progress_bar(f"Writing {self._planned[0][0].name}") as report:
            contents: dict[Path, Content | None] = {}
            for path, format, files in self._planned:
                made = _contents(filling, path, format, report)
                contents |= {file: made.get(file) for file in files}
            self._outputs.write(contents)
        for path, format, files in self._planned:
            beside = [x.name for x in files[1:] if format != "cldf" and contents[x] is not None]
            if beside:
                log.info("Keep %s beside %s.", " and ".join(beside), path)


def save(
    filling: FilledTask, path: PathLike, format: str | None = None, force: bool = False
) -> None:
    is_csv = format in (None, "draws") and Path(path).suffix.lower() in _DELIMITED
    draws = filling.draws is not None and is_csv
    Destination(filling.source, path, format, draws=draws, force=force).save(filling)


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
        raise UsageError(f"{path}: end its name in .csv, .tsv, .xlsx or .nex, or give --format.")
    return format_of(
        path, "xlsx" if (format, extension) == ("wide", ".xlsx") else format, EXTENSIONS
    )


def _companions(path: Path, format: str) -> dict[str, Path]:
    """The files beside `path` that hold what it has no room for. A stale one is removed."""
    if is_stream(path) or format == "xlsx":
        return {}
    path = resolved(path) if path.is_symlink() else path
    if format == "nexus":
        return {"status": status_path(path.with_name(f"{path.name}.csv"))}
    statuses = {"status": status_path(path)} if format in ("long", "wide") else {}
    return statuses | {"notice": notice_path(path)}


def _contents(filling: FilledTask, path: Path, format: str, report: Report) -> dict[Path, Content]:
    source, beside = filling.source, _companions(path, format)
    notice = credit_notice(source.datasets, source.credit)
    if format == "cldf":
        from walsbench.imputing.writers.cldf import cldf_contents
        from walsbench.imputing.writers.cldf_dataset import GrowingDataset

        files = cldf_contents(filling, GrowingDataset(source), report)
        return {path / name: content for name, content in files.items()}
    if format == "xlsx":
        from walsbench.imputing.writers.workbook import workbook_bytes

        return {path: workbook_bytes(filling, notice, report)}

    from walsbench.imputing.writers.tables import table_text

    contents: dict[Path, Content] = {}
    if format == "nexus":
        from walsbench.imputing.writers.nexus import nexus_text

        contents[path] = nexus_text(filling, notice, report)
    else:
        contents[path] = table_text(filling, format, path, report)
        if notice and beside:
            contents[beside["notice"]] = notice
        elif notice:
            log.info("%s", notice.strip())
    if format in ("wide", "nexus") and beside:
        contents[beside["status"]] = table_text(filling, "status", beside["status"], report)
    elif format == "wide":
        log.warning("In a pipe, a wide table cannot mark its predictions. The long format does.")
    return contents
