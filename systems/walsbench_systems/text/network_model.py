"""Training the network, and reading lines with it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor

from walsbench import Context, Marks, Task
from walsbench.toolkit import seed_torch
from walsbench_systems.neural.device import autocast, choose_device, thread_cap
from walsbench_systems.neural.training import Plan, one_cycle, step_cap, train
from walsbench_systems.text.batches import batches, length
from walsbench_systems.text.dataset import Dataset
from walsbench_systems.text.heads import Head, class_weights
from walsbench_systems.text.model import Calibration, Floats, TextModel, unit
from walsbench_systems.text.network import Network
from walsbench_systems.text.settings import NetworkSettings
from walsbench_systems.text.tokens import tokens

_DECAY, _DECAY_STEPS = 0.9, 300_000
_FEW_LINES = 4  # of each language, for validation and for the spread of the vectors
_LENGTH_STEP = 16  # kernels are compiled for each shape of batch, so few shapes are used


class NetworkModel(TextModel):
    settings: NetworkSettings
    lines_per_language = 32
    calibration = Calibration(
        sharpness=100, threshold=0.915, allowance=0.1, steepness=80, own_noise=4.0, genus_noise=1.0
    )

    def __init__(self, settings: NetworkSettings, table: Task) -> None:
        super().__init__(settings, table)
        self.device, width = choose_device(settings.device), 2 * settings.cells
        self.network = Network(settings, table.encoding.width).to(self.device).eval()
        self.head = Head(
            settings.head, *map(self._tensor, (table.encoding.feature, self.prior > 0))
        )
        self.learnt["centre"] = np.zeros(width, np.float32)
        self.learnt["axes"] = np.eye(width, dtype=np.float32)

    def learn(self, dataset: Dataset, context: Context) -> None:
        seed_torch(context.seed)
        self.network = Network(self.settings, self.table.encoding.width).to(self.device)
        with thread_cap(self.settings.threads):
            train(self.network, self._plan(dataset, context.seed), context)
        # A few directions, such as word order, dominate the vectors. Half-whitening tames them.
        outputs = self._outputs(dataset.sample("train", _FEW_LINES)[0])[0]
        variances, axes = np.linalg.eigh(np.cov(outputs.T, bias=True))
        self.learnt["centre"][:] = outputs.mean(axis=0)
        self.learnt["axes"][:] = axes / (variances + 0.01 * variances.mean() + 1e-12) ** 0.25

    def read(self, lines: Sequence[str]) -> tuple[sparse.csr_array, Floats]:
        outputs, probabilities = self._outputs(lines)
        vectors = (outputs - self.learnt["centre"]) @ self.learnt["axes"]
        return unit(sparse.csr_array(vectors)), probabilities

    def arrays(self) -> dict[str, NDArray[Any]]:
        weights = self.network.state_dict(prefix="network.")
        return super().arrays() | {name: x.cpu().numpy() for name, x in weights.items()}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().restore(arrays)
        names = self.network.state_dict()
        self.network.load_state_dict({x: torch.tensor(arrays[f"network.{x}"]) for x in names})

    def _plan(self, dataset: Dataset, seed: int) -> Plan:
        settings, encoding = self.settings, self.table.encoding
        counts = dataset.counts("train").astype(np.float32) @ self.values
        weights = class_weights(counts, encoding) if settings.class_weights else counts > 0
        y, attested, w = map(self._tensor, (self.values, encoding.totals(self.values), weights))
        recurrent = [x for x in self.network.recurrent.parameters() if x.ndim > 1]
        batch = batches(dataset, settings, seed)
        dev_lines, dev_languages = dataset.sample("dev", _FEW_LINES)

        def loss(step: int) -> Tensor:
            lines, languages = batch(step)
            with autocast(self.device, settings.precision):
                rows, logits = self._tensor(languages), self.network.logits(self._encode(lines))
            r = settings.l2 and settings.l2 * sum(x.square().sum() for x in recurrent) / 2
            return self.head.loss(logits.float(), y[rows], attested[rows], w) + r

        def dev_error() -> float:
            answers = encoding.best(self._outputs(dev_lines)[1])
            return 1 - Marks.of(answers, self.table.known[dev_languages]).micro

        def exponential(step: int) -> float:
            return float(settings.learning_rate * _DECAY ** (step / _DECAY_STEPS))

        lines, size = (
            int(dataset.counts("train").sum()),
            sum(x["train"].size for x in dataset.texts),
        )
        sequences = max(lines, size // settings.crop) if settings.crop else lines
        steps = step_cap(settings.steps, settings.passes, sequences, settings.batch_size)
        cycle = one_cycle(settings.learning_rate, steps)
        return Plan(
            steps,
            loss,
            settings.optimiser,
            cycle if settings.schedule == "cycle" else exponential,
            settings.clip,
            dev_error if dev_lines else None,
            settings.validate_every,
            settings.patience,
        )

    @torch.no_grad()
    def _outputs(self, lines: Sequence[str]) -> tuple[Floats, Floats]:
        """Per line, what the heads read and the probabilities that they give."""
        order = np.argsort([length(line, self.settings) for line in lines], kind="stable")
        size = 16 if self.settings.embedding.endswith("ngrams") else 64  # n-grams lengthen a line
        groups = np.split(order, range(size, len(order), size))
        with thread_cap(self.settings.threads):
            outputs = torch.cat([self._encode([lines[at] for at in group]) for group in groups])
            outputs = outputs[self._tensor(np.argsort(order))]
            probabilities = self.head.log_probabilities(self.network.logits(outputs)).exp()
        return outputs.cpu().numpy(), probabilities.cpu().numpy()

    def _encode(self, lines: Sequence[str]) -> Tensor:
        ids = tokens(lines, self.settings)
        ids = np.pad(ids, ((0, 0), (0, -ids.shape[1] % _LENGTH_STEP), (0, 0)))
        outputs: Tensor = self.network(self._tensor(ids))
        return outputs

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, device=self.device)
