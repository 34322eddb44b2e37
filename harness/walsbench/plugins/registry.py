"""Finding systems: by entry point, in a `.py` file, or as a command in a `.toml` file."""

import logging
import os
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from functools import partial
from importlib import import_module, metadata, util
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from walsbench.core.errors import InputError, UsageError, WalsbenchError, unknown
from walsbench.files.disk import sha256
from walsbench.plugins.code import LOADED, SystemCode, imported_files, imports_torch, package_code
from walsbench.plugins.command import command_system
from walsbench.plugins.context import Context
from walsbench.plugins.crashes import describe_crash
from walsbench.plugins.settings import configure, setting_types
from walsbench.plugins.system import System, offers

if TYPE_CHECKING:
    from walsbench.core.prediction import Prediction
    from walsbench.core.task import Task

log = logging.getLogger("walsbench")

SystemLike = str | os.PathLike[str] | System | type[System]
"""A registered name, a `.py` or `.toml` file, a subclass of `System`, or an instance."""

_MODULE_MARK = "__walsbench_system__"  # among the globals of a system's file


def load_system(source: SystemLike, preset: str | None = None, **settings: Any) -> System:
    """A registered system, or the one in a `.py` or `.toml` file, with these settings.

    Its `predict` always returns a `Prediction`. Called from a system's own file, it looks for
    another file beside that one first.
    """
    caller = sys._getframe(1).f_globals
    if isinstance(source, str | os.PathLike) and is_file(source) and _MODULE_MARK in caller:
        beside = Path(caller["__file__"]).parent / source
        source = beside if beside.is_file() else source
    system = configured(source, find(source), preset, settings)
    if offers(system, "predict"):
        vars(system)["predict"] = partial(_predict, system)
    return system


def configured(
    source: SystemLike, cls: type[System], preset: str | None, settings: Mapping[str, Any]
) -> System:
    """The system that `source` names, with these settings. An instance keeps its other ones."""
    if not isinstance(source, System):
        return configure(cls, preset, **settings)
    if not (preset or settings):
        return source
    own = {name: getattr(source, name) for name in setting_types(cls)}
    return configure(cls, preset, **{**own, **cls.presets.get(preset or "", {}), **settings})


def _predict(system: System, task: "Task", context: Context) -> "Prediction":
    from walsbench.plugins.results import as_prediction

    return as_prediction(type(system).predict(system, task, context), task, tolerance=1)


def registered() -> dict[str, System]:
    """Every registered system, with its defaults. One that fails to load is only reported."""
    systems = {}
    for name, entry in sorted(entry_points().items()):
        try:
            systems[name] = configure(_from_entry_point(entry))
        except WalsbenchError as error:
            log.warning("%s", error)
    return systems


def is_file(source: object) -> bool:
    """Whether a system is given as a `.py` or `.toml` file."""
    return isinstance(source, str | os.PathLike) and os.fspath(source).endswith((".py", ".toml"))


def find(source: SystemLike, seed: int = 0) -> type[System]:
    """A system's class. `seed` is for a file that draws random numbers as it is imported."""
    if isinstance(source, System):
        return type(source)
    if isinstance(source, type) and issubclass(source, System):
        return source
    if not isinstance(source, str | os.PathLike):
        raise UsageError(f"A system is a name, a file or a walsbench.System, not {source!r:.60}.")
    path = Path(source := os.fspath(source))
    if is_file(source):
        if not path.is_file():
            raise unknown("file", source, map(str, path.parent.glob(f"*{path.suffix}")))
        return _from_file(path, seed) if path.suffix == ".py" else command_system(path)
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
    cls.name, LOADED[cls] = entry.name, package_code(cls.__module__.partition(".")[0])
    return cls


def _from_file(path: Path, seed: int) -> type[System]:
    from walsbench.plugins.calling import seeded

    code = SystemCode.of(imported_files(path.resolve()))
    try:
        if imports_torch(code.files):
            import_module("torch")  # now, so that it is seeded however late the system imports it
        with redirect_stdout(sys.stderr), seeded(seed):
            module = _import_afresh(code.files)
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
    cls.name, LOADED[cls] = vars(cls).get("name") or path.stem, code
    return cls


def _import_afresh(files: list[Path]) -> ModuleType:
    """The first file as it is now. The others are read again when it imports them.

    The module goes by the file's stem, which a process pool can import, unless that name is taken.
    """
    file, names = files[0], set(map(str, files))
    for name, module in sys.modules.copy().items():
        known_as = vars(module).get("__file__") if isinstance(module, ModuleType) else None
        if isinstance(known_as, str) and known_as in names and name != "__main__":
            del sys.modules[name]
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    is_free = "." not in file.stem and file.stem not in sys.modules
    found = util.find_spec(file.stem) if is_free else None
    name = (
        file.stem if found and found.origin == str(file) else f"system_{sha256(bytes(file))[:12]}"
    )
    sys.modules[name] = module = ModuleType(name)
    vars(module).update({"__file__": str(file), _MODULE_MARK: True})
    exec(compile(file.read_bytes(), file, "exec"), vars(module))  # a .pyc can miss a quick edit
    return module
