//! Instruction selection: chooses the instructions that compute one step's value.
//!
//! A step runs on all lanes at once even if it may fail, or if its vector form holds only for some operands. The
//! lanes where either may happen are marked for the scalar fallback, and those that are active take the step again,
//! one by one. A method that returns `None` has no vector form, so every active lane falls back.

use hitcurve_data::value::Value;
use hitcurve_program::{Operand, Step, StepId};
use hitcurve_rules::ops::{Binary, Unary};
use hitcurve_rules::range::Range;

use super::Lowering;
use super::continuous::is_continuous;
use super::fuse::{Fused, fuse};
use crate::kernels::{Arithmetic, Comparison, FloatFunction, Rounding};
use crate::lanes::{Register, TapeOperand, Width};
use crate::series::{EXP_DOMAIN, LN_DOMAIN, MOST_ROUNDED, MOST_SHORT};
use crate::table::LaneTable;
use crate::tape::{Instruction, SingleStep};

const ZERO: TapeOperand = TapeOperand::Constant(Value::Int(0));
/// Two ints of at most this magnitude can be added or subtracted without overflow.
pub(super) const MOST_ADDEND: i64 = i64::MAX / 2;
/// A known whole power up to this one is multiplied out.
const MOST_FACTORS: i64 = 8;

impl Lowering<'_> {
    /// Whether `roll` is fused into the comparison that reads it. If so, notes the fusion for when that step comes.
    pub(super) fn is_fused_into_reader(&mut self, roll: StepId) -> bool {
        let is_read_once = |roll: StepId| self.steps[roll].reads == 1;
        let reader = self.steps[roll].last_read;
        if !is_read_once(roll) {
            return false;
        }
        // The other roll of a contest has come first.
        if self.fused.last().is_some_and(|&(known, _)| known == reader) {
            return true;
        }
        let Some(fused) = fuse(&self.program.nodes[reader].step, &self.program.nodes, is_read_once) else {
            return false;
        };
        self.fused.push((reader, fused));
        true
    }

    /// Emits step `id` with its fallbacks, and returns the new register that holds its value.
    pub(super) fn value(&mut self, id: StepId) -> Register {
        let node = &self.program.nodes[id];
        let width = Width::of(node.range);
        let Some(mut target) = self.vector_step(id) else {
            self.fallbacks.clear();
            let target = self.allocate(width);
            self.scratch.push(target);
            self.single_step(id, target, None);
            return target;
        };
        // A small result of wide work makes all that follows it quicker in narrow lanes.
        if !matches!(node.step, Step::Binary(Binary::Add | Binary::Subtract, ..)) {
            target = self.converted(target, width);
        }
        while let Some(fallback) = self.fallbacks.pop() {
            self.single_step(id, target, Some(fallback));
        }
        target
    }

    fn single_step(&mut self, id: StepId, target: Register, only: Option<Register>) {
        let (step, operands): (SingleStep, &[Operand]) = match self.program.nodes[id].step {
            Step::Unary(op, operand) => (SingleStep::Unary(op), &[Operand::Rolled(operand)]),
            Step::Binary(op, a, b) => (SingleStep::Binary(op), &[a, b]),
            Step::Roll(roll, ref arguments) => (SingleStep::Roll(roll), arguments),
            Step::Lookup(_)
            | Step::Jump { .. }
            | Step::Load(_)
            | Step::Pool(..)
            | Step::OfPool(..)
            | Step::Label
            | Step::Merged
            | Step::Finish { .. }
            | Step::Fail(_)
            | Step::Removed => unreachable!("only these steps may need single trials"),
        };
        let sources = operands.iter().map(|&operand| self.tape_operand(operand)).collect();
        self.tape.instructions.push(Instruction::Single { target, only, step, sources, id });
    }

    /// Emits the step for all lanes at once, if there are kernels for it.
    fn vector_step(&mut self, id: StepId) -> Option<Register> {
        let node = &self.program.nodes[id];
        let width = Width::of(node.range);
        if let Some(&(_, fused)) = self.fused.iter().rfind(|&&(reader, _)| reader == id) {
            self.fused.retain(|&mut (reader, _)| reader != id);
            return Some(self.emit(Width::Bit, |target| match fused {
                Fused::Chance(digits) => Instruction::Chance { target, digits },
                Fused::Contest(ranges) => Instruction::Contest { target, ranges },
            }));
        }
        let target = match node.step {
            Step::Unary(op, operand) => self.unary(op, operand, width)?,
            Step::Binary(op, a, b) => self.binary(op, a, b, width, node.may_fail)?,
            Step::Roll(roll, ref arguments) => self.roll(roll, arguments, width)?,
            Step::Lookup(ref lookup) => {
                let code = self.converted(self.register(lookup.code), Width::I16);
                self.emit(width, |target| Instruction::Lookup {
                    target,
                    code,
                    table: LaneTable::of(lookup, width),
                })
            }
            Step::Jump { .. }
            | Step::Load(_)
            | Step::Pool(..)
            | Step::OfPool(..)
            | Step::Label
            | Step::Merged
            | Step::Finish { .. }
            | Step::Fail(_)
            | Step::Removed => return None,
        };
        // Whatever fails on floats gives an infinity or no number.
        if node.may_fail && width == Width::F64 {
            self.fall_back_outside(target, Range::ANY_FLOAT);
        }
        Some(target)
    }

    /// Marks for the fallback the lanes in which `source` is not within `range`.
    pub(super) fn fall_back_outside(&mut self, source: Register, range: Range) {
        let fallback = self.emit(Width::Bit, |target| Instruction::Outside { target, source, range });
        self.fallbacks.push(fallback);
    }

    /// Marks for the fallback the lanes in which `operand` is not within `allowed`. `None` if it never is within.
    pub(super) fn require(&mut self, operand: Operand, allowed: Range) -> Option<()> {
        let range = self.range(operand);
        let shared = Range { low: range.low.max(allowed.low), high: range.high.min(allowed.high) };
        if shared.low.order(shared.high).is_gt() {
            return None;
        }
        if shared != range {
            self.fall_back_outside(self.register(operand.id()?), shared);
        }
        Some(())
    }

    /// Marks for the fallback the lanes in which `a` is greater than `b`.
    pub(super) fn require_at_most(&mut self, a: Operand, b: Operand) -> Option<()> {
        if self.range(a).high.order(self.range(b).low).is_le() {
            return Some(());
        }
        let fallback = match (self.tape_operand(a), self.tape_operand(b)) {
            (a @ TapeOperand::Register(_), b) => self.compare(Comparison::Greater, a, b, Width::Bit),
            (a, b @ TapeOperand::Register(_)) => self.compare(Comparison::Less, b, a, Width::Bit),
            (TapeOperand::Constant(_), TapeOperand::Constant(_)) => return None,
        };
        self.fallbacks.push(fallback);
        Some(())
    }

    fn binary(
        &mut self,
        op: Binary,
        left: Operand,
        right: Operand,
        width: Width,
        may_fail: bool,
    ) -> Option<Register> {
        let a = self.tape_operand(left);
        let b = self.tape_operand(right);
        let may_overflow = may_fail && width == Width::I64;
        Some(match op {
            Binary::Add | Binary::Subtract => {
                if may_overflow {
                    self.require(left, Range::around_zero(MOST_ADDEND))?;
                    self.require(right, Range::around_zero(MOST_ADDEND))?;
                }
                let op = if op == Binary::Add { Arithmetic::Add } else { Arithmetic::Subtract };
                self.arithmetic(op, a, b, width)
            }
            Binary::Multiply => {
                if may_overflow {
                    self.require_small_factors(left, right)?;
                }
                self.arithmetic(Arithmetic::Multiply, a, b, width)
            }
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
            Binary::Power => self.power(left, right, width)?,
            Binary::UpperBound => {
                self.require_at_most(left, right)?;
                self.arithmetic(Arithmetic::Add, b, ZERO, width)
            }
        })
    }

    /// Marks for the fallback the lanes whose product may overflow. The factor with the tighter bounds leaves the
    /// rest of the bits to the other.
    fn require_small_factors(&mut self, a: Operand, b: Operand) -> Option<()> {
        let mut factors = [a, b];
        factors.sort_by_key(|&factor| self.range(factor).magnitude());
        let most = if factors[0].known().is_some() { i64::MAX } else { i32::MAX.into() };
        let smaller = self.range(factors[0]).magnitude().clamp(1, most as u64) as i64;
        self.require(factors[0], Range::around_zero(smaller))?;
        self.require(factors[1], Range::around_zero(i64::MAX / smaller))
    }

    /// Converts both operands to one width that holds them and is at least `least`, and returns that width too.
    pub(super) fn widened(
        &mut self,
        a: TapeOperand,
        b: TapeOperand,
        least: Width,
    ) -> (TapeOperand, TapeOperand, Width) {
        let width_of = |source| match source {
            TapeOperand::Register(register) => register.width,
            TapeOperand::Constant(value) => Width::of(Range::only(value)),
        };
        let width = least.max(width_of(a)).max(width_of(b));
        let is_square = matches!((a, b), (TapeOperand::Register(a), TapeOperand::Register(b)) if a == b);
        let a = self.at_width(a, width);
        (a, if is_square { a } else { self.at_width(b, width) }, width)
    }

    pub(super) fn arithmetic(
        &mut self,
        op: Arithmetic,
        a: TapeOperand,
        b: TapeOperand,
        least: Width,
    ) -> Register {
        let (a, b, width) = self.widened(a, b, least);
        self.emit(width, |target| Instruction::Arithmetic { target, op, a, b })
    }

    pub(super) fn divide(&mut self, a: TapeOperand, b: TapeOperand) -> Register {
        let (a, b, width) = self.widened(a, b, Width::F64);
        self.emit(width, |target| Instruction::Divide { target, a, b })
    }

    pub(super) fn compare(
        &mut self,
        op: Comparison,
        a: TapeOperand,
        b: TapeOperand,
        least: Width,
    ) -> Register {
        let (a, b, _) = self.widened(a, b, least);
        let TapeOperand::Register(a) = a else { unreachable!("the builder puts the rolled side first") };
        self.emit(Width::Bit, |target| Instruction::Compare { target, op, a, b })
    }

    fn unary(&mut self, op: Unary, id: StepId, width: Width) -> Option<Register> {
        let operand = Operand::Rolled(id);
        let source = self.register(id);
        let value = TapeOperand::Register(source);
        Some(match op {
            Unary::Not => {
                self.compare(Comparison::Equal, value, TapeOperand::Constant(Value::Bool(false)), width)
            }
            Unary::Negate => self.negate(operand, width)?,
            Unary::Abs => {
                let negated = self.negate(operand, width)?;
                self.arithmetic(Arithmetic::Max, value, TapeOperand::Register(negated), width)
            }
            Unary::ToFloat => self.converted(source, Width::F64),
            Unary::F32 => self.float_function(FloatFunction::F32, source),
            Unary::Sqrt => self.float_function(FloatFunction::Sqrt, source),
            Unary::Trunc => self.round(Rounding::Trunc, operand, width)?,
            Unary::Floor => self.round(Rounding::Floor, operand, width)?,
            Unary::Ceil => self.round(Rounding::Ceil, operand, width)?,
            Unary::Round => self.round(Rounding::Round, operand, width)?,
            Unary::I32 => {
                self.require(operand, Range::ANY_I32)?;
                self.arithmetic(Arithmetic::Add, value, ZERO, width)
            }
            Unary::Exp | Unary::Ln if !is_continuous(&self.program.nodes, operand) => return None,
            Unary::Exp => {
                self.require(operand, EXP_DOMAIN)?;
                self.float_function(FloatFunction::Exp, source)
            }
            Unary::Ln => {
                self.require(operand, LN_DOMAIN)?;
                self.float_function(FloatFunction::Ln, source)
            }
        })
    }

    fn negate(&mut self, operand: Operand, width: Width) -> Option<Register> {
        if width != Width::F64 {
            self.require(operand, Range::around_zero(i64::MAX))?;
        }
        Some(self.arithmetic(Arithmetic::Subtract, ZERO, self.tape_operand(operand), width))
    }

    fn float_function(&mut self, op: FloatFunction, source: Register) -> Register {
        self.emit(Width::F64, |target| Instruction::FloatFunction { target, op, source })
    }

    fn round(&mut self, op: Rounding, operand: Operand, width: Width) -> Option<Register> {
        let most = MOST_ROUNDED as f64;
        self.require(operand, Range { low: Value::Float(-most), high: Value::Float(most) })?;
        let source = self.register(operand.id()?);
        Some(self.emit(width, |target| Instruction::Round { target, op, source }))
    }

    /// Emits the quotient or the remainder of two ints.
    fn division(&mut self, op: Binary, a: Operand, b: Operand) -> Option<Register> {
        let width = Width::of(self.range(a).union(self.range(b)));
        let dividend = self.tape_operand(a);
        let divisor = self.tape_operand(b);
        let quotient = match (dividend, divisor) {
            (TapeOperand::Register(source), TapeOperand::Constant(Value::Int(divisor @ 2..)))
                if width <= Width::I32 =>
            {
                let source = self.converted(source, source.width.clamp(width, Width::I32));
                self.emit(source.width, |target| Instruction::Quotient { target, source, divisor })
            }
            (_, TapeOperand::Constant(Value::Int(0))) => return None,
            // A float holds the ratio of two such ints closely enough that cutting it is exact.
            _ => {
                self.require(a, Range::around_zero(MOST_ROUNDED))?;
                self.require(b, Range::around_zero(MOST_ROUNDED))?;
                if self.range(b).contains(Value::Int(0)) {
                    let is_zero = self.compare(Comparison::Equal, divisor, ZERO, Width::Bit);
                    self.fallbacks.push(is_zero);
                }
                if self.range(a).union(self.range(b)).magnitude() <= MOST_SHORT as u64 {
                    let (a, b) = (self.at_width(dividend, width), self.at_width(divisor, width));
                    self.emit(width, |target| Instruction::Divide { target, a, b })
                } else {
                    let source = self.divide(dividend, divisor);
                    let op = Rounding::Trunc;
                    self.emit(width, |target| Instruction::Round { target, op, source })
                }
            }
        };
        if op == Binary::Quotient {
            return Some(quotient);
        }
        let whole = self.arithmetic(Arithmetic::Multiply, TapeOperand::Register(quotient), divisor, width);
        Some(self.arithmetic(Arithmetic::Subtract, dividend, TapeOperand::Register(whole), width))
    }

    /// Emits a power: by multiplying for a small whole exponent, and else as `exp(exponent × ln base)`.
    fn power(&mut self, base: Operand, exponent: Operand, width: Width) -> Option<Register> {
        let whole = exponent.known().filter(|exponent| exponent.float().fract() == 0.0).map(Value::int);
        let factors = whole.filter(|factors| (2..=MOST_FACTORS).contains(factors));
        if width != Width::F64 {
            self.require(base, Range::around_zero(1 << (62 / factors?)))?;
        } else if ![base, exponent].iter().any(|&operand| is_continuous(&self.program.nodes, operand)) {
            return None;
        }
        if let Some(factors) = factors {
            let base = self.tape_operand(base);
            let mut product = self.arithmetic(Arithmetic::Multiply, base, base, width);
            for _ in 2..factors {
                product = self.arithmetic(Arithmetic::Multiply, TapeOperand::Register(product), base, width);
            }
            return Some(product);
        }
        self.require(base, LN_DOMAIN)?;
        let logarithm = match self.tape_operand(base) {
            TapeOperand::Register(base) => {
                TapeOperand::Register(self.float_function(FloatFunction::Ln, base))
            }
            TapeOperand::Constant(base) => TapeOperand::Constant(Unary::Ln.apply(base).ok()?),
        };
        let product = self.arithmetic(Arithmetic::Multiply, logarithm, self.tape_operand(exponent), width);
        self.fall_back_outside(product, EXP_DOMAIN);
        Some(self.float_function(FloatFunction::Exp, product))
    }
}
