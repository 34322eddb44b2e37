"""What goes into a bundle for any platform: the task with its secrets, the package, the scorer."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import tomli_w

import walsbench
from walsbench.core.errors import UsageError, WalsbenchError
from walsbench.hosting.package import package_files
from walsbench.joining.withholding import headed_like, with_dependants
from walsbench.metrics.marking import require_gold
from walsbench.tasks.about import organisers_about, read_about
from walsbench.tasks.folder import FILES, folder_texts
from walsbench.tasks.hosted import HostedTask
from walsbench.tasks.loading import load_task

Files = dict[str, str | bytes]
"""Contents by relative path."""

_COMPILED = (".pyc", ".so", ".pyd")


@dataclass(frozen=True)
class BundleContents:
    task: HostedTask
    secret_files: Mapping[str, str]
    """The task's folder, with its gold and its live languages but without its seed."""
    public_files: Mapping[str, str]
    """The participants' package."""

    @classmethod
    def of(cls, folder: Path, needs_live_share: bool = True) -> BundleContents:
        task = load_task(folder if folder.exists() else str(folder))
        require_gold(task)
        if not isinstance(task, HostedTask) or (needs_live_share and not task.live):
            raise UsageError(
                f"{task.name} has no live share, so every entry would teach its team about the "
                "final ranking. Make the task with `split --live-share 0.3`; given its task.toml, "
                "`split` adds a live share to the same data."
            )
        texts, toml = folder_texts(folder), folder / FILES["about"]
        about = read_about(toml, lambda _: texts.get(toml.name, ""))
        credit = about.get("credit", "")
        answers_in = about.get("answers_in", with_dependants(headed_like(task)))
        secret_toml = tomli_w.dumps(organisers_about(task, credit, answers_in))
        package = package_files(task, texts, credit, answers_in)
        return cls(task, texts | {toml.name: secret_toml}, package)


def under(folder: str, files: Mapping[str, str | bytes]) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def harness_files() -> Files:
    """This very harness, so that a platform scores with the code that the organiser does."""
    package = Path(walsbench.__file__).parent
    return _read(package.parent, (x.relative_to(package.parent) for x in package.rglob("*")))


def library_files(name: str) -> Files:
    """An installed library that is pure Python, with its licence."""
    library = metadata.distribution(name)
    if not library.files:
        raise WalsbenchError(f"{name} has no list of its files to copy. Install it with pip.")
    inside = (Path(file) for file in library.files if ".." not in file.parts)
    return _read(Path(str(library.locate_file(""))), inside)


def _read(root: Path, paths: Iterable[Path]) -> Files:
    sources = (x for x in sorted(paths) if (root / x).is_file() and x.suffix not in _COMPILED)
    return {path.as_posix(): (root / path).read_bytes() for path in sources}
