"""The fitted model: a Gaussian process for each feature, and the networks that correct them."""

from __future__ import annotations

import json
import math
from collections.abc import Collection
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from walsbench import InputError, Model, Task
from walsbench_systems.stacked.explanations import Explainer
from walsbench_systems.stacked.network import HIDDEN, Network, correct
from walsbench_systems.stacked.observations import Floats, Mask, Observations
from walsbench_systems.stacked.parameters import Parameters
from walsbench_systems.stacked.processes import Processes, workers
from walsbench_systems.stacked.profiles import Queries

FORMAT_VERSION = 2
_ADDED_SINCE = {1: {"fading_years": math.inf, "many_donors": math.inf}, FORMAT_VERSION: {}}
"""By format, the parameters that it lacks, with the values under which they change nothing."""
_DESCRIPTION, _TENSORS = "model.json", "model.safetensors"


class StackedModel(Model):
    forgets = True

    def __init__(self, processes: Processes, networks: list[Network], inputs: list[str]) -> None:
        """`inputs` are the names of what the networks are told."""
        self.processes, self.networks, self.inputs = processes, networks, inputs
        self.observations = processes.observations

    def distributions(self, question: Task) -> Floats:
        observations = self.observations
        asked, columns = question.asked & observations.targets, observations.columns_of(question)
        withheld = self._withheld(question)
        shares = observations.shares[: observations.width]
        distributions = np.tile(shares, (len(asked), 1))  # a feature with one value keeps its 1
        asking = np.flatnonzero(asked.any(axis=1))
        languages = [question.languages[row] for row in asking]
        done, cells = 0, int(asked.sum())
        with workers(solving=bool(withheld.any()) or not self.processes.saved) as pool:
            for at, batch in observations.regions.batches(languages):
                region, rows = self.processes.turn_to(at, bool(withheld.any())), asking[batch]
                queries = Queries(region, [languages[x] for x in batch], columns[rows])
                found = self.processes.evidence(
                    queries, asked[rows], withheld, pool, forgetting=True
                )
                for evidence in found:
                    span = observations.encoding.span(evidence.target)
                    distributions[rows[evidence.rows], span] = correct(self.networks, evidence).T
                    self.progress(done := done + len(evidence.rows), cells)
        return distributions

    def explain(self, question: Task, language: int, feature: int, value: int) -> list[str]:
        return self._explainer.explain(question, language, feature, value)

    def save(self, folder: Path) -> None:
        tensors = self.processes.tensors()
        for at, network in enumerate(self.networks):
            tensors |= {f"weights.{at}.{layer}": x for layer, x in enumerate(network.weights)}
            tensors |= {f"biases.{at}.{layer}": x for layer, x in enumerate(network.biases)}
        description = {
            "format_version": FORMAT_VERSION,
            "database": self.observations.fingerprint(),
            "parameters": asdict(self.processes.parameters),
            "networks": len(self.networks),
            "inputs": self.inputs,
        }
        folder.mkdir(parents=True, exist_ok=True)
        save_file(tensors, folder / _TENSORS)
        (folder / _DESCRIPTION).write_text(json.dumps(description, indent=2) + "\n", "utf-8")

    @classmethod
    def load(cls, folder: Path, database: Task, without: Collection[str]) -> StackedModel:
        observations = Observations(database, without)
        description = json.loads((folder / _DESCRIPTION).read_text("utf-8"))
        if (added := _ADDED_SINCE.get(description["format_version"])) is None:
            raise InputError("another version of walsbench saved this model", folder)
        if description["database"] != observations.fingerprint():
            raise InputError("this model was fitted to other data, or with other settings", folder)
        tensors, layers = load_file(folder / _TENSORS), range(len(HIDDEN) + 1)
        networks = [
            Network(
                [tensors[f"weights.{at}.{layer}"] for layer in layers],
                [tensors[f"biases.{at}.{layer}"] for layer in layers],
            )
            for at in range(description["networks"])
        ]
        parameters = Parameters(**(added | description["parameters"]))
        processes = Processes(observations, parameters, tensors)
        return cls(processes, networks, description["inputs"])

    def _withheld(self, question: Task) -> Mask:
        """The database's cells that the question hides or changes."""
        database = self.observations.database
        rows = {language.code: row for row, language in enumerate(database.languages)}
        withheld = np.zeros(database.known.shape, bool)
        for language, shown in zip(question.languages, question.known, strict=True):
            if (row := rows.get(language.code)) is not None:
                withheld[row] |= shown != database.known[row]
        return withheld & self.observations.known

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.observations)
