"""A model's folder: `model.json` and `weights.safetensors`."""

import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path

from safetensors import SafetensorError
from safetensors.numpy import load, save

import walsbench
from walsbench import Feature, InputError, Language, Task
from walsbench_systems.text import Ngram, Text
from walsbench_systems.text.model import Model

DESCRIPTION, WEIGHTS = "model.json", "weights.safetensors"
_FORMAT = 1
_SYSTEMS: dict[str, type[Text | Ngram]] = {"Text": Text, "Ngram": Ngram}


def save_model(model: Model, folder: Path, training: dict[str, object]) -> None:
    weights = save({**model.arrays(), "known": model.table.known})
    about = {
        "format": _FORMAT,
        "walsbench": walsbench.__version__,
        "system": type(model.settings).__name__,
        "settings": {k: v for k, v in asdict(model.settings).items() if k != "device"},
        "training": training,
        "weights_sha256": hashlib.sha256(weights).hexdigest(),
        "languages": [{"code": x.code, "genus": x.genus} for x in model.table.languages],
        "features": list(map(asdict, model.table.features)),
    }
    description = json.dumps(about, indent=1, ensure_ascii=False) + "\n"
    walsbench.write_together(
        {folder / WEIGHTS: weights, folder / DESCRIPTION: description.encode()}
    )


def load_model(folder: Path, device: str = "auto") -> Model:
    walsbench.load_system("text", device=device)  # a wrong name is the caller's fault
    folder = folder.parent if folder.name in (DESCRIPTION, WEIGHTS) else folder
    if not (folder / DESCRIPTION).is_file():
        if any(folder.glob("checkpoint-*")):
            raise InputError("its training is not finished. Repeat its command to resume", folder)
        raise InputError("not a model. That is a folder that `walsbench text train` wrote", folder)
    try:
        about = json.loads(walsbench.read_text(folder / DESCRIPTION))
        if about["format"] != _FORMAT:
            cause = f"its format is {about['format']!r}, and this walsbench reads {_FORMAT}"
            raise InputError(cause, folder / DESCRIPTION)
        weights = (folder / WEIGHTS).read_bytes()
        if hashlib.sha256(weights).hexdigest() != about["weights_sha256"]:
            raise InputError(f"damaged, or not the one that {DESCRIPTION} names", folder / WEIGHTS)
        arrays = load(weights)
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
