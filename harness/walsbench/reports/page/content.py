"""What the page shows of a leaderboard, and where on its charts. Nothing else reaches the page."""

import math
from functools import cached_property
from typing import Any

from walsbench.reports.page.geometry import Axis, view_box
from walsbench.scoring.breakdowns import NOT_GIVEN, Row
from walsbench.scoring.disclosure import FEWEST, withheld_languages
from walsbench.scoring.leaderboard import Leaderboard
from walsbench.scoring.pool import METRICS, Pool
from walsbench.tasks.model import OTHER


class Content:
    def __init__(self, board: Leaderboard, pool: Pool) -> None:
        self.board, self.names = board, [row["name"] for row in board.systems]
        self.tasks = [split.task for split in pool.splits]
        self.languages = {x.code: x for task in self.tasks for x in task.languages}
        of_languages = [by for by in board.breakdowns if by not in ("feature", "area", "language")]
        self.withheld = withheld_languages(pool, of_languages)
        self.parts = {by: self._parts(by) for by in board.breakdowns}

    def _parts(self, by: str) -> list[Row]:
        """A breakdown's rows, with accuracies in the order of the systems, or none if withheld."""
        areas = {x.name: x.area for task in self.tasks for x in task.features}
        rows = []
        for part in self.board.breakdowns[by]:
            label = part[by]
            row = {"label": label, "name": label, "about": "", "cells": part["cells"]}
            if by == "feature":
                row |= {"name": label.replace("_", " "), "about": areas[label]}
            elif by == "language":
                language = self.languages[label]
                row |= {"name": language.name or label, "about": language.genus or language.family}
            hidden = by != "feature" and part["cells"] < FEWEST
            hidden |= by == "language" and label in self.withheld
            row["accuracy"] = [] if hidden else [round(x, 4) for x in part["accuracy"].values()]
            rows.append(row | {"thin": part["thin"], "languages": part["languages"]})
        return [] if [row["label"] for row in rows] == [NOT_GIVEN] else rows

    @cached_property
    def axis(self) -> Axis:
        """The ranking's, around every interval and published figure."""
        keys = [f"{metric}_{end}" for metric in METRICS for end in ("low", "high")]
        ends = [row[key] for row in self.board.systems for key in keys]
        return Axis(ends + [row[metric] for row in self.board.published for metric in METRICS])

    @cached_property
    def map(self) -> Row:
        """An equirectangular map in degrees, and a view of the whole and of each held-out group."""
        places = {
            code: (round((x.longitude + 180) % 360 - 180, 2), round(-x.latitude, 2))
            for code, x in self.languages.items()
            if math.isfinite(x.latitude + x.longitude)
        }
        rows = [row | {"index": at} for at, row in enumerate(self.parts["language"])]
        dots = [row | {"place": places[row["label"]]} for row in rows if row["label"] in places]
        if not dots:
            return {}
        groups: dict[str, list[tuple[float, float]]] = {}
        for task in self.tasks:
            for language, group in zip(task.languages, task.groups, strict=True):
                if group != OTHER and language.code in places:
                    groups.setdefault(group, []).append(places[language.code])
        views = {group: view_box(members, 0.3) for group, members in sorted(groups.items())}
        base = sorted({(round(x, 1), round(y, 1)) for x, y in places.values()})
        return {
            "whole": view_box(base, 0.02),
            "views": views,
            "base": "".join(f"M{x:g} {y:g}h0" for x, y in base),
            "dots": sorted(dots, key=lambda dot: (bool(dot["accuracy"]), -dot["cells"])),
        }

    @property
    def data(self) -> dict[str, Any]:
        """What the script reads."""
        at = {name: index for index, name in enumerate(self.names)}
        tests: dict[str, dict[str, list[float]]] = {metric: {} for metric in METRICS}
        for test in self.board.comparisons:
            figures = [round(test[key], 5) for key in ("difference", "low", "high", "p_corrected")]
            tests[test["metric"]][f"{at[test['a']]} {at[test['b']]}"] = figures
        parts = {by: self.parts[by] for by in ("feature", "language")}
        return {"systems": self.names, "tests": tests, **parts}
