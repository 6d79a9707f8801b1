//! Makes the solver's form of a program, in which a list of independent items stays one [pool](crate::pool).

use std::collections::BTreeSet;

use hitcurve_base::index::List;
use hitcurve_base::source::Place;
use hitcurve_rules::EndingId;
use hitcurve_rules::range::Forecast;

use super::Specialiser;
use super::list::SymbolicPool;
use crate::builder::{Flow, PathEnd};
use crate::{ItemId, Node, Operand, PoolQuery, Program, Step, StepId};

/// What becomes of `n of item`.
#[derive(Default)]
pub(super) enum PoolMode<'r> {
    /// Lists are rolled item by item, and no `n of item` has been met.
    #[default]
    NoneMet,
    /// Lists are rolled item by item, and one has been met, so the solver's form is worth trying.
    Met,
    /// This run makes the solver's form.
    Pooled(PooledState<'r>),
}

/// The state of one attempt at the solver's form.
#[derive(Default)]
pub(super) struct PooledState<'r> {
    items: List<ItemId, Program<'r>>,
    /// The sites of the lists that must be rolled item by item all the same.
    broken_up: BTreeSet<usize>,
    /// Whether this attempt added to `broken_up`, so that the program must be made again.
    must_restart: bool,
}

/// `program`, with the solver's form beside it.
pub(super) fn with_pools<'r: 'a, 'a>(
    program: Program<'r>,
    specialise: impl Fn(PoolMode<'r>) -> Specialiser<'r, 'a>,
) -> Program<'r> {
    let serves =
        |pooled: &Program<'_>| !pooled.items.is_empty() && pooled.yields.len() == program.yields.len();
    match pooled_form(specialise).filter(serves) {
        Some(pooled) => program.with_pooled(pooled),
        None => program,
    }
}

/// The solver's form, unless it is refused. `specialise` runs the rules.
pub(super) fn pooled_form<'r: 'a, 'a>(
    specialise: impl Fn(PoolMode<'r>) -> Specialiser<'r, 'a>,
) -> Option<Program<'r>> {
    let mut broken_up = BTreeSet::new();
    loop {
        let mut specialiser =
            specialise(PoolMode::Pooled(PooledState { broken_up, ..PooledState::default() }));
        let PoolMode::Pooled(pooling) = std::mem::take(&mut specialiser.pools) else { return None };
        if !pooling.must_restart {
            return specialiser
                .into_program()
                .ok()
                .map(|program| Program { items: pooling.items, ..program });
        }
        broken_up = pooling.broken_up;
    }
}

impl PoolMode<'_> {
    pub fn were_met(&self) -> bool {
        matches!(self, Self::Met)
    }
}

impl<'r> Specialiser<'r, '_> {
    /// `length of item` as one pool. `None` if it is to be rolled item by item; then no step has been added.
    pub(super) fn as_pool(
        &mut self,
        length: Operand,
        item: &dyn Fn(&mut Self) -> Flow,
        place: &'r Place,
    ) -> Flow<Option<SymbolicPool>> {
        let site = place.range().start;
        match &self.pools {
            PoolMode::Pooled(pooling) if pooling.broken_up.contains(&site) => return Ok(None),
            PoolMode::Pooled(_) => {}
            PoolMode::NoneMet | PoolMode::Met => {
                self.pools = PoolMode::Met;
                return Ok(None);
            }
        }
        let Some(item) = self.independent_item(item)? else { return Ok(None) };
        let range = item.yields[0];
        let PoolMode::Pooled(pooling) = &mut self.pools else { return Ok(None) };
        let item = pooling.items.push_and_get_key(item);
        Ok(Some(SymbolicPool { step: self.builder.pool(item, length, place)?, range, site }))
    }

    /// One item as a program of its own, if it is rolled, reads nothing else that is, changes nothing and cannot fail.
    fn independent_item(&mut self, item: &dyn Fn(&mut Self) -> Flow) -> Flow<Option<Program<'r>>> {
        let start = self.builder.nodes.next_key();
        let explained = self.builder.explanations.len();
        let states: Vec<Operand> =
            self.builder.states.iter().map(|&state| self.builder.variables[state]).collect();
        let value = item(self);
        let end = value.and_then(|value| self.builder.finish(EndingId::from(0), vec![value]));
        if end == Err(PathEnd::Refused) {
            return Err(PathEnd::Refused);
        }
        let mut nodes: List<StepId, Node<'r>> = self.builder.nodes.split_off(start);
        self.builder.explanations.truncate(explained);
        let mut is_independent = matches!(value, Ok(Operand::Rolled(_)));
        for (&state, before) in self.builder.states.iter().zip(states) {
            is_independent &= std::mem::replace(&mut self.builder.variables[state], before) == before;
        }
        for node in &nodes {
            is_independent &= !node.may_fail && !matches!(node.step, Step::Fail(_));
            node.step.reads(|read| is_independent &= read >= start);
        }
        if !is_independent {
            return Ok(None);
        }
        nodes.iter_mut().for_each(|node| node.step.rebase(start));
        Ok(Some(super::finished(self.rules, nodes)))
    }

    /// Appends a question about a pool. One that may fail breaks the pool up instead.
    pub(super) fn ask_pool(
        &mut self,
        pool: SymbolicPool,
        query: PoolQuery,
        argument: Operand,
        forecast: Forecast,
        place: &'r Place,
    ) -> Flow {
        if forecast.may_fail {
            return Err(self.break_up(pool));
        }
        self.builder.value(Step::OfPool(pool.step, query, argument), forecast, place)
    }

    /// Abandons this attempt, so that the next rolls the pool item by item: only the items can answer some questions.
    pub(super) fn break_up(&mut self, pool: SymbolicPool) -> PathEnd {
        if let PoolMode::Pooled(pooling) = &mut self.pools {
            pooling.broken_up.insert(pool.site);
            pooling.must_restart = true;
        }
        PathEnd::Refused
    }
}
