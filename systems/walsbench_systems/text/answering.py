"""A text model as a system. It learns from the task's known cells, and from no other values."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

import walsbench
from walsbench import UNKNOWN, Context, Prediction, Task, toolkit
from walsbench_systems.text.corpus import Corpus, read_corpus, whole_text
from walsbench_systems.text.dataset import Dataset, best_described_first, by_code
from walsbench_systems.text.lines import clean
from walsbench_systems.text.model import TextModel
from walsbench_systems.text.settings import TextSettings


def answer(
    settings: TextSettings, new_model: Callable[[Task], TextModel], task: Task, context: Context
) -> Prediction:
    """From text where a language has some, and otherwise the frequency answer."""
    codes = [(x.code,) for x in task.languages] if task.texts else toolkit.all_iso_codes(task)
    table, corpus = by_code(task, codes), Corpus()
    for code, sentences in task.texts.items():
        corpus.add(code, map(clean, sentences))
    if not task.texts:
        wanted = [*best_described_first(table), *(language.code for language in table.languages)]
        corpus = read_corpus(settings.corpus, wanted)
    dataset = Dataset.of(table, corpus).trainable()
    texts = [next((corpus.texts[x] for x in own if x in corpus.texts), {}) for own in codes]

    fallback = walsbench.load_system("frequency").predict(task, context)
    assert isinstance(fallback, Prediction) and fallback.probabilities is not None
    scores = fallback.probabilities
    has_text = np.array([bool(parts) for parts in texts])
    decided = task.asked & has_text[:, None] & (dataset.table.known != UNKNOWN).any(axis=0)
    if decided.any():
        model = new_model(dataset.table)
        folder = context.checkpoints and context.checkpoints / f"corpus-{corpus.checksum:08x}"
        model.fit(dataset, replace(context, checkpoints=folder))
        for row in np.flatnonzero(decided.any(axis=1)):
            (profile,) = model.profiles([whole_text(texts[row])])
            np.copyto(scores[row], profile, where=decided[row, task.encoding.feature])
    context.notes.update(
        cells_from_text=int(decided.sum()),
        cells_from_frequency=int((task.asked & ~decided).sum()),
        languages_trained_on=len(dataset.texts),
        dropped=dict(corpus.dropped),
    )
    return Prediction.from_scores(task, scores)
