"""The command line."""

import atexit
import gc
import logging
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from walsbench.core.errors import UsageError, WalsbenchError, printable, unknown
from walsbench.version import __version__

log = logging.getLogger("walsbench")
_ALLOCATIONS_PER_COLLECTION = 100_000


class _Echo(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = {logging.WARNING: "Warning: ", logging.ERROR: "Error: "}.get(record.levelno, "")
        text = "\n".join(map(printable, record.getMessage().split("\n")))
        with suppress(OSError):  # a closed pipe must not end the work
            print(prefix + text, file=sys.stderr)  # a progress display keeps this above its bars


class _Commands(click.Group):
    """The modules in `commands/`, and what plug-ins register. Each is imported when called."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self._own(), *self._registered()})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self._own():
            module = vars(import_module(f"{__name__}.commands.{cmd_name}"))
            return next(x for x in module.values() if isinstance(x, click.Command))
        if (entry := self._registered().get(cmd_name)) is None:
            if ctx.resilient_parsing:
                return None
            raise unknown("command", cmd_name, self.list_commands(ctx))
        try:
            command: click.Command = entry.load()
        except Exception as error:
            log.warning("The command %s (%s) failed to load: %s", cmd_name, entry.value, error)
            return None
        return command

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """As a whole process. Collecting garbage took a quarter of a short command's time."""
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        atexit.register(gc.freeze)
        return super().__call__(*args, **kwargs)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        handler, level = _Echo(), log.level
        log.addHandler(handler)
        log.setLevel(logging.INFO)
        try:
            return super().main(*args, **kwargs)
        finally:
            log.removeHandler(handler)
            log.setLevel(level)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (WalsbenchError, OSError, MemoryError) as error:
            if isinstance(error, BrokenPipeError):
                raise
            log.error("%s", str(error) or "out of memory")
            ctx.exit(2 if isinstance(error, UsageError) else 1)

    def _own(self) -> list[str]:
        return [path.stem for path in Path(__file__).with_name("commands").glob("[a-z]*.py")]

    def _registered(self) -> dict[str, Any]:
        from importlib.metadata import entry_points

        return {entry.name: entry for entry in entry_points(group="walsbench.commands")}


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="walsbench")
def main() -> None:
    """Run, score and rank systems that predict the typological features of languages.

    Try `walsbench run --task demo`, which needs no data.
    """
