"""A corpus in memory: each language's lines in three parts, and a count of what was left out."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from walsbench import InputError
from walsbench.toolkit import closest_iso_code, progress_bar
from walsbench_systems.text.layouts import corpus_files
from walsbench_systems.text.lines import LONGEST, SHORTEST, Lines

PARTS = ("train", "dev", "test")
_SHARES = ("test", "test", "dev", *["train"] * 17)
_BYTE_LIMIT = 8 * 2**30

Parts = dict[str, Lines]


@dataclass
class Corpus:
    texts: dict[str, Parts] = field(default_factory=dict)
    """By language code."""
    dropped: Counter[str] = field(default_factory=Counter)
    """How many files, languages or lines were left out, by the reason."""
    examples: dict[str, str] = field(default_factory=dict)
    """For some of those reasons, a file that it applied to."""
    longest: Counter[str] = field(default_factory=Counter)
    """The bytes of each part's longest line, dropped ones included."""
    size: int = 0
    checksum: int = 0

    def add(self, code: str, lines: Iterable[str], part: str | None = None) -> None:
        """Without a `part`, a line's own text decides it, so that its copies go with it."""
        self.checksum = zlib.crc32(f"{code} {part}".encode(), self.checksum)
        for line in lines:
            data = line.encode()
            chosen = part or _SHARES[zlib.crc32(data) % len(_SHARES)]
            if len(data) > self.longest[chosen]:
                self.longest[chosen] = len(data)
            if len(line) < SHORTEST:
                self.dropped[f"lines under {SHORTEST} characters"] += 1
            elif len(line) > LONGEST:
                self.dropped[f"lines over {LONGEST} characters"] += 1
            else:
                if code not in self.texts:
                    self.texts[code] = {name: Lines() for name in PARTS}
                self.texts[code][chosen].append(data)
                self.checksum = zlib.crc32(data, self.checksum)
            self.size += len(data)
            if self.size > _BYTE_LIMIT:
                raise InputError(f"The corpus is too large: the limit is {_BYTE_LIMIT:,} bytes.")

    def losses(self) -> list[str]:
        """What was left out, in words."""
        such = {reason: f" (such as {name})" for reason, name in self.examples.items()}
        return [
            f"Dropped {why}: {n:,}{such.get(why, '')}" for why, n in sorted(self.dropped.items())
        ]


def whole_text(parts: Parts) -> list[str]:
    """As much of a language's text as its profile needs."""
    return [
        line
        for part, most in zip(PARTS, (170, 10, 20), strict=True)
        for line in parts[part].sample(most)
    ]


def read_corpus(name: str, wanted: Iterable[str]) -> Corpus:
    """The text of the languages with these ISO 639-3 codes, the best described first."""
    corpus, files, codes = Corpus(), corpus_files(name), dict.fromkeys(wanted)
    left_out: defaultdict[str, dict[str, str]] = defaultdict(dict)
    with progress_bar("Reading the corpus") as report:
        for done, file in enumerate(files):
            report(done, len(files))
            if file.passed_over:
                left_out[file.passed_over][str(file.path)] = file.path.name
            elif code := closest_iso_code(file.code, codes):
                size = corpus.size
                corpus.add(code, file.lines(), file.part)
                if corpus.size == size:
                    left_out["files without text"][str(file.path)] = file.path.name
            else:
                left_out["languages whose code has no known features"][file.code] = file.path.name
    for reason, names in left_out.items():
        corpus.dropped[reason], corpus.examples[reason] = len(names), min(names.values())
    return corpus
