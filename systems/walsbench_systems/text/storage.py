"""A model's folder: `model.json` and `weights.safetensors`."""

import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

import walsbench
from walsbench import Feature, InputError, Language, Task, toolkit
from walsbench_systems.text import Ngram, Text, spelling
from walsbench_systems.text.model import TextModel

DESCRIPTION, WEIGHTS = "model.json", "weights.safetensors"
_FORMAT = 2
_SYSTEMS: dict[str, type[Text | Ngram]] = {"Text": Text, "Ngram": Ngram}


def model_files(model: TextModel, folder: Path, training: dict[str, object]) -> dict[Path, bytes]:
    settings = replace(model.settings, corpus=_shareable(model.settings.corpus))
    weights = save({**model.arrays(), "known": model.table.known})
    about = {
        "format": _FORMAT,
        "walsbench": walsbench.__version__,
        "system": type(model.settings).__name__,
        "settings": {k: v for k, v in asdict(settings).items() if k != "device"},
        "training": training,
        "weights_sha256": hashlib.sha256(weights).hexdigest(),
        "languages": [{"code": x.code, "genus": x.genus} for x in model.table.languages],
        "features": list(map(asdict, model.table.features)),
    }
    description = json.dumps(about, indent=1, ensure_ascii=False) + "\n"
    return {folder / WEIGHTS: weights, folder / DESCRIPTION: description.encode()}


def _shareable(corpus: str) -> str:
    """The corpus's path from the current folder if it lies below that, and else its name alone."""
    path, here = Path(corpus).expanduser().resolve(), Path.cwd().resolve()
    if corpus == "udhr":
        return corpus
    name = path.relative_to(here).as_posix() if path.is_relative_to(here) else path.name
    return "./udhr" if name == "udhr" else name


def load_model(folder: Path, device: str = "auto") -> TextModel:
    walsbench.load_system("text", device=device)  # a wrong name is the caller's fault
    folder = folder.parent if folder.name in (DESCRIPTION, WEIGHTS) else folder
    if not (folder / DESCRIPTION).is_file():
        if any(folder.glob("checkpoint-*")):
            raise InputError("its training is not finished. Repeat its command to resume", folder)
        raise InputError("not a model. That is a folder that `walsbench text train` wrote", folder)
    try:
        about = json.loads(toolkit.read_text(folder / DESCRIPTION))
        if about["format"] not in (1, _FORMAT):
            cause = f"its format is {about['format']!r}, and this walsbench reads up to {_FORMAT}"
            raise InputError(cause, folder / DESCRIPTION)
        weights = (folder / WEIGHTS).read_bytes()
        if hashlib.sha256(weights).hexdigest() != about["weights_sha256"]:
            raise InputError(f"damaged, or not the one that {DESCRIPTION} names", folder / WEIGHTS)
        arrays = load(weights)
        if about["format"] == 1:  # without counts of spelling, no text is taken for gibberish
            arrays["spelling"] = np.zeros(spelling.SHAPE, np.float32)
        settings = _SYSTEMS[about["system"]](**about["settings"])
        features = tuple(
            Feature(**x | {"labels": {int(n): label for n, label in x["labels"].items()}})
            for x in about["features"]
        )
        languages = tuple(Language(**x) for x in about["languages"])
        table = Task.database("model", languages, features, arrays.pop("known"))
        if isinstance(settings, Text):
            settings = replace(settings, device=device)
        model = settings.model(table)
        model.restore(arrays)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", error.filename) from None
    except (LookupError, AttributeError, TypeError, ValueError, RuntimeError, SafetensorError) as e:
        raise InputError(f"damaged ({type(e).__name__}: {e})", folder / DESCRIPTION) from None
    return model
