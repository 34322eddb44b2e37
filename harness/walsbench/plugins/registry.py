"""Finding systems: by entry point, in a `.py` file, or as a command in a `.toml` file."""

import logging
import os
import sys
from contextlib import redirect_stdout
from importlib import metadata
from pathlib import Path
from typing import Any

from walsbench.errors import InputError, WalsbenchError, unknown
from walsbench.plugins.command import command_system
from walsbench.plugins.crashes import describe_crash
from walsbench.plugins.files import import_file
from walsbench.plugins.settings import configure, setting_types
from walsbench.plugins.system import System

log = logging.getLogger("walsbench")


def load_system(
    source: str | os.PathLike[str], preset: str | None = None, **settings: Any
) -> System:
    """A registered system, or the one in a `.py` or `.toml` file, with these settings."""
    return configure(find(os.fspath(source)), preset, **settings)


def registered() -> dict[str, System]:
    """Every registered system, with its defaults. One that fails to load is only reported."""
    systems = {}
    for name, entry in sorted(entry_points().items()):
        try:
            systems[name] = configure(_from_entry_point(entry))
        except WalsbenchError as error:
            log.warning("%s", error)
    return systems


def is_file(source: str) -> bool:
    return source.endswith((".py", ".toml"))


def find(source: str) -> type[System]:
    path = Path(source)
    if is_file(source):
        if not path.is_file():
            raise unknown("file", source, map(str, path.parent.glob(f"*{path.suffix}")))
        return _from_file(path) if path.suffix == ".py" else command_system(path)
    entries = entry_points()
    if source not in entries:
        raise unknown("system", source, [*entries, *map(str, Path().glob(f"{source[:1]}*.py"))])
    return _from_entry_point(entries[source])


def entry_points() -> dict[str, metadata.EntryPoint]:
    entries: dict[str, metadata.EntryPoint] = {}
    for entry in metadata.entry_points(group="walsbench.systems"):
        if (first := entries.setdefault(entry.name, entry)).value != entry.value:
            raise WalsbenchError(
                f"Two systems are named {entry.name!r}: {first.value} and {entry.value}. "
                "Rename or uninstall one."
            )
    return entries


def _from_entry_point(entry: metadata.EntryPoint) -> type[System]:
    try:
        cls = entry.load()
        if not (isinstance(cls, type) and issubclass(cls, System)):
            raise WalsbenchError("it is not a subclass of walsbench.System")
        setting_types(cls)
    except (Exception, SystemExit) as error:
        cause = describe_crash(error)
        raise WalsbenchError(f"{entry.name} ({entry.value}) failed to load: {cause}") from error
    cls.name = entry.name
    return cls


def _from_file(path: Path) -> type[System]:
    try:
        with redirect_stdout(sys.stderr):
            module = import_file(path)
        own = [x for x in vars(module).values() if getattr(x, "__module__", "") == module.__name__]
        classes = {x for x in own if isinstance(x, type) and issubclass(x, System)}
        leaves = [x for x in classes if not classes.intersection(x.__subclasses__())]
        for cls in leaves:
            setting_types(cls)
    except (Exception, SystemExit) as error:
        raise InputError(f"failed to load: {describe_crash(error)}", path) from error
    if len(leaves) != 1:
        raise InputError(f"expected one subclass of walsbench.System, found {len(leaves)}", path)
    cls = leaves[0]
    cls.name = vars(cls).get("name") or path.stem
    return cls
