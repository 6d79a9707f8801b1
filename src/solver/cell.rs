//! What one state knows of one value, and what each step does to it.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use super::budget::{Budget, CONTINUOUS, Solving};
use super::dice;
use super::factor::Gatherer;
use super::spread::Spread;
use crate::rules::ops::{Binary, Roll, Unary};
use crate::value::Value::{self, Bool, Float, Int};

/// A span or a spread is independent of the rest of its state, so it must never be copied.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cell {
    Exact(Value),
    /// Equally likely ints, both ends included.
    Span(i64, i64),
    Spread(Spread),
}

// Values are never NaN.
impl Eq for Cell {}

impl Hash for Cell {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match *self {
            Self::Exact(value) => value.bits().hash(state),
            Self::Span(low, high) => (low, high).hash(state),
            Self::Spread(spread) => [spread.low, spread.wide].map(|part| Float(part).bits()).hash(state),
        }
    }
}

impl Cell {
    fn span(low: i64, high: i64) -> Self {
        if low == high { Self::Exact(Int(low)) } else { Self::Span(low, high) }
    }

    fn spread(spread: Spread) -> Solving<Self> {
        // So few floats lie in such a stretch that the sampler's roll is no continuum.
        if spread.wide > 0.0 && spread.wide < spread.low.abs() * 1e-8 {
            return Err(CONTINUOUS);
        }
        Ok(if spread.checked()?.wide == 0.0 { Self::Exact(Float(spread.low)) } else { Self::Spread(spread) })
    }

    /// How many values it stands for; `None` for a continuum.
    pub fn size(self) -> Option<u64> {
        match self {
            Self::Exact(_) => Some(1),
            Self::Span(low, high) => Some(high.abs_diff(low).saturating_add(1)),
            Self::Spread(_) => None,
        }
    }

    /// The [`size`](Self::size) values.
    pub fn values(self) -> impl Iterator<Item = Value> {
        let (exact, span) = match self {
            Self::Exact(value) => (Some(value), None),
            Self::Span(low, high) => (None, Some(low..=high)),
            Self::Spread(_) => (None, None),
        };
        exact.into_iter().chain(span.into_iter().flatten().map(Int))
    }

    pub fn mean(self) -> f64 {
        match self {
            Self::Exact(value) => value.float(),
            Self::Span(low, high) => (low as f64).midpoint(high as f64),
            Self::Spread(spread) => spread.low.midpoint(spread.high()),
        }
    }

    /// The parts that lie below, at and above `threshold`, with their chances.
    fn parts(self, threshold: Value) -> SmallVec<[(Ordering, Self, f64); 3]> {
        let mut parts: SmallVec<[(Ordering, Self, f64); 3]> = SmallVec::new();
        match self {
            Self::Exact(value) => parts.push((value.order(threshold), self, 1.0)),
            Self::Span(low, high) => {
                let ([low, high], at) = ([low, high].map(i128::from), i128::from(threshold.int()));
                let stretches = [
                    (Less, low, high.min(at - 1)),
                    (Equal, low.max(at), high.min(at)),
                    (Greater, low.max(at + 1), high),
                ];
                for (order, from, to) in stretches.into_iter().filter(|&(_, from, to)| from <= to) {
                    parts.push((
                        order,
                        Self::span(from as i64, to as i64),
                        (to - from + 1) as f64 / (high - low + 1) as f64,
                    ));
                }
            }
            Self::Spread(spread) => {
                // A `uniform` stops short of its high end, so no roll lies above the last float before that.
                let is_last = threshold.float() == spread.high().next_down();
                let threshold = if is_last { spread.high() } else { threshold.float() };
                let at = threshold.clamp(spread.low, spread.high());
                parts.push((Less, Self::Spread(Spread::flat(spread.low, at)), spread.below(threshold)));
                parts.push((Greater, Self::Spread(Spread::flat(at, spread.high())), spread.above(threshold)));
                parts.retain(|part| part.2 > 0.0);
            }
        }
        parts
    }
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Copy,
    Unary(Unary),
    Binary(Binary),
    Roll(Roll),
}

#[derive(Clone, Copy)]
pub(super) enum Argument {
    Known(Value),
    Column { index: usize, read_again: bool },
}

/// One step applied to one state. The result goes in the state's last cell.
pub(super) struct Evaluation<'a> {
    pub action: Action,
    pub arguments: &'a [Argument],
    pub state: &'a mut [Cell],
    pub gatherer: &'a mut Gatherer,
    pub budget: &'a mut Budget,
}

impl Evaluation<'_> {
    pub fn run(&mut self, probability: f64) -> Solving {
        let cells: SmallVec<[Cell; 3]> = self.arguments.iter().map(|&argument| self.cell(argument)).collect();
        let exact = cells.iter().map(|cell| if let Cell::Exact(value) = cell { Some(*value) } else { None });
        if let Some(values) = exact.collect::<Option<SmallVec<[Value; 3]>>>() {
            return match self.action {
                Action::Copy => self.give(cells[0], probability),
                Action::Unary(op) => self.give(Cell::Exact(op.apply(values[0])?), probability),
                Action::Binary(op) => self.give(Cell::Exact(op.apply(values[0], values[1])?), probability),
                Action::Roll(roll) => self.roll(roll, &values, probability),
            };
        }
        match (self.action, &cells[..]) {
            (Action::Binary(op), &[_, Cell::Exact(threshold)]) if op.is_comparison() => {
                self.narrow(0, op, threshold, probability)
            }
            (Action::Binary(op), &[Cell::Exact(threshold), _]) if op.is_comparison() => {
                self.narrow(1, op.mirrored(), threshold, probability)
            }
            _ if self.is_last_read() && self.in_closed_form(&cells, probability)? => Ok(()),
            _ => self.value_by_value(probability),
        }
    }

    fn cell(&self, argument: Argument) -> Cell {
        match argument {
            Argument::Known(value) => Cell::Exact(value),
            Argument::Column { index, .. } => self.state[index],
        }
    }

    /// Whether nothing reads the step's spans and spreads after it.
    fn is_last_read(&self) -> bool {
        self.arguments.iter().all(|&argument| {
            matches!(self.cell(argument), Cell::Exact(_))
                || matches!(argument, Argument::Column { read_again: false, .. })
        })
    }

    fn give(&mut self, result: Cell, probability: f64) -> Solving {
        self.state[self.state.len() - 1] = result;
        self.gatherer.add(self.state, probability)
    }

    fn give_truths(&mut self, op: Binary, chances: [(Ordering, f64); 3], probability: f64) -> Solving {
        let mut possible = chances.into_iter().filter(|&(_, share)| share > 0.0);
        possible
            .try_for_each(|(order, share)| self.give(Cell::Exact(Bool(op.holds(order))), probability * share))
    }

    fn roll(&mut self, roll: Roll, arguments: &[Value], probability: f64) -> Solving {
        let (low, high) = roll.ends(arguments)?;
        let size = |index: usize| arguments[index].int() as usize;
        let mut totals = match roll {
            _ if low == high => return self.give(Cell::Exact(low), probability),
            Roll::Chance => {
                self.give(Cell::Exact(Bool(true)), probability * arguments[0].float())?;
                return self.give(Cell::Exact(Bool(false)), probability * (1.0 - arguments[0].float()));
            }
            Roll::Between => return self.give(Cell::Span(low.int(), high.int()), probability),
            Roll::Uniform => {
                return self.give(Cell::spread(Spread::flat(low.float(), high.float()))?, probability);
            }
            Roll::Dice => dice::sum(size(0), size(1), self.budget)?,
            Roll::Highest | Roll::Lowest => dice::highest(size(0), size(1), size(2), self.budget)?,
        };
        if roll == Roll::Lowest {
            totals.reverse();
        }
        self.budget.spend(totals.len())?;
        (low.int()..=high.int())
            .zip(totals)
            .try_for_each(|(total, share)| self.give(Cell::Exact(Int(total)), probability * share))
    }

    /// Compares an argument with a number, and leaves it as the part that gave each answer.
    fn narrow(&mut self, argument: usize, op: Binary, threshold: Value, probability: f64) -> Solving {
        let Argument::Column { index, read_again } = self.arguments[argument] else {
            unreachable!("a number is exact")
        };
        let whole = self.state[index];
        if read_again && matches!(whole, Cell::Spread(spread) if !spread.is_flat()) {
            return Err(CONTINUOUS);
        }
        for (order, part, share) in whole.parts(threshold) {
            self.state[index] = part;
            self.give(Cell::Exact(Bool(op.holds(order))), probability * share)?;
        }
        self.state[index] = whole;
        Ok(())
    }

    /// Takes the step without listing values. Returns whether it could.
    fn in_closed_form(&mut self, cells: &[Cell], probability: f64) -> Solving<bool> {
        use Binary::{Add, Divide, Max, Min, Multiply, Subtract};
        let negated = |spread: Spread| spread.scaled(|x| -x);
        let result = match (self.action, cells) {
            (Action::Copy, &[cell]) => cell,
            (Action::Unary(Unary::Negate), &[Cell::Spread(a)]) => Cell::Spread(negated(a)),
            (Action::Unary(op), &[Cell::Spread(a)]) if op.rounds_to_int() => {
                return self.round(op, a, probability).map(|()| true);
            }
            (Action::Binary(op), &[Cell::Span(a, b), Cell::Span(c, d)]) if op.is_comparison() => {
                let (less, greater) = (span_below((a, b), (c, d)), span_below((c, d), (a, b)));
                let tie = (i128::from(b.min(d)) - i128::from(a.max(c)) + 1).max(0) as f64
                    / (span_size(a, b) * span_size(c, d));
                return self
                    .give_truths(op, [(Less, less), (Equal, tie), (Greater, greater)], probability)
                    .map(|()| true);
            }
            (Action::Binary(op), &[Cell::Spread(a), Cell::Spread(b)]) if op.is_comparison() => {
                let gap = a.plus(negated(b)).ok_or(CONTINUOUS)?;
                let chances = [(Less, gap.below(0.0)), (Equal, 0.0), (Greater, gap.above(0.0))];
                return self.give_truths(op, chances, probability).map(|()| true);
            }
            (Action::Binary(op @ (Add | Subtract)), &[Cell::Span(low, high), Cell::Exact(by)])
            | (Action::Binary(op @ Add), &[Cell::Exact(by), Cell::Span(low, high)]) => {
                Cell::Span(op.apply(Int(low), by)?.int(), op.apply(Int(high), by)?.int())
            }
            (Action::Binary(op @ (Add | Subtract)), &[Cell::Spread(a), Cell::Spread(b)]) => {
                Cell::spread(a.plus(if op == Add { b } else { negated(b) }).ok_or(CONTINUOUS)?)?
            }
            (Action::Binary(Subtract), &[Cell::Exact(x), Cell::Spread(a)]) => {
                Cell::spread(negated(a).shifted(x.float()))?
            }
            (Action::Binary(op), &[Cell::Spread(a), Cell::Exact(x)])
            | (Action::Binary(op @ (Add | Multiply | Min | Max)), &[Cell::Exact(x), Cell::Spread(a)]) => {
                match op {
                    Add => Cell::spread(a.shifted(x.float()))?,
                    Subtract => Cell::spread(a.shifted(-x.float()))?,
                    Multiply => Cell::spread(a.scaled(|part| part * x.float()))?,
                    Divide => op
                        .apply(Float(a.low), x)
                        .map(|_| Cell::spread(a.scaled(|part| part / x.float())))??,
                    Min | Max if a.is_flat() => {
                        for (order, part, share) in Cell::Spread(a).parts(x) {
                            self.give(
                                if (order == Less) == (op == Min) { part } else { Cell::Exact(x) },
                                probability * share,
                            )?;
                        }
                        return Ok(true);
                    }
                    _ => return Ok(false),
                }
            }
            _ => return Ok(false),
        };
        self.give(result, probability).map(|()| true)
    }

    fn round(&mut self, op: Unary, spread: Spread, probability: f64) -> Solving {
        let (least, greatest) = (op.apply(Float(spread.low))?.int(), op.apply(Float(spread.high()))?.int());
        Budget::hold(greatest.abs_diff(least))?;
        self.budget.spend(greatest.abs_diff(least))?;
        for whole in least..=greatest {
            let (reach_down, reach_up) = match (op, whole.signum()) {
                (Unary::Round, _) => (0.5, 0.5),
                (Unary::Trunc, 0) => (1.0, 1.0),
                (Unary::Floor, _) | (Unary::Trunc, 1) => (0.0, 1.0),
                _ => (1.0, 0.0),
            };
            let share = spread.between(whole as f64 - reach_down, whole as f64 + reach_up);
            if share > 0.0 || least == greatest {
                self.give(
                    Cell::Exact(Int(whole)),
                    probability * if least == greatest { 1.0 } else { share },
                )?;
            }
        }
        Ok(())
    }

    /// Tries each value of one span: one that is read again, since the other may then stay whole.
    fn value_by_value(&mut self, probability: f64) -> Solving {
        let spans = self.arguments.iter().filter_map(|&argument| match (argument, self.cell(argument)) {
            (Argument::Column { index, read_again }, span @ Cell::Span(..)) => {
                Some((!read_again, span.size()?, index))
            }
            _ => None,
        });
        let (_, size, index) = spans.min().ok_or(CONTINUOUS)?;
        self.budget.spend(size)?;
        let span = self.state[index];
        for value in span.values() {
            self.state[index] = Cell::Exact(value);
            self.run(probability / size as f64)?;
        }
        self.state[index] = span;
        Ok(())
    }
}

fn span_size(low: i64, high: i64) -> f64 {
    high.abs_diff(low) as f64 + 1.0
}

/// The chance that a roll of the first span is below one of the second.
fn span_below((a, b): (i64, i64), (c, d): (i64, i64)) -> f64 {
    let pairs = span_size(a, b) * span_size(c, d);
    let [a, b, c, d] = [a, b, c, d].map(i128::from);
    // A value under `c` is below all of the second span; one from `c` on is below `d - value` of it.
    let under = (b.min(c - 1) - a + 1).max(0) as f64 * (d - c + 1) as f64;
    let (first, last) = (a.max(c), b.min(d));
    let overlapping = (last - first + 1).max(0) as f64 * (2 * d - first - last).max(0) as f64 / 2.0;
    (under + overlapping) / pairs
}
