"""Importing a `.py` file under a name that says where it is.

The workers of a process pool import a function's module by its name. So the file becomes a
submodule of this one, named by its path. Importing that name, in any process, imports this module
first, which installs the finder that reads the path back.
"""

import sys
from collections.abc import Sequence
from importlib import import_module, util
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from urllib.parse import quote, unquote

__path__: list[str] = []


def import_file(path: Path) -> ModuleType:
    """The file as it is now, even if it was imported before."""
    spelt = quote(str(path.resolve()), errors="surrogateescape").replace(".", "%2E")
    sys.modules.pop(f"{__name__}.{spelt}", None)
    return import_module(f"{__name__}.{spelt}")


def forget_modules(files: Sequence[Path]) -> None:
    """Have these files read again when they are next imported."""
    names = set(map(str, files))
    for name, module in sys.modules.copy().items():
        if file_of(module) in names and name != "__main__":
            del sys.modules[name]


def file_of(module: object) -> str | None:
    """Without `getattr`, which would set a lazy module loading."""
    file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
    return file if isinstance(file, str) else None


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """Compiled afresh: a cached copy can miss an edit made within the same second."""
        return self.source_to_code(self.get_data(self.path), self.path)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        parent, _, spelt = name.rpartition(".")
        file = Path(unquote(spelt, errors="surrogateescape"))
        if parent != __name__ or not file.is_absolute():
            return None
        if str(file.parent) not in sys.path:
            sys.path.append(str(file.parent))  # so that it can import the modules beside it
        return util.spec_from_file_location(name, file, loader=_Loader(name, str(file)))


sys.meta_path.append(_Finder())
