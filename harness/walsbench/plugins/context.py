"""What a system gets besides the task."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from walsbench.files.cache import Cache


class Call(NamedTuple):
    """One call to a service, such as a language model."""

    input_tokens: int
    output_tokens: int


def cache_of(system_name: str) -> Cache:
    """A system's cache. Its keys are its own, so another system's results are never served."""
    return Cache("systems", scope=system_name)


def say_on_stderr(message: str) -> None:
    print(message, file=sys.stderr)


@dataclass(frozen=True)
class Context:
    """What one run gives a system besides the task."""

    seed: int = 0
    progress: Callable[[float, float], None] = lambda done, total: None
    """Call it with the work done and the total, to move the progress bar."""
    say: Callable[[str], None] = lambda message: None
    """Tell the user something now, such as how long the run will take."""
    checkpoints: Path | None = None
    """A folder, not yet made, that outlives an interrupted run and is handed to its resumption."""
    notes: dict[str, Any] = field(default_factory=dict)
    """Plain facts to keep in the run's record."""
    cache: Cache = field(default_factory=lambda: cache_of(""))
    """Results that outlive the run and edits to the code: `cache.remember(key, compute)`."""
    calls: list[Call] = field(default_factory=list)
    """What `count_call` has counted."""

    def count_call(self, input_tokens: int = 0, output_tokens: int = 0) -> None:
        """Count a call that the answers rest on, cached or not. Any thread may do so."""
        self.calls.append(Call(int(input_tokens), int(output_tokens)))

    def __reduce__(self) -> tuple[Callable[[], "Context"], tuple[()]]:
        """The copy in a process pool's worker has no progress bar, and its counts stay there."""
        shared: dict[str, Any] = {"checkpoints": self.checkpoints, "cache": self.cache}
        return partial(Context, self.seed, say=say_on_stderr, **shared), ()
