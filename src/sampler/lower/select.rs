//! Chooses the instructions that compute one step's value.

use super::Lowering;
use super::fuse::{Fused, fuse};
use crate::program::{Id, Operand, Step};
use crate::rules::ops::{Binary, Roll, Unary};
use crate::rules::range::Range;
use crate::sampler::lanes::{Register, Source, Width};
use crate::sampler::rolls::digits_of;
use crate::sampler::tape::{Instruction, SingleStep};
use crate::value::Value;

/// Keeping the best of many dice takes a sorting network; past this size, single trials are quicker.
const LARGEST_NETWORK: i64 = 400;

impl Lowering<'_> {
    pub(super) fn fused(&self, id: Id) -> Option<Fused> {
        fuse(&self.program.nodes[id].step, &self.program.nodes, |roll| self.homes[roll].reads == 1)
    }

    pub(super) fn single_step(&mut self, id: Id) -> Register {
        let node = &self.program.nodes[id];
        let (step, operands): (SingleStep, &[Operand]) = match node.step {
            Step::Unary(op, operand) => (SingleStep::Unary(op), &[Operand::Rolled(operand)]),
            Step::Binary(op, a, b) => (SingleStep::Binary(op), &[a, b]),
            Step::Roll(roll, ref arguments) => (SingleStep::Roll(roll), arguments),
            _ => unreachable!("only these steps compute a value"),
        };
        let sources = operands.iter().map(|&operand| self.source(operand)).collect();
        self.emit(Width::of(node.range), |target| Instruction::Single { target, step, sources, id })
    }

    /// Emits the step for all lanes at once, if it cannot fail and there are kernels for it.
    pub(super) fn vector_step(&mut self, id: Id) -> Option<Register> {
        let node = &self.program.nodes[id];
        let width = Width::of(node.range);
        if let Some(fused) = self.fused(id) {
            return Some(self.emit(Width::Bit, |target| match fused {
                Fused::Chance(digits) => Instruction::Chance { target, digits },
                Fused::Contest(ranges) => Instruction::Contest { target, ranges },
            }));
        }
        match node.step {
            _ if node.may_fail => None,
            Step::Unary(op, operand) => self.unary(op, self.register(operand), width),
            Step::Binary(op @ (Binary::Quotient | Binary::Remainder), a, b) => self.division(op, a, b),
            Step::Binary(Binary::Power | Binary::UpperBound, ..) => None,
            Step::Binary(op, a, b) => Some(self.binary(op, self.source(a), self.source(b), width)),
            Step::Roll(roll, ref arguments) => self.roll(roll, arguments, width),
            _ => None,
        }
    }

    /// Works in lanes that hold both operands and a result of `least` width.
    fn binary(&mut self, op: Binary, a: Source, b: Source, least: Width) -> Register {
        let width_of = |source| match source {
            Source::Register(register) => register.width,
            Source::Constant(value) => Width::of(Range::only(value)),
        };
        let width = least.max(width_of(a)).max(width_of(b));
        let (a, b) = (self.at_width(a, width), self.at_width(b, width));
        self.emit(if op.is_comparison() { Width::Bit } else { width }, |target| Instruction::Binary {
            target,
            op,
            a,
            b,
        })
    }

    fn unary(&mut self, op: Unary, source: Register, width: Width) -> Option<Register> {
        let (zero, value) = (Source::Constant(Value::Int(0)), Source::Register(source));
        Some(match op {
            Unary::Not => self.binary(Binary::Equal, value, Source::Constant(Value::Bool(false)), width),
            Unary::Negate => self.binary(Binary::Subtract, zero, value, width),
            Unary::Abs => {
                let negated = self.binary(Binary::Subtract, zero, value, width);
                self.binary(Binary::Max, value, Source::Register(negated), width)
            }
            Unary::ToFloat => self.converted(source, Width::F64),
            Unary::F32 | Unary::Sqrt => self.emit(width, |target| Instruction::Unary { target, op, source }),
            _ if width <= Width::I32 => {
                self.emit(Width::I32, |target| Instruction::Unary { target, op, source })
            }
            _ => return None,
        })
    }

    fn division(&mut self, op: Binary, a: Operand, b: Operand) -> Option<Register> {
        let width = Width::of(self.range(a).union(self.range(b)));
        if width > Width::I32 {
            return None;
        }
        let (dividend, divisor) = (self.source(a), self.source(b));
        let quotient = match (dividend, divisor) {
            (Source::Register(source), Source::Constant(Value::Int(divisor @ 2..))) => {
                let source = self.converted(source, source.width.clamp(width, Width::I32));
                self.emit(source.width, |target| Instruction::Quotient { target, source, divisor })
            }
            // A float holds the ratio of two such ints closely enough that cutting it is exact.
            _ => {
                let ratio = self.binary(Binary::Divide, dividend, divisor, Width::F64);
                self.unary(Unary::Trunc, ratio, Width::I32)?
            }
        };
        if op == Binary::Quotient {
            return Some(quotient);
        }
        let whole = self.binary(Binary::Multiply, Source::Register(quotient), divisor, width);
        Some(self.binary(Binary::Subtract, dividend, Source::Register(whole), width))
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
                self.binary(Binary::Less, Source::Register(unit), self.source(probability), Width::F64)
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
            _ => return None,
        })
    }

    fn die(&mut self, sides: u32, width: Width) -> Register {
        self.emit(width, |target| Instruction::Between { target, low: 1, count: sides })
    }

    /// Throws as many dice as any trial may need, and blanks those past a trial's own count.
    fn dice(&mut self, count: Operand, sides: u32, width: Width) -> Option<Register> {
        let (counts, mut sum) = (self.range(count), None);
        for thrown in 0..counts.high.int() {
            let die = self.die(sides, width);
            if thrown >= counts.low.int() {
                let mask = self.binary(
                    Binary::AtMost,
                    self.source(count),
                    Source::Constant(Value::Int(thrown)),
                    Width::Bit,
                );
                self.tape.instructions.push(Instruction::Blend {
                    target: die,
                    source: Source::Constant(Value::Int(0)),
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
        let (better, worse) =
            if roll == Roll::Highest { (Binary::Max, Binary::Min) } else { (Binary::Min, Binary::Max) };
        let mut best: Vec<Register> = Vec::new();
        for _ in 0..count {
            let mut die = self.die(sides, width);
            for held in &mut best {
                let (a, b) = (Source::Register(*held), Source::Register(die));
                (*held, die) = (self.binary(better, a, b, width), self.binary(worse, a, b, width));
            }
            best.push(die);
            best.truncate(kept);
            self.release(&best);
        }
        best.into_iter().reduce(|sum, die| self.add(sum, die))
    }

    fn add(&mut self, a: Register, b: Register) -> Register {
        self.binary(Binary::Add, Source::Register(a), Source::Register(b), a.width)
    }
}
