//! Memoisation of pure calls from point to point. In a grid, a curve of one stat meets the same arguments in every
//! row.

use std::sync::OnceLock;

use hitcurve_base::index::List;
use hitcurve_data::value::{Value, mix};
use hitcurve_rules::Rules;
use hitcurve_rules::tree::{Expr, FunctionId, Statement};
use smallvec::SmallVec;

use crate::Operand;

const MOST_SLOTS: usize = 1 << 13;

/// A direct-mapped cache of calls, for one set of rules. The first call to reach a slot keeps it, so threads share it
/// without evicting.
pub struct CallMemory {
    is_worth_keeping: List<FunctionId, bool>,
    slots: Vec<OnceLock<Box<Call>>>,
}

/// One memoised call.
pub(super) struct Call {
    pub function: FunctionId,
    pub arguments: SmallVec<[Operand; 3]>,
    pub returned: Value,
    /// A remembered call counts toward the limit as a new one does, so no result depends on what is remembered.
    pub evaluations: u64,
}

impl CallMemory {
    pub fn new(rules: &Rules, points: usize) -> Self {
        let is_worth_keeping: List<FunctionId, bool> = rules
            .functions
            .iter()
            .map(|function| {
                points > 1
                    && has_loop(&function.body)
                    && is_pure(&function.body)
                    && rules.states.is_empty()
                    && rules.actions.is_empty()
            })
            .collect();
        let slots = if is_worth_keeping.contains(&true) { points.min(MOST_SLOTS) } else { 0 };
        Self { is_worth_keeping, slots: (0..slots).map(|_| OnceLock::new()).collect() }
    }

    pub(super) fn keeps(&self, function: FunctionId) -> bool {
        self.is_worth_keeping[function]
    }

    /// The slot that this call hashes to; `None` if an argument is rolled.
    pub(super) fn slot(&self, function: FunctionId, arguments: &[Operand]) -> Option<&OnceLock<Box<Call>>> {
        let mut hash = usize::from(function) as u64;
        for argument in arguments {
            hash = mix(hash, argument.known()?.bits());
        }
        Some(&self.slots[hash as usize % self.slots.len()])
    }
}

fn has_loop(body: &[Statement]) -> bool {
    body.iter().any(|statement| matches!(statement, Statement::For(_)))
}

/// Whether the same arguments give the same value, and nothing else.
fn is_pure(body: &[Statement]) -> bool {
    let is_plain = |expr: &Expr| {
        let mut is_plain = true;
        expr.walk(&mut |part| {
            is_plain &= !matches!(
                part,
                Expr::Stat(_)
                    | Expr::Start(_)
                    | Expr::Roll(..)
                    | Expr::RollDice(..)
                    | Expr::Query(..)
                    | Expr::List(..)
                    | Expr::Call(..)
            )
        });
        is_plain
    };
    body.iter().all(|statement| match statement {
        Statement::Assign { value, .. } | Statement::Return(value) => is_plain(value),
        Statement::If { arms, otherwise, .. } => {
            arms.iter().all(|(condition, body)| is_plain(condition) && is_pure(body)) && is_pure(otherwise)
        }
        Statement::For(for_loop) => {
            is_plain(&for_loop.from) && is_plain(&for_loop.to) && is_pure(&for_loop.body)
        }
        Statement::Break => true,
        Statement::Result(_) | Statement::Warn(_) | Statement::Fail(..) => false,
    })
}
