"""Calls to the endpoint, through the official client, which also does the retrying."""

import json
import os
import re
import threading
from collections.abc import Generator, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import openai

from walsbench import Context, WalsbenchError

_NO_KEY = "none"  # the client insists on a key, and a server without keys ignores it
_LONGEST_MESSAGE = 300
_RESUMES = "The replies so far are cached, so running again resumes."
_OTHER_NAMES = {"max_tokens": "max_completion_tokens", "seed": "random_seed"}
"""What a field is called by a server that refuses it: by OpenAI's reasoning models, and by Mistral.

`max_tokens` is tried first, since Ollama ignores the other name without a word.
"""
_SETTINGS_BY_FIELD = {"temperature": "temperature", "max_(completion_)?tokens": "max_tokens"}
_REFUSALS = (openai.BadRequestError, openai.UnprocessableEntityError)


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
        self._renamed: dict[str, str] = {}
        self._address, _, query = settings.url.partition("?")  # a query may hold a key
        self._client = openai.OpenAI(
            base_url=self._address,
            default_query=dict(parse_qsl(query, keep_blank_values=True)),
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
                reply = Reply(*json.loads(data)) if data else None
                cached[prompt] = reply if reply and reply.text.strip() else None
                needed += cached[prompt] is None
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
            "max_tokens": settings.max_tokens,
            "seed": None if settings.temperature == 0 else seed,
        }
        return {name: value for name, value in request.items() if value is not None}

    def _cache_key(self, prompt: str, seed: int) -> object:
        """The limit goes by the name under which earlier releases cached their paid replies."""
        request = _with_names(self._request(prompt, seed), {"max_tokens": "max_completion_tokens"})
        return [self.settings.url.rstrip("/"), request]

    def _ask(self, prompt: str, context: Context) -> Reply:
        try:
            body = self._post(self._request(prompt, context.seed))
        except openai.OpenAIError as error:
            raise WalsbenchError(self._explain(error)) from None
        if (reply := _reply_in(body)) is None:
            raise WalsbenchError(
                f"{self._address} answered without a completion ({self._quoted(body)}). {_RESUMES}"
            )
        context.cache.set(self._cache_key(prompt, context.seed), json.dumps(reply).encode())
        return reply

    def _post(self, request: dict[str, Any]) -> str:
        """The response's body. A field that is refused goes by its other name from then on."""
        fields = _with_names(request, dict(self._renamed))
        model, messages = fields.pop("model"), fields.pop("messages")
        try:
            completions = self._client.chat.completions.with_raw_response
            return completions.create(model=model, messages=messages, extra_body=fields).text
        except _REFUSALS as error:
            refused = [
                x for x in _OTHER_NAMES if x in fields and _is_unknown(x, error.response.text)
            ]
            if not refused:
                raise
        self._renamed |= {field: _OTHER_NAMES[field] for field in refused}
        return self._post(request)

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
            return f"{self._address} did not answer within {settings.timeout:g} s. {_RESUMES}"
        if not isinstance(error, openai.APIStatusError):
            cause = self._without_key(str(error.__cause__ or error))
            return f"no connection to {self._address}: {cause}. {_RESUMES}"
        said, advice = self._quoted(error.response.text), _RESUMES
        if isinstance(error, openai.AuthenticationError):
            advice = f"Put its key in the variable {settings.key_variable or 'of key_variable'}."
        elif isinstance(error, openai.NotFoundError):
            advice = "Check the model's name, and the url, which usually ends in /v1."
        elif isinstance(error, _REFUSALS):
            advice = _advice_on_refusal(error.response.text)
        elif wait := error.response.headers.get("retry-after"):
            advice = f"It says Retry-After: {wait}. {_RESUMES}"
        return f"{self._address} answered {error.status_code} ({said}). {advice}"

    def _quoted(self, body: str) -> str:
        return " ".join(self._without_key(body).split())[:_LONGEST_MESSAGE]

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "***") if self._key else text


def _with_names(request: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    return {names.get(field, field): value for field, value in request.items()}


def _is_unknown(field: str, refusal: str) -> bool:
    """Whether a refusal is of the field itself, and not of its value."""
    says_unknown = re.search(
        r"unsupported.parameter|extra_forbidden|unrecogni[sz]ed", refusal, re.I
    )
    return bool(says_unknown and re.search(rf"\b{field}\b", refusal))


def _advice_on_refusal(refusal: str) -> str:
    for field, setting in _SETTINGS_BY_FIELD.items():
        if re.search(rf"\b{field}\b", refusal):
            return f"It refuses the setting {setting}: change it, or give --set {setting}=none."
    return "It refuses the request, so running again will not help."


def _reply_in(body: str) -> Reply | None:
    """The reply in a response's body, if that is a chat completion."""
    try:
        completion = json.loads(body)
        choice, usage = completion["choices"][0], completion.get("usage") or {}
        if completion.get("error") or choice.get("error") or choice.get("finish_reason") == "error":
            return None
        return Reply(
            text=_text_of(choice["message"].get("content") or ""),
            cut_short=choice.get("finish_reason") == "length",
            input_tokens=int(usage.get("prompt_tokens") or 0),
            output_tokens=int(usage.get("completion_tokens") or 0),
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def _text_of(content: Any) -> str:
    """Content may be a list of parts, some of which are the model's thinking."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type", "text") == "text")
    return str(content)
