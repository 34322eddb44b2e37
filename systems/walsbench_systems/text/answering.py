"""A text model as a system. It learns from the task's known cells, and from no other values."""

from dataclasses import replace

import numpy as np

import walsbench
from walsbench import UNKNOWN, Context, Prediction, Task
from walsbench_systems.text import TextSystem
from walsbench_systems.text.corpus import Corpus, read_corpus, whole_text
from walsbench_systems.text.dataset import Dataset, by_code
from walsbench_systems.text.lines import clean


def answer(system: TextSystem, task: Task, context: Context) -> Prediction:
    """From text where a language has some, and otherwise the frequency answer."""
    if task.texts:
        codes, corpus = [language.code for language in task.languages], Corpus()
        for code, sentences in task.texts.items():
            corpus.add(code, map(clean, sentences))
    else:
        codes = walsbench.iso_codes(task)
        corpus = read_corpus(system.corpus, set(codes))
    dataset = Dataset.of(by_code(task, codes), corpus).trainable()

    fallback = walsbench.load_system("frequency").predict(task, context)
    assert isinstance(fallback, Prediction) and fallback.probabilities is not None
    scores = fallback.probabilities
    has_text = np.array([code in corpus.texts for code in codes])
    decided = task.asked & has_text[:, None] & (dataset.table.known != UNKNOWN).any(axis=0)
    if decided.any():
        model = system.model(dataset.table)
        folder = context.checkpoints and context.checkpoints / f"corpus-{corpus.checksum:08x}"
        model.fit(dataset, replace(context, checkpoints=folder))
        for row in np.flatnonzero(decided.any(axis=1)):
            (profile,) = model.profiles([whole_text(corpus.texts[codes[row]])])
            np.copyto(scores[row], profile, where=decided[row, task.encoding.feature])
    context.notes.update(
        cells_from_text=int(decided.sum()),
        cells_from_frequency=int((task.asked & ~decided).sum()),
        languages_trained_on=len(dataset.texts),
        dropped=dict(corpus.dropped),
    )
    return Prediction.from_scores(task, scores)
