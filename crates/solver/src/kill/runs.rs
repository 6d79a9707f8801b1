//! Evenly spaced damage of equal chance, such as `between` gives, is added to a total as a sliding sum.

use super::arithmetic::KahanSum;

/// A sliding sum costs about as much as so many multiply-adds.
const SLIDING_COST: usize = 24;
/// A roll that is doubled or tripled, or both beside the plain one, repeats with one of these.
const STRIDES: [i64; 4] = [1, 2, 3, 6];

/// The damage `first`, `first + stride` and so on, each with the same chance.
#[derive(Clone, Copy)]
pub(super) struct UniformRun {
    pub first: i64,
    stride: usize,
    pub length: usize,
    pub chance: f64,
}

/// The cheapest way to write the increments as runs.
pub(super) fn runs(increments: &[(i64, f64)]) -> Vec<UniformRun> {
    let mut best = with_stride(increments, STRIDES[0]);
    for &stride in &STRIDES[1..] {
        if cost(&best) <= SLIDING_COST * stride as usize {
            break;
        }
        best = std::cmp::min_by_key(best, with_stride(increments, stride), |runs| cost(runs));
    }
    best
}

/// The work of convolving with the runs, in multiply-adds for each state.
pub(super) fn cost(runs: &[UniformRun]) -> usize {
    runs.iter().map(|run| run.length.min(SLIDING_COST)).sum()
}

fn with_stride(increments: &[(i64, f64)], stride: i64) -> Vec<UniformRun> {
    let mut classes = vec![Vec::new(); stride as usize];
    for &increment in increments {
        classes[increment.0.rem_euclid(stride) as usize].push(increment);
    }
    let mut runs = Vec::new();
    for run in classes.iter().flat_map(|class| class.chunk_by(|a, b| b.0 - a.0 == stride && a.1 == b.1)) {
        let length = if run.len() > SLIDING_COST { run.len() } else { 1 };
        let starts = run.iter().step_by(length);
        runs.extend(starts.map(|&(first, chance)| UniformRun {
            first,
            stride: stride as usize,
            length,
            chance,
        }));
    }
    runs
}

impl UniformRun {
    /// Adds the convolution with `before` to `after`, which starts where the run's first value takes it.
    pub fn convolve_into(self, before: &[f64], after: &mut [f64]) {
        // A window is the end of one block and the start of the next. Nothing is subtracted, which would
        // drown the small chances.
        let block = self.length * self.stride;
        for start in (0..before.len()).step_by(block).flat_map(|start| start..start + self.stride) {
            let places = (0..self.length).map(|index| start + index * self.stride);
            let chance_at = |place: usize| before.get(place).map_or(0.0, |before| before * self.chance);
            let mut head = KahanSum::default();
            for place in places.clone() {
                let Some(after) = after.get_mut(place) else { break };
                *after += head.add(chance_at(place));
            }
            let mut tail = KahanSum::default();
            for place in places.skip(1).rev() {
                let sum = tail.add(chance_at(place));
                if let Some(after) = after.get_mut(place + block - self.stride) {
                    *after += sum;
                }
            }
        }
    }
}
