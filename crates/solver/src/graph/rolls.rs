//! The values that a roll may give. Faces that no comparison tells apart count as one, so a `d100` that is only held
//! against a number has two values to follow, and not a hundred.

use std::rc::Rc;

use hitcurve_data::value::Value::{self, Bool, Int};
use hitcurve_program::{Operand, Program, Step, StepId};
use hitcurve_rules::ops::Roll;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::budget::{Budget, CONTINUOUS, Solving};
use crate::distribution::dice;

/// Each value to follow, with its chance.
type RollValues = Rc<[(Value, f64)]>;

/// The rolls of one program.
pub(super) struct Rolls {
    /// For each `between` that is only compared with constants: those constants.
    thresholds: FxHashMap<StepId, SmallVec<[i64; 2]>>,
    /// The values of a step, by the ranks of its arguments.
    known: FxHashMap<(StepId, SmallVec<[i64; 3]>), RollValues>,
}

impl Rolls {
    pub fn of(program: &Program<'_>) -> Self {
        let mut thresholds: FxHashMap<StepId, SmallVec<[i64; 2]>> = FxHashMap::default();
        for (id, node) in program.nodes.iter_enumerated() {
            match node.step {
                Step::Binary(op, Operand::Rolled(roll), Operand::Known(Int(threshold)))
                    if op.is_comparison() =>
                {
                    thresholds.entry(roll).and_modify(|known| known.push(threshold));
                }
                ref step => step.reads(|read| _ = thresholds.remove(&read)),
            }
            if matches!(node.step, Step::Roll(Roll::Between, _)) {
                thresholds.insert(id, SmallVec::new());
            }
        }
        Self { thresholds, known: FxHashMap::default() }
    }

    /// The constants that a step is compared with, if nothing else reads it.
    pub fn thresholds(&self, id: StepId) -> Option<&[i64]> {
        self.thresholds.get(&id).map(SmallVec::as_slice)
    }

    /// The values of the step `id`, which is this `roll` with these `arguments`.
    pub fn values(
        &mut self,
        id: StepId,
        roll: Roll,
        arguments: &[Value],
        budget: &mut Budget,
    ) -> Solving<RollValues> {
        let key = (id, arguments.iter().map(|argument| argument.rank()).collect());
        if let Some(values) = self.known.get(&key) {
            return Ok(values.clone());
        }
        let (low, high) = roll.ends(arguments)?;
        let values: RollValues = match (roll, self.thresholds(id)) {
            _ if low == high => [(low, 1.0)].into(),
            (Roll::Chance, _) => {
                [(Bool(true), arguments[0].float()), (Bool(false), 1.0 - arguments[0].float())].into()
            }
            (Roll::Between, Some(thresholds)) => one_of_each_interval(low.int(), high.int(), thresholds),
            (Roll::Between, None) => {
                let faces = high.int().abs_diff(low.int()).saturating_add(1);
                Budget::hold(faces)?;
                (low.int()..=high.int()).map(|face| (Int(face), 1.0 / faces as f64)).collect()
            }
            (Roll::Dice | Roll::Highest | Roll::Lowest, _) => {
                (low.int()..=high.int()).map(Int).zip(dice::totals(roll, arguments, budget)?).collect()
            }
            (Roll::Uniform, _) => return Err(CONTINUOUS),
        };
        budget.spend(1 + values.len())?;
        self.known.insert(key, values.clone());
        Ok(values)
    }
}

/// Cuts the faces from `low` to `high` on both sides of each threshold. The least face of an interval stands for it.
fn one_of_each_interval(low: i64, high: i64, thresholds: &[i64]) -> RollValues {
    let (low, end) = (i128::from(low), i128::from(high) + 1);
    let cuts = thresholds.iter().flat_map(|&threshold| [0, 1].map(|past| i128::from(threshold) + past));
    let mut cuts: Vec<i128> = cuts.map(|cut| cut.clamp(low, end)).chain([low, end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    cuts.windows(2)
        .map(|ends| (Int(ends[0] as i64), (ends[1] - ends[0]) as f64 / (end - low) as f64))
        .collect()
}
