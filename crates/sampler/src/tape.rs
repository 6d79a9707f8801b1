//! A program as the batch machine runs it: instructions over registers.

use std::fmt;

use hitcurve_base::index::{List, index_types};
use hitcurve_program::fight::Load;
use hitcurve_program::{EndingPosition, StepId};
use hitcurve_rules::ops::{Binary, Fault, Roll, Unary};
use hitcurve_rules::range::Range;
use smallvec::SmallVec;

use super::kernels::{Arithmetic, Comparison, FloatFunction, Rounding};
use super::lanes::{Register, TapeOperand};
use super::pool::DicePoolRoll;
use super::table::LaneTable;

index_types! {
    /// Where trials that have jumped wait for the tape to reach their label.
    Gate;
}

/// A compiled program: its instructions, and the registers that they need.
pub(super) struct Tape {
    pub instructions: Vec<Instruction>,
    /// The registers that a fight fills before each batch.
    pub loads: Vec<(Load, Register)>,
    /// The registers that hold what each trial yields, once the batch is done.
    pub yields: Vec<Register>,
    /// The size of all number registers together, in `u64`s.
    pub register_words: usize,
    /// How many `Bit` registers there are.
    pub masks: usize,
    /// The instruction with which each gate's trials go on. No path runs into one: all come by a jump.
    pub gates: List<Gate, usize>,
}

/// Copies a value into a register at least as wide, for the trials that take a jump.
pub(super) type PhiMove = (Register, TapeOperand);

/// The move of one yield, as some trials finish.
#[derive(Debug)]
pub(super) struct Yield {
    pub target: Register,
    pub source: TapeOperand,
    /// The first of several finishes in a row that yield this same value. Whichever of them a batch comes to
    /// first moves it for all unfinished trials, and the others have nothing to do.
    pub run: Option<StepId>,
}

/// One operation on a whole batch. `explain --program` prints its `Debug` form.
#[derive(Debug)]
pub(super) enum Instruction {
    /// True with the probability `digits / 2^64`.
    Chance {
        target: Register,
        digits: u64,
    },
    /// A uniform int in `low..low + count`.
    Between {
        target: Register,
        low: i64,
        count: u32,
    },
    /// A uniform int from 0 to below each lane's own count. 16-bit lanes draw 16 bits, and others 32.
    Below {
        target: Register,
        counts: Register,
    },
    Pool {
        target: Register,
        pool: DicePoolRoll,
    },
    Uniform {
        target: Register,
        low: f64,
        high: f64,
    },
    /// Whether a `uniform` roll of the first range is below one of the second.
    Contest {
        target: Register,
        ranges: [(f64, f64); 2],
    },
    /// Both operands are in lanes of the target's width.
    Arithmetic {
        target: Register,
        op: Arithmetic,
        a: TapeOperand,
        b: TapeOperand,
    },
    /// Division of floats, or toward zero of small ints. Both operands are in lanes of the target's width.
    Divide {
        target: Register,
        a: TapeOperand,
        b: TapeOperand,
    },
    Compare {
        target: Register,
        op: Comparison,
        a: Register,
        b: TapeOperand,
    },
    /// Both values are in lanes of the target's width.
    Select {
        target: Register,
        condition: Register,
        if_true: TapeOperand,
        if_false: TapeOperand,
    },
    /// Division by a constant of at least 2.
    Quotient {
        target: Register,
        source: Register,
        divisor: i64,
    },
    FloatFunction {
        target: Register,
        op: FloatFunction,
        source: Register,
    },
    Round {
        target: Register,
        op: Rounding,
        source: Register,
    },
    Lookup {
        target: Register,
        code: Register,
        table: LaneTable,
    },
    Convert {
        target: Register,
        source: Register,
    },
    /// Marks the lanes that are not within `range`, or are NaN.
    Outside {
        target: Register,
        source: Register,
        range: Range,
    },
    /// The scalar fallback: the active trials take a step one by one, all of them or `only` those for which a vector
    /// form may be wrong. Every fault of an operator or a roll is found here.
    Single {
        target: Register,
        only: Option<Register>,
        step: SingleStep,
        sources: SmallVec<[TapeOperand; 3]>,
        id: StepId,
    },
    /// Trials wait at a gate until the tape reaches it.
    Jump {
        when: Option<(Register, bool)>,
        gate: Gate,
        moves: Vec<PhiMove>,
    },
    /// Ends all trials on the path, or those for which `when` holds.
    Finish {
        when: Option<(Register, bool)>,
        ending: EndingPosition,
        moves: Vec<Yield>,
    },
    /// Stops the run with a fault, if any trial reaches it.
    Fail {
        fault: Fault,
        id: StepId,
    },
}

/// The operation that an [`Instruction::Single`] applies to each trial.
#[derive(Clone, Copy, Debug)]
pub(super) enum SingleStep {
    Unary(Unary),
    Binary(Binary),
    Roll(Roll),
}

impl fmt::Display for Tape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, instruction) in self.instructions.iter().enumerate() {
            if let Some(gate) = self.gates.position(|&start| start == position) {
                writeln!(f, "{gate:?}:")?;
            }
            writeln!(f, "{position:<2} {instruction:?}")?;
        }
        Ok(())
    }
}
