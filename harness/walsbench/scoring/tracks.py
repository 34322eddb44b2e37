"""The two tracks, and how people spell them."""

import re

TRACKS = ("constrained", "unconstrained")
_WORD_START = "(?<![a-z])"
_NEGATION = rf"{_WORD_START}(?:un|non|not)[\W_]*|(?<!r)un"  # `runconstrained` may be either
_TRACK = re.compile(rf"(?:({_NEGATION})|{_WORD_START})constrained(?![a-z])")


def named_track(text: str) -> str | None:
    """The track that a name spells, as in `run_unconstrained` or `myUn-constrained`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    negations = [match[1] for match in _TRACK.finditer(words)]
    return TRACKS[any(negations)] if negations else None
