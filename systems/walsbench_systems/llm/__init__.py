"""A language model behind any endpoint that speaks OpenAI's chat-completions protocol."""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING

import walsbench
from walsbench import Context, System

if TYPE_CHECKING:
    from walsbench_systems.llm.endpoint import Endpoint

_MOST_IN_FLIGHT = 256


class Llm(System):
    """A language model, shown a language's features and those of its relatives and neighbours."""

    url: str | None = None
    model: str | None = None
    key_variable: str | None = "OPENAI_API_KEY"
    # What a prompt shows besides the language's name.
    known_features: int = 100
    relatives: bool = True
    neighbours: int = 5
    # How the model replies. `None` leaves it to the endpoint.
    temperature: float | None = 0.0
    max_tokens: int | None = 256
    # How the endpoint is called.
    concurrency: int = 8
    timeout: float = 120.0
    retries: int = 5
    max_calls: int = 3000

    reads = ()
    presets = {"name-only": {"known_features": 0, "relatives": False, "neighbours": 0}}

    def __post_init__(self) -> None:
        if self.url and not self.url.startswith(("http://", "https://")):
            raise ValueError("url must start with http:// or https://")
        if self.url and not self.model:
            raise ValueError("name the endpoint's model with --set model=NAME")
        if (name := self.key_variable) and not (name.isupper() or name in os.environ):
            raise ValueError("key_variable takes the name of an environment variable, not a key")
        if not 1 <= self.concurrency <= _MOST_IN_FLIGHT:
            raise ValueError(f"concurrency must be from 1 to {_MOST_IN_FLIGHT}")
        if self.timeout <= 0 or (self.max_tokens is not None and self.max_tokens < 1):
            raise ValueError("timeout and max_tokens must be above 0")
        for name in ("known_features", "neighbours", "temperature", "retries", "max_calls"):
            if (getattr(self, name) or 0) < 0:
                raise ValueError(f"{name} cannot be negative")

    @property
    def resources(self) -> tuple[str, ...]:
        return (f"language model: {self.model}" if self.model else "a language model",)

    @property
    def deterministic(self) -> bool:
        return False  # endpoints promise no such thing, even at temperature 0

    @property
    def time_limit(self) -> float | None:
        return None  # each call has its own, and the calls are capped

    def skip_reason(self, task: walsbench.Task) -> str | None:
        return None if self.url else "it needs an endpoint: --set url=URL --set model=NAME"

    def predict(self, task: walsbench.Task, context: Context) -> walsbench.Prediction:
        from walsbench_systems.llm.answering import answer
        from walsbench_systems.llm.prompts import Prompts

        if reason := self.skip_reason(task):
            raise walsbench.UsageError(reason)
        prompts = Prompts(task, self.known_features, self.relatives, self.neighbours)
        return answer(task, prompts, self._endpoint, context)

    @cached_property
    def _endpoint(self) -> Endpoint:
        """One for all of a command's questions, so that the cap is on them together."""
        from walsbench_systems.llm.endpoint import Endpoint, Settings

        return Endpoint(Settings(**{name: getattr(self, name) for name in Settings._fields}))
