"""Calls to the endpoint, through the official client, which also does the retrying."""

import json
import os
import threading
from collections.abc import Generator, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any, NamedTuple

import openai

from walsbench import Context, WalsbenchError

_NO_KEY = "none"  # the client insists on a key, and a server without keys ignores it
_LONGEST_MESSAGE = 300
_RESUMES = "The replies so far are cached, so running again resumes."


class Settings(NamedTuple):
    url: str
    model: str
    key_variable: str | None
    temperature: float | None
    max_tokens: int | None
    concurrency: int
    timeout: float
    retries: int
    max_calls: int


class Reply(NamedTuple):
    text: str
    cut_short: bool = False
    input_tokens: int = 0
    output_tokens: int = 0


class _NotSentError(openai.OpenAIError):
    """A request was held back, since the cap is reached or the run is ending."""


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.requests = 0
        """How many were sent, retries included."""
        self._key = os.environ.get(settings.key_variable or "", "").strip()
        self._counting, self._ending = threading.Lock(), threading.Event()
        self._client = openai.OpenAI(
            base_url=settings.url,
            api_key=self._key or _NO_KEY,
            timeout=settings.timeout,
            max_retries=settings.retries,
            http_client=openai.DefaultHttpxClient(event_hooks={"request": [self._count_request]}),
        )

    def look_up(self, prompts: Iterable[str], context: Context) -> dict[str, Reply | None]:
        """Each prompt's cached reply, if any. Raises as soon as the others are past the cap."""
        cached: dict[str, Reply | None] = {}
        left, needed = self.settings.max_calls - self.requests, 0
        for prompt in prompts:
            if prompt not in cached:
                data = context.cache.get(self._cache_key(prompt, context.seed))
                cached[prompt] = Reply(*json.loads(data)) if data else None
                needed += not data
            if needed > left:
                raise WalsbenchError(
                    f"it needs a call for each cell, and max_calls allows only {left:,} more. "
                    "Ask for fewer cells, or raise the cap with --set max_calls=N"
                )
        return cached

    def replies(
        self, cached: Mapping[str, Reply | None], context: Context
    ) -> Generator[tuple[str, Reply], None, None]:
        """Each prompt with its reply: first the cached ones, and then the others as they come."""
        needed = [prompt for prompt, reply in cached.items() if reply is None]
        context.say(f"{len(needed):,} calls to make, and {len(cached) - len(needed):,} cached")
        yield from ((prompt, reply) for prompt, reply in cached.items() if reply is not None)

        self._ending.clear()
        pool = ThreadPoolExecutor(self.settings.concurrency)
        try:
            futures = {pool.submit(self._ask, prompt, context): prompt for prompt in needed}
            for future in as_completed(futures):
                yield futures[future], future.result()
        finally:
            self._ending.set()
            pool.shutdown(cancel_futures=True)  # the replies in flight are paid for, so keep them

    def _request(self, prompt: str, seed: int) -> dict[str, Any]:
        settings = self.settings
        request = {
            "model": settings.model,
            "messages": [{"role": "user", "content": prompt}],
            "temperature": settings.temperature,
            "max_completion_tokens": settings.max_tokens,
            "seed": None if settings.temperature == 0 else seed,
        }
        return {name: value for name, value in request.items() if value is not None}

    def _cache_key(self, prompt: str, seed: int) -> object:
        return [self.settings.url.rstrip("/"), self._request(prompt, seed)]

    def _ask(self, prompt: str, context: Context) -> Reply:
        completions = self._client.chat.completions.with_raw_response
        try:
            response = completions.create(**self._request(prompt, context.seed))
        except openai.OpenAIError as error:
            raise WalsbenchError(self._explain(error)) from None
        if (reply := _reply_in(response.text)) is None:
            return Reply("")  # the server's fault and not the model's, so it is not kept
        context.cache.set(self._cache_key(prompt, context.seed), json.dumps(reply).encode())
        return reply

    def _count_request(self, request: object) -> None:
        with self._counting:
            if self._ending.is_set() or self.requests >= self.settings.max_calls:
                raise _NotSentError
            self.requests += 1

    def _explain(self, error: openai.OpenAIError) -> str:
        settings = self.settings
        if isinstance(error, _NotSentError) or isinstance(error.__cause__, _NotSentError):
            return f"with retries, it reached max_calls={settings.max_calls}. {_RESUMES}"
        if isinstance(error, openai.APITimeoutError):
            return f"{settings.url} did not answer within {settings.timeout:g} s. {_RESUMES}"
        if not isinstance(error, openai.APIStatusError):
            cause = self._without_key(str(error.__cause__ or error))
            return f"no connection to {settings.url}: {cause}. {_RESUMES}"
        said = " ".join(self._without_key(error.response.text).split())[:_LONGEST_MESSAGE]
        advice = _RESUMES
        if isinstance(error, openai.AuthenticationError):
            advice = f"Put its key in the variable {settings.key_variable or 'of key_variable'}."
        elif isinstance(error, openai.NotFoundError):
            advice = "Check the model's name, and the url, which usually ends in /v1."
        elif wait := error.response.headers.get("retry-after"):
            advice = f"It says Retry-After: {wait}. {_RESUMES}"
        return f"{settings.url} answered {error.status_code} ({said}). {advice}"

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "***") if self._key else text


def _reply_in(body: str) -> Reply | None:
    """The reply in a response's body, if that is a chat completion."""
    try:
        completion = json.loads(body)
        choice, usage = completion["choices"][0], completion.get("usage") or {}
        return Reply(
            text=str(choice["message"].get("content") or ""),
            cut_short=choice.get("finish_reason") == "length",
            input_tokens=int(usage.get("prompt_tokens") or 0),
            output_tokens=int(usage.get("completion_tokens") or 0),
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
