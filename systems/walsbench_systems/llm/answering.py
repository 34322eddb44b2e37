"""From a task to a call for each asked cell, and from the replies to a prediction."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing

import numpy as np

from walsbench import Context, Prediction, Task, WalsbenchError
from walsbench_systems.llm.endpoint import Endpoint, Reply
from walsbench_systems.llm.prompts import Prompts
from walsbench_systems.llm.replies import value_named

_PATIENCE = 20
"""After so many replies, of which none named a value, no more are paid for."""


def answer(task: Task, prompts: Prompts, endpoint: Endpoint, context: Context) -> Prediction:
    """A cell whose reply names no legal value gets its feature's commonest, and is counted."""
    encoding = task.encoding
    values = np.tile(encoding.commonest(), (len(task.languages), 1))
    cells: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)

    def every_prompt() -> Iterator[str]:
        """One at a time, so that a table far past the cap is refused at once."""
        for language, feature in np.argwhere(task.asked & (encoding.sizes > 1)).tolist():
            prompt = prompts.about(language, feature)
            cells[prompt].append((language, feature))
            yield prompt

    cached = endpoint.look_up(every_prompt(), context)
    unusable, requests_before = list[Reply](), endpoint.requests
    with closing(endpoint.replies(cached, context)) as replies:
        for done, (prompt, reply) in enumerate(replies, 1):
            context.count_call(reply.input_tokens, reply.output_tokens)
            context.progress(done, len(cells))
            languages, features = zip(*cells[prompt], strict=True)
            labels = task.features[features[0]].labels
            if (value := _value_of(reply, labels)) is None:
                unusable.append(reply)
            else:
                values[languages, features] = value
            if len(unusable) == done >= min(_PATIENCE, len(cells)):
                raise WalsbenchError(f"no reply names a legal value: {_describe(unusable)}")

    context.notes["requests"] = endpoint.requests - requests_before
    context.notes["replies_without_value"] = len(unusable)
    if unusable:
        share = f"{len(unusable):,} of {len(cells):,} replies"
        context.say(f"{share} name no legal value, so the commonest is used: {_describe(unusable)}")
    return Prediction(values)


def _value_of(reply: Reply, labels: Mapping[int, str]) -> int | None:
    """A reply that was cut off may be a thought without its tags, and so gives no answer."""
    return None if reply.cut_short else value_named(reply.text, labels)


def _describe(replies: list[Reply]) -> str:
    commonest, _ = Counter(reply.text for reply in replies).most_common(1)[0]
    example = f"one reads {commonest[:80]!r}" if commonest else "the commonest has no text"
    if cut_short := sum(reply.cut_short for reply in replies):
        advice = "Raise it with --set max_tokens=4096, or give none"
        return f"{example}, and max_tokens cut {cut_short:,} short. {advice}"
    return example
