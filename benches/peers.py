"""NumPy and icepool on the benchmark's work. Prints the seconds taken and the miss chance found."""

import sys
import time
from collections.abc import Callable

import icepool
import numpy as np

TRIALS = 20_000_000
# Small enough to stay in the cache, which is NumPy's quickest.
BATCH = 100_000
TO_HIT, EVASION = 140, 90 * 125 // 100


def numpy_elin() -> float:
    rng = np.random.Generator(np.random.SFC64(1))

    def below(count: int) -> np.typing.NDArray[np.uint16]:
        return rng.integers(count, size=BATCH, dtype=np.uint16)

    misses = crits = 0
    for _ in range(TRIALS // BATCH):
        tested = below(20) != 0
        missed = tested & ((below(20) == 0) | (below(TO_HIT) < below(EVASION)))
        misses += int(np.count_nonzero(missed))
        crits += int(np.count_nonzero(tested & ~missed & ((below(5000) < 10) | (below(200) < 5))))
    return misses / TRIALS


def icepool_elin() -> float:
    def either(chance: icepool.Die[bool], then: str, otherwise: icepool.Die[str]) -> icepool.Die[str]:
        return chance.if_else(then, otherwise)

    landed = either(icepool.coin(10, 5000), "crit", icepool.coin(5, 200).if_else("crit", "hit"))
    tested = either(icepool.d(TO_HIT) < icepool.d(EVASION), "miss", landed)
    attack = either(icepool.coin(1, 20), "hit", either(icepool.coin(1, 20), "miss", tested))
    return float(attack.probability("miss"))


def icepool_d20() -> float:
    def damage(die: int) -> icepool.Die[int] | int:
        if die == 20:
            return 2 @ icepool.d(8) + 3
        return icepool.d(8) + 3 if die >= 10 else 0

    return float(icepool.d(20).highest(2).map(damage).probability(0))


WORK: dict[str, Callable[[], float]] = {
    "numpy": numpy_elin,
    "icepool-elin": icepool_elin,
    "icepool-d20": icepool_d20,
}

if __name__ == "__main__":
    start = time.perf_counter()
    miss = WORK[sys.argv[1]]()
    print(time.perf_counter() - start, miss)
