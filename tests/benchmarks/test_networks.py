"""The two networks: throughput beside their plain forms, memory, and the text paper's variants."""

import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

import walsbench
from benchmarks.targets import at_least
from support import WALSBENCH
from walsbench import Context, Marks, load_system
from walsbench_systems.nuig import network as nuig
from walsbench_systems.text import network, network_model
from walsbench_systems.text.dataset import wals_dataset
from walsbench_systems.text.network import BiLSTM


@pytest.fixture(scope="module")
def udhr(data):
    return wals_dataset("udhr")[0].trainable()


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def step_times(run):
    """The processor time of each training step but the first, and of what follows the last."""
    times = []
    run(Context(progress=lambda done, total: times.append(time.process_time())))
    return np.diff(times), time.process_time() - times[-1]


@contextmanager
def plain_nuig():
    """Attention written out, and every cell computed. It goes with 32 bits."""
    forward = nuig.Network.forward
    with pytest.MonkeyPatch.context() as patch, sdpa_kernel(SDPBackend.MATH):
        patch.setattr(
            nuig.Network, "forward", lambda self, x, cells: forward(self, x, cells | True)
        )
        yield


@pytest.mark.parametrize(
    ("preset", "steps"),
    [
        ("default", 100),
        ("paper", 4),
    ],
)
def test_nuig_throughput(benchmark, data, preset, steps):
    task = walsbench.load_task("sigtyp2020", "dev").blind()
    system = load_system("nuig", preset, epochs=1, steps_per_epoch=steps, schedule="cycle")

    def rates(system):
        training, predicting = step_times(lambda context: system.predict(task, context))
        return np.array([20 / training.mean(), task.asked.any(axis=1).sum() / predicting])

    with plain_nuig():
        plain = rates(replace(system, precision="float32"))
    ours = benchmark.pedantic(rates, (system,))
    print(f"\n{preset}: languages a second, training and predicting: {ours}; plain: {plain}")
    at_least(min(ours / plain), 2, today=1.35 if preset == "default" else None)


@contextmanager
def plain_text():
    """Batches in the order of the corpus, packed sequences, and a dense embedding gradient."""
    forward, both_forward, lengths = torch.nn.LSTM.forward, BiLSTM.forward, []

    def remember(self, x, mask):
        lengths[:] = mask.sum(dim=1).tolist()
        return both_forward(self, x, mask)

    def packed(self, x):
        y, state = forward(self, pack_padded_sequence(x, lengths, True, enforce_sorted=False))
        return pad_packed_sequence(y, True, total_length=x.shape[1])[0], state

    def dense(*arguments, **options):
        return torch.nn.functional.embedding_bag(*arguments, **options | {"sparse": False})

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(BiLSTM, "forward", remember)
        patch.setattr(torch.nn.LSTM, "forward", packed)
        patch.setattr(network, "embedding_bag", dense)
        patch.setattr(network_model, "length", lambda line, settings: 0)
        yield


@pytest.mark.parametrize(
    ("preset", "steps", "lines"),
    [
        ("default", 65, 4000),
        ("paper", 17, 768),
    ],
)
def test_text_throughput(benchmark, udhr, preset, steps, lines):
    text = np.random.default_rng(0).choice(udhr.sample("train", 20)[0], lines, False).tolist()
    few = udhr.select(np.arange(len(udhr.texts)) % 10 == 0)

    def rates(system):
        model = system.model(few.table)
        training, _ = step_times(lambda context: model.learn(few, context))
        reading = seconds(lambda: model.read(text))
        return np.array([system.batch_size / training[:-1].mean(), lines / reading])

    system = load_system("text", preset, steps=steps + 1, passes=None)
    with plain_text():
        plain = rates(replace(system, sorted_batches=1, precision="float32"))
    ours = benchmark.pedantic(rates, (system,))
    print(f"\n{preset}: lines a second, training and predicting: {ours}; plain: {plain}")
    at_least(min(ours / plain), 2, today=1.35 if preset == "default" else None)


@pytest.mark.parametrize("head", ["sigmoid", "softmax"])
@pytest.mark.parametrize(
    ("embedding", "filters"),
    [
        ("bytes", ""),
        *((x, "20,40,60") for x in ("bytes", "byte_ngrams", "char_ngrams", "char_bags")),
    ],
)
def test_variants(benchmark, udhr, head, embedding, filters):
    """The paper's sizes, each trained on the same 300 batches of an eighth of the languages."""
    dataset = udhr.select(np.arange(len(udhr.texts)) % 8 == 0)
    variant = {"embedding": embedding, "filters": filters, "head": head}
    sizes = {"cells": 128, "buckets": 2**14, "readout": "last"}
    budget = {"steps": 300, "passes": None, "batch_size": 32, "learning_rate": 0.004}
    model = load_system("text", **variant, **sizes, **budget).model(dataset.table)
    taken = benchmark.pedantic(seconds, (lambda: model.learn(dataset, Context()),))
    lines, languages = dataset.sample("test", 50)
    best, gold = dataset.table.encoding.best, dataset.table.known[languages]
    ours, majority = (
        Marks.of(best(x), gold).micro
        for x in (model.read(lines)[1], np.tile(model.prior, (len(lines), 1)))
    )
    print(f"\n{embedding} [{filters}] {head}: {ours:.3f} in {taken:.0f} s; majority {majority:.3f}")
    assert ours > majority


def test_memory_on_a_corpus_of_the_papers_size(benchmark, measure, udhr):
    """6.2 million lines and 1 GB, beside a hundredth of that."""
    for folder, total in (("small", 62_000), ("large", 6_200_000)):
        Path(folder).mkdir()
        for language, parts in zip(udhr.table.languages, udhr.texts, strict=True):
            text = " ".join(parts["train"].sample(100)).encode() * 2
            starts = range(0, 97 * 64, 97)
            lines = [text[at % (len(text) // 2) :][:166].decode(errors="ignore") for at in starts]
            numbered = (f"{n} {lines[n % 64]}\n" for n in range(total // len(udhr.texts)))
            Path(folder, f"{language.code}.txt").write_bytes("".join(numbered).encode())
    command = [
        *WALSBENCH,
        "text",
        "train",
        "--set",
        "steps=20",
        "--force",
        "--out",
        "m",
        "--corpus",
    ]
    _, small = measure([*command, "small"])
    taken, large = benchmark.pedantic(measure, ([*command, "large"],))
    files = list(Path("large").iterdir())
    size = sum(path.stat().st_size for path in files) / 2**20
    for path in files:
        path.unlink()
    print(f"\n{size:.0f} MB of text: {large:.0f} MB in {taken:.0f} s; a hundredth: {small:.0f} MB")
    assert large - small < 1.25 * size
