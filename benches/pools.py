"""icepool on the rules in tests/reference/pools. Prints the seconds taken and the figure found.

icepool keeps what it has solved, so a process solves one roll, once.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import icepool
from icepool import d6, d8, d10


def keep(kept: int, count: int, die: icepool.Die[int]) -> float:
    return float(die.highest(count, kept).mean())


def risk() -> float:
    return float(d6.pool(3).sort_pair(">", d6.pool(2)).size().probability(2))


def attrition() -> float:
    losses = Losses()

    def lose(a: int, b: int, won: int, lost: int) -> tuple[int, int]:
        return a - lost, b - won

    def bout(a: int, b: int) -> icepool.Die[tuple[int, int]] | tuple[int, int]:
        if a == 0 or b == 0:
            return a, b
        return losses.evaluate(d6.pool(a), d6.pool(b)).map(lambda won, lost: lose(a, b, won, lost))

    left = icepool.Die([(4, 3)]).map(bout, repeat="inf")
    return float(left.marginals[1].probability(0))


class Losses(icepool.MultisetEvaluator[int, tuple[int, int]]):
    """The pairs that the first pool wins and loses. `lead` is how many more of its dice have been seen."""

    def initial_state(self, order: icepool.Order, *_: object, **__: object) -> tuple[int, int, int]:
        if order != icepool.Order.Descending:
            raise icepool.UnsupportedOrder
        return 0, 0, 0

    def next_state(self, state: Any, order: icepool.Order, outcome: int, /, *counts: int) -> tuple[int, int, int]:
        won, lost, lead = state
        first, second = counts
        return won + min(max(lead, 0), second), lost + min(max(-lead, 0), first), lead + first - second

    def final_outcome(self, final_state: Any, *_: object, **__: object) -> tuple[int, int]:
        return final_state[0], final_state[1]


def ten_again() -> float:
    die = d10.explode(depth=15).map(lambda total: total // 10 + (total % 10 >= 8))
    return float((8 @ die).probability(">=", 3))


def wild_die() -> float:
    return float(icepool.highest(d8.explode(depth=17), d6.explode(depth=20)).probability(">=", 10))


WORK: dict[str, Callable[[], float]] = {
    "keep-3-of-6": lambda: keep(3, 6, d10.explode(depth=4)),
    "keep-5-of-10": lambda: keep(5, 10, d10.explode(depth=4)),
    "keep-8-of-16": lambda: keep(8, 16, d10),
    "risk": risk,
    "attrition": attrition,
    "ten-again": ten_again,
    "wild-die": wild_die,
}

if __name__ == "__main__":
    start = time.perf_counter()
    figure = WORK[sys.argv[1]]()
    print(time.perf_counter() - start, figure)
