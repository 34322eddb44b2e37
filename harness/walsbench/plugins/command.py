"""A system that is a command in any language, declared in a TOML file."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from walsbench.core.errors import InputError, WalsbenchError
from walsbench.files.disk import read_bytes, write_text
from walsbench.files.toml import read_toml
from walsbench.plugins.code import LOADED, SystemCode
from walsbench.plugins.context import Context
from walsbench.plugins.settings import settings_of, spell
from walsbench.plugins.system import System

if TYPE_CHECKING:
    from walsbench.core.prediction import Prediction
    from walsbench.core.task import Task

_KEYS: dict[str, Any] = {
    "name": str,
    "description": str,
    "command": list[str],
    "files": list[str],
    "resources": list[str],
    "secrets": list[str],
    "deterministic": bool,
    "settings": dict,
}
_FILES = {"train": "train.csv", "dev": "dev.csv", "test": "test_blinded.csv", "output": "out.tsv"}


class Command(System):
    command: ClassVar[list[str]]

    def predict(self, task: Task, context: Context) -> Prediction:
        import subprocess
        import tempfile

        from walsbench.core.prediction import Prediction
        from walsbench.files.sigtyp_format import write_rows
        from walsbench.submissions.reading import SubmissionReader
        from walsbench.tasks.folder import task_files

        environment = {k: v for k, v in os.environ.items() if k != "WALSBENCH_DATA"}
        with tempfile.TemporaryDirectory() as name:
            folder, program = Path(name), self.command[0]
            for file, text in ({_FILES["dev"]: write_rows([])} | task_files(task)).items():
                write_text(folder / file, text)
            output = folder / _FILES["output"]
            prints = not any("{output}" in argument for argument in self.command)
            with (output if prints else Path(os.devnull)).open("wb") as stream:
                try:
                    status = subprocess.call(
                        self._arguments(folder, context.seed),
                        cwd=folder,
                        env=environment,
                        stdin=subprocess.DEVNULL,
                        stdout=stream if prints else 2,
                    )
                except OSError as error:
                    raise WalsbenchError(f"cannot start {program}: {error.strerror}") from None
            if status or not output.exists():
                fault = f"exited with status {status}" if status else "wrote nothing to {output}"
                raise WalsbenchError(f"{program} {fault}")
            submission = SubmissionReader(task).parse(read_bytes(output), "its output")
        values = task.known.copy()
        values[task.asked] = submission.answers
        if (given := submission.probabilities) is None:
            return Prediction(values)
        rows, features = (axis[given.cell] for axis in task.asked.nonzero())
        return Prediction.from_rows(task, values, (rows, features), given.value, given.probability)

    def _arguments(self, folder: Path, seed: int) -> list[str]:
        known = {name: str(folder / file) for name, file in _FILES.items()} | {"seed": str(seed)}
        known |= {name: spell(value) for name, value in settings_of(self).items()}
        return [re.sub(r"\{(\w+)\}", lambda x: known.get(x[1], x[0]), arg) for arg in self.command]


def command_system(path: Path) -> type[System]:
    declared, here = read_toml(path, _KEYS), path.resolve().parent
    if not (command := declared.get("command")):
        raise InputError('it needs a command, such as command = ["perl", "mine.pl"]', path)
    settings = declared.get("settings", {})
    for name, default in settings.items():
        taken = name in _FILES or name in {*dir(Command), *_KEYS, "seed"}
        if taken or not name.isidentifier() or not isinstance(default, str | int | float):
            raise InputError(f"the setting {name!r} needs another name, or a plain default", path)
    beside = {
        argument: here / argument
        for argument in command
        if argument not in _FILES.values() and not Path(argument).is_absolute()
        if os.path.isfile(here / argument)  # noqa: PTH113 (Path.is_file raises on a long argument)
    }
    body = {
        "__doc__": declared.get("description", ""),
        "__annotations__": {name: type(default) for name, default in settings.items()},
        "name": declared.get("name", path.stem),
        "command": [str(beside.get(argument, argument)) for argument in command],
        "reads": declared.get("files"),
        "resources": declared.get("resources", ()),
        "secrets": declared.get("secrets", ()),
        "deterministic": declared.get("deterministic", True),
    }
    cls = type("Declared", (Command,), body | settings)
    LOADED[cls] = SystemCode.of([here / path.name, *beside.values()])
    return cls
