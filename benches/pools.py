"""icepool on the rules in tests/reference/pools. Prints the seconds taken and the figure found.

icepool keeps what it has solved, so a process solves one roll, once.
"""

import sys
import time
from collections.abc import Callable
from functools import cache
from typing import Any, cast

import icepool
from icepool import d6, d8, d10


def keep(kept: int, count: int, die: icepool.Die[int]) -> float:
    return float(die.highest(count, kept).mean())


def risk() -> float:
    won = cast(icepool.Die[int], d6.pool(3).sort_pair(">", d6.pool(2)).size())
    return float(won.probability(2))


class Pairs(icepool.MultisetEvaluator[int, tuple[int, int]]):
    """The pairs that the first pool wins and loses. `lead` is how many more of its dice have been seen."""

    def initial_state(self, order: icepool.Order, /, *_: Any, **__: Any) -> tuple[int, int, int]:
        if order != icepool.Order.Descending:
            raise icepool.UnsupportedOrder
        return 0, 0, 0

    def next_state(self, state: Any, order: icepool.Order, outcome: int, /, *counts: int) -> Any:
        won, lost, lead = state
        first, second = counts
        return won + min(max(lead, 0), second), lost + min(max(-lead, 0), first), lead + first - second

    def final_outcome(self, *arguments: Any, **_: Any) -> tuple[int, int]:
        won, lost, _lead = arguments[0]
        return won, lost


def attrition() -> float:
    """Solving each bout once, and chaining them in floats, is quicker than icepool's own `map(repeat=…)`."""
    pairs = Pairs()

    @cache
    def first_wins(a: int, b: int) -> float:
        if a == 0 or b == 0:
            return float(b == 0)
        bout = cast(icepool.Die[tuple[int, int]], pairs.evaluate(d6.pool(a), d6.pool(b)))
        decisive = [(won, lost, ways) for (won, lost), ways in bout.items() if won + lost > 0]
        wins = sum(ways * first_wins(a - lost, b - won) for won, lost, ways in decisive)
        return wins / sum(ways for _, _, ways in decisive)

    return first_wins(4, 3)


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
