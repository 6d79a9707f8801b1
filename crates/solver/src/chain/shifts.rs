//! Finds the hit points above which an attack acts alike, so that one transition row serves them all.
//!
//! Poison, say, takes 2 off and tests for 0 or less. From 3 up it does the same to every value: it moves it by 2.

use hitcurve_data::value::Value::Int;
use hitcurve_program::fight::{Load, SlotId};
use hitcurve_program::{Operand, Program, Step, StepId};
use hitcurve_rules::ops::Binary;
use rustc_hash::FxHashMap;

/// The least value of `slot` from which on `attack` only shifts it, by amounts that do not depend on it. `None` unless
/// all that the attack does with it is to add amounts, and to compare it with constants. `from_end` is the place of its
/// new value among the yields, counted from 1 at the last, if the attack changes it.
pub(super) fn alike_from(attack: &Program<'_>, slot: SlotId, from_end: Option<usize>) -> Option<i64> {
    // For each value that is the slot's plus some amount: the least that the amount may be.
    let mut least_shifts: FxHashMap<StepId, i64> = FxHashMap::default();
    // For each merged value: whether it is such a one. All its jumps must agree.
    let mut merged_is_shifted: FxHashMap<StepId, bool> = FxHashMap::default();
    let mut alike_from = i64::MIN;
    for (id, node) in attack.nodes.iter_enumerated() {
        let shift = |operand: Operand| least_shifts.get(&operand.id()?).copied();
        let range = |operand: Operand| operand.range(&attack.nodes);
        let mut reads_it = false;
        node.step.reads(|read| reads_it |= least_shifts.contains_key(&read));
        match node.step {
            Step::Load(load) if load == Load::Slot(slot) => _ = least_shifts.insert(id, 0),
            Step::Jump { ref carry, .. } => {
                for &(merged, value) in carry {
                    let shift = value.id().and_then(|value| least_shifts.get(&value)).copied();
                    if *merged_is_shifted.entry(merged).or_insert(shift.is_some()) != shift.is_some() {
                        return None;
                    }
                    if let Some(shift) = shift {
                        least_shifts
                            .entry(merged)
                            .and_modify(|least| *least = shift.min(*least))
                            .or_insert(shift);
                    }
                }
            }
            Step::Finish { ref yields, .. } => {
                let mut placed = yields.iter().rev().zip(1..);
                if placed.any(|(&value, place)| shift(value).is_some() != (Some(place) == from_end)) {
                    return None;
                }
            }
            _ if !reads_it => {}
            Step::Binary(op, a, b) if !node.may_fail => match (op, shift(a), shift(b), b) {
                (Binary::Add, Some(least), None, _) => {
                    _ = least_shifts.insert(id, least.checked_add(range(b).low.int())?)
                }
                (Binary::Add, None, Some(least), _) => {
                    _ = least_shifts.insert(id, least.checked_add(range(a).low.int())?)
                }
                (Binary::Subtract, Some(least), None, _) => {
                    least_shifts.insert(id, least.checked_sub(range(b).high.int())?);
                }
                (_, Some(least), _, Operand::Known(Int(threshold))) if op.is_comparison() => {
                    alike_from = alike_from.max(threshold.checked_sub(least)?.checked_add(1)?);
                }
                _ => return None,
            },
            _ => return None,
        }
    }
    Some(alike_from)
}
