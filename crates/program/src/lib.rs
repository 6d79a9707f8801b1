//! The intermediate representation: what is left of the rules at one point, in static single assignment (SSA) form.
//!
//! [`specialise()`] makes it by partial evaluation: calls are inlined, loops unrolled, and everything without a roll
//! is already a number. It is a flat list of steps that only jumps forward. Each step defines at most one value, and
//! [`Step::Merged`] is a phi node.
//!
//! For example, `if d20 + 5 < 15 { result miss }` followed by `result hit` becomes:
//!
//! ```text
//! 0  Roll(Between, 1, 20)
//! 2  Binary(AtMost, #0, 9)
//! 3  Jump to 5 when #2 is false
//! 4  Finish(miss)
//! 5  Label
//! 6  Finish(hit)
//! ```
//!
//! `#0` is the value of step 0. Step 1 added the 5, until `simplify` moved that into the comparison.

mod builder;
pub mod fight;
mod pool;
mod print;
mod simplify;
mod specialise;
mod tabulate;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::Arc;

use hitcurve_base::error::Error;
use hitcurve_base::index::{List, Slice, index_types};
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;
use hitcurve_rules::ops::{Binary, Fault, Roll, Unary};
use hitcurve_rules::range::Range;
use hitcurve_rules::{ActionId, DerivedId, EndingId, OutcomeId, Rules, WarnId};
use smallvec::SmallVec;

use fight::Load;

pub use pool::{ItemId, PoolQuery};
pub use specialise::{CallMemory, TracedAssignment, evaluate, specialise};
pub use tabulate::{Tabulated, tabulate, tabulate_steps};

index_types! {
    /// A step's position, which also names the value that it makes.
    StepId;
    /// A position in a program's `endings`, which are only some of the rules'.
    EndingPosition;
}

impl StepId {
    #[inline]
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }

    #[inline]
    pub fn previous(self) -> Option<Self> {
        self.0.checked_sub(1).map(Self)
    }
}

/// What a step reads: a constant, or the SSA value of an earlier step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    /// A constant at this point.
    Known(Value),
    /// A value that is known only in a trial, since it depends on a roll or a load.
    Rolled(StepId),
}

/// One instruction of a program.
#[derive(Debug)]
pub enum Step {
    /// A value that the loop of a fight gives the program.
    Load(Load),
    Unary(Unary, StepId),
    Binary(Binary, Operand, Operand),
    Roll(Roll, SmallVec<[Operand; 3]>),
    Lookup(Lookup),
    /// A number, never negative, of independent rolls of an item. Only `OfPool` reads it, and only the solver meets
    /// either.
    Pool(ItemId, Operand),
    /// A question about a `Pool` step, with its argument.
    OfPool(StepId, PoolQuery, Operand),
    /// Sends trials on to the label `to`: all, or those in which the step in `when` has that truth. `carry` gives
    /// each `Merged` there its value on this edge.
    Jump {
        when: Option<(StepId, bool)>,
        to: StepId,
        carry: Vec<(StepId, Operand)>,
    },
    /// The start of a basic block that is reached only by jumps.
    Label,
    /// A phi node: a value that depends on which jump a trial came by. Its operands are in those jumps' `carry`.
    Merged,
    /// Ends the trial. It yields each output, then each `share(…)` condition.
    Finish {
        ending: EndingId,
        yields: Vec<Operand>,
    },
    /// Fails every trial that reaches it.
    Fail(Fault),
    /// A step that `simplify` has deleted. It keeps its position, so no `StepId` changes.
    Removed,
}

/// A table lookup: the entry of `values` at index `code - low`.
#[derive(Clone, Debug)]
pub struct Lookup {
    pub code: StepId,
    pub low: i64,
    pub values: Arc<[Value]>,
}

impl Lookup {
    /// The most entries that a table of truths may have.
    pub const MOST_TRUTHS: usize = 32;
    /// The most entries that any table may have, since a code's low 16 bits name its entry.
    pub const MOST_ENTRIES: usize = 1 << 16;

    pub fn entry(&self, code: Value) -> Value {
        self.values[(code.int() - self.low) as usize]
    }
}

/// A step, with what interval analysis knows of it and where it is written.
#[derive(Debug)]
pub struct Node<'r> {
    pub step: Step,
    pub range: Range,
    pub may_fail: bool,
    /// For a comparison that was moved onto a real: how far rounding in the steps between may have moved its threshold.
    pub blur: f64,
    pub place: &'r Place,
}

/// The rules at one point, in SSA form: what the sampler runs and the solver solves.
pub struct Program<'r> {
    rules: &'r Rules,
    pub nodes: List<StepId, Node<'r>>,
    pub derived: List<DerivedId, Derived>,
    /// The `warn` statements that a trial may reach.
    pub warns_reached: BTreeSet<WarnId>,
    /// The first `chance` of a number so large that it may have been meant as a percentage.
    pub oversized_chance: Option<&'r Place>,
    /// The endings that some step gives, in order. No other can happen at this point.
    pub endings: Vec<EndingId>,
    /// Bounds on each value that `Finish` yields.
    pub yields: Vec<Range>,
    /// A program for one item of each pool. Each yields one number, loads nothing and cannot fail, and may have pools
    /// of the items before it.
    pub items: List<ItemId, Program<'r>>,
    /// The solver's form of this program, if it has pools; see [`pool`].
    pooled: Option<Box<Program<'r>>>,
    /// The error of each step that fails with [`Fault::Explained`].
    explanations: Vec<(StepId, Error)>,
}

/// What a `derived` holds as the trials of a point end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Derived {
    /// Every trial ends before it is assigned.
    Unassigned,
    /// The same in every trial that assigns it.
    Known(Value),
    /// Trials end with different values, since it changes between two places where one may end.
    Rolled,
}

impl Derived {
    pub fn value(self) -> Option<Value> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    /// The lattice join with some more trials, which end with `value`.
    fn also(self, value: Option<Value>) -> Self {
        match (self, value) {
            (Self::Unassigned, Some(value)) => Self::Known(value),
            (Self::Known(known), Some(value)) if known != value => Self::Rolled,
            _ => self,
        }
    }
}

impl Operand {
    pub fn id(self) -> Option<StepId> {
        if let Self::Rolled(id) = self { Some(id) } else { None }
    }

    pub fn known(self) -> Option<Value> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    pub fn range(self, nodes: &Slice<StepId, Node<'_>>) -> Range {
        match self {
            Self::Known(value) => Range::only(value),
            Self::Rolled(id) => nodes[id].range,
        }
    }
}

impl Step {
    /// Calls `visit` on each value that the step reads.
    #[inline(always)]
    pub fn reads(&self, mut visit: impl FnMut(StepId)) {
        let mut read = |operand: Operand| {
            if let Operand::Rolled(id) = operand {
                visit(id);
            }
        };
        match self {
            Self::Unary(_, id) | Self::Lookup(Lookup { code: id, .. }) => read(Operand::Rolled(*id)),
            Self::Binary(_, a, b) => {
                read(*a);
                read(*b);
            }
            Self::Pool(_, count) => read(*count),
            Self::OfPool(pool, _, argument) => {
                read(Operand::Rolled(*pool));
                read(*argument);
            }
            Self::Roll(_, arguments) => arguments.iter().copied().for_each(read),
            Self::Finish { yields, .. } => yields.iter().copied().for_each(read),
            Self::Jump { when, carry, .. } => {
                if let Some((condition, _)) = *when {
                    read(Operand::Rolled(condition));
                }
                for &(_, value) in carry {
                    read(value);
                }
            }
            Self::Load(_) | Self::Label | Self::Merged | Self::Fail(_) | Self::Removed => {}
        }
    }
}

impl Program<'_> {
    /// The position in `endings` of one of the rules' endings.
    pub fn ending_position(&self, ending: EndingId) -> EndingPosition {
        self.endings.partition_point(|&listed| listed < ending).into()
    }

    /// Each `Load` step, with what it reads.
    pub fn loads(&self) -> impl Iterator<Item = (StepId, Load)> {
        let load = |(id, node): (StepId, &Node<'_>)| {
            if let Step::Load(load) = node.step { Some((id, load)) } else { None }
        };
        self.nodes.iter_enumerated().filter_map(load)
    }

    /// The outcome of one of its `endings`, if that gives a `result`.
    pub fn outcome(&self, ending: EndingId) -> Option<OutcomeId> {
        self.rules.endings[ending].outcome
    }

    /// The action that was taken, in a turn that comes to one of its `endings`.
    pub fn action(&self, ending: EndingId) -> Option<ActionId> {
        self.rules.action_of(ending)
    }

    /// What [`Load::Outcome`] or [`Load::Action`] reads after an attack that ends so.
    pub fn number_for(&self, load: Load, ending: EndingId) -> usize {
        match load {
            Load::Outcome => self.outcome(ending).map_or(self.outcome_count(), usize::from),
            Load::Action => self.action(ending).map_or(self.action_count(), usize::from),
            _ => {
                unreachable!("no ending gives {load:?}")
            }
        }
    }

    /// How many actions the rules have, with the wait; 0 if they declare none.
    pub fn action_count(&self) -> usize {
        self.rules.actions.len()
    }

    /// How many outcomes the rules have.
    pub fn outcome_count(&self) -> usize {
        self.rules.outcomes.len()
    }

    /// An upper bound on a trial's work: the count of steps and dice on all paths together.
    pub fn most_work(&self) -> u64 {
        let dice = |node: &Node<'_>| {
            let Step::Roll(roll, arguments) = &node.step else { return None };
            Some(arguments[roll.dice_argument()?].range(&self.nodes).high.int().max(0) as u64)
        };
        self.nodes.len() as u64 + self.nodes.iter().filter_map(dice).sum::<u64>()
    }

    /// The error for a trial that meets `fault` at step `id`.
    pub fn fault(&self, id: StepId, fault: Fault) -> Error {
        failure(&self.nodes[id], id, fault, &self.explanations)
    }
}

fn failure(node: &Node<'_>, id: StepId, fault: Fault, explanations: &[(StepId, Error)]) -> Error {
    let explained = explanations.iter().find(|(step, _)| *step == id);
    explained.map_or_else(|| node.place.error(fault.to_string()), |(_, error)| error.clone())
}
