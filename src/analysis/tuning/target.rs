//! `solve --target`: a look along the whole range, then bisection where the target is first crossed.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use hitcurve_base::error::Result;

use super::{Try, TunedPoint, Tuner, TuningNote};
use crate::analysis::statistics::noise_factor;

/// The first look cuts the range into so many segments, to see a curve that turns back.
const SEGMENTS: usize = 8;

/// The values tried so far, by their position in the range.
type Tries = BTreeMap<usize, Try>;

/// The most tries that a target takes, in a range of so many `values`.
pub(super) fn most_tries(values: usize) -> usize {
    let bisections = values.div_ceil(SEGMENTS).next_power_of_two().ilog2() as usize;
    values.min(SEGMENTS + 1 + bisections)
}

impl Try {
    /// The side of the target that this try lies on; `None` if it has no value.
    fn side(&self) -> Option<Ordering> {
        self.gap.value.partial_cmp(&0.0)
    }
}

impl Tuner<'_> {
    /// Finds the value that comes nearest to the target.
    pub(super) fn nearest(&mut self) -> Result<TunedPoint> {
        let values = &self.tuning.values;
        let mut tries = Tries::new();
        for position in (0..=SEGMENTS).map(|segment| (values.len() - 1) * segment / SEGMENTS) {
            if let Entry::Vacant(untried) = tries.entry(position) {
                untried.insert(self.attempt(values[position])?);
            }
        }
        let crossing = self.bisect(&mut tries)?;

        let with_value = || tries.iter().filter(|(_, one)| !one.gap.is_missing());
        let candidates =
            with_value().filter(|(position, _)| crossing.is_none_or(|ends| ends.contains(position)));
        let nearest =
            candidates.map(|(_, one)| one).min_by(|a, b| a.gap.value.abs().total_cmp(&b.gap.value.abs()));
        let may_be_on_target = |one: &Try| one.gap.contains_zero();
        let is_within_noise = crossing.is_some_and(|[low, high]| {
            low != high
                && [low, high].iter().all(|end| may_be_on_target(&tries[end]) && tries[end].gap.is_sampled())
        });
        let notes = [
            (crossing.is_none() && nearest.is_some_and(|one| !may_be_on_target(one)), TuningNote::NeverThere),
            (turns_back(with_value().map(|(_, one)| one).collect()), TuningNote::NotMonotone),
            (is_within_noise, TuningNote::WithinNoise),
            (with_value().count() < tries.len(), TuningNote::SomeWithoutValue),
        ];
        Ok(TunedPoint {
            point: self.point,
            found: nearest.map(|one| (one.value, one.readings.clone())),
            notes: notes.into_iter().filter_map(|(holds, which)| holds.then_some(which)).collect(),
        })
    }

    /// The last position before the target is first reached, and the one that reaches it.
    fn bisect(&mut self, tries: &mut Tries) -> Result<Option<[usize; 2]>> {
        let sides: Vec<(usize, Ordering)> =
            tries.iter().filter_map(|(&at, one)| Some((at, one.side()?))).collect();
        let Some(&(first, start)) = sides.first() else { return Ok(None) };
        if start == Ordering::Equal {
            return Ok(Some([first; 2]));
        }
        let Some(pair) = sides.windows(2).find(|pair| pair[1].1 != start) else { return Ok(None) };
        let [mut low, mut high] = [pair[0].0, pair[1].0];
        while high - low > 1 {
            let middle = low.midpoint(high);
            let one = self.attempt(self.tuning.values[middle])?;
            if one.side().is_some_and(|side| side != start) {
                high = middle
            } else {
                low = middle
            }
            tries.insert(middle, one);
        }
        Ok(Some([low, high]))
    }
}

/// Whether the curve both rises and falls, beyond noise.
fn turns_back(tries: Vec<&Try>) -> bool {
    let factor = noise_factor(tries.len() * tries.len());
    let later = |position: usize| tries[position + 1..].iter().map(move |later| (position, later));
    let changes =
        (0..tries.len()).flat_map(later).map(|(earlier, later)| later.gap.minus(tries[earlier].gap));
    let clear = changes.filter(|change| change.is_clear_of_zero(factor));
    clear.clone().any(|change| change.value > 0.0) && clear.clone().any(|change| change.value < 0.0)
}
