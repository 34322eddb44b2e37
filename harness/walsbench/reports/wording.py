"""Phrases and figures that the tables, the page and the figures spell alike."""

from string import ascii_lowercase

from walsbench.metrics.intervals import Estimate
from walsbench.ranking.leaderboard import Entrant, Leaderboard, Published, Rank, Ranked
from walsbench.ranking.published import SOURCE

OUTCOME = "A system wins where it alone beats all others, and ties where it is joint best."
TEST = "(paired permutation test, p < 0.05 after Holm's correction)"
NOTHING_RANKED = "No entry is ranked yet."
_LONGEST_HEADING = 40  # characters
_ARROWS = {1: "↑", -1: "↓"}
_PARTS = {"area": "topic", "macroarea": "macro-area", "known": "known features"}


def part_name(by: str) -> str:
    """What people call the parts of a breakdown."""
    return _PARTS.get(by, by)


def measure(by: str) -> str:
    return "Mean accuracy of the languages" if by == "group" else "Accuracy"


def method(board: Leaderboard) -> list[str]:
    """How to read the ranking."""
    notes = [
        f"{board.macro_method} Micro is over the {board.cells:,} scored cells. "
        f"Intervals resample the {board.languages:,} languages."
    ]
    if board.repeated:
        counts = [system.runs for system in board.systems]
        runs = " to ".join(map(str, sorted({min(counts), max(counts)})))
        notes.append(
            f"Scores are means over {runs} runs, and sd is their standard deviation. "
            "A language counts once, however many runs it is in."
        )
    if board.comparisons:
        ranks = "" if board.baselines else " Ranks are those that the tests allow."
        notes.append(f"{meaning_of_marks(board)} {TEST}.{ranks}")
    return notes


def marks(rank: Rank) -> str:
    """What follows a score: † below the best, or an arrow for each baseline that differs."""
    if not rank.against:
        return "†" * rank.significant
    directions = zip(rank.against.values(), _letters(len(rank.against)), strict=True)
    return "".join(_ARROWS[direction] + letter for direction, letter in directions if direction)


def meaning_of_marks(board: Leaderboard) -> str:
    if not board.baselines:
        return "† is below its track's best"
    names = [board.display_names[name] for name in board.baselines]
    if len(names) > 1:
        names = [f"{x} ({letter})" for x, letter in zip(names, _letters(len(names)), strict=True)]
    return f"↑ is above and ↓ is below the baseline {' or '.join(names)}"


def _letters(baselines: int) -> list[str]:
    """What tells several baselines apart."""
    if baselines == 1:
        return [""]
    return [ascii_lowercase[at % 26] * (1 + at // 26) for at in range(baselines)]


def closing_notes(board: Leaderboard) -> list[str]:
    """What ends a report."""
    date = board.date and f"This board is from {board.date:%Y-%m-%d %H:%M} UTC."
    return [note for note in (board.withheld, date, board.signature) if note]


def published_notes(board: Leaderboard) -> list[str]:
    notes = [f"Published figures are from {SOURCE}; ~ marks one read off a chart."]
    if any(system.name == "nuig" for system in board.systems):
        notes.append(
            "Our nuig also trains on dev, which holds languages of the held-out genera. "
            "Without dev its macro accuracy is about that of frequency."
        )
    return notes


def unanswered(system: Entrant) -> str:
    return f"{system.missing:,} of {system.asked:,} cells unanswered"


def marked_name(system: Ranked) -> str:
    """With ‡ if it left cells unanswered."""
    return system.display_name + " ‡" * bool(system.missing)


def shortened(name: str, most: int = _LONGEST_HEADING) -> str:
    """Without its middle if it is too long, since names often differ only at their ends."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def interval(score: Estimate) -> str:
    return f"{score.low:.3f}–{score.high:.3f}"


def signed_interval(low: float, high: float) -> str:
    return f"{low:+.3f} to {high:+.3f}"


def rank_range(rank: Rank) -> str:
    return f"{rank.best}" if rank.best == rank.worst else f"{rank.best}–{rank.worst}"


def percent(share: float) -> int:
    """Halves round up, even those that floating point holds as a little less."""
    return int(100 * share + 0.5 + 1e-9)


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def published_micro(result: Published) -> str:
    return f"{'~' * result.micro_from_chart}{result.micro}"
