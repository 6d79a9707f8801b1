//! What is left of the rules at one point: a flat list of steps that only jumps forward.
//!
//! Calls are inlined, loops unrolled, and everything without a roll is already a number.
//! `if d20 + 5 < 15 { result miss }` followed by `result hit` becomes:
//!
//! ```text
//! 0  Roll(Between, 1, 20)
//! 1  Binary(AtMost, #0, 9)
//! 2  Jump to 4 when #1 is false
//! 3  Finish(miss)
//! 4  Label
//! 5  Finish(hit)
//! ```

mod builder;
mod simplify;
mod specialise;

use std::collections::BTreeSet;

use smallvec::SmallVec;

pub(crate) use specialise::{Assignment, evaluate, specialise};

use crate::error::Error;
use crate::index::List;
use crate::rules::ops::{Binary, Fault, Roll, Unary};
use crate::rules::range::Range;
use crate::rules::{CautionId, DerivedId, EndingId};
use crate::source::Place;
use crate::value::Value;

/// A step's position, which also names the value that it makes.
pub(crate) type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operand {
    Known(Value),
    Rolled(Id),
}

#[derive(Debug)]
pub(crate) enum Step {
    Unary(Unary, Id),
    Binary(Binary, Operand, Operand),
    Roll(Roll, SmallVec<[Operand; 3]>),
    /// Sends trials on to a label, and gives the `Merged` values there theirs.
    Jump {
        when: Option<(Id, bool)>,
        to: Id,
        carry: Vec<(Id, Operand)>,
    },
    /// Reached only by jumps.
    Label,
    /// A value that depends on which jump a trial came by.
    Merged,
    /// Ends the trial. It yields each output, then each `share(…)` condition.
    Finish {
        ending: EndingId,
        yields: Vec<Operand>,
    },
    Fail(Fault),
    Removed,
}

#[derive(Debug)]
pub(crate) struct Node<'r> {
    pub step: Step,
    pub range: Range,
    pub may_fail: bool,
    pub place: &'r Place,
}

pub(crate) struct Program<'r> {
    pub nodes: Vec<Node<'r>>,
    pub derived: List<DerivedId, Derived>,
    /// The rules' cautions whose `warn` a trial may reach.
    pub cautions: BTreeSet<CautionId>,
    /// The endings that some step gives, in order. No other can happen at this point.
    pub endings: Vec<EndingId>,
    /// Bounds on each value that `Finish` yields.
    pub yields: Vec<Range>,
}

/// What a `derived` holds as the trials of a point end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Derived {
    /// Every trial ends before it is assigned.
    Unassigned,
    /// The same in every trial that assigns it.
    Known(Value),
    /// It is changed between two places where a trial may end.
    Rolled,
}

impl Derived {
    pub fn value(self) -> Option<Value> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    /// Takes in some more trials, which end with `value`.
    fn also(self, value: Option<Value>) -> Self {
        match (self, value) {
            (Self::Unassigned, Some(value)) => Self::Known(value),
            (Self::Known(known), Some(value)) if known != value => Self::Rolled,
            _ => self,
        }
    }
}

impl Operand {
    pub fn id(self) -> Option<Id> {
        if let Self::Rolled(id) = self { Some(id) } else { None }
    }

    pub fn known(self) -> Option<Value> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    pub fn range(self, nodes: &[Node<'_>]) -> Range {
        match self {
            Self::Known(value) => Range::only(value),
            Self::Rolled(id) => nodes[id].range,
        }
    }
}

impl Step {
    /// Calls `visit` on each value that the step reads.
    #[inline(always)]
    pub fn reads(&self, mut visit: impl FnMut(Id)) {
        match self {
            Self::Unary(_, id) => visit(*id),
            Self::Binary(_, a, b) => a.id().into_iter().chain(b.id()).for_each(visit),
            Self::Roll(_, operands) => operands.iter().filter_map(|operand| operand.id()).for_each(visit),
            Self::Finish { yields, .. } => yields.iter().filter_map(|operand| operand.id()).for_each(visit),
            Self::Jump { when, carry, .. } => {
                when.map(|when| when.0)
                    .into_iter()
                    .chain(carry.iter().filter_map(|pair| pair.1.id()))
                    .for_each(visit);
            }
            Self::Label | Self::Merged | Self::Fail(_) | Self::Removed => {}
        }
    }
}

impl Program<'_> {
    /// The position in `endings` of one of the rules' endings.
    pub fn ending_position(&self, ending: EndingId) -> usize {
        self.endings.partition_point(|&listed| listed < ending)
    }

    /// The error for a trial that meets `fault` at step `id`.
    pub fn fault(&self, id: Id, fault: Fault) -> Error {
        self.nodes[id].place.error(fault.to_string())
    }
}
