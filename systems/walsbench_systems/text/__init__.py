"""Typology from running text: the network of Gutkin, Merkulova and Jansche (2020), and n-grams."""

from __future__ import annotations

from typing import TYPE_CHECKING

import walsbench
from walsbench import Context
from walsbench_systems.neural import let_threads_sleep
from walsbench_systems.text.settings import NetworkSettings, NgramSettings, TextSettings

if TYPE_CHECKING:
    from walsbench_systems.text.model import TextModel


class TextSystem(TextSettings):
    """A system that answers from a model of text."""

    def model(self, table: walsbench.Task) -> TextModel:
        """An untrained model for these languages and features."""
        raise NotImplementedError

    def predict(self, task: walsbench.Task, context: Context) -> walsbench.Prediction:
        from walsbench_systems.text.answering import answer

        return answer(self, self.model, task, context)


class Text(NetworkSettings, TextSystem):
    """A convolutional and recurrent network that reads a language's text."""

    reads = ()

    def model(self, table: walsbench.Task) -> TextModel:
        let_threads_sleep()
        from walsbench_systems.text.network_model import NetworkModel

        return NetworkModel(self, table)


class Ngram(NgramSettings, TextSystem):
    """Kernel ridge regression on the character n-grams of a language's text."""

    reads = ()

    def model(self, table: walsbench.Task) -> TextModel:
        from walsbench_systems.text.ngram_model import NgramModel

        return NgramModel(self, table)
