//! One path through the program: its chance, and the distribution of its live values.

use std::rc::Rc;

use hitcurve_data::value::Value;
use hitcurve_program::{Operand, StepId};
use smallvec::SmallVec;

use super::evaluation::{Action, Evaluation};
use super::liveness::Live;
use crate::budget::{Budget, CONTINUOUS, Solving};
use crate::distribution::factor::{Argument, Factor, FactorBuilder, above_zero, columns_of, for_each_state};
use crate::distribution::possible::Possible;
use crate::distribution::shortcut;

/// The chance of a path, and the distribution of the live values on it as a product of factors.
#[derive(Clone)]
pub(crate) struct World {
    pub weight: f64,
    /// Independent of each other. Each live value is in exactly one.
    factors: Vec<Rc<Factor>>,
}

impl World {
    pub fn certain() -> Self {
        Self { weight: 1.0, factors: Vec::new() }
    }

    /// Which factor holds the value, and in which column.
    fn find(&self, id: StepId) -> (usize, usize) {
        let mut places = self.factors.iter().enumerate();
        places
            .find_map(|(index, factor)| Some((index, factor.column(id)?)))
            .expect("a value that is read is live")
    }

    pub fn factor_of(&self, id: StepId) -> &Factor {
        &self.factors[self.find(id).0]
    }

    /// Adds the value `id`, and forgets those of its operands that are not `live` afterwards.
    pub fn compute(
        &mut self,
        id: StepId,
        action: Action<'_>,
        operands: &[Operand],
        live: &[StepId],
        budget: &mut Budget,
    ) -> Solving {
        let mut involved: SmallVec<[Rc<Factor>; 3]> = SmallVec::new();
        for operand in operands.iter().filter_map(|operand| operand.id()) {
            if !involved.iter().any(|factor| factor.column(operand).is_some()) {
                let (index, _) = self.find(operand);
                involved.push(self.factors.remove(index));
            }
        }
        if let Action::Binary(op) = action
            && let [a, b] = &involved[..]
            && let [Operand::Rolled(left), Operand::Rolled(right)] = *operands
            && live.contains(&id)
            && let Some(factor) = shortcut::independent_pair(id, op, (a, left), (b, right), live, budget)?
        {
            self.factors.push(factor);
            return Ok(());
        }
        if let [factor] = &mut involved[..]
            && live.contains(&id)
        {
            let is_mapped = match action {
                Action::Copy => shortcut::map_in_order(id, factor, operands, live, budget, |a, _| Ok(a))?,
                Action::Unary(op) => {
                    shortcut::map_in_order(id, factor, operands, live, budget, |a, _| op.apply(a))?
                }
                Action::Binary(op) => {
                    shortcut::map_in_order(id, factor, operands, live, budget, |a, b| op.apply(a, b))?
                }
                Action::Blurred(..) | Action::Roll(_) | Action::Lookup(_) | Action::Ask(..) => false,
            };
            if is_mapped {
                self.factors.extend(involved);
                return Ok(());
            }
        }
        let mut layout = columns_of(&involved);
        let arguments: SmallVec<[Argument; 3]> = operands
            .iter()
            .map(|&operand| match operand {
                Operand::Known(value) => Argument::Known(value),
                Operand::Rolled(id) => Argument::Column {
                    index: layout.iter().position(|&column| column == id).expect("its factor was taken"),
                    read_again: live.contains(&id)
                        || operands.iter().filter(|&&other| other == operand).count() > 1,
                },
            })
            .collect();
        layout.push(id);
        let mut builder = FactorBuilder::of_live(&layout, live);
        for_each_state(&involved, budget, |state, probability, budget| {
            // A place for the result.
            state.push(Possible::Exact(Value::Bool(false)));
            Evaluation { action, arguments: &arguments, state, builder: &mut builder, budget }
                .run(probability)
        })?;
        self.factors.extend(builder.finish());
        Ok(())
    }

    /// The worlds in which `condition` is and is not `truth`, where it can be.
    pub fn split(
        mut self,
        condition: StepId,
        truth: bool,
        budget: &mut Budget,
    ) -> Solving<(Option<Self>, Option<Self>)> {
        let (index, column) = self.find(condition);
        let factor = self.factors.remove(index);
        budget.spend(factor.states.len() + self.factors.len())?;
        let given = |truth: bool| {
            let matching = factor
                .states
                .iter()
                .filter(|(state, _)| state[column] == Possible::Exact(Value::Bool(truth)));
            let share: f64 = matching.clone().map(|(_, probability)| probability).sum();
            let states: Vec<_> = matching
                .map(|(state, probability)| (state.clone(), above_zero(probability / share)))
                .collect();
            if states.is_empty() {
                return None;
            }
            let factor = Rc::new(Factor { columns: factor.columns.clone(), states });
            let factors = self.factors.iter().cloned().chain([factor]).collect();
            Some(Self { weight: above_zero(self.weight * share), factors })
        };
        Ok((given(truth), given(!truth)))
    }

    /// Whether the value depends on another that is still to be read.
    pub fn is_entangled(&self, id: StepId) -> bool {
        self.factors[self.find(id).0].columns.len() > 1
    }

    /// The value made last and all that it can be, if its factor has at least so many `states`, and no span.
    pub fn latest_values(&self, states: usize) -> Option<(StepId, Vec<Value>)> {
        let factor = self.factors.last().filter(|factor| factor.states.len() >= states)?;
        let (column, &id) = factor.columns.iter().enumerate().max_by_key(|&(_, id)| id)?;
        Some((id, factor.states.iter().map(|(state, _)| state[column].exact()).collect::<Option<_>>()?))
    }

    /// Just after a split: whether a state of the factor that was split has less chance than `floor` in all.
    pub fn has_state_below(&self, floor: f64) -> bool {
        let floor = floor / self.weight;
        self.factors.last().is_some_and(|factor| factor.states.iter().any(|&(_, share)| share < floor))
    }

    /// Just after a split: drops the states below `floor`. Returns what is left of the world, and the chance that
    /// it lost.
    pub fn without_states_below(mut self, floor: f64) -> (Option<Self>, f64) {
        let floor = floor / self.weight;
        let factor = self.factors.last_mut().and_then(Rc::get_mut).expect("a split makes a new factor");
        let dropped: f64 =
            factor.states.extract_if(.., |(_, share)| *share < floor).map(|(_, share)| share).sum();
        let lost = above_zero(dropped * self.weight);
        if factor.states.is_empty() {
            return (None, lost);
        }
        let kept: f64 = factor.states.iter().map(|(_, share)| share).sum();
        factor.states.iter_mut().for_each(|(_, share)| *share /= kept);
        self.weight *= kept;
        (Some(self), lost)
    }

    /// Sums out every value but the `live` ones.
    pub fn keeping(mut self, live: &[StepId], budget: &mut Budget) -> Solving<Self> {
        for factor in std::mem::take(&mut self.factors) {
            match factor.columns.iter().filter(|column| live.contains(column)).count() {
                0 => {}
                kept if kept == factor.columns.len() => self.factors.push(factor),
                _ => {
                    let mut builder = FactorBuilder::of_live(&factor.columns, live);
                    for_each_state(&[factor], budget, |state, probability, _| {
                        builder.add(state, probability)
                    })?;
                    self.factors.extend(builder.finish());
                }
            }
        }
        Ok(self)
    }

    /// The world as it arrives at a label where `live` is live.
    pub fn carrying(
        mut self,
        carry: &[(StepId, Operand)],
        live: &[StepId],
        budget: &mut Budget,
    ) -> Solving<Self> {
        let carry: Vec<_> = carry.iter().filter(|(merged, _)| live.contains(merged)).collect();
        let live_with = |rest: &[&(StepId, Operand)]| -> Live {
            live.iter().copied().chain(rest.iter().filter_map(|(_, value)| value.id())).collect()
        };
        self = self.keeping(&live_with(&carry), budget)?;
        for (done, &&(merged, value)) in carry.iter().enumerate() {
            self.compute(merged, Action::Copy, &[value], &live_with(&carry[done + 1..]), budget)?;
        }
        Ok(self)
    }

    /// Mixes the worlds that meet at a label. What is alike in all of them stays independent.
    ///
    /// Sets `compared_chances` if it took their chances to tell whether two factors are alike.
    pub fn join(mut worlds: Vec<Self>, compared_chances: &mut bool, budget: &mut Budget) -> Solving<Self> {
        if worlds.len() == 1 {
            return Ok(worlds.remove(0));
        }
        let mut holds = |factors: &[Rc<Factor>], factor: &Rc<Factor>| {
            factors.iter().any(|own| {
                if Rc::ptr_eq(own, factor) {
                    return true;
                }
                let has_same_states = own.has_states_of(factor);
                *compared_chances |= has_same_states;
                has_same_states && own == factor
            })
        };
        let mut factors = worlds[0].factors.clone();
        factors.retain(|factor| worlds[1..].iter().all(|world| holds(&world.factors, factor)));
        for world in &mut worlds {
            world.factors.retain(|factor| !holds(&factors, factor));
        }

        let weight = worlds.iter().map(|world| world.weight).sum();
        let mut builder = FactorBuilder::new(columns_of(&worlds[0].factors));
        for world in &worlds {
            builder.expect_layout(&columns_of(&world.factors));
            let share = world.weight / weight;
            for_each_state(&world.factors, budget, |state, probability, _| {
                builder.add(state, probability * share)
            })?;
        }
        factors.extend(builder.finish());
        Ok(Self { weight, factors })
    }

    /// Visits each way that the `operands` can be together, with its chance in all. A way may come twice.
    pub fn for_each_joint(
        self,
        operands: &[Operand],
        budget: &mut Budget,
        mut visit: impl FnMut(&[Value], f64) -> Solving,
    ) -> Solving {
        let wanted: Live = operands.iter().filter_map(|operand| operand.id()).collect();
        let world = self.keeping(&wanted, budget)?;
        let layout = columns_of(&world.factors);
        let mut values = Vec::with_capacity(operands.len());
        for_each_state(&world.factors, budget, |state, probability, budget| {
            let ways = state.iter().try_fold(1u64, |ways, entry| Some(ways.saturating_mul(entry.size()?)));
            let ways = ways.ok_or(CONTINUOUS)?;
            budget.spend(ways)?;
            for mut way in 0..ways {
                values.clear();
                values.extend(operands.iter().map(|operand| operand.known().unwrap_or(Value::Int(0))));
                for (&id, entry) in layout.iter().zip(state.iter()) {
                    let value = match *entry {
                        Possible::Exact(value) => value,
                        Possible::Span(low, high) => {
                            let size = high.abs_diff(low) + 1;
                            let offset = way % size;
                            way /= size;
                            Value::Int(low + offset as i64)
                        }
                        Possible::Continuous(_) => return Err(CONTINUOUS),
                    };
                    let places =
                        values.iter_mut().zip(operands).filter(|(_, operand)| operand.id() == Some(id));
                    places.for_each(|(place, _)| *place = value);
                }
                visit(&values, world.weight * probability / ways as f64)?;
            }
            Ok(())
        })
    }

    /// The marginal distribution of one operand, given this path.
    pub fn distribution_of(&self, operand: Operand, budget: &mut Budget) -> Solving<Vec<(Possible, f64)>> {
        let (index, column) = match operand {
            Operand::Known(value) => return Ok(vec![(Possible::Exact(value), 1.0)]),
            Operand::Rolled(id) => self.find(id),
        };
        let entries: Vec<_> = self.factors[index]
            .states
            .iter()
            .map(|(state, probability)| (state[column], *probability))
            .collect();
        let listed =
            |entry: Possible| entry.size().filter(|&size| size <= crate::MOST_VALUES as u64).unwrap_or(0);
        budget.spend(entries.iter().map(|&(entry, _)| 1 + listed(entry) / 4).sum::<u64>())?;
        Ok(entries)
    }
}
