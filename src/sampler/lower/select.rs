//! Chooses the instructions that compute one step's value.

use super::Lowering;
use super::fuse::{Fused, fuse};
use crate::program::{Operand, Step, StepId};
use crate::rules::ops::{Binary, Roll, Unary};
use crate::rules::range::Range;
use crate::sampler::kernels::{Arithmetic, Comparison, FloatFunction, Rounding};
use crate::sampler::lanes::{Register, Slot, Width};
use crate::sampler::rolls::digits_of;
use crate::sampler::tape::{Instruction, SingleStep};
use crate::value::Value;

/// Keeping the best of many dice takes a sorting network; past this size, single trials are quicker.
const LARGEST_NETWORK: i64 = 400;

impl Lowering<'_> {
    pub(super) fn fused(&self, id: StepId) -> Option<Fused> {
        fuse(&self.program.nodes[id].step, &self.program.nodes, |roll| self.homes[roll].reads == 1)
    }

    pub(super) fn single_step(&mut self, id: StepId) -> Register {
        let node = &self.program.nodes[id];
        let (step, operands): (SingleStep, &[Operand]) = match node.step {
            Step::Unary(op, operand) => (SingleStep::Unary(op), &[Operand::Rolled(operand)]),
            Step::Binary(op, a, b) => (SingleStep::Binary(op), &[a, b]),
            Step::Roll(roll, ref arguments) => (SingleStep::Roll(roll), arguments),
            Step::Jump { .. }
            | Step::Label
            | Step::Merged
            | Step::Finish { .. }
            | Step::Fail(_)
            | Step::Removed => unreachable!("only these steps compute a value"),
        };
        let sources = operands.iter().map(|&operand| self.slot(operand)).collect();
        self.emit(Width::of(node.range), |target| Instruction::Single { target, step, sources, id })
    }

    /// Emits the step for all lanes at once, if it cannot fail and there are kernels for it.
    pub(super) fn vector_step(&mut self, id: StepId) -> Option<Register> {
        let node = &self.program.nodes[id];
        let width = Width::of(node.range);
        if let Some(fused) = self.fused(id) {
            return Some(self.emit(Width::Bit, |target| match fused {
                Fused::Chance(digits) => Instruction::Chance { target, digits },
                Fused::Contest(ranges) => Instruction::Contest { target, ranges },
            }));
        }
        if node.may_fail {
            return None;
        }
        match node.step {
            Step::Unary(op, operand) => self.unary(op, self.register(operand), width),
            Step::Binary(op, a, b) => self.binary(op, a, b, width),
            Step::Roll(roll, ref arguments) => self.roll(roll, arguments, width),
            Step::Jump { .. }
            | Step::Label
            | Step::Merged
            | Step::Finish { .. }
            | Step::Fail(_)
            | Step::Removed => None,
        }
    }

    fn binary(&mut self, op: Binary, left: Operand, right: Operand, width: Width) -> Option<Register> {
        let a = self.slot(left);
        let b = self.slot(right);
        Some(match op {
            Binary::Add => self.arithmetic(Arithmetic::Add, a, b, width),
            Binary::Subtract => self.arithmetic(Arithmetic::Subtract, a, b, width),
            Binary::Multiply => self.arithmetic(Arithmetic::Multiply, a, b, width),
            Binary::Min => self.arithmetic(Arithmetic::Min, a, b, width),
            Binary::Max => self.arithmetic(Arithmetic::Max, a, b, width),
            Binary::Less => self.compare(Comparison::Less, a, b, width),
            Binary::AtMost => self.compare(Comparison::AtMost, a, b, width),
            Binary::Greater => self.compare(Comparison::Greater, a, b, width),
            Binary::AtLeast => self.compare(Comparison::AtLeast, a, b, width),
            Binary::Equal => self.compare(Comparison::Equal, a, b, width),
            Binary::Unequal => self.compare(Comparison::Unequal, a, b, width),
            Binary::Divide => self.divide(a, b),
            Binary::Quotient | Binary::Remainder => self.division(op, left, right)?,
            Binary::Power | Binary::UpperBound => return None,
        })
    }

    /// Puts both operands in lanes that hold them, and a result of `least` width.
    fn widened(&mut self, a: Slot, b: Slot, least: Width) -> (Slot, Slot, Width) {
        let width_of = |source| match source {
            Slot::Register(register) => register.width,
            Slot::Constant(value) => Width::of(Range::only(value)),
        };
        let width = least.max(width_of(a)).max(width_of(b));
        (self.at_width(a, width), self.at_width(b, width), width)
    }

    fn arithmetic(&mut self, op: Arithmetic, a: Slot, b: Slot, least: Width) -> Register {
        let (a, b, width) = self.widened(a, b, least);
        self.emit(width, |target| Instruction::Arithmetic { target, op, a, b })
    }

    fn divide(&mut self, a: Slot, b: Slot) -> Register {
        let (a, b, width) = self.widened(a, b, Width::F64);
        self.emit(width, |target| Instruction::Divide { target, a, b })
    }

    fn compare(&mut self, op: Comparison, a: Slot, b: Slot, least: Width) -> Register {
        let (a, b, _) = self.widened(a, b, least);
        let Slot::Register(a) = a else { unreachable!("the builder puts the rolled side first") };
        self.emit(Width::Bit, |target| Instruction::Compare { target, op, a, b })
    }

    fn unary(&mut self, op: Unary, source: Register, width: Width) -> Option<Register> {
        let zero = Slot::Constant(Value::Int(0));
        let value = Slot::Register(source);
        Some(match op {
            Unary::Not => self.compare(Comparison::Equal, value, Slot::Constant(Value::Bool(false)), width),
            Unary::Negate => self.arithmetic(Arithmetic::Subtract, zero, value, width),
            Unary::Abs => {
                let negated = self.arithmetic(Arithmetic::Subtract, zero, value, width);
                self.arithmetic(Arithmetic::Max, value, Slot::Register(negated), width)
            }
            Unary::ToFloat => self.converted(source, Width::F64),
            Unary::F32 => self.float_function(FloatFunction::F32, source),
            Unary::Sqrt => self.float_function(FloatFunction::Sqrt, source),
            Unary::Trunc => self.round(Rounding::Trunc, source, width)?,
            Unary::Floor => self.round(Rounding::Floor, source, width)?,
            Unary::Ceil => self.round(Rounding::Ceil, source, width)?,
            Unary::Round => self.round(Rounding::Round, source, width)?,
            Unary::I32 | Unary::Exp | Unary::Ln => return None,
        })
    }

    fn float_function(&mut self, op: FloatFunction, source: Register) -> Register {
        self.emit(Width::F64, |target| Instruction::FloatFunction { target, op, source })
    }

    fn round(&mut self, op: Rounding, source: Register, width: Width) -> Option<Register> {
        if width > Width::I32 {
            return None;
        }
        Some(self.emit(Width::I32, |target| Instruction::Round { target, op, source }))
    }

    fn division(&mut self, op: Binary, a: Operand, b: Operand) -> Option<Register> {
        let width = Width::of(self.range(a).union(self.range(b)));
        if width > Width::I32 {
            return None;
        }
        let dividend = self.slot(a);
        let divisor = self.slot(b);
        let quotient = match (dividend, divisor) {
            (Slot::Register(source), Slot::Constant(Value::Int(divisor @ 2..))) => {
                let source = self.converted(source, source.width.clamp(width, Width::I32));
                self.emit(source.width, |target| Instruction::Quotient { target, source, divisor })
            }
            // A float holds the ratio of two such ints closely enough that cutting it is exact.
            _ => {
                let ratio = self.divide(dividend, divisor);
                self.unary(Unary::Trunc, ratio, Width::I32)?
            }
        };
        if op == Binary::Quotient {
            return Some(quotient);
        }
        let whole = self.arithmetic(Arithmetic::Multiply, Slot::Register(quotient), divisor, width);
        Some(self.arithmetic(Arithmetic::Subtract, dividend, Slot::Register(whole), width))
    }

    fn roll(&mut self, roll: Roll, arguments: &[Operand], width: Width) -> Option<Register> {
        use Operand::{Known, Rolled};
        Some(match (roll, arguments) {
            (Roll::Chance, &[Known(probability)]) => {
                let digits = digits_of(probability.float())?;
                self.emit(width, |target| Instruction::Chance { target, digits })
            }
            (Roll::Chance, &[probability @ Rolled(_)]) => {
                let unit =
                    self.emit(Width::F64, |target| Instruction::Uniform { target, low: 0.0, high: 1.0 });
                self.compare(Comparison::Less, Slot::Register(unit), self.slot(probability), Width::F64)
            }
            (Roll::Between, &[Known(low), Known(high)]) => {
                let count = u32::try_from(high.int().abs_diff(low.int())).ok()?.checked_add(1)?;
                self.emit(width, |target| Instruction::Between { target, low: low.int(), count })
            }
            (Roll::Uniform, &[Known(low), Known(high)]) => self.emit(width, |target| Instruction::Uniform {
                target,
                low: low.float(),
                high: high.float(),
            }),
            (Roll::Dice, &[count, Known(sides)]) => {
                self.dice(count, u32::try_from(sides.int()).ok()?, width)?
            }
            (Roll::Highest | Roll::Lowest, &[Known(kept), Known(count), Known(sides)])
                if kept.int() * count.int() <= LARGEST_NETWORK =>
            {
                self.best_dice(
                    roll,
                    kept.int() as usize,
                    count.int(),
                    u32::try_from(sides.int()).ok()?,
                    width,
                )?
            }
            (Roll::Chance | Roll::Between | Roll::Uniform | Roll::Dice | Roll::Highest | Roll::Lowest, _) => {
                return None;
            }
        })
    }

    fn die(&mut self, sides: u32, width: Width) -> Register {
        self.emit(width, |target| Instruction::Between { target, low: 1, count: sides })
    }

    /// Throws as many dice as any trial may need, and blanks those past a trial's own count.
    fn dice(&mut self, count: Operand, sides: u32, width: Width) -> Option<Register> {
        let counts = self.range(count);
        let mut sum = None;
        for thrown in 0..counts.high.int() {
            let die = self.die(sides, width);
            if thrown >= counts.low.int() {
                let mask = self.compare(
                    Comparison::AtMost,
                    self.slot(count),
                    Slot::Constant(Value::Int(thrown)),
                    Width::Bit,
                );
                self.tape.instructions.push(Instruction::Blend {
                    target: die,
                    source: Slot::Constant(Value::Int(0)),
                    mask,
                });
            }
            let total = sum.map_or(die, |sum| self.add(sum, die));
            self.release(&[total]);
            sum = Some(total);
        }
        sum
    }

    /// Each new die is passed down the kept ones, swapping places with any that it beats.
    fn best_dice(
        &mut self,
        roll: Roll,
        kept: usize,
        count: i64,
        sides: u32,
        width: Width,
    ) -> Option<Register> {
        let (better, worse) = if roll == Roll::Highest {
            (Arithmetic::Max, Arithmetic::Min)
        } else {
            (Arithmetic::Min, Arithmetic::Max)
        };
        let mut best: Vec<Register> = Vec::new();
        for _ in 0..count {
            let mut die = self.die(sides, width);
            for held in &mut best {
                let a = Slot::Register(*held);
                let b = Slot::Register(die);
                *held = self.arithmetic(better, a, b, width);
                die = self.arithmetic(worse, a, b, width);
            }
            best.push(die);
            best.truncate(kept);
            self.release(&best);
        }
        best.into_iter().reduce(|sum, die| self.add(sum, die))
    }

    fn add(&mut self, a: Register, b: Register) -> Register {
        self.arithmetic(Arithmetic::Add, Slot::Register(a), Slot::Register(b), a.width)
    }
}
