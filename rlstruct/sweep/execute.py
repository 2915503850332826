"""Carry out a plan: pilots and selections first, then the reported trials, computing only what is not stored."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from tqdm import tqdm

from rlstruct.core.errors import unknown
from rlstruct.core.trial import Cell
from rlstruct.sweep.dispatch import Workers
from rlstruct.sweep.experiment import Selection
from rlstruct.sweep.jobs import Block, Failure, Task
from rlstruct.sweep.plan import Option, Plan, Point
from rlstruct.sweep.store import Store


@dataclass
class Results:
    blocks: list[tuple[dict[str, Any], Block]] = field(default_factory=list)  # the reported trials, with labels
    pilots: list[dict[str, Any]] = field(default_factory=list)  # a row for each candidate of each selection
    failures: list[tuple[dict[str, Any], Failure]] = field(default_factory=list)
    trials: int = 0
    stored: int = 0  # of the trials, how many were found in the store


class Execution:
    """With no workers it is a dry run, which only counts."""

    def __init__(self, plan: Plan, store: Store, workers: Workers | None) -> None:
        self.plan, self.store, self.workers = plan, store, workers
        self.results = Results()
        self._asked: dict[str, int] = {}

    def run(self) -> Results:
        points = self.plan.points
        leading = [point.options for point in points]
        for screening in (True, False):
            leading = self._round(leading, screening)
        chosen = [(options[0], point.seeds) for options, point in zip(leading, points, strict=True)]
        self._compute((option, option.cell, seeds) for option, seeds in chosen)
        if self.workers is not None:
            self.results.blocks = [(o.labels, self.store.load(o.cell.key, seeds)) for o, seeds in chosen]
        return self.results

    def _round(self, leading: list[list[Option]], screening: bool) -> list[list[Option]]:
        rules = [_rule(point, screening) for point in self.plan.points]
        self._compute(
            (option, option.pilot, rule[1])
            for options, rule in zip(leading, rules, strict=True)
            for option in options
            if rule and option.pilot
        )
        return [self._rank(options, *rule) if rule else options for options, rule in zip(leading, rules, strict=True)]

    def _rank(self, options: list[Option], selection: Selection, seeds: int, keep: int) -> list[Option]:
        scores = np.array([self._score(option, selection.by, seeds) for option in options])
        order = np.argsort(scores if selection.pick == "lowest" else -scores, kind="stable")  # NaN goes last
        self.results.pilots += [
            options[i].labels | {"seeds": seeds, "by": selection.by, "mean": scores[i], "kept": place < keep}
            for place, i in enumerate(order)
        ]
        return [options[i] for i in order[:keep]]

    def _score(self, option: Option, by: str, seeds: int) -> float:
        """The mean over pilot seeds of each trial's last row; NaN if any trial failed or was infeasible."""
        assert option.pilot is not None
        columns = self.store.load(option.pilot.key, seeds).columns
        last = np.diff(columns["seed"], append=-1) != 0
        if last.sum() < seeds or np.any(columns.get("infeasible", 0) == 1):
            return np.nan
        if by not in columns:
            raise unknown("column to select by", by, columns)
        return float(columns[by][last].mean())

    def _compute(self, wanted: Iterable[tuple[Option, Cell, int]]) -> None:
        tasks, labels = [], {}
        for option, cell, seeds in wanted:
            asked = self._asked.get(cell.key, 0)
            if seeds > asked:
                self._asked[cell.key] = seeds
                missing = self.store.missing(cell.key, seeds)
                missing = [seed for seed in missing if seed >= asked] if asked else missing
                self.results.trials += seeds - asked
                self.results.stored += seeds - asked - len(missing)
                if missing:
                    tasks.append(Task(cell, missing))
                    labels[cell.key] = option.labels
        if self.workers is None or not tasks:
            return
        total = sum(len(task.seeds) for task in tasks)
        with tqdm(desc=self.plan.request.name, total=total, unit=" trials", leave=False, disable=None) as bar:
            for outcome in self.workers.run(tasks):
                self.store.save(outcome.blocks)
                self.results.failures += [(labels[failure.key], failure) for failure in outcome.failures]
                bar.update(outcome.trials)


def _rule(point: Point, screening: bool) -> tuple[Selection, int, int] | None:
    """The selection, the seeds and the number of survivors of a point's round, if it has that round."""
    selection = point.selection
    if selection is None:
        return None
    if not screening:
        return selection, selection.seeds, 1
    screen = selection.screen
    return (selection, screen.seeds, screen.keep) if screen and len(point.options) > screen.keep else None
