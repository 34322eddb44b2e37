"""Telling the author of a system where it crashed."""

import traceback
from collections.abc import Callable
from pathlib import Path

from walsbench.core.errors import WalsbenchError
from walsbench.files.fingerprint import HARNESS
from walsbench.plugins.code import installed_package, is_library
from walsbench.plugins.secrets import hide


def describe_crash(error: BaseException) -> str:
    """An exception on one line, and under it the frames that are in the system's own code."""
    return hide(str(error) if isinstance(error, WalsbenchError) else _with_frames(error))


def _with_frames(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    _keep_frames(report, _is_own_file(report))
    summary = f"{type(error).__name__}: {error}"
    if not report.stack:
        return summary
    innermost = report.stack[-1]
    frames = "".join(report.format()).rstrip()
    return f"{summary} ({innermost.filename}:{innermost.lineno})\n{frames}"


def _is_own_file(report: traceback.TracebackException) -> Callable[[Path], bool]:
    """A system's own files are no library's, or are in the installed package that was called."""
    files = (Path(frame.filename) for frame in report.stack)
    called = next((file for file in files if not file.is_relative_to(HARNESS)), HARNESS)
    package = None if called == HARNESS else installed_package(called)

    def is_own(file: Path) -> bool:
        if package and file.is_relative_to(package):
            return True
        return file.is_absolute() and not is_library(file)  # compiled code gives relative paths

    return is_own


def _keep_frames(report: traceback.TracebackException, is_own: Callable[[Path], bool]) -> None:
    report.stack[:] = [frame for frame in report.stack if is_own(Path(frame.filename))]
    for linked in (report.__cause__, report.__context__, *(report.exceptions or ())):
        if linked is not None:
            _keep_frames(linked, is_own)
    cause = report.__cause__
    if cause and not cause.stack and str(cause) == str(report):  # a library only raised it again
        report.__cause__ = None
