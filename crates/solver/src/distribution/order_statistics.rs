//! Order statistics: the best or worst of several `uniform` rolls.

use hitcurve_data::value::Value;
use hitcurve_rules::ops::Binary;

use super::continuous::{ContinuousRoll, Pick};
use super::dice::binomial;
use super::possible::Possible;
use crate::budget::{CONTINUOUS, Solving};
use crate::walk::evaluation::Evaluation;

impl Evaluation<'_> {
    /// Takes the `Max` or `Min` of some continuous rolls, and of a `number` if there is one.
    ///
    /// Their ends cut the real line into intervals. The result lies in the best interval that any roll falls in,
    /// and is the best of the rolls that do, which are alike there.
    pub(crate) fn best_of(
        &mut self,
        op: Binary,
        reals: &[ContinuousRoll],
        number: Option<Value>,
        probability: f64,
    ) -> Solving {
        // A minimum is the negated maximum of the negated rolls.
        let sign = if op == Binary::Max { 1.0 } else { -1.0 };
        let reals: Vec<ContinuousRoll> = reals.iter().map(|real| real.scaled(|x| x * sign)).collect();
        let rolls = reals.iter().map(|real| real.highest_of().ok_or(CONTINUOUS));
        let rolls = rolls.collect::<Solving<Vec<u32>>>()?;
        let least = number.map_or(f64::NEG_INFINITY, |number| number.float() * sign);
        let none_better: f64 = reals.iter().map(|real| real.below(least)).product();
        if let Some(number) = number.filter(|_| reals.iter().all(|real| real.low < real.snapped(least, 0.0)))
        {
            self.emit(Possible::Exact(number), probability * none_better)?;
        }
        let floor = reals.iter().map(|real| real.low).fold(least, f64::max);
        let blur_at = |end: f64| reals.iter().filter_map(|real| real.blur_at(end)).fold(0.0, f64::max);
        let reaching = reals.iter().filter(|real| real.high() > real.snapped(floor, blur_at(floor)));
        let mut ends: Vec<f64> = reaching.map(|real| real.high()).collect();
        ends.push(floor);
        // Ends that only rounding sets apart are one, and the higher stands for both.
        ends.sort_by(|a, b| b.total_cmp(a));
        ends.dedup_by(|lower, higher| *higher - *lower <= 1e-13 * higher.abs().max(floor.abs()));
        ends.reverse();
        for (&from, &to) in ends.iter().zip(&ends[1..]) {
            let mut ways = vec![(0, probability)];
            for (&real, &rolls) in reals.iter().zip(&rolls) {
                let own = rolls_within(real, rolls, from, to);
                self.budget.spend(ways.len() * own.len())?;
                let both =
                    ways.iter().flat_map(|way| own.iter().map(move |own| (way.0 + own.0, way.1 * own.1)));
                ways = both.collect();
            }
            for (within, chance) in ways.into_iter().filter(|way| way.0 > 0) {
                let pick = if within == 1 { Pick::Only } else { Pick::Highest(within) };
                let best = ContinuousRoll { pick, ..ContinuousRoll::flat(from, to, [from, to].map(blur_at)) };
                self.emit(Possible::continuous(best.scaled(|x| x * sign))?, chance)?;
            }
        }
        Ok(())
    }
}

/// Each number of the `rolls` that can lie between `from` and `to`, with the chance that they do and the rest lie
/// below.
fn rolls_within(real: ContinuousRoll, rolls: u32, from: f64, to: f64) -> Vec<(u32, f64)> {
    if real.high() <= from {
        return vec![(0, 1.0)];
    }
    let none_above = real.below(to);
    if real.low >= from {
        return vec![(rolls, none_above)];
    }
    let chances = binomial(rolls as usize, to - from, from - real.low);
    (0..).zip(chances).map(|(within, chance)| (within, chance * none_above)).collect()
}
