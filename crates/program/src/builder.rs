//! Builds a program in SSA form, step by step, with constant folding and interval analysis on the way. Phi nodes are
//! placed where the paths of a [`JoinPoint`] bring different values.

use hitcurve_base::error::Error;
use hitcurve_base::index::{List, Slice};
use hitcurve_base::limits::{DICE, Limit, PROGRAM_STEPS, TRIAL_STEPS};
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;
use hitcurve_rules::ops::{Binary, Fault, Roll, Unary, arithmetic, comparisons};
use hitcurve_rules::range::{Forecast, Range};
use hitcurve_rules::tree::{EndingId, Variable};
use smallvec::SmallVec;

use super::fight::Load;
use super::{ItemId, Lookup, Node, Operand, Step, StepId};

/// Why the path being followed does not go on to the next statement.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u64)]
pub(super) enum PathEnd {
    /// Every trial on it has finished, failed or jumped.
    Ended,
    /// The path has met a `break`, and its jump is not yet written.
    Break,
    /// The path has met a `return`, and its jump is not yet written.
    Return,
    /// A limit was passed; the builder holds the error.
    Refused,
}

/// `Ok` while the current path goes on, and else where it went. `?` thus skips unreachable code.
pub(super) type Flow<T = Operand> = Result<T, PathEnd>;

/// A placeholder where no value is meant, such as the value of a statement.
pub(super) const NOTHING: Operand = Operand::Known(Value::Bool(false));

/// A label not yet placed: the paths that will join there, and the variables that may differ between them.
#[derive(Default)]
pub(super) struct JoinPoint<'r> {
    variables: &'r [Variable],
    paths: Vec<Path>,
}

/// One incoming edge of a join point.
struct Path {
    jump: StepId,
    /// What the join point's variables and the states hold on this path, and last the path's own values.
    values: SmallVec<[Operand; 4]>,
}

impl<'r> JoinPoint<'r> {
    pub fn of(variables: &'r [Variable]) -> Self {
        Self { variables, paths: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    /// Pads each path to as many values as the last has, with fillers that mean nothing and widen no range.
    pub fn pad_paths(&mut self, nodes: &Slice<StepId, Node<'_>>) {
        let Some((last, others)) = self.paths.split_last_mut() else { return };
        for path in others {
            let missing = last.values[path.values.len()..].iter();
            path.values.extend(missing.map(|value| Operand::Known(value.range(nodes).low)));
        }
    }
}

/// The steps so far, and what each variable holds on the current path.
pub(super) struct Builder<'r> {
    pub nodes: List<StepId, Node<'r>>,
    pub variables: List<Variable, Operand>,
    /// A call in any expression may change these, so every join point takes them in.
    pub states: &'r [Variable],
    /// Where a refusal points.
    pub place: &'r Place,
    pub refusal: Option<Error>,
    pub explanations: Vec<(StepId, Error)>,
    /// Dice and carried values, which cost a trial time without being steps.
    extra_steps: u64,
}

impl<'r> Builder<'r> {
    pub fn new(variables: List<Variable, Operand>, place: &'r Place) -> Self {
        Self {
            nodes: List::new(),
            variables,
            states: &[],
            place,
            refusal: None,
            explanations: Vec::new(),
            extra_steps: 0,
        }
    }

    /// Abandons the program, since it passes `limit`.
    #[cold]
    pub fn refuse(&mut self, limit: Limit) -> PathEnd {
        let advice = "loops are unrolled and calls inlined, so lower a loop's bound or roll less";
        self.refuse_with(limit.exceeded().at(self.place).help(advice))
    }

    #[cold]
    pub fn refuse_with(&mut self, error: Error) -> PathEnd {
        self.refusal = Some(error);
        PathEnd::Refused
    }

    /// Counts `extra_steps` toward a trial's cost, and checks the limits on size.
    fn charge(&mut self, extra_steps: u64) -> Flow<()> {
        self.extra_steps += extra_steps;
        let steps = self.nodes.len() as u64;
        if steps >= PROGRAM_STEPS.most {
            return Err(self.refuse(PROGRAM_STEPS));
        }
        if steps + self.extra_steps >= TRIAL_STEPS.most {
            return Err(self.refuse(TRIAL_STEPS));
        }
        Ok(())
    }

    #[inline(always)]
    fn push(&mut self, step: Step, Forecast { range, may_fail }: Forecast, place: &'r Place) -> Flow<StepId> {
        self.charge(0)?;
        Ok(self.nodes.push_and_get_key(Node { step, range, may_fail, blur: 0.0, place }))
    }

    #[inline(always)]
    fn control(&mut self, step: Step) -> Flow<StepId> {
        self.push(step, Forecast { range: Range::EITHER, may_fail: false }, self.place)
    }

    /// Appends a step that makes a value. The result is a constant if the forecast allows only one.
    #[inline(always)]
    pub fn value(&mut self, step: Step, forecast: Forecast, place: &'r Place) -> Flow {
        self.place = place;
        let only = forecast.range.single().map(Operand::Known);
        if let Some(known) = only
            && !forecast.may_fail
        {
            return Ok(known);
        }
        // A step that may fail stays, even if it can give only one value.
        let id = self.push(step, forecast, place)?;
        Ok(only.unwrap_or(Operand::Rolled(id)))
    }

    /// Ends the current path: its trials fail with `fault`.
    #[cold]
    pub fn fail(&mut self, fault: Fault, place: &'r Place) -> PathEnd {
        self.place = place;
        self.control(Step::Fail(fault)).err().unwrap_or(PathEnd::Ended)
    }

    /// Ends the current path: its trials fail with `error`.
    #[cold]
    pub fn fail_with(&mut self, error: Error, place: &'r Place) -> PathEnd {
        self.explanations.push((self.nodes.next_key(), error.at(place)));
        self.fail(Fault::Explained, place)
    }

    pub fn load(&mut self, load: Load, range: Range) -> Flow {
        self.value(Step::Load(load), Forecast { range, may_fail: false }, self.place)
    }

    /// Appends a table lookup. `values` has an entry for each int in the range of `code`.
    pub fn lookup(&mut self, code: StepId, values: Vec<Value>, place: &'r Place) -> Flow {
        if matches!(values[0], Value::Bool(_)) && values.len() > Lookup::MOST_TRUTHS {
            let flag =
                self.lookup(code, values.iter().map(|truth| Value::Int(truth.int())).collect(), place)?;
            return self.binary(Binary::Equal, flag, Operand::Known(Value::Int(1)), place);
        }
        let range = values.iter().copied().map(Range::only).fold(Range::only(values[0]), Range::union);
        let lookup = Lookup { code, low: self.nodes[code].range.low.int(), values: values.into() };
        self.value(Step::Lookup(lookup), Forecast { range, may_fail: false }, place)
    }

    /// Ends the current path: its trials end with `ending` and these `yields`.
    pub fn finish(&mut self, ending: EndingId, yields: Vec<Operand>) -> Flow {
        self.charge(yields.len() as u64)?;
        self.control(Step::Finish { ending, yields })?;
        Err(PathEnd::Ended)
    }

    #[inline]
    pub fn unary(&mut self, op: Unary, operand: Operand, place: &'r Place) -> Flow {
        match operand {
            Operand::Known(value) => {
                op.apply(value).map(Operand::Known).map_err(|fault| self.fail(fault, place))
            }
            Operand::Rolled(id) => match Forecast::unary(op, self.nodes[id].range) {
                Forecast { may_fail: false, .. } if op == Unary::I32 => Ok(operand),
                forecast => self.value(Step::Unary(op, id), forecast, place),
            },
        }
    }

    #[inline(always)]
    pub fn binary(&mut self, op: Binary, a: Operand, b: Operand, place: &'r Place) -> Flow {
        match (a, b) {
            (Operand::Known(a), Operand::Known(b)) => {
                op.apply(a, b).map(Operand::Known).map_err(|fault| self.fail(fault, place))
            }
            _ => self.rolled_binary(op, a, b, place),
        }
    }

    fn rolled_binary(&mut self, op: Binary, a: Operand, b: Operand, place: &'r Place) -> Flow {
        if can_swap(op) && a.known().is_some() {
            return self.rolled_binary(op.mirrored(), b, a, place);
        }
        let of_a = a.range(&self.nodes);
        let of_b = b.range(&self.nodes);
        if op.is_comparison() {
            return self.value(Step::Binary(op, a, b), Forecast::binary(op, of_a, of_b), place);
        }
        let a_is_lower = of_a.high.order(of_b.low).is_le();
        let b_is_lower = of_b.high.order(of_a.low).is_le();
        let b_is = |number: f64| b.known().map(Value::float) == Some(number);
        // Where the result is always one of the operands, no step is needed.
        match op {
            Binary::Add | Binary::Subtract if b_is(0.0) => return Ok(a),
            Binary::Multiply | Binary::Divide | Binary::Quotient if b_is(1.0) => return Ok(a),
            Binary::Min if a_is_lower => return Ok(a),
            Binary::Min if b_is_lower => return Ok(b),
            Binary::Max | Binary::UpperBound if a_is_lower => return Ok(b),
            Binary::Max if b_is_lower => return Ok(a),
            arithmetic!() | comparisons!() => {}
        }
        self.value(Step::Binary(op, a, b), Forecast::binary(op, of_a, of_b), place)
    }

    pub fn roll(&mut self, roll: Roll, arguments: SmallVec<[Operand; 3]>, place: &'r Place) -> Flow {
        if roll == Roll::Dice && arguments[0] == Operand::Known(Value::Int(1)) {
            // One die's `(count, sides)` is `(1, sides)`, which is also its `(low, high)`.
            return self.roll(Roll::Between, arguments, place);
        }
        let mut known = [Value::Int(0); 3];
        let fill = |(value, argument): (&mut Value, &Operand)| argument.known().map(|known| *value = known);
        let ends = known
            .iter_mut()
            .zip(&arguments)
            .try_for_each(fill)
            .map(|()| roll.ends(&known[..arguments.len()]));
        let forecast = match ends {
            Some(Ok((low, high))) => Forecast { range: Range { low, high }, may_fail: false },
            Some(Err(fault)) => return Err(self.fail(fault, place)),
            None => {
                let ranges: SmallVec<[Range; 3]> =
                    arguments.iter().map(|one| one.range(&self.nodes)).collect();
                Forecast::roll(roll, &ranges)
            }
        };
        if let Some(count) = roll.dice_argument() {
            let most = self.most_dice(arguments[count], place)?;
            self.charge(most as u64)?;
        }
        self.value(Step::Roll(roll, arguments), forecast, place)
    }

    /// The most that `count` may be, if that is within the limit.
    pub fn most_dice(&mut self, count: Operand, place: &'r Place) -> Flow<i64> {
        let most = count.range(&self.nodes).high.int().max(0);
        if let Err(error) = DICE.check(most) {
            self.refusal = Some(error.at(place).note(format!("the number of dice may reach {most}")));
            return Err(PathEnd::Refused);
        }
        self.place = place;
        Ok(most)
    }

    pub fn pool(&mut self, item: ItemId, count: Operand, place: &'r Place) -> Flow<StepId> {
        self.push(Step::Pool(item, count), Forecast { range: Range::EITHER, may_fail: false }, place)
    }

    /// Sends trials to `join_point` with `value`: all of them, or those for which `when` holds.
    pub fn leave(
        &mut self,
        join_point: &mut JoinPoint<'r>,
        when: Option<(StepId, bool)>,
        value: Operand,
    ) -> Flow<()> {
        self.leave_with(join_point, when, &[value])
    }

    /// As [`leave`](Self::leave), with several values. Each path must bring equally many, or be
    /// [padded](JoinPoint::pad_paths).
    pub fn leave_with(
        &mut self,
        join_point: &mut JoinPoint<'r>,
        when: Option<(StepId, bool)>,
        own: &[Operand],
    ) -> Flow<()> {
        self.charge((join_point.variables.len() + self.states.len() + own.len() / 2) as u64)?;
        // `resume` fills in where it leads and what it carries.
        let jump = self.control(Step::Jump { when, to: StepId::from(0), carry: Vec::new() })?;
        let mut values = SmallVec::new();
        join_point
            .variables
            .iter()
            .chain(self.states)
            .for_each(|&variable| values.push(self.variables[variable]));
        own.iter().for_each(|&value| values.push(value));
        join_point.paths.push(Path { jump, values });
        Ok(())
    }

    /// Places the label and phi nodes of `join_point`, and backpatches its jumps. The current path must have ended.
    pub fn resume(&mut self, join_point: JoinPoint<'r>) -> Flow {
        // Most labels have one path, which needs no phi nodes.
        let [Path { jump, values }] = &join_point.paths[..] else {
            return Ok(self.resume_with_all(join_point)?[0]);
        };
        let label = self.control(Step::Label)?;
        if let Step::Jump { to, .. } = &mut self.nodes[*jump].step {
            *to = label;
        }
        let variables = join_point.variables.iter().chain(self.states);
        variables.zip(values).for_each(|(&variable, &value)| self.variables[variable] = value);
        Ok(values[join_point.variables.len() + self.states.len()])
    }

    /// As [`resume`](Self::resume), but returns all of the paths' own values, merged.
    pub fn resume_with_all(
        &mut self,
        JoinPoint { variables, paths }: JoinPoint<'r>,
    ) -> Flow<SmallVec<[Operand; 1]>> {
        let label = self.control(Step::Label)?;
        let mut carried: SmallVec<[(StepId, usize); 4]> = SmallVec::new();
        let mut merge = |builder: &mut Self, column: usize| -> Flow {
            let first = paths[0].values[column];
            if paths.iter().all(|path| path.values[column] == first) {
                return Ok(first);
            }
            let ranges = paths.iter().map(|path| path.values[column].range(&builder.nodes));
            let range = ranges.fold(first.range(&builder.nodes), Range::union);
            let merged = builder.push(Step::Merged, Forecast { range, may_fail: false }, builder.place)?;
            carried.push((merged, column));
            Ok(Operand::Rolled(merged))
        };
        for (column, &variable) in variables.iter().chain(self.states).enumerate() {
            self.variables[variable] = merge(self, column)?;
        }
        let own_columns = variables.len() + self.states.len()..paths[0].values.len();
        let own = own_columns.map(|column| merge(self, column)).collect::<Flow<_>>()?;
        for Path { jump, values } in &paths {
            if let Step::Jump { to, carry, .. } = &mut self.nodes[*jump].step {
                *to = label;
                carry.extend(carried.iter().map(|&(merged, column)| (merged, values[column])));
            }
        }
        Ok(own)
    }
}

/// Whether the operands may change places, once the operator is mirrored.
fn can_swap(op: Binary) -> bool {
    match op {
        Binary::Add | Binary::Multiply | Binary::Min | Binary::Max | comparisons!() => true,
        Binary::Subtract
        | Binary::Divide
        | Binary::Quotient
        | Binary::Remainder
        | Binary::Power
        | Binary::UpperBound => false,
    }
}
