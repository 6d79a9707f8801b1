//! Pools of like dice, kept whole for the solver.
//!
//! The sampler rolls a list item by item. Those steps would make the solver list every roll, so rules with such a
//! list are specialised a second time. In that program a pool is one step, and each question about it is another.

use hitcurve_base::index::index_types;
use hitcurve_rules::ops::Binary;

use super::{Operand, Program, Step, StepId};

index_types! {
    /// One of a program's `items`.
    ItemId;
}

/// A question about a pool as a whole. None can fail, since the specialiser has checked the argument. A result has
/// the type of its step's range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PoolQuery {
    /// The sum of all items. It ignores the argument.
    Sum,
    /// How many items stand in this comparison to the argument.
    Count(Binary),
    /// The sum of the highest items, as many as the argument says, which may be 0.
    Highest,
    /// The sum of the lowest items, as many as the argument says, which may be 0.
    Lowest,
    /// An order statistic: the item at the argument's position, from 1 for the highest.
    FromTop,
}

impl<'r> Program<'r> {
    /// The form that the solver does best with. It has the same endings and yields.
    pub fn for_solver(&self) -> &Self {
        self.pooled.as_deref().unwrap_or(self)
    }

    /// Attaches the solver's form, and gives both forms the same endings.
    pub(super) fn with_pooled(mut self, mut pooled: Self) -> Self {
        // Either form's ranges may rule out an ending that the other's cannot.
        self.endings.append(&mut pooled.endings);
        self.endings.sort_unstable();
        self.endings.dedup();
        pooled.endings.clone_from(&self.endings);
        Self { pooled: Some(Box::new(pooled)), ..self }
    }
}

impl Step {
    /// Subtracts `by` from each `StepId` in the step, for steps that are cut from a program at that position.
    pub(super) fn rebase(&mut self, by: StepId) {
        let id = |id: &mut StepId| *id = (usize::from(*id) - usize::from(by)).into();
        let operand = |operand: &mut Operand| {
            if let Operand::Rolled(rolled) = operand {
                id(rolled);
            }
        };
        match self {
            Self::Unary(_, source) => id(source),
            Self::Lookup(lookup) => id(&mut lookup.code),
            Self::Binary(_, a, b) => [a, b].into_iter().for_each(operand),
            Self::Roll(_, arguments) => arguments.iter_mut().for_each(operand),
            Self::Pool(_, count) => operand(count),
            Self::OfPool(pool, _, argument) => {
                id(pool);
                operand(argument);
            }
            Self::Finish { yields, .. } => yields.iter_mut().for_each(operand),
            Self::Jump { when, to, carry } => {
                when.iter_mut().for_each(|(condition, _)| id(condition));
                id(to);
                for (merged, value) in carry {
                    id(merged);
                    operand(value);
                }
            }
            Self::Load(_) | Self::Label | Self::Merged | Self::Fail(_) | Self::Removed => {}
        }
    }
}
