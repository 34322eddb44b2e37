"""Progress bars on standard error."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

Report = Callable[[float, float], None]
"""Called with the amount of work done and the total."""


def progress_display() -> Progress:
    """A display for any number of bars. It vanishes at the end, and is silent off a terminal."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )


@contextmanager
def progress_bar(description: str) -> Iterator[Report]:
    """Show one bar, and yield the `report(done, total)` that moves it."""
    if not (sys.stderr and sys.stderr.isatty()):  # spares a piped command the import of rich
        yield lambda done, total: None
        return
    with progress_display() as display:
        bar = display.add_task(description, total=None)
        yield lambda done, total: display.update(bar, completed=done, total=total)
