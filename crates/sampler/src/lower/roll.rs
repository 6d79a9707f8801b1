//! Chooses the instructions for a roll, whose arguments may be rolled themselves.

use hitcurve_data::value::Value::Int;
use hitcurve_program::Operand::{self, Known, Rolled};
use hitcurve_rules::ops::Roll;
use hitcurve_rules::range::Range;

use super::Lowering;
use super::select::MOST_ADDEND;
use crate::kernels::{Arithmetic, Comparison};
use crate::lanes::{Register, TapeOperand, Width};
use crate::pool::{DicePoolRoll, KeptDice, MOST_KEPT};
use crate::rolls::{MOST_NARROW_REJECTS, digits_of};
use crate::tape::Instruction;

/// The counts that [`Instruction::Below`] takes.
const ANY_COUNT: Range = Range { low: Int(1), high: Int(i32::MAX as i64) };
const NOT_NEGATIVE: Range = Range { low: Int(0), high: Int(i64::MAX) };

/// The width of the lanes, and so of the random words, for rolls below `counts`.
fn width_for(counts: Range) -> Width {
    if counts.high.int() <= MOST_NARROW_REJECTS.into() { Width::I16 } else { Width::I32 }
}

impl Lowering<'_> {
    /// Emits a roll for all lanes at once. `None` if it has no vector form.
    pub(super) fn roll(&mut self, roll: Roll, arguments: &[Operand], width: Width) -> Option<Register> {
        match roll {
            Roll::Chance => self.chance(arguments[0]),
            Roll::Between => self.between(arguments[0], arguments[1], width),
            Roll::Uniform => Some(self.uniform(arguments[0], arguments[1])),
            Roll::Dice => self.pool(KeptDice::All, arguments, width),
            Roll::Highest => self.pool(KeptDice::Highest(self.tape_operand(arguments[0])), arguments, width),
            Roll::Lowest => self.pool(KeptDice::Lowest(self.tape_operand(arguments[0])), arguments, width),
        }
    }

    fn unit_uniform(&mut self) -> TapeOperand {
        TapeOperand::Register(self.emit(Width::F64, |target| Instruction::Uniform {
            target,
            low: 0.0,
            high: 1.0,
        }))
    }

    fn chance(&mut self, probability: Operand) -> Option<Register> {
        Some(match probability {
            Known(probability) => {
                let digits = digits_of(probability.float())?;
                self.emit(Width::Bit, |target| Instruction::Chance { target, digits })
            }
            Rolled(_) => {
                let unit = self.unit_uniform();
                self.compare(Comparison::Less, unit, self.tape_operand(probability), Width::F64)
            }
        })
    }

    fn between(&mut self, low: Operand, high: Operand, width: Width) -> Option<Register> {
        if let (Known(low), Known(high)) = (low, high) {
            let count = u32::try_from(high.int().abs_diff(low.int())).ok()?.checked_add(1)?;
            return Some(self.emit(width, |target| Instruction::Between { target, low: low.int(), count }));
        }
        self.require(low, Range::around_zero(MOST_ADDEND))?;
        self.require(high, Range::around_zero(MOST_ADDEND))?;
        let count = |low: i64, high: i64| Int(high.saturating_sub(low).saturating_add(1));
        let [lows, highs] = [low, high].map(|end| self.range(end));
        let range = Range {
            low: count(lows.high.int(), highs.low.int()),
            high: count(lows.low.int(), highs.high.int()),
        };
        let wide_enough = Width::of(range);
        let counts = match low {
            Known(Int(1)) => self.register(high.id()?),
            Known(low) => self.arithmetic(
                Arithmetic::Add,
                self.tape_operand(high),
                TapeOperand::Constant(Int(1 - low.int())),
                wide_enough,
            ),
            Rolled(_) => {
                let gaps = self.arithmetic(
                    Arithmetic::Subtract,
                    self.tape_operand(high),
                    self.tape_operand(low),
                    wide_enough,
                );
                self.arithmetic(
                    Arithmetic::Add,
                    TapeOperand::Register(gaps),
                    TapeOperand::Constant(Int(1)),
                    wide_enough,
                )
            }
        };
        if ANY_COUNT.union(range) != ANY_COUNT {
            self.fall_back_outside(counts, Range { high: ANY_COUNT.high.min(range.high), ..ANY_COUNT });
        }
        let counts = self.converted(counts, width_for(range));
        let below = self.emit(counts.width, |target| Instruction::Below { target, counts });
        Some(self.arithmetic(Arithmetic::Add, TapeOperand::Register(below), self.tape_operand(low), width))
    }

    fn uniform(&mut self, low: Operand, high: Operand) -> Register {
        const FLOAT: Width = Width::F64;
        if let (Known(low), Known(high)) = (low, high) {
            return self.emit(FLOAT, |target| Instruction::Uniform {
                target,
                low: low.float(),
                high: high.float(),
            });
        }
        let [low, high] = [low, high].map(|end| self.tape_operand(end));
        let span = self.arithmetic(Arithmetic::Subtract, high, low, FLOAT);
        let unit = self.unit_uniform();
        let past_low = self.arithmetic(Arithmetic::Multiply, unit, TapeOperand::Register(span), FLOAT);
        let real = self.arithmetic(Arithmetic::Add, TapeOperand::Register(past_low), low, FLOAT);
        // A range that is empty or too wide falls back by this test too.
        let reaches_high = self.compare(Comparison::AtLeast, TapeOperand::Register(real), high, FLOAT);
        self.fallbacks.push(reaches_high);
        real
    }

    /// Emits a roll of dice. `arguments` end with their count and sides, after how many are kept if not all are.
    fn pool(&mut self, kept: KeptDice, arguments: &[Operand], mut width: Width) -> Option<Register> {
        let &[.., count, sides] = arguments else { return None };
        for &argument in arguments {
            width = width.max(Width::of(self.range(argument)));
        }
        self.require(count, NOT_NEGATIVE)?;
        match sides {
            Known(sides) => _ = u32::try_from(sides.int()).ok().filter(|&sides| sides > 0)?,
            Rolled(_) => {
                self.require(sides, ANY_COUNT)?;
                width = width.max(width_for(self.range(sides)));
            }
        }
        if !matches!(kept, KeptDice::All) {
            if self.range(arguments[0]).high.int() > MOST_KEPT {
                return None;
            }
            self.require(arguments[0], NOT_NEGATIVE)?;
            self.require_at_most(arguments[0], count)?;
        }
        let pool = DicePoolRoll {
            kept: match kept {
                KeptDice::All => KeptDice::All,
                KeptDice::Highest(kept) => KeptDice::Highest(self.at_width(kept, width)),
                KeptDice::Lowest(kept) => KeptDice::Lowest(self.at_width(kept, width)),
            },
            count: self.at_width(self.tape_operand(count), width),
            sides: self.at_width(self.tape_operand(sides), width),
        };
        Some(self.emit(width, |target| Instruction::Pool { target, pool }))
    }
}
