"""Phrases and figures that the tables and the page spell alike."""

from walsbench.scoring.breakdowns import Row
from walsbench.scoring.leaderboard import Leaderboard, rank_key
from walsbench.scoring.published import SOURCE

PUBLISHED = f"Published figures are from {SOURCE}; ~ marks one read off a chart."
OUTCOME = "A system wins where it alone beats all others, and ties where it is joint best."
PARTS = {"macroarea": "macro-area", "known": "known features"}
"""The breakdowns that people know by another name."""


def method(board: Leaderboard) -> list[str]:
    """How to read the ranking."""
    notes = [
        f"{board.macro_method} Micro is over the {board.cells:,} asked cells. "
        f"Intervals resample the {board.languages:,} languages."
    ]
    if board.repeated:
        fewest, *_, most = sorted(row["runs"] for row in board.systems * 2)
        runs = f"{fewest}" if fewest == most else f"{fewest} to {most}"
        notes.append(
            f"Scores are means over {runs} runs, and sd is their standard deviation. "
            "A language counts once, however many runs it is in."
        )
    if board.comparisons:
        test = "(paired permutation test, p < 0.05 after Holm's correction)"
        notes.append(
            f"† differs from {board.baseline} {test}."
            if board.baseline
            else f"† is below its track's best {test}. Ranks are those that the tests allow."
        )
    return notes


def interval(system: Row, metric: str) -> str:
    return f"{system[f'{metric}_low']:.3f}–{system[f'{metric}_high']:.3f}"


def rank_range(system: Row, metric: str) -> str:
    best, worst = (system[f"{rank_key(metric)}_{end}"] for end in ("best", "worst"))
    return f"{best}" if best == worst else f"{best}–{worst}"


def percent(share: float) -> int:
    """Halves round up, as in the page's script."""
    return int(100 * share + 0.5)


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def published_micro(row: Row) -> str:
    return f"{'~' * row['micro_from_chart']}{row['micro']}"
