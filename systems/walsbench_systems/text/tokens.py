"""Lines as integers, for the embeddings of section 4.1. Zero is padding."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from walsbench_systems.text.settings import NetworkSettings

_END, _BYTE_IDS = 257, 258  # a byte's id is its value plus one
_MIXER = np.uint64(0x9E3779B97F4A7C15)

Ids = NDArray[np.int64]


def vocabulary(settings: NetworkSettings) -> int:
    return _BYTE_IDS if settings.embedding.startswith("byte") else settings.buckets + 1


def tokens(lines: Sequence[str], settings: NetworkSettings) -> Ids:
    """[lines, time, k]. The embedding of a time step is the mean of those of its k ids."""
    _, n = settings.sizes
    if settings.embedding == "bytes":
        return _padded([_bytes(line) for line in lines])[..., None]
    if settings.embedding == "byte_ngrams":
        return _padded([_byte_ngrams(_bytes(line), n) for line in lines])
    grams = hashed_ngrams(lines, n, settings.buckets)
    if settings.embedding == "char_ngrams":
        return _padded([row[row > 0] for row in grams])[..., None]
    return grams  # char_bags: the n-grams that start at one character share a time step


def hashed_ngrams(lines: Sequence[str], n: int, buckets: int) -> Ids:
    """[lines, characters, n]: from 1 to `buckets`, for the 1 to n characters that start at each."""
    points = np.array(lines)[:, None].view(np.uint32).astype(np.uint64)
    points, width = np.pad(points, ((0, 0), (0, n))), points.shape[1]
    hashes, grams = np.zeros((len(lines), width), np.uint64), []
    for k in range(n):
        last = points[:, k : k + width]
        hashes = (hashes ^ (hashes >> np.uint64(29)) ^ last) * _MIXER
        grams.append(((hashes >> np.uint64(32)).astype(np.int64) % buckets + 1) * (last > 0))
    return np.stack(grams, axis=-1)


def _bytes(line: str) -> Ids:
    return np.append(np.frombuffer(line.encode(), np.uint8).astype(np.int64) + 1, _END)


def _byte_ngrams(ids: Ids, n: int) -> Ids:
    """A row for each run of 1 to n bytes, ordered by start and then by length."""
    windows = sliding_window_view(np.pad(ids, (0, n - 1)), n)
    grams: Ids = (windows[:, None] * np.tri(n, dtype=np.int64))[windows > 0]
    return grams


def _padded(rows: Sequence[Ids]) -> Ids:
    padded = np.zeros((len(rows), max(map(len, rows)), *rows[0].shape[1:]), np.int64)
    for at, row in enumerate(rows):
        padded[at, : len(row)] = row
    return padded
