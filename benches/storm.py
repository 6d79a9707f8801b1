"""The model checker Storm on the potion duel. Prints the seconds to build and solve it, and the best win chance."""

import sys
import tempfile
import time
from collections import Counter
from fractions import Fraction
from itertools import product

import stormpy  # type: ignore[import-not-found, unused-ignore]


def dice(count: int, sides: int, bonus: int) -> Counter[int]:
    return Counter(sum(faces) + bonus for faces in product(range(1, sides + 1), repeat=count))


def damages(needed: int, bonus: int) -> dict[int, Fraction]:
    """The chance of each damage of a d20 attack with a d8, where a 20 doubles the die."""
    chances = {0: Fraction(needed - 1, 20)}
    for faces, ways in [(20 - needed, dice(1, 8, bonus)), (1, dice(2, 8, bonus))]:
        for damage, count in ways.items():
            chances[damage] = chances.get(damage, Fraction(0)) + Fraction(faces * count, 20 * ways.total())
    return chances


def model(hp: int) -> str:
    def blow(target: str, needed: int, bonus: int) -> str:
        return " + ".join(
            f"{chance}:({target}'=max({target}-{damage},0))&(turn'=1-turn)"
            for damage, chance in damages(needed, bonus).items()
        )

    potion = " + ".join(
        f"{count}/16:(hero'=min(hero+{healed},{hp}))&(potions'=potions-1)&(turn'=1)"
        for healed, count in dice(2, 4, 2).items()
    )
    return f"""mdp
        formula going = hero>0 & foe>0;
        module duel
            hero : [0..{hp}] init {hp};
            foe : [0..{hp}] init {hp};
            potions : [0..3] init 3;
            turn : [0..1] init 0;
            [attack] going & turn=0 -> {blow("foe", 10, 3)};
            [power] going & turn=0 -> {blow("foe", 15, 13)};
            [drink] going & turn=0 & potions>0 -> {potion};
            [answer] going & turn=1 -> {blow("hero", 12, 3)};
            [over] !going -> true;
        endmodule"""


if __name__ == "__main__":
    with tempfile.NamedTemporaryFile("w", suffix=".prism") as file:
        file.write(model(int(sys.argv[1])))
        file.flush()
        start = time.perf_counter()
        program = stormpy.parse_prism_program(file.name)
        properties = stormpy.parse_properties("Pmax=? [F foe=0]", program)
        built = stormpy.build_model(program, properties)
        win = stormpy.model_checking(built, properties[0]).get_value(built.initial_states[0])
        print(time.perf_counter() - start, win)
