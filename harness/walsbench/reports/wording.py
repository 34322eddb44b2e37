"""Phrases and figures that the tables, the page and the figures spell alike."""

from walsbench.metrics.intervals import Estimate
from walsbench.ranking.leaderboard import Entrant, Leaderboard, Published, Rank, Ranked
from walsbench.ranking.published import SOURCE

OUTCOME = "A system wins where it alone beats all others, and ties where it is joint best."
NOTHING_RANKED = "No entry is ranked yet."
_LONGEST_HEADING = 40  # characters
_PARTS = {"macroarea": "macro-area", "known": "known features"}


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
        test = "(paired permutation test, p < 0.05 after Holm's correction)"
        notes.append(
            f"† differs from the baseline {test}."
            if board.baseline
            else f"† is below its track's best {test}. Ranks are those that the tests allow."
        )
    return notes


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
