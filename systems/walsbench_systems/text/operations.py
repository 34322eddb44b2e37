"""What `text train`, `text evaluate` and `text predict` do."""

import hashlib
import logging
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

import walsbench
from walsbench import UNKNOWN, Context, InputError, Outputs, UsageError
from walsbench.toolkit import Table, progress_bar
from walsbench_systems.text import TextSystem, storage, tables
from walsbench_systems.text.corpus import Corpus
from walsbench_systems.text.dataset import Dataset, wals_dataset
from walsbench_systems.text.evaluation import evaluate
from walsbench_systems.text.lines import read_lines
from walsbench_systems.text.model import TextModel
from walsbench_systems.text.profile_table import profile_rows, profile_table

log = logging.getLogger("walsbench")

_ROW_LIMIT = 2_000_000


def chosen(
    system: str | None, corpus: str | None, preset: str | None, settings: dict[str, str]
) -> TextSystem:
    found = walsbench.load_system(
        system or "text", preset, **settings | ({"corpus": corpus} if corpus else {})
    )
    assert isinstance(found, TextSystem)
    return found


def train(system: TextSystem, out: Path, seed: int, split: int | None, force: bool) -> None:
    if out.exists() and not out.is_dir():
        raise InputError("is a file, and a model is a folder. Choose another --out", out)
    files, outputs = (out / storage.DESCRIPTION, out / storage.WEIGHTS), Outputs(force=force)
    if not force and any(file.exists() for file in files):  # even our own: it may have taken hours
        raise InputError("already holds a model. Choose another --out, or add --force", out)
    outputs.claim("text model", *files)
    dataset, corpus = wals_dataset(system.corpus)
    for loss in corpus.losses():
        log.info("%s", loss)
    settings = {k: v for k, v in asdict(system).items() if k not in ("corpus", "device", "threads")}
    run = hashlib.sha256(repr((settings, seed, split, corpus.checksum)).encode()).hexdigest()
    checkpoints = out / f"checkpoint-{run[:12]}"
    if not checkpoints.exists() and any(out.glob("checkpoint-*")):
        log.warning(
            "%s has a checkpoint of other settings or text. It stays; this starts anew.", out
        )
    model, notes = _fit(system, dataset, split, seed, checkpoints)
    outputs.write(storage.model_files(model, out, {"seed": seed, "held_out": split, **notes}))
    shutil.rmtree(checkpoints, ignore_errors=True)
    log.info("Wrote %s. Try: walsbench text predict %s FILE", out, out)


def cross_validate(system: TextSystem, splits: int, seed: int, summary: bool) -> list[Table]:
    dataset, corpus = wals_dataset(system.corpus)
    models = {f"split {n}": _fit(system, dataset, n, seed)[0] for n in range(1, splits + 1)}
    return _report(models, dataset, corpus, summary)


def evaluate_saved(
    folders: Sequence[Path], corpus: str | None, device: str, summary: bool
) -> list[Table]:
    models = {str(folder): storage.load_model(folder, device) for folder in folders}
    corpora = {corpus or model.settings.corpus for model in models.values()}
    if len(corpora) > 1:
        raise UsageError("These models were trained on different corpora. Choose one: --corpus.")
    name = corpora.pop()
    if not corpus and name != "udhr" and not Path(name).is_dir():
        raise UsageError(f"The training corpus, {name!r}, is not here. Name it with --corpus.")
    return _report(models, *wals_dataset(name), summary)


def predict(folder: Path, files: Sequence[Path], per_line: bool, device: str) -> Table:
    texts = {path: dict(read_lines(path)) for path in files}
    for path, lines in texts.items():
        if not any(character.isalpha() for line in lines.values() for character in line):
            raise InputError("holds no text", path)
    model, total = storage.load_model(folder, device), sum(map(len, texts.values()))
    if per_line and total * len(model.table.features) > _ROW_LIMIT:
        most = _ROW_LIMIT // len(model.table.features)
        raise InputError(f"Too many lines for --per-line: the limit is {most:,}, not {total:,}.")
    rows: list[dict[str, object]] = []
    learnt = np.flatnonzero((model.table.known != UNKNOWN).any(axis=0)).tolist()
    with progress_bar("Reading") as report:
        for done, (path, lines) in enumerate(texts.items()):
            report(done, len(texts))
            text, place = list(lines.values()), {"file": str(path)}
            if per_line:
                for number, found in zip(lines, model.profiles([[x] for x in text]), strict=True):
                    rows += profile_rows(model.table, learnt, found, place | {"line": number})
            else:
                rows += profile_rows(model.table, learnt, model.profiles([text])[0], place)
    return profile_table(rows, per_line)


def _fit(
    system: TextSystem, dataset: Dataset, split: int | None, seed: int, folder: Path | None = None
) -> tuple[TextModel, dict[str, object]]:
    dataset = (dataset.without_split(split) if split else dataset).trainable()
    if not dataset.texts:
        raise InputError(f"too few genera to hold out split {split}", system.corpus)
    lines = int(dataset.counts("train").sum())
    log.info("Training on %s lines of %s language(s)", f"{lines:,}", len(dataset.texts))
    with progress_bar(f"Training without split {split}" if split else "Training") as report:
        context = Context(seed, report, lambda x: log.info("%s", x[:1].upper() + x[1:]), folder)
        model = system.model(dataset.table)
        model.fit(dataset, context)
    return model, {"lines": lines, **context.notes}


def _report(
    models: dict[str, TextModel], dataset: Dataset, corpus: Corpus, summary: bool
) -> list[Table]:
    results = []
    for name, model in models.items():
        with progress_bar(f"Evaluating {name}") as report:
            results += evaluate(name, model, dataset, report)
    if not results:
        raise InputError("The corpus has too little text to leave any test lines.")
    if summary:
        return [tables.summary_table(results)]
    breakdowns = tables.breakdown_tables(results, dataset.table)
    return [tables.corpus_table(dataset, corpus), *breakdowns, tables.summary_table(results)]
