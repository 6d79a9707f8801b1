//! One component, with all that lies beyond it already valued: the value of each of its states, bounded from both sides.

use std::ops::Range;

/// A value is taken to be found once it is known to this part of itself.
const PRECISION: f64 = 1e-13;
/// Iteration stops at this change in a sweep, and then bounds this far away must hold.
const SETTLED: f64 = 1e-14;
const BOUNDS: f64 = 1e-11;
/// What rounding may move a sum by.
const ROUNDING: f64 = 2e-15;
/// A value beyond this grows without end.
const BOUNDLESS: f64 = 1e18;
/// No root needs more probes than so many doublings and halvings.
const MOST_PROBES: usize = 300;

/// A choice, as the component sees it.
pub(super) struct LocalChoice {
    /// Its position in the graph.
    pub choice: u32,
    /// Its reward, and the values of the states beyond, each by its chance.
    pub constant: f64,
    /// The chance that it leaves the component.
    pub leak: f64,
    /// The chance that it does so, and that the fight then never ends.
    pub endless: f64,
    pub edges: Range<u32>,
}

/// A state's choices, and 1 or -1 as its chooser wants more or less.
pub(super) struct LocalState {
    pub choices: Range<u32>,
    pub sign: f64,
}

/// A strongly connected component, or what is left of one where only some choices are allowed.
#[derive(Default)]
pub(super) struct Cycle {
    pub states: Vec<LocalState>,
    pub choices: Vec<LocalChoice>,
    /// Each transition within it: the position of its state, and its chance.
    pub edges: Vec<(u32, f64)>,
    /// Whether some cycle passes the last state, and whether some passes it by.
    pub returns_to_last: bool,
    pub returns_elsewhere: bool,
    /// For each state, its value less a guess at the last one's, and its chance to leave before it comes to that.
    probed: Vec<[f64; 2]>,
}

impl Cycle {
    pub fn clear(&mut self) {
        self.states.clear();
        self.choices.clear();
        self.edges.clear();
        (self.returns_to_last, self.returns_elsewhere) = (false, false);
    }

    #[inline(always)]
    pub fn choices_of(&self, state: &LocalState) -> &[LocalChoice] {
        &self.choices[state.choices.start as usize..state.choices.end as usize]
    }

    #[inline(always)]
    pub fn edges_of(&self, choice: &LocalChoice) -> &[(u32, f64)] {
        &self.edges[choice.edges.start as usize..choice.edges.end as usize]
    }

    /// The part of a choice's mean that lies within the component, whose states have these `values`.
    #[inline(always)]
    pub fn within(&self, choice: &LocalChoice, values: &[f64]) -> f64 {
        self.edges_of(choice).iter().map(|&(to, chance)| chance * values[to as usize]).sum()
    }

    /// The value of a state's best choice.
    #[inline(always)]
    fn best(&self, state: &LocalState, values: &[f64]) -> f64 {
        let worth = |choice: &LocalChoice| state.sign * (choice.constant + self.within(choice, values));
        state.sign * self.choices_of(state).iter().map(worth).fold(f64::NEG_INFINITY, f64::max)
    }

    /// Fills `values`, where a fight that stays here for ever is worth `endless`. `sweeps` are those that are left to
    /// spend, and the result is whether they sufficed.
    pub fn solve(&mut self, endless: f64, values: &mut Vec<f64>, sweeps: &mut usize) -> bool {
        values.clear();
        values.resize(self.states.len(), endless);
        if self.returns_elsewhere {
            return self.iterate(values, sweeps);
        }
        let mut unknown = self.states.len();
        if self.returns_to_last {
            unknown -= 1;
            values[unknown] = self.value_of_last(endless);
        }
        for (position, state) in self.states[..unknown].iter().enumerate() {
            values[position] = self.best(state, values);
        }
        true
    }

    /// Where every cycle passes the last state, its value is the root of a falling, piecewise linear function. Newton's
    /// method finds it within a bracket. If many values are roots, it is the one nearest to that of an `endless` fight.
    fn value_of_last(&mut self, endless: f64) -> f64 {
        let (mut at, [mut excess, mut leak]) = (endless, self.probe(endless));
        if excess == 0.0 || !excess.is_finite() {
            return endless + excess;
        }
        let way = excess.signum();
        let (mut short, mut past) = (endless, way * f64::INFINITY);
        for _ in 0..MOST_PROBES {
            let guess = match at + excess / leak {
                root if leak > 0.0 && way * (root - short) >= 0.0 && way * (past - root) > 0.0 => root,
                _ if past.is_infinite() => short + way + 2.0 * (short - endless),
                _ => short.midpoint(past),
            };
            if guess.abs() > BOUNDLESS {
                return way * f64::INFINITY;
            }
            // Just short of a root, a choice that gets there beats one that only stays.
            let margin = PRECISION * guess.abs().max(endless.abs());
            at = guess - way * margin;
            [excess, leak] = self.probe(at);
            if leak > 0.0 && (at + excess / leak - guess).abs() <= margin {
                return at + excess / leak;
            }
            *(if way * excess > 0.0 { &mut short } else { &mut past }) = at;
            if way * (past - short) <= 4.0 * margin {
                break;
            }
        }
        short.midpoint(past)
    }

    /// How far the last state's value exceeds a `guess` at what it is worth to come back to, and the chance of not doing so.
    fn probe(&mut self, guess: f64) -> [f64; 2] {
        let mut probed = std::mem::take(&mut self.probed);
        probed.clear();
        for state in &self.states {
            let mut best = [f64::NAN, 0.0];
            for choice in self.choices_of(state) {
                let [mut excess, mut leak] = [choice.constant - choice.leak * guess, choice.leak];
                for &(to, chance) in self.edges_of(choice) {
                    let [its_excess, its_leak] = probed.get(to as usize).copied().unwrap_or_default();
                    (excess, leak) = (excess + chance * its_excess, leak + chance * its_leak);
                }
                if best[0].is_nan() || state.sign * excess > state.sign * best[0] {
                    best = [excess, leak];
                }
            }
            probed.push(best);
        }
        self.probed = probed;
        self.probed[self.states.len() - 1]
    }

    /// Optimistic value iteration, after Hartmanns and Kaminski: Gauss-Seidel sweeps until little changes, and then a
    /// bound on each side, which is proven once a sweep moves none of its values outward.
    fn iterate(&self, values: &mut [f64], sweeps: &mut usize) -> bool {
        let (mut settled, at_first) = (SETTLED, *sweeps);
        while let Some([fall, rise]) = self.sweep(values, sweeps) {
            if fall.max(rise) > settled {
                continue;
            }
            let (floor, patience) = (floor_of(values), at_first - *sweeps);
            let mut holds = |side: usize| {
                let way = if side == 0 { -BOUNDS } else { BOUNDS };
                let moved =
                    |value: f64| if value.is_finite() { value + way * (value.abs() + floor) } else { value };
                let mut bound: Vec<f64> = values.iter().copied().map(moved).collect();
                (0..patience)
                    .map_while(|_| self.sweep(&mut bound, sweeps))
                    .any(|moves| moves[side] <= ROUNDING)
            };
            if holds(0) && holds(1) {
                return true;
            }
            settled = (settled / 2.0).max(ROUNDING);
        }
        false
    }

    /// Updates each value in turn, if any of the `sweeps` is left. Returns the most that one fell and rose, each as a
    /// part of itself.
    fn sweep(&self, values: &mut [f64], sweeps: &mut usize) -> Option<[f64; 2]> {
        *sweeps = sweeps.checked_sub(1)?;
        let (floor, mut moves) = (floor_of(values), [0.0_f64; 2]);
        for (position, state) in self.states.iter().enumerate() {
            let value = self.best(state, values);
            let old = std::mem::replace(&mut values[position], value);
            if value != old {
                let part = ((value - old).abs() / (value.abs() + floor)).min(1.0);
                moves[usize::from(value > old)] = moves[usize::from(value > old)].max(part);
            }
        }
        Some(moves)
    }
}

/// Values below this need not have digits of their own.
fn floor_of(values: &[f64]) -> f64 {
    1e-3 * values.iter().filter(|value| value.is_finite()).fold(0.0, |most: f64, value| most.max(value.abs()))
}
