//! A program as the batch machine runs it: instructions over registers.

use smallvec::SmallVec;

use super::lanes::{Register, Source};
use crate::program::Id;
use crate::rules::ops::{Binary, Fault, Roll, Unary};

pub(super) struct Tape {
    pub instructions: Vec<Instruction>,
    /// The registers that hold what each trial yields, once the batch is done.
    pub yields: Vec<Register>,
    pub register_words: usize,
    pub masks: usize,
    /// Where each gate's `Open` instruction stands, and last the end of the tape.
    pub gates: Vec<usize>,
}

/// Copies a value into a register for the trials that take a jump or finish.
pub(super) type Move = (Register, Source);

pub(super) enum Instruction {
    /// The probability is `digits / 2^64`.
    Chance {
        target: Register,
        digits: u64,
    },
    Between {
        target: Register,
        low: i64,
        count: u32,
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
    /// Any two-operand step on lanes of one width, comparisons included.
    Binary {
        target: Register,
        op: Binary,
        a: Source,
        b: Source,
    },
    /// Division by a constant of at least 2.
    Quotient {
        target: Register,
        source: Register,
        divisor: i64,
    },
    Unary {
        target: Register,
        op: Unary,
        source: Register,
    },
    Convert {
        target: Register,
        source: Register,
    },
    /// Overwrites the lanes that `mask` has.
    Blend {
        target: Register,
        source: Source,
        mask: Register,
    },
    /// A step that may fail or has no vector form: the active trials take it one by one.
    Single {
        target: Register,
        step: SingleStep,
        sources: SmallVec<[Source; 3]>,
        id: Id,
    },
    /// Trials wait at a gate until the tape reaches it.
    Jump {
        when: Option<(Register, bool)>,
        gate: usize,
        moves: Vec<Move>,
    },
    Open {
        gate: usize,
    },
    /// Ends all trials on the path, or those for which `when` holds. `ending` is a position in the
    /// program's endings.
    Finish {
        when: Option<(Register, bool)>,
        ending: usize,
        moves: Vec<Move>,
    },
    Fail {
        fault: Fault,
        id: Id,
    },
}

#[derive(Clone, Copy)]
pub(super) enum SingleStep {
    Unary(Unary),
    Binary(Binary),
    Roll(Roll),
}
